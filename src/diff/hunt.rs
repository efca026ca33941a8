//! The search for a short scenario that shows one difference.

use super::{
    Diff, Difference,
    changes::Change,
    duel::{Duel, Quarry, Sides, Trial},
    facts::RESULT,
};
use crate::{
    check::{rename_in_order, steps_text},
    choose::{Chooser, Clients, Mode, Played, Scope, Table},
    play::{Engines, Laws, Options, PlayError, Stage},
    search::{Corpus, Driver, Gauges, Novelty, Outing, Path, map_in_parallel},
    shrink::{Reach, shrink_while},
};
use gas_schema::{
    Command, Diagnostic, Expectation, FindingKind, Line, Name, Net, Operator, Replication, Request, RequestKind,
    RuleSet, Scenario, State, Step, Term, Vocabulary, Word, validate_steps,
};
use std::{collections::BTreeSet, ops::ControlFlow};

/// How many cases that show a difference are shrunk, since each may end in a different local minimum.
const WITNESSES: usize = 6;
/// How many cases are played after the first that shows one, to find shorter ones.
const ENCORE: u64 = 150;

/// One engine, with no laws and no findings: those are `gas check`'s.
pub(super) fn options() -> Options {
    Options { engines: Engines::Core, laws: Laws::Off, ignore: FindingKind::ALL.to_vec(), ..Options::default() }
}

/// What only a client can tell of the rules.
fn for_clients(rules: &RuleSet) -> impl PartialEq {
    let effects: BTreeSet<_> = rules.effects.iter().filter(|it| it.net == Net::Server).map(|it| &it.name).collect();
    let abilities: BTreeSet<_> = rules.abilities.iter().filter(|it| it.net == Net::Server).map(|it| &it.name).collect();
    let full = rules.archetypes.iter().filter(|it| it.replication == Replication::Full).map(|it| &it.name);
    let events: BTreeSet<_> = rules.settings.client_events.iter().collect();
    (effects, abilities, full.collect::<BTreeSet<_>>(), events, rules.settings.predict_targets)
}

/// One way to choose steps.
struct Approach<'a> {
    rules: &'a RuleSet,
    is_old: bool,
    scope: Scope,
    chooser: Chooser,
}

pub(super) struct Hunter<'a> {
    diff: &'a Diff,
    approaches: Vec<Approach<'a>>,
    vocabulary: Vocabulary,
    whole: Sides,
    pub cases: u64,
}

impl<'a> Hunter<'a> {
    pub fn new(diff: &'a Diff) -> Result<Self, PlayError> {
        let (mut approaches, mut vocabulary) = (Vec::new(), Vocabulary::default());
        // A client shows nothing more of rules that it treats alike, and the timing of its messages is no behaviour.
        let clients =
            if for_clients(&diff.old) == for_clients(&diff.new) { Clients::Never } else { Clients::Sometimes };
        for (rules, is_old) in [(&diff.new, false), (&diff.old, true)] {
            // A chooser takes its rules to be valid.
            Stage::new(rules, &vocabulary, &options())?;
            for scope in [Scope::Everything, Scope::Host] {
                let mode = Mode { scope, clients, steps: diff.steps, ..Mode::default() };
                let chooser = Chooser::new(rules, mode);
                for words in [chooser.vocabulary(), rules.vocabulary()] {
                    vocabulary.tags.extend(words.tags);
                    vocabulary.callers.extend(words.callers);
                }
                approaches.push(Approach { rules, is_old, scope, chooser });
            }
        }
        let stage = |rules| Stage::new(rules, &vocabulary, &options());
        let whole = Sides { old: stage(&diff.old)?, new: stage(&diff.new)? };
        Ok(Self { diff, approaches, vocabulary, whole, cases: 0 })
    }

    pub fn stage(&self, rules: &RuleSet) -> Option<Stage> {
        Stage::new(rules, &self.vocabulary, &options()).ok()
    }

    pub fn show(&mut self, change: &Change) -> Option<Difference> {
        let difference = self.hunt(Quarry::Change(&change.sides), change.subject.as_ref(), change.is_removal)?;
        Some(Difference { changes: vec![change.key.clone()], ..difference })
    }

    /// A difference that comes from an order, or from changes that only act together.
    pub fn show_rest(&mut self, shown: &[&Change], unshown: &[&Change]) -> Option<Difference> {
        let known: Vec<_> = shown.iter().map(|change| &change.sides).collect();
        let difference = self.hunt(Quarry::Rest(&known), None, false)?;
        let steps: Vec<_> = difference.scenario.lines.iter().map(|line| line.step.clone()).collect();
        let acts = |change: &&&Change| Duel::ever_differs(&change.sides, difference.scenario.seed, &steps);
        Some(Difference {
            changes: unshown.iter().filter(acts).map(|change| change.key.clone()).collect(),
            ..difference
        })
    }

    /// Steps are chosen on one side's rules, and on the other's if that shows nothing.
    fn hunt(&mut self, quarry: Quarry<'_>, subject: Option<&Name>, is_old_first: bool) -> Option<Difference> {
        [is_old_first, !is_old_first].into_iter().find_map(|is_old| {
            let mut witnesses = Vec::new();
            for approach in self.approaches.iter().filter(|approach| approach.is_old == is_old) {
                let search = self.search(approach, quarry, subject, !witnesses.is_empty());
                self.cases += search.cases;
                witnesses.extend(search.witnesses.into_iter().map(|path| (approach, path)));
            }
            let shrunk = map_in_parallel(self.diff.plan.jobs, witnesses, |(approach, path)| {
                let scenario =
                    Scenario { rules: approach.rules.clone(), seed: path.seed, lines: path.lines(usize::MAX) };
                let shows = |candidate: &Scenario| self.trial(quarry, candidate).map(|trial| trial.duel.played);
                (approach.scope != Scope::Host, shrink_while(&scenario, Reach::Steps, shows))
            });
            // Of two as short, the one that the game's host could play, and that names its abilities.
            let presses = |scenario: &Scenario| {
                let lines = scenario.lines.iter().map(|line| &line.step);
                lines
                    .filter(|step| {
                        matches!(step, Step::Command(Command::Request(Request { kind: RequestKind::Press { .. }, .. })))
                    })
                    .count()
            };
            let rank = |(is_wide, scenario): &(bool, Scenario)| {
                (scenario.lines.len(), *is_wide, presses(scenario), steps_text(scenario).len())
            };
            let (_, mut scenario) = shrunk.into_iter().min_by_key(rank)?;
            rename_in_order(&mut scenario.lines);
            Some(self.describe(self.trial(quarry, &scenario)?, scenario))
        })
    }

    fn search(&self, approach: &Approach<'_>, quarry: Quarry<'_>, subject: Option<&Name>, is_shown: bool) -> Search {
        let (seed, whole) = (self.diff.seed, &self.whole);
        let mut search =
            Search { corpus: Corpus::new(seed, self.diff.steps), witnesses: Vec::new(), cases: 0, is_shown, encore: 0 };
        let aimed = subject.map(|subject| approach.chooser.aimed_at(subject));
        let chooser = aimed.as_ref().unwrap_or(&approach.chooser);
        let gauges = Gauges::of(approach.rules);
        let play = |outing: Outing| {
            let world_seed = outing.world_seed(seed);
            let trial = Trial::new(whole, quarry, world_seed);
            let mut table = Watched { trial, novelty: Novelty::new(&gauges), is_old: approach.is_old };
            let lines = outing.play(seed, chooser, &mut table);
            (Path::new(world_seed, lines, table.novelty.into_marks()), !table.trial.shown.is_empty())
        };
        self.diff.plan.run(&mut search, || play);
        search
    }

    /// The scenario, played up to the line that shows the quarry, if one does.
    fn trial<'q>(&self, quarry: Quarry<'q>, scenario: &Scenario) -> Option<Trial<'q>> {
        let mut trial = Trial::new(&self.whole, quarry, scenario.seed);
        for line in &scenario.lines {
            trial.step(&line.step);
            if trial.is_over() {
                break;
            }
        }
        (!trial.shown.is_empty()).then_some(trial)
    }

    fn describe(&self, trial: Trial<'_>, mut scenario: Scenario) -> Difference {
        let is_valid = |rules, lines: &[Line]| !validate_steps(rules, lines).iter().any(Diagnostic::is_error);
        let needs_old = !is_valid(&self.diff.new, &scenario.lines);
        scenario.rules = if needs_old { &self.diff.old } else { &self.diff.new }.clone();
        let mut pinned = Vec::new();
        for contrast in &trial.shown {
            let expectation = match (&contrast.probe, trial.whole.refusals) {
                (Some(probe), _) => pin(&trial.whole, probe, &scenario),
                (None, [Some(reason), _]) if contrast.key == RESULT && is_valid(&self.diff.old, &scenario.lines) => {
                    Some(Expectation::Refused(reason))
                }
                _ => None,
            };
            let line = expectation.map(|expectation| Line::from(Step::Expect(None, expectation)));
            let fits =
                |line: &Line| is_valid(&scenario.rules, &[&scenario.lines[..], std::slice::from_ref(line)].concat());
            pinned.extend(line.filter(fits));
        }
        scenario.lines.extend(pinned);
        let rows = trial.shown.into_iter().map(|contrast| contrast.row).collect();
        Difference { changes: Vec::new(), scenario, rows, needs_old }
    }
}

/// That the probe gives what it does under the old rules, if it gives something else under the new.
fn pin(duel: &Duel, probe: &str, scenario: &Scenario) -> Option<Expectation> {
    let step = Step::parse(&format!("expect {probe}"), &scenario.rules, &scenario.lines).ok()?;
    let Step::Expect(_, Expectation::Holds(formula)) = step else { return None };
    let (old, new) = (duel.old.value(&formula), duel.new.value(&formula));
    (old != new).then(|| Expectation::Holds(Term::Binary(Operator::Equal, formula.into(), Box::new(old.into())).into()))
}

struct Search {
    corpus: Corpus,
    /// The shortest few, shortest first.
    witnesses: Vec<Path>,
    cases: u64,
    /// Whether this search or an earlier one has shown the quarry.
    is_shown: bool,
    encore: u64,
}

impl Driver for Search {
    type Job = Outing;
    /// With whether it showed the quarry.
    type Done = (Path, bool);

    fn window(&self, taken: u64) -> u64 {
        Corpus::window(taken)
    }

    fn plan(&mut self, case: u64) -> Outing {
        self.corpus.outing(case)
    }

    fn take(&mut self, (path, shows): Self::Done) -> ControlFlow<()> {
        self.cases += 1;
        if shows {
            let rank = self.witnesses.partition_point(|known| known.steps.len() <= path.steps.len());
            self.witnesses.insert(rank, path);
            self.witnesses.truncate(WITNESSES);
        } else {
            self.corpus.learn(&path);
        }
        self.is_shown |= shows;
        self.encore += u64::from(self.is_shown);
        if self.encore > ENCORE { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// A trial, as the chooser of one side's steps sees it.
struct Watched<'a> {
    trial: Trial<'a>,
    novelty: Novelty<'a>,
    is_old: bool,
}

impl Table for Watched<'_> {
    fn play(&mut self, step: &Step) -> Played {
        self.trial.step(step);
        let (player, refusal) = self.trial.duel.side(self.is_old);
        self.novelty.see(step, player.outcomes(), player.state());
        Played { refused: refusal.is_some(), ends_case: self.trial.is_over() }
    }

    fn state(&self) -> &State {
        self.trial.duel.side(self.is_old).0.state()
    }

    fn view(&self, client: &Name) -> Option<&State> {
        self.trial.duel.side(self.is_old).0.view(client)
    }
}
