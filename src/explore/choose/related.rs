//! Finds the rules related to an invariant or another rule, since random choice among hundreds seldom combines them.

use crate::index::{Mentions, RuleMentions};
use gas_schema::{Archetype, AttributeName, Name, RuleSet, Tag};
use std::collections::BTreeSet;

/// The names of effects, abilities, ability sets, archetypes, attributes and tags.
pub(super) type RelatedNames = BTreeSet<String>;

/// With more groups than this, each would get too few cases to matter.
const MOST_HAZARDS: usize = 32;

/// An effect or an ability: its name, the tags that it grants, and what it mentions.
type Rule<'a> = (&'a Name, &'a [Tag], &'a Mentions);

fn effects_and_abilities<'a>(rules: &'a RuleSet, mentioned: &'a RuleMentions) -> Vec<Rule<'a>> {
    let effects = rules.effects.iter().zip(&mentioned.effects).map(|(it, rule)| (&it.name, &it.grants[..], rule));
    let abilities = rules.abilities.iter().zip(&mentioned.abilities).map(|(it, rule)| (&it.name, &it.grants[..], rule));
    effects.chain(abilities).collect()
}

/// A group for each invariant, and one for the first rule with each distinct hazard.
pub(super) fn of_each_risk(rules: &RuleSet, mentioned: &RuleMentions) -> Vec<RelatedNames> {
    let (all, mut seen) = (effects_and_abilities(rules, mentioned), BTreeSet::new());
    let hazardous = all.iter().filter(|(.., rule)| rule.hazards.iter().filter(|it| seen.insert(*it)).count() > 0);
    let of_hazard = |(name, _, rule): &Rule<'_>| inputs_of(rule, &all).into_iter().chain([name.to_string()]).collect();
    let groups = mentioned.invariants.iter().map(|invariant| inputs_of(invariant, &all));
    let groups = groups.chain(hazardous.take(MOST_HAZARDS).map(of_hazard));
    groups.map(|group| with_appliers(rules, &all, group)).collect()
}

/// Collects the names related to this effect, ability, execution, formula, curve or attribute.
pub(super) fn of_rule(rules: &RuleSet, mentioned: &RuleMentions, subject: &Name) -> RelatedNames {
    let all = effects_and_abilities(rules, mentioned);
    let users = all.iter().filter(|(name, _, rule)| {
        let mut attributes = rule.reads.iter().chain(&rule.writes);
        *name == subject || rule.uses.contains(subject) || attributes.any(|attribute| attribute.name == *subject)
    });
    let related = users.flat_map(|(name, _, rule)| inputs_of(rule, &all).into_iter().chain([name.to_string()]));
    with_appliers(rules, &all, related.chain([subject.to_string()]).collect())
}

/// The attributes and tags that a rule reads, and the rules that change those.
fn inputs_of(reader: &Mentions, all: &[Rule<'_>]) -> RelatedNames {
    let is_read = |attribute: &AttributeName| reader.reads.iter().any(|read| read.name == attribute.name);
    let is_tested = |tag: &Tag| reader.actor_tests.iter().any(|test| test.is_met_by(tag));
    let writers =
        all.iter().filter(|(_, grants, rule)| grants.iter().any(is_tested) || rule.writes.iter().any(is_read));
    let tags = reader.actor_tests.iter().chain(&reader.spec_tests).map(|test| test.tag.as_str().into());
    writers.map(|it| it.0).chain(reader.reads.iter().map(|read| &read.name)).map(Name::to_string).chain(tags).collect()
}

fn with_appliers(rules: &RuleSet, all: &[Rule<'_>], mut related: RelatedNames) -> RelatedNames {
    let mut known = 0;
    while std::mem::replace(&mut known, related.len()) < related.len() {
        for (name, _, rule) in all {
            if rule.applies.iter().any(|applied| related.contains(applied.effect.as_str())) {
                related.insert(name.to_string());
            }
        }
    }
    for set in &rules.ability_sets {
        let mut given = set.abilities.iter().map(|it| &it.name).chain(set.effects.iter().map(|it| &it.0));
        if given.any(|name| related.contains(name.as_str())) {
            related.insert(set.name.to_string());
        }
    }
    // An archetype counts only if the group tells it from the others.
    let has_set = |archetype: &&Archetype| {
        archetype.ability_sets.iter().any(|set| {
            related.contains(set.as_str()) && !rules.archetypes.iter().all(|other| other.ability_sets.contains(set))
        })
    };
    let archetypes: Vec<_> = rules.archetypes.iter().filter(has_set).map(|it| it.name.to_string()).collect();
    related.extend(archetypes);
    related
}
