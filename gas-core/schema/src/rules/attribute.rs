//! Attribute sets and level tables.

use crate::{AttributeName, Formula, Name, Script, word::words};

/// `[attributes.Set]`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AttributeSet {
    /// Its name.
    pub name: Name,
    /// Its attributes.
    pub attributes: Vec<Attribute>,
}

/// One attribute. An empty script is an unfilled hook.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attribute {
    /// Its name within the set.
    pub name: Name,
    /// The base that attaching stores.
    pub base: f32,
    /// Emptied after each execution (ATTR-7).
    pub meta: bool,
    /// Skipped by level tables after spawning (KIT-5).
    pub initial_only: bool,
    /// The lower bound of base and current value.
    pub min: Option<Formula>,
    /// The upper bound.
    pub max: Option<Formula>,
    /// Which override wins (AGG-3).
    pub overrides: Overrides,
    /// Which reductions count (AGG-5).
    pub reductions: Reductions,
    /// Replaces the aggregated value (ATTR-1).
    pub pre_change: Option<Formula>,
    /// Replaces a base being written (ATTR-4).
    pub pre_base_change: Option<Formula>,
    /// Zero vetoes an executed modifier (ATTR-5).
    pub pre_execute: Option<Formula>,
    /// Runs when the current value is reported (ATTR-3).
    pub post_change: Script,
    /// Runs after the base is written.
    pub post_base_change: Script,
    /// Runs after a modifier is executed.
    pub post_execute: Script,
}

words! {
    /// Which of a channel's overrides wins.
    #[derive(Default)]
    Overrides { #[default] Oldest = "oldest", Newest = "newest" }
}

words! {
    /// Which of a channel's reductions count.
    #[derive(Default)]
    Reductions { #[default] All = "all", Strongest = "strongest" }
}

/// `[levels.Group]`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LevelGroup {
    /// Its name.
    pub name: Name,
    /// For each attribute, at most once, one or more values from level 1 up.
    pub rows: Vec<(AttributeName, Vec<f32>)>,
}
