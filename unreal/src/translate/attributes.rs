//! Builds the attribute sets from the C++ classes, the attributes that effects name, and the metadata and level tables.

use super::{Translator, each_read, names};
use crate::notes::{NoteKind, one_line};
use crate::package::{ObjectPath, ROWS, Value};
use crate::project::Outline;
use crate::source::NativeClass;
use gas_schema::visit::DefinitionKind;
use gas_schema::{Attribute, AttributeName, AttributeSet, LevelGroup, Name};
use std::collections::{BTreeMap, BTreeSet};

impl Translator<'_> {
    /// Adds a set for each C++ class that has attributes.
    pub(super) fn declared_attributes(&mut self) {
        let source = &self.project.source;
        for (name, class) in source.classes.iter().filter(|(_, class)| !class.attributes.is_empty()) {
            let start = |attribute: &String| {
                class.assignments.iter().rfind(|it| it.name == *attribute).and_then(|it| it.literal)
            };
            let attribute = |it| Attribute {
                name: names::plain(it),
                base: start(&it.to_owned()).unwrap_or(0.0) + 0.0,
                ..Attribute::default()
            };
            let mut seen = BTreeSet::new();
            let attributes =
                class.attributes.iter().filter(|it| seen.insert(*it)).map(|it| attribute(it.as_str())).collect();
            self.begin(DefinitionKind::AttributeSet, names::of_set(name), source.file_of(name).unwrap_or_default());
            self.done.rules.attribute_sets.push(AttributeSet { name: self.current.1.clone(), attributes });
            self.note_code_of_set(name, class);
        }
    }

    /// Notes the hooks and computed values of a set's class, and of the classes above and below it.
    fn note_code_of_set(&mut self, name: &str, class: &NativeClass) {
        let source = &self.project.source;
        let is_related =
            |other: &str| source.lineage(other).any(|it| it == name) || source.lineage(name).any(|it| it == other);
        let may_bear = |(_, other): &(&String, &NativeClass)| !other.hooks.is_empty() || !other.assignments.is_empty();
        let (mut hooks, mut computed) = (BTreeSet::new(), BTreeSet::new());
        for (other_name, other) in source.classes.iter().filter(may_bear).filter(|(other, _)| is_related(other)) {
            hooks.extend(other.hooks.iter().cloned());
            let unknown = other.assignments.iter().filter(|it| it.literal.is_none() || other_name != name);
            computed.extend(
                unknown
                    .filter(|it| class.attributes.contains(&it.name))
                    .map(|it| format!("the starting value of {}", it.name)),
            );
        }
        let missing: Vec<_> = hooks.into_iter().chain(computed).collect();
        if !missing.is_empty() {
            self.done.lacks(NoteKind::Placeholder, &self.current, format!("not written yet: {}", missing.join(", ")));
        }
    }

    /// The set of a class. One that the source does not declare is added, and noted as incomplete.
    pub(super) fn attribute_set(&mut self, class: &str) -> &mut AttributeSet {
        let class = self.project.config.class(class);
        let (name, count) = (names::of_set(class), self.done.rules.attribute_sets.len());
        let place = self.done.rules.attribute_sets.iter().position(|set| set.name == name).unwrap_or(count);
        if place == count {
            let key = (DefinitionKind::AttributeSet, name.clone());
            self.done.origins.insert(key.clone(), one_line(format!("U{class}")));
            let message =
                "its attributes are not in the project's source, so their starting values and hooks are not known";
            self.done.lacks(NoteKind::Placeholder, &key, message);
            self.done.rules.attribute_sets.push(AttributeSet { name, attributes: Vec::new() });
        }
        &mut self.done.rules.attribute_sets[place]
    }

    /// The attribute that a reference names, which is added to its set if need be.
    pub(super) fn attribute(&mut self, reference: &Value) -> Option<AttributeName> {
        let (field, written) = (reference.get("Attribute").object(), reference.get("AttributeName").text());
        let owner = reference.get("AttributeOwner").object();
        let (name, owner) =
            (field.map(ObjectPath::name).or(written)?, field.and_then(ObjectPath::outer).or(owner.cloned()));
        let Some(class) = owner.as_ref().map(ObjectPath::class_name) else {
            let mut sets = self.done.rules.attribute_sets.iter().filter(|set| find(set, name).is_some());
            let class =
                sets.next().filter(|_| sets.next().is_none()).map_or("UnknownSet".into(), |set| set.name.to_string());
            return Some(self.attribute_of(&class, name));
        };
        Some(self.attribute_of(class, name))
    }

    fn attribute_of(&mut self, class: &str, name: &str) -> AttributeName {
        let (config, source) = (&self.project.config, &self.project.source);
        let (name, class) = (config.attribute(class, name), config.class(class));
        let declares = |class: &&str| {
            source.declared(class).is_some_and(|it| it.attributes.iter().any(|it| it.eq_ignore_ascii_case(name)))
        };
        let owner = source.lineage(class).find(declares);
        if owner.is_none() && source.declared(class).is_some_and(|class| !class.attributes.is_empty()) {
            self.flaw(format!("it refers to the attribute {name}, which U{class} does not declare"));
        }
        let set = self.attribute_set(owner.unwrap_or(class));
        let name = find(set, name).map(|attribute| attribute.name.clone()).unwrap_or_else(|| {
            set.attributes.push(Attribute { name: names::plain(name), ..Attribute::default() });
            names::plain(name)
        });
        AttributeName { set: Some(set.name.clone()), name }
    }

    /// Metadata tables give the bases. Where two disagree, each table is a level group instead.
    pub(super) fn attribute_tables(&mut self) {
        let tables: Vec<_> =
            self.project.assets.values().filter(|it| matches!(it.outline, Outline::AttributeTable)).collect();
        let (mut groups, mut bases) = (Vec::new(), BTreeMap::new());
        for (table, (path, name)) in tables.iter().zip(names::of_assets(&tables)) {
            self.begin(DefinitionKind::LevelGroup, name.clone(), path);
            let mut rows = BTreeMap::new();
            for (row, values) in table.content.get(ROWS).entries() {
                match (row.split_once('.'), values.get("BaseValue")) {
                    (Some((class, name)), Value::Number(base)) => {
                        _ = rows.insert(self.attribute_of(class, name), vec![base + 0.0])
                    }
                    _ => self
                        .flaw(format!("the row {row} is not named Set.Attribute, or has no base, so it can never act")),
                }
            }
            for (attribute, base) in &rows {
                bases
                    .entry(attribute.clone())
                    .and_modify(|known: &mut Option<f32>| *known = known.filter(|it| *it == base[0]))
                    .or_insert(Some(base[0]));
            }
            groups.push(LevelGroup { name, rows: rows.into_iter().collect(), ignore_case: false });
        }
        if bases.values().any(Option::is_none) {
            self.done.rules.levels = groups;
        } else {
            for AttributeSet { name: set, attributes } in &mut self.done.rules.attribute_sets {
                for attribute in attributes {
                    let full = AttributeName { set: Some(set.clone()), name: attribute.name.clone() };
                    attribute.base = bases.get(&full).copied().flatten().unwrap_or(attribute.base);
                }
            }
        }
        self.level_tables();
    }

    /// A curve named `Group.Set.Attribute`, with a key at each level from 1, is also a row of a level table.
    fn level_tables(&mut self) {
        let rules = &mut self.done.rules;
        for curve in &rules.curves {
            let [group, set, name] = curve.name.as_str().split('.').collect::<Vec<_>>()[..] else { continue };
            let sets =
                rules.attribute_sets.iter().filter(|it| it.name.as_str().to_lowercase().contains(&set.to_lowercase()));
            let found: Vec<_> =
                sets.filter_map(|set| Some((set.name.clone(), find(set, name)?.name.clone()))).collect();
            let has_each_level = (1u16..).zip(&curve.keys).all(|(level, (key, _))| *key == f32::from(level));
            let ([(set, name)], true) = (&found[..], has_each_level) else { continue };
            let attribute = AttributeName { set: Some(set.clone()), name: name.clone() };
            let place =
                rules.levels.iter().position(|it| it.name.as_str().eq_ignore_ascii_case(group)).unwrap_or_else(|| {
                    rules.levels.push(LevelGroup { name: names::plain(group), rows: Vec::new(), ignore_case: true });
                    rules.levels.len() - 1
                });
            if rules.levels[place].rows.iter().all(|(known, _)| *known != attribute) {
                rules.levels[place].rows.push((attribute, curve.keys.iter().map(|(_, value)| *value).collect()));
            }
        }
    }

    /// Takes the set out of each name that only one set has.
    pub(super) fn shorten_attribute_names(&mut self) {
        let rules = &mut self.done.rules;
        let mut counts = BTreeMap::<&Name, usize>::new();
        rules
            .attribute_sets
            .iter()
            .flat_map(|set| &set.attributes)
            .for_each(|it| *counts.entry(&it.name).or_default() += 1);
        let shorten =
            |attribute: &mut AttributeName| _ = attribute.set.take_if(|_| counts.get(&attribute.name) == Some(&1));
        for effect in &mut rules.effects {
            each_read(effect, &mut |read| shorten(&mut read.attribute));
            let scoped = effect.executions.iter_mut().flat_map(|it| &mut it.scoped).map(|(_, modifier)| modifier);
            effect.modifiers.iter_mut().chain(scoped).for_each(|modifier| shorten(&mut modifier.attribute));
        }
    }
}

fn find<'a>(set: &'a AttributeSet, name: &str) -> Option<&'a Attribute> {
    let name = names::plain(name);
    set.attributes.iter().find(|attribute| attribute.name.as_str().eq_ignore_ascii_case(name.as_str()))
}
