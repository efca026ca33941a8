//! A rule file as data. Lists keep the order in which they were written, included files first.

mod ability;
mod attribute;
mod check;
mod data;
mod effect;
mod kit;

pub use ability::*;
pub use attribute::*;
pub use check::*;
pub use data::{Data, DataValue};
pub use effect::*;
pub use kit::*;

use crate::format::attribute::{AttributeSetFormat, LevelGroupFormat};
use crate::format::collections::{Definitions, List, Map, Row, TAGS, definitions};
use crate::format::scalars::{Boolean, FormulaIn, FreeName, Point, ScriptIn, Whole, word};
use crate::format::tables::{inline, section};
use crate::format::{Table, table};
use crate::limits::{MAX_BUDGET, MAX_OF_A_KIND};
use crate::{Formula, Name, Native, Script, Tag, word::words};
use crate::{document::Value, redirects::RedirectsFormat, visit::FieldKind};

table! {
    /// All the rules of a game, with includes and imports read in and redirected tags renamed. Not yet checked.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct RuleSet {
        /// The declared tags, with imported ones. Once any are declared, every other tag is an error.
        pub tags: Vec<Tag> => TAGS,
        /// Old names of tags, each with its new name.
        pub redirects: Vec<(Tag, Tag)> => RedirectsFormat,
        /// Limits, and what clients predict.
        pub settings: Settings => section(),
        /// Named formulas, used as `Name()`.
        pub formulas: Vec<(Name, Formula)> => formulas(FieldKind::Definition),
        /// Curves, used as `curve(Name, x)`.
        pub curves: Vec<Curve> => Definitions { format: inline(), is_part: holds_curves },
        /// Attribute sets. An attribute is its base, or a table.
        pub attribute_sets as "attributes": Vec<AttributeSet> => definitions(AttributeSetFormat),
        /// Level tables by group: `"Set.Name" = [level 1, level 2, ...]`.
        pub levels: Vec<LevelGroup> => definitions(LevelGroupFormat),
        /// Scripts that effects run, which change attributes with `output()`.
        pub executions: Vec<(Name, Script)> => Map::defining(FreeName, ScriptIn(FieldKind::Execution), || Some(Vec::new())),
        /// Effects, by name.
        pub effects: Vec<Effect> => definitions(section()),
        /// Abilities, by name.
        pub abilities: Vec<Ability> => definitions(section()),
        /// Ability sets: attribute sets, effects and abilities that are given and taken back together.
        pub ability_sets: Vec<AbilitySet> => definitions(section()),
        /// Archetypes that actors are spawned from.
        pub archetypes as "actors": Vec<Archetype> => definitions(section()),
        /// Features, which give ability sets to archetypes while active.
        pub features: Vec<Feature> => definitions(section()),
        /// Game modes: a default archetype and features.
        pub experiences: Vec<Experience> => definitions(section()),
        /// Formulas that must be non-zero on every actor after every step.
        pub invariants: Vec<(Name, Formula)> => formulas(FieldKind::Invariant),
        /// What `gas check` may do.
        pub check: CheckScope => section(),
        /// The definitions that an import could not finish, such as "effects.Burn", each with the reason.
        pub incomplete: Vec<(Name, Name)> => Map::dotted(FreeName, FreeName),
        /// The callbacks that `native(Name)` means. The host supplies them; no file holds them.
        pub natives: Vec<Native>,
    }
}

const fn formulas(place: FieldKind) -> Map<FreeName, FormulaIn> {
    Map::defining(FreeName, FormulaIn(place), || Some(Formula::from(0.0)))
}

fn holds_curves(value: &Value) -> bool {
    value.entries().iter().all(|(_, value)| value.is_table())
}

const PER_ACTOR: Whole<u32> = Whole(1..=MAX_OF_A_KIND as u32);

table! {
    /// The limits for each actor and the network options, from `[settings]`.
    #[derive(Clone, Debug, PartialEq)]
    #[non_exhaustive]
    pub struct Settings {
        /// How much rules may do to one actor in one step.
        pub budget: u32 = 1024 => Whole(1..=MAX_BUDGET),
        /// The most effects on an actor.
        pub max_effects: u32 = 256 => PER_ACTOR,
        /// The most abilities granted to an actor.
        pub max_grants: u32 = 256 => PER_ACTOR,
        /// The most abilities running on an actor.
        pub max_running: u32 = 64 => PER_ACTOR,
        /// The most specs that an actor has in flight.
        pub max_launched: u32 = 256 => PER_ACTOR,
        /// Whether clients also simulate actors with full replication.
        pub predict_targets: bool => Boolean,
        /// The events that a client may send.
        pub client_events: Vec<Tag> => TAGS,
        /// Whether an ability's tags join the source tags of its specs, as in Unreal.
        pub ability_tags: bool => Boolean,
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::blank()
    }
}

table! {
    /// A function given by points.
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Curve {
        /// Its name, which may have dots.
        pub name: Name,
        /// One or more points `[x, y]`, with `x` strictly rising.
        pub keys: Vec<(f32, f32)> [Required] => Row(List(Point)),
        /// What a curve gives between its keys.
        pub interpolation: Interpolation => word(),
        /// For a cubic curve, `[arriving, leaving]` for each key. If left out, they follow from the keys.
        pub slopes: Vec<(f32, f32)> => Row(List(Point)),
    }
}

words! {
    /// What a curve gives between keys.
    #[derive(Default)]
    Interpolation { #[default] Linear = "linear", Constant = "constant", Cubic = "cubic" }
}

words! {
    /// Whether a client predicts an effect or ability (NET-7).
    #[derive(Default)]
    Net { #[default] Predicted = "predicted", Server = "server" }
}
