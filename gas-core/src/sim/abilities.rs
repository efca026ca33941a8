//! Activates, commits and ends abilities, and launches their specs (ABIL-3 to ABIL-5, ABIL-10).

use super::formulas::EvalSideEffects;
use super::scripts::{ResumePoint, ScriptHalt, ScriptOwner, ScriptRun};
use super::{AppliedBy, OccurrenceKind, Simulation, StateReader, StepChecks};
use crate::event::{EventKind, Subject};
use crate::id::*;
use crate::state::{GrantData, Launch, Locals, Reference, RunData, Spec, Trigger};
use gas_schema::{AbilityRemoval, CommitPart, Group, Instances, Refusal, Sign};
use std::borrow::Cow;

impl Simulation<'_> {
    /// Cancels the chosen abilities. Ending one starts or ends no other, so the list need not be copied first.
    pub(super) fn cancel_each(&mut self, actor: Actor, chosen: impl Fn(&RunData) -> bool) {
        while let Some(run) = self.actor(actor).kit().running.iter().find(|run| chosen(run)) {
            self.end_ability(actor, run.serial, ScriptHalt::Cancelled);
        }
    }

    /// FX-10, ABIL-15: cancels the running abilities that an effect's `cancels` matches.
    pub(super) fn cancel_matching(&mut self, actor: Actor, effect: EffectId) {
        let rules = self.rules;
        self.cancel_each(actor, |run| {
            rules.ability(run.ability).is_cancelled_by(&rules.tags, &rules.effect(effect).cancels)
        });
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
    pub(super) fn check_activation<'t>(
        &mut self,
        actor: Actor,
        grant: &GrantData,
        trigger: &'t Trigger,
    ) -> Result<Cow<'t, Trigger>, Refusal> {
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
        let trigger = self.check_activation(actor, grant, trigger)?;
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
                    || other.is_cancelled_by(&rules.tags, &def.cancels)
                    || (other.group == Group::Replaceable && def.group != Group::Independent)
            });
            let (started, data) = (sim.state.now, sim.actor_mut(actor));
            let (serial, locals) = (data.last_serial.advance(), Locals::from_elem(0.0, def.script.slots));
            let running = &mut data.kit_mut().running;
            running.push(RunData::new(serial, grant, started, locals));
            let place = running.len() - 1;
            sim.take_over(actor, place, &trigger);
            sim.grant_tags(actor, &def.grants, Sign::Plus);
            sim.settle();
            sim.run_ability(actor, place, ResumePoint::default());
        });
        Ok(())
    }

    /// ABIL-4, ABIL-11: checks the cooldown and the cost again, then applies them. A failed check cancels the ability.
    #[inline(never)]
    pub(super) fn commit(&mut self, script: ScriptRun, only: Option<CommitPart>) -> Result<(), ScriptHalt> {
        let ScriptOwner::Ability { ability, .. } = script.owner else { return Ok(()) };
        let (def, scope, actor) = (self.rules.ability(ability), script.scope, script.scope.bare);
        let cooldown = def.cooldown.filter(|_| only != Some(CommitPart::Cost));
        let cost = def.cost.filter(|_| only != Some(CommitPart::Cooldown));
        if cooldown.is_some() {
            self.reader().check_cooldown(actor, ability).map_err(|_| ScriptHalt::Cancelled)?;
        }
        if cost.is_some() {
            let (reader, mut side_effects) =
                (StateReader { rules: self.rules, state: self.state }, EvalSideEffects::default());
            let affordable = reader.check_cost(ability, scope, &mut self.work.pool, &mut side_effects);
            self.apply_side_effects(actor, side_effects, script.subject());
            if affordable == Err(Refusal::Cost) {
                return Err(ScriptHalt::Cancelled);
            }
        }
        for (effect, cooldown_tags) in [(cooldown, &def.cooldown_tags[..]), (cost, &[])] {
            let Some(effect) = effect.filter(|_| self.charge_budget(actor, script.subject())) else { continue };
            let mut spec = self.make_ability_spec(ability, effect, actor, scope.level, scope.carried);
            for &tag in cooldown_tags.iter().filter(|tag| !self.rules.effect(effect).grants.contains(tag)) {
                self.work.pool.payload_of(&mut spec).cooldown_tags.push(tag);
            }
            self.apply_by_rule(spec, actor, AppliedBy::Commit);
        }
        Ok(())
    }

    /// ABIL-5: stops an ability's montage, removes its stacks and tags, and queues `on_end` or `on_cancel`.
    pub(super) fn end_ability(&mut self, actor: Actor, serial: Serial, halt: ScriptHalt) {
        self.touch(actor);
        let kit = self.actor_mut(actor).kit_mut();
        let Some(run) = kit.run_place(serial).map(|place| kit.running.remove(place)) else { return };
        let (level, plays) = (kit.level_of(&run), kit.montage.is_some_and(|montage| montage.run == serial));
        if kit.grant(run.grant).is_some_and(|grant| grant.removal == AbilityRemoval::OnEnd) {
            self.flag(actor, StepChecks::EFFECT_GRANTS);
        }
        let (def, cancelled) = (self.rules.ability(run.ability), halt == ScriptHalt::Cancelled);
        self.emit(actor, EventKind::Ended { ability: run.ability, cancelled });
        self.note(actor, || OccurrenceKind::Ended(run.ability, cancelled));
        if plays {
            self.stop_montage(actor);
        }
        self.remove_holds(&run.holds);
        self.grant_tags(actor, &def.grants, Sign::Minus);
        self.settle();
        self.queue_effects(if cancelled { &def.on_cancel } else { &def.on_end }, actor, |sim, effect| {
            sim.make_ability_spec(run.ability, effect, actor, level, &run.trigger.carried)
        });
        run.references(self.rules, actor).for_each(|reference| self.release_reference(reference));
    }

    /// ABIL-10: keeps a spec on the actor for the host to land or drop, unless the actor is full.
    #[inline(never)]
    pub(super) fn launch(&mut self, actor: Actor, spec: Spec, targets: &[Actor]) {
        let effect = spec.effect;
        if self.actor(actor).kit().launched.len() >= self.rules.limits.launched {
            let reason = self.refuse_as_full(actor, Subject::Effect(effect));
            return self.emit(actor, EventKind::Refused { subject: Subject::Effect(effect), reason });
        }
        self.state.retain(Reference::unwatched(spec.source));
        let data = self.actor_mut(actor);
        let serial = data.last_serial.advance();
        data.kit_mut().launched.push(Launch { serial, spec, targets: targets.into() });
        self.fire(actor, OccurrenceKind::Launch(effect, serial, targets.first().copied()));
    }

    /// ABIL-10: removes a launched spec from the actor, and returns it.
    pub fn take_launched(&mut self, actor: Actor, place: usize) -> Spec {
        self.touch(actor);
        let Launch { spec, .. } = self.actor_mut(actor).kit_mut().launched.remove(place);
        self.release_reference(Reference::unwatched(spec.source));
        spec
    }
}
