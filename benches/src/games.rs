//! Work on the rules of whole games. It uses only the released API, so that it can be timed on that engine too.

use gas_core::{Actor, EventKind, Rules, World};
use std::hint::black_box;
use std::time::Duration;

/// One frame at 60 Hz.
pub const FRAME: Duration = Duration::from_micros(16_667);
pub const SHOOTER: &str = include_str!("../../tests/cases/games/lyra.toml");
const BIG_GAME: &str = include_str!("../big_game.toml");
const FIGHTERS: usize = 1000;
/// Each fighter tries a skill once in this many frames.
const TURN: usize = 30;
/// A fight is timed over this many frames, since a shorter sample could fall between its busy ones.
pub const FIGHT_FRAMES: usize = 300;

/// One RifleHit at 30 metres, which gives the health that is left.
pub fn rifle_hit(rules: &Rules) -> impl FnMut() -> f32 + use<> {
    let [health, most, team] = ["Health", "MaxHealth", "Team"].map(|name| rules.attribute(name).unwrap());
    let (hit, distance) = (rules.effect("RifleHit").unwrap(), rules.caller("Distance").unwrap());
    let mut world = World::new(rules, 0);
    let [ana, bo] = [(); 2].map(|()| world.spawn(rules.archetype("Soldier").unwrap()));
    world.advance(Duration::from_secs(3));
    world.set_base(bo, team, 1.0).unwrap();
    world.set_base(bo, most, 1e6).unwrap();
    move || {
        if world.current(bo, health) < 1e3 {
            world.set_base(bo, health, 1e6).unwrap();
        }
        world.apply(hit.from(ana).caller(distance, 30.0), bo).unwrap();
        black_box(world.drain_events().count());
        let left = world.current(bo, health);
        assert!(left < 1e6, "the hit did no damage");
        left
    }
}

/// [`FIGHT_FRAMES`] frames of 1,000 actors that have fought in pairs for a minute. It gives one fighter's health.
pub fn fight() -> impl FnMut() -> f32 {
    let rules = Rules::parse(BIG_GAME).unwrap();
    let [health, most, mana] = ["Health", "MaxHealth", "Mana"].map(|name| rules.attribute(name).unwrap());
    let (mut world, hit) = (World::new(&rules, 0), rules.tag("Event.Hit").unwrap());
    let class = |place| rules.archetype(&format!("Class{}", place % 20)).unwrap();
    let fighters: Vec<Actor> = (0..FIGHTERS).map(|place| world.spawn(class(place))).collect();
    fighters.iter().for_each(|&fighter| world.set_base(fighter, most, 1e5).unwrap());
    let skills_of = |&fighter| world.grants(fighter).filter(|it| it.input.is_some()).map(|it| it.ability).collect();
    let skills: Vec<Vec<_>> = fighters.iter().map(skills_of).collect();
    let (mut frame, mut launches) = (0, Vec::new());
    let mut play = move || {
        frame += 1;
        for place in (frame % TURN..FIGHTERS).step_by(TURN) {
            let (fighter, foe, skills) = (fighters[place], fighters[place ^ 1], &skills[place]);
            // Nobody dies or runs dry, so that the fight stays the same however long the benchmark runs.
            for (attribute, least) in [(health, 5e4), (mana, 30.0)] {
                if world.current(fighter, attribute) < least {
                    world.set_base(fighter, attribute, 1e5).unwrap();
                }
            }
            // A skill may be refused, as in any fight. An animation's hit then comes for the one that is running.
            if world.activate(fighter, skills[(frame / TURN + place) % skills.len()].at(foe)).is_err() {
                world.send_event(fighter, hit.at(foe)).unwrap();
            }
        }
        world.advance(FRAME);
        launches.extend(world.drain_events().filter_map(|event| match event.kind {
            EventKind::Launched { handle, .. } => Some(handle),
            _ => None,
        }));
        for launch in launches.drain(..) {
            world.land(launch, fighters[launch.actor().number() as usize ^ 1]).unwrap();
        }
        world.current(fighters[0], health)
    };
    (0..3600).for_each(|_| _ = play());
    move || {
        (1..FIGHT_FRAMES).for_each(|_| _ = play());
        play()
    }
}
