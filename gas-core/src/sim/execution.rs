//! Executes instant and periodic effects, and their modifiers (FX-3, ATTR-5).

use super::formulas::EvalSideEffects;
use super::scope::FormulaScope;
use super::stacking::scaled;
use super::work::Output;
use super::{OccurrenceKind, Simulation};
use crate::event::{Signal, Subject, TraceKind};
use crate::id::*;
use crate::modifier::AddedModifier;
use crate::numbers;
use crate::rules::{EffectDef, ExecutionDef};
use crate::state::Spec;
use gas_schema::Operation;

/// CUE-1: what decides whether an execution fires its cues, and with what magnitude.
#[derive(Default)]
struct Executed {
    /// Whether it had a modifier or an output.
    had_any: bool,
    /// The magnitude of the first one that was executed.
    first: Option<f32>,
}

impl Simulation<'_> {
    /// FX-3, CUE-1: executes an effect on a touched actor.
    /// Hooks only queue applications (STEP-2), so one list of outputs is enough.
    pub(super) fn execute(&mut self, def: &EffectDef, spec: &Spec, target: Actor, count: u16) {
        let mut executed = Executed::default();
        if !(def.modifiers.is_empty() && spec.added_modifiers().is_empty()) {
            let mut scope = FormulaScope::of_spec(spec, target, count);
            self.compute_modifiers(def, spec, &scope, def.scale(count));
            executed.had_any = true;
            for place in 0..self.work.outputs.len() {
                if def.modifiers.get(place).is_none_or(|modifier| self.reader().queries_pass(modifier, &scope)) {
                    executed.first = executed.first.or(self.execute_modifier(self.work.outputs[place], &mut scope));
                }
            }
        }
        for execution in &def.executions {
            let scope = FormulaScope::of_spec(spec, target, count);
            self.execute_script(execution, scope, def.scale(count), &mut executed);
        }
        if !def.cues.is_empty() && (executed.first.is_some() || !executed.had_any) {
            self.fire_cues(target, &def.cues, spec, executed.first.unwrap_or(0.0));
        }
    }

    /// FX-3: lists the magnitudes of all the modifiers, before any is executed.
    #[inline(always)]
    fn compute_modifiers(&mut self, def: &EffectDef, spec: &Spec, scope: &FormulaScope, scale: u16) {
        self.work.outputs.clear();
        let mut side_effects = EvalSideEffects::default();
        for modifier in &def.modifiers {
            let magnitude = self.reader().formula(&modifier.magnitude, scope, &[], &mut side_effects);
            let magnitude = scaled(modifier.operation, magnitude, scale, &mut side_effects.non_finite);
            self.work.outputs.push(Output { attribute: modifier.attribute, operation: modifier.operation, magnitude });
        }
        for &AddedModifier { attribute, operation, magnitude } in spec.added_modifiers() {
            let magnitude = scaled(operation, magnitude, scale, &mut side_effects.non_finite);
            self.work.outputs.push(Output { attribute, operation, magnitude });
        }
        self.apply_side_effects(scope.target, side_effects, Subject::Effect(spec.effect));
    }

    /// Runs an execution's script, and executes its outputs with the tags that it added (SPEC-7).
    #[inline(never)]
    fn execute_script(&mut self, execution: &ExecutionDef, scope: FormulaScope, scale: u16, executed: &mut Executed) {
        self.work.outputs.clear();
        let mut scope = FormulaScope { execution: Some(execution), more_source_tags: &execution.tags, ..scope };
        self.run_execution(execution.script, &scope, scale);
        executed.had_any |= !self.work.outputs.is_empty();
        let added_tags = std::mem::take(&mut self.work.added_tags);
        (scope.execution, scope.more_source_tags) = (None, &added_tags);
        for place in 0..self.work.outputs.len() {
            executed.first = executed.first.or(self.execute_modifier(self.work.outputs[place], &mut scope));
        }
    }

    #[inline(never)]
    pub(super) fn fire_cues(&mut self, actor: Actor, cues: &[TagId], spec: &Spec, value: f32) {
        cues.iter().for_each(|&tag| self.fire(actor, OccurrenceKind::Cue(tag, Signal::of_spec(spec, value))));
    }

    /// ATTR-5, ATTR-7, ATTR-9: executes one modifier through its hooks, and gives its magnitude if it was executed.
    #[inline(always)]
    fn execute_modifier(
        &mut self,
        Output { attribute, operation, magnitude }: Output,
        scope: &mut FormulaScope,
    ) -> Option<f32> {
        let (actor, def, subject) = (scope.target, self.rules.attribute(attribute), Subject::Attribute(attribute));
        let data = self.actor(actor).attribute(attribute);
        let base = data.present.then_some(data.base)?;
        self.trace(actor, TraceKind::PreExecute(attribute, operation, magnitude));
        scope.magnitude = magnitude;
        if let Some(hook) = &def.pre_execute_magnitude {
            scope.magnitude = self.compute(hook, scope, subject);
        }
        let magnitude = scope.magnitude;
        if def.pre_execute.as_ref().is_some_and(|hook| self.compute(hook, scope, subject) == 0.0) {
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
        self.nested(
            #[inline(always)]
            |sim| sim.write_present_base(actor, attribute, def, value),
        );
        self.trace(actor, TraceKind::PostExecute(attribute, magnitude));
        self.nested(
            #[inline(always)]
            |sim| {
                if !def.post_execute.ops.is_empty() {
                    sim.run_hook(&def.post_execute, attribute, scope);
                }
                if def.meta && sim.actor(actor).attribute(attribute).base != 0.0 {
                    sim.write_present_base(actor, attribute, def, 0.0);
                }
            },
        );
        Some(magnitude)
    }
}
