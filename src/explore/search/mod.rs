//! Plays many cases on several threads, keeps those that reach something new, and builds on them.

mod corpus;
mod coverage;
mod plan;
mod point;
mod shard;
mod threads;

pub(crate) use corpus::{CasePrefix, Corpus, PlayedCase};
pub(crate) use coverage::{CaseCoverage, ValueBands, applied_effects};
pub use plan::SearchPlan;
pub(crate) use plan::{DEFAULT_CASES, DEFAULT_STEPS};
pub use shard::{Shard, ShardError};
pub(crate) use threads::{Driver, map_in_parallel};

use super::choose::{Chooser, Playable};
use super::generate;
use crate::random::mix;
use arbitrary::Unstructured;
use gas_schema::Line;

/// One case to play.
pub(crate) struct CasePlan {
    pub case: u64,
    /// The earlier case that it builds on.
    pub start: Option<CasePrefix>,
}

impl CasePlan {
    /// Returns the scenario's `seed`. A case that extends another reuses its seed, so that the draws repeat.
    pub fn world_seed(&self, run_seed: u64) -> u64 {
        self.start.as_ref().map_or_else(|| mix(run_seed, self.case) % 1000, CasePrefix::seed)
    }

    pub fn play(&self, run_seed: u64, chooser: &Chooser, player: &mut impl Playable) -> Vec<Line> {
        let bytes = generate::first_bytes(run_seed, self.case, chooser.bytes_needed());
        let mut bytes = Unstructured::new(&bytes);
        match &self.start {
            Some(start) => chooser.play_on(start.steps(), start.is_thinned, start.further, &mut bytes, player),
            None => chooser.play(&mut bytes, player),
        }
    }
}
