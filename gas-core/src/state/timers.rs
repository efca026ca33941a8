//! Finds the next timer to fire, through a queue of actors (TIME-2).

use super::{SlotState, State};
use crate::id::Actor;
use crate::numbers::{NEVER, Time};
use crate::rules::CompiledRules;
use dary_heap::PeekMut;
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
