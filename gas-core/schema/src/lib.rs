//! Rules, steps, traces and states as plain data with names as text, and their parsers and printers.
//!
//! This is all that the engine and the oracle share. It evaluates nothing. A game needs it only to read files with a
//! [`Loader`], to build a [`RuleSet`] or a [`Native`] callback in Rust, or to write a tool.
//!
//! ```
//! use gas_schema::{Effect, Lifetime, RuleSet};
//!
//! let mut rules: RuleSet = "[effects.Heal]".parse()?;
//! let stun = Effect { name: "Stun".into(), duration: Lifetime::Seconds("2 * level".parse()?), ..Effect::default() };
//! rules.effects.push(stun);
//! assert!(rules.to_string().ends_with("[effects.Stun]\nduration = \"2 * level\"\n"));
//! # Ok::<(), gas_schema::LoadError>(())
//! ```
//!
//! # What is stable
//!
//! The types that mirror a file ([`RuleSet`], [`Scenario`] and their parts) and a run ([`State`], [`Entry`]) are
//! open, and gain fields and variants as the format does. gas-core and the oracle take each rule type apart in full, so
//! that neither compiles until it handles a new field. Your own code should treat them as growing: parse text, or end
//! literals in `..Default::default()` and patterns in `..` or `_`. Such code keeps working in every later release.
//!
//! Items that these pages hide are internal to gas-core, gas-oracle and gas-harness, and may change in any release.
#![forbid(unsafe_code)]
#![cfg_attr(
    not(feature = "import"),
    allow(dead_code, unused_imports, reason = "some helpers serve only the importers")
)]

mod diagnostic;
mod document;
mod file;
mod format;
mod formula;
mod import;
mod json_schema;
mod limits;
mod load;
mod name;
mod native;
mod parse;
mod print;
mod redirects;
mod rules;
mod script;
mod source;
mod state;
mod step;
mod suggest;
mod time;
mod trace;
#[cfg_attr(not(feature = "import"), path = "without_unreal.rs")]
mod unreal;
mod validate;
mod variables;
#[doc(hidden)]
pub mod visit;
mod word;

pub use diagnostic::{Diagnostic, Severity, Span};
pub use formula::{Formula, Function, Given, Operator, Probe, Query, Read, Selector, Term, Who};
pub use import::{Import, ImportKind};
pub use json_schema::json_schema;
pub use limits::MAX_FILE_BYTES;
pub use load::{Loaded, Loader};
pub use name::{ActorNumber, AttributeName, Context, Name, Tag, Token};
pub use native::{ActionId, Acts, NATIVE_MEMORY, Native, Next, ReadId, Reads, WaitId};
pub use parse::{NativeBuilder, parse_script};
pub use print::print_script;
pub use rules::{
    Ability, AbilityGrant, AbilityRemoval, AbilitySet, Activation, Archetype, AtLimit, Attribute, AttributeSet,
    CheckScope, Curve, Data, DataValue, Effect, ExecutionUse, Experience, Feature, FindingKind, Group, Instances,
    Interpolation, LevelGroup, Lifetime, Modifier, Net, OnResume, Operation, Overrides, Period, Reductions, Replicate,
    Replication, RuleSet, Settings, Side, StackDuration, StackExpiry, StackKeep, StackPeriod, Stacking,
};
pub use script::{Action, Argument, Assignment, CommitPart, RemoveCount, Script, Statement, Wait};
pub use source::{LoadError, Location, Sources};
pub use state::{
    ActorState, AttributeState, Carried, EffectState, GrantState, Presence, RunState, SpecState, State, TagState,
    WaitState,
};
pub use step::{
    Change, Command, Expectation, Global, Inputs, Line, Link, PlaceAction, Request, RequestKind, Scenario, Sign, Step,
    Vocabulary,
};
pub use time::Micros;
pub use trace::{Bound, CueKind, Entry, Happening, Hook, Refusal, TimerKind, WarningKind};
pub use validate::{validate_rules, validate_steps};
pub use word::Word;

#[doc(hidden)]
pub use {
    native::{NativeBody, NativeFormula, NativeScript, Template},
    print::{Decimal, toml_key},
    state::RequestKey,
    trace::Outcome,
    visit::vocabulary,
};
