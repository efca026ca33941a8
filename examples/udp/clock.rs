//! Keeps a client's clock ahead of the server's, so that each request arrives just before its stamp.
//!
//! A client's packet carries its own timer. The server answers with its clock at the packet's arrival, less that timer.
//! Adding this *offset* to the timer tells when a packet sent now will arrive, by the server's clock. That is the time
//! which the client should be at. The two machines need not agree on the time, nor the link be the same both ways.

use crate::FRAME;
use gas_core::Client;
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// Enough to outvote a packet that was held up.
const SAMPLES: usize = 9;
/// For jitter, and for one lost packet.
const MARGIN: Duration = FRAME.saturating_mul(2);
/// A clock that is further behind than this jumps.
const MOST_BEHIND: Duration = Duration::from_millis(250);
/// NET-10 rejects a stamp that is further ahead, so the clock waits here when updates stop.
const MOST_AHEAD: Duration = Duration::from_secs(1);

/// The server's half.
pub fn offset(arrival: Duration, timer: i64) -> i64 {
    (arrival.as_micros() as i64).saturating_sub(timer)
}

pub struct Clock {
    start: Instant,
    last_frame: Instant,
    offsets: VecDeque<i64>,
    is_set: bool,
}

impl Clock {
    pub fn start() -> Self {
        Self { start: Instant::now(), last_frame: Instant::now(), offsets: VecDeque::new(), is_set: false }
    }

    /// What to put in a packet.
    pub fn timer(&self) -> i64 {
        self.start.elapsed().as_micros() as i64
    }

    pub fn hear(&mut self, offset: i64) {
        self.offsets.push_front(offset);
        self.offsets.truncate(SAMPLES);
    }

    /// The time that the client should advance to in this frame, once enough has been heard.
    pub fn frame(&mut self, client: &Client) -> Option<Duration> {
        let passed = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        let (now, target) = (client.view().now(), self.target()?);
        let is_first = !std::mem::replace(&mut self.is_set, true);
        // A tenth faster or slower is not noticed, and the clock never goes back.
        let nudged = target.clamp(now + passed - passed / 10, now + passed + passed / 10);
        let time = if is_first || target > nudged + MOST_BEHIND { target } else { nudged };
        Some(time.min(client.confirmed_time() + MOST_AHEAD))
    }

    fn target(&self) -> Option<Duration> {
        let mut offsets = Vec::from(self.offsets.clone());
        offsets.sort_unstable();
        let median = (offsets.len() == SAMPLES).then(|| offsets[SAMPLES / 2])?;
        Some(Duration::from_micros(self.timer().saturating_add(median).try_into().ok()?) + MARGIN)
    }
}
