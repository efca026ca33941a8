//! The search on a game's own rules, where cases build on earlier ones.

use super::{
    Check, Report,
    branches::Probed,
    reach::Reached,
    tally::{Tally, Verdict},
};
use crate::{
    choose::{Chooser, Clients, Mode, Played, Table},
    play::{Engines, PlayError, Player, Stage},
    search::{Corpus, Driver, Novelty, Outing, Path, Plan},
    shrink::Reach,
};
use gas_schema::{Name, RuleSet, Scenario, State, Step};
use std::ops::ControlFlow;

struct Search<'a> {
    rules: &'a RuleSet,
    tally: Tally<'a>,
    corpus: Corpus,
    reached: Reached,
}

impl Driver for Search<'_> {
    type Job = Outing;
    type Done = (Verdict, Path, Reached);

    fn window(&self, taken: u64) -> u64 {
        Corpus::window(taken)
    }

    fn plan(&mut self, case: u64) -> Outing {
        self.corpus.outing(case)
    }

    fn take(&mut self, (mut verdict, path, reached): Self::Done) -> ControlFlow<()> {
        self.corpus.learn(&path);
        self.reached.add(reached);
        verdict.findings.retain(|finding| !self.rules.check.allow.contains(&finding.kind));
        self.tally.add(verdict, |length| Scenario {
            rules: self.rules.clone(),
            seed: path.seed,
            lines: path.lines(length),
        })
    }
}

/// A player, and what its case has reached.
struct Watched {
    player: Player,
    novelty: Novelty,
    reached: Reached,
}

impl Table for Watched {
    fn play(&mut self, step: &Step) -> Played {
        let played = Table::play(&mut self.player, step);
        self.novelty.see(step, self.player.outcomes(), self.player.state());
        self.reached.see(step, self.player.outcomes());
        played
    }

    fn state(&self) -> &State {
        self.player.state()
    }

    fn view(&self, client: &Name) -> Option<&State> {
        self.player.view(client)
    }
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
            return Ok(tally.finish(plan, &check.options, Reach::Steps, None));
        }
        Err(refused) => return Err(refused),
    }
    let clients = if check.options.engines == Engines::Oracle { Clients::Never } else { Clients::Sometimes };
    let chooser = Chooser::new(rules, Mode { clients, steps: check.steps, ..Mode::default() });
    let probed = Probed::new(rules);
    let stage = Stage::new(&probed.rules, &chooser.vocabulary(), &check.options)?;
    let mut search = Search { rules, tally, corpus: Corpus::new(check.seed, check.steps), reached: Reached::default() };
    plan.run(&mut search, |outing| {
        let seed = outing.world_seed(check.seed);
        let mut table =
            Watched { player: stage.player(seed), novelty: Novelty::default(), reached: Reached::default() };
        let lines = outing.play(check.seed, &chooser, &mut table);
        let verdict = Verdict::new(outing.case, &lines, table.player.finish());
        (verdict, Path::new(seed, lines, table.novelty.into_marks()), table.reached)
    });
    let unreached = search.reached.rest(rules, probed.branches);
    Ok(search.tally.finish(plan, &check.options, Reach::Steps, Some(unreached)))
}
