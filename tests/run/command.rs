//! Tests the text, JSON and JUnit output and the exit statuses of `gas run`.

use crate::folder::{folder, gas};
use serde_json::{Value, json};
use std::fs;

const RULES: &str = "[attributes.Vitals]\nHealth = 100\n[effects.Tick]\nduration = 'infinite'\nperiod = 0.001\n";
const GOOD: &str = "include = ['rules.toml']\n---\nspawn a\nmeasure Tenth a.Health / 1000\n";
const BAD: &str = "include = ['rules.toml']\n---\nspawn a\nexpect a.Health < 60\n";

fn game() -> crate::folder::Folder {
    folder(&[("rules.toml", RULES), ("good.gas", GOOD), ("bad.gas", BAD)])
}

#[test]
fn it_shows_expected_beside_actual() {
    let shown = "\
FAIL  bad.gas
  bad.gas:4: expect a.Health < 60
      a.Health: expected < 60, actual 100
ok    good.gas
  Tenth = 0.1

1 passed, 1 failed
";
    assert_eq!(gas(game().path(), &["run", "bad.gas", "good.gas"]), (1, shown.into(), String::new()));
    assert_eq!(gas(game().path(), &["run", "good.gas"]).0, 0);
}

#[test]
fn a_failure_notes_the_refusals_that_no_expect_looked_at() {
    let steps = "\
abilities.Dash.script = 'wait(5)'
---
spawn a
activate a Dash
wait 1
cancel a Dash
expect refused not-granted
grant a Dash input=Input.Dash
press a Input.Dash
press a Input.Dash
expect running(a, Dash) == 2
";
    let shown = "\
FAIL  dash.gas
  dash.gas:11: expect running(a, Dash) == 2
      running(a, Dash): expected 2, actual 1
      note: line 4, `activate a Dash`, was refused: not-granted
      note: line 10, `press a Input.Dash`, tried Dash, which was refused: active
";
    let many = format!("abilities.Dash = {{}}\n---\nspawn a\n{}expect 0\n", "activate a Dash\n".repeat(9));
    let game = folder(&[("dash.gas", steps), ("many.gas", &many)]);
    assert_eq!(gas(game.path(), &["run", "dash.gas"]), (1, shown.into(), String::new()));
    let all: Value = game.json(&["run", "many.gas"], 1);
    let last = [10, 11, 12].map(|line| json!({ "line": line, "subject": null, "reason": "not-granted" }));
    assert_eq!(all["scenarios"][0]["unmet"][0]["refused"], json!(last));
}

#[test]
fn a_trace_has_each_line_with_what_it_did() {
    let (_, trace, _) = gas(game().path(), &["run", "good.gas", "--trace"]);
    assert!(trace.starts_with("spawn a\n  a spawned\n") && trace.ends_with("  = 0.1\nok    good.gas\n"), "{trace}");
}

#[test]
fn an_explanation_stands_under_its_line() {
    let game =
        folder(&[("rules.toml", RULES), ("why.gas", "include = ['rules.toml']\n---\nspawn a\nexplain a.Health\n")]);
    let shown = "ok    why.gas\n  explain a.Health\n    base 100\n    current 100\n";
    assert_eq!(gas(game.path(), &["run", "why.gas"]).1, shown);
}

#[test]
fn json_gives_the_same_for_programs() {
    let (status, text, _) = gas(game().path(), &["run", "bad.gas", "good.gas", "--json"]);
    let all: Value = serde_json::from_str(&text).unwrap();
    assert_eq!((status, &all["passed"], &all["failed"]), (1, &json!(1), &json!(1)));
    let actual = ["a.Health: expected < 60, actual 100"];
    let unmet = json!({ "line": 4, "expected": "expect a.Health < 60", "actual": actual, "refused": [] });
    assert_eq!(all["scenarios"][0]["unmet"], json!([unmet]));
    assert_eq!(all["scenarios"][1]["measures"], json!([{ "name": "Tenth", "value": 0.1 }]));
    let (status, text, _) = gas(game().path(), &["run", "absent.gas", "--json"]);
    assert_eq!((status, serde_json::from_str::<Value>(&text).unwrap()["error"].is_string()), (2, true));
}

#[test]
fn junit_keeps_text_as_text_and_never_replaces_an_input() {
    let game = game();
    assert_eq!(gas(game.path(), &["run", ".", "--junit", "out/report.xml"]).0, 1);
    let xml = fs::read_to_string(game.join("out/report.xml")).unwrap();
    assert!(xml.contains(r#"tests="2" failures="1" errors="0""#) && xml.contains("a.Health &lt; 60"), "{xml}");
    for input in ["good.gas", "out/../rules.toml"] {
        let before = fs::read(game.path().join(input)).unwrap();
        assert_eq!(gas(game.path(), &["run", "good.gas", "--junit", input]).0, 2);
        assert_eq!(fs::read(game.path().join(input)).unwrap(), before);
    }
}

#[test]
fn bad_input_names_its_line_and_the_other_scenarios_still_run() {
    let endless = "include = ['rules.toml']\n---\nspawn a\napply Tick to a\nwait 100\n";
    let client = "---\nspawn a\nclient c owns a latency=0.1\n";
    let files = [
        ("rules.toml", RULES),
        ("good.gas", GOOD),
        ("typo.gas", "---\nspwan a\n"),
        ("endless.gas", endless),
        ("client.gas", client),
    ];
    let (status, shown, errors) = gas(folder(&files).path(), &["run", ".", "--max-steps", "50", "--engine", "oracle"]);
    assert_eq!(status, 2);
    assert!(shown.ends_with("1 passed, 0 failed, 3 could not be played\n"), "{shown}");
    for told in ["typo.gas:2:", "endless.gas:5:", "passes 50 steps", "client.gas:3:"] {
        assert!(errors.contains(told), "{told} is not in {errors}");
    }
}

#[test]
fn a_folder_with_no_scenario_is_no_success() {
    let (status, _, errors) = gas(folder(&[("rules.toml", RULES)]).path(), &["run", "."]);
    assert_eq!((status, errors.as_str()), (2, "error: there is no .gas file under .\n"));
}
