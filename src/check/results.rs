//! Collects the findings and totals of a search, and shrinks the findings at its end.

use super::shorten::{RulesOrigin, shorten};
use super::{Check, Found, NetSummary, Notice, Progress, Report, Shortfall, Subject, Unreached};
use crate::explore::search::map_in_parallel;
use crate::explore::shrink::Shrunk;
use crate::flaws::{Finding, is_engine_fault};
use crate::run::{Options, PlayError, Playthrough};
use gas_schema::{Line, Scenario, Step};
use std::{ops::ControlFlow, time::Instant};

/// How many cases of one finding are shrunk, since each may end in a different local minimum.
const WITNESSES: usize = 8;
/// Fewer cases are shrunk for an engine fault, because they are far slower to shrink.
const FAULT_WITNESSES: usize = 3;

/// A case that raised a finding, up to the line that did.
struct Witness {
    finding: Finding,
    scenario: Scenario,
}

/// The cases that raised one finding.
struct Occurrences {
    first_case: u64,
    count: u64,
    /// The shortest few, shortest first.
    witnesses: Vec<Witness>,
}

/// The findings, step count and network totals of one case.
pub(super) struct CaseResult {
    pub case: u64,
    pub findings: Vec<Finding>,
    steps: u64,
    pub work: u64,
    net: NetSummary,
}

impl CaseResult {
    pub fn new(case: u64, lines: &[Line], played: Result<Playthrough, PlayError>) -> Self {
        let has_clients = lines.iter().any(|line| matches!(line.step, Step::Client(..)));
        let findings = crate::run::findings(&played).to_vec();
        let work = played.as_ref().map_or(0, |played| played.work);
        let (steps, net) = match played {
            Ok(played) => (played.steps, has_clients.then(|| NetSummary::of_case(played.net))),
            Err(PlayError::StepLimit { limit, .. }) => (limit, None),
            Err(_) => (0, None),
        };
        Self { case, findings, steps, work, net: net.unwrap_or_default() }
    }
}

pub(super) struct SearchResults<'a> {
    check: &'a Check,
    progress: Progress,
    net: NetSummary,
    occurrences: Vec<Occurrences>,
    suspects: Vec<Found>,
    started: Instant,
    watch: &'a mut dyn FnMut(Notice<'_>),
}

impl<'a> SearchResults<'a> {
    pub fn new(check: &'a Check, watch: &'a mut dyn FnMut(Notice<'_>)) -> Self {
        let plan = &check.plan;
        let planned = (plan.most_cases() < u64::MAX).then(|| plan.shard.share(plan.most_cases()));
        let progress = Progress { cases: 0, planned, steps: 0, findings: 0 };
        let (net, occurrences, suspects) = Default::default();
        Self { check, progress, net, occurrences, suspects, started: Instant::now(), watch }
    }

    pub fn add_suspect(&mut self, found: Found) {
        (self.watch)(Notice::Found(&found));
        self.suspects.push(found);
    }

    /// `scenario` gives the case cut to a number of lines.
    pub fn add(&mut self, result: CaseResult, scenario: impl Fn(usize) -> Scenario) -> ControlFlow<()> {
        for finding in result.findings {
            let known = self.occurrences.iter().position(|known| known.witnesses[0].finding.same_as(&finding));
            let place = known.unwrap_or(self.occurrences.len());
            if known.is_none() {
                self.occurrences.push(Occurrences { first_case: result.case, count: 0, witnesses: Vec::new() });
                let unshrunk = Shrunk { scenario: scenario(finding.line + 1), finding: finding.clone() };
                let has_generated_rules = matches!(self.check.subject, Subject::Generated(_));
                (self.watch)(Notice::Found(&Found::of(unshrunk, result.case, 0, has_generated_rules)));
            }
            let Occurrences { count, witnesses, .. } = &mut self.occurrences[place];
            *count += 1;
            let rank = witnesses.partition_point(|witness| witness.finding.line <= finding.line);
            let most = if is_engine_fault(&finding) { FAULT_WITNESSES } else { WITNESSES };
            // A case that extends another raises its findings again, so duplicate scenarios are skipped.
            let case = (rank < most).then(|| scenario(finding.line + 1));
            if let Some(scenario) = case.filter(|case| witnesses.iter().all(|known| known.scenario != *case)) {
                witnesses.insert(rank, Witness { scenario, finding });
                witnesses.truncate(most);
            }
        }
        self.net.add(result.net);
        self.progress.cases += 1;
        self.progress.steps += result.steps;
        self.progress.findings = self.occurrences.len();
        (self.watch)(Notice::Progress(&self.progress));
        if self.check.fail_fast && !self.occurrences.is_empty() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }

    pub fn finish(self, origin: RulesOrigin<'_>, unreached: Option<Unreached>) -> Report {
        let Check { plan, options, subject, .. } = self.check;
        let (searching, interrupted) = (self.started.elapsed(), plan.interrupt.is_raised());
        let options = Options { deadline: plan.last_deadline(), ..options.clone() };
        // Each finding's best case comes first, so that all are shrunk even if the time then runs out.
        let of_rank =
            |rank| self.occurrences.iter().filter_map(move |known| Some((rank, known, known.witnesses.get(rank)?)));
        let witnesses = (0..if interrupted { 1 } else { WITNESSES }).flat_map(of_rank).collect();
        let mut shrunk = map_in_parallel(plan.jobs, witnesses, |(rank, known, witness)| {
            let (shrunk, has_generated_rules) =
                shorten(&witness.scenario, &witness.finding, &options, origin, rank == 0);
            Found::of(shrunk, known.first_case, known.count, has_generated_rules)
        });
        shrunk.sort_by_cached_key(|found| {
            (found.finding.kind, found.finding.rule.clone(), found.scenario.length(), found.text().len(), found.text())
        });
        shrunk.dedup_by(|later, kept| later.finding.same_as(&kept.finding));
        let Progress { cases, steps, .. } = self.progress;
        let is_vacuous = match (subject, &unreached) {
            (Subject::Own(rules), Some(unreached)) => {
                options.invariants.is_empty() && unreached.leaves_nothing_checked(rules)
            }
            _ => false,
        };
        let shortfall = match () {
            () if interrupted => Some(Shortfall::Interrupted),
            () if cases == 0 => Some(Shortfall::NoCase),
            () => is_vacuous.then_some(Shortfall::NothingToCheck),
        };
        let elapsed = plan.started.elapsed();
        let denies_suspects =
            self.check.deny || matches!(subject, Subject::Own(rules) if rules.check.deny == Some(true));
        Report {
            findings: shrunk,
            suspects: self.suspects,
            denies_suspects,
            unreached,
            cases,
            steps,
            elapsed,
            searching,
            shortfall,
            net: self.net,
        }
    }
}
