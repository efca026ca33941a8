//! Grants and revokes abilities, for the host and for effects (ABIL-1, FX-11, STEP-1.4).

use super::work::QueuedAction;
use super::{OccurrenceKind, Simulation, StepChecks};
use crate::command::Grant;
use crate::event::{EventKind, Subject};
use crate::id::*;
use crate::state::{EffectEntry, GrantData};
use gas_schema::{AbilityRemoval, Activation, Refusal};

impl Simulation<'_> {
    /// ABIL-1: adds a grant, and queues one try if the ability activates when it is granted.
    pub fn grant(
        &mut self,
        actor: Actor,
        grant: Grant,
        by_effect: Option<EffectEntry>,
    ) -> Result<GrantHandle, Refusal> {
        let (ability, input) = (grant.def.ability, grant.def.input);
        if self.actor(actor).kit().grants.len() >= self.rules.limits.grants {
            return Err(self.refuse_as_full(actor, Subject::Ability(ability)));
        }
        let holder = by_effect.and_then(|entry| self.state.effect(EffectHandle { actor, serial: entry.effect }));
        let removal =
            holder.map_or(AbilityRemoval::Cancel, |holder| self.rules.effect(holder.spec.effect).ability_removal);
        let inherited = holder.filter(|holder| self.rules.effect(holder.spec.effect).abilities_inherit);
        let level = inherited.map_or(grant.def.level, |holder| holder.spec.level);
        self.touch(actor);
        let data = self.actor_mut(actor);
        let serial = data.last_serial.advance();
        data.kit_mut().grants.push(GrantData {
            serial,
            ability,
            level,
            input,
            source: grant.source,
            noted: false,
            by_effect,
            removal,
        });
        let handle = GrantHandle { actor, serial };
        self.emit(actor, EventKind::Granted { handle, ability, level });
        self.note(actor, || OccurrenceKind::Granted(ability, serial));
        self.flag(actor, StepChecks::ON_TAGS);
        if self.rules.ability(ability).activation == Activation::Granted {
            self.queue(actor, Subject::Ability(ability), |_| QueuedAction::Try(serial));
        }
        Ok(handle)
    }

    pub(super) fn grant_by_rule(
        &mut self,
        actor: Actor,
        grant: Grant,
        by_effect: Option<EffectEntry>,
    ) -> Option<Serial> {
        let refuse = |reason| EventKind::Refused { subject: Subject::Ability(grant.def.ability), reason };
        let granted = self.grant(actor, grant, by_effect);
        granted.map(|handle| handle.serial).map_err(|reason| self.emit(actor, refuse(reason))).ok()
    }

    /// ABIL-1: cancels a grant's running abilities, then removes the grant.
    pub fn revoke(&mut self, actor: Actor, serial: Serial) -> Result<(), Refusal> {
        let ability = self.actor(actor).kit().grant(serial).ok_or(Refusal::NotGranted)?.ability;
        self.cancel_each(actor, |run| run.grant == serial);
        self.touch(actor);
        self.flag(actor, StepChecks::EFFECT_GRANTS);
        self.actor_mut(actor).kit_mut().grants.retain(|grant| grant.serial != serial);
        self.emit(actor, EventKind::Revoked { handle: GrantHandle { actor, serial }, ability });
        Ok(())
    }

    /// STEP-1.4: revokes the oldest grant whose effect is gone or off, unless FX-11 keeps it. It says whether there was one.
    pub(super) fn revoke_orphan(&mut self, actor: Actor) -> bool {
        let data = self.actor(actor);
        let is_on = |entry: EffectEntry| data.effect_place(entry.effect).is_some_and(|place| data.effects[place].on);
        let is_kept = |grant: &GrantData| match grant.removal {
            AbilityRemoval::Never => true,
            AbilityRemoval::OnEnd => data.kit().is_running(grant.serial),
            _ => false,
        };
        let orphan = data
            .kit()
            .grants
            .iter()
            .find(|grant| grant.by_effect.is_some_and(|entry| !is_on(entry) && !is_kept(grant)));
        orphan.map(|grant| grant.serial).is_some_and(|serial| self.revoke(actor, serial).is_ok())
    }

    /// STEP-1.4: grants the missing abilities of the oldest effect that is on and lacks some.
    pub(super) fn grant_lacking(&mut self, actor: Actor) -> bool {
        for index in 0..self.actor(actor).effects.len() {
            let effect = &self.actor(actor).effects[index];
            let (serial, on, mut granted) = (effect.serial, effect.on, false);
            for (place, &def) in (0..).zip(&self.rules.effect(effect.spec.effect).abilities) {
                let (entry, kit) = (EffectEntry { effect: serial, place }, self.actor(actor).kit());
                if on
                    && !kit.refused_grants.contains(&entry)
                    && kit.grants.iter().all(|grant| grant.by_effect != Some(entry))
                {
                    granted = true;
                    if self.grant_by_rule(actor, Grant { def, source: None }, Some(entry)).is_none() {
                        self.touch(actor);
                        self.actor_mut(actor).kit_mut().refused_grants.push(entry);
                    }
                }
            }
            if granted {
                return true;
            }
        }
        false
    }
}
