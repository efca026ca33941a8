//! Plays cases on the engine and on the oracle, compares them, and shrinks what goes wrong.

pub mod backend;
pub mod check;
pub mod choose;
pub mod diff;
pub mod fuzz;
pub mod generate;
pub mod play;
pub mod report;
mod search;
pub mod shrink;
pub mod testing;
