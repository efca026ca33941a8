//! Runs, traces, shrinks and draws `.gas` scenarios from a game's tests.

use super::{Suite, or_fail};
use crate::explore::shrink::shrink_failure;
use crate::run::{LoadError, Options, find_scenarios, load_scenario_with};
use crate::with_large_stack;
use libtest_mimic::{Arguments, Trial};
use std::{path::Path, process::ExitCode};

impl Suite {
    /// The `main` of a test with `harness = false`, in which each `.gas` file under a folder is a test of its own.
    ///
    /// They run side by side, and `cargo test NAME` and `cargo nextest` pick among them by path.
    ///
    /// ```no_run
    /// fn main() -> std::process::ExitCode {
    ///     gas_harness::testing::Suite::new().run_scenarios("scenarios")
    /// }
    /// ```
    #[must_use = "`main` must return this, or a failure passes"]
    #[track_caller]
    pub fn run_scenarios(&self, folder: impl AsRef<Path>) -> ExitCode {
        let trials = or_fail(find_scenarios(&[folder.as_ref().into()])).into_iter().map(|path| {
            let (name, suite) = (path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"), self.clone());
            Trial::test(name, move || Ok(suite.judge(&path)?))
        });
        libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
    }

    /// Runs a scenario, or all those under a folder, within one ordinary test, as `gas run` does.
    ///
    /// # Panics
    ///
    /// If any fails, with expected beside actual for each.
    #[track_caller]
    pub fn assert_scenarios(&self, file_or_folder: impl AsRef<Path>) {
        let paths = or_fail(find_scenarios(&[file_or_folder.as_ref().into()]));
        let failures: Vec<_> = paths.iter().filter_map(|path| self.judge(path).err()).collect();
        assert!(failures.is_empty(), "{} of {} scenarios fail\n\n{}", failures.len(), paths.len(), failures.join("\n"));
    }

    /// Each line of a scenario with all that it did, as `gas run --trace` prints it. What fails is marked with `!`.
    #[must_use]
    #[track_caller]
    pub fn trace(&self, scenario: impl AsRef<Path>) -> String {
        or_fail(self.try_trace(scenario.as_ref()))
    }

    /// The shortest scenario that it can find that fails in the same way, as `gas shrink` prints it; `None` if the
    /// scenario passes. Unlike the command, it has the suite's callbacks and invariants.
    #[must_use]
    #[track_caller]
    pub fn shrink(&self, scenario: impl AsRef<Path>) -> Option<String> {
        let loaded = or_fail(load_scenario_with(scenario.as_ref(), &self.natives));
        let shrunk = or_fail(
            with_large_stack(|| shrink_failure(&loaded.value, &self.options)).map_err(|error| loaded.error(&error)),
        );
        shrunk.map(|scenario| scenario.to_string())
    }

    /// The HTML page that `gas report` writes for a scenario, whether or not it passes. Unlike the command, it has the
    /// suite's callbacks and invariants.
    #[must_use]
    #[track_caller]
    pub fn report(&self, scenario: impl AsRef<Path>) -> String {
        let loaded = or_fail(load_scenario_with(scenario.as_ref(), &self.natives));
        or_fail(with_large_stack(|| crate::report::draw(&loaded, &self.options))).html
    }

    pub(super) fn try_trace(&self, path: &Path) -> Result<String, LoadError> {
        let options = Options { trace: true, ..self.options.clone() };
        with_large_stack(|| Ok(load_scenario_with(path, &self.natives)?.play(&options)?.trace))
    }

    fn judge(&self, path: &Path) -> Result<(), String> {
        let loaded = load_scenario_with(path, &self.natives).map_err(|error| error.to_string())?;
        let played = with_large_stack(|| loaded.play(&self.options)).map_err(|error| error.to_string())?;
        if played.passes() { Ok(()) } else { Err(format!("{}{}", loaded.warnings(), loaded.failures(&played))) }
    }
}
