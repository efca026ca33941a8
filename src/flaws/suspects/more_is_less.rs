//! More is not less: a higher level or amount, or one more application, must not give a weaker result.

use super::{Act, ActCause, Examiner, Lasting, Play, Suspicion, differs, order::subject};
use crate::wording::Number;
use gas_schema::{
    ActorNumber, AttributeName, Command, EffectState, Happening, Micros, Name, Request, RequestKind, Step,
};
use std::collections::BTreeMap;

/// How many values of a level or a caller value are tried.
const POINTS: u8 = 21;

fn held<'a>(play: &'a Play, act: &Act) -> Option<&'a EffectState> {
    play.actor(act.target)?.effects.iter().rfind(|held| held.spec.effect == act.effect)
}

fn suspicion(play: &Play, act: &Act, detail: String) -> Suspicion {
    Suspicion { rule: act.effect.clone(), detail, involved: Vec::new(), play: play.clone() }
}

/// Applying an effect must not weaken or shorten what is there already.
pub(super) fn judge_replacement(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    let acts = play.acts.iter().filter(|act| act.lasting.is_some() && examiner.wants(&act.effect));
    acts.into_iter().find_map(|act| {
        let detail = weakened_value(examiner, play, act)
            .or_else(|| shortened(play, act))
            .or_else(|| weakened_tick(examiner, play, act))?;
        Some(suspicion(play, act, detail))
    })
}

fn weakened_value(examiner: &Examiner<'_>, play: &Play, act: &Act) -> Option<String> {
    let rules = examiner.rules;
    let (effect, trace) = (rules.effect(&act.effect)?, &play.outcomes[act.outcome].trace);
    let is_kin = |other: &Name| {
        let labels = rules.effect(other).into_iter().flat_map(|it| it.tags.iter().chain(&it.grants));
        *other == act.effect
            || labels.into_iter().any(|label| effect.tags.contains(label) || effect.grants.contains(label))
    };
    let replaces = rules.is_timed(&act.effect)
        && trace.iter().any(|it| {
            it.actor == act.target
                && matches!(&it.happening, Happening::Removed { effect, expired: false } if is_kin(effect))
        });
    act.changes_on_target().filter(|change| !change.is_base && differs(change.old, change.new)).find_map(|change| {
        let (mut old, mut new) = (change.old, change.new);
        let usual = match act.lasting?.0 {
            Lasting::Restacked if !act.overrides => {
                let earlier = play
                    .back()
                    .flat_map(|line| &line.acts)
                    .filter(|it| it.effect == act.effect && it.target == act.target);
                let added = earlier
                    .filter(|it| matches!(it.lasting, Some((Lasting::Added, _))))
                    .flat_map(Act::changes_on_target);
                added.into_iter().find(|it| it.attribute == change.attribute)?.asked
            }
            _ if act.overrides && rules.is_timed(&act.effect) => {
                let base = play.attribute(act.target, &change.attribute)?.base;
                ((old > base) == (new > base) && (old < 0.0) == (base < 0.0) && differs(new, base))
                    .then_some(new - base)?
            }
            _ if replaces && play.command().is_some() => {
                (old, new) = (
                    play.before().attribute(act.target, &change.attribute)?.current,
                    play.attribute(act.target, &change.attribute)?.current,
                );
                change.asked
            }
            _ => return None,
        };
        let (who, attribute) = (play.who(act.target), rules.short_name(&change.attribute));
        let way = if usual > 0.0 { "raises" } else { "lowers" };
        (differs(old, new) && (new > old) != (usual > 0.0)).then(|| {
            format!("it {way} {attribute}, yet this application takes {who}'s from {} to {}", Number(old), Number(new))
        })
    })
}

fn shortened(play: &Play, act: &Act) -> Option<String> {
    let (Lasting::Restacked, Some(left)) = act.lasting? else { return None };
    let had = held(play.before(), act)?.expiry.filter(|due| *due >= play.state.now)?.time_left(play.state.now);
    (play.command().is_some() && left < had)
        .then(|| format!("applying it again cuts its time left on {} from {had} s to {left} s", play.who(act.target)))
}

/// The amounts of an effect's next tick.
fn next_tick(examiner: &Examiner<'_>, play: &Play, act: &Act) -> Option<Vec<(AttributeName, f32)>> {
    let ticked = examiner.wait(play, Micros(held(play, act)?.next_tick?.0.checked_sub(play.state.now.0)?));
    let tick = ticked
        .acts
        .iter()
        .find(|it| it.cause == ActCause::Tick && it.effect == act.effect && it.target == act.target)?;
    Some(tick.changes_on_target().map(|change| (change.attribute.clone(), change.asked)).collect())
}

fn weakened_tick(examiner: &Examiner<'_>, play: &Play, act: &Act) -> Option<String> {
    let (old, new) = (held(play.before(), act)?, held(play, act).filter(|it| it.period.is_some())?);
    if act.lasting?.0 != Lasting::Restacked
        || old.spec == new.spec
        || play.command().is_none()
        || !examiner.may_try(("tick", &act.effect), 12)
    {
        return None;
    }
    let (old, new) = (next_tick(examiner, play.before(), act)?, next_tick(examiner, play, act)?);
    let ((attribute, old), (_, new)) =
        old.iter().zip(&new).find(|(old, new)| old.0 == new.0 && new.1.abs() < old.1.abs() && differs(old.1, new.1))?;
    let (who, attribute) = (play.who(act.target), examiner.rules.short_name(attribute));
    Some(format!(
        "applying it again cuts what each tick does to {who}'s {attribute} from {} to {}",
        Number(*old),
        Number(*new)
    ))
}

/// Applying a periodic effect again and again must not keep it from ever ticking.
pub(super) fn judge_starved_ticks(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    let restacks = |act: &&Act| {
        matches!(act.lasting, Some((Lasting::Restacked, _))) && act.executed.is_none() && play.command().is_some()
    };
    play.acts.iter().filter(restacks).filter(|act| examiner.wants(&act.effect)).find_map(|act| {
        let (old, new) = (held(play.before(), act)?, held(play, act).filter(|it| it.on)?);
        let (period, interval) =
            (new.period?, Micros(new.next_tick?.0.checked_sub(old.next_tick?.0).filter(|late| *late > 0)?));
        let turns = (2 * period.0).div_ceil(interval.0);
        if turns > 40 || !examiner.may_try(("starved", &act.effect, interval.0), 4) {
            return None;
        }
        // A recovery that each hit puts off is by design.
        next_tick(examiner, play, act)
            .filter(|amounts| amounts.iter().any(|it| it.1 < 0.0) || act.cause != ActCause::Queued)?;
        let mut now = play.clone();
        for _ in 0..turns {
            let waited = examiner.wait(&now, interval);
            let has_ticked = waited
                .acts
                .iter()
                .any(|it| it.cause == ActCause::Tick && it.effect == act.effect && it.target == act.target);
            now =
                examiner.then_accepted(&waited, &play.step).filter(|_| !has_ticked && held(&waited, act).is_some())?;
        }
        let detail = format!(
            "each application restarts its period of {period} s, so applied every {interval} s it never ticks on {}",
            play.who(act.target)
        );
        Some(suspicion(play, act, detail))
    })
}

/// What one amount of the last line is: an effect on an actor, and its attribute or, with none, its duration.
type Amount = (Name, ActorNumber, Option<AttributeName>);

/// As a level or a caller value rises, what an effect does must not turn around, nor only fall with the level.
pub(super) fn judge_scaling(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    let (rules, name) =
        (examiner.rules, subject(&play.step).filter(|_| play.acts.iter().any(|act| act.refusal.is_none()))?);
    let (Step::Command(Command::Apply { inputs, .. })
    | Step::Command(Command::Request(Request { kind: RequestKind::Activate { inputs, .. }, .. }))) = &play.step
    else {
        return None;
    };
    let has_levels = rules.level_at(0.0) < rules.level_at(1.0);
    let mut varied =
        has_levels.then_some(None).into_iter().chain(inputs.callers.iter().map(|(caller, _)| Some(caller)));
    varied.find_map(|caller| {
        let value = |point: u8| {
            caller.map_or_else(
                || rules.level_at(f32::from(point) / f32::from(POINTS - 1)),
                |it| rules.caller_at(it, f32::from(point) / f32::from(POINTS - 1)),
            )
        };
        let mut values: Vec<f32> = (0..POINTS).map(value).collect();
        values.dedup();
        examiner.may_try(("scaling", name, caller), 2).then_some(())?;
        let results: Vec<_> = values
            .iter()
            .map(|value| amounts(examiner, &with_value(examiner, play, name, caller, *value)?))
            .collect::<Option<_>>()?;
        let series =
            |amount: &Amount| results.iter().map(|all| all.get(amount).map_or(0.0, |it| *it)).collect::<Vec<f32>>();
        let steps = |amount: &Amount, is_weaker: bool| {
            series(amount).windows(2).position(|it| {
                differs(it[0], it[1]) && it[0] * it[1] >= 0.0 && (it[1].abs() < it[0].abs()) == is_weaker
            })
        };
        let all: Vec<&Amount> = results.iter().flat_map(BTreeMap::keys).collect();
        let only_falls = caller.is_none() && all.iter().all(|amount| steps(amount, false).is_none());
        let keeps_sign =
            |amount: &Amount| series(amount).iter().all(|it| *it >= 0.0) || series(amount).iter().all(|it| *it <= 0.0);
        let amount = all.iter().find(|amount| {
            steps(amount, true).is_some() && keeps_sign(amount) && (only_falls || steps(amount, false).is_some())
        })?;
        let (place, series) = (steps(amount, true)?, series(amount));
        let what = amount.2.as_ref().map_or("seconds of duration".into(), |attribute| rules.short_name(attribute));
        let (key, [low, high, strong, weak]) = (
            caller.map_or("level", Name::as_str),
            [values[place], values[place + 1], series[place], series[place + 1]].map(Number),
        );
        let detail = format!("it gives {strong} {what} at {key}={low}, and only {weak} at {key}={high}");
        Some(Suspicion { rule: amount.0.clone(), detail, involved: Vec::new(), play: play.clone() })
    })
}

/// The play with another caller value in its last line, or with another level for the effect or ability `name`.
fn with_value(examiner: &Examiner<'_>, play: &Play, name: &Name, caller: Option<&Name>, value: f32) -> Option<Play> {
    let is_grant = |line: &&Play| matches!(line.command(), Some(Command::Grant { ability, .. }) if ability == name);
    let is_activation = matches!(play.command(), Some(Command::Request(_)));
    let first = if caller.is_none() && is_activation { play.back().filter(is_grant).last()? } else { play };
    let mut steps = play.steps_since(first.length - 1);
    let last = steps.len() - 1;
    for (place, step) in steps.iter_mut().enumerate() {
        match (step, caller) {
            (Step::Command(Command::Grant { ability, level, .. }), None) if ability == name => *level = value,
            (Step::Command(Command::Apply { level, .. }), None) if place == last => *level = value,
            (
                Step::Command(
                    Command::Apply { inputs, .. }
                    | Command::Request(Request { kind: RequestKind::Activate { inputs, .. }, .. }),
                ),
                Some(caller),
            ) => {
                inputs.callers.iter_mut().filter(|it| it.0 == *caller).for_each(|it| it.1 = value);
            }
            _ => {}
        }
    }
    examiner.then_all(first.before(), &steps).filter(|play| play.refusal.is_none() && !play.ran_away)
}

/// What the last line's own effects did. Prices are left out, since they may rightly fall.
fn amounts(examiner: &Examiner<'_>, play: &Play) -> Option<BTreeMap<Amount, f32>> {
    let is_price = |effect: &Name| {
        examiner
            .rules
            .abilities
            .iter()
            .any(|it| [&it.cost, &it.cooldown].iter().any(|own| own.as_ref() == Some(effect)))
    };
    let mut amounts = BTreeMap::new();
    for act in play.acts.iter().filter(|act| act.cause != ActCause::Queued && !is_price(&act.effect)) {
        // A restack shows only a difference, and not the effect's own amount.
        act.lasting.is_none_or(|(lasting, _)| lasting == Lasting::Added).then_some(())?;
        let own = act.changes_on_target().take(1).map(|change| (Some(change.attribute.clone()), change.asked));
        let duration = act.lasting.and_then(|it| it.1).map(|left| (None, left.0 as f32 / 1e6));
        for (attribute, amount) in own.chain(duration) {
            *amounts.entry((act.effect.clone(), act.target, attribute)).or_default() += amount;
        }
    }
    Some(amounts)
}
