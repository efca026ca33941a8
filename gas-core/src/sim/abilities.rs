//! Grants, activates, commits and ends abilities, and launches their specs (ABIL-1 to ABIL-5, ABIL-10).

use super::formulas::{EvalSideEffects, FormulaScope};
use super::scripts::{ResumePoint, ScriptHalt, ScriptOwner, ScriptRun};
use super::work::{PayloadPool, QueuedAction};
use super::{AppliedBy, OneShotKind, Simulation, StateReader, StepChecks};
use crate::command::Grant;
use crate::event::{EventKind, Subject};
use crate::id::*;
use crate::rules::{AbilityDef, ModifierDef};
use crate::state::{EffectEntry, GrantData, Locals, Reference, RunData, Spec, Trigger};
use gas_schema::{Activation, Group, Instances, Operation, Refusal, Sign};

impl StateReader<'_> {
    /// ABIL-2: gives the first reason to refuse an activation, and changes nothing.
    pub fn check_activation(
        self,
        actor: Actor,
        grant: &GrantData,
        trigger: &Trigger,
        pool: &mut PayloadPool,
        side_effects: &mut EvalSideEffects,
    ) -> Result<(), Refusal> {
        let (rules, data) = (self.rules, &self.state.actors[actor.slot()]);
        let (def, kit, tags) = (rules.ability(grant.ability), data.kit(), &rules.tags);
        if def.instances == Instances::One && kit.is_running(grant.serial) {
            return Err(Refusal::Active);
        }
        let scope = FormulaScope::of_ability(actor, grant.level, trigger, self.state.now);
        self.check_cooldown_and_cost(def, &scope, pool, side_effects)?;
        let running = || kit.running.iter().map(|run| rules.ability(run.ability));
        let by_effects =
            data.effects.iter().filter(|effect| effect.on).map(|effect| &rules.effect(effect.spec.effect).blocks);
        if running()
            .map(|other| &other.blocks)
            .chain(by_effects)
            .any(|blocks| tags.matches_query(blocks, def.tags.iter().copied()))
        {
            return Err(Refusal::Blocked);
        }
        if !tags.allows(&def.require, data.held_tags())
            || tags.matches_query(&def.cancel_when, data.held_tags())
            || def.condition.as_ref().is_some_and(|condition| self.formula(condition, &scope, &[], side_effects) == 0.0)
        {
            return Err(Refusal::Requirements);
        }
        if def.group != Group::Independent && running().any(|other| other.group == Group::Blocking) {
            return Err(Refusal::Group);
        }
        Ok(())
    }

    /// ABIL-2: checks the cooldown, then the cost.
    fn check_cooldown_and_cost(
        self,
        def: &AbilityDef,
        ability: &FormulaScope,
        pool: &mut PayloadPool,
        side_effects: &mut EvalSideEffects,
    ) -> Result<(), Refusal> {
        let (rules, actor) = (self.rules, ability.bare);
        let cooldown_tags = def.cooldown.map_or(&[][..], |cooldown| &rules.effect(cooldown).grants);
        if cooldown_tags.iter().any(|&wanted| self.tags(actor).any(|held| rules.tags.matches(held, wanted))) {
            return Err(Refusal::Cooldown);
        }
        let Some(cost) = def.cost else { return Ok(()) };
        let mut spec = self.make_spec(pool, cost, actor, ability.level, ability.carried);
        self.capture_target(pool, &mut spec, actor);
        let scope = FormulaScope::of_spec(&spec, actor, 1);
        let adds = rules.effect(cost).modifiers.iter().filter(|modifier| modifier.operation == Operation::Add);
        let falls_short = |priced: &ModifierDef| {
            let parts =
                adds.clone().filter(|part| part.attribute == priced.attribute && self.queries_pass(part, &scope));
            let sum = parts.fold(0.0, |sum, part| sum + self.formula(&part.magnitude, &scope, &[], side_effects));
            self.state.actors[actor.slot()].attribute(priced.attribute).current + sum < 0.0
        };
        let short = adds.clone().any(falls_short);
        pool.recycle(spec);
        if short { Err(Refusal::Cost) } else { Ok(()) }
    }
}

impl Simulation<'_> {
    /// ABIL-1: adds a grant, and queues one try if the ability activates when it is granted.
    pub fn grant(
        &mut self,
        actor: Actor,
        grant: Grant,
        by_effect: Option<EffectEntry>,
    ) -> Result<GrantHandle, Refusal> {
        let (ability, level, input) = (grant.def.ability, grant.def.level, grant.def.input);
        if self.actor(actor).kit().grants.len() >= self.rules.limits.grants {
            return Err(self.refuse_as_full(actor, Subject::Ability(ability)));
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
        self.cancel_grant(actor, serial);
        self.touch(actor);
        self.flag(actor, StepChecks::EFFECT_GRANTS);
        self.actor_mut(actor).kit_mut().grants.retain(|grant| grant.serial != serial);
        self.emit(actor, EventKind::Revoked { handle: GrantHandle { actor, serial }, ability });
        Ok(())
    }

    pub(super) fn cancel_grant(&mut self, actor: Actor, grant: Serial) {
        self.cancel_each(actor, |run| run.grant == grant);
    }

    /// Cancels the chosen abilities. Ending one starts or ends no other, so the list need not be copied first.
    fn cancel_each(&mut self, actor: Actor, chosen: impl Fn(&RunData) -> bool) {
        while let Some(run) = self.actor(actor).kit().running.iter().find(|run| chosen(run)) {
            self.end_ability(actor, run.serial, ScriptHalt::Cancelled);
        }
    }

    /// STEP-1.4: revokes the oldest grant whose effect is gone or off, and says whether there was one.
    pub(super) fn revoke_orphan(&mut self, actor: Actor) -> bool {
        let data = self.actor(actor);
        let is_on = |entry: EffectEntry| data.effect_place(entry.effect).is_some_and(|place| data.effects[place].on);
        let orphan = data.kit().grants.iter().find(|grant| grant.by_effect.is_some_and(|entry| !is_on(entry)));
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

    /// STEP-1.5: cancels the oldest running ability whose owner matches its `cancel_when`.
    pub(super) fn cancel_unwanted(&mut self, actor: Actor) -> bool {
        let (rules, data) = (self.rules, self.actor(actor));
        let unwanted = data
            .kit()
            .running
            .iter()
            .find(|run| rules.tags.matches_query(&rules.ability(run.ability).cancel_when, data.held_tags()));
        unwanted.map(|run| run.serial).map(|run| self.end_ability(actor, run, ScriptHalt::Cancelled)).is_some()
    }

    /// STEP-1.7: notes the first `on_tags` answer that changed, and tries the ability if the answer is now true.
    pub(super) fn note_on_tags(&mut self, actor: Actor) -> bool {
        let (rules, data) = (self.rules, self.actor(actor));
        let changed = |grant: &GrantData| {
            grant.noted != rules.tags.matches_query(&rules.ability(grant.ability).on_tags, data.held_tags())
        };
        let Some(place) = data.kit().grants.iter().position(changed) else { return false };
        self.touch(actor);
        let grant = &mut self.actor_mut(actor).kit_mut().grants[place];
        grant.noted = !grant.noted;
        let grant = *grant;
        if grant.noted && self.charge_budget(actor, Subject::Ability(grant.ability)) {
            self.try_by_rule(actor, &grant, &Trigger::default());
        }
        true
    }

    /// ABIL-2: checks a real activation, so the draws and warnings of its formulas are kept.
    pub(super) fn check_activation(
        &mut self,
        actor: Actor,
        grant: &GrantData,
        trigger: &Trigger,
    ) -> Result<(), Refusal> {
        let (reader, mut side_effects) =
            (StateReader { rules: self.rules, state: self.state }, EvalSideEffects::default());
        let result = reader.check_activation(actor, grant, trigger, &mut self.work.pool, &mut side_effects);
        self.apply_side_effects(actor, side_effects, Subject::Ability(grant.ability));
        result
    }

    /// Tries to activate a grant, and says whether it did. A refusal is reported as an event.
    pub(super) fn try_by_rule(&mut self, actor: Actor, grant: &GrantData, trigger: &Trigger) -> bool {
        let refuse = |reason| EventKind::Refused { subject: Subject::Ability(grant.ability), reason };
        self.activate(actor, grant, trigger).map_err(|reason| self.emit(actor, refuse(reason))).is_ok()
    }

    /// ABIL-2, ABIL-3: checks an activation, cancels what it replaces, adds its tags and runs its script.
    pub(super) fn activate(&mut self, actor: Actor, grant: &GrantData, trigger: &Trigger) -> Result<(), Refusal> {
        let (rules, ability) = (self.rules, grant.ability);
        let def = rules.ability(ability);
        self.check_activation(actor, grant, trigger)?;
        if self.leaves_to_server(def.net) {
            return Ok(());
        }
        if self.actor(actor).kit().running.len() >= rules.limits.running {
            return Err(self.refuse_as_full(actor, Subject::Ability(ability)));
        }
        self.touch(actor);
        self.emit(actor, EventKind::Activated { ability });
        self.nested(|sim| {
            sim.cancel_each(actor, |run| {
                let other = rules.ability(run.ability);
                (def.instances == Instances::Retrigger && run.grant == grant.serial)
                    || rules.tags.matches_query(&def.cancels, other.tags.iter().copied())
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
            sim.run_ability(actor, place, ResumePoint::default());
        });
        Ok(())
    }

    /// ABIL-4: checks the cooldown and the cost again, then applies both. A failed check cancels the ability.
    pub(super) fn commit(&mut self, script: ScriptRun) -> Result<(), ScriptHalt> {
        let ScriptOwner::Ability { ability, .. } = script.owner else { return Ok(()) };
        let (def, scope, actor) = (self.rules.ability(ability), script.scope, script.scope.bare);
        let (reader, mut side_effects) =
            (StateReader { rules: self.rules, state: self.state }, EvalSideEffects::default());
        let affordable = reader.check_cooldown_and_cost(def, scope, &mut self.work.pool, &mut side_effects);
        self.apply_side_effects(actor, side_effects, script.subject());
        affordable.map_err(|_| ScriptHalt::Cancelled)?;
        for effect in [def.cooldown, def.cost].into_iter().flatten() {
            if self.charge_budget(actor, script.subject()) {
                let spec = self.make_spec(effect, actor, scope.level, scope.carried);
                self.apply_by_rule(spec, actor, AppliedBy::Commit);
            }
        }
        Ok(())
    }

    /// ABIL-5: stops an ability's montage, removes its stacks and tags, and queues `on_end` or `on_cancel`.
    pub(super) fn end_ability(&mut self, actor: Actor, serial: Serial, halt: ScriptHalt) {
        self.touch(actor);
        let kit = self.actor_mut(actor).kit_mut();
        let Some(run) = kit.run_place(serial).map(|place| kit.running.remove(place)) else { return };
        let (level, plays) = (kit.level_of(&run), kit.montage.is_some_and(|montage| montage.run == serial));
        let (def, cancelled) = (self.rules.ability(run.ability), halt == ScriptHalt::Cancelled);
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

    /// ABIL-10: keeps a spec on the actor for the host to land or drop, unless the actor is full.
    pub(super) fn launch(&mut self, actor: Actor, spec: Spec) {
        let effect = spec.effect;
        if self.actor(actor).kit().launched.len() >= self.rules.limits.launched {
            let reason = self.refuse_as_full(actor, Subject::Effect(effect));
            return self.emit(actor, EventKind::Refused { subject: Subject::Effect(effect), reason });
        }
        self.state.retain(Reference::unwatched(spec.source));
        let data = self.actor_mut(actor);
        let serial = data.last_serial.advance();
        data.kit_mut().launched.push((serial, spec));
        self.fire(actor, OneShotKind::Launch(effect, serial));
    }

    /// ABIL-10: removes a launched spec from the actor, and returns it.
    pub fn take_launched(&mut self, actor: Actor, place: usize) -> Spec {
        self.touch(actor);
        let (_, spec) = self.actor_mut(actor).kit_mut().launched.remove(place);
        self.release_reference(Reference::unwatched(spec.source));
        spec
    }
}
