//! Leaks: once every actor is despawned and every spec dropped, nothing remains.

use super::LawContext;
use crate::engines::Engine;
use crate::flaws::Fault;
use crate::laws::Law;
use gas_schema::{Command, Presence, State};

pub(crate) fn nothing_remains(case: &LawContext<'_>, mut world: Box<dyn Engine>, state: &State) -> Result<(), Fault> {
    // The law is skipped if a later actor took an actor's name, since no command can then despawn it.
    let Some(names) =
        state.actors.iter().map(|actor| case.names.reachable_name(actor.number)).collect::<Option<Vec<_>>>()
    else {
        return Ok(());
    };
    for (name, _) in names.iter().zip(&state.actors).filter(|(_, actor)| actor.presence == Presence::Simulated) {
        world.run(&Command::Despawn { actor: (*name).clone() });
    }
    for label in &case.history.specs {
        world.run(&Command::DropSpec { label: label.clone() });
    }
    for actor in world.observe().actors {
        for (name, spec) in case.names.reachable_name(actor.number).iter().cycle().zip(actor.launched) {
            world.run(&Command::Drop { actor: (*name).clone(), effect: spec.effect });
        }
    }
    let kept = world
        .observe()
        .actors
        .first()
        .map(|actor| format!("{} is not forgotten", case.names.display_name(actor.number)));
    let timer = world.tracing().and_then(|it| it.next_timer()).map(|due| format!("a timer is due at {due} s"));
    match kept.or(timer) {
        Some(what) => Err(Law::Leaks.broken(format!("with every actor despawned and every spec dropped, {what}"))),
        None => Ok(()),
    }
}
