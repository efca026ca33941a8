//! Tests whether an ability can activate, and prices it, with nothing changed (ABIL-2, ABIL-13).

use super::formulas::EvalSideEffects;
use super::scope::FormulaScope;
use super::{PayloadPool, StateReader};
use crate::id::*;
use crate::numbers::{self, NEVER, Time};
use crate::rules::{Lifespan, ModifierDef};
use crate::state::{GrantData, NetRole, Spec, Trigger};
use crate::tag::TagSet;
use gas_schema::{Group, Instances, Operation, Refusal};
use smallvec::SmallVec;
use std::borrow::Cow;

impl StateReader<'_> {
    /// FX-13, ABIL-13: adds to a trigger the caller values that it lacks, of the granting effect and then of the ability.
    pub(super) fn with_own_callers<'t>(
        self,
        actor: Actor,
        grant: &GrantData,
        trigger: &'t Trigger,
        side_effects: &mut EvalSideEffects,
    ) -> Cow<'t, Trigger> {
        let mut given = Cow::Borrowed(trigger);
        if grant.by_effect.is_none() && self.rules.ability(grant.ability).callers.is_empty() {
            return given;
        }
        let holder = grant.by_effect.and_then(|entry| self.state.effect(EffectHandle { actor, serial: entry.effect }));
        if let Some(holder) = holder.filter(|holder| self.rules.effect(holder.spec.effect).abilities_inherit) {
            let lacking = holder.spec.carried().callers.iter().filter(|it| trigger.carried.caller(it.0).is_none());
            lacking.for_each(|&(caller, value)| given.to_mut().carried.set_caller(caller, value));
        }
        let lacking =
            self.rules.ability(grant.ability).callers.iter().filter(|it| given.carried.caller(it.0).is_none());
        let scope = FormulaScope::of_ability(actor, grant.level, &given, self.state.now);
        let own: SmallVec<[_; 4]> =
            lacking.map(|(caller, value)| (*caller, self.formula(value, &scope, &[], side_effects))).collect();
        own.into_iter().for_each(|(caller, value)| given.to_mut().carried.set_caller(caller, value));
        given
    }

    /// ABIL-2: gives the first reason to refuse an activation, or else what the ability starts with. It changes nothing.
    pub fn check_activation<'t>(
        self,
        actor: Actor,
        grant: &GrantData,
        trigger: &'t Trigger,
        pool: &mut PayloadPool,
        side_effects: &mut EvalSideEffects,
    ) -> Result<Cow<'t, Trigger>, Refusal> {
        let trigger = self.with_own_callers(actor, grant, trigger, side_effects);
        let (rules, data) = (self.rules, &self.state.actors[actor.slot()]);
        let (def, kit, tags) = (rules.ability(grant.ability), data.kit(), &rules.tags);
        if def.instances == Instances::One && kit.is_running(grant.serial) {
            return Err(Refusal::Active);
        }
        let scope = FormulaScope::of_ability(actor, grant.level, &trigger, self.state.now);
        self.check_cooldown(actor, grant.ability)?;
        self.check_cost(grant.ability, &scope, pool, side_effects)?;
        let running = || kit.running.iter().map(|run| rules.ability(run.ability));
        let by_effects =
            data.effects.iter().filter(|effect| effect.on).map(|effect| &rules.effect(effect.spec.effect).blocks);
        let mut all_blocks = running().map(|other| &other.blocks).chain(by_effects);
        if rules.has_blocks && all_blocks.any(|blocks| tags.matches_query(blocks, &[&def.tags[..]])) {
            return Err(Refusal::Blocked);
        }
        if !tags.allows(&def.require, data.held_tags()) || tags.matches_query(&def.cancel_when, data.held_tags()) {
            return Err(Refusal::Requirements);
        }
        let is_unmet =
            def.condition.as_ref().is_some_and(|condition| self.formula(condition, &scope, &[], side_effects) == 0.0);
        side_effects.known()?;
        if is_unmet {
            return Err(Refusal::Requirements);
        }
        if def.group != Group::Independent && running().any(|other| other.group == Group::Blocking) {
            return Err(Refusal::Group);
        }
        Ok(trigger)
    }

    pub(super) fn check_cooldown(self, actor: Actor, ability: AbilityId) -> Result<(), Refusal> {
        let (held, wanted) = (self.tags(actor), self.rules.ability(ability).tags_of_cooldown(self.rules));
        if (&wanted).any(|wanted| self.rules.tags.holds(held, wanted)) { Err(Refusal::Cooldown) } else { Ok(()) }
    }

    pub(super) fn check_cost(
        self,
        ability: AbilityId,
        scope: &FormulaScope,
        pool: &mut PayloadPool,
        side_effects: &mut EvalSideEffects,
    ) -> Result<(), Refusal> {
        let (data, mut is_short) = (&self.state.actors[scope.bare.slot()], false);
        self.costs(ability, scope, pool, side_effects, |attribute, sum| {
            is_short = is_short || data.attribute(attribute).current + sum < 0.0;
            // NET-14: a view must see every part of the cost, to tell whether one is unknown.
            !is_short || self.state.role == NetRole::View
        });
        side_effects.known()?;
        if is_short { Err(Refusal::Cost) } else { Ok(()) }
    }

    /// ABIL-2: for each `add` modifier of a cost, calls `see` with its attribute's whole sum, while that gives true.
    fn costs(
        self,
        ability: AbilityId,
        scope: &FormulaScope,
        pool: &mut PayloadPool,
        side_effects: &mut EvalSideEffects,
        mut see: impl FnMut(AttributeId, f32) -> bool,
    ) {
        let Some(cost) = self.rules.ability(ability).cost else { return };
        let (modifiers, data) = (&self.rules.effect(cost).modifiers, &self.state.actors[scope.bare.slot()]);
        let is_add = |modifier: &&ModifierDef| modifier.operation == Operation::Add;
        // Most costs need only the level, so the spec is made when one first needs more.
        let mut spec = None;
        for &ModifierDef { attribute, .. } in modifiers.iter().filter(is_add) {
            let mut sum = 0.0;
            for part in modifiers.iter().filter(is_add).filter(|part| part.attribute == attribute) {
                let amount = part.magnitude.at_level(scope.level).filter(|_| !part.is_conditional()).or_else(|| {
                    let spec = spec.get_or_insert_with(|| self.own_spec(ability, cost, scope, pool));
                    let scope = FormulaScope::of_spec(spec, scope.bare, 1);
                    self.queries_pass(part, &scope).then(|| self.formula(&part.magnitude, &scope, &[], side_effects))
                });
                if let Some(amount) = amount {
                    side_effects.unknown |= data.attribute(attribute).withheld;
                    sum += amount;
                }
            }
            if !see(attribute, sum) {
                break;
            }
        }
        spec.into_iter().for_each(|spec| pool.recycle(spec));
    }

    /// The spec of an ability's cost or cooldown, as it would be applied to the owner.
    fn own_spec(self, ability: AbilityId, effect: EffectId, scope: &FormulaScope, pool: &mut PayloadPool) -> Spec {
        let mut spec = self.make_spec(pool, effect, scope.bare, scope.level, scope.carried);
        self.add_ability_tags(pool, &mut spec, ability);
        self.capture_target(pool, &mut spec, scope.bare);
        spec
    }

    /// What `commit` would add to each attribute now, and the duration that it would give the cooldown.
    pub fn price(
        self,
        actor: Actor,
        grant: &GrantData,
        trigger: &Trigger,
    ) -> Result<(Vec<(AttributeId, f32)>, Time), Refusal> {
        let (pool, side_effects) = (&mut PayloadPool::default(), &mut EvalSideEffects::default());
        let trigger = self.with_own_callers(actor, grant, trigger, side_effects);
        let (scope, mut sums) = (FormulaScope::of_ability(actor, grant.level, &trigger, self.state.now), Vec::new());
        self.costs(grant.ability, &scope, pool, side_effects, |attribute, sum| {
            sums.extend(sums.iter().all(|&(known, _)| known != attribute).then_some((attribute, sum)));
            true
        });
        let cooldown =
            self.rules.ability(grant.ability).cooldown.map(|effect| match &self.rules.effect(effect).lifespan {
                Lifespan::Seconds(seconds) => {
                    let spec = self.own_spec(grant.ability, effect, &scope, pool);
                    numbers::duration(self.formula(seconds, &FormulaScope::of_spec(&spec, actor, 1), &[], side_effects))
                        .unwrap_or(0)
                }
                Lifespan::Infinite => NEVER,
                Lifespan::Instant => 0,
            });
        if side_effects.is_guess() { Err(Refusal::NotKnown) } else { Ok((sums, cooldown.unwrap_or(0))) }
    }
}
