//! ATTR-2: cycles and ranks.

use super::{Checked, Invalid, Rules};

/// The base or the current value of an attribute, on whichever actor.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Quantity {
    pub attribute: usize,
    pub base: bool,
}

/// The first depends on the second.
pub(super) type Dependency = (Quantity, Quantity);

impl Quantity {
    fn place(self) -> usize {
        2 * self.attribute + usize::from(self.base)
    }
}

/// Ranks a quantity once all that it depends on is ranked. What is never ranked is on a cycle, or depends on one.
pub(super) fn ranks(rules: &Rules, dependencies: &[Dependency]) -> Checked<Vec<usize>> {
    let attributes = 0..rules.attributes.len();
    let all = attributes.clone().flat_map(|attribute| [true, false].map(|base| Quantity { attribute, base }));
    let mut ranks: Vec<Option<usize>> = vec![None; 2 * rules.attributes.len()];
    let mut unranked: Vec<Quantity> = all.collect();
    while let Some(&first) = unranked.first() {
        let before = unranked.len();
        unranked.retain(|&quantity| {
            let mut needed = dependencies.iter().filter(|(from, _)| *from == quantity).map(|(_, on)| on);
            ranks[quantity.place()] = needed.try_fold(0, |most: usize, on| {
                Some(most.max(ranks[on.place()]? + usize::from(on.attribute != quantity.attribute)))
            });
            ranks[quantity.place()].is_none()
        });
        if unranked.len() == before {
            let name = rules.attributes[first.attribute].name();
            return Err(Invalid { reason: format!("`{name}` depends on a cycle of attributes"), is_cycle: true });
        }
    }
    Ok(attributes.filter_map(|attribute| ranks[Quantity { attribute, base: false }.place()]).collect())
}
