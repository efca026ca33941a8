//! Keeps an actor's lasting modifiers in one sorted list, and edits each attribute's range of it.

use super::{ActorData, AttributeData, discard, reserve_one};
use crate::id::*;
use crate::modifier::LastingModifier;
use gas_schema::Operation;
use std::ops::Range;

/// Borrows one attribute of an actor and its modifiers for a change. A *place* is an index into the whole list.
pub(crate) struct AttributeEditor<'a> {
    pub values: &'a mut AttributeData,
    attribute: AttributeId,
    earlier: &'a [AttributeData],
    later: &'a mut [AttributeData],
    list: &'a mut Vec<LastingModifier>,
}

impl AttributeEditor<'_> {
    #[inline(always)]
    pub fn range(&self) -> Range<usize> {
        self.earlier.last().map_or(0, |before| before.modifiers_end as usize)..self.end()
    }

    #[inline(always)]
    pub fn end(&self) -> usize {
        self.values.modifiers_end as usize
    }

    #[inline(always)]
    pub fn modifiers(&self) -> &[LastingModifier] {
        &self.list[self.range()]
    }

    /// Adds a modifier that is the last in AGG-1's order, and gives its place.
    #[inline(always)]
    pub fn push(&mut self, modifier: LastingModifier) -> usize {
        #[inline(never)]
        fn move_last_to(list: &mut [LastingModifier], place: usize) {
            let last = list[list.len() - 1];
            list.copy_within(place..list.len() - 1, place + 1);
            list[place] = last;
        }
        self.values.is_mixed |= modifier.operation != Operation::Add;
        let place = self.end();
        reserve_one(self.list);
        let is_last = place == self.list.len();
        self.list.push(modifier);
        if !is_last {
            move_last_to(self.list, place);
        }
        self.move_end(1);
        place
    }

    /// Removes an effect's modifier of this index, and gives the place that it had.
    #[inline(always)]
    pub fn remove(&mut self, serial: Serial, index: u16) -> usize {
        let Some(place) = find(self.list, self.end(), serial, index) else { return self.end() };
        discard(self.list, place);
        self.move_end(-1);
        place
    }

    #[inline(always)]
    fn move_end(&mut self, by: i32) {
        self.values.modifiers_end = self.values.modifiers_end.wrapping_add_signed(by);
        for later in &mut *self.later {
            later.modifiers_end = later.modifiers_end.wrapping_add_signed(by);
        }
    }

    /// Brings [`LastingModifier::sum`] up to date from the place `changed` on, and gives the whole sum.
    #[inline(always)]
    pub fn add_up(&mut self, changed: usize) -> f32 {
        let (end, list) = (self.end(), &mut self.list[..]);
        let before = list.get(changed.wrapping_sub(1)).filter(|before| before.attribute == self.attribute);
        let mut sum = before.map_or(0.0, |before| before.sum);
        for modifier in &mut list[changed..end] {
            if modifier.in_current {
                sum += modifier.remaining();
            }
            modifier.sum = sum;
        }
        sum
    }
}

/// Finds a modifier by searching back from `end`, since the newest effects are added and removed most often.
#[inline(always)]
fn find(list: &[LastingModifier], end: usize, serial: Serial, index: u16) -> Option<usize> {
    let mut place = end;
    loop {
        place = place.wrapping_sub(1);
        let modifier = list.get(place)?;
        if modifier.serial == serial && modifier.place == index {
            return Some(place);
        }
    }
}

impl ActorData {
    #[inline(always)]
    pub fn modified(&mut self, attribute: AttributeId) -> AttributeEditor<'_> {
        let (through, later) = self.attributes.split_at_mut(attribute.index() + 1);
        let (earlier, own) = through.split_at_mut(attribute.index());
        AttributeEditor { values: &mut own[0], attribute, earlier, later, list: &mut self.modifiers }
    }

    #[inline]
    pub fn modifier_range(&self, attribute: AttributeId) -> Range<usize> {
        let before = self.attributes.get(attribute.index().wrapping_sub(1));
        before.map_or(0, |before| before.modifiers_end as usize)..self.attribute(attribute).modifiers_end as usize
    }

    #[inline]
    pub fn modifier_place(&self, attribute: AttributeId, serial: Serial, index: u16) -> Option<usize> {
        find(&self.modifiers, self.attribute(attribute).modifiers_end as usize, serial, index)
    }

    /// Sorts modifiers that were added in any order, and computes each attribute's range and running sums.
    pub fn index_modifiers(&mut self) {
        self.modifiers.sort_unstable_by_key(LastingModifier::order);
        for index in 0..self.attributes.len() {
            let end = self.modifiers.partition_point(|each| each.attribute.index() <= index);
            let mut attribute = self.modified(AttributeId::new(index as u16));
            attribute.values.modifiers_end = end as u32;
            attribute.values.is_mixed = attribute.modifiers().iter().any(|each| each.operation != Operation::Add);
            attribute.add_up(attribute.range().start);
        }
    }
}
