//! The modifiers that an actor, a snapshot or a spec keeps.

use crate::id::*;
use crate::numbers;
use gas_schema::Operation;

/// A modifier of a lasting effect with no period, kept whether or not the effect is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LastingModifier {
    pub serial: Serial,
    /// The magnitude after STACK-2.
    pub magnitude: f32,
    /// ATTR-8: the amount that `absorb` has taken from this modifier.
    pub spent: f32,
    /// AGG-4: the running sum of an add-only attribute up to here, so that a change re-adds only later modifiers.
    pub sum: f32,
    pub attribute: AttributeId,
    pub effect: EffectId,
    /// Its place among the effect's modifiers.
    pub place: u16,
    pub operation: Operation,
    pub channel: u8,
    pub on: bool,
    /// AGG-6: whether the modifier is on and counts for the current value.
    pub in_current: bool,
}

impl LastingModifier {
    /// The key that an actor's modifiers are sorted by.
    #[inline]
    pub fn order(&self) -> (AttributeId, Serial, u16) {
        (self.attribute, self.serial, self.place)
    }

    /// What the modifier adds to [`Self::sum`].
    #[inline]
    pub fn summand(&self) -> f32 {
        if self.in_current { self.remaining() } else { 0.0 }
    }

    /// ATTR-8: the magnitude, less what `absorb` has spent.
    #[inline]
    pub fn remaining(&self) -> f32 {
        if self.spent > 0.0 { numbers::max(self.magnitude - self.spent, 0.0) } else { self.magnitude }
    }
}

/// SPEC-8: a modifier that the host added to a spec.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AddedModifier {
    pub attribute: AttributeId,
    pub operation: Operation,
    pub magnitude: f32,
}

impl AddedModifier {
    pub fn lasting(self, serial: Serial, effect: EffectId, place: u16, on: bool) -> LastingModifier {
        let Self { attribute, operation, magnitude } = self;
        let (spent, sum, channel, in_current) = (0.0, 0.0, 0, on);
        LastingModifier { serial, magnitude, spent, sum, attribute, effect, place, operation, channel, on, in_current }
    }
}
