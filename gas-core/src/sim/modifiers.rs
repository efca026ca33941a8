//! Updates an actor's list of lasting modifiers as its effects change, and as shields are spent (AGG-1, ATTR-8).

use super::formulas::EvalSideEffects;
use super::scope::FormulaScope;
use super::stacking::scaled;
use super::{Simulation, StateReader, StepChecks};
use crate::event::{Subject, TraceKind};
use crate::id::*;
use crate::numbers;
use crate::rules::{EffectDef, ModifierDef};
use crate::state::{EffectData, LastingModifier, Spec};
use gas_schema::Operation;

impl StateReader<'_> {
    /// The magnitude of one of a running effect's own modifiers, after STACK-2.
    pub fn magnitude(
        self,
        actor: Actor,
        effect: &EffectData,
        def: &ModifierDef,
        side_effects: &mut EvalSideEffects,
    ) -> f32 {
        self.stacked_magnitude(actor, &effect.spec, effect.count, def, side_effects)
    }

    #[inline]
    fn stacked_magnitude(
        self,
        actor: Actor,
        spec: &Spec,
        count: u16,
        def: &ModifierDef,
        side_effects: &mut EvalSideEffects,
    ) -> f32 {
        let magnitude = self.formula(&def.magnitude, &FormulaScope::of_spec(spec, actor, count), &[], side_effects);
        let count = self.rules.effect(spec.effect).scale(count);
        scaled(def.operation, magnitude, count, &mut side_effects.non_finite)
    }
}

impl Simulation<'_> {
    /// Computes a magnitude that is not live. A live one is left for the settle, when what it reads is up to date.
    #[inline(never)]
    fn fixed_magnitude(&mut self, actor: Actor, spec: &Spec, count: u16, def: &ModifierDef) -> f32 {
        if def.live {
            return 0.0;
        }
        let mut side_effects = EvalSideEffects::default();
        let magnitude = self.reader().stacked_magnitude(actor, spec, count, def, &mut side_effects);
        self.apply_side_effects(actor, side_effects, Subject::Effect(spec.effect));
        magnitude
    }

    /// SPEC-8: takes out the lasting modifiers that the host added to an effect's spec, and returns them in order.
    pub(super) fn remove_added_modifiers(&mut self, actor: Actor, serial: Serial) -> Vec<LastingModifier> {
        let (rules, data) = (self.rules, self.actor_mut(actor));
        let is_added = |modifier: &mut LastingModifier| modifier.serial == serial && rules.modifier(modifier).is_none();
        let removed: Vec<_> = data.modifiers.extract_if(.., is_added).collect();
        data.index_modifiers();
        removed.iter().for_each(|modifier| self.mark_stale(actor, modifier.attribute));
        removed
    }

    /// SPEC-8: brings the added modifiers of the effect at `place` in line with its spec, count and on/off state.
    #[inline(always)]
    pub(super) fn follow_added_modifiers(&mut self, actor: Actor, place: usize) {
        if !self.actor(actor).effects[place].spec.added_modifiers().is_empty() {
            self.replace_added_modifiers(actor, place);
        }
    }

    pub(super) fn replace_added_modifiers(&mut self, actor: Actor, place: usize) {
        let EffectData { serial, spec, count, on, .. } = self.actor(actor).effects[place].clone();
        let (old, mut side_effects) = (self.remove_added_modifiers(actor, serial), EvalSideEffects::default());
        let count = self.rules.effect(spec.effect).scale(count);
        for (index, added) in spec.lasting_added(self.rules) {
            let magnitude = scaled(added.operation, added.magnitude, count, &mut side_effects.non_finite);
            let spent = old.iter().find(|old| old.place == index).map_or(0.0, |old| old.spent);
            let lasting = LastingModifier { magnitude, spent, ..added.lasting(serial, spec.effect, index, on) };
            self.actor_mut(actor).modifiers.push(lasting);
            self.mark_stale(actor, added.attribute);
        }
        self.actor_mut(actor).index_modifiers();
        self.apply_side_effects(actor, side_effects, Subject::Effect(spec.effect));
    }

    /// Adds the own modifiers of an effect that is the newest, and has one stack.
    #[inline(always)]
    pub(super) fn add_modifiers(&mut self, handle: EffectHandle, def: &EffectDef, spec: &Spec, on: bool) {
        for (index, modifier) in def.lasting_modifiers().iter().enumerate() {
            let known = modifier.magnitude.at_level(spec.level);
            let magnitude = known.unwrap_or_else(|| self.fixed_magnitude(handle.actor, spec, 1, modifier));
            let lasting =
                LastingModifier { magnitude, ..modifier.lasting(handle.serial, spec.effect, index as u16, on) };
            self.edit_modifiers(
                handle.actor,
                modifier.attribute,
                #[inline(always)]
                |data| data.push_modifier(lasting),
            );
        }
    }

    #[inline(always)]
    pub(super) fn remove_modifiers(&mut self, actor: Actor, serial: Serial, def: &EffectDef) {
        for (index, &ModifierDef { attribute, .. }) in def.lasting_modifiers().iter().enumerate() {
            self.edit_modifiers(
                actor,
                attribute,
                #[inline(always)]
                |data| data.remove_modifier(attribute, serial, index as u16),
            );
        }
    }

    pub(super) fn switch_modifiers(&mut self, actor: Actor, serial: Serial, def: &EffectDef, on: bool) {
        for (index, modifier) in def.lasting_modifiers().iter().enumerate() {
            self.edit_in_place(actor, serial, index, modifier, |lasting| {
                (lasting.on, lasting.in_current) = (on, on && modifier.counts_for_current);
            });
        }
    }

    /// Recomputes the magnitudes of the effect at `place`, after its spec or its stack count has changed.
    pub(super) fn rescale_modifiers(&mut self, actor: Actor, place: usize, cause: Rescale) {
        let effect = &self.actor(actor).effects[place];
        let (serial, count, spec) = (effect.serial, effect.count, effect.spec.clone());
        let def = self.rules.effect(spec.effect);
        for (index, modifier) in def.lasting_modifiers().iter().enumerate() {
            let magnitude = self.fixed_magnitude(actor, &spec, count, modifier);
            self.edit_in_place(actor, serial, index, modifier, |lasting| {
                if cause == Rescale::Restacked {
                    lasting.spent = 0.0;
                }
                if !(cause == Rescale::NewRules && modifier.live) {
                    lasting.magnitude = magnitude;
                }
            });
        }
        self.follow_added_modifiers(actor, place);
    }

    fn edit_in_place(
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

    /// ATTR-8: takes `amount` out of an attribute's lasting `add` modifiers, and gives what is left of it.
    #[inline(never)]
    pub(super) fn absorb(&mut self, actor: Actor, attribute: AttributeId, mut amount: f32) -> f32 {
        if !self.actor(actor).attribute(attribute).present {
            return amount;
        }
        for index in self.actor(actor).modifier_range(attribute) {
            let mut modifier = self.actor(actor).modifiers[index];
            if !(amount > 0.0 && modifier.on && modifier.operation == Operation::Add && modifier.remaining() > 0.0) {
                continue;
            }
            let taken = numbers::min(modifier.remaining(), amount);
            if taken == modifier.remaining()
                && let Some(place) = self.actor(actor).effect_place(modifier.serial)
            {
                self.actor_mut(actor).effects[place].spent = true;
                self.flag(actor, StepChecks::SPENT);
            }
            amount -= taken;
            modifier.spent = self.finite(actor, modifier.spent + taken, Subject::Attribute(attribute));
            self.actor_mut(actor).modifiers[index] = modifier;
            self.trace(actor, TraceKind::Absorbed(attribute, modifier.effect, taken));
            self.mark_stale(actor, attribute);
        }
        self.settle();
        amount
    }
}

/// Why an effect's magnitudes are computed again.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rescale {
    /// A restack also clears what ATTR-8 has spent.
    Restacked,
    StacksLowered,
    LevelChanged,
    NewRules,
}
