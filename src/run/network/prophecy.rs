//! The Prophecy law: under NET-9's conditions a client predicts the server exactly. Also detects when they fail.

use super::{Cause, requests::SentRequest};
use crate::compare::DifferenceWriter;
use crate::flaws::Fault;
use crate::index::{ActorNames, RuleIndex, actor_in, live_actors, live_among, targets};
use crate::laws::Law;
use gas_schema::{
    ActorNumber, ActorState, Entry, Happening, Micros, Name, Net, Outcome, Presence, Refusal, Replicate, Replication,
    State, TimerKind, WarningKind,
};
use std::collections::BTreeMap;

/// What brought a step of the server about, as one client sees it.
#[derive(Clone, Copy)]
pub(super) enum StepOrigin<'a> {
    /// With the actors that the command names.
    Host(&'a [ActorNumber]),
    Timer,
    /// With the actor that the request is for.
    OtherClient(ActorNumber),
    Own(&'a SentRequest),
}

/// One step of the server.
pub(super) struct ServerStep<'a> {
    pub rules: &'a RuleIndex,
    pub outcome: &'a Outcome,
    pub after: &'a State,
    /// Whether any actor made a draw in it.
    pub drew: bool,
}

/// A step that the client could not have predicted.
#[derive(Clone)]
pub(super) struct UnpredictableStep {
    pub cause: Cause,
    pub ability: Option<Name>,
}

impl ServerStep<'_> {
    /// Returns why a client could not predict this step. Doubtful steps count, since that only skips a check.
    pub fn unpredictable(&self, origin: StepOrigin<'_>, owns: &[ActorNumber]) -> Option<UnpredictableStep> {
        let simulated = |actor| owns.contains(&actor) || self.is_predicted_target(actor);
        let touched = || self.touches_view(owns);
        let own_timer = || self.outcome.trace.first().is_some_and(|timer| simulated(timer.actor));
        let cause = match origin {
            // A command that names no actor, such as `take`, may change a count and leave no trace.
            StepOrigin::Host([]) => Some(Cause::Host),
            StepOrigin::Host(named) => (named.iter().copied().any(simulated) || touched()).then_some(Cause::Host),
            StepOrigin::OtherClient(actor) => (simulated(actor) || touched()).then_some(Cause::OtherClient),
            StepOrigin::Timer if !own_timer() => touched().then_some(Cause::FrozenActor),
            StepOrigin::Own(_) if self.outcome.refusal == Some(Refusal::NotAllowed) => Some(Cause::NotAllowed),
            StepOrigin::Own(sent) if sent.stamp != self.after.now => Some(Cause::Late),
            _ if self.drew => Some(Cause::Draw),
            _ if self.outcome.trace.iter().any(|entry| self.is_server_only(entry)) => Some(Cause::ServerOnly),
            _ => self.outcome.trace.iter().any(|entry| !simulated(entry.actor)).then_some(Cause::FrozenActor),
        }?;
        let ability = match origin {
            StepOrigin::Host(_) | StepOrigin::OtherClient(_) => None,
            StepOrigin::Own(sent) => sent.ability.as_ref().or(first_ability(&self.outcome.trace)),
            StepOrigin::Timer => first_ability(&self.outcome.trace).filter(|_| own_timer()),
        };
        Some(UnpredictableStep { cause, ability: ability.cloned() })
    }

    /// Whether the step acted on an actor that the view of a client with these actors simulates.
    pub fn touches_view(&self, owns: &[ActorNumber]) -> bool {
        self.outcome.trace.iter().any(|entry| owns.contains(&entry.actor) || self.is_predicted_target(entry.actor))
    }

    fn is_predicted_target(&self, actor: ActorNumber) -> bool {
        // One that this step despawned may be forgotten already.
        self.rules.settings.predict_targets && actor_in(self.after, actor).is_none_or(|it| is_full(self.rules, it))
    }

    fn is_server_only(&self, entry: &Entry) -> bool {
        let ability = |name| self.rules.ability(name).is_some_and(|ability| ability.net == Net::Server);
        match &entry.happening {
            Happening::Apply { effect, .. } => {
                self.rules.effect(effect).is_some_and(|effect| effect.net == Net::Server)
            }
            Happening::Activated { ability: name }
            | Happening::Resumed { ability: name, .. }
            | Happening::Refused { subject: name, .. }
            | Happening::Timer { kind: TimerKind::Wait, name, .. } => ability(name),
            // The budget can run out on a server ability, which a view passes over.
            Happening::Warning { kind: WarningKind::Runaway, .. } => {
                self.rules.abilities.iter().any(|ability| ability.net == Net::Server)
            }
            _ => false,
        }
    }
}

pub(super) fn first_ability(trace: &[Entry]) -> Option<&Name> {
    trace.iter().find_map(|entry| match &entry.happening {
        Happening::Activated { ability } | Happening::Resumed { ability, .. } => Some(ability),
        _ => None,
    })
}

fn is_full(rules: &RuleIndex, actor: &ActorState) -> bool {
    let archetype = rules.archetypes.iter().find(|it| Some(&it.name) == actor.archetype.as_ref());
    archetype.is_some_and(|archetype| archetype.replication == Replication::Full)
}

/// NET-9: whether an attribute or an actor that a view would simulate may be withheld from it.
pub(super) fn withholds_simulated(rules: &RuleIndex, relevant: Option<&[ActorNumber]>) -> bool {
    let has = |wanted| rules.attribute_sets.iter().flat_map(|set| &set.attributes).any(|it| it.replicate == wanted);
    has(Replicate::None) || (rules.settings.predict_targets && (relevant.is_some() || has(Replicate::Owner)))
}

/// The actors that a view will simulate once it has an update (NET-7).
pub(super) struct SimulatedActors {
    numbers: Vec<ActorNumber>,
    refer_to_frozen: bool,
    /// About how many ticks the view replays on each update.
    pub ticks: u64,
}

impl SimulatedActors {
    pub fn of(rules: &RuleIndex, server: &State, owns: &[ActorNumber], lead: Micros) -> Self {
        let mut actors: Vec<_> = live_among(server, owns).collect();
        if rules.settings.predict_targets {
            actors.extend(live_actors(server).filter(|actor| is_full(rules, actor) && !owns.contains(&actor.number)));
        }
        let mut numbers: Vec<_> = actors.iter().map(|actor| actor.number).collect();
        numbers.sort_unstable();
        let (effects, running) = (actors.iter().flat_map(|it| &it.effects), actors.iter().flat_map(|it| &it.running));
        let aimed_at = running.flat_map(|run| run.targets.iter().chain(run.holds.iter().map(|(target, _)| target)));
        let mut referred = effects.clone().map(|effect| &effect.spec.source).chain(aimed_at);
        Self {
            refer_to_frozen: referred.any(|actor| numbers.binary_search(actor).is_err()),
            ticks: effects.filter_map(|effect| lead.0.checked_div(effect.period?.0)).sum(),
            numbers,
        }
    }

    /// Whether the view could read or aim at a frozen actor as it runs these requests.
    pub fn reach_frozen(&self, requests: &[SentRequest]) -> bool {
        let mut named = requests.iter().flat_map(|sent| targets(&sent.request).iter().chain([&sent.request.actor]));
        self.refer_to_frozen || named.any(|actor| self.numbers.binary_search(actor).is_err())
    }
}

/// NET-9: whether an update that turned the view `before` into `after` is a correction.
pub(super) fn is_correction(before: &State, after: &State, owns: &[ActorNumber]) -> bool {
    let pairs = owns.iter().map(|&actor| (actor_in(before, actor), actor_in(after, actor)));
    let mut living = pairs.filter(|(old, _)| old.is_none_or(|old| old.presence != Presence::Despawned));
    living.any(|(old, new)| noticeable(old) != noticeable(new))
}

fn noticeable(actor: Option<&ActorState>) -> impl PartialEq {
    let actor = || actor.into_iter();
    let values: Vec<_> = actor().flat_map(|it| &it.attributes).map(|it| (&it.name, it.base, it.current)).collect();
    let tags: Vec<_> = actor().flat_map(|it| &it.tags).map(|it| (&it.tag, it.count)).collect();
    let mut stacks = BTreeMap::<_, u32>::new();
    for effect in actor().flat_map(|it| &it.effects) {
        *stacks.entry(&effect.spec.effect).or_default() += u32::from(effect.count);
    }
    let mut running: Vec<_> = actor().flat_map(|it| &it.running).map(|run| &run.ability).collect();
    running.sort();
    (values, tags, stacks, running)
}

/// Checks Prophecy: a prediction and an update of the same requests and time must agree on the owned actors.
pub(super) fn matches_server(
    states: [&State; 2],
    owns: &[ActorNumber],
    rules: &RuleIndex,
    names: &ActorNames,
) -> Result<(), Fault> {
    let [predicted, served] = states.map(|state| {
        let owned = state.actors.iter().filter(|it| owns.contains(&it.number) && it.presence == Presence::Simulated);
        State { now: state.now, actors: owned.cloned().collect(), ..State::default() }
    });
    let same = DifferenceWriter { rules, names, sides: ["predicted", "server"] }.require_same(&predicted, &served);
    same.map_err(|how| Law::Prophecy.broken(format!("nothing happened that it could not predict, yet {how}")))
}
