//! Plays a case one line at a time.

use super::law_schedule::LawSchedule;
use super::{
    PlayError, Playthrough, Unmet, error::EarlyEnd, expect::judge, host::Host, network::Network,
    observer::SharedObserver, prepared::CaseSetup, refusals::UncheckedRefusals,
};
use crate::compare::Comparison;
use crate::engines::later;
use crate::flaws::suspects::{self, ExaminedRules};
use crate::flaws::{Evaluator, Fault, Finding};
use crate::panics::guarded;
use crate::wording::Number;
use gas_schema::{AttributeName, Command, Expectation, Formula, Line, Micros, Name, Outcome, Refusal, State, Step};
use std::sync::Arc;

#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LineRecord {
    /// Why its command was refused, or its request was not sent.
    pub refusal: Option<Refusal>,
    /// How it failed, if it is an `expect` or a `sync`.
    pub unmet: Option<Unmet>,
    pub measured: Option<f32>,
    pub explained: Option<String>,
}

/// One case being played. [`PreparedRules::player`](super::PreparedRules::player) makes one.
pub struct Player {
    pub(crate) host: Host,
    pub(super) network: Network,
    laws: LawSchedule,
    record: LineRecord,
    unchecked_refusals: UncheckedRefusals,
    result: Playthrough,
    lines: usize,
    over: bool,
    error: Option<PlayError>,
}

static NO_STATE: State =
    State { now: Micros(0), experience: None, features: Vec::new(), globals: Vec::new(), actors: Vec::new() };

impl Player {
    pub(crate) fn new(setup: Arc<CaseSetup>, engines: Comparison, seed: u64) -> Self {
        Self {
            host: Host::new(setup, engines),
            network: Network::new(seed),
            laws: LawSchedule::new(seed),
            record: LineRecord::default(),
            unchecked_refusals: UncheckedRefusals::default(),
            result: Playthrough::default(),
            lines: 0,
            over: false,
            error: None,
        }
    }

    pub(crate) fn set_observer(&mut self, observer: SharedObserver) {
        self.host.output.observer = Some(observer);
    }

    /// Replaces [`Options::max_work`](super::Options::max_work) for this case.
    pub(crate) fn allow_work(&mut self, work: u64) {
        self.host.limits.allow(work);
    }

    /// Plays one line, unless the case is over.
    pub fn step(&mut self, step: &Step) -> &LineRecord {
        self.record = LineRecord::default();
        if self.over {
            return &self.record;
        }
        let (line, known) = (self.lines, self.host.judge.findings.list.len());
        self.lines += 1;
        self.host.judge.findings.line = line;
        if let Some(printer) = &mut self.host.output.printer {
            printer.begin(step);
        }
        self.attempt(|player| player.play(step));
        if let Some(printer) = &mut self.host.output.printer {
            printer.end(step, &self.record, &self.host.judge.findings.list[known..]);
        }
        self.result.unmet.extend(self.record.unmet.clone());
        self.result.explained.extend(self.record.explained.clone().map(|text| (line, text)));
        self.over |= self.host.setup.options.stop_at_failure && self.record.unmet.is_some();
        &self.record
    }

    /// If `next` is `expect no` of a suspect, judges the `earlier` lines by its principle, on copies of the world.
    pub(crate) fn judge_suspects(&mut self, seed: u64, earlier: &[Line], next: &Step) {
        let Step::Expect(_, Expectation::No(kind)) = *next else { return };
        if self.over || !suspects::is_suspect(kind) {
            return;
        }
        self.host.judge.findings.line = earlier.len();
        self.attempt(|player| {
            let unplayable = |reason: &str| EarlyEnd::Unplayable(format!("`{kind}` cannot be judged: {reason}"));
            if earlier.iter().any(|line| matches!(line.step, Step::Until(..) | Step::Sync)) {
                return Err(unplayable("write `wait` in place of `until` and `sync`"));
            }
            let rules = ExaminedRules::new(&player.host.setup.rules, &gas_schema::vocabulary(earlier))
                .map_err(|_| unplayable("the rules are refused"))?;
            let steps: Vec<_> = earlier.iter().map(|line| line.step.clone()).collect();
            for (line, fault) in
                suspects::raised_by(&rules, seed, &steps, kind).ok_or_else(|| unplayable("the scenario is too long"))?
            {
                player.host.judge.findings.line = line;
                player.host.judge.findings.add(fault);
            }
            Ok(())
        });
    }

    /// Tries the laws that hold at the end of a case, and gives the result.
    pub fn finish(mut self) -> Result<Playthrough, PlayError> {
        if !self.over {
            self.attempt(|Self { host, laws, .. }| {
                host.engines.compare_at_end(&host.setup.rules, &host.names)?;
                Ok(laws.at_end(host)?)
            });
        }
        match self.error {
            Some(error) => Err(error),
            None => Ok(Playthrough {
                findings: self.host.judge.findings.list,
                steps: self.host.limits.steps(),
                work: self.host.limits.work(),
                trace: self.host.output.printer.map(|printer| printer.finish()).unwrap_or_default(),
                net: self.network.counts,
                ..self.result
            }),
        }
    }

    /// Whether later lines are ignored: after a divergence, a panic, a desync or a [`PlayError`].
    pub fn is_over(&self) -> bool {
        self.over
    }

    /// The server's state. It is empty if a panic left none to take.
    pub fn state(&self) -> &State {
        guarded(|| self.host.engines.state()).unwrap_or(&NO_STATE)
    }

    /// What a client sees, unless it has left or never joined.
    pub fn view(&self, client: &Name) -> Option<&State> {
        self.network.client(client).map(|client| client.view())
    }

    /// The server's steps in the last line that was no `expect`, up to 4,096 of them.
    pub fn outcomes(&self) -> &[Outcome] {
        &self.host.last.outcomes
    }

    /// The distinct findings so far, in the order raised.
    pub fn findings(&self) -> &[Finding] {
        &self.host.judge.findings.list
    }

    /// What `measure` would record for the formula now.
    pub fn value(&self, formula: &Formula) -> f32 {
        guarded(|| self.host.evaluator().value(formula)).unwrap_or(0.0)
    }

    pub(crate) fn evaluator(&self) -> Evaluator<'_> {
        self.host.evaluator()
    }

    pub(crate) fn names(&self) -> &crate::index::ActorNames {
        &self.host.names
    }

    fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<(), EarlyEnd>) {
        let Err(halt) = guarded(|| work(self)).unwrap_or_else(|panic| Err(Fault::from(panic).into())) else { return };
        let (findings, setup) = (&mut self.host.judge.findings, &self.host.setup);
        let line = findings.line;
        self.over = true;
        match halt {
            EarlyEnd::Fault(fault) => findings.add(fault),
            EarlyEnd::Failed => {}
            EarlyEnd::Spent => self.result.is_cut_short = true,
            EarlyEnd::StepLimit => {
                let (limit, findings) = (setup.options.max_steps, findings.list.clone());
                self.error = Some(PlayError::StepLimit { line, limit, findings });
            }
            EarlyEnd::Unplayable(reason) => self.error = Some(PlayError::Unplayable { line, reason }),
        }
    }

    fn play(&mut self, step: &Step) -> Result<(), EarlyEnd> {
        if let Step::Expect(client, expectation) = step {
            return self.expect(step, client.as_ref(), expectation);
        }
        self.host.last.clear();
        self.laws.before_line(&self.host, step, self.network.is_empty());
        let Self { host, network, record, .. } = self;
        match step {
            Step::Command(command) => self.command(command, 1)?,
            Step::Repeated(command, times) => self.command(command, *times)?,
            Step::Wait(length) => self.wait(*length, None)?,
            Step::Until(goal, most) if !host.evaluator().holds(goal) => self.wait(*most, Some(goal))?,
            Step::Client(name, owns, link) => network.join(host, name, owns, *link)?,
            Step::Relevant(name, actors) => network.set_relevant(host, name, actors.as_deref())?,
            Step::Leave(name) => network.leave(host, name)?,
            Step::Request(client, request, label) => {
                record.refusal = network.request(host, client, request, label.as_ref())?;
            }
            Step::Sync => {
                let behind = network.sync(host)?;
                self.fail(step, behind);
            }
            Step::Measure(name, formula) => {
                let value = host.evaluator().value(formula);
                record.measured = Some(value);
                self.result.measures.push((name.clone(), value));
            }
            Step::Explain(actor, attribute) => self.record.explained = Some(self.explain(actor, attribute)),
            Step::Until(..) | Step::Expect(..) => {}
        }
        self.unchecked_refusals.note(
            self.host.judge.findings.line,
            step,
            self.record.refusal,
            &self.host.last.outcomes,
        );
        self.network.after_line(&mut self.host)?;
        Ok(self.laws.after_line(&mut self.host)?)
    }

    fn command(&mut self, command: &Command, times: u32) -> Result<(), EarlyEnd> {
        let Self { host, network, record, .. } = self;
        if let Command::Apply { label: Some(label), .. } | Command::ApplySpec { label: Some(label), .. } = command {
            host.engines.forget_effect_label(label);
        }
        (0..times).try_for_each(|_| {
            host.run(command, &mut |host, outcome| {
                record.refusal = outcome.refusal;
                network.see_command(host, command, outcome);
            })
        })
    }

    fn wait(&mut self, length: Micros, goal: Option<&Formula>) -> Result<(), EarlyEnd> {
        let Self { host, network, .. } = self;
        let until = later(host.now(), length);
        host.set_goal(goal);
        if network.is_empty() {
            while !host.has_reached_goal() && host.fire(until, &mut |_, _| {})? {}
        } else {
            network.advance(host, until, |host, _| host.has_reached_goal())?;
        }
        if goal.is_some_and(|goal| !host.has_reached_goal() && !host.evaluator().holds(goal)) {
            self.result.measures_before_timeout.get_or_insert(self.result.measures.len());
        }
        host.set_goal(None);
        Ok(())
    }

    fn expect(&mut self, step: &Step, client: Option<&Name>, expectation: &Expectation) -> Result<(), EarlyEnd> {
        let Host { setup, names, last, .. } = &self.host;
        let scope: Evaluator<'_> = match client {
            Some(name) => self.network.present(name)?.scope(&setup.rules, names),
            None => self.host.evaluator(),
        };
        let actual = judge(expectation, &scope, last, self.findings());
        if let Expectation::Refused(_) = expectation {
            self.unchecked_refusals.see_last();
        }
        self.fail(step, actual);
        Ok(())
    }

    fn fail(&mut self, step: &Step, actual: Vec<String>) {
        if !actual.is_empty() {
            // Earlier refusals are not listed for `sync` or `expect no`, whose failures state their own cause.
            let has_cause = matches!(step, Step::Sync | Step::Expect(_, Expectation::No(_)));
            let refused = if has_cause { Vec::new() } else { self.unchecked_refusals.latest() };
            let line = self.host.judge.findings.line;
            self.record.unmet = Some(Unmet { line, expected: step.to_string(), actual, refused });
        }
    }

    /// Explains an attribute's value. Only gas-core can derive it, so the oracle gives just the value and base.
    fn explain(&self, actor: &Name, attribute: &AttributeName) -> String {
        let told = self.host.engines.lead().explain(actor, attribute);
        told.unwrap_or_else(|| match self.host.evaluator().attribute(actor, attribute) {
            Some(it) => format!("{actor}.{attribute} = {}, from a base of {}", Number(it.current), Number(it.base)),
            None => format!("{actor} has no {attribute}, which reads as 0"),
        })
    }
}
