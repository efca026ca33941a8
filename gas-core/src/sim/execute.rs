//! FX-3 and ATTR-5: executing effects and their modifiers.

use super::eval::{Frame, Noise};
use super::stack::scaled;
use super::work::Output;
use super::{Shot, Sim};
use crate::event::{Point, Subject};
use crate::id::*;
use crate::num;
use crate::state::Spec;
use gas_schema::Operation;

impl Sim<'_> {
    /// FX-3 and CUE-1. Hooks only queue applications (STEP-2), so executions never nest and share one list of outputs.
    pub(super) fn execute(&mut self, spec: &Spec, target: Actor, count: u16) {
        let def = self.rules.effect(spec.effect);
        let frame = Frame::of_spec(spec, target, count);
        let (mut had_any, mut first_executed) = (!def.modifiers.is_empty(), None);

        self.work.outputs.clear();
        let mut noise = Noise::default();
        for modifier in &def.modifiers {
            let magnitude = self.reader().formula(&modifier.magnitude, &frame, &[], &mut noise);
            let magnitude = scaled(modifier.operation, magnitude, def.scale(count), &mut noise.non_finite);
            self.work.outputs.push(Output { attribute: modifier.attribute, operation: modifier.operation, magnitude });
        }
        self.absorb_noise(target, noise, Subject::Effect(spec.effect));
        for (place, modifier) in def.modifiers.iter().enumerate() {
            if self.reader().queries_pass(modifier, &frame) {
                first_executed = first_executed.or(self.execute_modifier(self.work.outputs[place], &frame));
            }
        }

        for execution in &def.executions {
            self.work.outputs.clear();
            self.run_execution(execution.script, &Frame { execution: Some(execution), ..frame }, def.scale(count));
            had_any |= !self.work.outputs.is_empty();
            for place in 0..self.work.outputs.len() {
                first_executed = first_executed.or(self.execute_modifier(self.work.outputs[place], &frame));
            }
        }

        if first_executed.is_some() || !had_any {
            for &tag in &def.cues {
                self.fire(target, Shot::Cue(tag, first_executed.unwrap_or(0.0), spec.carried().context));
            }
        }
    }

    /// ATTR-5 and ATTR-7. Gives the magnitude if it was executed.
    #[inline(always)]
    fn execute_modifier(&mut self, Output { attribute, operation, magnitude }: Output, frame: &Frame) -> Option<f32> {
        let (actor, def, subject) = (frame.target, self.rules.attribute(attribute), Subject::Attribute(attribute));
        let data = self.actor(actor).attribute(attribute);
        let base = data.present.then_some(data.base)?;
        self.trace(actor, Point::PreExecute(attribute, operation, magnitude));
        if def
            .pre_execute
            .as_ref()
            .is_some_and(|hook| self.compute(hook, &Frame { magnitude, ..*frame }, subject) == 0.0)
        {
            self.opened(|sim| sim.trace(actor, Point::Vetoed(attribute)));
            return None;
        }
        let value = match operation {
            Operation::Add | Operation::AddFinal => base + magnitude,
            Operation::Multiply | Operation::Compound => base * magnitude,
            Operation::Divide if num::negligible(magnitude) => base,
            Operation::Divide => base / magnitude,
            Operation::Override => magnitude,
        };
        let value = self.finite(actor, value, subject);
        self.opened(|sim| sim.write_base(actor, attribute, value));
        self.trace(actor, Point::PostExecute(attribute, magnitude));
        self.opened(|sim| {
            if !def.post_execute.ops.is_empty() {
                sim.run_hook(&def.post_execute, attribute, &Frame { magnitude, ..*frame });
            }
            if def.meta && sim.actor(actor).attribute(attribute).base != 0.0 {
                sim.write_base(actor, attribute, 0.0);
            }
        });
        Some(magnitude)
    }
}
