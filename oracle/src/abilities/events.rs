//! Delivers events, presses and releases to an actor's abilities (ABIL-7, ABIL-8, ABIL-16, NET-12).

use super::{EventPayload, Grant, ResumeTrigger};
use crate::effects::Immunity;
use crate::specs::set_caller;
use crate::steps::{Sender, Step};
use crate::tags::is_within;
use crate::world::{Actor, Handle};
use gas_schema::{ActorNumber, Carried, Group, Tag, WaitState};
use std::sync::Arc;

impl Actor {
    /// ABIL-8: an input concerns the grants with exactly its tag, oldest first.
    fn grants_on<'a>(&'a self, input: &'a Tag) -> impl Iterator<Item = &'a Grant> {
        self.grants.iter().filter(move |grant| grant.input.as_ref() == Some(input))
    }

    /// ABIL-8: the abilities that wait on an input are resumed by grant, and then oldest first.
    fn waiting_on(&self, input: &Tag, wait: &WaitState) -> Vec<Handle> {
        let runs = self.grants_on(input).flat_map(|grant| self.runs_of(grant.handle));
        runs.filter(|run| run.waits_for(wait)).map(|run| run.handle).collect()
    }
}

impl Step<'_> {
    /// ABIL-7: an event reaches the running abilities first, then tries the grants whose `on_event` matches.
    pub(crate) fn deliver(&mut self, receiver: ActorNumber, tag: &Tag, event: &EventPayload, sender: Sender) {
        for run in self.world[receiver].running.iter().map(|run| run.handle).collect::<Vec<_>>() {
            self.apply_containers(run, tag, event);
            if self.world.run(run).is_some_and(|run| run.waits.iter().any(|wait| wait.is_ended_by(tag))) {
                self.resume(run, ResumeTrigger::Event(tag, event));
            }
        }
        // ABIL-16: a grant is tried once, however many of its tags match.
        let listens = |grant: &&Grant| {
            self.may_start(sender, grant)
                && self.rules.abilities[grant.ability].trigger_events().any(|awaited| is_within(tag, awaited))
        };
        for grant in self.world[receiver].grants.iter().filter(listens).map(|grant| grant.handle).collect::<Vec<_>>() {
            self.try_grant(grant, event);
        }
    }

    /// NET-12: a client's press or event passes over a grant with `client_activates = false`.
    fn may_start(&self, sender: Sender, grant: &Grant) -> bool {
        sender != Sender::Client || self.rules.abilities[grant.ability].client_activates
    }

    /// ABIL-7: a container makes one spec of each effect, and applies it to every target before the next effect.
    fn apply_containers(&mut self, handle: Handle, tag: &Tag, event: &EventPayload) {
        let rules = self.rules;
        let Some(ability) = self.world.run(handle).map(|run| &rules.abilities[run.ability]) else { return };
        let matching = ability.containers.iter().filter(|(awaited, _)| is_within(tag, awaited));
        for name in matching.flat_map(|(_, effects)| effects) {
            let (Some(effect), Some(run)) = (rules.effect(name), self.world.run(handle)) else { return };
            let Some(grant) = self.world.grant(run.grant) else { return };
            let mut carried =
                Carried { callers: run.payload.carried.callers.clone(), ..grant.with_causer(event).carried };
            event.carried.callers.iter().for_each(|(name, value)| set_caller(&mut carried, name, *value));
            let spec = Arc::new(self.world.make_ability_spec(rules, ability, effect, handle.actor, run.level, carried));
            for &target in &event.targets {
                if self.pay(target, name) {
                    self.apply_by_rule(Arc::clone(&spec), target, Immunity::Heeded);
                }
            }
        }
    }

    /// ABIL-8: a press resumes the abilities that wait for it, and tries the grants only if none waits.
    pub(crate) fn press(&mut self, actor: ActorNumber, input: &Tag, sender: Sender) {
        // NET-12: STEP-1.8 needs to know whether the last press was a client's.
        self.world[actor].client_inputs.retain(|pressed| pressed != input);
        if sender == Sender::Client {
            self.world[actor].client_inputs.push(input.clone());
        }
        if let Err(place) = self.world[actor].inputs.binary_search(input) {
            self.world[actor].inputs.insert(place, input.clone());
        }
        let waiting = self.world[actor].waiting_on(input, &WaitState::Press);
        if !waiting.is_empty() {
            return waiting.into_iter().for_each(|run| self.resume(run, ResumeTrigger::Press));
        }
        let grants = self.world[actor].grants_on(input).filter(|grant| self.may_start(sender, grant));
        let grants: Vec<_> = grants.map(|grant| (grant.handle, grant.ability)).collect();
        for (grant, ability) in grants {
            let is_exclusive = self.rules.abilities[ability].group != Group::Independent;
            if self.try_grant(grant, &EventPayload::default()) && is_exclusive {
                break;
            }
        }
    }

    pub(crate) fn release(&mut self, actor: ActorNumber, input: &Tag) {
        self.world[actor].inputs.retain(|down| down != input);
        for run in self.world[actor].waiting_on(input, &WaitState::Release) {
            self.resume(run, ResumeTrigger::Other);
        }
    }
}
