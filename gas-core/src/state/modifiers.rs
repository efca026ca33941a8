//! Keeps an actor's lasting modifiers in one sorted list, in which each attribute has a range.
//!
//! A *place* is an index into the whole list.

use super::{ActorData, discard, insert};
use crate::id::*;
use crate::modifier::LastingModifier;
use gas_schema::Operation;
use std::ops::Range;

/// What kinds of lasting modifier an attribute has, which says how much work its current value takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ModifierKinds {
    #[default]
    None,
    /// All are `add`s in the first channel, and [`LastingModifier::sum`] is up to date.
    Adds,
    /// It has had another kind since it last had none.
    Any,
}

impl ModifierKinds {
    #[inline]
    pub(super) fn of(modifier: &LastingModifier) -> Self {
        if modifier.operation == Operation::Add && modifier.channel == 0 { Self::Adds } else { Self::Any }
    }
}

/// Finds a modifier by searching back from the end, since the newest effects are added and removed most often.
#[inline(always)]
fn find(list: &[LastingModifier], serial: Serial, index: u16) -> Option<usize> {
    list.iter().rposition(|modifier| modifier.serial == serial && modifier.place == index)
}

/// The running sum of an attribute's modifiers before `place`, if it has any there.
#[inline(always)]
fn sum_before(list: &[LastingModifier], attribute: AttributeId, place: usize) -> Option<f32> {
    list.get(place.wrapping_sub(1)).filter(|before| before.attribute == attribute).map(|before| before.sum)
}

/// Brings [`LastingModifier::sum`] up to date, from the sum before these modifiers.
#[inline(always)]
fn add_up(modifiers: &mut [LastingModifier], mut sum: f32) {
    for modifier in modifiers {
        sum += modifier.summand();
        modifier.sum = sum;
    }
}

impl ActorData {
    /// Adds a modifier that is the last of its attribute in AGG-1's order.
    #[inline(always)]
    pub fn push_modifier(&mut self, mut modifier: LastingModifier) {
        let Some((own, later)) = self.attributes[modifier.attribute.index()..].split_first_mut() else { return };
        let place = own.modifiers_end as usize;
        own.modifier_kinds = own.modifier_kinds.max(ModifierKinds::of(&modifier));
        own.modifiers_end += 1;
        later.iter_mut().for_each(|later| later.modifiers_end += 1);
        modifier.sum = sum_before(&self.modifiers, modifier.attribute, place).unwrap_or(0.0) + modifier.summand();
        insert(&mut self.modifiers, place, modifier);
    }

    /// Removes an effect's modifier of this index.
    #[inline(always)]
    pub fn remove_modifier(&mut self, attribute: AttributeId, serial: Serial, index: u16) {
        let Some((own, later)) = self.attributes[attribute.index()..].split_first_mut() else { return };
        let Some(place) = find(&self.modifiers[..own.modifiers_end as usize], serial, index) else { return };
        discard(&mut self.modifiers, place);
        own.modifiers_end -= 1;
        later.iter_mut().for_each(|later| later.modifiers_end -= 1);
        let (end, before) = (own.modifiers_end as usize, sum_before(&self.modifiers, attribute, place));
        if place < end {
            add_up(&mut self.modifiers[place..end], before.unwrap_or(0.0));
        } else if before.is_none() {
            own.modifier_kinds = ModifierKinds::None;
        }
    }

    /// Brings an attribute's running sums up to date, after its modifiers were edited in place.
    pub fn add_up_modifiers(&mut self, attribute: AttributeId) {
        let range = self.modifier_range(attribute);
        add_up(&mut self.modifiers[range], 0.0);
    }

    #[inline]
    pub fn modifier_range(&self, attribute: AttributeId) -> Range<usize> {
        let before = self.attributes.get(attribute.index().wrapping_sub(1));
        before.map_or(0, |before| before.modifiers_end as usize)..self.attribute(attribute).modifiers_end as usize
    }

    #[inline]
    pub fn modifier_place(&self, attribute: AttributeId, serial: Serial, index: u16) -> Option<usize> {
        find(&self.modifiers[..self.attribute(attribute).modifiers_end as usize], serial, index)
    }

    /// Sorts modifiers that were added in any order, and computes each attribute's range, kinds and running sums.
    pub fn index_modifiers(&mut self) {
        self.modifiers.sort_unstable_by_key(LastingModifier::order);
        let mut start = 0;
        for (index, values) in self.attributes.iter_mut().enumerate() {
            let end = self.modifiers.partition_point(|each| each.attribute.index() <= index);
            let own = &mut self.modifiers[std::mem::replace(&mut start, end)..end];
            values.modifiers_end = end as u32;
            values.modifier_kinds = own.iter().map(ModifierKinds::of).max().unwrap_or_default();
            add_up(own, 0.0);
        }
    }
}
