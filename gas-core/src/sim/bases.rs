//! Writes bases through their hooks and bounds (ATTR-4).

use super::Simulation;
use super::aggregation::{Reaggregated, reaggregate};
use super::scope::FormulaScope;
use crate::event::{Subject, TraceKind};
use crate::id::*;
use crate::numbers;
use crate::rules::{AttributeDef, Expr};
use crate::state::AttributeData;
use gas_schema::Bound;
use std::cmp::Reverse;

impl Simulation<'_> {
    /// ATTR-4: writes a base through its hooks and bounds, unless the actor lacks the attribute (ATTR-6).
    pub fn write_base(&mut self, actor: Actor, attribute: AttributeId, asked: f32) {
        if self.actor(actor).attribute(attribute).present {
            self.touch(actor);
            self.write_present_base(actor, attribute, self.rules.attribute(attribute), asked);
        }
    }

    /// As [`Self::write_base`], on a touched actor that has the attribute.
    #[inline(always)]
    pub(super) fn write_present_base(&mut self, actor: Actor, attribute: AttributeId, def: &AttributeDef, asked: f32) {
        self.trace(actor, TraceKind::PreBaseChange(attribute, asked));
        let wanted = def.pre_base_change.as_ref().map_or(asked, |hook| self.filter_base(hook, actor, attribute, asked));
        let (old, new) = self.store_base(actor, attribute, def, wanted);
        self.trace(actor, TraceKind::PostBaseChange(attribute, old, new));
        if !def.post_base_change.ops.is_empty() {
            self.run_change_hook(&def.post_base_change, actor, attribute, (old, new));
        }
    }

    #[inline(never)]
    fn filter_base(&mut self, hook: &Expr, actor: Actor, attribute: AttributeId, asked: f32) -> f32 {
        let scope = FormulaScope { new: asked, ..FormulaScope::of_owner(actor) };
        if self.work.skips_hooks { asked } else { self.compute(hook, &scope, Subject::Attribute(attribute)) }
    }

    /// ATTR-4: clamps a base, stores it and settles. It gives the old base and the new one.
    #[inline(never)]
    fn store_base(&mut self, actor: Actor, attribute: AttributeId, def: &AttributeDef, wanted: f32) -> (f32, f32) {
        let (now, data) = (self.state.now, &mut self.state.actors[actor.slot()]);
        let values = &mut data.attributes[attribute.index()];
        let (old, new) = (values.base, numbers::clamp(wanted, values.min, values.max));
        if new != wanted {
            let bound = if new > wanted { Bound::Min } else { Bound::Max };
            self.work.trace(actor, TraceKind::Clamped(attribute, bound, wanted, new), now);
        }
        if new == old {
            return (old, new);
        }
        values.base = new;
        let outcome = reaggregate(attribute, values, &data.modifiers, def);
        if outcome == Reaggregated::Changed && def.change_needs_only_report && self.work.is_settled() {
            // A settle would have nothing to do but report this change.
            self.work.report(actor, attribute, values, self.cause, now);
        } else {
            self.settle_base(actor, attribute, def, outcome);
        }
        (old, new)
    }

    #[inline(never)]
    fn settle_base(&mut self, actor: Actor, attribute: AttributeId, def: &AttributeDef, outcome: Reaggregated) {
        self.leave_for_settle(actor, attribute, def, outcome);
        self.mark_dependents(actor, &def.dependents);
        self.settle();
    }

    /// STEP-1.3: rewrites the lowest-ranked base that is outside its bounds, and says whether there was one.
    pub(super) fn rewrite_base_out_of_bounds(&mut self) -> bool {
        while let Some(Reverse((_, actor, attribute))) = self.work.out_of_bounds.pop() {
            let AttributeData { base, min, max, .. } = *self.actor(actor).attribute(attribute);
            if numbers::clamp(base, min, max) != base {
                self.write_base(actor, attribute, base);
                return true;
            }
        }
        false
    }
}
