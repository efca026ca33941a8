//! Plays random steps against rules, and shrinks what it finds. This is `gas check`.
//!
//! ```
//! use gas_harness::check::Check;
//!
//! let rules = r#"
//!     [attributes.Movement]
//!     Speed = 600
//!
//!     [effects.Frost]
//!     duration = 4
//!     modifiers = [{ attribute = "Speed", multiply = 0.4 }]
//!
//!     [invariants]
//!     never_backwards = "Speed >= 0"
//! "#;
//! let report = Check::new(&rules.parse()?).cases(100).run()?;
//! assert_eq!(report.findings[0].finding.rule, "never_backwards");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod advice;
mod branches;
mod generated;
mod net;
mod reach;
mod report;
mod results;
mod save;
mod shorten;
mod user_rules;

pub use crate::explore::search::{Shard, ShardError};
pub use net::NetSummary;
pub use reach::{Branch, Unreached};
pub(crate) use report::counted;
pub use report::{Found, Progress, Report};
pub(crate) use save::{FindingsFolder, steps_text};
pub(crate) use shorten::rename_in_order;

use crate::explore::generate::{self, Focus};
use crate::explore::search::SearchPlan;
use crate::run::{Laws, Options, PlayError};
use gas_schema::RuleSet;
use std::sync::atomic::AtomicBool;
use std::{sync::Arc, time::Duration};

const DEFAULT_CASES: u64 = 2000;
const DEFAULT_STEPS: usize = 64;

#[derive(Clone, Debug)]
enum Subject {
    Own(Box<RuleSet>),
    Generated(Focus),
}

/// A search for flaws. Its result depends on the seed, the number of cases and the shard, and never on the threads.
#[derive(Clone, Debug)]
#[must_use = "nothing is played until `run`"]
pub struct Check {
    subject: Subject,
    seed: u64,
    cases: Option<u64>,
    steps: usize,
    fail_fast: bool,
    options: Options,
    plan: SearchPlan,
}

impl Check {
    /// Looks for flaws in these rules, acting as their game's host would.
    pub fn new(rules: &RuleSet) -> Self {
        Self::of(Subject::Own(Box::new(rules.clone())), Options { laws: Laws::Sampled, ..Options::default() })
    }

    /// Looks for flaws in the engine, with new rules for each case.
    pub fn generated(focus: Focus) -> Self {
        Self::of(Subject::Generated(focus), generate::options())
    }

    fn of(subject: Subject, options: Options) -> Self {
        let plan = SearchPlan::new(DEFAULT_CASES);
        Self { subject, seed: 0, cases: None, steps: DEFAULT_STEPS, fail_fast: false, options, plan }
    }

    /// Where all its choices come from; 0 unless told.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many cases the whole run has, over all shards; 2,000 unless told this or a [`time`](Self::time).
    pub fn cases(self, cases: u64) -> Self {
        Self { cases: Some(cases), ..self }
    }

    /// Starts no case after this long. Shrinking comes on top.
    pub fn time(mut self, time: Duration) -> Self {
        self.plan.time = Some(time);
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

    /// Plays only this part of the run.
    pub fn shard(mut self, shard: Shard) -> Self {
        self.plan.shard = shard;
        self
    }

    /// Whether to stop after the first case that finds something.
    pub fn fail_fast(self, fail_fast: bool) -> Self {
        Self { fail_fast, ..self }
    }

    /// Changes how each case is played: its engines, its limit, or invariants written in Rust.
    pub fn options(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        self
    }

    /// Ends the search once `stop` is set. What it has found by then is still shrunk and reported.
    pub fn stop_when(mut self, stop: Arc<AtomicBool>) -> Self {
        self.plan.stop = stop;
        self
    }

    /// Searches, and shrinks each distinct finding. It fails only if the rules are refused.
    pub fn run(&self) -> Result<Report, PlayError> {
        self.run_with(|_| {})
    }

    /// As [`run`](Self::run), telling `watch` after each case.
    pub fn run_with(&self, mut watch: impl FnMut(&Progress)) -> Result<Report, PlayError> {
        let unless_told = if self.plan.time.is_some() { u64::MAX } else { DEFAULT_CASES };
        let plan = SearchPlan { cases: self.cases.unwrap_or(unless_told), ..self.plan.clone() };
        let results = results::SearchResults::new(&plan, self.fail_fast, &mut watch);
        match &self.subject {
            Subject::Own(rules) => user_rules::check(self, rules, &plan, results),
            Subject::Generated(focus) => Ok(generated::check(self, *focus, &plan, results)),
        }
    }
}
