//! ABIL-1, ABIL-5 and ABIL-6: grants, how a running ability ends, and montages.

mod activation;
mod events;
mod waits;

pub(crate) use waits::Stir;

use crate::formulas::{Scope, Variables};
use crate::scripts::Bookmark;
use crate::steps::{Done, Queued, Step};
use crate::time::Timer;
use crate::world::{Actor, Handle};
use gas_schema::{
    AbilityGrant, Activation, ActorNumber, Carried, Happening, Micros, Name, Net, Refusal, RequestKey, Tag, Token,
    WaitState,
};
use std::sync::Arc;

/// ABIL-1
#[derive(Clone, Debug)]
pub(crate) struct Grant {
    pub handle: Handle,
    pub ability: usize,
    pub level: f32,
    pub input: Option<Tag>,
    pub source: Option<Token>,
    /// The effect that granted it, and its place in that effect's `abilities`.
    pub by_effect: Option<(Handle, usize)>,
    /// STEP-1.7
    pub noted: bool,
}

/// ABIL-7: what an ability takes over from the event or command that starts or resumes it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cause {
    pub targets: Vec<ActorNumber>,
    pub magnitude: f32,
    pub carried: Carried,
}

/// A running ability.
#[derive(Clone, Debug)]
pub(crate) struct Run {
    pub handle: Handle,
    pub grant: Handle,
    pub ability: usize,
    pub level: f32,
    pub started: Micros,
    pub cause: Arc<Cause>,
    /// The effects that it holds a stack of, in the order taken.
    pub holds: Vec<Handle>,
    pub waits: Vec<WaitState>,
    /// NET-5: the key of the step in which it began to wait.
    pub wait_key: Option<RequestKey>,
    /// Where its script waits.
    pub bookmark: Option<Bookmark>,
    pub variables: Variables,
}

/// ABIL-6
#[derive(Clone, Debug)]
pub(crate) struct Montage {
    pub name: Name,
    /// The ability that plays it.
    pub run: Handle,
    pub end: Timer,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ending {
    Normal,
    Cancelled,
}

impl Grant {
    /// ABIL-7: the grant's source object is the causer where there is none.
    fn with_causer(&self, cause: &Cause) -> Cause {
        let mut cause = cause.clone();
        cause.carried.context.causer = cause.carried.context.causer.or(self.source);
        cause
    }
}

impl Run {
    fn scope(&self) -> Scope<'_> {
        Scope::of_ability(self.handle.actor, self.level, &self.cause, Some(self.started))
    }
}

impl Actor {
    /// The running instances of a grant, oldest first.
    pub(crate) fn runs_of(&self, grant: Handle) -> impl Iterator<Item = &Run> {
        self.running.iter().filter(move |run| run.grant == grant)
    }
}

impl Step<'_> {
    /// NET-7: a view never starts or resumes a server ability.
    pub(crate) fn is_left_to_server(&self, ability: usize) -> bool {
        self.world.is_view && self.rules.abilities[ability].net == Net::Server
    }

    /// ABIL-1
    pub(crate) fn grant(
        &mut self,
        actor: ActorNumber,
        terms: &AbilityGrant,
        source: Option<Token>,
        by_effect: Option<(Handle, usize)>,
    ) -> Done<Handle> {
        let ability = self.rules.ability(&terms.name).ok_or(Refusal::UnknownId)?;
        self.room(actor, self.world[actor].grants.len(), self.rules.settings.max_grants, &terms.name)?;
        let (handle, level, input) =
            (self.world.new_handle(actor), self.world.sieve.finite(terms.level), terms.input.clone());
        self.world[actor].grants.push(Grant { handle, ability, level, input, source, by_effect, noted: false });
        self.trace(actor, Happening::Granted { ability: terms.name.clone(), level });
        if self.rules.abilities[ability].activation == Activation::Granted {
            self.queue(actor, &terms.name, Queued::TryGrant(handle));
        }
        Ok(handle)
    }

    /// A grant that is not the host's own command, so that its refusal has an entry (TRACE-1).
    pub(crate) fn grant_by_rule(
        &mut self,
        actor: ActorNumber,
        terms: &AbilityGrant,
        source: Option<Token>,
        by_effect: Option<(Handle, usize)>,
    ) -> Option<Handle> {
        self.grant(actor, terms, source, by_effect)
            .inspect_err(|&reason| self.trace(actor, Happening::Refused { subject: terms.name.clone(), reason }))
            .ok()
    }

    /// ABIL-1: revoking cancels it first.
    pub(crate) fn revoke(&mut self, grant: Handle) {
        let Some(&Grant { ability, .. }) = self.world.grant(grant) else { return };
        self.cancel_runs_of(grant);
        self.world[grant.actor].grants.retain(|held| held.handle != grant);
        self.trace(grant.actor, Happening::Revoked { ability: self.rules.abilities[ability].name.clone() });
    }

    /// ABIL-1: a command that names an ability means the oldest grant.
    pub(crate) fn oldest_grant_of(&self, actor: ActorNumber, ability: &Name) -> Done<Handle> {
        let found = self.world[actor].grants.iter().find(|grant| self.rules.abilities[grant.ability].name == *ability);
        found.map(|grant| grant.handle).ok_or(Refusal::NotGranted)
    }

    pub(crate) fn cancel_runs_of(&mut self, grant: Handle) {
        for run in self.world[grant.actor].runs_of(grant).map(|run| run.handle).collect::<Vec<_>>() {
            self.cancel(run);
        }
    }

    pub(crate) fn cancel(&mut self, run: Handle) {
        self.end(run, Ending::Cancelled);
    }

    /// ABIL-5
    pub(crate) fn end(&mut self, handle: Handle, ending: Ending) {
        let Some(run) = self.world.run_mut(handle) else { return };
        let (holds, level, cause) = (std::mem::take(&mut run.holds), run.level, Arc::clone(&run.cause));
        let (ability, owner) = (&self.rules.abilities[run.ability], handle.actor);
        let cancelled = ending == Ending::Cancelled;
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
            self.queue_application(effect, owner, level, cause.carried.clone(), owner);
        }
    }

    /// ABIL-6: stops the old montage, cancels the ability that waits for it, then starts the new one.
    pub(crate) fn play(&mut self, run: Handle, name: &Name, length: Micros) {
        if let Some(waiting) = self.stop_montage(run.actor) {
            self.cancel(waiting);
        }
        self.world[run.actor].montage = Some(Montage { name: name.clone(), run, end: self.timer(length) });
        self.trace(run.actor, Happening::Montage { name: name.clone(), playing: true });
    }

    /// ABIL-6: a montage's timer stops it, then resumes its ability if that waits for it.
    pub(crate) fn end_montage(&mut self, run: Handle) {
        if let Some(waiting) = self.stop_montage(run.actor) {
            self.resume(waiting, Stir::Other);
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
