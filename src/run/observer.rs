//! Lets a tool watch each step of a case, on the server and on every client.

use super::{host::Host, print::Printer};
use crate::wording::Wording;
use gas_schema::{Entry, Micros, Name, Refusal, Request, State};
use std::sync::{Arc, Mutex};

/// Watches a case that is played with [`Options::trace`](super::Options::trace).
pub(crate) trait Observer: Send {
    fn see(&mut self, observation: &Observation<'_>);

    /// Whether the observer wants further observations.
    fn is_watching(&self) -> bool;
}

pub(crate) type SharedObserver = Arc<Mutex<dyn Observer>>;

/// The trace printer and the observer that receive the steps of a case.
pub(super) struct Output {
    pub printer: Option<Printer>,
    pub observer: Option<SharedObserver>,
}

impl Output {
    pub fn new(trace: bool) -> Self {
        Self { printer: trace.then(Printer::default), observer: None }
    }
}

pub(crate) enum Observation<'a> {
    /// The server took a step. `findings` counts those raised before it.
    Step { view: StepView<'a>, refusal: Option<Refusal>, findings: usize },
    /// A client's view may have changed. `answered` is the last key that it has an answer to.
    View { view: StepView<'a>, client: u32, name: &'a Name, title: String, answered: u32 },
    /// A client has made a request, whose prediction is its next view.
    Sent { client: u32, key: u32, request: &'a Request<Name> },
    /// The server's next step runs this request.
    Serving { client: u32, key: u32 },
}

/// What happened, and the state after it.
pub(crate) struct StepView<'a> {
    /// By the server's clock.
    pub time: Micros,
    pub entries: &'a [Entry],
    pub state: &'a State,
    wording: Wording<'a>,
}

impl StepView<'_> {
    /// An entry as a trace prints it, with no time if it is a timer.
    pub fn words(&self, entry: &Entry) -> String {
        self.wording.timeless(entry)
    }
}

impl Host {
    pub(crate) fn is_watched(&self) -> bool {
        self.output.observer.as_ref().is_some_and(|observer| observer.lock().is_ok_and(|it| it.is_watching()))
    }

    /// `observation` is made only if someone watches.
    pub(crate) fn show<'a>(&self, observation: impl FnOnce() -> Option<Observation<'a>>) {
        // The observation is built before the lock is taken, so that an engine's panic cannot poison the lock.
        if self.is_watched()
            && let Some(observation) = observation()
            && let Some(Ok(mut observer)) = self.output.observer.as_ref().map(|observer| observer.lock())
        {
            observer.see(&observation);
        }
    }

    pub(crate) fn step_view<'a>(
        &'a self,
        time: Micros,
        entries: &'a [Entry],
        state: &'a State,
    ) -> Option<StepView<'a>> {
        Some(StepView {
            time,
            entries,
            state,
            wording: self.output.printer.as_ref()?.wording(&self.setup.rules, &self.names),
        })
    }
}
