//! Runs one search for the seeded bug that is active in this process.

#[path = "../generated/search.rs"]
mod search;

use gas_harness::explore::generate::{Case, Focus, strategy};
use search::{has_no_fault, search};
use serde::{Deserialize, Serialize};
use std::{process, thread, time::Duration};

/// A bug can make the engine loop forever and fill the memory. A normal search takes far less time than this.
const TIMEOUT: Duration = Duration::from_secs(120);

/// proptest's own shrinking tries a case for each byte and line, and gains little after this many.
const BASELINE_SHRINK_TRIES: u32 = 1024;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Generation {
    /// The generator and shrinker that `cargo test` uses.
    Harness,
    /// The baseline: every feature in every case, steps chosen without regard to state, and proptest's own shrinking.
    Uniform,
}

#[derive(Serialize, Deserialize)]
pub struct BugSearch {
    pub focus: String,
    pub generation: Generation,
}

#[derive(Serialize, Deserialize)]
pub struct Detection {
    pub cases: u32,
    pub steps: usize,
    pub why: String,
    pub scenario: String,
}

impl BugSearch {
    pub fn run(&self) -> Option<Detection> {
        thread::spawn(|| {
            thread::sleep(TIMEOUT);
            eprintln!("it hangs");
            process::exit(1);
        });
        let focus = *Focus::ALL.iter().find(|focus| focus.name() == self.focus).expect("the name of a focus");
        let failure = match self.generation {
            Generation::Harness => search(strategy::cases(focus), 20_000, has_no_fault),
            Generation::Uniform => search(strategy::uniform_cases(focus), BASELINE_SHRINK_TRIES, has_no_finding),
        }?;
        let (steps, scenario) = (failure.shrunk.scenario.lines.len(), format!("{:?}", failure.shrunk));
        Some(Detection { cases: failure.cases, steps, why: failure.why, scenario })
    }
}

/// Only a finding counts as a failure, because proptest's shrinking can leave a case that cannot be played.
fn has_no_finding(case: &Case) -> Result<(), String> {
    case.findings().first().map_or(Ok(()), |finding| Err(finding.to_string()))
}
