//! What may be wrong in a user's rules: the built-in findings, and invariants.

mod false_parts;
mod finding;
mod formulas;
mod invariant;
mod lints;

pub use finding::Finding;
pub use invariant::{Actor, Invariant};
pub(crate) use {
    false_parts::*,
    finding::*,
    formulas::*,
    invariant::{FormulaInvariant, InvariantInputs},
    lints::*,
};
