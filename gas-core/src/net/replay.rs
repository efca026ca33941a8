//! Predicts a view by replaying the pending requests on the confirmed state, and tells listeners of it (NET-1, NET-4,
//! NET-6).

use super::corrections::is_corrected;
use super::messages::{StampedRequest, Update};
use super::predictions::Predictions;
use crate::aliases::{Aliases, Maker};
use crate::codec::ActorDetail;
use crate::difference::Difference;
use crate::event::{Event, EventKind, Listen};
use crate::id::*;
use crate::numbers::Time;
use crate::rules::Rules;
use crate::sim::{Journal, Occurrence};
use crate::state::{ActorData, NetRole, RequestOrigin, SlotState, State};
use crate::world::World;
use gas_schema::{CueKind, Refusal};
use std::collections::{BTreeSet, VecDeque};

#[derive(Clone)]
pub(super) struct PredictedView {
    /// The client's number, which is taken to be 0 until the first update.
    pub client: u32,
    pub confirmed: State,
    /// The world's journal lists the slots in which it may differ from `confirmed`.
    pub world: World,
    pub events: VecDeque<Event>,
    /// The slots of the actors that the view simulates.
    simulated: BTreeSet<usize>,
    predictions: Predictions,
}

/// A view as it was before an update.
struct EarlierView {
    /// The old data of each slot that was reset, in slot order.
    slots: Vec<(usize, ActorData)>,
    aliases: Aliases,
    /// The slots whose actors the update withholds, in order.
    withheld: Vec<usize>,
}

impl StampedRequest {
    /// NET-7: a request on a frozen actor does nothing.
    pub(super) fn run(&self, view: &mut World, origin: RequestOrigin) -> Result<(), Refusal> {
        if view.state.get(self.actor).is_some_and(ActorData::is_frozen) {
            return Ok(());
        }
        view.request_from(origin, self.actor, self.request.clone())
    }
}

impl PredictedView {
    pub fn new(rules: &Rules) -> Self {
        let mut world = World::new(rules, 0);
        (world.state.role, world.work.journal) = (NetRole::View, Some(Box::default()));
        let (events, simulated, predictions) = Default::default();
        Self { client: 0, confirmed: world.state.clone(), world, events, simulated, predictions }
    }

    fn journal(&mut self) -> &mut Journal {
        self.world.work.journal.get_or_insert_default()
    }

    /// NET-6: makes a new prediction, and forwards its events but for the one-shots that have been fired already.
    pub fn predict<T>(&mut self, predict: impl FnOnce(&mut World) -> T) -> T {
        let result = predict(&mut self.world);
        let mut are_new = self.match_predicted().into_iter().map(|(_, is_new)| is_new);
        for event in self.world.work.events.drain() {
            if !event.kind.is_one_shot() || are_new.next() == Some(true) {
                self.events.push_back(self.world.aliases.shown_in(event));
            }
        }
        result
    }

    /// Gives what the view has just made its provisional handles. Returns its one-shots, and whether each is new.
    fn match_predicted(&mut self) -> Vec<(Occurrence, bool)> {
        let mut one_shots = Vec::new();
        for occurrence in self.world.work.journal.iter_mut().flat_map(|journal| journal.occurrences.drain(..)) {
            let predicted = self.predictions.predict(&occurrence, self.client);
            if let Some(serial) = occurrence.made() {
                self.world.aliases.insert(occurrence.actor, serial, predicted.provisional, Maker::View);
            }
            one_shots.extend(occurrence.one_shot().map(|_| (occurrence, predicted.is_new)));
        }
        one_shots
    }

    /// Passes provisional handles on to what the server has made. Returns the occurrences that were not predicted.
    fn match_confirmed(&mut self, occurrences: Vec<(u64, Occurrence)>) -> Vec<Occurrence> {
        let (mut unpredicted, aliases) = (Vec::new(), &mut self.world.aliases);
        self.predictions.start_replay();
        aliases.retain(|_, _, maker| maker == Maker::Server);
        for (_, occurrence) in occurrences {
            match (self.predictions.confirm(&occurrence, self.client), occurrence.made()) {
                (Some(provisional), Some(serial)) => {
                    aliases.insert(occurrence.actor, serial, provisional, Maker::Server)
                }
                (Some(_), None) => {}
                (None, _) => unpredicted.push(occurrence),
            }
        }
        aliases.retain(|actor, serial, _| self.confirmed.get(actor).is_some_and(|data| data.has_made(serial)));
        unpredicted
    }

    /// Takes an update, replays the requests that are still pending, and says whether that was a correction (NET-9).
    pub fn take<'a>(
        &mut self,
        update: Update,
        is_first: bool,
        pending: impl Iterator<Item = (u32, &'a StampedRequest)>,
    ) -> bool {
        let (Update { header, owned, actors, occurrences, .. }, clock) = (update, self.world.state.now);
        (self.client, self.confirmed.now, self.world.state.is_limited) =
            (header.client.0, header.now, header.is_limited);
        let before = self.undo(actors);
        let mut unpredicted = self.match_confirmed(occurrences);
        self.replay(pending, clock.max(header.now));
        if is_first {
            // NET-6: the one-shots of a first view are left for the next update to fire.
            self.journal().occurrences.retain(|occurrence| occurrence.one_shot().is_none());
        }
        let predicted = self.match_predicted().into_iter().filter(|(_, is_new)| *is_new).map(|(one_shot, _)| one_shot);
        let one_shots: Vec<Event> = (unpredicted.iter().copied().chain(predicted))
            .filter_map(|it| Some(Event { actor: it.actor, kind: it.one_shot()?, depth: 0, micros: it.time }))
            .map(|event| self.world.aliases.shown_in(event))
            .collect();
        unpredicted.sort_by_key(|occurrence| occurrence.actor);
        let arriving = if is_first || header.is_limited { CueKind::WhileActive } else { CueKind::Added };
        let corrected = self.report_difference(&before, arriving, &unpredicted, &owned);
        self.events.extend(one_shots);
        corrected && !is_first && header.now <= clock
    }

    /// NET-4: resets the view to the new confirmed state.
    fn undo(&mut self, updated: Vec<(usize, ActorDetail, ActorData)>) -> EarlierView {
        let mut slots: Vec<usize> = self.journal().slots.drain(..).map(|slot| slot as usize).collect();
        let withheld = updated.iter().filter(|entry| entry.1 == ActorDetail::Withheld).map(|entry| entry.0).collect();
        for (slot, detail, data) in updated {
            slots.push(slot);
            self.simulated.remove(&slot);
            self.simulated.extend((detail == ActorDetail::Simulated).then_some(slot));
            self.confirmed.actors.resize_with(self.confirmed.actors.len().max(slot + 1), ActorData::default);
            self.confirmed.actors[slot] = data;
        }
        let (rules, view) = (self.world.rules.compiled(), &mut self.world.state);
        // NET-13: the live magnitudes are computed again, and may read any actor that has changed.
        slots.extend(self.simulated.iter().filter(|_| view.is_partial(rules)));
        slots.sort_unstable();
        slots.dedup();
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
        EarlierView { slots: before, aliases: self.world.aliases.clone(), withheld }
    }

    /// NET-1: runs the pending requests again. A replay reports no events (NET-6).
    fn replay<'a>(&mut self, pending: impl Iterator<Item = (u32, &'a StampedRequest)>, clock: Time) {
        let world = &mut self.world;
        world.listen(Listen::Nothing);
        if world.state.is_partial(world.rules.compiled()) {
            for &slot in &self.simulated {
                let actor = world.state.actors[slot].id;
                world.sim().restore_live_magnitudes(actor);
            }
        }
        for (key, stamped) in pending {
            world.advance_until(stamped.stamp);
            // NET-2: a request stays pending even if the replay refuses it.
            stamped.run(world, RequestOrigin { client: self.client, key }).ok();
        }
        world.advance_until(clock);
        world.listen(Listen::Events);
    }

    /// NET-6: reports how the view differs from `before`, and says whether an owned actor was corrected (NET-9).
    fn report_difference(
        &mut self,
        before: &EarlierView,
        arriving: CueKind,
        unpredicted: &[Occurrence],
        owned: &[Actor],
    ) -> bool {
        self.journal().tidy();
        let (world, micros) = (&self.world, self.world.state.now);
        let replayed = world.work.journal.iter().flat_map(|journal| &journal.slots).map(|&slot| slot as usize);
        let only_replayed = replayed.filter(|slot| before.slots.binary_search_by_key(slot, |entry| entry.0).is_err());
        let reset = before.slots.iter().map(|(slot, old)| (*slot, old));
        let tell = &mut |actor, kind| self.events.push_back(Event { actor, kind, depth: 0, micros });
        let mut difference = Difference::new(world.rules.compiled(), micros, arriving, tell);
        (difference.aliases, difference.unpredicted) = ([&before.aliases, &world.aliases], unpredicted);
        let (nobody, mut corrected) = (ActorData::default(), false);
        for (slot, old) in reset.chain(only_replayed.map(|slot| (slot, &self.confirmed.actors[slot]))) {
            let new = &world.state.actors[slot];
            let is_withheld = before.withheld.binary_search(&slot).is_ok();
            difference.leaving = if is_withheld { EventKind::Withheld } else { EventKind::Despawned };
            difference.slot(old, new);
            for actor in [old.id, new.id].into_iter().filter(|actor| owned.contains(actor)) {
                let [old, new] = [old, new].map(|data| if data.id == actor { data } else { &nobody });
                corrected = corrected || (old.life != SlotState::Despawned && is_corrected(old, new));
            }
        }
        corrected
    }
}
