//! The host's commands that grant, activate and cancel abilities, and send inputs and events.

use super::{World, require};
use crate::command::{Activation, GameplayEvent, Grant, Request};
use crate::event::Subject;
use crate::id::*;
use crate::numbers;
use crate::sim::{EvalSideEffects, PayloadPool};
use crate::state::{NetRole, RequestOrigin, Trigger};
use gas_schema::{Command, Net, PlaceAction, Refusal};

impl World {
    /// Grants an ability (ABIL-1).
    pub fn grant(&mut self, actor: Actor, grant: impl Into<Grant>) -> Result<GrantHandle, Refusal> {
        let mut grant = grant.into();
        require(grant.def.input.is_none_or(|input| self.rules.knows(input)))?;
        self.check(actor, grant.def.ability)?;
        grant.def.level = self.sim().finite(actor, grant.def.level, Subject::Host);
        self.record(|writer| Some(writer.grant(actor, grant)));
        self.step(|sim| sim.grant(actor, grant, None))
    }

    /// Cancels a grant's running abilities, and revokes it.
    pub fn revoke(&mut self, GrantHandle { actor, serial }: GrantHandle) -> Result<(), Refusal> {
        let serial = self.aliases.stored(actor, serial);
        self.alive(actor)?;
        self.record(|writer| {
            let place = writer.state.get(actor)?.kit().grants.iter().position(|grant| grant.serial == serial)?;
            Some(writer.at(actor, place, PlaceAction::Revoke))
        });
        self.step(|sim| sim.revoke(actor, serial))
    }

    /// Activates the oldest grant of an ability (ABIL-2, ABIL-3).
    pub fn activate(&mut self, actor: Actor, activation: impl Into<Activation>) -> Result<(), Refusal> {
        self.request(actor, Request::Activate(activation.into()))
    }

    /// Cancels every running instance of the oldest grant of an ability.
    /// An ability with `cancellable = false` goes on (ABIL-15).
    pub fn cancel(&mut self, actor: Actor, ability: AbilityId) -> Result<(), Refusal> {
        self.request(actor, Request::Cancel(ability))
    }

    /// Presses an input (ABIL-8).
    pub fn press(&mut self, actor: Actor, input: TagId) -> Result<(), Refusal> {
        self.request(actor, Request::Press(input))
    }

    /// Releases an input.
    pub fn release(&mut self, actor: Actor, input: TagId) -> Result<(), Refusal> {
        self.request(actor, Request::Release(input))
    }

    /// Sends a gameplay event to an actor (ABIL-7).
    pub fn send_event(&mut self, actor: Actor, event: impl Into<GameplayEvent>) -> Result<(), Refusal> {
        self.request(actor, Request::Event(event.into()))
    }

    /// Does what a player asked, so that one input path can serve a world and a [`Client`](crate::Client).
    pub fn request(&mut self, actor: Actor, mut request: Request) -> Result<(), Refusal> {
        require(self.knows_request(&request))?;
        self.alive(actor)?;
        if let Request::Activate(Activation { trigger, .. }) | Request::Event(GameplayEvent { trigger, .. }) =
            &mut request
            && let Some(side_effects) = self.admit_trigger(trigger)
        {
            self.sim().apply_side_effects(actor, side_effects, Subject::Host);
        }
        self.record(|writer| Some(Command::Request(writer.request(actor, &request))));
        self.step(|sim| sim.request(actor, &request))
    }

    /// NET-5: runs a client's request as a step that has the request's prediction key.
    pub(crate) fn request_from(
        &mut self,
        origin: RequestOrigin,
        actor: Actor,
        request: Request,
    ) -> Result<(), Refusal> {
        self.work.origin = origin;
        let result = self.request(actor, request);
        self.work.origin = RequestOrigin::default();
        result
    }

    /// What [`Self::activate`] would give. It changes nothing. A view gives [`Refusal::NotKnown`] if it cannot tell.
    pub fn can_activate(&self, actor: Actor, activation: impl Into<Activation>) -> Result<(), Refusal> {
        let (Activation { ability, mut trigger }, rules) = (activation.into(), self.rules.compiled());
        require(self.knows_carried(&trigger.carried))?;
        require(self.rules.knows(ability))?;
        self.simulated_here(actor)?;
        self.admit_trigger(&mut trigger);
        let kit = self.state.actors[actor.slot()].kit();
        let grant = kit.oldest_grant(ability).ok_or(Refusal::NotGranted)?;
        self.reader().check_activation(
            actor,
            grant,
            &trigger,
            &mut PayloadPool::default(),
            &mut EvalSideEffects::default(),
        )?;
        let starts_here = self.state.role == NetRole::Authority || rules.ability(ability).net == Net::Predicted;
        if starts_here && kit.running.len() >= rules.limits.running { Err(Refusal::Full) } else { Ok(()) }
    }

    pub(crate) fn knows_request(&self, request: &Request) -> bool {
        request.trigger().is_none_or(|trigger| self.knows_carried(&trigger.carried))
            && match *request {
                Request::Activate(Activation { ability, .. }) | Request::Cancel(ability) => self.rules.knows(ability),
                Request::Event(GameplayEvent { tag, .. }) | Request::Press(tag) | Request::Release(tag) => {
                    self.rules.knows(tag)
                }
            }
    }

    /// Makes the host's numbers finite (NUM-2), and drops targets whose handles a later spawn could take.
    pub(crate) fn admit_trigger(&self, trigger: &mut Trigger) -> Option<EvalSideEffects> {
        if self.state.role == NetRole::Authority {
            trigger.targets.retain(|target| self.state.has_spawned(*target));
        }
        let mut side_effects = EvalSideEffects::default();
        for value in trigger.carried.callers.iter_mut().map(|(_, value)| value).chain([&mut trigger.magnitude]) {
            *value = numbers::finite(*value, &mut side_effects.non_finite);
        }
        side_effects.non_finite.then_some(side_effects)
    }
}
