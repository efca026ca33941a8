//! Finds flaws in gameplay rules: plays random steps on an engine and on an independent oracle, compares every bit, and
//! shrinks what goes wrong.
//!
//! ```
//! use gas_harness::testing::Suite;
//!
//! let suite = Suite::new().invariant("health_is_never_negative", |actor| actor.current("Health") >= 0.0);
//!
//! // Each `.gas` scenario in the folder does what it expects.
//! suite.assert_scenarios("examples/shooter");
//!
//! // No random sequence of steps breaks an invariant. One that does is shown, cut down to a few lines.
//! suite.cases(20).assert_rules("examples/shooter/rules.toml");
//! ```
//!
//! [`testing`] is the library for a game's own tests. The `gas` command does the same from a shell, and `gas init`
//! writes a crate to start from. [`conform`] tests an engine of your own against the oracle.
//! The engine that a game embeds is [`gas_core`].

pub mod conform;
pub mod testing;

/// The engine, in the version that the harness plays.
pub use gas_core;

// What follows is not promised, and may change in any release. It is public only for the `gas` command, the macros, and
// this repository's tests and fuzz targets.
#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod describe;
#[doc(hidden)]
pub mod diff;
#[doc(hidden)]
pub mod engines;
#[doc(hidden)]
pub mod explore;
#[doc(hidden)]
pub mod flaws;
#[doc(hidden)]
pub mod fuzz;
#[doc(hidden)]
pub mod laws;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod run;
#[doc(hidden)]
pub use {
    index::{incomplete_json, incomplete_text},
    insta,
    stack::with_large_stack,
    wording::table,
};

mod compare;
mod index;
#[cfg(doctest)]
mod manual;
mod panics;
mod random;
mod stack;
mod wording;
