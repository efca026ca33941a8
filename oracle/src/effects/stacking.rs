//! STACK-1 to STACK-6.

use super::{Landed, Removal, Times};
use crate::numbers::Sieve;
use crate::specs::Applied;
use crate::steps::{Done, Step};
use crate::time::{Timer, after};
use crate::world::Handle;
use gas_schema::{AtLimit, Effect, Happening, Operation, Refusal, Side, StackDuration, StackExpiry, StackPeriod};
use std::sync::Arc;

/// STACK-2
pub(crate) fn scaled(sieve: &Sieve, effect: &Effect, operation: Operation, magnitude: f32, count: u16) -> f32 {
    if count <= 1 || effect.stacking.as_ref().is_some_and(|stacking| !stacking.scale) {
        return magnitude;
    }
    let count = f32::from(count);
    sieve.finite(match operation {
        Operation::Add | Operation::AddFinal => magnitude * count,
        Operation::Multiply | Operation::Divide => (magnitude - 1.0) * count + 1.0,
        Operation::Compound => libm::powf(magnitude, count),
        Operation::Override => magnitude,
    })
}

impl Step<'_> {
    /// STACK-1
    pub(super) fn stack_to_join(&self, applied: &Applied) -> Option<Handle> {
        let spec = &applied.spec;
        let by = self.rules.effects[spec.effect].stacking.as_ref()?.by;
        (self.world[applied.target].effects.iter())
            .filter(|active| active.applied.spec.effect == spec.effect)
            .find(|active| by == Side::Target || active.applied.spec.source == spec.source)
            .map(|active| active.handle)
    }

    /// STACK-4
    pub(super) fn meet_limit(&mut self, stack: Handle, applied: &Applied) -> Done {
        let Some(stacking) = &self.rules.effects[applied.spec.effect].stacking else { return Ok(()) };
        if self.world.effect(stack).is_none_or(|active| Some(active.count) != stacking.limit) {
            return Ok(());
        }
        self.queue_chained(&stacking.overflow, applied);
        match stacking.at_limit {
            AtLimit::Refresh => Ok(()),
            AtLimit::Deny => Err(Refusal::StackLimit),
            AtLimit::Clear => {
                self.remove_effect(stack, Removal::Early);
                Err(Refusal::StackLimit)
            }
        }
    }

    /// STACK-3
    pub(super) fn restack(&mut self, stack: Handle, applied: &Arc<Applied>, times: Times) -> Landed {
        let (effect, now, key) = (&self.rules.effects[applied.spec.effect], self.world.now, self.key);
        let (Some(stacking), Some(active)) = (&effect.stacking, self.world.effect_mut(stack)) else {
            return Landed::default();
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
        Landed { effect: Some(stack), stack: grows.then_some(stack) }
    }

    /// STACK-5
    pub(crate) fn expire(&mut self, handle: Handle) {
        let Some(active) = self.world.effect(handle) else { return };
        let restarted = active.times.duration.map(|duration| self.timer(duration));
        match active.rule(self.rules).stacking.as_ref().map_or(StackExpiry::Clear, |stacking| stacking.expiry) {
            StackExpiry::RemoveOne if active.count > 1 => self.remove_stacks(handle, 1),
            StackExpiry::RemoveOne | StackExpiry::Clear => self.remove_effect(handle, Removal::Expired),
            StackExpiry::Refresh => {}
        }
        if let Some(active) = self.world.effect_mut(handle) {
            active.expiry = restarted;
        }
    }

    /// STACK-6. What is aimed at a frozen actor is dropped (NET-7).
    pub(crate) fn remove_stacks(&mut self, handle: Handle, stacks: usize) {
        if stacks == 0 || !self.world[handle.actor].is_simulated() {
            return;
        }
        let Some(active) = self.world.effect_mut(handle) else { return };
        active.count = match u16::try_from(stacks) {
            Ok(stacks) if stacks < active.count => active.count - stacks,
            _ => return self.remove_effect(handle, Removal::Early),
        };
        let entry = Happening::Stacks { effect: active.rule(self.rules).name.clone(), count: active.count };
        self.trace(handle.actor, entry);
        self.settle();
    }
}
