//! Combines an attribute's base with its modifiers, channel by channel (AGG-2 to AGG-6).

use crate::id::AttributeId;
use crate::numbers;
use crate::rules::AttributeDef;
use crate::state::{AttributeData, LastingModifier, ModifierKinds, range_of};
use gas_schema::{Operation, Overrides, Reductions};

/// A modifier as aggregation sees it.
#[derive(Clone, Copy)]
pub(crate) struct Contribution {
    pub operation: Operation,
    pub channel: u8,
    pub magnitude: f32,
}

impl Contribution {
    #[inline]
    pub fn of(modifier: &LastingModifier) -> Self {
        Self { operation: modifier.operation, channel: modifier.channel, magnitude: modifier.remaining() }
    }

    /// AGG-5: if the modifier reduces, gives a key that is lower for a stronger reduction.
    pub fn reduction(self) -> Option<f32> {
        match self.operation {
            Operation::Add | Operation::AddFinal if self.magnitude < 0.0 => Some(self.magnitude),
            Operation::Multiply | Operation::Compound if self.magnitude < 1.0 => Some(self.magnitude),
            Operation::Divide if self.magnitude > 1.0 => Some(-self.magnitude),
            _ => None,
        }
    }
}

/// AGG-4: one total for each operation in a channel. Multipliers add up around 1, so +50% and -50% cancel.
struct ChannelTotals {
    add: f32,
    multiply: f32,
    divide: f32,
    compound: f32,
    add_final: f32,
    overridden: Option<f32>,
}

impl ChannelTotals {
    const NEUTRAL: Self =
        Self { add: 0.0, multiply: 1.0, divide: 1.0, compound: 1.0, add_final: 0.0, overridden: None };

    #[inline(always)]
    fn include(&mut self, Contribution { operation, magnitude, .. }: Contribution, overrides: Overrides) {
        if operation == Operation::Add {
            self.add += magnitude;
        } else if operation == Operation::Multiply {
            self.multiply += magnitude - 1.0;
        } else {
            match operation {
                Operation::Divide => self.divide += magnitude - 1.0,
                Operation::Compound => self.compound *= magnitude,
                Operation::AddFinal => self.add_final += magnitude,
                _ if self.overridden.is_none() || overrides == Overrides::Newest => self.overridden = Some(magnitude),
                _ => {}
            }
        }
    }

    /// AGG-3: an override replaces the channel's result. Otherwise `add` comes before the multipliers.
    #[inline]
    fn result(&self, input: f32) -> f32 {
        let divide = if numbers::negligible(self.divide) { 1.0 } else { self.divide };
        self.overridden.unwrap_or((input + self.add) * self.multiply / divide * self.compound + self.add_final)
    }
}

/// AGG-6: aggregates the modifiers that count for the current value. `all` is the actor's whole list.
#[inline(always)]
pub(super) fn aggregate_current(
    attribute: AttributeId,
    values: &AttributeData,
    all: &[LastingModifier],
    def: &AttributeDef,
    non_finite: &mut bool,
) -> f32 {
    #[inline(never)]
    fn aggregate_own(attribute: AttributeId, base: f32, all: &[LastingModifier], def: &AttributeDef) -> (f32, bool) {
        let own = &all[range_of(all, attribute)];
        let (counting, mut non_finite) = (own.iter().filter(|modifier| modifier.in_current), false);
        (aggregate(base, counting.map(Contribution::of), def, &mut non_finite), non_finite)
    }
    match values.modifier_kinds {
        ModifierKinds::None => values.base,
        ModifierKinds::Adds if def.reductions == Reductions::All => {
            numbers::finite(values.base + values.modifier_sum, non_finite)
        }
        _ => {
            // The flag is returned by value, so that the caller's can stay in a register.
            let (value, raised) = aggregate_own(attribute, values.base, all, def);
            *non_finite |= raised;
            value
        }
    }
}

/// What became of a current value after a change of its base or modifiers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reaggregated {
    Same,
    Changed,
    /// The next settle must compute it.
    Stale,
}

/// Updates a current value that needs no formula. Its stored bounds will do, since a change of bounds marks it stale.
#[inline(always)]
pub(super) fn reaggregate(
    attribute: AttributeId,
    values: &mut AttributeData,
    all: &[LastingModifier],
    def: &AttributeDef,
) -> Reaggregated {
    if def.needs_formula || !values.present {
        return Reaggregated::Stale;
    }
    let mut non_finite = false;
    let value = numbers::clamp(aggregate_current(attribute, values, all, def, &mut non_finite), values.min, values.max);
    if non_finite {
        // The effect's other modifiers may yet make the value finite, so the settle decides on the warning.
        return Reaggregated::Stale;
    }
    if std::mem::replace(&mut values.current, value) == value { Reaggregated::Same } else { Reaggregated::Changed }
}

/// AGG-2: runs the channels in ascending order, each on the result of the last. `modifiers` is in AGG-1's order.
#[inline]
pub(crate) fn aggregate(
    base: f32,
    modifiers: impl Iterator<Item = Contribution> + Clone,
    def: &AttributeDef,
    non_finite: &mut bool,
) -> f32 {
    let (mut value, mut channels) = (base, def.channels);
    while channels != 0 {
        let channel = channels.trailing_zeros() as u8;
        channels &= channels - 1;
        let in_channel = modifiers.clone().filter(|modifier| modifier.channel == channel);
        let mut totals = ChannelTotals::NEUTRAL;
        match def.reductions {
            Reductions::All => in_channel.for_each(|modifier| totals.include(modifier, def.overrides)),
            Reductions::Strongest => include_strongest(&mut totals, in_channel, def.overrides),
        }
        value = numbers::finite(totals.result(value), non_finite);
    }
    value
}

#[inline(never)]
fn include_strongest(
    totals: &mut ChannelTotals,
    modifiers: impl Iterator<Item = Contribution> + Clone,
    overrides: Overrides,
) {
    let strongest = strongest_reductions(modifiers.clone().enumerate());
    for (place, modifier) in modifiers.enumerate() {
        if modifier.reduction().is_none() || strongest.contains(&place) {
            totals.include(modifier, overrides);
        }
    }
}

/// AGG-5: for each operation, the place of the strongest reduction in one channel.
pub(crate) fn strongest_reductions(modifiers: impl Iterator<Item = (usize, Contribution)>) -> [usize; 6] {
    let mut strongest = [(usize::MAX, f32::INFINITY); 6];
    for (place, modifier) in modifiers {
        let best = &mut strongest[modifier.operation as usize];
        if let Some(reduction) = modifier.reduction().filter(|&reduction| reduction < best.1) {
            *best = (place, reduction);
        }
    }
    strongest.map(|(place, _)| place)
}
