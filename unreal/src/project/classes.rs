//! Follows a Blueprint's parents, and works out whether it is an effect or an ability.

use super::outline::Outline;
use super::{Asset, Project};
use crate::package::{ObjectPath, Value};
use crate::source::MOST_PARENTS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ClassKind {
    Effect,
    Ability,
}

impl ClassKind {
    pub const ALL: [Self; 2] = [Self::Effect, Self::Ability];

    /// The engine's class that all of this kind derive from.
    pub fn base(self) -> &'static str {
        match self {
            Self::Effect => "GameplayEffect",
            Self::Ability => "GameplayAbility",
        }
    }

    /// Fields that no other kind of class has.
    pub fn fields(self) -> &'static [&'static str] {
        match self {
            Self::Effect => &[
                "DurationMagnitude",
                "GEComponents",
                "InheritableGameplayEffectTags",
                "InheritableOwnedTagsContainer",
                "Executions",
                "StackingType",
                "ModifierMagnitude",
            ],
            Self::Ability => &[
                "AbilityTriggers",
                "ActivationBlockedTags",
                "ActivationOwnedTags",
                "CooldownGameplayEffectClass",
                "CostGameplayEffectClass",
                "InstancingPolicy",
                "NetExecutionPolicy",
            ],
        }
    }

    /// The kind that a class's name gives it, as in `LyraGameplayAbility_Jump`.
    pub fn of_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| name.split('_').next().is_some_and(|first| first.ends_with(kind.base())))
    }

    /// The kind whose fields a default object has.
    pub fn of_content(content: &Value) -> Option<Self> {
        let holders = || content.peek("Modifiers").items().iter().chain([content]);
        let has = |field: &&str| holders().any(|holder| !matches!(holder.peek(field), Value::Absent));
        Self::ALL.into_iter().find(|kind| kind.fields().iter().any(has))
    }
}

/// The class that a chain of Blueprints starts from.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Root {
    Native(String),
    /// The package of a Blueprint that is not in the project.
    Gone(String),
}

/// A Blueprint with its parents.
pub(crate) struct Lineage<'a> {
    /// The furthest parent comes first, and the Blueprint itself last.
    pub blueprints: Vec<&'a Asset>,
    pub root: Root,
}

impl Project {
    pub fn lineage<'a>(&'a self, asset: &'a Asset) -> Option<Lineage<'a>> {
        let parent_of = |asset: &'a Asset| -> Option<&'a ObjectPath> {
            if let Outline::Blueprint(blueprint) = &asset.outline { Some(&blueprint.parent) } else { None }
        };
        let (mut blueprints, mut parent) = (vec![asset], parent_of(asset)?);
        while let Some(next) = self.find(parent.package()).filter(|_| blueprints.len() < MOST_PARENTS)
            && let Some(further) = parent_of(next)
        {
            blueprints.insert(0, next);
            parent = further;
        }
        let root = match parent.is_native() {
            true => Root::Native(self.config.class(parent.name()).to_owned()),
            false => Root::Gone(parent.package().to_owned()),
        };
        Some(Lineage { blueprints, root })
    }

    /// The kind of a C++ class, by the name of the furthest parent that can be found.
    pub fn native_kind(&self, name: &str) -> Option<ClassKind> {
        ClassKind::of_name(self.source.lineage(name).last()?)
    }
}
