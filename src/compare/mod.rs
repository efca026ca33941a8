//! Runs the same steps on several engines, and finds where their results differ.

mod difference;
mod equality;
mod observed;

pub(crate) use difference::DifferenceWriter;
pub(crate) use equality::{same_outcome, same_state};
pub(crate) use observed::Observed;

use crate::engines::{DueRequest, Engine, MessageServer, ServerModel};
use crate::flaws::Fault;
use crate::index::{ActorNames, RuleIndex};
use gas_schema::{Command, FindingKind, Happening, Micros, Name, Outcome, RequestKey, State};
use observed::LazyState;

/// Engines that take the same steps.
///
/// The first that traces *leads*: its steps are the ones printed and judged, and each other engine is compared with it.
/// One that traces is compared after every step. One that does not is advanced only when its state is needed.
pub(crate) struct Comparison {
    lead: Box<dyn Engine>,
    traced: Vec<Box<dyn Engine>>,
    untraced: Vec<Box<dyn Engine>>,
    now: Micros,
    state: LazyState,
    pub scrutiny: Scrutiny,
}

/// What is compared after each step.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scrutiny {
    OutcomesAndStates,
    /// The states are compared only at the end of the case.
    Outcomes,
}

/// What one step gave on each engine that traces.
pub(crate) struct Outcomes {
    pub lead: Outcome,
    others: Vec<Outcome>,
}

/// What two engines disagree about, which a finding gives as its rule.
#[derive(Clone, Copy)]
pub(crate) enum Disagreement {
    Rules,
    Result,
    Trace,
    State,
    Timers,
}

impl Disagreement {
    pub fn fault(self, detail: String) -> Fault {
        let rule = ["rules", "result", "trace", "state", "timers"][self as usize].into();
        Fault { kind: FindingKind::Divergence, rule, detail }
    }
}

impl Comparison {
    /// Makes the first engine that traces the lead. The subject or one of the references must trace.
    pub fn new(mut subject: Box<dyn Engine>, references: impl IntoIterator<Item = Box<dyn Engine>>) -> Self {
        let (mut traced, mut untraced) = (Vec::new(), Vec::new());
        for mut reference in references {
            if subject.tracing().is_none() {
                std::mem::swap(&mut subject, &mut reference);
            }
            if reference.tracing().is_some() { &mut traced } else { &mut untraced }.push(reference);
        }
        let scrutiny = Scrutiny::OutcomesAndStates;
        Self { lead: subject, traced, untraced, now: Micros(0), state: LazyState::default(), scrutiny }
    }

    pub fn lead(&self) -> &dyn Engine {
        &*self.lead
    }

    pub fn now(&self) -> Micros {
        self.now
    }

    /// The lead's state, which is observed when first asked for.
    pub fn state(&self) -> &State {
        &self.observed().state
    }

    /// The lead's state, with what has changed since it was last asked for.
    pub fn observed(&self) -> &Observed {
        self.state.get(&*self.lead, self.now)
    }

    /// Notes which actors a step has changed, and gives its work: its entries, and the effects on its first actor.
    pub fn note_step(&mut self, command: Option<&Command>, outcome: &Outcome, names: &ActorNames) -> u64 {
        let effects = outcome.trace.first().map_or(0, |first| self.state.known_effects(first.actor));
        self.state.touch_step(command, outcome, names);
        // A comparison must also see a change that the trace does not account for.
        if !self.traced.is_empty() && self.scrutiny == Scrutiny::OutcomesAndStates {
            self.state.touch_every_actor();
        }
        (effects + outcome.trace.len()) as u64
    }

    pub fn engines(&mut self) -> impl Iterator<Item = &mut Box<dyn Engine>> {
        [&mut self.lead].into_iter().chain(&mut self.traced).chain(&mut self.untraced)
    }

    /// The engines that do not trace, advanced to the present.
    pub fn untraced(&mut self) -> &mut [Box<dyn Engine>] {
        // An `until` can stop between two timers of one instant, where an engine that takes whole waits cannot follow.
        if !self.untraced.is_empty() && self.next_timer().is_some_and(|due| due <= self.now) {
            self.untraced.clear();
        }
        self.untraced.iter_mut().for_each(|engine| engine.advance_to(self.now));
        &mut self.untraced
    }

    pub fn server(&mut self) -> Option<&mut dyn MessageServer> {
        self.lead.server()
    }

    /// The other engines as message servers. They get the lead's messages, and their updates are discarded.
    pub fn other_servers(&mut self) -> impl Iterator<Item = &mut dyn MessageServer> {
        self.traced.iter_mut().chain(&mut self.untraced).filter_map(|engine| engine.server())
    }

    pub fn server_model(&mut self) -> Option<&mut dyn ServerModel> {
        self.traced.iter_mut().find_map(|engine| engine.server_model())
    }

    pub fn forget_effect_label(&mut self, label: &Name) {
        self.engines().for_each(|engine| engine.forget_effect_label(label));
    }

    pub fn next_timer(&mut self) -> Option<Micros> {
        self.lead.tracing()?.next_timer()
    }

    pub fn run(&mut self, command: &Command) -> Outcomes {
        self.untraced().iter_mut().for_each(|engine| drop(engine.run(command)));
        Outcomes { lead: self.lead.run(command), others: self.traced.iter_mut().map(|it| it.run(command)).collect() }
    }

    /// Runs a client's request. If the lead runs another or none, the error holds the key of what it ran.
    pub fn serve(&mut self, due: &DueRequest<'_>) -> Result<Outcomes, Option<RequestKey>> {
        let (key, lead) = self.server().and_then(|server| server.serve_next()).ok_or(None)?;
        let serve = |engine: &mut Box<dyn Engine>| match engine.server_model() {
            Some(model) => model.serve(due),
            None => engine.server().and_then(|server| server.serve_next()).unzip().1.unwrap_or_default(),
        };
        let others = self.traced.iter_mut().map(serve).collect();
        self.state.touch([due.request.actor]);
        if key == due.key { Ok(Outcomes { lead, others }) } else { Err(Some(key)) }
    }

    /// Fires the first timer due by `until`, or with none moves the clock there.
    pub fn fire(&mut self, until: Micros, rules: &RuleIndex, names: &ActorNames) -> Result<Option<Outcomes>, Fault> {
        let fire = |engine: &mut Box<dyn Engine>| engine.tracing()?.fire_timer(until);
        let (lead, mut others) = (fire(&mut self.lead), Vec::new());
        for engine in &mut self.traced {
            let other = fire(engine);
            if other.is_some() != lead.is_some() {
                let differences = DifferenceWriter { rules, names, sides: [self.lead.name(), engine.name()] };
                return Err(Disagreement::Timers.fault(differences.outcomes(lead.as_ref(), other.as_ref())));
            }
            others.extend(other);
        }
        self.now = match lead.as_ref().map(|outcome| outcome.trace.first().map(|entry| &entry.happening)) {
            Some(Some(Happening::Timer { time, .. })) => *time,
            Some(_) => self.now,
            None => until,
        };
        self.state.set_clock(self.now);
        Ok(lead.map(|lead| Outcomes { lead, others }))
    }

    /// Compares the outcomes of one step, and the states after it, on the engines that trace.
    pub fn compare_step(&self, outcomes: &Outcomes, rules: &RuleIndex, names: &ActorNames) -> Result<(), Fault> {
        for (engine, other) in self.traced.iter().zip(&outcomes.others) {
            let lead = &outcomes.lead;
            if !same_outcome(lead, other) {
                let differences = DifferenceWriter { rules, names, sides: [self.lead.name(), engine.name()] };
                let what = if lead.refusal == other.refusal { Disagreement::Trace } else { Disagreement::Result };
                return Err(what.fault(differences.outcomes(Some(lead), Some(other))));
            }
            if self.scrutiny == Scrutiny::OutcomesAndStates {
                self.compare_state(&**engine, rules, names).map_err(|detail| Disagreement::State.fault(detail))?;
            }
        }
        Ok(())
    }

    /// Compares the states of the engines that trace, unless the last step already has.
    pub fn compare_at_end(&mut self, rules: &RuleIndex, names: &ActorNames) -> Result<(), Fault> {
        if self.scrutiny == Scrutiny::OutcomesAndStates {
            return Ok(());
        }
        self.state.touch_every_actor();
        let compared = self.traced.iter().try_for_each(|engine| self.compare_state(&**engine, rules, names));
        compared.map_err(|detail| Disagreement::State.fault(detail))
    }

    /// Compares the states of the engines that do not trace. The error says how one differs.
    pub fn compare_untraced(&mut self, rules: &RuleIndex, names: &ActorNames) -> Result<(), String> {
        self.untraced();
        self.untraced.iter().try_for_each(|engine| self.compare_state(&**engine, rules, names))
    }

    fn compare_state(&self, engine: &dyn Engine, rules: &RuleIndex, names: &ActorNames) -> Result<(), String> {
        let differences = DifferenceWriter { rules, names, sides: [self.lead.name(), engine.name()] };
        differences.require_same(self.state(), &engine.observe())
    }
}
