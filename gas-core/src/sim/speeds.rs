//! Follows the effects' rates, and sets an actor's time scale (TIME-4, TIME-5).

use super::Simulation;
use super::formulas::EvalSideEffects;
use super::scope::FormulaScope;
use crate::event::{EventKind, Subject};
use crate::id::*;
use crate::state::{Spec, TimerSpeeds};
use std::time::Duration;

impl Simulation<'_> {
    pub fn set_time_scale(&mut self, actor: Actor, scale: f32) {
        self.emit(actor, EventKind::TimeScaleChanged { scale });
        self.change_speeds(actor, |speeds| speeds.time_scale = scale);
        (0..self.actor(actor).effects.len()).for_each(|place| self.report_rescheduled(actor, place));
    }

    fn change_speeds(&mut self, actor: Actor, change: impl FnOnce(&mut TimerSpeeds)) {
        self.touch(actor);
        let data = &mut self.state.actors[actor.slot()];
        data.change_speeds(self.state.now, change);
        let due = data.first_due(self.rules, self.state.role);
        self.state.check_timers_by(actor, due);
    }

    fn rate(&self, spec: &Spec, actor: Actor, count: u16, side_effects: &mut EvalSideEffects) -> f32 {
        let Some(rate) = &self.rules.effect(spec.effect).rate else { return 1.0 };
        self.reader().formula(rate, &FormulaScope::of_spec(spec, actor, count), &[], side_effects)
    }

    /// Computes the first rate of an effect that is being added, before its timers are set.
    pub(super) fn start_rate(&mut self, spec: &Spec, EffectHandle { actor, serial }: EffectHandle) {
        let mut side_effects = EvalSideEffects::default();
        let rate = self.rate(spec, actor, 1, &mut side_effects);
        self.apply_side_effects(actor, side_effects, Subject::Effect(spec.effect));
        if rate != 1.0 {
            self.actor_mut(actor).speeds.get_or_insert_default().rates.insert(serial, rate);
        }
    }

    /// Computes the rates again after resolving. An actor is touched when anything that its rates read has changed.
    pub(super) fn follow_rates(&mut self) {
        for index in 0..self.work.touched.len() {
            let actor = self.work.touched[index];
            (0..self.actor(actor).effects.len()).for_each(|place| self.follow_rate(actor, place));
        }
    }

    fn follow_rate(&mut self, actor: Actor, place: usize) {
        let (data, mut side_effects) = (self.actor(actor), EvalSideEffects::default());
        let active = &data.effects[place];
        let (serial, effect) = (active.serial, active.spec.effect);
        let rate = self.rate(&active.spec, actor, active.count, &mut side_effects);
        if !side_effects.unknown && rate != data.rate(serial) {
            self.apply_side_effects(actor, side_effects, Subject::Effect(effect));
            self.change_speeds(actor, |speeds| speeds.rates.extend([(serial, rate)]));
            let left = self.actor(actor).effects[place].left(self.state.now).map(Duration::from_micros);
            self.emit(
                actor,
                EventKind::EffectRateChanged { handle: EffectHandle { actor, serial }, effect, rate, left },
            );
        }
    }
}
