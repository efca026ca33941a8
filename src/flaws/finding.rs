//! The findings that a case can raise, and the list that collects them.

use crate::panics::Panic;
use gas_schema::FindingKind;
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

/// A finding before it is given its line.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub kind: FindingKind,
    pub rule: String,
    pub detail: String,
}

impl Fault {
    pub fn at(self, line: usize) -> Finding {
        Finding { kind: self.kind, rule: self.rule, line, detail: self.detail }
    }
}

/// The distinct findings of one case, in the order raised.
#[derive(Clone, Default)]
pub(crate) struct Findings {
    pub list: Vec<Finding>,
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

/// Whether an engine is to blame, and not the rules.
pub(crate) fn is_engine_fault(finding: &Finding) -> bool {
    matches!(finding.kind, FindingKind::Divergence | FindingKind::Panic | FindingKind::Desync)
}
impl From<Panic> for Fault {
    fn from(Panic { place, message }: Panic) -> Self {
        Self { kind: FindingKind::Panic, rule: place, detail: message }
    }
}
