//! Holds the queue, budgets and trace of one step, and enforces its limits (STEP-2, STEP-3, STEP-5, TRACE-1).

mod changes;
mod commands;
mod resolving;
mod speeds;
mod timers;

use crate::abilities::EventPayload;
use crate::rules::Rules;
use crate::specs::Spec;
use crate::timer::{Speed, Timer};
use crate::world::{Handle, World};
use gas_schema::{
    ActorNumber, Carried, Entry, Happening, Micros, Name, Query, Refusal, RequestKey, Selector, Tag, WarningKind,
};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

pub(crate) type Refusable<T = ()> = Result<T, Refusal>;

/// NET-12: the sender of a press or an event matters, because a client cannot start every ability.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sender {
    Host,
    Script,
    Client,
}

/// A step borrows the world while a command or a timer acts on it.
pub(crate) struct Step<'r> {
    pub rules: &'r Rules,
    pub world: &'r mut World,
    /// NET-5: the timers that the step sets inherit this prediction key.
    pub key: Option<RequestKey>,
    /// ATTR-3: a settle inside a `post_change` only brings values up to date.
    pub in_post_change: bool,
    /// STEP-3: this many assignments are under way, one inside another.
    pub assignments: u32,
    queue: VecDeque<(ActorNumber, QueuedOperation<'r>)>,
    /// STEP-3: each actor has used this much of its budget.
    paid: BTreeMap<ActorNumber, u32>,
    /// STEP-4: each effect has been due to switch this many times.
    switches: BTreeMap<Handle, u32>,
    warned_of_runaway: bool,
    trace: Vec<Entry>,
    depth: u16,
}

/// A queued operation runs when resolving has nothing else to do (STEP-1.9).
pub(crate) enum QueuedOperation<'r> {
    Apply(Arc<Spec>),
    Remove { selector: &'r Selector, limit: usize, stacks: usize },
    Shift { selector: &'r Selector, micros: i64 },
    Event(&'r Tag, EventPayload),
    Activate(&'r Name),
    TryGrant(Handle),
    Cancel(&'r Query),
}

impl<'r> Step<'r> {
    pub(crate) fn new(rules: &'r Rules, world: &'r mut World, key: Option<RequestKey>) -> Self {
        Self {
            rules,
            world,
            key,
            in_post_change: false,
            assignments: 0,
            queue: VecDeque::new(),
            paid: BTreeMap::new(),
            switches: BTreeMap::new(),
            warned_of_runaway: false,
            trace: Vec::new(),
            depth: 0,
        }
    }

    /// STEP-1: a step ends with resolving, unless it was refused for a reason other than `stack-limit`.
    /// The budgets are reset, because the next actor's share may follow as a step of its own (KIT-2).
    pub(crate) fn finish(&mut self, result: Refusable) -> Refusable {
        if matches!(result, Ok(()) | Err(Refusal::StackLimit)) {
            self.resolve();
            self.update_rates();
        }
        // NUM-2: the `non-finite` warning is not compared with the engine's, so it is given once, last.
        if self.world.non_finite.take() {
            let actor = self.trace.last().map_or(ActorNumber(0), |entry| entry.actor);
            self.trace(actor, Happening::Warning { kind: WarningKind::NonFinite, subject: "a number".into() });
        }
        self.world.forget_unreferenced_actors();
        self.paid.clear();
        self.switches.clear();
        self.warned_of_runaway = false;
        result
    }

    pub(crate) fn into_trace(self) -> Vec<Entry> {
        self.trace
    }

    pub(crate) fn trace(&mut self, actor: ActorNumber, happening: Happening) {
        self.trace.push(Entry { depth: self.depth, actor, happening });
    }

    /// TRACE-1: an entry that opens puts the entries of `body` one level deeper.
    pub(crate) fn open<T>(&mut self, actor: ActorNumber, entry: Happening, body: impl FnOnce(&mut Self) -> T) -> T {
        self.trace(actor, entry);
        self.depth += 1;
        let result = body(self);
        self.depth -= 1;
        result
    }

    /// Returns a timer with this step's key and `length` left, which runs at `rate` times the actor's time scale.
    pub(crate) fn timer(&self, actor: ActorNumber, rate: f32, length: Micros) -> Timer {
        Timer::new(self.world.now, length, Speed::of(rate, self.world[actor].time_scale), self.key)
    }

    /// STEP-3: an operation costs the actor that it acts on 1. Returns whether the operation goes ahead.
    /// An operation on a despawned or frozen actor is dropped unpaid.
    pub(crate) fn pay(&mut self, actor: ActorNumber, subject: &Name) -> bool {
        if !self.world[actor].is_simulated() {
            return false;
        }
        let paid = self.paid.entry(actor).or_insert(0);
        if *paid >= self.rules.settings.budget {
            self.warn_of_runaway(actor, subject);
            return false;
        }
        *paid += 1;
        true
    }

    /// STEP-5: an actor that already holds `limit` is refused one more as `full`.
    pub(crate) fn check_limit(&mut self, actor: ActorNumber, held: usize, limit: u32, subject: &Name) -> Refusable {
        if held as u64 >= u64::from(limit) {
            self.warn_of_runaway(actor, subject);
            return Err(Refusal::Full);
        }
        Ok(())
    }

    /// STEP-5: `runaway` is raised once a step, whatever its causes.
    pub(crate) fn warn_of_runaway(&mut self, actor: ActorNumber, subject: &Name) {
        if !self.warned_of_runaway {
            self.warned_of_runaway = true;
            self.trace(actor, Happening::Warning { kind: WarningKind::Runaway, subject: subject.clone() });
        }
    }

    /// STEP-3: an operation is queued only if it can be paid for.
    pub(crate) fn queue(&mut self, actor: ActorNumber, subject: &Name, operation: QueuedOperation<'r>) {
        if self.pay(actor, subject) {
            self.queue.push_back((actor, operation));
        }
    }

    /// FX-6: the spec is made when the application is queued, not when it runs.
    pub(crate) fn queue_application(
        &mut self,
        name: &Name,
        source: ActorNumber,
        level: f32,
        carried: Carried,
        target: ActorNumber,
    ) {
        if let Some(effect) = self.rules.effect(name) {
            let spec = self.world.make_spec(self.rules, effect, source, level, carried);
            self.queue(target, name, QueuedOperation::Apply(Arc::new(spec)));
        }
    }
}
