//! The usual table.

use super::{Playable, Played};
use crate::run::Player;
use gas_schema::{Name, State, Step};

impl Playable for Player {
    fn play(&mut self, step: &Step) -> Played {
        let refused = self.step(step).refusal.is_some();
        Played { refused, ends_case: self.is_over() }
    }

    fn state(&self) -> &State {
        Player::state(self)
    }

    fn view(&self, client: &Name) -> Option<&State> {
        Player::view(self, client)
    }
}
