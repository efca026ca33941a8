//! The messages of the protocol, each of which is one line of JSON.

use super::{Declaration, Rules};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// A line that the harness sends. The answer to `reset` is a declaration, and to any other a reply.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Request {
    /// Forget everything.
    Reset {
        version: u32,
    },
    /// Take these rules, and make their actors.
    Define(Rules),
    Apply(Apply),
    Remove(Remove),
    /// Let time pass. Both fields give the same length.
    Advance {
        microseconds: u64,
        seconds: f64,
    },
    /// Write a base.
    SetBase {
        actor: String,
        attribute: String,
        value: f32,
    },
    /// Add 1 or -1 to an actor's own count of a tag, which never goes below 0.
    Tag {
        actor: String,
        tag: String,
        change: i8,
    },
    Activate(Activate),
}

impl Request {
    pub fn command(&self) -> &'static str {
        match self {
            Self::Reset { .. } => "reset",
            Self::Define(_) => "define",
            Self::Apply(_) => "apply",
            Self::Remove(_) => "remove",
            Self::Advance { .. } => "advance",
            Self::SetBase { .. } => "set_base",
            Self::Tag { .. } => "tag",
            Self::Activate(_) => "activate",
        }
    }
}

/// Apply an effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Apply {
    /// The effect's name.
    pub effect: String,
    /// The actor that gets it.
    pub target: String,
    /// The actor that it comes from.
    pub source: String,
    /// A new number, by which `remove` names the effect that this application adds or restacks.
    pub handle: u32,
    /// Its level.
    pub level: f32,
    /// Its caller values.
    pub callers: BTreeMap<String, f32>,
}

/// Remove the effect that an application added or restacked. If that is gone by now, do nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Remove {
    /// The application's handle.
    pub handle: u32,
    /// The effect's name.
    pub effect: String,
    /// The actor that it was applied to.
    pub target: String,
    /// How many stacks go. With no number, all do.
    pub stacks: Option<u32>,
}

/// Try to activate an ability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Activate {
    /// The ability's name.
    pub ability: String,
    /// Its owner.
    pub actor: String,
    /// Its target.
    pub target: String,
}

/// What the engine shows after a command.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Reply {
    /// Each actor by its name.
    pub actors: BTreeMap<String, ActorReply>,
    /// Whether an application or an activation was refused.
    pub refused: bool,
    /// What went wrong, in place of all else. It is reported as a crash is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Whether the engine cannot do this by design, in place of all else. The rest of the case is then not compared.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unsupported: bool,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ActorReply {
    /// Each attribute's current value. `null` stands for a NaN or an infinity.
    pub current: BTreeMap<String, Option<f64>>,
    /// Each attribute's base.
    pub base: BTreeMap<String, Option<f64>>,
    /// Each effect's stacks, summed over its instances, whether on or off. One that is left out has none.
    pub stacks: BTreeMap<String, i64>,
    /// The tags that it holds, without their parents.
    pub tags: Vec<String>,
}

/// Version 1 of the protocol of `gas conform`. Each line is one of these.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only gathers the messages into one schema")]
enum Message {
    Request(Request),
    Declaration(Declaration),
    Reply(Reply),
}

/// The JSON Schema of the protocol, as text.
pub fn protocol_schema() -> String {
    format!("{:#}\n", schemars::schema_for!(Message).as_value())
}
