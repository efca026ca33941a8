//! Tests that a search in CI keeps to its time, loses nothing, and never passes what it did not check.

use crate::folder::{folder, gas_command};
use gas_harness::check::{Check, Notice};
use serde_json::Value;
use std::fs;

fn case(name: &str) -> String {
    fs::read_to_string(format!("tests/check/runs/{name}")).unwrap()
}

fn overheal() -> String {
    fs::read_to_string("examples/overheal/rules.toml").unwrap()
}

const SAVED: &str = "gas-findings/rules-hidden-overflow-Health.gas";

#[test]
fn the_work_of_fast_timers_and_of_views_is_limited() {
    let report = Check::new(&case("haste.toml").parse().unwrap()).cases(200).run().unwrap();
    assert!(report.holds() && report.net.cases > 0, "{report}");
    assert!(report.steps < 200 * 1000, "{report}");
}

#[test]
fn a_time_limit_ends_a_case_that_has_no_other() {
    let ticking = "[attributes.A]\nX = 0\n[effects.Tick]\nduration = 'infinite'\nperiod = 0.001\nmodifiers = [{ attribute = 'X', add = 1 }]";
    let directory = folder(&[("old.toml", ticking), ("new.toml", &ticking.replace("add = 1", "add = 2"))]);
    directory.write("long.gas", "include = ['old.toml']\n---\nspawn a\napply Tick to a\nwait 900\nmeasure X a.X");
    let arguments = ["diff", "old.toml", "new.toml", "--scenarios", "long.gas", "--seeds", "1000000000", "--time", "1"];
    assert!(directory.json(&arguments, 2)["error"].as_str().unwrap().contains("raise --time"));
}

#[test]
fn a_finding_is_told_before_it_is_shrunk() {
    let (mut told, mut cases) = (Vec::new(), 0);
    let report = Check::new(&overheal().parse().unwrap()).cases(50).run_with(|notice| match notice {
        Notice::Found(found) => told.push((found.finding.rule.clone(), cases)),
        Notice::Progress(progress) => cases = progress.cases,
    });
    assert_eq!(told, [("Health".to_owned(), report.unwrap().findings[0].first_case)]);
}

#[cfg(unix)]
#[test]
fn sigterm_keeps_what_was_found_and_passes_nothing() {
    use std::process::{Command, Stdio};
    let sound = format!("{}\n[invariants]\nwarned = '1'", case("haste.toml"));
    for (rules, status) in [(overheal() + "\n[invariants]\nwarned = '1'", 1), (sound, 130)] {
        let directory = folder(&[("rules.toml", &rules)]);
        let mut gas =
            gas_command(directory.path(), &["check", "rules.toml", "--time", "1h", "--json", "--junit", "junit.xml"]);
        let mut child = gas.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // The warning is printed once the signal's handler is set.
        std::io::Read::read_exact(child.stderr.as_mut().unwrap(), &mut [0]).unwrap();
        while status == 1 && !directory.join(SAVED).exists() {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        assert!(Command::new("sh").arg("-c").arg(format!("kill -TERM {}", child.id())).status().unwrap().success());
        let output = child.wait_with_output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(
            (output.status.code(), &report["passed"], &report["interrupted"]),
            (Some(status), &false.into(), &true.into())
        );
        assert!(directory.read("junit.xml").contains(r#"errors="1""#));
    }
}

#[test]
fn a_search_that_checked_nothing_does_not_pass() {
    let directory =
        folder(&[("empty.toml", ""), ("values.toml", "[attributes.A]\nX = 1"), ("rules.toml", &overheal())]);
    for (arguments, cause) in [
        (&["empty.toml"][..], "nothing to check"),
        (&["values.toml"], "nothing to check"),
        (&["rules.toml", "--time", "1ns"], "no case was played"),
    ] {
        let report = directory.json(&[&["check", "--cases", "20", "--junit", "junit.xml"], arguments].concat(), 2);
        assert!(report["passed"] == false && report["error"].as_str().unwrap().contains(cause), "{report:#}");
        assert!(directory.read("junit.xml").contains(r#"errors="1""#));
    }
}

#[test]
fn an_invariant_that_cannot_fail_gets_a_warning() {
    let rules = case("vacuous-invariant.toml");
    let warnings = |invariant: &str| {
        let directory = folder(&[("rules.toml", &rules.replace("Damage >= 0", invariant))]);
        directory.gas(&["check", "rules.toml", "--cases", "1", "--steps", "1"], 0).1
    };
    assert!(warnings("Damage >= 0").contains("a meta attribute, which is 0 after every step"));
    assert!(warnings("1 < 2").contains("the same answer") && warnings("Health <= Health").contains("the same answer"));
    assert_eq!(warnings("Health <= 500"), "");
}

#[test]
fn findings_of_other_rules_and_edited_ones_are_kept() {
    let directory = folder(&[("a/rules.toml", &overheal()), ("b/rules.toml", &overheal())]);
    let saved = |rules: &str| {
        let report = directory.json(&["check", rules, "--cases", "50"], 1);
        report["findings"][0]["file"].as_str().unwrap().replace('\\', "/")
    };
    let [second, third] = [2, 3].map(|number| SAVED.replace(".gas", &format!("-{number}.gas")));
    assert_eq!([saved("a/rules.toml"), saved("b/rules.toml"), saved("a/rules.toml")], [SAVED, &second, SAVED]);
    let edited = directory.read(SAVED) + "# Ask the designer.\n";
    directory.write(SAVED, &edited);
    assert_eq!([saved("a/rules.toml"), saved("a/rules.toml")], [third.as_str(); 2]);
    assert_eq!(directory.read(SAVED), edited);

    directory
        .write("b/rules.toml", &overheal().replace(r#"pre_change = "min(value, MaxHealth)""#, r#"max = "MaxHealth""#));
    let mended = &directory.json(&["check", "b/rules.toml", "--cases", "50"], 0)["no_longer_failing"];
    assert!(mended[0].as_str().unwrap().ends_with("Health-2.gas") && mended[1].is_null(), "{mended}");
}

#[test]
fn json_is_one_document_whatever_goes_wrong() {
    let directory = folder(&[("rules.toml", &overheal()), ("case.gas", "---\nspawn a")]);
    for arguments in [
        "check --cases none",
        "chek",
        "check rules.toml --out rules.toml/below",
        "check rules.toml --cases 20 --junit rules.toml",
        "run case.gas --junit case.gas",
        "schema --out .",
    ] {
        assert!(directory.json(&arguments.split(' ').collect::<Vec<_>>(), 2)["error"].is_string(), "{arguments}");
    }
    assert!(directory.json(&["completions", "bash"], 0)["text"].is_string());
    directory.json(&["schema", "--out", "schema.json"], 0);
    assert_eq!(directory.read("schema.json"), directory.gas(&["schema"], 0).0);
}

#[test]
fn the_deepest_hooks_play_from_a_thread_with_a_small_stack() {
    let play = || gas_harness::testing::Suite::new().assert_scenarios("tests/check/runs/deep-hook.gas");
    std::thread::Builder::new().stack_size(256 << 10).spawn(play).unwrap().join().unwrap();
}

#[test]
fn a_diff_ends_once_every_change_is_shown() {
    let old = "[effects.A]\nduration = 1\n[effects.B]\nduration = 2";
    let directory = folder(&[("old.toml", old), ("new.toml", &old.replace('1', "3").replace('2', "4"))]);
    let report = directory.json(&["diff", "old.toml", "new.toml"], 1);
    assert!(report["differences"][1].is_object() && report["cases"].as_u64() < Some(1000), "{report:#}");
}
