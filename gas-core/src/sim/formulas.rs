//! [`StateReader`] computes whole formulas and queries. It only reads the state, so querying a world changes nothing.

use super::evaluator::Evaluator;
use super::scope::FormulaScope;
use crate::id::*;
use crate::rules::{CompiledRules, Expr, ModifierDef};
use crate::state::{NetRole, Spec, State};
use crate::tag::TagCount;
use crate::{numbers, random};
use gas_schema::Refusal;

#[derive(Clone, Copy)]
pub(crate) struct StateReader<'a> {
    pub rules: &'a CompiledRules,
    pub state: &'a State,
}

/// The random draws and the warning that evaluating a formula caused, for the caller to apply or discard.
#[derive(Clone, Copy, Default)]
pub(crate) struct EvalSideEffects {
    /// How many draws were made from the stream of [`FormulaScope::bare`].
    pub draws: u64,
    pub non_finite: bool,
    /// NET-14: whether a view read something that is withheld.
    pub unknown: bool,
    /// NET-7: whether a view took 0.5 in place of a draw.
    pub skipped_draw: bool,
}

impl EvalSideEffects {
    #[inline(always)]
    pub fn is_guess(self) -> bool {
        self.unknown | self.skipped_draw
    }

    pub fn known(self) -> Result<(), Refusal> {
        if self.unknown { Err(Refusal::NotKnown) } else { Ok(()) }
    }
}

impl<'a> StateReader<'a> {
    /// NUM-2: evaluates a whole formula, and makes its result finite.
    #[inline(always)]
    pub(super) fn formula(
        self,
        expr: &Expr,
        scope: &FormulaScope,
        locals: &[f32],
        side_effects: &mut EvalSideEffects,
    ) -> f32 {
        match expr.at_level(scope.level) {
            Some(value) => value,
            None => self.evaluate_apart(expr, scope, locals, side_effects),
        }
    }

    #[inline(never)]
    fn evaluate_apart(
        &self,
        expr: &Expr,
        scope: &FormulaScope,
        locals: &[f32],
        side_effects: &mut EvalSideEffects,
    ) -> f32 {
        self.evaluate(expr, scope, locals, side_effects)
    }

    #[inline(always)]
    pub(super) fn evaluate(
        self,
        expr: &Expr,
        scope: &FormulaScope,
        locals: &[f32],
        side_effects: &mut EvalSideEffects,
    ) -> f32 {
        let value = Evaluator { reader: self, scope, locals, side_effects }.operand(expr);
        numbers::finite(value, &mut side_effects.non_finite)
    }

    /// The exact tags of an actor; none if it is forgotten.
    #[inline]
    pub fn tags(self, actor: Actor) -> &'a [TagCount] {
        self.state.get(actor).map_or(&[], |data| &data.tags)
    }

    /// Whether a modifier's queries pass for the scope's spec.
    #[inline]
    pub(super) fn queries_pass(self, modifier: &ModifierDef, scope: &FormulaScope) -> bool {
        let passes = |spec: &Spec| {
            self.rules.tags.allows(&modifier.source_tags, &spec.source_tags(self.rules, scope.more_source_tags))
                && self.rules.tags.allows(&modifier.target_tags, self.tags(scope.target))
        };
        !modifier.is_conditional() || scope.spec.is_some_and(passes)
    }

    /// NUM-4: draws the next number of an actor's stream. A view makes no draw, and gives 0.5 (NET-7).
    pub(super) fn draw(self, actor: Actor, side_effects: &mut EvalSideEffects) -> f32 {
        if self.state.role == NetRole::View {
            side_effects.skipped_draw = true;
            return 0.5;
        }
        let number = self.state.get(actor).map_or(0, |data| data.draws).wrapping_add(side_effects.draws);
        side_effects.draws += 1;
        let (seed, stream) = self.state.stream(actor);
        random::draw(seed, stream, number)
    }
}
