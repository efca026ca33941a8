//! Finds short scenarios in which two sets of rules behave differently. This is `gas diff`.
//!
//! ```
//! use gas_harness::diff::Diff;
//!
//! let old = "[effects.Haste]\nduration = 3".parse()?;
//! let new = "[effects.Haste]\nduration = 4".parse()?;
//! let report = Diff::new(&old, &new, Default::default()).run()?;
//! assert_eq!(report.differences[0].changes, ["effects.Haste.duration"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod changes;
mod facts;
mod measures;
mod old_and_new;
mod report;
mod search;

pub use measures::{Measure, MeasureSummary};
pub use report::{Difference, Report, Row};

use crate::explore::search::SearchPlan;
use crate::run::PlayError;
use changes::Change;
use gas_schema::{RuleSet, Scenario};
use search::DiffSearcher;

/// A comparison of two sets of rules. Its result depends on the seed and the number of cases, and never on the threads.
#[derive(Clone, Debug)]
#[must_use = "nothing is played until `run`"]
pub struct Diff {
    old: RuleSet,
    new: RuleSet,
    plan: SearchPlan,
}

impl Diff {
    /// Compares `old` with `new`. `plan` sizes one search, and each change gets up to four searches.
    pub fn new(old: &RuleSet, new: &RuleSet, plan: SearchPlan) -> Self {
        Self { old: changes::plain(old), new: changes::plain(new), plan }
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
