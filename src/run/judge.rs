//! Tries the laws, lints and invariants after each step of the server, and keeps what they find.

use super::host::Host;
use crate::flaws::{Evaluator, EventCounts, Fault, Findings, LintedStep};
use crate::laws::{self, LawContext, LawHistory};
use gas_schema::{Command, Outcome, State};

/// What has been found so far, and what judging remembers of earlier steps.
#[derive(Default)]
pub(super) struct Judge {
    pub findings: Findings,
    history: LawHistory,
    event_counts: EventCounts,
}

impl Host {
    /// Computes formulas about the server.
    pub fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(&self.setup.rules, &self.names, &self.judge.event_counts, self.engines.state())
    }

    /// The case as the laws see it, unless they are off.
    pub fn law_context(&self) -> Option<LawContext<'_>> {
        let (rules, law_inputs) = (&self.setup.rules, self.setup.law_inputs.as_ref()?);
        Some(LawContext { rules, names: &self.names, law_inputs, history: &self.judge.history })
    }

    pub fn judge_step(
        &mut self,
        command: Option<&Command>,
        outcome: &Outcome,
        before: Option<&State>,
    ) -> Result<(), Fault> {
        command.into_iter().for_each(|command| self.judge.history.note(command, &self.names));
        outcome.trace.iter().for_each(|entry| self.judge.event_counts.note(entry));
        if let (Some(case), Some(before)) = (self.law_context(), before) {
            laws::after_step(&case, command, outcome, [before, self.engines.state()])?;
        }
        let Self { setup, engines, names, judge: Judge { findings, event_counts, .. }, .. } = self;
        let (rules, engines) = (&setup.rules, &*engines);
        setup.lints.judge(&LintedStep { rules, names, command, outcome, state: &|| engines.state() }, findings);
        if !setup.invariants.is_empty() || !setup.options.invariants.is_empty() {
            let scope = Evaluator { before, ..Evaluator::new(rules, names, event_counts, engines.state()) };
            setup.invariants.iter().for_each(|invariant| invariant.judge(&scope, findings));
            setup.options.invariants.iter().for_each(|invariant| invariant.judge(&scope, findings));
        }
        Ok(())
    }
}
