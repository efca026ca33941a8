//! Syntax trees of scripts.

use crate::{AttributeName, Formula, Name, Operation, Selector, Side, Span, Tag, Who, word::words};

/// A block of statements.
pub type Script = Vec<Statement>;

/// A statement, and where it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    /// What it does.
    pub action: Action,
    /// Where it was written.
    pub span: Span,
}

impl From<Action> for Statement {
    fn from(action: Action) -> Self {
        Self { action, span: Span::default() }
    }
}

words! {
    /// How an assignment combines with the old value. `*=` and `/=` are for variables only.
    Assignment { Set = "=", Add = "+=", Subtract = "-=", Multiply = "*=", Divide = "/=" }
}

/// What a statement does.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// `let x = F`
    Let(Name, Formula),
    /// `if F { ... } else { ... }`
    If(Formula, Script, Script),
    /// `stop`
    Stop,
    /// `X = F`, `X += F` and so on, where `X` is an attribute or a variable (NUM-7).
    Assign(AttributeName, Assignment, Formula),
    /// `let x = absorb(X, F)`; the variable may be left out.
    Absorb(Option<Name>, AttributeName, Formula),
    /// `output(X, OP, F)`
    Output(AttributeName, Operation, Formula),
    /// `apply(Effect, who, ...)`
    Apply(Name, Who, Vec<Argument>),
    /// `remove(selector, who, ...)`
    Remove(Selector, Who, Vec<(RemoveCount, Formula)>),
    /// `shift(selector, who, seconds)`
    Shift(Selector, Who, Formula),
    /// `event(Tag, who, F, ...)`. Its arguments have no level.
    Event(Tag, Who, Option<Formula>, Vec<Argument>),
    /// `notify(Name, F)`; the value is 0 if left out.
    Notify(Name, Formula),
    /// `cue(Tag)`
    Cue(Tag),
    /// `commit`
    Commit,
    /// `activate(Ability)`
    Activate(Name),
    /// `repeat N { ... }`
    Repeat(Formula, Script),
    /// `hold(Effect, who, ...)`; `who` is `source` if left out.
    Hold(Name, Who, Vec<Argument>),
    /// `launch(Effect, ...)`
    Launch(Name, Vec<Argument>),
    /// `play(Montage, seconds)`
    Play(Name, Formula),
    /// `let x = wait_any(...)`, with one or more waits. `wait(F)` and the other `wait_*` have one and no variable.
    Wait(Option<Name>, Vec<Wait>),
    /// `native(Name)`
    Native(Name),
    /// `commit_cost`, `commit_cooldown`
    CommitOnly(CommitPart),
    /// `cancel`
    Cancel,
    /// `while F { ... }`
    While(Formula, Script),
    /// `for target { ... }`
    ForTarget(Script),
    /// `add_tag(Tag)`
    AddTag(Tag),
}

words! {
    /// One half of a `commit`.
    #[non_exhaustive]
    CommitPart { Cost = "commit_cost", Cooldown = "commit_cooldown" }
}

/// An optional argument of `apply`, `hold`, `launch` or `event`. Each level and name appears at most once.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    /// `level = F`
    Level(Formula),
    /// `Name = F`
    Caller(Name, Formula),
    /// `+Tag`
    Tag(Tag),
    /// `from = source`, `from = target`. Only `apply` has it.
    From(Side),
}

words! {
    /// An optional argument of `remove`: how many effects, or how many stacks of each. Each appears at most once.
    RemoveCount { Limit = "limit", Stacks = "stacks" }
}

/// Something that an ability waits for.
#[derive(Clone, Debug, PartialEq)]
pub enum Wait {
    /// `montage`, `wait_montage`
    Montage,
    /// `time(F)`, `wait(F)`
    Time(Formula),
    /// `event(Tag)`, `wait_event(Tag)`
    Event(Tag),
    /// `press`, `wait_press`
    Press,
    /// `release`, `wait_release`
    Release,
    /// `until(F)`, `wait_until(F)`
    Until(Formula),
    /// `event(=Tag)`, `wait_event(=Tag)`
    ExactEvent(Tag),
}
