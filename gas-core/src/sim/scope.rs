//! [`FormulaScope`] holds what the names in a formula mean, in each kind of rule.

use crate::event::{Signal, SpecTags};
use crate::id::*;
use crate::numbers::Time;
use crate::rules::ExecutionDef;
use crate::state::{Carried, NOTHING_CARRIED, Spec, Trigger};
use gas_schema::Side;

/// The actors and values that the names in a formula refer to.
#[derive(Clone, Copy)]
pub(super) struct FormulaScope<'a> {
    pub source: Actor,
    pub target: Actor,
    /// The actor that a bare name means.
    pub bare: Actor,
    pub level: f32,
    pub stacks: f32,
    pub magnitude: f32,
    pub old: f32,
    /// Formulas read this field as `new` or as `value`.
    pub new: f32,
    pub started: Time,
    pub carried: &'a Carried,
    pub spec: Option<&'a Spec>,
    pub execution: Option<&'a ExecutionDef>,
    /// The tags that join the spec's source tags here: an execution entry's (SPEC-4), or those of `add_tag` (SPEC-7).
    pub more_source_tags: &'a [TagId],
}

impl<'a> FormulaScope<'a> {
    #[inline]
    pub fn of_owner(owner: Actor) -> Self {
        Self {
            source: owner,
            target: owner,
            bare: owner,
            level: 1.0,
            stacks: 1.0,
            magnitude: 0.0,
            old: 0.0,
            new: 0.0,
            started: 0,
            carried: &NOTHING_CARRIED,
            spec: None,
            execution: None,
            more_source_tags: &[],
        }
    }

    #[inline]
    pub fn of_spec(spec: &'a Spec, target: Actor, count: u16) -> Self {
        let (source, level, stacks) = (spec.source, spec.level, f32::from(count));
        Self { source, level, stacks, carried: spec.carried(), spec: Some(spec), ..Self::of_owner(target) }
    }

    #[inline]
    pub fn of_ability(owner: Actor, level: f32, trigger: &'a Trigger, started: Time) -> Self {
        let target = trigger.targets.first().copied().unwrap_or(owner);
        Self {
            target,
            level,
            magnitude: trigger.magnitude,
            started,
            carried: &trigger.carried,
            ..Self::of_owner(owner)
        }
    }

    #[inline]
    pub fn side(&self, side: Side) -> Actor {
        match side {
            Side::Source => self.source,
            Side::Target => self.target,
        }
    }

    /// CUE-1: what a cue or a notification of a script carries.
    #[inline]
    pub fn signal(&self, value: f32) -> Signal {
        let extra = self.carried.tags.iter().chain(self.more_source_tags).copied();
        let tags = SpecTags::new(self.spec.map(|spec| spec.effect), extra);
        Signal { value, context: self.carried.context, source: self.source, tags }
    }

    /// The same scope for an ability that has only `targets`.
    pub fn with_targets(self, targets: &[Actor]) -> Self {
        Self { target: targets.first().copied().unwrap_or(self.bare), ..self }
    }
}
