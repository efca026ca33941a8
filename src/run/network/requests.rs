//! Tracks each request of one client from sending to answer, independently of the engine (NET-2, NET-3).

use crate::flaws::Fault;
use crate::laws::Law;
use gas_oracle::Pending;
use gas_schema::{ActorNumber, Micros, Name, Refusal, Request};

/// NET-10: the server does not wait for a request stamped more than this many microseconds after its arrival.
const MOST_AHEAD: u64 = 1_000_000;

#[derive(Clone)]
pub(super) struct SentRequest {
    pub key: u32,
    pub stamp: Micros,
    pub request: Request<ActorNumber>,
    /// As the scenario wrote it.
    pub written: Request<Name>,
    pub label: Option<Name>,
    /// The ability that it names, or the first that it ran.
    pub ability: Option<Name>,
    /// Set once the server has it.
    pub arrival: Micros,
    /// Set once the server has run it.
    pub rejection: Option<Refusal>,
}

/// A client's requests. Keys count from 1, so each count is also the last key that arrived, ran or was answered.
#[derive(Clone, Default)]
pub(super) struct RequestLog {
    sent: Vec<SentRequest>,
    arrived: usize,
    pub ran: usize,
    answered: usize,
}

impl RequestLog {
    pub fn count(&self) -> usize {
        self.sent.len()
    }

    pub fn push(&mut self, sent: SentRequest) {
        self.sent.push(sent);
    }

    /// Takes the label off pending requests, since a label names only the last request made with it.
    pub fn forget_label(&mut self, label: Option<&Name>) {
        let pending = self.sent[self.answered..].iter_mut();
        pending.filter(|sent| sent.label.as_ref() == label).for_each(|sent| sent.label = None);
    }

    pub fn pending(&self) -> &[SentRequest] {
        &self.sent[self.answered..]
    }

    /// Records the arrival of a message that carries the first `count` requests.
    pub fn arrive(&mut self, count: usize, now: Micros) {
        self.sent.iter_mut().take(count).skip(self.arrived).for_each(|sent| sent.arrival = now);
        self.arrived = self.arrived.max(count);
    }

    /// The request that the server runs next, and when.
    pub fn next_due(&self, now: Micros) -> Option<(&SentRequest, Micros)> {
        let sent = self.sent[..self.arrived].get(self.ran)?;
        let waited_for = sent.stamp.0 <= sent.arrival.0 + MOST_AHEAD;
        Some((sent, if waited_for { sent.stamp.max(now) } else { now }))
    }

    pub fn run(&mut self, rejection: Option<Refusal>, ability: Option<&Name>) {
        if let Some(sent) = self.sent.get_mut(self.ran) {
            sent.rejection = rejection;
            sent.ability = sent.ability.take().or(ability.cloned());
            self.ran += 1;
        }
    }

    /// Returns the pending requests answered by an update that was made after `ran` requests had run.
    pub fn answered_by(&self, ran: usize) -> &[SentRequest] {
        self.sent.get(self.answered..ran).unwrap_or_default()
    }

    /// Checks the Delivery law: `told` must be exactly the answers that the update holds, in order.
    pub fn answer(&mut self, ran: usize, told: &[(u32, Option<Refusal>)]) -> Result<(), Fault> {
        let due: Vec<_> = self.answered_by(ran).iter().map(|sent| (sent.key, sent.rejection)).collect();
        self.answered = self.answered.max(ran);
        if due == told {
            return Ok(());
        }
        let [due, told] = [&due[..], told].map(answers_in_words);
        Err(Law::Delivery.broken(format!("an update answers [{due}], and the client tells of [{told}]")))
    }
}

pub(super) fn answers_in_words(answers: &[(u32, Option<Refusal>)]) -> String {
    let word = |(key, rejection): &(u32, Option<Refusal>)| match rejection {
        Some(reason) => format!("request {key} rejected as {reason}"),
        None => format!("request {key} accepted"),
    };
    answers.iter().map(word).collect::<Vec<_>>().join(", ")
}

/// The requests as the oracle takes them.
pub(super) fn for_oracle<'a>(requests: impl IntoIterator<Item = &'a SentRequest>) -> Vec<Pending> {
    requests
        .into_iter()
        .map(|sent| Pending { key: sent.key, stamp: sent.stamp, request: sent.request.clone() })
        .collect()
}
