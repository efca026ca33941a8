//! Tests reloading rules in which an effect has changed while it is on an actor.

use super::*;
use gas_core::{CueKind, EffectHandle, Reloaded};

fn rules(effect: &str) -> Rules {
    Rules::parse(&format!(
        "[attributes.Stats]\nPower = 0\n[effects]\nOther = {{ cues = ['Kept.A'] }}\nIt = {{ {effect} }}"
    ))
    .unwrap()
}

/// Applies the effect twice, lets 1.5 s pass, and reloads.
fn edit(old: &str, new: &str) -> (World, EffectHandle, Reloaded) {
    let mut world = World::new(&rules(old), 0);
    let (actor, effect) = (world.spawn_default(), world.rules().effect("It").unwrap());
    let [_, handle] = [(); 2].map(|()| world.apply(effect, actor).unwrap().unwrap());
    world.advance(seconds(1.5));
    world.drain_events().for_each(drop);
    let reloaded = world.reload(&rules(new)).unwrap();
    (world, handle, reloaded)
}

/// The tags and cues that came and went.
fn shown(world: &mut World) -> Vec<String> {
    let words = |kind| match kind {
        EventKind::TagChanged { tag, held, .. } => Some((if held { "+" } else { "-" }, tag)),
        EventKind::Cue { tag, kind, .. } => Some((if kind == CueKind::Added { "start " } else { "stop " }, tag)),
        _ => None,
    };
    events(world)
        .into_iter()
        .filter_map(words)
        .map(|(verb, tag)| format!("{verb}{}", world.rules().name(tag)))
        .collect()
}

#[test]
fn listeners_hear_of_edited_grants_and_cues() {
    let (mut world, handle, reloaded) = edit(
        "duration = 5, grants = ['Kept.A', 'Kept.B', 'Old'], cues = ['Kept.A', 'Kept.B', 'Gone']",
        "duration = 5, grants = ['kept.b', 'New'], cues = ['kept.b', 'New']",
    );
    assert_eq!(shown(&mut world), ["-Kept.A", "+New", "stop Kept.A", "start New", "stop Kept.A", "start New"]);
    let lost = |name: &str, times| vec![(handle.actor(), name.to_owned()); times];
    assert_eq!((reloaded.lost_tags, reloaded.lost_cues), (lost("Old", 1), lost("Gone", 2)));
    let on: Vec<_> = world.cues(handle.actor()).map(|(cue, count)| (world.rules().name(cue), count)).collect();
    assert_eq!(on, [("kept.b", 2), ("New", 2)]);
}

#[test]
fn an_effect_that_is_off_shows_nothing() {
    let (mut world, _, reloaded) =
        edit("duration = 5, ongoing = 'Kept', cues = ['Gone']", "duration = 5, ongoing = 'Kept', cues = ['New']");
    assert_eq!((shown(&mut world), reloaded), (Vec::new(), Reloaded::default()));
}

#[test]
fn a_running_expiry_stands_a_new_one_starts_and_a_deleted_one_stops() {
    for (old, new, left) in [
        ("5", "60", Some(3.5)),
        ("'infinite'", "2", Some(2.0)),
        ("'infinite'", "'3 * level'", Some(3.0)),
        ("5", "'infinite'", None),
    ] {
        let (mut world, handle, _) = edit(&format!("duration = {old}"), &format!("duration = {new}"));
        assert_eq!(world.effect(handle).unwrap().left, left.map(seconds), "{old} to {new}");
        assert_eq!(world.next_timer(), left.map(|left| seconds(1.5 + left)));
        world.advance(seconds(10.0));
        assert_eq!(world.effect(handle).is_some(), left.is_none());
    }
}

#[test]
fn a_retuned_period_counts_from_the_next_tick() {
    let ticking = |period| {
        let modifiers = "modifiers = [{ attribute = 'Power', add = 1 }]";
        format!("duration = 'infinite', period = {period}, execute_on_apply = false, {modifiers}")
    };
    // Two effects tick at 1 s and 2 s, and then by the period that holds, until 31.5 s.
    for (period, ticks) in [("10", 4.0), ("'10 * level'", 31.0)] {
        let (mut world, handle, _) = edit(&ticking("1"), &ticking(period));
        world.advance(seconds(30.0));
        assert_eq!(value(&world, handle.actor(), "Power"), 2.0 * ticks, "{period}");
    }
}

#[test]
fn listeners_hear_of_stacks_above_a_new_limit() {
    let (mut world, ..) = edit("duration = 5, stacking = { limit = 3 }", "duration = 5");
    assert!(matches!(events(&mut world)[..], [EventKind::StacksLowered { count: 1, .. }]));
}

#[test]
fn a_new_snapshot_is_taken_beside_those_that_an_effect_has() {
    let rules = |magnitude: &str| {
        let modifier = format!("{{ attribute = 'Power', add = '{magnitude}' }}");
        let effect = format!("effects.It = {{ duration = 5, modifiers = [{modifier}] }}");
        Rules::parse(&format!("attributes.Stats = {{ Power = 0, Might = 1, Wits = 10 }}\n{effect}")).unwrap()
    };
    let old = rules("snapshot(target.Might)");
    let mut world = World::new(&old, 0);
    let actor = world.spawn_default();
    world.apply(old.effect("It").unwrap(), actor).unwrap();
    world.set_base(actor, old.attribute("Might").unwrap(), 2.0).unwrap();
    world.reload(&rules("snapshot(target.Might) + snapshot(target.Wits)")).unwrap();
    assert_eq!(value(&world, actor, "Power"), 11.0);
}
