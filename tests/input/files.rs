//! Tests file encodings and `include`.

use super::{assert_refused, encodings, loader, scenario, utf16};
use std::path::Path;

const SCENARIO: &str = "[attributes.Stats]\n\"Santé\" = 1\n[executions]\nHeal = \"\"\"\nlet x = 1\noutput(Santé, add, x)\n\"\"\"\n\
    ---\nspawn zoë\nexpect zoë.Santé == 1\n";

#[test]
fn a_scenario_reads_the_same_in_any_encoding() {
    let clean = scenario(SCENARIO).unwrap().value;
    for bytes in encodings(SCENARIO) {
        assert_eq!(loader(&[("a.gas", bytes)]).scenario(Path::new("a.gas")).unwrap().value, clean);
    }
}

#[test]
fn an_error_has_the_same_place_in_any_encoding() {
    for bytes in encodings(&SCENARIO.replace("add, x", "add, y")).into_iter().take(6) {
        let error = loader(&[("a.gas", bytes)]).scenario(Path::new("a.gas")).unwrap_err();
        assert_eq!(error.sources().locate(error.diagnostics()[0].span).unwrap().to_string(), "a.gas:6:20");
    }
}

#[test]
fn what_is_not_text_is_refused() {
    let cut = utf16("\u{feff}tags = []", u16::to_le_bytes)[..9].to_vec();
    for (bytes, cause) in [(b"# caf\xe9".to_vec(), "UTF-8"), (b"tags = []\0".to_vec(), "zero byte"), (cut, "cut short")]
    {
        assert_refused(loader(&[("a.toml", bytes)]).rules(Path::new("a.toml")), cause);
    }
}

#[test]
fn includes_are_relative_read_first_and_read_once() {
    let files = [
        (
            "game.toml",
            "include = ['lib/a.toml', './lib\\b.toml']\n[effects.Last]\n[settings]\nbudget = 9\nclient_events = ['B']",
        ),
        ("lib/a.toml", "include = ['base.toml']\n[effects.A]"),
        ("lib/b.toml", "include = ['../lib/base.toml']\n[executions]\nCure = 'remove(Last, target)'"),
        ("lib/base.toml", "[effects.Base]\n[settings]\nbudget = 5\nmax_effects = 7\nclient_events = ['A']"),
    ];
    let expected = "[settings]\nbudget = 9\nmax_effects = 7\nclient_events = ['A', 'B']\n\
        [effects.Base]\n[effects.A]\n[effects.Last]\n[executions]\nCure = 'remove(Last, target)'";
    assert_eq!(loader(&files).rules(Path::new("game.toml")).unwrap().value, expected.parse().unwrap());
}

#[test]
fn a_scenario_prints_with_an_include_in_place_of_its_rules() {
    let rules = "[effects.Burn]\n";
    let whole = scenario(&format!("{rules}---\nseed 3\nspawn a\napply Burn to a")).unwrap().value;
    let text = whole.to_string_including(&["my \"rules\".toml"]);
    assert_eq!(text, "include = [\"my \\\"rules\\\".toml\"]\n---\nseed 3\nspawn a\napply Burn to a\n");
    assert_eq!(loader(&[("my \"rules\".toml", rules)]).scenario_from(Path::new("a.gas"), &text).unwrap().value, whole);
}
