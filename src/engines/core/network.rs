//! Adapts gas-core's server and client to the plain data of gas-schema.

use super::commands::translate;
use super::{CoreEngine, duration, entries, micros};
use crate::engines::MessageServer;
use crate::laws::Listener;
use gas_core::{Actor, Client, ClientId};
use gas_schema::{ActorNumber, Entry, Micros, Outcome, Refusal, Request, RequestKey, State};

/// Appends the checksum that the engine requires at the end of a save or message.
pub fn seal(body: &[u8]) -> Vec<u8> {
    [body, &crc32fast::hash(body).to_le_bytes()].concat()
}

impl CoreEngine {
    pub(crate) fn set_message_size(&mut self, bytes: usize) {
        self.server.set_message_size(bytes);
    }

    pub(crate) fn client(&self, number: u32) -> Option<ClientId> {
        self.clients.get(number as usize).copied()
    }
}

impl MessageServer for CoreEngine {
    fn join(&mut self, owns: &[ActorNumber]) -> (u32, CoreClient) {
        let owned: Vec<_> = owns.iter().filter_map(|&number| self.handle(number)).collect();
        let id = self.server.join(&owned);
        self.clients.push(id);
        let listener = self.listener.as_ref().map(|_| Listener::default());
        (id.number(), CoreClient { client: Client::new(self.world().rules()), owned, listener })
    }

    fn leave(&mut self, client: u32) {
        self.client(client).into_iter().for_each(|client| self.server.leave(client));
    }

    fn set_relevant(&mut self, client: u32, relevant: Option<&[ActorNumber]>) {
        let relevant: Option<Vec<_>> =
            relevant.map(|list| list.iter().filter_map(|&number| self.handle(number)).collect());
        self.client(client).into_iter().for_each(|client| self.server.set_relevant(client, relevant.as_deref()));
    }

    fn predict(&self, client: &mut CoreClient, request: &Request<ActorNumber>) -> Result<u32, Refusal> {
        let (actor, request) = translate(self.world().rules(), request, |&number| self.handle(number))?;
        Ok(client.client.request(actor, request)?.number())
    }

    fn receive(&mut self, client: u32, message: &[u8], arrival: Micros) -> Result<(), String> {
        let client = self.client(client).ok_or("no such client")?;
        self.world_mut().advance_to(duration(arrival));
        self.server.receive(client, message).map_err(|error| error.to_string())
    }

    fn serve_next(&mut self) -> Option<(RequestKey, Outcome)> {
        let answer = self.server.serve_next(|_| true)?;
        Some((RequestKey { client: answer.client.number(), key: answer.key.number() }, self.outcome(answer.rejection)))
    }

    fn update(&mut self, client: u32) -> Vec<u8> {
        self.client(client).and_then(|client| self.server.update(client)).unwrap_or_default()
    }

    fn has_news(&self, client: u32) -> bool {
        self.client(client).is_some_and(|client| self.server.has_news(client))
    }
}

/// The engine's client, with the actors that it owns.
#[derive(Clone, Debug)]
pub struct CoreClient {
    client: Client,
    owned: Vec<Actor>,
    listener: Option<Listener>,
}

impl CoreClient {
    /// Takes an update, and says whether it was newer than all before it.
    pub fn receive(&mut self, update: &[u8]) -> Result<bool, String> {
        self.client.receive(update).map_err(|error| error.to_string())
    }

    pub fn advance_to(&mut self, time: Micros) {
        self.client.advance_to(duration(time));
    }

    pub fn message(&self) -> Vec<u8> {
        self.client.message()
    }

    pub fn confirmed(&self) -> State {
        self.client.inspect_confirmed()
    }

    pub fn view(&self) -> State {
        self.client.view().inspect()
    }

    /// The view with only the owned actors, whose cost does not grow with the others.
    pub fn owned_view(&self) -> State {
        let mut actors: Vec<_> =
            self.owned.iter().filter_map(|&actor| self.client.view().inspect_actor(actor, None)).collect();
        actors.sort_by_key(|actor| actor.number);
        State { actors, ..State::default() }
    }

    /// The handles of the effects on the actors that it owns.
    pub(crate) fn owned_effects(&self) -> Vec<gas_core::EffectHandle> {
        self.owned.iter().flat_map(|&actor| self.client.view().effects(actor)).map(|effect| effect.handle).collect()
    }

    pub fn now(&self) -> Micros {
        micros(self.client.view().now())
    }

    pub fn pending(&self) -> usize {
        self.client.pending()
    }

    /// Takes each answered key, with why it was rejected.
    pub fn take_answers(&mut self) -> Vec<(u32, Option<Refusal>)> {
        self.client.drain_answers().map(|answer| (answer.key.number(), answer.rejection)).collect()
    }

    pub fn take_heard(&mut self) -> Vec<Entry> {
        let (events, view): (Vec<_>, _) = (self.client.drain_events().collect(), self.client.view());
        self.listener.iter_mut().for_each(|listener| listener.hear(view, &events));
        entries(view.rules(), &events)
    }

    pub(crate) fn check_events(&self) -> Result<(), String> {
        self.listener.as_ref().map_or(Ok(()), |listener| listener.check(self.client.view()))
    }

    pub fn corrections(&self) -> u64 {
        self.client.corrections()
    }
}
