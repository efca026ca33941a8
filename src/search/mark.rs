//! A mark stands for something that a case reached, without the actor or the time.

use crate::choose::mix;
use gas_schema::Name;
use std::hash::{BuildHasherDefault, Hash, Hasher};

/// Each class gets a share of the search, so that one with many marks cannot crowd out the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// A branch, a refusal, a bound, a stack count.
    Happening,
    /// Two things that are so at once.
    Company,
    /// About how large an attribute is.
    Value,
    /// The same, more finely, for an attribute that an invariant reads.
    Guarded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mark {
    pub(super) class: Class,
    pub(super) hash: u64,
}

impl Mark {
    pub(super) fn new(kind: &str) -> Self {
        Self { class: Class::Happening, hash: 0 }.text(kind)
    }

    pub(super) fn of(kind: &str, name: &Name) -> Self {
        Self::new(kind).text(name.as_str())
    }

    pub(super) fn text(self, text: &str) -> Self {
        let hash = text.bytes().fold(self.hash, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
        self.and(hash)
    }

    pub(super) fn and(self, number: impl Into<u64>) -> Self {
        Self { hash: mix(self.hash, number.into()), ..self }
    }

    pub(super) fn of_class(self, class: Class) -> Self {
        Self { class, ..self }
    }
}

impl Hash for Mark {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// For tables of marks, which are hashes already.
pub(super) type Unhashed = BuildHasherDefault<AsItIs>;

#[derive(Default)]
pub(super) struct AsItIs(u64);

impl Hasher for AsItIs {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|byte| self.0 = mix(self.0, u64::from(*byte)));
    }

    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }
}
