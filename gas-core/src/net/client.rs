//! [`Client`] keeps a confirmed state, and predicts a view by replaying pending requests on it (NET-1, NET-2, NET-4).

use super::difference::{ViewDifference, is_corrected};
use super::messages::{Requests, StampedRequest, Update};
use super::one_shots::FiredOneShots;
use super::{Answer, ClientId, MOST_PENDING, PredictionKey};
use crate::codec::{DecodeError, ensure};
use crate::command::{Activation, GameplayEvent, Request};
use crate::event::{Event, EventKind, Listen};
use crate::id::*;
use crate::numbers;
use crate::rules::Rules;
use crate::sim::Journal;
use crate::state::{ActorData, NetRole, RequestOrigin, SlotState, State};
use crate::world::World;
use gas_schema::{CueKind, Refusal};
use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

/// Shows a player's requests at once, and takes back exactly what the server rejects.
///
/// Each frame the host hands it what has arrived ([`Self::receive`]), advances it, makes the player's requests, and
/// sends the server its [`Self::message`]. Its clock should be ahead of the server's by the time that a message takes.
#[derive(Clone)]
pub struct Client {
    /// The id is unknown until the first update arrives.
    id: Option<ClientId>,
    confirmed: State,
    confirmed_number: u64,
    owned: Vec<Actor>,
    /// The view's journal lists the slots in which it may differ from `confirmed`.
    view: World,
    /// The key before the first pending one.
    answered: u32,
    pending: VecDeque<StampedRequest>,
    fired: FiredOneShots,
    events: VecDeque<Event>,
    answers: Vec<Answer>,
    corrections: u64,
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("view", &self.view).field("pending", &self.pending.len()).finish_non_exhaustive()
    }
}

impl Client {
    /// A client that has received no update yet. The rules must be the server's.
    pub fn new(rules: &Rules) -> Self {
        let mut view = World::new(rules, 0);
        (view.state.role, view.work.journal) = (NetRole::View, Some(Box::default()));
        Self {
            id: None,
            confirmed: view.state.clone(),
            confirmed_number: 0,
            owned: Vec::new(),
            view,
            answered: 0,
            pending: VecDeque::new(),
            fired: FiredOneShots::default(),
            events: VecDeque::new(),
            answers: Vec::new(),
            corrections: 0,
        }
    }

    /// What the player should see: the confirmed state with the pending requests run on it (NET-1).
    pub fn view(&self) -> &World {
        &self.view
    }

    /// The actors that it owns, as of the last update.
    pub fn owned(&self) -> &[Actor] {
        &self.owned
    }

    /// The server's clock in the last update.
    pub fn confirmed_time(&self) -> Duration {
        Duration::from_micros(self.confirmed.now)
    }

    /// The state in the last update, for tools and tests. This is slow.
    pub fn inspect_confirmed(&self) -> gas_schema::State {
        self.confirmed.inspect(self.view.rules.compiled())
    }

    /// How many requests have no answer yet.
    pub fn pending(&self) -> usize {
        self.pending.len()
    }

    /// How many updates have changed an owned actor from what the view showed (NET-9).
    pub fn corrections(&self) -> u64 {
        self.corrections
    }

    /// Takes the events for listeners, oldest first: what a prediction does when it is first made, and after an
    /// update how the view differs (NET-6). No cue, notification or launch comes twice.
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Event> + '_ {
        self.events.drain(..)
    }

    /// Takes the oldest event. The client is not left borrowed, so the event's handler can use it.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.events.pop_front()
    }

    /// Takes the server's answers, in key order.
    pub fn drain_answers(&mut self) -> impl ExactSizeIterator<Item = Answer> + '_ {
        self.answers.drain(..)
    }

    /// Moves its clock on, and fires the view's timers.
    pub fn advance(&mut self, by: Duration) {
        self.view.advance(by);
        self.forward_predicted_events();
    }

    /// As [`Self::advance`], to a time on the clock. An earlier time leaves the clock where it is.
    pub fn advance_to(&mut self, time: Duration) {
        self.view.advance_to(time);
        self.forward_predicted_events();
    }

    /// Predicts an activation. One that the view refuses is not sent.
    pub fn activate(&mut self, actor: Actor, activation: impl Into<Activation>) -> Result<PredictionKey, Refusal> {
        self.request(actor, Request::Activate(activation.into()))
    }

    /// Predicts a cancellation.
    pub fn cancel(&mut self, actor: Actor, ability: AbilityId) -> Result<PredictionKey, Refusal> {
        self.request(actor, Request::Cancel(ability))
    }

    /// Predicts an event, which must match one of `client_events`.
    pub fn send_event(&mut self, actor: Actor, event: impl Into<GameplayEvent>) -> Result<PredictionKey, Refusal> {
        self.request(actor, Request::Event(event.into()))
    }

    /// Predicts a press.
    pub fn press(&mut self, actor: Actor, input: TagId) -> Result<PredictionKey, Refusal> {
        self.request(actor, Request::Press(input))
    }

    /// Predicts a release.
    pub fn release(&mut self, actor: Actor, input: TagId) -> Result<PredictionKey, Refusal> {
        self.request(actor, Request::Release(input))
    }

    /// Predicts any request, and keeps it pending until an update answers it (NET-2). With 256 pending it is refused as
    /// [`Refusal::Backlog`], and with over 256 targets as [`Refusal::NotAllowed`].
    pub fn request(&mut self, actor: Actor, mut request: Request) -> Result<PredictionKey, Refusal> {
        if let Request::Activate(Activation { trigger, .. }) | Request::Event(GameplayEvent { trigger, .. }) =
            &mut request
        {
            self.view.admit_trigger(trigger);
        }
        let stamped = StampedRequest { stamp: self.view.state.now, actor, request };
        if !self.view.knows_request(&stamped.request) {
            return Err(Refusal::UnknownId);
        } else if self.pending.len() == MOST_PENDING {
            return Err(Refusal::Backlog);
        } else if stamped.is_too_large() {
            return Err(Refusal::NotAllowed);
        }
        let key = self.key_at(self.pending.len());
        let result =
            predict(&mut self.view, RequestOrigin { client: self.id.map_or(0, ClientId::number), key }, &stamped);
        self.forward_predicted_events();
        if matches!(stamped.request, Request::Activate(_)) {
            result?;
        }
        self.pending.push_back(stamped);
        Ok(PredictionKey(key))
    }

    /// The message for the server: every pending request, and the number of the last update taken.
    pub fn message(&self) -> Vec<u8> {
        Requests::write(&self.view.rules, self.confirmed_number, self.answered, self.pending.iter())
    }

    /// Takes a server's [`update`](crate::Server::update), and says whether it was newer than all before it.
    pub fn receive(&mut self, update: &[u8]) -> Result<bool, DecodeError> {
        let update = Update::read(&self.view.rules, update)?;
        if self.id.is_some_and(|id| id != update.header.client) {
            return Err(DecodeError::UnknownClient);
        }
        if update.header.number <= self.confirmed_number {
            return Ok(false);
        }
        let newly_answered = update.header.answered.wrapping_sub(self.answered) as usize;
        let added = update.actors.iter().map(|entry| entry.0).filter(|&slot| slot >= self.confirmed.actors.len());
        ensure(added.zip(self.confirmed.actors.len()..).all(|(slot, next)| slot == next))?;
        ensure(update.header.base <= self.confirmed_number && update.header.now >= self.confirmed.now)?;
        ensure(newly_answered <= self.pending.len())?;
        self.take(update, newly_answered);
        Ok(true)
    }

    fn take(&mut self, Update { header, rejections, owned, actors, one_shots }: Update, newly_answered: usize) {
        let (client, clock, is_first) = (header.client, self.view.state.now, self.id.is_none());
        for key in (0..newly_answered).map(|place| self.key_at(place)).collect::<Vec<_>>() {
            let rejection = rejections.iter().find(|entry| entry.0 == key).map(|entry| entry.1);
            self.answers.push(Answer { client, key: PredictionKey(key), rejection });
        }
        self.pending.drain(..newly_answered);
        let confirmed_through = std::mem::replace(&mut self.confirmed_number, header.number);
        (self.id, self.owned, self.answered, self.confirmed.now) = (Some(client), owned, header.answered, header.now);

        let before = self.undo(actors);
        self.replay(client, clock.max(header.now));
        let corrected = self.report_difference(&before, if is_first { CueKind::WhileActive } else { CueKind::Added });
        self.corrections += u64::from(corrected && !is_first && header.now <= clock);

        self.fired.start_replay();
        let told = one_shots.iter().filter(|(label, _)| !is_first && *label > confirmed_through).map(|(_, shot)| shot);
        let mut fire: Vec<_> = told.filter(|shot| self.fired.on_received(shot, client.0)).copied().collect();
        let predicted = journal(&mut self.view).one_shots.drain(..);
        fire.extend(predicted.filter(|shot| !is_first && self.fired.on_predicted(shot, client.0)));
        self.events.extend(fire.iter().map(|shot| Event { actor: shot.actor, kind: shot.event(), depth: 0 }));
    }

    /// NET-4: resets the view to the new confirmed state, and gives the old data of each changed slot, in slot order.
    fn undo(&mut self, updated: Vec<(usize, ActorData)>) -> Vec<(usize, ActorData)> {
        let mut slots: Vec<usize> = journal(&mut self.view).slots.drain(..).map(|slot| slot as usize).collect();
        for (slot, data) in updated {
            slots.push(slot);
            match self.confirmed.actors.get_mut(slot) {
                Some(known) => *known = data,
                None => self.confirmed.actors.push(data),
            }
        }
        slots.sort_unstable();
        slots.dedup();
        let (rules, view) = (self.view.rules.compiled(), &mut self.view.state);
        let known = view.actors.len();
        slots.iter().filter(|&&slot| slot < known).for_each(|&slot| view.unlink(rules, slot));
        view.actors.resize_with(self.confirmed.actors.len(), ActorData::default);
        view.now = self.confirmed.now;
        let replace = |&slot: &usize| {
            let mut old = std::mem::replace(&mut view.actors[slot], self.confirmed.actors[slot].clone());
            view.actors[slot].watchers = std::mem::take(&mut old.watchers);
            (slot, old)
        };
        let before = slots.iter().map(replace).collect();
        slots.iter().for_each(|&slot| view.link(rules, slot));
        before
    }

    /// NET-1: runs the pending requests again on the view. A replay reports no events (NET-6).
    fn replay(&mut self, client: ClientId, clock: numbers::Time) {
        self.view.listen(Listen::Nothing);
        for (place, stamped) in self.pending.iter().enumerate() {
            let origin = RequestOrigin { client: client.0, key: self.key_at(place) };
            self.view.advance_until(stamped.stamp);
            // NET-2: a request stays pending even if the replay refuses it.
            predict(&mut self.view, origin, stamped).ok();
        }
        self.view.advance_until(clock);
        self.view.listen(Listen::Events);
    }

    /// NET-6: reports how the view differs from `before`, and says whether an owned actor was corrected (NET-9).
    fn report_difference(&mut self, before: &[(usize, ActorData)], arriving: CueKind) -> bool {
        journal(&mut self.view).tidy();
        let replayed = self.view.work.journal.iter().flat_map(|journal| &journal.slots).map(|&slot| slot as usize);
        let only_replayed = replayed.filter(|slot| before.binary_search_by_key(slot, |entry| entry.0).is_err());
        let olds = before
            .iter()
            .map(|(slot, old)| (*slot, old))
            .chain(only_replayed.map(|slot| (slot, &self.confirmed.actors[slot])));
        let mut difference = ViewDifference { rules: self.view.rules.compiled(), events: &mut self.events, arriving };
        let (nobody, mut corrected) = (ActorData::default(), false);
        for (slot, old) in olds {
            let new = &self.view.state.actors[slot];
            difference.slot(old, new);
            for actor in [old.id, new.id].into_iter().filter(|actor| self.owned.contains(actor)) {
                let [old, new] = [old, new].map(|data| if data.id == actor { data } else { &nobody });
                corrected = corrected || (old.life != SlotState::Despawned && is_corrected(old, new));
            }
        }
        corrected
    }

    /// NET-6: forwards the events of a new prediction, except the one-shots that have already been fired.
    fn forward_predicted_events(&mut self) {
        let (client, work) = (self.id.map_or(0, ClientId::number), &mut self.view.work);
        let mut one_shots = work.journal.get_or_insert_default().one_shots.drain(..);
        self.events.extend(work.events.drain().filter(|event| match event.kind {
            EventKind::Cue { kind: CueKind::Executed, .. }
            | EventKind::Notified { .. }
            | EventKind::Launched { .. } => one_shots.next().is_some_and(|shot| self.fired.on_predicted(&shot, client)),
            _ => true,
        }));
    }

    fn key_at(&self, place: usize) -> u32 {
        self.answered.wrapping_add(place as u32 + 1)
    }
}

fn journal(view: &mut World) -> &mut Journal {
    view.work.journal.get_or_insert_default()
}

/// NET-7: what is aimed at a frozen actor is dropped.
fn predict(view: &mut World, origin: RequestOrigin, stamped: &StampedRequest) -> Result<(), Refusal> {
    if view.state.get(stamped.actor).is_some_and(|data| data.life == SlotState::Frozen) {
        return Ok(());
    }
    view.request_from(origin, stamped.actor, stamped.request.clone())
}
