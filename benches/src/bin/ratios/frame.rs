//! A 60 Hz frame: 10,000 actors with 10 effects each, 2 of them on staggered 1 s periods.

use crate::contest::Contest;
use bevy_alchemy::{AlchemyPlugin, Delay, EffectTimer, Effecting, Lifetime};
use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_time::Time;
use gas_benches::{FRAME, crowd_rules, crowd_with, games, staggered};
use gas_core::Listen;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::black_box;
use std::time::Duration;

const ACTORS: usize = 10_000;
const SECOND: u64 = 1_000_000;
/// The actor whose health each contender gives.
const WATCHED: usize = 4321;

/// A heap of timers, and each actor's 16 values.
fn floor() -> impl FnMut() -> f32 {
    let mut values = vec![[1e6f32; 16]; ACTORS];
    let mut timers: BinaryHeap<_> =
        staggered(2 * ACTORS, ACTORS).map(|(start, actor)| Reverse((start + SECOND, actor))).collect();
    let mut now = SECOND;
    move || {
        now += FRAME.as_micros() as u64;
        while let Some(mut first) = timers.peek_mut().filter(|first| first.0.0 <= now) {
            values[first.0.1][0] -= 1.0;
            first.0.0 += SECOND;
        }
        values[WATCHED][0]
    }
}

fn core(actors: usize, poisons: usize, periodic: &str) -> impl FnMut() -> f32 + use<> {
    let rules = crowd_rules();
    let ((mut world, actors), health) =
        (crowd_with(&rules, actors, 10 - poisons, poisons, periodic), rules.attribute("A0").unwrap());
    let watched = actors[WATCHED % actors.len()];
    world.listen(Listen::Events);
    move || {
        world.advance(FRAME);
        black_box(world.drain_events().count());
        world.current(watched, health)
    }
}

#[derive(Component)]
struct Values([f32; 16]);

fn poison(effects: Query<(&Effecting, &Delay)>, mut targets: Query<&mut Values>) {
    for (target, delay) in effects {
        if delay.timer.is_finished() {
            targets.get_mut(target.0).unwrap().0[0] -= 1.0;
        }
    }
}

fn alchemy(actors: usize, poisons: usize) -> impl FnMut() -> f32 {
    let mut app = App::new();
    app.add_plugins(AlchemyPlugin).init_resource::<Time>().add_systems(Update, poison);
    let world = app.world_mut();
    let entities: Vec<_> = (0..actors).map(|_| world.spawn(Values([1e6; 16])).id()).collect();
    for &entity in &entities {
        for _ in poisons..10 {
            world.spawn((Effecting(entity), Lifetime::from_seconds(1e9)));
        }
    }
    for (start, actor) in staggered(poisons * actors, actors) {
        let mut delay = Delay::from_seconds(1.0);
        delay.timer.set_elapsed(Duration::from_micros(SECOND - start));
        world.spawn((Effecting(entities[actor]), delay));
    }
    move || {
        app.world_mut().resource_mut::<Time>().advance_by(FRAME);
        app.update();
        app.world().get::<Values>(entities[WATCHED % actors]).unwrap().0[0]
    }
}

pub fn busy() -> Contest {
    Contest::new(1)
        .with("floor", floor())
        .with("gas-core", core(ACTORS, 2, "Burn"))
        .with("gas-core, a constant", core(ACTORS, 2, "Poison"))
        .with("bevy_alchemy", alchemy(ACTORS, 2))
}

pub fn idle() -> Contest {
    Contest::new(1)
        .with("gas-core, 100 actors", core(100, 0, "Poison"))
        .with("gas-core, 100,000 actors", core(100_000, 0, "Poison"))
        .with("bevy_alchemy, 100 actors", alchemy(100, 0))
        .with("bevy_alchemy, 100,000 actors", alchemy(100_000, 0))
}

pub fn fight() -> Contest {
    Contest::new(games::FIGHT_FRAMES).with("gas-core", games::fight()).with_released("fight")
}
