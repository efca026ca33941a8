//! History does not matter: the same lasting effects must give the same values in whichever order they came.

use super::{Examiner, Play, Suspicion, differs};
use crate::wording::Number;
use gas_schema::{ActorState, AttributeName, Command, EffectState, Name, Selector, Step};

/// The last two steps must give the same values when they are swapped.
pub(super) fn judge_swap(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    let (rules, lines) = (examiner.rules, [play.before(), play]);
    let is_instant_step = |line: &&Play| {
        matches!(line.command(), Some(Command::Apply { .. } | Command::Request(_) | Command::Give { .. }))
            && line.refusal.is_none()
    };
    if !lines.iter().all(is_instant_step) || lines[0].step == lines[1].step {
        return None;
    }
    let changing = |line: &'_ Play| {
        line.acts
            .iter()
            .filter(|act| !act.changes.is_empty())
            .map(|act| (act.effect.clone(), act.target, act.lasting.is_some(), act.overrides))
            .collect::<Vec<_>>()
    };
    let [first, second] = lines.map(changing);
    let lasting: Vec<_> = first.iter().chain(&second).filter(|it| it.2).collect();
    // Which of two overrides wins is a choice that the attribute declares.
    let (_, actor, ..) = **lasting.first().filter(|_| lasting.len() < 2 || !lasting.iter().all(|it| it.3))?;
    if !examiner.may_try((subject(&lines[0].step), subject(&lines[1].step), actor), 2) {
        return None;
    }
    let swapped =
        examiner.then_accepted(&examiner.then_accepted(lines[0].before(), &lines[1].step)?, &lines[0].step)?;
    let [here, there] = [play, &swapped].map(|play| play.actor(actor));
    let (here, there) = here.zip(there).filter(|(here, there)| effects(here) == effects(there))?;
    let both_last = [&first, &second].iter().all(|acts| acts.iter().any(|it| it.2 && it.1 == actor));
    let all_stay = lasting.iter().all(|it| rules.is_infinite(&it.0));
    let touches = |line: &Play, name: &AttributeName| {
        line.acts
            .iter()
            .filter(|act| act.lasting.is_some())
            .flat_map(|act| &act.changes)
            .any(|it| it.actor == actor && it.attribute == *name)
    };
    let (a, b) = here.attributes.iter().zip(&there.attributes).find(|(a, b)| {
        // A pool is rightly clamped in one order and not in the other. A timed snapshot of another value is by design.
        let is_comparable = if differs(a.base, b.base) {
            both_last && all_stay && a.max.is_none()
        } else {
            all_stay || lines.iter().all(|line| touches(line, &a.name))
        };
        a.name == b.name && differs(a.current, b.current) && is_comparable
    })?;
    let reads = |effect: &&&(Name, _, _, _)| rules.effect_mentions(&effect.0).is_some_and(|it| !it.reads.is_empty());
    let rule = lasting.iter().find(reads).or(lasting.last())?.0.clone();
    let (who, attribute) = (play.who(actor), rules.short_name(&a.name));
    let detail = format!(
        "{who}'s {attribute} is {}, and with the last two steps swapped the same effects give {}",
        Number(a.current),
        Number(b.current)
    );
    let involved = lasting.iter().map(|it| it.0.clone()).chain([a.name.name.clone()]).collect();
    Some(Suspicion { rule, detail, involved, play: play.clone() })
}

/// An effect with no end that derives one value from another must follow that one, as it would if it were put on now.
pub(super) fn judge_stale(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    let rules = examiner.rules;
    let changes = play.acts.iter().flat_map(|act| act.changes.iter().map(move |change| (act, change)));
    changes.filter(|(_, change)| differs(change.old, change.new)).find_map(|(act, change)| {
        let (actor, name) = (play.actor(change.actor)?, play.names.reachable_name(change.actor)?);
        // A share of a pool is rightly taken once.
        play.attribute(change.actor, &change.attribute).filter(|it| it.max.is_none())?;
        let derives = |held: &&EffectState| {
            let is_changed = |attribute: &AttributeName| attribute.name == change.attribute.name;
            held.expiry.is_none()
                && held.period.is_none()
                && held.spec.effect != act.effect
                && held.spec.source == change.actor
                && held.spec.carried.callers.is_empty()
                && play.stacks(change.actor, &held.spec.effect) == 1
                && rules.effect_mentions(&held.spec.effect).is_some_and(|it| {
                    it.reads.iter().any(is_changed) && !it.writes.iter().any(is_changed) && it.applies.is_empty()
                })
        };
        actor.effects.iter().filter(derives).find_map(|held| {
            let (effect, level) = (&held.spec.effect, held.spec.level);
            (examiner.wants(effect) && examiner.may_try(("stale", effect, &act.effect), 2)).then_some(())?;
            let (source, inputs, label) = Default::default();
            let off = Command::RemoveSelected { selector: Selector::Effect(effect.clone()), actor: name.clone() };
            let on = Command::Apply { effect: effect.clone(), target: name.clone(), source, level, inputs, label };
            let anew = examiner.force(&examiner.force(play, &Step::Command(off)), &Step::Command(on));
            let again =
                anew.actor(change.actor).filter(|it| effects(it) == effects(actor) && it.draws == actor.draws)?;
            let mut values = actor.attributes.iter().zip(&again.attributes);
            let (old, new) = values.find(|(old, new)| old.base == new.base && differs(old.current, new.current))?;
            let [read, derived] = [&change.attribute, &old.name].map(|it| rules.short_name(it));
            let (who, [old, new]) = (play.who(change.actor), [old.current, new.current].map(Number));
            let detail = format!("{who}'s {read} has changed and {derived} is {old}, but put on now it gives {new}");
            Some(Suspicion { rule: effect.clone(), detail, involved: Vec::new(), play: play.clone() })
        })
    })
}

/// The actor's effects, in an order that does not depend on when they came.
fn effects(actor: &ActorState) -> Vec<(&Name, u16, bool, u32)> {
    let mut effects: Vec<_> =
        actor.effects.iter().map(|it| (&it.spec.effect, it.count, it.on, it.spec.level.to_bits())).collect();
    effects.sort_unstable();
    effects
}

/// The effect, ability or ability set that a step uses.
pub(crate) fn subject(step: &Step) -> Option<&Name> {
    let (Step::Command(command) | Step::Repeated(command, _)) = step else { return None };
    match command {
        Command::Apply { effect: name, .. }
        | Command::Land { effect: name, .. }
        | Command::Give { set: name, .. }
        | Command::RemoveSelected { selector: Selector::Effect(name), .. } => Some(name),
        Command::Request(request) => match &request.kind {
            gas_schema::RequestKind::Activate { ability, .. } | gas_schema::RequestKind::Cancel { ability } => {
                Some(ability)
            }
            _ => None,
        },
        _ => None,
    }
}
