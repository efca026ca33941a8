//! The laws that every state between steps keeps: Bounds, Stacks, Tags, Exclusion and Endings.

use super::LawContext;
use crate::compare::Observed;
use crate::flaws::{Fault, max, min};
use crate::index::live_among;
use crate::laws::Law;
use crate::wording::Number;
use gas_schema::{ActorState, Group, Tag};

type Check = fn(&LawContext<'_>, &Observed, &ActorState) -> Option<String>;

const LAWS: [(Law, Check); 5] = [
    (Law::Bounds, bounds),
    (Law::Stacks, stacks),
    (Law::Tags, tags),
    (Law::Exclusion, exclusion),
    (Law::Endings, endings),
];

pub(super) fn is_sound(case: &LawContext<'_>, observed: &Observed) -> Result<(), Fault> {
    for actor in live_among(&observed.state, &observed.touched) {
        for (law, check) in LAWS {
            if let Some(breach) = check(case, observed, actor) {
                return Err(law.broken(format!("on {}, {breach}", case.names.display_name(actor.number))));
            }
        }
    }
    Ok(())
}

fn bounds(case: &LawContext<'_>, _: &Observed, actor: &ActorState) -> Option<String> {
    actor.attributes.iter().find_map(|attribute| {
        let clamp = |value| {
            let capped = attribute.max.map_or(value, |most| min(value, most));
            attribute.min.map_or(capped, |least| max(capped, least))
        };
        let sound = |value: f32| value.is_finite() && value.to_bits() != (-0.0f32).to_bits() && value == clamp(value);
        let values = [("base", attribute.base), ("current value", attribute.current)];
        let (which, value) = values.into_iter().find(|(_, value)| !sound(*value))?;
        let name = case.rules.short_name(&attribute.name);
        Some(format!("the {which} of {name} is {}, which is not finite or not within its bounds", Number(value)))
    })
}

fn stacks(case: &LawContext<'_>, _: &Observed, actor: &ActorState) -> Option<String> {
    let settings = &case.rules.settings;
    let lists = [
        ("effects", actor.effects.len(), settings.max_effects),
        ("grants", actor.grants.len(), settings.max_grants),
        ("running abilities", actor.running.len(), settings.max_running),
        ("launched specs", actor.launched.len(), settings.max_launched),
    ];
    if let Some((what, count, limit)) = lists.into_iter().find(|(_, count, limit)| *count > *limit as usize) {
        return Some(format!("there are {count} {what}, and the limit is {limit}"));
    }
    actor.effects.iter().filter(|effect| effect.count != 1).find_map(|effect| {
        let stacking = case.rules.effect(&effect.spec.effect)?.stacking.as_ref();
        let limit = stacking.map_or(1, |stacking| stacking.limit.unwrap_or(u16::MAX));
        let (name, count) = (&effect.spec.effect, effect.count);
        (!(1..=limit).contains(&count)).then(|| format!("{name} has {count} stacks, and may have 1 to {limit}"))
    })
}

/// TAG-2: a tag's count is its loose count, plus one per running ability or switched-on effect that grants it.
fn tags(case: &LawContext<'_>, _: &Observed, actor: &ActorState) -> Option<String> {
    let on = actor.effects.iter().filter(|effect| effect.on);
    let by_cooldowns = on.clone().map(|effect| &effect.spec.carried.cooldown_tags);
    let by_effects = on.filter_map(|effect| Some(&case.rules.effect(&effect.spec.effect)?.grants));
    let by_abilities = actor.running.iter().filter_map(|run| Some(&case.rules.ability(&run.ability)?.grants));
    let givers: Vec<&Vec<Tag>> =
        by_effects.chain(by_cooldowns).chain(by_abilities).filter(|grants| !grants.is_empty()).collect();
    let listed = actor.tags.iter().map(|held| &held.tag);
    listed.chain(givers.iter().copied().flatten()).find_map(|tag| {
        let (loose, count) = actor.tags.iter().find(|held| held.tag == *tag).map_or((0, 0), |it| (it.loose, it.count));
        let sum = loose.saturating_add(givers.iter().filter(|grants| grants.contains(tag)).count() as u32);
        (count != sum).then(|| format!("{tag} has a count of {count}, and its loose count and grants make {sum}"))
    })
}

/// ABIL-2 and ABIL-3: an actor runs at most one ability that is not independent.
fn exclusion(case: &LawContext<'_>, _: &Observed, actor: &ActorState) -> Option<String> {
    let running = actor.running.iter().filter_map(|run| case.rules.ability(&run.ability));
    let mut exclusive = running.filter(|ability| ability.group != Group::Independent);
    let (first, second) = (exclusive.next()?, exclusive.next()?);
    Some(format!("{} and {} both run, and neither is independent", first.name, second.name))
}

/// ABIL-5: an ended ability leaves no montage or held effect. The Tags law covers its tags.
fn endings(case: &LawContext<'_>, observed: &Observed, actor: &ActorState) -> Option<String> {
    if let Some((montage, _)) = actor.montage.as_ref().filter(|_| actor.running.is_empty()) {
        return Some(format!("the montage {montage} plays, and no ability runs"));
    }
    case.law_inputs.only_held.iter().filter(|name| !case.history.applied.contains(name)).find_map(|name| {
        let stacks: usize =
            actor.effects.iter().filter(|it| it.spec.effect == *name).map(|it| usize::from(it.count)).sum();
        let holds = observed.holders_of(actor.number).flat_map(|holder| &holder.running).flat_map(|run| &run.holds);
        let held = holds.filter(|(on, effect)| *on == actor.number && effect == name).count();
        (stacks > held).then(|| format!("{name} has {stacks} stacks, and running abilities hold {held}"))
    })
}
