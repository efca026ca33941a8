//! The data of a world between steps.

mod ability;
mod actor;
mod modifiers;
mod spec;
mod timers;
mod warm_up;

pub(crate) use ability::*;
pub(crate) use actor::*;
pub(crate) use modifiers::*;
pub(crate) use spec::*;
pub(crate) use timers::*;
pub(crate) use warm_up::Stride;

use crate::command::Global;
use crate::id::*;
use crate::num::{NEVER, Time};
use crate::rules::Compiled;
use serde::{Deserialize, Serialize};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

/// Implements `Clone` field by field, so that `clone_from` reuses each field's memory. The derive does not.
macro_rules! clone_by_field {
    ($type:ty: $($field:ident),+ $(,)?) => {
        impl Clone for $type {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),+ }
            }

            #[inline]
            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)+
            }
        }
    };
}
pub(crate) use clone_by_field;

/// NET-5: the request that a step or timer descends from. Key 0 is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub client: u32,
    pub key: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Timer {
    pub due: Time,
    pub origin: Origin,
}

impl Timer {
    pub const UNSET: Self = Self { due: NEVER, origin: Origin { client: 0, key: 0 } };
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Role {
    #[default]
    Authority,
    /// NET-7
    View,
}

#[derive(Default)]
pub(crate) struct State {
    pub role: Role,
    pub seed: u64,
    pub now: Time,
    pub spawned: u64,
    /// By slot.
    pub actors: Vec<ActorData>,
    /// The lowest is used first, so that a restored world gives the same handles.
    pub vacant: BinaryHeap<Reverse<u32>>,
    /// For each actor with a timer, a time no later than it. Entries that differ from the actor's `wake` are stale.
    pub wakes: dary_heap::QuaternaryHeap<Wake>,
    /// The specs that the host holds, oldest first.
    pub specs: BTreeMap<Serial, Spec>,
    pub last_spec: Serial,
    pub experience: Option<ExperienceId>,
    pub features: Vec<FeatureId>,
    pub globals: Vec<Global>,
}

clone_by_field!(State: role, seed, now, spawned, actors, vacant, wakes, specs, last_spec, experience, features, globals);

impl State {
    /// An actor that is not forgotten.
    #[inline]
    pub fn get(&self, actor: Actor) -> Option<&ActorData> {
        let data = self.actors.get(actor.slot())?;
        (data.id == actor).then_some(data)
    }

    /// An actor that rules can act on.
    #[inline]
    pub fn simulated(&self, actor: Actor) -> Option<&ActorData> {
        self.get(actor).filter(|data| data.life == Life::Simulated)
    }

    #[inline]
    pub fn simulated_mut(&mut self, actor: Actor) -> Option<&mut ActorData> {
        let data = self.actors.get_mut(actor.slot())?;
        (data.id == actor && data.life == Life::Simulated).then_some(data)
    }

    #[inline]
    pub fn simulates(&self, actor: Actor) -> bool {
        self.simulated(actor).is_some()
    }

    pub fn effect(&self, handle: EffectHandle) -> Option<&EffectData> {
        let data = self.get(handle.actor)?;
        Some(&data.effects[data.effect_place(handle.serial)?])
    }

    /// Makes an actor with nothing, unless the handles are used up.
    pub fn occupy(&mut self, rules: &Compiled, archetype: Option<ArchetypeId>) -> Option<Actor> {
        if self.spawned >= Actor::MAX_NUMBER || (self.vacant.is_empty() && self.actors.len() >= Actor::MAX_SLOTS) {
            return None;
        }
        let slot = self.vacant.pop().map_or(self.actors.len(), |Reverse(slot)| slot as usize);
        if slot == self.actors.len() {
            grow(&mut self.actors);
            self.actors.push(ActorData::default());
        }
        let data = &mut self.actors[slot];
        (data.id, data.life, data.archetype) = (Actor::new(self.spawned, slot), Life::Simulated, archetype);
        data.attributes.resize(rules.attributes.len(), AttributeData::default());
        data.calm.reset();
        self.spawned += 1;
        Some(data.id)
    }

    /// Forgets an actor. Its slot keeps its watchers, who count themselves out.
    pub fn vacate(&mut self, slot: usize) {
        self.actors[slot].replace_by(&ActorData::default());
        self.vacant.push(Reverse(slot as u32));
    }

    /// The actors that are not forgotten, in spawn order.
    pub fn in_spawn_order(&self) -> Vec<&ActorData> {
        let mut actors: Vec<&ActorData> = self.actors.iter().filter(|data| data.life != Life::Vacant).collect();
        actors.sort_unstable_by_key(|data| data.id);
        actors
    }

    /// SPEC-5: counts a reference.
    #[inline]
    pub fn retain(&mut self, reference: Reference) {
        let Some(data) = self.actors.get_mut(reference.to.slot()) else { return };
        if data.id == reference.to && self.role == Role::Authority {
            data.references += 1;
        }
        if let Some(watcher) = reference.watcher {
            match data.watchers.binary_search_by_key(&watcher, |entry| entry.0) {
                Ok(place) => data.watchers[place].1 += 1,
                Err(place) => data.watchers.insert(place, (watcher, 1)),
            }
        }
    }

    /// Undoes [`Self::retain`].
    #[inline]
    pub fn release(&mut self, reference: Reference) {
        let Some(data) = self.actors.get_mut(reference.to.slot()) else { return };
        if data.id == reference.to {
            data.references = data.references.saturating_sub(1);
        }
        if let Some(watcher) = reference.watcher
            && let Ok(place) = data.watchers.binary_search_by_key(&watcher, |entry| entry.0)
        {
            data.watchers[place].1 -= 1;
            if data.watchers[place].1 == 0 {
                data.watchers.remove(place);
            }
        }
    }

    /// Counts the references and wakes the timers of an actor that was put in its slot whole.
    pub fn link(&mut self, rules: &Compiled, slot: usize) {
        for reference in self.actors[slot].references_made(rules) {
            self.retain(reference);
        }
        let data = &mut self.actors[slot];
        data.wake = NEVER;
        data.calm.forget();
        if let (actor, Life::Simulated, due) = (data.id, data.life, data.first_due(rules, self.role)) {
            self.wake_by(actor, due);
        }
    }

    /// Undoes [`Self::link`].
    pub fn unlink(&mut self, rules: &Compiled, slot: usize) {
        for reference in self.actors[slot].references_made(rules) {
            self.release(reference);
        }
    }
}

/// A mention of an actor that keeps its values once it is despawned.
#[derive(Clone, Copy)]
pub(crate) struct Reference {
    pub to: Actor,
    /// The actor to look at again when its values change.
    pub watcher: Option<Actor>,
}

impl Reference {
    /// By a spec that is launched or held by the host.
    pub fn unwatched(to: Actor) -> Self {
        Self { to, watcher: None }
    }

    /// By something on an actor, which goes with it, and so need not count if it is to itself.
    #[inline]
    pub fn between(from: Actor, to: Actor, watches: bool) -> Option<Self> {
        (from != to).then(|| Self { to, watcher: watches.then_some(from) })
    }
}
