//! Activates an ability or refuses it, and commits its cooldown and cost (ABIL-2 to ABIL-4).

use super::{EventPayload, Grant, RunningAbility};
use crate::effects::Immunity;
use crate::formulas::{FormulaEvaluator, FormulaScope};
use crate::steps::{Refusable, Step};
use crate::tags::{is_within, matches_if_set, passes};
use crate::world::Handle;
use gas_schema::{Ability, ActorNumber, Carried, Group, Happening, Instances, Modifier, Operation, Refusal};
use std::sync::Arc;

impl Step<'_> {
    /// ABIL-2: the tests run in the specified order, because the first that fails names the refusal.
    pub(crate) fn may_activate(&self, grant: &Grant, payload: &EventPayload) -> Refusable {
        let (rules, owner) = (self.rules, &self.world[grant.handle.actor]);
        let ability = &rules.abilities[grant.ability];
        let mut running = owner.running.iter().map(|run| &rules.abilities[run.ability]);
        if ability.instances == Instances::One && owner.runs_of(grant.handle).next().is_some() {
            return Err(Refusal::Active);
        }
        self.may_commit(ability, owner.number, grant.level, &payload.carried)?;
        let is_blocked_by = |blocks| matches_if_set(blocks, &ability.tags.iter());
        if running.clone().any(|other| is_blocked_by(&other.blocks))
            || owner.effects.iter().any(|effect| effect.on && is_blocked_by(&effect.rule(rules).blocks))
        {
            return Err(Refusal::Blocked);
        }
        let scope = FormulaScope::of_ability(owner.number, grant.level, payload, None);
        let is_zero = |condition| FormulaEvaluator::new(rules, self.world).formula(condition, &scope) == 0.0;
        if !passes(&ability.require, &owner.tags(rules))
            || matches_if_set(&ability.cancel_when, &owner.tags(rules))
            || ability.condition.as_ref().is_some_and(is_zero)
        {
            return Err(Refusal::Requirements);
        }
        if ability.group != Group::Independent && running.any(|other| other.group == Group::Blocking) {
            return Err(Refusal::Group);
        }
        Ok(())
    }

    /// ABIL-2: the cooldown is tested before the cost.
    fn may_commit(&self, ability: &Ability, owner: ActorNumber, level: f32, carried: &Carried) -> Refusable {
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
        let applied = world.capture_target(rules, world.make_spec(rules, cost, owner, level, carried.clone()), owner);
        let scope = FormulaScope::of_effect(&applied, 1);
        let adds = rules.effects[cost].modifiers.iter().filter(|modifier| modifier.operation == Operation::Add);
        let applies = |modifier: &&Modifier| {
            passes(&modifier.source_tags, &scope.source_tags())
                && passes(&modifier.target_tags, &world[owner].tags(rules))
        };
        let price = |modifier: &Modifier| FormulaEvaluator::new(rules, world).formula(&modifier.magnitude, &scope);
        let falls_short = |attribute: usize| {
            let sum = (adds.clone().filter(|modifier| rules.attributes[attribute].is_called(&modifier.attribute)))
                .filter(applies)
                .fold(0.0, |sum, modifier| sum + price(modifier));
            world[owner].value(attribute).map_or(0.0, |value| value.current) + sum < 0.0
        };
        !adds.clone().filter_map(|modifier| rules.attribute(&modifier.attribute)).any(falls_short)
    }

    /// TRACE-1: a try that is not the host's own command traces its refusal. Returns whether the ability activated.
    pub(crate) fn try_grant(&mut self, grant: Handle, payload: &EventPayload) -> bool {
        let Some(&Grant { ability, .. }) = self.world.grant(grant) else { return false };
        let subject = &self.rules.abilities[ability].name;
        self.activate(grant, payload)
            .inspect_err(|&reason| self.trace(grant.actor, Happening::Refused { subject: subject.clone(), reason }))
            .is_ok()
    }

    /// STEP-5: `full` is tested after ABIL-2's refusals, and before ABIL-3's cancellations can make room.
    pub(crate) fn activate(&mut self, grant: Handle, payload: &EventPayload) -> Refusable {
        let (rules, owner) = (self.rules, grant.actor);
        let grant = self.world.grant(grant).cloned().ok_or(Refusal::NotGranted)?;
        let ability = &rules.abilities[grant.ability];
        self.may_activate(&grant, payload)?;
        if self.is_left_to_server(grant.ability) {
            return Ok(());
        }
        self.check_limit(owner, self.world[owner].running.len(), rules.settings.max_running, &ability.name)?;
        self.open(owner, Happening::Activated { ability: ability.name.clone() }, |step| {
            step.cancel_conflicting(&grant);
            let handle = step.world.new_handle(owner);
            let run = RunningAbility {
                handle,
                grant: grant.handle,
                ability: grant.ability,
                level: grant.level,
                started: step.world.now,
                payload: Arc::new(grant.with_causer(payload)),
                holds: Vec::new(),
                waits: Vec::new(),
                wait_key: None,
                position: None,
                variables: Vec::new(),
            };
            step.world[owner].running.push(run);
            step.trace_tags(owner, &ability.grants, true);
            step.settle();
            step.run_ability(handle, 0);
        });
        Ok(())
    }

    fn cancel_conflicting(&mut self, grant: &Grant) {
        let ability = &self.rules.abilities[grant.ability];
        let conflicts = |run: &&RunningAbility| {
            let other = &self.rules.abilities[run.ability];
            (run.grant == grant.handle && ability.instances == Instances::Retrigger)
                || matches_if_set(&ability.cancels, &other.tags.iter())
                || (other.group == Group::Replaceable && ability.group != Group::Independent)
        };
        let conflicting = self.world[grant.handle.actor].running.iter().filter(conflicts);
        for run in conflicting.map(|run| run.handle).collect::<Vec<_>>() {
            self.cancel(run);
        }
    }

    /// ABIL-4: `commit` checks cooldown and cost again, then applies them. On a refusal the caller cancels the ability.
    pub(crate) fn commit(&mut self, run: Handle) -> Refusable {
        let Some(RunningAbility { ability, level, payload, .. }) = self.world.run(run) else { return Ok(()) };
        let (ability, level, payload, owner) =
            (&self.rules.abilities[*ability], *level, Arc::clone(payload), run.actor);
        self.may_commit(ability, owner, level, &payload.carried)?;
        for name in ability.cooldown.iter().chain(&ability.cost) {
            if let (Some(effect), true) = (self.rules.effect(name), self.pay(owner, name)) {
                let spec = self.world.make_spec(self.rules, effect, owner, level, payload.carried.clone());
                self.apply_by_rule(spec, owner, Immunity::Ignored);
            }
        }
        Ok(())
    }
}
