//! Tables from names to ids and back.

use crate::id::*;
use gas_schema::{AttributeName, Name, RuleSet};
use std::marker::PhantomData;

/// Names in the order of their ids.
pub(crate) struct Table<I> {
    pub names: Vec<Name>,
    /// Places in `names`, by text. Equal names are neighbours.
    sorted: Vec<u32>,
    id: PhantomData<I>,
}

impl<I: Id> Table<I> {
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

    /// Adds a name that use declares.
    pub fn intern(&mut self, name: &Name) -> I {
        self.find(name.as_str()).unwrap_or_else(|| {
            let place = self.names.len();
            self.sorted.insert(self.first_from(name.as_str()), place as u32);
            self.names.push(name.clone());
            I::new(place as u16)
        })
    }

    #[inline]
    pub fn is(&self, id: I, name: &Name) -> bool {
        self.names.get(id.index()) == Some(name)
    }

    /// The name of an id; empty for one from other rules.
    pub fn name(&self, id: I) -> Name {
        self.names.get(id.index()).cloned().unwrap_or_default()
    }
}

pub(crate) struct Names {
    pub sets: Table<AttributeSetId>,
    /// Without their sets, so one name may be here twice.
    pub attributes: Table<AttributeId>,
    pub qualified: Vec<AttributeName>,
    /// As `Set.Name`.
    pub dotted: Vec<String>,
    pub executions: Table<ExecutionId>,
    pub effects: Table<EffectId>,
    pub abilities: Table<AbilityId>,
    pub ability_sets: Table<AbilitySetId>,
    pub archetypes: Table<ArchetypeId>,
    pub features: Table<FeatureId>,
    pub experiences: Table<ExperienceId>,
    pub groups: Table<LevelGroupId>,
    pub callers: Table<CallerId>,
    pub montages: Table<MontageId>,
    pub notifications: Table<NotificationId>,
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
            sets: Table::new(rules.attribute_sets.iter().map(|set| &set.name)),
            attributes: Table::new(qualified.iter().map(|attribute| &attribute.name)),
            dotted: qualified.iter().map(AttributeName::to_string).collect(),
            qualified,
            executions: Table::new(rules.executions.iter().map(|(name, _)| name)),
            effects: Table::new(rules.effects.iter().map(|effect| &effect.name)),
            abilities: Table::new(rules.abilities.iter().map(|ability| &ability.name)),
            ability_sets: Table::new(rules.ability_sets.iter().map(|set| &set.name)),
            archetypes: Table::new(rules.archetypes.iter().map(|archetype| &archetype.name)),
            features: Table::new(rules.features.iter().map(|feature| &feature.name)),
            experiences: Table::new(rules.experiences.iter().map(|experience| &experience.name)),
            groups: Table::new(rules.levels.iter().map(|group| &group.name)),
            callers: Table::new([]),
            montages: Table::new([]),
            notifications: Table::new([]),
        }
    }

    /// `Set.Name`, or `Name` where only one set has it.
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
