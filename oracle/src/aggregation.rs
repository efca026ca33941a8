//! Aggregates an attribute's base and lasting modifiers into one value (AGG-1 to AGG-5).

use crate::effects::scaled;
use crate::formulas::{FormulaEvaluator, FormulaScope};
use crate::numbers::{NonFiniteFlag, is_tiny, max};
use crate::rules::Rules;
use crate::specs::AddedModifier;
use crate::world::{Actor, World};
use gas_schema::{Attribute, Modifier, Operation, Overrides, Reductions};
use std::sync::Arc;

/// A lasting modifier is kept with the magnitude that it counts, after stacks and `absorb`.
#[derive(Clone, Debug)]
pub(crate) struct LastingModifier {
    /// This indexes the actor's active effects.
    pub active_index: usize,
    /// This indexes the effects of the rules.
    effect: usize,
    /// SPEC-8: the effect's spec has these added modifiers.
    added: Arc<[AddedModifier]>,
    /// This indexes the effect's own modifiers, followed by the added ones.
    pub place: usize,
    pub counts: f32,
    /// NET-14: computing the magnitude made an unknown read.
    pub is_unknown: bool,
}

impl LastingModifier {
    pub(crate) fn rule<'r>(&'r self, rules: &'r Rules) -> &'r Modifier {
        let own = &rules.effects[self.effect].modifiers;
        own.get(self.place).unwrap_or_else(|| &self.added[self.place - own.len()].rule)
    }
}

/// AGG-1: modifiers come from the effects that are on and have no period, oldest first, then in listed order.
pub(crate) fn lasting_modifiers(rules: &Rules, world: &World, actor: &Actor, attribute: usize) -> Vec<LastingModifier> {
    let mut found = Vec::new();
    for (active_index, active) in actor.effects.iter().enumerate() {
        let effect = active.rule(rules);
        if !active.on || effect.period.is_some() {
            continue;
        }
        let spec = &active.applied.spec;
        for (place, modifier) in spec.modifiers(rules).enumerate() {
            if rules.attributes[attribute].is_called(&modifier.attribute) {
                let scope = FormulaScope::of_effect(&active.applied, active.count);
                let mut evaluator = FormulaEvaluator::new(rules, world);
                let magnitude = evaluator.formula(&modifier.magnitude, &scope);
                let whole = scaled(&world.non_finite, effect, modifier.operation, magnitude, active.count);
                // ATTR-8: a modifier counts only what `absorb` has left of it.
                let counts = active.spent.get(&place).map_or(whole, |spent| max(whole - spent, 0.0));
                let (added, is_unknown) = (Arc::clone(&spec.added_modifiers), evaluator.made_unknown_read);
                found.push(LastingModifier { active_index, effect: spec.effect, added, place, counts, is_unknown });
            }
        }
    }
    found
}

/// AGG-2: channels run in ascending order, each on the result before it.
pub(crate) fn aggregate(flag: &NonFiniteFlag, attribute: &Attribute, base: f32, modifiers: &[(&Modifier, f32)]) -> f32 {
    let is_used = |channel: &u8| modifiers.iter().any(|(modifier, _)| modifier.channel == *channel);
    (0..=9)
        .filter(is_used)
        .fold(base, |input, channel| flag.make_finite(run_channel(attribute, input, channel, modifiers)))
}

/// AGG-3: an override decides the channel alone. AGG-4: multipliers add up around 1, so x1.5 and x0.5 cancel.
fn run_channel(attribute: &Attribute, input: f32, channel: u8, modifiers: &[(&Modifier, f32)]) -> f32 {
    let magnitudes = |operation: Operation| {
        let all = modifiers
            .iter()
            .filter(move |(modifier, _)| modifier.channel == channel && modifier.operation == operation)
            .map(|(_, magnitude)| *magnitude);
        those_that_count(attribute.reductions, operation, all)
    };
    let overriding = match attribute.overrides {
        Overrides::Oldest => magnitudes(Operation::Override).next(),
        Overrides::Newest => magnitudes(Operation::Override).last(),
    };
    if let Some(magnitude) = overriding {
        return magnitude;
    }
    let sum = |operation| magnitudes(operation).fold(0.0, |total, magnitude| total + magnitude);
    let biased_sum = |operation| magnitudes(operation).fold(1.0, |total, magnitude| total + (magnitude - 1.0));
    let compound = magnitudes(Operation::Compound).fold(1.0, |total, magnitude| total * magnitude);
    let divide = biased_sum(Operation::Divide);
    let divide = if is_tiny(divide) { 1.0 } else { divide };
    (input + sum(Operation::Add)) * biased_sum(Operation::Multiply) / divide * compound + sum(Operation::AddFinal)
}

/// AGG-5: under `strongest`, only the strongest reduction counts, the first on a tie.
fn those_that_count(
    reductions: Reductions,
    operation: Operation,
    magnitudes: impl Iterator<Item = f32> + Clone,
) -> impl Iterator<Item = f32> {
    let competes = move |magnitude: f32| {
        reductions == Reductions::Strongest
            && match operation {
                Operation::Add | Operation::AddFinal => magnitude < 0.0,
                Operation::Multiply | Operation::Compound => magnitude < 1.0,
                Operation::Divide => magnitude > 1.0,
                Operation::Override => false,
            }
    };
    let is_stronger = |a: f32, b: f32| if operation == Operation::Divide { a > b } else { a < b };
    let strongest = (magnitudes.clone().enumerate())
        .filter(|&(_, magnitude)| competes(magnitude))
        .reduce(|best, next| if is_stronger(next.1, best.1) { next } else { best })
        .map(|(place, _)| place);
    magnitudes
        .enumerate()
        .filter(move |&(place, magnitude)| !competes(magnitude) || Some(place) == strongest)
        .map(|(_, magnitude)| magnitude)
}
