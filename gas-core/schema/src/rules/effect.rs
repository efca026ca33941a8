//! Effects, their modifiers and their stacking.

use crate::{AbilityGrant, AttributeName, Formula, Name, Net, Query, Tag, word::words};

/// `[effects.Name]`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effect {
    /// Its name.
    pub name: Name,
    /// How long it lasts.
    pub duration: Lifetime,
    /// `period`, with the fields that need one.
    pub period: Option<Period>,
    /// What it does to attributes.
    pub modifiers: Vec<Modifier>,
    /// The scripts that it runs when it executes.
    pub executions: Vec<ExecutionUse>,
    /// What it is.
    pub tags: Vec<Tag>,
    /// What its target holds while it is on.
    pub grants: Vec<Tag>,
    /// What it shows (CUE-1).
    pub cues: Vec<Tag>,
    /// What the target must match at application.
    pub require: Option<Query>,
    /// What the target must match for it to be on.
    pub ongoing: Option<Query>,
    /// What removes it, and refuses it.
    pub remove_when: Option<Query>,
    /// The labels of effects that applying it removes.
    pub removes: Option<Query>,
    /// The labels of effects that it refuses while on.
    pub immunity: Option<Query>,
    /// The tags of abilities that it blocks while on.
    pub blocks: Option<Query>,
    /// Zero refuses it.
    pub condition: Option<Formula>,
    /// The chance that it applies.
    pub chance: Option<Formula>,
    /// Whether clients predict it.
    pub net: Net,
    /// Effects queued by applying it.
    pub on_apply: Vec<Name>,
    /// Effects queued when its time runs out.
    pub on_expire: Vec<Name>,
    /// Effects queued when it is removed otherwise.
    pub on_remove: Vec<Name>,
    /// Abilities granted while it is on.
    pub abilities: Vec<AbilityGrant>,
    /// How applications join.
    pub stacking: Option<Stacking>,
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

/// How a lasting effect ticks.
#[derive(Clone, Debug, PartialEq)]
pub struct Period {
    /// `period`
    pub seconds: Formula,
    /// Whether it executes at once too (TICK-1).
    pub execute_on_apply: bool,
    /// What being switched on does (TICK-2).
    pub on_resume: OnResume,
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

/// One change to one attribute.
#[derive(Clone, Debug, PartialEq)]
pub struct Modifier {
    /// What it changes.
    pub attribute: AttributeName,
    /// How.
    pub operation: Operation,
    /// By how much.
    pub magnitude: Formula,
    /// From 0 to 9 (AGG-2).
    pub channel: u8,
    /// What the source tags must match (AGG-6).
    pub source_tags: Option<Query>,
    /// What the target tags must match.
    pub target_tags: Option<Query>,
}

/// An entry of an effect's `executions`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExecutionUse {
    /// The script in `[executions]`.
    pub name: Name,
    /// Modifiers that only its reads see (SPEC-4).
    pub scoped: Vec<(Side, Modifier)>,
    /// Tags that join the source tags while it runs.
    pub tags: Vec<Tag>,
}

words! {
    /// One end of a spec.
    #[derive(Default)]
    Side { Source = "source", #[default] Target = "target" }
}

/// An effect's `stacking`.
#[derive(Clone, Debug, PartialEq)]
pub struct Stacking {
    /// Whether there is one stack on a target, or one for each source (STACK-1).
    pub by: Side,
    /// The most stacks, at least 1.
    pub limit: Option<u16>,
    /// What a restack does to the expiry (STACK-3).
    pub duration: StackDuration,
    /// What a restack does to the period.
    pub period: StackPeriod,
    /// What expiry does (STACK-5).
    pub expiry: StackExpiry,
    /// What an application at the limit does (STACK-4).
    pub at_limit: AtLimit,
    /// Effects queued by an application at the limit.
    pub overflow: Vec<Name>,
    /// Whether magnitudes grow with the count (STACK-2).
    pub scale: bool,
}

impl Default for Stacking {
    fn default() -> Self {
        Self {
            by: Side::Target,
            limit: None,
            duration: StackDuration::Reset,
            period: StackPeriod::Reset,
            expiry: StackExpiry::Clear,
            at_limit: AtLimit::Refresh,
            overflow: Vec::new(),
            scale: true,
        }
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
