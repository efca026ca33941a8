//! Finds short scenarios in which two sets of rules behave differently. This is `gas diff`.
//!
//! ```
//! use gas_harness::diff::Diff;
//!
//! let old = "[effects.Haste]\nduration = 3".parse()?;
//! let new = "[effects.Haste]\nduration = 4".parse()?;
//! let report = Diff::new(&old, &new).run()?;
//! assert_eq!(report.differences[0].changes, ["effects.Haste.duration"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod changes;
mod facts;
mod measures;
mod old_and_new;
mod report;
mod search;

pub use measures::{Figures, Measure};
pub use report::{Difference, Report, Row};

use crate::explore::search::SearchPlan;
use crate::run::PlayError;
use changes::Change;
use gas_schema::{RuleSet, Scenario};
use search::DiffSearcher;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

const DEFAULT_CASES: u64 = 2000;
const DEFAULT_STEPS: usize = 64;

/// A comparison of two sets of rules. Its result depends on the seed and the number of cases, and never on the threads.
#[derive(Clone, Debug)]
#[must_use = "nothing is played until `run`"]
pub struct Diff {
    old: RuleSet,
    new: RuleSet,
    seed: u64,
    steps: usize,
    plan: SearchPlan,
}

impl Diff {
    /// Compares `old` with `new`.
    pub fn new(old: &RuleSet, new: &RuleSet) -> Self {
        let (old, new) = (changes::plain(old), changes::plain(new));
        Self { old, new, seed: 0, steps: DEFAULT_STEPS, plan: SearchPlan::new(DEFAULT_CASES) }
    }

    /// Where all its choices come from; 0 unless told.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The most cases in one search, of which a change gets up to four; 2,000 unless told.
    pub fn cases(mut self, cases: u64) -> Self {
        self.plan.cases = cases;
        self
    }

    /// The most steps in a case; 64 unless told.
    pub fn steps(self, steps: usize) -> Self {
        Self { steps, ..self }
    }

    /// How many threads play; one for each core unless told.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.plan.jobs = jobs;
        self
    }

    /// Ends the search once `stop` is set. What it has found by then is still shrunk and reported.
    pub fn stop_when(mut self, stop: Arc<AtomicBool>) -> Self {
        self.plan.stop = stop;
        self
    }

    /// Searches for a scenario for each changed field. It fails only if either set of rules is refused.
    pub fn run(&self) -> Result<Report, PlayError> {
        self.run_with(|_, _| {})
    }

    /// As [`run`](Self::run), telling `watch` how many changes are done, and how many there are.
    pub fn run_with(&self, mut watch: impl FnMut(usize, usize)) -> Result<Report, PlayError> {
        let mut searcher = DiffSearcher::new(self)?;
        let mut report = Report::default();
        if self.old == self.new {
            return Ok(report);
        }
        let changes = changes::between(&self.old, &self.new, |rules| searcher.prepared(rules));
        let (mut shown, mut unshown): (Vec<&Change>, Vec<&Change>) = (Vec::new(), Vec::new());
        for (done, change) in changes.iter().enumerate() {
            watch(done, changes.len() + 1);
            match searcher.show(change) {
                Some(difference) => {
                    shown.push(change);
                    report.add(difference);
                }
                None => unshown.push(change),
            }
        }
        watch(changes.len(), changes.len() + 1);
        let rest = if changes.iter().any(|change| change.is_all) { None } else { searcher.show_rest(&shown, &unshown) };
        if let Some(difference) = rest {
            unshown.retain(|change| !difference.changes.contains(&change.key));
            report.add(difference);
        }
        report.unshown = unshown.iter().map(|change| change.key.clone()).collect();
        (report.cases, report.interrupted) = (searcher.cases, self.plan.is_stopped());
        Ok(report)
    }

    /// Plays a scenario's steps under both sets of rules, from its own seed and the next `seeds - 1`, and gives each
    /// `measure` line's figures. The scenario's own rules and its `expect` lines are ignored.
    pub fn measure(&self, scenario: &Scenario, seeds: u64) -> Result<Vec<Measure>, PlayError> {
        measures::take(self, scenario, seeds)
    }
}
