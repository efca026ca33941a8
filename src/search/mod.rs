//! Plays many cases on several threads, keeps those that reach something new, and builds on them.

mod corpus;
mod mark;
mod novelty;
mod pool;
mod shard;

pub(crate) use corpus::{Corpus, Path, Start};
pub(crate) use novelty::{Gauges, Novelty, applied_effects};
pub(crate) use pool::{Driver, Plan, map_in_parallel};
pub use shard::{Shard, ShardError};

use crate::{
    choose::{Chooser, Table, mix},
    generate,
};
use arbitrary::Unstructured;
use gas_schema::Line;

/// One case to play.
pub(crate) struct Outing {
    /// Its number in the run.
    pub case: u64,
    /// The earlier case that it builds on.
    pub start: Option<Start>,
}

impl Outing {
    /// The scenario's `seed`. One that builds on another must draw as that did.
    pub fn world_seed(&self, run_seed: u64) -> u64 {
        self.start.as_ref().map_or_else(|| mix(run_seed, self.case) % 1000, Start::seed)
    }

    /// Plays it on a fresh table.
    pub fn play(&self, run_seed: u64, chooser: &Chooser, table: &mut impl Table) -> Vec<Line> {
        let bytes = generate::first_bytes(run_seed, self.case, chooser.bytes_needed());
        let mut bytes = Unstructured::new(&bytes);
        match &self.start {
            Some(start) => chooser.play_on(start.steps(), start.is_thinned, start.further, &mut bytes, table),
            None => chooser.play(&mut bytes, table),
        }
    }
}
