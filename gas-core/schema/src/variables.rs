//! Tracks the variables that are in scope at a point in a script.

use crate::Name;
use std::collections::BTreeSet;

#[derive(Default)]
pub(crate) struct VisibleVariables {
    /// The names in order of declaration. A name that shadows an earlier one is not listed again.
    order: Vec<Name>,
    names: BTreeSet<Name>,
}

impl VisibleVariables {
    pub fn declare(&mut self, name: &Name) {
        if self.names.insert(name.clone()) {
            self.order.push(name.clone());
        }
    }

    pub fn contains(&self, name: &Name) -> bool {
        self.names.contains(name)
    }

    pub fn names(&self) -> &[Name] {
        &self.order
    }

    /// Ends the block that began when there were `count` names.
    pub fn truncate(&mut self, count: usize) {
        for name in self.order.drain(count..) {
            self.names.remove(&name);
        }
    }
}
