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
mod shortfall;
mod suspects;
mod user_rules;

pub use crate::explore::search::{SearchPlan, Shard, ShardError};
pub use net::NetSummary;
pub use reach::{Branch, Unreached};
pub use report::{Found, Notice, Progress, Report, counted};
pub(crate) use save::{EXAMPLE_PREFIX, steps_text};
pub use save::{FindingsFolder, shell_word};
pub(crate) use shorten::rename_in_order;
pub use shortfall::Shortfall;

use crate::explore::generate::{self, Focus};
use crate::run::{Laws, Options, PlayError};
use gas_schema::RuleSet;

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
    pub plan: SearchPlan,
    /// How each case is played: its engines, its limit, and invariants written in Rust.
    pub options: Options,
    /// Whether it stops after the first case that finds something.
    pub fail_fast: bool,
    /// Whether suspects fail it, even without `[check] deny`.
    pub deny: bool,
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
        Self { subject, plan: SearchPlan::default(), options, fail_fast: false, deny: false }
    }

    pub fn cases(self, cases: u64) -> Self {
        self.with(|check| check.plan.cases = Some(cases))
    }

    pub fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// Searches, and shrinks each distinct finding. It fails only if the rules are refused.
    pub fn run(&self) -> Result<Report, PlayError> {
        self.run_with(|_| {})
    }

    /// Searches like [`run`](Self::run), and tells `watch` of each case and each new finding.
    pub fn run_with(&self, mut watch: impl FnMut(Notice<'_>)) -> Result<Report, PlayError> {
        let check = &self.clone().with(|check| check.options.deadline = self.plan.deadline());
        let results = results::SearchResults::new(check, &mut watch);
        match &self.subject {
            Subject::Own(rules) => user_rules::check(check, rules, results),
            Subject::Generated(focus) => Ok(generated::check(check, *focus, results)),
        }
    }
}
