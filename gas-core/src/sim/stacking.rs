//! Restacks effects, scales their magnitudes, and removes or expires their stacks (STACK).

use super::effects::RemovalCause;
use super::modifiers::Rescale;
use super::{Applied, Simulation};
use crate::event::EventKind;
use crate::id::*;
use crate::numbers::{self, Time};
use crate::rules::{EffectDef, StackingDef};
use crate::state::{EffectData, Spec, TimerKey, amount};
use gas_schema::{AtLimit, Operation, Refusal, Side, StackDuration, StackExpiry, StackKeep, StackPeriod};
use std::time::Duration;

/// STACK-2: scales a magnitude by the stack count, in the way that its operation combines.
#[inline(always)]
pub(crate) fn scaled(operation: Operation, magnitude: f32, count: u16, non_finite: &mut bool) -> f32 {
    if count <= 1 { magnitude } else { numbers::finite(several_times(operation, magnitude, count), non_finite) }
}

fn several_times(operation: Operation, magnitude: f32, count: u16) -> f32 {
    let count = f32::from(count);
    match operation {
        Operation::Add | Operation::AddFinal => magnitude * count,
        Operation::Multiply | Operation::Divide => (magnitude - 1.0) * count + 1.0,
        Operation::Compound => libm::powf(magnitude, count),
        Operation::Override => magnitude,
    }
}

/// Whether two lists without repeats have the same tags, in any order.
fn has_same_tags(a: &[TagId], b: &[TagId]) -> bool {
    a.len() == b.len() && a.iter().all(|tag| b.contains(tag))
}

impl Simulation<'_> {
    /// STACK-1: finds the target's effect of the same definition and, under `by = "source"`, the same source.
    #[inline]
    pub(super) fn stack_to_join<'d>(
        &self,
        def: &'d EffectDef,
        spec: &Spec,
        target: Actor,
    ) -> Option<(&'d StackingDef, usize)> {
        let stacking = def.stacking.as_ref()?;
        let joins = |effect: &EffectData| {
            effect.spec.effect == spec.effect
                && (stacking.by == Side::Target || effect.spec.source == spec.source)
                && has_same_tags(effect.spec.cooldown_tags(), spec.cooldown_tags())
        };
        Some((stacking, self.actor(target).effects.iter().position(joins)?))
    }

    /// STACK-3, STACK-4: replaces a stack's spec and updates its count and timers. At the limit, `at_limit` decides.
    #[inline(never)]
    pub(super) fn restack(
        &mut self,
        stacking: &StackingDef,
        place: usize,
        spec: &Spec,
        actor: Actor,
        duration: Time,
    ) -> Result<Applied, Refusal> {
        let def = self.rules.effect(spec.effect);
        let at_limit = stacking.limit.is_some_and(|limit| self.actor(actor).effects[place].count >= limit);
        if at_limit {
            self.chain(&stacking.overflow, spec, actor);
            if stacking.at_limit == AtLimit::Clear {
                self.remove_effect(actor, place, RemovalCause::Removed);
            }
            if stacking.at_limit != AtLimit::Refresh {
                return Err(Refusal::StackLimit);
            }
        }
        let period = self.period(def, spec, actor);
        let effect = &mut self.actor_mut(actor).effects[place];
        let added_stack = !at_limit && effect.count < u16::MAX;
        effect.count += u16::from(added_stack);
        (effect.duration, effect.period, effect.spent) = (duration, period, false);
        let (handle, count, on) = (EffectHandle { actor, serial: effect.serial }, effect.count, effect.on);
        if !effect.spec.added_modifiers().is_empty() {
            self.remove_added_modifiers(actor, handle.serial);
        }
        self.keep_spec(actor, place, stacking.keep, spec);
        if duration != 0 {
            let whole = amount(duration);
            self.change_expiry(actor, place, |left| match stacking.duration {
                StackDuration::Reset => Some(whole),
                StackDuration::Extend => Some(left + whole),
                StackDuration::Keep => None,
                StackDuration::Longest => (whole > left).then_some(whole),
            });
        }
        let restarts_period = period != 0 && stacking.period == StackPeriod::Reset;
        if restarts_period {
            self.tick_after(actor, place, period);
        }
        let effect = &self.actor(actor).effects[place];
        let (left, level) = (effect.left(self.state.now).map(Duration::from_micros), effect.spec.level);
        self.emit(actor, EventKind::EffectRestacked { handle, effect: spec.effect, count, left, level });
        self.pass_level_to_grants(actor, place);
        if on {
            self.fire_cues(actor, &stacking.cues, spec, f32::from(count));
        }
        self.rescale_modifiers(actor, place, Rescale::Restacked);
        self.settle();
        if on && restarts_period && def.period.as_ref().is_some_and(|period| period.execute_on_apply) {
            self.execute(def, &self.actor(actor).effects[place].spec.clone(), actor, count);
        }
        Ok(Applied::lasting(handle.serial, added_stack))
    }

    /// STACK-7: replaces a stack's spec with `new`, unless `keep` prefers the old one.
    fn keep_spec(&mut self, actor: Actor, place: usize, keep: StackKeep, new: &Spec) {
        let (rules, effect) = (self.rules, &mut self.actor_mut(actor).effects[place]);
        if keep == StackKeep::Oldest || (keep == StackKeep::HighestLevel && effect.spec.level > new.level) {
            return;
        }
        let old_reference = effect.reference(rules, actor);
        let replaced = std::mem::replace(&mut effect.spec, new.clone());
        effect.reference(rules, actor).into_iter().for_each(|reference| self.state.retain(reference));
        old_reference.into_iter().for_each(|reference| self.release_reference(reference));
        self.work.pool.recycle(replaced);
    }

    /// STACK-5: when an effect's time runs out, `expiry` removes it, drops one stack or only restarts the duration.
    pub(super) fn expire(&mut self, actor: Actor, place: usize) {
        let effect = &self.actor(actor).effects[place];
        let (key, duration) = (TimerKey::Expiry(effect.serial), effect.duration);
        match self.rules.effect(effect.spec.effect).stacking.as_ref().map(|stacking| stacking.expiry) {
            Some(StackExpiry::RemoveOne) if effect.count > 1 => self.remove_stacks(actor, place, 1),
            Some(StackExpiry::Refresh) => {}
            _ => return self.remove_effect(actor, place, RemovalCause::Expired),
        }
        let due = self.state.actors[actor.slot()].due_again(key, duration, self.state.now);
        self.actor_mut(actor).effects[place].expiry = self.set_timer(actor, due);
        self.report_rescheduled(actor, place);
    }

    /// STACK-6: lowers the count and leaves the timers alone, or removes the effect with its last stack.
    #[inline]
    pub fn remove_stacks(&mut self, actor: Actor, place: usize, stacks: u32) {
        match u16::try_from(stacks) {
            Ok(0) => {}
            Ok(stacks) if stacks < self.actor(actor).effects[place].count => self.lower_count(actor, place, stacks),
            _ => self.remove_effect(actor, place, RemovalCause::Removed),
        }
    }

    fn lower_count(&mut self, actor: Actor, place: usize, stacks: u16) {
        self.touch(actor);
        let effect = &mut self.actor_mut(actor).effects[place];
        effect.count -= stacks;
        let (handle, spec, count) = (EffectHandle { actor, serial: effect.serial }, effect.spec.clone(), effect.count);
        self.emit(actor, EventKind::StacksLowered { handle, effect: spec.effect, count });
        self.rescale_modifiers(actor, place, Rescale::StacksLowered);
        self.caused_by(&spec).settle();
    }

    /// The place of an effect that rules can act on.
    #[inline]
    pub fn find_effect(&self, handle: EffectHandle) -> Option<usize> {
        self.state.simulated(handle.actor)?.effect_place(handle.serial)
    }

    /// ABIL-5 and KIT-1: takes one stack for each handle, if its effect is still there.
    pub(super) fn remove_holds(&mut self, holds: &[EffectHandle]) {
        for &handle in holds {
            if let Some(place) = self.find_effect(handle) {
                self.remove_stacks(handle.actor, place, 1);
            }
        }
    }
}
