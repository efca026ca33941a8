//! Tells whether a state is the first to have some fact, or some pair of facts, so that only those are played on.

use crate::flaws::suspects::{ActCause, Play};
use crate::random::{hash_of, mix};
use gas_schema::{ActorState, AttributeState, Micros};
use std::{collections::HashSet, mem::discriminant};

/// Pairs are made among no more than this many facts.
const MOST_PAIRED: usize = 24;

pub(super) enum Novelty {
    Fact,
    Pair,
}

#[derive(Default)]
pub(super) struct SeenFacts {
    facts: HashSet<u64>,
    pairs: HashSet<u64>,
}

impl SeenFacts {
    /// Notes the facts in which `play` differs from its `start`.
    pub fn note(&mut self, start: &Play, play: &Play) -> Option<Novelty> {
        let mut facts = Vec::new();
        for (actor, first) in play.state.actors.iter().zip(&start.state.actors) {
            let who = hash_of((actor.number, &actor.archetype));
            add_facts(actor, first, play.state.now, &mut |fact| facts.push(mix(who, fact)));
        }
        // A write that a bound cuts leaves the same state as one that just fits, but what follows may differ.
        for act in play.acts.iter().filter(|act| act.cause == ActCause::Queued) {
            let cut = act.changes.iter().filter(|it| it.is_base && it.new != it.old + it.asked);
            facts.extend(cut.map(|it| hash_of(("cut", &act.effect, &it.attribute))));
        }
        let new_facts = facts.iter().filter(|fact| self.facts.insert(**fact)).count();
        facts.truncate(MOST_PAIRED);
        let pairs =
            facts.iter().enumerate().flat_map(|(place, fact)| facts[..place].iter().map(move |other| fact ^ other));
        let new_pairs = pairs.filter(|pair| self.pairs.insert(*pair)).count();
        if new_facts > 0 { Some(Novelty::Fact) } else { (new_pairs > 0).then_some(Novelty::Pair) }
    }
}

fn add_facts(actor: &ActorState, first: &ActorState, now: Micros, add: &mut impl FnMut(u64)) {
    for (place, effect) in actor.effects.iter().enumerate() {
        let copies = actor.effects[..place].iter().filter(|it| it.spec.effect == effect.spec.effect).count();
        let has_aged =
            effect.expiry.zip(effect.duration).is_some_and(|(end, length)| end.0.saturating_sub(length.0) < now.0);
        let (stacks, spec) = ((usize::from(effect.count) + copies).min(3), &effect.spec);
        let amounts: Vec<_> =
            [spec.level].into_iter().chain(spec.carried.callers.iter().map(|it| it.1)).map(band).collect();
        add(hash_of((&spec.effect, effect.on, stacks, has_aged, amounts)));
    }
    for effect in first.effects.iter().filter(|it| actor.effects.iter().all(|own| own.spec.effect != it.spec.effect)) {
        add(hash_of(("lost", &effect.spec.effect)));
    }
    for run in &actor.running {
        let waits: Vec<_> = run.waits.iter().map(discriminant).collect();
        add(hash_of((&run.ability, waits, run.started < now, &run.targets)));
    }
    actor.tags.iter().filter(|it| it.loose > 0 && !first.tags.contains(it)).for_each(|it| add(hash_of(&it.tag)));
    actor.grants.iter().skip(first.grants.len()).for_each(|it| add(hash_of(("granted", &it.ability))));
    actor.launched.iter().take(1).for_each(|it| add(hash_of(("launched", &it.effect))));
    actor.inputs.iter().for_each(|input| add(hash_of(("down", input))));
    for (place, attribute) in actor.attributes.iter().enumerate() {
        let usual = first.attributes.get(place).filter(|it| it.name == attribute.name).map(|it| it.current);
        if usual != Some(attribute.current) {
            add(hash_of((&attribute.name.name, size(attribute, usual.unwrap_or(0.0)))));
        }
    }
}

/// The rough size of a value: its third of the way between its bounds, or else its distance from the usual one.
fn size(attribute: &AttributeState, usual: f32) -> (u32, bool) {
    let value = attribute.current;
    let size = match attribute.min.zip(attribute.max) {
        Some((min, max)) if max > min && attribute.modifiers == 0 => (3.0 * (value - min) / (max - min)).ceil() as u32,
        _ => band(value - usual),
    };
    (size, value > 0.0)
}

/// The sign and exponent of a value, so that each doubling is one band.
fn band(value: f32) -> u32 {
    value.to_bits() >> 23
}
