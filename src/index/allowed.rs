//! The names that steps may use: `[check]` with its defaults, or all that the rules have.

use super::{Incomplete, Mentions, RuleIndex, RuleMentions, RuleName, TagTest, tag_matches};
use gas_schema::visit::actions;
use gas_schema::{AbilityGrant, Action, AttributeName, Name, RuleSet, Tag};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Default)]
pub(crate) struct AllowedNames {
    /// The archetypes to spawn. If there are none, actors are spawned bare.
    pub archetypes: Vec<Name>,
    pub effects: Vec<Name>,
    pub abilities: Vec<Name>,
    pub ability_sets: Vec<Name>,
    pub events: Vec<Tag>,
    pub loose_tags: Vec<Tag>,
    pub extra_tags: Vec<Tag>,
    /// What a grant may be bound to.
    pub inputs: Vec<Tag>,
    pub writable: Vec<AttributeName>,
}

impl AllowedNames {
    /// Lists what the host may use, by the table under "What `gas check` does" in docs/formats.md.
    pub fn for_host(rules: &RuleIndex, mentioned: &RuleMentions) -> Self {
        let check = &rules.check;
        let (applied, granted) = (applied_by_rules(rules, mentioned), names(grants(rules).map(|grant| &grant.name)));
        let by_features = rules.features.iter().flat_map(|feature| &feature.ability_sets).flat_map(|(_, sets)| sets);
        let given = names(rules.archetypes.iter().flat_map(|archetype| &archetype.ability_sets).chain(by_features));
        let held: Vec<&Tag> = held_tags(rules).collect();
        // SPEC-2: a spec carries its source's tags, so the host need not add a tag that rules grant.
        let on_specs: Vec<&Tag> = effect_tags(rules).chain(held.iter().copied()).collect();
        let all = Self::of_everything(rules, mentioned);
        let except = |all: Vec<Name>, taken: &BTreeSet<Name>| all.into_iter().filter(|n| !taken.contains(n)).collect();
        let unmet = |tests: fn(&Mentions) -> &Vec<TagTest>, tags: &[&Tag]| {
            let unmet = mentioned.all().flat_map(tests).filter(|test| !tags.iter().any(|tag| test.is_met_by(tag)));
            distinct(unmet.map(|test| &test.tag))
        };
        let mut allowed = Self {
            archetypes: check.actors.clone().unwrap_or(all.archetypes),
            effects: check.effects.clone().unwrap_or_else(|| except(all.effects, &applied)),
            abilities: check.abilities.clone().unwrap_or_else(|| except(all.abilities, &granted)),
            ability_sets: except(all.ability_sets, &given),
            events: host_events(rules, mentioned),
            loose_tags: check.tags.clone().unwrap_or_else(|| unmet(|rule| &rule.actor_tests, &held)),
            extra_tags: check.extra_tags.clone().unwrap_or_else(|| unmet(|rule| &rule.spec_tests, &on_specs)),
            inputs: all.inputs,
            writable: check.set.clone(),
        };
        let incomplete = Incomplete::of(rules, mentioned);
        allowed.effects.retain(|name| incomplete.is_playable(&RuleName::Effect(name.clone())));
        allowed.abilities.retain(|name| incomplete.is_playable(&RuleName::Ability(name.clone())));
        for set in rules.ability_sets.iter().filter(|set| !incomplete.can_be_given(set)) {
            allowed.ability_sets.retain(|name| *name != set.name);
        }
        allowed
    }

    pub fn of_everything(rules: &RuleSet, mentioned: &RuleMentions) -> Self {
        let check = &rules.check;
        let tested = |tests: fn(&Mentions) -> &Vec<TagTest>| mentioned.all().flat_map(tests).map(|test| &test.tag);
        let events = mentioned.all().flat_map(|rule| rule.listens.iter().chain(&rule.sends));
        let attributes = rules.attribute_sets.iter().flat_map(|set| {
            set.attributes.iter().map(|each| AttributeName { set: Some(set.name.clone()), name: each.name.clone() })
        });
        let loose = tested(|rule| &rule.actor_tests).chain(held_tags(rules)).chain(check.tags.iter().flatten());
        let extra = tested(|rule| &rule.spec_tests).chain(effect_tags(rules)).chain(check.extra_tags.iter().flatten());
        Self {
            archetypes: rules.archetypes.iter().map(|archetype| archetype.name.clone()).collect(),
            effects: rules.effects.iter().map(|effect| effect.name.clone()).collect(),
            abilities: rules.abilities.iter().map(|ability| ability.name.clone()).collect(),
            ability_sets: rules.ability_sets.iter().map(|set| set.name.clone()).collect(),
            events: distinct(events.chain(&rules.settings.client_events).chain(check.events.iter().flatten())),
            loose_tags: distinct(loose),
            extra_tags: distinct(extra),
            inputs: inputs(rules),
            writable: attributes.collect(),
        }
    }

    pub fn tags(&self) -> Vec<Tag> {
        distinct([&self.events, &self.loose_tags, &self.extra_tags, &self.inputs].into_iter().flatten())
    }
}

fn host_events(rules: &RuleSet, mentioned: &RuleMentions) -> Vec<Tag> {
    rules.check.events.clone().unwrap_or_else(|| {
        let is_sent = |wanted: &Tag| mentioned.all().flat_map(|rule| &rule.sends).any(|sent| tag_matches(sent, wanted));
        distinct(mentioned.all().flat_map(|rule| &rule.listens).filter(|wanted| !is_sent(wanted)))
    })
}

/// The effects that a rule other than themselves applies, holds, launches or pays with.
pub(crate) fn applied_by_rules(rules: &RuleSet, mentioned: &RuleMentions) -> BTreeSet<Name> {
    let by_effects = rules.effects.iter().zip(&mentioned.effects).flat_map(|(effect, mentions)| {
        mentions.applies.iter().filter(move |application| application.effect != effect.name)
    });
    let by_scripts = mentioned.abilities.iter().chain([&mentioned.attributes]).flat_map(|rule| &rule.applies);
    let by_sets = rules.ability_sets.iter().flat_map(|set| &set.effects).map(|(effect, _)| effect);
    let by_archetypes = rules.archetypes.iter().flat_map(|archetype| &archetype.effects);
    names(by_effects.chain(by_scripts).map(|application| &application.effect).chain(by_sets).chain(by_archetypes))
}

fn grants(rules: &RuleSet) -> impl Iterator<Item = &AbilityGrant> {
    let by_effects = rules.effects.iter().flat_map(|effect| &effect.abilities);
    by_effects.chain(rules.ability_sets.iter().flat_map(|set| &set.abilities))
}

/// The tags that rules put on actors.
fn held_tags(rules: &RuleSet) -> impl Iterator<Item = &Tag> {
    let by_effects = rules.effects.iter().flat_map(|effect| &effect.grants);
    let by_abilities = rules.abilities.iter().flat_map(|ability| ability.grants.iter().chain(&ability.cooldown_tags));
    by_effects.chain(by_abilities).chain(rules.archetypes.iter().flat_map(|archetype| &archetype.tags))
}

/// The tags that rules put on specs.
fn effect_tags(rules: &RuleSet) -> impl Iterator<Item = &Tag> {
    let of_effects = rules
        .effects
        .iter()
        .flat_map(|effect| effect.tags.iter().chain(effect.executions.iter().flat_map(|e| &e.tags)));
    let of_abilities = rules.abilities.iter().filter(|_| rules.settings.ability_tags).flat_map(|ability| &ability.tags);
    let added =
        actions(rules).into_iter().filter_map(|action| if let Action::AddTag(tag) = action { Some(tag) } else { None });
    of_effects.chain(of_abilities).chain(added)
}

/// Lists the rules' input tags, padded to two with other tags that a scenario may name.
fn inputs(rules: &RuleSet) -> Vec<Tag> {
    let mut inputs = distinct(grants(rules).filter_map(|grant| grant.input.as_ref()));
    let mut spare = rules.tags.clone();
    spare.sort_by_key(|tag| !tag.folded().starts_with("input"));
    if spare.is_empty() {
        spare = vec!["Input.Primary".into(), "Input.Secondary".into()];
    }
    spare.retain(|tag| !inputs.contains(tag));
    spare.truncate(2_usize.saturating_sub(inputs.len()));
    inputs.extend(spare);
    inputs
}

fn names<'a>(names: impl Iterator<Item = &'a Name>) -> BTreeSet<Name> {
    names.cloned().collect()
}

pub(crate) fn distinct<'a, T: Clone + Ord + 'a>(items: impl Iterator<Item = &'a T>) -> Vec<T> {
    let mut seen = BTreeSet::new();
    items.filter(|item| seen.insert(*item)).cloned().collect()
}
