//! NET: what the server does with a request, what it tells a client, and what the client should then see.
//!
//! There are no messages here, and no undo. A view is a pure function.

use crate::Oracle;
use crate::rules::Rules;
use crate::steps::Done;
use crate::tags::is_within;
use crate::time::after;
use crate::world::{Actor, World};
use gas_schema::{
    Ability, Activation, ActorNumber, CueKind, Entry, Happening, Inputs, Micros, Name, Net, Outcome, Presence, Refusal,
    Replication, Request, RequestKey, RequestKind, State, Tag,
};
use std::sync::Arc;

/// NET-10: how far a stamp may be ahead of its arrival.
const MOST_LEAD: Micros = Micros(1_000_000);

/// An `executed` cue, a notification or a launch (NET-6).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct OneShot {
    /// The actor that it happens to.
    pub actor: ActorNumber,
    /// Its kind and name.
    pub what: Shot,
    /// The key of its step (NET-5).
    pub key: Option<RequestKey>,
    /// When it happens.
    pub time: Micros,
}

/// The kind and name of a [`OneShot`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Shot {
    /// An `executed` cue.
    Cue(Tag),
    /// A notification.
    Notification(Name),
    /// A launch of this effect.
    Launch(Name),
}

/// What the server made of a request (NET-3).
#[derive(Clone, Debug, PartialEq)]
pub struct Served {
    /// Why it was rejected, if it was. An accepted request may still have a refusal in its outcome.
    pub rejection: Option<Refusal>,
    /// Its step.
    pub outcome: Outcome,
}

/// What NET-8 takes from the server for one client.
#[derive(Clone, Debug)]
pub struct Update {
    rules: Arc<Rules>,
    world: World,
    client: u32,
}

/// A request that no confirmed update answers (NET-2).
#[derive(Clone, Debug, PartialEq)]
pub struct Pending {
    /// Its prediction key.
    pub key: u32,
    /// The client's clock when it was made.
    pub stamp: Micros,
    /// What it asks.
    pub request: Request<ActorNumber>,
}

/// What a client should see (NET-1).
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// The state at the client's clock.
    pub state: State,
    /// For each pending request, why the view refused it, if it did.
    pub refusals: Vec<Option<Refusal>>,
    /// The one-shots between the update and the clock. Only this client's keys are given.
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
    /// The caller first advances the clock to when it is to run.
    pub fn serve(
        &mut self,
        key: RequestKey,
        owned: &[ActorNumber],
        request: &Request<ActorNumber>,
        stamp: Micros,
        arrival: Micros,
    ) -> Served {
        let allowed = owned.contains(&request.actor)
            && stamp <= after(arrival, MOST_LEAD)
            && a_client_may_ask(&self.rules, &request.kind);
        let outcome =
            if allowed { self.request(key, request) } else { self.step(None, |_| Done::Err(Refusal::NotAllowed)) };
        let is_activation = matches!(request.kind, RequestKind::Activate { .. });
        let rejection = outcome.refusal.filter(|&reason| !allowed || (is_activation && reason != Refusal::Full));
        Served { rejection, outcome }
    }

    /// What an update taken now tells the client that owns `owned` (NET-8).
    pub fn update_for(&self, client: u32, owned: &[ActorNumber]) -> Update {
        let actors = self.world.actors.iter().map(|actor| as_told(&self.rules, actor, owned.contains(&actor.number)));
        Update { rules: Arc::clone(&self.rules), world: self.world.view_of(actors.collect()), client }
    }

    fn request(&mut self, key: RequestKey, request: &Request<ActorNumber>) -> Outcome {
        self.step(Some(key), |step| {
            // NET-7: a request on a frozen actor does nothing and is not refused.
            if step.world[request.actor].presence == Presence::Frozen {
                return Ok(());
            }
            let done = step.request(request);
            step.finish(done)
        })
    }

    fn advance(&mut self, until: Micros, one_shots: &mut Vec<OneShot>) {
        while self.fire_timer(until).is_some() {
            one_shots.append(&mut self.one_shots);
        }
    }
}

impl Update {
    /// The confirmed state.
    pub fn state(&self) -> State {
        self.world.state(&self.rules)
    }

    /// The confirmed time.
    pub fn now(&self) -> Micros {
        self.world.now
    }
}

/// NET-1: the update with each pending request run in the order given, at the later of its stamp and the confirmed
/// time, and advanced to `clock`.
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

/// NET-10, of what a request asks.
fn a_client_may_ask(rules: &Rules, kind: &RequestKind<ActorNumber>) -> bool {
    let is_bare = |inputs: &Inputs| inputs.callers.is_empty() && inputs.tags.is_empty();
    let rule = |name| rules.ability(name).map(|ability| &rules.abilities[ability]);
    match kind {
        RequestKind::Activate { ability, inputs, .. } => is_bare(inputs) && !rule(ability).is_some_and(is_passive),
        RequestKind::Cancel { ability } => {
            !rule(ability).is_some_and(|rule| is_passive(rule) || rule.net == Net::Server)
        }
        RequestKind::Press { .. } | RequestKind::Release { .. } => true,
        RequestKind::Event { tag, inputs, .. } => {
            is_bare(inputs) && rules.settings.client_events.iter().any(|listed| is_within(tag, listed))
        }
    }
}

/// ABIL-1
fn is_passive(ability: &Ability) -> bool {
    ability.activation == Activation::Granted || ability.on_event.is_some() || ability.on_tags.is_some()
}

/// NET-7 and NET-8: one actor as a client has it.
fn as_told(rules: &Rules, actor: &Actor, is_owned: bool) -> Actor {
    let is_full = actor.archetype.is_some_and(|kind| rules.archetypes[kind].replication == Replication::Full);
    if actor.is_simulated() && (is_owned || is_full) {
        let presence = if is_owned || rules.settings.predict_targets { Presence::Simulated } else { Presence::Frozen };
        return Actor { presence, draws: 0, ..actor.clone() };
    }
    let presence = if actor.is_simulated() { Presence::Frozen } else { Presence::Despawned };
    let mut told =
        Actor { kept_cues: actor.cues(rules), montage: actor.montage.clone(), ..actor.outline(rules, presence) };
    told.values.iter_mut().flatten().for_each(|value| value.modifiers.clear());
    told
}
