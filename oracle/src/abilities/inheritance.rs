//! Changes a grant's level, and hands an effect's level and caller values to its abilities (ABIL-17, FX-13).

use super::{EventPayload, Grant};
use crate::specs::{Spec, caller, set_caller};
use crate::steps::Step;
use crate::world::Handle;
use gas_schema::Happening;

impl Step<'_> {
    /// ABIL-17: a grant's running instances have its new level at once, but a script that is under way keeps its own.
    pub(crate) fn set_grant_level(&mut self, handle: Handle, level: f32) {
        let Some(grant) = self.world.grant_mut(handle) else { return };
        grant.level = level;
        let ability = self.rules.abilities[grant.ability].name.clone();
        for run in self.world[handle.actor].running.iter_mut().filter(|run| run.grant == handle) {
            run.level = level;
        }
        self.trace(handle.actor, Happening::GrantLevel { ability, level });
    }

    /// FX-13: under `abilities_inherit`, abilities inherit from the effect's spec while it is there, on or off.
    pub(crate) fn inherited_spec(&self, effect: Handle) -> Option<&Spec> {
        let active = self.world.effect(effect)?;
        active.rule(self.rules).abilities_inherit.then_some(&active.applied.spec)
    }

    /// FX-13: every grant of the effect whose level differs from the spec's takes it, oldest first.
    pub(crate) fn pass_level_to_grants(&mut self, effect: Handle) {
        let Some(&Spec { level, .. }) = self.inherited_spec(effect) else { return };
        let differs = |grant: &&Grant| grant.by_effect.is_some_and(|by| by.effect == effect) && grant.level != level;
        let differing = self.world[effect.actor].grants.iter().filter(differs);
        for grant in differing.map(|grant| grant.handle).collect::<Vec<_>>() {
            self.set_grant_level(grant, level);
        }
    }

    /// FX-13: the effect's caller values are added to an activation or a resuming event that lacks them.
    pub(super) fn with_inherited_callers(&self, grant: &Grant, given: &EventPayload) -> EventPayload {
        let mut payload = given.clone();
        let spec = grant.by_effect.and_then(|by| self.inherited_spec(by.effect));
        for (name, value) in spec.iter().flat_map(|spec| &spec.carried.callers) {
            if caller(&given.carried, name).is_none() {
                set_caller(&mut payload.carried, name, *value);
            }
        }
        payload
    }
}
