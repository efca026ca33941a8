//! Abilities and their grants.

use crate::{Formula, Name, Net, Query, Script, Tag, word::words};

/// `[abilities.Name]`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ability {
    /// Its name.
    pub name: Name,
    /// What it is.
    pub tags: Vec<Tag>,
    /// What its owner holds while it runs.
    pub grants: Vec<Tag>,
    /// What the owner must match to activate it.
    pub require: Option<Query>,
    /// What cancels it, and refuses it.
    pub cancel_when: Option<Query>,
    /// What activates it on becoming true.
    pub on_tags: Option<Query>,
    /// The tags of abilities that activating it cancels.
    pub cancels: Option<Query>,
    /// The tags of abilities that it blocks while it runs.
    pub blocks: Option<Query>,
    /// Zero refuses it.
    pub condition: Option<Formula>,
    /// The effect that `commit` pays with.
    pub cost: Option<Name>,
    /// The effect whose granted tags refuse it.
    pub cooldown: Option<Name>,
    /// Effects queued when it ends normally.
    pub on_end: Vec<Name>,
    /// Effects queued when it is cancelled.
    pub on_cancel: Vec<Name>,
    /// The event that activates it.
    pub on_event: Option<Tag>,
    /// The effects that events apply while it runs (ABIL-7).
    pub containers: Vec<(Tag, Vec<Name>)>,
    /// What starts it.
    pub activation: Activation,
    /// What activating it while it runs does.
    pub instances: Instances,
    /// How it excludes others.
    pub group: Group,
    /// Whether clients predict it.
    pub net: Net,
    /// What it does.
    pub script: Script,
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

/// An entry of the `abilities` of an effect or ability set.
#[derive(Clone, Debug, PartialEq)]
pub struct AbilityGrant {
    /// The ability.
    pub name: Name,
    /// Its level; 1 if left out.
    pub level: f32,
    /// The input that presses it.
    pub input: Option<Tag>,
}
