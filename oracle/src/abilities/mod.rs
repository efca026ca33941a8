//! Grants, revokes and ends abilities, and plays their montages (ABIL-1, ABIL-5, ABIL-6).

mod activation;
mod events;
mod waits;

pub(crate) use waits::ResumeTrigger;

use crate::formulas::{FormulaScope, Variables};
use crate::scripts::BlockPosition;
use crate::steps::{QueuedOperation, Refusable, Step};
use crate::time::Timer;
use crate::world::{Actor, Handle};
use gas_schema::{
    AbilityGrant, Activation, ActorNumber, Carried, Happening, Micros, Name, Net, Refusal, RequestKey, Tag, Token,
    WaitState,
};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct Grant {
    pub handle: Handle,
    pub ability: usize,
    pub level: f32,
    pub input: Option<Tag>,
    pub source: Option<Token>,
    /// A grant by an effect records that effect, and its own index in the effect's `abilities`.
    pub by_effect: Option<(Handle, usize)>,
    /// STEP-1.7: the last answer of `on_tags` is kept, because only a change tries the ability.
    pub noted: bool,
}

/// ABIL-7: an ability takes these over from the event or command that starts or resumes it.
#[derive(Clone, Debug, Default)]
pub(crate) struct EventPayload {
    pub targets: Vec<ActorNumber>,
    pub magnitude: f32,
    pub carried: Carried,
}

#[derive(Clone, Debug)]
pub(crate) struct RunningAbility {
    pub handle: Handle,
    pub grant: Handle,
    pub ability: usize,
    pub level: f32,
    pub started: Micros,
    pub payload: Arc<EventPayload>,
    /// ABIL-5: the ability holds one stack of each of these effects, listed in the order taken.
    pub holds: Vec<Handle>,
    pub waits: Vec<WaitState>,
    /// NET-5: a wait's timer has the key of the step in which the wait began.
    pub wait_key: Option<RequestKey>,
    /// The script resumes from this position after a wait.
    pub position: Option<BlockPosition>,
    pub variables: Variables,
}

#[derive(Clone, Debug)]
pub(crate) struct Montage {
    pub name: Name,
    /// This running ability plays the montage.
    pub run: Handle,
    pub end: Timer,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AbilityEnding {
    Normal,
    Cancelled,
}

impl Grant {
    /// ABIL-7: the grant's source object is the causer where there is none.
    fn with_causer(&self, payload: &EventPayload) -> EventPayload {
        let mut payload = payload.clone();
        payload.carried.context.causer = payload.carried.context.causer.or(self.source);
        payload
    }
}

impl RunningAbility {
    fn scope(&self) -> FormulaScope<'_> {
        FormulaScope::of_ability(self.handle.actor, self.level, &self.payload, Some(self.started))
    }
}

impl Actor {
    /// Returns the running instances of a grant, oldest first.
    pub(crate) fn runs_of(&self, grant: Handle) -> impl Iterator<Item = &RunningAbility> {
        self.running.iter().filter(move |run| run.grant == grant)
    }
}

impl Step<'_> {
    /// NET-7: a view never starts or resumes a server ability.
    pub(crate) fn is_left_to_server(&self, ability: usize) -> bool {
        self.world.is_view && self.rules.abilities[ability].net == Net::Server
    }

    /// ABIL-1: granting queues one try of an ability that has `activation = "granted"`.
    pub(crate) fn grant(
        &mut self,
        actor: ActorNumber,
        entry: &AbilityGrant,
        source: Option<Token>,
        by_effect: Option<(Handle, usize)>,
    ) -> Refusable<Handle> {
        let ability = self.rules.ability(&entry.name).ok_or(Refusal::UnknownId)?;
        self.check_limit(actor, self.world[actor].grants.len(), self.rules.settings.max_grants, &entry.name)?;
        let (handle, level, input) =
            (self.world.new_handle(actor), self.world.finite(entry.level), entry.input.clone());
        self.world[actor].grants.push(Grant { handle, ability, level, input, source, by_effect, noted: false });
        self.trace(actor, Happening::Granted { ability: entry.name.clone(), level });
        if self.rules.abilities[ability].activation == Activation::Granted {
            self.queue(actor, &entry.name, QueuedOperation::TryGrant(handle));
        }
        Ok(handle)
    }

    /// TRACE-1: a grant that is not the host's own command traces its refusal.
    pub(crate) fn grant_by_rule(
        &mut self,
        actor: ActorNumber,
        entry: &AbilityGrant,
        source: Option<Token>,
        by_effect: Option<(Handle, usize)>,
    ) -> Option<Handle> {
        self.grant(actor, entry, source, by_effect)
            .inspect_err(|&reason| self.trace(actor, Happening::Refused { subject: entry.name.clone(), reason }))
            .ok()
    }

    /// ABIL-1: revoking a grant first cancels its running instances.
    pub(crate) fn revoke(&mut self, grant: Handle) {
        let Some(&Grant { ability, .. }) = self.world.grant(grant) else { return };
        self.cancel_runs_of(grant);
        self.world[grant.actor].grants.retain(|held| held.handle != grant);
        self.trace(grant.actor, Happening::Revoked { ability: self.rules.abilities[ability].name.clone() });
    }

    /// ABIL-1: a command that names an ability means the oldest grant.
    pub(crate) fn oldest_grant_of(&self, actor: ActorNumber, ability: &Name) -> Refusable<Handle> {
        let found = self.world[actor].grants.iter().find(|grant| self.rules.abilities[grant.ability].name == *ability);
        found.map(|grant| grant.handle).ok_or(Refusal::NotGranted)
    }

    pub(crate) fn cancel_runs_of(&mut self, grant: Handle) {
        for run in self.world[grant.actor].runs_of(grant).map(|run| run.handle).collect::<Vec<_>>() {
            self.cancel(run);
        }
    }

    pub(crate) fn cancel(&mut self, run: Handle) {
        self.end(run, AbilityEnding::Cancelled);
    }

    /// ABIL-5: an ability that ends gives up its montage, its held stacks and its tags, in that order.
    pub(crate) fn end(&mut self, handle: Handle, ending: AbilityEnding) {
        let Some(run) = self.world.run_mut(handle) else { return };
        let (holds, level, payload) = (std::mem::take(&mut run.holds), run.level, Arc::clone(&run.payload));
        let (ability, owner) = (&self.rules.abilities[run.ability], handle.actor);
        let cancelled = ending == AbilityEnding::Cancelled;
        self.trace(owner, Happening::Ended { ability: ability.name.clone(), cancelled });
        if self.montage_of(handle).is_some() {
            self.stop_montage(owner);
        }
        for held in holds {
            self.remove_stacks(held, 1);
        }
        self.world[owner].running.retain(|run| run.handle != handle);
        self.trace_tags(owner, &ability.grants, false);
        self.settle();
        for effect in if cancelled { &ability.on_cancel } else { &ability.on_end } {
            self.queue_application(effect, owner, level, payload.carried.clone(), owner);
        }
    }

    /// ABIL-6: playing stops the old montage, cancels the ability that waits for it, then starts the new montage.
    pub(crate) fn play(&mut self, run: Handle, name: &Name, length: Micros) {
        if let Some(waiting) = self.stop_montage(run.actor) {
            self.cancel(waiting);
        }
        self.world[run.actor].montage = Some(Montage { name: name.clone(), run, end: self.timer(length) });
        self.trace(run.actor, Happening::Montage { name: name.clone(), playing: true });
    }

    /// ABIL-6: a montage's timer stops the montage, then resumes the ability if that was waiting for the end.
    pub(crate) fn end_montage(&mut self, run: Handle) {
        if let Some(waiting) = self.stop_montage(run.actor) {
            self.resume(waiting, ResumeTrigger::Other);
        }
    }

    /// Stops an actor's montage, if it has one, and gives the ability that waits for it.
    fn stop_montage(&mut self, actor: ActorNumber) -> Option<Handle> {
        let Montage { name, run, .. } = self.world[actor].montage.take()?;
        self.trace(actor, Happening::Montage { name, playing: false });
        self.world.run(run)?.waits.contains(&WaitState::Montage).then_some(run)
    }

    fn montage_of(&self, run: Handle) -> Option<&Montage> {
        self.world[run.actor].montage.as_ref().filter(|montage| montage.run == run)
    }
}
