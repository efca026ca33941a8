//! Joins applications into stacks, scales magnitudes by the count, and removes stacks (STACK-1 to STACK-6).

use super::{ApplyResult, EffectTimes, RemovalCause};
use crate::numbers::NonFiniteFlag;
use crate::specs::AppliedSpec;
use crate::steps::{Refusable, Step};
use crate::time::{Timer, after};
use crate::world::Handle;
use gas_schema::{AtLimit, Effect, Happening, Operation, Refusal, Side, StackDuration, StackExpiry, StackPeriod};
use std::sync::Arc;

/// STACK-2: a magnitude grows with the stack count, unless `scale = false`.
pub(crate) fn scaled(flag: &NonFiniteFlag, effect: &Effect, operation: Operation, magnitude: f32, count: u16) -> f32 {
    if count <= 1 || effect.stacking.as_ref().is_some_and(|stacking| !stacking.scale) {
        return magnitude;
    }
    let count = f32::from(count);
    flag.make_finite(match operation {
        Operation::Add | Operation::AddFinal => magnitude * count,
        Operation::Multiply | Operation::Divide => (magnitude - 1.0) * count + 1.0,
        Operation::Compound => libm::powf(magnitude, count),
        Operation::Override => magnitude,
    })
}

impl Step<'_> {
    /// STACK-1: an application joins an effect of the same definition, and under `by = "source"` of the same source.
    pub(super) fn stack_to_join(&self, applied: &AppliedSpec) -> Option<Handle> {
        let spec = &applied.spec;
        let by = self.rules.effects[spec.effect].stacking.as_ref()?.by;
        (self.world[applied.target].effects.iter())
            .filter(|active| active.applied.spec.effect == spec.effect)
            .find(|active| by == Side::Target || active.applied.spec.source == spec.source)
            .map(|active| active.handle)
    }

    /// STACK-4: an application to a stack at its limit queues `overflow`, even if `at_limit` then refuses it.
    pub(super) fn apply_at_limit(&mut self, stack: Handle, applied: &AppliedSpec) -> Refusable {
        let Some(stacking) = &self.rules.effects[applied.spec.effect].stacking else { return Ok(()) };
        if self.world.effect(stack).is_none_or(|active| Some(active.count) != stacking.limit) {
            return Ok(());
        }
        self.queue_chained(&stacking.overflow, applied);
        match stacking.at_limit {
            AtLimit::Refresh => Ok(()),
            AtLimit::Deny => Err(Refusal::StackLimit),
            AtLimit::Clear => {
                self.remove_effect(stack, RemovalCause::Early);
                Err(Refusal::StackLimit)
            }
        }
    }

    /// STACK-3: a restack replaces the spec, and keeps the effect's age, handle and on/off state.
    pub(super) fn restack(&mut self, stack: Handle, applied: &Arc<AppliedSpec>, times: EffectTimes) -> ApplyResult {
        let (effect, now, key) = (&self.rules.effects[applied.spec.effect], self.world.now, self.key);
        let (Some(stacking), Some(active)) = (&effect.stacking, self.world.effect_mut(stack)) else {
            return ApplyResult::default();
        };
        let grows = active.count < stacking.limit.unwrap_or(u16::MAX);
        active.count += u16::from(grows);
        active.applied = Arc::clone(applied);
        active.times = times;
        active.spent.clear();
        active.is_spent = false;
        if let (Some(old), Some(duration)) = (active.expiry, times.duration) {
            let reset = Timer { due: after(now, duration), key };
            active.expiry = Some(match stacking.duration {
                StackDuration::Reset => reset,
                StackDuration::Extend => Timer { due: after(old.due, duration), key },
                StackDuration::Longest if reset.due > old.due => reset,
                StackDuration::Longest | StackDuration::Keep => old,
            });
        }
        let entry = Happening::Restacked { effect: effect.name.clone(), count: active.count, left: active.left(now) };
        let restarts = stacking.period == StackPeriod::Reset;
        if restarts {
            self.restart_period(stack);
        }
        self.trace(stack.actor, entry);
        self.settle();
        if restarts && effect.period.as_ref().is_some_and(|period| period.execute_on_apply) {
            self.execute_if_on(stack);
        }
        ApplyResult { effect: Some(stack), stack: grows.then_some(stack) }
    }

    /// STACK-5: an effect that survives its expiry restarts with the duration last computed.
    pub(crate) fn expire(&mut self, handle: Handle) {
        let Some(active) = self.world.effect(handle) else { return };
        let restarted = active.times.duration.map(|duration| self.timer(duration));
        match active.rule(self.rules).stacking.as_ref().map_or(StackExpiry::Clear, |stacking| stacking.expiry) {
            StackExpiry::RemoveOne if active.count > 1 => self.remove_stacks(handle, 1),
            StackExpiry::RemoveOne | StackExpiry::Clear => self.remove_effect(handle, RemovalCause::Expired),
            StackExpiry::Refresh => {}
        }
        if let Some(active) = self.world.effect_mut(handle) {
            active.expiry = restarted;
        }
    }

    /// STACK-6: removing stacks leaves the timers alone. NET-7: a removal from a frozen actor is dropped.
    pub(crate) fn remove_stacks(&mut self, handle: Handle, stacks: usize) {
        if stacks == 0 || !self.world[handle.actor].is_simulated() {
            return;
        }
        let Some(active) = self.world.effect_mut(handle) else { return };
        active.count = match u16::try_from(stacks) {
            Ok(stacks) if stacks < active.count => active.count - stacks,
            _ => return self.remove_effect(handle, RemovalCause::Early),
        };
        let entry = Happening::Stacks { effect: active.rule(self.rules).name.clone(), count: active.count };
        self.trace(handle.actor, entry);
        self.settle();
    }
}
