//! Why a scenario fails or cannot be played to its end.

use super::Refused;
use crate::flaws::{Fault, Finding};
use gas_schema::Diagnostic;
use std::fmt;

/// An `expect` that does not hold, or a `sync` that does not finish.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unmet {
    /// Its line, counted from 0 among the scenario's lines.
    pub line: usize,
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
    Invalid(Vec<Diagnostic>),
    /// Only one of the engines refuses the rules, or one panics on them.
    Disputed(Box<Finding>),
    /// The case passes [`Options::max_steps`](super::Options::max_steps).
    StepLimit {
        line: usize,
        limit: u64,
        findings: Vec<Finding>,
    },
    Unplayable {
        line: usize,
        reason: String,
    },
}

impl PlayError {
    /// The same error with its line renumbered, for lines that were picked out of a longer scenario.
    pub(crate) fn with_line(mut self, renumber: impl Fn(usize) -> usize) -> Self {
        if let Self::StepLimit { line, .. } | Self::Unplayable { line, .. } = &mut self {
            *line = renumber(*line);
        }
        self
    }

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

/// Why a case ends before its last line.
pub(crate) enum EarlyEnd {
    Fault(Fault),
    /// A finding fails the run, and the options say to stop at one.
    Failed,
    /// The case has used up the work or the time that a search allows it, or has left what the host may do.
    Spent,
    StepLimit,
    Unplayable(String),
}

impl From<Fault> for EarlyEnd {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}
