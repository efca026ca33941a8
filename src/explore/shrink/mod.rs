//! Cuts a scenario down while it still fails in the same way.
//!
//! It drops runs of steps, then rules, fields and statements, merges waits and actors, and rounds numbers, again and
//! again until no pass helps. The result depends only on the scenario: the work is bounded by a count, not by time.

mod candidates;
mod drop_lines;
mod edit;
mod failure;
mod fields;
mod formulas;
mod merges;
mod names;
mod natives;
mod numbers;
mod scripts;
mod shrinker;
mod steps;

pub(crate) use candidates::CandidatePlayer;
pub use failure::{Shrunk, shrink_failure, shrink_finding};

use gas_schema::Scenario;
use shrinker::Shrinker;

/// What the shrinker may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reach {
    /// The steps alone. The rules stay as they are, and steps that kept within their `[check]` still do.
    Steps,
    StepsAndRules,
}

/// The shortest and plainest scenario that it can find of which `fails` is still true.
///
/// `fails` gives `Some(n)` if the first `n` lines of a candidate are enough to fail, and `None` if it does not fail.
/// The result is valid if the scenario is. A scenario that does not fail comes back as it is.
pub fn shrink_while(scenario: &Scenario, reach: Reach, mut fails: impl FnMut(&Scenario) -> Option<usize>) -> Scenario {
    let Some(mut shrinker) = Shrinker::start(scenario, reach, &mut fails) else { return scenario.clone() };
    while cut_long_recording(&mut shrinker)
        || cut(&mut shrinker)
        || simplify(&mut shrinker)
        || merges::strengthen_and_drop(&mut shrinker)
    {}
    shrinker.into_best()
}

/// Runs the passes with few candidates on a long recording, where trying each line would use up the work limit.
fn cut_long_recording(shrinker: &mut Shrinker) -> bool {
    let passes = [
        drop_lines::drop_actors,
        drop_lines::drop_kinds,
        drop_lines::drop_long_runs,
        merges::merge_few_actors,
        merges::fold_last,
    ];
    let mut helped = false;
    for pass in passes {
        helped |= shrinker.best.lines.len() > drop_lines::MANY_LINES && pass(shrinker);
    }
    helped
}

/// The passes that shorten.
fn cut(shrinker: &mut Shrinker) -> bool {
    let passes = [
        drop_lines::drop_actors,
        drop_lines::drop_runs,
        merges::merge_actors,
        merges::fold_alike,
        drop_lines::drop_pairs,
    ];
    let mut helped = false;
    for pass in passes {
        helped |= pass(shrinker);
    }
    helped | shrinker.edit(merges::join_lines)
}

/// The passes that leave as many lines, but plainer.
fn simplify(shrinker: &mut Shrinker) -> bool {
    let mut helped = false;
    if shrinker.reach == Reach::StepsAndRules {
        for pass in [fields::drop_rules, natives::inline, fields::clear, scripts::simplify, steps::bypass_rules] {
            helped |= shrinker.edit(pass);
        }
    }
    helped | shrinker.edit(steps::simplify)
}
