//! Converts between seconds and the clock's microseconds, and adds times without overflow (TIME-1).

use gas_schema::Micros;

/// TIME-1: the clock stops here, so a later timer never fires.
pub(crate) const CLOCK_LIMIT: Micros = Micros(1 << 62);

/// No period, montage or wait is shorter than this, and no shift leaves less (FX-7).
pub(crate) const MILLISECOND: Micros = Micros(1000);

/// Converts signed seconds to microseconds, rounded to whole milliseconds.
pub(crate) fn rounded(seconds: f32) -> i64 {
    const MAX_MILLISECONDS: i64 = 1 << 40;
    let milliseconds = libm::round(f64::from(seconds) * 1000.0) as i64;
    milliseconds.clamp(-MAX_MILLISECONDS, MAX_MILLISECONDS) * 1000
}

/// Converts seconds to a duration, unless they round to 0 ms or less.
pub(crate) fn duration(seconds: f32) -> Option<Micros> {
    u64::try_from(rounded(seconds)).ok().filter(|&micros| micros > 0).map(Micros)
}

/// TIME-1: a period, a montage or a wait lasts at least 1 ms.
pub(crate) fn interval(seconds: f32) -> Micros {
    duration(seconds).unwrap_or(MILLISECOND)
}

/// Returns the instant `length` after `start`, saturating.
pub(crate) fn after(start: Micros, length: Micros) -> Micros {
    Micros(start.0.saturating_add(length.0))
}

/// Returns the time from `start` to `end`, or 0 if `end` is earlier.
pub(crate) fn between(start: Micros, end: Micros) -> Micros {
    Micros(end.0.saturating_sub(start.0))
}

/// TIME-1: a time is divided in `f64`, and only then rounded to `f32`.
pub(crate) fn seconds(time: Micros) -> f32 {
    (time.0 as f64 / 1e6) as f32
}
