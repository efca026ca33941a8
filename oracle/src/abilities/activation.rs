//! ABIL-2, ABIL-3, and ABIL-4's `commit`.

use super::{Cause, Grant, Run};
use crate::effects::Immunity;
use crate::formulas::{Reader, Scope};
use crate::steps::{Done, Step};
use crate::tags::{catches, is_within, passes};
use crate::world::Handle;
use gas_schema::{Ability, ActorNumber, Carried, Group, Happening, Instances, Modifier, Operation, Refusal};
use std::sync::Arc;

impl Step<'_> {
    /// ABIL-2
    pub(crate) fn may_activate(&self, grant: &Grant, cause: &Cause) -> Done {
        let (rules, owner) = (self.rules, &self.world[grant.handle.actor]);
        let ability = &rules.abilities[grant.ability];
        let mut running = owner.running.iter().map(|run| &rules.abilities[run.ability]);
        if ability.instances == Instances::One && owner.runs_of(grant.handle).next().is_some() {
            return Err(Refusal::Active);
        }
        self.may_commit(ability, owner.number, grant.level, &cause.carried)?;
        if running.clone().any(|other| catches(&other.blocks, &ability.tags.iter()))
            || owner.effects.iter().any(|effect| effect.on && catches(&effect.rule(rules).blocks, &ability.tags.iter()))
        {
            return Err(Refusal::Blocked);
        }
        let scope = Scope::of_ability(owner.number, grant.level, cause, None);
        if !passes(&ability.require, &owner.tags(rules))
            || catches(&ability.cancel_when, &owner.tags(rules))
            || ability
                .condition
                .as_ref()
                .is_some_and(|test| Reader::new(rules, self.world).formula(test, &scope) == 0.0)
        {
            return Err(Refusal::Requirements);
        }
        if ability.group != Group::Independent && running.any(|other| other.group == Group::Blocking) {
            return Err(Refusal::Group);
        }
        Ok(())
    }

    /// ABIL-2: `cooldown`, then `cost`.
    fn may_commit(&self, ability: &Ability, owner: ActorNumber, level: f32, carried: &Carried) -> Done {
        let rules = self.rules;
        if let Some(cooldown) = ability.cooldown.as_ref().and_then(|name| rules.effect(name)) {
            let is_held = |tag| self.world[owner].tags(rules).any(|held| is_within(held, tag));
            if rules.effects[cooldown].grants.iter().any(is_held) {
                return Err(Refusal::Cooldown);
            }
        }
        match ability.cost.as_ref().and_then(|name| rules.effect(name)) {
            Some(cost) if !self.can_afford(cost, owner, level, carried) => Err(Refusal::Cost),
            _ => Ok(()),
        }
    }

    /// ABIL-2: the cost is priced with a spec of its own.
    fn can_afford(&self, cost: usize, owner: ActorNumber, level: f32, carried: &Carried) -> bool {
        let (rules, world) = (self.rules, &*self.world);
        let applied = world.aim(rules, world.make_spec(rules, cost, owner, level, carried.clone()), owner);
        let scope = Scope::of_effect(&applied, 1);
        let adds = rules.effects[cost].modifiers.iter().filter(|modifier| modifier.operation == Operation::Add);
        let applies = |modifier: &&Modifier| {
            passes(&modifier.source_tags, &scope.source_tags())
                && passes(&modifier.target_tags, &world[owner].tags(rules))
        };
        let falls_short = |attribute: usize| {
            let sum = (adds.clone().filter(|modifier| rules.attributes[attribute].is_called(&modifier.attribute)))
                .filter(applies)
                .fold(0.0, |sum, modifier| sum + Reader::new(rules, world).formula(&modifier.magnitude, &scope));
            world[owner].value(attribute).map_or(0.0, |value| value.current) + sum < 0.0
        };
        !adds.clone().filter_map(|modifier| rules.attribute(&modifier.attribute)).any(falls_short)
    }

    /// A try that is not the host's own command, so that its refusal has an entry. Says whether it activated.
    pub(crate) fn try_grant(&mut self, grant: Handle, cause: &Cause) -> bool {
        let Some(&Grant { ability, .. }) = self.world.grant(grant) else { return false };
        let subject = &self.rules.abilities[ability].name;
        self.activate(grant, cause)
            .inspect_err(|&reason| self.trace(grant.actor, Happening::Refused { subject: subject.clone(), reason }))
            .is_ok()
    }

    /// ABIL-2, STEP-5, then ABIL-3.
    pub(crate) fn activate(&mut self, grant: Handle, cause: &Cause) -> Done {
        let (rules, owner) = (self.rules, grant.actor);
        let grant = self.world.grant(grant).cloned().ok_or(Refusal::NotGranted)?;
        let ability = &rules.abilities[grant.ability];
        self.may_activate(&grant, cause)?;
        if self.is_left_to_server(grant.ability) {
            return Ok(());
        }
        self.room(owner, self.world[owner].running.len(), rules.settings.max_running, &ability.name)?;
        self.open(owner, Happening::Activated { ability: ability.name.clone() }, |step| {
            step.cancel_rivals(&grant);
            let handle = step.world.new_handle(owner);
            let run = Run {
                handle,
                grant: grant.handle,
                ability: grant.ability,
                level: grant.level,
                started: step.world.now,
                cause: Arc::new(grant.with_causer(cause)),
                holds: Vec::new(),
                waits: Vec::new(),
                wait_key: None,
                bookmark: None,
                variables: Vec::new(),
            };
            step.world[owner].running.push(run);
            step.trace_tags(owner, &ability.grants, true);
            step.settle();
            step.run_ability(handle, 0);
        });
        Ok(())
    }

    /// ABIL-3
    fn cancel_rivals(&mut self, grant: &Grant) {
        let ability = &self.rules.abilities[grant.ability];
        let is_rival = |run: &&Run| {
            let other = &self.rules.abilities[run.ability];
            (run.grant == grant.handle && ability.instances == Instances::Retrigger)
                || catches(&ability.cancels, &other.tags.iter())
                || (other.group == Group::Replaceable && ability.group != Group::Independent)
        };
        let rivals = self.world[grant.handle.actor].running.iter().filter(is_rival);
        for rival in rivals.map(|run| run.handle).collect::<Vec<_>>() {
            self.cancel(rival);
        }
    }

    /// ABIL-4: checks cooldown and cost again, then applies them. The caller cancels the ability if it is refused.
    pub(crate) fn commit(&mut self, run: Handle) -> Done {
        let Some(Run { ability, level, cause, .. }) = self.world.run(run) else { return Ok(()) };
        let (ability, level, cause, owner) = (&self.rules.abilities[*ability], *level, Arc::clone(cause), run.actor);
        self.may_commit(ability, owner, level, &cause.carried)?;
        for name in ability.cooldown.iter().chain(&ability.cost) {
            if let (Some(effect), true) = (self.rules.effect(name), self.pay(owner, name)) {
                let spec = self.world.make_spec(self.rules, effect, owner, level, cause.carried.clone());
                self.apply_by_rule(spec, owner, Immunity::Ignored);
            }
        }
        Ok(())
    }
}
