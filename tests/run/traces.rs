//! Plays the cases and the examples, and compares their traces with those in `snapshots/`.

use gas_harness::{assert_traces, testing::Suite};
use std::{collections::BTreeSet, fs};

#[test]
fn the_cases_pass_on_both_engines() {
    Suite::new().assert_scenarios("tests/cases");
}

#[test]
fn the_cases_match_their_snapshots() {
    assert_traces!(Suite::new(), "tests/cases", "snapshots/cases");
}

#[test]
fn the_examples_match_their_snapshots() {
    assert_traces!(Suite::new(), "examples", "snapshots/examples");
}

#[test]
fn no_other_snapshot_is_unreferenced() {
    let names = |folder| -> BTreeSet<_> {
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    };
    assert_eq!(Vec::from_iter(names("snapshots")), ["cases", "diagnostics", "examples", "sheets"]);
    assert_eq!(Vec::from_iter(names("snapshots/sheets")), ["arpg.snap", "shooter.snap", "souls.snap"]);
    let wrong = names("tests/input/wrong");
    for snapshot in names("snapshots/diagnostics") {
        assert!(snapshot.strip_suffix(".snap").is_none_or(|file| wrong.contains(file)), "{snapshot} has no file");
    }
}
