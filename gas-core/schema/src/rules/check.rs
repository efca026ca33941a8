//! Defines the `[check]` table, which limits what `gas check` tries, and the kinds of finding.

use crate::format::allow::{AllowedKinds, AllowedOnes};
use crate::format::collections::{List, Map, Optional, TAGS, names};
use crate::format::scalars::{AttributeNameFormat, Boolean, FormulaIn, FreeName, Range};
use crate::format::table;
use crate::visit::{DefinitionKind, FieldKind};
use crate::{AttributeName, Formula, Name, Tag, word::words};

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
        /// Whether an actor may be the target of its own applications, abilities and events.
        pub self_target: Option<bool> => Optional(Boolean),
        /// For an effect, an ability or an event's tag, what must hold before the search uses it.
        pub when: Vec<(Name, Formula)> => Map::dotted(FreeName, FormulaIn(FieldKind::HostCondition)),
        /// Whether suspects fail the check, as findings do.
        pub deny: Option<bool> => Optional(Boolean),
        /// The kinds of finding and suspect that it ignores.
        pub allow: Vec<FindingKind> => AllowedKinds,
        /// What it ignores: a whole kind, or one finding or suspect as it is printed, such as "leftover (Vigor)".
        pub allow_one as "allow": Vec<(FindingKind, Name)> => AllowedOnes,
    }
}

words! {
    /// A kind of flaw.
    #[non_exhaustive]
    FindingKind {
        Divergence = "divergence", Panic = "panic", Invariant = "invariant", HiddenOverflow = "hidden-overflow",
        Unspendable = "unspendable", Stuck = "stuck", MissingInput = "missing-input", NonFinite = "non-finite",
        Runaway = "runaway", Oscillation = "oscillation", Desync = "desync",
        Leftover = "leftover", FreeGain = "free-gain", Reversed = "reversed", MoreIsLess = "more-is-less",
        OrderMatters = "order-matters", Unpaid = "unpaid", WastedCost = "wasted-cost",
        EndlessControl = "endless-control", DeathRepeats = "death-repeats", DeathUndone = "death-undone",
        DeathSkipped = "death-skipped", EndlessChain = "endless-chain",
    }
}

impl CheckScope {
    /// The lowest and highest value that the host gives for a caller value.
    #[doc(hidden)]
    pub fn caller_range(&self, name: &Name) -> (f32, f32) {
        self.callers.iter().find(|(listed, _)| listed == name).map_or((0.0, 100.0), |(_, range)| *range)
    }
}
