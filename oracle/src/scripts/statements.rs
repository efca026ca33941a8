//! Runs the statements that act (STEP-2, ABIL-4). Each computes its arguments, then pays (STEP-3).

use super::{ExecutionOutput, ScriptFrame, ScriptRole};
use crate::abilities::EventPayload;
use crate::effects::{Immunity, scaled};
use crate::formulas::FormulaScope;
use crate::numbers::count;
use crate::specs::{Launch, add_tag, set_caller};
use crate::steps::{QueuedOperation, Step};
use crate::time;
use gas_schema::{Action, ActorNumber, Argument, Carried, CueKind, Happening, Name, RemoveCount, Side, Who};
use std::sync::Arc;

impl<'r> Step<'r> {
    /// Runs a statement that cannot halt the script.
    pub(super) fn plain_statement(&mut self, action: &'r Action, frame: &mut ScriptFrame<'_, 'r>) {
        let (scope, role) = (frame.scope(), frame.role);
        let (actor, context) = (scope.default_actor, scope.context());
        match (action, role) {
            (Action::Let(name, formula), _) => {
                let value = self.compute(formula, &scope);
                frame.variables.push((name.clone(), value));
            }
            (Action::Assign(name, assignment, formula), _) => {
                let value = self.compute(formula, &scope);
                self.assign(name, *assignment, value, frame);
            }
            (Action::Absorb(variable, name, formula), _) => {
                let mut left = self.compute(formula, &scope);
                if let (Some(attribute), true) = (self.rules.attribute(name), self.pay(actor, &name.name)) {
                    left = self.absorb(actor, attribute, left);
                }
                frame.variables.extend(variable.iter().map(|name| (name.clone(), left)));
            }
            (&Action::Output(ref attribute, operation, ref formula), ScriptRole::Execution { effect, name }) => {
                let magnitude = self.compute(formula, &scope);
                let magnitude = scaled(&self.world.non_finite, effect, operation, magnitude, scope.stacks);
                frame.outputs.push(ExecutionOutput { attribute, operation, magnitude });
                if let Some(attribute) = self.rules.attribute(attribute) {
                    let attribute = self.rules.attributes[attribute].name();
                    self.trace(actor, Happening::Output { execution: name.clone(), attribute, operation, magnitude });
                }
            }
            (Action::AddTag(tag), _) => frame.added_tags.push(tag.clone()),
            (Action::Notify(name, formula), _) => {
                let value = self.compute(formula, &scope);
                self.trace(actor, Happening::Notified { name: name.clone(), value, context });
            }
            (Action::Cue(tag), _) => {
                let cue = Happening::Cue { tag: tag.clone(), kind: CueKind::Executed, magnitude: 0.0, context };
                self.trace(actor, cue);
            }
            (Action::Activate(ability), _) => self.queue(actor, ability, QueuedOperation::Activate(ability)),
            (Action::Launch(effect, arguments), _) => self.launch(effect, arguments, role, &scope),
            (Action::Play(montage, seconds), ScriptRole::Ability { run, .. }) => {
                let length = time::interval(self.compute(seconds, &scope));
                self.play(run, montage, length);
            }
            (
                Action::Apply(_, who, _)
                | Action::Hold(_, who, _)
                | Action::Remove(_, who, _)
                | Action::Shift(_, who, _)
                | Action::Event(_, who, ..),
                _,
            ) => match (who, role) {
                // ABIL-4: the statement runs once for each target, with `target` meaning that actor.
                (Who::Target, ScriptRole::Ability { targets, .. }) => {
                    targets
                        .iter()
                        .for_each(|&target| self.act_on_actor(action, who, role, &FormulaScope { target, ..scope }));
                }
                _ => self.act_on_actor(action, who, role, &scope),
            },
            _ => {}
        }
    }

    /// Runs a statement aimed at one actor. An ability queues only `event`; hooks and executions queue them all.
    fn act_on_actor(&mut self, action: &'r Action, who: &Who, role: ScriptRole<'_>, scope: &FormulaScope<'_>) {
        let actor = scope.actor(who);
        match action {
            Action::Apply(name, _, arguments) | Action::Hold(name, _, arguments) => {
                let (source, level, carried) = self.spec_arguments(arguments, role, scope);
                let ScriptRole::Ability { run, ability, .. } = role else {
                    return self.queue_application(name, source, level, carried, actor);
                };
                let (Some(effect), true) = (self.rules.effect(name), self.pay(actor, name)) else { return };
                let spec = self.world.make_ability_spec(self.rules, ability, effect, source, level, carried);
                let outcome = self.apply_by_rule(Arc::new(spec), actor, Immunity::Heeded);
                // ABIL-5: `hold` records the stack that it added, so that the ability's end removes that stack.
                if let (Action::Hold(..), Some(run)) = (action, self.world.run_mut(run)) {
                    run.holds.extend(outcome.stack);
                }
            }
            Action::Remove(selector, _, counts) => {
                let (mut limit, mut stacks) = (usize::MAX, usize::MAX);
                for (kind, formula) in counts {
                    match kind {
                        RemoveCount::Limit => limit = count(self.compute(formula, scope)),
                        RemoveCount::Stacks => stacks = count(self.compute(formula, scope)),
                    }
                }
                match role {
                    ScriptRole::Ability { ability, .. } if self.pay(actor, &ability.name) => {
                        self.remove_selected(actor, selector, limit, stacks);
                    }
                    ScriptRole::Ability { .. } => {}
                    _ => self.queue(actor, &Name::default(), QueuedOperation::Remove { selector, limit, stacks }),
                }
            }
            Action::Shift(selector, _, seconds) => {
                let micros = time::rounded(self.compute(seconds, scope));
                match role {
                    ScriptRole::Ability { .. } if self.world[actor].is_simulated() => {
                        self.shift(actor, selector, micros)
                    }
                    ScriptRole::Ability { .. } => {}
                    _ => self.queue(actor, &Name::default(), QueuedOperation::Shift { selector, micros }),
                }
            }
            Action::Event(tag, _, magnitude, arguments) => {
                let magnitude = magnitude.as_ref().map_or(0.0, |magnitude| self.compute(magnitude, scope));
                let mut carried = Carried { context: scope.context(), ..Carried::default() };
                self.lay_over(arguments, &mut carried, scope);
                let targets = match (who, role) {
                    (Who::Source, ScriptRole::Ability { targets, .. }) => targets.to_vec(),
                    (Who::Source, _) => vec![scope.target],
                    _ => vec![scope.source],
                };
                let payload = EventPayload { targets, magnitude, carried };
                self.queue(actor, &Name::default(), QueuedOperation::Event(tag, payload));
            }
            _ => {}
        }
    }

    /// FX-6, ABIL-7: the script's role decides the source, level and carried values that a new spec inherits.
    fn spec_arguments(
        &mut self,
        arguments: &[Argument],
        role: ScriptRole<'_>,
        scope: &FormulaScope<'_>,
    ) -> (ActorNumber, f32, Carried) {
        let all = || scope.carried.cloned().unwrap_or_default();
        let (source, level, mut carried) = match role {
            ScriptRole::Hook => (scope.default_actor, 1.0, Carried { context: scope.context(), ..Carried::default() }),
            ScriptRole::Execution { .. } => (scope.source, scope.level, Carried { tags: Vec::new(), ..all() }),
            ScriptRole::Ability { .. } => (scope.source, scope.level, all()),
        };
        let level = self.lay_over(arguments, &mut carried, scope).unwrap_or(level);
        // FX-8: `from` names the source of the new spec, and changes nothing else.
        let named_source = arguments.iter().find_map(|argument| match argument {
            Argument::From(Side::Source) => Some(scope.source),
            Argument::From(Side::Target) => Some(scope.target),
            _ => None,
        });
        (named_source.unwrap_or(source), level, carried)
    }

    /// FX-6: arguments are computed in the order written, and replace inherited values. Returns the level, if any.
    fn lay_over(&mut self, arguments: &[Argument], carried: &mut Carried, scope: &FormulaScope<'_>) -> Option<f32> {
        let mut level = None;
        for argument in arguments {
            match argument {
                Argument::Level(formula) => level = Some(self.compute(formula, scope)),
                Argument::Caller(name, formula) => set_caller(carried, name, self.compute(formula, scope)),
                Argument::Tag(tag) => add_tag(carried, tag),
                Argument::From(_) => {}
            }
        }
        level
    }

    /// ABIL-10: `launch` makes the spec now, and keeps it until the host lands or drops it.
    fn launch(&mut self, name: &Name, arguments: &[Argument], role: ScriptRole<'_>, scope: &FormulaScope<'_>) {
        let ScriptRole::Ability { ability, targets, .. } = role else { return };
        let (owner, level, carried) = self.spec_arguments(arguments, role, scope);
        let (Some(effect), true) = (self.rules.effect(name), self.pay(owner, name)) else { return };
        let held = self.world[owner].launched.len();
        if let Err(reason) = self.check_limit(owner, held, self.rules.settings.max_launched, name) {
            return self.trace(owner, Happening::Refused { subject: name.clone(), reason });
        }
        let spec = self.world.make_ability_spec(self.rules, ability, effect, owner, level, carried);
        self.world[owner].launched.push(Launch { spec: Arc::new(spec), targets: targets.to_vec() });
        self.trace(owner, Happening::Launched { effect: name.clone() });
    }
}
