//! Works out all that using a rule can read and change, through the effects, hooks and abilities that it sets off.

use super::{Mentions, RuleIndex, RuleMentions, TagTest, collect_tag_tests, tag_matches};
use gas_schema::{AbilitySet, Name, Tag};
use std::collections::BTreeSet;

/// An effect, an ability or an attribute. Their names may be the same.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum RuleName {
    Effect(Name),
    Ability(Name),
    Attribute(Name),
}

impl std::fmt::Display for RuleName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Effect(name) => write!(f, "effect {name}"),
            Self::Ability(name) => write!(f, "ability {name}"),
            Self::Attribute(name) => write!(f, "attribute {name}"),
        }
    }
}

#[derive(Default)]
pub(crate) struct Footprint {
    /// The effects and abilities that can run, and the attributes that they can change.
    pub rules: BTreeSet<RuleName>,
    pub reads: BTreeSet<Name>,
    /// The tags that it gives to actors, and those that label its effects and abilities.
    pub tags: BTreeSet<Tag>,
    pub tests: Vec<TagTest>,
    /// The effects that it removes or asks about by name.
    pub names: BTreeSet<Name>,
    pub listens: Vec<Tag>,
    pub removes: bool,
}

impl Footprint {
    pub fn of(rules: &RuleIndex, mentioned: &RuleMentions, mut waiting: Vec<RuleName>) -> Self {
        let mut all = Self::default();
        while let Some(rule) = waiting.pop() {
            if !all.rules.insert(rule.clone()) {
                continue;
            }
            for mentions in all.own_parts(rules, mentioned, &rule, &mut waiting) {
                waiting.extend(mentions.applies.iter().map(|it| RuleName::Effect(it.effect.clone())));
                waiting.extend(
                    mentions.writes.iter().chain(&mentions.assigns).map(|it| RuleName::Attribute(it.name.clone())),
                );
                waiting.extend(
                    mentions.names.iter().filter(|it| rules.ability(it).is_some()).cloned().map(RuleName::Ability),
                );
                for sent in &mentions.sends {
                    let started =
                        rules.abilities.iter().filter(|it| it.trigger_events().any(|wanted| tag_matches(sent, wanted)));
                    waiting.extend(started.map(|ability| RuleName::Ability(ability.name.clone())));
                }
                all.reads.extend(mentions.reads.iter().map(|read| read.name.clone()));
                all.tests.extend(mentions.actor_tests.iter().chain(&mentions.spec_tests).cloned());
                all.names.extend(mentions.names.iter().cloned());
                all.listens.extend(mentions.listens.iter().cloned());
                all.removes |= mentions.removes;
            }
        }
        all
    }

    /// Notes a rule's own tags and grants, and gives what it mentions.
    fn own_parts<'a>(
        &mut self,
        rules: &RuleIndex,
        mentioned: &'a RuleMentions,
        rule: &RuleName,
        waiting: &mut Vec<RuleName>,
    ) -> Vec<&'a Mentions> {
        match rule {
            RuleName::Effect(name) => {
                let Some(effect) = rules.effect(name) else { return Vec::new() };
                self.tags.extend(effect.tags.iter().chain(&effect.grants).cloned());
                effect.blocks.iter().chain(&effect.cancels).for_each(|query| collect_tag_tests(query, &mut self.tests));
                waiting.extend(effect.abilities.iter().map(|grant| RuleName::Ability(grant.name.clone())));
                mentioned.effect(rules, name).into_iter().collect()
            }
            RuleName::Ability(name) => {
                let Some(ability) = rules.ability(name) else { return Vec::new() };
                self.tags.extend(ability.tags.iter().chain(&ability.grants).chain(&ability.cooldown_tags).cloned());
                ability
                    .cancels
                    .iter()
                    .chain(&ability.blocks)
                    .for_each(|query| collect_tag_tests(query, &mut self.tests));
                mentioned.ability(rules, name).into_iter().collect()
            }
            RuleName::Attribute(name) => rules
                .attributes()
                .zip(&mentioned.each_attribute)
                .filter(|(it, _)| it.name == *name)
                .map(|it| it.1)
                .collect(),
        }
    }

    pub fn writes(&self, attribute: &Name) -> bool {
        self.rules.contains(&RuleName::Attribute(attribute.clone()))
    }

    pub fn written(&self) -> impl Iterator<Item = &Name> {
        self.rules.iter().filter_map(|rule| if let RuleName::Attribute(name) = rule { Some(name) } else { None })
    }

    /// Whether it tests one of the other's tags, or names one of its effects.
    pub fn asks_about(&self, other: &Self) -> bool {
        self.tests.iter().any(|test| other.tags.iter().any(|tag| test.is_met_by(tag)))
            || self.names.iter().any(|name| other.rules.contains(&RuleName::Effect(name.clone())))
    }
}

/// The effects and abilities that an ability set gives.
pub(crate) fn contents(set: &AbilitySet) -> impl Iterator<Item = RuleName> {
    let effects = set.effects.iter().map(|(effect, _)| RuleName::Effect(effect.clone()));
    effects.chain(set.abilities.iter().map(|grant| RuleName::Ability(grant.name.clone())))
}
