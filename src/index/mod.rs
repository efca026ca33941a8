//! Looks things up by name, apart from any engine: rules, tags and actors.

mod actors;
mod mentions;
mod rules;
mod tags;

pub(crate) use {actors::*, mentions::*, rules::*, tags::*};
