//! The names that a scenario gives its actors, and what they have been told.

use gas_schema::{
    ActorNumber, ActorState, AttributeName, AttributeState, Command, CueKind, Entry, Happening, Name, PlaceAction,
    Request, RequestKind, State, Tag,
};
use std::collections::BTreeMap;

/// Every actor spawned so far.
#[derive(Clone, Default)]
pub(super) struct Cast {
    names: Vec<Name>,
    numbers: BTreeMap<Name, ActorNumber>,
}

impl Cast {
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
    pub fn reach(&self, actor: ActorNumber) -> Option<&Name> {
        self.name(actor).filter(|name| self.number(name) == Some(actor))
    }

    /// What a reader calls the actor. One whose name a later one took is marked.
    pub fn call(&self, actor: ActorNumber) -> String {
        match (self.reach(actor), self.name(actor)) {
            (Some(name), _) => name.to_string(),
            (None, Some(name)) => format!("{name}#{}", actor.0),
            (None, None) => format!("#{}", actor.0),
        }
    }
}

/// The counts behind `notified` and `cues`.
#[derive(Clone, Default)]
pub(super) struct Tally {
    notified: BTreeMap<(ActorNumber, Name), u64>,
    cues: BTreeMap<(ActorNumber, CueKind, Tag), u64>,
}

impl Tally {
    pub fn note(&mut self, entry: &Entry) {
        match &entry.happening {
            Happening::Notified { name, .. } => *self.notified.entry((entry.actor, name.clone())).or_default() += 1,
            Happening::Cue { tag, kind, .. } => *self.cues.entry((entry.actor, *kind, tag.clone())).or_default() += 1,
            _ => {}
        }
    }

    pub fn notified(&self, actor: ActorNumber, name: &Name) -> u64 {
        self.notified.get(&(actor, name.clone())).copied().unwrap_or(0)
    }

    pub fn cues(&self, actor: ActorNumber, tag: &Tag, kind: CueKind) -> u64 {
        self.cues.get(&(actor, kind, tag.clone())).copied().unwrap_or(0)
    }
}

pub(super) fn actor_in(state: &State, number: ActorNumber) -> Option<&ActorState> {
    state.actors.get(state.actors.binary_search_by_key(&number, |actor| actor.number).ok()?)
}

pub(super) fn attribute_of<'a>(actor: &'a ActorState, asked: &AttributeName) -> Option<&'a AttributeState> {
    actor.attributes.iter().find(|attribute| is_attribute(&attribute.name, asked))
}

/// Whether `asked`, whose set may be left out, names the attribute `full`.
pub(super) fn is_attribute(full: &AttributeName, asked: &AttributeName) -> bool {
    full.name == asked.name && (asked.set.is_none() || asked.set == full.set)
}

/// The actors that a command names, the one that it acts on first.
pub(super) fn named_actors(command: &Command) -> impl Iterator<Item = &Name> {
    use Command as C;
    let (first, others): (_, &[Name]) = match command {
        C::Spawn { actor, .. } | C::Despawn { actor } | C::Attach { actor, .. } | C::Detach { actor, .. } => {
            (Some(actor), &[])
        }
        C::Set { actor, .. } | C::Level { actor, .. } | C::Tag { actor, .. } | C::RemoveSelected { actor, .. } => {
            (Some(actor), &[])
        }
        C::Grant { actor, .. } | C::Give { actor, .. } | C::Drop { actor, .. } => (Some(actor), &[]),
        C::Spec { source: actor, .. } | C::ApplySpec { target: actor, .. } => (Some(actor), &[]),
        C::Apply { target, source, .. } => (Some(target), source.as_slice()),
        C::Land { actor, target, .. } => (Some(target), std::slice::from_ref(actor)),
        C::At { actor, action: PlaceAction::Land { target }, .. } => (Some(target), std::slice::from_ref(actor)),
        C::At { actor, .. } => (Some(actor), &[]),
        C::Request(request) => (Some(&request.actor), targets(request)),
        C::DropSpec { .. } | C::Remove { .. } | C::Take { .. } | C::Global(..) | C::Experience(_) | C::Feature(..) => {
            (None, &[])
        }
    };
    first.into_iter().chain(others)
}

pub(super) fn targets<A>(request: &Request<A>) -> &[A] {
    match &request.kind {
        RequestKind::Activate { targets, .. } | RequestKind::Event { targets, .. } => targets,
        _ => &[],
    }
}

/// Whether the command lands a launched spec (ABIL-10).
pub(super) fn lands(command: &Command) -> bool {
    matches!(command, Command::Land { .. } | Command::At { action: PlaceAction::Land { .. }, .. })
}
