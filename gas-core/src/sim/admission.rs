//! Decides whether an application is refused, up to its `chance` (FX-1).

use super::formulas::EvalSideEffects;
use super::scope::FormulaScope;
use super::{AppliedBy, Simulation};
use crate::event::Subject;
use crate::id::*;
use crate::numbers::{self, Time};
use crate::rules::{EffectDef, Lifespan};
use crate::state::{EffectData, Spec};
use gas_schema::Refusal;

impl Simulation<'_> {
    /// FX-1: tests for the refusals `missing-input`, `immune` and `requirements`.
    #[inline(never)]
    fn check_requirements(
        &mut self,
        def: &EffectDef,
        spec: &Spec,
        target: Actor,
        applied_by: AppliedBy,
    ) -> Result<(), Refusal> {
        let (rules, data, subject) = (self.rules, self.actor(target), Subject::Effect(spec.effect));
        if def.required_callers.iter().any(|&caller| spec.carried().caller(caller).is_none()) {
            return Err(Refusal::MissingInput);
        }
        let gives_immunity = |effect: &EffectData| {
            let guard = rules.effect(effect.spec.effect);
            guard.gives_immunity
                && effect.on
                && (rules.tags.matches_query(&guard.immunity, &spec.labels(rules))
                    || rules.tags.matches_query(&guard.source_immunity, &spec.source_tags(rules, &[])))
        };
        if rules.has_immunity && applied_by != AppliedBy::Commit && data.effects.iter().any(gives_immunity) {
            return Err(Refusal::Immune);
        }
        if !rules.tags.allows(&def.require, data.held_tags())
            || rules.tags.matches_query(&def.remove_when, data.held_tags())
        {
            return Err(Refusal::Requirements);
        }
        if let Some(condition) = &def.condition
            && self.compute(condition, &FormulaScope::of_spec(spec, target, 1), subject) == 0.0
        {
            return Err(Refusal::Requirements);
        }
        Ok(())
    }

    /// FX-1: tests for the refusals up to `chance`, and gives the duration, or 0 for none.
    #[inline(always)]
    pub(super) fn admit(
        &mut self,
        def: &EffectDef,
        spec: &Spec,
        target: Actor,
        applied_by: AppliedBy,
    ) -> Result<Time, Refusal> {
        if def.is_gated || self.rules.has_immunity {
            self.check_requirements(def, spec, target, applied_by)?;
        }
        let (scope, subject) = (|| FormulaScope::of_spec(spec, target, 1), Subject::Effect(spec.effect));
        let mut duration = 0;
        if let Lifespan::Seconds(seconds) = &def.lifespan {
            duration = numbers::duration(self.compute(seconds, &scope(), subject)).ok_or(Refusal::NoDuration)?;
        }
        if let Some(chance) = &def.chance {
            let chance = self.compute(chance, &scope(), subject);
            if chance < 1.0 && !self.wins_draw(target, chance, subject) {
                return Err(Refusal::Chance);
            }
        }
        Ok(duration)
    }

    fn wins_draw(&mut self, target: Actor, chance: f32, subject: Subject) -> bool {
        if chance <= 0.0 {
            return false;
        }
        let mut side_effects = EvalSideEffects::default();
        let drawn = self.reader().draw(target, &mut side_effects);
        self.apply_side_effects(target, side_effects, subject);
        // NET-7: a view never wins a draw.
        !side_effects.skipped_draw && drawn < chance
    }
}
