//! Grants, revokes, cancels and ends abilities (ABIL-1, ABIL-5, ABIL-15, FX-10).

mod activation;
mod commit;
mod events;
mod inheritance;
mod montages;
mod waits;

pub(crate) use montages::Montage;
pub(crate) use waits::{ActiveWait, ResumeTrigger};

use crate::formulas::Variables;
use crate::scripts::BlockPosition;
use crate::steps::{QueuedOperation, Refusable, Step};
use crate::tags::matches;
use crate::world::{Actor, Handle};
use gas_schema::{
    AbilityGrant, AbilityRemoval, Activation, ActorNumber, Carried, Happening, Micros, Name, Net, Query, Refusal, Tag,
    Token,
};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) struct Grant {
    pub handle: Handle,
    pub ability: usize,
    pub level: f32,
    pub input: Option<Tag>,
    pub source: Option<Token>,
    pub by_effect: Option<GrantingEffect>,
    /// STEP-1.7: the last answer of `on_tags` is kept, because only a change tries the ability.
    pub noted: bool,
}

/// A grant by an effect records where it came from, because it may outlive the effect (FX-11).
#[derive(Clone, Copy, Debug)]
pub(crate) struct GrantingEffect {
    pub effect: Handle,
    /// This indexes the effect's `abilities`.
    pub place: usize,
    pub removal: AbilityRemoval,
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
    pub waits: Vec<ActiveWait>,
    /// The script resumes from this position after a wait.
    pub position: Option<BlockPosition>,
    pub variables: Variables,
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
        by_effect: Option<GrantingEffect>,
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
        by_effect: Option<GrantingEffect>,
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

    /// ABIL-15: the `cancel` command passes over an ability with `cancellable = false`.
    pub(crate) fn cancel_on_request(&mut self, grant: Handle) {
        if self.world.grant(grant).is_some_and(|grant| self.rules.abilities[grant.ability].cancellable) {
            self.cancel_runs_of(grant);
        }
    }

    /// FX-10, ABIL-15: an effect cancels the running abilities that match and are cancellable, oldest first.
    pub(crate) fn cancel_matching(&mut self, actor: ActorNumber, query: &Query) {
        let matching = self.world[actor].running.iter().filter(|run| {
            let ability = &self.rules.abilities[run.ability];
            ability.cancellable && matches(query, &ability.tags.iter())
        });
        for run in matching.map(|run| run.handle).collect::<Vec<_>>() {
            self.cancel(run);
        }
    }

    fn cancel_runs_of(&mut self, grant: Handle) {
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
        for name in if cancelled { &ability.on_cancel } else { &ability.on_end } {
            let Some(effect) = self.rules.effect(name) else { continue };
            let spec = self.world.make_ability_spec(self.rules, ability, effect, owner, level, payload.carried.clone());
            self.queue(owner, name, QueuedOperation::Apply(Arc::new(spec)));
        }
    }
}
