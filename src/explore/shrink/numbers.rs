//! Edits that simplify numbers and times. Each offer ranks below what it replaces, so shrinking terminates.

use super::edit::Editor;
use gas_schema::Micros;

const ANY: (f32, f32) = (f32::MIN, f32::MAX);
const SECOND: u64 = 1_000_000;

/// Ranks a number by simplicity: fewer digits first, then smaller, then positive.
fn rank(number: f32) -> (usize, u32, bool) {
    (number.abs().to_string().len(), number.abs().to_bits(), number.is_sign_negative())
}

/// The number to so many digits after the first.
fn rounded(number: f32, digits: usize) -> f32 {
    format!("{number:.digits$e}").parse().unwrap_or(number)
}

impl Editor {
    pub fn number(&mut self, number: &mut f32) {
        self.number_within(number, ANY);
    }

    pub fn number_within(&mut self, number: &mut f32, (low, high): (f32, f32)) {
        if self.is_done() {
            return;
        }
        let old = *number;
        let mut plain = vec![0., 1., -1., 2., 5., 10., 100., 0.5, low, high, old.abs(), old.round()];
        plain.extend([rounded(old, 0), rounded(old, 1), rounded(old, 2), rounded(old / 2., 0)]);
        plain.retain(|&new| (low..=high).contains(&new) && rank(new) < rank(old));
        plain.sort_by_key(|&new| rank(new));
        plain.dedup();
        self.choose(number, plain);
    }

    /// A level is plainest at 1, where it is not written.
    pub fn level(&mut self, level: &mut f32, (low, high): (f32, f32)) {
        if *level != 1. {
            self.choose(level, (low..=high).contains(&1.).then_some(1.));
            if *level != 1. {
                self.number_within(level, (low, high));
            }
        }
    }

    pub fn any_level(&mut self, level: &mut f32) {
        self.level(level, ANY);
    }

    pub fn count(&mut self, count: &mut u32, least: u32) {
        let old = *count;
        let mut fewer = vec![least, least + 1, old / 2, old - old / 4, old - old / 16, old.saturating_sub(1)];
        fewer.retain(|new| (least..old).contains(new));
        fewer.dedup();
        self.choose(count, fewer);
    }

    pub fn time(&mut self, time: &mut Micros) {
        let rank = |micros: u64| (Micros(micros).to_string().len(), micros);
        let old = time.0;
        let mut plain = vec![0, SECOND, 2 * SECOND, SECOND / 10, old / (2 * SECOND) * SECOND];
        for unit in [SECOND, SECOND / 10, SECOND / 100, SECOND / 1000] {
            plain.extend([old / unit * unit, old.div_ceil(unit).saturating_mul(unit), old.saturating_sub(unit)]);
        }
        plain.retain(|&new| rank(new) < rank(old));
        plain.sort_by_key(|&new| rank(new));
        plain.dedup();
        self.choose(time, plain.into_iter().map(Micros));
    }
}
