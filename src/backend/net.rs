//! The engine's server and client, in the plain data of gas-schema.

use super::Engine;
use super::engine::{duration, micros};
use super::labels::translate;
use gas_core::{Client, ClientId, Rules};
use gas_schema::{ActorNumber, Entry, Micros, Outcome, Refusal, Request, State};

/// A request that the server has run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Served {
    /// Its prediction key.
    pub key: u32,
    /// Its trace, and as the refusal why it was rejected.
    pub outcome: Outcome,
}

/// Ends the bytes of a save or message with the checksum that makes the engine read them.
pub fn seal(body: &[u8]) -> Vec<u8> {
    [body, &crc32fast::hash(body).to_le_bytes()].concat()
}

impl Engine {
    fn client(&self, number: u32) -> Option<ClientId> {
        self.server.clients().find(|client| client.number() == number)
    }

    /// Adds a client. Clients are numbered from 0 in the order of joining.
    pub fn join(&mut self, owns: &[ActorNumber]) -> u32 {
        let owned: Vec<_> = owns.iter().filter_map(|&number| self.labels.numbered(number)).collect();
        self.server.join(&owned).number()
    }

    /// Forgets a client.
    pub fn leave(&mut self, client: u32) {
        self.client(client).into_iter().for_each(|client| self.server.leave(client));
    }

    /// Takes a client's message, as arriving now.
    pub fn receive(&mut self, client: u32, message: &[u8]) -> Result<(), String> {
        let client = self.client(client).ok_or("no such client")?;
        self.server.receive(client, message).map_err(|error| error.to_string())
    }

    /// The key of a client's next request, and when it is due.
    pub fn next_request(&self, client: u32) -> Option<(u32, Micros)> {
        self.server.next_request(self.client(client)?).map(|(key, due)| (key.number(), micros(due)))
    }

    /// Runs a client's next request, if it is due now.
    pub fn serve(&mut self, client: u32) -> Option<Served> {
        let answer = self.server.serve(self.client(client)?, |_| true)?;
        Some(Served { key: answer.key.number(), outcome: self.outcome(answer.rejection) })
    }

    /// An update for a client, with its number.
    pub fn update(&mut self, client: u32) -> (u64, Vec<u8>) {
        let bytes = self.client(client).and_then(|client| self.server.update(client));
        (self.server.last_update(), bytes.unwrap_or_default())
    }

    /// Whether a step has run that a client is not known to have confirmed.
    pub fn unconfirmed(&self, client: u32) -> bool {
        self.client(client).is_some_and(|client| self.server.has_news(client))
    }
}

/// The engine's client.
#[derive(Clone, Debug)]
pub struct EngineClient(Client);

impl EngineClient {
    /// One that has heard nothing yet.
    pub fn new(rules: &Rules) -> Self {
        Self(Client::new(rules))
    }

    /// Takes an update, and says whether it was newer than all before it.
    pub fn receive(&mut self, update: &[u8]) -> Result<bool, String> {
        self.0.receive(update).map_err(|error| error.to_string())
    }

    /// Moves its clock on.
    pub fn advance_to(&mut self, time: Micros) {
        self.0.advance_to(duration(time));
    }

    /// Its clock.
    pub fn now(&self) -> Micros {
        micros(self.0.view().now())
    }

    /// Predicts a request, and gives its key. The server only turns numbers into handles.
    pub fn request(&mut self, server: &Engine, request: &Request<ActorNumber>) -> Result<u32, Refusal> {
        let (actor, request) = translate(self.0.view().rules(), request, |&number| server.labels.numbered(number))?;
        Ok(self.0.request(actor, request)?.number())
    }

    /// The message for the server.
    pub fn message(&self) -> Vec<u8> {
        self.0.message()
    }

    /// The number of the last update taken.
    pub fn confirmed_number(&self) -> u64 {
        self.0.confirmed_update()
    }

    /// The state in that update.
    pub fn confirmed(&self) -> State {
        self.0.inspect_confirmed()
    }

    /// Whether [`Self::confirmed`] would give exactly this.
    pub fn has_confirmed(&self, state: &State) -> bool {
        self.0.confirmed_looks_like(state)
    }

    /// Whether [`Self::view`] would give exactly this.
    pub fn sees(&self, state: &State) -> bool {
        self.0.view().looks_like(state)
    }

    /// What it sees.
    pub fn view(&self) -> State {
        self.0.view().inspect()
    }

    /// How many requests have no answer yet.
    pub fn pending(&self) -> usize {
        self.0.pending()
    }

    /// Takes each answered key, with why it was rejected.
    pub fn take_answers(&mut self) -> Vec<(u32, Option<Refusal>)> {
        self.0.drain_answers().map(|answer| (answer.key.number(), answer.rejection)).collect()
    }

    /// Takes what listeners heard.
    pub fn take_heard(&mut self) -> Vec<Entry> {
        let rules = self.0.view().rules().clone();
        self.0.drain_events().map(|event| rules.entry(&event)).collect()
    }

    /// NET-9's corrections so far.
    pub fn corrections(&self) -> u64 {
        self.0.corrections()
    }
}
