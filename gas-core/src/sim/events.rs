//! Handles requests, input presses and releases, and gameplay events (ABIL-7, ABIL-8).

use super::waits::ResumeCause;
use super::{AppliedBy, Simulation};
use crate::command::Request;
use crate::event::{Subject, TraceKind};
use crate::id::*;
use crate::rules::WaitDef;
use crate::state::{GrantData, Trigger};
use gas_schema::{Activation, Group, Refusal};
use smallvec::SmallVec;

type Serials = SmallVec<[Serial; 8]>;

/// NET-12: who made a press or an event.
#[derive(Clone, Copy, PartialEq)]
enum Sender {
    /// The host or a rule.
    Trusted,
    Client,
}

impl Simulation<'_> {
    /// Runs a request. The caller has checked that the actor is simulated.
    pub fn request(&mut self, actor: Actor, request: &Request) -> Result<(), Refusal> {
        let sender = if self.work.origin.key == 0 { Sender::Trusted } else { Sender::Client };
        let oldest_grant = |ability| self.actor(actor).kit().oldest_grant(ability).copied().ok_or(Refusal::NotGranted);
        match request {
            Request::Activate(activation) => {
                self.activate(actor, &oldest_grant(activation.ability)?, &activation.trigger)?
            }
            Request::Cancel(ability) => {
                let (grant, cancellable) = (oldest_grant(*ability)?.serial, self.rules.ability(*ability).cancellable);
                self.cancel_each(actor, |run| cancellable && run.grant == grant);
            }
            Request::Press(input) => self.press(actor, *input, sender),
            Request::Release(input) => self.release(actor, *input),
            Request::Event(event) => self.deliver(actor, event.tag, &event.trigger, sender),
        }
        Ok(())
    }

    /// ABIL-8: resumes the abilities that wait for this press or, if there are none, tries the input's grants.
    fn press(&mut self, actor: Actor, input: TagId, sender: Sender) {
        self.touch(actor);
        let is_noted = sender == Sender::Client && self.rules.bars_held_ability;
        let kit = self.actor_mut(actor).kit_mut();
        if let Err(place) = kit.inputs_down.binary_search(&input) {
            kit.inputs_down.insert(place, input);
        }
        kit.client_inputs.retain(|&other| other != input);
        kit.client_inputs.extend(is_noted.then_some(input));
        let waiting = self.waiting_on_input(actor, input, |wait| matches!(wait, WaitDef::Press));
        if !waiting.is_empty() {
            return self.resume_each(actor, &waiting, ResumeCause::Press);
        }
        for place in 0..self.actor(actor).kit().grants.len() {
            let grant = self.actor(actor).kit().grants[place];
            if grant.input == Some(input)
                && self.may_start(sender, grant.ability)
                && self.try_by_rule(actor, &grant, &Trigger::default())
                && self.rules.ability(grant.ability).group != Group::Independent
            {
                break;
            }
        }
    }

    /// NET-12: whether `sender` may start an ability.
    fn may_start(&mut self, sender: Sender, ability: AbilityId) -> bool {
        let is_barred = sender == Sender::Client && !self.rules.ability(ability).client_activates;
        self.work.barred_a_client |= is_barred;
        !is_barred
    }

    /// ABIL-8: marks the input as up, and resumes the abilities that wait for its release.
    fn release(&mut self, actor: Actor, input: TagId) {
        self.mark_released(actor, input);
        let waiting = self.waiting_on_input(actor, input, |wait| matches!(wait, WaitDef::Release));
        self.resume_each(actor, &waiting, ResumeCause::Other);
    }

    fn mark_released(&mut self, actor: Actor, input: TagId) {
        self.touch(actor);
        if let Some(kit) = &mut self.actor_mut(actor).abilities {
            kit.inputs_down.retain(|&down| down != input);
            kit.client_inputs.retain(|&down| down != input);
        }
    }

    /// ABIL-8: lists the running abilities that wait on an input, by grant and then oldest first.
    fn waiting_on_input(&self, actor: Actor, input: TagId, wanted: fn(&WaitDef) -> bool) -> Serials {
        let kit = self.actor(actor).kit();
        let concerned = kit.grants.iter().filter(|grant| grant.input == Some(input));
        let runs = concerned.flat_map(|grant| kit.running.iter().filter(|run| run.grant == grant.serial));
        runs.filter(|run| run.waits(self.rules).iter().any(wanted)).map(|run| run.serial).collect()
    }

    fn resume_each(&mut self, actor: Actor, runs: &[Serial], cause: ResumeCause) {
        for &serial in runs {
            if let Some(place) = self.actor(actor).kit().run_place(serial) {
                self.resume(actor, place, cause);
            }
        }
    }

    /// STEP-1.8: tries the oldest `held` ability that can activate and whose input is down.
    pub(super) fn activate_held(&mut self, actor: Actor) -> bool {
        if self.work.defers_held_inputs || self.actor(actor).kit().inputs_down.is_empty() {
            return false;
        }
        for place in 0..self.actor(actor).kit().grants.len() {
            let kit = self.actor(actor).kit();
            let (grant, trigger) = (kit.grants[place], Trigger::default());
            let def = self.rules.ability(grant.ability);
            let by_client = grant.input.is_some_and(|input| kit.client_inputs.contains(&input));
            if def.activation == Activation::Held
                && kit.is_down(&grant)
                && !kit.is_running(grant.serial)
                && !self.leaves_to_server(def.net)
                && self.may_start(if by_client { Sender::Client } else { Sender::Trusted }, grant.ability)
                && self.check_activation(actor, &grant, &trigger).is_ok()
            {
                if self.charge_budget(actor, Subject::Ability(grant.ability)) {
                    self.try_by_rule(actor, &grant, &trigger);
                } else if let Some(input) = grant.input {
                    self.mark_released(actor, input);
                }
                return true;
            }
        }
        false
    }

    pub(super) fn deliver_queued(&mut self, actor: Actor, tag: TagId, trigger: &Trigger) {
        self.trace(actor, TraceKind::Event(tag, trigger.magnitude));
        self.nested(|sim| sim.deliver(actor, tag, trigger, Sender::Trusted));
    }

    /// ABIL-7: delivers an event. No ability starts while the running ones receive it, so their list is not copied.
    fn deliver(&mut self, actor: Actor, tag: TagId, trigger: &Trigger, sender: Sender) {
        let (rules, mut last) = (self.rules, None);
        while let Some(place) = self.actor(actor).kit().running.iter().position(|run| Some(run.serial) > last) {
            self.apply_containers(actor, place, tag, trigger);
            let run = &self.actor(actor).kit().running[place];
            last = Some(run.serial);
            if run.waits(rules).iter().any(|wait| wait.is_for_event(&rules.tags, tag)) {
                self.resume(actor, place, ResumeCause::Event(tag, trigger));
            }
        }
        for place in 0..self.actor(actor).kit().grants.len() {
            let grant: GrantData = self.actor(actor).kit().grants[place];
            if rules.ability(grant.ability).on_event.iter().any(|&wanted| rules.tags.matches(tag, wanted))
                && self.may_start(sender, grant.ability)
            {
                self.try_by_rule(actor, &grant, trigger);
            }
        }
    }

    fn apply_containers(&mut self, actor: Actor, place: usize, tag: TagId, event: &Trigger) {
        let (rules, kit) = (self.rules, self.actor(actor).kit());
        let run = &kit.running[place];
        let matching =
            rules.ability(run.ability).containers.iter().filter(|(wanted, _)| rules.tags.matches(tag, *wanted));
        let mut effects = matching.flat_map(|(_, effects)| effects).peekable();
        if effects.peek().is_none() {
            return;
        }
        let (level, ability, mut carried) = (kit.level_of(run), run.ability, event.carried.clone());
        carried.context.causer = carried.context.causer.or(kit.grant(run.grant).and_then(|grant| grant.source));
        for &(caller, value) in &run.trigger.carried.callers {
            carried.set_caller(caller, event.carried.caller(caller).unwrap_or(value));
        }
        for &effect in effects {
            let spec = self.make_ability_spec(ability, effect, actor, level, &carried);
            for &target in &event.targets {
                if self.reaches(target, Subject::Ability(ability)) {
                    self.apply_by_rule(spec.clone(), target, AppliedBy::Other);
                }
            }
            self.work.pool.recycle(spec);
        }
    }
}
