//! Draws the choices for steps from bytes. Once the bytes run out, each choice is the first and simplest.

use arbitrary::Unstructured;

pub(super) struct StepChoiceBytes<'a, 'bytes>(pub &'a mut Unstructured<'bytes>);

impl StepChoiceBytes<'_, '_> {
    /// From `low` to `high`, both included.
    pub fn between(&mut self, low: u64, high: u64) -> u64 {
        // Wider ranges take two bytes, so that the modulo bias stays small.
        match high.saturating_sub(low) {
            0 => low,
            span @ 1..32 => low + u64::from(self.0.arbitrary::<u8>().unwrap_or(0)) % (span + 1),
            span @ 32..8192 => low + u64::from(self.0.arbitrary::<u16>().unwrap_or(0)) % (span + 1),
            _ => self.0.int_in_range(low..=high).unwrap_or(low),
        }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.between(0, count.saturating_sub(1) as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) + 1 >= count
    }

    pub fn pick<'i, T>(&mut self, items: &'i [T]) -> Option<&'i T> {
        items.get(self.below(items.len()))
    }

    pub fn of<T: Copy, const N: usize>(&mut self, items: [T; N]) -> T {
        items[self.below(N)]
    }

    /// Picks an index with probability proportional to its weight, or `None` if all weights are 0.
    pub fn weighted(&mut self, weights: &[u32]) -> Option<usize> {
        let total: u64 = weights.iter().copied().map(u64::from).sum();
        let mut left = self.between(0, total.checked_sub(1)?);
        weights.iter().position(|&weight| {
            let here = left < u64::from(weight);
            left = left.saturating_sub(u64::from(weight));
            here
        })
    }

    /// Any `f32` that is finite and not -0.
    pub fn bits(&mut self) -> f32 {
        let number = f32::from_bits(self.0.arbitrary().unwrap_or(0));
        if number.is_finite() { number + 0.0 } else { 0.0 }
    }

    pub fn is_spent(&self) -> bool {
        self.0.is_empty()
    }
}
