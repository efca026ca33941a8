//! Compares the traces of scenarios, and the sheet of a rule file, with insta snapshots.

use super::{Suite, or_fail};
use crate::run::{files_under, find_scenarios};
use crate::{describe::describe, with_large_stack};
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, absolute};

/// Compares the trace of each scenario under one folder with its [insta](https://insta.rs) snapshot under another.
///
/// `scenarios/boss/enrage.gas` has `snapshots/boss/enrage.snap`. `cargo test` fails on a snapshot that has changed,
/// is missing, or has no scenario, so the second folder must hold no other snapshots. Each new trace is left as
/// `.snap.new`, for `cargo insta review`. The crate need not depend on insta.
///
/// ```
/// gas_harness::assert_traces!(gas_harness::testing::Suite::new(), "examples", "snapshots/examples");
/// ```
#[macro_export]
macro_rules! assert_traces {
    ($suite:expr, $scenarios:expr, $snapshots:expr $(,)?) => {
        // insta's own macro must be expanded in the caller's crate, since it finds the workspace from there.
        $suite.assert_traces_with($scenarios, $snapshots, |name, trace| $crate::insta::assert_snapshot!(name, trace))
    };
}

/// Compares what `gas describe` prints for a rule file with an [insta](https://insta.rs) snapshot.
///
/// A change to the rules then shows in review as the lines that it moves, such as "Bite raises its target's Health".
/// The crate need not depend on insta.
///
/// ```no_run
/// gas_harness::assert_description!(gas_harness::testing::Suite::new(), "rules.toml", "rules.snap");
/// ```
#[macro_export]
macro_rules! assert_description {
    ($suite:expr, $rules:expr, $snapshot:expr $(,)?) => {
        $suite.assert_description_with($rules, $snapshot, |name, sheet| $crate::insta::assert_snapshot!(name, sheet))
    };
}

impl Suite {
    /// For [`assert_description!`] alone. `assert` is given a snapshot's name and a sheet.
    #[doc(hidden)]
    #[track_caller]
    pub fn assert_description_with(&self, rules: impl AsRef<Path>, snapshot: impl AsRef<Path>, assert: fn(&str, &str)) {
        let (loaded, snapshot) = (self.rules(rules.as_ref()), snapshot.as_ref().with_extension("snap"));
        let sheet = or_fail(with_large_stack(|| describe(&loaded.value, self.plan.jobs).map(|it| it.to_string())));
        let fault = if snapshot.exists() { "has changed" } else { "is missing" };
        assert!(matches(&snapshot, &sheet, assert), "{} {fault}: run `cargo insta review`", snapshot.display());
    }

    /// For [`assert_traces!`] alone. `assert` is given a snapshot's name and a trace.
    #[doc(hidden)]
    #[track_caller]
    pub fn assert_traces_with(&self, scenarios: impl AsRef<Path>, snapshots: impl AsRef<Path>, assert: fn(&str, &str)) {
        let (scenarios, snapshots) = (scenarios.as_ref(), snapshots.as_ref());
        assert!(!scenarios.is_file(), "{} is not a folder; `Suite::trace` gives one trace", scenarios.display());
        let (mut referenced, mut faults) = (BTreeSet::new(), Vec::new());
        // Every scenario is compared before failing, so that one review covers a change to the rules.
        for path in or_fail(find_scenarios(&[scenarios.into()])) {
            let snapshot = snapshots.join(path.strip_prefix(scenarios).unwrap_or(&path)).with_extension("snap");
            let fault = if snapshot.exists() { "has changed" } else { "is missing" };
            match self.try_trace(&path) {
                Ok(trace) if matches(&snapshot, &trace, assert) => {}
                Ok(_) => faults.push(format!("{} {fault}: run `cargo insta review`", snapshot.display())),
                Err(error) => faults.push(error.to_string()),
            }
            referenced.insert(snapshot);
        }
        let present = if snapshots.exists() { or_fail(files_under(snapshots, "snap")) } else { Vec::new() };
        let unreferenced = present.iter().filter(|snapshot| !referenced.contains(*snapshot));
        faults.extend(unreferenced.map(|snapshot| format!("{} has no scenario: delete it", snapshot.display())));
        assert!(faults.is_empty(), "traces and snapshots differ\n\n{}\n", faults.join("\n"));
    }
}

fn matches(snapshot: &Path, text: &str, assert: fn(&str, &str)) -> bool {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(or_fail(absolute(snapshot)).parent().unwrap_or(snapshot));
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.remove_snapshot_suffix();
    let name = snapshot.file_stem().unwrap_or_default().to_string_lossy();
    catch_unwind(AssertUnwindSafe(|| settings.bind(|| assert(&name, text)))).is_ok()
}
