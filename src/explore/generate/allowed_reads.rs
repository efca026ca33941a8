//! Tracks which terms and attributes a generated formula may read in each context.

use std::ops::BitOr;

/// The set of reads that a context allows or a formula needs. Attributes are bits, in order of declaration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct AllowedReads {
    terms: u16,
    currents: u8,
    bases: u8,
}

impl AllowedReads {
    /// `level` and `caller`
    pub const CARRIED: Self = Self::term(0);
    /// `has(spec, ...)`
    pub const SPEC: Self = Self::term(1);
    pub const SNAPSHOT: Self = Self::term(2);
    /// `stacks`
    pub const COUNT: Self = Self::term(3);
    pub const MAGNITUDE: Self = Self::term(4);
    pub const ELAPSED: Self = Self::term(5);
    pub const VALUE: Self = Self::term(6);
    /// `old` and `new`
    pub const CHANGE: Self = Self::term(7);
    pub const RANDOM: Self = Self::term(8);
    /// `stacks(who, ...)` and `remaining`
    pub const EFFECTS: Self = Self::term(9);
    pub const BEFORE: Self = Self::term(10);
    pub const SOURCE: Self = Self::term(11);
    pub const NATIVE: Self = Self::term(12);

    const ATTRIBUTES: Self = Self { terms: 0, currents: u8::MAX, bases: u8::MAX };
    /// What ATTR-1 may read, attributes aside.
    pub const PURE: Self = Self::SOURCE.and(Self::NATIVE);
    pub const HOOK: Self = Self::PURE.and(Self::ATTRIBUTES).and(Self::RANDOM).and(Self::EFFECTS);
    pub const EXECUTE_HOOK: Self = Self::HOOK.and(Self::CARRIED).and(Self::SPEC).and(Self::MAGNITUDE);
    pub const EFFECT: Self = Self::HOOK.and(Self::CARRIED).and(Self::SPEC).and(Self::SNAPSHOT);
    pub const EXECUTION: Self = Self::EFFECT.and(Self::COUNT);
    pub const LASTING: Self = Self::EXECUTION.without(Self::ATTRIBUTES.and(Self::RANDOM).and(Self::EFFECTS));
    pub const ABILITY: Self = Self::HOOK.and(Self::CARRIED).and(Self::MAGNITUDE).and(Self::ELAPSED);
    pub const INVARIANT: Self = Self::ATTRIBUTES.and(Self::EFFECTS).and(Self::BEFORE);

    const fn term(bit: u16) -> Self {
        Self { terms: 1 << bit, currents: 0, bases: 0 }
    }

    pub fn current(attribute: usize) -> Self {
        Self { currents: 1 << attribute, ..Self::default() }
    }

    pub fn base(attribute: usize) -> Self {
        Self { bases: 1 << attribute, ..Self::default() }
    }

    const fn and(self, other: Self) -> Self {
        Self {
            terms: self.terms | other.terms,
            currents: self.currents | other.currents,
            bases: self.bases | other.bases,
        }
    }

    pub const fn without(self, other: Self) -> Self {
        Self {
            terms: self.terms & !other.terms,
            currents: self.currents & !other.currents,
            bases: self.bases & !other.bases,
        }
    }

    pub fn offers(self, needs: Self) -> bool {
        self.and(needs) == self
    }

    /// The same place, where every attribute may be read.
    pub fn with_every_attribute(self) -> Self {
        self.and(Self::ATTRIBUTES)
    }
}

impl BitOr for AllowedReads {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.and(other)
    }
}
