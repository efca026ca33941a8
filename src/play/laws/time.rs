//! Time: `wait a; wait b` equals `wait a + b`, at any frame rate.

use super::Case;
use crate::{
    backend::Backend,
    play::{
        difference::{same_outcome, same_state},
        finding::Fault,
        host::later,
    },
};
use gas_schema::{Micros, Outcome};

/// The most timers that a trial fires.
const MOST_TIMERS: usize = 6;

/// One frame at 60 Hz, which shares no factor with a millisecond.
const FRAME: Micros = Micros(16_667);

pub(super) fn frames_do_not_matter<B: Backend + Clone>(case: &Case<'_>, world: &B, now: Micros) -> Result<(), Fault> {
    let mut whole = world.clone();
    let Some(first) = whole.next_timer().map(|first| later(first, Micros(0))) else { return Ok(()) };
    let end = later(first, Micros(1_000_000));
    let (mut at_once, mut in_frames) = (Vec::new(), Vec::new());
    advance(&mut whole, end, &mut at_once);

    let mut framed = world.clone();
    let stops = [later(now, FRAME), Micros(first.0.saturating_sub(1)), first, later(first, FRAME), end];
    let mut clock = now;
    for stop in stops {
        clock = clock.max(stop.min(end));
        advance(&mut framed, clock, &mut in_frames);
    }

    let contrast = case.contrast(["one wait", "five waits"]);
    let broken = |how| Err(Fault::divergence("Time", format!("waiting until {end} s, {how}")));
    for place in 0..at_once.len().max(in_frames.len()) {
        match (at_once.get(place), in_frames.get(place)) {
            (Some(a), Some(b)) if same_outcome(a, b) => {}
            (a, b) => return broken(contrast.outcomes(a, b)),
        }
    }
    let (a, b) = (whole.state(), framed.state());
    if same_state(&a, &b) { Ok(()) } else { broken(contrast.states(&a, &b)) }
}

fn advance(world: &mut impl Backend, until: Micros, fired: &mut Vec<Outcome>) {
    let room = MOST_TIMERS - fired.len();
    fired.extend(std::iter::from_fn(|| world.fire_timer(until)).take(room));
}
