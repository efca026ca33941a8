//! Tests `gas init`. Building the generated crate takes minutes, so only an ignored test does that.

use crate::folder::{folder, gas, outcome};
use gas_harness::testing::Suite;
use std::{fs, path::Path, process::Command};
use toml::de::{DeTable, DeValue};

#[path = "../../src/bin/gas/init/starter/game.rs.in"]
mod game;

/// One key of the dependency on the harness.
fn dependency(manifest: &Path, key: &str) -> String {
    let text = fs::read_to_string(manifest).unwrap();
    let manifest = DeValue::Table(DeTable::parse(&text).unwrap().into_inner());
    let value =
        ["dependencies", "gas-harness", key].iter().fold(&manifest, |value, key| value.get(key).unwrap().get_ref());
    value.as_str().unwrap().into()
}

#[test]
fn what_it_writes_passes_at_once() {
    let root = folder(&[]);
    assert_eq!(gas(root.path(), &["init", "My Game"]).0, 0);
    let written = root.join("My Game");
    for command in [&["run", "scenarios"][..], &["check", "rules.toml", "--cases", "200"]] {
        let (status, printed, errors) = gas(&written, command);
        assert!(status == 0 && errors.is_empty(), "{printed}{errors}");
    }
    let suite: Suite = game::suite().cases(200);
    suite.assert_rules(written.join("rules.toml"));
    gas_harness::assert_traces!(suite, written.join("scenarios"), written.join("snapshots"));
    for manifest in ["Cargo.toml", "fuzz/Cargo.toml"] {
        assert_eq!(dependency(&written.join(manifest), "path"), env!("CARGO_MANIFEST_DIR"));
    }
}

#[test]
fn the_manual_shows_what_a_stack_limit_really_moves() {
    let root = folder(&[]);
    assert_eq!(gas(root.path(), &["init", "."]).0, 0);
    let (rules, trace) = (root.join("rules.toml"), || game::suite().trace(root.join("scenarios/fireball.gas")));
    let old = trace();
    fs::write(&rules, fs::read_to_string(&rules).unwrap().replace("limit = 3", "limit = 2")).unwrap();
    let new = trace();
    let manual = fs::read_to_string("docs/testing.md").unwrap();
    for hunk in manual.split_once("```diff\n").unwrap().1.split_once("```").unwrap().0.split("...\n") {
        let without =
            |sign| hunk.lines().filter(|it| !it.starts_with(sign)).map(|it| &it[1..]).collect::<Vec<_>>().join("\n");
        assert!(old.contains(&without('+')) && new.contains(&without('-')), "{hunk}");
    }
    let moved = old.lines().zip(new.lines()).filter(|(old, new)| old != new);
    assert!(moved.map(|(old, _)| old).all(|line| line.contains("restacked x3") || line.contains("goblin.Health")));
}

#[test]
fn it_replaces_nothing() {
    let root = folder(&[("Cargo.toml", "mine")]);
    let (status, _, errors) = gas(root.path(), &["init", "."]);
    assert!(status == 2 && errors.contains("Cargo.toml is there already"), "{errors}");
    assert_eq!(fs::read_dir(root.path()).unwrap().count(), 1);
}

#[test]
fn the_harness_can_come_from_elsewhere() {
    let root = folder(&[("other/Cargo.toml", "[package]\nname = \"other\"\n")]);
    let odd = "file:///a \"b\"\\{name}";
    for (name, given, url) in [("a", odd, odd), ("b", "git@example.com:us/gas.git", "ssh://git@example.com/us/gas.git")]
    {
        assert_eq!(gas(root.path(), &["init", name, "--harness", given]).0, 0);
        assert_eq!(dependency(&root.path().join(name).join("Cargo.toml"), "git"), url);
    }
    let (status, _, errors) = gas(root.path(), &["init", "c", "--harness", "other"]);
    assert!(status == 2 && errors.contains("gas-harness is not in other"), "{errors}");
}

#[test]
#[ignore = "builds the harness again, for the written crate"]
fn the_crate_passes_cargo_test_and_fails_it_once_a_rule_changes() {
    let root = folder(&[]);
    assert_eq!(gas(root.path(), &["init", "."]).0, 0);
    let test = || {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["test", "--no-fail-fast", "--target-dir", concat!(env!("CARGO_TARGET_TMPDIR"), "/starter")]);
        outcome(cargo.current_dir(root.path()))
    };
    let run = ["run", "-q", "--target-dir", concat!(env!("CARGO_TARGET_TMPDIR"), "/starter")];
    let (_, printed, errors) = outcome(Command::new(env!("CARGO")).args(run).current_dir(root.path()));
    assert!(printed.ends_with(" to 0\n"), "{printed}{errors}");
    let (status, printed, errors) = test();
    assert!(status == 0 && printed.contains("test scenarios/fireball.gas ... ok"), "{printed}{errors}");
    let rules = root.join("rules.toml");
    fs::write(&rules, fs::read_to_string(&rules).unwrap().replace("limit = 3", "limit = 2")).unwrap();
    let (status, printed, _) = test();
    assert!(status != 0 && printed.contains("fireball.snap has changed") && printed.contains("expected"), "{printed}");
}
