//! The two engines behind one interface, in the plain data of gas-schema.

mod engine;
mod labels;
mod net;
mod oracle;

pub use engine::Engine;
pub use gas_oracle::Oracle;
pub use net::{EngineClient, Served, seal};

use gas_schema::{Command, Micros, Name, Outcome, State};

/// An implementation of the rules, driven one step at a time.
pub trait Backend {
    /// Runs a command from the host, with its resolving.
    fn run(&mut self, command: &Command) -> Outcome;

    /// Makes an effect label name nothing. A line that ends in `as L` does this first.
    fn forget_effect_label(&mut self, label: &Name);

    /// When the first timer is due.
    fn next_timer(&mut self) -> Option<Micros>;

    /// Moves the clock to the first timer due at or before `until` and fires it, with its resolving.
    /// With no such timer it moves the clock to `until` and gives `None`.
    fn fire_timer(&mut self, until: Micros) -> Option<Outcome>;

    /// All that can be seen (TRACE-3).
    fn state(&self) -> State;
}
