//! Distance: two adjacent commands on actors that never touch can be swapped.

use super::Case;
use crate::{
    backend::Backend,
    play::{
        cast::{Cast, named_actors},
        difference::same_state,
        finding::Fault,
    },
};
use gas_schema::{ActorNumber, Command, Name, State, Step};
use std::collections::BTreeMap;

/// Which actors have touched, directly or through others. Only the host can introduce one actor to another.
#[derive(Clone, Default)]
pub(super) struct Circles {
    /// For an actor that has joined a circle, an older member of it.
    elders: BTreeMap<ActorNumber, ActorNumber>,
    spec_sources: BTreeMap<Name, ActorNumber>,
}

impl Circles {
    pub fn note(&mut self, command: &Command, cast: &Cast) {
        let source = match command {
            Command::Spec { label, source, .. } => {
                self.spec_sources.extend(cast.number(source).map(|source| (label.clone(), source)));
                None
            }
            Command::ApplySpec { spec, .. } => self.spec_sources.get(spec).copied(),
            _ => None,
        };
        let mut actors = named_actors(command).filter_map(|name| cast.number(name)).chain(source);
        let Some(first) = actors.next() else { return };
        for other in actors {
            let (a, b) = (self.eldest(first), self.eldest(other));
            if a != b {
                self.elders.insert(a.max(b), a.min(b));
            }
        }
    }

    fn eldest(&self, actor: ActorNumber) -> ActorNumber {
        std::iter::successors(Some(actor), |actor| self.elders.get(actor).copied()).last().unwrap_or(actor)
    }

    fn circle_of(&self, command: &Command, cast: &Cast) -> Option<ActorNumber> {
        Some(self.eldest(cast.number(named_actors(command).next()?)?))
    }
}

/// Spawns and what is global do not swap, nor does what hangs on a label that the other command could bind.
pub(super) fn can_swap(command: &Command) -> bool {
    !matches!(command, Command::Spawn { .. } | Command::Spec { .. } | Command::ApplySpec { .. })
        && named_actors(command).next().is_some()
}

/// `world` is from before the two commands, and `after` is where they led in the order written.
pub(super) fn order_does_not_matter(
    case: &Case<'_>,
    mut world: impl Backend,
    [first, second]: [&Command; 2],
    after: &State,
) -> Result<(), Fault> {
    match [first, second].map(|command| case.court.circles.circle_of(command, case.cast)) {
        [Some(a), Some(b)] if a != b => {}
        _ => return Ok(()),
    }
    world.run(second);
    world.run(first);
    let swapped = world.state();
    if same_state(after, &swapped) {
        return Ok(());
    }
    let [first, second] = [first, second].map(|command| Step::Command(command.clone()));
    let how = case.contrast(["as written", "swapped"]).states(after, &swapped);
    Err(Fault::divergence("Distance", format!("with `{first}` and `{second}` swapped, {how}")))
}
