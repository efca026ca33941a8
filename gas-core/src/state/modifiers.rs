//! An actor's one list of lasting modifiers, and each attribute's part of it.

use super::{ActorData, AttributeData, discard, grow};
use crate::id::*;
use crate::num;
use crate::rules::ModifierDef;
use gas_schema::Operation;
use std::ops::Range;

/// A modifier of a lasting effect with no period, kept whether or not the effect is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Lasting {
    pub serial: Serial,
    /// The magnitude after STACK-2.
    pub magnitude: f32,
    /// ATTR-8
    pub spent: f32,
    /// AGG-4's sum of its attribute's modifiers as far as this one, if they only add. Those before a change need
    /// not be added up again.
    pub sum: f32,
    pub attribute: AttributeId,
    pub effect: EffectId,
    /// Its place among the effect's modifiers.
    pub place: u16,
    pub operation: Operation,
    pub channel: u8,
    pub on: bool,
    /// On, and passing AGG-6 for the current value.
    pub in_current: bool,
}

impl Lasting {
    #[inline]
    pub fn new(serial: Serial, effect: EffectId, place: u16, def: &ModifierDef, on: bool) -> Self {
        let &ModifierDef { attribute, operation, channel, counts_for_current, .. } = def;
        let (magnitude, spent, sum, in_current) = (0.0, 0.0, 0.0, on && counts_for_current);
        Self { serial, magnitude, spent, sum, attribute, effect, place, operation, channel, on, in_current }
    }

    /// What [`ActorData::modifiers`] is sorted by.
    #[inline]
    pub fn order(&self) -> (AttributeId, Serial, u16) {
        (self.attribute, self.serial, self.place)
    }

    /// What is left of the magnitude.
    #[inline]
    pub fn counts(&self) -> f32 {
        if self.spent > 0.0 { num::max(self.magnitude - self.spent, 0.0) } else { self.magnitude }
    }
}

/// One attribute of an actor with its modifiers, looked up once for a change. A *place* is one in the whole list.
pub(crate) struct Modified<'a> {
    pub values: &'a mut AttributeData,
    attribute: AttributeId,
    earlier: &'a [AttributeData],
    later: &'a mut [AttributeData],
    list: &'a mut Vec<Lasting>,
}

impl Modified<'_> {
    #[inline(always)]
    pub fn range(&self) -> Range<usize> {
        self.earlier.last().map_or(0, |before| before.modifiers_end as usize)..self.end()
    }

    #[inline(always)]
    pub fn end(&self) -> usize {
        self.values.modifiers_end as usize
    }

    #[inline(always)]
    pub fn modifiers(&self) -> &[Lasting] {
        &self.list[self.range()]
    }

    /// Adds a modifier that is the last in AGG-1's order, and gives its place.
    #[inline(always)]
    pub fn push(&mut self, modifier: Lasting) -> usize {
        #[inline(never)]
        fn move_last_to(list: &mut [Lasting], place: usize) {
            let last = list[list.len() - 1];
            list.copy_within(place..list.len() - 1, place + 1);
            list[place] = last;
        }
        let place = self.end();
        grow(self.list);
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

    /// Brings [`Lasting::sum`] up to date from the place `changed` on, and gives the whole sum.
    #[inline(always)]
    pub fn add_up(&mut self, changed: usize) -> f32 {
        let (end, list) = (self.end(), &mut self.list[..]);
        let before = list.get(changed.wrapping_sub(1)).filter(|before| before.attribute == self.attribute);
        let mut sum = before.map_or(0.0, |before| before.sum);
        for modifier in &mut list[changed..end] {
            if modifier.in_current {
                sum += modifier.counts();
            }
            modifier.sum = sum;
        }
        sum
    }
}

/// Looks back from `end`, since the newest effects come and go the most.
#[inline(always)]
fn find(list: &[Lasting], end: usize, serial: Serial, index: u16) -> Option<usize> {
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
    pub fn modified(&mut self, attribute: AttributeId) -> Modified<'_> {
        let (through, later) = self.attributes.split_at_mut(attribute.index() + 1);
        let (earlier, own) = through.split_at_mut(attribute.index());
        Modified { values: &mut own[0], attribute, earlier, later, list: &mut self.modifiers }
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

    /// Sorts modifiers that were added in any order, and finds each attribute's.
    pub fn index_modifiers(&mut self) {
        self.modifiers.sort_unstable_by_key(Lasting::order);
        for index in 0..self.attributes.len() {
            let end = self.modifiers.partition_point(|each| each.attribute.index() <= index);
            let mut attribute = self.modified(AttributeId::new(index as u16));
            attribute.values.modifiers_end = end as u32;
            attribute.add_up(attribute.range().start);
        }
    }
}
