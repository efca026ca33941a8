//! The rules at work: one module for each section of the semantics.

mod abil;
mod adopt;
mod agg;
mod attr;
mod eval;
mod execute;
mod fx;
mod input;
mod kit;
mod lasting;
mod native;
mod outbox;
mod plain;
mod plain_tick;
mod script;
mod spec;
mod stack;
mod step;
mod tags;
mod time;
mod wait;
mod work;

pub(crate) use agg::{Contribution, aggregate, strongest_reductions};
pub(crate) use eval::{Noise, Reader};
pub(crate) use fx::{Applied, Applier};
pub(crate) use plain::Bare;
pub(crate) use step::Checks;
pub(crate) use work::{Journal, OneShot, Pool, Shot, Work};

use crate::event::{EventKind, Point, Subject};
use crate::id::Actor;
use crate::num;
use crate::rules::Compiled;
use crate::state::{ActorData, Role, State, Timer};
use gas_schema::{Net, WarningKind};

/// A world in the middle of a step.
pub(crate) struct Sim<'a> {
    pub rules: &'a Compiled,
    pub state: &'a mut State,
    pub work: &'a mut Work,
}

impl Sim<'_> {
    #[inline]
    pub fn reader(&self) -> Reader<'_> {
        Reader { rules: self.rules, state: self.state }
    }

    /// An actor that is known to be there.
    #[inline]
    pub fn actor(&self, actor: Actor) -> &ActorData {
        &self.state.actors[actor.slot()]
    }

    /// Whoever changes an actor must also [`Self::touch`] it.
    #[inline]
    fn actor_mut(&mut self, actor: Actor) -> &mut ActorData {
        &mut self.state.actors[actor.slot()]
    }

    /// NET-7: whether this is a view, and the rule is left to the server.
    #[inline]
    fn leaves_to_server(&self, net: Net) -> bool {
        net == Net::Server && self.state.role == Role::View
    }

    /// A timer set by this step (NET-5), other than a tick.
    #[inline(always)]
    fn set_timer(&mut self, actor: Actor, due: num::Time) -> Timer {
        self.actor_mut(actor).calm.end_by(due);
        self.state.wake_by(actor, due);
        Timer { due, origin: self.work.origin }
    }

    #[inline(always)]
    fn timer_after(&mut self, actor: Actor, length: num::Time) -> Timer {
        self.set_timer(actor, self.state.now.saturating_add(length))
    }

    /// Has the effect at `place` tick after this long.
    fn tick_after(&mut self, actor: Actor, place: usize, length: num::Time) {
        let tick = Timer { due: self.state.now.saturating_add(length), origin: self.work.origin };
        self.actor_mut(actor).set_tick(place, tick);
        self.state.wake_by(actor, tick.due);
    }

    #[inline(always)]
    fn is_heard(&self) -> bool {
        self.work.is_heard()
    }

    #[inline(always)]
    fn emit(&mut self, actor: Actor, kind: EventKind) {
        self.work.emit(actor, kind);
    }

    #[inline(always)]
    fn trace(&mut self, actor: Actor, point: Point) {
        self.work.trace(actor, point);
    }

    /// TRACE-1: runs what an entry opens.
    #[inline]
    fn opened<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.work.depth += 1;
        let result = inside(self);
        self.work.depth -= 1;
        result
    }

    #[cold]
    fn warn(&mut self, actor: Actor, kind: WarningKind, subject: Subject) {
        self.emit(actor, EventKind::Warning { kind, subject });
    }

    /// Keeps what reading left behind: its draws, and NUM-2's warning.
    #[inline]
    pub fn absorb_noise(&mut self, actor: Actor, noise: Noise, subject: Subject) {
        if noise.draws != 0 {
            let data = self.actor_mut(actor);
            data.draws = data.draws.wrapping_add(noise.draws);
        }
        if noise.non_finite {
            self.warn(actor, WarningKind::NonFinite, subject);
        }
    }

    /// NUM-2
    #[inline]
    pub fn finite(&mut self, actor: Actor, value: f32, subject: Subject) -> f32 {
        let mut noise = Noise::default();
        let value = num::finite(value, &mut noise.non_finite);
        self.absorb_noise(actor, noise, subject);
        value
    }
}
