//! Leaks: once every actor is despawned and every spec dropped, nothing remains.

use super::Case;
use crate::{backend::Backend, play::finding::Fault};
use gas_schema::{Command, Presence, State};

/// `unseen` tells of what an engine keeps beyond its [`State`].
pub(super) fn nothing_remains<B: Backend>(
    case: &Case<'_>,
    mut world: B,
    state: &State,
    unseen: impl Fn(&B) -> Option<String>,
) -> Result<(), Fault> {
    // No command reaches an actor whose name a later one took.
    let Some(names) = state.actors.iter().map(|actor| case.cast.reach(actor.number)).collect::<Option<Vec<_>>>() else {
        return Ok(());
    };
    for (name, _) in names.iter().zip(&state.actors).filter(|(_, actor)| actor.presence == Presence::Simulated) {
        world.run(&Command::Despawn { actor: (*name).clone() });
    }
    for label in &case.court.specs {
        world.run(&Command::DropSpec { label: label.clone() });
    }
    for actor in world.state().actors {
        for (name, spec) in case.cast.reach(actor.number).iter().cycle().zip(actor.launched) {
            world.run(&Command::Drop { actor: (*name).clone(), effect: spec.effect });
        }
    }
    let kept = world.state().actors.first().map(|actor| format!("{} is not forgotten", case.cast.call(actor.number)));
    let timer = world.next_timer().map(|due| format!("a timer is due at {due} s"));
    match kept.or(timer).or_else(|| unseen(&world)) {
        Some(what) => {
            Err(Fault::divergence("Leaks", format!("with every actor despawned and every spec dropped, {what}")))
        }
        None => Ok(()),
    }
}
