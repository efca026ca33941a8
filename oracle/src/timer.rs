//! Keeps what is left of a timer exactly, and tells when it is due at its speed (TIME-3).

use crate::time::{MILLISECOND, between};
use gas_schema::{Micros, RequestKey};

/// TIME-3: a speed of 1 is this many parts, and so is one microsecond of what is left.
const PARTS: i128 = 360_000;

/// TIME-3: no timer runs faster than this.
const MAX_SPEED: i128 = 1000 * PARTS;

/// TIME-1: what is left of a timer is at most 2^62 microseconds.
const MAX_LEFT: i128 = (1 << 62) * PARTS;

/// TIME-3: a due time saturates here, and the state gives a paused timer's due time as a time beyond it.
const LAST_DUE: Micros = Micros(1 << 63);

/// What is left of a timer falls by this many parts with each microsecond.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Speed(i128);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timer {
    /// The timer was last set, or changed speed, at this time.
    since: Micros,
    /// This many parts were left at that time.
    left: i128,
    speed: Speed,
    /// NET-5: a timer keeps the key of the step that set it, because its own step has that key.
    pub key: Option<RequestKey>,
}

impl Speed {
    /// TIME-3: a speed is the rate times the time scale, either of which counts as 0 if it is negative.
    pub(crate) fn of(rate: f32, scale: f32) -> Self {
        if rate < 0.0 || scale < 0.0 {
            return Self(0);
        }
        let parts = libm::round(f64::from(rate) * f64::from(scale) * PARTS as f64);
        Self((parts as i128).min(MAX_SPEED))
    }
}

impl Timer {
    /// Sets a timer that has all of `length` left.
    pub(crate) fn new(now: Micros, length: Micros, speed: Speed, key: Option<RequestKey>) -> Self {
        Self { since: now, left: parts(length), speed, key }
    }

    /// TIME-3: a timer is due at the first whole microsecond at which nothing is left.
    pub(crate) fn due(&self) -> Micros {
        let due = if self.left <= 0 {
            i128::from(self.since.0)
        } else if self.is_paused() {
            i128::from(LAST_DUE.0) + divide_up(self.left, PARTS)
        } else {
            (i128::from(self.since.0) + divide_up(self.left, self.speed.0)).min(i128::from(LAST_DUE.0))
        };
        Micros(due as u64)
    }

    /// TIME-3: the time left is the time until the timer is due, or for a paused timer what is left, rounded up.
    pub(crate) fn time_left(&self, now: Micros) -> Micros {
        between(if self.is_paused() { LAST_DUE } else { now }, self.due())
    }

    pub(crate) fn has_less_left_than(&self, length: Micros, now: Micros) -> bool {
        self.left_at(now) < parts(length)
    }

    /// TIME-3: a tick, a restart and `extend` add to what is left, so no rounding builds up.
    pub(crate) fn extended(self, length: Micros, now: Micros, key: Option<RequestKey>) -> Self {
        Self { since: now, left: (self.left_at(now) + parts(length)).min(MAX_LEFT), key, ..self }
    }

    /// FX-7: a shift leaves at least 1 ms.
    pub(crate) fn shifted(self, micros: i64, now: Micros, key: Option<RequestKey>) -> Self {
        let left = (self.left_at(now) + i128::from(micros) * PARTS).clamp(parts(MILLISECOND), MAX_LEFT);
        Self { since: now, left, key, ..self }
    }

    /// TIME-3: a change of speed changes neither what is left nor the key.
    /// The same speed is no change, so a wait that is overdue in a view (NET-7) keeps its due time.
    pub(crate) fn set_speed(&mut self, speed: Speed, now: Micros) {
        if speed != self.speed {
            *self = Self { since: now, left: self.left_at(now), speed, key: self.key };
        }
    }

    fn is_paused(&self) -> bool {
        self.speed.0 == 0 && self.left > 0
    }

    fn left_at(&self, now: Micros) -> i128 {
        self.left - self.speed.0 * i128::from(between(self.since, now).0)
    }
}

fn parts(length: Micros) -> i128 {
    i128::from(length.0) * PARTS
}

/// Divides one positive number by another, and rounds up.
fn divide_up(dividend: i128, divisor: i128) -> i128 {
    (dividend + divisor - 1) / divisor
}
