//! Distance: two adjacent commands on actors that never touch can be swapped.

use super::LawContext;
use crate::engines::Engine;
use crate::flaws::Fault;
use crate::index::{ActorNames, named_actors};
use crate::laws::Law;
use gas_schema::{ActorNumber, Command, Name, State, Step};
use std::collections::BTreeMap;

/// Which actors have touched, directly or through others. Only the host can introduce one actor to another.
#[derive(Clone, Default)]
pub(super) struct ActorGroups {
    /// For an actor that has joined a circle, an older member of it.
    parents: BTreeMap<ActorNumber, ActorNumber>,
    spec_sources: BTreeMap<Name, ActorNumber>,
}

impl ActorGroups {
    pub fn note(&mut self, command: &Command, names: &ActorNames) {
        let source = match command {
            Command::Spec { label, source, .. } => {
                self.spec_sources.extend(names.number(source).map(|source| (label.clone(), source)));
                None
            }
            Command::ApplySpec { spec, .. } => self.spec_sources.get(spec).copied(),
            _ => None,
        };
        let mut actors = named_actors(command).filter_map(|name| names.number(name)).chain(source);
        let Some(first) = actors.next() else { return };
        for other in actors {
            let (a, b) = (self.root(first), self.root(other));
            if a != b {
                self.parents.insert(a.max(b), a.min(b));
            }
        }
    }

    fn root(&self, actor: ActorNumber) -> ActorNumber {
        std::iter::successors(Some(actor), |actor| self.parents.get(actor).copied()).last().unwrap_or(actor)
    }

    fn group_of(&self, command: &Command, names: &ActorNames) -> Option<ActorNumber> {
        Some(self.root(names.number(named_actors(command).next()?)?))
    }
}

/// Spawns and what is global do not swap, nor does what hangs on a label that the other command could bind.
pub(crate) fn can_swap(command: &Command) -> bool {
    !matches!(command, Command::Spawn { .. } | Command::Spec { .. } | Command::ApplySpec { .. })
        && named_actors(command).next().is_some()
}

/// `world` is from before the two commands, and `after` is where they led in the order written.
pub(crate) fn order_does_not_matter(
    case: &LawContext<'_>,
    mut world: Box<dyn Engine>,
    [first, second]: [&Command; 2],
    after: &State,
) -> Result<(), Fault> {
    match [first, second].map(|command| case.history.groups.group_of(command, case.names)) {
        [Some(a), Some(b)] if a != b => {}
        _ => return Ok(()),
    }
    world.run(second);
    world.run(first);
    let Err(how) = case.differences(["as written", "swapped"]).require_same(after, &world.observe()) else {
        return Ok(());
    };
    let [first, second] = [first, second].map(|command| Step::Command(command.clone()));

    Err(Law::Distance.broken(format!("with `{first}` and `{second}` swapped, {how}")))
}
