//! What is temporary ends: once a buff, an item or an ability is over, all is as if it had never been.
//!
//! That holds only for what it is meant to take back, which is whatever some way of ending it does take back.

use super::temporary::Temporary;
use super::{ActCause, Examiner, Play, Suspicion, differs, order::subject, request, settling_time};
use crate::index::is_passive;
use crate::random::hash_of;
use crate::wording::Number;
use gas_schema::{
    ActorNumber, ActorState, AttributeName, Command, Entry, Happening, Name, RequestKind, Selector, Step,
};
use std::{cell::RefCell, collections::BTreeMap};

/// The most other rules that are tried as a way to end something.
const MOST_REMOVERS: usize = 10;

/// Something about an actor that a temporary can change.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Fact {
    /// The stacks of an effect with no end.
    Effect(Name),
    Value(AttributeName),
}

/// What each temporary's endings take back, by a hash of the temporary and the step that starts it.
#[derive(Default)]
pub(super) struct KnownEndings(RefCell<BTreeMap<u64, Vec<(ActorNumber, Fact)>>>);

pub(super) fn judge(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    let ended = play.entries().filter_map(Temporary::ended_by).filter(|it| it.is_on(play.before()) && !it.is_on(play));
    ended.filter(|it| examiner.wants(it.name)).find_map(|temporary| {
        let first = play
            .before()
            .back()
            .find(|line| !temporary.is_on(line.before()))
            .filter(|line| line.command().is_some())?;
        let undone = undone(examiner, first, temporary);
        let lines = play.since(first.length - 1);
        let story: Vec<_> = lines
            .iter()
            .map(|line| {
                (
                    subject(&line.step),
                    line.command().map(std::mem::discriminant),
                    matches!(line.step, Step::Repeated(..)),
                    line.entries().any(|entry| matches!(entry.happening, Happening::Clamped { .. })),
                )
            })
            .collect();
        (!undone.is_empty() && examiner.may_try((temporary, story), 2)).then_some(())?;
        // The line that ends it may also start something else, so only lines that start it are left out.
        let others = lines
            .iter()
            .filter(|line| line.command().is_none() || !temporary.is_started_by(line))
            .map(|line| &line.step);
        let (mut with, mut without) = (play.clone(), examiner.then_all(first.before(), others)?);
        for _ in 0..4 {
            let Some(time) = settling_time(&with.state)
                .max(settling_time(&without.state))
                .filter(|_| passing(examiner, &with) != passing(examiner, &without))
            else {
                break;
            };
            (with, without) = (examiner.wait(&with, time), examiner.wait(&without, time));
        }
        (passing(examiner, &with) == passing(examiner, &without)
            && !with.ran_away
            && !without.ran_away
            && !temporary.is_on(&with))
        .then_some(())?;
        let (actor, fact, here, there) = undone.iter().find_map(|(actor, fact)| {
            let (here, there) = (amount(&with, *actor, fact)?, amount(&without, *actor, fact)?);
            (differs(here, there)
                && is_comparable(examiner, [&with, &without], first.length - 1, *actor, fact, &undone))
            .then_some((*actor, fact, here, there))
        })?;
        let (who, [here, there]) = (play.who(actor), [here, there].map(Number));
        let (name, what) = match fact {
            Fact::Effect(effect) => (effect, format!("{who}'s count of {effect}")),
            Fact::Value(attribute) => (&attribute.name, format!("{who}'s {}", examiner.rules.short_name(attribute))),
        };
        let detail = format!("it has ended, yet {what} is {here}, and would be {there} had it never begun");
        let involved = [name].into_iter().chain(subject(&first.step)).cloned().collect();
        Some(Suspicion { rule: temporary.name.clone(), detail, involved, play: play.clone() })
    })
}

fn amount(play: &Play, actor: ActorNumber, fact: &Fact) -> Option<f32> {
    match fact {
        Fact::Effect(effect) => Some(play.stacks(actor, effect) as f32),
        Fact::Value(attribute) => Some(play.attribute(actor, attribute)?.current),
    }
}

/// The timed effects and the running abilities that can still change something.
fn passing<'a>(examiner: &Examiner<'_>, play: &'a Play) -> Vec<(ActorNumber, &'a Name, u16)> {
    let acts = |name: &Name| {
        examiner.rules.effect_mentions(name).is_some_and(|it| !it.writes.is_empty() || !it.applies.is_empty())
    };
    let of = |actor: &'a ActorState| {
        let effects = actor
            .effects
            .iter()
            .filter(|it| it.expiry.is_some() && acts(&it.spec.effect))
            .map(|it| (actor.number, &it.spec.effect, it.count));
        effects.chain(actor.running.iter().map(|run| (actor.number, &run.ability, 0))).collect::<Vec<_>>()
    };
    let mut all: Vec<_> = play.state.actors.iter().flat_map(of).collect();
    all.sort_unstable();
    all
}

/// Whether a difference in this fact must come from the temporary's own start and end.
fn is_comparable(
    examiner: &Examiner<'_>,
    [with, without]: [&Play; 2],
    since: usize,
    actor: ActorNumber,
    fact: &Fact,
    undone: &[(ActorNumber, Fact)],
) -> bool {
    let Fact::Value(attribute) = fact else { return true };
    let rules = examiner.rules;
    // An effect that it kept out, or that it removed for good, explains a difference.
    let held = [with, without]
        .into_iter()
        .filter_map(|play| play.actor(actor))
        .flat_map(|it| &it.effects)
        .map(|it| &it.spec.effect);
    let mut differing =
        held.filter(|effect| rules.is_infinite(effect) && with.stacks(actor, effect) != without.stacks(actor, effect));
    if differing.any(|effect| !undone.contains(&(actor, Fact::Effect(effect.clone())))) {
        return false;
    }
    // A pool that something else spends or fills meanwhile rightly ends elsewhere, since its bounds were elsewhere.
    let lines = || without.back().take_while(|line| line.length > since);
    let mut others = lines()
        .flat_map(|line| &line.acts)
        .filter(|act| act.changes.iter().any(|it| it.is_base && it.actor == actor && it.attribute == *attribute));
    let is_cut = |line: &Play| {
        line.entries().any(|it| matches!(&it.happening, Happening::Clamped { attribute: own, .. } if own == attribute))
    };
    let is_pool = with.attribute(actor, attribute).is_some_and(|it| it.max.is_some())
        || lines().chain(with.since(since)).any(is_cut);
    !is_pool || others.all(|act| act.cause != ActCause::Tick && undone_by_others(without, since, actor, attribute))
}

/// Whether the other lines, taken alone, leave the attribute's base where it was.
fn undone_by_others(without: &Play, since: usize, actor: ActorNumber, attribute: &AttributeName) -> bool {
    let [then, now] =
        [without.cut_to(since), without].map(|play| play.attribute(actor, attribute).map_or(0.0, |it| it.base));
    let is_cut =
        |entry: &Entry| matches!(&entry.happening, Happening::Clamped { attribute: own, .. } if own == attribute);
    !differs(then, now) && !without.since(since).iter().any(|line| line.entries().any(is_cut))
}

/// The changes among these entries, each with whether it is a rise and whether it is a write of a base.
fn moves<'a>(
    examiner: &Examiner<'_>,
    entries: impl Iterator<Item = &'a Entry>,
) -> Vec<((ActorNumber, Fact), bool, bool)> {
    let rules = examiner.rules;
    let one = |entry: &Entry| {
        let (fact, rises, is_base) = match &entry.happening {
            Happening::Added { effect, .. } if rules.is_infinite(effect) => (Fact::Effect(effect.clone()), true, false),
            Happening::Removed { effect, .. } | Happening::Stacks { effect, .. } if rules.is_infinite(effect) => {
                (Fact::Effect(effect.clone()), false, false)
            }
            Happening::PostChange { attribute, old, new } if !rules.is_meta(attribute) => {
                (Fact::Value(attribute.clone()), new > old, false)
            }
            Happening::PostBaseChange { attribute, old, new } if old != new && !rules.is_meta(attribute) => {
                (Fact::Value(attribute.clone()), new > old, true)
            }
            Happening::Clamped { attribute, from, to, .. } => (Fact::Value(attribute.clone()), from > to, true),
            _ => return None,
        };
        Some(((entry.actor, fact), rises, is_base))
    };
    entries.filter_map(one).collect()
}

/// What the line `first` changes, and some ending of the temporary changes back in the very step that ends it.
fn undone(examiner: &Examiner<'_>, first: &Play, temporary: Temporary<'_>) -> Vec<(ActorNumber, Fact)> {
    let started = moves(examiner, first.entries().skip(temporary.reaction_start(examiner, first).unwrap_or(0)));
    let key = hash_of((temporary, subject(&first.step), started.len()));
    if let Some(known) = examiner.endings.0.borrow().get(&key) {
        return known.clone();
    }
    // A refund of a cost on cancelling does not make the cost temporary.
    let is_cost = |fact: &Fact| match (fact, first.command()) {
        (Fact::Value(attribute), Some(Command::Request(_))) => examiner.rules.is_paid_with(attribute),
        _ => false,
    };
    let mut undone = Vec::new();
    for (ending, is_own) in if started.is_empty() { Vec::new() } else { endings(examiner, first, temporary) } {
        let outcomes = ending.since(first.length).into_iter().flat_map(|line| &line.outcomes);
        let last = outcomes.filter(|outcome| outcome.trace.iter().any(|entry| temporary.is_ended_by(entry)));
        for (fact, rises, is_base) in moves(examiner, last.flat_map(|outcome| &outcome.trace)) {
            // Another rule that ends it has aims of its own, so it shows only what it removes or writes back.
            let counts = is_own || is_base || matches!(fact.1, Fact::Effect(_)) && !rises;
            let is_itself = !temporary.is_ability && fact.1 == Fact::Effect(temporary.name.clone());
            let is_back = started.iter().any(|it| it.0 == fact && it.1 != rises && (is_own || it.2 == is_base));
            undone.extend((counts && is_back && !is_itself && !is_cost(&fact.1)).then_some(fact));
        }
    }
    undone.sort_unstable();
    undone.dedup();
    examiner.endings.0.borrow_mut().insert(key, undone.clone());
    undone
}

/// Plays in which the temporary may end, each with whether nothing else happens in it.
fn endings(examiner: &Examiner<'_>, first: &Play, temporary: Temporary<'_>) -> Vec<(Play, bool)> {
    let (rules, Some(actor)) = (examiner.rules, first.names.reachable_name(temporary.actor)) else { return Vec::new() };
    let direct = match (first.command(), temporary.is_ability) {
        (Some(Command::Give { label: Some(label), .. }), _) => Step::Command(Command::Take { label: label.clone() }),
        (_, true) => request(actor, RequestKind::Cancel { ability: temporary.name.clone() }),
        _ => Step::Command(Command::RemoveSelected {
            selector: Selector::Effect(temporary.name.clone()),
            actor: actor.clone(),
        }),
    };
    let finished = examiner.finish(first, temporary.actor);
    let inputs = first.actor(temporary.actor).into_iter().flat_map(|it| &it.inputs);
    let releases = inputs.map(|input| request(actor, RequestKind::Release { input: input.clone() }));
    let own = releases.chain([direct]).map(|step| examiner.force(first, &step)).chain([examiner.settle(&finished)]);
    let removes = |ability: &&gas_schema::Ability| {
        !is_passive(ability) && rules.ability_mentions(&ability.name).is_some_and(|it| it.removes)
    };
    let by_abilities = rules
        .abilities
        .iter()
        .filter(removes)
        .take(MOST_REMOVERS)
        .filter(|_| !temporary.is_ability)
        .filter_map(|ability| {
            let (name, (input, source, label)) = (ability.name.clone(), Default::default());
            let grant =
                Step::Command(Command::Grant { actor: actor.clone(), ability: name, level: 1.0, input, source, label });
            let step = request(
                actor,
                examiner.activation(&ability.name, Some(actor).filter(|_| rules.host().allows_self_target())),
            );
            Some(examiner.finish(&examiner.then_accepted(&examiner.force(&finished, &grant), &step)?, temporary.actor))
        });
    own.map(|play| (play, true)).chain(by_abilities.map(|play| (play, false))).collect()
}
