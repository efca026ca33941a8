//! Plays every short sequence of steps on a few related rules, shortest first, while it keeps reaching something new.
//!
//! Unlike a random search it draws nothing, so what it sees of one rule does not move when an unrelated one changes.

mod moves;
mod novelty;
mod parts;
mod starts;

pub(crate) use parts::{Part, Subject, Subjects};
pub(crate) use starts::bare_starts;

use crate::flaws::suspects::{Examiner, Play};
use crate::run::Deadline;
use novelty::{Novelty, SeenFacts};
use std::collections::VecDeque;

/// The most moves after the spawns and grants.
const MOST_MOVES: usize = 8;

/// Surveys one part of the rules, and shows `see` each play once its last line is played.
pub(crate) fn survey(
    examiner: &Examiner<'_>,
    part: &Part<'_>,
    seed: u64,
    most_work: u64,
    deadline: &Deadline,
    mut see: impl FnMut(&Play),
) {
    let (mut seen, mut singles, mut pairs) = (SeenFacts::default(), VecDeque::new(), VecDeque::new());
    for start in starts::starts(examiner, part, seed) {
        start.since(0).into_iter().for_each(&mut see);
        singles.push_back((start.clone(), start, 1));
    }
    // A play that is the first to reach one fact comes before those that only combine two known ones.
    while let Some((start, play, depth)) = singles.pop_front().or_else(|| pairs.pop_front()) {
        if examiner.work() >= most_work || deadline.has_passed() {
            return;
        }
        for next in moves::after(examiner, part, &play).into_iter().filter(|next| !next.ran_away) {
            next.since(play.length).into_iter().for_each(&mut see);
            match seen.note(&start, &next).filter(|_| depth < MOST_MOVES) {
                Some(Novelty::Fact) => singles.push_back((start.clone(), next, depth + 1)),
                Some(Novelty::Pair) => pairs.push_back((start.clone(), next, depth + 1)),
                None => {}
            }
        }
    }
}
