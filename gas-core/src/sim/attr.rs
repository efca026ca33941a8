//! ATTR: current values, settling, and writing bases.

use super::agg::aggregate_current;
use super::eval::{Frame, Noise};
use super::{Checks, Sim};
use crate::event::{EventKind, Listen, Point, Subject};
use crate::id::*;
use crate::num;
use crate::rules::{Dependents, Expr};
use crate::state::{AttributeData, Modified};
use gas_schema::{Bound, Operation};
use std::cmp::Reverse;

impl Sim<'_> {
    /// Computes a whole formula that has no variables.
    #[inline]
    pub(super) fn compute(&mut self, expr: &Expr, frame: &Frame, subject: Subject) -> f32 {
        self.compute_with(expr, frame, &[], subject)
    }

    #[inline]
    pub(super) fn compute_with(&mut self, expr: &Expr, frame: &Frame, locals: &[f32], subject: Subject) -> f32 {
        let mut noise = Noise::default();
        let value = self.reader().formula(expr, frame, locals, &mut noise);
        self.absorb_noise(frame.bare, noise, subject);
        value
    }

    /// Has a current value recomputed by the next settle.
    pub(super) fn mark_stale(&mut self, actor: Actor, attribute: AttributeId) {
        let data = self.actor_mut(actor).attribute_mut(attribute);
        if data.present && !data.stale {
            data.stale = true;
            self.work.stale.push(Reverse((self.rules.attribute(attribute).rank, actor, attribute)));
        }
    }

    /// Changes an attribute's base or modifiers, on an actor that is touched. `edit` gives the place of the first
    /// modifier that it changed or moved. An attribute that needs no formula is brought up to date at once: its bounds
    /// stand, or whatever moves them marks it stale.
    #[inline(always)]
    pub(super) fn reaggregate(
        &mut self,
        actor: Actor,
        attribute: AttributeId,
        edit: impl FnOnce(&mut Modified) -> usize,
    ) {
        let def = self.rules.attribute(attribute);
        let mut modified = self.state.actors[actor.slot()].modified(attribute);
        let (changed, mut non_finite) = (edit(&mut modified), false);
        if def.needs_formula() || !modified.values.present {
            return self.mark_stale(actor, attribute);
        }
        let value = aggregate_current(&mut modified, changed, def, &mut non_finite);
        if non_finite {
            // The other modifiers of the same effect may yet bring it back.
            return self.mark_stale(actor, attribute);
        }
        let values = modified.values;
        let value = num::clamp(value, values.min, values.max);
        if std::mem::replace(&mut values.current, value) == value {
            return;
        }
        if self.work.listen == Listen::Nothing && def.post_change.ops.is_empty() {
            values.reported = value;
        } else {
            self.work.unreported.push(actor, attribute);
        }
        self.changed(actor, &def.dependents);
    }

    /// Tells all that reads something of `actor` that it changed.
    #[inline(always)]
    pub(super) fn changed(&mut self, actor: Actor, dependents: &Dependents) {
        for &attribute in &dependents.own {
            self.mark_stale(actor, attribute);
        }
        let can_matter = !dependents.others.is_empty() || self.rules.checks.has(Checks::UNTIL);
        if can_matter && !self.actor(actor).watchers.is_empty() {
            self.tell_watchers(actor, dependents);
        }
    }

    fn tell_watchers(&mut self, actor: Actor, dependents: &Dependents) {
        for place in 0..self.actor(actor).watchers.len() {
            let (watcher, _) = self.actor(actor).watchers[place];
            if self.state.simulates(watcher) {
                self.flag(watcher, Checks::UNTIL);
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

    /// ATTR-1
    fn recompute(&mut self, actor: Actor, attribute: AttributeId) {
        let (def, subject) = (self.rules.attribute(attribute), Subject::Attribute(attribute));
        let range = self.actor(actor).modifier_range(attribute);
        if def.has_live_modifiers {
            self.follow_live_magnitudes(actor, range.clone());
        }
        let (data, mut noise) = (self.actor_mut(actor), Noise::default());
        let before = *data.attribute(attribute);
        let mut value = aggregate_current(&mut data.modified(attribute), range.start, def, &mut noise.non_finite);
        let (mut min, mut max) = (f32::MIN, f32::MAX);
        if def.pre_change.is_some() || def.min.is_some() || def.max.is_some() {
            let (reader, frame) = (self.reader(), Frame { new: value, ..Frame::of_owner(actor) });
            let mut or = |expr: &Option<Expr>, absent| match expr {
                Some(expr) => reader.formula(expr, &frame, &[], &mut noise),
                None => absent,
            };
            (min, max) = (or(&def.min, min), or(&def.max, max));
            value = num::clamp(or(&def.pre_change, value), min, max);
            if num::clamp(before.base, min, max) != before.base {
                self.work.out_of_bounds.push(Reverse((def.rank, actor, attribute)));
            }
        }
        self.absorb_noise(actor, noise, subject);
        *self.actor_mut(actor).attribute_mut(attribute) =
            AttributeData { current: value, min, max, stale: false, ..before };
        self.touch(actor);
        if value != before.current {
            self.work.unreported.push(actor, attribute);
            self.changed(actor, &def.dependents);
        }
    }

    fn follow_live_magnitudes(&mut self, actor: Actor, range: std::ops::Range<usize>) {
        for index in range {
            let modifier = self.actor(actor).modifiers[index];
            let def = &self.rules.effect(modifier.effect).modifiers[usize::from(modifier.place)];
            if modifier.on
                && def.live
                && let Some(place) = self.actor(actor).effect_place(modifier.serial)
            {
                let magnitude = self.lasting_magnitude(actor, place, def);
                self.actor_mut(actor).modifiers[index].magnitude = magnitude;
            }
        }
    }

    /// ATTR-3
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
        self.trace(actor, Point::PreChange(attribute, new));
        self.emit(actor, EventKind::AttributeChanged { attribute, old, new, cause: self.work.causes.last().copied() });
        let hook = &self.rules.attribute(attribute).post_change;
        if !hook.ops.is_empty() {
            self.work.reporting = true;
            self.opened(|sim| sim.run_hook(hook, attribute, &Frame { old, new, ..Frame::of_owner(actor) }));
            self.work.reporting = false;
        }
    }

    /// ATTR-4. It does nothing on an attribute that the actor lacks (ATTR-6).
    pub fn write_base(&mut self, actor: Actor, attribute: AttributeId, asked: f32) {
        let AttributeData { base: old, min, max, present, .. } = *self.actor(actor).attribute(attribute);
        if !present {
            return;
        }
        let def = self.rules.attribute(attribute);
        self.trace(actor, Point::PreBaseChange(attribute, asked));
        let wanted = match &def.pre_base_change {
            Some(hook) => {
                self.compute(hook, &Frame { new: asked, ..Frame::of_owner(actor) }, Subject::Attribute(attribute))
            }
            None => asked,
        };
        let new = num::clamp(wanted, min, max);
        if new != wanted {
            let bound = if new > wanted { Bound::Min } else { Bound::Max };
            self.trace(actor, Point::Clamped(attribute, bound, wanted, new));
        }
        if new != old {
            self.touch(actor);
            self.reaggregate(actor, attribute, |modified| {
                modified.values.base = new;
                modified.end()
            });
            self.changed(actor, &def.dependents);
            self.settle();
        }
        self.trace(actor, Point::PostBaseChange(attribute, old, new));
        if !def.post_base_change.ops.is_empty() {
            let frame = Frame { old, new, ..Frame::of_owner(actor) };
            self.opened(|sim| sim.run_hook(&def.post_base_change, attribute, &frame));
        }
    }

    /// STEP-1.3
    pub(super) fn rewrite_base_out_of_bounds(&mut self) -> bool {
        while let Some(Reverse((_, actor, attribute))) = self.work.out_of_bounds.pop() {
            let AttributeData { base, min, max, .. } = *self.actor(actor).attribute(attribute);
            if num::clamp(base, min, max) != base {
                self.write_base(actor, attribute, base);
                return true;
            }
        }
        false
    }

    /// ATTR-6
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
            self.changed(actor, &rules.attribute(attribute).dependents);
        }
        self.refresh();
        for attribute in rules.attributes_of(set) {
            let data = self.actor_mut(actor).attribute_mut(attribute);
            data.reported = data.current;
        }
        self.settle();
    }

    /// ATTR-6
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
        rules.attributes_of(set).for_each(|attribute| self.changed(actor, &rules.attribute(attribute).dependents));
        self.settle();
    }

    /// ATTR-8: gives what is left of `amount`.
    pub(super) fn absorb(&mut self, actor: Actor, attribute: AttributeId, mut amount: f32) -> f32 {
        if !self.actor(actor).attribute(attribute).present {
            return amount;
        }
        for index in self.actor(actor).modifier_range(attribute) {
            let mut modifier = self.actor(actor).modifiers[index];
            if !(amount > 0.0 && modifier.on && modifier.operation == Operation::Add && modifier.counts() > 0.0) {
                continue;
            }
            let taken = num::min(modifier.counts(), amount);
            if taken == modifier.counts()
                && let Some(place) = self.actor(actor).effect_place(modifier.serial)
            {
                self.actor_mut(actor).effects[place].spent = true;
                self.flag(actor, Checks::SPENT);
            }
            amount -= taken;
            modifier.spent = self.finite(actor, modifier.spent + taken, Subject::Attribute(attribute));
            self.actor_mut(actor).modifiers[index] = modifier;
            self.trace(actor, Point::Absorbed(attribute, modifier.effect, taken));
            self.mark_stale(actor, attribute);
        }
        self.settle();
        amount
    }
}
