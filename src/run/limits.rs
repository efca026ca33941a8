//! Counts the work of one case, and ends the case when a limit is reached.

use super::error::EarlyEnd;

/// The network may do this much work beyond `max_steps`, since a `sync` over a bad link needs it.
const SPARE_NETWORK_WORK: u64 = 5000;

pub(super) struct WorkLimits {
    max_steps: u64,
    steps: u64,
    network_work: u64,
    /// What is left of the work that a search allows the case.
    allowance: u64,
}

impl WorkLimits {
    pub fn new(max_steps: u64) -> Self {
        Self { max_steps, steps: 0, network_work: 0, allowance: u64::MAX }
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn allow(&mut self, work: u64) {
        self.allowance = work;
    }

    /// Counts a step of the server, and the work that it was.
    pub fn charge_step(&mut self, work: u64) -> Result<(), EarlyEnd> {
        (self.steps, self.allowance) = (self.steps + 1, self.allowance.saturating_sub(work));
        if self.allowance == 0 {
            return Err(EarlyEnd::Spent);
        }
        if self.steps > self.max_steps { Err(EarlyEnd::StepLimit) } else { Ok(()) }
    }

    /// Counts what a network does beside the server's steps, so that it cannot go on for ever either.
    pub fn charge_work(&mut self, work: u64) -> Result<(), EarlyEnd> {
        self.network_work = self.network_work.saturating_add(work);
        let most = self.max_steps.saturating_add(SPARE_NETWORK_WORK);
        if self.network_work > most { Err(EarlyEnd::StepLimit) } else { Ok(()) }
    }
}
