//! The stored state of one actor: its attributes, tags and effects.

use super::{
    AbilityData, AttributeValues, LastingModifier, ModifierKinds, NO_ABILITIES, NetRole, Reference, Spec, TickCache,
    Timer, TimerSpeeds, clone_by_field,
};
use crate::id::*;
use crate::numbers::{self, NEVER, Time};
use crate::rules::{CompiledRules, StepChecks};
use crate::tag::TagCount;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SlotState {
    /// The slot holds no actor.
    Vacant,
    Simulated,
    /// NET-7: a view does not simulate the actor, so it stays as the last update gave it.
    Frozen,
    /// NET-8: the actor is frozen, and the view has no abilities of it, and only the effects that its client caused.
    Outline,
    /// SPEC-5: the actor is gone, and its values are kept while something refers to it.
    Despawned,
}

/// One attribute of one actor. One that the actor lacks is all zeros, so a read needs no test.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct AttributeData {
    pub current: f32,
    pub base: f32,
    /// ATTR-3: the current value as it was last reported.
    pub reported: f32,
    /// An absent bound is the largest number of its sign.
    pub min: f32,
    pub max: f32,
    /// The [`LastingModifier::sum`] of its last modifier, kept here so that a change of base need not read the list.
    pub modifier_sum: f32,
    pub present: bool,
    pub stale: bool,
    /// NET-13: whether this is a view that is not told the attribute.
    pub withheld: bool,
    pub modifier_kinds: ModifierKinds,
}

impl AttributeData {
    /// Gives the data of this attribute once it is detached. Its lasting modifiers stay (ATTR-6).
    pub fn absent(&self) -> Self {
        Self { modifier_sum: self.modifier_sum, modifier_kinds: self.modifier_kinds, ..Self::default() }
    }
}

/// A lasting effect on an actor. The fields that a tick reads come first and together, to save cache misses.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct EffectData {
    pub tick: Timer,
    /// The period as last computed, or 0 if the effect has none.
    pub period: Time,
    pub spec: Spec,
    pub count: u16,
    pub on: bool,
    /// ATTR-8: whether `absorb` used up one of its modifiers, so that STEP-1.1 removes the effect.
    pub spent: bool,
    /// STEP-4: how many times the effect has switched on or off in this step.
    pub switches: u8,
    pub serial: Serial,
    pub expiry: Timer,
    /// The duration as last computed, or 0 for an infinite effect.
    pub duration: Time,
}

impl EffectData {
    /// Makes an effect that is on, with one stack and no timers.
    #[inline]
    pub fn new(serial: Serial, spec: Spec) -> Self {
        let (expiry, tick) = (Timer::UNSET, Timer::UNSET);
        Self { expiry, tick, serial, spec, duration: 0, period: 0, count: 1, on: true, spent: false, switches: 0 }
    }

    #[inline]
    pub fn left(&self, now: Time) -> Option<Time> {
        (self.duration != 0).then(|| numbers::time_left(self.expiry.due, now))
    }

    #[inline]
    pub fn reference(&self, rules: &CompiledRules, owner: Actor) -> Option<Reference> {
        Reference::between(owner, self.spec.source, rules.effect(self.spec.effect).watches_source)
    }
}

/// One actor. The fields that a tick reads, up to `modifiers`, come first and together, to save cache misses.
#[repr(C)]
pub(crate) struct ActorData {
    pub id: Actor,
    pub next_check: Time,
    pub life: SlotState,
    // These three are at their defaults between steps.
    pub touched: bool,
    pub checks: StepChecks,
    pub budget_used: u32,
    pub speeds: Option<Box<TimerSpeeds>>,
    pub tick_cache: TickCache,
    /// The lasting effects, oldest first.
    pub effects: Vec<EffectData>,
    /// Every attribute of the rules, by id.
    pub attributes: Vec<AttributeData>,
    /// The lasting modifiers, sorted by attribute and then in AGG-1's order.
    pub modifiers: Vec<LastingModifier>,
    pub last_serial: Serial,
    /// The tags that the actor holds, sorted by id.
    pub tags: Vec<TagCount>,
    /// The ability state is boxed, since many actors have none.
    pub abilities: Option<Box<AbilityData>>,
    /// The actors that read this slot's actor live, sorted, each with its number of references.
    pub watchers: Vec<(Actor, u32)>,
    /// The attached sets and their counts, in the order declared.
    pub sets: Vec<(AttributeSetId, u32)>,
    pub draws: u64,
    /// NUM-4: the seed and the number of its random stream, if it has come from another world.
    pub own_stream: Option<Box<(u64, u64)>>,
    pub references: u32,
    pub archetype: Option<ArchetypeId>,
}

clone_by_field! {
    ActorData: id, attributes, life, archetype, effects, modifiers, tags, sets, abilities, last_serial, draws, own_stream, next_check, speeds, tick_cache, references, watchers, touched, checks, budget_used,
}

impl Default for ActorData {
    fn default() -> Self {
        Self {
            id: Actor::NOBODY,
            attributes: Vec::new(),
            life: SlotState::Vacant,
            archetype: None,
            effects: Vec::new(),
            modifiers: Vec::new(),
            tags: Vec::new(),
            sets: Vec::new(),
            abilities: None,
            last_serial: Serial::default(),
            draws: 0,
            own_stream: None,
            next_check: NEVER,
            speeds: None,
            tick_cache: TickCache::default(),
            references: 0,
            watchers: Vec::new(),
            touched: false,
            checks: StepChecks::NONE,
            budget_used: 0,
        }
    }
}

impl ActorData {
    /// NET-7: whether a view has the actor, and does not simulate it.
    pub fn is_frozen(&self) -> bool {
        matches!(self.life, SlotState::Frozen | SlotState::Outline)
    }

    /// Whether the actor has been spawned, and not despawned.
    pub fn is_there(&self) -> bool {
        self.life == SlotState::Simulated || self.is_frozen()
    }

    /// Copies all but the watchers, which belong to the slot.
    pub fn replace_by(&mut self, other: &Self) {
        let watchers = std::mem::take(&mut self.watchers);
        self.clone_from(other);
        self.watchers = watchers;
    }

    #[inline]
    pub fn held_tags(&self) -> &[TagCount] {
        &self.tags
    }

    /// TAG-2: counts a tag together with its children.
    pub fn tag_count(&self, rules: &CompiledRules, tag: TagId) -> u64 {
        let matching = self.tags.iter().filter(|count| rules.tags.matches(count.tag, tag));
        matching.map(|count| u64::from(count.total())).sum()
    }

    #[inline]
    pub fn attribute(&self, attribute: AttributeId) -> &AttributeData {
        &self.attributes[attribute.index()]
    }

    #[inline]
    pub fn attribute_mut(&mut self, attribute: AttributeId) -> &mut AttributeData {
        &mut self.attributes[attribute.index()]
    }

    /// The attributes that the actor has.
    pub fn present(&self) -> impl Iterator<Item = (AttributeId, &AttributeData)> + Clone {
        let all = self.attributes.iter().enumerate();
        all.filter(|(_, data)| data.present).map(|(index, data)| (AttributeId::new(index as u16), data))
    }

    /// What a snapshot or a contextual read sees of an attribute.
    #[inline]
    pub fn values(&self, attribute: AttributeId, role: NetRole) -> Option<(AttributeValues, &[LastingModifier])> {
        let &AttributeData { base, current, min, max, present, .. } = self.attribute(attribute);
        let frozen = role == NetRole::View && self.life != SlotState::Simulated;
        let (start, modifiers) = if frozen { (current, 0..0) } else { (base, self.modifier_range(attribute)) };
        present.then(|| (AttributeValues { base, current, start, min, max }, &self.modifiers[modifiers]))
    }

    #[inline]
    pub fn effect_place(&self, serial: Serial) -> Option<usize> {
        match self.effects.last() {
            Some(newest) if newest.serial == serial => Some(self.effects.len() - 1),
            _ => self.effects.binary_search_by_key(&serial, |effect| effect.serial).ok(),
        }
    }

    /// Whether the actor has an effect, a grant or a launch of this serial.
    pub fn has_made(&self, serial: Serial) -> bool {
        self.effect_place(serial).is_some()
            || self.kit().grant(serial).is_some()
            || self.kit().launch_place(serial).is_some()
    }

    /// Each cue that is on, with how many effects have it, by id.
    pub fn cues(&self, rules: &CompiledRules) -> Vec<(TagId, u32)> {
        let on = self.effects.iter().filter(|effect| effect.on && self.life != SlotState::Outline);
        let mut tags: Vec<TagId> = on.flat_map(|effect| &rules.effect(effect.spec.effect).cues).copied().collect();
        tags.sort_unstable();
        let counted = tags.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32));
        counted.chain(self.kit().replicated_cues.iter().copied()).collect()
    }

    #[inline]
    pub fn kit(&self) -> &AbilityData {
        self.abilities.as_deref().unwrap_or(&NO_ABILITIES)
    }

    pub fn kit_mut(&mut self) -> &mut AbilityData {
        self.abilities.get_or_insert_default()
    }

    pub fn references_made(&self, rules: &CompiledRules) -> Vec<Reference> {
        let by_effects = self.effects.iter().filter_map(|effect| effect.reference(rules, self.id));
        let by_runs = self.kit().running.iter().flat_map(|run| run.references(rules, self.id));
        let by_launches = self.kit().launched.iter().map(|launch| Reference::unwatched(launch.spec.source));
        by_effects.chain(by_runs).chain(by_launches).collect()
    }
}
