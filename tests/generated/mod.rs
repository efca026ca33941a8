//! Generated cases on both engines, the shrinker, and what fuzzing has kept.

mod corpus;
mod generator;
mod properties;
mod regressions;
mod search;
mod shrinker;
