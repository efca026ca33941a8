//! Computes current values, and reports their changes (ATTR-1 to ATTR-3).

use super::aggregation::{Reaggregated, aggregate_current, reaggregate};
use super::formulas::EvalSideEffects;
use super::scope::FormulaScope;
use super::{OccurrenceKind, Simulation, StepWork};
use crate::event::{Cause, EventKind, Subject, TraceKind};
use crate::id::*;
use crate::numbers::{self, Time};
use crate::rules::{AttributeDef, CompiledScript, Dependents, Expr};
use crate::state::{ActorData, AttributeData, Spec};
use std::cmp::Reverse;

impl StepWork {
    /// ATTR-3: tells of a current value that differs from what was last reported, and gives the old and the new one.
    #[inline(always)]
    pub(super) fn report(
        &mut self,
        actor: Actor,
        attribute: AttributeId,
        values: &mut AttributeData,
        cause: Option<&Spec>,
        now: Time,
    ) -> (f32, f32) {
        let (old, new) = (std::mem::replace(&mut values.reported, values.current), values.current);
        self.trace(actor, TraceKind::PreChange(attribute, new), now);
        self.emit_with(
            actor,
            now,
            #[inline(always)]
            || EventKind::AttributeChanged { attribute, old, new, cause: cause.map(Cause::of) },
        );
        self.note(actor, now, || OccurrenceKind::Changed(attribute, cause.map(Cause::of)));
        (old, new)
    }
}

impl Simulation<'_> {
    /// Marks a current value for the next settle to recompute.
    #[inline(never)]
    pub(super) fn mark_stale(&mut self, actor: Actor, attribute: AttributeId) {
        let data = self.actor_mut(actor).attribute_mut(attribute);
        if data.present && !data.stale {
            data.stale = true;
            self.work.stale.push(Reverse((self.rules.attribute(attribute).rank, actor, attribute)));
        }
    }

    /// Follows `edit`, which changes an attribute's modifiers on a touched actor.
    #[inline(always)]
    pub(super) fn edit_modifiers(&mut self, actor: Actor, attribute: AttributeId, edit: impl FnOnce(&mut ActorData)) {
        let (def, data) = (self.rules.attribute(attribute), &mut self.state.actors[actor.slot()]);
        edit(data);
        let outcome = reaggregate(attribute, &mut data.attributes[attribute.index()], &data.modifiers, def);
        self.leave_for_settle(actor, attribute, def, outcome);
    }

    #[inline(always)]
    pub(super) fn leave_for_settle(
        &mut self,
        actor: Actor,
        attribute: AttributeId,
        def: &AttributeDef,
        outcome: Reaggregated,
    ) {
        match outcome {
            Reaggregated::Same => {}
            Reaggregated::Stale => self.mark_stale(actor, attribute),
            Reaggregated::Changed => {
                self.work.unreported.push(actor, attribute);
                self.mark_dependents(actor, &def.dependents);
            }
        }
    }

    /// Marks `dependents` stale on `actor` and on its watchers, after something of `actor` changed.
    #[inline(always)]
    pub(super) fn mark_dependents(&mut self, actor: Actor, dependents: &Dependents) {
        if dependents.need_marking {
            self.mark_each_dependent(actor, dependents);
        }
    }

    #[inline(never)]
    fn mark_each_dependent(&mut self, actor: Actor, dependents: &Dependents) {
        dependents.own.iter().for_each(|&attribute| self.mark_stale(actor, attribute));
        if dependents.others.is_empty() && !self.rules.follows_watched {
            return;
        }
        for place in 0..self.actor(actor).watchers.len() {
            let (watcher, _) = self.actor(actor).watchers[place];
            if self.state.simulates(watcher) {
                if self.rules.follows_watched {
                    self.touch(watcher);
                }
                dependents.others.iter().for_each(|&attribute| self.mark_stale(watcher, attribute));
            }
        }
    }

    /// Brings every current value up to date. Lower ranks go first, so that each is computed from fresh ones.
    #[inline(never)]
    pub(super) fn refresh(&mut self) {
        while let Some(Reverse((_, actor, attribute))) = self.work.stale.pop() {
            self.recompute(actor, attribute);
        }
    }

    /// ATTR-1: aggregates the base, passes the result through `pre_change`, and clamps it to the bounds.
    fn recompute(&mut self, actor: Actor, attribute: AttributeId) {
        let (def, subject) = (self.rules.attribute(attribute), Subject::Attribute(attribute));
        let mut is_unknown =
            def.has_live_modifiers && self.follow_live_magnitudes(actor, self.actor(actor).modifier_range(attribute));
        let (data, mut side_effects) = (self.actor_mut(actor), EvalSideEffects::default());
        data.add_up_modifiers(attribute);
        let before = *data.attribute(attribute);
        let mut value = aggregate_current(attribute, &before, &data.modifiers, def, &mut side_effects.non_finite);
        let (mut min, mut max) = (f32::MIN, f32::MAX);
        if def.pre_change.is_some() || def.min.is_some() || def.max.is_some() {
            let (reader, scope) = (self.reader(), FormulaScope { new: value, ..FormulaScope::of_owner(actor) });
            // NET-14: a view keeps what it cannot compute.
            let mut known = |expr: &Option<Expr>, absent| {
                let value = expr.as_ref().map_or(absent, |expr| reader.formula(expr, &scope, &[], &mut side_effects));
                (!std::mem::take(&mut side_effects.unknown)).then_some(value)
            };
            (min, max) = (known(&def.min, min).unwrap_or(before.min), known(&def.max, max).unwrap_or(before.max));
            let filtered = known(&def.pre_change, value);
            is_unknown |= filtered.is_none();
            value = filtered.unwrap_or(value);
            if numbers::clamp(before.base, min, max) != before.base {
                self.work.out_of_bounds.push(Reverse((def.rank, actor, attribute)));
            }
        }
        let value = numbers::clamp(if is_unknown { before.current } else { value }, min, max);
        self.apply_side_effects(actor, side_effects, subject);
        *self.actor_mut(actor).attribute_mut(attribute) =
            AttributeData { current: value, min, max, stale: false, ..before };
        self.touch(actor);
        if value != before.current {
            self.work.unreported.push(actor, attribute);
            self.mark_dependents(actor, &def.dependents);
        }
    }

    /// Computes the live magnitudes among some of an actor's modifiers, and says whether one is unknown (NET-14).
    fn follow_live_magnitudes(&mut self, actor: Actor, range: std::ops::Range<usize>) -> bool {
        let mut is_unknown = false;
        for index in range {
            let modifier = self.actor(actor).modifiers[index];
            if let Some(def) = self.rules.modifier(&modifier).filter(|def| modifier.on && def.live)
                && let Some(place) = self.actor(actor).effect_place(modifier.serial)
            {
                let mut side_effects = EvalSideEffects::default();
                let magnitude =
                    self.reader().magnitude(actor, &self.actor(actor).effects[place], def, &mut side_effects);
                self.apply_side_effects(actor, side_effects, Subject::Effect(modifier.effect));
                self.actor_mut(actor).modifiers[index].magnitude = magnitude;
                is_unknown |= side_effects.unknown;
            }
        }
        is_unknown
    }

    /// NET-13: computes the live magnitudes that an update left out, since they could give away what is withheld.
    pub fn restore_live_magnitudes(&mut self, actor: Actor) {
        self.follow_live_magnitudes(actor, 0..self.actor(actor).modifiers.len());
        self.actor_mut(actor).index_modifiers();
    }

    /// ATTR-3: brings every current value up to date, then reports the changes.
    #[inline(always)]
    pub(super) fn settle(&mut self) {
        if !self.work.stale.is_empty() {
            self.refresh();
        }
        while !self.work.reporting
            && let Some((actor, attribute)) = self.work.unreported.pop()
        {
            self.report(actor, attribute);
        }
    }

    #[inline(never)]
    fn report(&mut self, actor: Actor, attribute: AttributeId) {
        let values = self.state.actors[actor.slot()].attribute_mut(attribute);
        if values.reported != values.current {
            let change = self.work.report(actor, attribute, values, self.cause, self.state.now);
            let hook = &self.rules.attribute(attribute).post_change;
            if !hook.ops.is_empty() {
                self.work.reporting = true;
                self.run_change_hook(hook, actor, attribute, change);
                self.work.reporting = false;
            }
        }
    }

    #[inline(never)]
    pub(super) fn run_change_hook(
        &mut self,
        hook: &CompiledScript,
        actor: Actor,
        attribute: AttributeId,
        (old, new): (f32, f32),
    ) {
        self.nested(|sim| sim.run_hook(hook, attribute, &FormulaScope { old, new, ..FormulaScope::of_owner(actor) }));
    }
}
