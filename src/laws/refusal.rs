//! The laws Refusal (a refused command changes nothing) and Asking (`can_activate` agrees with activating).

use super::LawContext;
use crate::compare::same_state;
use crate::flaws::Fault;
use crate::index::lands;
use crate::laws::Law;
use gas_schema::{Command, Happening, Outcome, Presence, Refusal, State};

pub(super) fn changes_nothing(
    case: &LawContext<'_>,
    command: Option<&Command>,
    outcome: &Outcome,
    before: &State,
    after: &State,
) -> Result<(), Fault> {
    let Some(reason) = outcome.refusal.filter(|reason| *reason != Refusal::StackLimit) else { return Ok(()) };
    let broken = |how| Err(Law::Refusal.broken(format!("a command was refused as {reason}, yet {how}")));
    if let Some(entry) = outcome.trace.iter().find(|entry| !matches!(entry.happening, Happening::Warning { .. })) {
        return broken(format!("it did this: {}", case.differences(["", ""]).entry(entry)));
    }
    if same_state(before, after) {
        return Ok(());
    }
    // A spec that is used up or replaced can be the last thing that refers to a despawned actor.
    let lands = command.is_some_and(lands);
    let lets_go = lands || matches!(command, Some(Command::Spec { .. }));
    let [before, after] = [before, after].map(|state| {
        let mut state = state.clone();
        state.actors.retain(|actor| !lets_go || actor.presence == Presence::Simulated);
        for actor in &mut state.actors {
            actor.draws = 0;
            actor.launched.retain(|_| !lands);
        }
        state
    });
    case.differences(["before", "after"]).require_same(&before, &after).or_else(broken)
}

/// ABIL-2: asking whether an ability can activate must give the same answer as activating it.
pub(crate) fn asking(asked: Result<(), Refusal>, refusal: Option<Refusal>) -> Result<(), Fault> {
    // `Full` is ignored, because it comes from STEP-5's limit and is not one of ABIL-2's reasons.
    let [asked, tried] = [asked.err(), refusal].map(|reason| reason.filter(|reason| *reason != Refusal::Full));
    if asked == tried {
        return Ok(());
    }
    let [asked, tried] = [asked, tried].map(|reason| reason.map_or("yes".into(), |reason| reason.to_string()));
    Err(Law::Asking.broken(format!("asking whether it can activate gave {asked}, and activating gave {tried}")))
}
