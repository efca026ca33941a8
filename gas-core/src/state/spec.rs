//! SPEC-1 to SPEC-3: what a spec holds.

use super::{Lasting, clone_by_field};
use crate::id::*;
use crate::rules::Compiled;
use gas_schema::{Context, Side};
use smallvec::SmallVec;
use std::sync::Arc;

/// The caller values, extra tags and context of a spec, an event or a running ability.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Carried {
    pub callers: SmallVec<[(CallerId, f32); 2]>,
    pub tags: SmallVec<[TagId; 8]>,
    pub context: Context,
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
        Self { callers: self.callers.clone(), tags: SmallVec::new(), context: self.context }
    }

    pub fn only_context(&self) -> Self {
        Self { context: self.context, ..Self::default() }
    }
}

/// SPEC-3: an attribute as it was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Snapshot {
    pub side: Side,
    pub attribute: AttributeId,
    /// Absent if the actor lacked it.
    pub values: Option<Values>,
    /// Its lasting modifiers, as a range of [`Payload::modifiers`].
    pub modifiers: (u32, u32),
}

/// What a contextual read needs of an attribute, but for its modifiers.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Values {
    pub base: f32,
    pub current: f32,
    /// What aggregation starts from: the base, or on a frozen actor the current value (NET-7).
    pub start: f32,
    pub min: f32,
    pub max: f32,
}

/// The parts of a spec that vary in size. Most specs have none.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Payload {
    pub carried: Carried,
    /// The source actor's tags when the spec was made.
    pub source_tags: Vec<TagId>,
    pub snapshots: Vec<Snapshot>,
    pub modifiers: Vec<Lasting>,
}

clone_by_field!(Payload: carried, source_tags, snapshots, modifiers);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Spec {
    pub effect: EffectId,
    pub source: Actor,
    pub level: f32,
    /// Never changed while shared, so clones of a world stay independent.
    pub payload: Option<Arc<Payload>>,
}

impl Spec {
    #[inline]
    pub fn carried(&self) -> &Carried {
        self.payload.as_ref().map_or(&NOTHING_CARRIED, |payload| &payload.carried)
    }

    /// SPEC-2
    #[inline]
    pub fn labels<'a>(&'a self, rules: &'a Compiled) -> impl Iterator<Item = TagId> + Clone + 'a {
        let def = rules.effect(self.effect);
        def.tags.iter().chain(&def.grants).chain(&self.carried().tags).copied()
    }

    /// SPEC-2, with the tags of an execution entry.
    pub fn source_tags<'a>(
        &'a self,
        rules: &'a Compiled,
        more: &'a [TagId],
    ) -> impl Iterator<Item = TagId> + Clone + 'a {
        let of_source = self.payload.as_ref().map_or(&[][..], |payload| &payload.source_tags);
        of_source.iter().chain(&rules.effect(self.effect).tags).chain(&self.carried().tags).chain(more).copied()
    }

    pub fn has_snapshot(&self, side: Side, attribute: AttributeId) -> bool {
        self.payload
            .iter()
            .flat_map(|payload| &payload.snapshots)
            .any(|each| each.side == side && each.attribute == attribute)
    }

    pub fn snapshot(&self, side: Side, attribute: AttributeId) -> Option<(Values, &[Lasting])> {
        let payload = self.payload.as_ref()?;
        let snapshot = payload.snapshots.iter().find(|each| each.side == side && each.attribute == attribute)?;
        let (first, end) = snapshot.modifiers;
        Some((snapshot.values?, &payload.modifiers[first as usize..end as usize]))
    }
}
