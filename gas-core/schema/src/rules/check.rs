//! Defines the `[check]` table, which limits what `gas check` tries, and the kinds of finding.

use crate::format::collections::{List, Map, Optional, TAGS, names};
use crate::format::scalars::{AttributeNameFormat, FreeName, Range, word};
use crate::format::table;
use crate::visit::DefinitionKind;
use crate::{AttributeName, Name, Tag, word::words};

table! {
    /// The actions that `gas check` may try, from `[check]`. `None` means the default in docs/formats.md.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct CheckScope {
        /// The archetypes that it may spawn.
        pub actors: Option<Vec<Name>> => Optional(names(DefinitionKind::Archetype)),
        /// The effects that it may apply.
        pub effects: Option<Vec<Name>> => Optional(names(DefinitionKind::Effect)),
        /// The abilities that it may grant.
        pub abilities: Option<Vec<Name>> => Optional(names(DefinitionKind::Ability)),
        /// The events that it may send.
        pub events: Option<Vec<Tag>> => Optional(TAGS),
        /// The loose tags that it may add and remove.
        pub tags: Option<Vec<Tag>> => Optional(TAGS),
        /// The extra tags that it may put on specs.
        pub extra_tags: Option<Vec<Tag>> => Optional(TAGS),
        /// The attributes whose bases it may write.
        pub set: Vec<AttributeName> => List(AttributeNameFormat),
        /// The lowest and highest level.
        pub levels: Option<(f32, f32)> => Optional(Range),
        /// The lowest and highest of each caller value.
        pub callers: Vec<(Name, (f32, f32))> => Map::dotted(FreeName, Range),
        /// The findings that it ignores.
        pub allow: Vec<FindingKind> => List(word()),
    }
}

words! {
    /// A kind of flaw.
    #[non_exhaustive]
    FindingKind {
        Divergence = "divergence", Panic = "panic", Invariant = "invariant", HiddenOverflow = "hidden-overflow",
        Unspendable = "unspendable", Stuck = "stuck", MissingInput = "missing-input", NonFinite = "non-finite",
        Runaway = "runaway", Oscillation = "oscillation", Desync = "desync",
    }
}
