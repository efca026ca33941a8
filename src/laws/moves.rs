//! Moves: an actor that touches no other goes on in another world as if it had never moved.

use super::{Law, LawContext};
use crate::compare::same_outcome;
use crate::engines::global_id;
use crate::flaws::Fault;
use crate::random::SplitMix;
use gas_core::{Actor, EffectId, EventKind, Listen, World};
use gas_schema::{ActorNumber, Happening, Micros, Outcome, State, WaitState};
use std::time::Duration;

/// The most timers that one check of the law fires.
const MOST_TIMERS: usize = 6;

pub(crate) fn moving_does_not_matter(
    case: &LawContext<'_>,
    world: &World,
    actor: Actor,
    random: &mut SplitMix,
) -> Result<(), Fault> {
    let who = case.names.display_name(ActorNumber(actor.number()));
    let broken = |how| Law::Moves.broken(format!("after {who} is saved and restored in another world, {how}"));
    // TIME-1: near the end of the clock, the other world would have more time left.
    if world.now() > Duration::from_micros(1 << 61) {
        return Ok(());
    }
    let mut stayed = world.clone();
    world.actors().filter(|&other| other != actor).for_each(|other| _ = stayed.despawn(other));
    stayed.drain_events().for_each(drop);

    let mut moved = empty_like(&stayed, random.up_to(1 << 32), Duration::from_micros(random.up_to(3_000_000)));
    let arrived = bring(&stayed, actor, &mut moved).map_err(broken)?;
    if moved.drain_events().any(|event| matches!(event.kind, EventKind::Trace(_) | EventKind::AttributeChanged { .. }))
    {
        return Err(broken("a rule has run".into()));
    }
    let effect = world.rules().ids().nth(random.up_to(case.rules.effects.len() as u64) as usize);
    let (a, b) = (go_on(&mut stayed, actor, effect), go_on(&mut moved, arrived, effect));
    if has_far_timer(&stayed, &a) {
        return Ok(());
    }
    let differences = case.differences(["stayed", "moved"]);
    if !same_outcome(&a, &b) {
        return Err(broken(differences.outcomes(Some(&a), Some(&b))));
    }
    let (a, b) = (comparable(&stayed, actor).map_err(broken)?, comparable(&moved, arrived).map_err(broken)?);
    differences.require_same(&a, &b).map_err(broken)
}

/// TIME-3: a timer that is slow enough is due at the end of time, so what is left of it depends on the clock.
fn has_far_timer(world: &World, outcome: &Outcome) -> bool {
    let told = outcome.trace.iter().filter_map(|entry| match entry.happening {
        Happening::Added { left, .. } | Happening::Restacked { left, .. } => left,
        Happening::Shifted { left, .. } => Some(left),
        _ => None,
    });
    let actors = world.inspect().actors;
    let of_effects = actors.iter().flat_map(|it| &it.effects).flat_map(|it| [it.expiry, it.next_tick]).flatten();
    let of_montages = actors.iter().filter_map(|it| Some(it.montage.as_ref()?.1));
    let waits = actors.iter().flat_map(|it| &it.running).flat_map(|run| &run.waits);
    let of_waits = waits.filter_map(|wait| if let WaitState::Time(due) = wait { Some(*due) } else { None });
    // A time above 2^63 is that of a paused timer, which moves exactly.
    told.chain(of_effects).chain(of_montages).chain(of_waits).any(|time| (1 << 62..=1 << 63).contains(&time.0))
}

/// A world with the same features and globals, and no actor. One spawn number is used up, so that handles differ.
fn empty_like(world: &World, seed: u64, now: Duration) -> World {
    let (rules, state) = (world.rules(), world.inspect());
    let mut empty = World::new(rules, seed);
    let first = empty.spawn_default();
    empty.despawn(first).ok();
    for feature in state.features.iter().filter_map(|name| rules.feature(name.as_str()).ok()) {
        empty.activate_feature(feature).ok();
    }
    for global in &state.globals {
        global_id(rules, global).into_iter().for_each(|id| _ = empty.add_global(id));
    }
    empty.advance(now);
    empty.drain_events().for_each(drop);
    empty.listen(Listen::Trace);
    empty
}

fn bring(from: &World, actor: Actor, to: &mut World) -> Result<Actor, String> {
    let save = from.save_actor(actor).map_err(|refusal| format!("saving is refused as {refusal}"))?;
    to.restore_actor(&save).map_err(|error| error.to_string())
}

/// The actor's state in a new world, where its handles and times no longer depend on the world that it was in.
fn comparable(world: &World, actor: Actor) -> Result<State, String> {
    let mut empty = empty_like(world, 0, Duration::ZERO);
    bring(world, actor, &mut empty).map(|_| empty.inspect())
}

/// Plays an actor on. In the trace, times count from now, and actors are only this one or another.
fn go_on(world: &mut World, actor: Actor, effect: Option<EffectId>) -> Outcome {
    let (start, rules) = (world.now(), world.rules().clone());
    effect.into_iter().for_each(|effect| _ = world.apply(effect, actor));
    for grant in world.grants(actor).take(2).collect::<Vec<_>>() {
        world.activate(actor, grant.ability.at(actor)).ok();
    }
    (0..MOST_TIMERS).take_while(|_| world.step_toward(start + Duration::from_secs(60))).count();
    let renumber = |number: &mut ActorNumber| number.0 = u64::from(number.0 != actor.number());
    let mut trace: Vec<_> = world.drain_events().map(|event| rules.entry(&event)).collect();
    for entry in &mut trace {
        renumber(&mut entry.actor);
        match &mut entry.happening {
            Happening::Timer { time, .. } => *time = Micros(time.0 - start.as_micros() as u64),
            Happening::Apply { source, .. } => renumber(source),
            _ => {}
        }
    }
    Outcome { refusal: None, trace }
}
