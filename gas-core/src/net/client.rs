//! [`Client`] makes a player's requests, keeps them until they are answered, and takes the server's updates (NET-2).

use super::messages::{Requests, RequestsHeader, StampedRequest, Update};
use super::parts::{Assemblies, Part};
use super::replay::PredictedView;
use super::{Answer, ClientId, MOST_PENDING, PredictionKey};
use crate::codec::{DecodeError, Decoded, ensure};
use crate::command::{Activation, GameplayEvent, Request};
use crate::event::Event;
use crate::id::*;
use crate::rules::Rules;
use crate::state::RequestOrigin;
use crate::world::World;
use gas_schema::Refusal;
use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

/// A view keeps a place for every slot up to the last that it has heard of, so an update may skip only this many.
const MOST_SKIPPED_SLOTS: usize = 1 << 18;

/// Shows a player's requests at once, and takes back exactly what the server rejects.
///
/// Each frame the host hands it what has arrived ([`Self::receive`]), advances it, makes the player's requests, and
/// sends the server its [`Self::message`]. Its clock should be ahead of the server's by the time that a message takes.
#[derive(Clone)]
pub struct Client {
    /// The id is unknown until the first update arrives.
    id: Option<ClientId>,
    confirmed_number: u64,
    owned: Vec<Actor>,
    view: PredictedView,
    /// The key before the first pending one.
    answered: u32,
    pending: VecDeque<StampedRequest>,
    assemblies: Assemblies,
    message_size: Option<usize>,
    answers: Vec<Answer>,
    corrections: u64,
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client")
            .field("view", self.view())
            .field("pending", &self.pending.len())
            .finish_non_exhaustive()
    }
}

impl Client {
    /// A client that has received no update yet. The rules must be the server's.
    pub fn new(rules: &Rules) -> Self {
        Self {
            id: None,
            confirmed_number: 0,
            owned: Vec::new(),
            view: PredictedView::new(rules),
            answered: 0,
            pending: VecDeque::new(),
            assemblies: Assemblies::default(),
            message_size: None,
            answers: Vec::new(),
            corrections: 0,
        }
    }

    /// What the player should see: the confirmed state with the pending requests run on it (NET-1).
    pub fn view(&self) -> &World {
        &self.view.world
    }

    /// The actors that it owns, as of the last update.
    pub fn owned(&self) -> &[Actor] {
        &self.owned
    }

    /// The server's clock in the last update.
    pub fn confirmed_time(&self) -> Duration {
        Duration::from_micros(self.view.confirmed.now)
    }

    /// The state in the last update, for tools and tests. This is slow.
    pub fn inspect_confirmed(&self) -> gas_schema::State {
        self.view.confirmed.inspect(self.view().rules.compiled())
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
        self.view.events.drain(..)
    }

    /// Takes the oldest event. The client is not left borrowed, so the event's handler can use it.
    pub fn poll_event(&mut self) -> Option<Event> {
        self.view.events.pop_front()
    }

    /// Takes the server's answers, in key order.
    pub fn drain_answers(&mut self) -> impl ExactSizeIterator<Item = Answer> + '_ {
        self.answers.drain(..)
    }

    /// Moves its clock on, and fires the view's timers.
    pub fn advance(&mut self, by: Duration) {
        self.view.predict(|world| world.advance(by));
    }

    /// As [`Self::advance`], to a time on the clock. An earlier time leaves the clock where it is.
    pub fn advance_to(&mut self, time: Duration) {
        self.view.predict(|world| world.advance_to(time));
    }

    /// Predicts an activation. One that the view refuses is not sent, but one that it cannot judge is (NET-14).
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
    /// [`Refusal::Backlog`], and with over 256 targets, or too large for a message, as [`Refusal::NotAllowed`].
    pub fn request(&mut self, actor: Actor, mut request: Request) -> Result<PredictionKey, Refusal> {
        if let Request::Activate(Activation { trigger, .. }) | Request::Event(GameplayEvent { trigger, .. }) =
            &mut request
        {
            self.view().admit_trigger(trigger);
        }
        let (view, key) = (self.view(), self.key_at(self.pending.len()));
        let stamped = StampedRequest { stamp: view.state.now, actor, request };
        if !view.knows_request(&stamped.request) {
            return Err(Refusal::UnknownId);
        } else if self.pending.len() == MOST_PENDING {
            return Err(Refusal::Backlog);
        } else if stamped.is_too_large() || self.fitting([&stamped]) == 0 {
            return Err(Refusal::NotAllowed);
        }
        let origin = RequestOrigin { client: self.view.client, key };
        let result = self.view.predict(|world| stamped.run(world, origin));
        if matches!(stamped.request, Request::Activate(_)) && result != Err(Refusal::NotKnown) {
            result?;
        }
        self.pending.push_back(stamped);
        Ok(PredictionKey(key))
    }

    /// The message for the server: the pending requests, and how much of the updates has arrived.
    pub fn message(&self) -> Vec<u8> {
        let (client, receipt) = (self.id.map(ClientId::number), self.assemblies.receipt());
        let header = RequestsHeader { client, confirmed: self.confirmed_number, answered: self.answered, receipt };
        Requests::write(&self.view().rules, header, self.pending.iter().take(self.fitting(&self.pending).max(1)))
    }

    fn fitting<'a>(&self, requests: impl IntoIterator<Item = &'a StampedRequest>) -> usize {
        self.message_size.map_or(MOST_PENDING, |size| StampedRequest::fitting(&self.view().rules, size, requests))
    }

    /// Takes a server's [`update`](crate::Server::update), and says whether it was newer than all before it. A part of an
    /// update gives false, unless it is the last that was missing.
    pub fn receive(&mut self, update: &[u8]) -> Result<bool, DecodeError> {
        let rules = self.view().rules.clone();
        let part = match Part::read(&rules, update) {
            Err(DecodeError::WrongKind) => return self.receive_whole(update),
            part => part?,
        };
        if !self.is_new(part.client, part.number)? {
            return Ok(false);
        }
        self.assemblies.add(&part).map_or(Ok(false), |update| self.receive_whole(&update))
    }

    fn is_new(&self, client: ClientId, update: u64) -> Decoded<bool> {
        if self.id.is_some_and(|id| id != client) {
            Err(DecodeError::UnknownClient)
        } else {
            Ok(update > self.confirmed_number)
        }
    }

    fn receive_whole(&mut self, update: &[u8]) -> Decoded<bool> {
        let update = Update::read(&self.view().rules, update)?;
        let (header, confirmed) = (update.header, &self.view.confirmed);
        if !self.is_new(header.client, header.number)? {
            return Ok(false);
        }
        let newly_answered = header.answered.wrapping_sub(self.answered) as usize;
        ensure(
            header.base <= self.confirmed_number && header.now >= confirmed.now && newly_answered <= self.pending.len(),
        )?;
        let most_slots = confirmed.actors.len() + update.actors.len() + MOST_SKIPPED_SLOTS;
        if update.actors.last().is_some_and(|entry| entry.0 >= most_slots) {
            return Err(DecodeError::TooLarge);
        }
        self.take(update, newly_answered);
        Ok(true)
    }

    fn take(&mut self, mut update: Update, newly_answered: usize) {
        let (header, had) = (update.header, self.confirmed_number);
        for place in 0..newly_answered {
            let key = self.key_at(place);
            let rejection = update.rejections.iter().find(|entry| entry.0 == key).map(|entry| entry.1);
            self.answers.push(Answer { client: header.client, key: PredictionKey(key), rejection });
        }
        self.pending.drain(..newly_answered);
        self.assemblies.forget_through(header.number);
        (self.id, self.confirmed_number, self.answered) = (Some(header.client), header.number, header.answered);
        self.message_size = header.message_size;
        self.owned.clone_from(&update.owned);
        update.occurrences.retain(|&(label, _)| had != 0 && label > had);
        let keys = (1..).map(|place| header.answered.wrapping_add(place));
        self.corrections += u64::from(self.view.take(update, had == 0, keys.zip(&self.pending)));
    }

    fn key_at(&self, place: usize) -> u32 {
        self.answered.wrapping_add(place as u32 + 1)
    }
}
