//! The search on a game's own rules, where cases build on earlier ones.

use super::{
    Check, DEFAULT_STEPS, Report,
    branches::Probed,
    reach::Reached,
    shorten::Origin,
    tally::{Tally, Verdict},
};
use crate::{
    choose::{Chooser, Clients, Mode, Played, Table, mix},
    play::{Engines, Laws, Options, PlayError, Player, Stage},
    search::{Corpus, Driver, Gauges, Novelty, Outing, Path, Plan},
};
use gas_schema::{FindingKind, Happening, Line, Name, Outcome, RuleSet, Scenario, State, Step};
use std::{ops::ControlFlow, sync::Arc};

/// The laws are about the engine and not the rules, so only one case in this many tries them.
const LAW_RARITY: u64 = 16;
/// The work that a case may do for each of its steps, and what is left of that once a runaway is known.
const WORK: [u64; 2] = [512, 64];

struct Search<'a> {
    rules: &'a RuleSet,
    steps: u64,
    has_runaway: bool,
    tally: Tally<'a>,
    corpus: Corpus,
    reached: Reached,
}

impl Driver for Search<'_> {
    /// With the work that it may do.
    type Job = (Outing, u64);
    type Done = (Verdict, Path, Reached);

    fn window(&self, taken: u64) -> u64 {
        Corpus::window(taken)
    }

    fn plan(&mut self, case: u64) -> Self::Job {
        // Enough to pile up effects to their limit. That is slow, and one sight of it will do.
        let piling = u64::from(self.rules.settings.max_effects).pow(2);
        let steps = self.steps.max(DEFAULT_STEPS as u64);
        (self.corpus.outing(case), if self.has_runaway { steps * WORK[1] } else { steps * WORK[0] + 2 * piling })
    }

    fn take(&mut self, (mut verdict, path, reached): Self::Done) -> ControlFlow<()> {
        self.corpus.learn(&path);
        self.reached.add(reached);
        verdict.findings.retain(|finding| !self.rules.check.allow.contains(&finding.kind));
        self.has_runaway |= verdict.findings.iter().any(|finding| finding.kind == FindingKind::Runaway);
        self.tally.add(verdict, |length| Scenario {
            rules: self.rules.clone(),
            seed: path.seed,
            lines: path.lines(length),
        })
    }
}

/// A player, and what its case has reached.
struct Watched<'a> {
    player: Player,
    novelty: Novelty<'a>,
    reached: Reached,
}

impl Table for Watched<'_> {
    fn play(&mut self, step: &Step) -> Played {
        let played = Table::play(&mut self.player, step);
        self.reached.see(step, self.player.outcomes());
        // What follows a runaway comes from the work that was dropped, and not from the rules.
        if played.ends_case || self.player.findings().iter().any(|finding| finding.kind == FindingKind::Runaway) {
            return Played { ends_case: true, ..played };
        }
        self.novelty.see(step, self.player.outcomes(), self.player.state());
        played
    }

    fn state(&self) -> &State {
        self.player.state()
    }

    fn view(&self, client: &Name) -> Option<&State> {
        self.player.view(client)
    }
}

/// All that one thread needs to play cases.
#[derive(Clone)]
struct Worker {
    chooser: Arc<Chooser>,
    with_laws: Stage,
    without_laws: Stage,
    max_launched: usize,
}

impl Worker {
    fn new(check: &Check, rules: &RuleSet) -> Result<Self, PlayError> {
        let clients = if check.options.engines == Engines::Oracle { Clients::Never } else { Clients::Sometimes };
        let chooser = Chooser::new(rules, Mode { clients, steps: check.steps, ..Mode::default() });
        let probed = Probed::new(rules).rules;
        let stage = |laws| Stage::new(&probed, &chooser.vocabulary(), &Options { laws, ..check.options.clone() });
        Ok(Self {
            with_laws: stage(check.options.laws)?,
            without_laws: stage(Laws::Off)?,
            chooser: Arc::new(chooser),
            max_launched: rules.settings.max_launched as usize,
        })
    }

    fn play(&self, run_seed: u64, gauges: &Gauges, (outing, work): (Outing, u64)) -> (Verdict, Path, Reached) {
        let seed = outing.world_seed(run_seed);
        let stage = if mix(outing.case, 0).is_multiple_of(LAW_RARITY) { &self.with_laws } else { &self.without_laws };
        let mut table =
            Watched { player: stage.player(seed), novelty: Novelty::new(gauges), reached: Reached::default() };
        table.player.allow_work(work);
        let lines = outing.play(run_seed, &self.chooser, &mut table);
        let is_neglect = is_neglect(&table.player, &lines, self.max_launched);
        let mut verdict = Verdict::new(outing.case, &lines, table.player.finish());
        verdict.findings.retain(|finding| !(is_neglect && finding.kind == FindingKind::Runaway));
        (verdict, Path::new(seed, lines, table.novelty.into_marks()), table.reached)
    }
}

/// Whether the last line was a wait in which projectiles piled up to their limit, a few at a time. A game would have
/// landed them.
fn is_neglect(player: &Player, lines: &[Line], limit: usize) -> bool {
    let launches = |outcome: &Outcome| {
        outcome.trace.iter().filter(|entry| matches!(entry.happening, Happening::Launched { .. })).count()
    };
    lines.last().is_some_and(|line| matches!(line.step, Step::Wait(_) | Step::Sync))
        && player.state().actors.iter().any(|actor| actor.launched.len() >= limit)
        && player.outcomes().iter().all(|outcome| launches(outcome) <= limit / 2)
}

/// The same rules with names of their own. Threads that share names queue up to count references to them.
fn unshared(rules: &RuleSet) -> Option<RuleSet> {
    let copy = RuleSet { natives: rules.natives.clone(), ..rules.to_string().parse().ok()? };
    (copy == *rules).then_some(copy)
}

pub(super) fn check<'a>(
    check: &Check,
    rules: &'a RuleSet,
    plan: &Plan,
    mut tally: Tally<'a>,
) -> Result<Report, PlayError> {
    // The chooser and the probes take the rules to be valid.
    match Stage::new(rules, &Default::default(), &check.options) {
        Ok(_) => {}
        Err(disputed @ PlayError::Disputed(_)) => {
            let scenario = |_| Scenario { rules: rules.clone(), ..Scenario::default() };
            let _ = tally.add(Verdict::new(0, &[], Err(disputed)), scenario);
            return Ok(tally.finish(plan, &check.options, Origin::Own { probed: rules }, None));
        }
        Err(refused) => return Err(refused),
    }
    let (shared, gauges) = (Worker::new(check, rules)?, &Gauges::of(rules));
    let (corpus, reached) = (Corpus::new(check.seed, check.steps), Reached::default());
    let mut search = Search { rules, steps: check.steps as u64, has_runaway: false, tally, corpus, reached };
    plan.run(&mut search, || {
        let own = (plan.jobs > 1).then(|| Worker::new(check, &unshared(rules)?).ok()).flatten();
        let worker = own.unwrap_or_else(|| shared.clone());
        move |job| worker.play(check.seed, gauges, job)
    });
    let probed = Probed::new(rules);
    let unreached = search.reached.rest(rules, probed.branches);
    Ok(search.tally.finish(plan, &check.options, Origin::Own { probed: &probed.rules }, Some(unreached)))
}
