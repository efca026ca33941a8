//! The starter engines conform, and realistic bugs in the Python one are found.

use crate::folder::{Folder, folder};
use gas_harness::testing::Suite;
use std::process::Command;

pub const CONFORM: [&str; 4] = ["conform", "--", "python3", "mine/engine.py"];

/// The Python starter, with one piece of a file replaced.
pub fn python_with(file: &str, old: &str, new: &str) -> Folder {
    let mine = folder(&[]);
    mine.gas(&["init", "--engine", "python", "mine"], 0);
    let (file, text) = (format!("mine/{file}"), mine.read(&format!("mine/{file}")));
    assert!(text.contains(old), "{old}");
    mine.write(&file, &text.replacen(old, new, 1));
    mine
}

#[test]
fn the_rust_starter_conforms() {
    Suite::new().assert_conforms(super::starter::adapter::Adapter::default);
}

#[test]
fn the_fuzz_target_takes_any_bytes() {
    for case in 0..200 {
        let bytes = gas_harness::explore::generate::bytes(1, case);
        gas_harness::conform::fuzz(super::starter::adapter::Adapter::default, &bytes[..case as usize]);
    }
}

#[test]
#[ignore = "needs python3"]
fn the_python_starter_conforms() {
    assert!(python_with("engine.py", "", "").gas(&CONFORM, 0).0.starts_with("No findings in 2000 cases"));
}

#[test]
#[ignore = "needs dotnet"]
fn the_csharp_starter_conforms() {
    let mine = folder(&[]);
    mine.gas(&["init", "--engine", "csharp", "."], 0);
    for arguments in [
        &["build", "-o", "bin", "-warnaserror"][..],
        &["format", "whitespace", "--folder", "--verify-no-changes", "--exclude", "obj"],
    ] {
        let output = Command::new("dotnet").args(arguments).current_dir(mine.path()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }
    assert!(mine.gas(&["conform", "--", "dotnet", "bin/Engine.dll"], 0).0.starts_with("No findings in 2000 cases"));
}

/// Each is the name of a bug, and the text of engine.py before and after.
const BUGS: [(&str, &str, &str); 10] = [
    (
        "a tick on the expiry is lost",
        "if active.next_tick == due and",
        "if active.next_tick == due != active.expiry and",
    ),
    ("a timer at the end of a frame waits for the next", "due <= end", "due < end"),
    ("the stack limit is off by one", "active.stacks < stacking.limit", "active.stacks <= stacking.limit"),
    ("a count of stacks is a byte", "active.stacks += 1", "active.stacks = (active.stacks + 1) % 256"),
    (
        "an extension starts from now",
        "active.expiry += active.effect.duration",
        "active.expiry = self.now + active.effect.duration",
    ),
    (
        "a tick ignores the stacks",
        "+ active.effect.period\n                self._execute(active.effect, active.stacks)",
        "+ active.effect.period\n                self._execute(active.effect, 1)",
    ),
    ("a base passes its bounds", "= self.attributes[modifier.attribute].clamp(value)", "= value"),
    ("a stacked multiplier is scaled from 0", "(self.magnitude - 1) * stacks + 1", "self.magnitude * stacks"),
    ("an effect is removed again after it expired", "        if active not in self.effects:\n            return\n", ""),
    (
        "a removal takes any effect of that name",
        "@dataclass(eq=False)\nclass ActiveEffect:",
        "@dataclass(eq=False)\nclass ActiveEffect:\n    def __eq__(self, other): return self.effect is other.effect",
    ),
];

#[test]
#[ignore = "needs python3"]
fn each_planted_bug_is_found_in_a_few_steps_and_replays() {
    let mut lengths = BUGS.map(|(bug, old, new)| {
        let mine = python_with("engine.py", old, new);
        let document: serde_json::Value =
            serde_json::from_str(&mine.gas(&[&["--json"], &CONFORM[..]].concat(), 1).0).unwrap();
        let first = &document["findings"][0];
        let replay = ["conform", first["file"].as_str().unwrap(), "--", "python3", "mine/engine.py"];
        assert!(mine.gas(&replay, 1).0.contains(first["rule"].as_str().unwrap()));
        mine.write("mine/engine.py", include_str!("../../src/bin/gas/init/python/engine.py"));
        for found in document["findings"].as_array().unwrap() {
            mine.gas(&[&["conform", found["file"].as_str().unwrap()], &CONFORM[1..]].concat(), 0);
        }
        println!("{bug}: case {}, {} steps", first["first_case"], first["length"]);
        first["length"].as_u64().unwrap()
    });
    lengths.sort_unstable();
    assert!(lengths[5] <= 5, "{lengths:?}");
}

#[test]
#[ignore = "needs python3"]
fn a_directory_of_scenarios_replays_and_each_finding_names_its_file() {
    let mine = python_with("engine.py", "active.stacks < stacking.limit", "active.stacks <= stacking.limit");
    let rules = "attributes.Stats.W = 0
        effects.Buff = { duration = 9, stacking = { limit = 1 }, modifiers = [{ attribute = 'W', add = 1 }] }";
    for (name, times) in [("kept/a-once.gas", 1), ("kept/b-twice.gas", 2), ("kept/c-thrice.gas", 3)] {
        mine.write(name, &format!("{rules}\n---\nspawn a\n{}", "apply Buff to a\n".repeat(times)));
    }
    let replay = |options: &[&str], status| mine.gas(&[&["conform"], options, &CONFORM[1..]].concat(), status).0;
    let printed = replay(&["kept"], 1);
    let named: Vec<_> = printed.split_whitespace().filter(|word| word.ends_with(".gas")).collect();
    assert_eq!(named, ["kept/b-twice.gas", "kept/c-thrice.gas"]);
    assert!(printed.contains("2 findings in 3 cases"), "{printed}");
    assert!(replay(&["kept", "--fail-fast"], 1).contains("1 finding in 2 cases"));
    replay(&["kept/a-once.gas", "--junit", "kept/a-once.gas"], 2);
    replay(&["kept/a-once.gas"], 0);
}
