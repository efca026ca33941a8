//! Choices made from bytes. Each takes one byte, and a zero or missing byte gives the plainest answer.

use arbitrary::Unstructured;
use gas_schema::Word;

pub(crate) struct RuleChoiceBytes<'u, 'b>(&'u mut Unstructured<'b>);

impl<'u, 'b> RuleChoiceBytes<'u, 'b> {
    pub fn new(bytes: &'u mut Unstructured<'b>) -> Self {
        Self(bytes)
    }

    fn byte(&mut self) -> u8 {
        self.0.arbitrary().unwrap_or(0)
    }

    /// True about `percent` times in 100, and never for a zero byte.
    pub fn chance(&mut self, percent: u32) -> bool {
        u32::from(self.byte()) * 100 > 255 * 100_u32.saturating_sub(percent)
    }

    /// A number below `count`, which is at most 256; 0 if there is none.
    pub fn below(&mut self, count: usize) -> usize {
        usize::from(self.byte()) * count / 256
    }

    /// One of a fixed list that is not empty.
    pub fn pick<T: Clone, const N: usize>(&mut self, items: &[T; N]) -> T {
        const { assert!(N > 0) };
        items[self.below(N)].clone()
    }

    pub fn one_of<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len())).cloned()
    }

    pub fn word<W: Word>(&mut self) -> W {
        W::ALL[self.below(W::ALL.len())]
    }

    /// One of the choices, in proportion to its weight; the first if all are 0.
    pub fn weighted<T: Copy, const N: usize>(&mut self, choices: &[(u32, T); N]) -> T {
        const { assert!(N > 0) };
        let total: u32 = choices.iter().map(|(weight, _)| weight).sum();
        let mut left = u32::from(self.byte()) * total / 256;
        for &(weight, choice) in choices {
            match left.checked_sub(weight) {
                Some(rest) => left = rest,
                None => return choice,
            }
        }
        choices[0].1
    }

    /// Any finite `f32`.
    pub fn bits(&mut self) -> f32 {
        let number = f32::from_le_bytes([self.byte(), self.byte(), self.byte(), self.byte()]);
        if number.is_finite() { number } else { f32::MAX }
    }
}
