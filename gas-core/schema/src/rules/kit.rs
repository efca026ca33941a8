//! Ability sets, archetypes, features and experiences.

use crate::format::collections::{List, Map, Optional, TAGS, names};
use crate::format::scalars::{AttributeNameFormat, Level, Number, Reference, word};
use crate::format::tables::{NameOrTable, inline};
use crate::format::{Field, Table, table};
use crate::visit::DefinitionKind;
use crate::{AbilityGrant, AttributeName, Name, Tag, word::words};

table! {
    /// The attribute sets, effects and abilities that are given together, from `[ability_sets.Name]`.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct AbilitySet {
        /// Its name.
        pub name: Name,
        /// The attribute sets that it attaches.
        pub attributes: Vec<Name> => names(DefinitionKind::AttributeSet),
        /// The effects that it applies, with their levels.
        pub effects: Vec<(Name, f32)> => List(NameOrTable(inline())),
        /// The abilities that it grants.
        pub abilities: Vec<AbilityGrant> => List(NameOrTable(inline())),
    }
}

/// An entry of an ability set's `effects`.
impl Table for (Name, f32) {
    const FIELDS: &'static [&'static dyn Field<Self>] = table!(@list []
        (0, "The effect.", "name", [Required] Reference(DefinitionKind::Effect))
        (1, "Its level; 1 if left out.", "level", [] Level)
    );

    fn blank() -> Self {
        (Name::default(), 1.0)
    }
}

table! {
    /// The attributes, tags and ability sets that an actor spawns with, from `[actors.Name]`.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Archetype {
        /// Its name.
        pub name: Name,
        /// The attribute sets that it attaches.
        pub attributes: Vec<Name> => names(DefinitionKind::AttributeSet),
        /// Its loose tags.
        pub tags: Vec<Tag> => TAGS,
        /// The ability sets that it is given.
        pub ability_sets: Vec<Name> => names(DefinitionKind::AbilitySet),
        /// The bases written as it spawns, each attribute at most once.
        pub values: Vec<(AttributeName, f32)> => Map::dotted(AttributeNameFormat, Number),
        /// The effects applied as it spawns, at the spawn's level.
        pub effects: Vec<Name> => names(DefinitionKind::Effect),
        /// What clients that do not own it are told.
        pub replication: Replication => word(),
    }
}

words! {
    /// What clients are told of an actor that they do not own.
    #[derive(Default)]
    Replication { #[default] Mixed = "mixed", Full = "full" }
}

table! {
    /// The ability sets that archetypes get while a feature is active, from `[features.Name]`.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Feature {
        /// Its name.
        pub name: Name,
        /// For each archetype, at most once, the ability sets that it gives.
        pub ability_sets: Vec<(Name, Vec<Name>)> =>
            Map::plain(Reference(DefinitionKind::Archetype), names(DefinitionKind::AbilitySet)),
    }
}

table! {
    /// A game mode's default archetype and features, from `[experiences.Name]`.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Experience {
        /// Its name.
        pub name: Name,
        /// The default archetype.
        pub actor: Option<Name> => Optional(Reference(DefinitionKind::Archetype)),
        /// The features that it activates.
        pub features: Vec<Name> => names(DefinitionKind::Feature),
    }
}
