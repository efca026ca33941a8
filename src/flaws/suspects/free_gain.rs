//! Nothing comes for free: no cycle of steps may gain something on each turn and lose nothing, and no buff feed itself.

use super::{Act, ActCause, Examiner, Play, Suspicion, differs, last_steps, subject};
use crate::wording::Number;
use gas_schema::{ActorNumber, AttributeName, Command, Name, Operation, Request, RequestKind, Step, Term};

const LONGEST_CYCLE: usize = 7;
/// How many more times a buff is applied, to see whether it grows.
const REPEATS: usize = 4;

/// Whether a player can take the step at will. An effect that the host applies once has a price that it alone knows,
/// but one with no end is taken for an item, which can be put on and off.
fn is_at_will(examiner: &Examiner<'_>, step: &Step) -> bool {
    match step {
        Step::Command(Command::Apply { effect, .. }) => examiner.rules.is_infinite(effect),
        Step::Command(Command::Request(request)) => !matches!(request.kind, RequestKind::Event { .. }),
        Step::Command(
            Command::RemoveSelected { .. }
            | Command::Remove { .. }
            | Command::Give { .. }
            | Command::Take { .. }
            | Command::Tag { .. }
            | Command::Land { .. },
        )
        | Step::Wait(_) => true,
        _ => false,
    }
}

/// The first base that the lines after `start` raise and by how much, unless they lower any or leave the actor changed.
fn pure_gain(examiner: &Examiner<'_>, start: &Play, end: &Play, actor: ActorNumber) -> Option<(AttributeName, f32)> {
    let (rules, then, now) = (examiner.rules, start.actor(actor)?, end.actor(actor)?);
    now.attributes.iter().zip(&then.attributes).any(|(now, then)| now.base > then.base).then_some(())?;
    // Regeneration comes with time, whatever the steps are.
    let acts = end.back().take_while(|line| line.length > start.length).flat_map(|line| &line.acts);
    let regenerates =
        |effect: &Name| rules.is_infinite(effect) && rules.effect(effect).is_some_and(|it| it.periodic().is_some());
    let regeneration = acts
        .filter(|act| matches!(act.cause, ActCause::Tick | ActCause::Host) && regenerates(&act.effect))
        .flat_map(|act| &act.changes);
    let regained = |name: &AttributeName| {
        regeneration
            .clone()
            .filter(|it| it.actor == actor && it.attribute == *name && it.new > it.old)
            .map(|it| it.new - it.old)
            .sum::<f32>()
    };
    let mut gain = None;
    for (now, then) in now.attributes.iter().zip(&then.attributes).filter(|(now, then)| now.name == then.name) {
        let earned = now.base - regained(&now.name);
        if differs(earned, then.base) {
            (earned > then.base).then_some(())?;
            gain.get_or_insert_with(|| (now.name.clone(), earned - then.base));
        }
    }
    let lasting = |it: &gas_schema::ActorState| it.effects.iter().filter(|it| it.expiry.is_none()).count();
    gain.filter(|_| {
        !end.ran_away
            && now.attributes.len() == then.attributes.len()
            && lasting(now) == lasting(then)
            && now.running.len() == then.running.len()
    })
}

/// Plays the steps twice more, and gives what each turn gains if both are pure gains or the second meets a bound.
fn repeats(examiner: &Examiner<'_>, play: &Play, cycle: &[Step], actor: ActorNumber) -> Option<(AttributeName, f32)> {
    let turn = |play: &Play| {
        cycle
            .iter()
            .try_fold(play.clone(), |play, step| examiner.then_when_ready(&play, step))
            .map(|it| examiner.finish(&it, actor))
    };
    let second = turn(play)?;
    let (gain, third) = (pure_gain(examiner, play, &second, actor)?, turn(&second)?);
    let is_full = third.attribute(actor, &gain.0).is_some_and(|it| it.max.is_some_and(|max| !differs(it.base, max)));
    (is_full || pure_gain(examiner, &second, &third, actor).is_some()).then_some(gain)
}

pub(super) fn judge_cycle(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    let firsts =
        play.back().take(LONGEST_CYCLE).take_while(|line| line.refusal.is_none() && is_at_will(examiner, &line.step));
    firsts.filter(|first| first.command().is_some()).find_map(|first| {
        let start = first.before();
        let actor = play
            .state
            .actors
            .iter()
            .map(|it| it.number)
            .find(|actor| pure_gain(examiner, start, play, *actor).is_some())?;
        let cycle = play.steps_since(start.length);
        let is_use = |step: &&Step| {
            matches!(
                step,
                Step::Command(Command::Request(Request {
                    kind: RequestKind::Activate { .. } | RequestKind::Press { .. },
                    ..
                }))
            )
        };
        let choices: Vec<&Step> =
            cycle.iter().filter(|step| !matches!(step, Step::Wait(_) | Step::Command(Command::Land { .. }))).collect();
        let names: Vec<&Name> = choices.iter().copied().filter_map(subject).collect();
        let rule = names
            .iter()
            .copied()
            .min()
            .filter(|rule| examiner.wants(rule) && examiner.may_try((&names, choices.len()), 4))?;
        // What one actor's ability gives another is paid for by the first, or is a gift.
        let name = play.names.reachable_name(actor)?;
        choices
            .iter()
            .all(|step| !matches!(step, Step::Command(Command::Request(request)) if request.actor != *name))
            .then_some(())?;
        let (attribute, gain) = repeats(examiner, play, &cycle, actor)?;
        let costs: Vec<_> = names
            .iter()
            .filter_map(|name| examiner.rules.effect(examiner.rules.ability(name)?.cost.as_ref()?))
            .collect();
        let is_price = |it: &gas_schema::Modifier| {
            it.attribute.name == attribute.name && !matches!(it.magnitude.term, Term::Number(number) if number > 0.0)
        };
        // An ability that gives by itself, and has no price in what it gives, is meant to be free.
        let is_gift = |step: &&Step| {
            let alone = std::slice::from_ref(*step);
            is_use(step)
                && play
                    .since(start.length)
                    .into_iter()
                    .chain([start])
                    .any(|from| repeats(examiner, from, alone, actor).is_some())
        };
        let is_suspect = if choices.len() == 1 {
            costs.iter().flat_map(|cost| &cost.modifiers).any(is_price)
        } else {
            !choices.iter().any(is_gift)
        };
        let (steps, who, what) = (last_steps(cycle.len()), play.who(actor), examiner.rules.short_name(&attribute));
        let detail = format!(
            "the last {steps} can be repeated, and each turn gives {who} {} {what} and costs nothing",
            Number(gain)
        );
        let acting = play
            .since(start.length)
            .into_iter()
            .flat_map(|line| &line.acts)
            .filter(|act| act.changes.iter().any(|it| it.attribute == attribute));
        let involved = acting.map(|act| act.effect.clone()).chain(names.iter().copied().cloned()).collect();
        is_suspect.then(|| Suspicion { rule: rule.clone(), detail, involved, play: play.clone() })
    })
}

/// A buff feeds itself if each application gives more than the last, or still gives more when it adds no stack.
pub(super) fn judge_feedback(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    let reads = |act: &Act| examiner.rules.effect_mentions(&act.effect).is_some_and(|it| !it.reads.is_empty());
    // Two buffs can also feed each other.
    let other = play.before();
    let may_be_pair =
        subject(&other.step) != subject(&play.step) && other.acts.iter().any(|act| act.lasting.is_some() && reads(act));
    feedback(examiner, play, &[&play.step])
        .or_else(|| may_be_pair.then(|| feedback(examiner, play, &[&other.step, &play.step]))?)
}

fn feedback(examiner: &Examiner<'_>, play: &Play, turn: &[&Step]) -> Option<Suspicion> {
    let rules = examiner.rules;
    turn.iter().all(|step| matches!(step, Step::Command(_))).then_some(())?;
    play.acts.iter().filter(|act| act.lasting.is_some() && examiner.wants(&act.effect)).find_map(|act| {
        let change = act.changes_on_target().find(|it| !it.is_base && differs(it.old, it.new))?;
        let is_exponential = rules.effect(&act.effect)?.modifiers.iter().any(|it| it.operation == Operation::Compound);
        let can_feed =
            !rules.effect_mentions(&act.effect)?.reads.is_empty() || !rules.needs.effect(&act.effect).is_empty();
        (can_feed && !is_exponential && examiner.may_try(("feedback", &act.effect, subject(turn[0])), 3))
            .then_some(())?;
        let again =
            |last: &Play| turn.iter().try_fold(last.clone(), |play, step| examiner.then_when_ready(&play, step));
        let plays: Vec<Play> = std::iter::successors(Some(play.clone()), again).take(REPEATS + 1).collect();
        let values: Vec<_> =
            plays.iter().map(|play| play.attribute(act.target, &change.attribute)).collect::<Option<_>>()?;
        let gains: Vec<f32> =
            values.windows(2).map(|pair| (pair[1].current - pair[0].current) * change.asked.signum()).collect();
        let stacks = |play: &Play| -> u32 {
            play.state
                .actors
                .iter()
                .flat_map(|it| &it.effects)
                .filter(|it| rules.effect_mentions(&it.spec.effect).is_some_and(|it| !it.writes.is_empty()))
                .map(|it| u32::from(it.count))
                .sum()
        };
        let speeds_up = gains.windows(2).take(2).all(|pair| pair[1] > 1.01 * pair[0])
            && gains.first().is_some_and(|it| *it > 1.01 * change.asked.abs());
        let is_fed = gains.len() >= 3
            && gains[..2].iter().all(|gain| differs(*gain, 0.0) && *gain > 0.0)
            && (speeds_up && turn.len() == 1 || plays.windows(2).all(|pair| stacks(&pair[1]) <= stacks(&pair[0])));
        let is_by_itself = values.iter().all(|it| it.base == values[0].base)
            && plays.iter().all(|it| {
                !it.ran_away && it.state.actors.iter().zip(&play.state.actors).all(|(a, b)| a.draws == b.draws)
            });
        let series: Vec<_> = [change.old]
            .into_iter()
            .chain(values.iter().map(|it| it.current))
            .map(|it| Number(it).to_string())
            .collect();
        let (who, attribute) = (play.who(act.target), rules.short_name(&change.attribute));
        let detail = format!(
            "it feeds on its own result: with the last {} repeated, {who}'s {attribute} goes {}",
            last_steps(turn.len()),
            series.join(", ")
        );
        (is_fed && is_by_itself).then(|| Suspicion {
            rule: act.effect.clone(),
            detail,
            involved: vec![change.attribute.name.clone()],
            play: play.clone(),
        })
    })
}
