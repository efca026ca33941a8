//! An actor's attributes, tags and effects.

use super::{AbilityData, Calm, Lasting, NO_ABILITIES, Reference, Role, Spec, Timer, Values, clone_by_field};
use crate::id::*;
use crate::num::{NEVER, Time};
use crate::rules::Compiled;
use crate::sim::Checks;
use crate::tag::TagCount;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Life {
    /// The slot holds no actor.
    Vacant,
    Simulated,
    /// NET-7
    Frozen,
    /// SPEC-5
    Despawned,
}

/// One attribute of one actor. One that the actor lacks is all zeros, so a read needs no test.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct AttributeData {
    pub current: f32,
    pub base: f32,
    /// ATTR-3
    pub reported: f32,
    /// An absent bound is the largest number of its sign.
    pub min: f32,
    pub max: f32,
    /// Where its part of [`ActorData::modifiers`] ends, which is where the next attribute's starts.
    pub modifiers_end: u32,
    pub present: bool,
    pub stale: bool,
}

impl AttributeData {
    /// As it is on an actor that lacks it. Its lasting modifiers stay (ATTR-6).
    pub fn absent(&self) -> Self {
        Self { modifiers_end: self.modifiers_end, ..Self::default() }
    }
}

/// What a tick reads comes first and together, since in a crowd each line of memory is a wait.
#[derive(Clone, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct EffectData {
    pub tick: Timer,
    /// The last computed; 0 for none.
    pub period: Time,
    pub spec: Spec,
    pub count: u16,
    pub on: bool,
    /// ATTR-8
    pub spent: bool,
    /// STEP-4: in this step.
    pub switches: u8,
    pub serial: Serial,
    pub expiry: Timer,
    /// The last computed; 0 for an infinite effect.
    pub duration: Time,
}

impl EffectData {
    /// One stack, on, with no timers.
    #[inline]
    pub fn new(serial: Serial, spec: Spec) -> Self {
        let (expiry, tick) = (Timer::UNSET, Timer::UNSET);
        Self { expiry, tick, serial, spec, duration: 0, period: 0, count: 1, on: true, spent: false, switches: 0 }
    }

    #[inline]
    pub fn left(&self, now: Time) -> Option<Time> {
        (self.duration != 0).then(|| self.expiry.due.saturating_sub(now))
    }

    #[inline]
    pub fn reference(&self, rules: &Compiled, owner: Actor) -> Option<Reference> {
        Reference::between(owner, self.spec.source, rules.effect(self.spec.effect).watches_source)
    }
}

/// Laid out as [`EffectData`] is: a tick reads as far as `modifiers`.
#[repr(C)]
pub(crate) struct ActorData {
    pub id: Actor,
    pub wake: Time,
    pub life: Life,
    // These three are at their defaults between steps.
    pub touched: bool,
    pub checks: Checks,
    pub budget_used: u32,
    pub calm: Calm,
    /// Oldest first.
    pub effects: Vec<EffectData>,
    /// Every attribute of the rules, by id.
    pub attributes: Vec<AttributeData>,
    /// By attribute, then in AGG-1's order.
    pub modifiers: Vec<Lasting>,
    pub last_serial: Serial,
    /// By id.
    pub tags: Vec<TagCount>,
    /// Apart, since many actors have none of it.
    pub abilities: Option<Box<AbilityData>>,
    /// Those that read this slot's actor live, sorted, and through how many references.
    pub watchers: Vec<(Actor, u32)>,
    /// The attached sets and their counts, in the order declared.
    pub sets: Vec<(AttributeSetId, u32)>,
    pub draws: u64,
    pub references: u32,
    pub archetype: Option<ArchetypeId>,
}

clone_by_field! {
    ActorData: id, attributes, life, archetype, effects, modifiers, tags, sets, abilities, last_serial, draws, wake,
    calm, references, watchers, touched, checks, budget_used,
}

impl Default for ActorData {
    fn default() -> Self {
        Self {
            id: Actor::NOBODY,
            attributes: Vec::new(),
            life: Life::Vacant,
            archetype: None,
            effects: Vec::new(),
            modifiers: Vec::new(),
            tags: Vec::new(),
            sets: Vec::new(),
            abilities: None,
            last_serial: Serial::default(),
            draws: 0,
            wake: NEVER,
            calm: Calm::default(),
            references: 0,
            watchers: Vec::new(),
            touched: false,
            checks: Checks::NONE,
            budget_used: 0,
        }
    }
}

/// Makes room for one more, by a quarter and not by doubling, since every actor pays for the slack.
#[inline(always)]
pub(crate) fn grow<T>(list: &mut Vec<T>) {
    #[cold]
    #[inline(never)]
    fn reserve<T>(list: &mut Vec<T>) {
        list.reserve_exact((list.len() / 4).max(5));
    }
    // After a loop the compiler knows that there is room, and builds the item where it goes.
    while list.len() == list.capacity() {
        reserve(list);
    }
}

/// As `Vec::remove`, with no call to move nothing when the newest goes.
#[inline]
pub(crate) fn remove<T>(list: &mut Vec<T>, place: usize) -> T {
    if place + 1 == list.len() { list.swap_remove(place) } else { list.remove(place) }
}

/// As [`remove`], for an item that owns no memory. It is not even read.
#[inline(always)]
pub(crate) fn discard<T>(list: &mut Vec<T>, place: usize) {
    #[inline(never)]
    fn close_up<T>(list: &mut Vec<T>, place: usize) {
        list.remove(place);
    }
    if place + 1 == list.len() { std::mem::forget(list.pop()) } else { close_up(list, place) }
}

impl ActorData {
    /// Copies all but the watchers, which belong to the slot.
    pub fn replace_by(&mut self, other: &Self) {
        let watchers = std::mem::take(&mut self.watchers);
        self.clone_from(other);
        self.watchers = watchers;
    }

    #[inline]
    pub fn held_tags(&self) -> impl Iterator<Item = TagId> + Clone + '_ {
        self.tags.iter().map(|count| count.tag)
    }

    /// TAG-2
    pub fn tag_count(&self, rules: &Compiled, tag: TagId) -> u64 {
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

    /// The attributes that it has.
    pub fn present(&self) -> impl Iterator<Item = (AttributeId, &AttributeData)> + Clone {
        let all = self.attributes.iter().enumerate();
        all.filter(|(_, data)| data.present).map(|(index, data)| (AttributeId::new(index as u16), data))
    }

    /// What a snapshot or a contextual read sees of an attribute.
    pub fn values(&self, attribute: AttributeId, role: Role) -> Option<(Values, &[Lasting])> {
        let &AttributeData { base, current, min, max, present, .. } = self.attribute(attribute);
        let frozen = role == Role::View && self.life != Life::Simulated;
        let (start, modifiers) = if frozen { (current, 0..0) } else { (base, self.modifier_range(attribute)) };
        present.then(|| (Values { base, current, start, min, max }, &self.modifiers[modifiers]))
    }

    #[inline]
    pub fn effect_place(&self, serial: Serial) -> Option<usize> {
        match self.effects.last() {
            Some(newest) if newest.serial == serial => Some(self.effects.len() - 1),
            _ => self.effects.binary_search_by_key(&serial, |effect| effect.serial).ok(),
        }
    }

    /// Each cue that is on, with how many effects have it, by id.
    pub fn cues(&self, rules: &Compiled) -> Vec<(TagId, u32)> {
        let on = self.effects.iter().filter(|effect| effect.on);
        let mut tags: Vec<TagId> = on.flat_map(|effect| &rules.effect(effect.spec.effect).cues).copied().collect();
        tags.sort_unstable();
        let counted = tags.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32));
        counted.chain(self.kit().told_cues.iter().copied()).collect()
    }

    #[inline]
    pub fn kit(&self) -> &AbilityData {
        self.abilities.as_deref().unwrap_or(&NO_ABILITIES)
    }

    pub fn kit_mut(&mut self) -> &mut AbilityData {
        self.abilities.get_or_insert_default()
    }

    pub fn references_made(&self, rules: &Compiled) -> Vec<Reference> {
        let by_effects = self.effects.iter().filter_map(|effect| effect.reference(rules, self.id));
        let by_runs = self.kit().running.iter().flat_map(|run| run.references(rules, self.id));
        let by_launches = self.kit().launched.iter().map(|(_, spec)| Reference::unwatched(spec.source));
        by_effects.chain(by_runs).chain(by_launches).collect()
    }
}
