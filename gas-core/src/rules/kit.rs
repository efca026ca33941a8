//! Defines and compiles ability sets, archetypes, features, experiences and level tables.

use super::GrantDef;
use super::compiler::{CompileResult, Compiler, each, find, find_each};
use crate::id::*;
use gas_schema::{AbilitySet, Archetype, AttributeName, Experience, Feature, Replication};

/// The ability sets that a feature gives to each archetype.
pub(crate) type FeatureDef = Vec<(ArchetypeId, Vec<AbilitySetId>)>;

pub(crate) struct AbilitySetDef {
    pub attributes: Vec<AttributeSetId>,
    pub effects: Vec<(EffectId, f32)>,
    pub abilities: Vec<GrantDef>,
}

pub(crate) struct ArchetypeDef {
    pub attributes: Vec<AttributeSetId>,
    pub tags: Vec<TagId>,
    pub ability_sets: Vec<AbilitySetId>,
    /// KIT-5: the starting bases, sorted by rank and then in attribute order.
    pub values: Vec<(AttributeId, f32)>,
    pub effects: Vec<EffectId>,
    pub replication: Replication,
}

pub(crate) struct ExperienceDef {
    pub actor: Option<ArchetypeId>,
    pub features: Vec<FeatureId>,
}

impl Compiler<'_> {
    pub(super) fn ability_set(&mut self, set: &AbilitySet) -> CompileResult<AbilitySetDef> {
        let AbilitySet { name: _, attributes, effects, abilities } = set;
        Ok(AbilitySetDef {
            attributes: find_each(&self.names.sets, attributes)?,
            effects: each(effects, |(name, level)| Ok((find(&self.names.effects, name)?, level + 0.0)))?,
            abilities: self.grants(abilities)?,
        })
    }

    pub(super) fn archetype(&mut self, archetype: &Archetype) -> CompileResult<ArchetypeDef> {
        let Archetype { name: _, attributes, tags, ability_sets, values, effects, replication } = archetype;
        Ok(ArchetypeDef {
            attributes: find_each(&self.names.sets, attributes)?,
            tags: self.tag_list(tags),
            ability_sets: find_each(&self.names.ability_sets, ability_sets)?,
            values: self.by_attribute(values)?,
            effects: find_each(&self.names.effects, effects)?,
            replication: *replication,
        })
    }

    pub(super) fn feature(&self, Feature { name: _, ability_sets }: &Feature) -> CompileResult<FeatureDef> {
        let names = &self.names;
        each(ability_sets, |(to, sets)| Ok((find(&names.archetypes, to)?, find_each(&names.ability_sets, sets)?)))
    }

    pub(super) fn experience(
        &self,
        Experience { name: _, actor, features }: &Experience,
    ) -> CompileResult<ExperienceDef> {
        let actor = actor.as_ref().map(|name| find(&self.names.archetypes, name)).transpose()?;
        Ok(ExperienceDef { actor, features: find_each(&self.names.features, features)? })
    }

    pub(super) fn by_attribute<T: Clone>(&self, rows: &[(AttributeName, T)]) -> CompileResult<Vec<(AttributeId, T)>> {
        each(rows, |(name, value)| Ok((self.attribute(name)?, value.clone())))
    }
}
