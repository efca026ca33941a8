//! Runs the statements that act on `source` or `target`, at once or through the queue (STEP-2, ABIL-4).

use super::scope::FormulaScope;
use super::scripts::{ScriptOwner, ScriptRun};
use super::work::{QueuedAction, RemovalLimits};
use super::{AppliedBy, Simulation};
use crate::event::Subject;
use crate::id::*;
use crate::numbers;
use crate::rules::{ArgumentDef, Expr, TargetedOp};
use crate::state::{Carried, Spec, Targets, Trigger};
use gas_schema::{RemoveCount, Side};

/// What the arguments of a statement are laid over.
struct SpecInputs {
    source: Actor,
    level: f32,
    carried: Carried,
}

impl ScriptRun<'_> {
    /// FX-6: what a spec that the script makes inherits.
    fn inheritance(&self) -> SpecInputs {
        let scope = self.scope;
        let (source, level, carried) = match self.owner {
            ScriptOwner::Hook(_) => (scope.bare, 1.0, scope.carried.only_context()),
            ScriptOwner::Execution(..) => (scope.source, scope.level, scope.carried.without_tags()),
            ScriptOwner::Ability { .. } => (scope.source, scope.level, scope.carried.clone()),
        };
        SpecInputs { source, level, carried }
    }
}

impl Simulation<'_> {
    /// Charges `actor`'s budget, and says whether a rule may act on it. It must be simulated (SPEC-5, NET-7).
    pub(super) fn reaches(&mut self, actor: Actor, subject: Subject) -> bool {
        self.state.simulates(actor) && self.charge_budget(actor, subject)
    }

    pub(super) fn queue(&mut self, actor: Actor, subject: Subject, operation: impl FnOnce(&mut Self) -> QueuedAction) {
        if self.reaches(actor, subject) {
            let operation = operation(self);
            self.work.queue.push_back((actor, operation));
        }
    }

    /// ABIL-4: an ability's statement aimed at `target` runs once for each target. Any other statement runs once.
    #[inline(never)]
    pub(super) fn aim(&mut self, side: Side, targeted: &TargetedOp, script: ScriptRun, locals: &[f32]) {
        match (side, script.owner) {
            (Side::Target, ScriptOwner::Ability { targets, .. }) => {
                for &target in targets {
                    self.act_on(
                        side,
                        targeted,
                        ScriptRun { scope: &FormulaScope { target, ..*script.scope }, ..script },
                        locals,
                    );
                }
            }
            _ => self.act_on(side, targeted, script, locals),
        }
    }

    /// Runs a statement on one actor. Hooks and executions queue it (STEP-2), and abilities queue only events (ABIL-4).
    fn act_on(&mut self, side: Side, targeted: &TargetedOp, script: ScriptRun, locals: &[f32]) {
        let (scope, subject, actor) = (script.scope, script.subject(), script.scope.side(side));
        let at_once = matches!(script.owner, ScriptOwner::Ability { .. });
        let selectors = &self.rules.selectors;
        match targeted {
            TargetedOp::Apply(effect, arguments) | TargetedOp::Hold(effect, arguments) => {
                let Some(spec) = self.paid_spec(*effect, arguments, actor, script, locals) else { return };
                if !at_once {
                    return self.work.queue.push_back((actor, QueuedAction::Apply(spec)));
                }
                let applied = self.apply_by_rule(spec, actor, AppliedBy::Other);
                if let (TargetedOp::Hold(..), Some(handle)) = (targeted, applied.stack(actor)) {
                    self.hold(script, handle);
                }
            }
            TargetedOp::Remove(selector, counts) => {
                let removal = self.removal(counts, script, locals);
                if !at_once {
                    self.queue(actor, subject, |_| QueuedAction::Remove(*selector, removal));
                } else if self.reaches(actor, subject) {
                    self.remove_selected(actor, &selectors[selector.0], removal);
                }
            }
            TargetedOp::Shift(selector, seconds) => {
                let by = numbers::rounded_micros(self.compute_with(seconds, scope, locals, subject));
                if !at_once {
                    self.queue(actor, subject, |_| QueuedAction::Shift(*selector, by));
                } else if self.state.simulates(actor) {
                    self.shift_selected(actor, &selectors[selector.0], by);
                }
            }
            TargetedOp::Event(tag, magnitude, arguments) => {
                let magnitude = self.compute_with(magnitude, scope, locals, subject);
                let inherited = SpecInputs { carried: scope.carried.only_context(), ..script.inheritance() };
                let SpecInputs { carried, .. } = self.with_arguments(inherited, arguments, script, locals);
                let targets = match (side, script.owner) {
                    (Side::Source, ScriptOwner::Ability { targets, .. }) => Targets::from_slice(targets),
                    (Side::Source, _) => Targets::from_slice(&[scope.target]),
                    (Side::Target, _) => Targets::from_slice(&[scope.source]),
                };
                self.queue(actor, subject, |_| QueuedAction::Event(*tag, Trigger { targets, magnitude, carried }));
            }
        }
    }

    fn removal(&mut self, counts: &[(RemoveCount, Expr)], script: ScriptRun, locals: &[f32]) -> RemovalLimits {
        let mut removal = RemovalLimits::ALL;
        for (which, count) in counts {
            // NUM-1: the cast rounds down, and gives 0 below 1.
            let count = self.compute_with(count, script.scope, locals, script.subject()) as u32;
            match which {
                RemoveCount::Limit => removal.effects = count,
                RemoveCount::Stacks => removal.stacks = count,
            }
        }
        removal
    }

    /// The spec of an `apply`, `hold` or `launch`, if `payer` can pay for it.
    pub(super) fn paid_spec(
        &mut self,
        effect: EffectId,
        arguments: &[ArgumentDef],
        payer: Actor,
        script: ScriptRun,
        locals: &[f32],
    ) -> Option<Spec> {
        let SpecInputs { source, level, carried } =
            self.with_arguments(script.inheritance(), arguments, script, locals);
        self.reaches(payer, script.subject()).then(|| match script.owner {
            ScriptOwner::Ability { ability, .. } => self.make_ability_spec(ability, effect, source, level, &carried),
            ScriptOwner::Hook(_) | ScriptOwner::Execution(..) => self.make_spec(effect, source, level, &carried),
        })
    }

    fn with_arguments(
        &mut self,
        mut inputs: SpecInputs,
        arguments: &[ArgumentDef],
        script: ScriptRun,
        locals: &[f32],
    ) -> SpecInputs {
        for argument in arguments {
            let mut compute = |value| self.compute_with(value, script.scope, locals, script.subject());
            match argument {
                ArgumentDef::Level(value) => inputs.level = compute(value),
                ArgumentDef::Caller(caller, value) => inputs.carried.set_caller(*caller, compute(value)),
                ArgumentDef::Tag(tag) => inputs.carried.add_tag(*tag),
                ArgumentDef::From(side) => inputs.source = script.scope.side(*side),
            }
        }
        inputs
    }
}
