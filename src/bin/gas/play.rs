//! The flags of the commands that play a scenario.

use gas_harness::run::{Engines, Options};

#[derive(clap::Args)]
pub struct PlayArgs {
    /// Which implementations of the rules play; `core` alone is faster, and enough for a flaw in rules
    #[arg(long, value_enum, default_value_t)]
    engine: Engines,
    /// Stop a scenario that passes this many steps, timers included
    #[arg(long, value_name = "N", default_value_t = Options::default().max_steps)]
    max_steps: u64,
}

impl PlayArgs {
    pub fn options(&self) -> Options {
        Options { engines: self.engine, max_steps: self.max_steps, ..Options::default() }
    }
}
