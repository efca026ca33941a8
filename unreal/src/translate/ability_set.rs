//! Translates a data asset that gives abilities, effects and attribute sets together, as Lyra's ability sets do.

use super::Translator;
use crate::package::Value;
use crate::project::{Asset, ClassKind, Outline, SET_ABILITIES, SET_ATTRIBUTES, SET_EFFECTS};
use gas_schema::{AbilityGrant, AbilitySet};

pub(super) fn is_one(asset: &Asset) -> bool {
    let mut lists = [SET_ABILITIES, SET_EFFECTS, SET_ATTRIBUTES].into_iter().flatten();
    matches!(asset.outline, Outline::AbilitySet) && lists.any(|list| !asset.content.peek(list).items().is_empty())
}

/// Each entry of the lists, with the class that it names. An entry is a struct, or the class alone.
fn entries<'a>(
    object: &'a Value,
    lists: [&'a str; 2],
    fields: &'a [&str],
) -> impl Iterator<Item = (&'a Value, &'a Value)> {
    let class = |entry: &'a Value| fields.iter().map(|field| entry.get(field)).find(|it| it.object().is_some());
    lists.into_iter().flat_map(|list| object.get(list).items()).map(move |entry| (entry, class(entry).unwrap_or(entry)))
}

fn level(entry: &Value) -> f32 {
    ["Level", "AbilityLevel", "EffectLevel"].iter().find_map(|field| entry.get(field).number()).unwrap_or(1.0)
}

impl Translator<'_> {
    pub(super) fn ability_set(&mut self, _: &Asset, object: &Value) -> AbilitySet {
        object.ignore(&["NativeClass", "AssetBundleData"]);
        let mut set = AbilitySet { name: self.current.1.clone(), ..AbilitySet::default() };
        for (_, class) in entries(object, SET_ATTRIBUTES, &["AttributeSet", "AttributeSetType"]) {
            set.attributes.extend(class.object().map(|class| self.attribute_set(class.class_name()).name.clone()));
        }
        for (entry, class) in entries(object, SET_EFFECTS, &["GameplayEffect", "Effect"]) {
            set.effects.extend(self.reference(ClassKind::Effect, class).zip(Some(level(entry))));
        }
        for (entry, class) in entries(object, SET_ABILITIES, &["Ability", "GameplayAbility"]) {
            let (level, input) = (level(entry), self.tag(entry.get("InputTag")));
            set.abilities.extend(self.reference(ClassKind::Ability, class).map(|name| AbilityGrant {
                name,
                level,
                input,
            }));
        }
        set
    }
}
