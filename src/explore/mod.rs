//! Finds plays: generates rules, chooses random steps or surveys short plays in order, and shrinks what is found.

pub mod choose;
pub mod generate;
pub mod measures;
pub(crate) mod search;
pub mod shrink;
pub(crate) mod survey;
