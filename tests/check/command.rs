//! Tests the output, saved findings and exit statuses of `gas check`.

use crate::folder::folder;
use std::fs;

fn overheal() -> String {
    fs::read_to_string("examples/overheal/rules.toml").unwrap()
}

#[test]
fn a_saved_finding_fails_until_the_rules_are_mended() {
    let directory = folder(&[("my game/it's.toml", &overheal())]);
    let printed = directory.gas(&["check", "my game/it's.toml", "--cases", "50", "--out", "out/deep"], 1);
    let saved = "out/deep/it-s-hidden-overflow-Health.gas";
    assert!(printed.0.contains(saved), "{}", printed.0);
    assert_eq!(printed.1, "", "a pipe gets no progress bar");
    assert!(directory.read(saved).ends_with("spawn a\napply Campfire to a\nexpect no hidden-overflow\n"));
    directory.gas(&["run", saved], 1);

    directory.write(
        "my game/it's.toml",
        &overheal().replace(r#"pre_change = "min(value, MaxHealth)""#, r#"max = "MaxHealth""#),
    );
    directory.gas(&["run", saved], 0);
    directory.gas(&["check", "my game/it's.toml", "--cases", "50"], 0);
    assert!(!directory.join("gas-findings").exists());
}

#[test]
fn findings_whose_names_make_the_same_file_name_are_both_kept() {
    let directory = folder(&[("r.toml", "[attributes.A]\nX = 1\n[invariants]\nsmall = 'X < 1'\nSmall = 'X < 0'")]);
    directory.gas(&["check", "r.toml", "--cases", "5"], 1);
    assert!(directory.read("gas-findings/r-invariant-small.gas").contains("(small)"));
    assert!(directory.read("gas-findings/r-invariant-Small-2.gas").contains("(Small)"));
}

#[test]
fn junit_has_a_failure_for_each_finding() {
    let directory = folder(&[("rules.toml", &overheal())]);
    directory.gas(&["check", "rules.toml", "--cases", "50", "--junit", "junit.xml"], 1);
    let xml = directory.read("junit.xml");
    assert!(xml.contains(r#"tests="1""#) && xml.contains(r#"failures="1""#) && xml.contains("apply Campfire"), "{xml}");
    directory.gas(&["check", "rules.toml", "--cases", "5", "--junit", "rules.toml"], 2);
    assert_eq!(directory.read("rules.toml"), overheal());
}

#[test]
fn generated_rules_are_played_when_there_is_no_file() {
    let report = folder(&[]).json(&["check", "--cases", "40", "--focus", "prediction"], 0);
    assert_eq!((&report["cases"], &report["passed"]), (&40.into(), &true.into()));
    assert!(report["clients"]["requests"].as_u64().unwrap() > 0 && report["unreached"].is_null(), "{report:#}");
}

#[test]
fn with_no_file_it_says_first_that_the_users_rules_are_not_checked() {
    let directory = folder(&[("rules.toml", &overheal())]);
    let out = directory.gas(&["check", "--cases", "10", "--focus", "prediction"], 0).0;
    assert!(out.starts_with("Checking the engine itself") && out.contains("gas check rules.toml"), "{out}");
    assert!(out.contains("had to match the server exactly"), "{out}");
    assert!(!directory.gas(&["check", "rules.toml", "--cases", "50"], 1).0.contains("generated"));
}

#[test]
fn a_time_ends_a_search_that_has_no_count() {
    let report = folder(&[]).json(&["check", "--time", "50ms", "--focus", "aggregator"], 0);
    assert_eq!(report["interrupted"], false);
}

#[test]
fn bad_usage_is_status_2_and_says_why() {
    let directory = folder(&[("rules.toml", &overheal())]);
    directory.write("broken.toml", "[effects.Hit]\nduraton = 3");
    for (arguments, cause) in [
        ("missing.toml", "missing.toml"),
        ("broken.toml", "broken.toml:2"),
        ("rules.toml --out rules.toml", "not a directory"),
        ("rules.toml --focus stacking", "cannot be used with"),
        ("--focus stacks", "stacking"),
        ("--cases 0", "--cases"),
        ("--steps 0", "--steps"),
        ("--jobs 0", "--jobs"),
        ("--shard 3/2", "I/N"),
        ("--time soon", "10m"),
    ] {
        let printed = directory.gas(&["check"].into_iter().chain(arguments.split(' ')).collect::<Vec<_>>(), 2);
        assert!(printed.1.contains(cause), "{arguments}: {}", printed.1);
    }
}
