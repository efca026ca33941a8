//! Reads a curve for an invariant or an `expect`, apart from both engines (NUM-6).

use gas_schema::{Curve, Interpolation};

pub(super) fn value_at(Curve { keys, slopes, interpolation, .. }: &Curve, x: f32) -> f32 {
    let next = keys.partition_point(|key| key.0 <= x);
    let ((x0, y0), (x1, y1)) = match (keys.get(next.wrapping_sub(1)), keys.get(next)) {
        (Some(&from), Some(&to)) if x > keys[0].0 => (from, to),
        (Some(&(_, y)), _) | (None, Some(&(_, y))) => return y,
        (None, None) => return 0.0,
    };
    let automatic_slope = |place: usize| match keys.get(place.wrapping_sub(1)..place + 2) {
        Some([before, _, after]) => (after.1 - before.1) / (after.0 - before.0),
        _ => 0.0,
    };
    let mix = |a: f32, b: f32| a + (b - a) * ((x - x0) / (x1 - x0));
    match interpolation {
        Interpolation::Constant => y0,
        Interpolation::Linear => mix(y0, y1),
        Interpolation::Cubic => {
            let leaving = slopes.get(next - 1).map_or(automatic_slope(next - 1), |slope| slope.1);
            let arriving = slopes.get(next).map_or(automatic_slope(next), |slope| slope.0);
            let (p, q) = (y0 + leaving * (x1 - x0) / 3.0, y1 - arriving * (x1 - x0) / 3.0);
            mix(mix(mix(y0, p), mix(p, q)), mix(mix(p, q), mix(q, y1)))
        }
    }
}
