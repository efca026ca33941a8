//! Plays the candidates of one shrink, within a limit on their work.

use super::Reach;
use crate::run::{Laws, Options, PlayError, Playthrough, PreparedRules, play};
use gas_schema::Scenario;
use std::cell::Cell;

/// All candidates together may do this much work, or [`REPLAYS`] times the first one's if that is more.
const MOST_WORK: u64 = 3_000_000;
const REPLAYS: u64 = 400;

pub(crate) struct CandidatePlayer {
    options: Options,
    /// The rules, compiled once, while candidates keep them.
    prepared: Option<PreparedRules>,
    /// It is unknown until the first candidate has been played.
    work_left: Cell<Option<u64>>,
}

impl CandidatePlayer {
    pub fn new(scenario: &Scenario, options: &Options, reach: Reach) -> Self {
        let laws = if options.laws == Laws::Off { Laws::Off } else { Laws::Dense };
        let options = Options { trace: false, laws, ..options.clone() };
        let prepare = || PreparedRules::new(&scenario.rules, &scenario.vocabulary(), &options).ok();
        let prepared = (reach == Reach::Steps && !options.deadline.has_passed()).then(prepare).flatten();
        Self { prepared, options, work_left: Cell::new(None) }
    }

    /// Once the work or the time is spent, every candidate passes unplayed, which ends the shrink.
    pub fn play(&self, candidate: &Scenario) -> Result<Playthrough, PlayError> {
        self.play_with_seed(candidate, candidate.seed)
    }

    pub fn play_with_seed(&self, candidate: &Scenario, seed: u64) -> Result<Playthrough, PlayError> {
        if self.work_left.get() == Some(0) || self.options.deadline.has_passed() {
            return Ok(Playthrough::default());
        }
        let played = match &self.prepared {
            Some(prepared) => prepared.play(seed, &candidate.lines),
            None => play(&Scenario { seed, ..candidate.clone() }, &self.options),
        };
        let work = match &played {
            Ok(played) => played.work,
            Err(PlayError::StepLimit { limit, .. }) => *limit,
            Err(_) => 0,
        };
        let left = self.work_left.get().unwrap_or(MOST_WORK.max(work.saturating_mul(REPLAYS)));
        self.work_left.set(Some(left.saturating_sub(work)));
        played
    }

    /// Plays the result of the shrink, even if the work is spent.
    pub fn play_whole(&self, scenario: &Scenario) -> Result<Playthrough, PlayError> {
        self.work_left.set(None);
        self.play(scenario)
    }
}
