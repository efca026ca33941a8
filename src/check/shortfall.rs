//! Why a search that found nothing must still not pass.

use std::fmt;

/// How a search fell short of what it was asked to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortfall {
    Interrupted,
    NoCase,
    NothingToCheck,
    /// The time ran out before `gas diff` had tried every change and taken every measure.
    OutOfTime,
}

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Interrupted => "the search was interrupted before its end",
            Self::NoCase => "no case was played; raise --time, or give this shard a case with --cases",
            Self::NothingToCheck => {
                "there is nothing to check: no effect was applied, no ability was activated, and there is no invariant"
            }
            Self::OutOfTime => "the time ran out before every change had been tried; raise --time",
        })
    }
}
