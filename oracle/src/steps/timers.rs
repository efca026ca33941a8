//! TIME-2: which timer is first, and what firing it does.

use super::Step;
use crate::abilities::Stir;
use crate::rules::Rules;
use crate::time::{END_OF_TIME, Timer};
use crate::world::{Handle, World};
use gas_schema::{Happening, Name, Net, TimerKind};

/// What a timer is for: an effect, or a running ability.
pub(crate) type Purpose = (TimerKind, Handle);

impl World {
    /// Timers are offered in the order of ties, so only an earlier one displaces the first found.
    pub(crate) fn first_timer(&self, rules: &Rules) -> Option<(Timer, Purpose)> {
        let mut first: Option<(Timer, Purpose)> = None;
        let mut offer = |timer: Option<Timer>, kind, handle| {
            let Some(timer) = timer.filter(|timer| timer.due <= END_OF_TIME) else { return };
            if first.is_none_or(|(first, _)| timer.due < first.due) {
                first = Some((timer, (kind, handle)));
            }
        };
        for actor in self.simulated() {
            for effect in &actor.effects {
                offer(effect.tick, TimerKind::Tick, effect.handle);
                offer(effect.expiry, TimerKind::Expiry, effect.handle);
            }
            if let Some(montage) = &actor.montage {
                offer(Some(montage.end), TimerKind::Montage, montage.run);
            }
            // NET-7: in a view, a server ability's `time` has no timer.
            for run in
                actor.running.iter().filter(|run| !self.is_view || rules.abilities[run.ability].net != Net::Server)
            {
                offer(run.timer(), TimerKind::Wait, run.handle);
            }
        }
        first
    }
}

impl Step<'_> {
    /// A timer's whole step.
    pub(crate) fn fire(&mut self, (kind, handle): Purpose) {
        let name = self.timer_name((kind, handle)).cloned().unwrap_or_default();
        self.open(handle.actor, Happening::Timer { time: self.world.now, kind, name }, |step| {
            match kind {
                // TICK-1: it sets the next tick, then executes.
                TimerKind::Tick => {
                    step.restart_period(handle);
                    step.execute_if_on(handle);
                }
                TimerKind::Expiry => step.expire(handle),
                TimerKind::Montage => step.end_montage(handle),
                TimerKind::Wait => step.resume(handle, Stir::Other),
            }
            _ = step.finish(Ok(()));
        });
    }

    fn timer_name(&self, (kind, handle): Purpose) -> Option<&Name> {
        Some(match kind {
            TimerKind::Tick | TimerKind::Expiry => &self.world.effect(handle)?.rule(self.rules).name,
            TimerKind::Montage => &self.world[handle.actor].montage.as_ref()?.name,
            TimerKind::Wait => &self.rules.abilities[self.world.run(handle)?.ability].name,
        })
    }
}
