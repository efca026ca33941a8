//! The tables of compiled definitions, indexed by id.

use super::names::Names;
use super::*;
use crate::id::*;
use crate::modifier::LastingModifier;
use crate::tag::TagTree;
use gas_schema::Tag;
use std::ops::Range;

pub(crate) struct CompiledRules {
    pub names: Names,
    pub tags: TagTree,
    pub limits: Limits,
    pub predict_targets: bool,
    pub client_events: Vec<TagId>,
    pub curves: Vec<CurveDef>,
    pub selectors: Vec<Selection>,
    /// Each set's attributes.
    pub sets: Vec<Range<usize>>,
    pub attributes: Vec<AttributeDef>,
    pub executions: Vec<CompiledScript>,
    pub effects: Vec<EffectDef>,
    pub abilities: Vec<AbilityDef>,
    pub ability_sets: Vec<AbilitySetDef>,
    pub archetypes: Vec<ArchetypeDef>,
    pub features: Vec<FeatureDef>,
    pub experiences: Vec<ExperienceDef>,
    /// Each group's rows, in KIT-5's order.
    pub levels: Vec<Vec<(AttributeId, Vec<f32>)>>,
    pub ready: NotificationId,
    /// The attributes whose current value reads tags.
    pub tag_readers: Dependents,
    /// The items of STEP-1 that these rules can ever need.
    pub checks: StepChecks,
    /// The items of STEP-1 that gaining or losing each tag can make apply.
    pub checks_by_tag: Vec<StepChecks>,
    pub has_immunity: bool,
    pub has_blocks: bool,
    pub has_rates: bool,
    /// Whether an `until` or a rate may have to follow any change of an actor that it reads.
    pub follows_watched: bool,
    /// NET-13: whether any attribute is kept from some clients.
    pub withholds_attributes: bool,
    /// NET-12: whether a `held` ability is barred to clients, so that it matters who pressed an input.
    pub bars_held_ability: bool,
    /// Whether time alone can let a `held` ability pass ABIL-2.
    pub held_reads_time: bool,
}

macro_rules! lookups {
    ($($method:ident: $id:ty => $field:ident: $def:ty),+ $(,)?) => {
        impl CompiledRules {$(
            #[inline]
            pub fn $method(&self, id: $id) -> &$def {
                &self.$field[id.index()]
            }
        )+}
    };
}

lookups! {
    attribute: AttributeId => attributes: AttributeDef,
    effect: EffectId => effects: EffectDef,
    ability: AbilityId => abilities: AbilityDef,
    ability_set: AbilitySetId => ability_sets: AbilitySetDef,
    archetype: ArchetypeId => archetypes: ArchetypeDef,
}

impl CompiledRules {
    pub fn attributes_of(&self, set: AttributeSetId) -> impl Iterator<Item = AttributeId> + use<> {
        self.sets[set.index()].clone().map(|index| AttributeId::new(index as u16))
    }

    /// The definition of a lasting modifier, unless the host added it (SPEC-8).
    #[inline]
    pub fn modifier(&self, lasting: &LastingModifier) -> Option<&ModifierDef> {
        self.effect(lasting.effect).modifiers.get(usize::from(lasting.place))
    }

    pub fn tag_name(&self, tag: TagId) -> Tag {
        self.tags.tags.get(tag.index()).cloned().unwrap_or_else(|| "".into())
    }
}

/// The budget of an actor in one step (STEP-3), and the most that it can hold (STEP-5).
pub(crate) struct Limits {
    pub budget: u32,
    pub effects: usize,
    pub grants: usize,
    pub running: usize,
    pub launched: usize,
}
