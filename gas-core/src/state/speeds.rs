//! Keeps what is left of the timers that do not run at the speed of the clock (TIME-3).
//!
//! A timer's due time is enough at normal speed, so most actors have nothing here.

use super::ActorData;
use crate::id::Serial;
use crate::numbers::{END_OF_TIME, NEVER, PAUSED, Time};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// An exact length of a timer, in 360,000ths of a microsecond.
pub(crate) type Amount = i128;

/// The amount that passes in a microsecond at normal speed.
const MICROSECOND: Amount = 360_000;
const HIGHEST_SPEED: Amount = 1000 * MICROSECOND;
const MOST_LEFT: Amount = amount(END_OF_TIME);

pub(crate) const fn amount(length: Time) -> Amount {
    length as Amount * MICROSECOND
}

/// Names a timer by its effect or its running ability. Unlike a place in a list, the name lasts from step to step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum TimerKey {
    Tick(Serial),
    Expiry(Serial),
    Montage,
    /// A running ability's wait, by its place in `wait_any`.
    Wait(Serial, u32),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TimerSpeeds {
    pub time_scale: f32,
    /// Each effect's rate as last computed, unless that is 1.
    pub rates: BTreeMap<Serial, f32>,
    /// What would have been left of each timer at time 0, at its present speed, unless its due time tells that.
    left_at_zero: BTreeMap<TimerKey, Amount>,
}

impl Default for TimerSpeeds {
    fn default() -> Self {
        Self { time_scale: 1.0, rates: BTreeMap::new(), left_at_zero: BTreeMap::new() }
    }
}

impl TimerSpeeds {
    pub fn rate(&self, effect: Serial) -> f32 {
        self.rates.get(&effect).copied().unwrap_or(1.0)
    }

    /// The amount that a timer loses with each microsecond.
    fn speed(&self, key: TimerKey) -> Amount {
        let rate = match key {
            TimerKey::Tick(effect) | TimerKey::Expiry(effect) => self.rate(effect),
            TimerKey::Montage | TimerKey::Wait(..) => 1.0,
        };
        let [rate, scale] = [rate, self.time_scale].map(|factor| f64::from(factor).max(0.0));
        (libm::round(rate * scale * MICROSECOND as f64) as Amount).min(HIGHEST_SPEED)
    }

    /// What is left of each timer that is kept here.
    pub fn kept(&self, now: Time) -> impl Iterator<Item = (TimerKey, Amount)> + Clone {
        self.left_at_zero.iter().map(move |(&key, at_zero)| (key, at_zero - Amount::from(now) * self.speed(key)))
    }

    /// As [`Self::set_left`], with what was left at the time `then`.
    pub fn set_left_at(&mut self, key: TimerKey, left: Amount, then: Time, now: Time) {
        self.set_left(key, left.saturating_sub(Amount::from(now - then) * self.speed(key)), now);
    }

    /// Sets what is left of a timer, and gives its due time.
    pub fn set_left(&mut self, key: TimerKey, left: Amount, now: Time) -> Time {
        let (speed, left) = (self.speed(key), left.clamp(-HIGHEST_SPEED, MOST_LEFT));
        if speed == MICROSECOND && left >= 0 && left % MICROSECOND == 0 {
            self.left_at_zero.remove(&key);
        } else {
            self.left_at_zero.insert(key, left + Amount::from(now) * speed);
        }
        let micros_at = |speed: Amount| (left + speed - 1) / speed;
        match speed {
            _ if left <= 0 => now,
            0 => PAUSED + micros_at(MICROSECOND) as Time,
            _ => (Amount::from(now) + micros_at(speed)).min(Amount::from(PAUSED)) as Time,
        }
    }
}

impl ActorData {
    pub fn time_scale(&self) -> f32 {
        self.speeds.as_ref().map_or(1.0, |speeds| speeds.time_scale)
    }

    pub fn rate(&self, effect: Serial) -> f32 {
        self.speeds.as_ref().map_or(1.0, |speeds| speeds.rate(effect))
    }

    /// What is left of the timer that is due at `due`.
    pub fn amount_left(&self, key: TimerKey, due: Time, now: Time) -> Amount {
        let kept = |speeds: &TimerSpeeds| Some(speeds.left_at_zero.get(&key)? - Amount::from(now) * speeds.speed(key));
        self.speeds.as_deref().and_then(kept).unwrap_or(amount(due.saturating_sub(now)))
    }

    /// Sets what is left of a timer, and gives the due time for the caller to store.
    pub fn due_with(&mut self, key: TimerKey, left: Amount, now: Time) -> Time {
        match &mut self.speeds {
            Some(speeds) => speeds.set_left(key, left, now),
            None => now + (left.clamp(0, MOST_LEFT) / MICROSECOND) as Time,
        }
    }

    /// As [`Self::due_with`], for a timer that starts with a whole length.
    #[inline(always)]
    pub fn due_after(&mut self, key: TimerKey, length: Time, now: Time) -> Time {
        if self.speeds.is_none() { now + length } else { self.due_with(key, amount(length), now) }
    }

    /// As [`Self::due_with`], for a timer that is firing and starts again. It keeps what it overran, which is below 1 ms.
    #[inline(always)]
    pub fn due_again(&mut self, key: TimerKey, length: Time, now: Time) -> Time {
        if self.speeds.is_none() {
            return now + length;
        }
        self.due_with(key, (self.amount_left(key, now, now) + amount(length)).max(1), now)
    }

    /// The due time of each timer that is set.
    pub fn due_times_mut(&mut self) -> impl Iterator<Item = (TimerKey, &mut Time)> {
        let of_effects = self.effects.iter_mut().flat_map(|effect| {
            [
                (TimerKey::Tick(effect.serial), &mut effect.tick.due),
                (TimerKey::Expiry(effect.serial), &mut effect.expiry.due),
            ]
        });
        let of_abilities = self.abilities.iter_mut().flat_map(|kit| {
            let waits = kit.running.iter_mut().flat_map(|run| {
                let serial = run.serial;
                (0..).zip(&mut run.times).map(move |(place, due)| (TimerKey::Wait(serial, place), due))
            });
            kit.montage.iter_mut().map(|montage| (TimerKey::Montage, &mut montage.end.due)).chain(waits)
        });
        of_effects.chain(of_abilities).filter(|(_, due)| **due != NEVER)
    }

    /// Moves every time from one clock to another, so that as much is left of each timer as before.
    pub fn move_clock(&mut self, from: Time, to: Time) {
        for (_, due) in self.due_times_mut().filter(|(_, due)| **due <= PAUSED) {
            *due = (due.saturating_sub(from) + to).min(PAUSED);
        }
        for run in self.abilities.iter_mut().flat_map(|kit| &mut kit.running) {
            run.started = run.started.wrapping_sub(from).wrapping_add(to);
        }
        if let Some(speeds) = &mut self.speeds {
            for (key, left) in speeds.kept(from).collect::<Vec<_>>() {
                speeds.set_left(key, left, to);
            }
        }
    }

    /// Changes a rate or the time scale. What is left of each timer stays, so its due time moves.
    pub fn change_speeds(&mut self, now: Time, change: impl FnOnce(&mut TimerSpeeds)) {
        let dues: Vec<(TimerKey, Time)> = self.due_times_mut().map(|(key, due)| (key, *due)).collect();
        let lefts: Vec<Amount> = dues.into_iter().map(|(key, due)| self.amount_left(key, due, now)).collect();
        let mut speeds = self.speeds.take().unwrap_or_default();
        change(&mut speeds);
        for ((key, due), left) in self.due_times_mut().zip(lefts) {
            // A timer that is overdue stays so. Only a view has one, in a wait that it leaves to the server.
            if *due >= now {
                *due = speeds.set_left(key, left, now);
            }
        }
        self.speeds = Some(speeds);
        self.tick_cache.invalidate();
    }

    /// Forgets the timers and rates that have gone, at the end of a step.
    pub fn tidy_speeds(&mut self) {
        let Some(mut speeds) = self.speeds.take() else { return };
        let kit = self.kit();
        let effect = |serial| self.effect_place(serial).map(|place| &self.effects[place]);
        let wait = |run, place: u32| kit.running[kit.run_place(run)?].times.get(place as usize);
        speeds.rates.retain(|&serial, rate| *rate != 1.0 && effect(serial).is_some());
        speeds.left_at_zero.retain(|&key, _| match key {
            TimerKey::Tick(serial) => effect(serial).is_some_and(|effect| effect.period != 0),
            TimerKey::Expiry(serial) => effect(serial).is_some_and(|effect| effect.duration != 0),
            TimerKey::Montage => kit.montage.is_some(),
            TimerKey::Wait(run, place) => wait(run, place).is_some_and(|&due| due != NEVER),
        });
        self.speeds = (*speeds != TimerSpeeds::default()).then_some(speeds);
    }
}
