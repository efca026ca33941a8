//! Tells a listener how an actor differs from what it was, as after an update (NET-6) or an arrival.

use crate::aliases::{Aliases, NO_ALIASES};
use crate::event::{EventKind, Signal};
use crate::id::*;
use crate::numbers::Time;
use crate::rules::CompiledRules;
use crate::sim::{Occurrence, OccurrenceKind};
use crate::state::{ActorData, EffectData};
use gas_schema::CueKind;
use std::collections::BTreeMap;
use std::time::Duration;

pub(crate) struct Difference<'a> {
    rules: &'a CompiledRules,
    now: Time,
    tell: &'a mut dyn FnMut(Actor, EventKind),
    /// The kind to report for a cue that is on when its actor arrives.
    pub arriving: CueKind,
    /// The event for an actor that is no longer there.
    pub leaving: EventKind,
    /// The provisional handles of the old state, and of the new one.
    pub aliases: [&'a Aliases; 2],
    /// What the server did that the client had not predicted, by actor and then oldest first.
    pub unpredicted: &'a [Occurrence],
}

impl<'a> Difference<'a> {
    pub fn new(
        rules: &'a CompiledRules,
        now: Time,
        arriving: CueKind,
        tell: &'a mut dyn FnMut(Actor, EventKind),
    ) -> Self {
        Self { rules, now, tell, arriving, leaving: EventKind::Despawned, aliases: [&NO_ALIASES; 2], unpredicted: &[] }
    }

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
        if new.is_there() && !old.is_there() {
            (self.tell)(actor, EventKind::Spawned);
        }
        if new.is_there() {
            self.sets(old, new);
            self.tags(old, new);
            if old.time_scale() != new.time_scale() {
                (self.tell)(actor, EventKind::TimeScaleChanged { scale: new.time_scale() });
            }
        }
        self.effects(actor, old, new);
        self.values(actor, old, new);
        self.abilities(actor, old, new);
        self.cues(actor, old, new);
        let [was, is] = [old, new].map(|data| data.kit().montage.map(|montage| montage.name));
        if was != is {
            was.into_iter().for_each(|name| (self.tell)(actor, EventKind::Montage { name, playing: false }));
            is.into_iter().for_each(|name| (self.tell)(actor, EventKind::Montage { name, playing: true }));
        }
        if old.is_there() && !new.is_there() {
            (self.tell)(actor, self.leaving);
        }
    }

    /// A set whose attributes come to be told or withheld is detached and attached again (NET-13).
    fn sets(&mut self, old: &ActorData, new: &ActorData) {
        let rules = self.rules;
        let is_kept = |&set: &AttributeSetId| {
            [old, new].iter().all(|data| data.sets.iter().any(|entry| entry.0 == set))
                && rules.attributes_of(set).all(|it| old.attribute(it).present == new.attribute(it).present)
        };
        for set in old.sets.iter().map(|entry| entry.0).filter(|set| !is_kept(set)) {
            (self.tell)(new.id, EventKind::Detached { set });
        }
        for set in new.sets.iter().map(|entry| entry.0).filter(|set| !is_kept(set)) {
            (self.tell)(new.id, EventKind::Attached { set });
        }
    }

    fn tags(&mut self, old: &ActorData, new: &ActorData) {
        for (these, not_those, held) in [(old, new, false), (new, old, true)] {
            let is_missing = |tag: &TagId| not_those.tags.binary_search_by_key(tag, |count| count.tag).is_err();
            these
                .tags
                .iter()
                .map(|count| count.tag)
                .filter(is_missing)
                .for_each(|tag| (self.tell)(new.id, EventKind::TagChanged { tag, held }));
        }
    }

    fn values(&mut self, actor: Actor, old: &ActorData, new: &ActorData) {
        for (attribute, is) in new.present() {
            if let Some(was) =
                old.attributes.get(attribute.index()).filter(|was| was.present && was.current != is.current)
            {
                let cause = self.last_unpredicted(actor, |kind| match kind {
                    OccurrenceKind::Changed(changed, cause) if changed == attribute => Some(cause),
                    _ => None,
                });
                let (old, new, cause) = (was.current, is.current, cause.flatten());
                (self.tell)(actor, EventKind::AttributeChanged { attribute, old, new, cause });
            }
        }
    }

    fn last_unpredicted<T>(&self, actor: Actor, find: impl Fn(OccurrenceKind) -> Option<T>) -> Option<T> {
        let through = &self.unpredicted[..self.unpredicted.partition_point(|it| it.actor <= actor)];
        through.iter().rev().take_while(|it| it.actor == actor).find_map(|it| find(it.kind))
    }

    /// Pairs the old items with the new ones by the serial that the host is shown. Those that have gone come first.
    fn pairs<'d, T>(
        &self,
        actor: Actor,
        [old, new]: [&'d [T]; 2],
        serial: fn(&T) -> Serial,
    ) -> Vec<(Serial, Option<&'d T>, Option<&'d T>)> {
        let mut gone: BTreeMap<Serial, &T> =
            old.iter().map(|item| (self.aliases[0].shown(actor, serial(item)), item)).collect();
        let shown = new.iter().map(|item| (self.aliases[1].shown(actor, serial(item)), item));
        let present: Vec<_> = shown.map(|(shown, item)| (shown, gone.remove(&shown), Some(item))).collect();
        gone.into_iter().map(|(shown, item)| (shown, Some(item), None)).chain(present).collect()
    }

    fn effects(&mut self, actor: Actor, old: &ActorData, new: &ActorData) {
        for (serial, was, is) in self.pairs(actor, [&old.effects, &new.effects], |effect| effect.serial) {
            let handle = EffectHandle { actor, serial };
            match (was, is) {
                (was, Some(is)) => {
                    self.effect(handle, was.map(|was| (was, old.rate(was.serial))), is, new.rate(is.serial))
                }
                (Some(was), None) => {
                    let expired = was.expiry.due <= self.now;
                    (self.tell)(actor, EventKind::EffectRemoved { handle, effect: was.spec.effect, expired });
                }
                (None, None) => {}
            }
        }
    }

    fn effect(&mut self, handle: EffectHandle, old: Option<(&EffectData, f32)>, is: &EffectData, rate: f32) {
        let (effect, level, left) = (is.spec.effect, is.spec.level, is.left(self.now).map(Duration::from_micros));
        let EffectData { count, on, .. } = *is;
        let mut tell = |kind| (self.tell)(handle.actor, kind);
        let Some((was, old_rate)) = old else {
            tell(EventKind::EffectAdded { handle, effect, on, left, level });
            if count > 1 {
                tell(EventKind::EffectRestacked { handle, effect, count, left, level });
            }
            return;
        };
        if count < was.count {
            tell(EventKind::StacksLowered { handle, effect, count });
        }
        if count > was.count {
            tell(EventKind::EffectRestacked { handle, effect, count, left, level });
        } else if let Some(left) = left.filter(|_| rate == old_rate && was.expiry.due != is.expiry.due) {
            tell(EventKind::EffectShifted { handle, effect, left });
        }
        if rate != old_rate {
            tell(EventKind::EffectRateChanged { handle, effect, rate, left });
        }
        if on != was.on {
            tell(EventKind::EffectSwitched { handle, effect, on });
        }
        if level != was.spec.level {
            tell(EventKind::EffectLevelChanged { handle, effect, level });
        }
    }

    /// An ability ends before its grant goes, and starts after its grant comes, as on a server.
    fn abilities(&mut self, actor: Actor, old: &ActorData, new: &ActorData) {
        let running = changes([old, new].map(|data| data.kit().running.iter().map(|run| (run.ability, 1))));
        for &(ability, change) in &running {
            let ending = self.last_unpredicted(actor, |kind| match kind {
                OccurrenceKind::Ended(ended, cancelled) if ended == ability => Some(cancelled),
                _ => None,
            });
            (change..0)
                .for_each(|_| (self.tell)(actor, EventKind::Ended { ability, cancelled: ending.unwrap_or(true) }));
        }
        for (serial, was, is) in self.pairs(actor, [&old.kit().grants, &new.kit().grants], |grant| grant.serial) {
            let handle = GrantHandle { actor, serial };
            let event = match (was, is) {
                (Some(was), None) => EventKind::Revoked { handle, ability: was.ability },
                (None, Some(is)) => EventKind::Granted { handle, ability: is.ability, level: is.level },
                (Some(was), Some(is)) if was.level != is.level => {
                    EventKind::GrantLevelChanged { handle, ability: is.ability, level: is.level }
                }
                _ => continue,
            };
            (self.tell)(actor, event);
        }
        for (ability, change) in running {
            (0..change).for_each(|_| (self.tell)(actor, EventKind::Activated { ability }));
        }
    }

    fn cues(&mut self, actor: Actor, old: &ActorData, new: &ActorData) {
        let rules = self.rules;
        for (tag, change) in changes([old, new].map(|data| data.cues(rules).into_iter())) {
            let added = if old.is_there() { CueKind::Added } else { self.arriving };
            let (kind, data) = if change < 0 { (CueKind::Removed, old) } else { (added, new) };
            let showing =
                data.effects.iter().rfind(|effect| effect.on && rules.effect(effect.spec.effect).cues.contains(&tag));
            let signal = showing.map_or(Signal::of_actor(actor), |effect| Signal::of_spec(&effect.spec, 0.0));
            (0..change.abs()).for_each(|_| (self.tell)(actor, signal.cue(tag, kind)));
        }
    }
}

/// How much each key's total count has risen from the old list to the new one, if at all.
pub(crate) fn changes<K: Ord>([old, new]: [impl Iterator<Item = (K, u32)> + Clone; 2]) -> Vec<(K, i64)> {
    let mut totals = BTreeMap::new();
    if !old.clone().eq(new.clone()) {
        old.for_each(|(key, count)| *totals.entry(key).or_default() -= i64::from(count));
        new.for_each(|(key, count)| *totals.entry(key).or_default() += i64::from(count));
    }
    totals.into_iter().filter(|&(_, change)| change != 0).collect()
}
