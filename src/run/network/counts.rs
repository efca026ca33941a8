//! Counts a case's requests, rejections and corrections, with the causes of the corrections.

use gas_schema::Name;
use std::{collections::BTreeMap, fmt, ops::AddAssign};

/// Why a client could not have predicted what the server did (NET-9).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Cause {
    Draw,
    /// An effect or ability with `net = "server"` acted.
    ServerOnly,
    /// What the view simulates read, aimed at or was touched by an actor that it does not.
    FrozenActor,
    Host,
    OtherClient,
    /// A request arrived after its stamp.
    Late,
    /// NET-10 refused a request.
    NotAllowed,
    /// The view is not told something that its rules may read or change (NET-13).
    Withheld,
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Draw => "a draw",
            Self::ServerOnly => "a server-only rule",
            Self::FrozenActor => "a frozen actor",
            Self::Withheld => "what is withheld",
            Self::Host => "a host command",
            Self::OtherClient => "another client",
            Self::Late => "a late request",
            Self::NotAllowed => "a request that is not allowed",
        })
    }
}

/// The prediction statistics of one case. `+=` adds up cases.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct NetCounts {
    pub requests: u64,
    /// Rejections that reached their client.
    pub rejections: u64,
    /// The rejections that undid a change to the view, in their update or an earlier one. Counting needs the oracle.
    pub undoing_rejections: u64,
    /// Updates that answered a request under NET-9's conditions, on which Prophecy was tried.
    pub prophecies: u64,
    /// Corrections, by the ability concerned, if any, and the first cause.
    pub corrections: BTreeMap<(Option<Name>, Cause), u64>,
}

impl AddAssign<&Self> for NetCounts {
    fn add_assign(&mut self, other: &Self) {
        self.requests += other.requests;
        self.rejections += other.rejections;
        self.undoing_rejections += other.undoing_rejections;
        self.prophecies += other.prophecies;
        for (subject, count) in &other.corrections {
            *self.corrections.entry(subject.clone()).or_default() += count;
        }
    }
}
