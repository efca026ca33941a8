//! Finds the next timer to fire, through a queue of actors and a cache of each actor's ticks (TIME-2).

use super::{ActorData, EffectData, NetRole, SlotState, State, Timer, TimerKey};
use crate::id::Actor;
use crate::numbers::{NEVER, Time};
use crate::rules::CompiledRules;
use dary_heap::PeekMut;
use gas_schema::Net;
use smallvec::SmallVec;
use std::cmp::Reverse;

/// Identifies one of an actor's timers. A number is an index into its effects or running abilities.
#[derive(Clone, Copy, Debug)]
pub(crate) enum ActorTimer {
    Tick(usize),
    Expiry(usize),
    Montage,
    Wait(usize),
}

/// A time at which to check an actor's timers, packed with the actor so that the heap compares without a branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct QueuedTimer(Reverse<u128>);

impl QueuedTimer {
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

/// Caches the order of an actor's ticks, so that a tick costs the same among any number of effects.
#[derive(Default)]
pub(crate) struct TickCache {
    /// Before this time, only the ticks in `ticking` can be due. The value 0 marks the cache as invalid.
    until: Time,
    /// The indexes of the periodic effects, in the order that they tick.
    ticking: SmallVec<[u16; 8]>,
}

impl TickCache {
    /// Makes the cache valid and empty, for an actor with no timers.
    #[inline]
    pub fn reset(&mut self) {
        self.until = NEVER;
        self.ticking.clear();
    }

    /// Ends the cache's validity by `due`, when a timer other than a tick is set.
    #[inline]
    pub fn limit_to(&mut self, due: Time) {
        self.until = self.until.min(due);
    }

    /// Invalidates the cache, as is needed when an effect's index changes.
    #[inline]
    pub fn invalidate(&mut self) {
        self.until = 0;
    }

    /// The place of the effect that ticks after this many others.
    #[inline]
    pub(super) fn nth(&self, others: usize) -> Option<usize> {
        self.ticking.get(others).filter(|_| self.until != 0).map(|&place| usize::from(place))
    }
}

/// A clone starts invalid, since few of a world's clones ever tick.
impl Clone for TickCache {
    fn clone(&self) -> Self {
        Self::default()
    }

    #[inline]
    fn clone_from(&mut self, _: &Self) {
        self.invalidate();
    }
}

impl ActorData {
    /// Gives the first timer, due at [`NEVER`] if none is set. `see` is called on every timer, set or not.
    fn scan_timers(
        &self,
        rules: &CompiledRules,
        role: NetRole,
        mut see: impl FnMut(Time, ActorTimer),
    ) -> (Time, ActorTimer) {
        let mut first = (NEVER, ActorTimer::Montage);
        let mut consider = |due, which| {
            if due < first.0 {
                first = (due, which);
            }
            see(due, which);
        };
        for (place, effect) in self.effects.iter().enumerate() {
            consider(effect.tick.due, ActorTimer::Tick(place));
            consider(effect.expiry.due, ActorTimer::Expiry(place));
        }
        if let Some(kit) = &self.abilities {
            consider(kit.montage.map_or(NEVER, |montage| montage.end.due), ActorTimer::Montage);
            for (place, run) in kit.running.iter().enumerate() {
                if role == NetRole::Authority || rules.ability(run.ability).net == Net::Predicted {
                    consider(run.times.iter().copied().min().unwrap_or(NEVER), ActorTimer::Wait(place));
                }
            }
        }
        first
    }

    pub fn first_due(&self, rules: &CompiledRules, role: NetRole) -> Time {
        self.scan_timers(rules, role, |_, _| ()).0
    }

    /// Whether the cache is invalid, or else lists every tick in order and ends by every other timer.
    pub(super) fn is_tick_cache_current(&self, rules: &CompiledRules, role: NetRole) -> bool {
        let (mut ticks, mut until) = (0, NEVER);
        self.scan_timers(rules, role, |due, which| match which {
            ActorTimer::Tick(..=0xFFFF) if due != NEVER => ticks += 1,
            _ => until = until.min(due),
        });
        let (cache, order) = (&self.tick_cache, |&place: &u16| tick_order(&self.effects, place));
        cache.until == 0
            || (cache.until <= until && cache.ticking.len() == ticks && cache.ticking.iter().is_sorted_by_key(order))
    }

    #[inline]
    fn next_timer(&mut self, rules: &CompiledRules, role: NetRole) -> (Time, ActorTimer) {
        match self.tick_cache.nth(0).map(|place| (self.effects[place].tick.due, place)) {
            Some((due, place)) if due < self.tick_cache.until => (due, ActorTimer::Tick(place)),
            _ => self.rebuild_tick_cache(rules, role),
        }
    }

    fn rebuild_tick_cache(&mut self, rules: &CompiledRules, role: NetRole) -> (Time, ActorTimer) {
        let (mut until, mut ticking) = (NEVER, std::mem::take(&mut self.tick_cache.ticking));
        ticking.clear();
        let first = self.scan_timers(rules, role, |due, which| match which {
            ActorTimer::Tick(place @ ..=0xFFFF) if due != NEVER => ticking.push(place as u16),
            _ => until = until.min(due),
        });
        ticking.sort_unstable_by_key(|&place| tick_order(&self.effects, place));
        self.tick_cache = TickCache { until, ticking };
        first
    }

    pub fn set_tick(&mut self, place: usize, tick: Timer) {
        self.effects[place].tick = tick;
        let (Ok(own), 1..) = (u16::try_from(place), self.tick_cache.until) else { return self.tick_cache.invalidate() };
        let (effects, ticking) = (&self.effects, &mut self.tick_cache.ticking);
        ticking.retain(|other| *other != own);
        ticking.insert(ticking.partition_point(|&other| tick_order(effects, other) < (tick.due, own)), own);
    }

    /// TICK-1: sets the next tick of the ticking effect. The actor's queue entry is still due, so none is added.
    #[inline]
    pub fn set_next_tick(&mut self, place: usize, now: Time) {
        let EffectData { serial, period, .. } = self.effects[place];
        self.effects[place].tick.due = self.due_again(TimerKey::Tick(serial), period, now);
        if self.tick_cache.nth(0) != Some(place) {
            return;
        }
        let (ticking, own) = (&mut self.tick_cache.ticking[..], tick_order(&self.effects, place as u16));
        let is_sooner = |&other: &u16| tick_order(&self.effects, other) < own;
        // When the periods are equal the effect goes last, so that case skips the search.
        let sooner = match &ticking[1..] {
            others if others.last().is_none_or(is_sooner) => others.len(),
            others => others.partition_point(is_sooner),
        };
        ticking.copy_within(1..=sooner, 0);
        ticking[sooner] = own.1;
    }
}

/// TIME-2: ticks are ordered by due time, then oldest effect first.
#[inline]
fn tick_order(effects: &[EffectData], place: u16) -> (Time, u16) {
    (effects[usize::from(place)].tick.due, place)
}

impl State {
    pub fn has_timer_due(&self, rules: &CompiledRules) -> bool {
        self.actors.iter().any(|data| data.first_due(rules, self.role) <= self.now)
    }

    /// Makes sure that an actor's timers are checked by `due`. A timer that is delayed or removed needs no call.
    #[inline]
    pub fn check_timers_by(&mut self, actor: Actor, due: Time) {
        let data = &mut self.actors[actor.slot()];
        if due >= data.next_check {
            return;
        }
        data.next_check = due;
        self.timer_queue.push(QueuedTimer::new(due, actor));
        if self.timer_queue.len() > 2 * self.actors.len() + 16 {
            self.timer_queue.clear();
            let waking = self.actors.iter().filter(|data| data.next_check != NEVER);
            self.timer_queue.extend(waking.map(|data| QueuedTimer::new(data.next_check, data.id)));
        }
    }

    /// The first timer, if it is due by `until`.
    #[inline]
    pub fn first_timer(&mut self, rules: &CompiledRules, until: Time) -> Option<(Time, Actor, ActorTimer)> {
        while let Some(mut top) = self.timer_queue.peek_mut() {
            let (next_check, actor) = (top.time(), top.actor());
            if next_check > until {
                break;
            }
            let data = &mut self.actors[actor.slot()];
            if data.id != actor || data.next_check != next_check || data.life != SlotState::Simulated {
                PeekMut::pop(top);
                continue;
            }
            let (due, which) = data.next_timer(rules, self.role);
            if due <= next_check {
                return Some((next_check, actor, which));
            }
            data.next_check = due;
            match due {
                NEVER => drop(PeekMut::pop(top)),
                _ => *top = QueuedTimer::new(due, actor),
            }
        }
        None
    }
}
