//! Chooses the steps that pass time (`wait`, `until`) or only read the state (`measure`, `explain`).

use super::picker::StepPicker;
use crate::index::timers;
use gas_schema::{Formula, Micros, Operator, Probe, Query, Read, Selector, State, Step, Term, WaitState, Who};

const MILLI: u64 = 1_000;
const SECOND: u64 = 1_000_000;
/// About how many timers an ordinary wait may fire.
const USUAL_TIMERS: u64 = 24;
/// The most timers that a rare long wait may fire, enough to outlast a long cooldown beside a fast tick.
const MOST_TIMERS: u64 = 400;

/// The longest wait that fires about this many timers, if all that is running starts over when it ends.
fn span_of(state: &State, timers: u64) -> u64 {
    let mut per_hour = 0;
    let mut count = |interval: u64| per_hour += 3600 * SECOND / interval.max(MILLI);
    for actor in &state.actors {
        let effects = actor.effects.iter().flat_map(|effect| [effect.period, effect.duration]).flatten();
        effects.for_each(|interval| count(interval.0));
        for wait in actor.running.iter().flat_map(|run| &run.waits) {
            if let WaitState::Time(due) = wait {
                count(due.0.saturating_sub(state.now.0));
            }
        }
        actor.montage.iter().for_each(|(_, end)| count(end.0.saturating_sub(state.now.0)));
    }
    (timers * 3600 * SECOND).checked_div(per_hour).map_or(u64::MAX, |span| (span / MILLI).max(1) * MILLI)
}

impl StepPicker<'_, '_, '_> {
    /// The times from now to each timer, ascending.
    fn delays(&self) -> Vec<u64> {
        let due = self.state.actors.iter().flat_map(timers);
        let mut delays: Vec<u64> = due.map(|due| due.0.saturating_sub(self.state.now.0)).collect();
        delays.sort_unstable();
        delays.dedup();
        delays
    }

    pub fn longest_wait(&self) -> u64 {
        // Each timer costs every client an update.
        let timers = if self.is_host() && self.history.clients.is_empty() { MOST_TIMERS } else { 2 * USUAL_TIMERS };
        span_of(self.state, timers)
    }

    /// A time that the rules may compare with, such as how long a bow must be drawn.
    fn written_time(&mut self) -> Option<u64> {
        let times: Vec<_> = self.chooser.numbers.iter().filter(|seconds| (0.001..=3600.0).contains(*seconds)).collect();
        let millis = (f64::from(**self.random.pick(&times)?) * 1000.0).round() as u64;
        Some(millis * MILLI)
    }

    pub fn wait(&mut self) -> Option<Step> {
        if self.is_uniform() {
            return Some(Step::Wait(Micros(self.random.between(0, 5_000) * MILLI)));
        }
        if !self.history.clients.is_empty() && !self.random.one_in(3) {
            return self.wait_for_messages();
        }
        let delays = self.delays();
        let is_running = self.living().any(|actor| !actor.state.running.is_empty());
        if delays.is_empty() && !is_running && !self.random.one_in(8) {
            return None;
        }
        if self.style.has_long_waits && self.random.one_in(4) {
            return Some(Step::Wait(Micros(self.random.of([30, 60, 120, 600]) * SECOND)));
        }
        let delay = match self.random.below(8) {
            0..4 => delays.first().copied(),
            4 | 5 => self.random.pick(&delays).copied(),
            6 => delays.last().copied(),
            _ => None,
        };
        let delay = delay.or_else(|| (self.is_host() && self.random.one_in(2)).then(|| self.written_time()).flatten());
        let span = match delay {
            Some(delay) => self.around(delay),
            None => self.random.of([1_000, 250, 500, 100, 2_000, 5_000, 16, 30_000]) * MILLI,
        };
        let span = if self.random.one_in(16) { span } else { span.min(span_of(self.state, USUAL_TIMERS)) };
        Some(Step::Wait(Micros(span)))
    }

    pub fn wait_until(&mut self, due: Micros) -> Step {
        let delay = due.0.saturating_sub(self.state.now.0);
        Step::Wait(Micros(if self.random.one_in(3) { self.around(delay) } else { delay }))
    }

    /// Picks a wait that ends just before, at or just after `delay`, or halfway to it.
    pub fn around(&mut self, delay: u64) -> u64 {
        let epsilon = if self.is_host() { MILLI } else { self.random.of([MILLI, 1]) };
        let span = match self.random.below(8) {
            0..4 => delay,
            4 | 5 => delay.saturating_sub(epsilon),
            6 => delay.saturating_add(epsilon),
            _ => delay / 2 / MILLI * MILLI,
        };
        if span == 0 && self.is_host() { delay.max(MILLI) } else { span }
    }

    /// Returns a wait long enough for running timers to end, capped so that it fires few of them.
    pub fn closing_wait(&self) -> Option<Step> {
        let last = *self.delays().last()?;
        Some(Step::Wait(Micros(last.min(span_of(self.state, USUAL_TIMERS)))))
    }

    pub fn until(&mut self) -> Option<Step> {
        let reading = self.reading()?;
        let operator = self.random.of([Operator::Equal, Operator::NotEqual, Operator::Less, Operator::Greater]);
        let condition = Term::Binary(operator, Box::new(reading.0), Box::new(reading.1.into()));
        let most = self.delays().last().copied().unwrap_or(SECOND).min(span_of(self.state, USUAL_TIMERS));
        Some(Step::Until(condition.into(), Micros(self.around(most))))
    }

    pub fn inspect(&mut self) -> Option<Step> {
        if self.random.one_in(2) {
            return Some(Step::Measure(self.history.fresh_label('m'), self.reading()?.0));
        }
        let actor = self.actor()?;
        Some(Step::Explain(actor.name.clone(), self.random.pick(&actor.state.attributes)?.name.clone()))
    }

    /// Something that a scenario can ask about an actor, and a value that it has or will have.
    fn reading(&mut self) -> Option<(Formula, f32)> {
        let actor = self.actor()?;
        let who = Who::Actor(actor.name.clone());
        let (term, value) = match self.random.below(5) {
            0 | 1 => {
                let attribute = self.random.pick(&actor.state.attributes)?;
                let read = Read { who: Some(who), attribute: attribute.name.clone(), base: false, snapshot: false };
                (Term::Read(read), attribute.current)
            }
            2 => {
                let effect = self.random.pick(&actor.state.effects)?;
                (Term::Stacks(who, Selector::Effect(effect.spec.effect.clone())), f32::from(effect.count))
            }
            3 => (Term::Has(who, Query::Tag(self.random.pick(&actor.state.tags)?.tag.clone())), 0.0),
            _ => {
                let ability = self.random.pick(&actor.state.running)?.ability.clone();
                (Term::Probe(Probe::Running(actor.name.clone(), ability)), 0.0)
            }
        };
        Some((term.into(), value))
    }
}
