//! What the place of a formula supplies.

use crate::abilities::Cause;
use crate::numbers::Sieve;
use crate::specs::Applied;
use gas_schema::{ActorNumber, Carried, Context, ExecutionUse, Micros, Name, Tag, Who};

pub(crate) type Variable = (Name, f32);

/// The variables in scope. A later one hides an earlier one of its name.
pub(crate) type Variables = Vec<Variable>;

/// NUM-5: arguments are made finite, and a missing one is 0.
pub(crate) fn bind(sieve: &Sieve, parameters: &[Name], arguments: &[f32]) -> Variables {
    let argument = |place: usize| arguments.get(place).map_or(0.0, |&argument| sieve.finite(argument));
    parameters.iter().enumerate().map(|(place, name)| (name.clone(), argument(place))).collect()
}

/// What a place does not supply is never read, since the rules were checked.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    /// The actor that a bare name means.
    pub bare: ActorNumber,
    pub source: ActorNumber,
    pub target: ActorNumber,
    pub level: f32,
    pub stacks: u16,
    pub magnitude: f32,
    pub value: f32,
    pub old: f32,
    pub new: f32,
    /// When the ability started, once it has.
    pub started: Option<Micros>,
    pub carried: Option<&'a Carried>,
    pub applied: Option<&'a Applied>,
    /// The execution entry whose script is running.
    pub execution: Option<&'a ExecutionUse>,
    /// SPEC-4
    pub contextual: bool,
    pub variables: &'a [Variable],
}

impl<'a> Scope<'a> {
    /// In a bound, or a hook with no spec: every actor is the owner.
    pub(crate) fn of_owner(owner: ActorNumber) -> Self {
        Self {
            bare: owner,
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
            contextual: false,
            variables: &[],
        }
    }

    /// In an effect, or an execute hook.
    pub(crate) fn of_effect(applied: &'a Applied, stacks: u16) -> Self {
        Self {
            source: applied.spec.source,
            level: applied.spec.level,
            stacks,
            carried: Some(&applied.spec.carried),
            applied: Some(applied),
            ..Self::of_owner(applied.target)
        }
    }

    /// In an ability: `target` is its first target, or the owner.
    pub(crate) fn of_ability(owner: ActorNumber, level: f32, cause: &'a Cause, started: Option<Micros>) -> Self {
        Self {
            target: cause.targets.first().copied().unwrap_or(owner),
            level,
            magnitude: cause.magnitude,
            started,
            carried: Some(&cause.carried),
            ..Self::of_owner(owner)
        }
    }

    pub(crate) fn actor(&self, who: &Who) -> ActorNumber {
        if *who == Who::Source { self.source } else { self.target }
    }

    /// SPEC-2, SPEC-4: the spec's source tags, with those of the execution entry while its script runs.
    pub(crate) fn source_tags(&self) -> impl Iterator<Item = &'a Tag> + Clone + use<'a> {
        let of_spec = self.applied.map_or(&[][..], |applied| &applied.spec.source_tags);
        of_spec.iter().chain(self.execution.map_or(&[][..], |execution| &execution.tags))
    }

    /// The context of the spec or ability, if there is one.
    pub(crate) fn context(&self) -> Context {
        self.carried.map(|carried| carried.context).unwrap_or_default()
    }
}
