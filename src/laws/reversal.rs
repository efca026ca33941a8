//! The laws "Base and current" and Gifts: undoing an effect or an ability set at once leaves nothing behind.

use super::{LawContext, own_label};
use crate::engines::Engine;
use crate::flaws::Fault;
use crate::index::actor_in;
use crate::laws::Law;
use gas_schema::{
    AbilityRemoval, AbilitySet, ActorNumber, ActorState, Command, Effect, Happening, Inputs, Name, Outcome, State,
};

/// A lasting modifier never changes a base, and removing it restores every value, unless another rule acts on it.
pub(crate) fn check_apply_and_remove(
    case: &LawContext<'_>,
    world: &dyn Engine,
    before: &State,
    effect: &Effect,
    actor: &Name,
) -> Result<(), Fault> {
    let Some(mut world) = world.try_clone() else { return Ok(()) };
    let applied = world.run(&Command::Apply {
        effect: effect.name.clone(),
        target: actor.clone(),
        source: None,
        level: 1.0,
        inputs: Inputs { callers: case.law_inputs.callers.clone(), ..Inputs::default() },
        label: Some(own_label()),
    });
    // FX-11: abilities that are never removed rightly stay.
    if applied.refusal.is_some() || effect.ability_removal == AbilityRemoval::Never || others_acted(case, &applied, 0) {
        return Ok(());
    }
    let during = world.observe();
    let attributes = |state| State::clone(state).actors.into_iter().flat_map(|actor| actor.attributes);
    // A bound that moves can cut a base for good (STEP-1.3).
    if attributes(before).zip(attributes(&during)).any(|(a, b)| (a.min, a.max) != (b.min, b.max)) {
        return Ok(());
    }
    let name = &effect.name;
    let broken = |how| Err(Law::BaseAndCurrent.broken(how));
    if let Some((_, changed)) = attributes(before).zip(attributes(&during)).find(|(a, b)| a.base != b.base) {
        return broken(format!(
            "applying {name} to {actor} changes a base of {}",
            case.rules.short_name(&changed.name)
        ));
    }
    if others_acted(case, &world.run(&Command::Remove { label: own_label(), stacks: None }), 1) {
        return Ok(());
    }
    let mut after = world.observe();
    after.actors.iter_mut().zip(&before.actors).for_each(|(after, before)| after.draws = before.draws);
    let restored = case.differences(["before", "after"]).require_same(before, &after);
    restored.or_else(|how| broken(format!("after applying {name} to {actor} and removing it, {how}")))
}

/// Whether other rules acted when one effect was applied or removed. `removals` counts the expected removals.
fn others_acted(case: &LawContext<'_>, outcome: &Outcome, removals: usize) -> bool {
    use Happening as H;
    let happenings = || outcome.trace.iter().map(|entry| &entry.happening);
    happenings().filter(|happening| matches!(happening, H::Removed { .. })).count() > removals
        || happenings().any(|happening| match happening {
            H::PostChange { attribute, .. } => {
                case.rules.attribute(attribute).is_some_and(|it| !it.post_change.is_empty())
            }
            // STEP-1.3: a moving bound may have cut the base, even if a hook then moved the bound back.
            H::PostBaseChange { attribute, .. } => {
                case.rules.attribute(attribute).is_some_and(|it| it.min.is_some() || it.max.is_some())
            }
            H::Rate { .. }
            | H::Apply { .. }
            | H::Restacked { .. }
            | H::Switched { .. }
            | H::Refused { .. }
            | H::Warning { .. } => true,
            H::Activated { .. } | H::Resumed { .. } | H::Ended { .. } => true,
            _ => false,
        })
}

/// KIT-1: giving a set and taking it back leaves no attribute set, grant or lasting effect of its own.
pub(crate) fn check_give_and_take(
    case: &LawContext<'_>,
    world: &dyn Engine,
    before: &State,
    set: &AbilitySet,
    (number, actor): (ActorNumber, &Name),
) -> Result<(), Fault> {
    let Some(mut world) = world.try_clone() else { return Ok(()) };
    world.run(&Command::Give { actor: actor.clone(), set: set.name.clone(), source: None, label: Some(own_label()) });
    world.run(&Command::Take { label: own_label() });
    let after = world.observe();
    let (Some(before), Some(after)) = (actor_in(before, number), actor_in(&after, number)) else { return Ok(()) };
    match leftover(case, set, before, after) {
        Some(what) => Err(Law::Gifts.broken(format!("giving {} to {actor} and taking it back {what}", set.name))),
        None => Ok(()),
    }
}

fn leftover(case: &LawContext<'_>, set: &AbilitySet, before: &ActorState, after: &ActorState) -> Option<String> {
    if before.sets != after.sets {
        return Some(format!("changes the attribute sets from {:?} to {:?}", before.sets, after.sets));
    }
    // Abilities and effects that another rule can also bring are skipped, since they may rightly remain.
    let by_effects = || case.rules.effects.iter().flat_map(|effect| &effect.abilities);
    let mut abilities = set.abilities.iter().map(|it| &it.name).filter(|name| by_effects().all(|it| it.name != **name));
    let grants = |actor: &ActorState, name: &Name| actor.grants.iter().filter(|grant| grant.ability == *name).count();
    if let Some(name) = abilities.find(|name| grants(before, name) != grants(after, name)) {
        return Some(format!("changes the grants of {name} from {} to {}", grants(before, name), grants(after, name)));
    }
    let own = |name: &&Name| !case.law_inputs.applied.contains(name) && !case.law_inputs.held.contains(name);
    let stacks = |actor: &ActorState, name: &Name| -> u32 {
        actor.effects.iter().filter(|it| it.spec.effect == *name).map(|it| u32::from(it.count)).sum()
    };
    let mut effects = set.effects.iter().map(|(name, _)| name).filter(own);
    effects.find(|name| stacks(after, name) > stacks(before, name)).map(|name| format!("leaves {name} behind"))
}
