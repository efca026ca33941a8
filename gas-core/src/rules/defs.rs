//! The definitions of checked rules, as the engine reads them.

use super::code::{Code, Expr, Selection};
use super::names::Names;
use super::{PlainDef, PlainTick};
use crate::id::*;
use crate::sim::Checks;
use crate::tag::{TagTree, Test};
use gas_schema::{
    Activation, AtLimit, Curve, Group, Instances, Net, OnResume, Operation, Overrides, Reductions, Replication, Side,
    StackDuration, StackExpiry, StackPeriod,
};
use std::ops::Range;

pub(crate) struct Compiled {
    pub names: Names,
    pub tags: TagTree,
    pub limits: Limits,
    pub predict_targets: bool,
    pub client_events: Vec<TagId>,
    pub curves: Vec<Curve>,
    pub selectors: Vec<Selection>,
    /// Each set's attributes.
    pub sets: Vec<Range<usize>>,
    pub attributes: Vec<AttributeDef>,
    pub executions: Vec<Code>,
    pub effects: Vec<EffectDef>,
    pub abilities: Vec<AbilityDef>,
    pub ability_sets: Vec<AbilitySetDef>,
    pub archetypes: Vec<ArchetypeDef>,
    pub features: Vec<Vec<(ArchetypeId, Vec<AbilitySetId>)>>,
    pub experiences: Vec<ExperienceDef>,
    /// Each group's rows, in KIT-5's order.
    pub levels: Vec<Vec<(AttributeId, Vec<f32>)>>,
    pub ready: NotificationId,
    /// The attributes whose current value reads tags.
    pub tag_readers: Dependents,
    /// The items of STEP-1 that these rules can ever need.
    pub checks: Checks,
    pub has_immunity: bool,
    /// Whether time alone can let a `held` ability pass ABIL-2.
    pub held_reads_time: bool,
}

macro_rules! lookups {
    ($($method:ident: $id:ty => $field:ident: $def:ty),+ $(,)?) => {
        impl Compiled {$(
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

impl Compiled {
    pub fn attributes_of(&self, set: AttributeSetId) -> impl Iterator<Item = AttributeId> + use<> {
        self.sets[set.index()].clone().map(|index| AttributeId::new(index as u16))
    }

    pub fn selects(&self, selection: &Selection, spec: &crate::state::Spec) -> bool {
        match selection {
            Selection::Effect(effect) => spec.effect == *effect,
            Selection::Labels(test) => self.tags.passes(test, &spec.labels(self)),
        }
    }
}

/// STEP-3 and STEP-5.
pub(crate) struct Limits {
    pub budget: u32,
    pub effects: usize,
    pub grants: usize,
    pub running: usize,
    pub launched: usize,
}

/// The attributes to bring up to date when something changes. Too many is harmless, since a value is pure.
#[derive(Default)]
pub(crate) struct Dependents {
    /// On the same actor.
    pub own: Vec<AttributeId>,
    /// On actors with an effect whose source it is.
    pub others: Vec<AttributeId>,
}

pub(crate) struct AttributeDef {
    pub base: f32,
    pub meta: bool,
    pub initial_only: bool,
    pub min: Option<Expr>,
    pub max: Option<Expr>,
    pub overrides: Overrides,
    pub reductions: Reductions,
    pub pre_change: Option<Expr>,
    pub pre_base_change: Option<Expr>,
    pub pre_execute: Option<Expr>,
    pub post_change: Code,
    pub post_base_change: Code,
    pub post_execute: Code,
    /// ATTR-2
    pub rank: u32,
    pub dependents: Dependents,
    /// One bit for each channel that a lasting or scoped modifier of it uses.
    pub channels: u16,
    pub has_live_modifiers: bool,
    pub has_conditional_modifiers: bool,
    /// Whether all its lasting modifiers are `add`s that count, in one channel.
    pub only_adds: bool,
}

impl AttributeDef {
    /// Whether its current value takes more than aggregating known magnitudes, and clamping.
    #[inline]
    pub fn needs_formula(&self) -> bool {
        self.has_live_modifiers || self.pre_change.is_some()
    }
}

pub(crate) struct ModifierDef {
    pub attribute: AttributeId,
    pub operation: Operation,
    pub channel: u8,
    pub magnitude: Expr,
    pub source_tags: Option<Test>,
    pub target_tags: Option<Test>,
    /// Whether its magnitude reads attributes or tags without `snapshot`.
    pub live: bool,
    /// AGG-6: whether its queries pass on no tags.
    pub counts_for_current: bool,
}

impl ModifierDef {
    pub fn is_conditional(&self) -> bool {
        self.source_tags.is_some() || self.target_tags.is_some()
    }
}

pub(crate) enum Lifespan {
    Instant,
    Infinite,
    Seconds(Expr),
}

pub(crate) struct PeriodDef {
    pub seconds: Expr,
    pub execute_on_apply: bool,
    pub on_resume: OnResume,
}

pub(crate) struct ExecutionDef {
    pub script: ExecutionId,
    pub scoped: Vec<(Side, ModifierDef)>,
    pub tags: Vec<TagId>,
}

pub(crate) struct StackingDef {
    pub by: Side,
    pub limit: Option<u16>,
    pub duration: StackDuration,
    pub period: StackPeriod,
    pub expiry: StackExpiry,
    pub at_limit: AtLimit,
    pub overflow: Vec<EffectId>,
    pub scale: bool,
}

pub(crate) struct EffectDef {
    pub lifespan: Lifespan,
    pub period: Option<PeriodDef>,
    pub modifiers: Vec<ModifierDef>,
    pub executions: Vec<ExecutionDef>,
    pub tags: Vec<TagId>,
    pub grants: Vec<TagId>,
    pub cues: Vec<TagId>,
    pub require: Option<Test>,
    pub ongoing: Option<Test>,
    pub remove_when: Option<Test>,
    pub removes: Option<Test>,
    pub immunity: Option<Test>,
    pub blocks: Option<Test>,
    pub condition: Option<Expr>,
    pub chance: Option<Expr>,
    pub net: Net,
    pub on_apply: Vec<EffectId>,
    pub on_expire: Vec<EffectId>,
    pub on_remove: Vec<EffectId>,
    pub abilities: Vec<GrantDef>,
    pub stacking: Option<StackingDef>,
    /// FX-1
    pub required_callers: Vec<CallerId>,
    /// SPEC-3
    pub source_snapshots: Vec<AttributeId>,
    pub target_snapshots: Vec<AttributeId>,
    /// Whether a lasting modifier follows its source.
    pub watches_source: bool,
    /// Whether anything tests its specs' source tags. If not, they need not be copied.
    pub reads_source_tags: bool,
    /// Whether it can be refused as `missing-input` or `requirements`.
    pub is_gated: bool,
    pub plain: Option<PlainDef>,
    pub plain_tick: Option<PlainTick>,
}

impl EffectDef {
    /// AGG-1
    #[inline]
    pub fn lasting_modifiers(&self) -> &[ModifierDef] {
        match (&self.lifespan, &self.period) {
            (Lifespan::Instant, _) | (_, Some(_)) => &[],
            _ => &self.modifiers,
        }
    }

    /// The count that STACK-2 scales by.
    #[inline]
    pub fn scale(&self, count: u16) -> u16 {
        if self.stacking.as_ref().is_some_and(|stacking| stacking.scale) { count } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GrantDef {
    pub ability: AbilityId,
    pub level: f32,
    pub input: Option<TagId>,
}

pub(crate) struct AbilityDef {
    pub tags: Vec<TagId>,
    pub grants: Vec<TagId>,
    pub require: Option<Test>,
    pub cancel_when: Option<Test>,
    pub on_tags: Option<Test>,
    pub cancels: Option<Test>,
    pub blocks: Option<Test>,
    pub condition: Option<Expr>,
    pub cost: Option<EffectId>,
    pub cooldown: Option<EffectId>,
    pub on_end: Vec<EffectId>,
    pub on_cancel: Vec<EffectId>,
    pub on_event: Option<TagId>,
    pub containers: Vec<(TagId, Vec<EffectId>)>,
    pub activation: Activation,
    pub instances: Instances,
    pub group: Group,
    pub net: Net,
    pub script: Code,
    /// Whether it can wait until something, which may read its target.
    pub waits_until: bool,
}

impl AbilityDef {
    /// ABIL-1
    pub fn is_passive(&self) -> bool {
        self.activation == Activation::Granted || self.on_event.is_some() || self.on_tags.is_some()
    }
}

pub(crate) struct AbilitySetDef {
    pub attributes: Vec<AttributeSetId>,
    pub effects: Vec<(EffectId, f32)>,
    pub abilities: Vec<GrantDef>,
}

pub(crate) struct ArchetypeDef {
    pub attributes: Vec<AttributeSetId>,
    pub tags: Vec<TagId>,
    pub ability_sets: Vec<AbilitySetId>,
    /// In KIT-5's order.
    pub values: Vec<(AttributeId, f32)>,
    pub replication: Replication,
}

pub(crate) struct ExperienceDef {
    pub actor: Option<ArchetypeId>,
    pub features: Vec<FeatureId>,
}
