//! Abilities and their grants.

use crate::format::collections::{EFFECTS, Map, Optional, TAGS};
use crate::format::data::DataFormat;
use crate::format::on_event::{FirstEvent, FurtherEvents};
use crate::format::scalars::{
    Boolean, CallerName, EffectWith, FormulaIn, Level, QueryOn, Reference, ScriptIn, TagFormat, word,
};
use crate::format::{Table, table};
use crate::visit::{DefinitionKind, FieldKind, QuerySubject::*};
use crate::{Data, Formula, Name, Net, Query, Script, Tag, word::words};

table! {
    /// An ability's tags, requirements, cost and script, from `[abilities.Name]`.
    #[derive(Clone, Debug, PartialEq)]
    pub struct Ability {
        /// Its name.
        pub name: Name,
        /// Tags that describe the ability, which `cancels` and `blocks` match.
        pub tags: Vec<Tag> => TAGS,
        /// Tags that the owner holds while it runs.
        pub grants: Vec<Tag> => TAGS,
        /// A query that the owner must match to activate it.
        pub require: Option<Query> => Optional(QueryOn(Actor)),
        /// While the owner matches this query, the ability is cancelled and cannot be activated.
        pub cancel_when: Option<Query> => Optional(QueryOn(Actor)),
        /// The ability activates when the owner starts to match this query.
        pub on_tags: Option<Query> => Optional(QueryOn(Actor)),
        /// Activating this ability cancels the abilities whose tags match this query.
        pub cancels: Option<Query> => Optional(QueryOn(AbilityTags)),
        /// While this ability runs, it blocks the abilities whose tags match this query.
        pub blocks: Option<Query> => Optional(QueryOn(AbilityTags)),
        /// Activation is refused when this formula is zero.
        pub condition: Option<Formula> => Optional(FormulaIn(FieldKind::Condition)),
        /// The effect that `commit` pays with.
        pub cost: Option<Name> => Optional(EffectWith("a modifier that adds a negative amount")),
        /// The effect that `commit` applies. Activation is refused while the owner holds a tag that it grants.
        pub cooldown: Option<Name> => Optional(EffectWith("a `duration` and a tag in `grants`")),
        /// Tags that its cooldown also grants, so that many abilities can share one cooldown effect.
        pub cooldown_tags: Vec<Tag> => TAGS,
        /// Caller values of its own, for its cost, its cooldown and its other specs.
        pub callers: Vec<(Name, Formula)> => Map::dotted(CallerName, FormulaIn(FieldKind::Condition)),
        /// Effects applied to the owner when it ends normally.
        pub on_end: Vec<Name> => EFFECTS,
        /// Effects applied to the owner when it is cancelled.
        pub on_cancel: Vec<Name> => EFFECTS,
        /// The tag of an event that activates it. Of a list, this is the first.
        pub on_event: Option<Tag> => FirstEvent,
        /// The tag of an event that activates it, or a list of such tags.
        pub on_further_events as "on_event": Vec<Tag> => FurtherEvents,
        /// For each event's tag, the effects applied to the event's targets while it runs.
        pub containers: Vec<(Tag, Vec<Name>)> => Map::dotted(TagFormat, EFFECTS),
        /// What starts it: a press, a held input, or being granted.
        pub activation: Activation => word(),
        /// What happens when the ability is activated while it is already running.
        pub instances: Instances => word(),
        /// How it excludes other abilities.
        pub group: Group => word(),
        /// Whether clients predict it.
        pub net: Net => word(),
        /// Whether other abilities, effects and the `cancel` command can cancel it.
        pub cancellable: bool = true => Boolean,
        /// Whether a client may start it.
        pub client_activates: bool = true => Boolean,
        /// Whether a client may cancel it.
        pub client_cancels: bool = true => Boolean,
        /// The script that runs when the ability is activated.
        pub script: Script => ScriptIn(FieldKind::Ability),
        /// The game's own values, such as an icon or a text, which no rule reads.
        pub data: Data => DataFormat,
    }
}

impl Default for Ability {
    fn default() -> Self {
        Self::blank()
    }
}

impl Ability {
    /// Every tag of `on_event`.
    pub fn trigger_events(&self) -> impl Iterator<Item = &Tag> {
        self.on_event.iter().chain(&self.on_further_events)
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
        /// The input tag that the ability is bound to.
        pub input: Option<Tag> => Optional(TagFormat),
    }
}
