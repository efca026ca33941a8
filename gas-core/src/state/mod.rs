//! The stored state of a world between steps: its actor slots, clock and reference counts.

mod ability;
mod actor;
mod consistency;
mod lists;
mod modifiers;
mod prefetch;
mod spec;
mod speeds;
mod tick_cache;
mod timers;

pub(crate) use crate::modifier::LastingModifier;
pub(crate) use ability::*;
pub(crate) use actor::*;
pub(crate) use lists::*;
pub(crate) use modifiers::*;
pub(crate) use prefetch::PrefetchSpan;
pub(crate) use spec::*;
pub(crate) use speeds::*;
pub(crate) use tick_cache::TickCache;
pub(crate) use timers::*;

use crate::id::*;
use crate::numbers::{NEVER, Time};
use crate::rules::CompiledRules;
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

/// NET-5: the client request that a step or timer descends from. Key 0 means that there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct RequestOrigin {
    pub client: u32,
    pub key: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Timer {
    pub due: Time,
    pub origin: RequestOrigin,
}

impl Timer {
    pub const UNSET: Self = Self { due: NEVER, origin: RequestOrigin { client: 0, key: 0 } };
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum NetRole {
    #[default]
    Authority,
    /// NET-7: the world is a client's prediction, which makes no draws and skips server-only rules.
    View,
}

#[derive(Default)]
pub(crate) struct State {
    pub role: NetRole,
    /// NET-13: whether this is a view whose host limits the relevant actors.
    pub is_limited: bool,
    pub seed: u64,
    pub now: Time,
    pub spawned: u64,
    /// The actors, indexed by slot.
    pub actors: Vec<ActorData>,
    /// The free slots. The lowest is used first, so that a restored world gives the same handles.
    pub vacant: BinaryHeap<Reverse<u32>>,
    /// Holds each actor's `next_check`, which is no later than its first timer. Any other entry is stale.
    pub timer_queue: dary_heap::QuaternaryHeap<QueuedTimer>,
    /// The specs that the host holds, oldest first.
    pub specs: BTreeMap<Serial, Spec>,
    pub last_spec: Serial,
    pub experience: Option<ExperienceId>,
    pub features: Vec<FeatureId>,
    pub globals: Vec<Global>,
}

clone_by_field!(State: role, is_limited, seed, now, spawned, actors, vacant, timer_queue, specs, last_spec, experience, features, globals);

impl State {
    /// Finds an actor, even a despawned one, unless it is forgotten (SPEC-5).
    #[inline]
    pub fn get(&self, actor: Actor) -> Option<&ActorData> {
        let data = self.actors.get(actor.slot())?;
        (data.id == actor).then_some(data)
    }

    /// Finds an actor only if rules can act on it.
    #[inline]
    pub fn simulated(&self, actor: Actor) -> Option<&ActorData> {
        self.get(actor).filter(|data| data.life == SlotState::Simulated)
    }

    #[inline]
    pub fn simulates(&self, actor: Actor) -> bool {
        self.simulated(actor).is_some()
    }

    pub fn effect(&self, handle: EffectHandle) -> Option<&EffectData> {
        let data = self.get(handle.actor)?;
        Some(&data.effects[data.effect_place(handle.serial)?])
    }

    /// NUM-4: the seed and the number of an actor's random stream.
    pub fn stream(&self, actor: Actor) -> (u64, u64) {
        self.get(actor).and_then(|data| data.own_stream.as_deref().copied()).unwrap_or((self.seed, actor.number()))
    }

    /// Whether this is a view from which something may be withheld (NET-13).
    pub fn is_partial(&self, rules: &CompiledRules) -> bool {
        self.role == NetRole::View && (self.is_limited || rules.withholds_attributes)
    }

    /// Whether a handle is out of reach of every later spawn. A reference to any other would go uncounted for its actor.
    pub fn has_spawned(&self, actor: Actor) -> bool {
        actor.number() < self.spawned && actor.slot() < self.actors.len()
    }

    pub fn has_room_for(&self, actors: usize) -> bool {
        self.spawned.saturating_add(actors as u64) <= Actor::MAX_NUMBER
            && self.actors.len() + actors.saturating_sub(self.vacant.len()) <= Actor::MAX_SLOTS
    }

    /// Puts an empty actor in a free slot, unless the handles are used up.
    pub fn occupy(&mut self, rules: &CompiledRules, archetype: Option<ArchetypeId>) -> Option<Actor> {
        if !self.has_room_for(1) {
            return None;
        }
        let slot = self.vacant.pop().map_or(self.actors.len(), |Reverse(slot)| slot as usize);
        if slot == self.actors.len() {
            reserve_one(&mut self.actors);
            self.actors.push(ActorData::default());
        }
        let data = &mut self.actors[slot];
        (data.id, data.life, data.archetype) = (Actor::new(self.spawned, slot), SlotState::Simulated, archetype);
        data.attributes.resize(rules.attributes.len(), AttributeData::default());
        data.tick_cache.reset();
        self.spawned += 1;
        Some(data.id)
    }

    /// Forgets an actor. The slot keeps its watchers, since each releases its own reference later.
    pub fn vacate(&mut self, slot: usize) {
        self.actors[slot].replace_by(&ActorData::default());
        self.vacant.push(Reverse(slot as u32));
    }

    /// The actors that are not forgotten, in spawn order.
    pub fn in_spawn_order(&self) -> Vec<&ActorData> {
        let mut actors: Vec<&ActorData> = self.actors.iter().filter(|data| data.life != SlotState::Vacant).collect();
        actors.sort_unstable_by_key(|data| data.id);
        actors
    }

    /// SPEC-5: counts a reference.
    #[inline]
    pub fn retain(&mut self, reference: Reference) {
        let Some(data) = self.actors.get_mut(reference.to.slot()) else { return };
        if data.id == reference.to && self.role == NetRole::Authority {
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

    /// Counts the references and queues the timers of an actor that was copied or decoded into its slot.
    pub fn link(&mut self, rules: &CompiledRules, slot: usize) {
        for reference in self.actors[slot].references_made(rules) {
            self.retain(reference);
        }
        let data = &mut self.actors[slot];
        data.next_check = NEVER;
        data.tick_cache.invalidate();
        if let (actor, SlotState::Simulated, due) = (data.id, data.life, data.first_due(rules, self.role)) {
            self.check_timers_by(actor, due);
        }
    }

    /// Undoes [`Self::link`].
    pub fn unlink(&mut self, rules: &CompiledRules, slot: usize) {
        for reference in self.actors[slot].references_made(rules) {
            self.release(reference);
        }
    }
}

/// SPEC-5: a counted reference to an actor, which keeps the actor's values readable after it is despawned.
#[derive(Clone, Copy)]
pub(crate) struct Reference {
    pub to: Actor,
    /// The actor to update when the values of `to` change.
    pub watcher: Option<Actor>,
}

impl Reference {
    /// Makes a reference with no watcher, for a spec that is launched or held by the host.
    pub fn unwatched(to: Actor) -> Self {
        Self { to, watcher: None }
    }

    /// Makes a reference from one actor to another. A reference to itself goes with the actor, so it is not counted.
    #[inline]
    pub fn between(from: Actor, to: Actor, watches: bool) -> Option<Self> {
        (from != to).then(|| Self { to, watcher: watches.then_some(from) })
    }

    /// Makes the references of a running ability to its targets.
    #[inline]
    pub fn to_targets(owner: Actor, targets: &[Actor], watches: bool) -> impl Iterator<Item = Self> {
        targets.iter().filter_map(move |&target| Self::between(owner, target, watches))
    }
}
