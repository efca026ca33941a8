//! Rules, steps, traces and states as plain data with names as text, and their parsers and printers.
//!
//! This is all that the engine and the oracle share. It evaluates nothing.
#![forbid(unsafe_code)]

mod diagnostic;
mod document;
mod formula;
mod json_schema;
mod limits;
mod load;
mod name;
mod native;
mod parse;
mod print;
mod rules;
mod scope;
mod script;
mod source;
mod state;
mod step;
mod suggest;
mod time;
mod trace;
mod unreal;
mod validate;
pub mod visit;
mod word;

pub use diagnostic::*;
pub use formula::*;
pub use json_schema::json_schema;
pub use limits::{MAX_FILE_BYTES, MAX_NESTING};
pub use load::{Loaded, Loader};
pub use name::*;
pub use native::*;
pub use parse::{NativeBuilder, parse_script};
pub use print::{Decimal, print_script};
pub use rules::*;
pub use script::*;
pub use source::{LoadError, Location, Sources};
pub use state::*;
pub use step::*;
pub use time::*;
pub use trace::*;
pub use unreal::{Import, ImportKind};
pub use validate::{validate_rules, validate_steps};
pub use visit::vocabulary;
pub use word::Word;
