//! Time: `wait a; wait b` equals `wait a + b`, at any frame rate.

use super::LawContext;
use crate::compare::same_outcome;
use crate::engines::{Engine, later};
use crate::flaws::Fault;
use crate::laws::Law;
use gas_schema::{Micros, Outcome};

/// The most timers that one check of the law fires.
const MOST_TIMERS: usize = 6;

/// One frame at 60 Hz, which shares no factor with a millisecond.
const FRAME: Micros = Micros(16_667);

pub(crate) fn frames_do_not_matter(case: &LawContext<'_>, world: &dyn Engine, now: Micros) -> Result<(), Fault> {
    let Some(mut whole) = world.try_clone() else { return Ok(()) };
    let Some(first) = whole.tracing().and_then(|it| it.next_timer()) else { return Ok(()) };
    let first = later(first, Micros(0));
    let end = later(first, Micros(1_000_000));
    let (mut at_once, mut in_frames) = (Vec::new(), Vec::new());
    advance(&mut *whole, end, &mut at_once);

    let Some(mut framed) = world.try_clone() else { return Ok(()) };
    let stops = [later(now, FRAME), Micros(first.0.saturating_sub(1)), first, later(first, FRAME), end];
    let mut clock = now;
    for stop in stops {
        clock = clock.max(stop.min(end));
        advance(&mut *framed, clock, &mut in_frames);
    }

    let differences = case.differences(["one wait", "five waits"]);
    let broken = |how| Err(Law::Time.broken(format!("waiting until {end} s, {how}")));
    for place in 0..at_once.len().max(in_frames.len()) {
        match (at_once.get(place), in_frames.get(place)) {
            (Some(a), Some(b)) if same_outcome(a, b) => {}
            (a, b) => return broken(differences.outcomes(a, b)),
        }
    }
    differences.require_same(&whole.observe(), &framed.observe()).or_else(broken)
}

fn advance(world: &mut dyn Engine, until: Micros, fired: &mut Vec<Outcome>) {
    let room = MOST_TIMERS - fired.len();
    fired.extend(std::iter::from_fn(|| world.tracing()?.fire_timer(until)).take(room));
}
