//! The statements that act (STEP-2, ABIL-4). Each computes its arguments, then pays (STEP-3).

use super::{Frame, Home, Output};
use crate::abilities::Cause;
use crate::effects::{Immunity, scaled};
use crate::formulas::Scope;
use crate::numbers::count;
use crate::specs::{add_tag, set_caller};
use crate::steps::{Queued, Step};
use crate::time;
use gas_schema::{
    Action, ActorNumber, Argument, Assignment, AttributeName, Carried, CueKind, Happening, Name, RemoveCount, Who,
};

/// STEP-3
const DEEPEST_ASSIGNMENT: u32 = 16;

impl<'r> Step<'r> {
    /// A statement after which the script always goes on.
    pub(super) fn plain_statement(&mut self, action: &'r Action, frame: &mut Frame<'_, 'r>) {
        let (scope, home) = (frame.scope(), frame.home);
        let (actor, context) = (scope.bare, scope.context());
        match (action, home) {
            (Action::Let(name, formula), _) => {
                let value = self.compute(formula, &scope);
                frame.variables.push((name.clone(), value));
            }
            (Action::Assign(attribute, assignment, formula), _) => {
                let value = self.compute(formula, &scope);
                self.assign(actor, attribute, *assignment, value);
            }
            (Action::Absorb(variable, name, formula), _) => {
                let mut left = self.compute(formula, &scope);
                if let (Some(attribute), true) = (self.rules.attribute(name), self.pay(actor, &name.name)) {
                    left = self.absorb(actor, attribute, left);
                }
                frame.variables.extend(variable.iter().map(|name| (name.clone(), left)));
            }
            (&Action::Output(ref attribute, operation, ref formula), Home::Execution { effect, name }) => {
                let magnitude = self.compute(formula, &scope);
                let magnitude = scaled(&self.world.sieve, effect, operation, magnitude, scope.stacks);
                frame.outputs.push(Output { attribute, operation, magnitude });
                if let Some(attribute) = self.rules.attribute(attribute) {
                    let attribute = self.rules.attributes[attribute].name();
                    self.trace(actor, Happening::Output { execution: name.clone(), attribute, operation, magnitude });
                }
            }
            (Action::Notify(name, formula), _) => {
                let value = self.compute(formula, &scope);
                self.trace(actor, Happening::Notified { name: name.clone(), value, context });
            }
            (Action::Cue(tag), _) => {
                self.trace(
                    actor,
                    Happening::Cue { tag: tag.clone(), kind: CueKind::Executed, magnitude: 0.0, context },
                );
            }
            (Action::Activate(ability), _) => self.queue(actor, ability, Queued::Activate(ability)),
            (Action::Launch(effect, arguments), _) => self.launch(effect, arguments, home, &scope),
            (Action::Play(montage, seconds), Home::Ability { run, .. }) => {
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
            ) => match (who, home) {
                // ABIL-4: once for each target, with `target` meaning that one.
                (Who::Target, Home::Ability { targets, .. }) => {
                    targets.iter().for_each(|&target| self.aimed(action, who, home, &Scope { target, ..scope }));
                }
                _ => self.aimed(action, who, home, &scope),
            },
            _ => {}
        }
    }

    /// A statement aimed at one actor. In an ability all but `event` happen at once; elsewhere all are queued.
    fn aimed(&mut self, action: &'r Action, who: &Who, home: Home<'_>, scope: &Scope<'_>) {
        let aim = scope.actor(who);
        match action {
            Action::Apply(name, _, arguments) | Action::Hold(name, _, arguments) => {
                let (source, level, carried) = self.spec_terms(arguments, home, scope);
                let Home::Ability { run, .. } = home else {
                    return self.queue_application(name, source, level, carried, aim);
                };
                let (Some(effect), true) = (self.rules.effect(name), self.pay(aim, name)) else { return };
                let spec = self.world.make_spec(self.rules, effect, source, level, carried);
                let landed = self.apply_by_rule(spec, aim, Immunity::Heeded);
                // ABIL-5
                if let (Action::Hold(..), Some(run)) = (action, self.world.run_mut(run)) {
                    run.holds.extend(landed.stack);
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
                match home {
                    Home::Ability { name, .. } if self.pay(aim, name) => {
                        self.remove_selected(aim, selector, limit, stacks);
                    }
                    Home::Ability { .. } => {}
                    _ => self.queue(aim, &Name::default(), Queued::Remove { selector, limit, stacks }),
                }
            }
            Action::Shift(selector, _, seconds) => {
                let micros = time::rounded(self.compute(seconds, scope));
                match home {
                    Home::Ability { .. } if self.world[aim].is_simulated() => self.shift(aim, selector, micros),
                    Home::Ability { .. } => {}
                    _ => self.queue(aim, &Name::default(), Queued::Shift { selector, micros }),
                }
            }
            Action::Event(tag, _, magnitude, arguments) => {
                let magnitude = magnitude.as_ref().map_or(0.0, |magnitude| self.compute(magnitude, scope));
                let mut carried = Carried { context: scope.context(), ..Carried::default() };
                self.lay_over(arguments, &mut carried, scope);
                let targets = match (who, home) {
                    (Who::Source, Home::Ability { targets, .. }) => targets.to_vec(),
                    (Who::Source, _) => vec![scope.target],
                    _ => vec![scope.source],
                };
                self.queue(aim, &Name::default(), Queued::Event(tag, Cause { targets, magnitude, carried }));
            }
            _ => {}
        }
    }

    /// FX-6, ABIL-7: the source, the level and the rest of a spec that a script makes.
    fn spec_terms(&mut self, arguments: &[Argument], home: Home<'_>, scope: &Scope<'_>) -> (ActorNumber, f32, Carried) {
        let all = || scope.carried.cloned().unwrap_or_default();
        let (source, level, mut carried) = match home {
            Home::Hook => (scope.bare, 1.0, Carried { context: scope.context(), ..Carried::default() }),
            Home::Execution { .. } => (scope.source, scope.level, Carried { tags: Vec::new(), ..all() }),
            Home::Ability { .. } => (scope.source, scope.level, all()),
        };
        let level = self.lay_over(arguments, &mut carried, scope).unwrap_or(level);
        (source, level, carried)
    }

    /// FX-6: computes arguments in the order written and lays them over what is inherited. Gives the level, if any.
    fn lay_over(&mut self, arguments: &[Argument], carried: &mut Carried, scope: &Scope<'_>) -> Option<f32> {
        let mut level = None;
        for argument in arguments {
            match argument {
                Argument::Level(formula) => level = Some(self.compute(formula, scope)),
                Argument::Caller(name, formula) => set_caller(carried, name, self.compute(formula, scope)),
                Argument::Tag(tag) => add_tag(carried, tag),
            }
        }
        level
    }

    /// ABIL-10
    fn launch(&mut self, name: &Name, arguments: &[Argument], home: Home<'_>, scope: &Scope<'_>) {
        let (owner, level, carried) = self.spec_terms(arguments, home, scope);
        let (Some(effect), true) = (self.rules.effect(name), self.pay(owner, name)) else { return };
        if let Err(reason) = self.room(owner, self.world[owner].launched.len(), self.rules.settings.max_launched, name)
        {
            return self.trace(owner, Happening::Refused { subject: name.clone(), reason });
        }
        let spec = self.world.make_spec(self.rules, effect, owner, level, carried);
        self.world[owner].launched.push(spec);
        self.trace(owner, Happening::Launched { effect: name.clone() });
    }

    /// STEP-2. STEP-3: an assignment that is too deep is dropped before it pays.
    fn assign(&mut self, owner: ActorNumber, name: &AttributeName, assignment: Assignment, value: f32) {
        if self.assignments >= DEEPEST_ASSIGNMENT {
            return self.warn_of_runaway(owner, &name.name);
        }
        let (Some(attribute), true) = (self.rules.attribute(name), self.pay(owner, &name.name)) else { return };
        let Some(base) = self.world[owner].value(attribute).map(|value| value.base) else { return };
        let asked = match assignment {
            Assignment::Set => value,
            Assignment::Add => base + value,
            Assignment::Subtract => base - value,
        };
        self.assignments += 1;
        self.write_base(owner, attribute, self.world.sieve.finite(asked));
        self.assignments -= 1;
    }
}
