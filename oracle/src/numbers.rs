//! Defines the arithmetic, curves and random draws that must give the same bits everywhere (NUM-1 to NUM-4, NUM-6).

use gas_schema::{ActorNumber, Curve, Interpolation};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use std::sync::atomic::{AtomicBool, Ordering};

/// NUM-2: the flag records that a number had to be made finite. It is atomic only so that reads need no `&mut`.
#[derive(Debug, Default)]
pub(crate) struct NonFiniteFlag {
    raised: AtomicBool,
}

impl NonFiniteFlag {
    pub(crate) fn make_finite(&self, value: f32) -> f32 {
        if !value.is_finite() {
            self.raised.store(true, Ordering::Relaxed);
        }
        if value.is_nan() || value == 0.0 { 0.0 } else { clamp(value, Some(f32::MIN), Some(f32::MAX)) }
    }

    /// Clears the flag, and returns whether a NaN or an infinity had raised it.
    pub(crate) fn take(&mut self) -> bool {
        std::mem::take(self.raised.get_mut())
    }
}

/// A copy starts clear, because worlds are copied only between steps.
impl Clone for NonFiniteFlag {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// NUM-3: `a` wins a tie or a comparison with NaN, which `f32::min` does not promise.
pub(crate) fn min(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// NUM-3: `a` wins a tie or a comparison with NaN, which `f32::max` does not promise.
pub(crate) fn max(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

/// NUM-3, ATTR-1: an absent bound does not clamp.
pub(crate) fn clamp(value: f32, low: Option<f32>, high: Option<f32>) -> f32 {
    let value = high.map_or(value, |high| min(value, high));
    low.map_or(value, |low| max(value, low))
}

/// NUM-1: a count is rounded down, and below 1 is none.
pub(crate) fn count(value: f32) -> usize {
    value as usize
}

/// ATTR-5, AGG-4: a divisor this close to 0 is ignored.
pub(crate) fn is_tiny(divisor: f32) -> bool {
    divisor.abs() <= 1e-8
}

/// Formulas have only numbers, so true is 1 and false is 0.
pub(crate) fn truth(holds: bool) -> f32 {
    if holds { 1.0 } else { 0.0 }
}

/// NUM-6: a curve holds its end values at and beyond its ends, and gives its first at NaN (NUM-2).
pub(crate) fn curve_at(curve: &Curve, x: f32) -> f32 {
    let (Some(&first), Some(&last)) = (curve.keys.first(), curve.keys.last()) else { return 0.0 };
    if x.is_nan() || x <= first.0 {
        return first.1;
    }
    for (key, (&(x0, y0), &(x1, y1))) in curve.keys.iter().zip(&curve.keys[1..]).enumerate() {
        if x < x1 {
            let d = x1 - x0;
            let t = (x - x0) / d;
            let mix = |a: f32, b: f32| a + (b - a) * t;
            return match curve.interpolation {
                Interpolation::Constant => y0,
                Interpolation::Linear => mix(y0, y1),
                Interpolation::Cubic => {
                    let ((_, leaving), (arriving, _)) = (slopes_at(curve, key), slopes_at(curve, key + 1));
                    let (p, q) = (y0 + leaving * d / 3.0, y1 - arriving * d / 3.0);
                    mix(mix(mix(y0, p), mix(p, q)), mix(mix(p, q), mix(q, y1)))
                }
            };
        }
    }
    last.1
}

/// NUM-6: a key's arriving and leaving slopes are those given, or else follow from the keys on either side.
fn slopes_at(curve: &Curve, key: usize) -> (f32, f32) {
    if let Some(&given) = curve.slopes.get(key) {
        return given;
    }
    if key == 0 || key == curve.keys.len() - 1 {
        return (0.0, 0.0);
    }
    let ((x_previous, y_previous), (x_next, y_next)) = (curve.keys[key - 1], curve.keys[key + 1]);
    let slope = (y_next - y_previous) / (x_next - x_previous);
    (slope, slope)
}

/// NUM-4: an actor's draw depends only on the seed, its spawn number and how many draws it made earlier.
pub(crate) fn draw(seed: u64, actor: ActorNumber, earlier: u64) -> f32 {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    let mut stream = ChaCha8Rng::from_seed(key);
    stream.set_stream(actor.0);
    stream.set_word_pos(u128::from(earlier));
    (stream.next_u32() >> 8) as f32 / 16_777_216.0
}
