//! A rule file as data. Lists keep the order in which they were written, included files first.

mod ability;
mod attribute;
mod check;
mod effect;
mod kit;

pub use ability::*;
pub use attribute::*;
pub use check::*;
pub use effect::*;
pub use kit::*;

use crate::{Formula, Name, Native, Script, Tag, word::words};

/// All the rules of a game, with includes and imports read in and redirected tags renamed. Not yet checked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RuleSet {
    /// `tags`, and imported ones. While empty, use declares.
    pub tags: Vec<Tag>,
    /// `[redirects]`, and imported ones: old name, then new.
    pub redirects: Vec<(Tag, Tag)>,
    /// `[settings]`
    pub settings: Settings,
    /// `[formulas]`
    pub formulas: Vec<(Name, Formula)>,
    /// `[curves]`
    pub curves: Vec<Curve>,
    /// `[levels]`
    pub levels: Vec<LevelGroup>,
    /// `[attributes]`
    pub attribute_sets: Vec<AttributeSet>,
    /// `[executions]`
    pub executions: Vec<(Name, Script)>,
    /// `[effects]`
    pub effects: Vec<Effect>,
    /// `[abilities]`
    pub abilities: Vec<Ability>,
    /// `[ability_sets]`
    pub ability_sets: Vec<AbilitySet>,
    /// `[actors]`
    pub archetypes: Vec<Archetype>,
    /// `[features]`
    pub features: Vec<Feature>,
    /// `[experiences]`
    pub experiences: Vec<Experience>,
    /// `[invariants]`
    pub invariants: Vec<(Name, Formula)>,
    /// `[check]`
    pub check: CheckScope,
    /// The callbacks that `native(Name)` means. The host supplies them; no file holds them.
    pub natives: Vec<Native>,
}

/// `[settings]`
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Each actor's budget for a step (STEP-3).
    pub budget: u32,
    /// The most effects on an actor (STEP-5).
    pub max_effects: u32,
    /// The most grants on an actor.
    pub max_grants: u32,
    /// The most running abilities on an actor.
    pub max_running: u32,
    /// The most launched specs of an actor.
    pub max_launched: u32,
    /// Whether a view simulates `full` actors (NET-7).
    pub predict_targets: bool,
    /// The events that a client may send (NET-10).
    pub client_events: Vec<Tag>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            budget: 1024,
            max_effects: 256,
            max_grants: 256,
            max_running: 64,
            max_launched: 256,
            predict_targets: false,
            client_events: Vec::new(),
        }
    }
}

/// A function given by points.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve {
    /// Its name, which may have dots.
    pub name: Name,
    /// One or more `(x, y)`, with `x` strictly rising.
    pub keys: Vec<(f32, f32)>,
    /// What it gives from one key up to the next.
    pub interpolation: Interpolation,
}

words! {
    /// What a curve gives between keys.
    #[derive(Default)]
    Interpolation { #[default] Linear = "linear", Constant = "constant" }
}

words! {
    /// Whether a client predicts an effect or ability (NET-7).
    #[derive(Default)]
    Net { #[default] Predicted = "predicted", Server = "server" }
}
