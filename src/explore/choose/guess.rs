//! Guesses from a state which steps will succeed. A wrong guess wastes a step, but never causes a finding.

use super::Chooser;
use crate::index::{Callers, Need, tag_matches, tags_match, tags_of};
use gas_schema::{Ability, ActorState, Effect, Group, Instances, Name, Operation, Query, Tag, Term};

impl Chooser {
    fn effects_on<'a>(&'a self, actor: &'a ActorState) -> impl Iterator<Item = &'a Effect> {
        actor.effects.iter().filter(|held| held.on).filter_map(|held| self.rules.effect(&held.spec.effect))
    }

    /// Returns a test of whether the target's tags and immunities let an effect apply (FX-1).
    pub(super) fn may_apply_to<'a>(&'a self, target: &'a ActorState) -> impl Fn(&Effect) -> bool + 'a {
        let immunities: Vec<&Query> = self.effects_on(target).flat_map(|held| &held.immunity).collect();
        move |effect| {
            let (tags, labels) = (tags_of(target), effect.tags.iter().chain(&effect.grants));
            effect.require.iter().all(|query| tags_match(query, &tags))
                && !effect.remove_when.iter().any(|query| tags_match(query, &tags))
                && !immunities.iter().any(|query| tags_match(query, &labels))
        }
    }

    /// Guesses whether the ability can activate, from tags, running abilities and constant costs (ABIL-2).
    pub(super) fn may_activate(&self, ability: &Ability, owner: &ActorState) -> bool {
        let running = || owner.running.iter().filter_map(|run| self.rules.ability(&run.ability));
        let mut blocks = running().flat_map(|run| &run.blocks).chain(self.effects_on(owner).flat_map(|e| &e.blocks));
        let is_active = ability.instances == Instances::One && running().any(|run| run.name == ability.name);
        let is_excluded = ability.group != Group::Independent && running().any(|run| run.group == Group::Blocking);
        !is_active
            && !is_excluded
            && self.tags_allow(ability, &tags_of(owner))
            && !blocks.any(|query| tags_match(query, &ability.tags.iter()))
            && self.can_pay(ability, owner)
    }

    pub(super) fn tags_allow<'a>(&self, ability: &Ability, tags: &(impl Iterator<Item = &'a Tag> + Clone)) -> bool {
        let mut cooldown = self.rules.cooldown_tags(ability);
        !cooldown.any(|wanted| tags.clone().any(|held| tag_matches(held, wanted)))
            && ability.require.iter().all(|query| tags_match(query, tags))
            && !ability.cancel_when.iter().any(|query| tags_match(query, tags))
    }

    fn can_pay(&self, ability: &Ability, owner: &ActorState) -> bool {
        let mut prices =
            ability.cost.iter().filter_map(|name| self.rules.effect(name)).flat_map(|cost| &cost.modifiers);
        prices.all(|price| match (price.operation, &price.magnitude.term) {
            (Operation::Add, Term::Number(amount)) => {
                let held = owner.attributes.iter().find(|attribute| attribute.name.name == price.attribute.name);
                held.map_or(0.0, |held| held.current) + amount >= 0.0
            }
            _ => true,
        })
    }

    /// Whether leaving these values out, as a press or a client must, would go outside `[check]`.
    pub(super) fn needs_caller_values(&self, callers: &Callers) -> bool {
        let excludes_zero = |name: &Name| {
            self.rules
                .check
                .callers
                .iter()
                .any(|(listed, (low, high))| listed == name && !(*low..=*high).contains(&0.0))
        };
        callers.iter().any(|(name, need)| *need == Need::Required || (*need == Need::Expected && excludes_zero(name)))
    }
}
