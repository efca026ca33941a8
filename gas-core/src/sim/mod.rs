//! [`Simulation`] runs the steps of a world. Each submodule implements one part of the semantics.

mod abilities;
mod admission;
mod aggregation;
mod arrival;
mod attribute_sets;
mod attributes;
mod bases;
mod changes;
mod effects;
mod eligibility;
mod evaluator;
mod event_queue;
mod events;
mod execution;
mod formulas;
mod grants;
mod journal;
mod kits;
mod modifiers;
mod native;
mod new_rules;
mod scope;
mod scripts;
mod specs;
mod speeds;
mod stacking;
mod statements;
mod steps;
mod tags;
mod time;
mod waits;
mod work;

pub(crate) use aggregation::{Contribution, aggregate, strongest_reductions};
pub(crate) use effects::{Applied, AppliedBy};
pub(crate) use formulas::{EvalSideEffects, StateReader};
pub(crate) use journal::{Journal, Occurrence, OccurrenceKind};
pub(crate) use stacking::scaled;
pub(crate) use work::{PayloadPool, StepWork};

use crate::event::{EventKind, Subject, TraceKind};
use crate::id::Actor;
use crate::numbers;
use crate::rules::{CompiledRules, Expr, StepChecks};
use crate::state::{ActorData, Amount, NetRole, Spec, State, Timer, TimerKey};
use gas_schema::{Net, WarningKind};
use scope::FormulaScope;

/// A world in the middle of a step.
pub(crate) struct Simulation<'a> {
    pub rules: &'a CompiledRules,
    pub state: &'a mut State,
    pub work: &'a mut StepWork,
    /// The spec whose application, execution or removal is making the present changes.
    pub cause: Option<&'a Spec>,
}

impl Simulation<'_> {
    #[inline]
    pub fn reader(&self) -> StateReader<'_> {
        StateReader { rules: self.rules, state: self.state }
    }

    /// The same simulation, with `spec` as the cause of the changes that it makes.
    #[inline(always)]
    fn caused_by<'s>(&'s mut self, spec: &'s Spec) -> Simulation<'s> {
        Simulation { rules: self.rules, state: self.state, work: self.work, cause: Some(spec) }
    }

    /// Gives the data of an actor that is known to exist, without checking its handle.
    #[inline]
    pub fn actor(&self, actor: Actor) -> &ActorData {
        &self.state.actors[actor.slot()]
    }

    /// Whoever changes an actor must also [`Self::touch`] it.
    #[inline]
    fn actor_mut(&mut self, actor: Actor) -> &mut ActorData {
        &mut self.state.actors[actor.slot()]
    }

    /// NET-7: whether this is a view, and the rule is left to the server.
    #[inline]
    fn leaves_to_server(&self, net: Net) -> bool {
        net == Net::Server && self.state.role == NetRole::View
    }

    /// Makes a timer other than a tick, which takes this step's prediction key (NET-5).
    #[inline(always)]
    fn set_timer(&mut self, actor: Actor, due: numbers::Time) -> Timer {
        self.actor_mut(actor).tick_cache.limit_to(due);
        self.state.check_timers_by(actor, due);
        Timer { due, origin: self.work.origin }
    }

    #[inline(always)]
    fn timer_after(&mut self, actor: Actor, key: TimerKey, length: numbers::Time) -> Timer {
        let due = self.state.actors[actor.slot()].due_after(key, length, self.state.now);
        self.set_timer(actor, due)
    }

    /// Sets the expiry of the effect at `place` to what `change` makes of the amount that is left, unless that is `None`.
    fn change_expiry(&mut self, actor: Actor, place: usize, change: impl FnOnce(Amount) -> Option<Amount>) {
        let (now, data) = (self.state.now, self.actor_mut(actor));
        let (key, due) = (TimerKey::Expiry(data.effects[place].serial), data.effects[place].expiry.due);
        if let Some(left) = change(data.amount_left(key, due, now)) {
            let due = data.due_with(key, left, now);
            self.actor_mut(actor).effects[place].expiry = self.set_timer(actor, due);
        }
    }

    /// Schedules the next tick of the effect at `place`, `length` from now.
    fn tick_after(&mut self, actor: Actor, place: usize, length: numbers::Time) {
        let (now, origin, data) = (self.state.now, self.work.origin, self.actor_mut(actor));
        let tick = Timer { due: data.due_after(TimerKey::Tick(data.effects[place].serial), length, now), origin };
        data.set_tick(place, tick);
        self.state.check_timers_by(actor, tick.due);
    }

    #[inline(always)]
    fn emit(&mut self, actor: Actor, kind: EventKind) {
        self.work.emit(actor, kind, self.state.now);
    }

    #[inline(always)]
    fn trace(&mut self, actor: Actor, point: TraceKind) {
        self.work.trace(actor, point, self.state.now);
    }

    /// TRACE-1: runs `inside` one level deeper in the trace.
    #[inline(always)]
    fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.work.depth += 1;
        let result = inside(self);
        self.work.depth -= 1;
        result
    }

    #[cold]
    fn warn(&mut self, actor: Actor, kind: WarningKind, subject: Subject) {
        self.emit(actor, EventKind::Warning { kind, subject });
    }

    /// Computes a whole formula that has no variables.
    #[inline(always)]
    fn compute(&mut self, expr: &Expr, scope: &FormulaScope, subject: Subject) -> f32 {
        expr.at_level(scope.level).unwrap_or_else(|| self.compute_with(expr, scope, &[], subject))
    }

    #[inline(never)]
    fn compute_with(&mut self, expr: &Expr, scope: &FormulaScope, locals: &[f32], subject: Subject) -> f32 {
        let mut side_effects = EvalSideEffects::default();
        let value = self.reader().evaluate(expr, scope, locals, &mut side_effects);
        self.apply_side_effects(scope.bare, side_effects, subject);
        value
    }

    /// Applies the side effects of evaluating a formula: counts its draws, and raises NUM-2's warning.
    #[inline]
    pub fn apply_side_effects(&mut self, actor: Actor, side_effects: EvalSideEffects, subject: Subject) {
        if (side_effects.draws != 0) | side_effects.non_finite | side_effects.is_guess() {
            self.apply_some_side_effects(actor, side_effects, subject);
        }
    }

    #[cold]
    fn apply_some_side_effects(&mut self, actor: Actor, side_effects: EvalSideEffects, subject: Subject) {
        self.work.has_guessed |= side_effects.is_guess();
        if side_effects.draws != 0 {
            let data = self.actor_mut(actor);
            data.draws = data.draws.wrapping_add(side_effects.draws);
        }
        if side_effects.non_finite {
            self.warn(actor, WarningKind::NonFinite, subject);
        }
    }

    /// NUM-2: makes a value finite, and warns if it was a NaN or an infinity.
    #[inline]
    pub fn finite(&mut self, actor: Actor, value: f32, subject: Subject) -> f32 {
        let mut non_finite = false;
        let value = numbers::finite(value, &mut non_finite);
        if non_finite {
            self.warn(actor, WarningKind::NonFinite, subject);
        }
        value
    }
}
