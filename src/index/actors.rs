//! Keeps the names of a scenario's actors, and finds actors, attributes and timers in states and commands.

use super::TagTest;
use gas_schema::{
    ActorNumber, ActorState, AttributeName, AttributeState, Command, Micros, Name, PlaceAction, Presence, Request,
    RequestKind, State, WaitState,
};
use std::collections::BTreeMap;

/// Every actor spawned so far.
#[derive(Clone, Default)]
pub(crate) struct ActorNames {
    names: Vec<Name>,
    numbers: BTreeMap<Name, ActorNumber>,
}

impl ActorNames {
    pub fn spawn(&mut self, name: &Name) {
        self.numbers.insert(name.clone(), ActorNumber(self.names.len() as u64));
        self.names.push(name.clone());
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// The last actor spawned under the name.
    pub fn number(&self, name: &Name) -> Option<ActorNumber> {
        self.numbers.get(name).copied()
    }

    pub fn name(&self, actor: ActorNumber) -> Option<&Name> {
        self.names.get(usize::try_from(actor.0).ok()?)
    }

    /// The name by which a step can still reach the actor.
    pub fn reachable_name(&self, actor: ActorNumber) -> Option<&Name> {
        self.name(actor).filter(|name| self.number(name) == Some(actor))
    }

    /// Returns the actor's name for display, with `#NUMBER` added if a later actor took the name.
    pub fn display_name(&self, actor: ActorNumber) -> String {
        match (self.reachable_name(actor), self.name(actor)) {
            (Some(name), _) => name.to_string(),
            (None, Some(name)) => format!("{name}#{}", actor.0),
            (None, None) => format!("#{}", actor.0),
        }
    }
}

pub(crate) fn actor_in(state: &State, number: ActorNumber) -> Option<&ActorState> {
    state.actors.get(state.actors.binary_search_by_key(&number, |actor| actor.number).ok()?)
}

pub(crate) fn attribute_of<'a>(actor: &'a ActorState, asked: &AttributeName) -> Option<&'a AttributeState> {
    actor.attributes.iter().find(|attribute| is_attribute(&attribute.name, asked))
}

/// Whether `asked`, whose set may be left out, names the attribute `full`.
pub(crate) fn is_attribute(full: &AttributeName, asked: &AttributeName) -> bool {
    full.name == asked.name && (asked.set.is_none() || asked.set == full.set)
}

/// The actors that a command names, the one that it acts on first.
pub(crate) fn named_actors(command: &Command) -> impl Iterator<Item = &Name> {
    use Command as C;
    let (first, others): (_, &[Name]) = match command {
        C::Spawn { actor, .. } | C::Despawn { actor } | C::Attach { actor, .. } | C::Detach { actor, .. } => {
            (Some(actor), &[])
        }
        C::Set { actor, .. } | C::Level { actor, .. } | C::Tag { actor, .. } | C::RemoveSelected { actor, .. } => {
            (Some(actor), &[])
        }
        C::Grant { actor, .. } | C::Give { actor, .. } | C::Drop { actor, .. } | C::TimeScale { actor, .. } => {
            (Some(actor), &[])
        }
        C::Spec { source: actor, .. } | C::ApplySpec { target: actor, .. } => (Some(actor), &[]),
        C::Apply { target, source, .. } => (Some(target), source.as_slice()),
        C::Land { actor, target, .. } => (Some(target), std::slice::from_ref(actor)),
        C::At { actor, action: PlaceAction::Land { target }, .. } => (Some(target), std::slice::from_ref(actor)),
        C::At { actor, .. } => (Some(actor), &[]),
        C::Request(request) => (Some(&request.actor), targets(request)),
        C::Change { .. }
        | C::DropSpec { .. }
        | C::Remove { .. }
        | C::Take { .. }
        | C::Global(..)
        | C::Experience(_)
        | C::Feature(..) => (None, &[]),
    };
    first.into_iter().chain(others)
}

pub(crate) fn targets<A>(request: &Request<A>) -> &[A] {
    match &request.kind {
        RequestKind::Activate { targets, .. } | RequestKind::Event { targets, .. } => targets,
        _ => &[],
    }
}

/// Whether the command lands a launched spec (ABIL-10).
pub(crate) fn lands(command: &Command) -> bool {
    matches!(command, Command::Land { .. } | Command::At { action: PlaceAction::Land { .. }, .. })
}

/// TIME-3: whether a due time is on the clock. A paused timer's is not.
pub(crate) fn will_fire(due: &Micros) -> bool {
    due.0 <= 1 << 62
}

/// The tag of the event that a running ability waits for.
pub(crate) fn awaited_event(wait: &WaitState) -> Option<TagTest> {
    match wait {
        WaitState::Event(tag) => Some(TagTest { tag: tag.clone(), exact: false }),
        WaitState::ExactEvent(tag) => Some(TagTest { tag: tag.clone(), exact: true }),
        _ => None,
    }
}

/// When each of an actor's timers is due, unless it is paused.
pub(crate) fn timers(actor: &ActorState) -> impl Iterator<Item = Micros> {
    let effects = actor.effects.iter().flat_map(|effect| [effect.expiry, effect.next_tick]).flatten();
    let waits = actor.running.iter().flat_map(|run| &run.waits);
    let waits = waits.filter_map(|wait| if let WaitState::Time(due) = wait { Some(*due) } else { None });
    effects.chain(waits).chain(actor.montage.as_ref().map(|(_, end)| *end)).filter(will_fire)
}

pub(crate) fn live_actors(state: &State) -> impl Iterator<Item = &ActorState> {
    state.actors.iter().filter(|actor| actor.presence == Presence::Simulated)
}

pub(crate) fn live_among<'a>(state: &'a State, numbers: &'a [ActorNumber]) -> impl Iterator<Item = &'a ActorState> {
    numbers.iter().filter_map(|&number| actor_in(state, number)).filter(|actor| actor.presence == Presence::Simulated)
}
