//! Tests generated cases on both engines, the shrinker, and the inputs saved from fuzzing.

mod corpus;
mod generator;
mod observation;
mod properties;
mod regressions;
mod search;
mod shrinker;
