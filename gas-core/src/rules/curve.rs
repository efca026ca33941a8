//! A curve as the engine reads it (NUM-6).

use gas_schema::{Curve, Interpolation};

pub(crate) struct CurveDef {
    interpolation: Interpolation,
    keys: Vec<CurveKey>,
}

#[derive(Clone, Copy)]
struct CurveKey {
    x: f32,
    y: f32,
    arriving: f32,
    leaving: f32,
}

impl CurveDef {
    pub(super) fn new(Curve { name: _, keys, interpolation, slopes }: &Curve) -> Self {
        let automatic = |place: usize| match (keys.get(place.wrapping_sub(1)), keys.get(place + 1)) {
            (Some(previous), Some(next)) => (next.1 - previous.1) / (next.0 - previous.0),
            _ => 0.0,
        };
        let key = |(place, &(x, y))| {
            let (arriving, leaving) = slopes.get(place).copied().unwrap_or((automatic(place), automatic(place)));
            CurveKey { x, y, arriving, leaving }
        };
        Self { interpolation: *interpolation, keys: keys.iter().enumerate().map(key).collect() }
    }

    pub fn at(&self, x: f32) -> f32 {
        // NaN is after no key, and so gives the first value (NUM-2).
        let after = self.keys.partition_point(|key| key.x <= x);
        match (self.keys.get(after.wrapping_sub(1)), self.keys.get(after)) {
            (Some(from), Some(to)) if x > self.keys[0].x => self.between(from, to, x),
            (Some(key), _) | (None, Some(key)) => key.y,
            (None, None) => 0.0,
        }
    }

    #[inline]
    fn between(&self, from: &CurveKey, to: &CurveKey, x: f32) -> f32 {
        let width = to.x - from.x;
        let share = (x - from.x) / width;
        let mix = |a: f32, b: f32| a + (b - a) * share;
        match self.interpolation {
            Interpolation::Constant => from.y,
            Interpolation::Linear => mix(from.y, to.y),
            Interpolation::Cubic => {
                let (p, q) = (from.y + from.leaving * width / 3.0, to.y - to.arriving * width / 3.0);
                mix(mix(mix(from.y, p), mix(p, q)), mix(mix(p, q), mix(q, to.y)))
            }
        }
    }
}
