//! How the harness reaches an engine under test, and the way for one that is in the same process.

use super::engine::Responder;
use super::messages::{Reply, Request};
use super::{Declaration, Engine};
use crate::panics::guarded;
use std::fmt;

/// Why an engine cannot be tested at all.
#[derive(Clone, Debug)]
pub struct ConformError(pub(super) String);

impl fmt::Display for ConformError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Why an engine gave no reply to a request.
pub enum Silence {
    Crashed(String),
    Hung(String),
    /// The search ended first.
    Abandoned,
}

/// How long to wait for a reply.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    Full,
    /// A few times the slowest reply so far, since most candidates of a shrink hang again.
    Short,
}

/// The replies to the first requests of a case, and why there are no more if there are too few.
pub struct Replies {
    pub replies: Vec<Reply>,
    pub silence: Option<Silence>,
}

pub trait Connection {
    fn declaration(&mut self) -> Result<Declaration, ConformError>;

    /// Resets the engine, and sends it a whole case.
    fn play(&mut self, requests: &[Request], patience: Patience) -> Result<Replies, ConformError>;

    /// The error for a reply of the last case that lacks something.
    fn incomplete(&self, _place: usize, cause: &str) -> ConformError {
        ConformError(cause.into())
    }
}

/// An engine in this process. A new one takes the place of one that has panicked.
pub struct InProcess<'a, E> {
    make: &'a dyn Fn() -> E,
    responder: Responder<E>,
}

impl<'a, E: Engine> InProcess<'a, E> {
    pub fn new(make: &'a dyn Fn() -> E) -> Self {
        Self { make, responder: Responder::new(make()) }
    }
}

impl<E: Engine> Connection for InProcess<'_, E> {
    fn declaration(&mut self) -> Result<Declaration, ConformError> {
        Ok(self.responder.declaration.clone())
    }

    fn play(&mut self, requests: &[Request], _: Patience) -> Result<Replies, ConformError> {
        let mut replies = Vec::new();
        let panic = guarded(|| requests.iter().for_each(|request| replies.push(self.responder.reply(request)))).err();
        if panic.is_some() {
            self.responder = Responder::new((self.make)());
        }
        let silence =
            panic.map(|panic| Silence::Crashed(format!("the engine panicked at {}: {}", panic.place, panic.message)));
        Ok(Replies { replies, silence })
    }
}
