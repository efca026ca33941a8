//! Reads what the next ticks will read, and changes nothing.
//!
//! In a crowd each tick would wait for memory three times in a row: for its actor, its effect and its attribute. Here
//! many such waits overlap.

use super::{ActorData, State};
use crate::num::{NEVER, Time};
use crate::rules::Compiled;
use smallvec::SmallVec;
use std::hint::black_box;

/// With fewer actors, all of them stay in the processor's cache.
const CROWD: usize = 256;
/// How many actors are warmed at once. More would push each other out again.
const BATCH: usize = 512;
/// How many reads are made back to back.
const BURST: usize = 32;

/// Paces one advance of the clock.
pub(crate) struct Stride(Time);

impl Stride {
    pub const LONGEST: Self = Self(NEVER);
}

impl State {
    /// Gives the time up to which the timers are warm: at most `until`, and not before the first of them.
    #[inline]
    pub fn warm_up(&self, rules: &Compiled, until: Time, stride: &mut Stride, due: &mut Vec<usize>) -> Time {
        match self.wakes.peek().map(|first| first.time()) {
            Some(first) if first <= until && self.actors.len() > CROWD => {
                self.warm_batch(rules, first, until, stride, due)
            }
            _ => until,
        }
    }

    fn warm_batch(
        &self,
        rules: &Compiled,
        first: Time,
        until: Time,
        stride: &mut Stride,
        due: &mut Vec<usize>,
    ) -> Time {
        let mut span = stride.0.min(until - first);
        while !self.find_due(first + span, due) && span > 0 {
            span /= 2;
        }
        stride.0 = if due.len() < BATCH / 4 { span.saturating_mul(2).saturating_add(1) } else { span };
        for entries in due.chunks(BURST) {
            let actor = |&entry: &usize| &self.actors[self.wakes.as_slice()[entry].actor().slot()];
            read_ahead(rules, &entries.iter().map(actor).collect::<SmallVec<[_; BURST]>>());
        }
        first + span
    }

    /// Lists the places in `wakes` that are due, and says whether they fit in a batch. In a heap they form a tree that
    /// starts at the root.
    fn find_due(&self, until: Time, due: &mut Vec<usize>) -> bool {
        let (wakes, mut next, mut found) = (self.wakes.as_slice(), 0, 1);
        due.resize(BATCH + 4, 0);
        while next < found && found < BATCH {
            for (child, wake) in wakes.iter().enumerate().skip(4 * due[next] + 1).take(4) {
                // No branch, since none could be predicted.
                due[found] = child;
                found += usize::from(wake.time() <= until);
            }
            next += 1;
        }
        due.truncate(found);
        next == found
    }
}

fn read_ahead(rules: &Compiled, actors: &[&ActorData]) {
    read_each(actors, |data| data.id.to_bits() ^ (data.effects.len() ^ data.modifiers.len()) as u64);
    let (mut ticking, mut following) = (SmallVec::<[_; BURST]>::new(), SmallVec::<[_; BURST]>::new());
    for &data in actors {
        let nth = |others| data.effects.get(data.calm.nth(others)?);
        if let Some(first) = nth(0) {
            ticking.push((data, first));
            following.push(nth(1).unwrap_or(first));
        }
    }
    read_each(&ticking, |(_, effect)| effect.tick.due ^ u64::from(effect.on));
    read_each(&following, |effect| effect.tick.due);
    let mut attributes = SmallVec::<[_; BURST]>::new();
    for (data, effect) in ticking {
        if let Some(modifier) = rules.effect(effect.spec.effect).modifiers.first() {
            attributes.push(data.attribute(modifier.attribute));
        }
    }
    read_each(&attributes, |values| u64::from(values.current.to_bits()) ^ u64::from(values.present));
}

/// The loop is kept short, so that the processor has many of its reads under way.
#[inline(always)]
fn read_each<T>(items: &[T], read: impl Fn(&T) -> u64) {
    black_box(items.iter().fold(0, |all, item| all ^ read(item)));
}
