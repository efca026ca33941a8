//! Checks names, tags, tables and kits. Patterns name every field, so a new field must be considered here.

use super::{Checked, Rules, defined, require};
use gas_schema::{
    AbilityGrant, AbilitySet, Archetype, AttributeName, AttributeSet, CheckScope, Curve, Experience, Feature,
    Interpolation, LevelGroup, Name, Query, RuleSet, Selector, Tag,
};
use std::{collections::BTreeSet, fmt::Display};

/// A name defined or listed twice is an error.
pub(super) fn each_once<T: Ord + Copy + Display>(mut names: impl Iterator<Item = T>) -> Checked {
    let mut seen = BTreeSet::new();
    names.try_for_each(|name| require(seen.insert(name), format_args!("`{name}` is given twice")))
}

pub(super) fn all_finite(numbers: impl IntoIterator<Item = f32>) -> Checked {
    require(numbers.into_iter().all(f32::is_finite), "a number is not finite")
}

fn all_defined<'n, T>(names: impl IntoIterator<Item = &'n Name>, find: impl Fn(&Name) -> Option<T>) -> Checked {
    names.into_iter().try_for_each(|name| defined(find(name), name).map(drop))
}

impl Rules {
    pub(super) fn check_names(&self) -> Checked {
        #[rustfmt::skip]
        let RuleSet {
            tags: _, redirects: _, settings, formulas, curves, levels, attribute_sets, executions, effects, abilities,
            ability_sets, archetypes, features, experiences, invariants, check, natives, incomplete: _,
        } = &self.written;
        each_once(formulas.iter().map(|(name, _)| name))?;
        each_once(executions.iter().map(|(name, _)| name))?;
        each_once(invariants.iter().map(|(name, _)| name))?;
        each_once(curves.iter().map(|rule| &rule.name))?;
        each_once(levels.iter().map(|rule| &rule.name))?;
        each_once(attribute_sets.iter().map(|rule| &rule.name))?;
        each_once(effects.iter().map(|rule| &rule.name))?;
        each_once(abilities.iter().map(|rule| &rule.name))?;
        each_once(ability_sets.iter().map(|rule| &rule.name))?;
        each_once(archetypes.iter().map(|rule| &rule.name))?;
        each_once(features.iter().map(|rule| &rule.name))?;
        each_once(experiences.iter().map(|rule| &rule.name))?;
        each_once(natives.iter().map(|rule| &rule.name))?;
        for AttributeSet { name: _, attributes } in attribute_sets {
            each_once(attributes.iter().map(|rule| &rule.name))?;
        }
        self.check_tags(&settings.client_events)?;
        self.check_tables()?;
        self.check_kits()?;
        self.check_scope(check)
    }

    fn check_tables(&self) -> Checked {
        for Curve { name, keys, interpolation, slopes } in &self.curves {
            all_finite(keys.iter().chain(slopes).flat_map(|&(x, y)| [x, y]))?;
            let rises = !keys.is_empty() && keys.is_sorted_by(|a, b| a.0 < b.0);
            require(rises, format_args!("the keys of `{name}` do not rise"))?;
            let slopes_fit =
                slopes.is_empty() || (*interpolation == Interpolation::Cubic && slopes.len() == keys.len());
            require(slopes_fit, format_args!("the slopes of `{name}` could never act"))?;
        }
        for LevelGroup { name: _, rows, ignore_case: _ } in &self.levels {
            self.check_attributes_once(rows.iter().map(|(name, _)| name))?;
            for (name, row) in rows {
                require(!row.is_empty(), format_args!("the row of `{name}` is empty"))?;
                all_finite(row.iter().copied())?;
            }
        }
        Ok(())
    }

    fn check_kits(&self) -> Checked {
        for AbilitySet { name: _, attributes, effects, abilities } in &self.ability_sets {
            all_defined(attributes, |name| self.attribute_set(name))?;
            self.check_effect_names(effects.iter().map(|(name, _)| name))?;
            all_finite(effects.iter().map(|(_, level)| *level))?;
            self.check_grants(abilities)?;
        }
        for Archetype { name: _, attributes, tags, ability_sets, values, effects, replication: _ } in &self.archetypes {
            self.check_effect_names(effects)?;
            all_defined(attributes, |name| self.attribute_set(name))?;
            all_defined(ability_sets, |name| self.ability_set(name))?;
            self.check_tags(tags)?;
            self.check_attributes_once(values.iter().map(|(name, _)| name))?;
            all_finite(values.iter().map(|(_, value)| *value))?;
        }
        for Feature { name: _, ability_sets } in &self.features {
            let archetypes = ability_sets.iter().map(|(name, _)| name);
            each_once(archetypes.clone())?;
            all_defined(archetypes, |name| self.archetype(name))?;
            all_defined(ability_sets.iter().flat_map(|(_, sets)| sets), |name| self.ability_set(name))?;
        }
        for Experience { name: _, actor, features } in &self.experiences {
            all_defined(actor, |name| self.archetype(name))?;
            all_defined(features, |name| self.feature(name))?;
        }
        Ok(())
    }

    fn check_scope(&self, scope: &CheckScope) -> Checked {
        all_defined(scope.actors.iter().flatten(), |name| self.archetype(name))?;
        all_defined(scope.abilities.iter().flatten(), |name| self.ability(name))?;
        self.check_effect_names(scope.effects.iter().flatten())?;
        self.check_tags([&scope.events, &scope.tags, &scope.extra_tags].into_iter().flatten().flatten())?;
        scope.set.iter().try_for_each(|name| defined(self.attribute(name), name).map(drop))
    }

    fn check_attributes_once<'n>(&self, names: impl Iterator<Item = &'n AttributeName>) -> Checked {
        let full = names.map(|name| Ok(self.attributes[defined(self.attribute(name), name)?].name()));
        each_once(full.collect::<Checked<Vec<_>>>()?.iter())
    }

    pub(super) fn check_effect_names<'n>(&self, names: impl IntoIterator<Item = &'n Name>) -> Checked {
        all_defined(names, |name| self.effect(name))
    }

    pub(super) fn check_grants(&self, grants: &[AbilityGrant]) -> Checked {
        let fields = grants.iter().map(|AbilityGrant { name, level, input }| (name, level, input));
        all_defined(fields.clone().map(|(name, _, _)| name), |name| self.ability(name))?;
        all_finite(fields.clone().map(|(_, level, _)| *level))?;
        self.check_tags(fields.flat_map(|(_, _, input)| input))
    }

    /// Once any tags are declared, only those tags and their parents may be used.
    pub(super) fn check_tags<'t>(&self, tags: impl IntoIterator<Item = &'t Tag>) -> Checked {
        let is_known = |tag: &Tag| self.tags.is_empty() || self.places.tags.contains(tag.folded());
        tags.into_iter().try_for_each(|tag| require(is_known(tag), format_args!("the tag `{tag}` is not declared")))
    }

    pub(super) fn check_query(&self, query: &Query) -> Checked {
        match query {
            Query::Tag(tag) | Query::Exact(tag) => self.check_tags([tag]),
            Query::Not(query) => self.check_query(query),
            Query::All(queries) | Query::Any(queries) => queries.iter().try_for_each(|query| self.check_query(query)),
        }
    }

    pub(super) fn check_queries<const N: usize>(&self, queries: [&Option<Query>; N]) -> Checked {
        queries.into_iter().flatten().try_for_each(|query| self.check_query(query))
    }

    pub(super) fn check_selector(&self, selector: &Selector) -> Checked {
        match selector {
            Selector::Effect(name) => self.check_effect_names([name]),
            Selector::Labels(query) => self.check_query(query),
        }
    }
}
