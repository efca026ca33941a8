//! A fast, deterministic engine for attributes, effects, abilities and client prediction.
//!
//! ```
//! use gas_core::{Rules, World};
//! use std::time::Duration;
//!
//! let rules = Rules::parse(
//!     r#"
//!     [attributes.Vitals]
//!     Health = { base = 100, min = 0 }
//!
//!     [effects.Burn]
//!     duration = 3
//!     period = 1
//!     modifiers = [{ attribute = "Health", add = "-5 * level" }]
//!     "#,
//! )?;
//! let (burn, health) = (rules.effect("Burn")?, rules.attribute("Health")?);
//!
//! let mut world = World::new(&rules, 42);
//! let (mage, goblin) = (world.spawn_default(), world.spawn_default());
//! world.apply(burn.from(mage).level(2), goblin)?;
//! world.advance(Duration::from_secs(3));
//! assert_eq!(world.current(goblin, health), 60.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Rules`] are checked once and shared. A [`World`] is plain data that clones, saves and checksums. A [`Server`] and
//! its [`Client`]s exchange bytes, and own no socket and no clock. IDs such as FX-1 name rules in the manual's
//! `semantics.md`.
#![forbid(unsafe_code)]

mod aliases;
mod codec;
mod command;
mod difference;
mod event;
mod id;
mod modifier;
mod net;
mod numbers;
mod random;
mod rules;
mod sim;
mod state;
mod tag;
mod trace;
mod world;

pub use codec::DecodeError;
pub use command::{Activation, Application, GameplayEvent, Grant, Request, Spawn};
pub use event::{Cause, Event, EventKind, Listen, SpecTags, Subject, TracePoint};
pub use id::{
    AbilityId, AbilitySetId, Actor, ArchetypeId, AttributeId, AttributeSetId, CallerId, EffectHandle, EffectId,
    ExecutionId, ExperienceId, FeatureId, GiftHandle, Global, GrantHandle, LaunchHandle, LevelGroupId, MontageId,
    NotificationId, SpecHandle, TagId,
};
pub use net::{Answer, Client, ClientId, Incoming, PredictionKey, Server};
pub use rules::{Named, Rules, Selector, UnknownName};
pub use world::{
    ActiveEffect, ExplainedModifier, Explanation, GrantedAbility, Knowledge, Magnitude, Preview, Price, RecordingError,
    Reloaded, RunningAbility, Standing, World,
};

/// Rules, scenarios and traces as plain data, to build rules in Rust or to write tools. Its page says what is stable.
pub use gas_schema as schema;
pub use gas_schema::{
    ActionId, Acts, Context, CueKind, Data, DataValue, LoadError as RulesError, Native, NativeBuilder, Next, Operation,
    ReadId, Reads, Refusal, Sign, Token, WaitId, WarningKind,
};
