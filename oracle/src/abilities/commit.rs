//! Checks an ability's cooldown and cost, and commits them (ABIL-2, ABIL-4, ABIL-11, ABIL-12).

use super::RunningAbility;
use crate::effects::Immunity;
use crate::formulas::{FormulaEvaluator, FormulaScope};
use crate::steps::{Refusable, Step};
use crate::tags::{is_within, passes};
use crate::world::Handle;
use gas_schema::{Ability, ActorNumber, Carried, CommitPart, Modifier, Operation, Refusal};
use std::sync::Arc;

impl Step<'_> {
    /// ABIL-2: the owner must match no tag that the cooldown effect grants, and none of the `cooldown_tags`.
    pub(super) fn check_cooldown(&self, ability: &Ability, owner: ActorNumber) -> Refusable {
        let rules = self.rules;
        let Some(cooldown) = ability.cooldown.as_ref().and_then(|name| rules.effect(name)) else { return Ok(()) };
        let is_held = |tag| self.world[owner].tags(rules).any(|held| is_within(held, tag));
        if rules.effects[cooldown].grants.iter().chain(&ability.cooldown_tags).any(is_held) {
            return Err(Refusal::Cooldown);
        }
        Ok(())
    }

    /// ABIL-2: the cost is priced with a spec of its own.
    pub(super) fn check_cost(&self, ability: &Ability, owner: ActorNumber, level: f32, carried: &Carried) -> Refusable {
        let (rules, world) = (self.rules, &*self.world);
        let Some(cost) = ability.cost.as_ref().and_then(|name| rules.effect(name)) else { return Ok(()) };
        let spec = world.make_ability_spec(rules, ability, cost, owner, level, carried.clone());
        let applied = world.capture_target(rules, Arc::new(spec), owner);
        let scope = FormulaScope::of_effect(&applied, 1);
        let adds = rules.effects[cost].modifiers.iter().filter(|modifier| modifier.operation == Operation::Add);
        let applies = |modifier: &&Modifier| {
            passes(&modifier.source_tags, &scope.source_tags())
                && passes(&modifier.target_tags, &world[owner].tags(rules))
        };
        // NET-14: a cost is not tested if a modifier that counts is unknown, or is of a withheld attribute.
        let is_unknown = |modifier: &Modifier| {
            let is_withheld = |attribute: usize| world.is_attribute_unknown(rules, owner, attribute);
            rules.attribute(&modifier.attribute).is_some_and(is_withheld)
                || FormulaEvaluator::new(rules, world).if_known(&modifier.magnitude, &scope).is_none()
        };
        if adds.clone().filter(applies).any(is_unknown) {
            return Err(Refusal::NotKnown);
        }
        let price = |modifier: &Modifier| FormulaEvaluator::new(rules, world).formula(&modifier.magnitude, &scope);
        let falls_short = |attribute: usize| {
            let sum = (adds.clone().filter(|modifier| rules.attributes[attribute].is_called(&modifier.attribute)))
                .filter(applies)
                .fold(0.0, |sum, modifier| sum + price(modifier));
            world[owner].value(attribute).map_or(0.0, |value| value.current) + sum < 0.0
        };
        if adds.clone().filter_map(|modifier| rules.attribute(&modifier.attribute)).any(falls_short) {
            return Err(Refusal::Cost);
        }
        Ok(())
    }

    /// ABIL-4: `commit` checks cooldown and cost again, then applies them. On a refusal the caller cancels the ability.
    /// ABIL-11: `commit_cost` and `commit_cooldown` each check and apply only their own part.
    /// ABIL-17: `level` is the script's, even if applying the cooldown changes the grant's.
    pub(crate) fn commit(&mut self, run: Handle, level: f32, parts: &[CommitPart]) -> Refusable {
        let Some(RunningAbility { ability, payload, .. }) = self.world.run(run) else { return Ok(()) };
        let (rules, carried, owner) = (self.rules, payload.carried.clone(), run.actor);
        let ability = &rules.abilities[*ability];
        let mut applications = Vec::new();
        if parts.contains(&CommitPart::Cooldown) {
            self.check_cooldown(ability, owner)?;
            applications.extend(ability.cooldown.iter().map(|name| (name, &ability.cooldown_tags[..])));
        }
        if parts.contains(&CommitPart::Cost) {
            match self.check_cost(ability, owner, level, &carried) {
                // NET-14: to `commit`, an unknown cost can be paid.
                Ok(()) | Err(Refusal::NotKnown) => {}
                Err(reason) => return Err(reason),
            }
            applications.extend(ability.cost.iter().map(|name| (name, &[][..])));
        }
        for (name, cooldown_tags) in applications {
            if let (Some(effect), true) = (rules.effect(name), self.pay(owner, name)) {
                let spec = self.world.make_ability_spec(rules, ability, effect, owner, level, carried.clone());
                self.apply_by_rule(Arc::new(spec.with_cooldown_tags(rules, cooldown_tags)), owner, Immunity::Ignored);
            }
        }
        Ok(())
    }
}
