//! Passes that make one line or actor do the work of two.

use super::drop_lines::{FEW_LINES, waited};
use super::{Reach, edit::Editor, names, shrinker::Shrinker, steps::Ranges};
use gas_schema::visit::StepNames;
use gas_schema::{Command, Lifetime, Line, Micros, Name, Request, RequestKind, RuleSet, Scenario, Step};

/// An actor is merged only into one of the first this many, which bounds the attempts.
const FEW_ACTORS: usize = 6;

/// As [`merge_actors`], unless there are too many to try.
pub(super) fn merge_few_actors(shrinker: &mut Shrinker) -> bool {
    shrinker.best.lines.iter().filter_map(names::spawned).count() <= FEW_ACTORS && merge_actors(shrinker)
}

/// Tries to replace each actor with another, so that its spawn can go.
pub(super) fn merge_actors(shrinker: &mut Shrinker) -> bool {
    let actors: Vec<Name> = shrinker.best.lines.iter().filter_map(names::spawned).cloned().collect();
    let mut helped = false;
    for gone in actors.iter().rev() {
        for kept in actors.iter().take(FEW_ACTORS).filter(|kept| *kept != gone) {
            helped |= merged(&shrinker.best.lines, gone, kept).is_some_and(|lines| shrinker.attempt_lines(lines));
        }
    }
    helped
}

fn merged(lines: &[Line], gone: &Name, kept: &Name) -> Option<Vec<Line>> {
    let spawn_of = |actor| lines.iter().position(|line| names::spawned(line) == Some(actor));
    let (gone_at, kept_at) = (spawn_of(gone)?, spawn_of(kept)?);
    let mut lines = lines.to_vec();
    lines[gone_at.min(kept_at)] = lines[kept_at].clone();
    lines.remove(gone_at.max(kept_at));
    for line in &mut lines {
        StepNames::of(&mut line.step).actors().filter(|actor| *actor == gone).for_each(|actor| *actor = kept.clone());
        if let Step::Client(_, owned, _) = &mut line.step {
            owned.sort();
            owned.dedup();
        }
    }
    Some(lines)
}

/// An application, and how many times its line makes it.
fn application(line: &Line) -> Option<(&Command, u32)> {
    match &line.step {
        Step::Command(command @ (Command::Apply { .. } | Command::ApplySpec { .. })) => Some((command, 1)),
        Step::Repeated(command, times) => Some((command, *times)),
        _ => None,
    }
}

/// The line that makes an application so many times, unless that alone could fill an actor (STEP-5).
fn repeated(rules: &RuleSet, command: &Command, times: u32) -> Option<Line> {
    let piles_up = match command {
        Command::Apply { effect, .. } => rules
            .effects
            .iter()
            .any(|each| each.name == *effect && each.duration != Lifetime::Instant && each.stacking.is_none()),
        _ => true,
    };
    let most = if piles_up { rules.settings.max_effects.div_ceil(2) } else { 4096 };
    (times <= most).then(|| Step::Repeated(command.clone(), times).into())
}

/// Turns the applications of one effect, or of any, into one line with `stacks=N`.
pub(super) fn fold_alike(shrinker: &mut Shrinker) -> bool {
    fold_into_last(shrinker, usize::MAX)
}

/// As [`fold_alike`], but only into the lines just before the failure.
pub(super) fn fold_last(shrinker: &mut Shrinker) -> bool {
    fold_into_last(shrinker, FEW_LINES)
}

fn fold_into_last(shrinker: &mut Shrinker, lines: usize) -> bool {
    let same_effect = |a: &Command, b: &Command| match (a, b) {
        (Command::Apply { effect: a, .. }, Command::Apply { effect: b, .. }) => a == b,
        _ => a == b,
    };
    let likenesses: [fn(&Command, &Command) -> bool; 3] = [|_, _| true, same_effect, |a, b| a == b];
    let mut helped = false;
    let mut place = shrinker.best.lines.len();
    for _ in 0..lines {
        if place == 0 || shrinker.is_spent() {
            break;
        }
        place -= 1;
        let mut candidates: Vec<_> =
            likenesses.iter().filter_map(|&alike| folded(&shrinker.best, place, alike)).collect();
        candidates.dedup();
        helped |= candidates.into_iter().any(|lines| shrinker.attempt_lines(lines));
        place = place.min(shrinker.best.lines.len());
    }
    helped
}

fn folded(scenario: &Scenario, place: usize, alike: fn(&Command, &Command) -> bool) -> Option<Vec<Line>> {
    let (command, own) = application(&scenario.lines[place])?;
    let (before, after) = (&scenario.lines[..place], &scenario.lines[place + 1..]);
    let times_alike =
        |line: &Line| application(line).filter(|(other, _)| alike(command, other)).map(|(_, times)| times);
    let more = before.iter().filter_map(times_alike).reduce(u32::saturating_add)?;
    let line = repeated(&scenario.rules, command, own.saturating_add(more))?;
    let others = before.iter().filter(|line| times_alike(line).is_none());
    Some(others.chain([&line]).chain(after).cloned().collect())
}

/// Joins each line with the next of its kind, at the place of either.
pub(super) fn join_lines(scenario: &mut Scenario, editor: &mut Editor) {
    let lines = &scenario.lines;
    let joins = (0..lines.len()).filter_map(|first| {
        let join = |second| Some((first, second, joined(&scenario.rules, &lines[first], &lines[second])?));
        (first + 1..lines.len()).take(FEW_LINES).find_map(join)
    });
    let mut placed = joins.flat_map(|(first, second, line)| {
        let later = (second > first + 1).then(|| (second, first, line.clone()));
        [(first, second, line)].into_iter().chain(later)
    });
    if let Some((kept, gone, line)) = placed.find(|_| editor.takes()) {
        scenario.lines[kept] = line;
        scenario.lines.remove(gone);
    }
}

fn joined(rules: &RuleSet, first: &Line, second: &Line) -> Option<Line> {
    if let (Some(a), Some(b)) = (waited(first), waited(second)) {
        return Some(Step::Wait(Micros(a.checked_add(b)?)).into());
    }
    if let (Some((a, times_a)), Some((b, times_b))) = (application(first), application(second)) {
        return repeated(rules, b, times_a.saturating_add(times_b)).filter(|_| a == b);
    }
    let (Step::Command(first), Step::Command(second)) = (&first.step, &second.step) else { return None };
    let command = match (first, second) {
        (Command::Tag { actor, changes }, Command::Tag { actor: other, changes: more }) if actor == other => {
            Command::Tag { actor: actor.clone(), changes: [&changes[..], more].concat() }
        }
        (
            Command::Spec { label, effect, source, level, inputs },
            Command::ApplySpec { spec, target, label: result },
        ) if label == spec => Command::Apply {
            effect: effect.clone(),
            target: target.clone(),
            source: Some(source.clone()),
            level: *level,
            inputs: inputs.clone(),
            label: result.clone(),
        },
        _ => return None,
    };
    Some(Step::Command(command).into())
}

/// Strengthens one line so that another can go, such as one strong hit in place of several weak ones.
pub(super) fn strengthen_and_drop(shrinker: &mut Shrinker) -> bool {
    let count = shrinker.best.lines.len();
    if count > 2 * FEW_LINES {
        return false;
    }
    let start = shrinker.best.clone();
    (0..count).rev().any(|place| {
        stronger(&start, place, shrinker.reach).into_iter().any(|line| {
            (0..count).filter(|&other| other != place).any(|other| {
                let mut lines = start.lines.clone();
                lines[place] = line.clone();
                lines.remove(other);
                shrinker.attempt_lines(lines)
            })
        })
    })
}

fn stronger(scenario: &Scenario, place: usize, reach: Reach) -> Vec<Line> {
    let (rules, line) = (&scenario.rules, &scenario.lines[place]);
    let mut lines = Vec::new();
    if let Some(micros) = waited(line) {
        let longer = [micros.saturating_mul(2), micros.saturating_add(1_000_000), micros.saturating_add(10_000_000)];
        lines.extend(longer.map(|micros| Step::Wait(Micros(micros)).into()));
    }
    if let Some((command, times)) = application(line) {
        let more = [times.saturating_add(1), times.saturating_mul(4), times.saturating_mul(32)];
        lines.extend(more.into_iter().filter_map(|times| repeated(rules, command, times)));
    }
    if reach == Reach::Steps {
        lines.extend(with_max_inputs(line, &Ranges::of(rules, reach)));
    }
    lines
}

/// The line with its level and caller values as high as `[check]` allows.
fn with_max_inputs(line: &Line, ranges: &Ranges) -> Option<Line> {
    let mut top = line.clone();
    let (Step::Command(command) | Step::Repeated(command, _)) = &mut top.step else { return None };
    let inputs = match command {
        Command::Apply { level, inputs, .. } | Command::Spec { level, inputs, .. } => {
            *level = ranges.levels().1;
            inputs
        }
        Command::Request(Request {
            kind: RequestKind::Activate { inputs, .. } | RequestKind::Event { inputs, .. },
            ..
        }) => inputs,
        _ => return None,
    };
    inputs.callers.iter_mut().for_each(|(name, value)| *value = ranges.caller(name).1);
    (top != *line).then_some(top)
}
