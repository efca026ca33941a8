//! [`Server`] checks and runs its clients' requests, and writes their updates (NET-3, NET-8, NET-10).

use super::changes::ChangeLog;
use super::messages::{Requests, StampedRequest, UpdateHeader, UpdateWriter};
use super::{Answer, ClientId, MOST_PENDING, PredictionKey};
use crate::codec::{ActorDetail, DecodeError, ensure};
use crate::command::Request;
use crate::id::Actor;
use crate::numbers::{self, Time};
use crate::state::{ActorData, RequestOrigin, SlotState};
use crate::world::World;
use gas_schema::{Net, Refusal, Replication};
use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::time::Duration;

/// NET-10: a request that is stamped more than 1 s ahead of its arrival is rejected.
const MOST_LEAD: Time = 1_000_000;

/// A [`World`] that clients predict.
///
/// Each frame the host hands it what has arrived ([`Self::receive`]), advances it, and sends each client an
/// [`Self::update`]. Messages may be lost, repeated or reordered.
#[derive(Clone)]
pub struct Server {
    world: World,
    connections: BTreeMap<ClientId, Connection>,
    joined: u32,
    changes: ChangeLog,
}

#[derive(Clone, Default)]
struct Connection {
    /// The actors that the client owns, sorted for binary search.
    owned: Vec<Actor>,
    /// The number of the first update that can hold the present `owned`.
    owned_since: u64,
    confirmed: u64,
    /// The number of the client's first update. No one-shot from before it is sent.
    first_update: Option<u64>,
    /// The last key that was run.
    answered: u32,
    /// The requests that have not run yet, with their times of arrival.
    inbox: VecDeque<(Time, StampedRequest)>,
    /// The rejections that the client has not confirmed, each with the first update that can hold it.
    rejections: VecDeque<(u64, u32, Refusal)>,
}

impl Connection {
    /// NET-3: gives the time at which the next request runs. A stamp that NET-10 rejects is not waited for.
    fn next_due(&self, now: Time) -> Option<Time> {
        let (arrival, next) = self.inbox.front()?;
        Some(if next.stamp > arrival + MOST_LEAD { now } else { next.stamp.max(now) })
    }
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
        Self { world, connections: BTreeMap::new(), joined: 0, changes: ChangeLog::default() }
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, for the host's own commands and events. Move its clock with [`Self::advance`], which also runs the
    /// requests. Clients cannot follow a world that goes back in time or changes its rules: they must join afresh.
    pub fn world_mut(&mut self) -> &mut World {
        if !self.connections.is_empty() {
            self.changes.collect(&mut self.world);
        }
        &mut self.world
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
        self.connections.insert(client, Connection::default());
        self.set_owned(client, owned);
        client
    }

    /// The actors that a client owns, in spawn order; none if it has left.
    pub fn owned(&self, client: ClientId) -> &[Actor] {
        self.connections.get(&client).map_or(&[], |connection| &connection.owned)
    }

    /// Changes which actors a client owns, as after a respawn.
    pub fn set_owned(&mut self, client: ClientId, owned: &[Actor]) {
        let Some(connection) = self.connections.get_mut(&client) else { return };
        let mut owned = owned.to_vec();
        owned.sort_unstable();
        owned.dedup();
        for actor in connection.owned.iter().chain(&owned).filter(|&&actor| self.world.contains(actor)) {
            self.changes.mark(actor.slot());
        }
        (connection.owned, connection.owned_since) = (owned, self.changes.last_update + 1);
    }

    /// Forgets a client, and its requests that have not run. Its actors stay.
    pub fn leave(&mut self, client: ClientId) {
        self.connections.remove(&client);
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
        let message = Requests::read(&self.world.rules, message)?;
        let could_have = |first| (first..=self.changes.last_update).contains(&message.confirmed);
        ensure(
            (message.confirmed == 0 || connection.first_update.is_some_and(could_have))
                && message.answered <= connection.answered,
        )?;
        connection.confirmed = connection.confirmed.max(message.confirmed);
        connection.rejections.retain(|&(label, ..)| label > connection.confirmed);
        let known = (connection.answered - message.answered) as usize + connection.inbox.len();
        let room = MOST_PENDING - connection.inbox.len();
        let now = self.world.state.now;
        connection.inbox.extend(message.pending.into_iter().skip(known).take(room).map(|stamped| (now, stamped)));
        Ok(())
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
        let rejection = if connection.owned.binary_search(&actor).is_err()
            || stamp > arrival + MOST_LEAD
            || !is_for_clients(world, &request)
        {
            Some(Refusal::NotAllowed)
        } else if !allow(Incoming { world, client, actor, request: &request }) {
            Some(Refusal::Vetoed)
        } else {
            let activates = matches!(request, Request::Activate(_));
            let result = world.request_from(RequestOrigin { client: client.0, key }, actor, request);
            result.err().filter(|&refusal| activates && refusal != Refusal::Full)
        };
        let label = self.changes.last_update + 1;
        self.changes.last_step = label;
        connection.rejections.extend(rejection.map(|reason| (label, key, reason)));
        // A client has at most this many requests pending, so it has received any older rejections.
        connection.rejections.drain(..connection.rejections.len().saturating_sub(MOST_PENDING));
        Some(Answer { client, key: PredictionKey(key), rejection })
    }

    /// Whether a step has run that a client has not confirmed. While none has, the client needs no update.
    pub fn has_news(&self, client: ClientId) -> bool {
        let stepped = self.world.work.journal.as_ref().is_none_or(|journal| journal.stepped);
        self.connections.get(&client).is_some_and(|connection| {
            stepped || connection.confirmed < self.changes.last_step.max(connection.owned_since)
        })
    }

    /// The message for a client: what has changed since the last update that it confirmed (NET-8).
    pub fn update(&mut self, client: ClientId) -> Option<Vec<u8>> {
        let connection = self.connections.get_mut(&client)?;
        self.changes.collect(&mut self.world);
        self.changes.last_update += 1;
        let (world, number) = (&self.world, self.changes.last_update);
        let confirmed_through = connection.confirmed.max(*connection.first_update.get_or_insert(number));
        let header = UpdateHeader {
            client,
            number,
            base: connection.confirmed,
            now: world.state.now,
            answered: connection.answered,
        };
        let rejections = connection.rejections.iter().map(|&(_, key, reason)| (key, reason));
        let mut writer = UpdateWriter::new(&world.rules, header, rejections, &connection.owned);
        writer.actors(&world.state, &self.changes.slots_since(connection.confirmed), |data| {
            detail(world, &connection.owned, data)
        });
        let bytes = writer.finish(self.changes.one_shots_since(confirmed_through));
        let heard = self
            .connections
            .values()
            .map(|connection| connection.first_update.map_or(number, |first| first.max(connection.confirmed)));
        self.changes.forget_through(heard.min().unwrap_or(number));
        Some(bytes)
    }
}

/// NET-7, NET-8: a client gets the whole state of its own and `full` actors, and an outline of the others.
fn detail(world: &World, owned: &[Actor], data: &ActorData) -> ActorDetail {
    let rules = world.rules.compiled();
    let is_full = data.archetype.is_some_and(|archetype| rules.archetype(archetype).replication == Replication::Full);
    match data.life {
        SlotState::Vacant => ActorDetail::Vacant,
        SlotState::Despawned => ActorDetail::Despawned,
        _ if owned.binary_search(&data.id).is_ok() || (is_full && rules.predict_targets) => ActorDetail::Simulated,
        _ if is_full => ActorDetail::Full,
        _ => ActorDetail::Outline,
    }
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
