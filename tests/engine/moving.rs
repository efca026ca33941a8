//! Tests saving one actor, and bringing it into another world.

use super::saves::{edited, mid_fight};
use super::*;
use gas_core::{DecodeError, Listen, RecordingError};
use gas_harness::engines::seal;

/// A world like that of `mid_fight`, with another clock and another actor.
fn second_level(rules: &Rules) -> World {
    let mut world = World::recorded(rules, 99);
    world.set_experience(rules.experience("Duel").unwrap()).unwrap();
    world.add_global(gas_core::Global::Effect(rules.effect("Ward").unwrap())).unwrap();
    world.spawn_default();
    world.advance(seconds(100.0));
    world.drain_events().for_each(drop);
    world
}

fn shown(world: &World, actor: Actor) -> impl PartialEq + std::fmt::Debug + use<> {
    let effects = world.effects(actor).map(|it| (world.rules().name(it.effect).to_owned(), it.left, it.next_tick));
    (
        ["Health", "Shield", "Speed"].map(|name| value(world, actor, name)),
        effects.collect::<Vec<_>>(),
        world.grants(actor).count(),
    )
}

/// Every release must open the file. It was written from `mid_fight`, and is never written again.
#[test]
fn a_saved_actor_goes_on_with_its_timers_draws_and_sources() {
    let (old, _, bo) = mid_fight(&duel());
    for save in [&old.save_actor(bo).unwrap()[..], include_bytes!("actor-version-2.save")] {
        let (mut old, mut new) = (old.clone(), second_level(&duel()));
        new.listen(Listen::Trace);
        let moved = new.restore_actor(save).unwrap();
        let heard = events(&mut new);
        assert!(heard[0] == EventKind::Spawned && !heard.iter().any(|kind| matches!(kind, EventKind::Trace(_))));
        assert!(
            old.effects(bo).all(|it| new.effect(it.handle.moved_to(moved)).is_some_and(|new| new.effect == it.effect))
        );
        assert_eq!((new.actors().count(), new.recording().err()), (2, Some(RecordingError::RestoredActor)));
        for _ in 0..4 {
            assert_eq!(shown(&new, moved), shown(&old, bo));
            [&mut old, &mut new].into_iter().for_each(|world| world.advance(seconds(1.5)));
        }
        assert_eq!(new.inspect().actors.len(), 2, "the sources are forgotten with their effects");
    }
}

#[test]
fn a_saved_actor_follows_new_rules_with_no_hook_run() {
    let (old, _, bo) = mid_fight(&duel());
    let rules = edited(&[("max = \"MaxHealth\"", "max = \"MaxHealth / 2\", post_change = \"notify(Hurt)\"")]);
    let mut new = second_level(&rules);
    let moved = new.restore_actor(&old.save_actor(bo).unwrap()).unwrap();
    assert_eq!(value(&new, moved, "Health"), 50.0);
    assert!(!events(&mut new).iter().any(|kind| matches!(kind, EventKind::Notified { .. })));

    let lacking = World::new(&edited(&[("Burn =", "Scorch =")]), 0).restore_actor(&old.save_actor(bo).unwrap());
    assert_eq!(lacking, Err(DecodeError::Missing(vec!["effect `Burn`".into()])));
}

#[test]
fn what_the_old_world_held_on_an_actor_stays_behind() {
    let rules = edited(&[("hold(Haste)", "hold(Haste, target)")]);
    let (mut old, ana, bo) = two_mages(&rules);
    old.add_global(gas_core::Global::Effect(rules.effect("Ward").unwrap())).unwrap();
    old.activate(ana, rules.ability("Cast").unwrap().at(bo)).unwrap();
    let mut new = World::new(&rules, 0);
    let moved = new.restore_actor(&old.save_actor(bo).unwrap()).unwrap();
    assert_eq!(
        ["Speed", "Shield"].map(|name| (value(&old, bo, name), value(&new, moved, name))),
        [(110.0, 100.0), (30.0, 0.0)]
    );
}

#[test]
fn a_damaged_actor_is_refused_and_changes_nothing_or_plays_on() {
    let (old, _, bo) = mid_fight(&duel());
    let (save, level) = (old.save_actor(bo).unwrap(), second_level(&duel()));
    assert_eq!(level.clone().restore_actor(&old.save()), Err(DecodeError::WrongKind));
    for (place, byte) in (0..save.len() - 4).flat_map(|place| [0, 1, 2, 0x7f, 0xff].map(|byte| (place, byte))) {
        let (mut forged, mut world) = (save[..save.len() - 4].to_vec(), level.clone());
        forged[place] = byte;
        match world.restore_actor(&seal(&forged)) {
            Err(_) => assert_eq!(world.checksum(), level.checksum()),
            Ok(_) => assert!(
                (0..1000).any(|_| !world.step_toward(seconds(130.0))) && World::restore(&duel(), &world.save()).is_ok()
            ),
        }
    }
}

#[test]
fn a_forged_actor_cannot_be_its_own_despawned_source() {
    let rules = Rules::parse("effects.Mark.duration = 'infinite'").unwrap();
    let mut world = World::new(&rules, 0);
    let [ana, bo] = [(); 2].map(|()| world.spawn_default());
    world.apply(rules.effect("Mark").unwrap().from(ana), bo).unwrap();
    let save = world.save_actor(bo).unwrap();
    // The list has 2 actors, and the first is stored as slot 0, detail 2 (despawned) and number 0.
    let list = save.windows(4).position(|bytes| bytes == [2, 0, 2, 0]).unwrap();
    let restore_with_source = |number| {
        let mut forged = save[..save.len() - 4].to_vec();
        (forged[list + 1], forged[list + 3]) = (number, number);
        World::new(&rules, 0).restore_actor(&seal(&forged)).map(drop)
    };
    assert_eq!([0, 1].map(restore_with_source), [Ok(()), Err(DecodeError::Corrupt)]);
}
