//! Queries that need no engine: rules and actors by name, tag matching, what rules mention, and what the host may use.

mod actors;
mod allowed;
mod callers;
mod footprint;
mod incomplete;
mod mentions;
mod rules;
mod tags;

pub(crate) use incomplete::Incomplete;
pub use incomplete::{incomplete_json, incomplete_text};
pub(crate) use {actors::*, allowed::*, callers::*, footprint::*, mentions::*, rules::*, tags::*};
