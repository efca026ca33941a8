//! Visits the formulas, scripts, queries, tags and names in the rules' fields.

use super::{DefinitionKind, Table, fields, statements};
use crate::{Action, Formula, Name, Query, RuleSet, Script, Tag, Wait};

/// Where a formula or script stands, which decides what it may read and do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldKind {
    /// A `[formulas]` entry or a native callback's template, which stands wherever it is used.
    Definition,
    /// `min` or `max`
    Bound,
    /// `pre_change`
    PreChange,
    /// `pre_base_change`
    PreBaseChange,
    /// `pre_execute` or `pre_execute_magnitude`
    PreExecute,
    /// `post_change` or `post_base_change`
    PostChange,
    /// `post_execute`
    PostExecute,
    /// An effect's `duration`
    Duration,
    /// An effect's `period`, `condition` or `chance`
    Application,
    /// An effect's `rate`
    Rate,
    /// A modifier of a lasting effect with no period. Only validation uses this; visitors report `Modifier`.
    LastingModifier,
    /// Any other modifier, `scoped` ones included
    Modifier,
    /// An execution's script
    Execution,
    /// An ability's `condition`, or one of its `callers`
    Condition,
    /// An ability's script
    Ability,
    /// An invariant
    Invariant,
    /// An entry of `[check] when`
    HostCondition,
}

/// Whose tags a query is matched against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QuerySubject {
    /// An effect's target, or an ability's owner.
    Actor,
    /// The labels of other effects.
    EffectLabels,
    /// The tags of abilities.
    AbilityTags,
    /// The source tags of a spec.
    SourceTags,
    /// The tags of a modifier's target.
    TargetTags,
}

/// One field of the rules, or one item of a list.
#[derive(Debug)]
pub enum Part<'a> {
    /// A whole formula.
    Formula(FieldKind, &'a Formula),
    /// A whole script, which may be empty.
    Script(FieldKind, &'a Script),
    /// A wait that a native callback declares.
    Wait(&'a Wait),
    /// A query that is a field by itself.
    Query(QuerySubject, &'a Query),
    /// A tag that is a field by itself, or in a list. Those of redirects are left out.
    Tag(&'a Tag),
    /// The name of a caller value that a field sets.
    Caller(&'a Name),
    /// The name of a definition, outside formulas and scripts.
    Reference(DefinitionKind, &'a Name),
}

/// Something in the rules that a shrinker may change.
pub enum PartMut<'a> {
    /// A whole formula.
    Formula(&'a mut Formula),
    /// A whole script, which may be empty.
    Script(&'a mut Script),
    /// A query that is a field by itself.
    Query(&'a mut Query),
    /// A number outside formulas.
    Number(&'a mut f32),
    /// A key of a curve.
    Point(&'a mut (f32, f32)),
    /// The level of a grant or an effect.
    Level(&'a mut f32),
    /// An edit that is made if it is called: it puts a field back to its default, or drops an item of a list.
    Simplification(&'a mut dyn FnMut()),
}

/// Visits every part of the rules, those of native callbacks included.
pub fn parts<'a>(rules: &'a RuleSet, visit: &mut dyn FnMut(Part<'a>)) {
    fields(rules, visit);
    for native in &rules.natives {
        native.reads.iter().for_each(|read| visit(Part::Formula(FieldKind::Definition, &read.body)));
        native.actions.iter().for_each(|action| visit(Part::Script(FieldKind::Definition, &action.body)));
        native.waits.iter().flat_map(|waits| &waits.body).for_each(|wait| visit(Part::Wait(wait)));
    }
}

/// Visits every part that the shrinker can simplify. A rule is visited before the rules that it can name.
pub fn parts_mut(rules: &mut RuleSet, visit: &mut dyn FnMut(PartMut)) {
    RuleSet::FIELDS.iter().rev().for_each(|field| field.visit_mut(rules, visit));
    for native in &mut rules.natives {
        native.reads.iter_mut().for_each(|read| visit(PartMut::Formula(&mut read.body)));
        native.actions.iter_mut().for_each(|action| visit(PartMut::Script(&mut action.body)));
        let waits = native.waits.iter_mut().flat_map(|waits| &mut waits.body);
        waits.filter_map(Wait::formula_mut).for_each(|formula| visit(PartMut::Formula(formula)));
    }
}

/// Every statement of the rules, those of native callbacks included.
pub fn actions(rules: &RuleSet) -> Vec<&Action> {
    let mut actions = Vec::new();
    parts(rules, &mut |part| {
        if let Part::Script(_, script) = part {
            actions.extend(statements(script).map(|statement| &statement.action));
        }
    });
    actions
}
