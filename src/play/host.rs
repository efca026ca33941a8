//! The server of a case: takes each step on the engines, and has it compared, judged and told.

use super::{
    cast::{Cast, Tally},
    eval::Scope,
    expect::LastLine,
    finding::{Findings, Halt},
    laws::{self, Court},
    pair::{Pair, Results},
    print::Printer,
    spectator::{Scene, SharedSpectator},
    stage::Setup,
    watch::Sight,
};
use gas_schema::{Command, Formula, Happening, Micros, Outcome, State};
use std::sync::Arc;

/// TIME-1
pub(super) const END_OF_TIME: Micros = Micros(1 << 62);

/// Enough for a `sync` over a bad link, however few steps are allowed.
const SPARE_CHORES: u64 = 5000;

/// The instant `length` after `time`, on a clock that stops.
pub(super) fn later(time: Micros, length: Micros) -> Micros {
    Micros(time.0.saturating_add(length.0)).min(END_OF_TIME)
}

#[derive(Clone)]
pub(super) struct Host {
    pub setup: Arc<Setup>,
    pub pair: Pair,
    pub seed: u64,
    pub now: Micros,
    pub steps: u64,
    pub cast: Cast,
    pub findings: Findings,
    pub last: LastLine,
    pub printer: Option<Printer>,
    pub spectator: Option<SharedSpectator>,
    /// The formula of the `until` being played, for as long as it is false.
    pub goal: Option<Formula>,
    pub court: Court,
    /// What is left of the work that a search allows the case.
    pub allowance: u64,
    tally: Tally,
    chores: u64,
}

/// Is shown each step that was taken, with the state after it on hand.
pub(super) type Witness<'a> = &'a mut dyn FnMut(&Host, &Outcome);

impl Host {
    pub fn new(setup: Arc<Setup>, pair: Pair, seed: u64) -> Self {
        Self {
            printer: setup.options.trace.then(Printer::default),
            spectator: None,
            setup,
            pair,
            seed,
            now: Micros(0),
            steps: 0,
            allowance: u64::MAX,
            chores: 0,
            cast: Cast::default(),
            findings: Findings::default(),
            last: LastLine::default(),
            goal: None,
            court: Court::default(),
            tally: Tally::default(),
        }
    }

    /// What a formula about the server reads.
    pub fn scope(&self) -> Scope<'_> {
        Scope::new(&self.setup.book, &self.cast, &self.tally, self.pair.state())
    }

    /// Counts what a network does beside the server's steps, so that it cannot go on for ever either.
    pub fn toil(&mut self, chores: u64) -> Result<(), Halt> {
        self.chores = self.chores.saturating_add(chores);
        if self.chores > self.setup.options.max_steps.saturating_add(SPARE_CHORES) {
            Err(Halt::StepLimit)
        } else {
            Ok(())
        }
    }

    pub fn run(&mut self, command: &Command, witness: Witness<'_>) -> Result<(), Halt> {
        self.prepare();
        let asked = match (&self.pair.core, command) {
            (Some(core), Command::Request(request)) if self.setup.premises.is_some() => core.can_activate(request),
            _ => None,
        };
        let results = self.pair.run(command);
        let refusal = results.first.refusal;
        if let (Command::Spawn { actor, .. }, None) = (command, refusal) {
            self.cast.spawn(actor);
        }
        self.court.note(command, &self.cast);
        self.conclude(Some(command), results, 1, witness)?;
        Ok(asked.map_or(Ok(()), |asked| laws::asking(asked, refusal))?)
    }

    /// Fires the first timer due by then, and says whether there was one. With none, the clock moves there.
    pub fn fire(&mut self, until: Micros, witness: Witness<'_>) -> Result<bool, Halt> {
        self.prepare();
        let results = self.pair.fire(until, &self.setup.book, &self.cast)?;
        self.now = match results.as_ref().map(|results| results.first.trace.first().map(|entry| &entry.happening)) {
            Some(Some(Happening::Timer { time, .. })) => *time,
            Some(_) => self.now,
            None => until,
        };
        self.pair.clock_moved(self.now);
        let Some(results) = results else { return Ok(false) };
        self.conclude(None, results, 1, witness)?;
        Ok(true)
    }

    /// Comes before any step.
    pub fn prepare(&self) {
        if self.setup.looks_back {
            self.pair.state();
        }
    }

    /// Comes after any step. Its trace is printed at `depth`.
    pub fn conclude(
        &mut self,
        command: Option<&Command>,
        results: Results,
        depth: usize,
        witness: Witness<'_>,
    ) -> Result<(), Halt> {
        let before = self.pair.retire_state();
        if let Some(printer) = &mut self.printer {
            printer.outcome(&self.setup.book, &self.cast, depth, &results.first);
        }
        self.show(|| {
            let shot = self.shot(self.now, &results.first.trace, self.pair.state())?;
            Some(Scene::Step { shot, refusal: results.first.refusal, findings: self.findings.list.len() })
        });
        self.pair.compare(&results, &self.setup.book, &self.cast)?;
        let outcome = results.first;
        outcome.trace.iter().for_each(|entry| self.tally.note(entry));
        self.judge(command, &outcome, before.as_ref())?;
        if self.goal.as_ref().is_some_and(|goal| self.scope().holds(goal)) {
            self.goal = None;
        }
        witness(self, &outcome);
        let effects: usize = before.iter().flat_map(|state| &state.actors).map(|actor| actor.effects.len()).sum();
        self.allowance = self.allowance.saturating_sub((effects + outcome.trace.len()) as u64);
        self.last.push(outcome);
        if self.setup.options.stop_at_failure && self.findings.list.iter().any(|finding| finding.fails_run()) {
            return Err(Halt::Failed);
        }
        self.steps += 1;
        if self.allowance == 0 {
            return Err(Halt::Spent);
        }
        if self.steps > self.setup.options.max_steps { Err(Halt::StepLimit) } else { Ok(()) }
    }

    fn judge(&mut self, command: Option<&Command>, outcome: &Outcome, before: Option<&State>) -> Result<(), Halt> {
        let Self { setup, pair, cast, tally, findings, court, .. } = self;
        let (book, pair) = (&setup.book, &*pair);
        if let (Some(premises), Some(before)) = (&setup.premises, before) {
            let after = pair.state();
            laws::after_step(&laws::Case { book, cast, premises, court }, command, outcome, [before, after])?;
        }
        setup.watch.judge(&Sight { book, cast, command, outcome, state: &|| pair.state() }, findings);
        if !setup.invariants.is_empty() || !setup.options.invariants.is_empty() {
            let scope = Scope { before, ..Scope::new(book, cast, tally, pair.state()) };
            setup.invariants.iter().for_each(|invariant| invariant.judge(&scope, findings));
            setup.options.invariants.iter().for_each(|invariant| invariant.judge(&scope, findings));
        }
        Ok(())
    }
}
