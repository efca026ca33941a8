//! An effect has one direction: it must not lower a value in one state and raise it in another.

use super::acts::Change;
use super::{Act, ActCause, Examiner, Lasting, Play, Purpose, Suspicion, differs};
use crate::random::hash_of;
use crate::wording::Number;
use gas_schema::{Command, Operation, Request, RequestKind, Step};
use std::{cell::RefCell, collections::BTreeMap, mem::discriminant};

/// Other plays are tried only for a play this short, since each costs as much as the play.
const LONGEST_PLAY: usize = 48;

/// For each key of [`directed`], the first plays in which the value fell and in which it rose.
#[derive(Default)]
pub(super) struct SeenDirections(RefCell<BTreeMap<u64, [Option<Play>; 2]>>);

/// The changes of a line that have a direction, each with a key that is the same for those that should agree.
fn directed<'a>(examiner: &'a Examiner<'_>, line: &'a Play) -> impl Iterator<Item = (u64, &'a Act, &'a Change)> {
    let acts = line.acts.iter().enumerate().filter(|(_, act)| !act.overrides);
    acts.flat_map(move |(place, act)| {
        // A rule that passes the amount may mean either sign, so each place that applies such an effect stands alone.
        let site = (!examiner.rules.needs.effect(&act.effect).is_empty() && act.cause != ActCause::Host).then(|| {
            let earlier =
                line.acts[..place].iter().filter(|it| it.outcome == act.outcome && it.effect == act.effect).count();
            let start = line.outcomes[act.outcome].trace.first().map(|entry| discriminant(&entry.happening));
            (&act.cause, earlier, start, line.command().map(discriminant))
        });
        let is_restack = matches!(act.lasting, Some((Lasting::Restacked, _)));
        // A heal at full health has a direction too, although its bound hides it.
        let is_at_bound = move |it: &Change| {
            let bounds =
                line.attribute(it.actor, &it.attribute).map(|value| if it.asked > 0.0 { value.max } else { value.min });
            it.is_base && differs(it.asked, 0.0) && bounds.flatten() == Some(it.new)
        };
        let changes = act
            .changes_on_target()
            .filter(move |it| (differs(it.old, it.new) || is_at_bound(it)) && (it.is_base || !is_restack));
        changes.map(move |change| (hash_of((&act.effect, &change.attribute, change.is_base, site)), act, change))
    })
}

/// How far the value moved, or would have but for its bound.
fn amount(change: &Change) -> f32 {
    if differs(change.old, change.new) { change.new - change.old } else { change.asked }
}

pub(super) fn judge_direction(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    directed(examiner, play).filter(|(_, act, _)| examiner.wants(&act.effect)).find_map(|(key, _, change)| {
        if let Purpose::Deciding(_) = examiner.purpose {
            return compare(examiner, play, key);
        }
        let (rises, mut seen) = (usize::from(amount(change) > 0.0), examiner.directions.0.borrow_mut());
        let plays = seen.entry(key).or_default();
        plays[rises].get_or_insert_with(|| play.clone());
        let opposite = plays[1 - rises].clone().filter(|_| examiner.may_try((key, rises), 3))?;
        drop(seen);
        compare(examiner, play, key).or_else(|| compare(examiner, &opposite, key))
    })
}

/// Looks for the opposite of what the last line did: earlier in the play, and in plays that differ a little from it.
fn compare(examiner: &Examiner<'_>, play: &Play, key: u64) -> Option<Suspicion> {
    let (_, act, change) = directed(examiner, play).filter(|it| it.0 == key && differs(it.2.old, it.2.new)).last()?;
    let rises = change.new > change.old;
    let others = similar(examiner, play).into_iter().filter_map(|steps| examiner.then_all(play.cut_to(0), &steps));
    [play.clone()].into_iter().chain(others).filter(|other| !other.ran_away).find_map(|other| {
        let mut all = other.back().flat_map(|line| directed(examiner, line));
        let (_, usual, opposite) = all.find(|(own, _, it)| *own == key && (amount(it) > 0.0) != rises)?;
        let [here, there] = if rises { ["raises", "lowers"] } else { ["lowers", "raises"] };
        let (who, attribute) = (play.who(act.target), examiner.rules.short_name(&change.attribute));
        let [old, new, amount] = [change.old, change.new, amount(opposite).abs()].map(Number);
        let detail =
            format!("it {here} {who}'s {attribute} from {old} to {new}, and in another state {there} it by {amount}");
        // Effects that turn around in one hook or one execution have one cause.
        let involved = match (&act.executed, &usual.executed) {
            (Some((hooked, a)), Some((_, b))) if (*a > 0.0) == (*b > 0.0) && *hooked != change.attribute => {
                vec![hooked.name.clone()]
            }
            _ => examiner.rules.effect_mentions(&act.effect)?.uses.clone(),
        };
        Some(Suspicion { rule: act.effect.clone(), detail, involved, play: play.clone() })
    })
}

/// The play's steps with earlier ones left out, with the highest or lowest numbers, or with another archetype.
fn similar(examiner: &Examiner<'_>, play: &Play) -> Vec<Vec<Step>> {
    let (rules, steps) = (examiner.rules, if play.length <= LONGEST_PLAY { play.steps_since(0) } else { Vec::new() });
    let sets_up = |step: &Step| matches!(step, Step::Command(Command::Spawn { .. } | Command::Grant { .. }));
    let without = |is_left_out: &dyn Fn(usize) -> bool| {
        steps
            .iter()
            .enumerate()
            .filter(|(place, step)| sets_up(step) || !is_left_out(*place))
            .map(|it| it.1.clone())
            .collect()
    };
    let mut all: Vec<Vec<Step>> = Vec::new();
    for place in (0..steps.len().saturating_sub(1)).filter(|place| !sets_up(&steps[*place])) {
        all.extend([without(&|own| own == place), without(&|own| own <= place)]);
    }
    for share in [1.0, 0.05] {
        all.push(
            steps
                .iter()
                .cloned()
                .map(|mut step| {
                    if let Step::Command(Command::Apply { level, .. } | Command::Grant { level, .. }) = &mut step {
                        *level = rules.level_at(share);
                    }
                    if let Step::Command(
                        Command::Apply { inputs, .. }
                        | Command::Request(Request { kind: RequestKind::Activate { inputs, .. }, .. }),
                    ) = &mut step
                    {
                        inputs.callers.iter_mut().for_each(|(name, value)| *value = rules.caller_at(name, share));
                    }
                    step
                })
                .collect(),
        );
    }
    for (place, step) in steps.iter().enumerate() {
        let Step::Command(Command::Spawn { actor, group, level, .. }) = step else { continue };
        for archetype in rules.allowed.archetypes.iter().take(6).cloned().map(Some) {
            let spawn =
                Step::Command(Command::Spawn { actor: actor.clone(), archetype, group: group.clone(), level: *level });
            all.push([&steps[..place], &[spawn], &steps[place + 1..]].concat());
        }
    }
    all.retain(|other| *other != steps);
    all.dedup();
    all
}

/// AGG-4: reductions by `multiply` add up, so several can take a value past 0, where one more no longer slows.
pub(super) fn judge_sign(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    play.acts.iter().find_map(|act| {
        let modifiers = &examiner.rules.effect(&act.effect)?.modifiers;
        let scales = |change: &Change| {
            modifiers.iter().any(|it| {
                it.attribute.name == change.attribute.name
                    && matches!(it.operation, Operation::Multiply | Operation::Divide)
            })
        };
        let change = act
            .changes_on_target()
            .find(|it| !it.is_base && it.old >= 0.0 && it.new < 0.0 && differs(it.new, 0.0) && scales(it))?;
        let value = play.attribute(act.target, &change.attribute).filter(|it| it.base > 0.0)?;
        let (who, attribute) = (play.who(act.target), examiner.rules.short_name(&change.attribute));
        let detail = format!(
            "percentages add up past 100%, and turn {who}'s {attribute} of {} into {}",
            Number(value.base),
            Number(change.new)
        );
        Some(Suspicion {
            rule: act.effect.clone(),
            detail,
            involved: vec![change.attribute.name.clone()],
            play: play.clone(),
        })
    })
}
