//! Turns what a project stores into rules, and notes all that the rules do not hold.

mod ability;
mod ability_set;
mod attributes;
mod curves;
mod effect;
mod formulas;
mod inheritance;
mod magnitude;
mod names;
mod references;
mod tags;

pub(crate) use formulas::each_read;

use crate::Counts;
use crate::notes::{Note, NoteKind, one_line};
use crate::package::Value;
use crate::project::{Asset, ClassKind, Outline, Project};
use gas_schema::visit::DefinitionKind;
use gas_schema::{Formula, Name, RuleSet, Term, visit};
use std::collections::BTreeMap;

/// A definition of the rules.
pub(crate) type Key = (DefinitionKind, Name);

#[derive(Default)]
pub(crate) struct Translation {
    pub rules: RuleSet,
    /// The asset or the source file of each definition.
    pub origins: BTreeMap<Key, String>,
    /// The first reason why each incomplete definition is so.
    pub incomplete: BTreeMap<Key, String>,
    pub notes: Vec<Note>,
}

impl Translation {
    pub fn note(&mut self, kind: NoteKind, key: &Key, message: impl std::fmt::Display) {
        let place = self.origins.get(key).map_or("", String::as_str);
        self.notes.push(Note { rule: Some(one_line(key.0.key_of(&key.1))), ..Note::new(kind, place, message) });
    }

    /// Notes something that the user must supply.
    pub fn lacks(&mut self, kind: NoteKind, key: &Key, message: impl std::fmt::Display) {
        self.incomplete.entry(key.clone()).or_insert_with(|| one_line(&message));
        self.note(kind, key, message);
    }

    pub fn counts(&self, project: &Project) -> Counts {
        let rules = &self.rules;
        let lacks = |kind, name: &Name| self.incomplete.contains_key(&(kind, name.clone()));
        let is_placeholder = |formula: &Formula| match &formula.term {
            Term::Named(name) => lacks(DefinitionKind::Formula, name),
            Term::Curve(name, _) => lacks(DefinitionKind::Curve, name),
            _ => false,
        };
        let whole = rules.effects.iter().filter(|effect| {
            let mut is_whole = effect.executions.is_empty() && !lacks(DefinitionKind::Effect, &effect.name);
            visit::fields(*effect, &mut |part| {
                is_whole &=
                    !matches!(part, visit::Part::Formula(_, formula) if visit::terms(formula).any(is_placeholder));
            });
            is_whole
        });
        Counts {
            assets: project.assets.len(),
            effects: rules.effects.len(),
            whole_effects: whole.count(),
            abilities: rules.abilities.len(),
            ability_sets: rules.ability_sets.len(),
            attributes: rules.attribute_sets.iter().map(|set| set.attributes.len()).sum(),
            curve_tables: project.assets.values().filter(|it| matches!(it.outline, Outline::CurveTable)).count(),
            curves: rules.curves.len(),
            tags: rules.tags.len(),
        }
    }
}

struct Translator<'a> {
    project: &'a Project,
    done: Translation,
    /// The name of each effect, ability and ability set, by its asset's path.
    names: BTreeMap<&'a str, Name>,
    /// The name of each curve, by its table's path and its row's name in lower case.
    curves: BTreeMap<(&'a str, String), Name>,
    /// The name of each placeholder, by the path of its class.
    placeholders: BTreeMap<(DefinitionKind, String), Name>,
    /// The definition that is being translated.
    current: Key,
}

pub(crate) fn translate(project: &Project) -> Translation {
    let of_kind = |kind| project.assets.values().filter(|asset| asset.kind == Some(kind)).collect::<Vec<_>>();
    let (effects, abilities) = (of_kind(ClassKind::Effect), of_kind(ClassKind::Ability));
    let sets: Vec<_> = project.assets.values().filter(|asset| ability_set::is_one(asset)).collect();
    let mut translator = Translator {
        project,
        done: Translation { notes: project.skipped.clone(), ..Translation::default() },
        names: [&effects, &abilities, &sets].into_iter().flat_map(|assets| names::of_assets(assets)).collect(),
        curves: BTreeMap::new(),
        placeholders: BTreeMap::new(),
        current: (DefinitionKind::Effect, Name::default()),
    };
    translator.declared_attributes();
    translator.curve_tables();
    translator.done.rules.effects = translator.each(DefinitionKind::Effect, &effects, Translator::effect);
    translator.done.rules.abilities = translator.each(DefinitionKind::Ability, &abilities, Translator::ability);
    translator.done.rules.ability_sets = translator.each(DefinitionKind::AbilitySet, &sets, Translator::ability_set);
    translator.native_classes();
    translator.attribute_tables();
    translator.shorten_attribute_names();
    translator.declare_tags();
    translator.done.rules.settings.ability_tags = true;
    translator.done
}

impl Translator<'_> {
    /// Translates each asset with all that it inherits, and notes the properties that `translate` did not read.
    fn each<T>(
        &mut self,
        kind: DefinitionKind,
        assets: &[&Asset],
        translate: fn(&mut Self, &Asset, &Value) -> T,
    ) -> Vec<T> {
        let one = |asset: &&Asset| {
            self.begin(kind, self.names.get(asset.path.as_str()).cloned().unwrap_or_default(), &asset.path);
            let object = self.with_inherited(asset);
            let definition = translate(self, asset, &object);
            let unread = object.unread();
            if !unread.is_empty() {
                self.not_understood(names::quoted_list(&unread));
            }
            definition
        };
        assets.iter().map(one).collect()
    }

    fn begin(&mut self, kind: DefinitionKind, name: Name, origin: &str) {
        self.current = (kind, name);
        self.done.origins.entry(self.current.clone()).or_insert_with(|| one_line(origin));
    }

    fn not_understood(&mut self, what: impl std::fmt::Display) {
        self.done.lacks(NoteKind::NotUnderstood, &self.current, format!("not understood: {what}"));
    }

    fn flaw(&mut self, message: impl std::fmt::Display) {
        self.done.note(NoteKind::Flaw, &self.current, message);
    }
}
