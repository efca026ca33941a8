//! Runs the host's changes to a running effect or a grant (FX-12, ABIL-17).

use super::{Refusable, Step};
use crate::kits::LabelledGrant;
use crate::specs::AppliedSpec;
use crate::time;
use crate::world::Handle;
use gas_schema::{Change, Happening, Name, Refusal};
use std::sync::Arc;

impl Step<'_> {
    /// Changes the effect or grant that a label names.
    pub(super) fn change_labelled(&mut self, label: &Name, change: Change, value: f32) -> Refusable {
        let handle = if change == Change::GrantLevel {
            // ABIL-17: the label of an ability set names no grant.
            let Some(&(actor, LabelledGrant::Grant(grant))) = self.world.labels.given.get(label) else {
                return Err(Refusal::NotGranted);
            };
            self.present(actor)?;
            self.world.grant(grant).ok_or(Refusal::NotGranted)?.handle
        } else {
            self.labelled_effect(label)?
        };
        self.change(handle, change, value)
    }

    /// Changes the effect or grant at a place in the actor's list.
    pub(super) fn change_at(&mut self, actor: &Name, place: usize, change: Change, value: f32) -> Refusable {
        let handle =
            if change == Change::GrantLevel { self.grant_at(actor, place)? } else { self.effect_at(actor, place)? };
        self.change(handle, change, value)
    }

    fn change(&mut self, handle: Handle, change: Change, value: f32) -> Refusable {
        let value = self.world.finite(value);
        match change {
            Change::Shift => self.shift_effect(handle, time::rounded(value)),
            Change::EffectLevel => self.set_effect_level(handle, value),
            Change::GrantLevel => self.set_grant_level(handle, value),
            _ => return Err(Refusal::UnknownId),
        }
        Ok(())
    }

    /// FX-12: the effect gets a copy of its spec at the new level, because others may share the spec.
    fn set_effect_level(&mut self, handle: Handle, level: f32) {
        let Some(active) = self.world.effect_mut(handle) else { return };
        let applied: &mut AppliedSpec = Arc::make_mut(&mut active.applied);
        Arc::make_mut(&mut applied.spec).level = level;
        let effect = active.rule(self.rules).name.clone();
        self.trace(handle.actor, Happening::EffectLevel { effect, level });
        self.pass_level_to_grants(handle);
        self.settle();
    }
}
