//! Finds the first timer of one actor, with a cache of the order of its ticks (TIME-2).

use super::{ActorData, ActorTimer, EffectData, NetRole, Timer, TimerKey};
use crate::numbers::{NEVER, Time};
use crate::rules::CompiledRules;
use gas_schema::Net;
use smallvec::SmallVec;

/// Caches the order of an actor's ticks, so that a tick costs the same among any number of effects.
#[derive(Default)]
pub(crate) struct TickCache {
    /// Before this time, only the ticks in `ticking` can be due. The value 0 marks the cache as invalid.
    until: Time,
    /// The places of the periodic effects, in the order that they tick.
    ticking: SmallVec<[u32; 4]>,
}

impl TickCache {
    /// Makes the cache valid and empty, for an actor with no timers.
    #[inline]
    pub fn reset(&mut self) {
        self.until = NEVER;
        self.ticking.clear();
    }

    /// Ends the time in which only ticks are due by `due`, when another timer is set.
    #[inline]
    pub fn limit_to(&mut self, due: Time) {
        self.until = self.until.min(due);
    }

    #[inline]
    pub fn invalidate(&mut self) {
        self.until = 0;
    }

    /// Follows the removal of the effect at `place`.
    #[inline]
    pub fn forget(&mut self, place: usize) {
        let (ticking, place) = (&mut self.ticking[..], place as u32);
        let own = ticking.iter().position(|&other| other == place);
        ticking.iter_mut().for_each(|other| *other -= u32::from(*other > place));
        if let Some(own) = own {
            self.ticking.remove(own);
        }
    }

    /// The place of the effect that ticks after this many others.
    #[inline]
    pub(super) fn nth(&self, others: usize) -> Option<usize> {
        self.ticking.get(others).filter(|_| self.until != 0).map(|&place| place as usize)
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

/// TIME-2: ticks are ordered by due time, then oldest effect first.
#[inline]
fn tick_order(effects: &[EffectData], place: u32) -> (Time, u32) {
    (effects[place as usize].tick.due, place)
}

impl ActorData {
    /// The first timer that is no tick, due at [`NEVER`] if none is set.
    #[inline]
    fn first_besides_ticks(&self, rules: &CompiledRules, role: NetRole) -> (Time, ActorTimer) {
        let expiries = self.effects.iter().map(|effect| effect.expiry.due).enumerate();
        let (place, due) = expiries.min_by_key(|&(_, due)| due).unwrap_or((0, NEVER));
        let mut first = (due, ActorTimer::Expiry(place));
        let Some(kit) = &self.abilities else { return first };
        let mut consider = |due, which| first = if due < first.0 { (due, which) } else { first };
        kit.montage.iter().for_each(|montage| consider(montage.end.due, ActorTimer::Montage));
        for (place, run) in kit.running.iter().enumerate() {
            if role == NetRole::Authority || rules.ability(run.ability).net == Net::Predicted {
                run.times.iter().for_each(|&due| consider(due, ActorTimer::Wait(place)));
            }
        }
        first
    }

    fn periodic_places(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.effects).filter(|(_, effect)| effect.tick.due != NEVER).map(|(place, _)| place)
    }

    pub fn first_due(&self, rules: &CompiledRules, role: NetRole) -> Time {
        self.effects.iter().map(|effect| effect.tick.due).fold(self.first_besides_ticks(rules, role).0, Time::min)
    }

    /// Whether the cache is invalid, or else lists every tick in order and ends by every other timer.
    pub(super) fn is_tick_cache_current(&self, rules: &CompiledRules, role: NetRole) -> bool {
        let (cache, order) = (&self.tick_cache, |&place: &u32| tick_order(&self.effects, place));
        cache.until == 0
            || (cache.until <= self.first_besides_ticks(rules, role).0
                && cache.ticking.len() == self.periodic_places().count()
                && cache.ticking.iter().is_sorted_by_key(order))
    }

    #[inline(always)]
    pub(super) fn next_timer(&mut self, rules: &CompiledRules, role: NetRole) -> (Time, ActorTimer) {
        match self.first_tick() {
            Some((due, place)) if due < self.tick_cache.until => (due, ActorTimer::Tick(place)),
            _ => self.compare_timers(rules, role),
        }
    }

    #[inline(always)]
    fn first_tick(&self) -> Option<(Time, usize)> {
        self.tick_cache.nth(0).map(|place| (self.effects[place].tick.due, place))
    }

    /// Finds the first of all timers, and brings the cache up to date.
    #[inline(never)]
    fn compare_timers(&mut self, rules: &CompiledRules, role: NetRole) -> (Time, ActorTimer) {
        if self.tick_cache.until == 0 {
            self.order_ticks();
        }
        let (other_due, other) = self.first_besides_ticks(rules, role);
        self.tick_cache.until = other_due;
        // TIME-2: at one instant, a tick comes after only the expiries of older effects.
        let other_place = if let ActorTimer::Expiry(place) = other { place } else { usize::MAX };
        match self.first_tick() {
            Some(tick) if tick <= (other_due, other_place) => (tick.0, ActorTimer::Tick(tick.1)),
            _ => (other_due, other),
        }
    }

    #[cold]
    fn order_ticks(&mut self) {
        let mut ticking = std::mem::take(&mut self.tick_cache.ticking);
        ticking.clear();
        ticking.extend(self.periodic_places());
        ticking.sort_unstable_by_key(|&place| tick_order(&self.effects, place));
        self.tick_cache.ticking = ticking;
    }

    pub fn set_tick(&mut self, place: usize, tick: Timer) {
        self.effects[place].tick = tick;
        if self.tick_cache.until != 0 {
            let (effects, ticking, own) = (&self.effects, &mut self.tick_cache.ticking, place as u32);
            ticking.retain(|other| *other != own);
            ticking.insert(ticking.partition_point(|&other| tick_order(effects, other) < (tick.due, own)), own);
        }
    }

    /// TICK-1: sets the next tick of the first ticking effect. The actor's queue entry is still due, so none is added.
    #[inline(always)]
    pub fn set_next_tick(&mut self, place: usize, now: Time) {
        let EffectData { serial, period, .. } = self.effects[place];
        let due = self.due_again(TimerKey::Tick(serial), period, now);
        self.effects[place].tick.due = due;
        let (ticking, own) = (&mut self.tick_cache.ticking[..], (due, place as u32));
        let is_sooner = |&other: &u32| tick_order(&self.effects, other) < own;
        // When the periods are equal the effect goes last, so that case skips the search.
        let sooner = match ticking {
            [] | [_] => return,
            [_, .., last] if is_sooner(last) => ticking.len() - 1,
            [_, others @ ..] => others.partition_point(is_sooner),
        };
        ticking.copy_within(1..=sooner, 0);
        ticking[sooner] = own.1;
    }
}
