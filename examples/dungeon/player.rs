//! A player: takes the updates, casts at the first monster in sight, and hands the events to the screen.

use crate::screen::Screen;
use crate::{FRAME, Result};
use gas_core::{Actor, Client, Rules};

pub struct Player {
    client: Client,
    screen: Option<Screen>,
}

impl Player {
    pub fn new(rules: &Rules, has_screen: bool) -> Self {
        Self { client: Client::new(rules), screen: has_screen.then(Screen::default) }
    }

    pub fn message(&self) -> Vec<u8> {
        self.client.message()
    }

    /// The view holds only the player's own room.
    fn first_monster(&self) -> Option<Actor> {
        self.client.view().actors().find(|actor| !self.client.owned().contains(actor))
    }

    pub fn sees_monsters(&self) -> bool {
        self.first_monster().is_some()
    }

    pub fn frame(&mut self, messages: &[Vec<u8>]) -> Result<()> {
        for message in messages {
            self.client.receive(message)?;
        }
        let &[hero] = self.client.owned() else { return Ok(()) };
        // The clock runs ahead, so that a request reaches the server by its stamp.
        self.client.advance_to(self.client.confirmed_time() + 2 * FRAME);
        self.client.drain_answers().for_each(drop);

        let fireball = self.client.view().rules().ability("Fireball")?;
        if let Some(cast) = self.first_monster().map(|monster| fireball.at(monster))
            && self.client.view().can_activate(hero, cast.clone()).is_ok()
        {
            self.client.activate(hero, cast)?;
        }
        while let Some(event) = self.client.poll_event() {
            if let Some(screen) = &mut self.screen {
                screen.hear(self.client.view(), hero, event)?;
            }
        }
        Ok(())
    }
}
