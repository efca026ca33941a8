//! Attribute sets and level tables.

use crate::format::data::DataFormat;
use crate::format::scalars::{Boolean, FormulaIn, Number, ScriptIn, word};
use crate::format::{collections::Optional, table};
use crate::visit::FieldKind;
use crate::{AttributeName, Data, Formula, Name, Script, word::words};

/// A named group of attributes, from `[attributes.Set]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AttributeSet {
    /// Its name.
    pub name: Name,
    /// Its attributes.
    pub attributes: Vec<Attribute>,
}

table! {
    /// One attribute's starting value, bounds and hooks. An empty script means that the hook is not set.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Attribute {
        /// Its name within the set.
        pub name: Name,
        /// The base value that it starts with.
        pub base: f32 => Number,
        /// Whether it is a meta attribute, emptied after each `post_execute`.
        pub meta: bool => Boolean,
        /// Whether level tables skip it after spawning.
        pub initial_only: bool => Boolean,
        /// The lower bound of the base and the current value.
        pub min: Option<Formula> => Optional(FormulaIn(FieldKind::Bound)),
        /// The upper bound of the base and the current value.
        pub max: Option<Formula> => Optional(FormulaIn(FieldKind::Bound)),
        /// Which of several overrides wins.
        pub overrides: Overrides => word(),
        /// Whether all reductions count, or only the strongest.
        pub reductions: Reductions => word(),
        /// A formula of `value`, which replaces the aggregated value.
        pub pre_change: Option<Formula> => Optional(FormulaIn(FieldKind::PreChange)),
        /// A formula of `value`, which replaces a base being written.
        pub pre_base_change: Option<Formula> => Optional(FormulaIn(FieldKind::PreBaseChange)),
        /// A formula with the spec and `magnitude`, which replaces the magnitude of a modifier being executed.
        pub pre_execute_magnitude: Option<Formula> => Optional(FormulaIn(FieldKind::PreExecute)),
        /// A formula with the spec and `magnitude`. Zero vetoes the modifier.
        pub pre_execute: Option<Formula> => Optional(FormulaIn(FieldKind::PreExecute)),
        /// A script with `old` and `new`, run when the current value changes.
        pub post_change: Script => ScriptIn(FieldKind::PostChange),
        /// A script with `old` and `new`, run after the base is written.
        pub post_base_change: Script => ScriptIn(FieldKind::PostChange),
        /// A script with the spec and `magnitude`, run after a modifier is executed.
        pub post_execute: Script => ScriptIn(FieldKind::PostExecute),
        /// Which clients are told its values.
        pub replicate: Replicate => word(),
        /// The game's own values, such as an icon or a text, which no rule reads.
        pub data: Data => DataFormat,
    }
}

words! {
    /// Which of a channel's overrides wins.
    #[derive(Default)]
    Overrides { #[default] Oldest = "oldest", Newest = "newest" }
}

words! {
    /// Which clients are told an attribute's values (NET-13).
    #[derive(Default)]
    #[non_exhaustive]
    Replicate { #[default] All = "all", Owner = "owner", None = "none" }
}

words! {
    /// Which of a channel's reductions count.
    #[derive(Default)]
    Reductions { #[default] All = "all", Strongest = "strongest" }
}

/// A level table, which holds attribute values for each level, from `[levels.Group]`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LevelGroup {
    /// Its name.
    pub name: Name,
    /// One row for each listed attribute, with one or more values from level 1 up.
    pub rows: Vec<(AttributeName, Vec<f32>)>,
    /// Whether a name that differs only in case also means this group (KIT-7).
    pub ignore_case: bool,
}
