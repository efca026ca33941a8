//! TRACE-3: compares a world with plain data, in place. Every type is taken apart with no `..`, so that a new field
//! cannot go uncompared.

use super::World;
use super::visible::Inspector;
use crate::id::*;
use crate::num::Time;
use crate::state::{self, ActorData, EffectData, Life, RunData, Spec, State};
use gas_schema::{
    ActorState, AttributeState, Carried, EffectState, GrantState, Micros, Name, RunState, SpecState, Tag, TagState,
};

impl World {
    /// Whether [`Self::inspect`] would give exactly this, to the bit and to the case of each tag. It is several times
    /// as fast as asking.
    #[doc(hidden)]
    pub fn looks_like(&self, seen: &gas_schema::State) -> bool {
        Inspector { rules: self.rules.compiled(), state: &self.state }.is_like(seen)
    }
}

#[inline]
fn bits(ours: f32, seen: &f32) -> bool {
    ours.to_bits() == seen.to_bits()
}

#[inline]
fn pairwise<A, B>(ours: impl IntoIterator<Item = A>, seen: &[B], mut alike: impl FnMut(A, &B) -> bool) -> bool {
    let mut seen = seen.iter();
    ours.into_iter().all(|ours| seen.next().is_some_and(|seen| alike(ours, seen))) && seen.next().is_none()
}

#[inline]
fn optional<A, B>(ours: Option<A>, seen: &Option<B>, alike: impl FnMut(A, &B) -> bool) -> bool {
    pairwise(ours, seen.as_slice(), alike)
}

/// For a list that is seen sorted by name, and that we keep in another order.
#[inline]
fn as_sets<A, B, K: Ord>(ours: &[A], seen: &[B], key: impl Fn(&B) -> &K, alike: impl Fn(&A, &B) -> bool) -> bool {
    ours.len() == seen.len()
        && seen.is_sorted_by(|a, b| key(a) < key(b))
        && seen.iter().all(|seen| ours.iter().any(|ours| alike(ours, seen)))
}

impl Inspector<'_> {
    pub(crate) fn is_like(&self, seen: &gas_schema::State) -> bool {
        let gas_schema::State { now, experience, features, globals, actors } = seen;
        let (names, ours): (_, &State) = (&self.rules.names, self.state);
        let is_actor = |data: &ActorData, seen: &ActorState| self.is_actor(data, seen);
        let present = ours.actors.iter().filter(|data| data.life != Life::Vacant);
        ours.now == now.0
            && optional(ours.experience, experience, |ours, seen| names.experiences.is(ours, seen))
            && pairwise(&ours.features, features, |&ours, seen| names.features.is(ours, seen))
            && pairwise(&ours.globals, globals, |&ours, seen| self.rules.global_name(ours) == *seen)
            && if present.clone().is_sorted_by_key(|data| data.id) {
                pairwise(present, actors, is_actor)
            } else {
                pairwise(ours.in_spawn_order(), actors, is_actor)
            }
    }

    #[inline]
    fn is_tag(&self, ours: TagId, seen: &Tag) -> bool {
        let text = self.rules.tags.tags.get(ours.index()).map(Tag::as_str);
        text.is_some_and(|text| std::ptr::eq(text, seen.as_str()) || text == seen.as_str())
    }

    fn is_actor(&self, data: &ActorData, seen: &ActorState) -> bool {
        let ActorState {
            number,
            presence,
            archetype,
            draws,
            sets,
            attributes,
            tags,
            effects,
            cues,
            grants,
            running,
            montage,
            inputs,
            launched,
        } = seen;
        let (names, kit) = (&self.rules.names, data.kit());
        let is_count = |ours: &crate::tag::TagCount, TagState { tag, loose, count }: &TagState| {
            (ours.loose, ours.total()) == (*loose, *count) && self.is_tag(ours.tag, tag)
        };
        let is_grant = |ours: &state::GrantData, GrantState { ability, level, input, source, noted }: &GrantState| {
            names.abilities.is(ours.ability, ability)
                && bits(ours.level, level)
                && optional(ours.input, input, |ours, seen| self.is_tag(ours, seen))
                && (ours.source, ours.noted) == (*source, *noted)
        };
        (data.id.number(), data.life.presence(), data.draws) == (number.0, *presence, *draws)
            && optional(data.archetype, archetype, |ours, seen| names.archetypes.is(ours, seen))
            && pairwise(&data.sets, sets, |ours, (set, count)| names.sets.is(ours.0, set) && ours.1 == *count)
            && pairwise(data.present(), attributes, |(ours, _), seen| self.is_attribute(data, ours, seen))
            && as_sets(&data.tags, tags, |seen| &seen.tag, is_count)
            && pairwise(&data.effects, effects, |ours, seen| self.is_effect(data, ours, seen))
            && as_sets(
                &data.cues(self.rules),
                cues,
                |seen| &seen.0,
                |ours, (cue, count)| ours.1 == *count && self.is_tag(ours.0, cue),
            )
            && pairwise(&kit.grants, grants, is_grant)
            && pairwise(&kit.running, running, |ours, seen| self.is_run(data, ours, seen))
            && optional(kit.montage, montage, |ours, (name, end)| {
                names.montages.is(ours.name, name) && ours.end.due == end.0
            })
            && as_sets(&kit.inputs_down, inputs, |seen| seen, |&ours, seen| self.is_tag(ours, seen))
            && pairwise(&kit.launched, launched, |(_, ours), seen| self.is_spec(ours, seen))
    }

    #[inline]
    fn is_attribute(&self, data: &ActorData, attribute: AttributeId, seen: &AttributeState) -> bool {
        let AttributeState { name, base, current, min, max, modifiers } = seen;
        let (def, values) = (self.rules.attribute(attribute), data.attribute(attribute));
        self.rules.names.qualified.get(attribute.index()) == Some(name)
            && bits(values.base, base)
            && bits(values.current, current)
            && optional(def.min.as_ref().map(|_| values.min), min, bits)
            && optional(def.max.as_ref().map(|_| values.max), max, bits)
            && data.modifiers_on(attribute) == *modifiers
    }

    fn is_carried(&self, ours: &state::Carried, Carried { callers, tags, context }: &Carried) -> bool {
        let is_caller = |ours: &(CallerId, f32), (name, value): &(Name, f32)| {
            self.rules.names.callers.is(ours.0, name) && bits(ours.1, value)
        };
        ours.context == *context
            && as_sets(&ours.callers, callers, |seen| &seen.0, is_caller)
            && as_sets(&ours.tags, tags, |seen| seen, |&ours, seen| self.is_tag(ours, seen))
    }

    fn is_spec(&self, ours: &Spec, SpecState { effect, source, level, carried }: &SpecState) -> bool {
        self.rules.names.effects.is(ours.effect, effect)
            && ours.source.number() == source.0
            && bits(ours.level, level)
            && self.is_carried(ours.carried(), carried)
    }

    fn is_effect(&self, data: &ActorData, ours: &EffectData, seen: &EffectState) -> bool {
        let EffectState { spec, count, on, expiry, next_tick, duration, period, spent } = seen;
        let if_set = |length: Time, time: Time| (length != 0).then_some(Micros(time));
        self.is_spec(&ours.spec, spec)
            && (ours.count, ours.on) == (*count, *on)
            && (if_set(ours.duration, ours.expiry.due), if_set(ours.duration, ours.duration)) == (*expiry, *duration)
            && (if_set(ours.period, ours.tick.due), if_set(ours.period, ours.period)) == (*next_tick, *period)
            && pairwise(Self::spent(data, ours), spent, |ours, (place, spent)| ours.0 == *place && bits(ours.1, spent))
    }

    fn is_run(&self, data: &ActorData, ours: &RunData, seen: &RunState) -> bool {
        let RunState { ability, grant, started, targets, magnitude, carried, waits, holds } = seen;
        let is_wait = |ours: gas_schema::WaitState, seen: &gas_schema::WaitState| match (&ours, seen) {
            (gas_schema::WaitState::Event(ours), gas_schema::WaitState::Event(seen)) => ours.as_str() == seen.as_str(),
            (ours, seen) => ours == seen,
        };
        self.rules.names.abilities.is(ours.ability, ability)
            && (Self::grant_place(data, ours), ours.started) == (*grant, started.0)
            && pairwise(&ours.trigger.targets, targets, |ours, seen| ours.number() == seen.0)
            && bits(ours.trigger.magnitude, magnitude)
            && self.is_carried(&ours.trigger.carried, carried)
            && pairwise(self.waits(ours), waits, is_wait)
            && pairwise(self.holds(ours), holds, |ours, seen| ours == *seen)
    }
}
