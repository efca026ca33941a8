//! A fast path for the commonest timer: a [plain tick](PlainTick), such as regeneration.
//!
//! It gives the state and the events of FX-3, but not the trace.

use super::Simulation;
use super::aggregation::aggregate_current;
use crate::event::{Cause, EventKind, Listen};
use crate::id::Actor;
use crate::numbers;
use crate::rules::PlainTick;

impl Simulation<'_> {
    /// Executes the effect at `place`. `None` means that nothing changed, and the general path must be taken.
    #[inline(always)]
    pub(super) fn tick_plain(&mut self, actor: Actor, place: usize) -> Option<()> {
        let (rules, data) = (self.rules, &mut self.state.actors[actor.slot()]);
        let effect = &data.effects[place];
        let PlainTick { attribute, adds } = rules.effect(effect.spec.effect).plain_tick?;
        if effect.count != 1 || self.work.listen == Listen::Trace {
            return None;
        }
        let (def, mut modified, mut non_finite) = (rules.attribute(attribute), data.modified(attribute), false);
        let (before, unchanged) = (*modified.values, modified.end());
        let base = numbers::clamp(numbers::finite(before.base + adds, &mut non_finite), before.min, before.max);
        modified.values.base = base;
        let new =
            numbers::clamp(aggregate_current(&mut modified, unchanged, def, &mut non_finite), before.min, before.max);
        if non_finite || !before.present {
            modified.values.base = before.base;
            return None;
        }
        (modified.values.current, modified.values.reported) = (new, new);
        if self.work.has_listener() && new != before.current {
            let cause = Some(Cause::of(&data.effects[place].spec));
            let changed = EventKind::AttributeChanged { attribute, old: before.current, new, cause };
            // TRACE-1: the general path reports this change inside `PreExecute`, so the event is one level deeper.
            self.nested(|sim| sim.emit(actor, changed));
        }
        self.mark_dependents(actor, &def.dependents);
        Some(())
    }
}
