//! A duel that goes from one frame to the next by its players' inputs alone.

use crate::Result;
use gas_core::{Actor, AttributeId, EffectId, Event, EventKind, NotificationId, Rules, TagId, World};
use std::time::Duration;

const FRAME: Duration = Duration::from_micros(16_667);

/// Whether jab and guard are held down.
pub type Buttons = [bool; 2];

/// All that changes from frame to frame. A clone is a snapshot, with the world's timers and random streams.
#[derive(Clone)]
pub struct State {
    world: World,
    held: [Buttons; 2],
}

impl State {
    pub fn checksum(&self) -> u128 {
        let held = self.held.as_flattened().iter().fold(0, |bits, &held| bits << 1 | u128::from(held));
        held << 64 | u128::from(self.world.checksum())
    }
}

pub struct Game {
    pub state: State,
    fighters: [Actor; 2],
    inputs: [TagId; 2],
    strike: NotificationId,
    jab: EffectId,
    health: AttributeId,
}

impl Game {
    pub fn new(seed: u64) -> Result<Self> {
        let rules = Rules::parse(include_str!("../rules.toml"))?;
        let (mut world, fighter) = (World::new(&rules, seed), rules.archetype("Fighter")?);
        Ok(Self {
            fighters: [world.spawn(fighter), world.spawn(fighter)],
            state: State { world, held: Default::default() },
            inputs: [rules.tag("Input.Jab")?, rules.tag("Input.Guard")?],
            strike: rules.notification("Strike")?,
            jab: rules.effect("Jab")?,
            health: rules.attribute("Health")?,
        })
    }

    pub fn advance(&mut self, buttons: [Buttons; 2]) -> Result<()> {
        let State { world, held } = &mut self.state;
        for (player, &fighter) in self.fighters.iter().enumerate() {
            for (button, &input) in self.inputs.iter().enumerate() {
                match (held[player][button], buttons[player][button]) {
                    (false, true) => world.press(fighter, input)?,
                    (true, false) => world.release(fighter, input)?,
                    _ => {}
                }
            }
        }
        *held = buttons;
        world.advance(FRAME);

        // A frame that is played again tells its events again. Answer them every time; show them only the first.
        for event in world.drain_events().collect::<Vec<Event>>() {
            if matches!(event.kind, EventKind::Notified { name, .. } if name == self.strike) {
                let opponent = self.fighters[usize::from(event.actor == self.fighters[0])];
                // A guard refuses it.
                world.apply(self.jab.from(event.actor), opponent).ok();
            }
        }
        Ok(())
    }

    pub fn health(&self) -> [f32; 2] {
        self.fighters.map(|fighter| self.state.world.current(fighter, self.health))
    }
}
