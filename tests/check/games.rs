//! Tests that `gas check` reaches every rule of the example games and finds no flaw.

use super::rules_at;
use gas_harness::check::Check;

#[track_caller]
fn is_sound_and_all_reached(game: &str) {
    let report = Check::new(&rules_at(&format!("examples/{game}/rules.toml"))).run().unwrap();
    assert!(report.holds() && report.unreached.as_ref().unwrap().is_empty(), "{report}");
    assert!(report.net.counts.rejections > 0 && report.net.prophecy_cases > 0, "{report}");
}

#[test]
fn the_shooter_is_sound() {
    is_sound_and_all_reached("shooter");
}

#[test]
fn the_action_rpg_is_sound() {
    is_sound_and_all_reached("arpg");
}

#[test]
fn the_souls_like_is_sound() {
    is_sound_and_all_reached("souls");
}
