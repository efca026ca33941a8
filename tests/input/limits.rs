//! Tests each documented limit: input at the limit loads, and input past it gets an error that names the limit.

use super::{assert_refused, import, loader, rules};
use gas_schema::{Loader, MAX_FILE_BYTES, RuleSet};
use std::path::Path;

#[track_caller]
fn assert_limit(limit: usize, cause: &str, text: impl Fn(usize) -> String) {
    let loaded = rules(&text(limit)).unwrap().value;
    assert!(loaded.to_string().parse::<RuleSet>().unwrap() == loaded);
    assert_refused(rules(&text(limit + 1)), cause);
}

#[test]
fn nesting() {
    for (key, open, middle, close) in [
        ("formulas.F", "(", "1", ")"),
        ("formulas.F", "abs(", "1", ")"),
        ("formulas.F", "not ", "1", ""),
        ("formulas.F", "-(", "1", ")"),
        ("formulas.F", "1 or 1 and 1 == 1 + 1 * (", "1", ")"),
        ("effects.E.require", "!", "A", ""),
        ("effects.E.require", "A & (B | ", "C", ")"),
        ("executions.Run", "if 1 { ", "stop", " }"),
        ("executions.Run", "if 1 {} else ", "{ stop }", ""),
    ] {
        let text = |depth| format!("{key} = '{}{middle}{}'", open.repeat(depth), close.repeat(depth));
        assert_limit(64, "nested more than 64 deep", text);
        assert_refused(rules(&text(50_000)), "nested more than 64 deep");
    }
    assert!(rules(&format!("tags = {}", "[".repeat(50_000))).is_err());
    assert!(import("t.json", format!("[{{\"1\": {}", "[".repeat(50_000)), None).is_err());
}

#[test]
fn long_formulas_and_scripts() {
    assert_limit(511, "chains more than 512", |count| format!("formulas.F = '1{}'", " + 1".repeat(count)));
    assert_limit(10_000, "at most 10000 statements", |count| {
        format!("executions.Run = '{}'", "let x = 1;".repeat(count))
    });
    assert_limit(10_000, "more than 10000", |count| format!("effects.E.require = 'A{}'", " | A".repeat(count - 1)));
    assert_limit(64, "from 1 to 64 waits", |count| {
        format!("abilities.A.script = 'wait_any({})'", "press,".repeat(count))
    });
}

#[test]
fn expansion_of_named_formulas() {
    let chain = |count: usize, uses: &str| {
        let entries = (0..count).map(|n| format!("F{n} = '{}'\n", uses.replace('#', &(n + 1).to_string())));
        format!("[formulas]\n{}F{count} = 1\n", entries.collect::<String>())
    };
    assert_limit(64, "nested more than 64 deep", |count| chain(count, "F#()"));
    assert_refused(rules(&chain(20_000, "F#()")), "nested more than 64 deep");
    assert_refused(rules(&chain(60, "F#() + F#()")), "more than 10000 terms");
    let many_uses: String = (0..600).map(|n| format!("G{n} = 'F0()'\n")).collect();
    assert_refused(rules(&(chain(11, "F#() + F#()") + &many_uses)), "terms in all");
}

#[test]
fn counts_and_sizes() {
    let each = |count: usize, line: &str| (0..count).map(|n| line.replace('#', &n.to_string())).collect::<String>();
    assert_limit(65_000, "limit is 65000", |count| format!("[attributes.S]\n{}", each(count, "X# = 0\n")));
    assert_refused(rules(&format!("tags = [{}]", each(32_501, "'T#.Child',"))), "limit is 65000");
    assert_limit(1024, "longer than 1024 bytes", |length| format!("[effects.{}]", "E".repeat(length)));
    assert_limit(64, "more than 64 parts", |parts| format!("tags = ['A{}']", ".A".repeat(parts - 1)));
    assert_limit(65_535, "from 1 to 65535", |limit| {
        format!("effects.E = {{ duration = 1, stacking.limit = {limit} }}")
    });
    assert_limit(1_000_000, "from 1 to 1000000", |budget| format!("settings.budget = {budget}"));
    assert_refused(import("t.csv", ",".repeat(2_000_001), None), "more than 2000000 cells");
}

#[test]
fn files() {
    assert_refused(loader(&[("a.toml", vec![b' '; MAX_FILE_BYTES + 1])]).rules(Path::new("a.toml")), "16 MiB");
    let endless = Loader::new(|_| Ok(b"include = ['deeper/a.toml']".to_vec()));
    assert_refused(endless.rules(Path::new("a.toml")), "includes nest more than 64 deep");
    let forking = Loader::new(|_| Ok(b"include = ['left/a.toml', 'right/a.toml']".to_vec()));
    assert_refused(forking.rules(Path::new("a.toml")), "4096 files");
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let keys: String = (0..5000).map(|n| format!("key{n} = 1\n")).collect();
    let shown = rules(&keys).unwrap_err().to_string();
    assert_eq!(shown.matches("unknown key").count(), 100);
    assert!(shown.ends_with("only the first 100 are shown"));
}
