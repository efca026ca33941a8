//! Compares the fast path for plain effects with the general path, which recorded worlds use for commands and
//! traced worlds for ticks. The oracle cannot check this: it sees no event causes and no `non-finite` warnings.

use super::*;
use gas_core::{EffectHandle, Listen};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

const RULES: &str = r#"
    [settings]
    max_effects = 12

    [attributes.Stats]
    Speed = { base = 100, max = 130 }
    Armor = 0.1
    Power = 3

    [effects]
    Haste = { duration = "infinite", modifiers = [{ attribute = "Speed", add = 10.1 }] }
    Plate = { duration = 2, modifiers = [{ attribute = "Power", multiply = 0.7 }, { attribute = "Armor", add = 0.3 }] }
    Glow = { duration = 3, grants = ["Lit"], cues = ["Cue.Glow"], modifiers = [{ attribute = "Armor", add = -0.7 }] }
    Vast = { duration = 4, modifiers = [{ attribute = "Armor", add = 3e38 }] }
    Shade = { duration = 5, ongoing = "!Lit", modifiers = [{ attribute = "Speed", add = -0.3 }] }
    Regen = { duration = 6, period = 0.1, stacking = { limit = 2 }, modifiers = [{ attribute = "Speed", add = 0.7 }] }
    Swell = { duration = 1, period = 0.3, modifiers = [{ attribute = "Armor", add = 2e38 }] }
"#;

/// Plays random commands. Each step gives one line: its result, its events up to level `kept`, and the checksum.
fn play(mut world: World, listen: Listen, kept: Listen) -> Vec<String> {
    let (rules, mut dice) = (world.rules().clone(), ChaCha8Rng::seed_from_u64(1));
    let mut below = |count: usize| dice.next_u32() as usize % count;
    let effects = ["Haste", "Plate", "Glow", "Vast", "Shade", "Regen", "Swell"].map(|name| rules.effect(name).unwrap());
    let stats = rules.attribute_set("Stats").unwrap();
    world.listen(listen);
    let (mut actors, mut held) = ([(); 3].map(|()| world.spawn_default()), Vec::<EffectHandle>::new());
    let step = |_| {
        let (place, source) = (below(3), actors[below(3)]);
        let result = match below(20) {
            0 => world.despawn(std::mem::replace(&mut actors[place], Actor::from_bits(u64::MAX))),
            1 | 2 if !world.contains(actors[place]) => {
                actors[place] = world.spawn_default();
                Ok(())
            }
            1 => world.detach(actors[place], stats),
            2 | 3 => world.attach(actors[place], stats),
            4..10 if !held.is_empty() => world.remove(held.swap_remove(below(held.len()))),
            _ => {
                let application =
                    effects[below(effects.len())].from(source).level([1.0, -0.0, 2.5, f32::NAN][below(4)]);
                world.apply(application, actors[place]).map(|handle| held.extend(handle))
            }
        };
        world.advance(seconds(0.02));
        let level = |kind| if matches!(kind, EventKind::Trace(_)) { Listen::Trace } else { Listen::Events };
        let events: Vec<_> = world.drain_events().filter(|event| level(event.kind) <= kept).collect();
        format!("{result:?} {events:?} {}", world.checksum())
    };
    (0..3000).map(step).collect()
}

#[test]
fn the_shortcut_tells_what_the_long_way_does() {
    let rules = Rules::parse(RULES).unwrap();
    for listen in [Listen::Nothing, Listen::Events, Listen::Trace] {
        let short = play(World::new(&rules, 0), listen, listen);
        let long = play(World::recorded(&rules, 0), Listen::Trace, listen);
        short.iter().zip(&long).for_each(|(short, long)| assert_eq!(short, long));
        for seen in ["NonFinite, subject: Attribute", "Err(Full)", "EffectSwitched", "cause: Some"] {
            assert!(listen == Listen::Nothing || long.iter().any(|line| line.contains(seen)), "{seen}");
        }
    }
}

#[test]
fn events_keep_their_order_however_they_are_taken() {
    let rules = Rules::parse(RULES).unwrap();
    let (mut world, haste) = (World::new(&rules, 0), rules.effect("Haste").unwrap());
    let actor = world.spawn_default();
    let (mut drained, mut polled) = (world.clone(), Vec::new());
    for round in 0..100 {
        for world in [&mut world, &mut drained] {
            let handle = world.apply(haste, actor).unwrap().unwrap();
            world.remove(handle).unwrap();
        }
        polled.extend((0..round % 7).map_while(|_| world.poll_event()));
    }
    polled.extend(world.drain_events());
    assert!(polled.len() > 400);
    assert_eq!(polled, drained.drain_events().collect::<Vec<_>>());
}
