//! Splits an edit into changes of one field, each with the rules just before and just after it alone.
//!
//! A whole edit shows only its earliest difference: a changed base differs at the first spawn and hides the rest.

use super::old_and_new::RuleVersions;
use crate::run::PreparedRules;
use gas_schema::visit::{Field, Named, Table};
use gas_schema::{Ability, AbilitySet, Archetype, Attribute, CheckScope, Effect, Name, RuleSet, Settings};
use std::collections::BTreeSet;

pub(super) struct Change {
    /// Such as `effects.Burn.duration`.
    pub key: String,
    /// The rule that it is in, such as `Burn`.
    pub subject: Option<Name>,
    pub versions: RuleVersions,
    /// Whether the change removes a rule, which only the old rules can then name.
    pub is_removal: bool,
}

pub(super) struct Changes {
    pub list: Vec<Change>,
    /// Whether the list is the whole edit: no change was left out as invalid alone, and no attribute has moved.
    pub is_whole: bool,
}

/// Normalizes the rules: drops invariants, and sorts the lists whose order cannot affect behaviour.
pub(super) fn plain(rules: &RuleSet) -> RuleSet {
    let mut rules = RuleSet { invariants: Vec::new(), ..rules.clone() };
    rules.archetypes.iter_mut().for_each(|it| it.values.sort_by(|a, b| a.0.cmp(&b.0)));
    rules.levels.iter_mut().for_each(|it| it.rows.sort_by(|a, b| a.0.cmp(&b.0)));
    rules.features.iter_mut().for_each(|it| it.ability_sets.sort_by(|a, b| a.0.cmp(&b.0)));
    rules
}

/// Lists the changes that are valid on their own. `prepared` gives `None` for rules that are refused.
pub(super) fn between(old: &RuleSet, new: &RuleSet, prepared: impl Fn(&RuleSet) -> Option<PreparedRules>) -> Changes {
    // Declared tags and `[check]` are dropped, since either side's could reject a mix of the two.
    let bare = |rules: &RuleSet| RuleSet { tags: Vec::new(), check: CheckScope::default(), ..rules.clone() };
    let (old, new) = (bare(old), bare(new));
    let mut base = Union { rules: old.clone(), new: new.clone() };
    tables(&new, &mut base);
    let base = base.rules;
    let Some(prepared_base) = prepared(&base) else { return Changes { list: Vec::new(), is_whole: false } };
    let mut splitter = Splitter {
        old: &old,
        new: &new,
        base: &base,
        prepared_base,
        prepared: &prepared,
        changes: Vec::new(),
        is_whole: true,
    };
    tables(&new, &mut splitter);
    let is_whole = splitter.is_whole && shared_attributes(&old, &new).eq(shared_attributes(&new, &old));
    Changes { list: splitter.changes, is_whole }
}

/// The attributes that both have, in the order of `rules`, which is the order in which hooks run.
fn shared_attributes<'a>(rules: &'a RuleSet, other: &'a RuleSet) -> impl Iterator<Item = (&'a Name, &'a Name)> {
    let all = |rules: &'a RuleSet| {
        rules.attribute_sets.iter().flat_map(|set| set.attributes.iter().map(|it| (&set.name, &it.name)))
    };
    let others: BTreeSet<_> = all(other).collect();
    all(rules).filter(move |name| others.contains(name))
}

type Fields<T> = &'static [&'static dyn Field<T>];
type List<'a, T> = &'a dyn Fn(&mut RuleSet) -> Option<&mut Vec<T>>;

trait Visitor {
    fn table<T: Clone + PartialEq + Named>(&mut self, key: &str, list: List<T>, fields: Fields<T>);

    fn settings(&mut self) {}

    fn attribute_sets(&mut self);
}

fn tables(new: &RuleSet, visitor: &mut impl Visitor) {
    visitor.settings();
    visitor.table("formulas", &|rules| Some(&mut rules.formulas), &[]);
    visitor.table("curves", &|rules| Some(&mut rules.curves), &[]);
    visitor.table("levels", &|rules| Some(&mut rules.levels), &[]);
    visitor.attribute_sets();
    for set in &new.attribute_sets {
        visitor.table(
            &format!("attributes.{}", set.name),
            &|rules| rules.attribute_sets.iter_mut().find(|it| it.name == set.name).map(|it| &mut it.attributes),
            Attribute::FIELDS,
        );
    }
    visitor.table("executions", &|rules| Some(&mut rules.executions), &[]);
    visitor.table("effects", &|rules| Some(&mut rules.effects), Effect::FIELDS);
    visitor.table("abilities", &|rules| Some(&mut rules.abilities), Ability::FIELDS);
    visitor.table("ability_sets", &|rules| Some(&mut rules.ability_sets), AbilitySet::FIELDS);
    visitor.table("actors", &|rules| Some(&mut rules.archetypes), Archetype::FIELDS);
    visitor.table("features", &|rules| Some(&mut rules.features), &[]);
    visitor.table("experiences", &|rules| Some(&mut rules.experiences), &[]);
}

/// The old rules with all that the new ones add, so that a changed field may refer to an addition.
struct Union {
    rules: RuleSet,
    new: RuleSet,
}

impl Visitor for Union {
    fn table<T: Clone + PartialEq + Named>(&mut self, _: &str, list: List<T>, _: Fields<T>) {
        let (Some(items), Some(new)) = (list(&mut self.rules), list(&mut self.new)) else { return };
        for item in new {
            if !items.iter().any(|known| known.name() == item.name()) {
                items.push(item.clone());
            }
        }
    }

    fn attribute_sets(&mut self) {
        self.table("attributes", &|rules| Some(&mut rules.attribute_sets), &[]);
    }
}

struct Splitter<'a> {
    old: &'a RuleSet,
    new: &'a RuleSet,
    base: &'a RuleSet,
    prepared_base: PreparedRules,
    prepared: &'a dyn Fn(&RuleSet) -> Option<PreparedRules>,
    changes: Vec<Change>,
    is_whole: bool,
}

impl Splitter<'_> {
    fn change(&self, key: String, subject: Option<&Name>, edit: impl FnOnce(&mut RuleSet)) -> Option<Change> {
        let mut after = self.base.clone();
        edit(&mut after);
        let versions = RuleVersions { old: self.prepared_base.clone(), new: (self.prepared)(&after)? };
        Some(Change { key, subject: subject.cloned(), versions, is_removal: false })
    }

    fn items<T: Clone>(&self, list: List<T>) -> [Vec<T>; 2] {
        [self.old, self.new].map(|rules| list(&mut rules.clone()).map(std::mem::take).unwrap_or_default())
    }

    /// Notes the items that only one side has.
    fn additions_and_removals<T: Clone + Named>(&mut self, key: &str, list: List<T>) {
        let [old, new] = self.items(list);
        for (items, others, is_removal) in [(&old, &new, true), (&new, &old, false)] {
            for lone in items.iter().map(T::name).filter(|lone| !others.iter().any(|other| other.name() == *lone)) {
                let key = format!("{key}.{lone} ({})", if is_removal { "removed" } else { "added" });
                let without =
                    |rules: &mut RuleSet| list(rules).into_iter().for_each(|all| all.retain(|it| it.name() != lone));
                let Some(mut change) = self.change(key, Some(lone), without) else {
                    self.is_whole = false;
                    continue;
                };
                if !is_removal {
                    std::mem::swap(&mut change.versions.old, &mut change.versions.new);
                }
                self.changes.push(Change { is_removal, ..change });
            }
        }
    }
}

impl Visitor for Splitter<'_> {
    fn table<T: Clone + PartialEq + Named>(&mut self, key: &str, list: List<T>, fields: Fields<T>) {
        let [old, new] = self.items(list);
        for new in &new {
            let Some(old) = old.iter().find(|old| old.name() == new.name() && *old != new) else { continue };
            let key = format!("{key}.{}", new.name());
            let change = |key, copy: &dyn Fn(&mut T)| {
                self.change(key, Some(new.name()), |rules| {
                    list(rules).into_iter().flatten().filter(|it| it.name() == new.name()).for_each(copy);
                })
            };
            let differing = fields.iter().filter(|field| !field.is_equal(old, new));
            let by_field =
                differing.map(|field| change(format!("{key}.{}", field.key().name), &|it| field.copy(it, new)));
            match by_field.collect::<Option<Vec<_>>>().filter(|changes| !changes.is_empty()) {
                Some(changes) => self.changes.extend(changes),
                None => {
                    let whole = change(key, &|it| it.clone_from(new));
                    self.is_whole &= whole.is_some();
                    self.changes.extend(whole);
                }
            }
        }
        self.additions_and_removals(key, list);
    }

    fn settings(&mut self) {
        let (old, new) = (&self.old.settings, &self.new.settings);
        for field in Settings::FIELDS.iter().filter(|field| !field.is_equal(old, new)) {
            let key = format!("settings.{}", field.key().name);
            let change = self.change(key, None, |rules| field.copy(&mut rules.settings, new));
            self.is_whole &= change.is_some();
            self.changes.extend(change);
        }
    }

    fn attribute_sets(&mut self) {
        self.additions_and_removals("attributes", &|rules| Some(&mut rules.attribute_sets));
    }
}
