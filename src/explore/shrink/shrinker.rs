//! The best scenario so far, and the test of each candidate.

use super::{Reach, edit::Editor, names};
use gas_schema::{Command, Diagnostic, Line, Scenario, Step};

/// The work limit of one shrink, in lines played. Each candidate also costs [`OVERHEAD`].
const WORK: usize = 3_000_000;
/// What it costs to load a candidate's rules, in lines played.
const OVERHEAD: usize = 100;

pub(super) struct Shrinker<'a> {
    pub best: Scenario,
    pub reach: Reach,
    fails: &'a mut dyn FnMut(&Scenario) -> Option<usize>,
    work_left: usize,
    /// The requirements that the first scenario met, which candidates must meet too.
    requirements: Vec<Requirement>,
    /// The same, for those that are tested only once a candidate is known to fail.
    late_requirements: Vec<Requirement>,
}

type Requirement = fn(&Scenario) -> bool;

impl<'a> Shrinker<'a> {
    pub fn start(
        scenario: &Scenario,
        reach: Reach,
        fails: &'a mut dyn FnMut(&Scenario) -> Option<usize>,
    ) -> Option<Self> {
        let mut best = scenario.clone();
        best.lines.truncate(fails(scenario)?);
        // Validating steps costs by the size of the rules, which in a game's own can be far more than playing them.
        let (early, late): (&[Requirement], &[Requirement]) = match reach {
            Reach::Steps => (&[spawns_as_a_host], &[has_valid_steps]),
            Reach::StepsAndRules => (&[has_valid_rules, has_valid_steps], &[]),
        };
        let met = |all: &[Requirement]| all.iter().copied().filter(|meets| meets(&best)).collect();
        Some(Self { requirements: met(early), late_requirements: met(late), best, reach, fails, work_left: WORK })
    }

    pub fn into_best(self) -> Scenario {
        self.best
    }

    pub fn is_spent(&self) -> bool {
        self.work_left == 0
    }

    /// Tries other lines on the same rules, without those that name what is no longer there.
    pub fn attempt_lines(&mut self, mut lines: Vec<Line>) -> bool {
        names::drop_orphans(&mut lines);
        let old = std::mem::replace(&mut self.best.lines, lines);
        let is_kept = self.keeps_edit(old != self.best.lines);
        if !is_kept {
            self.best.lines = old;
        }
        is_kept
    }

    /// Tries each edit that `walk` offers, in turn.
    pub fn edit(&mut self, walk: fn(&mut Scenario, &mut Editor)) -> bool {
        let (mut helped, mut place) = (false, 0);
        while !self.is_spent() {
            // The rules are copied only if they may change, since a game's own can be large.
            let rules = (self.reach == Reach::StepsAndRules).then(|| self.best.rules.clone());
            let (seed, lines, mut editor) = (self.best.seed, self.best.lines.clone(), Editor::new(place, self.reach));
            walk(&mut self.best, &mut editor);
            let is_changed = (seed, &lines) != (self.best.seed, &self.best.lines)
                || rules.as_ref().is_some_and(|rules| *rules != self.best.rules);
            // After a success the next edit has moved up to this place.
            if editor.is_done() && self.keeps_edit(is_changed) {
                helped = true;
                continue;
            }
            (self.best.seed, self.best.lines, place) = (seed, lines, place + 1);
            rules.into_iter().for_each(|rules| self.best.rules = rules);
            if !editor.is_done() {
                break;
            }
        }
        helped
    }

    /// Whether the scenario, just edited, still fails. If so, it is cut to the lines that are enough.
    fn keeps_edit(&mut self, is_changed: bool) -> bool {
        if self.is_spent() {
            return false;
        }
        self.work_left = self.work_left.saturating_sub(OVERHEAD + self.best.lines.len());
        let meets = |all: &[Requirement], best: &Scenario| all.iter().all(|meets| meets(best));
        if !is_changed || !meets(&self.requirements, &self.best) {
            return false;
        }
        let enough = (self.fails)(&self.best).filter(|_| meets(&self.late_requirements, &self.best));
        enough.map(|enough| self.best.lines.truncate(enough)).is_some()
    }
}

fn has_no_error(diagnostics: &[Diagnostic]) -> bool {
    !diagnostics.iter().any(Diagnostic::is_error)
}

fn has_valid_rules(scenario: &Scenario) -> bool {
    has_no_error(&gas_schema::validate_rules(&scenario.rules))
}

fn has_valid_steps(scenario: &Scenario) -> bool {
    has_no_error(&gas_schema::validate_steps(&scenario.rules, &scenario.lines))
}

/// A game with archetypes spawns no bare actor, which dropping an `experience` line could make.
fn spawns_as_a_host(scenario: &Scenario) -> bool {
    let mut before_experience =
        scenario.lines.iter().take_while(|line| !matches!(line.step, Step::Command(Command::Experience(_))));
    scenario.rules.archetypes.is_empty()
        || !before_experience.any(|line| matches!(line.step, Step::Command(Command::Spawn { archetype: None, .. })))
}
