//! Finds the timer that is due first, and fires it (TIME-2).

use super::Step;
use crate::abilities::ResumeTrigger;
use crate::rules::Rules;
use crate::time::CLOCK_LIMIT;
use crate::timer::Timer;
use crate::world::{Handle, World};
use gas_schema::{Happening, Name, Net, TimerKind};

/// A timer belongs to an effect or a running ability, and its kind tells which.
pub(crate) type TimerSubject = (TimerKind, Handle);

impl World {
    /// TIME-2: timers are visited in the order that breaks ties, so only an earlier time replaces the first found.
    pub(crate) fn first_timer(&self, rules: &Rules) -> Option<(Timer, TimerSubject)> {
        let mut first: Option<(Timer, TimerSubject)> = None;
        let mut offer = |timer: Option<Timer>, kind, handle| {
            let Some(timer) = timer.filter(|timer| timer.due() <= CLOCK_LIMIT) else { return };
            if first.is_none_or(|(first, _)| timer.due() < first.due()) {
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
            let is_predicted = |ability: usize| rules.abilities[ability].net != Net::Server;
            for run in actor.running.iter().filter(|run| !self.is_view || is_predicted(run.ability)) {
                offer(run.timer(), TimerKind::Wait, run.handle);
            }
        }
        first
    }
}

impl Step<'_> {
    /// Fires a timer, then resolves.
    pub(crate) fn fire(&mut self, (kind, handle): TimerSubject) {
        let name = self.timer_name((kind, handle)).cloned().unwrap_or_default();
        self.open(handle.actor, Happening::Timer { time: self.world.now, kind, name }, |step| {
            match kind {
                TimerKind::Tick => step.tick(handle),
                TimerKind::Expiry => step.expire(handle),
                TimerKind::Montage => step.end_montage(handle),
                TimerKind::Wait => step.resume(handle, ResumeTrigger::Other),
            }
            _ = step.finish(Ok(()));
        });
    }

    fn timer_name(&self, (kind, handle): TimerSubject) -> Option<&Name> {
        Some(match kind {
            TimerKind::Tick | TimerKind::Expiry => &self.world.effect(handle)?.rule(self.rules).name,
            TimerKind::Montage => &self.world[handle.actor].montage.as_ref()?.name,
            TimerKind::Wait => &self.rules.abilities[self.world.run(handle)?.ability].name,
        })
    }
}
