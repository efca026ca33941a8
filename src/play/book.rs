//! The rules, with their parts found by name.

use super::cast::is_attribute;
use gas_schema::{
    Ability, Attribute, AttributeName, Curve, Effect, Formula, Lifetime, Name, Native, RuleSet, Term, visit,
};
use std::collections::{BTreeMap, BTreeSet};

pub(super) struct Book {
    pub rules: RuleSet,
    effects: BTreeMap<Name, usize>,
    abilities: BTreeMap<Name, usize>,
    /// Each attribute's full name, by its name within its set.
    attributes: BTreeMap<Name, Vec<AttributeName>>,
}

impl Book {
    pub fn new(rules: &RuleSet) -> Self {
        let mut attributes = BTreeMap::<_, Vec<_>>::new();
        for set in &rules.attribute_sets {
            for Attribute { name, .. } in &set.attributes {
                let full = AttributeName { set: Some(set.name.clone()), name: name.clone() };
                attributes.entry(name.clone()).or_default().push(full);
            }
        }
        Self {
            rules: rules.clone(),
            effects: rules.effects.iter().map(|effect| effect.name.clone()).zip(0..).collect(),
            abilities: rules.abilities.iter().map(|ability| ability.name.clone()).zip(0..).collect(),
            attributes,
        }
    }

    pub fn effect(&self, name: &Name) -> Option<&Effect> {
        self.rules.effects.get(*self.effects.get(name)?)
    }

    pub fn ability(&self, name: &Name) -> Option<&Ability> {
        self.rules.abilities.get(*self.abilities.get(name)?)
    }

    pub fn formula(&self, name: &Name) -> Option<&Formula> {
        self.rules.formulas.iter().find(|(defined, _)| defined == name).map(|(_, formula)| formula)
    }

    pub fn curve(&self, name: &Name) -> Option<&Curve> {
        self.rules.curves.iter().find(|curve| curve.name == *name)
    }

    pub fn native(&self, name: &Name) -> Option<&Native> {
        self.rules.natives.iter().find(|native| native.name == *name)
    }

    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.rules.attribute_sets.iter().flat_map(|set| &set.attributes)
    }

    pub fn attribute(&self, full: &AttributeName) -> Option<&Attribute> {
        let set = self.rules.attribute_sets.iter().find(|set| Some(&set.name) == full.set.as_ref())?;
        set.attributes.iter().find(|attribute| attribute.name == full.name)
    }

    /// How many attributes a name could mean.
    pub fn attributes_named(&self, asked: &AttributeName) -> usize {
        self.attributes.get(&asked.name).into_iter().flatten().filter(|full| is_attribute(full, asked)).count()
    }

    /// An attribute's name, with its set only where another set has one of that name.
    pub fn short_name(&self, full: &AttributeName) -> String {
        match self.attributes.get(&full.name) {
            Some(namesakes) if namesakes.len() > 1 => full.to_string(),
            _ => full.name.to_string(),
        }
    }

    /// Whether any effect has a lasting modifier of the attribute.
    pub fn is_buffable(&self, full: &AttributeName) -> bool {
        let lasting = self.rules.effects.iter().filter(|effect| has_lasting_modifiers(effect));
        lasting.flat_map(|effect| &effect.modifiers).any(|modifier| is_attribute(full, &modifier.attribute))
    }

    /// Visits a formula's terms, and once each those of the `[formulas]` and native callbacks that it reaches.
    pub fn each_term(&self, formula: &Formula, see: &mut impl FnMut(&Term)) {
        let (mut waiting, mut named, mut natives) = (vec![formula], BTreeSet::new(), BTreeSet::new());
        while let Some(formula) = waiting.pop() {
            for Formula { term, .. } in visit::terms(formula) {
                see(term);
                match term {
                    Term::Named(name) if named.insert(name) => waiting.extend(self.formula(name)),
                    Term::Native(name) if natives.insert(name) => {
                        waiting.extend(self.native(name).into_iter().flat_map(|it| &it.reads).map(|read| &read.body));
                    }
                    _ => {}
                }
            }
        }
    }
}

/// AGG-1
pub(super) fn has_lasting_modifiers(effect: &Effect) -> bool {
    !matches!(effect.duration, Lifetime::Instant) && effect.period.is_none() && !effect.modifiers.is_empty()
}
