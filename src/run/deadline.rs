//! The two things outside a run that can end it early: its time limit, and an interrupt.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// A request to stop, such as Ctrl-C. Its clones are raised together.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<OnceLock<Instant>>);

impl Interrupt {
    /// Raises it, and gives the time since it was first raised.
    pub fn raise(&self) -> Duration {
        self.0.get_or_init(Instant::now).elapsed()
    }

    pub fn is_raised(&self) -> bool {
        self.0.get().is_some()
    }
}

/// When work must end. The default never passes, so that no clock reaches a result unless the user asks for it.
#[derive(Clone, Debug, Default)]
pub struct Deadline {
    pub at: Option<Instant>,
    pub interrupt: Interrupt,
    /// How long work may go on after an interrupt.
    pub grace: Duration,
}

impl Deadline {
    pub fn has_passed(&self) -> bool {
        self.at.is_some_and(|at| Instant::now() >= at)
            || self.interrupt.0.get().is_some_and(|raised| raised.elapsed() >= self.grace)
    }
}
