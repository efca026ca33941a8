//! The journal of a server's world or a client's view: which actors changed, and what occurred.

use super::Simulation;
use crate::event::{Cause, EventKind, Signal};
use crate::id::*;
use crate::numbers::Time;
use crate::state::RequestOrigin;
use gas_schema::CueKind;

/// What the steps have done since a server or a client last collected it.
#[derive(Clone, Default)]
pub(crate) struct Journal {
    pub stepped: bool,
    /// The slots that changed. Repeats are removed only when the list is full.
    pub slots: Vec<u32>,
    pub occurrences: Vec<Occurrence>,
}

impl Journal {
    #[inline(never)]
    pub(super) fn note(&mut self, slot: usize) {
        if self.slots.len() == self.slots.capacity() {
            self.tidy();
            self.slots.reserve(self.slots.len());
        }
        self.slots.push(slot as u32);
    }

    #[cold]
    pub(super) fn write(&mut self, occurrence: &Occurrence) {
        self.occurrences.push(*occurrence);
    }

    pub fn tidy(&mut self) {
        self.slots.sort_unstable();
        self.slots.dedup();
    }
}

/// Something that a step did and that the state does not show. A client matches its own with the server's (NET-6).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Occurrence {
    pub actor: Actor,
    pub kind: OccurrenceKind,
    pub time: Time,
    pub origin: RequestOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum OccurrenceKind {
    Cue(TagId, Signal),
    Notification(NotificationId, Signal),
    /// A launch, with its first target.
    Launch(EffectId, Serial, Option<Actor>),
    Added(EffectId, Serial),
    Granted(AbilityId, Serial),
    /// An ability ended, and was cancelled if this is true.
    Ended(AbilityId, bool),
    Changed(AttributeId, Option<Cause>),
}

impl Occurrence {
    /// NET-6: the event of an `executed` cue, a notification or a launch, which a client must fire only once.
    #[inline(always)]
    pub fn one_shot(&self) -> Option<EventKind> {
        match self.kind {
            OccurrenceKind::Cue(tag, signal) => Some(signal.cue(tag, CueKind::Executed)),
            OccurrenceKind::Notification(name, Signal { value, context, source, tags }) => {
                Some(EventKind::Notified { name, value, context, source, tags })
            }
            OccurrenceKind::Launch(effect, serial, target) => {
                Some(EventKind::Launched { handle: LaunchHandle { actor: self.actor, serial }, effect, target })
            }
            _ => None,
        }
    }

    /// The serial of the effect, grant or launch that this made.
    pub fn made(&self) -> Option<Serial> {
        use OccurrenceKind::*;
        match self.kind {
            Launch(_, serial, _) | Added(_, serial) | Granted(_, serial) => Some(serial),
            Cue(..) | Notification(..) | Ended(..) | Changed(..) => None,
        }
    }
}

impl Simulation<'_> {
    /// Reports a one-shot, and writes it in the journal.
    #[inline(always)]
    pub(super) fn fire(&mut self, actor: Actor, kind: OccurrenceKind) {
        let occurrence = Occurrence { actor, kind, time: self.state.now, origin: self.work.origin };
        if let Some(event) = occurrence.one_shot() {
            self.emit(actor, event);
        }
        self.note(actor, || kind);
    }

    #[inline(always)]
    pub(super) fn note(&mut self, actor: Actor, kind: impl FnOnce() -> OccurrenceKind) {
        self.work.note(actor, self.state.now, kind);
    }
}
