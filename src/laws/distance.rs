//! Distance: two adjacent commands on actors that never touch can be swapped.

use super::LawContext;
use crate::engines::Engine;
use crate::flaws::Fault;
use crate::index::{ActorNames, named_actors};
use crate::laws::Law;
use gas_schema::{ActorNumber, Command, Name, State, Step};
use std::collections::BTreeMap;

/// Groups the actors that have interacted, directly or through others. Only host commands can link two groups.
#[derive(Clone, Default)]
pub(super) struct ActorGroups {
    /// The union-find parent of each actor that has joined a group.
    parents: BTreeMap<ActorNumber, ActorNumber>,
    /// How many others are in each root's group. The smaller group joins the larger, which keeps chains short.
    sizes: BTreeMap<ActorNumber, usize>,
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
                let mut groups = [a, b].map(|root| (self.sizes.remove(&root).unwrap_or(0), root));
                groups.sort_unstable();
                let [(fewer, child), (more, parent)] = groups;
                self.parents.insert(child, parent);
                self.sizes.insert(parent, fewer + more + 1);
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

/// Whether a command may be swapped. Spawns, commands on specs and those that name no actor depend on their order.
pub(crate) fn can_swap(command: &Command) -> bool {
    !matches!(command, Command::Spawn { .. } | Command::Spec { .. } | Command::ApplySpec { .. })
        && named_actors(command).next().is_some()
}

/// Checks that swapping two commands gives `after` too. `world` is a copy from before both.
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
