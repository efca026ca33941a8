//! Changes the speed of timers when an effect's rate or an actor's time scale changes (TIME-4, TIME-5).

use super::Step;
use crate::abilities::ActiveWait;
use crate::formulas::{FormulaEvaluator, FormulaScope};
use crate::specs::AppliedSpec;
use crate::timer::Speed;
use crate::world::{Actor, Handle};
use gas_schema::{ActorNumber, Happening, Micros};

impl Actor {
    /// TIME-3: each timer runs at its effect's rate times the time scale. A montage and a wait have a rate of 1.
    fn set_speeds(&mut self, now: Micros) {
        for effect in &mut self.effects {
            for timer in effect.expiry.iter_mut().chain(&mut effect.tick) {
                timer.set_speed(Speed::of(effect.rate, self.time_scale), now);
            }
        }
        let speed = Speed::of(1.0, self.time_scale);
        if let Some(montage) = &mut self.montage {
            montage.end.set_speed(speed, now);
        }
        for wait in self.running.iter_mut().flat_map(|run| &mut run.waits) {
            if let ActiveWait::Time(timer) = wait {
                timer.set_speed(speed, now);
            }
        }
    }
}

impl Step<'_> {
    /// TIME-4: an effect's rate is 1 unless given. NET-14: a new effect takes even an unknown rate.
    pub(crate) fn first_rate(&mut self, applied: &AppliedSpec) -> f32 {
        let rate = self.rules.effects[applied.spec.effect].rate.as_ref();
        rate.map_or(1.0, |rate| self.compute(rate, &FormulaScope::of_effect(applied, 1)))
    }

    /// TIME-4: after resolving, every rate is computed again, oldest first. One that differs is traced and takes over.
    pub(super) fn update_rates(&mut self) {
        let effects = self.world.simulated().flat_map(|actor| &actor.effects);
        for handle in effects.map(|effect| effect.handle).collect::<Vec<_>>() {
            self.update_rate(handle);
        }
    }

    fn update_rate(&mut self, handle: Handle) {
        let Some(active) = self.world.effect(handle) else { return };
        let Some(formula) = &active.rule(self.rules).rate else { return };
        let (scope, now) = (FormulaScope::of_effect(&active.applied, active.count), self.world.now);
        // NET-14: an unknown rate stays as it was.
        let Some(rate) = FormulaEvaluator::new(self.rules, self.world).if_known(formula, &scope) else { return };
        let Some(active) = self.world.effect_mut(handle).filter(|active| active.rate != rate) else { return };
        active.rate = rate;
        let effect = active.rule(self.rules).name.clone();
        self.trace(handle.actor, Happening::Rate { effect, rate });
        self.world[handle.actor].set_speeds(now);
    }

    /// TIME-5: the time scale reaches all of the actor's timers at once.
    pub(super) fn set_time_scale(&mut self, actor: ActorNumber, scale: f32) {
        let now = self.world.now;
        self.trace(actor, Happening::TimeScale { scale });
        self.world[actor].time_scale = scale;
        self.world[actor].set_speeds(now);
    }
}
