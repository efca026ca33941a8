//! Splits an edit into changes of one field, each with the rules just before and just after it alone.
//!
//! Played whole, an edit shows only its earliest difference: a new base would hide everything else from the first spawn.

use super::old_and_new::RuleVersions;
use crate::run::PreparedRules;
use gas_schema::{Ability, AbilitySet, Archetype, Attribute, CheckScope, Effect, Name, RuleSet, Settings};

pub(super) struct Change {
    /// Such as `effects.Burn.duration`.
    pub key: String,
    /// The rule that it is in, such as `Burn`.
    pub subject: Option<Name>,
    pub versions: RuleVersions,
    /// Whether only the old rules can name it.
    pub is_removal: bool,
    /// Whether the edit has nothing else in it, not even an order.
    pub is_all: bool,
}

/// The rules without what cannot change their behaviour.
pub(super) fn plain(rules: &RuleSet) -> RuleSet {
    let mut rules = RuleSet { invariants: Vec::new(), ..rules.clone() };
    rules.archetypes.iter_mut().for_each(|it| it.values.sort_by(|a, b| a.0.cmp(&b.0)));
    rules.levels.iter_mut().for_each(|it| it.rows.sort_by(|a, b| a.0.cmp(&b.0)));
    rules.features.iter_mut().for_each(|it| it.ability_sets.sort_by(|a, b| a.0.cmp(&b.0)));
    rules
}

/// `prepared` gives `None` for rules that are refused. A change that cannot stand alone is left out.
pub(super) fn between(
    old: &RuleSet,
    new: &RuleSet,
    prepared: impl Fn(&RuleSet) -> Option<PreparedRules>,
) -> Vec<Change> {
    // Either side's declarations could refuse a mix of the two.
    let bare = |rules: &RuleSet| RuleSet { tags: Vec::new(), check: CheckScope::default(), ..rules.clone() };
    let (old, new) = (bare(old), bare(new));
    let mut base = Union { rules: old.clone(), new: new.clone() };
    tables(&new, &mut base);
    let base = base.rules;
    let Some(prepared_base) = prepared(&base) else { return Vec::new() };
    let mut splitter =
        Splitter { old: &old, new: &new, base: &base, prepared_base, prepared: &prepared, changes: Vec::new() };
    tables(&new, &mut splitter);
    splitter.changes
}

/// A field's key, and how to copy it.
type Field<T> = (&'static str, fn(&mut T, &T));
type List<'a, T> = &'a dyn Fn(&mut RuleSet) -> Option<&mut Vec<T>>;

macro_rules! fields {
    ($type:ty: $($field:ident),+) => {
        &[$((stringify!($field), |to: &mut $type, from: &$type| to.$field.clone_from(&from.$field))),+]
    };
}

trait Visitor {
    fn table<T: Clone + PartialEq>(&mut self, key: &str, list: List<T>, name: fn(&T) -> &Name, fields: &[Field<T>]);

    fn settings(&mut self, _: &[Field<Settings>]) {}

    fn attribute_sets(&mut self);
}

fn tables(new: &RuleSet, visitor: &mut impl Visitor) {
    visitor.settings(
        fields!(Settings: budget, max_effects, max_grants, max_running, max_launched, predict_targets, client_events),
    );
    visitor.table("formulas", &|rules| Some(&mut rules.formulas), |it| &it.0, &[]);
    visitor.table("curves", &|rules| Some(&mut rules.curves), |it| &it.name, &[]);
    visitor.table("levels", &|rules| Some(&mut rules.levels), |it| &it.name, &[]);
    visitor.attribute_sets();
    for set in &new.attribute_sets {
        visitor.table(
            &format!("attributes.{}", set.name),
            &|rules| rules.attribute_sets.iter_mut().find(|it| it.name == set.name).map(|it| &mut it.attributes),
            |it| &it.name,
            fields!(Attribute: base, meta, initial_only, min, max, overrides, reductions, pre_change, pre_base_change,
                pre_execute, post_change, post_base_change, post_execute),
        );
    }
    visitor.table("executions", &|rules| Some(&mut rules.executions), |it| &it.0, &[]);
    visitor.table(
        "effects",
        &|rules| Some(&mut rules.effects),
        |it| &it.name,
        fields!(Effect: duration, period, modifiers, executions, tags, grants, cues, require, ongoing, remove_when,
            removes, immunity, blocks, condition, chance, net, on_apply, on_expire, on_remove, abilities, stacking),
    );
    visitor.table(
        "abilities",
        &|rules| Some(&mut rules.abilities),
        |it| &it.name,
        fields!(Ability: tags, grants, require, cancel_when, on_tags, cancels, blocks, condition, cost, cooldown,
            on_end, on_cancel, on_event, containers, activation, instances, group, net, script),
    );
    let of_sets: &[Field<AbilitySet>] = fields!(AbilitySet: attributes, effects, abilities);
    visitor.table("ability_sets", &|rules| Some(&mut rules.ability_sets), |it| &it.name, of_sets);
    let of_actors: &[Field<Archetype>] = fields!(Archetype: attributes, tags, ability_sets, values, replication);
    visitor.table("actors", &|rules| Some(&mut rules.archetypes), |it| &it.name, of_actors);
    visitor.table("features", &|rules| Some(&mut rules.features), |it| &it.name, &[]);
    visitor.table("experiences", &|rules| Some(&mut rules.experiences), |it| &it.name, &[]);
}

/// The old rules with all that the new ones add, so that a changed field may refer to an addition.
struct Union {
    rules: RuleSet,
    new: RuleSet,
}

impl Visitor for Union {
    fn table<T: Clone + PartialEq>(&mut self, _: &str, list: List<T>, name: fn(&T) -> &Name, _: &[Field<T>]) {
        let (Some(items), Some(new)) = (list(&mut self.rules), list(&mut self.new)) else { return };
        for item in new {
            if !items.iter().any(|known| name(known) == name(item)) {
                items.push(item.clone());
            }
        }
    }

    fn attribute_sets(&mut self) {
        self.table("attributes", &|rules| Some(&mut rules.attribute_sets), |it| &it.name, &[]);
    }
}

struct Splitter<'a> {
    old: &'a RuleSet,
    new: &'a RuleSet,
    base: &'a RuleSet,
    prepared_base: PreparedRules,
    prepared: &'a dyn Fn(&RuleSet) -> Option<PreparedRules>,
    changes: Vec<Change>,
}

impl Splitter<'_> {
    fn change(&self, key: String, subject: Option<&Name>, edit: impl FnOnce(&mut RuleSet)) -> Option<Change> {
        let mut after = self.base.clone();
        edit(&mut after);
        let versions = RuleVersions { old: self.prepared_base.clone(), new: (self.prepared)(&after)? };
        Some(Change {
            key,
            subject: subject.cloned(),
            versions,
            is_removal: false,
            is_all: self.base == self.old && after == *self.new,
        })
    }

    fn items<T: Clone>(&self, list: List<T>) -> [Vec<T>; 2] {
        [self.old, self.new].map(|rules| list(&mut rules.clone()).map(std::mem::take).unwrap_or_default())
    }

    /// Notes the items that only one side has.
    fn comings_and_goings<T: Clone>(&mut self, key: &str, list: List<T>, name: fn(&T) -> &Name) {
        let [old, new] = self.items(list);
        for (items, others, is_removal) in [(&old, &new, true), (&new, &old, false)] {
            for lone in items.iter().map(name).filter(|lone| !others.iter().any(|other| name(other) == *lone)) {
                let key = format!("{key}.{lone} ({})", if is_removal { "removed" } else { "added" });
                let without =
                    |rules: &mut RuleSet| list(rules).into_iter().for_each(|all| all.retain(|it| name(it) != lone));
                let Some(mut change) = self.change(key, Some(lone), without) else { continue };
                if !is_removal {
                    std::mem::swap(&mut change.versions.old, &mut change.versions.new);
                }
                self.changes.push(Change { is_removal, ..change });
            }
        }
    }
}

fn differing<'a, T: Clone + PartialEq>(old: &T, new: &T, fields: &'a [Field<T>]) -> Vec<&'a Field<T>> {
    let differs = |(_, copy): &&Field<T>| {
        let mut mixed = old.clone();
        copy(&mut mixed, new);
        mixed != *old
    };
    fields.iter().filter(differs).collect()
}

impl Visitor for Splitter<'_> {
    fn table<T: Clone + PartialEq>(&mut self, key: &str, list: List<T>, name: fn(&T) -> &Name, fields: &[Field<T>]) {
        let [old, new] = self.items(list);
        for new in &new {
            let Some(old) = old.iter().find(|old| name(old) == name(new) && *old != new) else { continue };
            let key = format!("{key}.{}", name(new));
            let change = |key, copy: fn(&mut T, &T)| {
                self.change(key, Some(name(new)), |rules| {
                    list(rules).into_iter().flatten().filter(|it| name(it) == name(new)).for_each(|it| copy(it, new));
                })
            };
            let by_field =
                differing(old, new, fields).into_iter().map(|(field, copy)| change(format!("{key}.{field}"), *copy));
            match by_field.collect::<Option<Vec<_>>>().filter(|changes| !changes.is_empty()) {
                Some(changes) => self.changes.extend(changes),
                None => {
                    let whole = change(key, T::clone_from);
                    self.changes.extend(whole);
                }
            }
        }
        self.comings_and_goings(key, list, name);
    }

    fn settings(&mut self, fields: &[Field<Settings>]) {
        for (field, copy) in differing(&self.old.settings, &self.new.settings, fields) {
            let change =
                self.change(format!("settings.{field}"), None, |rules| copy(&mut rules.settings, &self.new.settings));
            self.changes.extend(change);
        }
    }

    fn attribute_sets(&mut self) {
        self.comings_and_goings("attributes", &|rules| Some(&mut rules.attribute_sets), |it| &it.name);
    }
}
