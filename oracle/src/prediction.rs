//! Serves a client's requests, takes updates for the client, and computes the view that it should see (NET).
//!
//! A view is a pure function of an update and the pending requests, so the oracle needs no messages and no undo.

use crate::Oracle;
use crate::effects::ActiveEffect;
use crate::rules::Rules;
use crate::steps::{Refusable, Sender};
use crate::tags::is_within;
use crate::time::after;
use crate::withholding::Audience;
use crate::world::{Actor, World};
use gas_schema::{
    Ability, Activation, ActorNumber, CueKind, Entry, Happening, Inputs, Micros, Name, Net, Outcome, Presence, Refusal,
    Replication, Request, RequestKey, RequestKind, State, Tag,
};
use std::collections::BTreeMap;
use std::sync::Arc;

/// NET-10: a request is rejected if its stamp is further than this ahead of its arrival.
const MAX_STAMP_LEAD: Micros = Micros(1_000_000);

/// A one-shot is an `executed` cue, a notification or a launch (NET-6).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OneShot {
    /// The one-shot happens to this actor.
    pub actor: ActorNumber,
    /// The kind and name tell which one-shots are alike (NET-6).
    pub what: Shot,
    /// The one-shot has the key of its step (NET-5).
    pub key: Option<RequestKey>,
    /// The one-shot happens at this time.
    pub time: Micros,
}

/// A shot is the kind and name of a [`OneShot`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shot {
    /// This cue fired `executed`.
    Cue(Tag),
    /// This notification was sent.
    Notification(Name),
    /// This effect was launched.
    Launch(Name),
}

/// The server accepts or rejects each request that it serves (NET-3).
#[derive(Clone, Debug, PartialEq)]
pub struct Served {
    /// A rejected request has its reason here. An accepted request may still have a refusal in its outcome.
    pub rejection: Option<Refusal>,
    /// The request's step had this outcome.
    pub outcome: Outcome,
}

/// An update holds the part of the server's state that one client is told (NET-8).
#[derive(Clone, Debug)]
pub struct Update {
    rules: Arc<Rules>,
    world: World,
    client: u32,
}

/// A request is pending until a confirmed update answers it (NET-2).
#[derive(Clone, Debug, PartialEq)]
pub struct Pending {
    /// The client gave the request this prediction key.
    pub key: u32,
    /// The client's clock showed this time when the request was made.
    pub stamp: Micros,
    /// The client asks the server for this.
    pub request: Request<ActorNumber>,
}

/// A view is what a client should see (NET-1).
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// The state is advanced to the client's clock.
    pub state: State,
    /// Each pending request has an entry, which holds the reason if the view refused it.
    pub refusals: Vec<Option<Refusal>>,
    /// These one-shots fall between the update and the clock. Only this client's keys are given.
    pub one_shots: Vec<OneShot>,
}

impl OneShot {
    pub(crate) fn of(entry: &Entry, key: Option<RequestKey>, time: Micros) -> Option<Self> {
        let what = match &entry.happening {
            Happening::Cue { tag, kind: CueKind::Executed, .. } => Shot::Cue(tag.clone()),
            Happening::Notified { name, .. } => Shot::Notification(name.clone()),
            Happening::Launched { effect } => Shot::Launch(effect.clone()),
            _ => return None,
        };
        Some(Self { actor: entry.actor, what, key, time })
    }
}

impl Oracle {
    /// Judges a request from the client that owns `owned`, and runs it now as a step with its key (NET-3, NET-10).
    /// The caller first advances the clock to the time at which the request runs.
    pub fn serve(
        &mut self,
        key: RequestKey,
        owned: &[ActorNumber],
        request: &Request<ActorNumber>,
        stamp: Micros,
        arrival: Micros,
    ) -> Served {
        let allowed = owned.contains(&request.actor)
            && stamp <= after(arrival, MAX_STAMP_LEAD)
            && a_client_may_ask(&self.rules, &request.kind);
        let outcome =
            if allowed { self.request(key, request) } else { self.step(None, |_| Refusable::Err(Refusal::NotAllowed)) };
        let is_activation = matches!(request.kind, RequestKind::Activate { .. });
        let rejection = outcome.refusal.filter(|&reason| !allowed || (is_activation && reason != Refusal::Full));
        Served { rejection, outcome }
    }

    /// Takes an update, now, for the client that owns `owned` (NET-8). No actor is withheld.
    pub fn update_for(&self, client: u32, owned: &[ActorNumber]) -> Update {
        self.update_within(client, owned, None)
    }

    /// Takes an update, now, that has only the `owned` and `relevant` actors (NET-13). `None` withholds no actor.
    pub fn update_within(&self, client: u32, owned: &[ActorNumber], relevant: Option<&[ActorNumber]>) -> Update {
        let is_relevant = |actor: &&Actor| {
            owned.contains(&actor.number) || relevant.is_none_or(|relevant| relevant.contains(&actor.number))
        };
        let actors = self.world.actors.iter().filter(is_relevant).map(|actor| replicate(&self.rules, actor, owned));
        let audience = Audience { owned: owned.to_vec(), limits_actors: relevant.is_some() };
        let mut world = self.world.view_of(actors.collect(), audience);
        world.withhold_attributes(&self.rules);
        Update { rules: Arc::clone(&self.rules), world, client }
    }

    fn request(&mut self, key: RequestKey, request: &Request<ActorNumber>) -> Outcome {
        self.step(Some(key), |step| {
            // NET-7: a request on a frozen actor does nothing and is not refused.
            if step.world[request.actor].presence == Presence::Frozen {
                return Ok(());
            }
            let result = step.request(request, Sender::Client);
            step.finish(result)
        })
    }

    fn advance(&mut self, until: Micros, one_shots: &mut Vec<OneShot>) {
        while self.fire_timer(until).is_some() {
            one_shots.append(&mut self.one_shots);
        }
    }
}

impl Update {
    /// Returns the confirmed state.
    pub fn state(&self) -> State {
        self.world.state(&self.rules)
    }

    /// Returns the confirmed time.
    pub fn now(&self) -> Micros {
        self.world.now
    }
}

/// NET-1: a view is the update with the pending requests run in the order given, and then advanced to `clock`.
/// Each request runs at the later of its stamp and the confirmed time.
pub fn view(update: &Update, pending: &[Pending], clock: Micros) -> View {
    let mut replay = Oracle { rules: Arc::clone(&update.rules), world: update.world.clone(), one_shots: Vec::new() };
    let (mut refusals, mut one_shots) = (Vec::new(), Vec::new());
    for Pending { key, stamp, request } in pending {
        replay.advance(replay.now().max(*stamp), &mut one_shots);
        refusals.push(replay.request(RequestKey { client: update.client, key: *key }, request).refusal);
        one_shots.append(&mut replay.one_shots);
    }
    replay.advance(replay.now().max(clock), &mut one_shots);
    for one_shot in &mut one_shots {
        one_shot.key = one_shot.key.filter(|key| key.client == update.client);
    }
    View { state: replay.state(), refusals, one_shots }
}

/// NET-10: a client may not send caller values, extra tags or unlisted events, or control a passive ability.
/// An ability may also forbid a client to activate it, or to cancel it.
fn a_client_may_ask(rules: &Rules, kind: &RequestKind<ActorNumber>) -> bool {
    let is_empty = |inputs: &Inputs| inputs.callers.is_empty() && inputs.tags.is_empty();
    let rule = |name| rules.ability(name).map(|ability| &rules.abilities[ability]);
    match kind {
        RequestKind::Activate { ability, inputs, .. } => {
            is_empty(inputs) && !rule(ability).is_some_and(|rule| is_passive(rule) || !rule.client_activates)
        }
        RequestKind::Cancel { ability } => {
            !rule(ability).is_some_and(|rule| is_passive(rule) || rule.net == Net::Server || !rule.client_cancels)
        }
        RequestKind::Press { .. } | RequestKind::Release { .. } => true,
        RequestKind::Event { tag, inputs, .. } => {
            is_empty(inputs) && rules.settings.client_events.iter().any(|listed| is_within(tag, listed))
        }
    }
}

/// ABIL-1: a passive ability starts by itself, on being granted, on an event or on tags.
fn is_passive(ability: &Ability) -> bool {
    ability.activation == Activation::Granted || ability.trigger_events().next().is_some() || ability.on_tags.is_some()
}

/// NET-8: a client is told all of its own and `full` actors, and only values, tags, cues and montage of others.
/// It is also told the effects that its own actors put on those others, with nothing spent.
fn replicate(rules: &Rules, actor: &Actor, owned: &[ActorNumber]) -> Actor {
    let is_owned = owned.contains(&actor.number);
    let is_full = actor.archetype.is_some_and(|kind| rules.archetypes[kind].replication == Replication::Full);
    if actor.is_simulated() && (is_owned || is_full) {
        let presence = if is_owned || rules.settings.predict_targets { Presence::Simulated } else { Presence::Frozen };
        return Actor { presence, draws: 0, ..actor.clone() };
    }
    let presence = if actor.is_simulated() { Presence::Frozen } else { Presence::Despawned };
    let own_effects = actor.effects.iter().filter(|effect| owned.contains(&effect.applied.spec.source));
    let effects = own_effects.map(|effect| ActiveEffect { spent: BTreeMap::new(), ..effect.clone() }).collect();
    let mut replicated = Actor {
        effects,
        is_told_in_part: true,
        kept_cues: actor.cues(rules),
        montage: actor.montage.clone(),
        ..actor.snapshot(rules, presence)
    };
    replicated.values.iter_mut().flatten().for_each(|value| value.modifiers.clear());
    replicated
}
