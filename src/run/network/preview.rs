//! Shows an observer a client's view, including the timers that fire between updates.

use super::client::Client;
use crate::index::{live_actors, timers};
use crate::run::Observation;
use crate::run::host::Host;
use gas_schema::{Entry, Micros, State};

impl Client {
    /// Shows each timer that the view will fire on its way to `clock`, and returns the number of entries shown.
    ///
    /// A client's clock jumps from one update to the next. This stops in between on a copy, so that being watched
    /// changes nothing.
    pub(super) fn show_timers(&self, host: &Host, clock: Micros) -> usize {
        if !host.is_watched() {
            return 0;
        }
        let (mut engine, mut told) = (self.engine.clone(), 0);
        let mut next = next_timer(self.view());
        while let Some(due) = next.filter(|due| *due <= clock && host.is_watched()) {
            engine.advance_to(due);
            let (heard, view) = (engine.take_heard(), engine.view());
            self.show(host, &heard, &view, || format!("{} predicts", self.name));
            told += heard.len();
            next = next_timer(&view);
        }
        told
    }

    pub(super) fn show(&self, host: &Host, heard: &[Entry], view: &State, title: impl FnOnce() -> String) {
        host.show(|| {
            let step = host.step_view(Micros(view.now.0.saturating_sub(self.lead.0)), heard, view)?;
            let answered = (self.requests.count() - self.requests.pending().len()) as u32;
            Some(Observation::View { view: step, client: self.number, name: &self.name, title: title(), answered })
        });
    }
}

fn next_timer(view: &State) -> Option<Micros> {
    live_actors(view).flat_map(timers).filter(|due| *due > view.now).min()
}
