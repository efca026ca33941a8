//! NET: a server and its predicting clients, which exchange bytes and own no socket and no clock.

mod audiences;
mod client;
mod connection;
mod corrections;
mod messages;
mod occurrences;
mod parts;
mod predictions;
mod replay;
mod server;
mod told;

pub use client::Client;
pub use server::{Incoming, Server};

use gas_schema::Refusal;

/// NET-2, NET-10: a client keeps at most this many requests pending, and the server ignores keys beyond them.
const MOST_PENDING: usize = 256;
/// NET-2: a request has at most this many targets, so that a message of every pending request fits its size limit.
const MOST_TARGETS: usize = 256;
/// A smaller message would have too little room beside its header.
const LEAST_MESSAGE_SIZE: usize = 128;

/// One of a [`Server`]'s clients. Ids sort in the order of joining, and are never used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(u32);

impl ClientId {
    /// How many clients joined before it.
    pub fn number(self) -> u32 {
        self.0
    }
}

/// Names one request of one client (NET-2).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PredictionKey(u32);

impl PredictionKey {
    /// Its number, from 1.
    pub fn number(self) -> u32 {
        self.0
    }
}

/// What the server made of a request (NET-3).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Answer {
    /// Who asked.
    pub client: ClientId,
    /// Which request.
    pub key: PredictionKey,
    /// Why it was rejected, if it was.
    pub rejection: Option<Refusal>,
}
