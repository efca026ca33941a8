//! The events that the host has yet to take.

use crate::event::Event;
use crate::state::clone_by_field;

/// A queue. `VecDeque` would do, but copies each event on its way in, which shows in a cheap step.
#[derive(Default)]
pub(crate) struct Outbox {
    events: Vec<Event>,
    /// How many at the front are taken already.
    taken: usize,
}

clone_by_field!(Outbox: events, taken);

impl Outbox {
    #[inline(always)]
    pub fn push(&mut self, event: Event) {
        // After a loop the compiler knows that there is room, and builds the event where it goes.
        while self.events.len() == self.events.capacity() {
            self.make_room();
        }
        self.events.push(event);
    }

    #[cold]
    fn make_room(&mut self) {
        self.forget_taken();
        self.events.reserve(self.events.len() + 1);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Event> {
        let event = *self.events.get(self.taken)?;
        self.taken += 1;
        if self.taken == self.events.len() {
            self.events.clear();
            self.taken = 0;
        }
        Some(event)
    }

    #[inline]
    pub fn drain(&mut self) -> std::vec::Drain<'_, Event> {
        if self.taken != 0 {
            self.forget_taken();
        }
        self.events.drain(..)
    }

    fn forget_taken(&mut self) {
        self.events.drain(..std::mem::take(&mut self.taken));
    }
}
