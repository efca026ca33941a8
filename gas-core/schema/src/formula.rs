//! Syntax trees of formulas, queries and selectors.

use crate::{AttributeName, CueKind, Name, Span, Tag, word::words};

/// A test on a set of tags.
#[derive(Clone, Debug, PartialEq)]
pub enum Query {
    /// `A.B` matches if the tag or one of its children is held.
    Tag(Tag),
    /// `=A.B` matches only if this exact tag is held.
    Exact(Tag),
    /// `!q`
    Not(Box<Query>),
    /// `a & b & c`, with two or more operands.
    All(Vec<Query>),
    /// `a | b | c`, with two or more operands.
    Any(Vec<Query>),
}

/// Chooses among an actor's effects.
#[derive(Clone, Debug, PartialEq)]
pub enum Selector {
    /// The effects with this name.
    Effect(Name),
    /// The effects whose labels match the query (SPEC-2).
    Labels(Query),
}

/// The actor that a term or statement means.
#[derive(Clone, Debug, PartialEq)]
pub enum Who {
    /// `source`
    Source,
    /// `target`
    Target,
    /// A scenario's actor. Only in `expect`, `until` and `measure`.
    Actor(Name),
}

/// A read of an attribute.
#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    /// The actor whose attribute is read; `None` for a bare name.
    pub who: Option<Who>,
    /// The attribute that is read.
    pub attribute: AttributeName,
    /// Whether the read is inside `base(...)`.
    pub base: bool,
    /// Whether the read is inside `snapshot(...)`.
    pub snapshot: bool,
}

words! {
    /// An operator between two formulas. `~=` is for scenarios only.
    Operator {
        Or = "or", And = "and", Equal = "==", NotEqual = "!=", Less = "<", LessOrEqual = "<=", Greater = ">",
        GreaterOrEqual = ">=", Near = "~=", Add = "+", Subtract = "-", Multiply = "*", Divide = "/",
    }
}

words! {
    /// A function of numbers.
    Function {
        Min = "min", Max = "max", Clamp = "clamp", Abs = "abs", Floor = "floor", Ceil = "ceil", Round = "round",
        Sqrt = "sqrt", Pow = "pow", Select = "select", Random = "random",
    }
}

impl Function {
    /// How many arguments it takes.
    pub fn arity(self) -> usize {
        match self {
            Self::Random => 0,
            Self::Abs | Self::Floor | Self::Ceil | Self::Round | Self::Sqrt => 1,
            Self::Min | Self::Max | Self::Pow => 2,
            Self::Clamp | Self::Select => 3,
        }
    }
}

words! {
    /// A built-in variable, whose value comes from the hook, effect or ability that holds the formula.
    Given {
        Level = "level", Stacks = "stacks", Magnitude = "magnitude", Elapsed = "elapsed", Value = "value",
        Old = "old", New = "new",
    }
}

/// A formula, and where it was written.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    /// What it computes.
    pub term: Term,
    /// Where it was written.
    pub span: Span,
}

impl From<Term> for Formula {
    fn from(term: Term) -> Self {
        Self { term, span: Span::default() }
    }
}

impl From<f32> for Formula {
    fn from(number: f32) -> Self {
        Term::Number(number).into()
    }
}

/// One node of a formula.
#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    /// A finite number. A minus sign directly before a literal is part of it.
    Number(f32),
    /// A `let` variable in scope, or a parameter of a native callback's template.
    Variable(Name),
    /// A built-in variable, such as `level` or `old`.
    Given(Given),
    /// An attribute.
    Read(Read),
    /// `-a`
    Negate(Box<Formula>),
    /// `not a`
    Not(Box<Formula>),
    /// A binary operation, such as `a + b`.
    Binary(Operator, Box<Formula>, Box<Formula>),
    /// A call of a built-in function, such as `min(a, b)`.
    Call(Function, Vec<Formula>),
    /// `caller(Name)` or `caller(Name, default)`. The default is computed only if the value is absent.
    Caller(Name, Option<Box<Formula>>),
    /// `curve(Name, x)`
    Curve(Name, Box<Formula>),
    /// `Name()`, from `[formulas]`. Its bare names are attributes, never the variables of the script that uses it.
    Named(Name),
    /// `native(Name)`
    Native(Name),
    /// `has(who, query)`
    Has(Who, Query),
    /// `has(spec, query)`
    SpecHas(Query),
    /// `count(who, Tag)`
    Count(Who, Tag),
    /// `source == target`
    Same(Who, Who),
    /// `source != target`
    Different(Who, Who),
    /// `stacks(who, selector)`
    Stacks(Who, Selector),
    /// `remaining(who, selector)`
    Remaining(Who, Selector),
    /// `before(F)`, in invariants.
    Before(Box<Formula>),
    /// A term of `expect`, `until` and `measure`. An invariant may also use `now()`.
    Probe(Probe),
    /// `running(who, Ability)`, in invariants and `[check] when`.
    Running(Who, Name),
    /// `held_for(who, query)`, in invariants.
    HeldFor(Who, Query),
}

/// A term that only a scenario's steps may use. `A` is the name of an actor.
#[derive(Clone, Debug, PartialEq)]
pub enum Probe {
    /// `now()`
    Now,
    /// `running(A, Ability)`
    Running(Name, Name),
    /// `granted(A, Ability)`
    Granted(Name, Name),
    /// `playing(A, Montage)`
    Playing(Name, Name),
    /// `notified(A, Name)`
    Notified(Name, Name),
    /// `cues(A, Tag, kind)`
    Cues(Name, Tag, CueKind),
    /// `pending()`
    Pending,
    /// `rejected(L)`
    Rejected(Name),
    /// `corrections()`
    Corrections,
}
