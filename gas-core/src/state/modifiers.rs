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

/// The places of an attribute's modifiers.
#[inline]
pub(crate) fn range_of(list: &[LastingModifier], attribute: AttributeId) -> Range<usize> {
    let end = end_of(list, attribute);
    let count = list[..end].iter().rev().take_while(|modifier| modifier.attribute == attribute).count();
    end - count..end
}

/// The place after an attribute's modifiers. They often come last, so that case skips the search.
#[inline(always)]
fn end_of(list: &[LastingModifier], attribute: AttributeId) -> usize {
    let is_before_end = |modifier: &LastingModifier| modifier.attribute <= attribute;
    if list.last().is_none_or(is_before_end) { list.len() } else { list.partition_point(is_before_end) }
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

/// Brings [`LastingModifier::sum`] up to date, from the sum before these modifiers, and gives the last one.
#[inline(always)]
fn add_up(modifiers: &mut [LastingModifier], mut sum: f32) -> f32 {
    for modifier in modifiers {
        sum += modifier.summand();
        modifier.sum = sum;
    }
    sum
}

impl ActorData {
    /// Adds a modifier that is the last of its attribute in AGG-1's order.
    #[inline(always)]
    pub fn push_modifier(&mut self, mut modifier: LastingModifier) {
        let own = &mut self.attributes[modifier.attribute.index()];
        let place = end_of(&self.modifiers, modifier.attribute);
        own.modifier_kinds = own.modifier_kinds.max(ModifierKinds::of(&modifier));
        modifier.sum = sum_before(&self.modifiers, modifier.attribute, place).unwrap_or(0.0) + modifier.summand();
        own.modifier_sum = modifier.sum;
        insert(&mut self.modifiers, place, modifier);
    }

    /// Removes an effect's modifier of this index.
    #[inline(always)]
    pub fn remove_modifier(&mut self, attribute: AttributeId, serial: Serial, index: u16) {
        let (own, old_end) = (&mut self.attributes[attribute.index()], end_of(&self.modifiers, attribute));
        let Some(place) = find(&self.modifiers[..old_end], serial, index) else { return };
        discard(&mut self.modifiers, place);
        let (end, before) = (old_end - 1, sum_before(&self.modifiers, attribute, place));
        own.modifier_sum = before.unwrap_or(0.0);
        if place < end {
            own.modifier_sum = add_up(&mut self.modifiers[place..end], own.modifier_sum);
        } else if before.is_none() {
            own.modifier_kinds = ModifierKinds::None;
        }
    }

    /// Brings an attribute's running sums up to date, after its modifiers were edited in place.
    pub fn add_up_modifiers(&mut self, attribute: AttributeId) {
        let range = self.modifier_range(attribute);
        self.attribute_mut(attribute).modifier_sum = add_up(&mut self.modifiers[range], 0.0);
    }

    #[inline]
    pub fn modifier_range(&self, attribute: AttributeId) -> Range<usize> {
        match self.attribute(attribute).modifier_kinds {
            ModifierKinds::None => 0..0,
            ModifierKinds::Adds | ModifierKinds::Any => range_of(&self.modifiers, attribute),
        }
    }

    #[inline]
    pub fn modifier_place(&self, attribute: AttributeId, serial: Serial, index: u16) -> Option<usize> {
        find(&self.modifiers[..end_of(&self.modifiers, attribute)], serial, index)
    }

    /// Sorts modifiers that were added in any order, and computes each attribute's kinds and running sums.
    pub fn index_modifiers(&mut self) {
        self.modifiers.sort_unstable_by_key(LastingModifier::order);
        for (index, values) in self.attributes.iter_mut().enumerate() {
            let range = range_of(&self.modifiers, AttributeId::new(index as u16));
            let own = &mut self.modifiers[range];
            values.modifier_kinds = own.iter().map(ModifierKinds::of).max().unwrap_or_default();
            values.modifier_sum = add_up(own, 0.0);
        }
    }
}
