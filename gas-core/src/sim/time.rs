//! Advances the clock, and fires each timer as a step (TIME-2, TICK-1).

use super::Simulation;
use super::waits::ResumeCause;
use crate::event::TraceKind;
use crate::id::Actor;
use crate::numbers::{END_OF_TIME, Time};
use crate::state::{ActorTimer, PrefetchSpan};

impl Simulation<'_> {
    #[inline]
    pub fn advance_until(&mut self, until: Time) {
        let (until, mut last_span) = (until.min(END_OF_TIME), PrefetchSpan::LONGEST);
        loop {
            let warm = self.state.prefetch(self.rules, until, &mut last_span, &mut self.work.due);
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
        let Some((due, actor, which)) = self.state.first_timer(self.rules, until) else {
            self.state.now = self.state.now.max(until);
            return false;
        };
        self.state.now = self.state.now.max(due);
        self.run_timer(actor, which);
        true
    }

    #[inline]
    fn run_timer(&mut self, actor: Actor, which: ActorTimer) {
        let (now, data) = (self.state.now, self.actor(actor));
        let (point, origin) = match which {
            ActorTimer::Tick(place) => {
                (TraceKind::Tick(now, data.effects[place].spec.effect), data.effects[place].tick.origin)
            }
            ActorTimer::Expiry(place) => {
                (TraceKind::Expiry(now, data.effects[place].spec.effect), data.effects[place].expiry.origin)
            }
            ActorTimer::Wait(place) => {
                let run = &data.kit().running[place];
                (TraceKind::WaitEnd(now, run.ability), run.origin)
            }
            ActorTimer::Montage => {
                let Some(montage) = data.kit().montage else { return };
                (TraceKind::MontageEnd(now, montage.name), montage.end.origin)
            }
        };
        self.work.origin = origin;
        self.touch(actor);
        self.trace(actor, point);
        self.nested(|sim| {
            match which {
                ActorTimer::Tick(place) => sim.tick(actor, place),
                ActorTimer::Expiry(place) => sim.expire(actor, place),
                ActorTimer::Montage => sim.finish_montage(actor),
                ActorTimer::Wait(place) => sim.resume(actor, place, ResumeCause::Other),
            }
            sim.finish_step();
        });
    }

    /// TICK-1: sets the next tick, then executes the effect if it is on.
    #[inline]
    fn tick(&mut self, actor: Actor, place: usize) {
        let (now, data) = (self.state.now, self.actor_mut(actor));
        data.set_next_tick(place, now);
        if data.effects[place].on {
            let effect = &data.effects[place];
            let (spec, count) = (effect.spec.clone(), effect.count);
            let def = self.rules.effect(spec.effect);
            self.caused_by(&spec).execute(def, &spec, actor, count);
        }
    }
}
