//! Keeps what one client has been told, so that an update holds only what has changed for it (NET-8, NET-13).

use crate::codec::{ActorDetail, Audience, Encoder};
use crate::id::*;
use crate::rules::CompiledRules;
use crate::sim::{Occurrence, OccurrenceKind};
use crate::state::{ActorData, SlotState};
use crate::world::World;
use gas_schema::Replication;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// NET-8: how many one-shots are kept for a client that has stopped confirming. Older ones never reach it.
const MOST_ONE_SHOTS: usize = 1 << 16;
/// How many other occurrences are kept. One that is lost costs the client only a cause, or a lasting handle.
const MOST_NOTES: usize = 1 << 12;

/// The actors that a client owns, and those that it is told of.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Scope {
    /// The list is sorted, for binary search.
    pub owned: Vec<Actor>,
    /// The other relevant actors, sorted, or `None` if all are.
    pub listed: Option<Vec<Actor>>,
}

impl Scope {
    pub fn owns(&self, actor: Actor) -> bool {
        self.owned.binary_search(&actor).is_ok()
    }

    fn includes(&self, actor: Actor) -> bool {
        self.listed.as_ref().is_none_or(|listed| listed.binary_search(&actor).is_ok() || self.owns(actor))
    }

    /// The slot of each relevant actor, or `None` if all are relevant.
    pub fn slots(&self) -> Option<impl Iterator<Item = usize> + '_> {
        Some(self.listed.as_ref()?.iter().chain(&self.owned).map(|actor| actor.slot()))
    }

    /// NET-7, NET-8: a client gets the whole state of its own and `full` actors, and an outline of the others.
    fn detail(&self, rules: &CompiledRules, data: &ActorData) -> ActorDetail {
        let is_full =
            data.archetype.is_some_and(|archetype| rules.archetype(archetype).replication == Replication::Full);
        match data.life {
            SlotState::Vacant => ActorDetail::Vacant,
            SlotState::Despawned => ActorDetail::Despawned,
            _ if self.owns(data.id) || (is_full && rules.predict_targets) => ActorDetail::Simulated,
            _ if is_full => ActorDetail::Full,
            _ => ActorDetail::Outline,
        }
    }
}

/// Each thing is labelled with the number of the first update that can hold it.
#[derive(Clone, Default)]
pub(super) struct Told {
    pub scope: Scope,
    /// The number of the client's last update. Each client has its own numbers, which give nothing away.
    pub last_update: u64,
    /// The label and the bytes of each slot as it was last told.
    slots: BTreeMap<usize, (u64, Vec<u8>)>,
    by_label: BTreeSet<(u64, usize)>,
    /// The slots that may differ from what was told.
    changed: BTreeSet<usize>,
    /// Whether `changed` is complete. If not, every relevant slot is looked at.
    knows_changes: bool,
    one_shots: VecDeque<(u64, Occurrence)>,
    notes: VecDeque<(u64, Occurrence)>,
}

impl Told {
    pub fn mark_all(&mut self) {
        self.knows_changes = false;
    }

    pub fn mark(&mut self, slot: usize) {
        if self.knows_changes {
            self.changed.insert(slot);
        }
    }

    /// Keeps an occurrence, if the client may know of it and has a use for it. None from before its first update is kept.
    pub fn note(&mut self, world: &World, occurrence: &Occurrence) {
        let (rules, actor) = (world.rules.compiled(), occurrence.actor);
        if self.last_update == 0 || !self.scope.includes(actor) {
            return;
        }
        let detail = || world.state.get(actor).map(|data| self.scope.detail(rules, data));
        let is_told = match occurrence.kind {
            OccurrenceKind::Added(..) | OccurrenceKind::Granted(..) => detail() == Some(ActorDetail::Simulated),
            OccurrenceKind::Ended(..) => matches!(detail(), Some(ActorDetail::Simulated | ActorDetail::Full)),
            OccurrenceKind::Changed(attribute, _) => !rules.attribute(attribute).is_withheld(self.scope.owns(actor)),
            OccurrenceKind::Cue(..) | OccurrenceKind::Notification(..) | OccurrenceKind::Launch(..) => true,
        };
        let (kept, most) = match occurrence.one_shot() {
            Some(_) => (&mut self.one_shots, MOST_ONE_SHOTS),
            None => (&mut self.notes, MOST_NOTES),
        };
        kept.extend(is_told.then_some((self.last_update + 1, *occurrence)));
        kept.drain(..kept.len().saturating_sub(most));
    }

    pub fn set_scope(&mut self, world: &World, scope: Scope) {
        let old = std::mem::replace(&mut self.scope, scope);
        // How much is told of every actor depends on what the client owns, and on whether it is limited.
        self.knows_changes &= old.owned == self.scope.owned && old.listed.is_some() == self.scope.listed.is_some();
        self.changed.extend(self.scope.listed.iter().flatten().filter(|&&it| !old.includes(it)).map(|it| it.slot()));
        let had: Vec<usize> = old.slots().map_or_else(|| self.slots.keys().copied().collect(), Iterator::collect);
        for (slot, data) in had.into_iter().filter_map(|slot| Some((slot, world.state.actors.get(slot)?))) {
            if !self.scope.includes(data.id) {
                // An actor that was despawned while it was relevant is told as despawned.
                let is_withheld = old.includes(data.id) && data.is_there();
                self.tell_absent(world, slot, if is_withheld { ActorDetail::Withheld } else { ActorDetail::Vacant });
            }
        }
    }

    fn tell_absent(&mut self, world: &World, slot: usize, detail: ActorDetail) {
        // The bytes of an absent actor are only its detail.
        if self.slots.get(&slot).is_some_and(|(_, bytes)| bytes.len() > 1) {
            let mut encoder = Encoder::bare(&world.rules);
            encoder.put(detail);
            self.tell(slot, &encoder.bytes);
        }
    }

    fn tell(&mut self, slot: usize, bytes: &[u8]) {
        let (label, told) = self.slots.entry(slot).or_default();
        if told != bytes {
            self.by_label.remove(&(*label, slot));
            *label = self.last_update + 1;
            self.by_label.insert((*label, slot));
            bytes.clone_into(told);
        }
    }

    /// Encodes the slots that may have changed, and gives the next update its number.
    pub fn start_update(&mut self, world: &World) -> u64 {
        let (rules, state) = (world.rules.compiled(), &world.state);
        let (mut changed, scope) = (std::mem::take(&mut self.changed), self.scope.clone());
        if !std::mem::replace(&mut self.knows_changes, true) {
            match scope.slots() {
                Some(slots) => changed.extend(slots),
                None => changed.extend(0..state.actors.len()),
            }
        }
        let mut encoder = Encoder::bare(&world.rules);
        let is_partial = scope.listed.is_some() || rules.withholds_attributes;
        encoder.audience = Some(Audience { owned: &scope.owned, is_partial });
        for slot in changed {
            match state.actors.get(slot).filter(|data| scope.includes(data.id)) {
                Some(data) => {
                    encoder.bytes.clear();
                    encoder.actor(state, data, scope.detail(rules, data));
                    self.tell(slot, &encoder.bytes);
                }
                None => self.tell_absent(world, slot, ActorDetail::Vacant),
            }
        }
        self.last_update += 1;
        self.last_update
    }

    /// The bytes of the slots that changed after an update, in slot order.
    pub fn slots_since(&self, update: u64) -> Vec<(usize, &[u8])> {
        let since = self.by_label.range((update + 1, 0)..);
        let mut slots: Vec<_> = since.map(|&(_, slot)| (slot, &self.slots[&slot].1[..])).collect();
        slots.sort_unstable_by_key(|entry| entry.0);
        slots
    }

    /// The occurrences that are not confirmed. Of the changes of an attribute that the view cannot predict, only the
    /// last gives a cause, so the others are left out.
    pub fn occurrences(&self, world: &World) -> Vec<&(u64, Occurrence)> {
        let (rules, mut later) = (world.rules.compiled(), BTreeSet::new());
        let is_simulated =
            |actor| world.state.get(actor).is_some_and(|it| self.scope.detail(rules, it) == ActorDetail::Simulated);
        let is_needed = |(_, it): &&(u64, Occurrence)| match it.kind {
            OccurrenceKind::Changed(attribute, _) => is_simulated(it.actor) || later.insert((it.actor, attribute)),
            _ => true,
        };
        let mut all: Vec<_> = self.notes.iter().rev().filter(is_needed).collect();
        all.reverse();
        all.extend(&self.one_shots);
        all
    }

    /// Drops the occurrences of the updates that the client has.
    pub fn forget_through(&mut self, update: u64) {
        for kept in [&mut self.one_shots, &mut self.notes] {
            kept.drain(..kept.partition_point(|&(label, _)| label <= update));
        }
    }
}
