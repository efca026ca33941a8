//! Executes instant and periodic effects, and their modifiers (FX-3, ATTR-5).

use super::formulas::{EvalSideEffects, FormulaScope};
use super::stacking::scaled;
use super::work::Output;
use super::{OccurrenceKind, Simulation};
use crate::event::{Signal, Subject, TraceKind};
use crate::id::*;
use crate::modifier::AddedModifier;
use crate::numbers;
use crate::state::Spec;
use gas_schema::Operation;

impl Simulation<'_> {
    /// FX-3, CUE-1: executes an effect. Hooks only queue applications (STEP-2), so one list of outputs is enough.
    pub(super) fn execute(&mut self, spec: &Spec, target: Actor, count: u16) {
        let def = self.rules.effect(spec.effect);
        let scope = FormulaScope::of_spec(spec, target, count);
        let (mut had_any, mut first_executed) =
            (!(def.modifiers.is_empty() && spec.added_modifiers().is_empty()), None);

        self.work.outputs.clear();
        let mut side_effects = EvalSideEffects::default();
        for modifier in &def.modifiers {
            let magnitude = self.reader().formula(&modifier.magnitude, &scope, &[], &mut side_effects);
            let magnitude = scaled(modifier.operation, magnitude, def.scale(count), &mut side_effects.non_finite);
            self.work.outputs.push(Output { attribute: modifier.attribute, operation: modifier.operation, magnitude });
        }
        for &AddedModifier { attribute, operation, magnitude } in spec.added_modifiers() {
            let magnitude = scaled(operation, magnitude, def.scale(count), &mut side_effects.non_finite);
            self.work.outputs.push(Output { attribute, operation, magnitude });
        }
        self.apply_side_effects(target, side_effects, Subject::Effect(spec.effect));
        for place in 0..self.work.outputs.len() {
            if def.modifiers.get(place).is_none_or(|modifier| self.reader().queries_pass(modifier, &scope)) {
                first_executed = first_executed.or(self.execute_modifier(self.work.outputs[place], &scope));
            }
        }

        for execution in &def.executions {
            self.work.outputs.clear();
            self.run_execution(
                execution.script,
                &FormulaScope { execution: Some(execution), more_source_tags: &execution.tags, ..scope },
                def.scale(count),
            );
            had_any |= !self.work.outputs.is_empty();
            let added_tags = std::mem::take(&mut self.work.added_tags);
            let scope = FormulaScope { more_source_tags: &added_tags, ..scope };
            for place in 0..self.work.outputs.len() {
                first_executed = first_executed.or(self.execute_modifier(self.work.outputs[place], &scope));
            }
        }

        if first_executed.is_some() || !had_any {
            for &tag in &def.cues {
                self.fire(target, OccurrenceKind::Cue(tag, Signal::of_spec(spec, first_executed.unwrap_or(0.0))));
            }
        }
    }

    /// ATTR-5, ATTR-7, ATTR-9: executes one modifier through its hooks, and gives its magnitude if it was executed.
    #[inline(always)]
    fn execute_modifier(
        &mut self,
        Output { attribute, operation, magnitude }: Output,
        scope: &FormulaScope,
    ) -> Option<f32> {
        let (actor, def, subject) = (scope.target, self.rules.attribute(attribute), Subject::Attribute(attribute));
        let data = self.actor(actor).attribute(attribute);
        let base = data.present.then_some(data.base)?;
        self.trace(actor, TraceKind::PreExecute(attribute, operation, magnitude));
        let magnitude = match &def.pre_execute_magnitude {
            Some(hook) => self.compute(hook, &FormulaScope { magnitude, ..*scope }, subject),
            None => magnitude,
        };
        if def
            .pre_execute
            .as_ref()
            .is_some_and(|hook| self.compute(hook, &FormulaScope { magnitude, ..*scope }, subject) == 0.0)
        {
            self.nested(|sim| sim.trace(actor, TraceKind::Vetoed(attribute)));
            return None;
        }
        let value = match operation {
            Operation::Add | Operation::AddFinal => base + magnitude,
            Operation::Multiply | Operation::Compound => base * magnitude,
            Operation::Divide if numbers::negligible(magnitude) => base,
            Operation::Divide => base / magnitude,
            Operation::Override => magnitude,
        };
        let value = self.finite(actor, value, subject);
        self.nested(|sim| sim.write_base(actor, attribute, value));
        self.trace(actor, TraceKind::PostExecute(attribute, magnitude));
        self.nested(|sim| {
            if !def.post_execute.ops.is_empty() {
                sim.run_hook(&def.post_execute, attribute, &FormulaScope { magnitude, ..*scope });
            }
            if def.meta && sim.actor(actor).attribute(attribute).base != 0.0 {
                sim.write_base(actor, attribute, 0.0);
            }
        });
        Some(magnitude)
    }
}
