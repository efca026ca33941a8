//! TIME-2: which actor has the first timer, and which of its timers that is.

use super::{ActorData, EffectData, Life, Role, State, Timer};
use crate::id::Actor;
use crate::num::{NEVER, Time};
use crate::rules::Compiled;
use dary_heap::PeekMut;
use gas_schema::Net;
use smallvec::SmallVec;
use std::cmp::Reverse;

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
    pub(super) fn time(self) -> Time {
        (self.0.0 >> 64) as Time
    }

    #[inline]
    pub(super) fn actor(self) -> Actor {
        Actor::from_bits(self.0.0 as u64)
    }
}

/// What is known of an actor's timers, so that a tick costs the same among any number of effects.
#[derive(Default)]
pub(crate) struct Calm {
    /// Before this, only those ticks are due. At 0 nothing is known.
    until: Time,
    /// Places in its effects, in the order that they tick.
    ticking: SmallVec<[u16; 8]>,
}

impl Calm {
    /// For an actor with no timers.
    #[inline]
    pub fn reset(&mut self) {
        self.until = NEVER;
        self.ticking.clear();
    }

    /// For a timer that is set, other than a tick.
    #[inline]
    pub fn end_by(&mut self, due: Time) {
        self.until = self.until.min(due);
    }

    /// For when an effect changes its place.
    #[inline]
    pub fn forget(&mut self) {
        self.until = 0;
    }

    /// The place of the effect that ticks after this many others.
    #[inline]
    pub(super) fn nth(&self, others: usize) -> Option<usize> {
        self.ticking.get(others).filter(|_| self.until != 0).map(|&place| usize::from(place))
    }
}

/// A copy knows nothing, since few of a world's copies ever tick.
impl Clone for Calm {
    fn clone(&self) -> Self {
        Self::default()
    }

    #[inline]
    fn clone_from(&mut self, _: &Self) {
        self.forget();
    }
}

impl ActorData {
    /// The time is [`NEVER`] if it has no timer. `see` is shown every timer, set or not.
    fn scan_timers(&self, rules: &Compiled, role: Role, mut see: impl FnMut(Time, Alarm)) -> (Time, Alarm) {
        let mut first = (NEVER, Alarm::Montage);
        let mut consider = |due, alarm| {
            if due < first.0 {
                first = (due, alarm);
            }
            see(due, alarm);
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
        first
    }

    pub fn first_due(&self, rules: &Compiled, role: Role) -> Time {
        self.scan_timers(rules, role, |_, _| ()).0
    }

    #[inline]
    fn next_timer(&mut self, rules: &Compiled, role: Role) -> (Time, Alarm) {
        match self.calm.nth(0).map(|place| (self.effects[place].tick.due, place)) {
            Some((due, place)) if due < self.calm.until => (due, Alarm::Tick(place)),
            _ => self.find_calm(rules, role),
        }
    }

    fn find_calm(&mut self, rules: &Compiled, role: Role) -> (Time, Alarm) {
        let (mut until, mut ticking) = (NEVER, std::mem::take(&mut self.calm.ticking));
        ticking.clear();
        let first = self.scan_timers(rules, role, |due, alarm| match alarm {
            Alarm::Tick(place @ ..=0xFFFF) if due != NEVER => ticking.push(place as u16),
            _ => until = until.min(due),
        });
        ticking.sort_unstable_by_key(|&place| tick_order(&self.effects, place));
        self.calm = Calm { until, ticking };
        first
    }

    /// Sets when an effect next ticks.
    pub fn set_tick(&mut self, place: usize, tick: Timer) {
        self.effects[place].tick = tick;
        let (Ok(own), 1..) = (u16::try_from(place), self.calm.until) else { return self.calm.forget() };
        let (effects, ticking) = (&self.effects, &mut self.calm.ticking);
        ticking.retain(|other| *other != own);
        ticking.insert(ticking.partition_point(|&other| tick_order(effects, other) < (tick.due, own)), own);
    }

    /// TICK-1: sets the next tick of the effect whose timer was the actor's first. The actor's wake is now, so it is
    /// looked at again without a new entry.
    #[inline]
    pub fn set_next_tick(&mut self, place: usize, now: Time) {
        let effect = &mut self.effects[place];
        effect.tick.due = now.saturating_add(effect.period);
        if self.calm.nth(0) != Some(place) {
            return;
        }
        let (ticking, own) = (&mut self.calm.ticking[..], tick_order(&self.effects, place as u16));
        let is_sooner = |&other: &u16| tick_order(&self.effects, other) < own;
        // Among equal periods it goes last.
        let sooner = match &ticking[1..] {
            others if others.last().is_none_or(is_sooner) => others.len(),
            others => others.partition_point(is_sooner),
        };
        ticking.copy_within(1..=sooner, 0);
        ticking[sooner] = own.1;
    }
}

/// TIME-2
#[inline]
fn tick_order(effects: &[EffectData], place: u16) -> (Time, u16) {
    (effects[usize::from(place)].tick.due, place)
}

impl State {
    pub fn has_timer_due(&self, rules: &Compiled) -> bool {
        self.actors.iter().any(|data| data.first_due(rules, self.role) <= self.now)
    }

    /// Makes sure that an actor is looked at by `due`. A timer that moves later or goes needs nothing.
    #[inline]
    pub fn wake_by(&mut self, actor: Actor, due: Time) {
        let data = &mut self.actors[actor.slot()];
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
}
