//! Joins applications into stacks, scales magnitudes by the count, and removes stacks (STACK-1 to STACK-8).

use super::{ApplyResult, EffectTimes, RemovalCause};
use crate::numbers::NonFiniteFlag;
use crate::specs::AppliedSpec;
use crate::steps::{Refusable, Step};
use crate::tags::distinct;
use crate::world::Handle;
use gas_schema::{
    AtLimit, CueKind, Effect, Happening, Operation, Refusal, Side, StackDuration, StackExpiry, StackKeep, StackPeriod,
};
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

/// STACK-7: `keep` says which spec a restack leaves, and a tie of levels goes to the newest.
fn keeps_old_spec(keep: StackKeep, old: &AppliedSpec, new: &AppliedSpec) -> bool {
    keep == StackKeep::Oldest || (keep == StackKeep::HighestLevel && old.spec.level > new.spec.level)
}

impl Step<'_> {
    /// STACK-1: an application joins an effect of the same definition, and under `by = "source"` of the same source.
    /// Specs with different cooldown tags never join.
    pub(super) fn stack_to_join(&self, applied: &AppliedSpec) -> Option<Handle> {
        let spec = &applied.spec;
        let by = self.rules.effects[spec.effect].stacking.as_ref()?.by;
        (self.world[applied.target].effects.iter())
            .filter(|active| active.applied.spec.effect == spec.effect)
            .filter(|active| active.applied.spec.sorted_cooldown_tags() == spec.sorted_cooldown_tags())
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

    /// STACK-3: a restack may replace the spec, and keeps the effect's age, handle and on/off state.
    pub(super) fn restack(&mut self, stack: Handle, applied: &Arc<AppliedSpec>, times: EffectTimes) -> ApplyResult {
        let (effect, now, key) = (&self.rules.effects[applied.spec.effect], self.world.now, self.key);
        let Some(rate) = self.world.effect(stack).map(|active| active.rate) else { return ApplyResult::default() };
        // TIME-4: the step goes on at the old rate.
        let reset = times.duration.map(|duration| self.timer(stack.actor, rate, duration));
        let (Some(stacking), Some(active)) = (&effect.stacking, self.world.effect_mut(stack)) else {
            return ApplyResult::default();
        };
        let grows = active.count < stacking.limit.unwrap_or(u16::MAX);
        active.count += u16::from(grows);
        if !keeps_old_spec(stacking.keep, &active.applied, applied) {
            active.applied = Arc::clone(applied);
        }
        active.times = times;
        active.spent.clear();
        active.is_spent = false;
        if let (Some(old), Some(duration), Some(reset)) = (active.expiry, times.duration, reset) {
            active.expiry = Some(match stacking.duration {
                StackDuration::Reset => reset,
                StackDuration::Extend => old.extended(duration, now, key),
                StackDuration::Longest if old.has_less_left_than(duration, now) => reset,
                StackDuration::Longest | StackDuration::Keep => old,
            });
        }
        let (on, count) = (active.on, active.count);
        let entry = Happening::Restacked { effect: effect.name.clone(), count, left: active.left(now) };
        let restarts = stacking.period == StackPeriod::Reset;
        if restarts {
            self.restart_period(stack);
        }
        self.trace(stack.actor, entry);
        self.pass_level_to_grants(stack);
        // STACK-8: the cues have the new count, and the context of the spec being applied.
        if on {
            let (kind, magnitude, context) = (CueKind::Executed, f32::from(count), applied.spec.carried.context);
            for tag in distinct(&stacking.cues) {
                self.trace(stack.actor, Happening::Cue { tag: tag.clone(), kind, magnitude, context });
            }
        }
        self.settle();
        if restarts && effect.period.as_ref().is_some_and(|period| period.execute_on_apply) {
            self.execute_if_on(stack);
        }
        ApplyResult { effect: Some(stack), stack: grows.then_some(stack) }
    }

    /// STACK-5: an effect that survives its expiry restarts with the duration last computed.
    /// TIME-3: the restart adds that duration to what is left.
    pub(crate) fn expire(&mut self, handle: Handle) {
        let Some(active) = self.world.effect(handle) else { return };
        let restarted = (active.expiry.zip(active.times.duration))
            .map(|(expiry, duration)| expiry.extended(duration, self.world.now, self.key));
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
