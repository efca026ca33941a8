//! Estimates the work of computing a client's view, which replays everything since its last update.

use gas_schema::Micros;
use std::collections::VecDeque;

/// The work that a client's actors have lately done, on the server and in its predictions.
///
/// A replay leaves no trace to count. It covers the time just ahead, which is usually much like the time just past.
#[derive(Default)]
pub(super) struct ReplayWork {
    recent: VecDeque<(Micros, u64)>,
    total: u64,
}

impl ReplayWork {
    pub fn note(&mut self, now: Micros, entries: usize) {
        if entries > 0 {
            self.recent.push_back((now, entries as u64));
            self.total += entries as u64;
        }
    }

    /// The work of replaying `span` of time.
    pub fn estimate(&mut self, now: Micros, span: Micros) -> u64 {
        while let Some(&(_, work)) = self.recent.front().filter(|(time, _)| time.0.saturating_add(span.0) < now.0) {
            self.total -= work;
            self.recent.pop_front();
        }
        self.total
    }
}
