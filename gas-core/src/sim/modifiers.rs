//! Updates an actor's list of lasting modifiers as its effects change (AGG-1).

use super::Simulation;
use super::formulas::{EvalSideEffects, FormulaScope};
use super::stacking::scaled;
use crate::event::Subject;
use crate::id::*;
use crate::rules::{EffectDef, ModifierDef};
use crate::state::LastingModifier;

impl Simulation<'_> {
    /// The magnitude of a modifier of the effect at `place`, after STACK-2.
    pub(super) fn lasting_magnitude(&mut self, actor: Actor, place: usize, def: &ModifierDef) -> f32 {
        let (effect, mut side_effects) = (&self.actor(actor).effects[place], EvalSideEffects::default());
        let magnitude = self.reader().formula(
            &def.magnitude,
            &FormulaScope::of_spec(&effect.spec, actor, effect.count),
            &[],
            &mut side_effects,
        );
        let count = self.rules.effect(effect.spec.effect).scale(effect.count);
        let magnitude = scaled(def.operation, magnitude, count, &mut side_effects.non_finite);
        self.apply_side_effects(actor, side_effects, Subject::Effect(effect.spec.effect));
        magnitude
    }

    /// Computes a magnitude that is not live. A live one is left for the settle, when what it reads is up to date.
    fn fixed_magnitude(&mut self, actor: Actor, place: usize, def: &ModifierDef) -> f32 {
        if def.live { 0.0 } else { self.lasting_magnitude(actor, place, def) }
    }

    /// Adds a modifier of the effect at `place`, which is the newest.
    #[inline(always)]
    pub(super) fn add_modifier(&mut self, actor: Actor, place: usize, mut lasting: LastingModifier, def: &ModifierDef) {
        lasting.magnitude = def.magnitude.constant().unwrap_or_else(|| self.fixed_magnitude(actor, place, def));
        self.reaggregate(
            actor,
            def.attribute,
            #[inline(always)]
            |modified| modified.push(lasting),
        );
    }

    #[inline(always)]
    pub(super) fn remove_modifiers(&mut self, actor: Actor, serial: Serial, def: &EffectDef) {
        for (index, modifier) in def.lasting_modifiers().iter().enumerate() {
            self.reaggregate(
                actor,
                modifier.attribute,
                #[inline(always)]
                |modified| modified.remove(serial, index as u16),
            );
        }
    }

    pub(super) fn switch_modifiers(&mut self, actor: Actor, serial: Serial, def: &EffectDef, on: bool) {
        for (index, modifier) in def.lasting_modifiers().iter().enumerate() {
            self.edit_modifier(actor, serial, index, modifier, |lasting| {
                (lasting.on, lasting.in_current) = (on, on && modifier.counts_for_current);
            });
        }
    }

    /// Recomputes the magnitudes of the effect at `place`, after its spec or its stack count has changed.
    pub(super) fn rescale_modifiers(&mut self, actor: Actor, place: usize, cause: Rescale) {
        let effect = &self.actor(actor).effects[place];
        let (serial, def) = (effect.serial, self.rules.effect(effect.spec.effect));
        for (index, modifier) in def.lasting_modifiers().iter().enumerate() {
            let magnitude = self.fixed_magnitude(actor, place, modifier);
            self.edit_modifier(actor, serial, index, modifier, |lasting| {
                if cause == Rescale::Restacked {
                    lasting.spent = 0.0;
                }
                if !(cause == Rescale::NewRules && modifier.live) {
                    lasting.magnitude = magnitude;
                }
            });
        }
    }

    fn edit_modifier(
        &mut self,
        actor: Actor,
        serial: Serial,
        index: usize,
        def: &ModifierDef,
        edit: impl FnOnce(&mut LastingModifier),
    ) {
        let data = self.actor_mut(actor);
        if let Some(at) = data.modifier_place(def.attribute, serial, index as u16) {
            edit(&mut data.modifiers[at]);
        }
        self.mark_stale(actor, def.attribute);
    }
}

/// Why an effect's magnitudes are computed again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rescale {
    /// A restack also clears what ATTR-8 has spent.
    Restacked,
    StacksLowered,
    NewRules,
}
