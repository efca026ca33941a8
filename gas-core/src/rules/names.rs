//! Tables from names to ids and back.

use crate::id::*;
use gas_schema::{AttributeName, Name, RuleSet};
use std::marker::PhantomData;

/// Names in the order of their ids.
pub(crate) struct NameTable<I> {
    pub names: Vec<Name>,
    /// The indexes of `names`, sorted by text, so that equal names are adjacent.
    sorted: Vec<u32>,
    id: PhantomData<I>,
}

impl<I: Id> NameTable<I> {
    pub fn new<'a>(names: impl IntoIterator<Item = &'a Name>) -> Self {
        let names: Vec<Name> = names.into_iter().cloned().collect();
        let mut sorted: Vec<u32> = (0..names.len() as u32).collect();
        sorted.sort_by_key(|&place| &names[place as usize]);
        Self { names, sorted, id: PhantomData }
    }

    fn first_from(&self, name: &str) -> usize {
        self.sorted.partition_point(|&place| self.names[place as usize].as_str() < name)
    }

    pub fn find_all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = I> + 'a {
        let places = self.sorted[self.first_from(name)..].iter();
        places.take_while(move |&&place| self.names[place as usize].as_str() == name).map(|&place| I::new(place as u16))
    }

    pub fn find(&self, name: &str) -> Option<I> {
        self.find_all(name).next()
    }

    /// Finds or adds a name of a kind that is declared by being used, such as a montage.
    pub fn intern(&mut self, name: &Name) -> I {
        self.find(name.as_str()).unwrap_or_else(|| {
            let place = self.names.len();
            self.sorted.insert(self.first_from(name.as_str()), place as u32);
            self.names.push(name.clone());
            I::new(place as u16)
        })
    }

    /// The name of an id; empty for one from other rules.
    pub fn name(&self, id: I) -> Name {
        self.names.get(id.index()).cloned().unwrap_or_default()
    }
}

pub(crate) struct Names {
    pub sets: NameTable<AttributeSetId>,
    /// The attribute names without their sets, so one name may be here twice.
    pub attributes: NameTable<AttributeId>,
    pub qualified: Vec<AttributeName>,
    /// The attribute names in the form `Set.Name`.
    pub dotted: Vec<String>,
    pub executions: NameTable<ExecutionId>,
    pub effects: NameTable<EffectId>,
    pub abilities: NameTable<AbilityId>,
    pub ability_sets: NameTable<AbilitySetId>,
    pub archetypes: NameTable<ArchetypeId>,
    pub features: NameTable<FeatureId>,
    pub experiences: NameTable<ExperienceId>,
    pub groups: NameTable<LevelGroupId>,
    pub callers: NameTable<CallerId>,
    pub montages: NameTable<MontageId>,
    pub notifications: NameTable<NotificationId>,
}

impl Names {
    pub fn new(rules: &RuleSet) -> Self {
        let qualified: Vec<AttributeName> = (rules.attribute_sets.iter())
            .flat_map(|set| {
                let qualify = |name: &Name| AttributeName { set: Some(set.name.clone()), name: name.clone() };
                set.attributes.iter().map(move |attribute| qualify(&attribute.name))
            })
            .collect();
        Self {
            sets: NameTable::new(rules.attribute_sets.iter().map(|set| &set.name)),
            attributes: NameTable::new(qualified.iter().map(|attribute| &attribute.name)),
            dotted: qualified.iter().map(AttributeName::to_string).collect(),
            qualified,
            executions: NameTable::new(rules.executions.iter().map(|(name, _)| name)),
            effects: NameTable::new(rules.effects.iter().map(|effect| &effect.name)),
            abilities: NameTable::new(rules.abilities.iter().map(|ability| &ability.name)),
            ability_sets: NameTable::new(rules.ability_sets.iter().map(|set| &set.name)),
            archetypes: NameTable::new(rules.archetypes.iter().map(|archetype| &archetype.name)),
            features: NameTable::new(rules.features.iter().map(|feature| &feature.name)),
            experiences: NameTable::new(rules.experiences.iter().map(|experience| &experience.name)),
            groups: NameTable::new(rules.levels.iter().map(|group| &group.name)),
            callers: NameTable::new([]),
            montages: NameTable::new([]),
            notifications: NameTable::new([]),
        }
    }

    /// Finds the attribute `Set.Name`, or `Name` where only one set has it.
    pub fn attribute(&self, wanted: &AttributeName) -> Option<AttributeId> {
        let in_set = |id: &AttributeId| wanted.set.is_none() || self.qualified[id.index()].set == wanted.set;
        let mut found = self.attributes.find_all(wanted.name.as_str()).filter(in_set);
        found.next().filter(|_| found.next().is_none())
    }

    /// The name of an attribute, with its set; empty for one from other rules.
    pub fn attribute_name(&self, id: AttributeId) -> AttributeName {
        self.qualified.get(id.index()).cloned().unwrap_or_else(|| "".into())
    }
}
