//! Effects, their modifiers and their stacking.

use crate::format::collections::{EFFECTS, List, Optional, TAGS};
use crate::format::data::DataFormat;
use crate::format::effect::{DurationFormat, OwnModifier, PeriodKeys, ScopedModifier, StackLimit};
use crate::format::scalars::{Boolean, FormulaIn, QueryOn, Reference, Whole, word};
use crate::format::tables::{NameOrTable, inline};
use crate::format::{Table, table};
use crate::visit::{DefinitionKind, FieldKind, QuerySubject::*};
use crate::{AbilityGrant, AttributeName, Data, Formula, Name, Net, Query, Tag, Term, word::words};

table! {
    /// An effect's duration, tags, requirements and modifiers, from `[effects.Name]`.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Effect {
        /// Its name.
        pub name: Name,
        /// Seconds, or "infinite". With none, the effect is instant.
        pub duration: Lifetime => DurationFormat,
        /// The `period`, and the keys that are valid only with one.
        pub period: Option<Period> [Flattened] => PeriodKeys,
        /// How fast the duration and the period run. It is live, and 0 pauses them.
        pub rate: Option<Formula> => Optional(FormulaIn(FieldKind::Rate)),
        /// Tags that describe the effect, which `removes`, `immunity` and selectors match.
        pub tags: Vec<Tag> => TAGS,
        /// Tags that the target holds while it is on.
        pub grants: Vec<Tag> => TAGS,
        /// The cues that it fires.
        pub cues: Vec<Tag> => TAGS,
        /// A query that the target must match at application.
        pub require: Option<Query> => Optional(QueryOn(Actor)),
        /// A query that the target must match for it to be on.
        pub ongoing: Option<Query> => Optional(QueryOn(Actor)),
        /// While the target matches this query, the effect is removed and cannot be applied.
        pub remove_when: Option<Query> => Optional(QueryOn(Actor)),
        /// Applying this effect removes the effects whose labels match this query.
        pub removes: Option<Query> => Optional(QueryOn(EffectLabels)),
        /// While this effect is on, effects whose labels match this query are refused.
        pub immunity: Option<Query> => Optional(QueryOn(EffectLabels)),
        /// While this effect is on, specs whose source tags match this query are refused.
        pub source_immunity: Option<Query> => Optional(QueryOn(SourceTags)),
        /// Applying this effect cancels the abilities whose tags match this query.
        pub cancels: Option<Query> => Optional(QueryOn(AbilityTags)),
        /// While this effect is on, it blocks the abilities whose tags match this query.
        pub blocks: Option<Query> => Optional(QueryOn(AbilityTags)),
        /// The application is refused when this formula is zero.
        pub condition: Option<Formula> => Optional(FormulaIn(FieldKind::Application)),
        /// The chance, from 0 to 1, that it applies.
        pub chance: Option<Formula> => Optional(FormulaIn(FieldKind::Application)),
        /// Whether clients predict it.
        pub net: Net => word(),
        /// What it does to the target's attributes.
        pub modifiers: Vec<Modifier> => List(OwnModifier),
        /// The scripts that it runs each time that it executes.
        pub executions: Vec<ExecutionUse> => List(NameOrTable(inline())),
        /// Effects applied after it.
        pub on_apply: Vec<Name> => EFFECTS,
        /// Effects applied when its time runs out.
        pub on_expire: Vec<Name> => EFFECTS,
        /// Effects applied when it is removed otherwise.
        pub on_remove: Vec<Name> => EFFECTS,
        /// Abilities granted while it is on.
        pub abilities: Vec<AbilityGrant> => List(NameOrTable(inline())),
        /// What becomes of its abilities when it goes.
        pub ability_removal: AbilityRemoval => word(),
        /// Whether its abilities take its level and its caller values.
        pub abilities_inherit: bool => Boolean,
        /// How repeated applications stack. If left out, each application is a separate effect.
        pub stacking: Option<Stacking> => Optional(inline()),
        /// The game's own values, such as an icon or a text, which no rule reads.
        pub data: Data => DataFormat,
    }
}

impl Effect {
    /// Its period, unless it has none or that is the number 0 (TICK-3).
    #[doc(hidden)]
    pub fn periodic(&self) -> Option<&Period> {
        self.period.as_ref().filter(|period| period.seconds.term != Term::Number(0.0))
    }
}

words! {
    /// When the abilities of an effect that is gone or off are revoked.
    #[derive(Default)]
    #[non_exhaustive]
    AbilityRemoval { #[default] Cancel = "cancel", OnEnd = "on_end", Never = "never" }
}

/// An effect's `duration`.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Lifetime {
    /// It executes and is gone.
    #[default]
    Instant,
    /// It stays until removed.
    Infinite,
    /// It stays for this many seconds.
    Seconds(Formula),
}

table! {
    /// How a lasting effect ticks.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Period {
        /// The seconds between executions. The number 0 means that the effect is not periodic.
        pub seconds as "period": Formula [Required] = Formula::from(1.0) => FormulaIn(FieldKind::Application),
        /// Whether a periodic effect also executes at once.
        pub execute_on_apply: bool = true => Boolean,
        /// What being switched on again does to the period.
        pub on_resume: OnResume => word(),
    }
}

words! {
    /// What being switched on does to a periodic effect.
    #[derive(Default)]
    OnResume { #[default] Continue = "continue", Reset = "reset", Execute = "execute" }
}

words! {
    /// What a modifier does with its magnitude.
    Operation {
        Add = "add", Multiply = "multiply", Divide = "divide", Compound = "compound", AddFinal = "add_final",
        Override = "override",
    }
}

table! {
    /// One change to one attribute.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Modifier {
        /// What it changes.
        pub attribute: AttributeName = AttributeName { set: None, name: Name::default() },
        /// How it changes the attribute. A file gives this as the key of the magnitude.
        pub operation: Operation = Operation::Add,
        /// By how much it changes the attribute.
        pub magnitude: Formula = Formula::from(0.0),
        /// Channels run in order, from 0 to 9, each on the result of the one before.
        pub channel: u8 => Whole(0..=9),
        /// A query that the spec's source tags must match.
        pub source_tags: Option<Query> => Optional(QueryOn(SourceTags)),
        /// A query that the target's tags must match.
        pub target_tags: Option<Query> => Optional(QueryOn(TargetTags)),
    }
}

table! {
    /// An entry of an effect's `executions`.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct ExecutionUse {
        /// The script in `[executions]`.
        pub name: Name [Required] => Reference(DefinitionKind::Execution),
        /// Modifiers that only this execution's reads see.
        pub scoped: Vec<(Side, Modifier)> => List(ScopedModifier),
        /// Tags that join the source tags while it runs.
        pub tags: Vec<Tag> => TAGS,
    }
}

words! {
    /// The source or the target of a spec.
    #[derive(Default)]
    Side { Source = "source", #[default] Target = "target" }
}

table! {
    /// The rules by which repeated applications of an effect stack.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Stacking {
        /// Whether a target has one stack, or one for each source.
        pub by: Side = Side::Target => word(),
        /// The most stacks, at least 1.
        pub limit: Option<u16> => StackLimit,
        /// What another stack does to the expiry.
        pub duration: StackDuration = StackDuration::Reset => word(),
        /// What another stack does to the period.
        pub period: StackPeriod = StackPeriod::Reset => word(),
        /// What happens when the time runs out.
        pub expiry: StackExpiry = StackExpiry::Clear => word(),
        /// What an application at the limit does.
        pub at_limit: AtLimit = AtLimit::Refresh => word(),
        /// Effects applied by an application at the limit.
        pub overflow: Vec<Name> => EFFECTS,
        /// Whether magnitudes grow with the count.
        pub scale: bool = true => Boolean,
        /// Which spec a restack leaves.
        pub keep: StackKeep => word(),
        /// The cues that each restack fires, with the count as their magnitude.
        pub cues: Vec<Tag> => TAGS,
    }
}

impl Default for Stacking {
    fn default() -> Self {
        Self::blank()
    }
}

words! {
    /// What a restack does to the expiry.
    StackDuration { Reset = "reset", Extend = "extend", Keep = "keep", Longest = "longest" }
}

words! {
    /// What a restack does to the period.
    StackPeriod { Reset = "reset", Keep = "keep" }
}

words! {
    /// What expiry does to a stack.
    StackExpiry { Clear = "clear", RemoveOne = "remove_one", Refresh = "refresh" }
}

words! {
    /// What an application to a full stack does.
    AtLimit { Refresh = "refresh", Deny = "deny", Clear = "clear" }
}

words! {
    /// Which spec a restack leaves.
    #[derive(Default)]
    #[non_exhaustive]
    StackKeep { #[default] Newest = "newest", Oldest = "oldest", HighestLevel = "highest_level" }
}
