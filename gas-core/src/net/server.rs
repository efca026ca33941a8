//! [`Server`] checks and runs its clients' requests, and writes their updates (NET-3, NET-8, NET-10).

use super::audiences::Audiences;
use super::connection::{Connection, MOST_LEAD};
use super::messages::{Requests, StampedRequest};
use super::told::Scope;
use super::{Answer, ClientId, LEAST_MESSAGE_SIZE, PredictionKey};
use crate::codec::DecodeError;
use crate::command::Request;
use crate::id::Actor;
use crate::numbers::{self, Time};
use crate::sim::Journal;
use crate::state::RequestOrigin;
use crate::world::World;
use gas_schema::{Net, Refusal};
use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

/// A [`World`] that clients predict.
///
/// Each frame the host hands it what has arrived ([`Self::receive`]), advances it, and sends each client an
/// [`Self::update`]. Messages may be lost, repeated or reordered.
#[derive(Clone)]
pub struct Server {
    world: World,
    connections: BTreeMap<ClientId, Connection>,
    joined: u32,
    audiences: Audiences,
    /// A count that rises whenever steps have run, or a request is answered.
    news: u64,
    message_size: Option<usize>,
}

/// A request that has passed NET-10, for the host to allow or veto.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Incoming<'a> {
    /// The world that it is about to run on.
    pub world: &'a World,
    /// Who asks.
    pub client: ClientId,
    /// The actor that it is for, which the client owns.
    pub actor: Actor,
    /// What it asks. Its targets and magnitude are only the client's word.
    pub request: &'a Request,
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("world", &self.world)
            .field("clients", &self.connections.len())
            .finish_non_exhaustive()
    }
}

impl Server {
    /// Serves a world, with no clients yet.
    pub fn new(mut world: World) -> Self {
        world.work.journal = None;
        Self {
            world,
            connections: BTreeMap::new(),
            joined: 0,
            audiences: Audiences::default(),
            news: 0,
            message_size: None,
        }
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, for the host's own commands and events. Move its clock with [`Self::advance`], which also runs the
    /// requests. Clients cannot follow a world that goes back in time or changes its rules: they must join afresh.
    pub fn world_mut(&mut self) -> &mut World {
        self.collect();
        &mut self.world
    }

    /// Hands what is in the world's journal to the clients that are told of it.
    fn collect(&mut self) {
        if self.connections.is_empty() {
            return;
        }
        // A world with no journal is new to this server, so all of it has changed.
        let mut journal = self.world.work.journal.take().unwrap_or_else(|| {
            self.connections.values_mut().for_each(|connection| connection.told.mark_all());
            Box::new(Journal { stepped: true, ..Journal::default() })
        });
        self.news += u64::from(std::mem::take(&mut journal.stepped));
        for slot in journal.slots.drain(..).map(|slot| slot as usize) {
            for client in self.audiences.of(slot) {
                self.connections.entry(client).and_modify(|connection| connection.told.mark(slot));
            }
        }
        for occurrence in journal.occurrences.drain(..) {
            for client in self.audiences.of(occurrence.actor.slot()) {
                self.connections.entry(client).and_modify(|connection| connection.told.note(&self.world, &occurrence));
            }
        }
        self.world.work.journal = Some(journal);
    }

    /// Stops serving, and gives the world back.
    pub fn into_world(mut self) -> World {
        self.world.work.journal = None;
        self.world
    }

    /// Adds a client, which owns these actors.
    pub fn join(&mut self, owned: &[Actor]) -> ClientId {
        let client = ClientId(self.joined);
        self.joined = self.joined.wrapping_add(1);
        let mut connection = Connection::default();
        connection.told.scope.owned = sorted(owned);
        connection.note_news();
        self.audiences.add(client, &connection.told.scope);
        self.connections.insert(client, connection);
        client
    }

    /// The actors that a client owns, in spawn order; none if it has left.
    pub fn owned(&self, client: ClientId) -> &[Actor] {
        self.connections.get(&client).map_or(&[], |connection| &connection.told.scope.owned)
    }

    /// Changes which actors a client owns, as after a respawn.
    pub fn set_owned(&mut self, client: ClientId, owned: &[Actor]) {
        self.change_scope(client, |scope| scope.owned = sorted(owned));
    }

    /// Limits the actors that a client is told of to these and its own, or with `None` lifts the limit (NET-13). The
    /// client hears of one that comes as [`Spawned`](crate::EventKind::Spawned), and of one that goes as
    /// [`Withheld`](crate::EventKind::Withheld). Giving the same actors again costs little.
    pub fn set_relevant(&mut self, client: ClientId, relevant: Option<&[Actor]>) {
        self.change_scope(client, |scope| scope.listed = relevant.map(sorted));
    }

    fn change_scope(&mut self, client: ClientId, change: impl FnOnce(&mut Scope)) {
        self.collect();
        let Some(connection) = self.connections.get_mut(&client) else { return };
        let mut scope = connection.told.scope.clone();
        change(&mut scope);
        if scope != connection.told.scope {
            self.audiences.remove(client, &connection.told.scope);
            self.audiences.add(client, &scope);
            connection.told.set_scope(&self.world, scope);
            connection.note_news();
        }
    }

    /// Keeps every message, to and from every client, within a size such as 1,200 bytes. A size below 128 counts as 128.
    /// A larger update then comes from [`Self::update`] in parts, and the lost ones come again.
    pub fn set_message_size(&mut self, bytes: usize) {
        self.message_size = Some(bytes.max(LEAST_MESSAGE_SIZE));
        self.connections.values_mut().for_each(Connection::abandon_parts);
    }

    /// How many more parts [`Self::update`] has ready for a client. Sending several in a frame makes it join sooner.
    pub fn parts_left(&self, client: ClientId) -> usize {
        self.connections.get(&client).map_or(0, Connection::parts_left)
    }

    /// Forgets a client, and its requests that have not run. Its actors stay.
    pub fn leave(&mut self, client: ClientId) {
        if let Some(connection) = self.connections.remove(&client) {
            self.audiences.remove(client, &connection.told.scope);
        }
        if self.connections.is_empty() {
            self.world.work.journal = None;
        }
    }

    /// The clients, in the order of joining.
    pub fn clients(&self) -> impl Iterator<Item = ClientId> + '_ {
        self.connections.keys().copied()
    }

    /// Takes a client's [`message`](crate::Client::message) as arriving now. Its requests run when they are due.
    pub fn receive(&mut self, client: ClientId, message: &[u8]) -> Result<(), DecodeError> {
        let connection = self.connections.get_mut(&client).ok_or(DecodeError::UnknownClient)?;
        connection.receive(client, Requests::read(&self.world.rules, message)?, self.world.state.now)
    }

    /// Moves the clock on. Timers fire and requests run, each at its own time. Gives the answers, in order.
    pub fn advance(&mut self, by: Duration) -> Vec<Answer> {
        self.advance_vetted(by, |_| true)
    }

    /// As [`Self::advance`], to a time on the clock. An earlier time leaves the clock where it is.
    pub fn advance_to(&mut self, time: Duration) -> Vec<Answer> {
        self.advance(time.saturating_sub(self.world.now()))
    }

    /// As [`Self::advance`], and a request for which `allow` gives false is rejected as [`Refusal::Vetoed`].
    pub fn advance_vetted(&mut self, by: Duration, mut allow: impl FnMut(Incoming) -> bool) -> Vec<Answer> {
        let until = self.world.state.now.saturating_add(numbers::micros(by)).min(numbers::END_OF_TIME);
        let mut answers = Vec::new();
        while let Some((due, client)) = self.next_request(until) {
            self.world.advance_until(due);
            answers.extend(self.serve(client, &mut allow));
        }
        self.world.advance_until(until);
        self.collect();
        answers
    }

    /// Runs the first request that is due now, if there is one. With [`World::step_toward`] for the timers, this is
    /// [`Self::advance_vetted`] in pieces, for a host that looks at the world between steps.
    pub fn serve_next(&mut self, allow: impl FnOnce(Incoming) -> bool) -> Option<Answer> {
        let (_, client) = self.next_request(self.world.state.now)?;
        self.serve(client, allow)
    }

    /// When the first request due by `until` is to run, and whose it is (NET-3).
    fn next_request(&mut self, until: Time) -> Option<(Time, ClientId)> {
        let now = self.world_mut().state.now;
        let next =
            self.connections.iter().filter_map(|(&client, connection)| Some((connection.next_due(now)?, client))).min();
        next.filter(|&(due, _)| due <= until)
    }

    fn serve(&mut self, client: ClientId, allow: impl FnOnce(Incoming) -> bool) -> Option<Answer> {
        let connection = self.connections.get_mut(&client)?;
        let (arrival, StampedRequest { stamp, actor, request }) = connection.inbox.pop_front()?;
        connection.answered = connection.answered.wrapping_add(1);
        let (key, world) = (connection.answered, &mut self.world);
        let rejection =
            if !connection.told.scope.owns(actor) || stamp > arrival + MOST_LEAD || !is_for_clients(world, &request) {
                Some(Refusal::NotAllowed)
            } else if !allow(Incoming { world, client, actor, request: &request }) {
                Some(Refusal::Vetoed)
            } else {
                let activates = matches!(request, Request::Activate(_));
                let result = world.request_from(RequestOrigin { client: client.0, key }, actor, request);
                result.err().filter(|&refusal| activates && refusal != Refusal::Full)
            };
        self.news += 1;
        rejection.into_iter().for_each(|reason| connection.reject(key, reason));
        Some(Answer { client, key: PredictionKey(key), rejection })
    }

    /// Whether a step has run that a client has not confirmed. While none has, the client needs no update.
    pub fn has_news(&self, client: ClientId) -> bool {
        let stepped = self.world.work.journal.as_ref().is_none_or(|journal| journal.stepped);
        self.connections.get(&client).is_some_and(|connection| stepped || connection.has_news(self.news))
    }

    /// The message for a client: what has changed since the last update that it confirmed (NET-8).
    pub fn update(&mut self, client: ClientId) -> Option<Vec<u8>> {
        self.collect();
        self.connections.get_mut(&client)?.message(&self.world, client, self.news, self.message_size)
    }
}

fn sorted(actors: &[Actor]) -> Vec<Actor> {
    let mut actors = actors.to_vec();
    actors.sort_unstable();
    actors.dedup();
    actors
}

/// NET-10: whether a client may make this request, apart from who owns the actor and when it is stamped.
fn is_for_clients(world: &World, request: &Request) -> bool {
    let rules = world.rules.compiled();
    request.trigger().is_none_or(|trigger| trigger.carried.callers.is_empty() && trigger.carried.tags.is_empty())
        && match request {
            Request::Activate(activation) => {
                let def = rules.ability(activation.ability);
                def.client_activates && !def.is_passive()
            }
            Request::Cancel(ability) => {
                let def = rules.ability(*ability);
                def.client_cancels && !def.is_passive() && def.net == Net::Predicted
            }
            Request::Event(event) => rules.client_events.iter().any(|&allowed| rules.tags.matches(event.tag, allowed)),
            Request::Press(_) | Request::Release(_) => true,
        }
}
