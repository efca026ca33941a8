//! Executes an effect's modifiers and executions, and fires its `executed` cues (FX-3, CUE-1).

use super::scaled;
use crate::formulas::FormulaScope;
use crate::specs::AppliedSpec;
use crate::steps::Step;
use crate::tags::passes;
use crate::world::Handle;
use gas_schema::{AttributeName, CueKind, Operation, Tag};
use std::sync::Arc;

impl Step<'_> {
    /// TICK-1: an effect never executes while off.
    pub(crate) fn execute_if_on(&mut self, handle: Handle) {
        if let Some(active) = self.world.effect(handle).filter(|active| active.on) {
            self.execute(&Arc::clone(&active.applied), active.count);
        }
    }

    /// FX-3: all magnitudes are computed first, so no modifier sees the result of an earlier modifier.
    pub(super) fn execute(&mut self, applied: &AppliedSpec, count: u16) {
        let (rules, scope) = (self.rules, FormulaScope::of_effect(applied, count));
        let effect = &rules.effects[applied.spec.effect];
        let mut had_any = applied.spec.modifiers(rules).next().is_some();
        let mut first_executed = None;
        let mut execute =
            |step: &mut Self, name: &AttributeName, operation: Operation, magnitude: f32, added: &[Tag]| {
                let Some(attribute) = rules.attribute(name) else { return };
                if let Some(magnitude) = step.execute_modifier(applied, attribute, operation, magnitude, added) {
                    first_executed.get_or_insert(magnitude);
                }
            };

        let magnitudes: Vec<f32> = (applied.spec.modifiers(rules))
            .map(|modifier| {
                let magnitude = self.compute(&modifier.magnitude, &scope);
                scaled(&self.world.non_finite, effect, modifier.operation, magnitude, count)
            })
            .collect();
        for (modifier, magnitude) in applied.spec.modifiers(rules).zip(magnitudes) {
            if passes(&modifier.source_tags, &scope.source_tags())
                && passes(&modifier.target_tags, &self.world[applied.target].tags(rules))
            {
                execute(self, &modifier.attribute, modifier.operation, magnitude, &[]);
            }
        }
        for execution in &effect.executions {
            let scope = FormulaScope { execution: Some(execution), contextual: true, ..scope };
            // SPEC-7: the added tags reach every output of this run, those before the `add_tag` included.
            let (outputs, added_tags) = self.run_execution(effect, &execution.name, scope);
            for output in outputs {
                had_any = true;
                execute(self, output.attribute, output.operation, output.magnitude, &added_tags);
            }
        }

        // CUE-1: the cues fire unless the effect had modifiers or outputs and none was executed.
        if first_executed.is_some() || !had_any {
            self.fire_cues(applied, CueKind::Executed, first_executed.unwrap_or(0.0));
        }
    }
}
