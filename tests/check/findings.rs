//! Tests that `gas check` finds the flaw that the first line of each flawed rule file names.

use crate::folder::folder;
use gas_harness::check::Check;
use gas_harness::run::{Engines, load_rules};
use std::{fs, path::PathBuf};

/// Each rule file directly in the directory, with what its first line says that it has.
fn flawed(directory: &str) -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(std::path::absolute(directory).unwrap()).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| path.is_file()).collect();
    paths.sort();
    assert!(!paths.is_empty());
    let kind = |text: String| text.lines().next().unwrap().strip_prefix("# finds: ").unwrap().to_owned();
    paths.into_iter().map(|path| (path.clone(), kind(fs::read_to_string(path).unwrap()))).collect()
}

#[test]
fn each_flaw_is_saved_as_a_short_scenario_that_fails() {
    for (path, kind) in [flawed("tests/cases/findings"), flawed("tests/check/flawed")].concat() {
        // A default run starts with these same 150 cases, so it finds the flaw too.
        for seed in
            ["0", "1"].into_iter().take(if path.components().any(|it| it.as_os_str() == "cases") { 2 } else { 1 })
        {
            let directory = folder(&[]);
            let arguments = ["check", path.to_str().unwrap(), "--seed", seed, "--cases", "150"];
            let report = directory.json(&arguments, i32::from(kind != "none"));
            let findings = report["findings"].as_array().unwrap();
            assert_eq!(findings.is_empty(), kind == "none", "{path:?}, seed {seed}: {report:#}");
            for finding in findings {
                assert_eq!(finding["kind"], *kind, "{path:?}, seed {seed}: {finding:#}");
                assert!(finding["length"].as_u64().unwrap() <= 6, "{path:?}, seed {seed}: {finding:#}");
                directory.gas(&["run", finding["file"].as_str().unwrap()], 1);
            }
        }
    }
}

#[test]
fn flaws_that_need_a_dozen_particular_steps_are_found() {
    for (path, kind) in [flawed("tests/cases/findings/deep"), flawed("tests/check/flawed/deep")].concat() {
        let check = Check::new(&load_rules(&path).unwrap().value).cases(50_000);
        let report = check.with(|it| (it.fail_fast, it.options.engines) = (true, Engines::Core)).run().unwrap();
        let kinds: Vec<_> = report.findings.iter().map(|found| found.finding.kind.to_string()).collect();
        assert_eq!(kinds, [kind.as_str()], "{path:?}: {report}");
    }
}

#[test]
fn steps_that_only_use_up_draws_are_shrunk_away() {
    let rules = r#"
        [attributes.Purse]
        Gold = 0
        [effects.Jackpot]
        modifiers = [{ attribute = "Gold", add = 1 }]
        chance = 0.05
        [abilities.Spin]
        script = "apply(Jackpot, source)"
        [invariants]
        nobody_wins = "Gold == 0"
    "#;
    for seed in 0..4 {
        let report =
            Check::new(&rules.parse().unwrap()).with(|it| (it.plan.seed, it.fail_fast) = (seed, true)).run().unwrap();
        assert_eq!(report.findings[0].scenario.length(), 3, "{report}");
    }
}
