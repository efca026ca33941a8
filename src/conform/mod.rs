//! Tests an engine of your own against the oracle. Implement [`Engine`], and then write one line:
//!
//! ```
//! use gas_harness::conform::{Apply, Capability, Declaration, Engine, Refused, Remove, Rules};
//! use gas_harness::testing::Suite;
//!
//! /// An engine of buffs that add to an attribute until they are removed.
//! #[derive(Default)]
//! struct Buffs {
//!     rules: Rules,
//!     active: Vec<Apply>,
//! }
//!
//! impl Engine for Buffs {
//!     fn declaration(&self) -> Declaration {
//!         Declaration::new([Capability::Infinite, Capability::Add])
//!     }
//!
//!     fn define(&mut self, rules: &Rules) {
//!         *self = Self { rules: rules.clone(), active: Vec::new() };
//!     }
//!
//!     fn apply(&mut self, apply: &Apply) -> Result<(), Refused> {
//!         self.active.push(apply.clone());
//!         Ok(())
//!     }
//!
//!     fn remove(&mut self, remove: &Remove) {
//!         self.active.retain(|apply| apply.handle != remove.handle);
//!     }
//!
//!     fn current(&self, actor: &str, attribute: &str) -> f32 {
//!         let buffs = self.active.iter().filter(|apply| apply.target == actor);
//!         let modifiers = buffs.flat_map(|apply| &self.rules.effect(&apply.effect).modifiers);
//!         let bonuses = modifiers.filter(|it| it.attribute == attribute).filter_map(|it| it.magnitude.number());
//!         self.rules.attribute(attribute).base + bonuses.sum::<f32>()
//!     }
//! }
//!
//! Suite::new().cases(200).assert_conforms(Buffs::default);
//! ```
//!
//! [`fuzz_engine!`](crate::fuzz_engine) makes a fuzz target of it, and [`serve`] lets `gas conform` drive it.
//! The types here are also the messages of that command's protocol.

mod case;
mod child;
mod compare;
#[doc(hidden)]
mod connection;
mod convert;
mod declaration;
mod dialect;
mod engine;
mod generate_rules;
mod generate_steps;
mod messages;
#[doc(hidden)]
mod report;
mod rules;
#[doc(hidden)]
mod search;
mod shrink;
mod supported;

pub use declaration::{Capability, Declaration, Dialect, OverrideWinner};
pub use engine::{Engine, Refused, serve};
pub use messages::{Activate, Apply, Remove};
pub use rules::*;

#[doc(hidden)]
pub use {
    child::{ChildProcess, kill_children},
    connection::{ConformError, Connection, InProcess},
    messages::protocol_schema,
    report::ConformReport,
    search::{Conformance, fuzz},
};
