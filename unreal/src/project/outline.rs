//! Tells from an asset's header alone whether it may hold rules, so that art is skipped quickly.

use super::classes::ClassKind;
use crate::package::{Header, ObjectPath, Unreadable};

/// The lists of an ability set, under the names that projects give them.
pub(crate) const SET_ABILITIES: [&str; 2] = ["GrantedGameplayAbilities", "GrantedAbilities"];
pub(crate) const SET_EFFECTS: [&str; 2] = ["GrantedGameplayEffects", "GrantedEffects"];
pub(crate) const SET_ATTRIBUTES: [&str; 2] = ["GrantedAttributes", "GrantedAttributeSets"];

#[derive(Clone)]
pub(crate) enum Outline {
    Blueprint(Blueprint),
    Redirector,
    CurveTable,
    AttributeTable,
    TagTable,
    /// A data asset that has the names of an ability set's lists.
    AbilitySet,
    Other,
}

#[derive(Clone)]
pub(crate) struct Blueprint {
    pub parent: ObjectPath,
    /// Whether it names an event or a class that only abilities have.
    pub has_ability_graph: bool,
    /// Whether any name in it is that of a field of an effect or an ability.
    pub has_known_names: bool,
    /// The packages that its graphs and values refer to.
    pub uses: Vec<String>,
}

impl Outline {
    pub fn of(header: &Header) -> Result<Self, Unreadable> {
        let Some(main) = header.main_export() else { return Ok(Self::Other) };
        let parent = header.export_at(main.class).filter(|_| main.is_default_object).map(|class| class.parent);
        if let Some(parent) = parent.map(|parent| header.object(parent)).transpose()?.flatten() {
            let has_ability_graph =
                header.has_name(&["K2_ActivateAbility", "K2_ActivateAbilityFromEvent", "GameplayAbilityBlueprint"]);
            let has_known_names = ClassKind::ALL.iter().any(|kind| header.has_name(kind.fields()));
            let uses =
                header.imported_packages().filter(|name| !name.starts_with("/Script/")).map(String::from).collect();
            return Ok(Self::Blueprint(Blueprint { parent, has_ability_graph, has_known_names, uses }));
        }
        Ok(match header.class_name(main) {
            "ObjectRedirector" => Self::Redirector,
            "CurveTable" | "CompositeCurveTable" => Self::CurveTable,
            "DataTable" if header.has_name(&["AttributeMetaData"]) => Self::AttributeTable,
            "DataTable" if header.has_name(&["GameplayTagTableRow", "RestrictedGameplayTagTableRow"]) => Self::TagTable,
            "DataTable" => Self::Other,
            _ if header.has_name(&[SET_ABILITIES, SET_EFFECTS, SET_ATTRIBUTES].concat()) => Self::AbilitySet,
            _ => Self::Other,
        })
    }
}

/// Whether the bytes of a header that cannot be parsed have a name that only rule assets need.
pub(super) fn mentions_rules(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    ["GameplayAbilit", "GameplayEffect", "GameplayTag", "CurveTable", "AttributeMetaData"]
        .iter()
        .any(|it| text.contains(it))
}
