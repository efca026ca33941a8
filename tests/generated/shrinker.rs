//! Tests the shrinker and `gas shrink`.

use crate::folder::folder;
use gas_harness::explore::generate::{self, Focus, strategy};
use gas_harness::explore::shrink::{Reach, shrink_failure, shrink_while};
use gas_harness::laws::check_text_law;
use gas_harness::run::{Engines, Laws, Options, PreparedRules, play};
use gas_schema::{Happening, Loader, Scenario};
use proptest::test_runner::{Config, RngSeed, TestCaseError, TestError, TestRunner};
use std::path::Path;

const GAME: &str = r#"
[attributes.Vitals]
Health = { base = 1000, min = 0, max = 1000 }
Speed = 10

[effects.Hit]
modifiers = [{ attribute = "Health", add = "-caller(Power, 1)" }]

[effects.Heal]
modifiers = [{ attribute = "Health", add = 2 }]

[effects.Haste]
duration = 2
stacking = { limit = 3 }
modifiers = [{ attribute = "Speed", add = 1 }]

[effects.Chill]
duration = 2
modifiers = [{ attribute = "Speed", add = -6 }]

[check]
callers = { Power = [1, 20] }

[invariants]
alive = "Health > 0"
moves = "Speed > 0"
---
"#;

fn scenario(steps: &str) -> Scenario {
    let loaded = Loader::without_files().scenario_from(Path::new("test.gas"), &format!("{GAME}{steps}"));
    loaded.unwrap_or_else(|error| panic!("{error}")).value
}

fn shrunk(steps: &str) -> Vec<String> {
    let scenario = scenario(steps);
    let options = Options { engines: Engines::Core, laws: Laws::Off, ..Options::default() };
    let shrunk = shrink_failure(&scenario, &options).unwrap().expect("it fails");
    assert_eq!(shrunk.rules, scenario.rules);
    assert!(!play(&shrunk, &Options::default()).unwrap().passes());
    shrunk.lines.iter().map(ToString::to_string).collect()
}

/// Generates steps for four actors. About `blows` in every 16 steps apply `Hit`.
fn random_steps(steps: usize, blows: u8) -> String {
    let bytes: Vec<u8> = (0..8).flat_map(|part| generate::bytes(7, part)).collect();
    let line = |dice: &[u8]| {
        let (target, source) = (dice[1] % 4, dice[2] % 4);
        match dice[0] % 16 {
            kind if kind < blows => format!("apply Hit to a{target} from a{source} Power={}\n", 1 + dice[3] % 5),
            0..8 => format!("apply Heal to a{target} from a{source}\n"),
            8..12 => format!("apply Haste to a{target} from a{source}\n"),
            _ => format!("wait 0.{:03}\n", dice[1]),
        }
    };
    (0..4).map(|actor| format!("spawn a{actor}\n")).chain(bytes.chunks(4).take(steps).map(line)).collect()
}

#[test]
fn a_long_recording_with_a_late_flaw_shrinks_to_the_flaw() {
    let steps =
        random_steps(5000, 2) + "wait 3\napply Chill to a2 from a1\nwait 0.5\napply Chill to a2 from a3\nwait 1\n";
    let unnumbered = |line: &String| line.replace("a0", "a").replace("a1", "a").replace("a2", "a").replace("a3", "a");
    assert_eq!(shrunk(&steps).iter().map(unnumbered).collect::<Vec<_>>(), ["spawn a", "apply Chill to a stacks=2"]);
}

#[test]
fn a_long_recording_with_a_flaw_that_builds_up_shrinks_to_repeats() {
    let lines = shrunk(&random_steps(5000, 6));
    assert!(lines.len() <= 3, "{lines:#?}");
}

#[test]
fn numbers_stay_within_what_the_host_may_give() {
    let lines = shrunk("spawn a\napply Hit to a Power=17.3 stacks=40\nwait 1\napply Hit to a Power=19.1 stacks=40\n");
    let power: f32 = lines[1].split_once("Power=").unwrap().1.split(' ').next().unwrap().parse().unwrap();
    assert!(lines.len() == 2 && (1.0..=20.0).contains(&power), "{lines:#?}");
}

#[test]
fn an_expectation_that_steps_break_may_fail_by_another_margin() {
    let lines = shrunk("spawn a\napply Hit to a Power=9\napply Haste to a\napply Hit to a\nexpect a.Health >= 1000\n");
    assert_eq!(lines, ["spawn a", "apply Hit to a", "expect a.Health >= 1000"]);
}

#[test]
fn an_expectation_that_fails_with_no_steps_keeps_its_actual_value() {
    let lines = shrunk("spawn a\nspawn b\napply Haste to a\napply Hit to a Power=9\nwait 1\nexpect a.Health == 992\n");
    assert_eq!(lines, ["spawn a", "apply Hit to a Power=9", "expect a.Health == 992"]);
}

/// Finds the first line whose trace has a sought entry. The tests treat that entry as an engine bug to shrink.
fn first_line_with(scenario: &Scenario, is_sought: fn(&Happening) -> bool) -> Option<usize> {
    let options = Options { engines: Engines::Oracle, laws: Laws::Off, ..generate::options() };
    let mut player = PreparedRules::new(&scenario.rules, &scenario.vocabulary(), &options).ok()?.player(scenario.seed);
    scenario.lines.iter().position(|line| {
        player.step(&line.step);
        player.outcomes().iter().flat_map(|outcome| &outcome.trace).any(|entry| is_sought(&entry.happening))
    })
}

#[test]
fn generated_cases_shrink_to_a_few_steps_and_lines_of_rules() {
    type IsSought = fn(&Happening) -> bool;
    let sought: [(Focus, IsSought); 5] = [
        (Focus::Stacking, |it| matches!(it, Happening::Stacks { .. })),
        (Focus::Effects, |it| matches!(it, Happening::Switched { on: true, .. })),
        (Focus::BaseAndCurrent, |it| matches!(it, Happening::Absorbed { .. })),
        (Focus::Abilities, |it| matches!(it, Happening::Resumed { place: 1, .. })),
        (Focus::Abilities, |it| matches!(it, Happening::Ended { cancelled: true, .. })),
    ];
    for (focus, is_sought) in sought {
        let cases = (0..).map(|number| generate::case(&generate::bytes(8, number), focus).scenario);
        for case in cases.filter(|case| first_line_with(case, is_sought).is_some()).take(3) {
            let fails = |case: &Scenario| first_line_with(case, is_sought).map(|line| line + 1);
            let shrunk = shrink_while(&case, Reach::StepsAndRules, fails);
            println!("{shrunk}\n=======");
            assert!(fails(&shrunk).is_some() && check_text_law(&shrunk).is_ok(), "{shrunk}");
            assert!(shrunk.lines.len() <= 5 && shrunk.to_string().lines().count() <= 30, "{shrunk}");
        }
    }
}

#[test]
fn proptest_shrinks_with_the_same_shrinker() {
    let config = Config { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() };
    let result = TestRunner::new(config).run(&strategy::cases(Focus::Stacking), |case| {
        if case.rule_ids().any(|id| id == "STACK-3") { Err(TestCaseError::fail("restacked")) } else { Ok(()) }
    });
    let Err(TestError::Fail(_, case)) = result else { panic!("{result:?}") };
    assert_eq!((case.scenario.lines.len(), case.scenario.rules.effects.len()), (2, 1), "{case:?}");
}

#[test]
fn proptest_finds_and_shrinks_a_flaw_in_a_games_own_rules() {
    let rules = scenario("").rules;
    let config = Config { rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() };
    let result = TestRunner::new(config).run(&strategy::cases_with(&rules, &Default::default(), 64), |case| {
        if case.findings().iter().any(|it| it.rule == "moves") { Err(TestCaseError::fail("frozen")) } else { Ok(()) }
    });
    let Err(TestError::Fail(_, case)) = result else { panic!("{result:?}") };
    assert_eq!((case.scenario.lines.len(), &case.scenario.rules), (2, &rules), "{case:?}");
}

#[test]
fn the_command_prints_a_scenario_that_still_fails_and_spares_its_input() {
    let long = format!("{GAME}{}apply Chill to a1 stacks=5\n", random_steps(40, 2));
    let directory = folder(&[("long.gas", &long)]);
    let (short, _) = directory.gas(&["shrink", "long.gas"], 0);
    assert!(short.ends_with("---\nspawn a1\napply Chill to a1 stacks=2\n"), "{short}");
    directory.write("short.gas", &short);
    directory.gas(&["run", "short.gas"], 1);
    directory.gas(&["shrink", "long.gas", "-o", "long.gas"], 2);
    assert_eq!(directory.read("long.gas"), long);
}

#[test]
fn the_command_refuses_a_scenario_that_passes() {
    let (printed, said) = folder(&[("fine.gas", &format!("{GAME}spawn a\n"))]).gas(&["shrink", "fine.gas"], 2);
    assert!(printed.is_empty() && said.contains("fine.gas passes"), "{said}");
}
