//! Rules, steps, traces and states as plain data with names as text, and their parsers and printers.
//!
//! This is all that the engine and the oracle share. It evaluates nothing.
#![forbid(unsafe_code)]

mod diagnostic;
mod formula;
mod name;
mod native;
mod rules;
mod script;
mod state;
mod step;
mod time;
mod trace;
pub mod visit;
mod word;

pub use diagnostic::*;
pub use formula::*;
pub use name::*;
pub use native::*;
pub use rules::*;
pub use script::*;
pub use state::*;
pub use step::*;
pub use time::*;
pub use trace::*;
pub use word::Word;
