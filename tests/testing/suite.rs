//! Tests that each `Suite` assertion passes on sound rules, and fails on flawed ones with a short scenario.

use super::failure_of;
use crate::folder::{folder, gas, outcome};
use gas_harness::explore::generate;
use gas_harness::fuzz::{INPUTS_VARIABLE, SCENARIO_VARIABLE};
use gas_harness::gas_core::Native;
use gas_harness::testing::Suite;
use proptest::prop_assert;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use std::{env, fs, process::Command};

const RULES: &str = r#"
[attributes.Movement]
Speed = 600
[effects.Frost]
duration = 4
modifiers = [{ attribute = "Speed", add = "-native(Slow)" }]
stacking = { limit = 2 }
"#;
const SCENARIO: &str = "include = ['rules.toml']\n---\nspawn a\napply Frost to a\nexpect a.Speed == 400\n";
const FROZEN: &str = "apply Frost to a stacks=2";

fn game() -> crate::folder::Folder {
    folder(&[("rules.toml", RULES), ("frost.gas", SCENARIO)])
}

/// Builds a suite whose invariant breaks if `slow` is above 300, because two stacks then exceed the speed of 600.
fn suite(slow: f32) -> Suite {
    let native = Native::builder("Slow").formula(move |_| slow).unwrap();
    Suite::new().native(native).invariant("never_backwards", |actor| actor.current("Speed") >= 0.0).cases(100)
}

#[test]
fn scenarios_run_with_native_callbacks() {
    let game = game();
    suite(200.0).assert_scenarios(game.path());
    let told = failure_of(|| suite(100.0).assert_scenarios(game.join("frost.gas")));
    assert!(told.contains("frost.gas:5: expect a.Speed == 400") && told.contains("actual 500"), "{told}");
    let told = failure_of(|| Suite::new().assert_scenarios(game.path()));
    assert!(told.contains("rules.toml:6:") && told.contains("Slow"), "{told}");
}

#[test]
fn a_search_finds_and_shrinks_a_broken_closure() {
    let game = game();
    let rules = game.join("rules.toml");
    suite(300.0).assert_rules(&rules);
    let told = failure_of(|| suite(301.0).assert_rules(&rules));
    assert!(told.contains("invariant (never_backwards)") && told.contains(FROZEN), "{told}");
}

#[test]
fn a_misspelt_name_or_path_is_no_success() {
    let game = game();
    let misspelt = suite(1.0).invariant("fast", |actor| actor.current("Sped") >= 0.0);
    assert!(failure_of(|| misspelt.assert_rules(game.join("rules.toml"))).contains("`Sped`"));
    assert!(failure_of(|| suite(1.0).assert_rules(game.join("absent.toml"))).contains("absent.toml"));
    assert!(failure_of(|| suite(1.0).assert_scenarios(folder(&[]).path())).contains("there is no .gas file"));
}

#[test]
fn the_strategy_knows_the_suite_and_shrinks() {
    let config = Config { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() };
    let result = TestRunner::new(config).run(&suite(301.0).strategy(game().path().join("rules.toml")), |case| {
        prop_assert!(case.findings().is_empty());
        Ok(())
    });
    let Err(TestError::Fail(_, case)) = result else { panic!("{result:?}") };
    assert_eq!((case.findings()[0].rule.as_str(), case.scenario.lines.len()), ("never_backwards", 2), "{case:?}");
}

#[test]
fn a_fuzz_target_panics_with_the_shrunk_scenario() {
    let fuzz = |suite: Suite, game: &crate::folder::Folder| {
        let fuzzer = suite.fuzzer(game.join("rules.toml"));
        (0..100).for_each(|number| fuzzer(&generate::bytes(0, number)[..number as usize * 10]));
    };
    fuzz(suite(300.0), &game());
    let told = failure_of(|| fuzz(suite(301.0), &game()));
    assert!(told.starts_with("invariant-never-backwards") && told.ends_with("stacks=2\n"), "{told}");

    let game = folder(&[("rules.toml", include_str!("../cases/findings/cannot-die.toml"))]);
    let told = failure_of(|| fuzz(Suite::new(), &game));
    fs::write(game.join("found.gas"), told.split_once("\n\n").unwrap().1).unwrap();
    assert_eq!(gas(game.path(), &["run", "found.gas"]).0, 1, "{told}");
}

/// `gas fuzz` tells a target what to do through its environment, so this runs itself again as the target.
#[test]
fn under_gas_fuzz_a_target_keeps_the_input_and_shrinks_it_when_asked() {
    let (game, input) = (game(), "invariant-never-backwards.input");
    let fuzzer = suite(301.0).fuzzer(game.join("rules.toml"));
    if env::var_os(SCENARIO_VARIABLE).is_some() {
        return fuzzer(&fs::read(input).unwrap());
    } else if env::var_os(INPUTS_VARIABLE).is_some() {
        return (0..100).for_each(|number| fuzzer(&generate::bytes(0, number)));
    }
    let found = folder(&[]);
    for (variable, value, files) in [(INPUTS_VARIABLE, ".", 1), (SCENARIO_VARIABLE, "shrunk.gas", 2)] {
        let mut target = Command::new(env::current_exe().unwrap());
        let (status, printed, _) = outcome(target.arg("under_gas_fuzz").env(variable, value).current_dir(found.path()));
        assert_eq!((status, fs::read_dir(found.path()).unwrap().count()), (0, files), "{printed}");
    }
    assert!(fs::read_to_string(found.path().join("shrunk.gas")).unwrap().ends_with("stacks=2\n"));
}

#[test]
fn a_scenario_that_needs_rust_shrinks_in_rust() {
    let steps = "spawn b\nspawn a\napply Frost to b\nwait 1\napply Frost to a\nwait 1\napply Frost to a\nwait 9\n";
    let game = folder(&[("long.gas", &format!("{RULES}---\n{steps}"))]);
    assert_eq!(suite(300.0).shrink(game.join("long.gas")), None);
    let shrunk = suite(301.0).shrink(game.join("long.gas")).unwrap();
    assert!(shrunk.ends_with(&format!("---\nspawn a\n{FROZEN}\n")), "{shrunk}");
}
