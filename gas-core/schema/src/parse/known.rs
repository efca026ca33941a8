//! Holds the names that the rules define, because the meaning of some words depends on them.

use crate::{Global, Name, RuleSet, Tag};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub(crate) struct KnownNames {
    /// `None` where a fragment is parsed with no rules at hand.
    pub effects: Option<BTreeSet<Name>>,
    pub abilities: BTreeSet<Name>,
    pub ability_sets: BTreeSet<Name>,
    /// Maps each old tag to its final name, after all redirects.
    /// `None` for text that is parsed apart from any rules.
    pub formulas: Option<BTreeSet<Name>>,
    pub redirects: BTreeMap<Tag, Tag>,
}

impl KnownNames {
    pub fn lacks_formula(&self, name: &Name) -> bool {
        self.formulas.as_ref().is_some_and(|formulas| !formulas.contains(name))
    }

    pub fn of(rules: &RuleSet) -> Self {
        Self {
            effects: Some(rules.effects.iter().map(|effect| effect.name.clone()).collect()),
            abilities: rules.abilities.iter().map(|ability| ability.name.clone()).collect(),
            ability_sets: rules.ability_sets.iter().map(|set| set.name.clone()).collect(),
            formulas: Some(rules.formulas.iter().map(|(name, _)| name.clone()).collect()),
            redirects: rules.redirects.iter().cloned().collect(),
        }
    }

    pub fn is_effect(&self, name: &Name) -> bool {
        self.effects.as_ref().map_or_else(|| !name.as_str().contains('.'), |effects| effects.contains(name))
    }

    /// What `global +Name` means: an effect, else an ability, else an ability set.
    pub fn global(&self, name: Name) -> Global {
        match (self.is_effect(&name), self.abilities.contains(&name), self.ability_sets.contains(&name)) {
            (false, true, _) => Global::Ability(name),
            (false, false, true) => Global::AbilitySet(name),
            _ => Global::Effect(name),
        }
    }

    pub fn redirected(&self, tag: Tag) -> Tag {
        self.redirects.get(&tag).map_or_else(|| tag.clone(), |new| Tag::at(new.as_str(), tag.span()))
    }
}
