//! Plays many cases on an engine and on the oracle, and shrinks those on which they differ. This is `gas conform`.

use super::case::Case;
use super::compare::HANG;
use super::connection::{ConformError, Connection, InProcess, Patience};
use super::generate_steps::{StepChooser, actors};
use super::report::ConformReport;
use super::shrink::{dialect_hint, replay, shrink};
use super::supported::Supported;
use super::{Declaration, Engine, generate_rules};
use crate::check::{Found, SearchPlan, Shortfall};
use crate::explore::generate::{RuleChoiceBytes, first_bytes};
use crate::explore::search::{DEFAULT_STEPS, Driver};
use crate::explore::shrink::{Reach, Shrunk};
use crate::fuzz::Failure;
use crate::run::Deadline;
use crate::wording::comment;
use arbitrary::Unstructured;
use gas_oracle::Oracle;
use gas_schema::{FindingKind, RuleSet, Scenario};
use std::{cell::RefCell, collections::BTreeMap, ops::ControlFlow, time::Instant};

/// How many cases of one finding are shrunk, since each may end in a different local minimum.
const WITNESSES: usize = 3;
/// The search ends after this many crashes, or at the first hang, since each takes a new start of the engine.
const MOST_CRASHES: u64 = 20;

/// A search for differences between an engine and the oracle.
pub struct Conformance<'a> {
    /// The user's rules. With none, each case has rules of its own.
    pub rules: Option<&'a RuleSet>,
    pub plan: SearchPlan,
    pub fail_fast: bool,
}

/// Rules that are ready for cases.
struct Prepared {
    supported: Supported,
    oracle: Oracle,
    chooser: StepChooser,
}

impl Prepared {
    fn new(rules: &RuleSet, declaration: &Declaration) -> Result<Self, ConformError> {
        let refused = |cause| ConformError(format!("the oracle refuses the rules in this dialect: {cause}"));
        let (oracle, supported) =
            (Oracle::new(&declaration.dialect.express(rules), 0).map_err(refused)?, Supported::of(rules, declaration));
        Ok(Self { chooser: StepChooser::new(&supported), supported, oracle })
    }
}

struct Played {
    steps: u64,
    failure: Option<Shrunk>,
}

fn play(
    bytes: &[u8],
    own: Option<&Prepared>,
    declaration: &Declaration,
    most_steps: usize,
    engine: &mut dyn Connection,
) -> Result<Played, ConformError> {
    let mut bytes = Unstructured::new(bytes);
    let (random, generated) = (&mut RuleChoiceBytes::new(&mut bytes), std::cell::OnceCell::new());
    let Prepared { supported, oracle, chooser } = match own {
        Some(own) => own,
        None => {
            let prepared = Prepared::new(&generate_rules::rules(random, declaration), declaration)?;
            generated.get_or_init(|| prepared)
        }
    };
    let mut case = Case::new(supported, declaration, oracle.clone(), actors(random));
    let mut lines = chooser.play(&mut case, random, most_steps);
    let failure = case.test(engine, Patience::Full)?.map(|finding| {
        lines.truncate((finding.line + 1).max(case.actors().len()));
        Shrunk { scenario: Scenario { rules: RuleSet::clone(&supported.rule_set), seed: 0, lines }, finding }
    });
    Ok(Played { steps: case.lines as u64 + case.timers, failure })
}

fn declaration_of(engine: &mut dyn Connection) -> Result<Declaration, ConformError> {
    let declaration = engine.declaration()?;
    declaration.flaw().map_or(Ok(declaration), |flaw| Err(ConformError(format!("the engine cannot be tested: {flaw}"))))
}

/// The cases that raised one finding.
struct Occurrences {
    first_case: u64,
    count: u64,
    /// The shortest few, shortest first.
    witnesses: Vec<Shrunk>,
}

struct Search<'a> {
    fail_fast: bool,
    cases: u64,
    steps: u64,
    occurrences: BTreeMap<String, Occurrences>,
    error: Option<ConformError>,
    watch: &'a mut dyn FnMut(u64),
}

impl Driver for Search<'_> {
    type Job = u64;
    type Done = (u64, Result<Played, ConformError>);

    fn window(&self, taken: u64) -> u64 {
        taken.clamp(4, 64)
    }

    fn plan(&mut self, case: u64) -> u64 {
        case
    }

    fn take(&mut self, (case, played): Self::Done) -> ControlFlow<()> {
        let Ok(Played { steps, failure }) = played.map_err(|error| self.error = Some(error)) else {
            return ControlFlow::Break(());
        };
        (self.cases, self.steps) = (self.cases + 1, self.steps + steps);
        (self.watch)(self.cases);
        let Some(failure) = failure else { return ControlFlow::Continue(()) };
        let (kind, rule) = (failure.finding.kind, failure.finding.rule.clone());
        let known = self.occurrences.entry(rule.clone()).or_insert(Occurrences {
            first_case: case,
            count: 0,
            witnesses: Vec::new(),
        });
        known.count += 1;
        known.witnesses.insert(known.witnesses.partition_point(|it| it.finding.line <= failure.finding.line), failure);
        known.witnesses.truncate(if kind == FindingKind::Panic { 1 } else { WITNESSES });
        let is_over = self.fail_fast || rule == HANG || kind == FindingKind::Panic && known.count >= MOST_CRASHES;
        if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

impl Conformance<'_> {
    /// Searches, and shrinks each distinct finding. `connect` gives each thread an engine, whose waits end at a
    /// deadline, and `watch` is told how many cases have been played.
    pub fn run<C: Connection>(
        &self,
        connect: impl Fn(Deadline) -> C + Sync,
        watch: &mut dyn FnMut(u64),
    ) -> Result<ConformReport, ConformError> {
        let (plan, mut engine) = (&self.plan, connect(self.plan.last_deadline()));
        let declaration = &declaration_of(&mut engine)?;
        let own = self.rules.map(|rules| Prepared::new(rules, declaration)).transpose()?;
        let left_out: Vec<_> =
            own.iter().flat_map(|it| &it.supported.left_out).map(|(rule, why)| format!("{rule} {why}")).collect();
        if own.as_ref().is_some_and(|own| own.supported.rules.effects.is_empty()) {
            return Err(ConformError(format!(
                "the engine can be tested on no effect of these rules:\n  {}",
                left_out.join("\n  ")
            )));
        }
        let (started, own) = (Instant::now(), own.as_ref());
        let mut search =
            Search { fail_fast: self.fail_fast, cases: 0, steps: 0, occurrences: BTreeMap::new(), error: None, watch };
        // The cases that are queued when the search ends are not worth a wait for an engine that hangs.
        let over = crate::run::Interrupt::default();
        plan.run_until(&mut search, &over, || {
            let (engine, over) = (RefCell::new(connect(plan.deadline())), &over);
            move |case| {
                let bytes = first_bytes(plan.seed, case, 512 + 16 * plan.steps);
                let skipped = Ok(Played { steps: 0, failure: None });
                (
                    case,
                    if over.is_raised() {
                        skipped
                    } else {
                        play(&bytes, own, declaration, plan.steps, &mut *engine.borrow_mut())
                    },
                )
            }
        });
        search.error.map_or(Ok(()), Err)?;
        let (searching, mut findings) = (started.elapsed(), Vec::new());
        for Occurrences { first_case, count, witnesses } in search.occurrences.into_values() {
            let shrunk = witnesses
                .into_iter()
                .map(|long| shrink(long, self.reach(), declaration, &mut engine, &plan.last_deadline()));
            findings.extend(shrunk.map(|shrunk| (shrunk, first_case, count)));
        }
        findings.sort_by_cached_key(|(it, ..)| {
            (it.finding.rule.clone(), it.scenario.length(), it.scenario.to_string().len())
        });
        findings.dedup_by(|later, kept| later.0.finding.same_as(&kept.0.finding));
        findings.sort_by_key(|(it, ..)| it.scenario.length());
        let hints = findings.iter().map(|(shrunk, ..)| dialect_hint(shrunk, declaration, &mut engine)).collect();
        let found = |(shrunk, first_case, cases)| Found::of(shrunk, first_case, cases, self.rules.is_none());
        let mut report =
            ConformReport::new(findings.into_iter().map(found).collect(), hints, (search.cases, search.steps), plan);
        (report.left_out, report.report.searching) = (left_out, searching);
        if search.cases == 0 {
            report.report.shortfall.get_or_insert(Shortfall::NoCase);
        }
        Ok(report)
    }

    fn reach(&self) -> Reach {
        if self.rules.is_some() { Reach::Steps } else { Reach::StepsAndRules }
    }

    /// Plays one scenario as it is. An error has the line that the engine cannot be tested on, if that is the cause.
    pub fn replay(
        &self,
        scenario: &Scenario,
        engine: &mut dyn Connection,
    ) -> Result<ConformReport, (Option<usize>, ConformError)> {
        let declaration = declaration_of(engine).map_err(|error| (None, error))?;
        let replayed = replay(scenario, &declaration, engine, Patience::Full).map_err(|error| (None, error))?;
        if let (None, Some((line, cause))) = (&replayed.finding, replayed.excluded) {
            return Err((Some(line), ConformError(cause.into())));
        }
        let shrunk = replayed.finding.map(|finding| {
            let lines = scenario.lines.iter().take(finding.line + 1).cloned().collect();
            Shrunk { scenario: Scenario { lines, ..scenario.clone() }, finding }
        });
        let hints = shrunk.iter().map(|shrunk| dialect_hint(shrunk, &declaration, engine)).collect();
        let found = shrunk.into_iter().map(|shrunk| Found::of(shrunk, 0, 1, true)).collect();
        Ok(ConformReport::new(found, hints, (1, replayed.steps), &self.plan))
    }
}

/// Plays the case that some bytes mean, and panics with the shrunk scenario if the engine differs on it.
pub fn fuzz<E: Engine>(make: impl Fn() -> E, bytes: &[u8]) {
    let engine = &mut InProcess::new(&make);
    let (kind, rule, text) =
        match declaration_of(engine).and_then(|it| Ok((play(bytes, None, &it, DEFAULT_STEPS, engine)?, it))) {
            Ok((Played { failure: None, .. }, _)) => return,
            Ok((Played { failure: Some(long), .. }, declaration)) => {
                let Shrunk { scenario, finding } =
                    shrink(long, Reach::StepsAndRules, &declaration, engine, &Deadline::default());
                (finding.kind, finding.rule.clone(), format!("{}{scenario}", comment(finding)))
            }
            Err(error) => (FindingKind::Panic, "declaration".into(), comment(error)),
        };
    Failure::new(&kind.to_string(), &rule, move || text.clone()).raise(bytes);
}

/// A libFuzzer target on your [`Engine`]: `gas_harness::fuzz_engine!(MyAdapter::default);`
///
/// The package must depend on `libfuzzer-sys`.
#[macro_export]
macro_rules! fuzz_engine {
    ($make:expr $(,)?) => {
        ::libfuzzer_sys::fuzz_target!(|bytes: &[u8]| $crate::conform::fuzz($make, bytes));
    };
}
