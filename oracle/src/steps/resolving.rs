//! Resolves a step by the nine items of STEP-1. Each item's function returns whether the item applied.

use super::{QueuedOperation, Sender, Step};
use crate::abilities::{EventPayload, Grant, GrantingEffect, ResumeTrigger, RunningAbility};
use crate::effects::{ActiveEffect, Immunity, RemovalCause};
use crate::numbers::clamp;
use crate::tags::{matches_if_set, passes};
use crate::world::{Actor, Handle};
use gas_schema::{AbilityGrant, AbilityRemoval, Activation, Happening, Refusal, WarningKind};

/// STEP-4: an effect due for more switches than this in one step is removed, so that it cannot oscillate forever.
const MAX_SWITCHES: u32 = 8;

impl Step<'_> {
    pub(super) fn resolve(&mut self) {
        while self.remove_an_unwanted_effect()
            || self.switch_an_effect()
            || self.rewrite_a_base()
            || self.revoke_a_grant_of_an_inactive_effect()
            || self.grant_what_an_effect_lacks()
            || self.cancel_an_unwanted_ability()
            || self.resume_an_ability()
            || self.note_a_tag_trigger()
            || self.activate_a_held_ability()
            || self.run_a_queued_operation()
        {}
    }

    fn oldest_effect(&self, test: impl Fn(&Actor, &ActiveEffect) -> bool) -> Option<&ActiveEffect> {
        self.world.simulated().find_map(|actor| actor.effects.iter().find(|effect| test(actor, effect)))
    }

    fn oldest_grant(&self, test: impl Fn(&Actor, &Grant) -> bool) -> Option<&Grant> {
        self.world.simulated().find_map(|actor| actor.grants.iter().find(|grant| test(actor, grant)))
    }

    fn oldest_run(&self, test: impl Fn(&Actor, &RunningAbility) -> bool) -> Option<&RunningAbility> {
        self.world.simulated().find_map(|actor| actor.running.iter().find(|run| test(actor, run)))
    }

    /// STEP-1.1: an effect is removed if it is spent, or if its target matches `remove_when`.
    fn remove_an_unwanted_effect(&mut self) -> bool {
        let rules = self.rules;
        let found = self.oldest_effect(|actor, effect| {
            effect.is_spent || matches_if_set(&effect.rule(rules).remove_when, &actor.tags(rules))
        });
        let Some(&ActiveEffect { handle, .. }) = found else { return false };
        self.remove_effect(handle, RemovalCause::Early);
        true
    }

    /// STEP-1.2: an effect is switched if its state disagrees with `ongoing`.
    fn switch_an_effect(&mut self) -> bool {
        let rules = self.rules;
        let found =
            self.oldest_effect(|actor, effect| effect.on != passes(&effect.rule(rules).ongoing, &actor.tags(rules)));
        let Some((handle, effect)) = found.map(|active| (active.handle, active.rule(rules))) else { return false };
        let switches = self.switches.entry(handle).or_insert(0);
        *switches += 1;
        if *switches > MAX_SWITCHES {
            let subject = effect.name.clone();
            self.trace(handle.actor, Happening::Warning { kind: WarningKind::Oscillation, subject });
            self.remove_effect(handle, RemovalCause::Early);
        } else {
            self.switch(handle);
        }
        true
    }

    /// STEP-1.3: a base that is outside its bounds is written again, lowest rank first.
    fn rewrite_a_base(&mut self) -> bool {
        let out_of_bounds = self.world.simulated().flat_map(|actor| {
            actor.values.iter().enumerate().filter_map(|(attribute, value)| {
                let value = value.as_ref().filter(|value| clamp(value.base, value.min, value.max) != value.base)?;
                Some((actor.number, attribute, value.base))
            })
        });
        let first = out_of_bounds.min_by_key(|&(actor, attribute, _)| (self.rules.ranks[attribute], actor, attribute));
        let Some((actor, attribute, base)) = first else { return false };
        self.write_base(actor, attribute, base);
        true
    }

    /// STEP-1.4: a grant is revoked if the effect that made it is gone or off, unless FX-11 keeps it.
    fn revoke_a_grant_of_an_inactive_effect(&mut self) -> bool {
        let is_gone_or_off = |effect: Handle| self.world.effect(effect).is_none_or(|effect| !effect.on);
        let found = self.oldest_grant(|actor, grant| {
            let Some(GrantingEffect { effect, removal, .. }) = grant.by_effect else { return false };
            let is_running = actor.runs_of(grant.handle).next().is_some();
            let is_kept = removal == AbilityRemoval::Never || (removal == AbilityRemoval::OnEnd && is_running);
            is_gone_or_off(effect) && !is_kept
        });
        let Some(&Grant { handle, .. }) = found else { return false };
        self.revoke(handle);
        true
    }

    /// STEP-1.4: an effect that is on grants the abilities that it still lacks.
    fn grant_what_an_effect_lacks(&mut self) -> bool {
        let rules = self.rules;
        let lacking = |actor: &Actor, effect: &ActiveEffect| -> Vec<usize> {
            // FX-11: a grant that outlasted a time when its effect was off is still that effect's.
            let by_effects = actor.grants.iter().filter_map(|grant| grant.by_effect);
            let is_granted = |place| by_effects.clone().any(|by| by.effect == effect.handle && by.place == place);
            let places = 0..effect.rule(rules).abilities.len();
            places.filter(|&place| !is_granted(place) && !effect.full_grants.contains(&place)).collect()
        };
        let found = self.oldest_effect(|actor, effect| effect.on && !lacking(actor, effect).is_empty());
        let Some(active) = found else { return false };
        let (handle, effect) = (active.handle, active.rule(rules));
        for place in lacking(&self.world[handle.actor], active) {
            let by_effect = GrantingEffect { effect: handle, place, removal: effect.ability_removal };
            // FX-13: a grant that inherits has the spec's level, in place of the listed one.
            let listed = &effect.abilities[place];
            let level = self.inherited_spec(handle).map_or(listed.level, |spec| spec.level);
            let entry = AbilityGrant { level, ..listed.clone() };
            let granted = self.grant_by_rule(handle.actor, &entry, None, Some(by_effect));
            if let (None, Some(active)) = (granted, self.world.effect_mut(handle)) {
                active.full_grants.push(place);
            }
        }
        true
    }

    /// STEP-1.5: a running ability is cancelled if its owner matches `cancel_when`.
    fn cancel_an_unwanted_ability(&mut self) -> bool {
        let rules = self.rules;
        let found =
            self.oldest_run(|actor, run| matches_if_set(&rules.abilities[run.ability].cancel_when, &actor.tags(rules)));
        let Some(&RunningAbility { handle, .. }) = found else { return false };
        self.cancel(handle);
        true
    }

    /// STEP-1.6: an ability resumes when the condition that it waits for holds.
    fn resume_an_ability(&mut self) -> bool {
        let found = self.oldest_run(|_, run| !self.is_left_to_server(run.ability) && self.has_an_until_that_holds(run));
        let Some(&RunningAbility { handle, ability, .. }) = found else { return false };
        if self.pay(handle.actor, &self.rules.abilities[ability].name) {
            self.resume(handle, ResumeTrigger::Other);
        } else {
            self.cancel(handle);
        }
        true
    }

    /// STEP-1.7: a changed answer of `on_tags` is noted, and a true answer tries the ability.
    fn note_a_tag_trigger(&mut self) -> bool {
        let rules = self.rules;
        let found = self.oldest_grant(|actor, grant| {
            grant.noted != matches_if_set(&rules.abilities[grant.ability].on_tags, &actor.tags(rules))
        });
        let Some(&Grant { handle, ability, noted, .. }) = found else { return false };
        let answer = !noted;
        if let Some(grant) = self.world.grant_mut(handle) {
            grant.noted = answer;
        }
        if answer && self.pay(handle.actor, &rules.abilities[ability].name) {
            self.try_grant(handle, &EventPayload::default());
        }
        true
    }

    /// STEP-1.8: a `held` ability activates again while its input is down.
    /// NET-12: one that a client cannot start is passed over while the last press of its input was a client's.
    fn activate_a_held_ability(&mut self) -> bool {
        let found = self.oldest_grant(|actor, grant| {
            let ability = &self.rules.abilities[grant.ability];
            let is_held_by_client = || grant.input.as_ref().is_some_and(|input| actor.client_inputs.contains(input));
            ability.activation == Activation::Held
                && (ability.client_activates || !is_held_by_client())
                && !self.is_left_to_server(grant.ability)
                && grant.input.as_ref().is_some_and(|input| actor.inputs.contains(input))
                && actor.runs_of(grant.handle).next().is_none()
                && self.may_activate(grant, &self.taken_over(grant, &EventPayload::default())).is_ok()
        });
        let Some(Grant { handle, ability, input, .. }) = found.cloned() else { return false };
        if self.pay(handle.actor, &self.rules.abilities[ability].name) {
            self.try_grant(handle, &EventPayload::default());
        } else {
            self.world[handle.actor].inputs.retain(|down| Some(down) != input.as_ref());
        }
        true
    }

    /// STEP-1.9: queued operations run in the order queued.
    fn run_a_queued_operation(&mut self) -> bool {
        let Some((actor, operation)) = self.queue.pop_front() else { return false };
        match operation {
            QueuedOperation::Apply(spec) => _ = self.apply_by_rule(spec, actor, Immunity::Heeded),
            QueuedOperation::Remove { selector, limit, stacks } => self.remove_selected(actor, selector, limit, stacks),
            QueuedOperation::Shift { selector, micros } => self.shift(actor, selector, micros),
            QueuedOperation::Event(tag, payload) => {
                let entry = Happening::Event { tag: tag.clone(), magnitude: payload.magnitude };
                self.open(actor, entry, |step| step.deliver(actor, tag, &payload, Sender::Script));
            }
            QueuedOperation::Activate(name) => match self.oldest_grant_of(actor, name) {
                Ok(grant) => _ = self.try_grant(grant, &EventPayload::default()),
                Err(_) => self.trace(actor, Happening::Refused { subject: name.clone(), reason: Refusal::NotGranted }),
            },
            QueuedOperation::Cancel(query) => self.cancel_matching(actor, query),
            QueuedOperation::TryGrant(grant) => _ = self.try_grant(grant, &EventPayload::default()),
        }
        true
    }
}
