//! The findings that a case can raise, and the list that collects them.

use crate::panics::Panic;
use gas_schema::{CheckScope, FindingKind, Name};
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
    /// The single findings that `[check] allow` names.
    allowed: Vec<(FindingKind, Name)>,
}

impl Findings {
    pub fn allowing(allowed: &[(FindingKind, Name)]) -> Self {
        Self { allowed: allowed.to_vec(), ..Self::default() }
    }

    /// `detail` is written only for a finding that is new, since a flaw that lasts is met again at every step.
    pub fn raise(&mut self, kind: FindingKind, rule: &str, detail: impl FnOnce() -> String) {
        // An engine's fault ends its case, so a scenario that allowed one would pass with its later lines unplayed.
        let is_allowed = !is_engine_kind(kind) && self.allowed.iter().any(|it| it.0 == kind && it.1.as_str() == rule);
        if !is_allowed && !self.has(kind, rule) {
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
    is_engine_kind(finding.kind)
}

fn is_engine_kind(kind: FindingKind) -> bool {
    matches!(kind, FindingKind::Divergence | FindingKind::Panic | FindingKind::Desync)
}

/// Whether `[check] allow` names the finding, or its whole kind.
pub(crate) fn is_allowed(check: &CheckScope, kind: FindingKind, rule: &str) -> bool {
    check.allow.contains(&kind) || check.allow_one.iter().any(|it| it.0 == kind && it.1.as_str() == rule)
}
impl From<Panic> for Fault {
    fn from(Panic { place, message }: Panic) -> Self {
        Self { kind: FindingKind::Panic, rule: place, detail: message }
    }
}
