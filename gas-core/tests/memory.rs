//! Memory, measured with a counting allocator. It is a test program of its own, since the allocator is global.
#![allow(clippy::unwrap_used, reason = "a test's helpers may panic")]

use allocation_counter::measure;
use gas_core::{Actor, Client, Rules, Server, World};
use std::collections::VecDeque;
use std::fmt::Write;
use std::time::Duration;

const FRAME: Duration = Duration::from_micros(16_667);

/// 16 attributes.
fn rules() -> Rules {
    let mut text = String::from(
        r#"
        [executions]
        Shot = "output(Damage, add, snapshot(source.A1) * caller(Scale) * select(has(spec, Head), 2, 1) * random())"

        [effects]
        Poison = { duration = "infinite", period = 1, modifiers = [{ attribute = "Damage", add = 1 }] }
        Buff = { duration = 1000, grants = ["Buffed"], modifiers = [{ attribute = "A1", add = 1 }] }
        Hit = { executions = ["Shot"], cues = ["Impact"], on_apply = ["Flinch"] }
        Flinch = { duration = 0.3, stacking = { limit = 3 }, modifiers = [{ attribute = "A2", multiply = "source.A1" }] }
        Cooldown = { duration = 0.2, grants = ["Cooling"] }

        [abilities.Fire]
        cooldown = "Cooldown"
        script = "commit; hold(Buff); play(Aim, 0.1); wait_montage; apply(Hit, target, Scale = 2, +Head)"

        [attributes.Stats]
        Health = { base = 1e9, min = 0 }
        Damage = { meta = true, post_execute = "Health -= Damage; notify(Hurt, Damage)" }
        "#,
    );
    (1..=14).for_each(|index| writeln!(text, "A{index} = 1").unwrap());
    Rules::parse(&text).unwrap()
}

/// Actors with 10 effects each.
fn crowd(rules: &Rules, count: usize) -> (World, Vec<Actor>) {
    let mut world = World::new(rules, 0);
    let spawn = |_| {
        let actor = world.spawn_default();
        for effect in ["Buff"; 8].into_iter().chain(["Poison"; 2]) {
            world.apply(rules.effect(effect).unwrap(), actor).unwrap();
        }
        world.advance(Duration::from_micros(997));
        world.drain_events().for_each(drop);
        actor
    };
    let actors = (0..count).map(spawn).collect();
    (world, actors)
}

#[test]
fn an_actor_takes_at_most_2_kib() {
    let rules = rules();
    let held = measure(|| std::mem::forget(crowd(&rules, 1000).0)).bytes_current;
    assert!((500..=2048).contains(&(held / 1000)), "{held}");
}

#[test]
fn a_warm_frame_allocates_nothing() {
    let rules = rules();
    let ((mut world, actors), fire) = (crowd(&rules, 50), rules.ability("Fire").unwrap());
    actors.iter().for_each(|&actor| _ = world.grant(actor, fire).unwrap());
    let mut fired = 0;
    let mut play = || {
        for _ in 0..300 {
            fired += actors.windows(2).filter(|pair| world.activate(pair[0], fire.at(pair[1])).is_ok()).count();
            world.advance(FRAME);
            world.drain_events().for_each(drop);
        }
    };
    assert!(measure(&mut play).count_total > 0);
    assert_eq!(measure(&mut play).count_total, 0);
    assert!(fired > 2000, "{fired}");
}

#[test]
fn rolling_back_allocates_nothing() {
    let (saved, _) = crowd(&rules(), 100);
    let mut world = saved.clone();
    let mut roll_back = || {
        world.advance(8 * FRAME);
        world.clone_from(&saved);
    };
    roll_back();
    assert_eq!(measure(roll_back).count_total, 0);
}

/// Plays with a client that joins, and never confirms anything.
fn peak_of_churn(rules: &Rules, rounds: usize) -> u64 {
    let peak = measure(|| {
        let (mut server, mut actors) = (Server::new(World::new(rules, 0)), VecDeque::new());
        let client = server.join(&[]);
        for round in 0..rounds {
            let world = server.world_mut();
            actors.push_back(world.spawn_default());
            let (oldest, newest) = (actors[0], actors[actors.len() - 1]);
            world.apply(rules.effect("Flinch").unwrap().from(oldest), newest).unwrap();
            world.apply(rules.effect("Poison").unwrap().from(oldest), newest).unwrap();
            if actors.len() > 20 {
                world.despawn(actors.pop_front().unwrap()).unwrap();
            }
            world.drain_events().for_each(drop);
            server.advance(FRAME);
            if round % 20_000 == 0 {
                Client::new(rules).receive(&server.update(client).unwrap()).unwrap();
            }
        }
    });
    peak.bytes_max
}

#[test]
fn a_long_game_with_a_silent_client_leaves_memory_flat() {
    let rules = rules();
    let (short, long) = (peak_of_churn(&rules, 60_001), peak_of_churn(&rules, 180_001));
    assert!(long <= short + short / 20, "{short} grew to {long}");
}
