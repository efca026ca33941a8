//! A shortcut for the commonest timer: a [plain tick](PlainTick), such as regeneration.
//!
//! It gives the state and the events of FX-3, but not the trace.

use super::Sim;
use super::agg::aggregate_current;
use crate::event::{Cause, EventKind, Listen};
use crate::id::Actor;
use crate::num;
use crate::rules::PlainTick;

impl Sim<'_> {
    /// Executes the effect at `place`. With `None` nothing has happened, and the long way must be taken.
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
        let base = num::clamp(num::finite(before.base + adds, &mut non_finite), before.min, before.max);
        modified.values.base = base;
        let new = num::clamp(aggregate_current(&mut modified, unchanged, def, &mut non_finite), before.min, before.max);
        if non_finite || !before.present {
            modified.values.base = before.base;
            return None;
        }
        (modified.values.current, modified.values.reported) = (new, new);
        if self.work.is_heard() && new != before.current {
            let cause = Some(Cause::of(&data.effects[place].spec));
            let changed = EventKind::AttributeChanged { attribute, old: before.current, new, cause };
            // As deep as under the `PreExecute` that it has no need to tell.
            self.opened(|sim| sim.emit(actor, changed));
        }
        self.changed(actor, &def.dependents);
        Some(())
    }
}
