//! Passes that drop lines.

use super::{names, shrinker::Shrinker};
use gas_schema::{Command, Line, Micros, Name, Request, RequestKind, Step};
use std::mem::{Discriminant, discriminant};
use std::ops::Range;

/// Up to this many lines, passes may try every pair.
pub(super) const FEW_LINES: usize = 16;
/// A scenario with more lines than this is treated as a recording, and gets the cheap passes first.
pub(super) const MANY_LINES: usize = 200;
/// A long run holds at least one in this many of the lines.
const LONG_RUNS: usize = 8;

/// Drops actors, with all that is done to them: half of them at a time, then a quarter, down to each.
pub(super) fn drop_actors(shrinker: &mut Shrinker) -> bool {
    let spawns = |lines: &[Line]| lines.iter().filter_map(names::spawned).count();
    sweep(shrinker, 1, spawns, |shrinker, run| {
        let mut place = 0..;
        let stays = |line: &&Line| names::spawned(line).is_none() || !place.next().is_some_and(|at| run.contains(&at));
        shrinker.attempt_lines(shrinker.best.lines.iter().filter(stays).cloned().collect())
    })
}

/// Drops all the lines of a kind, such as every wait or every application of one effect: half of the kinds at a time,
/// down to each.
pub(super) fn drop_kinds(shrinker: &mut Shrinker) -> bool {
    sweep(
        shrinker,
        1,
        |lines| kinds(lines).len(),
        |shrinker, run| {
            let gone = &kinds(&shrinker.best.lines)[run];
            let stays = |line: &&Line| LineKind::of(line).is_none_or(|kind| !gone.contains(&kind));
            shrinker.attempt_lines(shrinker.best.lines.iter().filter(stays).cloned().collect())
        },
    )
}

#[derive(PartialEq)]
struct LineKind {
    step: Discriminant<Step>,
    command: Option<Discriminant<Command>>,
    rule: Option<Name>,
}

impl LineKind {
    /// Classifies a line. Spawns have no kind, since [`drop_actors`] handles them.
    fn of(line: &Line) -> Option<Self> {
        let command = match &line.step {
            Step::Command(Command::Spawn { .. }) => return None,
            Step::Command(command) | Step::Repeated(command, _) => Some(command),
            _ => None,
        };
        let rule = command.and_then(|command| match command {
            Command::Apply { effect, .. } | Command::Spec { effect, .. } => Some(effect.clone()),
            Command::Request(Request { kind: RequestKind::Activate { ability, .. }, .. }) => Some(ability.clone()),
            _ => None,
        });
        Some(Self { step: discriminant(&line.step), command: command.map(discriminant), rule })
    }
}

/// Lists the distinct kinds of line, in order of first appearance.
fn kinds(lines: &[Line]) -> Vec<LineKind> {
    let mut kinds = Vec::new();
    for kind in lines.iter().filter_map(LineKind::of) {
        if !kinds.contains(&kind) {
            kinds.push(kind);
        }
    }
    kinds
}

/// Drops runs of lines, from half of them down to each.
pub(super) fn drop_runs(shrinker: &mut Shrinker) -> bool {
    drop_runs_down_to(shrinker, 1)
}

/// As [`drop_runs`], without the many short ones.
pub(super) fn drop_long_runs(shrinker: &mut Shrinker) -> bool {
    drop_runs_down_to(shrinker, shrinker.best.lines.len().div_ceil(LONG_RUNS))
}

fn drop_runs_down_to(shrinker: &mut Shrinker, shortest: usize) -> bool {
    sweep(shrinker, shortest, <[Line]>::len, |shrinker, run| {
        let (before, rest) = shrinker.best.lines.split_at(run.start);
        let (inside, after) = rest.split_at(run.len());
        // Dropping a run succeeds more often if its setup lines and total wait stay, since later lines rely on them.
        let setup: Vec<Line> = inside.iter().filter(|line| sets_up(line)).cloned().collect();
        let waited = inside.iter().filter_map(waited).fold(0, u64::saturating_add);
        let timed = [&setup[..], &[Step::Wait(Micros(waited)).into()]].concat();
        let mut remains = vec![Vec::new()];
        remains.extend((!setup.is_empty()).then_some(setup));
        remains.extend((waited > 0).then_some(timed));
        remains.retain(|left| left.len() < inside.len());
        let candidates: Vec<_> = remains.iter().map(|left| [before, left, after].concat()).collect();
        candidates.into_iter().any(|lines| shrinker.attempt_lines(lines))
    })
}

/// Drops two lines that can only go together, such as the adding and removing of a tag.
pub(super) fn drop_pairs(shrinker: &mut Shrinker) -> bool {
    let count = shrinker.best.lines.len();
    let mut pairs = (2..count).flat_map(|second| (0..second - 1).map(move |first| (first, second)));
    count <= FEW_LINES
        && pairs.any(|(first, second)| {
            let mut lines = shrinker.best.lines.clone();
            lines.remove(second);
            lines.remove(first);
            shrinker.attempt_lines(lines)
        })
}

pub(super) fn waited(line: &Line) -> Option<u64> {
    match line.step {
        Step::Wait(Micros(micros)) => Some(micros),
        _ => None,
    }
}

fn sets_up(line: &Line) -> bool {
    use Command::{Experience, Give, Grant, Spawn};
    matches!(line.step, Step::Client(..) | Step::Command(Spawn { .. } | Grant { .. } | Give { .. } | Experience(_)))
}

/// Calls `drop` on ranges of the counted items, last range first, halving their size down to `least`.
fn sweep(
    shrinker: &mut Shrinker,
    least: usize,
    count: impl Fn(&[Line]) -> usize,
    mut drop: impl FnMut(&mut Shrinker, Range<usize>) -> bool,
) -> bool {
    let mut helped = false;
    let mut size = count(&shrinker.best.lines);
    while size >= least.max(1) {
        let mut end = count(&shrinker.best.lines);
        while end > 0 && !shrinker.is_spent() {
            let start = end.saturating_sub(size);
            helped |= drop(shrinker, start..end);
            end = start.min(count(&shrinker.best.lines));
        }
        size = if size == 1 { 0 } else { size.min(count(&shrinker.best.lines)).div_ceil(2) };
    }
    helped
}
