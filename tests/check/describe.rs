//! Tests `gas describe`.

use crate::folder::folder;
use gas_harness::testing::Suite;

const ARPG: &str = include_str!("../../examples/arpg/rules.toml");

fn sheet(name: &str, rules: &str, jobs: &str) -> String {
    folder(&[(name, rules)]).gas(&["describe", name, "--jobs", jobs], 0).0
}

#[test]
fn the_sheets_of_the_example_games_match_their_snapshots() {
    for game in ["arpg", "shooter", "souls"] {
        let (rules, snapshot) = (format!("examples/{game}/rules.toml"), format!("snapshots/sheets/{game}.snap"));
        gas_harness::assert_description!(Suite::new(), rules, snapshot);
    }
}

#[test]
fn a_sheet_depends_on_no_name_comment_or_number_of_threads() {
    assert_eq!(sheet("a.toml", ARPG, "1"), sheet("other.toml", &format!("# A comment.\n\n{ARPG}"), "5"));
}

#[test]
fn a_change_moves_only_the_lines_that_it_affects() {
    let old = sheet("rules.toml", ARPG, "2");
    let unrelated = "[effects.Aglow]\nduration = 7\ngrants = ['Lit']\n\n[effects.Guard]";
    for (from, to, words) in
        [("add = -20", "add = -25", &["Mana"][..]), ("[effects.Guard]", unrelated, &["Aglow", "Lit"])]
    {
        let new = sheet("rules.toml", &ARPG.replacen(from, to, 1), "2");
        let only_in = |one: &'_ str, other: &str| -> Vec<String> {
            one.lines().filter(|line| !other.lines().any(|it| it == *line)).map(String::from).collect()
        };
        let moved = [only_in(&old, &new), only_in(&new, &old)].concat();
        assert!(!moved.is_empty() && moved.iter().all(|line| words.iter().any(|it| line.contains(it))), "{moved:#?}");
    }
}

#[test]
fn every_line_has_a_scenario_that_plays() {
    let directory = folder(&[("rules.toml", ARPG)]);
    let lines = directory.json(&["describe", "rules.toml"], 0)["lines"].clone();
    let scenarios = directory.json(&["describe", "rules.toml", "--scenario", ""], 0)["scenarios"].clone();
    for text in lines.as_array().unwrap().iter().map(|line| line["text"].as_str().unwrap()) {
        assert!(
            scenarios.as_array().unwrap().iter().any(|it| it["text"].as_str().unwrap().starts_with(text)),
            "{text}"
        );
    }
    directory.gas(&["run", "gas-findings"], 0);
    assert!(directory.gas(&["describe", "rules.toml", "--scenario", "Dragon"], 2).1.contains("`Dragon`"));
}
