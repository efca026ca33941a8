//! Seeded choices that belong to the harness, and never touch an actor's stream.

/// SplitMix64, started from a few numbers that say what the choice is for.
#[derive(Clone)]
pub(super) struct Dice(u64);

impl Dice {
    pub fn new(keys: &[u64]) -> Self {
        keys.iter().fold(Self(0), |mut dice, key| Self(dice.next() ^ key))
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// From 0 to `most`, both included.
    pub fn up_to(&mut self, most: u64) -> u64 {
        ((u128::from(self.next()) * (u128::from(most) + 1)) >> 64) as u64
    }

    pub fn chance(&mut self, chance: f32) -> bool {
        ((self.next() >> 40) as f32) < chance * 16_777_216.0
    }
}
