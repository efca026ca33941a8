//! Changes the expiry or the level of a running effect, and the level of a grant (FX-7, FX-12, FX-13, ABIL-17).

use super::Simulation;
use super::modifiers::Rescale;
use crate::event::EventKind;
use crate::id::*;
use crate::numbers::MILLISECOND;
use crate::rules::Selection;
use crate::state::{Amount, amount};
use std::time::Duration;

impl Simulation<'_> {
    pub(super) fn shift_selected(&mut self, actor: Actor, selection: &Selection, by: i64) {
        for place in 0..self.actor(actor).effects.len() {
            if self.actor(actor).effects[place].spec.is_selected_by(self.rules, selection) {
                self.shift(actor, place, by);
            }
        }
    }

    /// FX-7: moves an effect's expiry, if it has one, by `by` microseconds, to no earlier than 1 ms from now.
    pub fn shift(&mut self, actor: Actor, place: usize, by: i64) {
        if self.actor(actor).effects[place].duration != 0 {
            self.touch(actor);
            self.change_expiry(actor, place, |left| {
                Some((left + Amount::from(by) * amount(1)).max(amount(MILLISECOND)))
            });
            self.report_expiry(actor, place, |handle, effect, left| EventKind::EffectShifted { handle, effect, left });
        }
    }

    pub(super) fn report_rescheduled(&mut self, actor: Actor, place: usize) {
        self.report_expiry(actor, place, |handle, effect, left| EventKind::EffectRescheduled { handle, effect, left });
    }

    fn report_expiry(&mut self, actor: Actor, place: usize, event: fn(EffectHandle, EffectId, Duration) -> EventKind) {
        let effect = &self.actor(actor).effects[place];
        if let Some(left) = effect.left(self.state.now).map(Duration::from_micros) {
            self.emit(actor, event(EffectHandle { actor, serial: effect.serial }, effect.spec.effect, left));
        }
    }

    pub fn set_effect_level(&mut self, actor: Actor, place: usize, level: f32) {
        self.touch(actor);
        let effect = &mut self.actor_mut(actor).effects[place];
        effect.spec.level = level;
        let (handle, spec) = (EffectHandle { actor, serial: effect.serial }, effect.spec.clone());
        self.emit(actor, EventKind::EffectLevelChanged { handle, effect: spec.effect, level });
        self.pass_level_to_grants(actor, place);
        self.rescale_modifiers(actor, place, Rescale::LevelChanged);
        self.caused_by(&spec).settle();
    }

    pub fn set_grant_level(&mut self, actor: Actor, place: usize, level: f32) {
        self.touch(actor);
        let grant = &mut self.actor_mut(actor).kit_mut().grants[place];
        grant.level = level;
        let (handle, ability) = (GrantHandle { actor, serial: grant.serial }, grant.ability);
        self.emit(actor, EventKind::GrantLevelChanged { handle, ability, level });
    }

    /// FX-13: under `abilities_inherit`, the grants of the effect at `place` follow its level.
    pub(super) fn pass_level_to_grants(&mut self, actor: Actor, place: usize) {
        let effect = &self.actor(actor).effects[place];
        let (serial, level) = (effect.serial, effect.spec.level);
        if !self.rules.effect(effect.spec.effect).abilities_inherit {
            return;
        }
        for place in 0..self.actor(actor).kit().grants.len() {
            let grant = &self.actor(actor).kit().grants[place];
            if grant.by_effect.is_some_and(|entry| entry.effect == serial) && grant.level != level {
                self.set_grant_level(actor, place, level);
            }
        }
    }
}
