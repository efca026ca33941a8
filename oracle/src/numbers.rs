//! NUM-1 to NUM-4: arithmetic, curves and the random stream.

use gas_schema::{ActorNumber, Curve, Interpolation};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};
use std::sync::atomic::{AtomicBool, Ordering};

/// NUM-2: makes numbers finite, and remembers having had to. It is atomic only so that reading needs no `&mut`.
#[derive(Debug, Default)]
pub(crate) struct Sieve {
    caught: AtomicBool,
}

impl Sieve {
    pub(crate) fn finite(&self, value: f32) -> f32 {
        if !value.is_finite() {
            self.caught.store(true, Ordering::Relaxed);
        }
        if value.is_nan() || value == 0.0 { 0.0 } else { clamp(value, Some(f32::MIN), Some(f32::MAX)) }
    }

    /// Whether it has met a NaN or an infinity since it was last asked.
    pub(crate) fn take_caught(&mut self) -> bool {
        std::mem::take(self.caught.get_mut())
    }
}

/// Worlds are copied between steps, when there is nothing to remember.
impl Clone for Sieve {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// NUM-3
pub(crate) fn min(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// NUM-3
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

/// ATTR-5, AGG-4: too small to divide by.
pub(crate) fn is_tiny(divisor: f32) -> bool {
    divisor.abs() <= 1e-8
}

/// True is 1.
pub(crate) fn truth(holds: bool) -> f32 {
    if holds { 1.0 } else { 0.0 }
}

/// A curve holds its end values beyond its ends, and gives its first at NaN (NUM-2).
pub(crate) fn curve_at(curve: &Curve, x: f32) -> f32 {
    let (Some(&first), Some(&last)) = (curve.keys.first(), curve.keys.last()) else { return 0.0 };
    if x.is_nan() || x <= first.0 {
        return first.1;
    }
    for (&(x0, y0), &(x1, y1)) in curve.keys.iter().zip(&curve.keys[1..]) {
        if x < x1 {
            return match curve.interpolation {
                Interpolation::Constant => y0,
                Interpolation::Linear => y0 + (y1 - y0) * ((x - x0) / (x1 - x0)),
            };
        }
    }
    last.1
}

/// NUM-4: the draw that an actor makes after `earlier` others.
pub(crate) fn draw(seed: u64, actor: ActorNumber, earlier: u64) -> f32 {
    let mut key = [0; 32];
    key[..8].copy_from_slice(&seed.to_le_bytes());
    let mut stream = ChaCha8Rng::from_seed(key);
    stream.set_stream(actor.0);
    stream.set_word_pos(u128::from(earlier));
    (stream.next_u32() >> 8) as f32 / 16_777_216.0
}
