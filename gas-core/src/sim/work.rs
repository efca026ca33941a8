//! What a step works with. None of it is part of the state, and all but the host's part is empty between steps.

use super::outbox::Outbox;
use crate::event::{Cause, Event, EventKind, Listen, Point, TracePoint};
use crate::id::*;
use crate::num::Time;
use crate::rules::SelectorId;
use crate::state::{Origin, Payload, Spec, Trigger};
use gas_schema::{Context, CueKind, Operation};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::sync::Arc;

/// STEP-1.9
pub(super) enum Queued {
    Apply(Spec),
    Remove(SelectorId, Removal),
    Shift(SelectorId, i64),
    Event(TagId, Trigger),
    Activate(AbilityId),
    Try(Serial),
}

/// How many effects a `remove` takes from, and how many stacks of each.
#[derive(Clone, Copy)]
pub(super) struct Removal {
    pub effects: u32,
    pub stacks: u32,
}

impl Removal {
    pub const ALL: Self = Self { effects: u32::MAX, stacks: u32::MAX };
}

/// A modifier or output whose magnitude is computed, and that is not executed yet.
#[derive(Clone, Copy)]
pub(super) struct Output {
    pub attribute: AttributeId,
    pub operation: Operation,
    pub magnitude: f32,
}

/// Attributes by rank, then in attribute order.
type Ranked = BinaryHeap<Reverse<(u32, Actor, AttributeId)>>;

/// ATTR-3: the attributes whose change may be yet to report, in attribute order.
#[derive(Default)]
pub(super) struct Unreported {
    /// There is seldom more than one, which then skips the heap.
    only: Option<(Actor, AttributeId)>,
    several: BinaryHeap<Reverse<(Actor, AttributeId)>>,
}

impl Unreported {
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

/// Payloads that no spec uses, kept so that a warm world does not allocate.
#[derive(Default)]
pub(crate) struct Pool(pub(super) Vec<Arc<Payload>>);

#[derive(Default)]
pub(crate) struct Work {
    pub listen: Listen,
    pub events: Outbox,
    pub journal: Option<Box<Journal>>,
    pub origin: Origin,
    pub(super) depth: u16,
    /// The innermost is last. Empty while nobody listens.
    pub(super) causes: Vec<Cause>,
    pub(super) queue: VecDeque<(Actor, Queued)>,
    pub(super) touched: Vec<Actor>,
    /// The actors with [`Checks`](super::Checks) to make, in spawn order.
    pub(super) flagged: Vec<Actor>,
    pub(super) stale: Ranked,
    pub(super) out_of_bounds: Ranked,
    pub(super) unreported: Unreported,
    pub(super) outputs: Vec<Output>,
    /// STEP-4
    pub(super) switched: Vec<EffectHandle>,
    /// Despawned actors that may have lost their last reference.
    pub(super) ghosts: Vec<Actor>,
    pub(super) pool: Pool,
    /// Room for [`State::warm_up`](crate::state::State::warm_up).
    pub(super) due: Vec<usize>,
    /// ATTR-3: inside a `post_change`.
    pub(super) reporting: bool,
    pub(super) open_assignments: u8,
    pub(super) ran_away: bool,
}

impl Work {
    #[inline(always)]
    pub(super) fn is_heard(&self) -> bool {
        self.listen != Listen::Nothing
    }

    #[inline(always)]
    pub fn emit(&mut self, actor: Actor, kind: EventKind) {
        if self.is_heard() {
            self.events.push(Event { actor, kind, depth: self.depth });
        }
    }

    #[inline(always)]
    pub(super) fn trace(&mut self, actor: Actor, point: Point) {
        if self.listen == Listen::Trace {
            self.emit(actor, EventKind::Trace(TracePoint(point)));
        }
    }
}

/// What a server or a client needs to know of the steps since it last looked.
#[derive(Clone, Default)]
pub(crate) struct Journal {
    pub stepped: bool,
    /// The slots that changed, with repeats until there are many.
    pub slots: Vec<u32>,
    pub one_shots: Vec<OneShot>,
}

impl Journal {
    pub(super) fn note(&mut self, slot: usize) {
        if self.slots.len() == self.slots.capacity() {
            self.tidy();
            self.slots.reserve(self.slots.len());
        }
        self.slots.push(slot as u32);
    }

    pub fn tidy(&mut self) {
        self.slots.sort_unstable();
        self.slots.dedup();
    }
}

/// NET-6
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct OneShot {
    pub actor: Actor,
    pub shot: Shot,
    pub time: Time,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shot {
    Cue(TagId, f32, Context),
    Notification(NotificationId, f32, Context),
    Launch(EffectId, Serial),
}

impl OneShot {
    pub fn event(&self) -> EventKind {
        match self.shot {
            Shot::Cue(tag, magnitude, context) => EventKind::Cue { tag, kind: CueKind::Executed, magnitude, context },
            Shot::Notification(name, value, context) => EventKind::Notified { name, value, context },
            Shot::Launch(effect, serial) => {
                EventKind::Launched { handle: LaunchHandle { actor: self.actor, serial }, effect }
            }
        }
    }
}

impl super::Sim<'_> {
    pub(super) fn fire(&mut self, actor: Actor, shot: Shot) {
        let one_shot = OneShot { actor, shot, time: self.state.now, origin: self.work.origin };
        self.emit(actor, one_shot.event());
        if let Some(journal) = &mut self.work.journal {
            journal.one_shots.push(one_shot);
        }
    }
}
