//! Tests that `gas` replays and shrinks the commands that a host recorded in a playtest.

use crate::folder::{folder, gas};
use gas_core::{Activation, Rules, World};
use gas_harness::explore::generate;
use serde_json::Value;
use std::time::Duration;

/// Frost and Web together make `Speed` negative, and only the boss can apply Web.
const RULES: &str = r#"
[attributes.Vitals]
Health = { base = 500, min = 0, max = 500 }
Speed = 600
[effects.Burn]
duration = 2
period = 0.5
stacking = { limit = 3 }
modifiers = [{ attribute = "Health", add = "-level * (1 + random())" }]
[effects.Potion]
modifiers = [{ attribute = "Health", add = 25 }]
[effects.Frost]
duration = 1.5
stacking = { limit = 1 }
modifiers = [{ attribute = "Speed", multiply = 0.4 }]
[effects.Web]
duration = 1
stacking = { limit = 1 }
modifiers = [{ attribute = "Speed", multiply = 0.5 }]
[abilities.Frostbolt]
script = "wait(0.3); apply(Frost, target)"
[abilities.Spin]
script = "wait(0.2); apply(Web, target)"
[ability_sets.Mage]
abilities = ["Frostbolt"]
[ability_sets.Boss]
abilities = ["Spin"]
[actors.Mage]
attributes = ["Vitals"]
ability_sets = ["Mage"]
[actors.Boss]
attributes = ["Vitals"]
ability_sets = ["Boss"]
[invariants]
never_backwards = "Speed >= 0"
"#;

/// Mages fight for 2,500 turns of a command and a wait, and then the boss joins them for `more`.
fn playtest(seed: u64, more: usize) -> (Rules, World) {
    let rules = Rules::parse(RULES).unwrap();
    let mut world = World::recorded(&rules, seed);
    let mut actors = [(); 4].map(|()| world.spawn(rules.archetype("Mage").unwrap()));
    let bytes: Vec<u8> = (0..8).flat_map(|part| generate::bytes(seed, part)).collect();
    for (turn, dice) in bytes.chunks(4).take(2500 + more).enumerate() {
        if turn == 2500 {
            actors[0] = world.spawn(rules.archetype("Boss").unwrap());
        }
        let [source, target] = [dice[1], dice[2]].map(|die| actors[usize::from(die % 4)]);
        let cast = |name| Activation::from(rules.ability(name).unwrap()).at(target);
        let oldest = world.effects(target).next();
        let _refusal = match (dice[0] % 8, oldest) {
            (0 | 1, _) => world.activate(source, cast("Frostbolt")),
            (2, _) => world.activate(source, cast("Spin")),
            (3, Some(effect)) => world.remove(effect.handle),
            (4, _) => world.apply(rules.effect("Potion").unwrap(), target).map(drop),
            _ => world.apply(rules.effect("Burn").unwrap().from(source).level(1 + dice[3] % 3), target).map(drop),
        };
        (0..=dice[3] % 12).for_each(|_| world.advance(Duration::from_micros(16_667)));
    }
    (rules, world)
}

#[test]
fn a_recording_replays_the_same_bits_under_gas_run() {
    let (rules, world) = playtest(1, 0);
    let health = |actor| world.current(actor, rules.attribute("Health").unwrap());
    assert!(world.actors().any(|actor| health(actor).fract() != 0.0));
    let expect = |(number, actor)| format!("expect a{number}.Health == {}\n", health(actor));
    let text = world.recording().unwrap().to_string() + &world.actors().enumerate().map(expect).collect::<String>();
    let (status, printed, errors) = gas(folder(&[("playtest.gas", &text)]).path(), &["run", "playtest.gas"]);
    assert_eq!(status, 0, "{printed}{errors}");
}

#[test]
fn five_thousand_steps_with_one_broken_invariant_shrink_to_under_ten() {
    for seed in 0..3 {
        let game = folder(&[("playtest.gas", &playtest(seed, 500).1.recording().unwrap().to_string())]);
        let (status, printed, errors) = gas(game.path(), &["shrink", "playtest.gas", "-o", "bug.gas", "--json"]);
        assert_eq!(status, 0, "{errors}");
        let shrunk: Value = serde_json::from_str(&printed).unwrap();
        println!("{} steps shrink to {}", shrunk["steps_before"], shrunk["steps"]);
        assert!(shrunk["steps_before"].as_u64() > Some(5000) && shrunk["steps"].as_u64() < Some(10), "{printed}");
        let (status, printed, _) = gas(game.path(), &["run", "bug.gas"]);
        assert!(status == 1 && printed.contains("invariant (never_backwards)"), "{printed}");
    }
}
