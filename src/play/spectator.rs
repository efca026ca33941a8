//! Lets a tool watch each step of a case, on the server and on every client.

use super::{host::Host, print::Wording};
use gas_schema::{Entry, Micros, Name, Refusal, Request, State};
use std::sync::{Arc, Mutex};

/// Watches a case that is played with [`Options::trace`](super::Options::trace).
pub(crate) trait Spectator: Send {
    fn see(&mut self, scene: &Scene<'_>);

    /// Whether further scenes are of any use to it.
    fn is_watching(&self) -> bool;
}

pub(crate) type SharedSpectator = Arc<Mutex<dyn Spectator>>;

/// What a spectator is shown.
pub(crate) enum Scene<'a> {
    /// The server took a step. `findings` counts those raised before it.
    Step { shot: Shot<'a>, refusal: Option<Refusal>, findings: usize },
    /// A client's view may have changed. `answered` is the last key that it has an answer to.
    View { shot: Shot<'a>, client: u32, name: &'a Name, title: String, answered: u32 },
    /// A client has made a request, whose prediction is its next view.
    Sent { client: u32, key: u32, request: &'a Request<Name> },
    /// The server's next step runs this request.
    Serving { client: u32, key: u32 },
}

/// What happened, and the state after it.
pub(crate) struct Shot<'a> {
    /// By the server's clock.
    pub time: Micros,
    pub entries: &'a [Entry],
    pub state: &'a State,
    wording: Wording<'a>,
}

impl Shot<'_> {
    /// An entry as a trace prints it, with no time if it is a timer.
    pub fn words(&self, entry: &Entry) -> String {
        self.wording.timeless(entry)
    }
}

impl Host {
    pub(super) fn is_watched(&self) -> bool {
        self.spectator.as_ref().is_some_and(|spectator| spectator.lock().is_ok_and(|it| it.is_watching()))
    }

    /// `scene` is made only if someone watches.
    pub(super) fn show<'a>(&self, scene: impl FnOnce() -> Option<Scene<'a>>) {
        // Made before the lock is taken, so that an engine's panic cannot poison it.
        if self.is_watched()
            && let Some(scene) = scene()
            && let Some(Ok(mut spectator)) = self.spectator.as_ref().map(|spectator| spectator.lock())
        {
            spectator.see(&scene);
        }
    }

    pub(super) fn shot<'a>(&'a self, time: Micros, entries: &'a [Entry], state: &'a State) -> Option<Shot<'a>> {
        Some(Shot { time, entries, state, wording: self.printer.as_ref()?.wording(&self.setup.book, &self.cast) })
    }
}
