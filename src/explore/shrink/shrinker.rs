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
    /// Which of [`REQUIREMENTS`] the first scenario met. Candidates must meet those too.
    requirements: Vec<Requirement>,
}

type Requirement = fn(&Scenario, Reach) -> bool;

const REQUIREMENTS: [Requirement; 3] = [has_valid_rules, has_valid_steps, spawns_as_a_host];

impl<'a> Shrinker<'a> {
    pub fn start(
        scenario: &Scenario,
        reach: Reach,
        fails: &'a mut dyn FnMut(&Scenario) -> Option<usize>,
    ) -> Option<Self> {
        let mut best = scenario.clone();
        best.lines.truncate(fails(scenario)?);
        let requirements = REQUIREMENTS.into_iter().filter(|meets| meets(&best, reach)).collect();
        Some(Self { best, reach, fails, work_left: WORK, requirements })
    }

    pub fn into_best(self) -> Scenario {
        self.best
    }

    pub fn is_spent(&self) -> bool {
        self.work_left == 0
    }

    /// Takes the candidate as the best if it still fails.
    pub fn attempt(&mut self, mut candidate: Scenario) -> bool {
        if self.is_spent() {
            return false;
        }
        self.work_left = self.work_left.saturating_sub(OVERHEAD + candidate.lines.len());
        if candidate == self.best || !self.requirements.iter().all(|meets| meets(&candidate, self.reach)) {
            return false;
        }
        let Some(enough) = (self.fails)(&candidate) else { return false };
        candidate.lines.truncate(enough);
        self.best = candidate;
        true
    }

    /// Tries other lines on the same rules, without those that name what is no longer there.
    pub fn attempt_lines(&mut self, mut lines: Vec<Line>) -> bool {
        names::drop_orphans(&mut lines);
        self.attempt(Scenario { rules: self.best.rules.clone(), seed: self.best.seed, lines })
    }

    /// Tries each edit that `walk` offers, in turn.
    pub fn edit(&mut self, walk: fn(&mut Scenario, &mut Editor)) -> bool {
        let (mut helped, mut place) = (false, 0);
        while !self.is_spent() {
            let (mut candidate, mut editor) = (self.best.clone(), Editor::new(place, self.reach));
            walk(&mut candidate, &mut editor);
            if !editor.is_done() {
                break;
            }
            // After a success the next edit has moved up to this place.
            if self.attempt(candidate) {
                helped = true;
            } else {
                place += 1;
            }
        }
        helped
    }
}

fn has_no_error(diagnostics: &[Diagnostic]) -> bool {
    !diagnostics.iter().any(Diagnostic::is_error)
}

fn has_valid_rules(scenario: &Scenario, reach: Reach) -> bool {
    reach == Reach::Steps || has_no_error(&gas_schema::validate_rules(&scenario.rules))
}

fn has_valid_steps(scenario: &Scenario, _: Reach) -> bool {
    has_no_error(&gas_schema::validate_steps(&scenario.rules, &scenario.lines))
}

/// A game with archetypes spawns no bare actor, which dropping an `experience` line could make.
fn spawns_as_a_host(scenario: &Scenario, reach: Reach) -> bool {
    let mut before_experience =
        scenario.lines.iter().take_while(|line| !matches!(line.step, Step::Command(Command::Experience(_))));
    reach != Reach::Steps
        || scenario.rules.archetypes.is_empty()
        || !before_experience.any(|line| matches!(line.step, Step::Command(Command::Spawn { archetype: None, .. })))
}
