//! A spec and what it holds: caller values, tags, context and snapshots (SPEC-1 to SPEC-3).

use super::{LastingModifier, clone_by_field, copy_items};
use crate::id::*;
use crate::modifier::AddedModifier;
use crate::rules::{CompiledRules, Selection};
use gas_schema::{Context, Side};
use smallvec::SmallVec;
use std::sync::Arc;

/// The caller values, extra tags and context of a spec, an event or a running ability.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Carried {
    pub callers: SmallVec<[(CallerId, f32); 2]>,
    pub tags: SmallVec<[TagId; 8]>,
    pub context: Context,
}

impl Clone for Carried {
    #[inline]
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    #[inline]
    fn clone_from(&mut self, source: &Self) {
        copy_items(&mut self.callers, &source.callers);
        copy_items(&mut self.tags, &source.tags);
        self.context = source.context;
    }
}

pub(crate) static NOTHING_CARRIED: Carried = Carried {
    callers: SmallVec::new_const(),
    tags: SmallVec::new_const(),
    context: Context { causer: None, hit: None },
};

impl Carried {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.callers.is_empty() && self.tags.is_empty() && matches!(self.context, Context { causer: None, hit: None })
    }

    #[inline]
    pub fn caller(&self, wanted: CallerId) -> Option<f32> {
        self.callers.iter().find(|(caller, _)| *caller == wanted).map(|(_, value)| *value)
    }

    #[inline]
    pub fn set_caller(&mut self, caller: CallerId, value: f32) {
        match self.callers.iter_mut().find(|(known, _)| *known == caller) {
            Some(entry) => entry.1 = value,
            None => self.callers.push((caller, value)),
        }
    }

    pub fn add_tag(&mut self, tag: TagId) {
        if !self.tags.contains(&tag) {
            self.tags.push(tag);
        }
    }

    /// FX-6: what a chained effect inherits.
    pub fn without_tags(&self) -> Self {
        let mut inherited = self.only_context();
        copy_items(&mut inherited.callers, &self.callers);
        inherited
    }

    #[inline]
    pub fn only_context(&self) -> Self {
        Self { context: self.context, ..Self::default() }
    }
}

/// SPEC-3: an attribute as it was when the spec captured it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Snapshot {
    pub side: Side,
    pub attribute: AttributeId,
    /// The values are `None` if the actor lacked the attribute.
    pub values: Option<AttributeValues>,
    /// Its lasting modifiers, as a range of [`SpecPayload::modifiers`].
    pub modifiers: (u32, u32),
}

/// What a contextual read needs of an attribute, but for its modifiers.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct AttributeValues {
    pub base: f32,
    pub current: f32,
    /// What aggregation starts from: the base, or on a frozen actor the current value (NET-7).
    pub start: f32,
    pub min: f32,
    pub max: f32,
}

/// The parts of a spec that vary in size. Most specs have none.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct SpecPayload {
    pub carried: Carried,
    /// The source actor's tags when the spec was made.
    pub source_tags: Vec<TagId>,
    /// ABIL-12: the ability's `cooldown_tags` that the effect does not grant itself.
    pub cooldown_tags: SmallVec<[TagId; 4]>,
    pub snapshots: Vec<Snapshot>,
    pub modifiers: Vec<LastingModifier>,
    pub added: Vec<AddedModifier>,
}

clone_by_field!(SpecPayload: carried, source_tags, cooldown_tags, snapshots, modifiers, added);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spec {
    pub effect: EffectId,
    pub source: Actor,
    pub level: f32,
    /// The payload is never changed while it is shared, so clones of a world stay independent.
    pub payload: Option<Arc<SpecPayload>>,
}

impl Spec {
    #[inline]
    pub fn carried(&self) -> &Carried {
        self.payload.as_ref().map_or(&NOTHING_CARRIED, |payload| &payload.carried)
    }

    #[inline]
    pub fn cooldown_tags(&self) -> &[TagId] {
        self.payload.as_ref().map_or(&[], |payload| &payload.cooldown_tags)
    }

    #[inline]
    pub fn added_modifiers(&self) -> &[AddedModifier] {
        self.payload.as_ref().map_or(&[], |payload| &payload.added)
    }

    /// SPEC-8: each added modifier that lasts, with its place after the effect's own.
    pub fn lasting_added(&self, rules: &CompiledRules) -> impl Iterator<Item = (u16, AddedModifier)> + Clone {
        let def = rules.effect(self.effect);
        let added = if def.has_lasting_modifiers { self.added_modifiers() } else { &[] };
        (0..=u16::MAX).skip(def.modifiers.len()).zip(added.iter().copied())
    }

    /// TAG-2, ABIL-12: the tags that the effect grants while it is on.
    #[inline]
    pub fn granted_tags<'a>(&'a self, rules: &'a CompiledRules) -> impl Iterator<Item = TagId> + Clone + 'a {
        rules.effect(self.effect).grants.iter().chain(self.cooldown_tags()).copied()
    }

    /// SPEC-2: the labels are the effect's `tags` and `grants`, and the extra tags.
    #[inline]
    pub fn labels<'a>(&'a self, rules: &'a CompiledRules) -> [&'a [TagId]; 4] {
        let def = rules.effect(self.effect);
        [&def.tags, &def.grants, &self.carried().tags, self.cooldown_tags()]
    }

    /// SPEC-2: gives the spec's source tags, followed by `more`.
    #[inline]
    pub fn source_tags<'a>(&'a self, rules: &'a CompiledRules, more: &'a [TagId]) -> [&'a [TagId]; 4] {
        let of_source = self.payload.as_ref().map_or(&[][..], |payload| &payload.source_tags);
        [of_source, &rules.effect(self.effect).tags, &self.carried().tags, more]
    }

    pub fn is_selected_by(&self, rules: &CompiledRules, selection: &Selection) -> bool {
        match selection {
            Selection::Effect(effect) => self.effect == *effect,
            Selection::Labels(query) => rules.tags.passes(query, &self.labels(rules)),
        }
    }

    pub fn has_snapshot(&self, side: Side, attribute: AttributeId) -> bool {
        self.payload
            .iter()
            .flat_map(|payload| &payload.snapshots)
            .any(|each| each.side == side && each.attribute == attribute)
    }

    #[inline]
    pub fn snapshot(&self, side: Side, attribute: AttributeId) -> Option<(AttributeValues, &[LastingModifier])> {
        let payload = self.payload.as_ref()?;
        let snapshot = payload.snapshots.iter().find(|each| each.side == side && each.attribute == attribute)?;
        let (first, end) = snapshot.modifiers;
        Some((snapshot.values?, &payload.modifiers[first as usize..end as usize]))
    }
}
