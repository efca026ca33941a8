//! Activates an ability or refuses it (ABIL-2, ABIL-3, ABIL-13).

use super::{EventPayload, Grant, RunningAbility};
use crate::formulas::{FormulaEvaluator, FormulaScope};
use crate::specs::{caller, set_caller};
use crate::steps::{Refusable, Step};
use crate::tags::{matches_if_set, passes};
use crate::world::Handle;
use gas_schema::{Group, Happening, Instances, Refusal};
use std::sync::Arc;

/// An ability has taken over these parts, and added its own caller values (ABIL-13).
pub(crate) struct TakenOver {
    pub payload: EventPayload,
    /// NET-14: one of the `callers` that were computed was unknown.
    has_unknown_caller: bool,
}

impl Step<'_> {
    /// ABIL-7: an ability takes over the parts of an event or a command.
    /// ABIL-13: its own `callers` fill the names that have no value. None sees another's, and `elapsed` is 0.
    pub(crate) fn taken_over(&self, grant: &Grant, given: &EventPayload) -> TakenOver {
        let given = &self.with_inherited_callers(grant, given);
        let mut evaluator = FormulaEvaluator::new(self.rules, self.world);
        let scope = FormulaScope::of_ability(grant.handle.actor, grant.level, given, None);
        let mut payload = grant.with_causer(given);
        for (name, formula) in &self.rules.abilities[grant.ability].callers {
            if caller(&given.carried, name).is_none() {
                let value = evaluator.formula(formula, &scope);
                set_caller(&mut payload.carried, name, value);
            }
        }
        TakenOver { payload, has_unknown_caller: evaluator.made_unknown_read }
    }

    /// ABIL-2: the tests run in the specified order, because the first that fails names the refusal.
    pub(crate) fn may_activate(&self, grant: &Grant, taken: &TakenOver) -> Refusable {
        let (rules, owner) = (self.rules, &self.world[grant.handle.actor]);
        let ability = &rules.abilities[grant.ability];
        let mut running = owner.running.iter().map(|run| &rules.abilities[run.ability]);
        if ability.instances == Instances::One && owner.runs_of(grant.handle).next().is_some() {
            return Err(Refusal::Active);
        }
        self.check_cooldown(ability, owner.number)?;
        // NET-14: an unknown caller value refuses in place of the test of the cost.
        if taken.has_unknown_caller {
            return Err(Refusal::NotKnown);
        }
        self.check_cost(ability, owner.number, grant.level, &taken.payload.carried)?;
        let is_blocked_by = |blocks| matches_if_set(blocks, &ability.tags.iter());
        if running.clone().any(|other| is_blocked_by(&other.blocks))
            || owner.effects.iter().any(|effect| effect.on && is_blocked_by(&effect.rule(rules).blocks))
        {
            return Err(Refusal::Blocked);
        }
        if !passes(&ability.require, &owner.tags(rules)) || matches_if_set(&ability.cancel_when, &owner.tags(rules)) {
            return Err(Refusal::Requirements);
        }
        if let Some(condition) = &ability.condition {
            let scope = FormulaScope::of_ability(owner.number, grant.level, &taken.payload, None);
            // NET-14: an unknown `condition` refuses in place of its test.
            if FormulaEvaluator::new(rules, self.world).if_known(condition, &scope).ok_or(Refusal::NotKnown)? == 0.0 {
                return Err(Refusal::Requirements);
            }
        }
        if ability.group != Group::Independent && running.any(|other| other.group == Group::Blocking) {
            return Err(Refusal::Group);
        }
        Ok(())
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
        let taken = self.taken_over(&grant, payload);
        self.may_activate(&grant, &taken)?;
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
                payload: Arc::new(taken.payload),
                holds: Vec::new(),
                waits: Vec::new(),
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

    /// ABIL-3: an activation cancels what it conflicts with. ABIL-15: `cancels` passes over what is not cancellable.
    fn cancel_conflicting(&mut self, grant: &Grant) {
        let ability = &self.rules.abilities[grant.ability];
        let conflicts = |run: &&RunningAbility| {
            let other = &self.rules.abilities[run.ability];
            (run.grant == grant.handle && ability.instances == Instances::Retrigger)
                || (other.cancellable && matches_if_set(&ability.cancels, &other.tags.iter()))
                || (other.group == Group::Replaceable && ability.group != Group::Independent)
        };
        let conflicting = self.world[grant.handle.actor].running.iter().filter(conflicts);
        for run in conflicting.map(|run| run.handle).collect::<Vec<_>>() {
            self.cancel(run);
        }
    }
}
