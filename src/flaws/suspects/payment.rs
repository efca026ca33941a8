//! Paying and getting go together: an ability must not act without its cost or cooldown, nor pay and do nothing.

use super::uses::{Use, uses};
use super::{Act, Examiner, Play, Suspicion};
use crate::index::Mentions;
use gas_schema::{Ability, Command, Happening, Name, Refusal, Request, RequestKind};

pub(super) fn judge_unpaid(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    uses(examiner.rules, play).filter(|used| examiner.wants(&used.ability.name)).find_map(|used| {
        let (Ability { name, cost, cooldown, .. }, done) = (used.ability, used.result(examiner.rules)?);
        let ends = if used.is_cancelled { "is cancelled" } else { "ends" };
        let (missing, why) = match (cooldown, cost) {
            (Some(effect), _) if used.payments(cooldown).any(|act| act.refusal == Some(Refusal::NoDuration)) => {
                (effect, format!("its cooldown {effect} comes to 0 s or less"))
            }
            (Some(effect), _) if used.payments(cooldown).next().is_none() => {
                (effect, format!("it {ends} with no cooldown"))
            }
            (_, Some(effect)) if used.payments(cost).next().is_none() => {
                (effect, format!("it {ends} with its cost unpaid"))
            }
            (None, _) if used.is_cancelled => {
                let is_skipped = |lockout: &&Name| used.acts().all(|act| act.effect != **lockout);
                let lockout = examiner.rules.lockout(used.ability).filter(is_skipped)?;
                (lockout, format!("it is cancelled without {lockout}, which would keep it from being used again"))
            }
            _ => return None,
        };
        let detail = format!("on {}, it applies {done}, and {why}", play.who(used.owner));
        Some(Suspicion { rule: name.clone(), detail, involved: vec![missing.clone()], play: play.clone() })
    })
}

/// A step that ends a cooldown early is suspect if the two can take turns without ever waiting for one.
pub(super) fn judge_cooldown_reset(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    const TURNS: usize = 4;
    let rules = examiner.rules;
    let (owner, cooldown) = play.entries().find_map(|entry| match &entry.happening {
        Happening::Removed { effect, expired: false }
            if rules.abilities.iter().any(|it| it.cooldown.as_ref() == Some(effect)) =>
        {
            Some((entry.actor, effect))
        }
        _ => None,
    })?;
    let (start, act) = play
        .back()
        .find_map(|line| Some((line, line.acts.iter().find(|act| act.effect == *cooldown && act.target == owner)?)))?;
    let start = start.back().find(|line| line.command().is_some())?;
    let Command::Request(Request { kind: RequestKind::Activate { ability, .. }, .. }) = start.command()? else {
        return None;
    };
    let (length, cycle) = (act.lasting?.1?, play.steps_since(start.length - 1));
    // An effect that the host applies, or an event that it sends, has a price that the rules do not know.
    let is_gift = |line: &&Play| match line.command() {
        Some(Command::Apply { effect, .. }) => !rules.is_infinite(effect) && !removes_others(examiner, effect),
        Some(Command::Request(request)) => {
            matches!(request.kind, RequestKind::Event { .. }) && line.length == play.length
        }
        _ => false,
    };
    let is_by_host = matches!(play.command(), Some(Command::RemoveSelected { .. } | Command::Remove { .. }))
        && play.entries().filter(|it| matches!(it.happening, Happening::Removed { .. })).count() == 1;
    if cycle.len() > 6
        || is_by_host
        || play.since(start.length).iter().any(is_gift)
        || !act.is_by(owner, ability)
        || !examiner.wants(ability)
        || !examiner.may_try(cycle.iter().map(super::subject).collect::<Vec<_>>(), 3)
    {
        return None;
    }
    let steps = cycle.iter().cycle().take(cycle.len() * (TURNS - 1));
    let end = steps.into_iter().try_fold(play.clone(), |play, step| examiner.then_when_ready(&play, step))?;
    let taken = gas_schema::Micros(end.state.now.0 - start.before().state.now.0);
    let mut owned = end.actor(owner)?.attributes.iter().zip(&start.before().actor(owner)?.attributes);
    let price = rules.effect(rules.ability(ability)?.cost.as_ref().unwrap_or(cooldown))?;
    let is_paid_for = owned
        .any(|(now, then)| now.base < then.base && price.modifiers.iter().all(|it| it.attribute.name != now.name.name));
    let detail = format!(
        "its cooldown is {length} s, yet with the last {} repeated, {TURNS} uses take {taken} s",
        super::last_steps(cycle.len())
    );
    (taken.0 < length.0 && !is_paid_for).then(|| Suspicion {
        rule: ability.clone(),
        detail,
        involved: vec![cooldown.clone()],
        play: play.clone(),
    })
}

/// Whether an effect's `removes` matches an effect that is no cooldown, so that a cooldown is not what it is for.
fn removes_others(examiner: &Examiner<'_>, remover: &Name) -> bool {
    let rules = examiner.rules;
    let mut others = rules
        .effects
        .iter()
        .filter(|effect| rules.abilities.iter().all(|it| it.cooldown.as_ref() != Some(&effect.name)));
    let query = rules.effect(remover).and_then(|effect| effect.removes.as_ref());
    query.is_some_and(|query| {
        others.any(|it| it.name != *remover && crate::index::tags_match(query, &it.tags.iter().chain(&it.grants)))
    })
}

pub(super) fn judge_wasted(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    let uses = uses(examiner.rules, play).filter(|used| !used.is_cancelled && examiner.wants(&used.ability.name));
    uses.into_iter().find_map(|used| {
        let Ability { name, cost, cooldown, .. } = used.ability;
        let mentions = examiner.rules.ability_mentions(name)?;
        let usual = mentions.applies.iter().map(|it| &it.effect).find(|effect| !used.is_price(effect))?;
        let spent = used.payments(cost).find(|act| act.changes.iter().any(|it| it.new < it.old));
        let paid = &spent.or(used.payments(cooldown).find(|act| act.refusal.is_none()))?.effect;
        let detail =
            format!("on {}, it pays {paid} and ends without applying {usual} or anything else", play.who(used.owner));
        let is_wasted = !may_have_missed(&used, mentions)? && !has_acted(&used);
        is_wasted.then(|| Suspicion { rule: name.clone(), detail, involved: Vec::new(), play: play.clone() })
    })
}

/// A miss is play, whether it comes from a draw, from having no target, or from an event that never came.
fn may_have_missed(used: &Use<'_>, mentions: &Mentions) -> Option<bool> {
    let (start, end) = used.lines.first().zip(used.lines.last())?;
    let drew = end.state.actors.iter().zip(&start.before().state.actors).any(|(now, then)| now.draws > then.draws);
    let depends_on_others = !used.ability.containers.is_empty()
        || !mentions.listens.is_empty()
        || !mentions.sends.is_empty()
        || !mentions.names.is_empty();
    Some(drew || depends_on_others || (mentions.aims_at_target && used.targets().is_empty()))
}

/// Whether the use did anything but pay. An effect that a target resists counts, and so does a wait that timed out.
fn has_acted(used: &Use<'_>) -> bool {
    use Happening::{Launched, Removed, Resumed, Shifted};
    let is_target = |act: &Act| {
        act.target != used.owner
            || used.lines[0].names.reachable_name(used.owner).is_some_and(|it| used.targets().contains(it))
    };
    used.applications().any(|act| act.refusal.is_none() || is_target(act))
        || used.has(|it| matches!(it, Launched { .. } | Removed { expired: false, .. } | Shifted { .. }))
        || used.has(|it| matches!(it, Resumed { place: 1.., .. }))
        || used.acts().any(|act| used.ability.on_end.contains(&act.effect) && act.refusal.is_none())
}
