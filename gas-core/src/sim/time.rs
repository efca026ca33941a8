//! TIME-2 and TICK-1: firing timers.

use super::Sim;
use super::wait::Waker;
use crate::event::Point;
use crate::id::Actor;
use crate::num::{END_OF_TIME, Time};
use crate::state::{Alarm, Stride};

impl Sim<'_> {
    #[inline]
    pub fn advance_until(&mut self, until: Time) {
        let (until, mut stride) = (until.min(END_OF_TIME), Stride::LONGEST);
        loop {
            let warm = self.state.warm_up(self.rules, until, &mut stride, &mut self.work.due);
            while self.fire_timer(warm) {}
            if warm == until {
                return;
            }
        }
    }

    /// Fires the first timer due by `until` as a step. With none it moves the clock there, and gives false.
    #[inline]
    pub fn fire_timer(&mut self, until: Time) -> bool {
        let until = until.min(END_OF_TIME);
        let Some((due, actor, alarm)) = self.state.first_timer(self.rules, until) else {
            self.state.now = self.state.now.max(until);
            return false;
        };
        self.state.now = self.state.now.max(due);
        self.ring(actor, alarm);
        true
    }

    #[inline]
    fn ring(&mut self, actor: Actor, alarm: Alarm) {
        let (now, data) = (self.state.now, self.actor(actor));
        let (point, origin) = match alarm {
            Alarm::Tick(place) => (Point::Tick(now, data.effects[place].spec.effect), data.effects[place].tick.origin),
            Alarm::Expiry(place) => {
                (Point::Expiry(now, data.effects[place].spec.effect), data.effects[place].expiry.origin)
            }
            Alarm::Wait(place) => {
                let run = &data.kit().running[place];
                (Point::WaitEnd(now, run.ability), run.origin)
            }
            Alarm::Montage => {
                let Some(montage) = data.kit().montage else { return };
                (Point::MontageEnd(now, montage.name), montage.end.origin)
            }
        };
        self.work.origin = origin;
        self.touch(actor);
        self.trace(actor, point);
        self.opened(|sim| {
            match alarm {
                Alarm::Tick(place) => sim.tick(actor, place),
                Alarm::Expiry(place) => sim.expire(actor, place),
                Alarm::Montage => sim.finish_montage(actor),
                Alarm::Wait(place) => sim.resume(actor, place, Waker::Other),
            }
            sim.finish_step();
        });
    }

    /// TICK-1
    #[inline]
    fn tick(&mut self, actor: Actor, place: usize) {
        let (now, data) = (self.state.now, self.actor_mut(actor));
        data.set_next_tick(place, now);
        if data.effects[place].on && self.tick_plain(actor, place).is_none() {
            let effect = &self.actor(actor).effects[place];
            let (spec, count) = (effect.spec.clone(), effect.count);
            self.caused_by(&spec, |sim| sim.execute(&spec, actor, count));
        }
    }
}
