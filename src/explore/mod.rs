//! Looks for failing cases: generates rules, chooses steps, searches on many threads, and shrinks what is found.

pub mod choose;
pub mod generate;
pub(crate) mod search;
pub mod shrink;
