//! Lists the terms and statements that only some places allow, and what each place allows.

use crate::visit::FieldKind;
use crate::word::words;
use crate::{Given, Word};

words! {
    /// A term or statement that not every place allows. Its word is how error messages name it.
    Need {
        Level = "`level`", Stacks = "`stacks`", Magnitude = "`magnitude`", Elapsed = "`elapsed`", Value = "`value`",
        Old = "`old`", New = "`new`", Caller = "`caller`", Spec = "`has(spec, ...)`", Snapshot = "`snapshot`",
        Random = "`random`", Effects = "`stacks(...)` or `remaining(...)`", Before = "`before`",
        Owner = "`source`, `target` or an attribute with no actor", Native = "`native`", Near = "`~=`",
        Actor = "an actor's name", Probe = "a term of `expect`", Write = "an assignment or `absorb`",
        Output = "`output` or `add_tag`",
        From = "`from`",
        TargetLoop = "`for target`",
        CommitCost = "`commit_cost`",
        CommitCooldown = "`commit_cooldown`", Commit = "`commit`", Wait = "a wait",
        Ability = "`activate`, `cancel`, `repeat`, `while`, `hold`, `launch` or `play`", Now = "`now`", Running = "`running`",
        HeldFor = "`held_for`",
    }
}

impl Need {
    pub fn of(given: Given) -> Self {
        match given {
            Given::Level => Self::Level,
            Given::Stacks => Self::Stacks,
            Given::Magnitude => Self::Magnitude,
            Given::Elapsed => Self::Elapsed,
            Given::Value => Self::Value,
            Given::Old => Self::Old,
            Given::New => Self::New,
        }
    }

    /// The help text that says where this term or statement is allowed.
    pub fn help(self) -> &'static str {
        match self {
            Self::Level | Self::Caller => "it is for effects, executions, execute hooks and abilities",
            Self::Stacks => "it is for modifiers and executions; `stacks(target, Effect)` counts an actor's",
            Self::Magnitude => "it is for execute hooks and abilities",
            Self::Elapsed => "it is for abilities; to wait for a time, use `wait` or `time`",
            Self::Value => "it is for `pre_change` and `pre_base_change`",
            Self::Old | Self::New => "it is for `post_change` and `post_base_change`",
            Self::Spec => "it is for effects, executions and execute hooks",
            Self::Snapshot => "it is for effects and executions",
            Self::Random => "this is computed again and again, and must give the same answer each time",
            Self::Effects => "this is computed again only when attributes or tags change; test a granted tag",
            Self::Before => "it is for invariants, and does not nest",
            Self::Owner => "name the actor, as in `goblin.Health`",
            Self::Native => "a native callback is for rules, and cannot call another",
            Self::Near | Self::Actor | Self::Probe => "it is for `expect`, `until` and `measure`",
            Self::Write => "only hooks write attributes; use `output` in an execution, or `apply` an effect",
            Self::Output => "it is for executions",
            Self::Now | Self::Running => "it is for invariants, `[check] when` and steps",
            Self::HeldFor => "it is for invariants",
            Self::From => "it is for `post_execute` and executions, which have a spec with a source",
            Self::TargetLoop => "it is for an ability's own script, and does not nest",
            Self::Commit | Self::CommitCost | Self::CommitCooldown | Self::Ability | Self::Wait => {
                "it is for an ability's own script"
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Needs(u32);

impl Needs {
    pub fn with(self, needs: &[Need]) -> Self {
        Self(needs.iter().fold(self.0, |bits, &need| bits | 1 << need as u32))
    }

    pub fn without(self, needs: &[Need]) -> Self {
        Self(self.0 & !Self::default().with(needs).0)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, need: Need) -> bool {
        self.0 & 1 << need as u32 != 0
    }

    pub fn each(self) -> impl Iterator<Item = Need> {
        Need::ALL.iter().copied().filter(move |&need| self.has(need))
    }
}

/// What one place allows in a formula or script, and that place's name for messages.
#[derive(Clone, Copy)]
pub(super) struct Site {
    pub allows: Needs,
    /// The words that complete the message "... is not allowed in".
    pub description: &'static str,
}

impl Site {
    pub fn of(place: FieldKind) -> Self {
        use Need::*;
        let anywhere = Needs::default().with(&[Owner, Native]);
        let once = anywhere.with(&[Random, Effects]);
        let spec = [Level, Caller, Spec];
        let condition = anywhere.with(&[Level, Caller, Magnitude, Elapsed, Effects]);
        let (description, allows) = match place {
            FieldKind::Definition => ("rules", anywhere.with(Need::ALL).without(&[Near, Actor, Probe])),
            FieldKind::Bound => ("a bound", anywhere),
            FieldKind::PreChange => ("`pre_change`", anywhere.with(&[Value])),
            FieldKind::PreBaseChange => ("`pre_base_change`", once.with(&[Value])),
            FieldKind::PreExecute => ("`pre_execute` or `pre_execute_magnitude`", once.with(&spec).with(&[Magnitude])),
            FieldKind::PostChange => ("`post_change` or `post_base_change`", once.with(&[Old, New, Write])),
            FieldKind::PostExecute => ("`post_execute`", once.with(&spec).with(&[Magnitude, Write, From])),
            FieldKind::Duration | FieldKind::Application => {
                ("an effect's `duration`, `period`, `condition` or `chance`", once.with(&spec).with(&[Snapshot]))
            }
            FieldKind::LastingModifier => ("a lasting modifier", anywhere.with(&spec).with(&[Snapshot, Stacks])),
            FieldKind::Rate => ("an effect's `rate`", anywhere.with(&spec).with(&[Snapshot, Stacks])),
            FieldKind::Modifier => ("a modifier", once.with(&spec).with(&[Snapshot, Stacks])),
            FieldKind::Execution => ("an execution", once.with(&spec).with(&[Snapshot, Stacks, Output, From])),
            FieldKind::Condition => ("an ability's `condition` or `callers`", condition),
            FieldKind::Ability => {
                ("an ability", condition.with(&[Random, Commit, CommitCost, CommitCooldown, Wait, Ability, TargetLoop]))
            }
            FieldKind::Invariant => ("an invariant", anywhere.with(&[Effects, Before, Now, Running, HeldFor])),
            FieldKind::HostCondition => ("`[check] when`", anywhere.with(&[Effects, Now, Running])),
        };
        Self { allows, description }
    }

    pub fn step() -> Self {
        let allows = Needs::default().with(&[Need::Effects, Need::Near, Need::Actor, Need::Probe, Need::Now]);
        Self { allows, description: "a step" }
    }

    /// Returns this site with `needs` forbidden and with a new description.
    pub fn narrowed(self, description: &'static str, needs: &[Need]) -> Self {
        Self { allows: self.allows.without(needs), description }
    }
}
