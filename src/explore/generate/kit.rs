//! Generates ability sets, archetypes, features, experiences, and the `tags`, `[invariants]` and `[check]` sections.

use super::builder::{RuleGenerator, numbered};
use super::{allowed_reads::AllowedReads, swarm::Feature};
use gas_schema::{AbilitySet, Archetype, CheckScope, Experience, FindingKind, Name, Replication};

impl RuleGenerator<'_, '_> {
    pub(super) fn kits(&mut self) {
        while self.rules.ability_sets.len() < 3 && self.uses(Feature::Kits, 60) {
            let set = AbilitySet {
                name: numbered("Kit", self.rules.ability_sets.len()),
                attributes: self.attribute_sets(35),
                effects: self.list(Feature::Kits, 50, |this| (this.effect(), this.level())),
                abilities: self.list(Feature::Kits, 70, Self::ability_grant),
            };
            self.rules.ability_sets.push(set);
        }
        while self.rules.archetypes.len() < 2
            && (self.uses(Feature::Archetypes, 60) || self.uses(Feature::Replication, 60))
        {
            let archetype = self.archetype();
            self.rules.archetypes.push(archetype);
        }
        if !self.rules.archetypes.is_empty() {
            self.features();
            self.experiences();
        }
    }

    /// Each attribute set, `percent` times in 100, in either order.
    fn attribute_sets(&mut self, percent: u32) -> Vec<Name> {
        let mut names: Vec<Name> = self.rules.attribute_sets.iter().map(|set| set.name.clone()).collect();
        names.retain(|_| !self.random.chance(100 - percent));
        if self.random.chance(30) {
            names.reverse();
        }
        names.into_iter().map(|name| self.or_unknown(Some(name))).collect()
    }

    fn ability_sets(&mut self, percent: u32) -> Vec<Name> {
        if self.rules.ability_sets.is_empty() || !self.random.chance(percent) {
            return Vec::new();
        }
        self.some(2, 30, |this| {
            let name = this.rules.ability_sets[this.random.below(this.rules.ability_sets.len())].name.clone();
            this.or_unknown(Some(name))
        })
    }

    fn archetype(&mut self) -> Archetype {
        Archetype {
            name: numbered("Kind", self.rules.archetypes.len()),
            attributes: self.attribute_sets(88),
            tags: self.list(Feature::Archetypes, 30, Self::tag),
            ability_sets: self.ability_sets(60),
            values: self.maybe(Feature::Archetypes, 40, |this| this.rows(Self::base_value)).unwrap_or_default(),
            effects: self.list(Feature::Archetypes, 35, Self::effect),
            replication: if self.uses(Feature::Replication, 60) { Replication::Full } else { Replication::Mixed },
        }
    }

    fn archetype_name(&mut self) -> Name {
        let name = self.rules.archetypes.get(self.random.below(self.rules.archetypes.len())).map(|it| it.name.clone());
        self.or_unknown(name)
    }

    fn features(&mut self) {
        while !self.rules.ability_sets.is_empty() && self.rules.features.len() < 3 && self.uses(Feature::Kits, 60) {
            let mut ability_sets = self.some(2, 40, |this| (this.archetype_name(), this.ability_sets(95)));
            ability_sets.dedup_by_key(|(archetype, _)| archetype.clone());
            let name = numbered("Mode", self.rules.features.len());
            self.rules.features.push(gas_schema::Feature { name, ability_sets });
        }
    }

    fn experiences(&mut self) {
        while self.rules.experiences.len() < 2 && self.uses(Feature::Kits, 55) {
            let mut features: Vec<Name> = self.rules.features.iter().map(|feature| feature.name.clone()).collect();
            features.retain(|_| self.random.chance(65));
            if self.random.chance(40) {
                features.reverse();
            }
            let actor = self.random.chance(70).then(|| self.archetype_name());
            self.rules.experiences.push(Experience {
                name: numbered("Game", self.rules.experiences.len()),
                actor,
                features,
            });
        }
    }

    /// `tags`, `[invariants]` and `[check]`, which change nothing in a world.
    pub(super) fn declarations(&mut self) {
        if self.uses(Feature::Declarations, 50) {
            let pools = &self.pools;
            let pooled = pools.tags.iter().chain(&pools.events).chain(&pools.inputs).chain(&pools.cues);
            let of_cooldowns = self.rules.abilities.iter().flat_map(|ability| &ability.cooldown_tags);
            for tag in pooled.chain(self.rules.effects.iter().flat_map(|effect| &effect.grants)).chain(of_cooldowns) {
                if !self.rules.tags.contains(tag) {
                    self.rules.tags.push(tag.clone());
                }
            }
        }
        while self.rules.invariants.len() < 2 && self.uses(Feature::Declarations, 25) {
            let invariant = self.condition(AllowedReads::INVARIANT);
            self.rules.invariants.push((numbered("holds", self.rules.invariants.len()), invariant));
        }
        if self.uses(Feature::Declarations, 25) {
            self.rules.check = self.check_scope();
        }
    }

    fn check_scope(&mut self) -> CheckScope {
        let names = |this: &mut Self, any: bool, name: fn(&mut Self) -> Name| {
            this.random.chance(40).then(|| if any { vec![name(this)] } else { Vec::new() })
        };
        CheckScope {
            actors: names(self, !self.rules.archetypes.is_empty(), Self::archetype_name),
            effects: names(self, true, Self::effect),
            abilities: names(self, !self.abilities.is_empty(), Self::ability),
            events: self.random.chance(40).then(|| vec![self.event_tag()]),
            tags: self.random.chance(40).then(|| vec![self.tag()]),
            extra_tags: self.random.chance(40).then(|| vec![self.tag()]),
            set: self.random.chance(40).then(|| self.attribute()).into_iter().collect(),
            levels: self.random.chance(40).then_some((1., 3.)),
            callers: self.random.chance(40).then(|| ("P".into(), (-1., 2.5))).into_iter().collect(),
            allow: self.random.chance(40).then_some(FindingKind::Runaway).into_iter().collect(),
            ..CheckScope::default()
        }
    }
}
