//! Plays a scenario: its steps, its expectations, the simulated network and the printed trace.
//!
//! ```
//! use gas_harness::run::{Options, play};
//!
//! let scenario = "
//! [attributes.Vitals]
//! Health = 100
//! ---
//! spawn goblin
//! set goblin.Health 60
//! expect goblin.Health == 60
//! ";
//! assert!(play(&scenario.parse()?, &Options::default())?.passes());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod deadline;
mod error;
mod expect;
mod files;
mod host;
mod judge;
mod law_schedule;
mod limits;
mod load;
mod network;
mod observer;
mod options;
mod player;
mod playthrough;
mod prepared;
mod print;
mod refusals;

pub use deadline::{Deadline, Interrupt};
pub use error::{PlayError, Unmet};
pub use files::{find_scenarios, require_writable, write_whole};
pub use load::{LoadError, Loaded, load_rules, load_rules_with, load_scenario, load_scenario_with, read_file};
pub use network::{Cause, NetCounts};
pub use options::{Engines, Laws, Options};
pub use player::{LineRecord, Player};
pub use playthrough::Playthrough;
pub use prepared::PreparedRules;
pub use refusals::Refused;
pub(crate) use {files::files_under, observer::*, playthrough::findings};

use gas_schema::Scenario;

/// Plays a whole scenario.
pub fn play(scenario: &Scenario, options: &Options) -> Result<Playthrough, PlayError> {
    PreparedRules::new(&scenario.rules, &scenario.vocabulary(), options)?.play(scenario.seed, &scenario.lines)
}
