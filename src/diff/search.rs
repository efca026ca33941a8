//! The search for a short scenario that shows one difference.

use super::old_and_new::{DiffCase, DiffTarget, OldAndNew, RuleVersions};
use super::{Diff, Difference, changes::Change, facts::RESULT};
use crate::check::{rename_in_order, steps_text};
use crate::explore::choose::{Chooser, Clients, Mode, Playable, Played, StepScope};
use crate::explore::search::{
    CaseCoverage, CasePlan, Corpus, Driver, PlayedCase, SearchPlan, ValueBands, map_in_parallel,
};
use crate::explore::shrink::{Reach, shrink_while};
use crate::run::{Deadline, Engines, Laws, Options, PlayError, Player, PreparedRules};
use gas_schema::{
    Command, Diagnostic, Expectation, FindingKind, Line, Name, Net, Operator, Replication, Request, RequestKind,
    RuleSet, Scenario, Step, Term, Vocabulary, Word, validate_steps,
};
use std::{collections::BTreeSet, ops::ControlFlow};

/// How many cases that show a difference are shrunk, since each may end in a different local minimum.
const WITNESSES: usize = 6;
/// How many cases are played after the first that shows one, to find shorter ones.
const EXTRA_CASES: u64 = 150;
/// A case ends after this much work, which only rules that tick very fast reach.
const MOST_WORK: u64 = 50_000;

/// A diff plays on one engine with no laws or findings, since those belong to `gas check`.
fn options(deadline: Deadline) -> Options {
    let ignore = FindingKind::ALL.to_vec();
    Options { engines: Engines::Core, laws: Laws::Off, max_work: MOST_WORK, ignore, deadline, ..Options::default() }
}

/// Extracts the parts of the rules that only a client can observe.
fn for_clients(rules: &RuleSet) -> impl PartialEq {
    let effects: BTreeSet<_> = rules.effects.iter().filter(|it| it.net == Net::Server).map(|it| &it.name).collect();
    let abilities: BTreeSet<_> = rules.abilities.iter().filter(|it| it.net == Net::Server).map(|it| &it.name).collect();
    let full = rules.archetypes.iter().filter(|it| it.replication == Replication::Full).map(|it| &it.name);
    let events: BTreeSet<_> = rules.settings.client_events.iter().collect();
    (effects, abilities, full.collect::<BTreeSet<_>>(), events, rules.settings.predict_targets)
}

/// A step chooser for one side's rules and one scope.
struct SideChooser<'a> {
    rules: &'a RuleSet,
    is_old: bool,
    scope: StepScope,
    chooser: Chooser,
}

pub(super) struct DiffSearcher<'a> {
    diff: &'a Diff,
    choosers: Vec<SideChooser<'a>>,
    vocabulary: Vocabulary,
    options: Options,
    whole: RuleVersions,
    pub cases: u64,
    /// Whether the time ran out before some search could play a case.
    pub has_skipped: bool,
}

impl<'a> DiffSearcher<'a> {
    pub fn new(diff: &'a Diff) -> Result<Self, PlayError> {
        let options = options(diff.plan.last_deadline());
        let (mut choosers, mut vocabulary) = (Vec::new(), Vocabulary::default());
        // Clients join only if the rules differ for them, since otherwise they show nothing but message timing.
        let clients =
            if for_clients(&diff.old) == for_clients(&diff.new) { Clients::Never } else { Clients::Sometimes };
        for (rules, is_old) in [(&diff.new, false), (&diff.old, true)] {
            // The rules are validated first, because a chooser assumes that they are valid.
            PreparedRules::new(rules, &vocabulary, &options)?;
            for scope in [StepScope::Everything, StepScope::Host] {
                let mode = Mode { scope, clients, steps: diff.plan.steps, ..Mode::default() };
                let chooser = Chooser::new(rules, mode);
                for words in [chooser.vocabulary(), rules.vocabulary()] {
                    vocabulary.tags.extend(words.tags);
                    vocabulary.callers.extend(words.callers);
                }
                choosers.push(SideChooser { rules, is_old, scope, chooser });
            }
        }
        let prepared = |rules| PreparedRules::new(rules, &vocabulary, &options);
        let whole = RuleVersions { old: prepared(&diff.old)?, new: prepared(&diff.new)? };
        Ok(Self { diff, choosers, vocabulary, options, whole, cases: 0, has_skipped: false })
    }

    pub fn prepared(&self, rules: &RuleSet) -> Option<PreparedRules> {
        (!self.diff.plan.deadline().has_passed())
            .then(|| PreparedRules::new(rules, &self.vocabulary, &self.options).ok())?
    }

    /// `left` is how many changes, this one included, share the time that is left.
    pub fn show(&mut self, change: &Change, left: usize) -> Option<Difference> {
        let (target, plan) = (DiffTarget::Change(&change.versions), self.diff.plan.first_of(left));
        let difference = self.find(&plan, target, change.subject.as_ref(), change.is_removal)?;
        Some(Difference { changes: vec![change.key.clone()], ..difference })
    }

    /// A difference that comes from an order, or from changes that only act together.
    pub fn show_rest(&mut self, shown: &[&Change], unshown: &[&Change]) -> Option<Difference> {
        let known: Vec<_> = shown.iter().map(|change| &change.versions).collect();
        let difference = self.find(&self.diff.plan, DiffTarget::Rest(&known), None, false)?;
        let steps: Vec<_> = difference.scenario.lines.iter().map(|line| line.step.clone()).collect();
        let acts = |change: &&&Change| OldAndNew::ever_differs(&change.versions, difference.scenario.seed, &steps);
        Some(Difference {
            changes: unshown.iter().filter(acts).map(|change| change.key.clone()).collect(),
            ..difference
        })
    }

    /// Steps are chosen on one side's rules, and on the other's if that shows nothing.
    fn find(
        &mut self,
        plan: &SearchPlan,
        target: DiffTarget<'_>,
        subject: Option<&Name>,
        is_old_first: bool,
    ) -> Option<Difference> {
        let (cases_before, mut left) = (self.cases, self.choosers.len());
        let found = [is_old_first, !is_old_first].into_iter().find_map(|is_old| {
            let mut witnesses = Vec::new();
            for side in self.choosers.iter().filter(|side| side.is_old == is_old) {
                let search = self.search(&plan.first_of(left), side, target, subject, !witnesses.is_empty());
                (self.cases, left) = (self.cases + search.cases, left - 1);
                witnesses.extend(search.witnesses.into_iter().map(|played| (side, played)));
            }
            let shrunk = map_in_parallel(self.diff.plan.jobs, witnesses, |(side, played)| {
                let scenario =
                    Scenario { rules: side.rules.clone(), seed: played.seed, lines: played.lines(usize::MAX) };
                // Shrinking ends with the search's time, so that the result can still be played to describe it.
                let deadline = self.diff.plan.deadline();
                let shows = |candidate: &Scenario| {
                    (!deadline.has_passed()).then(|| self.case(target, candidate))?.map(|case| case.players.played)
                };
                (side.scope != StepScope::Host, shrink_while(&scenario, Reach::Steps, shows))
            });
            // Ties in length go to a scenario that the host could play, and then to one with fewer presses.
            let presses = |scenario: &Scenario| {
                let lines = scenario.lines.iter().map(|line| &line.step);
                lines
                    .filter(|step| {
                        matches!(step, Step::Command(Command::Request(Request { kind: RequestKind::Press { .. }, .. })))
                    })
                    .count()
            };
            let rank = |(is_wide, scenario): &(bool, Scenario)| {
                (
                    adds_modifiers(scenario),
                    scenario.lines.len(),
                    *is_wide,
                    presses(scenario),
                    steps_text(scenario).len(),
                )
            };
            let (_, mut scenario) = shrunk.into_iter().min_by_key(rank)?;
            rename_in_order(&mut scenario.lines);
            let case = self.case(target, &scenario);
            self.has_skipped |= case.is_none();
            Some(self.describe(case?, scenario))
        });
        self.has_skipped |= self.cases == cases_before;
        found
    }

    fn search(
        &self,
        plan: &SearchPlan,
        side: &SideChooser<'_>,
        target: DiffTarget<'_>,
        subject: Option<&Name>,
        is_shown: bool,
    ) -> WitnessSearch {
        let (seed, whole) = (self.diff.plan.seed, &self.whole);
        let mut search = WitnessSearch {
            corpus: Corpus::new(seed, self.diff.plan.steps),
            witnesses: Vec::new(),
            cases: 0,
            is_shown,
            extra_cases: 0,
        };
        if plan.deadline().has_passed() {
            return search;
        }
        let aimed = subject.map(|subject| side.chooser.aimed_at(subject));
        let chooser = aimed.as_ref().unwrap_or(&side.chooser);
        let bands = ValueBands::of(side.rules);
        let play = |case_plan: CasePlan| {
            let world_seed = case_plan.world_seed(seed);
            let case = DiffCase::new(whole, target, world_seed);
            let mut player = ComparedPlayers { case, coverage: CaseCoverage::new(&bands), is_old: side.is_old };
            let lines = case_plan.play(seed, chooser, &mut player);
            (PlayedCase::new(world_seed, lines, player.coverage.into_points()), !player.case.shown.is_empty())
        };
        plan.run(&mut search, || play);
        search
    }

    /// Plays the scenario up to the line that shows the target difference, or gives `None` if no line does.
    fn case<'q>(&self, target: DiffTarget<'q>, scenario: &Scenario) -> Option<DiffCase<'q>> {
        let mut case = DiffCase::new(&self.whole, target, scenario.seed);
        for line in &scenario.lines {
            case.step(&line.step);
            if case.is_over() {
                break;
            }
        }
        (!case.shown.is_empty()).then_some(case)
    }

    fn describe(&self, case: DiffCase<'_>, mut scenario: Scenario) -> Difference {
        let is_valid = |rules, lines: &[Line]| !validate_steps(rules, lines).iter().any(Diagnostic::is_error);
        let needs_old = !is_valid(&self.diff.new, &scenario.lines);
        scenario.rules = if needs_old { &self.diff.old } else { &self.diff.new }.clone();
        let mut pinned = Vec::new();
        for difference in &case.shown {
            let expectation = match (&difference.probe, case.whole.refusals) {
                (Some(probe), _) => expect_old_value(&case.whole, probe, &scenario),
                (None, [Some(reason), _]) if difference.key == RESULT && is_valid(&self.diff.old, &scenario.lines) => {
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
        let rows = case.shown.into_iter().map(|difference| difference.row).collect();
        Difference { changes: Vec::new(), scenario, rows, needs_old }
    }
}

/// SPEC-8: whether a step adds a modifier of its own. Such a scenario ranks last, since a reader would blame the rules.
fn adds_modifiers(scenario: &Scenario) -> bool {
    scenario.lines.iter().any(|line| match &line.step {
        Step::Command(Command::Apply { inputs, .. } | Command::Spec { inputs, .. }) => !inputs.modifiers.is_empty(),
        _ => false,
    })
}

/// Builds an `expect` that the probe has its old value, if its value under the new rules differs.
fn expect_old_value(players: &OldAndNew, probe: &str, scenario: &Scenario) -> Option<Expectation> {
    let step = Step::parse(&format!("expect {probe}"), &scenario.rules, &scenario.lines).ok()?;
    let Step::Expect(_, Expectation::Holds(formula)) = step else { return None };
    let (old, new) = (players.old.value(&formula), players.new.value(&formula));
    (old != new).then(|| Expectation::Holds(Term::Binary(Operator::Equal, formula.into(), Box::new(old.into())).into()))
}

struct WitnessSearch {
    corpus: Corpus,
    /// The shortest few, shortest first.
    witnesses: Vec<PlayedCase>,
    cases: u64,
    /// Whether this search or an earlier one has found the target difference.
    is_shown: bool,
    extra_cases: u64,
}

impl Driver for WitnessSearch {
    type Job = CasePlan;
    /// The played case, and whether it showed the target difference.
    type Done = (PlayedCase, bool);

    fn window(&self, taken: u64) -> u64 {
        Corpus::window(taken)
    }

    fn plan(&mut self, case: u64) -> CasePlan {
        self.corpus.case_plan(case)
    }

    fn take(&mut self, (played, shows): Self::Done) -> ControlFlow<()> {
        self.cases += 1;
        if shows {
            let rank = self.witnesses.partition_point(|known| known.steps.len() <= played.steps.len());
            self.witnesses.insert(rank, played);
            self.witnesses.truncate(WITNESSES);
        } else {
            self.corpus.learn(&played);
        }
        self.is_shown |= shows;
        self.extra_cases += u64::from(self.is_shown);
        if self.extra_cases > EXTRA_CASES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// Adapts a [`DiffCase`] for the chooser, which sees only one side's player.
struct ComparedPlayers<'a> {
    case: DiffCase<'a>,
    coverage: CaseCoverage<'a>,
    is_old: bool,
}

impl Playable for ComparedPlayers<'_> {
    fn play(&mut self, step: &Step) -> Played {
        self.case.step(step);
        let (player, refusal) = self.case.players.side(self.is_old);
        self.coverage.see(step, player.outcomes(), player.state());
        Played { refused: refusal.is_some(), ends_case: self.case.is_over() }
    }

    fn player(&self) -> &Player {
        self.case.players.side(self.is_old).0
    }
}
