//! Picks one edit out of all that a walk over a scenario offers.

use super::Reach;

/// A walk offers its edits in a fixed order, and only the one at the chosen place is made.
pub(super) struct Editor {
    /// How many offers are still to be passed over; `None` once the edit is made.
    left: Option<usize>,
    pub reach: Reach,
}

impl Editor {
    pub fn new(place: usize, reach: Reach) -> Self {
        Self { left: Some(place), reach }
    }

    pub fn is_done(&self) -> bool {
        self.left.is_none()
    }

    /// Offers an edit, and says whether to make it.
    pub fn takes(&mut self) -> bool {
        let chosen = self.left == Some(0);
        self.left = self.left.and_then(|left| left.checked_sub(1));
        chosen
    }

    pub fn set<T: PartialEq>(&mut self, field: &mut T, plain: T) {
        if *field != plain && self.takes() {
            *field = plain;
        }
    }

    pub fn clear<T: PartialEq + Default>(&mut self, field: &mut T) {
        self.set(field, T::default());
    }

    /// Offers to drop all the items, and then each.
    pub fn drop_items<T>(&mut self, items: &mut Vec<T>) {
        if items.len() > 1 && self.takes() {
            items.clear();
        }
        self.drop_items_down_to(items, 0);
    }

    /// Offers to drop each item, while there are more than `least`.
    pub fn drop_items_down_to<T>(&mut self, items: &mut Vec<T>, least: usize) {
        if items.len() > least
            && let Some(place) = (0..items.len()).find(|_| self.takes())
        {
            items.remove(place);
        }
    }

    /// Offers each of the choices in place of the field.
    pub fn choose<T>(&mut self, field: &mut T, choices: impl IntoIterator<Item = T>) {
        if !self.is_done()
            && let Some(choice) = choices.into_iter().find(|_| self.takes())
        {
            *field = choice;
        }
    }
}
