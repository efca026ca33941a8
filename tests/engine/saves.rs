//! Tests saving, restoring and reloading a world, with changed rules and with damaged saves.

use super::*;
use gas_core::{DecodeError, Global, Grant, Token};
use gas_harness::engines::seal;
use gas_harness::explore::generate::{self, Focus};

/// A fight with something of every kind in it, half a second into a cast.
pub(super) fn mid_fight(rules: &Rules) -> (World, Actor, Actor) {
    let (mut world, ana, bo) = two_mages(rules);
    let (effect, cast) = (|name| rules.effect(name).unwrap(), rules.ability("Cast").unwrap());
    world.set_experience(rules.experience("Duel").unwrap()).unwrap();
    world.add_global(Global::Effect(effect("Ward"))).unwrap();
    let [gone, ghost] = [(); 2].map(|()| world.spawn_default());
    world.activate(ghost, cast).unwrap();
    world.advance(seconds(1.0));
    world.make_spec(effect("Fireball").from(bo).caller(rules.caller("Bonus").unwrap(), 3.0)).unwrap();
    world.apply(effect("Haste").from(ghost), bo).unwrap();
    world.despawn(gone).unwrap();
    world.despawn(ghost).unwrap();
    world.apply(effect("Burn").from(ana).causer(Token(4)), bo).unwrap();
    world.apply(effect("Tome"), bo).unwrap();
    world.add_tag(bo, rules.tag("State.Free").unwrap()).unwrap();
    world.grant(bo, Grant::from(cast).level(2).source(Token(6))).unwrap();
    world.press(ana, rules.tag("Input.Cast").unwrap()).unwrap();
    world.advance(seconds(0.5));
    world.drain_events().for_each(drop);
    (world, ana, bo)
}

pub(super) fn edited(edits: &[(&str, &str)]) -> Rules {
    let edit = |text: String, (old, new): &(&str, &str)| {
        assert!(text.contains(old), "{old}");
        text.replacen(old, new, 1)
    };
    Rules::parse(&edits.iter().fold(DUEL.into(), edit)).unwrap()
}

/// Plays on, and returns the visible state, sorted so that the order of the rules does not matter.
fn outcome(mut world: World, ana: Actor, bo: Actor) -> String {
    world.advance(seconds(1.0));
    let (fireball, _) = world.launched(ana).next().unwrap();
    world.land(fireball, bo).unwrap();
    world.advance(seconds(2.0));
    let heir = world.spawn_default();
    let mut state = world.inspect();
    for actor in &mut state.actors {
        actor.sets.sort();
        actor.attributes.sort_by(|a, b| a.name.cmp(&b.name));
    }
    format!("{} {state:#?}", heir.to_bits())
}

#[test]
fn a_restored_world_goes_on_as_if_never_saved() {
    let (world, ana, bo) = mid_fight(&duel());
    let mut restored = World::restore(&duel(), &world.save()).unwrap();
    assert_eq!((restored.save(), events(&mut restored)), (world.save(), vec![]));
    assert_eq!(outcome(restored, ana, bo), outcome(world, ana, bo));
}

/// Every release must open these files. They were written from `mid_fight`, and are never written again.
#[test]
fn a_save_of_each_version_opens() {
    for save in [&include_bytes!("version-1.save")[..], include_bytes!("version-2.save")] {
        let (world, ana, bo) = mid_fight(&duel());
        let restored = World::restore(&duel(), save).unwrap();
        assert_eq!(restored.checksum(), world.checksum());
        assert_eq!(outcome(restored, ana, bo), outcome(world, ana, bo));
    }
}

/// Version 1 had no limit on a due time, and later versions use the highest ones for paused timers.
#[test]
fn a_far_timer_of_version_1_is_not_paused() {
    let (rules, save) = (duel(), include_bytes!("version-1.save"));
    // These are 21 s, when the Tome expires, and 2^63 + 1 microseconds, as the save encodes numbers.
    let (near, far) = ([0xc0, 0xde, 0x81, 0x0a], [0x81, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x01]);
    let place = save.windows(near.len()).position(|bytes| bytes == near).unwrap();
    let edited = seal(&[&save[..place], &far, &save[place + near.len()..save.len() - 4]].concat());
    let (world, (_, _, bo)) = (World::restore(&rules, &edited).unwrap(), mid_fight(&rules));
    let tome = world.effects(bo).find(|it| rules.name(it.effect) == "Tome").unwrap();
    assert!(!tome.paused && tome.left > Some(seconds(1e12)), "{tome:?}");
}

/// Another release may compute another fingerprint for the same rules, as version 1 did from their printed text.
#[test]
fn a_save_with_another_fingerprint_loads_bit_for_bit() {
    for (number, focus) in (0..1500).zip([Focus::Effects, Focus::Abilities, Focus::Stacking].into_iter().cycle()) {
        let mut scenario = generate::case(&generate::bytes(7, number), focus).scenario;
        scenario.lines.truncate(25);
        let world = super::recording::play(&scenario, World::new);
        let mut save = world.save();
        save["gas-save".len() + 1] ^= 1;
        let restored = World::restore(world.rules(), &seal(&save[..save.len() - 4])).unwrap();
        assert!(restored.save() == world.save(), "{scenario}");
    }
}

#[test]
fn a_save_loads_under_reordered_rules() {
    let (world, ana, bo) = mid_fight(&duel());
    let mut source = duel().source().clone();
    source.attribute_sets.reverse();
    source.attribute_sets.iter_mut().for_each(|set| set.attributes.reverse());
    source.effects.reverse();
    source.abilities.reverse();
    let mut restored = World::restore(&Rules::new(&source).unwrap(), &world.save()).unwrap();
    assert_eq!(events(&mut restored), []);
    assert_eq!(outcome(restored, ana, bo), outcome(world, ana, bo));
}

#[test]
fn retuned_rules_reload_in_a_running_game() {
    let (mut world, ana, bo) = mid_fight(&duel());
    let spent = 30.0 - value(&world, bo, "Shield");
    let rules = edited(&[
        ("add = 30", "add = 40"),
        ("max = \"MaxHealth\"", "max = \"MaxHealth - 25\""),
        ("Power = 10", "Luck = 3\nPower = 10"),
        ("add = \"source.Power\"", "add = \"source.Power + snapshot(target.Luck)\""),
        ("[\"State.Burning\"]", "[\"State.Ablaze\"]"),
        ("play(Chant, 1)", "cue(Cue.Chant); play(Chant, 5)"),
    ]);
    world.reload(&rules).unwrap();
    assert!(spent > 0.0);
    assert_eq!(
        ["Shield", "Health", "Luck", "Speed"].map(|name| value(&world, bo, name)),
        [40.0 - spent, 75.0, 3.0, 113.0]
    );
    assert_eq!(world.base(bo, rules.attribute("Health").unwrap()), 75.0);
    assert_eq!(["State.Burning", "State.Ablaze"].map(|tag| world.has_tag(bo, rules.tag(tag).unwrap())), [false, true]);
    assert_eq!(world.montage(ana).map(|(_, left)| left), Some(seconds(0.5)));
    assert!(events(&mut world).iter().any(|kind| matches!(kind, EventKind::AttributeChanged { new: 75.0, .. })));
}

#[test]
fn effects_follow_their_new_periods_limits_and_grants() {
    let (mut world, ana, bo) = mid_fight(&duel());
    world.apply(duel().effect("Haste").unwrap(), bo).unwrap();
    let rules = edited(&[
        ("limit = 3", "limit = 1"),
        ("Burn = { duration = 3, period = 1,", "Burn = { duration = 3,"),
        ("\"2 + floor(4 * random())\"", "2"),
        ("Ward = { duration = 10,", "Ward = { duration = 10, period = 0.25,"),
        ("abilities = [\"Blink\"]", "abilities = [\"Cast\"]"),
    ]);
    world.reload(&rules).unwrap();
    assert_eq!(world.grants(bo).map(|grant| rules.name(grant.ability)).collect::<Vec<_>>(), ["Cast"; 4]);
    world.advance(seconds(0.5));
    assert_eq!(
        [(bo, "Speed"), (bo, "Damage"), (ana, "Shield")].map(|(actor, name)| value(&world, actor, name)),
        [110.0, 2.0, 60.0]
    );
}

#[test]
fn an_effect_that_was_off_comes_on_when_the_rules_lose_their_last_ongoing() {
    let (mut world, _, bo) = mid_fight(&duel());
    world.apply(duel().effect("Root").unwrap(), bo).unwrap();
    assert!(value(&world, bo, "Speed") > 0.0);
    world.reload(&edited(&[("ongoing = \"!State.Free\", ", ""), ("!State.Silenced", "!State.Free")])).unwrap();
    assert_eq!(value(&world, bo, "Speed"), 0.0);
}

#[test]
fn a_grant_keeps_its_handle_when_its_effect_lists_more() {
    let (mut world, _, bo) = mid_fight(&duel());
    let before: Vec<_> = world.grants(bo).map(|grant| grant.handle).collect();
    world.reload(&edited(&[("abilities = [\"Blink\"]", "abilities = [\"Cast\", \"Blink\"]")])).unwrap();
    let after: Vec<_> = world.grants(bo).map(|grant| grant.handle).collect();
    assert_eq!(after.split_last().unwrap().1, before);
}

#[test]
fn an_ability_whose_script_no_longer_fits_is_cancelled() {
    for edit in [("let bonus = 5", "let other = 1; let bonus = 5"), ("wait_montage", "wait(1)")] {
        let (mut world, ana, _) = mid_fight(&duel());
        world.reload(&edited(&[edit])).unwrap();
        assert_eq!((world.running(ana).count(), world.montage(ana), value(&world, ana, "Speed")), (0, None, 100.0));
        assert!(world.has_tag(ana, world.rules().tag("State.Shaken").unwrap()));
    }
}

#[test]
fn what_the_rules_lack_is_named() {
    let (mut world, ..) = mid_fight(&duel());
    let checksum = world.checksum();
    let error =
        world.reload(&edited(&[("Burn =", "Scorch ="), ("Chant", "Song"), ("Slow =", "Unused =")])).unwrap_err();
    assert_eq!(error.to_string(), "the save uses what the rules lack: effect `Burn`, montage `Chant`");
    let error = world.reload(&edited(&[("Ward = { duration = 10,", "Ward = {")])).unwrap_err();
    assert_eq!((error, world.checksum()), (DecodeError::Missing(vec!["lasting effect `Ward`".into()]), checksum));
}

#[test]
fn a_cut_or_damaged_save_is_an_error() {
    let (rules, save) = (duel(), mid_fight(&duel()).0.save());
    let restore = |bytes: &[u8]| World::restore(&rules, bytes).map(drop);
    let body = &save[..save.len() - 4];
    for place in 0..save.len() {
        assert_eq!(restore(&save[..place]), Err(DecodeError::Corrupt));
        assert!(place >= body.len() || restore(&seal(&body[..place])).is_err());
        let mut damaged = save.clone();
        damaged[place] ^= 0x10;
        assert!(restore(&damaged).is_err());
    }
    assert_eq!(restore(&seal(&[body, &[0]].concat())), Err(DecodeError::Corrupt));
    assert_eq!(restore(DUEL.as_bytes()), Err(DecodeError::WrongKind));
    assert_eq!(restore(&seal(b"gas-save\x03")), Err(DecodeError::Version(3)));
}

#[test]
fn a_forged_save_is_refused_or_plays_on() {
    let (rules, save) = (duel(), mid_fight(&duel()).0.save());
    let mut refused = 0;
    for (place, byte) in (0..save.len() - 4).flat_map(|place| [0, 1, 2, 0x7f, 0xff].map(|byte| (place, byte))) {
        let mut forged = save[..save.len() - 4].to_vec();
        forged[place] = byte;
        let Ok(mut world) = World::restore(&rules, &seal(&forged)) else {
            refused += 1;
            continue;
        };
        let mut effects = world.actors().flat_map(|actor| world.effects(actor));
        assert!(effects.all(|effect| effect.stacks > 0), "byte {place} as {byte} leaves an empty stack");
        drop(effects);
        assert!((0..1000).any(|_| !world.step_toward(seconds(30.0))), "byte {place} as {byte} never stops");
        world.actors().collect::<Vec<_>>().into_iter().for_each(|actor| world.despawn(actor).unwrap());
        assert_eq!(World::restore(&rules, &world.save()).map(|again| again.checksum()), Ok(world.checksum()));
    }
    assert!(refused > save.len());
}

#[test]
fn a_forged_wait_cannot_end_in_the_past() {
    let rules = Rules::parse("abilities.Rest.script = 'wait(2)'").unwrap();
    let (mut world, rest) = (World::new(&rules, 0), rules.ability("Rest").unwrap());
    let actor = world.spawn_default();
    world.grant(actor, rest).unwrap();
    world.activate(actor, rest).unwrap();
    world.advance(seconds(1.0));
    let save = world.save();
    // The wait's due time is stored as 2,000,001, in a varint whose last byte counts 16,384 microseconds.
    let last_byte = save.windows(3).position(|bytes| bytes == [0x81, 0x89, 122]).unwrap() + 2;
    let restore_with = |byte| {
        let mut forged = save[..save.len() - 4].to_vec();
        forged[last_byte] = byte;
        World::restore(&rules, &seal(&forged)).map(drop)
    };
    assert_eq!([61, 60].map(restore_with), [Ok(()), Err(DecodeError::Corrupt)]);
}

#[test]
fn rolling_back_replays_the_same_bits() {
    let (saved, ..) = mid_fight(&duel());
    let mut world = saved.clone();
    let checksums = |world: &mut World| {
        [(); 8].map(|()| {
            world.advance(seconds(0.5));
            world.checksum()
        })
    };
    let first = checksums(&mut world);
    world.spawn_default();
    world.clone_from(&saved);
    assert_eq!(checksums(&mut world), first);
    assert!(first.windows(2).all(|pair| pair[0] != pair[1]));
}
