//! ABIL-1 to ABIL-5 and ABIL-10: granting, activating, paying for and ending abilities.

use super::eval::{Frame, Noise};
use super::script::{Entry, Halt, Owner, Script};
use super::work::{Pool, Queued};
use super::{Applier, Checks, Reader, Shot, Sim};
use crate::command::Grant;
use crate::event::{EventKind, Subject};
use crate::id::*;
use crate::rules::{AbilityDef, ModifierDef};
use crate::state::{EffectEntry, GrantData, Locals, Reference, RunData, Spec, Trigger};
use gas_schema::{Activation, Group, Instances, Operation, Refusal, Sign};

impl Reader<'_> {
    /// ABIL-2
    pub fn check_activation(
        self,
        actor: Actor,
        grant: &GrantData,
        trigger: &Trigger,
        pool: &mut Pool,
        noise: &mut Noise,
    ) -> Result<(), Refusal> {
        let (rules, data) = (self.rules, &self.state.actors[actor.slot()]);
        let (def, kit, tags) = (rules.ability(grant.ability), data.kit(), &rules.tags);
        if def.instances == Instances::One && kit.is_running(grant.serial) {
            return Err(Refusal::Active);
        }
        let frame = Frame::of_ability(actor, grant.level, trigger, self.state.now);
        self.check_price(def, &frame, pool, noise)?;
        let running = || kit.running.iter().map(|run| rules.ability(run.ability));
        let by_effects =
            data.effects.iter().filter(|effect| effect.on).map(|effect| &rules.effect(effect.spec.effect).blocks);
        if running()
            .map(|other| &other.blocks)
            .chain(by_effects)
            .any(|blocks| tags.hits(blocks, def.tags.iter().copied()))
        {
            return Err(Refusal::Blocked);
        }
        if !tags.allows(&def.require, data.held_tags())
            || tags.hits(&def.cancel_when, data.held_tags())
            || def.condition.as_ref().is_some_and(|condition| self.formula(condition, &frame, &[], noise) == 0.0)
        {
            return Err(Refusal::Requirements);
        }
        if def.group != Group::Independent && running().any(|other| other.group == Group::Blocking) {
            return Err(Refusal::Group);
        }
        Ok(())
    }

    /// ABIL-2: the cooldown, then the cost.
    fn check_price(self, def: &AbilityDef, ability: &Frame, pool: &mut Pool, noise: &mut Noise) -> Result<(), Refusal> {
        let (rules, actor) = (self.rules, ability.bare);
        let cooldown_tags = def.cooldown.map_or(&[][..], |cooldown| &rules.effect(cooldown).grants);
        if cooldown_tags.iter().any(|&wanted| self.tags(actor).any(|held| rules.tags.matches(held, wanted))) {
            return Err(Refusal::Cooldown);
        }
        let Some(cost) = def.cost else { return Ok(()) };
        let mut spec = self.make_spec(pool, cost, actor, ability.level, ability.carried);
        self.aim_spec(pool, &mut spec, actor);
        let frame = Frame::of_spec(&spec, actor, 1);
        let adds = rules.effect(cost).modifiers.iter().filter(|modifier| modifier.operation == Operation::Add);
        let falls_short = |priced: &ModifierDef| {
            let parts =
                adds.clone().filter(|part| part.attribute == priced.attribute && self.queries_pass(part, &frame));
            let sum = parts.fold(0.0, |sum, part| sum + self.formula(&part.magnitude, &frame, &[], noise));
            self.state.actors[actor.slot()].attribute(priced.attribute).current + sum < 0.0
        };
        let short = adds.clone().any(falls_short);
        pool.recycle(spec);
        if short { Err(Refusal::Cost) } else { Ok(()) }
    }
}

impl Sim<'_> {
    /// ABIL-1
    pub fn grant(
        &mut self,
        actor: Actor,
        grant: Grant,
        by_effect: Option<EffectEntry>,
    ) -> Result<GrantHandle, Refusal> {
        let (ability, level, input) = (grant.def.ability, grant.def.level, grant.def.input);
        if self.actor(actor).kit().grants.len() >= self.rules.limits.grants {
            return Err(self.full(actor, Subject::Ability(ability)));
        }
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
        });
        let handle = GrantHandle { actor, serial };
        self.emit(actor, EventKind::Granted { handle, ability, level });
        self.flag(actor, Checks::ON_TAGS);
        if self.rules.ability(ability).activation == Activation::Granted {
            self.queue(actor, Subject::Ability(ability), |_| Queued::Try(serial));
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

    /// ABIL-1
    pub fn revoke(&mut self, actor: Actor, serial: Serial) -> Result<(), Refusal> {
        let ability = self.actor(actor).kit().grant(serial).ok_or(Refusal::NotGranted)?.ability;
        self.cancel_grant(actor, serial);
        self.touch(actor);
        self.flag(actor, Checks::EFFECT_GRANTS);
        self.actor_mut(actor).kit_mut().grants.retain(|grant| grant.serial != serial);
        self.emit(actor, EventKind::Revoked { handle: GrantHandle { actor, serial }, ability });
        Ok(())
    }

    pub(super) fn cancel_grant(&mut self, actor: Actor, grant: Serial) {
        self.cancel_each(actor, |run| run.grant == grant);
    }

    /// Ending one ability starts or ends no other, so looking afresh each time is the same as fixing the list.
    fn cancel_each(&mut self, actor: Actor, chosen: impl Fn(&RunData) -> bool) {
        while let Some(run) = self.actor(actor).kit().running.iter().find(|run| chosen(run)) {
            self.end_ability(actor, run.serial, Halt::Cancelled);
        }
    }

    /// STEP-1.4
    pub(super) fn revoke_orphan(&mut self, actor: Actor) -> bool {
        let data = self.actor(actor);
        let is_on = |entry: EffectEntry| data.effect_place(entry.effect).is_some_and(|place| data.effects[place].on);
        let orphan = data.kit().grants.iter().find(|grant| grant.by_effect.is_some_and(|entry| !is_on(entry)));
        orphan.map(|grant| grant.serial).is_some_and(|serial| self.revoke(actor, serial).is_ok())
    }

    /// STEP-1.4
    pub(super) fn grant_lacking(&mut self, actor: Actor) -> bool {
        for index in 0..self.actor(actor).effects.len() {
            let effect = &self.actor(actor).effects[index];
            let (serial, on, mut granted) = (effect.serial, effect.on, false);
            for (place, &def) in (0..).zip(&self.rules.effect(effect.spec.effect).abilities) {
                let (entry, kit) = (EffectEntry { effect: serial, place }, self.actor(actor).kit());
                if on
                    && !kit.passed_over.contains(&entry)
                    && kit.grants.iter().all(|grant| grant.by_effect != Some(entry))
                {
                    granted = true;
                    if self.grant_by_rule(actor, Grant { def, source: None }, Some(entry)).is_none() {
                        self.touch(actor);
                        self.actor_mut(actor).kit_mut().passed_over.push(entry);
                    }
                }
            }
            if granted {
                return true;
            }
        }
        false
    }

    /// STEP-1.5
    pub(super) fn cancel_unwanted(&mut self, actor: Actor) -> bool {
        let (rules, data) = (self.rules, self.actor(actor));
        let unwanted = data
            .kit()
            .running
            .iter()
            .find(|run| rules.tags.hits(&rules.ability(run.ability).cancel_when, data.held_tags()));
        unwanted.map(|run| run.serial).map(|run| self.end_ability(actor, run, Halt::Cancelled)).is_some()
    }

    /// STEP-1.7
    pub(super) fn note_on_tags(&mut self, actor: Actor) -> bool {
        let (rules, data) = (self.rules, self.actor(actor));
        let changed =
            |grant: &GrantData| grant.noted != rules.tags.hits(&rules.ability(grant.ability).on_tags, data.held_tags());
        let Some(place) = data.kit().grants.iter().position(changed) else { return false };
        self.touch(actor);
        let grant = &mut self.actor_mut(actor).kit_mut().grants[place];
        grant.noted = !grant.noted;
        let grant = *grant;
        if grant.noted && self.pay(actor, Subject::Ability(grant.ability)) {
            self.try_by_rule(actor, &grant, &Trigger::default());
        }
        true
    }

    /// ABIL-2, for a try that is made.
    pub(super) fn check_activation(
        &mut self,
        actor: Actor,
        grant: &GrantData,
        trigger: &Trigger,
    ) -> Result<(), Refusal> {
        let (reader, mut noise) = (Reader { rules: self.rules, state: self.state }, Noise::default());
        let result = reader.check_activation(actor, grant, trigger, &mut self.work.pool, &mut noise);
        self.absorb_noise(actor, noise, Subject::Ability(grant.ability));
        result
    }

    /// A try whose refusal goes in the trace. Says whether it activated.
    pub(super) fn try_by_rule(&mut self, actor: Actor, grant: &GrantData, trigger: &Trigger) -> bool {
        let refuse = |reason| EventKind::Refused { subject: Subject::Ability(grant.ability), reason };
        self.activate(actor, grant, trigger).map_err(|reason| self.emit(actor, refuse(reason))).is_ok()
    }

    /// ABIL-2 and ABIL-3
    pub(super) fn activate(&mut self, actor: Actor, grant: &GrantData, trigger: &Trigger) -> Result<(), Refusal> {
        let (rules, ability) = (self.rules, grant.ability);
        let def = rules.ability(ability);
        self.check_activation(actor, grant, trigger)?;
        if self.leaves_to_server(def.net) {
            return Ok(());
        }
        if self.actor(actor).kit().running.len() >= rules.limits.running {
            return Err(self.full(actor, Subject::Ability(ability)));
        }
        self.touch(actor);
        self.emit(actor, EventKind::Activated { ability });
        self.opened(|sim| {
            sim.cancel_each(actor, |run| {
                let other = rules.ability(run.ability);
                (def.instances == Instances::Retrigger && run.grant == grant.serial)
                    || rules.tags.hits(&def.cancels, other.tags.iter().copied())
                    || (other.group == Group::Replaceable && def.group != Group::Independent)
            });
            let (started, data) = (sim.state.now, sim.actor_mut(actor));
            let (serial, locals) = (data.last_serial.advance(), Locals::from_elem(0.0, def.script.slots));
            let running = &mut data.kit_mut().running;
            running.push(RunData::new(serial, grant, started, locals));
            let place = running.len() - 1;
            sim.take_over(actor, place, trigger);
            sim.grant_tags(actor, &def.grants, Sign::Plus);
            sim.settle();
            sim.run_ability(actor, place, Entry::default());
        });
        Ok(())
    }

    /// ABIL-4
    pub(super) fn commit(&mut self, script: Script) -> Result<(), Halt> {
        let Owner::Ability { ability, .. } = script.owner else { return Ok(()) };
        let (def, frame, actor) = (self.rules.ability(ability), script.frame, script.frame.bare);
        let (reader, mut noise) = (Reader { rules: self.rules, state: self.state }, Noise::default());
        let affordable = reader.check_price(def, frame, &mut self.work.pool, &mut noise);
        self.absorb_noise(actor, noise, script.subject());
        affordable.map_err(|_| Halt::Cancelled)?;
        for effect in [def.cooldown, def.cost].into_iter().flatten() {
            if self.pay(actor, script.subject()) {
                let spec = self.make_spec(effect, actor, frame.level, frame.carried);
                self.apply_by_rule(spec, actor, Applier::Commit);
            }
        }
        Ok(())
    }

    /// ABIL-5
    pub(super) fn end_ability(&mut self, actor: Actor, serial: Serial, halt: Halt) {
        self.touch(actor);
        let kit = self.actor_mut(actor).kit_mut();
        let Some(run) = kit.run_place(serial).map(|place| kit.running.remove(place)) else { return };
        let (level, plays) = (kit.level_of(&run), kit.montage.is_some_and(|montage| montage.run == serial));
        let (def, cancelled) = (self.rules.ability(run.ability), halt == Halt::Cancelled);
        self.emit(actor, EventKind::Ended { ability: run.ability, cancelled });
        if plays {
            self.stop_montage(actor);
        }
        self.remove_holds(&run.holds);
        self.grant_tags(actor, &def.grants, Sign::Minus);
        self.settle();
        self.queue_effects(
            if cancelled { &def.on_cancel } else { &def.on_end },
            actor,
            level,
            &run.trigger.carried,
            actor,
        );
        run.references(self.rules, actor).for_each(|reference| self.release_reference(reference));
    }

    /// ABIL-10
    pub(super) fn launch(&mut self, actor: Actor, spec: Spec) {
        let effect = spec.effect;
        if self.actor(actor).kit().launched.len() >= self.rules.limits.launched {
            let reason = self.full(actor, Subject::Effect(effect));
            return self.emit(actor, EventKind::Refused { subject: Subject::Effect(effect), reason });
        }
        self.state.retain(Reference::unwatched(spec.source));
        let data = self.actor_mut(actor);
        let serial = data.last_serial.advance();
        data.kit_mut().launched.push((serial, spec));
        self.fire(actor, Shot::Launch(effect, serial));
    }

    /// ABIL-10: uses a launched spec up.
    pub fn take_launched(&mut self, actor: Actor, place: usize) -> Spec {
        self.touch(actor);
        let (_, spec) = self.actor_mut(actor).kit_mut().launched.remove(place);
        self.release_reference(Reference::unwatched(spec.source));
        spec
    }
}
