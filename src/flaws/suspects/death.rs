//! Death comes once: what it sets off must not be skipped or run again, and an ordinary heal must not undo it.
//!
//! A *death* is the fall to 0 of an attribute that no ability pays with, when that sets something off.

use super::{Act, ActCause, Examiner, Play, Suspicion};
use crate::index::{Footprint, RuleName, is_passive};
use gas_schema::{ActorNumber, AttributeName, Command, Effect, Entry, Happening, Lifetime, Name, Step};

/// How many other effects are tried as the killing blow.
const MOST_OTHER_BLOWS: usize = 8;

/// The fall of an attribute to 0 or below.
struct Death<'a> {
    actor: ActorNumber,
    life: &'a AttributeName,
    line: &'a Play,
    outcome: usize,
    /// The entries of its step, from the fall on.
    entries: &'a [Entry],
}

/// Each attribute's last fall in the play, newest first.
fn deaths<'a>(examiner: &Examiner<'_>, play: &'a Play) -> Vec<Death<'a>> {
    let mut deaths: Vec<Death<'_>> = Vec::new();
    for line in play.back() {
        for (outcome, trace) in line.outcomes.iter().map(|it| &it.trace).enumerate().rev() {
            for (place, Entry { actor, happening, .. }) in trace.iter().enumerate().rev() {
                if let Happening::PostChange { attribute: life, old, new } = happening
                    && *old > 0.0
                    && *new <= 0.0
                    && !examiner.rules.is_meta(life)
                    && !examiner.rules.is_paid_with(life)
                    && !deaths.iter().any(|later| (later.actor, later.life) == (*actor, life))
                {
                    deaths.push(Death { actor: *actor, life, line, outcome, entries: &trace[place..] });
                }
            }
        }
    }
    deaths
}

/// The reactions among the entries that do more than mark an actor: passives, notifications and queued changes.
fn reactions<'a>(examiner: &Examiner<'_>, entries: &'a [Entry]) -> Vec<&'a Name> {
    let reaction = |(place, entry): (usize, &'a Entry)| match &entry.happening {
        Happening::Activated { ability } => examiner.rules.ability(ability).is_some_and(is_passive).then_some(ability),
        Happening::Notified { name, .. } => Some(name),
        Happening::Apply { effect, .. } if entry.depth <= entries.iter().map(|it| it.depth).min()? => {
            let mut inside = entries[place + 1..].iter().take_while(|inner| inner.depth > entry.depth);
            inside.any(|inner| matches!(inner.happening, Happening::PostChange { .. })).then_some(effect)
        }
        _ => None,
    };
    entries.iter().enumerate().filter_map(reaction).collect()
}

pub(super) fn judge_repeat(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    let is_hit = |death: &Death<'_>, entry: &Entry| {
        entry.actor == death.actor
            && matches!(&entry.happening, Happening::PreBaseChange { attribute, .. } if attribute == death.life)
    };
    play.acts.first()?;
    deaths(examiner, play).into_iter().find_map(|death| {
        play.attribute(death.actor, death.life).filter(|life| life.current <= 0.0)?;
        let first = reactions(examiner, death.entries);
        let later = play.outcomes.iter().skip(if death.line.length == play.length { death.outcome + 1 } else { 0 });
        let later = later
            .filter(|it| it.trace.iter().any(|entry| is_hit(&death, entry)))
            .flat_map(|it| reactions(examiner, &it.trace));
        // Two blows of one step can both find the actor at 0.
        let twice = first
            .iter()
            .copied()
            .filter(|it| death.line.length == play.length && first.iter().filter(|other| *other == it).count() > 1);
        let mut again: Vec<&Name> =
            later.filter(|reaction| first.contains(reaction)).chain(twice).filter(|it| examiner.wants(it)).collect();
        if again.is_empty() || !examiner.may_try(&again, 12) {
            return None;
        }
        let ordinary = reactions_of_the_living(examiner, &death, play)?;
        again.retain(|reaction| !ordinary.contains(reaction));
        let (who, life) = (play.who(death.actor), examiner.rules.short_name(death.life));
        let detail = format!("it comes when {who}'s {life} reaches 0, and comes again when {who} is hit at 0");
        let involved = again.iter().copied().cloned().chain([death.life.name.clone()]).collect();
        Some(Suspicion { rule: (*again.first()?).clone(), detail, involved, play: play.clone() })
    })
}

/// What the same lines set off when the actor is kept alive, or `None` if it cannot be.
fn reactions_of_the_living(examiner: &Examiner<'_>, death: &Death<'_>, play: &Play) -> Option<Vec<Name>> {
    let (actor, attribute) = (play.names.reachable_name(death.actor)?.clone(), death.life.clone());
    let refill = Step::Command(Command::Set { actor, attribute, value: 1e6 });
    let mut seen = None;
    for line in [death.line, play] {
        let once = line.command().cloned().map_or_else(|| line.step.clone(), Step::Command);
        let spared = examiner.force(&examiner.force(death.line.before(), &refill), &once);
        // A wait or a volley may still kill, so only what comes before the fall counts.
        let is_fall = |entry: &&Entry| match &entry.happening {
            Happening::PostChange { attribute, new, .. } => attribute == death.life && *new <= 0.0,
            _ => false,
        };
        let alive: Vec<Entry> = spared.entries().take_while(|entry| !is_fall(entry)).cloned().collect();
        if alive.iter().any(
            |entry| matches!(&entry.happening, Happening::PostBaseChange { attribute, .. } if attribute == death.life),
        ) {
            seen.get_or_insert_with(Vec::new).extend(reactions(examiner, &alive).into_iter().cloned());
        }
    }
    seen
}

pub(super) fn judge_revival(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    let raises = |act: &'_ Act| {
        act.changes_on_target().find(|it| it.is_base && it.old <= 0.0 && it.new > 0.0).map(|it| it.attribute.clone())
    };
    play.acts.iter().filter(|act| !act.overrides).find_map(|act| {
        let life = raises(act).filter(|_| examiner.wants(&act.effect))?;
        let is_earlier = |death: &Death<'_>| (death.line.length, death.outcome) < (play.length, act.outcome);
        let death = deaths(examiner, play)
            .into_iter()
            .find(|it| it.actor == act.target && *it.life == life && is_earlier(it))?;
        let mark = mark_of(examiner, death.actor, death.entries)?;
        if !examiner.may_try(&act.effect, 8)
            || !is_ordinary(examiner, &death, act, play)
            || is_a_shield(examiner, &death)
        {
            return None;
        }
        let (who, life) = (play.who(act.target), examiner.rules.short_name(&life));
        let value = crate::wording::Number(play.attribute(act.target, death.life)?.current);
        let detail =
            format!("{who}'s {life} reached 0, which set off {mark}, and this ordinary heal then raises it to {value}");
        Some(Suspicion {
            rule: act.effect.clone(),
            detail,
            involved: vec![death.life.name.clone()],
            play: play.clone(),
        })
    })
}

/// A fall to 0 that sets off no death is suspect if another blow, taking the same attribute to 0, does.
pub(super) fn judge_skipped(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    let rules = examiner.rules;
    let falls = play.acts.iter().flat_map(|act| act.changes.iter().map(move |change| (act, change)));
    falls.filter(|(_, it)| it.is_base && it.old > 0.0 && it.new <= 0.0).find_map(|(act, fall)| {
        let (victim, life) = (play.names.reachable_name(fall.actor)?, &fall.attribute);
        play.attribute(fall.actor, life).filter(|it| it.current <= 0.0)?;
        (examiner.wants(&act.effect) && examiner.may_try(("skipped", &act.effect), 3)).then_some(())?;
        let weaken = Command::Set { actor: victim.clone(), attribute: life.clone(), value: 0.01 };
        let (weak, later) = (examiner.force(play.before(), &Step::Command(weaken)), examiner.settle(play));
        let others = rules.effects.iter().filter(|it| it.duration == Lifetime::Instant);
        let can_kill = |effect: &&Effect| {
            Footprint::of(rules, &rules.mentions, vec![RuleName::Effect(effect.name.clone())]).writes(&life.name)
        };
        others.filter(can_kill).take(MOST_OTHER_BLOWS).find_map(|other| {
            let (effect, inputs) = (other.name.clone(), rules.inputs_at(rules.needs.effect(&other.name), 0.3));
            let source = examiner.other(play, fall.actor).cloned();
            let blow = Command::Apply { effect, target: victim.clone(), source, level: 1.0, inputs, label: None };
            let [killed, spared] =
                [&weak, play.before()].map(|from| examiner.force(from, &Step::Command(blow.clone())));
            let is_emptied = |play: &Play| play.attribute(fall.actor, life).is_some_and(|it| it.current <= 0.0);
            let trace = &killed.outcomes.first().filter(|_| is_emptied(&killed))?.trace;
            let mark = mark_of(examiner, fall.actor, trace)?;
            let sets_off =
                |line: &Play| line.outcomes.iter().any(|it| mark_of(examiner, fall.actor, &it.trace).is_some());
            let is_any_blows = sets_off(&spared) && !is_emptied(&spared);
            let (who, life) = (play.who(fall.actor), rules.short_name(life));
            let blow = if other.name == act.effect { "a blow past 0" } else { other.name.as_str() };
            let detail = format!("it takes {who}'s {life} to 0 without setting off {mark}, which {blow} does");
            let involved = vec![fall.attribute.name.clone()];
            (!is_any_blows && !later.since(play.length - 1).into_iter().any(sets_off)).then(|| Suspicion {
                rule: act.effect.clone(),
                detail,
                involved,
                play: play.clone(),
            })
        })
    })
}

/// The effect with no end, or the passive ability, that shows that the rules treat the fall as a death.
fn mark_of<'a>(examiner: &Examiner<'_>, actor: ActorNumber, entries: &'a [Entry]) -> Option<&'a Name> {
    let rules = examiner.rules;
    let is_mark =
        |effect: &Name| rules.is_infinite(effect) && rules.effect(effect).is_some_and(|it| !it.grants.is_empty());
    let marks = |ability: &Name| {
        rules.ability(ability).is_some_and(is_passive)
            && rules.ability_mentions(ability).is_some_and(|it| it.applies.iter().any(|it| is_mark(&it.effect)))
    };
    entries.iter().filter(|entry| entry.actor == actor).find_map(|entry| match &entry.happening {
        Happening::Added { effect, .. } if is_mark(effect) => Some(effect),
        Happening::Activated { ability } if marks(ability) => Some(ability),
        _ => None,
    })
}

/// Whether the heal is no revival by design: the death does not bring it, it removes nothing, and the living get it too.
fn is_ordinary(examiner: &Examiner<'_>, death: &Death<'_>, heal: &Act, play: &Play) -> bool {
    let rules = examiner.rules;
    let applies_it = |line: &&Play| {
        let mut applied = line.acts.iter().filter(|act| act.refusal.is_none() && act.cause != ActCause::Tick);
        applied.any(|act| act.effect == heal.effect && act.target == heal.target)
    };
    let is_same = |act: &Act| {
        act.effect == heal.effect && act.target == heal.target && act.changes_on_target().any(|it| it.asked > 0.0)
    };
    let removes = rules.effect_mentions(&heal.effect).is_some_and(|it| it.removes)
        || matches!(&heal.cause, ActCause::Ability(ability) if rules.ability_mentions(ability).is_some_and(|it| it.removes));
    let is_by_passive =
        matches!(&heal.cause, ActCause::Ability(ability) if rules.ability(ability).is_some_and(is_passive));
    // A tick of an effect from before the death is ordinary, even if the line that kills is the same wait.
    if heal.cause == ActCause::Tick && death.line.before().stacks(heal.target, &heal.effect) > 0 {
        return !removes;
    }
    let is_deaths_own = applies_it(&death.line) && death.line.length < play.length && heal.cause != ActCause::Host;
    let living = examiner.then_all(death.line.before(), &play.steps_since(death.line.length));
    !removes
        && !is_by_passive
        && !is_deaths_own
        && living
            .is_some_and(|living| living.since(death.line.length - 1).iter().any(|line| line.acts.iter().any(is_same)))
}

/// Whether the blow that emptied the attribute, struck again, goes on to lower another one.
fn is_a_shield(examiner: &Examiner<'_>, death: &Death<'_>) -> bool {
    let again = examiner.force(death.line, &death.line.step);
    let changes = again.acts.iter().filter(|act| act.target == death.actor).flat_map(|act| act.changes_on_target());
    changes.into_iter().any(|it| {
        it.is_base && it.new < it.old && it.attribute != *death.life && !examiner.rules.is_paid_with(&it.attribute)
    })
}
