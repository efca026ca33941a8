//! TIME-1: the clock, and seconds as whole milliseconds.

use gas_schema::{Micros, RequestKey};

/// Where the clock stops.
pub(crate) const END_OF_TIME: Micros = Micros(1 << 62);

/// The shortest period, montage or wait, and the least that a shift leaves (FX-7).
pub(crate) const MILLISECOND: Micros = Micros(1000);

/// Something that is due, with the key of the step that set it (NET-5).
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timer {
    pub due: Micros,
    pub key: Option<RequestKey>,
}

/// Seconds as microseconds, in whole milliseconds and with their sign.
pub(crate) fn rounded(seconds: f32) -> i64 {
    const MOST: i64 = 1 << 40;
    let milliseconds = libm::round(f64::from(seconds) * 1000.0) as i64;
    milliseconds.clamp(-MOST, MOST) * 1000
}

/// A duration, unless it rounds to 0 ms or less.
pub(crate) fn duration(seconds: f32) -> Option<Micros> {
    u64::try_from(rounded(seconds)).ok().filter(|&micros| micros > 0).map(Micros)
}

/// A period, a montage or a wait: at least 1 ms.
pub(crate) fn interval(seconds: f32) -> Micros {
    duration(seconds).unwrap_or(MILLISECOND)
}

/// The instant `length` after `start`.
pub(crate) fn after(start: Micros, length: Micros) -> Micros {
    Micros(start.0.saturating_add(length.0))
}

/// The time from `start` to `end`, and never below 0.
pub(crate) fn between(start: Micros, end: Micros) -> Micros {
    Micros(end.0.saturating_sub(start.0))
}

/// A time read as seconds.
pub(crate) fn seconds(time: Micros) -> f32 {
    (time.0 as f64 / 1e6) as f32
}
