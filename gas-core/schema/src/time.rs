//! Defines `Micros`, the exact time that scenarios, traces and states use.

use std::fmt;

/// An instant or a length of time, in whole microseconds (TIME-1). It prints as exact decimal seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Micros(pub u64);

impl Micros {
    /// The time left at `now` to this due time of a [`State`](crate::State), whose timer may be paused (TIME-3).
    pub fn time_left(self, now: Self) -> Self {
        const PAUSED: u64 = 1 << 63;
        Self(self.0.saturating_sub(if self.0 > PAUSED { PAUSED } else { now.0 }))
    }
}

impl fmt::Display for Micros {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (seconds, fraction) = (self.0 / 1_000_000, self.0 % 1_000_000);
        match fraction {
            0 => write!(f, "{seconds}"),
            _ => write!(f, "{seconds}.{}", format!("{fraction:06}").trim_end_matches('0')),
        }
    }
}
