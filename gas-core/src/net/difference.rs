//! Compares an actor in the view before and after an update, for events (NET-6) and corrections (NET-9).

use crate::event::{Event, EventKind};
use crate::id::*;
use crate::rules::CompiledRules;
use crate::state::{ActorData, SlotState};
use gas_schema::{Context, CueKind};
use std::collections::{BTreeMap, VecDeque};

pub(super) struct ViewDifference<'a> {
    pub rules: &'a CompiledRules,
    pub events: &'a mut VecDeque<Event>,
    /// The kind to report for a new cue: `WhileActive` in the first update, and `Added` afterwards.
    pub arriving: CueKind,
}

impl ViewDifference<'_> {
    /// Reports the differences in one slot, which may now hold another actor.
    pub fn slot(&mut self, old: &ActorData, new: &ActorData) {
        if old.id == new.id {
            return self.actor(new.id, old, new);
        }
        let nobody = ActorData::default();
        self.actor(old.id, old, &nobody);
        self.actor(new.id, &nobody, new);
    }

    fn actor(&mut self, actor: Actor, old: &ActorData, new: &ActorData) {
        let mut tell = |kind| self.events.push_back(Event { actor, kind, depth: 0 });
        let is_there = |data: &ActorData| matches!(data.life, SlotState::Simulated | SlotState::Frozen);
        if is_there(new) && !is_there(old) {
            tell(EventKind::Spawned);
        }
        if is_there(new) {
            let sets = |data: &ActorData| data.sets.iter().map(|entry| entry.0).collect::<Vec<_>>();
            if old.sets != new.sets {
                only_in(&sets(old), &sets(new)).for_each(|set| tell(EventKind::Detached { set }));
                only_in(&sets(new), &sets(old)).for_each(|set| tell(EventKind::Attached { set }));
            }
            if old.tags != new.tags {
                let [was, is] = [old, new].map(|data| data.held_tags().collect::<Vec<_>>());
                only_in(&was, &is).for_each(|tag| tell(EventKind::TagChanged { tag, held: false }));
                only_in(&is, &was).for_each(|tag| tell(EventKind::TagChanged { tag, held: true }));
            }
        }
        for (attribute, is) in new.present() {
            if let Some(was) =
                old.attributes.get(attribute.index()).filter(|was| was.present && was.current != is.current)
            {
                tell(EventKind::AttributeChanged { attribute, old: was.current, new: is.current, cause: None });
            }
        }
        let mut cues: BTreeMap<TagId, i64> = BTreeMap::new();
        for (data, sign) in [(old, -1), (new, 1)] {
            data.cues(self.rules)
                .into_iter()
                .for_each(|(cue, count)| *cues.entry(cue).or_default() += sign * i64::from(count));
        }
        for (tag, change) in cues {
            let (kind, data) = if change < 0 { (CueKind::Removed, old) } else { (self.arriving, new) };
            let showing = data
                .effects
                .iter()
                .rfind(|effect| effect.on && self.rules.effect(effect.spec.effect).cues.contains(&tag));
            let context = showing.map_or(Context::default(), |effect| effect.spec.carried().context);
            (0..change.abs()).for_each(|_| tell(EventKind::Cue { tag, kind, magnitude: 0.0, context }));
        }
        let [was, is] = [old, new].map(|data| data.kit().montage.map(|montage| montage.name));
        if was != is {
            was.into_iter().for_each(|name| tell(EventKind::Montage { name, playing: false }));
            is.into_iter().for_each(|name| tell(EventKind::Montage { name, playing: true }));
        }
        if is_there(old) && !is_there(new) {
            tell(EventKind::Despawned);
        }
    }
}

fn only_in<'a, T: Copy + Ord>(these: &'a [T], not_those: &'a [T]) -> impl Iterator<Item = T> + 'a {
    these.iter().copied().filter(|item| not_those.binary_search(item).is_err())
}

/// NET-9: whether an owned actor was corrected. An actor that is not in the view is compared as an empty one.
pub(super) fn is_corrected(old: &ActorData, new: &ActorData) -> bool {
    fn values(data: &ActorData) -> impl Iterator<Item = (AttributeId, f32, f32)> {
        data.present().map(|(attribute, values)| (attribute, values.base, values.current))
    }
    fn tags(data: &ActorData) -> impl Iterator<Item = (TagId, u32)> {
        data.tags.iter().map(|count| (count.tag, count.total()))
    }
    fn tally<K: Ord>(items: impl Iterator<Item = (K, u16)>) -> BTreeMap<K, u64> {
        let mut totals = BTreeMap::new();
        items.for_each(|(key, count)| *totals.entry(key).or_default() += u64::from(count));
        totals
    }
    fn tallies_differ<K: Ord, I: Iterator<Item = (K, u16)> + Clone>([old, new]: [I; 2]) -> bool {
        !old.clone().eq(new.clone()) && tally(old) != tally(new)
    }
    !values(old).eq(values(new))
        || !tags(old).eq(tags(new))
        || tallies_differ([old, new].map(|data| data.effects.iter().map(|effect| (effect.spec.effect, effect.count))))
        || tallies_differ([old, new].map(|data| data.kit().running.iter().map(|run| (run.ability, 1))))
}
