//! Computes current values, settles, writes bases, and attaches attribute sets (ATTR).

use super::aggregation::aggregate_current;
use super::formulas::{EvalSideEffects, FormulaScope};
use super::{OccurrenceKind, Simulation, StepChecks};
use crate::event::{EventKind, Subject, TraceKind};
use crate::id::*;
use crate::numbers;
use crate::rules::{Dependents, Expr};
use crate::state::{AttributeData, AttributeEditor};
use gas_schema::{Bound, Operation};
use std::cmp::Reverse;

impl Simulation<'_> {
    /// Computes a whole formula that has no variables.
    #[inline]
    pub(super) fn compute(&mut self, expr: &Expr, scope: &FormulaScope, subject: Subject) -> f32 {
        self.compute_with(expr, scope, &[], subject)
    }

    #[inline]
    pub(super) fn compute_with(&mut self, expr: &Expr, scope: &FormulaScope, locals: &[f32], subject: Subject) -> f32 {
        let mut side_effects = EvalSideEffects::default();
        let value = self.reader().formula(expr, scope, locals, &mut side_effects);
        self.apply_side_effects(scope.bare, side_effects, subject);
        value
    }

    /// Marks a current value for the next settle to recompute.
    pub(super) fn mark_stale(&mut self, actor: Actor, attribute: AttributeId) {
        let data = self.actor_mut(actor).attribute_mut(attribute);
        if data.present && !data.stale {
            data.stale = true;
            self.work.stale.push(Reverse((self.rules.attribute(attribute).rank, actor, attribute)));
        }
    }

    /// Changes a base or modifiers on an already touched actor. `edit` gives the first modifier index it changed.
    /// A value with no formula is updated at once with its stored bounds, since a change of bounds marks it stale.
    #[inline(always)]
    pub(super) fn reaggregate(
        &mut self,
        actor: Actor,
        attribute: AttributeId,
        edit: impl FnOnce(&mut AttributeEditor) -> usize,
    ) {
        let (def, is_observed) = (self.rules.attribute(attribute), self.is_observed());
        let mut modified = self.state.actors[actor.slot()].modified(attribute);
        let (changed, mut non_finite) = (edit(&mut modified), false);
        if def.needs_formula() || !modified.values.present {
            return self.mark_stale(actor, attribute);
        }
        let value = aggregate_current(&mut modified, changed, def, &mut non_finite);
        if non_finite {
            // The effect's other modifiers may yet make the value finite, so the settle decides on the warning.
            return self.mark_stale(actor, attribute);
        }
        let values = modified.values;
        let value = numbers::clamp(value, values.min, values.max);
        if std::mem::replace(&mut values.current, value) == value {
            return;
        }
        if !is_observed && def.post_change.ops.is_empty() {
            values.reported = value;
        } else {
            self.work.unreported.push(actor, attribute);
        }
        self.mark_dependents(actor, &def.dependents);
    }

    /// Marks `dependents` stale on `actor` and on its watchers, after something of `actor` changed.
    #[inline(always)]
    pub(super) fn mark_dependents(&mut self, actor: Actor, dependents: &Dependents) {
        for &attribute in &dependents.own {
            self.mark_stale(actor, attribute);
        }
        let can_matter =
            !dependents.others.is_empty() || self.rules.checks.has(StepChecks::UNTIL) || self.rules.has_rates;
        if can_matter && !self.actor(actor).watchers.is_empty() {
            self.notify_watchers(actor, dependents);
        }
    }

    fn notify_watchers(&mut self, actor: Actor, dependents: &Dependents) {
        for place in 0..self.actor(actor).watchers.len() {
            let (watcher, _) = self.actor(actor).watchers[place];
            if self.state.simulates(watcher) {
                self.flag(watcher, StepChecks::UNTIL);
                if self.rules.has_rates {
                    self.touch(watcher);
                }
                dependents.others.iter().for_each(|&attribute| self.mark_stale(watcher, attribute));
            }
        }
    }

    /// Brings every current value up to date. Lower ranks go first, so that each is computed from fresh ones.
    #[inline]
    pub(super) fn refresh(&mut self) {
        while let Some(Reverse((_, actor, attribute))) = self.work.stale.pop() {
            self.recompute(actor, attribute);
        }
    }

    /// ATTR-1: aggregates the base, passes the result through `pre_change`, and clamps it to the bounds.
    fn recompute(&mut self, actor: Actor, attribute: AttributeId) {
        let (def, subject) = (self.rules.attribute(attribute), Subject::Attribute(attribute));
        let range = self.actor(actor).modifier_range(attribute);
        let mut is_unknown = def.has_live_modifiers && self.follow_live_magnitudes(actor, range.clone());
        let (data, mut side_effects) = (self.actor_mut(actor), EvalSideEffects::default());
        let before = *data.attribute(attribute);
        let mut value =
            aggregate_current(&mut data.modified(attribute), range.start, def, &mut side_effects.non_finite);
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
        if !(self.work.stale.is_empty() && self.work.unreported.is_empty()) {
            self.refresh_and_report();
        }
    }

    fn refresh_and_report(&mut self) {
        if !self.work.stale.is_empty() {
            self.refresh();
        }
        if self.work.reporting {
            return;
        }
        while let Some((actor, attribute)) = self.work.unreported.pop() {
            self.report(actor, attribute);
        }
    }

    #[inline(always)]
    fn report(&mut self, actor: Actor, attribute: AttributeId) {
        let data = self.actor_mut(actor).attribute_mut(attribute);
        let (old, new) = (data.reported, data.current);
        if old == new {
            return;
        }
        data.reported = new;
        self.trace(actor, TraceKind::PreChange(attribute, new));
        let cause = self.work.causes.last().copied();
        self.emit(actor, EventKind::AttributeChanged { attribute, old, new, cause });
        self.note(actor, || OccurrenceKind::Changed(attribute, cause));
        let hook = &self.rules.attribute(attribute).post_change;
        if !hook.ops.is_empty() {
            self.work.reporting = true;
            self.nested(|sim| {
                sim.run_hook(hook, attribute, &FormulaScope { old, new, ..FormulaScope::of_owner(actor) })
            });
            self.work.reporting = false;
        }
    }

    /// ATTR-4: writes a base through its hooks and bounds, unless the actor lacks the attribute (ATTR-6).
    pub fn write_base(&mut self, actor: Actor, attribute: AttributeId, asked: f32) {
        let AttributeData { base: old, min, max, present, .. } = *self.actor(actor).attribute(attribute);
        if !present {
            return;
        }
        let def = self.rules.attribute(attribute);
        self.trace(actor, TraceKind::PreBaseChange(attribute, asked));
        let wanted = match def.pre_base_change.as_ref().filter(|_| !self.work.skips_hooks) {
            Some(hook) => self.compute(
                hook,
                &FormulaScope { new: asked, ..FormulaScope::of_owner(actor) },
                Subject::Attribute(attribute),
            ),
            None => asked,
        };
        let new = numbers::clamp(wanted, min, max);
        if new != wanted {
            let bound = if new > wanted { Bound::Min } else { Bound::Max };
            self.trace(actor, TraceKind::Clamped(attribute, bound, wanted, new));
        }
        if new != old {
            self.touch(actor);
            self.reaggregate(actor, attribute, |modified| {
                modified.values.base = new;
                modified.end()
            });
            self.mark_dependents(actor, &def.dependents);
            self.settle();
        }
        self.trace(actor, TraceKind::PostBaseChange(attribute, old, new));
        if !def.post_base_change.ops.is_empty() {
            let scope = FormulaScope { old, new, ..FormulaScope::of_owner(actor) };
            self.nested(|sim| sim.run_hook(&def.post_base_change, attribute, &scope));
        }
    }

    /// STEP-1.3: rewrites the lowest-ranked base that is outside its bounds, and says whether there was one.
    pub(super) fn rewrite_base_out_of_bounds(&mut self) -> bool {
        while let Some(Reverse((_, actor, attribute))) = self.work.out_of_bounds.pop() {
            let AttributeData { base, min, max, .. } = *self.actor(actor).attribute(attribute);
            if numbers::clamp(base, min, max) != base {
                self.write_base(actor, attribute, base);
                return true;
            }
        }
        false
    }

    /// ATTR-6: counts an attachment. The first stores the set's bases and computes its values without hooks.
    pub fn attach(&mut self, actor: Actor, set: AttributeSetId) {
        self.touch(actor);
        let sets = &mut self.actor_mut(actor).sets;
        match sets.binary_search_by_key(&set, |entry| entry.0) {
            Ok(place) => return sets[place].1 = sets[place].1.saturating_add(1),
            Err(place) => sets.insert(place, (set, 1)),
        }
        self.emit(actor, EventKind::Attached { set });
        let rules = self.rules;
        for attribute in rules.attributes_of(set) {
            let base = rules.attribute(attribute).base;
            let data = self.actor_mut(actor).attribute_mut(attribute);
            *data = AttributeData { base, present: true, ..data.absent() };
            self.mark_stale(actor, attribute);
            self.mark_dependents(actor, &rules.attribute(attribute).dependents);
        }
        self.refresh();
        for attribute in rules.attributes_of(set) {
            let data = self.actor_mut(actor).attribute_mut(attribute);
            data.reported = data.current;
        }
        self.settle();
    }

    /// ATTR-6: undoes one attachment. The last removes the set without hooks.
    pub fn detach(&mut self, actor: Actor, set: AttributeSetId) {
        self.touch(actor);
        let sets = &mut self.actor_mut(actor).sets;
        let Ok(place) = sets.binary_search_by_key(&set, |entry| entry.0) else { return };
        sets[place].1 -= 1;
        if sets[place].1 > 0 {
            return;
        }
        sets.remove(place);
        self.emit(actor, EventKind::Detached { set });
        let rules = self.rules;
        for attribute in rules.attributes_of(set) {
            let data = self.actor_mut(actor).attribute_mut(attribute);
            *data = data.absent();
        }
        rules
            .attributes_of(set)
            .for_each(|attribute| self.mark_dependents(actor, &rules.attribute(attribute).dependents));
        self.settle();
    }

    /// ATTR-8: takes `amount` out of an attribute's lasting `add` modifiers, and gives what is left of it.
    pub(super) fn absorb(&mut self, actor: Actor, attribute: AttributeId, mut amount: f32) -> f32 {
        if !self.actor(actor).attribute(attribute).present {
            return amount;
        }
        for index in self.actor(actor).modifier_range(attribute) {
            let mut modifier = self.actor(actor).modifiers[index];
            if !(amount > 0.0 && modifier.on && modifier.operation == Operation::Add && modifier.remaining() > 0.0) {
                continue;
            }
            let taken = numbers::min(modifier.remaining(), amount);
            if taken == modifier.remaining()
                && let Some(place) = self.actor(actor).effect_place(modifier.serial)
            {
                self.actor_mut(actor).effects[place].spent = true;
                self.flag(actor, StepChecks::SPENT);
            }
            amount -= taken;
            modifier.spent = self.finite(actor, modifier.spent + taken, Subject::Attribute(attribute));
            self.actor_mut(actor).modifiers[index] = modifier;
            self.trace(actor, TraceKind::Absorbed(attribute, modifier.effect, taken));
            self.mark_stale(actor, attribute);
        }
        self.settle();
        amount
    }
}
