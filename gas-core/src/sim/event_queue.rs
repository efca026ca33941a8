//! The queue of events that the host has yet to take.

use crate::event::Event;
use crate::state::clone_by_field;

/// This replaces `VecDeque`, which copies each event as it is pushed and so slows a cheap step.
#[derive(Default)]
pub(crate) struct EventQueue {
    events: Vec<Event>,
    /// How many events at the front have been taken.
    taken: usize,
}

clone_by_field!(EventQueue: events, taken);

impl EventQueue {
    #[inline(always)]
    pub fn push_with(&mut self, event: impl FnOnce() -> Event) {
        // The loop proves to the compiler that there is room, so `push` builds the event in place.
        while self.events.len() == self.events.capacity() {
            self.make_room();
        }
        self.events.push(event());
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
