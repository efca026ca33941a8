//! The oracle speaks plain data already.

use super::Backend;
use gas_oracle::Oracle;
use gas_schema::{Command, Micros, Name, Outcome, State};

impl Backend for Oracle {
    fn run(&mut self, command: &Command) -> Outcome {
        Oracle::run(self, command)
    }

    fn forget_effect_label(&mut self, label: &Name) {
        Oracle::forget_effect_label(self, label);
    }

    fn next_timer(&mut self) -> Option<Micros> {
        Oracle::next_timer(self)
    }

    fn fire_timer(&mut self, until: Micros) -> Option<Outcome> {
        Oracle::fire_timer(self, until)
    }

    fn state(&self) -> State {
        Oracle::state(self)
    }
}
