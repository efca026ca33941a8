//! TIME-2: which actor has the first timer, and which of its timers that is.

use super::{ActorData, Life, Role, State};
use crate::id::Actor;
use crate::num::{NEVER, Time};
use crate::rules::Compiled;
use dary_heap::PeekMut;
use gas_schema::Net;
use std::cmp::Reverse;
use std::hint::black_box;

/// Which of an actor's timers; a number is a place in its effects or running abilities.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Alarm {
    Tick(usize),
    Expiry(usize),
    Montage,
    Wait(usize),
}

/// When to look at an actor. It is one number, so that the heap compares with no branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Wake(Reverse<u128>);

impl Wake {
    #[inline]
    fn new(time: Time, actor: Actor) -> Self {
        Self(Reverse(u128::from(time) << 64 | u128::from(actor.to_bits())))
    }

    #[inline]
    fn time(self) -> Time {
        (self.0.0 >> 64) as Time
    }

    #[inline]
    fn actor(self) -> Actor {
        Actor::from_bits(self.0.0 as u64)
    }
}

/// What the last look at all of an actor's timers found, so that a tick need not read the effects that do not tick.
#[derive(Clone, Copy)]
pub(crate) struct Calm {
    /// Before this, only those ticks are due.
    until: Time,
    /// One bit for each place in its effects.
    ticking: u64,
}

impl Calm {
    /// For when a timer is set, other than by its own tick, or an effect changes its place.
    pub const UNKNOWN: Self = Self { until: 0, ticking: 0 };

    #[inline]
    fn places(self) -> impl Iterator<Item = usize> {
        let mut left = self.ticking;
        std::iter::from_fn(move || {
            let place = (left != 0).then(|| left.trailing_zeros() as usize)?;
            left &= left - 1;
            Some(place)
        })
    }
}

impl ActorData {
    /// The time is [`NEVER`] if it has no timer.
    pub fn first_timer(&self, rules: &Compiled, role: Role) -> (Time, Alarm, Calm) {
        let (mut first, mut calm) = ((NEVER, Alarm::Montage), Calm { until: NEVER, ticking: 0 });
        let mut consider = |due, alarm| {
            if due < first.0 {
                first = (due, alarm);
            }
            match alarm {
                Alarm::Tick(place @ ..64) => calm.ticking |= u64::from(due != NEVER) << place,
                _ => calm.until = calm.until.min(due),
            }
        };
        for (place, effect) in self.effects.iter().enumerate() {
            consider(effect.tick.due, Alarm::Tick(place));
            consider(effect.expiry.due, Alarm::Expiry(place));
        }
        if let Some(kit) = &self.abilities {
            consider(kit.montage.map_or(NEVER, |montage| montage.end.due), Alarm::Montage);
            for (place, run) in kit.running.iter().enumerate() {
                if role == Role::Authority || rules.ability(run.ability).net == Net::Predicted {
                    consider(run.times.iter().copied().min().unwrap_or(NEVER), Alarm::Wait(place));
                }
            }
        }
        (first.0, first.1, calm)
    }

    #[inline]
    fn next_timer(&mut self, rules: &Compiled, role: Role) -> (Time, Alarm) {
        let (mut due, mut first) = (NEVER, 0);
        for place in self.calm.places() {
            let tick = self.effects[place].tick.due;
            (due, first) = if tick < due { (tick, place) } else { (due, first) };
        }
        if due < self.calm.until {
            return (due, Alarm::Tick(first));
        }
        let (due, alarm, calm) = self.first_timer(rules, role);
        self.calm = calm;
        (due, alarm)
    }
}

impl State {
    /// With fewer actors, all of them stay in the processor's cache.
    const CROWD: usize = 256;

    pub fn has_timer_due(&self, rules: &Compiled) -> bool {
        self.actors.iter().any(|data| data.first_timer(rules, self.role).0 <= self.now)
    }

    /// Makes sure that an actor is looked at by `due`. A timer that moves later or goes needs nothing.
    #[inline]
    pub fn wake_by(&mut self, actor: Actor, due: Time) {
        let data = &mut self.actors[actor.slot()];
        data.calm = Calm::UNKNOWN;
        if due >= data.wake {
            return;
        }
        data.wake = due;
        self.wakes.push(Wake::new(due, actor));
        if self.wakes.len() > 2 * self.actors.len() + 16 {
            self.wakes.clear();
            let waking = self.actors.iter().filter(|data| data.wake != NEVER);
            self.wakes.extend(waking.map(|data| Wake::new(data.wake, data.id)));
        }
    }

    /// The first timer, if it is due by `until`.
    #[inline]
    pub fn first_timer(&mut self, rules: &Compiled, until: Time) -> Option<(Time, Actor, Alarm)> {
        while let Some(mut top) = self.wakes.peek_mut() {
            let (wake, actor) = (top.time(), top.actor());
            if wake > until {
                break;
            }
            let data = &mut self.actors[actor.slot()];
            if data.id != actor || data.wake != wake || data.life != Life::Simulated {
                PeekMut::pop(top);
                continue;
            }
            let (due, alarm) = data.next_timer(rules, self.role);
            if due <= wake {
                return Some((wake, actor, alarm));
            }
            data.wake = due;
            match due {
                NEVER => drop(PeekMut::pop(top)),
                _ => *top = Wake::new(due, actor),
            }
        }
        None
    }

    /// Reads what the ticks due by `until` will read, and changes nothing. In a crowd each tick would wait for memory
    /// three times in a row; in these loops many such waits overlap.
    #[inline]
    pub fn warm_up(&self, rules: &Compiled, until: Time, due: &mut Vec<usize>) {
        if self.actors.len() > Self::CROWD && self.wakes.peek().is_some_and(|first| first.time() <= until) {
            self.read_ahead(rules, until, due);
        }
    }

    fn read_ahead(&self, rules: &Compiled, until: Time, due: &mut Vec<usize>) {
        // In a heap, the entries that are due form a tree that starts at the root.
        let (wakes, mut next) = (self.wakes.as_slice(), 0);
        due.clear();
        due.push(0);
        while let Some(&parent) = due.get(next).filter(|_| next < 2 * Self::CROWD) {
            for (child, wake) in wakes.iter().enumerate().skip(4 * parent + 1).take(4) {
                // No branch, since none could be predicted.
                due.push(child);
                due.truncate(due.len() - usize::from(wake.time() > until));
            }
            next += 1;
        }
        let actors = || due.iter().map(|&entry| &self.actors[wakes[entry].actor().slot()]);
        actors().for_each(|data| _ = black_box((data.calm.ticking, data.effects.len(), data.id, data.touched)));
        for data in actors() {
            let ticking = data.calm.places().filter_map(|place| data.effects.get(place));
            ticking.for_each(|effect| _ = black_box((effect.tick.due, effect.spec.effect, effect.on)));
        }
        for data in actors() {
            let Some(effect) = data.calm.places().next().and_then(|place| data.effects.get(place)) else { continue };
            if let Some(modifier) = rules.effect(effect.spec.effect).modifiers.first() {
                black_box(data.attribute(modifier.attribute).base);
            }
        }
    }
}
