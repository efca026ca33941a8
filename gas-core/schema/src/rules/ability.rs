//! Abilities and their grants.

use crate::format::collections::{EFFECTS, Map, Optional, TAGS};
use crate::format::scalars::{ATag, EffectWith, FormulaIn, Level, QueryOn, Reference, ScriptIn, word};
use crate::format::table;
use crate::visit::{DefinitionKind, Place, QuerySubject::*};
use crate::{Formula, Name, Net, Query, Script, Tag, word::words};

table! {
    /// `[abilities.Name]`
    #[derive(Clone, Debug, Default, PartialEq)]
    pub struct Ability {
        /// Its name.
        pub name: Name,
        /// What it is.
        pub tags: Vec<Tag> => TAGS,
        /// Tags that the owner holds while it runs.
        pub grants: Vec<Tag> => TAGS,
        /// A query that the owner must match to activate it.
        pub require: Option<Query> => Optional(QueryOn(Actor)),
        /// A query on the owner that cancels it, and refuses it.
        pub cancel_when: Option<Query> => Optional(QueryOn(Actor)),
        /// A query on the owner that activates it on becoming true.
        pub on_tags: Option<Query> => Optional(QueryOn(Actor)),
        /// A query on the tags of abilities that activating it cancels.
        pub cancels: Option<Query> => Optional(QueryOn(AbilityTags)),
        /// A query on the tags of abilities that it blocks while it runs.
        pub blocks: Option<Query> => Optional(QueryOn(AbilityTags)),
        /// A formula that refuses it when zero.
        pub condition: Option<Formula> => Optional(FormulaIn(Place::Condition)),
        /// The effect that `commit` pays with.
        pub cost: Option<Name> => Optional(EffectWith("a modifier that adds a negative amount")),
        /// The effect that `commit` applies, and whose granted tags refuse it.
        pub cooldown: Option<Name> => Optional(EffectWith("a `duration` and a tag in `grants`")),
        /// Effects applied to the owner when it ends normally.
        pub on_end: Vec<Name> => EFFECTS,
        /// Effects applied to the owner when it is cancelled.
        pub on_cancel: Vec<Name> => EFFECTS,
        /// The tag of the event that activates it.
        pub on_event: Option<Tag> => Optional(ATag),
        /// For each event's tag, the effects applied to the event's targets while it runs.
        pub containers: Vec<(Tag, Vec<Name>)> => Map::dotted(ATag, EFFECTS),
        /// What starts it: a press, a held input, or being granted.
        pub activation: Activation => word(),
        /// What activating it while it runs does.
        pub instances: Instances => word(),
        /// How it excludes other abilities.
        pub group: Group => word(),
        /// Whether clients predict it.
        pub net: Net => word(),
        /// What it does.
        pub script: Script => ScriptIn(Place::Ability),
    }
}

words! {
    /// What starts an ability.
    #[derive(Default)]
    Activation { #[default] Input = "input", Held = "held", Granted = "granted" }
}

words! {
    /// What activating a running grant does.
    #[derive(Default)]
    Instances { #[default] One = "one", Retrigger = "retrigger", Many = "many" }
}

words! {
    /// How an ability excludes others.
    #[derive(Default)]
    Group { #[default] Independent = "independent", Replaceable = "replaceable", Blocking = "blocking" }
}

table! {
    /// An entry of the `abilities` of an effect or ability set.
    #[derive(Clone, Debug, PartialEq)]
    pub struct AbilityGrant {
        /// The ability.
        pub name: Name [Required] => Reference(DefinitionKind::Ability),
        /// Its level; 1 if left out.
        pub level: f32 = 1.0 => Level,
        /// The tag of the input that presses it.
        pub input: Option<Tag> => Optional(ATag),
    }
}
