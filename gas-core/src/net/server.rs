//! NET-3, NET-8 and NET-10: the authority.

use super::changes::Changes;
use super::wire::{Header, Requests, Stamped, UpdateWriter};
use super::{Answer, ClientId, MOST_PENDING, PredictionKey};
use crate::codec::{DecodeError, Detail, ensure};
use crate::command::Request;
use crate::id::Actor;
use crate::num::{self, Time};
use crate::state::{ActorData, Life, Origin};
use crate::world::World;
use gas_schema::{Net, Refusal, Replication};
use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::time::Duration;

/// NET-10
const MOST_LEAD: Time = 1_000_000;

/// A [`World`] that clients predict.
///
/// Each frame the host hands it what has arrived ([`Self::receive`]), advances it, and sends each client an
/// [`Self::update`]. Messages may be lost, repeated or reordered.
#[derive(Clone)]
pub struct Server {
    world: World,
    peers: BTreeMap<ClientId, Peer>,
    joined: u32,
    changes: Changes,
}

#[derive(Clone, Default)]
struct Peer {
    /// Sorted.
    owned: Vec<Actor>,
    /// The first update that can tell of `owned`.
    handed_over: u64,
    confirmed: u64,
    /// Its first update; no one-shot from before it is sent.
    first_update: Option<u64>,
    /// The last key that was run.
    answered: u32,
    /// The requests after that, with their times of arrival.
    inbox: VecDeque<(Time, Stamped)>,
    /// Those not known to be confirmed, each with the first update that can hold it.
    rejections: VecDeque<(u64, u32, Refusal)>,
}

impl Peer {
    /// NET-3. A stamp that NET-10 rejects is not waited for.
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
        f.debug_struct("Server").field("world", &self.world).field("clients", &self.peers.len()).finish_non_exhaustive()
    }
}

impl Server {
    /// Serves a world, with no clients yet.
    pub fn new(mut world: World) -> Self {
        world.work.journal = None;
        Self { world, peers: BTreeMap::new(), joined: 0, changes: Changes::default() }
    }

    /// The world.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, for the host's own commands and events. Move its clock with [`Self::advance`], which also runs the
    /// requests. Clients cannot follow a world that goes back in time or changes its rules: they must join afresh.
    pub fn world_mut(&mut self) -> &mut World {
        if !self.peers.is_empty() {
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
        self.peers.insert(client, Peer::default());
        self.set_owned(client, owned);
        client
    }

    /// The actors that a client owns, in spawn order; none if it has left.
    pub fn owned(&self, client: ClientId) -> &[Actor] {
        self.peers.get(&client).map_or(&[], |peer| &peer.owned)
    }

    /// Changes which actors a client owns, as after a respawn.
    pub fn set_owned(&mut self, client: ClientId, owned: &[Actor]) {
        let Some(peer) = self.peers.get_mut(&client) else { return };
        let mut owned = owned.to_vec();
        owned.sort_unstable();
        owned.dedup();
        for actor in peer.owned.iter().chain(&owned).filter(|&&actor| self.world.contains(actor)) {
            self.changes.mark(actor.slot());
        }
        (peer.owned, peer.handed_over) = (owned, self.changes.last_update + 1);
    }

    /// Forgets a client, and its requests that have not run. Its actors stay.
    pub fn leave(&mut self, client: ClientId) {
        self.peers.remove(&client);
        if self.peers.is_empty() {
            self.world.work.journal = None;
        }
    }

    /// The clients, in the order of joining.
    pub fn clients(&self) -> impl Iterator<Item = ClientId> + '_ {
        self.peers.keys().copied()
    }

    /// Takes a client's [`message`](crate::Client::message), as arriving now. Its requests run as the clock reaches them.
    pub fn receive(&mut self, client: ClientId, message: &[u8]) -> Result<(), DecodeError> {
        let peer = self.peers.get_mut(&client).ok_or(DecodeError::UnknownClient)?;
        let message = Requests::read(&self.world.rules, message)?;
        let could_have = |first| (first..=self.changes.last_update).contains(&message.confirmed);
        ensure(
            (message.confirmed == 0 || peer.first_update.is_some_and(could_have)) && message.answered <= peer.answered,
        )?;
        peer.confirmed = peer.confirmed.max(message.confirmed);
        peer.rejections.retain(|&(label, ..)| label > peer.confirmed);
        let known = (peer.answered - message.answered) as usize + peer.inbox.len();
        let room = MOST_PENDING - peer.inbox.len();
        let now = self.world.state.now;
        peer.inbox.extend(message.pending.into_iter().skip(known).take(room).map(|stamped| (now, stamped)));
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
        let until = self.world.state.now.saturating_add(num::micros(by)).min(num::END_OF_TIME);
        let mut answers = Vec::new();
        loop {
            let now = self.world_mut().state.now;
            let next = self.peers.iter().filter_map(|(&client, peer)| Some((peer.next_due(now)?, client))).min();
            let Some((due, client)) = next.filter(|&(due, _)| due <= until) else { break };
            self.world.advance_until(due);
            answers.extend(self.serve(client, &mut allow));
        }
        self.world.advance_until(until);
        answers
    }

    /// A client's next request that has arrived, and when it is due.
    #[doc(hidden)]
    pub fn next_request(&self, client: ClientId) -> Option<(PredictionKey, Duration)> {
        let peer = self.peers.get(&client)?;
        Some((
            PredictionKey(peer.answered.wrapping_add(1)),
            Duration::from_micros(peer.next_due(self.world.state.now)?),
        ))
    }

    /// Runs a client's next request if it is due now: one step of [`Self::advance_vetted`], for a host that wants to
    /// look between steps.
    #[doc(hidden)]
    pub fn serve(&mut self, client: ClientId, allow: impl FnOnce(Incoming) -> bool) -> Option<Answer> {
        let now = self.world_mut().state.now;
        let peer = self.peers.get_mut(&client).filter(|peer| peer.next_due(now) == Some(now))?;
        let (arrival, Stamped { stamp, actor, request }) = peer.inbox.pop_front()?;
        peer.answered = peer.answered.wrapping_add(1);
        let (key, world) = (peer.answered, &mut self.world);
        let rejection = if peer.owned.binary_search(&actor).is_err()
            || stamp > arrival + MOST_LEAD
            || !is_for_clients(world, &request)
        {
            Some(Refusal::NotAllowed)
        } else if !allow(Incoming { world, client, actor, request: &request }) {
            Some(Refusal::Vetoed)
        } else {
            let activates = matches!(request, Request::Activate(_));
            let result = world.request_from(Origin { client: client.0, key }, actor, request);
            result.err().filter(|&refusal| activates && refusal != Refusal::Full)
        };
        let label = self.changes.last_update + 1;
        self.changes.last_step = label;
        peer.rejections.extend(rejection.map(|reason| (label, key, reason)));
        // A client has at most this many pending, so it has heard of any older ones.
        peer.rejections.drain(..peer.rejections.len().saturating_sub(MOST_PENDING));
        Some(Answer { client, key: PredictionKey(key), rejection })
    }

    /// Whether a step has run that a client is not known to have heard of. While none has, it needs no update.
    pub fn has_news(&self, client: ClientId) -> bool {
        let stepped = self.world.work.journal.as_ref().is_none_or(|journal| journal.stepped);
        self.peers
            .get(&client)
            .is_some_and(|peer| stepped || peer.confirmed < self.changes.last_step.max(peer.handed_over))
    }

    /// The message for a client: what has changed since the last update that it confirmed (NET-8).
    pub fn update(&mut self, client: ClientId) -> Option<Vec<u8>> {
        let peer = self.peers.get_mut(&client)?;
        self.changes.collect(&mut self.world);
        self.changes.last_update += 1;
        let (world, number) = (&self.world, self.changes.last_update);
        let heard_through = peer.confirmed.max(*peer.first_update.get_or_insert(number));
        let header = Header { client, number, base: peer.confirmed, now: world.state.now, answered: peer.answered };
        let rejections = peer.rejections.iter().map(|&(_, key, reason)| (key, reason));
        let mut writer = UpdateWriter::new(&world.rules, header, rejections, &peer.owned);
        writer.actors(&world.state, &self.changes.slots_since(peer.confirmed), |data| detail(world, &peer.owned, data));
        let bytes = writer.finish(self.changes.one_shots_since(heard_through));
        let heard = self.peers.values().map(|peer| peer.first_update.map_or(number, |first| first.max(peer.confirmed)));
        self.changes.forget_through(heard.min().unwrap_or(number));
        Some(bytes)
    }

    /// The number of the last update made, for any client; 0 before the first.
    #[doc(hidden)]
    pub fn last_update(&self) -> u64 {
        self.changes.last_update
    }
}

/// NET-7, NET-8
fn detail(world: &World, owned: &[Actor], data: &ActorData) -> Detail {
    let rules = world.rules.compiled();
    let is_full = data.archetype.is_some_and(|archetype| rules.archetype(archetype).replication == Replication::Full);
    match data.life {
        Life::Vacant => Detail::Vacant,
        Life::Despawned => Detail::Despawned,
        _ if owned.binary_search(&data.id).is_ok() || (is_full && rules.predict_targets) => Detail::Simulated,
        _ if is_full => Detail::Full,
        _ => Detail::Outline,
    }
}

/// NET-10
fn is_for_clients(world: &World, request: &Request) -> bool {
    let rules = world.rules.compiled();
    request.trigger().is_none_or(|trigger| trigger.carried.callers.is_empty() && trigger.carried.tags.is_empty())
        && match request {
            Request::Activate(activation) => !rules.ability(activation.ability).is_passive(),
            Request::Cancel(ability) => {
                !rules.ability(*ability).is_passive() && rules.ability(*ability).net == Net::Predicted
            }
            Request::Event(event) => rules.client_events.iter().any(|&allowed| rules.tags.matches(event.tag, allowed)),
            Request::Press(_) | Request::Release(_) => true,
        }
}
