//! What the libFuzzer targets do with their bytes.
//!
//! A target is one line: `fuzz_target!(|bytes: &[u8]| Target::Stacking.fuzz(bytes));`

mod damage;
mod failure;
mod import;
mod messages;
mod parse;
mod restore;
mod user_rules;

pub use failure::{Failure, INPUTS_VARIABLE, SCENARIO_VARIABLE, failure_name};
pub use import::FILE_SEPARATOR;
pub(crate) use user_rules::UserRulesTarget;

use crate::explore::generate::{self, Focus};
use crate::panics::guarded;

/// One of the fuzz targets in `fuzz/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Target {
    Aggregator,
    Stacking,
    /// Cases with [`Focus::Effects`] or [`Focus::BaseAndCurrent`].
    Effects,
    /// Any text as a scenario, with the files that it includes and imports.
    Parse,
    /// Cases with [`Focus::Abilities`] or [`Focus::Loose`].
    Abilities,
    Prediction,
    /// Requests and updates that are damaged, and then given a right checksum.
    Messages,
    /// Saved worlds that are damaged, and then given a right checksum.
    Restore,
    /// Any bytes as the assets, the C++ and the settings of an Unreal project.
    Import,
}

impl Target {
    pub fn try_input(self, bytes: &[u8]) -> Result<(), Failure> {
        guarded(|| self.unguarded(bytes)).unwrap_or_else(|panic| Err(Failure::of_panic(panic, bytes)))
    }

    /// Tries one input, and [raises](Failure::raise) its failure.
    pub fn fuzz(self, bytes: &[u8]) {
        if let Err(failure) = self.try_input(bytes) {
            failure.raise(bytes);
        }
    }

    fn unguarded(self, bytes: &[u8]) -> Result<(), Failure> {
        let (first, rest) = bytes.split_first().unwrap_or((&0, bytes));
        let mostly = |usual, rare| if first % 4 == 3 { rare } else { usual };
        match self {
            Self::Aggregator => play(bytes, Focus::Aggregator),
            Self::Stacking => play(bytes, Focus::Stacking),
            Self::Effects => play(rest, mostly(Focus::Effects, Focus::BaseAndCurrent)),
            Self::Abilities => play(rest, mostly(Focus::Abilities, Focus::Loose)),
            Self::Prediction => play(bytes, Focus::Prediction),
            Self::Parse => parse::try_input(bytes),
            Self::Messages => messages::try_input(bytes),
            Self::Restore => restore::try_input(bytes),
            Self::Import => import::try_input(bytes),
        }
    }
}

fn play(bytes: &[u8], focus: Focus) -> Result<(), Failure> {
    let case = generate::case(bytes, focus);
    match case.findings().first() {
        Some(finding) => Err(Failure::of_finding(&case.scenario, finding)),
        None => Ok(()),
    }
}
