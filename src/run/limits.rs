//! Counts the work of one case, and ends the case when a limit is reached.

use super::{Deadline, Options, error::EarlyEnd};

/// The network may do this much work beyond `max_steps`, since a `sync` over a bad link needs it.
const SPARE_NETWORK_WORK: u64 = 5000;
/// Clients' views may replay this many trace entries for each step that a case may take.
const REPLAYED_PER_STEP: u64 = 200;

pub(super) struct WorkLimits {
    max_steps: u64,
    max_work: u64,
    deadline: Deadline,
    steps: u64,
    network_work: u64,
    replayed: u64,
    work: u64,
}

impl WorkLimits {
    pub fn new(options: &Options) -> Self {
        let (max_steps, max_work, deadline) = (options.max_steps, options.max_work, options.deadline.clone());
        Self { max_steps, max_work, deadline, steps: 0, network_work: 0, replayed: 0, work: 0 }
    }

    pub fn steps(&self) -> u64 {
        self.steps
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    pub fn allow(&mut self, work: u64) {
        self.max_work = work;
    }

    /// Counts a step of the server, and the work that it was.
    pub fn charge_step(&mut self, work: u64) -> Result<(), EarlyEnd> {
        self.steps += 1;
        self.charge(work, self.steps > self.max_steps)
    }

    /// Counts what a network does beside the server's steps, so that it cannot go on for ever either.
    pub fn charge_network(&mut self, events: u64) -> Result<(), EarlyEnd> {
        self.network_work = self.network_work.saturating_add(events);
        self.charge(events, self.network_work > self.most_network_work())
    }

    /// Counts the work of computing a client's view afresh.
    pub fn charge_replay(&mut self, work: u64) -> Result<(), EarlyEnd> {
        self.replayed = self.replayed.saturating_add(work);
        self.charge(work, self.replayed / REPLAYED_PER_STEP > self.most_network_work())
    }

    fn most_network_work(&self) -> u64 {
        self.max_steps.saturating_add(SPARE_NETWORK_WORK)
    }

    fn charge(&mut self, work: u64, is_past_limit: bool) -> Result<(), EarlyEnd> {
        self.work = self.work.saturating_add(work);
        if self.work >= self.max_work || self.deadline.has_passed() {
            return Err(EarlyEnd::Spent);
        }
        if is_past_limit { Err(EarlyEnd::StepLimit) } else { Ok(()) }
    }
}
