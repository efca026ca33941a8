//! Measures how time and memory grow with ten times the work, and that memory stays flat over a long game.
//!
//! With the argument `clone` it prints only the bytes in a clone of 100 actors. With `once ROW SIZE` it does one
//! row's work, counting from 0, and prints the seconds.

use allocation_counter::measure;
use gas_benches::games::{self, FIGHT_FRAMES};
use gas_benches::{FRAME, crowd, crowd_rules, crowd_rules_text};
use gas_core::{Rules, World};
use std::collections::VecDeque;
use std::hint::black_box;
use std::process::Command;
use std::time::Instant;

const RUNS: usize = 15;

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

/// Times one run in a process of its own. In one process, a small run would reuse the last one's pages, and a large
/// one would not.
fn seconds(work: usize, size: usize) -> f64 {
    let mut child = Command::new(std::env::current_exe().unwrap());
    let output = child.args(["once", &work.to_string(), &size.to_string()]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().parse().unwrap()
}

fn main() {
    let rules = crowd_rules();
    let among_actors = |actors| play(&rules, actors, 10);
    let works: [Work; 5] = [
        ("actors", 100, &among_actors),
        ("actors", 1000, &among_actors),
        ("effects on each of 100 actors", 10, &|effects| play(&rules, 100, effects)),
        ("attributes and effects in the rules", 300, &|count| drop(Rules::parse(&crowd_rules_text(count)).unwrap())),
        ("steps of spawning, applying and despawning", 1_000_000, &|steps| churn(&rules, steps)),
    ];
    match &std::env::args().collect::<Vec<_>>()[1..] {
        [mode] if mode == "clone" => {
            let (world, _) = crowd(&rules, 100, 8, 2);
            return println!("{}", measure(|| std::mem::forget(world.clone())).bytes_current);
        }
        [mode, work, size] if mode == "once" => {
            let start = Instant::now();
            works[work.parse::<usize>().unwrap()].2(size.parse().unwrap());
            return println!("{}", start.elapsed().as_secs_f64());
        }
        _ => {}
    }
    println!("| Ten times the | From | Time | Memory |\n|---|---|---|---|");
    for (place, (name, size, work)) in works.into_iter().enumerate() {
        let runs: Vec<[f64; 2]> = (0..RUNS).map(|_| [size, 10 * size].map(|size| seconds(place, size))).collect();
        let [small, large] = [0, 1].map(|which| runs.iter().map(|run| run[which]).min_by(f64::total_cmp).unwrap());
        let [less, more] = [size, 10 * size].map(|size| measure(|| work(size)).bytes_max as f64);
        println!("| {name} | {size} | {:.1}x | {:.2}x |", large / small, more / less);
    }
    let held = measure(|| std::mem::forget(crowd(&rules, 10_000, 8, 2).0)).bytes_current;
    println!("\n{} bytes an actor, with 16 attributes and 10 effects", held / 10_000);
    let mut fight = games::fight();
    let allocations = measure(|| (0..600 / FIGHT_FRAMES).for_each(|_| _ = fight())).count_total;
    println!("{allocations} allocations in 600 frames of a fight that has run for a minute");
}
