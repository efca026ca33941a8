//! Rules that have been checked, and how a name finds its rule.

mod fields;
mod names;
mod ranks;
mod statements;
mod terms;

use gas_schema::{AbilitySet, Attribute, AttributeName, Curve, Formula, Global, Name, Native, RuleSet, Script};
use std::{fmt, ops::Deref};

/// Why the oracle refuses a set of rules. It is for comparing with the engine, whose diagnostics are for people.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invalid {
    reason: String,
    is_cycle: bool,
}

impl Invalid {
    /// Whether the only fault is a cycle of dependencies (ATTR-2).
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

/// The rule that `name` was looked up for.
fn defined<T>(found: Option<T>, name: &impl fmt::Display) -> Checked<T> {
    found.ok_or_else(|| Invalid::new(format_args!("`{name}` does not name exactly one rule of the right kind")))
}

/// The rules as written, with what the specification derives from them at load.
#[derive(Debug)]
pub(crate) struct Rules {
    written: RuleSet,
    /// The attributes of all sets, in the order declared.
    pub attributes: Vec<Declared>,
    /// The rank of each attribute (ATTR-2).
    pub ranks: Vec<usize>,
    /// The attributes, lowest rank first, then in the order declared.
    pub by_rank: Vec<usize>,
    /// What each effect needs.
    pub needs: Vec<Needs>,
}

/// An attribute with its set.
#[derive(Debug)]
pub(crate) struct Declared {
    set: Name,
    pub rule: Attribute,
}

/// What an effect and its executions mention anywhere.
#[derive(Debug, Default)]
pub(crate) struct Needs {
    /// FX-1: the caller values that have no default.
    pub callers: Vec<Name>,
    /// SPEC-3
    pub source_snapshots: Vec<usize>,
    pub target_snapshots: Vec<usize>,
}

impl Declared {
    /// Its name with its set.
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
        let attributes = (written.attribute_sets.iter())
            .flat_map(|set| set.attributes.iter().map(|rule| Declared { set: set.name.clone(), rule: rule.clone() }))
            .collect();
        let mut rules =
            Self { written: written.clone(), attributes, ranks: Vec::new(), by_rank: Vec::new(), needs: Vec::new() };
        rules.check_names()?;
        let (needs, dependencies) = rules.check_fields()?;
        rules.needs = needs;
        rules.ranks = ranks::ranks(&rules, &dependencies)?;
        rules.by_rank = (0..rules.attributes.len()).collect();
        rules.by_rank.sort_by_key(|&attribute| rules.ranks[attribute]);
        Ok(rules)
    }

    /// `Set.Name`, or `Name` where only one set has it.
    pub(crate) fn attribute(&self, name: &AttributeName) -> Option<usize> {
        let mut called = (0..self.attributes.len()).filter(|&place| self.attributes[place].is_called(name));
        called.next().filter(|_| called.next().is_none())
    }

    pub(crate) fn attributes_of(&self, set: usize) -> impl Iterator<Item = (usize, &Declared)> {
        self.attributes.iter().enumerate().filter(move |(_, declared)| declared.set == self.attribute_sets[set].name)
    }

    pub(crate) fn attribute_set(&self, name: &Name) -> Option<usize> {
        self.attribute_sets.iter().position(|rule| rule.name == *name)
    }

    pub(crate) fn effect(&self, name: &Name) -> Option<usize> {
        self.effects.iter().position(|rule| rule.name == *name)
    }

    pub(crate) fn ability(&self, name: &Name) -> Option<usize> {
        self.abilities.iter().position(|rule| rule.name == *name)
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
        self.ability_sets.iter().find(|rule| rule.name == *name)
    }

    pub(crate) fn curve(&self, name: &Name) -> Option<&Curve> {
        self.curves.iter().find(|rule| rule.name == *name)
    }

    pub(crate) fn native(&self, name: &Name) -> Option<&Native> {
        self.natives.iter().find(|rule| rule.name == *name)
    }

    pub(crate) fn formula(&self, name: &Name) -> Option<&Formula> {
        self.formulas.iter().find(|(called, _)| called == name).map(|(_, formula)| formula)
    }

    pub(crate) fn execution(&self, name: &Name) -> Option<&Script> {
        self.executions.iter().find(|(called, _)| called == name).map(|(_, script)| script)
    }

    pub(crate) fn has_global(&self, global: &Global) -> bool {
        match global {
            Global::Effect(name) => self.effect(name).is_some(),
            Global::Ability(name) => self.ability(name).is_some(),
            Global::AbilitySet(name) => self.ability_set(name).is_some(),
        }
    }
}
