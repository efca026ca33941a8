//! The worlds that the benchmarks share.

pub mod games;

pub use games::FRAME;

use gas_core::{Actor, Listen, Rules, World};
use std::fmt::Write;
use std::time::Duration;

/// Rules with `attributes` attributes `A0`..., a lasting `Buff{N}` that adds 1 to each, and `Poison`, which takes 1
/// from `A0` each second. `Burn` takes half its level, through the last attribute, which is a meta one.
pub fn crowd_rules_text(attributes: usize) -> String {
    let mut text = String::from("[attributes.Stats]\n");
    (1..attributes).for_each(|index| writeln!(text, "A{} = 1000000", index - 1).unwrap());
    text += "Damage = { meta = true, post_execute = \"A0 -= Damage\" }\n";
    for index in 0..attributes - 1 {
        let modifiers = format!("[{{ attribute = \"A{index}\", add = 1 }}]");
        writeln!(text, "[effects.Buff{index}]\nduration = 1000000000\nmodifiers = {modifiers}").unwrap();
    }
    for (name, attribute, add) in [("Poison", "A0", "-1"), ("Burn", "Damage", "0.5 * level")] {
        writeln!(text, "[effects.{name}]\nduration = \"infinite\"\nperiod = 1\nexecute_on_apply = false").unwrap();
        writeln!(text, "modifiers = [{{ attribute = \"{attribute}\", add = \"{add}\" }}]").unwrap();
    }
    text
}

/// Those rules with 16 attributes.
pub fn crowd_rules() -> Rules {
    Rules::parse(&crowd_rules_text(16)).unwrap()
}

/// When each of `count` poisons starts, spread over the first second, in microseconds. Neighbours in time are on
/// actors far apart, as in a real fight.
pub fn staggered(count: usize, actors: usize) -> impl Iterator<Item = (u64, usize)> {
    (0..count).map(move |place| (place as u64 * 1_000_000 / count as u64, place * 7919 % actors))
}

/// A world at 1 s whose actors each have `buffs` buffs, on attributes other than `A0`, and `poisons` poisons.
pub fn crowd(rules: &Rules, actors: usize, buffs: usize, poisons: usize) -> (World, Vec<Actor>) {
    crowd_with(rules, actors, buffs, poisons, "Poison")
}

/// As [`crowd`], with another periodic effect. It is applied at level 2.
pub fn crowd_with(rules: &Rules, actors: usize, buffs: usize, poisons: usize, periodic: &str) -> (World, Vec<Actor>) {
    let mut world = World::new(rules, 0);
    world.listen(Listen::Nothing);
    let buffs: Vec<_> = (0..buffs).map(|index| rules.effect(&format!("Buff{}", 1 + index % 14)).unwrap()).collect();
    let mut spawn = |_| {
        let actor = world.spawn_default();
        for &buff in &buffs {
            world.apply(buff, actor).unwrap();
        }
        actor
    };
    let actors: Vec<Actor> = (0..actors).map(&mut spawn).collect();
    let poison = rules.effect(periodic).unwrap();
    for (start, actor) in staggered(actors.len() * poisons, actors.len()) {
        world.advance_to(Duration::from_micros(start));
        world.apply(poison.from(actors[actor]).level(2), actors[actor]).unwrap();
    }
    world.advance_to(Duration::from_secs(1));
    (world, actors)
}
