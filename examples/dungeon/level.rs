//! The server of one level: it keeps the rooms, lands the projectiles, rolls the loot and sends the updates.

use crate::{FRAME, PLAYERS, Result};
use gas_core::{Actor, ClientId, EventKind, Incoming, Operation, Request, Rules, Server, World};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

const MONSTERS: usize = 50;

struct Room {
    client: ClientId,
    hero: Actor,
    monsters: Vec<Actor>,
}

pub struct Level {
    server: Server,
    rooms: Vec<Room>,
    random: ChaCha8Rng,
}

impl Level {
    /// `characters` are the saved heroes. With none, new ones are made.
    pub fn new(rules: &Rules, number: u64, characters: &[Vec<u8>]) -> Result<Self> {
        let mut server = Server::new(World::new(rules, number));
        server.set_message_size(1200);
        let mut rooms = Vec::new();
        for seat in 0..PLAYERS {
            let hero = match characters.get(seat) {
                Some(save) => server.world_mut().restore_actor(save)?,
                None => server.world_mut().spawn(rules.archetype("Hero")?),
            };
            rooms.push(Room { client: server.join(&[hero]), hero, monsters: Vec::new() });
        }
        for place in 0..MONSTERS {
            rooms[place % PLAYERS].monsters.push(server.world_mut().spawn(rules.archetype("Monster")?));
        }
        Ok(Self { server, rooms, random: ChaCha8Rng::seed_from_u64(number) })
    }

    pub fn is_clear(&self) -> bool {
        self.rooms.iter().all(|room| room.monsters.is_empty())
    }

    pub fn save_heroes(&self) -> Result<Vec<Vec<u8>>> {
        self.rooms.iter().map(|room| Ok(self.server.world().save_actor(room.hero)?)).collect()
    }

    /// Takes a message from each player, plays one frame, and gives the messages for each.
    pub fn frame(&mut self, messages: impl Iterator<Item = Vec<u8>>) -> Result<Vec<Vec<Vec<u8>>>> {
        for (room, message) in self.rooms.iter().zip(messages) {
            self.server.receive(room.client, &message)?;
        }
        // A target is only the client's word, so one that is dead or in another room is vetoed.
        let is_in_reach = |incoming: Incoming| match incoming.request {
            Request::Activate(cast) => self.rooms.iter().any(|room| {
                room.hero == incoming.actor && cast.targets().iter().all(|target| room.monsters.contains(target))
            }),
            _ => true,
        };
        self.server.advance_vetted(FRAME, is_in_reach);
        self.monsters_bite()?;
        self.answer_events()?;

        let mut updates = Vec::new();
        for &Room { client, ref monsters, .. } in &self.rooms {
            self.server.set_relevant(client, Some(monsters));
            let count = self.server.parts_left(client).clamp(1, 8);
            let mut messages: Vec<_> = (0..count).filter_map(|_| self.server.update(client)).collect();
            // The link loses one message in five.
            messages.retain(|_| !self.random.next_u32().is_multiple_of(5));
            updates.push(messages);
        }
        Ok(updates)
    }

    fn monsters_bite(&mut self) -> Result<()> {
        let world = self.server.world_mut();
        for room in &self.rooms {
            if let Some(&monster) = room.monsters.last().filter(|_| self.random.next_u32().is_multiple_of(150)) {
                world.apply(world.rules().effect("Bite")?.from(monster), room.hero)?;
            }
        }
        Ok(())
    }

    fn answer_events(&mut self) -> Result<()> {
        let health = self.server.world().rules().attribute("Health")?;
        while let Some(event) = self.server.world_mut().poll_event() {
            let world = self.server.world_mut();
            match event.kind {
                // The target may have burnt to death meanwhile, which uses the launch up all the same.
                EventKind::Launched { handle, target: Some(target), .. } => drop(world.land(handle, target)),
                EventKind::AttributeChanged { attribute, new: 0.0, cause: Some(cause), .. }
                    if attribute == health && self.rooms.iter().all(|room| room.hero != event.actor) =>
                {
                    world.despawn(event.actor)?;
                    self.rooms.iter_mut().for_each(|room| room.monsters.retain(|&monster| monster != event.actor));
                    self.roll_loot(cause.source)?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A kill may give a ring with a rolled affix, or a fury that grows stronger and longer each time.
    fn roll_loot(&mut self, hero: Actor) -> Result<()> {
        let world = self.server.world_mut();
        let rules = world.rules().clone();
        let (ring, fury) = (rules.effect("Ring")?, rules.effect("Fury")?);
        let running = world.effects(hero).find(|running| running.effect == fury);
        match (self.random.next_u32() % 5, running) {
            (0, _) => {
                let affix = (1 + self.random.next_u32() % 4) as f32;
                world.apply(ring.from(hero).modifier(rules.attribute("Power")?, Operation::Add, affix), hero)?;
            }
            (1, Some(running)) => {
                world.set_effect_level(running.handle, running.level + 1.0)?;
                world.shift(running.handle, 10.0)?;
            }
            (1, None) => drop(world.apply(fury, hero)?),
            _ => {}
        }
        Ok(())
    }
}
