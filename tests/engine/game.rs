//! A server and one client, with a perfect link that the test works by hand.

use super::*;
use gas_core::{AbilityId, Client, ClientId, Server};

pub struct Game {
    pub server: Server,
    pub id: ClientId,
    pub client: Client,
    pub ana: Actor,
    pub bo: Actor,
    pub cast: AbilityId,
}

impl Game {
    /// The client owns `ana`, and has its first update.
    pub fn new() -> Self {
        Self::under(duel())
    }

    pub fn under(rules: Rules) -> Self {
        let (world, ana, bo) = two_mages(&rules);
        let mut server = Server::new(world);
        let (id, client, cast) = (server.join(&[ana]), Client::new(&rules), rules.ability("Cast").unwrap());
        let mut game = Self { server, id, client, ana, bo, cast };
        game.down();
        game.client.drain_events().for_each(drop);
        game
    }

    pub fn up(&mut self) {
        self.server.receive(self.id, &self.client.message()).unwrap();
    }

    pub fn down(&mut self) -> usize {
        let update = self.server.update(self.id).unwrap();
        assert_eq!(self.client.receive(&update), Ok(true));
        update.len()
    }

    pub fn apply(&mut self, effect: &str, target: Actor) {
        let effect = self.server.world().rules().effect(effect).unwrap();
        self.server.world_mut().apply(effect, target).unwrap();
    }

    pub fn heard(&mut self) -> Vec<String> {
        let rules = self.client.view().rules().clone();
        self.client.drain_events().map(|event| format!("{:?}", rules.entry(&event).happening)).collect()
    }
}
