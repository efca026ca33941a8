//! STEP-1 and STEP-4: resolving. Each item says whether it applied.

use super::{Queued, Step};
use crate::abilities::{Cause, Grant, Run, Stir};
use crate::effects::{Active, Immunity, Removal};
use crate::numbers::clamp;
use crate::tags::{catches, passes};
use crate::world::{Actor, Handle};
use gas_schema::{Activation, Happening, Refusal, WarningKind};

/// STEP-4
const MOST_SWITCHES: u32 = 8;

impl Step<'_> {
    pub(super) fn resolve(&mut self) {
        while self.remove_an_unwanted_effect()
            || self.switch_an_effect()
            || self.rewrite_a_base()
            || self.revoke_an_orphaned_grant()
            || self.grant_what_an_effect_lacks()
            || self.cancel_an_unwanted_ability()
            || self.resume_an_ability()
            || self.note_a_tag_trigger()
            || self.activate_a_held_ability()
            || self.run_a_queued_operation()
        {}
    }

    fn oldest_effect(&self, test: impl Fn(&Actor, &Active) -> bool) -> Option<&Active> {
        self.world.simulated().find_map(|actor| actor.effects.iter().find(|effect| test(actor, effect)))
    }

    fn oldest_grant(&self, test: impl Fn(&Actor, &Grant) -> bool) -> Option<&Grant> {
        self.world.simulated().find_map(|actor| actor.grants.iter().find(|grant| test(actor, grant)))
    }

    fn oldest_run(&self, test: impl Fn(&Actor, &Run) -> bool) -> Option<&Run> {
        self.world.simulated().find_map(|actor| actor.running.iter().find(|run| test(actor, run)))
    }

    /// Item 1
    fn remove_an_unwanted_effect(&mut self) -> bool {
        let rules = self.rules;
        let found = self.oldest_effect(|actor, effect| {
            effect.is_spent || catches(&effect.rule(rules).remove_when, &actor.tags(rules))
        });
        let Some(&Active { handle, .. }) = found else { return false };
        self.remove_effect(handle, Removal::Early);
        true
    }

    /// Item 2, and STEP-4
    fn switch_an_effect(&mut self) -> bool {
        let rules = self.rules;
        let found =
            self.oldest_effect(|actor, effect| effect.on != passes(&effect.rule(rules).ongoing, &actor.tags(rules)));
        let Some((handle, effect)) = found.map(|active| (active.handle, active.rule(rules))) else { return false };
        let switches = self.switches.entry(handle).or_insert(0);
        *switches += 1;
        if *switches > MOST_SWITCHES {
            let subject = effect.name.clone();
            self.trace(handle.actor, Happening::Warning { kind: WarningKind::Oscillation, subject });
            self.remove_effect(handle, Removal::Early);
        } else {
            self.switch(handle);
        }
        true
    }

    /// Item 3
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

    /// Item 4, first half
    fn revoke_an_orphaned_grant(&mut self) -> bool {
        let is_gone_or_off = |effect: Handle| self.world.effect(effect).is_none_or(|effect| !effect.on);
        let found = self.oldest_grant(|_, grant| grant.by_effect.is_some_and(|(effect, _)| is_gone_or_off(effect)));
        let Some(&Grant { handle, .. }) = found else { return false };
        self.revoke(handle);
        true
    }

    /// Item 4, second half
    fn grant_what_an_effect_lacks(&mut self) -> bool {
        let rules = self.rules;
        let lacking = |actor: &Actor, effect: &Active| -> Vec<usize> {
            let is_granted = |place| actor.grants.iter().any(|grant| grant.by_effect == Some((effect.handle, place)));
            let places = 0..effect.rule(rules).abilities.len();
            places.filter(|&place| !is_granted(place) && !effect.full_grants.contains(&place)).collect()
        };
        let found = self.oldest_effect(|actor, effect| effect.on && !lacking(actor, effect).is_empty());
        let Some(active) = found else { return false };
        let (handle, effect) = (active.handle, active.rule(rules));
        for place in lacking(&self.world[handle.actor], active) {
            let granted = self.grant_by_rule(handle.actor, &effect.abilities[place], None, Some((handle, place)));
            if let (None, Some(active)) = (granted, self.world.effect_mut(handle)) {
                active.full_grants.push(place);
            }
        }
        true
    }

    /// Item 5
    fn cancel_an_unwanted_ability(&mut self) -> bool {
        let rules = self.rules;
        let found =
            self.oldest_run(|actor, run| catches(&rules.abilities[run.ability].cancel_when, &actor.tags(rules)));
        let Some(&Run { handle, .. }) = found else { return false };
        self.cancel(handle);
        true
    }

    /// Item 6
    fn resume_an_ability(&mut self) -> bool {
        let found = self.oldest_run(|_, run| !self.is_left_to_server(run.ability) && self.has_an_until_that_holds(run));
        let Some(&Run { handle, ability, .. }) = found else { return false };
        if self.pay(handle.actor, &self.rules.abilities[ability].name) {
            self.resume(handle, Stir::Other);
        } else {
            self.cancel(handle);
        }
        true
    }

    /// Item 7
    fn note_a_tag_trigger(&mut self) -> bool {
        let rules = self.rules;
        let found = self.oldest_grant(|actor, grant| {
            grant.noted != catches(&rules.abilities[grant.ability].on_tags, &actor.tags(rules))
        });
        let Some(&Grant { handle, ability, noted, .. }) = found else { return false };
        let answer = !noted;
        if let Some(grant) = self.world.grant_mut(handle) {
            grant.noted = answer;
        }
        if answer && self.pay(handle.actor, &rules.abilities[ability].name) {
            self.try_grant(handle, &Cause::default());
        }
        true
    }

    /// Item 8
    fn activate_a_held_ability(&mut self) -> bool {
        let found = self.oldest_grant(|actor, grant| {
            self.rules.abilities[grant.ability].activation == Activation::Held
                && !self.is_left_to_server(grant.ability)
                && grant.input.as_ref().is_some_and(|input| actor.inputs.contains(input))
                && actor.runs_of(grant.handle).next().is_none()
                && self.may_activate(grant, &Cause::default()).is_ok()
        });
        let Some(Grant { handle, ability, input, .. }) = found.cloned() else { return false };
        if self.pay(handle.actor, &self.rules.abilities[ability].name) {
            self.try_grant(handle, &Cause::default());
        } else {
            self.world[handle.actor].inputs.retain(|down| Some(down) != input.as_ref());
        }
        true
    }

    /// Item 9
    fn run_a_queued_operation(&mut self) -> bool {
        let Some((actor, operation)) = self.queue.pop_front() else { return false };
        match operation {
            Queued::Apply(spec) => _ = self.apply_by_rule(spec, actor, Immunity::Heeded),
            Queued::Remove { selector, limit, stacks } => self.remove_selected(actor, selector, limit, stacks),
            Queued::Shift { selector, micros } => self.shift(actor, selector, micros),
            Queued::Event(tag, cause) => {
                let entry = Happening::Event { tag: tag.clone(), magnitude: cause.magnitude };
                self.open(actor, entry, |step| step.deliver(actor, tag, &cause));
            }
            Queued::Activate(name) => match self.oldest_grant_of(actor, name) {
                Ok(grant) => _ = self.try_grant(grant, &Cause::default()),
                Err(_) => self.trace(actor, Happening::Refused { subject: name.clone(), reason: Refusal::NotGranted }),
            },
            Queued::TryGrant(grant) => _ = self.try_grant(grant, &Cause::default()),
        }
        true
    }
}
