//! The options for playing a case: engines, laws, limits and invariants.

use super::Deadline;
use crate::flaws::Invariant;
use gas_schema::FindingKind;

/// Which implementations of the rules play.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Engines {
    /// The engine that a game embeds, alone.
    Core,
    /// The slow, independent oracle, alone.
    Oracle,
    /// Both, compared bit for bit after every step.
    #[default]
    Both,
}

/// How hard the laws are tried.
///
/// Some laws are cheap, and are checked after every step. The others play on copies of the world, at steps that the
/// scenario's seed picks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Laws {
    Off,
    /// The costly laws are tried at one step in eight.
    Sampled,
    /// As [`Laws::Sampled`], and at each of the first steps too, so that a finding stands while its case shrinks.
    #[default]
    Dense,
}

/// How a case is played. The default is what `gas run` does.
#[derive(Clone, Debug)]
pub struct Options {
    pub engines: Engines,
    pub laws: Laws,
    /// The most steps, timers included.
    pub max_steps: u64,
    /// The case ends with no error after this much work. A trace entry is one unit, in a step or in a client's replay.
    pub max_work: u64,
    /// The case ends with no error once this has passed.
    pub deadline: Deadline,
    /// Whether [`Playthrough::trace`](super::Playthrough::trace) is written.
    pub trace: bool,
    /// Whether the case ends at the first finding or expectation that fails it.
    pub stop_at_failure: bool,
    /// Whether the case ends, with no error, at a command that `[check]` says that the host never gives.
    pub keeps_to_host: bool,
    /// Findings to ignore, beside those of `[check] allow`.
    pub ignore: Vec<FindingKind>,
    /// Invariants written in Rust, beside those of `[invariants]`.
    pub invariants: Vec<Invariant>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            engines: Engines::Both,
            laws: Laws::Dense,
            max_steps: 1_000_000,
            max_work: u64::MAX,
            deadline: Deadline::default(),
            trace: false,
            stop_at_failure: false,
            keeps_to_host: false,
            ignore: Vec::new(),
            invariants: Vec::new(),
        }
    }
}

impl Options {
    /// The same options for a fuzzer's or a property's cases, which end well before they could pass for a hang.
    pub(crate) fn for_random_cases(&self) -> Self {
        Self {
            laws: Laws::Sampled,
            max_steps: self.max_steps.min(10_000),
            max_work: 200_000,
            keeps_to_host: true,
            ..self.clone()
        }
    }
}
