//! Computes current values, writes bases, and runs the hooks around each change (ATTR-1, ATTR-3 to ATTR-9).

use crate::aggregation::{LastingModifier, aggregate, lasting_modifiers};
use crate::formulas::{FormulaEvaluator, FormulaScope};
use crate::numbers::{clamp, is_tiny, min};
use crate::rules::Rules;
use crate::specs::AppliedSpec;
use crate::steps::Step;
use crate::tags::passes;
use crate::world::{Actor, World};
use gas_schema::{ActorNumber, Bound, Formula, Happening, Operation, Tag};
use std::iter;

/// This is the state of one attribute of one actor. A copy serves as a snapshot (SPEC-3).
#[derive(Clone, Debug, Default)]
pub(crate) struct AttributeValue {
    pub base: f32,
    pub current: f32,
    pub min: Option<f32>,
    pub max: Option<f32>,
    pub modifiers: Vec<LastingModifier>,
    /// ATTR-3: `post_change` last ran with this current value, and runs again when the two differ.
    reported: f32,
}

/// ATTR-1: the current value is the base, aggregated, passed through `pre_change` and clamped.
fn up_to_date(rules: &Rules, world: &World, actor: &Actor, attribute: usize) -> Option<AttributeValue> {
    let before @ &AttributeValue { base, reported, .. } = actor.value(attribute)?;
    let rule = &rules.attributes[attribute].rule;
    let compute = |formula: &Formula, value| {
        let scope = FormulaScope { value, ..FormulaScope::of_owner(actor.number) };
        FormulaEvaluator::new(rules, world).if_known(formula, &scope)
    };
    let modifiers = lasting_modifiers(rules, world, actor, attribute);
    // AGG-6: for the current value both queries are tested against no tags.
    let counted: Vec<_> = (modifiers.iter())
        .map(|lasting| (lasting.rule(rules), lasting.counts))
        .filter(|(rule, _)| passes(&rule.source_tags, &iter::empty()) && passes(&rule.target_tags, &iter::empty()))
        .collect();
    let aggregated = aggregate(&world.non_finite, rule, base, &counted);
    // NET-14: an unknown bound stays as it was.
    let min = rule.min.as_ref().and_then(|bound| compute(bound, 0.0).or(before.min));
    let max = rule.max.as_ref().and_then(|bound| compute(bound, 0.0).or(before.max));
    // NET-14: so does the current value, within its bounds, if `pre_change` or a lasting modifier is unknown.
    let hooked = rule.pre_change.as_ref().map_or(Some(aggregated), |hook| compute(hook, aggregated));
    let known = hooked.filter(|_| !modifiers.iter().any(|lasting| lasting.is_unknown));
    let current = clamp(known.unwrap_or(before.current), min, max);
    Some(AttributeValue { base, current, min, max, modifiers, reported })
}

impl Step<'_> {
    /// Computes every current value afresh. Each reads only current values of lower rank (ATTR-2).
    fn bring_up_to_date(&mut self) {
        for &attribute in &self.rules.by_rank {
            for place in 0..self.world.actors.len() {
                let actor = &self.world.actors[place];
                if actor.is_simulated() {
                    self.world.actors[place].values[attribute] = up_to_date(self.rules, self.world, actor, attribute);
                }
            }
        }
    }

    /// ATTR-3: settling updates every current value, then runs `post_change` for each value that changed.
    pub(crate) fn settle(&mut self) {
        self.bring_up_to_date();
        if self.in_post_change {
            return;
        }
        while let Some((actor, attribute)) = self.first_unreported() {
            let Some(value) = self.world[actor].value_mut(attribute) else { return };
            let (old, new) = (value.reported, value.current);
            value.reported = new;
            let declared = &self.rules.attributes[attribute];
            self.trace(actor, Happening::PreChange { attribute: declared.name(), value: new });
            self.in_post_change = true;
            self.open(actor, Happening::PostChange { attribute: declared.name(), old, new }, |step| {
                step.run_hook(&declared.rule.post_change, FormulaScope { old, new, ..FormulaScope::of_owner(actor) });
            });
            self.in_post_change = false;
        }
    }

    fn first_unreported(&self) -> Option<(ActorNumber, usize)> {
        let differs =
            |value: &Option<AttributeValue>| value.as_ref().is_some_and(|value| value.current != value.reported);
        self.world.simulated().find_map(|actor| Some((actor.number, actor.values.iter().position(differs)?)))
    }

    /// ATTR-4: both base hooks run even when the value stays the same.
    pub(crate) fn write_base(&mut self, actor: ActorNumber, attribute: usize, asked: f32) {
        let Some(&AttributeValue { base: old, min, max, .. }) = self.world[actor].value(attribute) else { return };
        let declared = &self.rules.attributes[attribute];
        self.trace(actor, Happening::PreBaseChange { attribute: declared.name(), value: asked });
        let from = match &declared.rule.pre_base_change {
            Some(hook) => self.compute(hook, &FormulaScope { value: asked, ..FormulaScope::of_owner(actor) }),
            None => asked,
        };
        let new = clamp(from, min, max);
        if new != from {
            let bound = if new > from { Bound::Min } else { Bound::Max };
            self.trace(actor, Happening::Clamped { attribute: declared.name(), bound, from, to: new });
        }
        if let Some(value) = self.world[actor].value_mut(attribute) {
            value.base = new;
        }
        self.settle();
        self.open(actor, Happening::PostBaseChange { attribute: declared.name(), old, new }, |step| {
            step.run_hook(&declared.rule.post_base_change, FormulaScope { old, new, ..FormulaScope::of_owner(actor) });
        });
    }

    /// Executes a modifier (ATTR-5) and empties a `meta` attribute (ATTR-7).
    /// Returns the magnitude that the modifier executed with, if it executed.
    pub(crate) fn execute_modifier(
        &mut self,
        applied: &AppliedSpec,
        attribute: usize,
        operation: Operation,
        magnitude: f32,
        added_tags: &[Tag],
    ) -> Option<f32> {
        let actor = applied.target;
        let base = self.world[actor].value(attribute)?.base;
        let declared = &self.rules.attributes[attribute];
        let scope = |magnitude| FormulaScope { magnitude, added_tags, ..FormulaScope::of_effect(applied, 1) };
        let entry = Happening::PreExecute { attribute: declared.name(), operation, magnitude };
        let magnitude = self.open(actor, entry, |step| {
            // ATTR-9: `pre_execute_magnitude` replaces the magnitude, just before `pre_execute`.
            let replacement = declared.rule.pre_execute_magnitude.as_ref();
            let magnitude = replacement.map_or(magnitude, |hook| step.compute(hook, &scope(magnitude)));
            if declared.rule.pre_execute.as_ref().is_some_and(|hook| step.compute(hook, &scope(magnitude)) == 0.0) {
                step.trace(actor, Happening::Vetoed { attribute: declared.name() });
                return None;
            }
            step.write_base(actor, attribute, step.world.finite(operate(base, operation, magnitude)));
            Some(magnitude)
        })?;
        self.open(actor, Happening::PostExecute { attribute: declared.name(), magnitude }, |step| {
            step.run_hook(&declared.rule.post_execute, scope(magnitude));
            if declared.rule.meta && step.world[actor].value(attribute).is_some_and(|value| value.base != 0.0) {
                step.write_base(actor, attribute, 0.0);
            }
        });
        Some(magnitude)
    }

    /// ATTR-6: attachments are counted, and the first stores the declared bases without hooks.
    pub(crate) fn attach(&mut self, actor: ActorNumber, set: usize) {
        self.world[actor].attachments[set] += 1;
        if self.world[actor].attachments[set] > 1 {
            return;
        }
        for (attribute, declared) in self.rules.attributes_of(set) {
            self.world[actor].values[attribute] =
                Some(AttributeValue { base: self.world.finite(declared.rule.base), ..AttributeValue::default() });
        }
        self.bring_up_to_date();
        for (attribute, _) in self.rules.attributes_of(set) {
            if let Some(value) = self.world[actor].value_mut(attribute) {
                value.reported = value.current;
            }
        }
        self.trace(actor, Happening::Attached { set: self.rules.attribute_sets[set].name.clone() });
        self.settle();
    }

    /// ATTR-6: the set goes with the last attachment.
    pub(crate) fn detach(&mut self, actor: ActorNumber, set: usize) {
        let before = self.world[actor].attachments[set];
        self.world[actor].attachments[set] = before.saturating_sub(1);
        if before != 1 {
            return;
        }
        for (attribute, _) in self.rules.attributes_of(set) {
            self.world[actor].values[attribute] = None;
        }
        self.trace(actor, Happening::Detached { set: self.rules.attribute_sets[set].name.clone() });
        self.settle();
    }

    /// ATTR-8: `absorb` takes the amount from the lasting `add` modifiers, oldest first, and returns the remainder.
    pub(crate) fn absorb(&mut self, actor: ActorNumber, attribute: usize, amount: f32) -> f32 {
        let mut left = amount;
        let modifiers = self.world[actor].value(attribute).map(|value| value.modifiers.clone());
        for lasting in modifiers.unwrap_or_default() {
            if left > 0.0 && lasting.counts > 0.0 && lasting.rule(self.rules).operation == Operation::Add {
                let taken = min(lasting.counts, left);
                left -= taken;
                let spent = self.world[actor].effects[lasting.active_index].spent.get(&lasting.place).unwrap_or(&0.0);
                let spent = self.world.finite(spent + taken);
                let active = &mut self.world[actor].effects[lasting.active_index];
                active.spent.insert(lasting.place, spent);
                active.is_spent |= taken == lasting.counts;
                let effect = active.rule(self.rules).name.clone();
                let attribute = self.rules.attributes[attribute].name();
                self.trace(actor, Happening::Absorbed { attribute, effect, amount: taken });
            }
        }
        self.settle();
        left
    }
}

/// Returns the base that executing a modifier asks for (ATTR-5).
fn operate(base: f32, operation: Operation, magnitude: f32) -> f32 {
    match operation {
        Operation::Add | Operation::AddFinal => base + magnitude,
        Operation::Multiply | Operation::Compound => base * magnitude,
        Operation::Divide if is_tiny(magnitude) => base,
        Operation::Divide => base / magnitude,
        Operation::Override => magnitude,
    }
}
