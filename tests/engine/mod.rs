//! Tests the parts of gas-core's API that a scenario cannot reach.

mod clients;
mod commands;
mod game;
mod many_timers;
mod moving;
mod network;
mod queries;
mod recording;
mod reloading;
mod saves;
mod tooltips;
mod withholding;

use game::Game;
use gas_core::{Actor, EventKind, Rules, World};
use std::time::Duration;

const DUEL: &str = include_str!("duel.toml");

fn duel() -> Rules {
    Rules::parse(DUEL).unwrap()
}

/// A world with two mages, and no events left to drain.
fn two_mages(rules: &Rules) -> (World, Actor, Actor) {
    let mut world = World::new(rules, 7);
    let [ana, bo] = [(); 2].map(|()| world.spawn(rules.archetype("Mage").unwrap()));
    world.drain_events().for_each(drop);
    (world, ana, bo)
}

fn seconds(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds)
}

fn events(world: &mut World) -> Vec<EventKind> {
    world.drain_events().map(|event| event.kind).collect()
}

fn value(world: &World, actor: Actor, attribute: &str) -> f32 {
    world.current(actor, world.rules().attribute(attribute).unwrap())
}
