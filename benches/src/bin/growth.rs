//! Measures how time and memory grow with ten times the work, and that memory stays flat over a long game.
//!
//! With the argument `clone` it prints only the bytes in a clone of 100 actors.

use allocation_counter::measure;
use gas_benches::{FRAME, crowd, crowd_rules, crowd_rules_text};
use gas_core::{Rules, World};
use std::collections::VecDeque;
use std::hint::black_box;
use std::time::Instant;

/// What grows, the size that it starts from, and how to do that much of it.
type Work<'a> = (&'a str, usize, &'a dyn Fn(usize));

/// Spawns, applies and despawns among 100 actors, for this many steps.
fn churn(rules: &Rules, steps: usize) {
    let (mut world, mut actors) = (World::new(rules, 0), VecDeque::new());
    let (buff, poison) = (rules.effect("Buff1").unwrap(), rules.effect("Poison").unwrap());
    for _ in 0..steps / 4 {
        let actor = world.spawn_default();
        actors.push_back(actor);
        world.apply(buff.from(actors[0]), actor).unwrap();
        world.apply(poison.from(actor), actors[actors.len() / 2]).unwrap();
        if actors.len() > 100 {
            world.despawn(actors.pop_front().unwrap()).unwrap();
        }
        world.advance(FRAME);
        world.drain_events().for_each(drop);
    }
}

/// Builds a crowd, and plays it for five seconds.
fn play(rules: &Rules, actors: usize, effects: usize) {
    let (mut world, _) = crowd(rules, actors, effects / 5 * 4, effects / 5);
    (0..300).for_each(|_| world.advance(FRAME));
    black_box(&world);
}

/// The least seconds of five runs, and the most bytes held.
fn cost(work: impl Fn()) -> (f64, f64) {
    let seconds = (0..5).map(|_| {
        let start = Instant::now();
        work();
        start.elapsed()
    });
    (seconds.min().unwrap().as_secs_f64(), measure(&work).bytes_max as f64)
}

fn main() {
    let rules = crowd_rules();
    if std::env::args().any(|argument| argument == "clone") {
        let (world, _) = crowd(&rules, 100, 8, 2);
        return println!("{}", measure(|| std::mem::forget(world.clone())).bytes_current);
    }
    let works: [Work; 4] = [
        ("actors", 1000, &|actors| play(&rules, actors, 10)),
        ("effects on each of 100 actors", 10, &|effects| play(&rules, 100, effects)),
        ("attributes and effects in the rules", 300, &|count| drop(Rules::parse(&crowd_rules_text(count)).unwrap())),
        ("steps of spawning, applying and despawning", 1_000_000, &|steps| churn(&rules, steps)),
    ];
    println!("| Ten times the | From | Time | Memory |\n|---|---|---|---|");
    for (name, size, work) in works {
        let (small, large) = (cost(|| work(size)), cost(|| work(10 * size)));
        println!("| {name} | {size} | {:.1}x | {:.2}x |", large.0 / small.0, large.1 / small.1);
    }
    let held = measure(|| std::mem::forget(crowd(&rules, 10_000, 8, 2).0)).bytes_current;
    println!("\n{} bytes an actor, with 16 attributes and 10 effects", held / 10_000);
}
