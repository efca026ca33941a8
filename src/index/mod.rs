//! Queries that need no engine: rules and actors by name, tag matching, and what each rule mentions.

mod actors;
mod mentions;
mod rules;
mod tags;

pub(crate) use {actors::*, mentions::*, rules::*, tags::*};
