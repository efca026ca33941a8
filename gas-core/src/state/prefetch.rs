//! Loads into the processor's cache what the next ticks will read, and changes nothing.
//!
//! A tick can miss the cache three times in a row: actor, effect and attribute. Reading ahead overlaps the misses.

use super::{ActorData, State};
use crate::numbers::{NEVER, Time};
use crate::rules::CompiledRules;
use smallvec::SmallVec;
use std::hint::black_box;

/// What the ticks of this many actors read stays in the processor's cache, so they need no prefetch.
const PREFETCH_THRESHOLD: usize = 2048;
/// How many actors are prefetched at once. More would evict each other from the cache.
const BATCH: usize = 512;
/// How many reads are made back to back.
const BURST: usize = 32;

/// The length of time that the next batch tries to cover. It adapts during one advance of the clock.
pub(crate) struct PrefetchSpan(Time);

impl PrefetchSpan {
    pub const LONGEST: Self = Self(NEVER);
}

impl State {
    /// Prefetches a batch of timers, and gives the time that it covers: from the first timer's to at most `until`.
    #[inline]
    pub fn prefetch(
        &self,
        rules: &CompiledRules,
        until: Time,
        last_span: &mut PrefetchSpan,
        due: &mut Vec<usize>,
    ) -> Time {
        match self.timer_queue.peek().map(|first| first.time()) {
            Some(first) if first <= until && self.actors.len() > PREFETCH_THRESHOLD => {
                self.prefetch_batch(rules, first, until, last_span, due)
            }
            _ => until,
        }
    }

    fn prefetch_batch(
        &self,
        rules: &CompiledRules,
        first: Time,
        until: Time,
        last_span: &mut PrefetchSpan,
        due: &mut Vec<usize>,
    ) -> Time {
        let mut span = last_span.0.min(until - first);
        while !self.find_due(first + span, due) && span > 0 {
            span /= 2;
        }
        last_span.0 = if due.len() < BATCH / 4 { span.saturating_mul(2).saturating_add(1) } else { span };
        for entries in due.chunks(BURST) {
            let actor = |&entry: &usize| &self.actors[self.timer_queue.as_slice()[entry].actor().slot()];
            read_ahead(rules, &entries.iter().map(actor).collect::<SmallVec<[_; BURST]>>());
        }
        first + span
    }

    /// Lists the due entries of `timer_queue` by walking the heap from its root, and says whether they fit in a batch.
    fn find_due(&self, until: Time, due: &mut Vec<usize>) -> bool {
        let (timer_queue, mut next, mut found) = (self.timer_queue.as_slice(), 0, 1);
        due.resize(BATCH + 4, 0);
        while next < found && found < BATCH {
            for (child, next_check) in timer_queue.iter().enumerate().skip(4 * due[next] + 1).take(4) {
                // The count is kept without a branch, since the processor could not predict one.
                due[found] = child;
                found += usize::from(next_check.time() <= until);
            }
            next += 1;
        }
        due.truncate(found);
        next == found
    }
}

fn read_ahead(rules: &CompiledRules, actors: &[&ActorData]) {
    read_each(actors, |data| data.id.to_bits() ^ (data.effects.len() ^ data.modifiers.len()) as u64);
    let (mut ticking, mut following) = (SmallVec::<[_; BURST]>::new(), SmallVec::<[_; BURST]>::new());
    for &data in actors {
        let nth = |others| data.effects.get(data.tick_cache.nth(others)?);
        if let Some(first) = nth(0) {
            ticking.push((data, first));
            following.push(nth(1).unwrap_or(first));
        }
    }
    read_each(&ticking, |(_, effect)| effect.tick.due ^ u64::from(effect.on));
    read_each(&following, |effect| effect.tick.due);
    let mut attributes = SmallVec::<[_; 2 * BURST]>::new();
    for (data, effect) in ticking {
        if let Some(modifier) = rules.effect(effect.spec.effect).modifiers.first() {
            attributes.push(data.attribute(modifier.attribute));
            if let Some(assigned) = rules.attribute(modifier.attribute).assigned_by_hook {
                attributes.push(data.attribute(assigned));
            }
        }
    }
    read_each(&attributes, |values| u64::from(values.current.to_bits()) ^ u64::from(values.present));
}

/// Reads each item in a short loop, so that the processor has many reads in progress at once.
#[inline(always)]
fn read_each<T>(items: &[T], read: impl Fn(&T) -> u64) {
    black_box(items.iter().fold(0, |all, item| all ^ read(item)));
}
