//! Holds the world and its actors: all the state that lasts from one step to the next.

use crate::abilities::{Grant, Montage, RunningAbility};
use crate::attributes::AttributeValue;
use crate::effects::ActiveEffect;
use crate::kits::{GrantedHandles, LabelledGrant, ShareSource};
use crate::numbers::NonFiniteFlag;
use crate::specs::{Launch, Spec};
use crate::time::CLOCK_LIMIT;
use crate::withholding::Audience;
use gas_schema::{ActorNumber, Global, Micros, Name, Presence, Tag, TagState};
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

/// A handle names one effect, grant or running ability of one actor, and never another (FX-5).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Handle {
    pub actor: ActorNumber,
    serial: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct World {
    pub seed: u64,
    /// A client's view follows NET-7, and the server's world does not.
    pub is_view: bool,
    /// NET-13: a view has its client here, and the server's world has none.
    pub audience: Option<Audience>,
    pub now: Micros,
    /// The actors that are not forgotten are kept in spawn order.
    pub actors: Vec<Actor>,
    pub spawned: u64,
    pub experience: Option<usize>,
    /// The active features are kept in the order activated.
    pub features: Vec<usize>,
    /// The active globals are kept in the order activated.
    pub globals: Vec<Global>,
    pub labels: HostLabels,
    pub non_finite: NonFiniteFlag,
    handles: u64,
    /// An actor that is forgotten or unknown reads as this actor: despawned, with nothing.
    absent_actor: Actor,
}

/// The host's commands name actors, specs, effects and grants by these labels.
#[derive(Clone, Debug, Default)]
pub(crate) struct HostLabels {
    pub actors: BTreeMap<Name, ActorNumber>,
    pub specs: BTreeMap<Name, Arc<Spec>>,
    pub effects: BTreeMap<Name, Handle>,
    pub given: BTreeMap<Name, (ActorNumber, LabelledGrant)>,
}

/// An actor's lists are oldest first. Each `usize` is an index into a list of the rules.
#[derive(Clone, Debug)]
pub(crate) struct Actor {
    pub number: ActorNumber,
    pub presence: Presence,
    pub archetype: Option<usize>,
    pub draws: u64,
    /// TIME-5: the time scale multiplies the speed of all the actor's timers.
    pub time_scale: f32,
    /// Each attribute set is attached this many times.
    pub attachments: Vec<u32>,
    /// Each attribute of the rules has an entry, which is `None` if the actor lacks the attribute.
    pub values: Vec<Option<AttributeValue>>,
    /// Only loose counts above 0 are kept.
    pub loose: Vec<(Tag, u32)>,
    pub effects: Vec<ActiveEffect>,
    pub grants: Vec<Grant>,
    pub running: Vec<RunningAbility>,
    pub montage: Option<Montage>,
    pub inputs: Vec<Tag>,
    /// NET-12: the last press of each of these inputs was a client's.
    pub client_inputs: Vec<Tag>,
    pub launched: Vec<Launch>,
    /// KIT-2: what features and globals gave the actor is recorded, so that it can be withdrawn.
    pub shares: Vec<(ShareSource, GrantedHandles)>,
    /// These tags remain when their effects and abilities are dropped (SPEC-5) or not replicated (NET-8).
    pub kept_tags: Vec<TagState>,
    /// These cues are on, though their effects are not replicated (NET-8).
    pub kept_cues: Vec<(Tag, u32)>,
    /// NET-8: the kept tags and cues are all that the actor has, so the effects that are told add none.
    pub is_told_in_part: bool,
}

impl Actor {
    /// Makes an actor with no attributes, tags, effects or abilities.
    pub(crate) fn new(number: ActorNumber, presence: Presence) -> Self {
        Self {
            number,
            presence,
            archetype: None,
            draws: 0,
            time_scale: 1.0,
            attachments: Vec::new(),
            values: Vec::new(),
            loose: Vec::new(),
            effects: Vec::new(),
            grants: Vec::new(),
            running: Vec::new(),
            montage: None,
            inputs: Vec::new(),
            client_inputs: Vec::new(),
            launched: Vec::new(),
            shares: Vec::new(),
            kept_tags: Vec::new(),
            kept_cues: Vec::new(),
            is_told_in_part: false,
        }
    }

    /// Rules act only on a simulated actor, which is neither despawned nor frozen.
    pub(crate) fn is_simulated(&self) -> bool {
        self.presence == Presence::Simulated
    }

    /// Returns the effects that give the actor tags (TAG-2) and cues.
    pub(crate) fn contributing_effects(&self) -> impl Iterator<Item = &ActiveEffect> + Clone {
        self.effects.iter().filter(|effect| effect.on && !self.is_told_in_part)
    }

    pub(crate) fn value(&self, attribute: usize) -> Option<&AttributeValue> {
        self.values.get(attribute)?.as_ref()
    }

    pub(crate) fn value_mut(&mut self, attribute: usize) -> Option<&mut AttributeValue> {
        self.values.get_mut(attribute)?.as_mut()
    }
}

impl World {
    pub(crate) fn new(seed: u64) -> Self {
        Self {
            seed,
            is_view: false,
            audience: None,
            now: Micros(0),
            actors: Vec::new(),
            spawned: 0,
            experience: None,
            features: Vec::new(),
            globals: Vec::new(),
            labels: HostLabels::default(),
            non_finite: NonFiniteFlag::default(),
            handles: 0,
            absent_actor: Actor::new(ActorNumber(u64::MAX), Presence::Despawned),
        }
    }

    /// Makes a view at the same time that holds only these actors.
    pub(crate) fn view_of(&self, actors: Vec<Actor>, audience: Audience) -> Self {
        Self { is_view: true, audience: Some(audience), now: self.now, actors, handles: self.handles, ..Self::new(0) }
    }

    /// TIME-1: the clock never goes back, and saturates.
    pub(crate) fn move_clock(&mut self, to: Micros) {
        self.now = self.now.max(to.min(CLOCK_LIMIT));
    }

    pub(crate) fn finite(&self, value: f32) -> f32 {
        self.non_finite.make_finite(value)
    }

    pub(crate) fn new_handle(&mut self, actor: ActorNumber) -> Handle {
        self.handles += 1;
        Handle { actor, serial: self.handles }
    }

    /// Returns the actors that rules act on, in spawn order.
    pub(crate) fn simulated(&self) -> impl Iterator<Item = &Actor> {
        self.actors.iter().filter(|actor| actor.is_simulated())
    }

    pub(crate) fn effect(&self, handle: Handle) -> Option<&ActiveEffect> {
        self[handle.actor].effects.iter().find(|effect| effect.handle == handle)
    }

    pub(crate) fn effect_mut(&mut self, handle: Handle) -> Option<&mut ActiveEffect> {
        self[handle.actor].effects.iter_mut().find(|effect| effect.handle == handle)
    }

    pub(crate) fn grant(&self, handle: Handle) -> Option<&Grant> {
        self[handle.actor].grants.iter().find(|grant| grant.handle == handle)
    }

    pub(crate) fn grant_mut(&mut self, handle: Handle) -> Option<&mut Grant> {
        self[handle.actor].grants.iter_mut().find(|grant| grant.handle == handle)
    }

    pub(crate) fn run(&self, handle: Handle) -> Option<&RunningAbility> {
        self[handle.actor].running.iter().find(|run| run.handle == handle)
    }

    pub(crate) fn run_mut(&mut self, handle: Handle) -> Option<&mut RunningAbility> {
        self[handle.actor].running.iter_mut().find(|run| run.handle == handle)
    }
}

impl Index<ActorNumber> for World {
    type Output = Actor;

    fn index(&self, number: ActorNumber) -> &Actor {
        self.actors.iter().find(|actor| actor.number == number).unwrap_or(&self.absent_actor)
    }
}

impl IndexMut<ActorNumber> for World {
    fn index_mut(&mut self, number: ActorNumber) -> &mut Actor {
        self.actors.iter_mut().find(|actor| actor.number == number).unwrap_or(&mut self.absent_actor)
    }
}
