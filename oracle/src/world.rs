//! All that lasts from one step to the next.

use crate::abilities::{Grant, Montage, Run};
use crate::attributes::Value;
use crate::effects::Active;
use crate::kits::{Gift, Given, Giver};
use crate::numbers::Sieve;
use crate::specs::Spec;
use crate::time::END_OF_TIME;
use gas_schema::{ActorNumber, Global, Micros, Name, Presence, Tag, TagState};
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// Names one effect, grant or running ability of one actor, and never another (FX-5).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Handle {
    pub actor: ActorNumber,
    serial: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct World {
    pub seed: u64,
    /// Whether this is a client's view (NET-7).
    pub is_view: bool,
    pub now: Micros,
    /// The actors that are not forgotten, in spawn order.
    pub actors: Vec<Actor>,
    pub spawned: u64,
    pub experience: Option<usize>,
    /// The active features, in the order activated.
    pub features: Vec<usize>,
    /// The active globals, likewise.
    pub globals: Vec<Global>,
    pub labels: Labels,
    pub sieve: Sieve,
    handles: u64,
    /// What an actor that is forgotten, or was never heard of, reads as: despawned, with nothing.
    nobody: Actor,
}

/// What the host holds, by the names that its commands use.
#[derive(Clone, Debug, Default)]
pub(crate) struct Labels {
    pub actors: BTreeMap<Name, ActorNumber>,
    pub specs: BTreeMap<Name, Arc<Spec>>,
    pub effects: BTreeMap<Name, Handle>,
    /// The gift is `None` once it has been taken back.
    pub gifts: BTreeMap<Name, (ActorNumber, Option<Given>)>,
}

/// Lists are oldest first. A `usize` is a place in a list of the rules.
#[derive(Clone, Debug)]
pub(crate) struct Actor {
    pub number: ActorNumber,
    pub presence: Presence,
    pub archetype: Option<usize>,
    pub draws: u64,
    /// How many times each attribute set is attached.
    pub attachments: Vec<u32>,
    /// Each attribute of the rules, if the actor has it.
    pub values: Vec<Option<Value>>,
    /// The loose counts that are above 0.
    pub loose: Vec<(Tag, u32)>,
    pub effects: Vec<Active>,
    pub grants: Vec<Grant>,
    pub running: Vec<Run>,
    pub montage: Option<Montage>,
    pub inputs: Vec<Tag>,
    pub launched: Vec<Arc<Spec>>,
    /// What features and globals gave it (KIT-2).
    pub shares: Vec<(Giver, Gift)>,
    /// The tags that it had, once what gave them is dropped (SPEC-5) or untold (NET-8).
    pub kept_tags: Vec<TagState>,
    /// The cues that are on, where the effects that have them are untold.
    pub kept_cues: Vec<(Tag, u32)>,
}

impl Actor {
    /// An actor with nothing.
    pub(crate) fn new(number: ActorNumber, presence: Presence) -> Self {
        Self {
            number,
            presence,
            archetype: None,
            draws: 0,
            attachments: Vec::new(),
            values: Vec::new(),
            loose: Vec::new(),
            effects: Vec::new(),
            grants: Vec::new(),
            running: Vec::new(),
            montage: None,
            inputs: Vec::new(),
            launched: Vec::new(),
            shares: Vec::new(),
            kept_tags: Vec::new(),
            kept_cues: Vec::new(),
        }
    }

    /// Whether rules act on it: it is neither despawned nor frozen.
    pub(crate) fn is_simulated(&self) -> bool {
        self.presence == Presence::Simulated
    }

    pub(crate) fn value(&self, attribute: usize) -> Option<&Value> {
        self.values.get(attribute)?.as_ref()
    }

    pub(crate) fn value_mut(&mut self, attribute: usize) -> Option<&mut Value> {
        self.values.get_mut(attribute)?.as_mut()
    }
}

impl World {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            seed,
            is_view: false,
            now: Micros(0),
            actors: Vec::new(),
            spawned: 0,
            experience: None,
            features: Vec::new(),
            globals: Vec::new(),
            labels: Labels::default(),
            sieve: Sieve::default(),
            handles: 0,
            nobody: Actor::new(ActorNumber(u64::MAX), Presence::Despawned),
        }
    }

    /// A view at the same time that holds only these actors.
    pub(crate) fn view_of(&self, actors: Vec<Actor>) -> Self {
        Self { is_view: true, now: self.now, actors, handles: self.handles, ..Self::new(0) }
    }

    /// TIME-1: the clock never goes back, and saturates.
    pub(crate) fn move_clock(&mut self, to: Micros) {
        self.now = self.now.max(to.min(END_OF_TIME));
    }

    pub(crate) fn new_handle(&mut self, actor: ActorNumber) -> Handle {
        self.handles += 1;
        Handle { actor, serial: self.handles }
    }

    /// The actors that rules act on, in spawn order.
    pub(crate) fn simulated(&self) -> impl Iterator<Item = &Actor> {
        self.actors.iter().filter(|actor| actor.is_simulated())
    }

    pub(crate) fn effect(&self, handle: Handle) -> Option<&Active> {
        self[handle.actor].effects.iter().find(|effect| effect.handle == handle)
    }

    pub(crate) fn effect_mut(&mut self, handle: Handle) -> Option<&mut Active> {
        self[handle.actor].effects.iter_mut().find(|effect| effect.handle == handle)
    }

    pub(crate) fn grant(&self, handle: Handle) -> Option<&Grant> {
        self[handle.actor].grants.iter().find(|grant| grant.handle == handle)
    }

    pub(crate) fn grant_mut(&mut self, handle: Handle) -> Option<&mut Grant> {
        self[handle.actor].grants.iter_mut().find(|grant| grant.handle == handle)
    }

    pub(crate) fn run(&self, handle: Handle) -> Option<&Run> {
        self[handle.actor].running.iter().find(|run| run.handle == handle)
    }

    pub(crate) fn run_mut(&mut self, handle: Handle) -> Option<&mut Run> {
        self[handle.actor].running.iter_mut().find(|run| run.handle == handle)
    }
}

impl Index<ActorNumber> for World {
    type Output = Actor;

    fn index(&self, number: ActorNumber) -> &Actor {
        self.actors.iter().find(|actor| actor.number == number).unwrap_or(&self.nobody)
    }
}

impl IndexMut<ActorNumber> for World {
    fn index_mut(&mut self, number: ActorNumber) -> &mut Actor {
        self.actors.iter_mut().find(|actor| actor.number == number).unwrap_or(&mut self.nobody)
    }
}
