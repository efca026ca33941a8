//! Holds the actors, values and variables that a formula can name in a hook, an effect or an ability.

use crate::abilities::EventPayload;
use crate::numbers::NonFiniteFlag;
use crate::specs::AppliedSpec;
use gas_schema::{ActorNumber, Carried, Context, ExecutionUse, Micros, Name, Tag, Who};

pub(crate) type Variable = (Name, f32);

/// A later variable hides an earlier variable of the same name.
pub(crate) type Variables = Vec<Variable>;

/// NUM-5: arguments are made finite, and a missing argument is 0.
pub(crate) fn bind(non_finite: &NonFiniteFlag, parameters: &[Name], arguments: &[f32]) -> Variables {
    let argument = |place: usize| arguments.get(place).map_or(0.0, |&argument| non_finite.make_finite(argument));
    parameters.iter().enumerate().map(|(place, name)| (name.clone(), argument(place))).collect()
}

/// A field that means nothing where the formula stands is never read, because the rules were checked.
#[derive(Clone, Copy)]
pub(crate) struct FormulaScope<'a> {
    /// A bare attribute name means this actor.
    pub default_actor: ActorNumber,
    pub source: ActorNumber,
    pub target: ActorNumber,
    pub level: f32,
    pub stacks: u16,
    pub magnitude: f32,
    pub value: f32,
    pub old: f32,
    pub new: f32,
    /// `elapsed` counts from this time, and is 0 before the ability starts.
    pub started: Option<Micros>,
    pub carried: Option<&'a Carried>,
    pub applied: Option<&'a AppliedSpec>,
    /// SPEC-4: the running execution entry supplies scoped modifiers and extra source tags.
    pub execution: Option<&'a ExecutionUse>,
    /// SPEC-7: an execution's script added these tags for the execute hooks of its outputs.
    pub added_tags: &'a [Tag],
    /// SPEC-4: reads are contextual only in an execution's script.
    pub contextual: bool,
    pub variables: &'a [Variable],
}

impl<'a> FormulaScope<'a> {
    /// In a bound, or a hook with no spec, `source` and `target` both mean the owner.
    pub(crate) fn of_owner(owner: ActorNumber) -> Self {
        Self {
            default_actor: owner,
            source: owner,
            target: owner,
            level: 1.0,
            stacks: 1,
            magnitude: 0.0,
            value: 0.0,
            old: 0.0,
            new: 0.0,
            started: None,
            carried: None,
            applied: None,
            execution: None,
            added_tags: &[],
            contextual: false,
            variables: &[],
        }
    }

    /// In an effect or an execute hook, a bare name means the spec's target.
    pub(crate) fn of_effect(applied: &'a AppliedSpec, stacks: u16) -> Self {
        Self {
            source: applied.spec.source,
            level: applied.spec.level,
            stacks,
            carried: Some(&applied.spec.carried),
            applied: Some(applied),
            ..Self::of_owner(applied.target)
        }
    }

    /// In an ability, `target` means the first target, or the owner if there is none.
    pub(crate) fn of_ability(
        owner: ActorNumber,
        level: f32,
        payload: &'a EventPayload,
        started: Option<Micros>,
    ) -> Self {
        Self {
            target: payload.targets.first().copied().unwrap_or(owner),
            level,
            magnitude: payload.magnitude,
            started,
            carried: Some(&payload.carried),
            ..Self::of_owner(owner)
        }
    }

    pub(crate) fn actor(&self, who: &Who) -> ActorNumber {
        if *who == Who::Source { self.source } else { self.target }
    }

    /// SPEC-4: the tags of an execution entry join the spec's source tags while its script runs.
    /// SPEC-7: the tags that the script added join them in the execute hooks.
    pub(crate) fn source_tags(&self) -> impl Iterator<Item = &'a Tag> + Clone + use<'a> {
        let of_spec = self.applied.map_or(&[][..], |applied| &applied.spec.source_tags);
        of_spec.iter().chain(self.execution.map_or(&[][..], |execution| &execution.tags)).chain(self.added_tags)
    }

    /// Returns the context of the spec or ability, or an empty context.
    pub(crate) fn context(&self) -> Context {
        self.carried.map(|carried| carried.context).unwrap_or_default()
    }
}
