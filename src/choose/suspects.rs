//! The rules that bear on each invariant. Among hundreds of effects, chance alone seldom brings those together.

use super::survey::{Mentions, Survey};
use gas_schema::{AttributeName, RuleSet, Tag};
use std::collections::BTreeSet;

/// The names of the effects, abilities, ability sets and tags that can change what an invariant reads.
pub(super) type Suspects = BTreeSet<String>;

pub(super) fn of_each_invariant(rules: &RuleSet, survey: &Survey) -> Vec<Suspects> {
    survey.invariants.iter().map(|invariant| suspects(rules, survey, invariant)).filter(|all| !all.is_empty()).collect()
}

fn suspects(rules: &RuleSet, survey: &Survey, invariant: &Mentions) -> Suspects {
    let is_read = |attribute: &AttributeName| invariant.reads.iter().any(|read| read.name == attribute.name);
    let is_tested = |tag: &Tag| invariant.actor_tests.iter().any(|test| test.is_met_by(tag));
    let effects = rules.effects.iter().zip(&survey.effects).map(|(it, mentions)| (&it.name, &it.grants, mentions));
    let abilities =
        rules.abilities.iter().zip(&survey.abilities).map(|(it, mentions)| (&it.name, &it.grants, mentions));
    let all = effects.chain(abilities);
    let direct =
        all.clone().filter(|(_, grants, rule)| grants.iter().any(is_tested) || rule.writes.iter().any(is_read));
    let mut suspects: Suspects = direct.map(|(name, ..)| name.to_string()).collect();
    let mut known = 0;
    while std::mem::replace(&mut known, suspects.len()) < suspects.len() {
        for (name, _, rule) in all.clone() {
            if rule.applies.iter().any(|applied| suspects.contains(applied.effect.as_str())) {
                suspects.insert(name.to_string());
            }
        }
    }
    for set in &rules.ability_sets {
        let mut given = set.abilities.iter().map(|it| &it.name).chain(set.effects.iter().map(|it| &it.0));
        if given.any(|name| suspects.contains(name.as_str())) {
            suspects.insert(set.name.to_string());
        }
    }
    suspects.extend(invariant.actor_tests.iter().map(|test| test.tag.as_str().into()));
    suspects
}
