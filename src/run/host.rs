//! The server of a case: takes each step on the engines, and has it compared, judged, printed and counted.

use super::error::EarlyEnd;
use super::expect::LastLine;
use super::judge::Judge;
use super::limits::WorkLimits;
use super::observer::{Observation, Output};
use super::prepared::CaseSetup;
use crate::compare::{Comparison, Outcomes};
use crate::flaws::HostScope;
use crate::index::ActorNames;
use crate::laws;
use gas_schema::{Command, Formula, Micros, Outcome};
use std::sync::Arc;

pub(crate) struct Host {
    pub(super) setup: Arc<CaseSetup>,
    pub(crate) engines: Comparison,
    pub(super) names: ActorNames,
    pub(super) judge: Judge,
    pub(super) limits: WorkLimits,
    pub(super) output: Output,
    pub(super) last: LastLine,
    /// The formula of the `until` being played, and whether it has come true.
    goal: Option<(Formula, bool)>,
}

/// A callback for each step taken, called while the engines are in the state after it.
pub(super) type StepListener<'a> = &'a mut dyn FnMut(&mut Host, &Outcome);

impl Host {
    pub(super) fn new(setup: Arc<CaseSetup>, engines: Comparison) -> Self {
        let (limits, output) = (WorkLimits::new(&setup.options), Output::new(setup.options.trace));
        let (judge, (names, last)) = (Judge::new(&setup), Default::default());
        Self { setup, engines, names, judge, limits, output, last, goal: None }
    }

    pub(super) fn now(&self) -> Micros {
        self.engines.now()
    }

    pub(super) fn set_goal(&mut self, goal: Option<&Formula>) {
        self.goal = goal.map(|goal| (goal.clone(), false));
    }

    pub(super) fn has_reached_goal(&self) -> bool {
        matches!(self.goal, Some((_, true)))
    }

    pub(super) fn run(&mut self, command: &Command, listener: StepListener<'_>) -> Result<(), EarlyEnd> {
        if self.setup.options.keeps_to_host && !HostScope::of(&self.setup.rules).allows(command, &|| self.evaluator()) {
            return Err(EarlyEnd::Spent);
        }
        self.before_step();
        let asked = match command {
            Command::Request(request) if self.setup.law_inputs.is_some() => self.engines.lead().can_activate(request),
            _ => None,
        };
        let outcomes = self.engines.run(command);
        let refusal = outcomes.lead.refusal;
        if let (Command::Spawn { actor, .. }, None) = (command, refusal) {
            self.names.spawn(actor);
        }
        self.after_step(Some(command), outcomes, 1, listener)?;
        Ok(asked.map_or(Ok(()), |asked| laws::asking(asked, refusal))?)
    }

    /// Fires the first timer due by then, and says whether there was one. With none, the clock moves there.
    pub(super) fn fire(&mut self, until: Micros, listener: StepListener<'_>) -> Result<bool, EarlyEnd> {
        self.before_step();
        self.judge_passing_time(until);
        let Some(outcomes) = self.engines.fire(until, &self.setup.rules, &self.names)? else { return Ok(false) };
        self.after_step(None, outcomes, 1, listener).map(|()| true)
    }

    /// Observes the state now if a law or an invariant will look back at it.
    pub(super) fn before_step(&self) {
        if self.setup.looks_back {
            self.engines.state();
        }
    }

    /// Prints a step's trace at `depth`, and compares, judges and counts the step.
    pub(super) fn after_step(
        &mut self,
        command: Option<&Command>,
        outcomes: Outcomes,
        depth: usize,
        listener: StepListener<'_>,
    ) -> Result<(), EarlyEnd> {
        let work = self.engines.note_step(command, &outcomes.lead, &self.names);
        if let Some(printer) = &mut self.output.printer {
            printer.outcome(&self.setup.rules, &self.names, depth, &outcomes.lead);
        }
        self.show(|| {
            let view = self.step_view(self.now(), &outcomes.lead.trace, self.engines.state())?;
            Some(Observation::Step { view, refusal: outcomes.lead.refusal, findings: self.judge.findings.list.len() })
        });
        self.engines.compare_step(&outcomes, &self.setup.rules, &self.names)?;
        let outcome = outcomes.lead;
        self.judge_step(command, &outcome)?;
        if self.goal.as_ref().is_some_and(|(goal, reached)| !reached && self.evaluator().holds(goal)) {
            self.goal.iter_mut().for_each(|(_, reached)| *reached = true);
        }
        listener(self, &outcome);
        self.last.push(outcome);
        if self.setup.options.stop_at_failure && self.judge.findings.list.iter().any(|finding| finding.fails_run()) {
            return Err(EarlyEnd::Failed);
        }
        self.limits.charge_step(work)
    }
}
