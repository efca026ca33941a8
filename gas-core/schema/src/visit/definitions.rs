//! The kinds of thing that rules define by name.

use crate::word::words;
use crate::{Ability, AbilityGrant, AbilitySet, Archetype, Attribute, AttributeSet, Curve, Effect, ExecutionUse};
use crate::{Experience, Feature, LevelGroup, Name, Native, RuleSet, Word};

words! {
    /// A kind of thing that rules define by name.
    DefinitionKind {
        Formula = "formula", Native = "native callback", Curve = "curve", LevelGroup = "level group",
        AttributeSet = "attribute set", Execution = "execution", Effect = "effect", Ability = "ability",
        AbilitySet = "ability set", Archetype = "archetype", Feature = "feature", Experience = "experience",
        Invariant = "invariant",
    }
}

impl DefinitionKind {
    /// The table of a rule file that holds this kind. No file holds a native callback.
    pub fn section(self) -> &'static str {
        match self {
            Self::Formula => "formulas",
            Self::Native => "natives",
            Self::Curve => "curves",
            Self::LevelGroup => "levels",
            Self::AttributeSet => "attributes",
            Self::Execution => "executions",
            Self::Effect => "effects",
            Self::Ability => "abilities",
            Self::AbilitySet => "ability_sets",
            Self::Archetype => "actors",
            Self::Feature => "features",
            Self::Experience => "experiences",
            Self::Invariant => "invariants",
        }
    }

    /// How `[incomplete]` names a definition of this kind.
    pub fn key_of(self, name: &Name) -> String {
        format!("{}.{name}", self.section())
    }

    /// The definition that a key of `[incomplete]` names.
    pub fn parse_key(key: &Name) -> Option<(Self, Name)> {
        let (section, name) = key.as_str().split_once('.')?;
        Some((*Self::ALL.iter().find(|kind| kind.section() == section)?, Name::at(name, key.span())))
    }

    /// The names of this kind that `rules` define, in order.
    pub fn names(self, rules: &RuleSet) -> Vec<&Name> {
        fn of(items: &[impl Named]) -> Vec<&Name> {
            items.iter().map(Named::name).collect()
        }
        match self {
            Self::Formula => of(&rules.formulas),
            Self::Native => of(&rules.natives),
            Self::Curve => of(&rules.curves),
            Self::LevelGroup => of(&rules.levels),
            Self::AttributeSet => of(&rules.attribute_sets),
            Self::Execution => of(&rules.executions),
            Self::Effect => of(&rules.effects),
            Self::Ability => of(&rules.abilities),
            Self::AbilitySet => of(&rules.ability_sets),
            Self::Archetype => of(&rules.archetypes),
            Self::Feature => of(&rules.features),
            Self::Experience => of(&rules.experiences),
            Self::Invariant => of(&rules.invariants),
        }
    }
}

/// A definition, or an entry that names one.
pub trait Named {
    /// The name.
    fn name(&self) -> &Name;
    /// Returns this value with another name.
    fn with_name(self, name: Name) -> Self;
}

impl<T> Named for (Name, T) {
    fn name(&self) -> &Name {
        &self.0
    }

    fn with_name(self, name: Name) -> Self {
        (name, self.1)
    }
}

macro_rules! named {
    ($($type:ty),+) => {$(
        impl Named for $type {
            fn name(&self) -> &Name {
                &self.name
            }

            fn with_name(self, name: Name) -> Self {
                Self { name, ..self }
            }
        }
    )+};
}
pub(crate) use named;
named!(Ability, AbilityGrant, AbilitySet, Archetype, Attribute, AttributeSet, Curve, Effect, ExecutionUse);
named!(Experience, Feature, LevelGroup, Native);
