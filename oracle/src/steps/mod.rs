//! STEP-2, STEP-3, STEP-5 and TRACE-1: what lasts for one step, and its limits.

mod commands;
mod resolving;
mod timers;

use crate::abilities::Cause;
use crate::rules::Rules;
use crate::specs::Spec;
use crate::time::{Timer, after};
use crate::world::{Handle, World};
use gas_schema::{
    ActorNumber, Carried, Entry, Happening, Micros, Name, Refusal, RequestKey, Selector, Tag, WarningKind,
};
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

/// What something that can be refused comes to.
pub(crate) type Done<T = ()> = Result<T, Refusal>;

/// A world while a command or a timer acts on it.
pub(crate) struct Step<'r> {
    pub rules: &'r Rules,
    pub world: &'r mut World,
    /// NET-5
    pub key: Option<RequestKey>,
    /// ATTR-3
    pub in_post_change: bool,
    /// STEP-3: how many assignments are under way.
    pub assignments: u32,
    queue: VecDeque<(ActorNumber, Queued<'r>)>,
    /// STEP-3: how much of its budget each actor has used.
    paid: BTreeMap<ActorNumber, u32>,
    /// STEP-4: how often each effect has been due to switch.
    switches: BTreeMap<Handle, u32>,
    ran_away: bool,
    trace: Vec<Entry>,
    depth: u16,
}

/// An operation on an actor that waits for STEP-1.9.
pub(crate) enum Queued<'r> {
    Apply(Arc<Spec>),
    Remove { selector: &'r Selector, limit: usize, stacks: usize },
    Shift { selector: &'r Selector, micros: i64 },
    Event(&'r Tag, Cause),
    Activate(&'r Name),
    TryGrant(Handle),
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
            ran_away: false,
            trace: Vec::new(),
            depth: 0,
        }
    }

    /// STEP-1: ends a step that came to `done`. Of refusals, only `stack-limit` is followed by resolving.
    /// Another step may follow, with its own budgets (KIT-2).
    pub(crate) fn finish(&mut self, done: Done) -> Done {
        if matches!(done, Ok(()) | Err(Refusal::StackLimit)) {
            self.resolve();
        }
        // NUM-2. Where this warning stands is not compared, so it is given once, last.
        if self.world.sieve.take_caught() {
            let actor = self.trace.last().map_or(ActorNumber(0), |entry| entry.actor);
            self.trace(actor, Happening::Warning { kind: WarningKind::NonFinite, subject: "a number".into() });
        }
        self.world.forget_the_unreferred();
        self.paid.clear();
        self.switches.clear();
        self.ran_away = false;
        done
    }

    pub(crate) fn into_trace(self) -> Vec<Entry> {
        self.trace
    }

    pub(crate) fn trace(&mut self, actor: ActorNumber, happening: Happening) {
        self.trace.push(Entry { depth: self.depth, actor, happening });
    }

    /// TRACE-1: an entry that opens, and what it puts one deeper.
    pub(crate) fn open<T>(&mut self, actor: ActorNumber, entry: Happening, body: impl FnOnce(&mut Self) -> T) -> T {
        self.trace(actor, entry);
        self.depth += 1;
        let result = body(self);
        self.depth -= 1;
        result
    }

    /// A timer that this step sets, due `length` from now.
    pub(crate) fn timer(&self, length: Micros) -> Timer {
        Timer { due: after(self.world.now, length), key: self.key }
    }

    /// STEP-3: pays for something that acts on `actor`, and says whether it goes ahead.
    /// What is aimed at a despawned or frozen actor is dropped unpaid.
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

    /// STEP-5: refuses one more where an actor already holds `limit`.
    pub(crate) fn room(&mut self, actor: ActorNumber, held: usize, limit: u32, subject: &Name) -> Done {
        if held as u64 >= u64::from(limit) {
            self.warn_of_runaway(actor, subject);
            return Err(Refusal::Full);
        }
        Ok(())
    }

    /// STEP-5: once a step, whatever its causes.
    pub(crate) fn warn_of_runaway(&mut self, actor: ActorNumber, subject: &Name) {
        if !self.ran_away {
            self.ran_away = true;
            self.trace(actor, Happening::Warning { kind: WarningKind::Runaway, subject: subject.clone() });
        }
    }

    /// STEP-2, STEP-3: queues an operation, if it can be paid for.
    pub(crate) fn queue(&mut self, actor: ActorNumber, subject: &Name, operation: Queued<'r>) {
        if self.pay(actor, subject) {
            self.queue.push_back((actor, operation));
        }
    }

    /// FX-6: the spec is made when it is queued.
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
            self.queue(target, name, Queued::Apply(spec));
        }
    }
}
