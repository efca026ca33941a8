//! The arguments of the host's commands.

use crate::id::*;
use crate::modifier::AddedModifier;
use crate::rules::GrantDef;
use crate::state::{Carried, Trigger};
use gas_schema::{Operation, Token};

/// An effect with its source, level and values: what [`World::apply`](crate::World::apply) takes.
///
/// An [`EffectId`] converts into one at level 1, whose source is its target.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Application {
    pub(crate) effect: EffectId,
    pub(crate) source: Option<Actor>,
    pub(crate) level: f32,
    pub(crate) carried: Carried,
    pub(crate) added: Vec<AddedModifier>,
}

impl From<EffectId> for Application {
    #[inline]
    fn from(effect: EffectId) -> Self {
        Self { effect, source: None, level: 1.0, carried: Carried::default(), added: Vec::new() }
    }
}

impl EffectId {
    /// This effect, made by `source`.
    #[inline]
    pub fn from(self, source: Actor) -> Application {
        Application { source: Some(source), ..self.into() }
    }
}

impl Application {
    /// Sets the level.
    #[inline]
    pub fn level(self, level: impl Into<f64>) -> Self {
        Self { level: level.into() as f32, ..self }
    }

    /// Adds a modifier to those of the effect, such as an item's rolled affix (SPEC-8).
    pub fn modifier(mut self, attribute: AttributeId, operation: Operation, magnitude: f32) -> Self {
        self.added.push(AddedModifier { attribute, operation, magnitude });
        self
    }
}

/// An ability with its targets and values: what [`World::activate`](crate::World::activate) takes.
///
/// An [`AbilityId`] converts into one with no targets or values.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Activation {
    pub(crate) ability: AbilityId,
    pub(crate) trigger: Trigger,
}

impl From<AbilityId> for Activation {
    fn from(ability: AbilityId) -> Self {
        Self { ability, trigger: Trigger::default() }
    }
}

impl AbilityId {
    /// This ability, aimed at `target`.
    pub fn at(self, target: Actor) -> Activation {
        Activation::from(self).at(target)
    }
}

/// A tag with targets and values: what [`World::send_event`](crate::World::send_event) takes (ABIL-7).
///
/// A [`TagId`] converts into one with no targets or values.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct GameplayEvent {
    pub(crate) tag: TagId,
    pub(crate) trigger: Trigger,
}

impl From<TagId> for GameplayEvent {
    fn from(tag: TagId) -> Self {
        Self { tag, trigger: Trigger::default() }
    }
}

impl TagId {
    /// An event with this tag, about `target`.
    pub fn at(self, target: Actor) -> GameplayEvent {
        GameplayEvent::from(self).at(target)
    }
}

macro_rules! targeted {
    ($($type:ty),+) => {$(
        impl $type {
            /// Adds a target.
            pub fn at(mut self, target: Actor) -> Self {
                self.trigger.targets.push(target);
                self
            }

            /// The targets, in order.
            pub fn targets(&self) -> &[Actor] {
                &self.trigger.targets
            }
        }
    )+};
}
targeted!(Activation, GameplayEvent);

impl Activation {
    /// The ability.
    pub fn ability(&self) -> AbilityId {
        self.ability
    }
}

impl GameplayEvent {
    /// Sets the magnitude.
    pub fn with_magnitude(mut self, magnitude: f32) -> Self {
        self.trigger.magnitude = magnitude;
        self
    }

    /// The event's tag.
    pub fn tag(&self) -> TagId {
        self.tag
    }

    /// The magnitude.
    pub fn magnitude(&self) -> f32 {
        self.trigger.magnitude
    }
}

macro_rules! carrying {
    ($($type:ty => $($path:ident).+),+) => {$(
        impl $type {
            /// Sets a caller value, which formulas read as `caller(Name)`.
            #[inline]
            pub fn caller(mut self, caller: CallerId, value: f32) -> Self {
                self.$($path).+.set_caller(caller, value);
                self
            }

            /// Adds an extra tag.
            pub fn extra_tag(mut self, tag: TagId) -> Self {
                self.$($path).+.add_tag(tag);
                self
            }

            /// Sets the causer, a token for one of the host's own objects, which events hand back unchanged.
            pub fn causer(mut self, causer: Token) -> Self {
                self.$($path).+.context.causer = Some(causer);
                self
            }

            /// Sets the hit data, a token that events hand back unchanged.
            pub fn hit(mut self, hit: Token) -> Self {
                self.$($path).+.context.hit = Some(hit);
                self
            }
        }
    )+};
}
carrying!(Application => carried, Activation => trigger.carried, GameplayEvent => trigger.carried);

/// What a player can ask of an actor, and so what a [`Client`](crate::Client) can predict (NET-2).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Request {
    /// [`World::activate`](crate::World::activate)
    Activate(Activation),
    /// [`World::cancel`](crate::World::cancel)
    Cancel(AbilityId),
    /// [`World::press`](crate::World::press)
    Press(TagId),
    /// [`World::release`](crate::World::release)
    Release(TagId),
    /// [`World::send_event`](crate::World::send_event)
    Event(GameplayEvent),
}

impl Request {
    pub(crate) fn trigger(&self) -> Option<&Trigger> {
        match self {
            Self::Activate(Activation { trigger, .. }) | Self::Event(GameplayEvent { trigger, .. }) => Some(trigger),
            Self::Cancel(_) | Self::Press(_) | Self::Release(_) => None,
        }
    }
}

/// An ability with its level, input and source object: what [`World::grant`](crate::World::grant) takes (ABIL-1).
///
/// An [`AbilityId`] converts into one at level 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Grant {
    pub(crate) def: GrantDef,
    pub(crate) source: Option<Token>,
}

impl From<AbilityId> for Grant {
    fn from(ability: AbilityId) -> Self {
        Self { def: GrantDef { ability, level: 1.0, input: None }, source: None }
    }
}

impl Grant {
    /// Sets the level.
    pub fn level(mut self, level: impl Into<f64>) -> Self {
        self.def.level = level.into() as f32;
        self
    }

    /// Sets the input tag whose press activates the ability.
    pub fn input(mut self, input: TagId) -> Self {
        self.def.input = Some(input);
        self
    }

    /// Sets the source object, which is its specs' default causer.
    pub fn source(self, source: Token) -> Self {
        Self { source: Some(source), ..self }
    }
}

/// What [`World::spawn`](crate::World::spawn) takes (KIT-4).
///
/// An [`ArchetypeId`] converts into one. The default is the experience's archetype, or else every attribute set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Spawn {
    pub(crate) archetype: Option<ArchetypeId>,
    pub(crate) level: Option<(LevelGroupId, f32)>,
}

impl From<ArchetypeId> for Spawn {
    fn from(archetype: ArchetypeId) -> Self {
        Self { archetype: Some(archetype), level: None }
    }
}

impl Spawn {
    /// Starts with the bases that a level table gives, and with the archetype's `effects` at that level.
    pub fn level(self, group: LevelGroupId, level: impl Into<f64>) -> Self {
        Self { level: Some((group, level.into() as f32)), ..self }
    }
}
