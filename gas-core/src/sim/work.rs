//! The working data of a step, which is not part of the state. Only what the host collects outlasts the step.

use super::Journal;
use super::event_queue::EventQueue;
use crate::event::{Cause, Event, EventKind, Listen};
use crate::id::*;
use crate::numbers::Time;
use crate::rules::SelectorId;
use crate::state::{RequestOrigin, Spec, SpecPayload, Trigger};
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
    /// A single change is the usual case, so it is kept here and skips the heap.
    only: Option<(Actor, AttributeId)>,
    several: BinaryHeap<Reverse<(Actor, AttributeId)>>,
}

impl UnreportedChanges {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.only.is_none() && self.several.is_empty()
    }

    #[inline(always)]
    pub fn push(&mut self, actor: Actor, attribute: AttributeId) {
        if self.is_empty() {
            self.only = Some((actor, attribute));
        } else {
            self.push_another((actor, attribute));
        }
    }

    fn push_another(&mut self, another: (Actor, AttributeId)) {
        if let Some(first) = self.only.take() {
            self.several.push(Reverse(first));
        }
        self.several.push(Reverse(another));
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<(Actor, AttributeId)> {
        if self.several.is_empty() { self.only.take() } else { self.several.pop().map(|Reverse(first)| first) }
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
    /// NET-14: whether a rule has read something that is withheld.
    pub read_unknown: bool,
    pub(super) depth: u16,
    /// The causes of the changes in progress, innermost last. The list is empty while nobody listens or is told.
    pub(super) causes: Vec<Cause>,
    pub(super) queue: VecDeque<(Actor, QueuedAction)>,
    pub(super) touched: Vec<Actor>,
    /// The actors with [`StepChecks`](super::StepChecks) to make, in spawn order.
    pub(super) flagged: Vec<Actor>,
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
        if self.has_listener() {
            self.events.push(Event { actor, kind, depth: self.depth, micros });
        }
    }
}
