//! Which rules rest on a definition that an import could not finish, so that nothing is raised for a placeholder.

use super::{Footprint, RuleIndex, RuleMentions, RuleName, contents};
use gas_schema::visit::DefinitionKind;
use gas_schema::{AbilitySet, Name, RuleSet};
use serde_json::{Value, json};
use std::collections::BTreeSet;

#[derive(Default)]
pub(crate) struct Incomplete {
    /// The effects and abilities that are incomplete, or can set off or use something that is.
    unplayable: BTreeSet<RuleName>,
    /// What those can set off, and what shares an ability set with one. With them unplayed, it may never be reached.
    behind: BTreeSet<RuleName>,
    /// The names of those, of the attributes of incomplete sets, and of the rules that read or change such a one.
    doubtful: BTreeSet<Name>,
}

impl Incomplete {
    pub fn of(rules: &RuleIndex, mentioned: &RuleMentions) -> Self {
        let mut all = Self::default();
        if rules.incomplete.is_empty() {
            return all;
        }
        let listed: BTreeSet<_> =
            rules.incomplete.iter().filter_map(|(key, _)| DefinitionKind::parse_key(key)).collect();
        let is_listed = |kind, name: &Name| listed.contains(&(kind, name.clone()));
        let is_placeholder = |name| {
            [DefinitionKind::Execution, DefinitionKind::Formula, DefinitionKind::Curve]
                .iter()
                .any(|kind| is_listed(*kind, name))
        };
        let lacks = |rule: &RuleName| {
            let (is_own, mentions) = match rule {
                RuleName::Effect(name) => (is_listed(DefinitionKind::Effect, name), mentioned.effect(rules, name)),
                RuleName::Ability(name) => (is_listed(DefinitionKind::Ability, name), mentioned.ability(rules, name)),
                RuleName::Attribute(_) => (false, None),
            };
            is_own || mentions.is_some_and(|mentions| mentions.uses.iter().any(is_placeholder))
        };
        let sets = rules.attribute_sets.iter().filter(|set| is_listed(DefinitionKind::AttributeSet, &set.name));
        let attributes: BTreeSet<Name> = sets.flat_map(|set| &set.attributes).map(|it| it.name.clone()).collect();
        let effects = rules.effects.iter().map(|it| (RuleName::Effect(it.name.clone()), &it.name));
        for (rule, name) in
            effects.chain(rules.abilities.iter().map(|it| (RuleName::Ability(it.name.clone()), &it.name)))
        {
            let footprint = Footprint::of(rules, mentioned, vec![rule.clone()]);
            let is_unplayable = footprint.rules.iter().any(lacks);
            if is_unplayable || footprint.reads.iter().chain(footprint.written()).any(|it| attributes.contains(it)) {
                all.doubtful.insert(name.clone());
            }
            if is_unplayable {
                all.unplayable.insert(rule);
                all.behind.extend(footprint.rules);
            }
        }
        for set in &rules.ability_sets {
            if !all.can_be_given(set) {
                all.behind.extend(Footprint::of(rules, mentioned, contents(set).collect()).rules);
            }
        }
        all.doubtful.extend(attributes);
        all
    }

    pub fn is_playable(&self, rule: &RuleName) -> bool {
        !self.unplayable.contains(rule)
    }

    pub fn can_be_given(&self, set: &AbilitySet) -> bool {
        contents(set).all(|rule| self.is_playable(&rule))
    }

    pub fn may_be_unreached(&self, rule: &RuleName) -> bool {
        self.behind.contains(rule)
    }

    /// Whether odd behaviour of this effect, ability or attribute may come only from what is not written yet.
    pub fn may_explain(&self, name: &str) -> bool {
        self.doubtful.contains(&Name::from(name.rsplit('.').next().unwrap_or(name)))
    }
}

/// The incomplete definitions, a line each under a heading, or nothing if there are none.
pub fn incomplete_text(rules: &RuleSet) -> String {
    let lines: String = rules.incomplete.iter().map(|(key, reason)| format!("  {key}: {reason}\n")).collect();
    if lines.is_empty() { lines } else { format!("Incomplete, until your own rules define them too:\n{lines}") }
}

/// The same as a list of objects.
pub fn incomplete_json(rules: &RuleSet) -> Value {
    rules.incomplete.iter().map(|(key, reason)| json!({ "rule": key.as_str(), "reason": reason.as_str() })).collect()
}
