//! Checks a rule set, derives what the specification needs at load, and finds rules by name.

mod fields;
mod names;
mod ranks;
mod statements;
mod terms;

use gas_schema::{
    AbilitySet, Attribute, AttributeName, Curve, Formula, Global, LevelGroup, Name, Native, RuleSet, Script, Term,
};
use std::collections::{BTreeMap, BTreeSet};
use std::{fmt, ops::Deref};

/// The oracle refuses a rule set with this error. It is only for comparison; the engine's diagnostics are for people.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid {
    reason: String,
    is_cycle: bool,
}

impl Invalid {
    /// Returns whether the only fault is a cycle of dependencies (ATTR-2).
    pub fn is_cycle(&self) -> bool {
        self.is_cycle
    }

    fn new(reason: impl fmt::Display) -> Self {
        Self { reason: reason.to_string(), is_cycle: false }
    }
}

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)
    }
}

impl std::error::Error for Invalid {}

type Checked<T = ()> = Result<T, Invalid>;

fn require(holds: bool, fault: impl fmt::Display) -> Checked {
    if holds { Ok(()) } else { Err(Invalid::new(fault)) }
}

/// Returns the rule that a look-up of `name` found, or refuses the name.
fn defined<T>(found: Option<T>, name: &impl fmt::Display) -> Checked<T> {
    found.ok_or_else(|| Invalid::new(format_args!("`{name}` does not name exactly one rule of the right kind")))
}

/// Checked rules hold the rules as written, and what the specification derives from them at load.
#[derive(Debug)]
pub(crate) struct Rules {
    written: RuleSet,
    places: Places,
    /// The attributes of all sets are listed in the order declared.
    pub attributes: Vec<DeclaredAttribute>,
    /// Each attribute has its rank (ATTR-2) at its own index.
    pub ranks: Vec<usize>,
    /// The attribute indices are sorted by rank, then in the order declared.
    pub by_rank: Vec<usize>,
    /// Each effect has its needs at its own index.
    pub needs: Vec<EffectNeeds>,
}

/// Each map gives the place of a rule in its list. Searching the lists instead would make loading quadratic.
#[derive(Debug)]
struct Places {
    /// Two sets may use the same attribute name, so a name has a list of places.
    attributes: BTreeMap<Name, Vec<usize>>,
    effects: BTreeMap<Name, usize>,
    abilities: BTreeMap<Name, usize>,
    ability_sets: BTreeMap<Name, usize>,
    curves: BTreeMap<Name, usize>,
    formulas: BTreeMap<Name, usize>,
    executions: BTreeMap<Name, usize>,
    /// The declared tags and their parents are kept in lower case.
    tags: BTreeSet<String>,
}

impl Places {
    fn of(rules: &RuleSet) -> Self {
        let mut attributes = BTreeMap::<_, Vec<_>>::new();
        for (place, rule) in rules.attribute_sets.iter().flat_map(|set| &set.attributes).enumerate() {
            attributes.entry(rule.name.clone()).or_default().push(place);
        }
        let with_parents = |tag| std::iter::successors(Some(tag), |tag: &&str| Some(tag.rsplit_once('.')?.0));
        Self {
            attributes,
            effects: rules.effects.iter().map(|rule| rule.name.clone()).zip(0..).collect(),
            abilities: rules.abilities.iter().map(|rule| rule.name.clone()).zip(0..).collect(),
            ability_sets: rules.ability_sets.iter().map(|rule| rule.name.clone()).zip(0..).collect(),
            curves: rules.curves.iter().map(|rule| rule.name.clone()).zip(0..).collect(),
            formulas: rules.formulas.iter().map(|(name, _)| name.clone()).zip(0..).collect(),
            executions: rules.executions.iter().map(|(name, _)| name.clone()).zip(0..).collect(),
            tags: rules.tags.iter().flat_map(|tag| with_parents(tag.folded())).map(String::from).collect(),
        }
    }
}

/// An attribute is kept with the name of its set, because two sets may use the same attribute name.
#[derive(Debug)]
pub(crate) struct DeclaredAttribute {
    set: Name,
    pub rule: Attribute,
}

/// An effect needs the caller values and snapshots that it or its executions mention anywhere.
#[derive(Debug, Default)]
pub(crate) struct EffectNeeds {
    /// FX-1: these caller values have no default, so a spec that lacks one is refused.
    pub callers: Vec<Name>,
    /// SPEC-3: these attributes are captured when a spec is made, and the target's when it is applied.
    pub source_snapshots: Vec<usize>,
    pub target_snapshots: Vec<usize>,
}

impl DeclaredAttribute {
    /// Returns the attribute's full name, `Set.Name`.
    pub(crate) fn name(&self) -> AttributeName {
        AttributeName { set: Some(self.set.clone()), name: self.rule.name.clone() }
    }

    pub(crate) fn is_called(&self, name: &AttributeName) -> bool {
        self.rule.name == name.name && name.set.as_ref().is_none_or(|set| *set == self.set)
    }
}

impl Deref for Rules {
    type Target = RuleSet;

    fn deref(&self) -> &RuleSet {
        &self.written
    }
}

impl Rules {
    pub(crate) fn check(written: &RuleSet) -> Checked<Self> {
        let declare = |set: &Name, rule: &Attribute| DeclaredAttribute { set: set.clone(), rule: rule.clone() };
        let sets = written.attribute_sets.iter();
        let attributes = sets.flat_map(|set| set.attributes.iter().map(|rule| declare(&set.name, rule))).collect();
        let mut rules = Self {
            written: written.clone(),
            places: Places::of(written),
            attributes,
            ranks: Vec::new(),
            by_rank: Vec::new(),
            needs: Vec::new(),
        };
        // TICK-3: every rule and every check treats a `period` of the number 0 as no period.
        for effect in &mut rules.written.effects {
            effect.period.take_if(|period| period.seconds.term == Term::Number(0.0));
        }
        rules.check_names()?;
        let (needs, dependencies) = rules.check_fields()?;
        rules.needs = needs;
        rules.ranks = ranks::ranks(&rules, &dependencies)?;
        rules.by_rank = (0..rules.attributes.len()).collect();
        rules.by_rank.sort_by_key(|&attribute| rules.ranks[attribute]);
        Ok(rules)
    }

    /// Finds an attribute by `Set.Name`, or by `Name` if only one set has that name.
    pub(crate) fn attribute(&self, name: &AttributeName) -> Option<usize> {
        let namesakes = self.places.attributes.get(&name.name)?.iter().copied();
        let mut called = namesakes.filter(|&place| self.attributes[place].is_called(name));
        called.next().filter(|_| called.next().is_none())
    }

    pub(crate) fn attributes_of(&self, set: usize) -> impl Iterator<Item = (usize, &DeclaredAttribute)> {
        self.attributes.iter().enumerate().filter(move |(_, declared)| declared.set == self.attribute_sets[set].name)
    }

    pub(crate) fn attribute_set(&self, name: &Name) -> Option<usize> {
        self.attribute_sets.iter().position(|rule| rule.name == *name)
    }

    pub(crate) fn effect(&self, name: &Name) -> Option<usize> {
        self.places.effects.get(name).copied()
    }

    pub(crate) fn ability(&self, name: &Name) -> Option<usize> {
        self.places.abilities.get(name).copied()
    }

    pub(crate) fn archetype(&self, name: &Name) -> Option<usize> {
        self.archetypes.iter().position(|rule| rule.name == *name)
    }

    pub(crate) fn feature(&self, name: &Name) -> Option<usize> {
        self.features.iter().position(|rule| rule.name == *name)
    }

    pub(crate) fn experience(&self, name: &Name) -> Option<usize> {
        self.experiences.iter().position(|rule| rule.name == *name)
    }

    pub(crate) fn ability_set(&self, name: &Name) -> Option<&AbilitySet> {
        self.places.ability_sets.get(name).map(|&place| &self.ability_sets[place])
    }

    pub(crate) fn curve(&self, name: &Name) -> Option<&Curve> {
        self.places.curves.get(name).map(|&place| &self.curves[place])
    }

    /// KIT-7: an exact name comes first, and then the first group with `ignore_case` that differs only in case.
    pub(crate) fn level_group(&self, name: &str) -> Option<&LevelGroup> {
        let folded = |name: &str| name.chars().flat_map(char::to_lowercase).collect::<String>();
        let is_alike = |group: &&LevelGroup| group.ignore_case && folded(group.name.as_str()) == folded(name);
        self.levels.iter().find(|group| group.name.as_str() == name).or_else(|| self.levels.iter().find(is_alike))
    }

    pub(crate) fn native(&self, name: &Name) -> Option<&Native> {
        self.natives.iter().find(|rule| rule.name == *name)
    }

    pub(crate) fn formula(&self, name: &Name) -> Option<&Formula> {
        self.places.formulas.get(name).map(|&place| &self.formulas[place].1)
    }

    pub(crate) fn execution(&self, name: &Name) -> Option<&Script> {
        self.places.executions.get(name).map(|&place| &self.executions[place].1)
    }

    pub(crate) fn has_global(&self, global: &Global) -> bool {
        match global {
            Global::Effect(name) => self.effect(name).is_some(),
            Global::Ability(name) => self.ability(name).is_some(),
            Global::AbilitySet(name) => self.ability_set(name).is_some(),
        }
    }
}
