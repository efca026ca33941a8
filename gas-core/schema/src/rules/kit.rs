//! Ability sets, archetypes, features and experiences.

use crate::{AbilityGrant, AttributeName, Name, Tag, word::words};

/// `[ability_sets.Name]`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AbilitySet {
    /// Its name.
    pub name: Name,
    /// The attribute sets that it attaches.
    pub attributes: Vec<Name>,
    /// The effects that it applies, with their levels.
    pub effects: Vec<(Name, f32)>,
    /// The abilities that it grants.
    pub abilities: Vec<AbilityGrant>,
}

/// `[actors.Name]`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Archetype {
    /// Its name.
    pub name: Name,
    /// The attribute sets that it attaches.
    pub attributes: Vec<Name>,
    /// Its loose tags.
    pub tags: Vec<Tag>,
    /// The ability sets that it is given.
    pub ability_sets: Vec<Name>,
    /// The bases written at spawning, each attribute at most once.
    pub values: Vec<(AttributeName, f32)>,
    /// What clients that do not own it are told (NET-8).
    pub replication: Replication,
}

words! {
    /// What clients are told of an actor that they do not own.
    #[derive(Default)]
    Replication { #[default] Mixed = "mixed", Full = "full" }
}

/// `[features.Name]`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Feature {
    /// Its name.
    pub name: Name,
    /// For each archetype, at most once, the ability sets that it gives.
    pub ability_sets: Vec<(Name, Vec<Name>)>,
}

/// `[experiences.Name]`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Experience {
    /// Its name.
    pub name: Name,
    /// The default archetype.
    pub actor: Option<Name>,
    /// The features that it activates.
    pub features: Vec<Name>,
}
