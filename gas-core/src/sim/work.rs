//! The working data of a step, which is not part of the state. Only what the host collects outlasts the step.

use super::event_queue::EventQueue;
use super::{Journal, Occurrence, OccurrenceKind};
use crate::event::{Event, EventKind, Listen, TraceKind, TracePoint};
use crate::id::*;
use crate::numbers::Time;
use crate::rules::{SelectorId, StepChecks};
use crate::state::{ActorData, RequestOrigin, Spec, SpecPayload, Trigger};
use gas_schema::Operation;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::sync::Arc;

/// STEP-1.9: an action that a rule has queued, to run when nothing else is left to resolve.
pub(super) enum QueuedAction {
    Apply(Spec),
    Remove(SelectorId, RemovalLimits),
    Shift(SelectorId, i64),
    Event(TagId, Trigger),
    Activate(AbilityId),
    Try(Serial),
    /// FX-10: cancels the abilities that this effect's `cancels` matches.
    Cancel(EffectId),
}

/// How many effects a `remove` takes from, and how many stacks of each.
#[derive(Clone, Copy)]
pub(super) struct RemovalLimits {
    pub effects: u32,
    pub stacks: u32,
}

impl RemovalLimits {
    pub const ALL: Self = Self { effects: u32::MAX, stacks: u32::MAX };
}

/// A modifier or output whose magnitude is computed, and that is not executed yet.
#[derive(Clone, Copy)]
pub(super) struct Output {
    pub attribute: AttributeId,
    pub operation: Operation,
    pub magnitude: f32,
}

/// A heap of attributes, lowest rank first and then in attribute order.
type Ranked = BinaryHeap<Reverse<(u32, Actor, AttributeId)>>;

/// ATTR-3: the attributes that may have an unreported change, in attribute order.
#[derive(Default)]
pub(super) struct UnreportedChanges {
    /// The first in order. A single change is the usual case, and so skips the heap.
    first: Option<(Actor, AttributeId)>,
    others: BinaryHeap<Reverse<(Actor, AttributeId)>>,
}

impl UnreportedChanges {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.first.is_none()
    }

    #[inline(always)]
    pub fn push(&mut self, actor: Actor, attribute: AttributeId) {
        match self.first {
            None => self.first = Some((actor, attribute)),
            Some(first) => self.push_beside(first, (actor, attribute)),
        }
    }

    #[inline(never)]
    fn push_beside(&mut self, first: (Actor, AttributeId), another: (Actor, AttributeId)) {
        self.first = Some(first.min(another));
        self.others.push(Reverse(first.max(another)));
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<(Actor, AttributeId)> {
        let first = self.first.take()?;
        if !self.others.is_empty() {
            self.promote_next();
        }
        Some(first)
    }

    #[inline(never)]
    fn promote_next(&mut self) {
        self.first = self.others.pop().map(|Reverse(next)| next);
    }
}

/// Payloads that no spec uses, kept for reuse so that making a spec seldom allocates.
#[derive(Default)]
pub(crate) struct PayloadPool(pub(super) Vec<Arc<SpecPayload>>);

#[derive(Default)]
pub(crate) struct StepWork {
    pub listen: Listen,
    pub events: EventQueue,
    pub journal: Option<Box<Journal>>,
    pub origin: RequestOrigin,
    /// NET-12: whether a grant has ever been passed over for a client, which a recording cannot replay.
    pub barred_a_client: bool,
    /// Whether a view has read something that is withheld (NET-14), or gone on without a draw (NET-7).
    pub has_guessed: bool,
    pub(super) depth: u16,
    pub(super) queue: VecDeque<(Actor, QueuedAction)>,
    /// The actors that this step has changed, in spawn order.
    pub(super) touched: Vec<Actor>,
    /// The changed actors whose checks are done. They return to `touched` when resolving ends.
    pub(super) set_aside: Vec<Actor>,
    /// The checks that may be raised on a touched actor, besides those of any change.
    pub(super) raised: StepChecks,
    pub(super) stale: Ranked,
    pub(super) out_of_bounds: Ranked,
    pub(super) unreported: UnreportedChanges,
    pub(super) outputs: Vec<Output>,
    /// SPEC-7: the tags that the running execution has added.
    pub(super) added_tags: smallvec::SmallVec<[TagId; 8]>,
    /// STEP-4: the effects that switched in this step, whose switch counts are reset at its end.
    pub(super) switched: Vec<EffectHandle>,
    /// Despawned actors that may have lost their last reference.
    pub(super) despawned: Vec<Actor>,
    pub(super) pool: PayloadPool,
    /// A reusable buffer for [`State::prefetch`](crate::state::State::prefetch).
    pub(super) due: Vec<usize>,
    /// ATTR-3: whether a `post_change` is running, inside which a settle reports nothing.
    pub(super) reporting: bool,
    pub(super) open_assignments: u8,
    pub(super) ran_away: bool,
    /// Suspends STEP-1.8 while a save is adapted to new rules, since time alone activates no `held` ability.
    pub(super) defers_held_inputs: bool,
    /// Suspends the hooks while a saved actor arrives.
    pub(super) skips_hooks: bool,
}

impl StepWork {
    #[inline(always)]
    pub(super) fn has_listener(&self) -> bool {
        self.listen != Listen::Nothing
    }

    #[inline(always)]
    pub fn emit(&mut self, actor: Actor, kind: EventKind, micros: Time) {
        self.emit_with(actor, micros, || kind);
    }

    /// As [`Self::emit`], for an event that takes work to make.
    #[inline(always)]
    pub(super) fn emit_with(&mut self, actor: Actor, micros: Time, kind: impl FnOnce() -> EventKind) {
        if self.has_listener() {
            let depth = self.depth;
            self.events.push_with(|| Event { actor, kind: kind(), depth, micros });
        }
    }

    #[inline(always)]
    pub(super) fn trace(&mut self, actor: Actor, point: TraceKind, micros: Time) {
        #[cold]
        #[inline(never)]
        fn emit(work: &mut StepWork, actor: Actor, kind: &EventKind, micros: Time) {
            work.emit(actor, *kind, micros);
        }
        if self.listen == Listen::Trace {
            emit(self, actor, &EventKind::Trace(TracePoint(point)), micros);
        }
    }

    #[inline(always)]
    pub(super) fn note(&mut self, actor: Actor, time: Time, kind: impl FnOnce() -> OccurrenceKind) {
        if let Some(journal) = &mut self.journal {
            journal.write(&Occurrence { actor, kind: kind(), time, origin: self.origin });
        }
    }

    /// Whether no change is waiting for a settle, and one that is made now may be reported.
    #[inline(always)]
    pub(super) fn is_settled(&self) -> bool {
        self.stale.is_empty() && self.unreported.is_empty() && !self.reporting
    }

    /// Notes that an actor changed.
    #[inline(always)]
    pub(super) fn touch(&mut self, data: &mut ActorData) {
        data.checks = data.checks | StepChecks::ANY_CHANGE;
        if !data.touched {
            data.touched = true;
            if self.touched.is_empty() { self.touched.push(data.id) } else { self.touch_another(data.id) }
        }
    }

    #[inline(never)]
    fn touch_another(&mut self, actor: Actor) {
        self.touched.insert(self.touched.partition_point(|&other| other < actor), actor);
    }
}
