//! The result of a whole case: its findings, unmet expectations, measures and trace.

use super::{NetCounts, PlayError, Unmet};
use crate::flaws::Finding;
use gas_schema::Name;

/// The result of playing a case to its end, or to the fault that ended it.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Playthrough {
    /// The distinct findings, in the order raised.
    pub findings: Vec<Finding>,
    pub unmet: Vec<Unmet>,
    /// What each `measure` recorded, in order.
    pub measures: Vec<(Name, f32)>,
    /// How many of those were recorded before the first `until` that reached its `max`, if one did.
    pub measures_before_timeout: Option<usize>,
    /// What each `explain` said, with its line counted from 0 among the scenario's lines.
    pub explained: Vec<(usize, String)>,
    /// How many steps ran, timers included.
    pub steps: u64,
    /// The work that it was, in the units of [`Options::max_work`](super::Options::max_work).
    pub work: u64,
    /// Whether it ended early because its work or its time was spent.
    pub is_cut_short: bool,
    /// Each line with what it did, if [`Options::trace`](super::Options::trace) was set.
    pub trace: String,
    pub net: NetCounts,
}

impl Playthrough {
    /// Whether every expectation holds, and no finding fails the run.
    pub fn passes(&self) -> bool {
        self.unmet.is_empty() && !self.findings.iter().any(Finding::fails_run)
    }
}

/// Every finding of a case, however it ended.
pub(crate) fn findings(played: &Result<Playthrough, PlayError>) -> &[Finding] {
    match played {
        Ok(Playthrough { findings, .. }) | Err(PlayError::StepLimit { findings, .. }) => findings,
        Err(PlayError::Disputed(finding)) => std::slice::from_ref(finding),
        Err(_) => &[],
    }
}

impl Finding {
    /// The finding of the same kind and rule that a case raised.
    pub(crate) fn raised_in(&self, played: &Result<Playthrough, PlayError>) -> Option<Self> {
        findings(played).iter().find(|raised| raised.same_as(self)).cloned()
    }
}
