//! Leaves what is withheld out of an update, and tells a view which of its reads are unknown (NET-13, NET-14).

use crate::aggregation::lasting_modifiers;
use crate::rules::Rules;
use crate::world::World;
use gas_schema::{ActorNumber, Modifier, Replicate};

/// A view keeps what it needs to tell what is withheld from its client.
#[derive(Clone, Debug)]
pub(crate) struct Audience {
    pub owned: Vec<ActorNumber>,
    /// NET-13: the host has said which actors are relevant.
    pub limits_actors: bool,
}

impl Audience {
    /// NET-13: `owner` withholds an attribute on every actor but the client's own, and `none` on all.
    fn withholds(&self, rules: &Rules, actor: ActorNumber, attribute: usize) -> bool {
        let replicate = rules.attributes[attribute].rule.replicate;
        replicate == Replicate::None || (replicate == Replicate::Owner && !self.owned.contains(&actor))
    }
}

impl World {
    /// NET-13: an actor lacks its withheld attributes, and nothing is told of what their modifiers have spent.
    pub(crate) fn withhold_attributes(&mut self, rules: &Rules) {
        let Some(audience) = &self.audience else { return };
        for actor in &mut self.actors {
            let is_withheld = |attribute: usize| audience.withholds(rules, actor.number, attribute);
            let is_told = |modifier: &Modifier| !rules.attribute(&modifier.attribute).is_some_and(is_withheld);
            for (attribute, value) in actor.values.iter_mut().enumerate() {
                value.take_if(|_| is_withheld(attribute));
            }
            for effect in &mut actor.effects {
                effect.spent.retain(|&place, _| effect.applied.spec.modifiers(rules).nth(place).is_some_and(is_told));
            }
        }
        self.recompute_magnitudes(rules);
    }

    /// AGG-1: magnitudes are live, so a view has its own. The server's may have read what is withheld.
    fn recompute_magnitudes(&mut self, rules: &Rules) {
        for actor in self.simulated().map(|actor| actor.number).collect::<Vec<_>>() {
            for attribute in 0..rules.attributes.len() {
                let modifiers = lasting_modifiers(rules, self, &self[actor], attribute);
                if let Some(value) = self[actor].value_mut(attribute) {
                    value.modifiers = modifiers;
                }
            }
        }
    }

    /// NET-14: while the host limits the relevant actors, one that is not in the view is unknown.
    pub(crate) fn is_actor_unknown(&self, actor: ActorNumber) -> bool {
        self.audience.as_ref().is_some_and(|audience| audience.limits_actors && !self.has_actor(actor))
    }

    /// NET-14: a withheld attribute of an actor in the view is unknown, whether or not the actor has its set.
    pub(crate) fn is_attribute_unknown(&self, rules: &Rules, actor: ActorNumber, attribute: usize) -> bool {
        let is_withheld = |audience: &Audience| self.has_actor(actor) && audience.withholds(rules, actor, attribute);
        self.audience.as_ref().is_some_and(is_withheld) || self.is_actor_unknown(actor)
    }

    fn has_actor(&self, number: ActorNumber) -> bool {
        self.actors.iter().any(|actor| actor.number == number)
    }
}
