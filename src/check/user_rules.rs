//! The search on a game's own rules, where cases build on earlier ones.

use super::results::{CaseResult, SearchResults};
use super::{Check, Found, Report, branches::ProbedRules, reach::Reached, shorten::RulesOrigin, suspects};
use crate::compare::Scrutiny;
use crate::explore::choose::{Chooser, Clients, Mode, Playable, Played};
use crate::explore::search::{CaseCoverage, CasePlan, Corpus, DEFAULT_STEPS, Driver, PlayedCase, ValueBands};
use crate::flaws::is_allowed;
use crate::index::{Incomplete, RuleIndex, RuleMentions};
use crate::random::mix;
use crate::run::{Engines, Laws, Options, PlayError, Player, PreparedRules};
use crate::with_large_stack;
use gas_schema::{FindingKind, Happening, Line, Outcome, RuleSet, Scenario, Step};
use std::sync::{Arc, mpsc};
use std::{ops::ControlFlow, thread};

/// The laws, and comparing whole states after each step, test the engine and not the rules, so one case in this many does.
const LAW_RARITY: u64 = 16;
/// The work allowed per step of a case: before a runaway has been found, and after.
const WORK: [u64; 2] = [512, 64];
/// While cases have done more work than this per step on average, each gets the lower allowance.
const AVERAGE_WORK: u64 = 48;

struct UserRulesSearch<'a> {
    rules: &'a RuleSet,
    incomplete: Incomplete,
    steps: u64,
    has_runaway: bool,
    /// The work that cases have left unspent. It starts high enough for a few cases that pile effects up.
    spare_work: i64,
    results: SearchResults<'a>,
    corpus: Corpus,
    reached: Reached,
    /// What the survey finds meanwhile, so that each suspect is saved at once.
    suspects: mpsc::Receiver<Found>,
}

impl Driver for UserRulesSearch<'_> {
    /// A case's plan and its work allowance.
    type Job = (CasePlan, u64);
    type Done = (CaseResult, PlayedCase, Reached);

    fn window(&self, taken: u64) -> u64 {
        Corpus::window(taken)
    }

    fn plan(&mut self, case: u64) -> Self::Job {
        // The allowance lets effects pile up to their limit. That is slow, so it shrinks once a runaway is known.
        let piling = u64::from(self.rules.settings.max_effects).pow(2);
        let steps = self.steps.max(DEFAULT_STEPS as u64);
        let is_sparing = self.has_runaway || self.spare_work < 0;
        (self.corpus.case_plan(case), if is_sparing { steps * WORK[1] } else { steps * WORK[0] + 2 * piling })
    }

    fn take(&mut self, (mut result, played, reached): Self::Done) -> ControlFlow<()> {
        self.suspects.try_iter().for_each(|found| self.results.add_suspect(found));
        self.corpus.learn(&played);
        self.reached.add(reached);
        self.spare_work += (self.steps.max(DEFAULT_STEPS as u64) * AVERAGE_WORK) as i64 - result.work as i64;
        result.findings.retain(|finding| !is_allowed(&self.rules.check, finding.kind, &finding.rule));
        // An invariant is the user's own claim, and an engine's fault is one whatever the rules are.
        result.findings.retain(|finding| finding.fails_run() || !self.incomplete.may_explain(&finding.rule));
        self.has_runaway |= result.findings.iter().any(|finding| finding.kind == FindingKind::Runaway);
        self.results.add(result, |length| Scenario {
            rules: self.rules.clone(),
            seed: played.seed,
            lines: played.lines(length),
        })
    }
}

/// A player that records the coverage and the rules that its case reaches.
struct CoveredPlayer<'a> {
    player: Player,
    coverage: CaseCoverage<'a>,
    reached: Reached,
}

impl Playable for CoveredPlayer<'_> {
    fn play(&mut self, step: &Step) -> Played {
        let played = Playable::play(&mut self.player, step);
        self.reached.see(step, self.player.outcomes());
        // What follows a runaway comes from the work that was dropped, and not from the rules.
        if played.ends_case || self.player.findings().iter().any(|finding| finding.kind == FindingKind::Runaway) {
            return Played { ends_case: true, ..played };
        }
        self.coverage.see(step, self.player.outcomes(), self.player.state());
        played
    }

    fn player(&self) -> &Player {
        &self.player
    }
}

/// All that one thread needs to play cases.
#[derive(Clone)]
struct Worker {
    chooser: Arc<Chooser>,
    with_laws: PreparedRules,
    without_laws: PreparedRules,
    max_launched: usize,
}

impl Worker {
    fn new(check: &Check, rules: &RuleSet) -> Result<Self, PlayError> {
        let clients = if check.options.engines == Engines::Oracle { Clients::Never } else { Clients::Sometimes };
        let chooser = Chooser::new(rules, Mode { clients, steps: check.plan.steps, ..Mode::default() });
        let probed = ProbedRules::new(rules).rules;
        let prepared =
            |laws| PreparedRules::new(&probed, &chooser.vocabulary(), &Options { laws, ..check.options.clone() });
        Ok(Self {
            with_laws: prepared(check.options.laws)?,
            without_laws: prepared(Laws::Off)?,
            chooser: Arc::new(chooser),
            max_launched: rules.settings.max_launched as usize,
        })
    }

    fn play(
        &self,
        run_seed: u64,
        bands: &ValueBands,
        (case_plan, work): (CasePlan, u64),
    ) -> (CaseResult, PlayedCase, Reached) {
        let seed = case_plan.world_seed(run_seed);
        let (prepared, scrutiny) = if mix(case_plan.case, 0).is_multiple_of(LAW_RARITY) {
            (&self.with_laws, Scrutiny::OutcomesAndStates)
        } else {
            (&self.without_laws, Scrutiny::Outcomes)
        };
        let mut player = CoveredPlayer {
            player: prepared.player(seed),
            coverage: CaseCoverage::new(bands),
            reached: Reached::default(),
        };
        player.player.allow_work(work);
        player.player.host.engines.scrutiny = scrutiny;
        let lines = case_plan.play(run_seed, &self.chooser, &mut player);
        let launches_piled_up = launches_piled_up(&player.player, &lines, self.max_launched);
        let mut result = CaseResult::new(case_plan.case, &lines, player.player.finish());
        result.findings.retain(|finding| !(launches_piled_up && finding.kind == FindingKind::Runaway));
        (result, PlayedCase::new(seed, lines, player.coverage.into_points()), player.reached)
    }
}

/// Whether the last line was a wait in which projectiles piled up to their limit, a few at a time. A game would have
/// landed them.
fn launches_piled_up(player: &Player, lines: &[Line], limit: usize) -> bool {
    let launches = |outcome: &Outcome| {
        outcome.trace.iter().filter(|entry| matches!(entry.happening, Happening::Launched { .. })).count()
    };
    lines.last().is_some_and(|line| matches!(line.step, Step::Wait(_) | Step::Sync))
        && player.state().actors.iter().any(|actor| actor.launched.len() >= limit)
        && player.outcomes().iter().all(|outcome| launches(outcome) <= limit / 2)
}

/// Copies the rules with newly allocated names, because threads that share names contend on reference counts.
fn unshared(rules: &RuleSet) -> Option<RuleSet> {
    let copy = RuleSet { natives: rules.natives.clone(), ..rules.to_string().parse().ok()? };
    (copy == *rules).then_some(copy)
}

pub(super) fn check<'a>(
    check: &Check,
    rules: &'a RuleSet,
    mut results: SearchResults<'a>,
) -> Result<Report, PlayError> {
    // The rules are validated first, because the chooser and the probes assume that they are valid.
    match PreparedRules::new(rules, &Default::default(), &check.options) {
        Ok(_) => {}
        Err(disputed @ PlayError::Disputed(_)) => {
            let scenario = |_| Scenario { rules: rules.clone(), ..Scenario::default() };
            let _ = results.add(CaseResult::new(0, &[], Err(disputed)), scenario);
            return Ok(results.finish(RulesOrigin::Own { probed: rules }, None));
        }
        Err(refused) => return Err(refused),
    }
    let (shared, bands) = (Worker::new(check, rules)?, &ValueBands::of(rules));
    let (corpus, reached) = (Corpus::new(check.plan.seed, check.plan.steps), Reached::default());
    let (sender, suspects) = mpsc::channel();
    let index = RuleIndex::new(rules);
    let mut search = UserRulesSearch {
        incomplete: Incomplete::of(&index, &RuleMentions::of(&index)),
        suspects,
        rules,
        steps: check.plan.steps as u64,
        has_runaway: false,
        spare_work: 500_000,
        results,
        corpus,
        reached,
    };
    let search_for_findings = |search: &mut UserRulesSearch<'_>| {
        check.plan.run(search, || {
            let user_rules = (check.plan.jobs > 1).then(|| Worker::new(check, &unshared(rules)?).ok()).flatten();
            let worker = user_rules.unwrap_or_else(|| shared.clone());
            move |job| worker.play(check.plan.seed, bands, job)
        });
    };
    // The survey of small rules uses one thread, so with several it runs beside the search.
    let find_suspects =
        move || suspects::find(rules, &check.plan).into_iter().for_each(|found| drop(sender.send(found)));
    if check.plan.jobs == 1 {
        find_suspects();
        search_for_findings(&mut search);
    } else {
        thread::scope(|scope| {
            scope.spawn(|| with_large_stack(find_suspects));
            search_for_findings(&mut search);
        });
    }
    search.suspects.try_iter().for_each(|found| search.results.add_suspect(found));
    let probed = ProbedRules::new(rules);
    let unreached = search.reached.rest(rules, &search.incomplete, probed.branches);
    Ok(search.results.finish(RulesOrigin::Own { probed: &probed.rules }, Some(unreached)))
}
