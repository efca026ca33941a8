//! The host's commands that change a running effect or a grant (FX-12, ABIL-17).

use super::World;
use crate::event::Subject;
use crate::id::*;
use crate::numbers;
use gas_schema::{Change, PlaceAction, Refusal};

impl World {
    /// Adds seconds to an effect's time left, or takes them from it. At least 1 ms stays, and an effect with no expiry
    /// stays as it is (FX-12).
    pub fn shift(&mut self, handle: EffectHandle, seconds: f32) -> Result<(), Refusal> {
        let place = self.effect_place(handle)?;
        let seconds = self.admit_change(handle.actor, place, Change::Shift, seconds);
        self.act(|sim| sim.shift(handle.actor, place, numbers::rounded_micros(seconds)))
    }

    /// Changes a running effect's level, and with it its magnitudes. Its timers stay (FX-12).
    pub fn set_effect_level(&mut self, handle: EffectHandle, level: impl Into<f64>) -> Result<(), Refusal> {
        let place = self.effect_place(handle)?;
        let level = self.admit_change(handle.actor, place, Change::EffectLevel, level.into() as f32);
        self.act(|sim| sim.set_effect_level(handle.actor, place, level))
    }

    /// Changes a grant's level, for its running abilities too (ABIL-17).
    pub fn set_grant_level(
        &mut self,
        GrantHandle { actor, serial }: GrantHandle,
        level: impl Into<f64>,
    ) -> Result<(), Refusal> {
        self.alive(actor)?;
        let (grants, serial) = (&self.state.actors[actor.slot()].kit().grants, self.aliases.stored(actor, serial));
        let place = grants.iter().position(|grant| grant.serial == serial).ok_or(Refusal::NotGranted)?;
        let level = self.admit_change(actor, place, Change::GrantLevel, level.into() as f32);
        self.act(|sim| sim.set_grant_level(actor, place, level))
    }

    /// Makes the host's number finite (NUM-2), and records the command.
    fn admit_change(&mut self, actor: Actor, place: usize, change: Change, value: f32) -> f32 {
        let value = self.sim().finite(actor, value, Subject::Host);
        self.record(|writer| Some(writer.at(actor, place, PlaceAction::Change { change, value })));
        value
    }
}
