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
mod old_and_new;
mod report;
mod search;

pub use report::{Difference, Report, Row};

use crate::check::Shortfall;
use crate::explore::measures::{MeasureSummary, summarize};
use crate::explore::search::{DEFAULT_CASES, SearchPlan};
use crate::run::{Options, PlayError};
use changes::{Change, Changes};
use gas_schema::{RuleSet, Scenario};
use search::DiffSearcher;

/// One `measure` line of a scenario, under each set of rules.
pub struct Measure {
    pub old: MeasureSummary,
    pub new: MeasureSummary,
}

/// What a diff tells its caller as it goes.
pub enum Notice<'a> {
    Progress { done: usize, of: usize },
    Found(&'a Difference),
}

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
        // A time limit only cuts a diff short, since most changes show within a few cases.
        let plan = SearchPlan { cases: plan.cases.or(Some(DEFAULT_CASES)), ..plan };
        Self { old: changes::plain(old), new: changes::plain(new), plan }
    }

    /// Searches for a scenario for each changed field. It fails only if either set of rules is refused.
    pub fn run(&self) -> Result<Report, PlayError> {
        self.run_with(|_| {})
    }

    /// As [`run`](Self::run), telling `watch` how far it has come.
    pub fn run_with(&self, mut watch: impl FnMut(Notice<'_>)) -> Result<Report, PlayError> {
        let mut searcher = DiffSearcher::new(self)?;
        let mut report = Report::default();
        if self.old == self.new {
            return Ok(report);
        }
        let Changes { list, is_whole } = changes::between(&self.old, &self.new, |rules| searcher.prepared(rules));
        let (mut shown, mut unshown): (Vec<&Change>, Vec<&Change>) = (Vec::new(), Vec::new());
        for (done, change) in list.iter().enumerate() {
            watch(Notice::Progress { done, of: list.len() + 1 });
            match searcher.show(change, list.len() + 1 - done) {
                Some(difference) => {
                    shown.push(change);
                    watch(Notice::Found(report.add(difference)));
                }
                None => unshown.push(change),
            }
        }
        watch(Notice::Progress { done: list.len(), of: list.len() + 1 });
        // A lone change has had its search already, and changes that were all shown leave nothing to explain.
        let is_explained = is_whole && (unshown.is_empty() || list.len() == 1);
        if let Some(difference) = (!is_explained).then(|| searcher.show_rest(&shown, &unshown)).flatten() {
            unshown.retain(|change| !difference.changes.contains(&change.key));
            report.add(difference);
        }
        report.unshown = unshown.iter().map(|change| change.key.clone()).collect();
        report.cases = searcher.cases;
        report.shortfall = match self.plan.interrupt.is_raised() {
            true => Some(Shortfall::Interrupted),
            false => searcher.has_skipped.then_some(Shortfall::OutOfTime),
        };
        Ok(report)
    }

    /// Plays a scenario's steps under both sets of rules, from its own seed and the next `seeds - 1`, and gives each
    /// `measure` line's figures, or `None` if the deadline passes. Its own rules and its `expect` lines are ignored.
    pub fn measure(&self, scenario: &Scenario, seeds: u64) -> Result<Option<Vec<Measure>>, PlayError> {
        let side = |rules| summarize(rules, scenario, seeds, &self.plan, &Options::default());
        let measures = side(&self.old)?.into_iter().zip(side(&self.new)?).map(|(old, new)| Measure { old, new });
        Ok((!self.plan.deadline().has_passed()).then(|| measures.collect()))
    }
}
