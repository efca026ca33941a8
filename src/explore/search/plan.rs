//! Says which cases a search plays, and by when it must end.

use super::Shard;
use crate::run::{Deadline, Interrupt};
use std::thread;
use std::time::{Duration, Instant};

pub(crate) const DEFAULT_CASES: u64 = 2000;
pub(crate) const DEFAULT_STEPS: usize = 64;
/// Shrinking may pass the time limit by this much, or by a twentieth of it if that is more.
const SHRINKING_TIME: Duration = Duration::from_millis(600);
/// Shrinking may go on this long after an interrupt. CI systems wait about ten seconds before they kill a job.
const SHRINKING_GRACE: Duration = Duration::from_secs(2);

/// Which cases a search plays, and on how many threads. Its result never depends on the threads.
#[derive(Clone, Debug)]
pub struct SearchPlan {
    pub seed: u64,
    /// How many cases it has, over all shards. With none it has 2,000, or as many as its `time` allows.
    pub cases: Option<u64>,
    pub steps: usize,
    /// When the command started, so that `time` covers the loading of its files too.
    pub started: Instant,
    pub time: Option<Duration>,
    pub jobs: usize,
    pub shard: Shard,
    /// The search ends once this is raised. What it has found by then is still shrunk and reported.
    pub interrupt: Interrupt,
}

impl Default for SearchPlan {
    fn default() -> Self {
        let (seed, cases, time, shard, interrupt) = Default::default();
        let jobs = thread::available_parallelism().map_or(1, usize::from);
        Self { seed, cases, steps: DEFAULT_STEPS, started: Instant::now(), time, jobs, shard, interrupt }
    }
}

impl SearchPlan {
    pub fn most_cases(&self) -> u64 {
        self.cases.unwrap_or(if self.time.is_some() { u64::MAX } else { DEFAULT_CASES })
    }

    /// When searching ends, even within a case.
    pub(crate) fn deadline(&self) -> Deadline {
        let at = self.time.and_then(|time| self.started.checked_add(time));
        Deadline { at, interrupt: self.interrupt.clone(), grace: Duration::ZERO }
    }

    /// When shrinking ends, and with it the command.
    pub fn last_deadline(&self) -> Deadline {
        let at =
            self.time.and_then(|time| self.started.checked_add(time.saturating_add(SHRINKING_TIME.max(time / 20))));
        Deadline { at, interrupt: self.interrupt.clone(), grace: SHRINKING_GRACE }
    }

    /// The same plan with an equal share of the time that is left, for the first of this many searches.
    pub(crate) fn first_of(&self, searches: usize) -> Self {
        let spent = self.started.elapsed();
        let time = self.time.map(|time| spent.min(time) + time.saturating_sub(spent) / searches.max(1) as u32);
        Self { time, ..self.clone() }
    }
}
