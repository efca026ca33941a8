//! Guesses from a state at what will succeed. A wrong guess costs a step, and never a finding.

use super::{Chooser, survey::matches};
use gas_schema::{Ability, Activation, ActorState, Effect, Group, Instances, Operation, Query, Tag, Term};

pub(super) fn holds<'a>(query: &Query, tags: &(impl Iterator<Item = &'a Tag> + Clone)) -> bool {
    match query {
        Query::Tag(wanted) => tags.clone().any(|held| matches(held, wanted)),
        Query::Exact(wanted) => tags.clone().any(|held| held == wanted),
        Query::Not(inner) => !holds(inner, tags),
        Query::All(parts) => parts.iter().all(|part| holds(part, tags)),
        Query::Any(parts) => parts.iter().any(|part| holds(part, tags)),
    }
}

/// ABIL-1
pub(super) fn is_passive(ability: &Ability) -> bool {
    ability.activation == Activation::Granted || ability.on_event.is_some() || ability.on_tags.is_some()
}

pub(super) fn tags_of(actor: &ActorState) -> impl Iterator<Item = &Tag> + Clone {
    actor.tags.iter().map(|held| &held.tag)
}

impl Chooser {
    fn effects_on<'a>(&'a self, actor: &'a ActorState) -> impl Iterator<Item = &'a Effect> {
        actor.effects.iter().filter(|held| held.on).filter_map(|held| self.effect(&held.spec.effect))
    }

    /// FX-1, as far as tags decide it, for any number of effects on one target.
    pub(super) fn may_apply_to<'a>(&'a self, target: &'a ActorState) -> impl Fn(&Effect) -> bool + 'a {
        let immunities: Vec<&Query> = self.effects_on(target).flat_map(|held| &held.immunity).collect();
        move |effect| {
            let (tags, labels) = (tags_of(target), effect.tags.iter().chain(&effect.grants));
            effect.require.iter().all(|query| holds(query, &tags))
                && !effect.remove_when.iter().any(|query| holds(query, &tags))
                && !immunities.iter().any(|query| holds(query, &labels))
        }
    }

    /// ABIL-2, as far as tags and plain costs decide it.
    pub(super) fn may_activate(&self, ability: &Ability, owner: &ActorState) -> bool {
        let running = || owner.running.iter().filter_map(|run| self.ability(&run.ability));
        let mut blocks = running().flat_map(|run| &run.blocks).chain(self.effects_on(owner).flat_map(|e| &e.blocks));
        let is_active = ability.instances == Instances::One && running().any(|run| run.name == ability.name);
        let is_excluded = ability.group != Group::Independent && running().any(|run| run.group == Group::Blocking);
        !is_active
            && !is_excluded
            && self.tags_allow(ability, &tags_of(owner))
            && !blocks.any(|query| holds(query, &ability.tags.iter()))
            && self.can_pay(ability, owner)
    }

    pub(super) fn tags_allow<'a>(&self, ability: &Ability, tags: &(impl Iterator<Item = &'a Tag> + Clone)) -> bool {
        let mut cooldown = ability.cooldown.iter().filter_map(|name| self.effect(name)).flat_map(|e| &e.grants);
        !cooldown.any(|wanted| tags.clone().any(|held| matches(held, wanted)))
            && ability.require.iter().all(|query| holds(query, tags))
            && !ability.cancel_when.iter().any(|query| holds(query, tags))
    }

    fn can_pay(&self, ability: &Ability, owner: &ActorState) -> bool {
        let mut prices = ability.cost.iter().filter_map(|name| self.effect(name)).flat_map(|cost| &cost.modifiers);
        prices.all(|price| match (price.operation, &price.magnitude.term) {
            (Operation::Add, Term::Number(amount)) => {
                let purse = owner.attributes.iter().find(|attribute| attribute.name.name == price.attribute.name);
                purse.map_or(0.0, |purse| purse.current) + amount >= 0.0
            }
            _ => true,
        })
    }
}
