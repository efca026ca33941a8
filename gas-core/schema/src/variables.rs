//! The variables that a place in a script can see.

use crate::Name;
use std::collections::BTreeSet;

#[derive(Default)]
pub(crate) struct VisibleVariables {
    /// In the order declared, without those that hide an earlier one.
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
