//! `World::looks_like` decides whether the engines agree, so it must miss no field.

use super::saves::mid_fight;
use super::*;
use gas_core::Token;
use gas_core::schema::{
    ActorState, AttributeState, Carried, EffectState, Micros, Presence, RunState, State, WaitState,
};

type Edits<T> = Vec<fn(&mut T)>;

/// Makes each edit, alone, to the first part that `find` gives.
fn each_shows<T>(world: &World, find: impl Fn(&mut State) -> Option<&mut T>, edits: Edits<T>) {
    for (place, edit) in edits.into_iter().enumerate() {
        let mut state = world.inspect();
        assert!(world.looks_like(&state));
        edit(find(&mut state).unwrap());
        assert!(!world.looks_like(&state), "edit {place} of {}", std::any::type_name::<T>());
    }
}

fn actor(state: &mut State, place: usize) -> Option<&mut ActorState> {
    state.actors.get_mut(place)
}

#[test]
fn any_change_to_a_state_shows() {
    let (world, ..) = &mid_fight(&duel());
    let of_state: Edits<State> = vec![
        |it| it.now.0 += 1,
        |it| it.experience = None,
        |it| it.features.clear(),
        |it| it.globals.clear(),
        |it| it.actors.swap(0, 1),
        |it| drop(it.actors.pop()),
        |it| it.actors.push(it.actors[0].clone()),
        |it| it.actors[1].tags.reverse(),
        |it| it.actors[1].tags[1] = it.actors[1].tags[0].clone(),
        |it| it.actors[1].cues[0].1 += 1,
        |it| it.actors[1].cues[0].0 = "Other".into(),
        |it| it.actors[2].launched[0].level = 2.0,
    ];
    each_shows(world, |state| Some(state), of_state);
    let of_actor: Edits<ActorState> = vec![
        |it| it.number.0 += 1,
        |it| it.presence = Presence::Frozen,
        |it| it.archetype = Some("Other".into()),
        |it| it.draws += 1,
        |it| it.sets[0].0 = "Other".into(),
        |it| it.sets[0].1 += 1,
        |it| it.tags[0].tag = it.tags[0].tag.as_str().to_uppercase().as_str().into(),
        |it| it.tags[0].loose += 1,
        |it| it.tags[0].count += 1,
        |it| it.grants[0].ability = "Other".into(),
        |it| it.grants[0].level = 2.0,
        |it| it.grants[0].input = None,
        |it| it.grants[0].source = Some(Token(9)),
        |it| it.grants[0].noted ^= true,
        |it| it.montage.iter_mut().for_each(|montage| montage.0 = "Other".into()),
        |it| it.montage.iter_mut().for_each(|montage| montage.1.0 += 1),
        |it| it.inputs[0] = "Other".into(),
    ];
    each_shows(world, |state| actor(state, 0), of_actor);
    let of_attribute: Edits<AttributeState> = vec![
        |it| it.name.set = None,
        |it| it.base += 1.0,
        |it| it.current += 1.0,
        |it| it.min = Some(-0.0),
        |it| it.max = None,
        |it| it.modifiers += 1,
    ];
    each_shows(world, |state| actor(state, 0)?.attributes.get_mut(1), of_attribute);
    let of_effect: Edits<EffectState> = vec![
        |it| it.spec.effect = "Other".into(),
        |it| it.spec.source.0 += 1,
        |it| it.spec.carried.context.hit = Some(Token(9)),
        |it| it.count += 1,
        |it| it.on ^= true,
        |it| it.expiry = Some(Micros(1)),
        |it| it.next_tick = Some(Micros(1)),
        |it| it.duration = Some(Micros(1)),
        |it| it.period = Some(Micros(1)),
        |it| it.spent.push((0, 1.0)),
    ];
    each_shows(world, |state| actor(state, 0)?.effects.first_mut(), of_effect);
    let of_run: Edits<RunState> = vec![
        |it| it.ability = "Other".into(),
        |it| it.grant += 1,
        |it| it.started.0 += 1,
        |it| it.targets.push(it.holds[0].0),
        |it| it.magnitude = -0.0,
        |it| it.carried.tags.push("Other".into()),
        |it| it.waits[0] = WaitState::Press,
        |it| it.holds[0].1 = "Other".into(),
    ];
    each_shows(world, |state| actor(state, 0)?.running.first_mut(), of_run);
    let of_carried: Edits<Carried> = vec![|it| it.callers[0].0 = "Other".into(), |it| it.callers[0].1 += 1.0];
    each_shows(world, |state| Some(&mut actor(state, 2)?.launched.first_mut()?.carried), of_carried);
}
