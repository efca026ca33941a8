//! Which effects, abilities and branches a search has reached.

use crate::explore::search::applied_effects;
use crate::index::{Incomplete, RuleName};
use gas_schema::{Happening, Name, Outcome, RuleSet, Span, Step};
use std::{collections::BTreeSet, fmt};

/// The rules that no case reached, in the order written. A clean report says nothing about them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unreached {
    /// Effects that were never applied, or always refused.
    pub effects: Vec<Name>,
    pub abilities: Vec<Name>,
    /// Blocks of scripts that never ran.
    pub branches: Vec<Branch>,
    /// How many more effects and abilities were not reached, since they rest on what an import could not finish.
    pub behind_incomplete: usize,
}

impl Unreached {
    pub fn is_empty(&self) -> bool {
        self.effects.is_empty() && self.abilities.is_empty() && self.branches.is_empty()
    }

    /// Whether no rule ran at all, and no invariant was tried on the declared values either.
    pub(super) fn leaves_nothing_checked(&self, rules: &RuleSet) -> bool {
        let has_values_to_check =
            !(rules.attribute_sets.is_empty() || rules.invariants.is_empty() && rules.check.set.is_empty());
        (self.effects.len(), self.abilities.len()) == (rules.effects.len(), rules.abilities.len())
            && !has_values_to_check
            && rules.incomplete.is_empty()
    }
}

/// The block of an `if`, an `else` or a `repeat`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Branch {
    /// The key of its script, such as `abilities.Dash.script`.
    pub rule: String,
    /// How it starts, such as `if Health <= 0`.
    pub text: String,
    pub span: Span,
}

impl fmt::Display for Branch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.rule, self.text)
    }
}

#[derive(Default)]
pub(super) struct Reached {
    effects: BTreeSet<Name>,
    abilities: BTreeSet<Name>,
    notified: BTreeSet<Name>,
}

/// Inserts a name, checking first so that a known name is not cloned.
fn note(known: &mut BTreeSet<Name>, name: &Name) {
    if !known.contains(name) {
        known.insert(name.clone());
    }
}

impl Reached {
    pub fn see(&mut self, step: &Step, outcomes: &[Outcome]) {
        applied_effects(step, outcomes).for_each(|effect| note(&mut self.effects, effect));
        for entry in outcomes.iter().flat_map(|outcome| &outcome.trace) {
            match &entry.happening {
                Happening::Activated { ability } => note(&mut self.abilities, ability),
                Happening::Notified { name, .. } => note(&mut self.notified, name),
                _ => {}
            }
        }
    }

    pub fn add(&mut self, more: Self) {
        self.effects.extend(more.effects);
        self.abilities.extend(more.abilities);
        self.notified.extend(more.notified);
    }

    pub fn rest(&self, rules: &RuleSet, incomplete: &Incomplete, branches: Vec<(Name, Branch)>) -> Unreached {
        let (effects, abilities) = (rules.effects.iter().map(|it| &it.name), rules.abilities.iter().map(|it| &it.name));
        let branches = branches.into_iter().filter(|(probe, _)| !self.notified.contains(probe));
        let mut behind_incomplete = 0;
        let mut unreached = |names: Vec<&Name>, reached: &BTreeSet<Name>, rule: fn(Name) -> RuleName| {
            let missed = names.into_iter().filter(|name| !reached.contains(name)).cloned();
            let (behind, others): (Vec<_>, _) =
                missed.partition(|name| incomplete.may_be_unreached(&rule(name.clone())));
            behind_incomplete += behind.len();
            others
        };
        Unreached {
            effects: unreached(effects.collect(), &self.effects, RuleName::Effect),
            abilities: unreached(abilities.collect(), &self.abilities, RuleName::Ability),
            branches: branches.map(|(_, branch)| branch).collect(),
            behind_incomplete,
        }
    }
}
