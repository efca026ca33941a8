//! Tries the laws, lints and invariants after each step of the server, and keeps what they find.

use super::{host::Host, prepared::CaseSetup};
use crate::flaws::{Evaluator, EventCounts, Fault, Findings, HeldSince, InvariantInputs, LintedStep};
use crate::index::{live_actors, live_among};
use crate::laws::{self, LawContext, LawHistory};
use gas_schema::{ActorNumber, ActorState, Command, Micros, Outcome};

/// What has been found so far, and what judging remembers of earlier steps.
#[derive(Default)]
pub(super) struct Judge {
    pub findings: Findings,
    history: LawHistory,
    event_counts: EventCounts,
    held_since: HeldSince,
    /// The actors that the last step touched.
    last_touched: Vec<ActorNumber>,
}

impl Judge {
    pub fn new(setup: &CaseSetup) -> Self {
        let held_since = HeldSince::new(setup.invariants.iter().flat_map(|invariant| &invariant.held_queries));
        Self { findings: Findings::allowing(&setup.rules.check.allow_one), held_since, ..Self::default() }
    }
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

    pub fn judge_step(&mut self, command: Option<&Command>, outcome: &Outcome) -> Result<(), Fault> {
        if let (Some(command), Some(_)) = (command, &self.setup.law_inputs) {
            self.judge.history.note(command, &self.names);
        }
        outcome.trace.iter().for_each(|entry| self.judge.event_counts.note(entry));
        if let Some(case) = self.law_context() {
            laws::after_step(&case, command, outcome, self.engines.observed())?;
        }
        let Self { setup, engines, names, judge, .. } = self;
        let (rules, engines) = (&setup.rules, &*engines);
        setup.lints.judge(
            &LintedStep { rules, names, command, outcome, observed: &|| engines.observed() },
            &mut judge.findings,
        );
        if !setup.invariants.is_empty() || !setup.options.invariants.is_empty() {
            self.judge_invariants();
        }
        Ok(())
    }

    /// Tries the invariants that read the time, as the clock comes to `until` or to the first timer before it.
    ///
    /// A stun that is too long would otherwise pass, since the first step after it began is the one that ends it.
    pub fn judge_passing_time(&mut self, until: Micros) {
        let Self { setup, engines, names, judge: Judge { findings, event_counts, held_since, .. }, .. } = self;
        for invariant in setup.invariants.iter().filter(|invariant| invariant.inputs == InvariantInputs::Time) {
            let (now, state) = (engines.next_timer().map_or(until, |due| due.min(until)), engines.state());
            let scope = Evaluator::new(&setup.rules, names, event_counts, state);
            let scope = Evaluator { now, held_since: Some(held_since), before: Some(state), ..scope };
            for actor in live_actors(state).filter(|_| now > state.now) {
                invariant.judge(&Evaluator { owner: Some(actor.number), ..scope }, actor, findings);
            }
        }
    }

    /// Tries the invariants on the actors for which their answer can have changed.
    fn judge_invariants(&mut self) {
        let Self {
            setup, engines, names, judge: Judge { findings, event_counts, held_since, last_touched, .. }, ..
        } = self;
        let observed = engines.observed();
        // The actors of the step before are tried again, because `before` now reads another state of them.
        last_touched.extend(&observed.touched);
        last_touched.sort_unstable();
        last_touched.dedup();
        observed.touched_actors().for_each(|actor| held_since.note(actor, observed.state.now));
        let scope = Evaluator {
            held_since: Some(held_since),
            ..Evaluator::new(&setup.rules, names, event_counts, &observed.state)
        };
        let scope_of = |actor: &ActorState| Evaluator {
            before: Some(observed.earlier_state_of(actor.number)),
            owner: Some(actor.number),
            ..scope
        };
        let live = |numbers| live_among(&observed.state, numbers);
        for invariant in &setup.invariants {
            let mut judge = |actor| invariant.judge(&scope_of(actor), actor, findings);
            match invariant.inputs {
                InvariantInputs::Actor => live(&observed.touched).for_each(&mut judge),
                InvariantInputs::EarlierState => live(last_touched).for_each(&mut judge),
                InvariantInputs::Clock | InvariantInputs::Time => live_actors(&observed.state).for_each(&mut judge),
            }
        }
        for invariant in &setup.options.invariants {
            live(last_touched).for_each(|actor| invariant.judge(&scope_of(actor), actor, findings));
        }
        last_touched.clone_from(&observed.touched);
    }
}
