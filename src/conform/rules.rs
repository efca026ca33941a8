//! Rules as an engine under test gets them: structured data, with no text to parse.
//!
//! A field is empty or at its plainest value unless the engine has declared the capability for it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The actors and the rules of one case. Every actor has every attribute and every ability.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Rules {
    /// The actors' names.
    pub actors: Vec<String>,
    /// The attributes.
    pub attributes: Vec<Attribute>,
    /// The effects.
    pub effects: Vec<Effect>,
    /// The abilities.
    pub abilities: Vec<Ability>,
}

#[expect(clippy::expect_used, reason = "the harness sends only names that the rules have")]
impl Rules {
    /// The attribute of this name. It panics if there is none.
    pub fn attribute(&self, name: &str) -> &Attribute {
        self.attributes.iter().find(|it| it.name == name).expect("the rules have this attribute")
    }

    /// The effect of this name. It panics if there is none.
    pub fn effect(&self, name: &str) -> &Effect {
        self.effects.iter().find(|it| it.name == name).expect("the rules have this effect")
    }
}

/// A number on each actor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Attribute {
    /// Its name.
    pub name: String,
    /// The base that it starts with.
    pub base: f32,
    /// The lower bound of the base and the current value.
    pub min: Option<Formula>,
    /// The upper bound of the base and the current value.
    pub max: Option<Formula>,
    /// Whether it has hooks or settings that are not given here.
    pub custom: bool,
}

/// An effect. It is instant if it has no `duration` and is not `infinite`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Effect {
    /// Its name.
    pub name: String,
    /// The seconds that it lasts.
    pub duration: Option<Formula>,
    /// Whether it lasts until it is removed.
    pub infinite: bool,
    /// The seconds between executions. A periodic effect changes bases, and has no lasting modifiers.
    pub period: Option<Formula>,
    /// Whether a periodic effect also executes when it is applied.
    pub execute_on_apply: bool,
    /// What it does to its target's attributes, in order.
    pub modifiers: Vec<Modifier>,
    /// How repeated applications stack. With none, each is an effect of its own.
    pub stacking: Option<Stacking>,
    /// Tags that describe it. These and `grants` are what `removes` and `immunity` match.
    pub tags: Vec<String>,
    /// Tags that its target holds while it is on.
    pub grants: Vec<String>,
    /// What its target must match when it is applied.
    pub require: Option<Query>,
    /// What its target must match for it to be on. Its timers run while it is off.
    pub ongoing: Option<Query>,
    /// While its target matches this, it is removed and cannot be applied.
    pub remove_when: Option<Query>,
    /// The other effects that applying it removes.
    pub removes: Option<Query>,
    /// The effects that its target refuses while it is on.
    pub immunity: Option<Query>,
    /// Effects applied to its target after it.
    pub on_apply: Vec<String>,
    /// Effects applied to its target when its time runs out.
    pub on_expire: Vec<String>,
    /// Effects applied to its target when it is removed otherwise.
    pub on_remove: Vec<String>,
    /// Whether it has executions or other parts that are not given here.
    pub custom: bool,
}

impl Effect {
    /// Whether it executes once and is gone.
    pub fn is_instant(&self) -> bool {
        self.duration.is_none() && !self.infinite
    }
}

/// One change to one attribute.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Modifier {
    /// What it changes.
    pub attribute: String,
    /// How it changes that.
    pub operation: Operation,
    /// By how much.
    pub magnitude: Formula,
    /// Channels run in ascending order.
    pub channel: u8,
}

/// A current value is `(base + add) * multiply / divide * compound + add_final`, unless it is overridden.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Operation {
    /// Adds, before multiplying.
    Add,
    /// Multiplies. Lasting ones add up around 1, so 1.5 and 0.5 cancel.
    Multiply,
    /// Divides. Lasting ones add up around 1.
    Divide,
    /// Multiplies, and lasting ones multiply each other.
    Compound,
    /// Adds, after multiplying.
    AddFinal,
    /// Replaces the value.
    Override,
}

/// How repeated applications of an effect stack.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Stacking {
    /// Whether a target has one stack, or one for each source.
    pub by: Side,
    /// The most stacks.
    pub limit: Option<u16>,
    /// What an application at the limit does.
    pub at_limit: AtLimit,
    /// What a restack does to the expiry.
    pub duration: Restack,
    /// What a restack does to the period. With `reset` it also executes as a first application would.
    pub period: Restack,
    /// What happens when the time runs out.
    pub expiry: Expiry,
    /// Whether magnitudes grow with the count.
    pub scale: bool,
    /// Effects applied to the target by an application at the limit.
    pub overflow: Vec<String>,
}

/// The source or the target of an application.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Side {
    /// Who applies it, or who owns the ability.
    Source,
    /// Whom it is applied to.
    Target,
}

/// What an application to a full stack does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AtLimit {
    /// It restacks, with the same count.
    Refresh,
    /// It is refused.
    Deny,
    /// It removes the stack, and is refused.
    Clear,
}

/// What a restack does to a timer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Restack {
    /// It restarts.
    Reset,
    /// It runs on.
    Keep,
    /// The duration is added to what is left.
    Extend,
    /// It restarts if that makes it longer.
    Longest,
}

/// What happens when a stack's time runs out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Expiry {
    /// The effect is removed.
    Clear,
    /// One stack goes, and the duration restarts for the rest.
    RemoveOne,
    /// The duration restarts.
    Refresh,
}

/// A test on a set of tags, of which all three parts must hold.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Query {
    /// It has each of these.
    pub all: Vec<String>,
    /// It has one of these, unless there are none.
    pub any: Vec<String>,
    /// It has none of these.
    pub none: Vec<String>,
}

/// A number, or a way to compute one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's line names its fields")]
pub enum Formula {
    /// A constant.
    Number(f32),
    /// The current value or the `base` of an `attribute` of one side. A `snapshot` is taken at the application.
    #[non_exhaustive]
    Read { attribute: String, of: Side, base: bool, snapshot: bool },
    /// An `operator` on two `operands`.
    #[non_exhaustive]
    Binary { operator: Operator, operands: Box<[Formula; 2]> },
    /// A `variable` of the application.
    #[non_exhaustive]
    Variable { variable: Variable },
    /// A value of the name `caller` that comes with the application.
    #[non_exhaustive]
    Caller { caller: String },
    /// A `curve` of straight lines through points, at an `input`. It holds its end values.
    #[non_exhaustive]
    Curve { curve: Vec<(f32, f32)>, input: Box<Formula> },
    /// Any other formula of your rules, as the `custom` text, for which the engine has code of its own.
    #[non_exhaustive]
    Custom { custom: String },
}

impl Formula {
    /// Its value, if it is a constant. Every formula is, unless the engine declares more.
    pub fn number(&self) -> Option<f32> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }
}

/// An operation on two numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Operator {
    /// `a + b`
    Add,
    /// `a - b`
    Subtract,
    /// `a * b`
    Multiply,
    /// `a / b`
    Divide,
    /// The lesser.
    Min,
    /// The greater.
    Max,
}

/// A number that an application has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Variable {
    /// Its level.
    Level,
}

/// Something that an actor can do. One actor runs it at most once at a time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Ability {
    /// Its name.
    pub name: String,
    /// The effect that `commit` pays with. It is refused if that would take an attribute below 0.
    pub cost: Option<String>,
    /// The effect that `commit` applies. It is refused while its owner holds a tag that this grants.
    pub cooldown: Option<String>,
    /// What its owner must match.
    pub require: Option<Query>,
    /// Tags that its owner holds while it runs.
    pub grants: Vec<String>,
    /// What it does, in order.
    pub script: Vec<Statement>,
    /// Whether it has statements or other parts that are not given here.
    pub custom: bool,
}

/// One statement of an ability's script.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "statement", rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's line names its fields")]
pub enum Statement {
    /// Applies the cooldown and then the cost, or cancels the ability if either would refuse it now.
    Commit,
    /// Applies an `effect` from the owner, `to` the owner or the ability's target.
    #[non_exhaustive]
    Apply { effect: String, to: Side },
    /// Waits for some `seconds`.
    #[non_exhaustive]
    Wait { seconds: f32 },
}
