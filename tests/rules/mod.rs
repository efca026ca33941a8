//! Checks that each rule of `docs/semantics.md` has a scenario or a test in this folder that is named after it, and
//! plays the scenarios. Their expectations are worked out from the rule, not recorded from an engine.

mod loading;
mod natives;
mod traces;

use gas_harness::run::{Options, find_scenarios, load_scenario, play};
use std::fs;

const FOLDER: &str = "tests/rules";

#[test]
fn every_scenario_passes_on_both_engines() {
    let mut failures = Vec::new();
    for file in find_scenarios(&[FOLDER.into()]).unwrap() {
        let scenario = load_scenario(&file).unwrap_or_else(|error| panic!("{error}")).value;
        let played = play(&scenario, &Options::default()).unwrap();
        if !played.passes() {
            failures.push(format!("{}: {:?} {:?}", file.display(), played.unmet, played.findings));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_rule_has_a_scenario_or_a_test() {
    let semantics = fs::read_to_string("docs/semantics.md").unwrap();
    let rules: Vec<&str> =
        semantics.lines().filter_map(|line| Some(line.strip_prefix("- **")?.split_once("**")?.0)).collect();
    assert!(rules.contains(&"NUM-1") && rules.contains(&"TRACE-3"), "the rules were not found: {rules:?}");

    let mut names = Vec::new();
    for file in fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path()) {
        let (name, text) = (file.file_name().unwrap().to_str().unwrap(), fs::read_to_string(&file).unwrap());
        if name.ends_with(".gas") && text.contains("expect ") {
            names.push(name.to_owned());
        } else if name.ends_with(".rs") {
            names.extend(
                text.split("#[test]\nfn ").skip(1).filter_map(|test| Some(test.split_once('(')?.0.replace('_', "-"))),
            );
        }
    }
    let is_covered = |rule: &str| names.iter().any(|name| name.starts_with(&format!("{}-", rule.to_lowercase())));
    let uncovered: Vec<_> = rules.into_iter().filter(|rule| !is_covered(rule)).collect();
    assert!(uncovered.is_empty(), "nothing in {FOLDER} is named after {uncovered:?}");
}
