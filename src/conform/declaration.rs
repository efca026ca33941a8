//! What an engine says of itself: what it has, and where it differs on purpose.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeSet, fmt};

/// The version of the protocol that this release speaks.
pub(super) const VERSION: u32 = 1;

/// What an engine has. Only that is generated and compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Declaration {
    /// The version of the protocol, which is 1.
    pub version: u32,
    /// It must have at least one lifetime and one operation.
    pub capabilities: BTreeSet<Capability>,
    /// Where it differs from the rules on purpose.
    #[serde(default)]
    pub dialect: Dialect,
}

impl Declaration {
    /// An engine that has these, and follows the rules exactly. Set `dialect` where it does not.
    pub fn new(capabilities: impl IntoIterator<Item = Capability>) -> Self {
        Self { version: VERSION, capabilities: capabilities.into_iter().collect(), dialect: Dialect::default() }
    }

    pub(super) fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    /// Why nothing could be tested with it, if that is so.
    pub(super) fn flaw(&self) -> Option<String> {
        let lacks = |group: &[Capability]| {
            let names: Vec<_> = group.iter().map(Capability::to_string).collect();
            (!group.iter().any(|it| self.has(*it))).then(|| format!("it must declare one of {}", names.join(", ")))
        };
        let version =
            (self.version != VERSION).then(|| format!("it speaks version {}, and not {VERSION}", self.version));
        let tolerance =
            (!(0.0..1.0).contains(&self.dialect.tolerance)).then(|| "its `tolerance` must be from 0 to 1".into());
        version.or(tolerance).or_else(|| lacks(&Capability::LIFETIMES)).or_else(|| lacks(&Capability::OPERATIONS))
    }
}

/// One thing that an engine can do, or can show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Capability {
    /// Effects that change the base, and are gone.
    Instant,
    /// Effects that last until they are removed.
    Infinite,
    /// Effects that expire, and the command `advance`.
    Duration,
    /// Lasting effects that change the base after each period, and the command `advance`.
    Periodic,
    /// Periodic effects that also execute when they are applied.
    ExecuteOnApply,
    /// The operation `add`.
    Add,
    /// The operation `multiply`.
    Multiply,
    /// The operation `divide`.
    Divide,
    /// The operation `compound`.
    Compound,
    /// The operation `add_final`.
    AddFinal,
    /// The operation `override`.
    Override,
    /// Modifiers in channels, each of which starts from the result of the one before.
    Channels,
    /// A `min` and a `max` that are numbers.
    Bounds,
    /// A bound that reads another attribute.
    DerivedBounds,
    /// Magnitudes that read the target's other attributes. In a lasting modifier they stay up to date.
    Derived,
    /// Magnitudes that read attributes as they were at the application.
    Snapshots,
    /// Magnitudes that read the source's attributes, as `derived` and `snapshots` allow.
    SourceAttributes,
    /// Magnitudes that read the application's level.
    Levels,
    /// Magnitudes that read a value that comes with the application.
    CallerValues,
    /// Magnitudes that read a curve.
    Curves,
    /// One stack of an effect on each target.
    StackByTarget,
    /// One stack of an effect for each source.
    StackBySource,
    /// A stack's `limit`.
    StackLimit,
    /// An application at the limit is refused.
    StackDenyAtLimit,
    /// An application at the limit removes the stack.
    StackClearAtLimit,
    /// A restack restarts the duration.
    StackDurationReset,
    /// A restack adds the duration.
    StackDurationExtend,
    /// A restack leaves the duration.
    StackDurationKeep,
    /// A restack keeps the longer of the two durations.
    StackDurationLongest,
    /// A restack restarts the period.
    StackPeriodReset,
    /// A restack leaves the period.
    StackPeriodKeep,
    /// When a stack's time runs out, one goes and the duration restarts.
    StackExpiryRemoveOne,
    /// When a stack's time runs out, the duration restarts.
    StackExpiryRefresh,
    /// Stacks whose magnitudes do not grow with the count.
    StackUnscaled,
    /// The command `remove` with a number of stacks.
    RemoveStacks,
    /// Effects that need tags on their target to be applied.
    Require,
    /// Effects that are switched off while their target fails a query.
    Ongoing,
    /// Effects that are removed when their target matches a query.
    RemoveWhen,
    /// Effects that remove others when they are applied.
    Removes,
    /// Effects that make their target refuse others.
    Immunity,
    /// A query for `A` matches the tag `A.B`.
    TagParents,
    /// The command `tag`.
    LooseTags,
    /// Effects that apply others: `on_apply`, `on_expire`, `on_remove` and a stack's `overflow`.
    ChainedEffects,
    /// The command `set_base`.
    SetBase,
    /// Abilities with a cost, a cooldown and a script, and the command `activate`.
    Abilities,
    /// The engine has its own code for all that is `custom` in your rules, and finds it by name.
    CustomCode,
    /// It shows each attribute's base.
    Bases,
    /// It shows each effect's count of stacks.
    Stacks,
    /// It shows each actor's tags.
    Tags,
    /// It says when an application or an activation is refused.
    Refusals,
}

impl Capability {
    pub(super) const LIFETIMES: [Self; 3] = [Self::Instant, Self::Infinite, Self::Duration];
    pub(super) const OPERATIONS: [Self; 6] =
        [Self::Add, Self::Multiply, Self::Divide, Self::Compound, Self::AddFinal, Self::Override];
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Where an engine differs from the rules on purpose. The oracle is never switched: each setting is written into the
/// rules that the oracle plays, or keeps something out of the cases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Dialect {
    /// Each base and current value is cut toward zero to a whole number when it is written.
    pub whole_numbers: bool,
    /// Which of several overrides wins.
    pub override_winner: OverrideWinner,
    /// An override's magnitude is multiplied by the count of stacks.
    pub override_scales_with_stacks: bool,
    /// Lasting multipliers and divisors multiply each other, so two of 1.5 give 2.25 and not 2.
    pub percentages_compound: bool,
    /// Bounds limit only the current value, and let the base pass them.
    pub bounds_leave_base: bool,
    /// Time moves in frames. Each `advance` is then 0.125 s, which is exact in binary, and no timer falls inside one.
    pub frames: bool,
    /// A tick that falls on its effect's expiry does not fire.
    pub expires_before_last_tick: bool,
    /// Timers of one instant fire in an order of the engine's own, so cases have only one effect's at a time.
    pub own_timer_order: bool,
    /// How far a value may be from the oracle's, as a share of it, or of 1 if that is more.
    pub tolerance: f32,
}

impl Default for Dialect {
    fn default() -> Self {
        Self {
            whole_numbers: false,
            override_winner: OverrideWinner::Oldest,
            override_scales_with_stacks: false,
            percentages_compound: false,
            bounds_leave_base: false,
            frames: false,
            expires_before_last_tick: false,
            own_timer_order: false,
            tolerance: 1e-4,
        }
    }
}

/// Which of several overrides wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OverrideWinner {
    /// The first that was applied.
    Oldest,
    /// The last that was applied.
    Newest,
    /// Some other, so no case has two on one attribute.
    Unspecified,
}
