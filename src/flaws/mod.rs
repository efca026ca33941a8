//! What may be wrong in a user's rules: the built-in findings, invariants and suspects.

mod curves;
mod false_parts;
mod finding;
mod formulas;
mod history;
mod host_scope;
mod invariant;
mod lints;
pub(crate) mod suspects;

pub use finding::Finding;
pub use invariant::{Actor, Invariant};
pub(crate) use {
    false_parts::*,
    finding::*,
    formulas::*,
    history::{EventCounts, HeldSince},
    host_scope::HostScope,
    invariant::{FormulaInvariant, InvariantInputs},
    lints::*,
};
