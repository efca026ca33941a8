//! The small ids that names become at load, and the handles of things in a world.

use serde::{Deserialize, Serialize};

/// An index into one of the rules' tables.
pub(crate) trait Id: Copy {
    fn new(index: u16) -> Self;
    fn index(self) -> usize;
}

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident),+ $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(u16);

        impl Id for $name {
            #[inline]
            fn new(index: u16) -> Self {
                Self(index)
            }

            #[inline]
            fn index(self) -> usize {
                usize::from(self.0)
            }
        }
    )+};
}

ids! {
    /// An attribute, from [`Rules::attribute`](crate::Rules::attribute).
    AttributeId,
    /// An attribute set, from [`Rules::attribute_set`](crate::Rules::attribute_set).
    AttributeSetId,
    /// An effect's definition, from [`Rules::effect`](crate::Rules::effect).
    EffectId,
    /// An execution's script.
    ExecutionId,
    /// An ability, from [`Rules::ability`](crate::Rules::ability).
    AbilityId,
    /// An ability set, from [`Rules::ability_set`](crate::Rules::ability_set).
    AbilitySetId,
    /// An archetype, from [`Rules::archetype`](crate::Rules::archetype).
    ArchetypeId,
    /// A feature, from [`Rules::feature`](crate::Rules::feature).
    FeatureId,
    /// An experience, from [`Rules::experience`](crate::Rules::experience).
    ExperienceId,
    /// A group of a level table, from [`Rules::level_group`](crate::Rules::level_group).
    LevelGroupId,
    /// A tag, from [`Rules::tag`](crate::Rules::tag).
    TagId,
    /// The name of a caller value, from [`Rules::caller`](crate::Rules::caller).
    CallerId,
    /// The name of a montage, from [`Rules::montage`](crate::Rules::montage).
    MontageId,
    /// The name of a notification, from [`Rules::notification`](crate::Rules::notification).
    NotificationId,
}

/// An actor. Actors sort in spawn order, and a handle never comes to mean another.
///
/// A server and its clients use the same handles, and a saved world keeps them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Actor(u64);

impl Actor {
    const SLOT_BITS: u32 = 24;
    /// The last slot is reserved for [`Self::NOBODY`].
    pub(crate) const MAX_SLOTS: usize = (1 << Self::SLOT_BITS) - 1;
    pub(crate) const MAX_NUMBER: u64 = u64::MAX >> Self::SLOT_BITS;
    pub(crate) const NOBODY: Self = Self(u64::MAX);

    pub(crate) fn new(number: u64, slot: usize) -> Self {
        Self(number << Self::SLOT_BITS | slot as u64)
    }

    #[inline]
    pub(crate) fn slot(self) -> usize {
        self.0 as usize & Self::MAX_SLOTS
    }

    /// Its spawn number, from 0.
    pub fn number(self) -> u64 {
        self.0 >> Self::SLOT_BITS
    }

    /// The handle as a number, to store or send.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The handle that gave these bits. Any other number acts as an actor that is gone.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

impl std::fmt::Debug for Actor {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Actor({})", self.number())
    }
}

/// The sequence number of something that was added to an actor. A lower number is older.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Serial(pub u64);

impl Serial {
    /// Increments the counter, and returns its new value.
    pub fn advance(&mut self) -> Self {
        self.0 = self.0.wrapping_add(1);
        *self
    }
}

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident),+ $(,)?) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name {
            pub(crate) actor: Actor,
            pub(crate) serial: Serial,
        }

        impl $name {
            /// The actor that it belongs to.
            pub fn actor(self) -> Actor {
                self.actor
            }

            /// The handle of the same thing on the actor that [`World::restore_actor`](crate::World::restore_actor) gave.
            pub fn moved_to(self, actor: Actor) -> Self {
                Self { actor, ..self }
            }

            /// The server's handle for one from a client's view, unless the server has not made that thing (NET-15).
            pub fn on_server(self, client: &crate::Client) -> Option<Self> {
                client.view().aliases.on_server(self.actor, self.serial).map(|serial| Self { serial, ..self })
            }
        }
    )+};
}

handles! {
    /// A lasting effect on an actor.
    EffectHandle,
    /// A granted ability.
    GrantHandle,
    /// An ability set that was given to an actor.
    GiftHandle,
    /// A spec that an ability launched, for the host to land or drop.
    LaunchHandle,
}

/// A spec that the host holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct SpecHandle(pub(crate) Serial);

/// What goes to every actor, present and future (KIT-2).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Global {
    /// An effect, at level 1.
    Effect(EffectId),
    /// An ability, at level 1.
    Ability(AbilityId),
    /// An ability set.
    AbilitySet(AbilitySetId),
}
