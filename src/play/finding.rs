//! What can go wrong in a case.

use super::Refused;
use gas_schema::{Diagnostic, FindingKind};
use std::fmt;

/// A flaw in the rules or in an engine.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// What kind of flaw it is.
    pub kind: FindingKind,
    /// The invariant, attribute, effect, ability or law that it names.
    pub rule: String,
    /// The line that first raised it, counted from 0 among the scenario's lines.
    pub line: usize,
    /// What was seen.
    pub detail: String,
}

impl Finding {
    /// Whether the two have the same kind and name the same rule.
    #[doc(hidden)]
    pub fn same_as(&self, other: &Self) -> bool {
        self.kind == other.kind && self.rule == other.rule
    }

    /// Whether it fails a scenario that has no `expect no` line for it.
    pub fn fails_run(&self) -> bool {
        matches!(self.kind, FindingKind::Divergence | FindingKind::Panic | FindingKind::Invariant | FindingKind::Desync)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({}): {}", self.kind, self.rule, self.detail)
    }
}

/// An `expect` that does not hold, or a `sync` that does not finish.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unmet {
    /// Its line, counted from 0 among the scenario's lines.
    pub line: usize,
    /// The line as text.
    pub expected: String,
    /// Expected beside actual, for each part that fails.
    pub actual: Vec<String>,
    /// The last few earlier refusals that no `expect` looked at, which may be the cause.
    pub refused: Vec<Refused>,
}

/// Why a case cannot be played to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PlayError {
    /// The rules are refused.
    Invalid(Vec<Diagnostic>),
    /// Only one of the engines refuses the rules, or one panics on them.
    Disputed(Box<Finding>),
    /// The case passes [`Options::max_steps`](super::Options::max_steps).
    StepLimit {
        /// The line at which it does.
        line: usize,
        /// The limit.
        limit: u64,
        /// What was found until then.
        findings: Vec<Finding>,
    },
    /// A line that cannot be played.
    Unplayable {
        /// The line.
        line: usize,
        /// Why not.
        reason: String,
    },
}

impl PlayError {
    /// The line at fault, counted from 0 among the scenario's lines.
    pub fn line(&self) -> Option<usize> {
        match self {
            Self::Invalid(_) | Self::Disputed(_) => None,
            Self::StepLimit { line, .. } | Self::Unplayable { line, .. } => Some(*line),
        }
    }
}

impl fmt::Display for PlayError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(diagnostics) => {
                let causes: Vec<_> = diagnostics.iter().map(|diagnostic| diagnostic.message.as_str()).collect();
                write!(f, "the rules are refused: {}", causes.join("; "))
            }
            Self::Disputed(finding) => finding.fmt(f),
            Self::StepLimit { limit, .. } => write!(f, "the scenario passes {limit} steps, timers included"),
            Self::Unplayable { reason, .. } => f.write_str(reason),
        }
    }
}

impl std::error::Error for PlayError {}

/// A finding before it is given its line.
#[derive(Clone, Debug)]
pub(super) struct Fault {
    pub kind: FindingKind,
    pub rule: String,
    pub detail: String,
}

impl Fault {
    pub fn divergence(rule: &str, detail: String) -> Self {
        Self { kind: FindingKind::Divergence, rule: rule.into(), detail }
    }

    pub fn desync(law: &str, detail: String) -> Self {
        Self { kind: FindingKind::Desync, rule: law.into(), detail }
    }

    pub fn at(self, line: usize) -> Finding {
        Finding { kind: self.kind, rule: self.rule, line, detail: self.detail }
    }
}

/// Why a case ends before its last line.
pub(super) enum Halt {
    Fault(Fault),
    /// A finding fails the run, and the options say to stop at one.
    Failed,
    /// A search will spend no more on it.
    Spent,
    StepLimit,
    Unplayable(String),
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// The distinct findings of one case, in the order raised.
#[derive(Clone, Default)]
pub(super) struct Findings {
    pub list: Vec<Finding>,
    /// The line being played.
    pub line: usize,
}

impl Findings {
    /// `detail` is written only for a finding that is new, since a flaw that lasts is met again at every step.
    pub fn raise(&mut self, kind: FindingKind, rule: &str, detail: impl FnOnce() -> String) {
        if !self.has(kind, rule) {
            self.list.push(Finding { kind, rule: rule.into(), line: self.line, detail: detail() });
        }
    }

    pub fn add(&mut self, Fault { kind, rule, detail }: Fault) {
        self.raise(kind, &rule, || detail);
    }

    pub fn has(&self, kind: FindingKind, rule: &str) -> bool {
        self.list.iter().any(|finding| finding.kind == kind && finding.rule == rule)
    }
}
