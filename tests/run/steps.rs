//! Tests the steps that only a scenario has: `expect`, `until`, `measure` and `explain`.

use super::{assert_passes, played, played_with};
use gas_harness::run::{Engines, Options, PlayError, play};

const RULES: &str = r#"
[attributes.Vitals]
Health = { base = 100, min = 0 }
[effects.Burn]
duration = 10
period = 1
execute_on_apply = false
cues = ["Cue.Burn"]
grants = ["State.Burning"]
modifiers = [{ attribute = "Health", add = -10 }]
[effects.Ward]
duration = "infinite"
immunity = "State.Burning"
---
spawn a
spawn b
"#;

fn actual(steps: &str) -> Vec<String> {
    played(&format!("{RULES}{steps}")).unmet.into_iter().flat_map(|unmet| unmet.actual).collect()
}

#[test]
fn a_false_expectation_blames_only_the_parts_that_fail() {
    assert_eq!(actual("expect a.Health == 100 and b.Health < 50"), ["b.Health: expected < 50, actual 100"]);
    assert_eq!(actual("expect has(a, State.Burning)"), ["has(a, State.Burning): expected true, actual false"]);
    assert_eq!(actual("expect a.Health ~= 100.009\nexpect a.Health ~= 100.02").len(), 1);
}

#[test]
fn every_kind_of_expectation_can_fail() {
    assert_eq!(actual("apply Burn to a\nexpect refused immune"), ["refusals: expected immune, actual none"]);
    assert_eq!(actual("apply Burn to a\nexpect warning runaway"), ["warnings: expected runaway, actual none"]);
    assert_eq!(
        actual("set a.Health 100\nexpect hooks a.Health: pre_base_change"),
        ["expected pre_base_change", "actual   pre_base_change post_base_change"]
    );
}

#[test]
fn expectations_are_about_the_last_line_that_was_none() {
    let refused = "apply Ward to a\napply Burn to a\nexpect a.Health == 100\nexpect refused immune\n";
    assert_eq!(actual(refused), [""; 0]);
    assert_eq!(actual(&format!("{refused}wait 0\nexpect refused immune")).len(), 1);
}

#[test]
fn until_stops_at_the_first_step_that_makes_it_true() {
    assert_passes(&format!(
        "{RULES}apply Burn to a
        apply Burn to b
        until a.Health <= 70 max=60
        expect now() == 3 and a.Health == 70 and b.Health == 80
        until a.Health <= 70 max=60
        expect now() == 3 and b.Health == 80
        wait 0
        expect b.Health == 70 and cues(b, Cue.Burn, executed) == 3
        until a.Health < 0 max=20
        expect now() == 23"
    ));
}

#[test]
fn measure_and_explain_are_recorded_on_any_engine() {
    for engines in [Engines::Core, Engines::Oracle, Engines::Both] {
        let options = Options { engines, ..Options::default() };
        let steps = "apply Burn to a\nwait 2.5\nmeasure Left remaining(a, Burn)\nexplain a.Health";
        let played = played_with(&format!("{RULES}{steps}"), &options);
        assert_eq!(played.measures, [("Left".into(), 7.5)]);
        assert!(played.explained[0].1.contains("80"), "{:?}", played.explained);
    }
}

#[test]
fn timers_count_toward_the_step_limit() {
    let scenario = format!("{RULES}apply Burn to a\nwait 60").parse().unwrap();
    let mut options = Options { max_steps: 14, ..Options::default() };
    assert_eq!(play(&scenario, &options).unwrap().steps, 14);
    options.max_steps = 13;
    assert!(matches!(play(&scenario, &options), Err(PlayError::StepLimit { line: 3, limit: 13, .. })));
}

#[test]
fn the_clock_stops_and_the_player_goes_on() {
    assert_passes(&format!(
        "{RULES}wait 9000000000000\nwait 9000000000000\napply Burn to a\nwait 5\nexpect a.Health == 100"
    ));
}
