//! Ranks attributes by their dependencies, and refuses a cycle (ATTR-2).

use super::{Checked, Invalid, Rules};

/// A node is the base or the current value of an attribute, on whichever actor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct DependencyNode {
    pub attribute: usize,
    pub base: bool,
}

/// The first node depends on the second.
pub(super) type Dependency = (DependencyNode, DependencyNode);

impl DependencyNode {
    fn place(self) -> usize {
        2 * self.attribute + usize::from(self.base)
    }
}

/// Ranks each node after all that it depends on. A node that is never ranked is on a cycle, or depends on a cycle.
pub(super) fn ranks(rules: &Rules, dependencies: &[Dependency]) -> Checked<Vec<usize>> {
    let attributes = 0..rules.attributes.len();
    let all = attributes.clone().flat_map(|attribute| [true, false].map(|base| DependencyNode { attribute, base }));
    let mut ranks: Vec<Option<usize>> = vec![None; 2 * rules.attributes.len()];
    let mut unranked: Vec<DependencyNode> = all.collect();
    while let Some(&first) = unranked.first() {
        let before = unranked.len();
        unranked.retain(|&node| {
            let mut needed = dependencies.iter().filter(|(from, _)| *from == node).map(|(_, on)| on);
            ranks[node.place()] = needed.try_fold(0, |most: usize, on| {
                Some(most.max(ranks[on.place()]? + usize::from(on.attribute != node.attribute)))
            });
            ranks[node.place()].is_none()
        });
        if unranked.len() == before {
            let name = rules.attributes[first.attribute].name();
            return Err(Invalid { reason: format!("`{name}` depends on a cycle of attributes"), is_cycle: true });
        }
    }
    Ok(attributes.filter_map(|attribute| ranks[DependencyNode { attribute, base: false }.place()]).collect())
}
