//! What is temporary ends once: a bonus that an effect writes on its start must not be taken back more often than given.

use super::{Act, ActCause, ExaminedRules, Examiner, Play, Suspicion};
use crate::wording::Number;
use gas_schema::{Effect, Modifier, Name, Operation, Term};

pub(super) fn judge(examiner: &Examiner<'_>, play: &Play) -> Option<Suspicion> {
    let undoes = |act: &&Act| act.cause != ActCause::Host && act.lasting.is_none() && act.refusal.is_none();
    play.acts.iter().filter(undoes).find_map(|act| {
        let change = act.changes_on_target().find(|change| change.old != change.new)?;
        let (temporary, gift) = undone_by(examiner.rules, &act.effect)?;
        let count = |effect: &Name| {
            let all = play.back().flat_map(|line| &line.acts);
            all.filter(|it| it.effect == *effect && it.target == act.target && it.refusal.is_none()).count()
        };
        let (who, attribute) = (play.who(act.target), examiner.rules.short_name(&change.attribute));
        let value = Number(play.attribute(act.target, &change.attribute)?.current);
        let detail =
            format!("{} takes back more than {gift} gave, and leaves {who}'s {attribute} at {value}", act.effect);
        let involved = vec![change.attribute.name.clone()];
        (count(&act.effect) > count(gift)).then(|| Suspicion {
            rule: temporary.name.clone(),
            detail,
            involved,
            play: play.clone(),
        })
    })
}

/// A lasting effect that ends with `undo`, and the effect that it starts with and that `undo` exactly reverses.
fn undone_by<'a>(rules: &'a ExaminedRules, undo: &Name) -> Option<(&'a Effect, &'a Name)> {
    let reverses = |(a, b): (&Modifier, &Modifier)| {
        let is_opposite =
            matches!((&a.magnitude.term, &b.magnitude.term), (Term::Number(a), Term::Number(b)) if *a == -*b);
        is_opposite && a.attribute == b.attribute && a.operation == Operation::Add && b.operation == Operation::Add
    };
    let taken = &rules.effect(undo)?.modifiers;
    let is_gift = |name: &&Name| {
        let given = rules.effect(name).map_or(&[][..], |effect| &effect.modifiers);
        !given.is_empty() && given.len() == taken.len() && given.iter().zip(taken).all(reverses)
    };
    let mut ending = rules.effects.iter().filter(|it| it.on_expire.contains(undo) || it.on_remove.contains(undo));
    ending.find_map(|effect| Some((effect, effect.on_apply.iter().find(is_gift)?)))
}
