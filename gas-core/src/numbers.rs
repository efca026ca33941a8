//! Arithmetic, time conversions and hashing that give the same bits everywhere (NUM, TIME-1).

use std::time::Duration;

/// An instant or a length of time, in microseconds.
pub(crate) type Time = u64;

/// The due time of a timer that is not set.
pub(crate) const NEVER: Time = Time::MAX;
pub(crate) const END_OF_TIME: Time = 1 << 62;
/// TIME-3: a paused timer's due time is this plus what is left of it.
pub(crate) const PAUSED: Time = 1 << 63;
pub(crate) const MILLISECOND: Time = 1000;
const MOST_MILLISECONDS: i64 = 1 << 40;
pub(crate) const LONGEST: Time = MOST_MILLISECONDS as Time * MILLISECOND;

/// NUM-2: makes a value finite, and sets `raised` if it replaced a NaN or an infinity.
#[inline]
pub(crate) fn finite(value: f32, raised: &mut bool) -> f32 {
    if value.is_finite() {
        // Adding zero turns -0 into 0, and changes nothing else.
        return value + 0.0;
    }
    *raised = true;
    if value.is_nan() { 0.0 } else { f32::MAX.copysign(value) }
}

/// NUM-3: gives `a` unless `b` is less, so a NaN gives the same result on every platform.
#[inline]
pub(crate) fn min(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// NUM-3: gives `a` unless `b` is greater, so a NaN gives the same result on every platform.
#[inline]
pub(crate) fn max(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

/// NUM-3: the lower bound is applied last, so it wins when the bounds cross.
#[inline]
pub(crate) fn clamp(value: f32, low: f32, high: f32) -> f32 {
    max(min(value, high), low)
}

/// AGG-4, ATTR-5: a divisor this small counts as 1.
#[inline]
pub(crate) fn negligible(divisor: f32) -> bool {
    divisor.abs() <= 1e-8
}

#[inline]
pub(crate) fn truth(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}

/// TIME-1: rounds seconds to whole milliseconds, and gives the result in microseconds.
#[inline]
pub(crate) fn rounded_micros(seconds: f32) -> i64 {
    // The product has at most 34 significant bits, so adding a half is exact wherever it matters.
    let exact = f64::from(seconds) * 1000.0;
    let milliseconds = (exact + 0.5f64.copysign(exact)) as i64;
    milliseconds.clamp(-MOST_MILLISECONDS, MOST_MILLISECONDS) * MILLISECOND as i64
}

/// FX-1: an effect's duration, unless it is refused as `no-duration`.
#[inline]
pub(crate) fn duration(seconds: f32) -> Option<Time> {
    Time::try_from(rounded_micros(seconds)).ok().filter(|&micros| micros > 0)
}

/// TIME-1: the length of a period, a montage or a wait.
#[inline]
pub(crate) fn interval(seconds: f32) -> Time {
    rounded_micros(seconds).max(MILLISECOND as i64) as Time
}

/// TIME-3: the time left of a timer, which may be paused.
#[inline]
pub(crate) fn time_left(due: Time, now: Time) -> Time {
    due.saturating_sub(if due > PAUSED { PAUSED } else { now })
}

/// The time since an ability started, which for an actor from another world may be before this clock's zero.
pub(crate) fn elapsed(started: Time, now: Time) -> Time {
    now.wrapping_sub(started).cast_signed().max(0).cast_unsigned()
}

/// TIME-1: converts microseconds to seconds, dividing in `f64` before rounding to `f32`.
pub(crate) fn seconds(time: Time) -> f32 {
    (time as f64 / 1e6) as f32
}

/// Converts a host's duration to microseconds, and drops any fraction of one.
#[inline]
pub(crate) fn micros(duration: Duration) -> Time {
    Time::try_from(duration.as_micros()).unwrap_or(NEVER).min(END_OF_TIME)
}

/// Hashes with FNV-1a, which is the same on every platform and in every release.
pub(crate) fn hash(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
