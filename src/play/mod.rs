//! Plays a scenario, compares the engines and judges the result.
//!
//! ```
//! use gas_harness::play::{Options, play};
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

mod blame;
mod book;
mod cast;
mod dice;
mod difference;
mod eval;
mod events;
mod expect;
mod files;
mod finding;
mod guard;
mod host;
mod invariant;
mod laws;
mod load;
mod net;
mod options;
mod pair;
mod player;
mod playthrough;
mod print;
mod refusals;
mod spectator;
mod stage;
mod tags;
mod watch;

pub use files::{find_scenarios, write_whole};
pub use finding::{Finding, PlayError, Unmet};
pub use invariant::{Actor, Invariant};
pub use load::{LoadError, Loaded, load_rules, load_rules_with, load_scenario, load_scenario_with, read_file};
pub use net::{Cause, NetCounts};
pub use options::{Engines, Laws, Options};
pub use player::{LineRecord, Player};
pub use playthrough::Playthrough;
pub use refusals::Refused;
pub(crate) use spectator::{Scene, Shot, Spectator};
pub use stage::Stage;

pub(crate) use {
    difference::same_state,
    files::files_under,
    guard::{Panic, guarded},
    print::Number,
    tags::tag_matches,
};

use gas_schema::Scenario;

/// Plays a whole scenario.
pub fn play(scenario: &Scenario, options: &Options) -> Result<Playthrough, PlayError> {
    Stage::new(&scenario.rules, &scenario.vocabulary(), options)?.play(scenario.seed, &scenario.lines)
}
