//! Gives a Blueprint the values of its parents, and notes the C++ classes whose values no asset holds.

use super::Translator;
use crate::notes::{Note, NoteKind};
use crate::package::{COMPONENT, Properties, Value};
use crate::project::{Asset, ClassKind, Lineage, Root};
use std::collections::BTreeSet;

/// The components of Unreal 5.3 that the rules can express.
const COMPONENTS: [&str; 10] = [
    "Abilities",
    "AdditionalEffects",
    "AssetTags",
    "BlockAbilityTags",
    "ChanceToApply",
    "CustomCanApply",
    "Immunity",
    "RemoveOther",
    "TargetTagRequirements",
    "TargetTags",
];

/// The components' fields that had another name as fields of the effect itself.
const OLD_NAMES: [(&str, &str); 6] = [
    ("GrantAbilityConfigs", "GrantedAbilities"),
    ("InheritableAssetTags", "InheritableGameplayEffectTags"),
    ("InheritableGrantedTagsContainer", "InheritableOwnedTagsContainer"),
    ("OnApplicationGameplayEffects", "ConditionalGameplayEffects"),
    ("OnCompleteNormal", "RoutineExpirationEffectClasses"),
    ("OnCompletePrematurely", "PrematureExpirationEffectClasses"),
];

impl Translator<'_> {
    /// An asset's values over its parents'. Components become the fields of the old form, since a chain may mix both.
    pub(super) fn with_inherited(&mut self, asset: &Asset) -> Value {
        let Some(Lineage { blueprints, root }) = self.project.lineage(asset) else { return asset.content.clone() };
        self.note_root(&root);
        let mut merged = Properties::default();
        for blueprint in blueprints {
            let mut seen = BTreeSet::new();
            for (name, value) in blueprint.content.entries() {
                match name.strip_prefix(COMPONENT) {
                    None => merged.merge(name, value),
                    Some(class) if self.project.source.lineage(class).any(|name| name.contains("UIData")) => {}
                    Some(class) if COMPONENTS.contains(&class) && seen.insert(class) => {
                        value.entries().for_each(|(field, value)| merged.merge(old_name(field), value));
                    }
                    Some(class) => merged.merge(&format!("the component {class}"), &Value::Unknown),
                }
            }
        }
        Value::Struct(merged)
    }

    fn note_root(&mut self, root: &Root) {
        let source = &self.project.source;
        let name = match root {
            Root::Native(name) => name,
            Root::Gone(path) => {
                return self.done.lacks(NoteKind::Flaw, &self.current, format!("its parent {path} is gone"));
            }
        };
        for name in source.lineage(name).filter(|name| ClassKind::ALL.iter().all(|kind| kind.base() != *name)) {
            let place = match source.declared(name) {
                Some(class) if !class.has_constructor => continue,
                _ => source.file_of(name).unwrap_or("not in the project's source"),
            };
            let members = source
                .declared(name)
                .map(|class| super::names::quoted_list(&class.members_set))
                .filter(|list| !list.is_empty());
            let message = format!(
                "the constructor of its C++ parent U{name} ({place}) may set {}",
                members.as_deref().unwrap_or("values")
            );
            self.done.lacks(NoteKind::Parent, &self.current, message);
        }
    }

    /// Notes the effects and abilities that are only a C++ class, since no asset stands for them.
    pub(super) fn native_classes(&mut self) {
        let (project, source) = (self.project, &self.project.source);
        let roots = project.assets.values().filter(|asset| asset.kind.is_some()).filter_map(|it| project.lineage(it));
        let mut parents: BTreeSet<String> = source.classes.values().filter_map(|class| class.parent.clone()).collect();
        parents.extend(roots.filter_map(|it| if let Root::Native(name) = it.root { Some(name) } else { None }));
        for name in source.classes.keys().filter(|name| !parents.contains(*name)) {
            if let (Some(kind), Some(file)) = (project.native_kind(name), source.file_of(name)) {
                let message = format!("U{name} is a {} with no Blueprint, so it was not imported", kind.base());
                self.done.notes.push(Note::new(NoteKind::NotUnderstood, file, message));
            }
        }
    }
}

fn old_name(field: &str) -> &str {
    OLD_NAMES.iter().find(|(new, _)| *new == field).map_or(field, |(_, old)| old)
}
