//! Seeded choices that belong to the harness, and never touch an actor's stream.

use std::hash::{Hash, Hasher};

const INCREMENT: u64 = 0x9e37_79b9_7f4a_7c15;

/// Output number `index` of SplitMix64 started from `seed`, which also serves to hash two numbers.
pub(crate) fn mix(seed: u64, index: u64) -> u64 {
    let mut z = seed.wrapping_add(index.wrapping_add(1).wrapping_mul(INCREMENT));
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// Hashes text onto `seed` with FNV-1a.
pub(crate) fn hash_text(seed: u64, text: &str) -> u64 {
    hash_bytes(seed, text.as_bytes())
}

fn hash_bytes(seed: u64, bytes: &[u8]) -> u64 {
    bytes.iter().fold(seed, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

/// SplitMix64, started from a few numbers that say what the choice is for.
#[derive(Clone)]
pub(crate) struct SplitMix(u64);

impl SplitMix {
    pub fn new(keys: &[u64]) -> Self {
        keys.iter().fold(Self(0), |mut random, key| Self(random.next() ^ key))
    }

    fn next(&mut self) -> u64 {
        let number = mix(self.0, 0);
        self.0 = self.0.wrapping_add(INCREMENT);
        number
    }

    /// From 0 to `most`, both included.
    pub fn up_to(&mut self, most: u64) -> u64 {
        ((u128::from(self.next()) * (u128::from(most) + 1)) >> 64) as u64
    }

    pub fn chance(&mut self, chance: f32) -> bool {
        ((self.next() >> 40) as f32) < chance * 16_777_216.0
    }
}

/// Hashes a key for a table that lives within one search. The result is the same on every platform.
pub(crate) fn hash_of(key: impl Hash) -> u64 {
    let mut hasher = MixingHasher(0);
    key.hash(&mut hasher);
    hasher.0
}

struct MixingHasher(u64);

impl Hasher for MixingHasher {
    fn finish(&self) -> u64 {
        self.0
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = mix(hash_bytes(self.0, bytes), 0);
    }

    fn write_usize(&mut self, number: usize) {
        self.0 = mix(self.0, number as u64);
    }
}
