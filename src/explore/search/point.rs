//! A coverage point is a hash of something that a case reached, without the actor or the time.

use crate::random::{hash_text, mix};
use gas_schema::Name;
use std::hash::{BuildHasherDefault, Hash, Hasher};

/// A kind of coverage point. Each gets a share of the search, so that a large class cannot crowd out the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CoverageClass {
    /// A branch, a refusal, a bound, a stack count.
    Happening,
    /// Two facts that hold at once.
    Pair,
    /// The rough size of an attribute's value.
    Value,
    /// The size of an attribute that an invariant reads, in finer buckets.
    InvariantValue,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CoveragePoint {
    pub(super) class: CoverageClass,
    pub(super) hash: u64,
}

impl CoveragePoint {
    pub(super) fn new(kind: &str) -> Self {
        Self { class: CoverageClass::Happening, hash: 0 }.text(kind)
    }

    pub(super) fn of(kind: &str, name: &Name) -> Self {
        Self::new(kind).text(name.as_str())
    }

    pub(super) fn text(self, text: &str) -> Self {
        self.and(hash_text(self.hash, text))
    }

    pub(super) fn and(self, number: impl Into<u64>) -> Self {
        Self { hash: mix(self.hash, number.into()), ..self }
    }

    pub(super) fn of_class(self, class: CoverageClass) -> Self {
        Self { class, ..self }
    }
}

impl Hash for CoveragePoint {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

/// A hasher for maps keyed by coverage points, which are hashes already.
pub(super) type BuildIdentityHasher = BuildHasherDefault<IdentityHasher>;

#[derive(Default)]
pub(super) struct IdentityHasher(u64);

impl Hasher for IdentityHasher {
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
