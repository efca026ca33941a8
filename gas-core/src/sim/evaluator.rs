//! Evaluates the terms of a formula.
//!
//! The terms are matched in three tiers, from the most frequent to the rare. One match over all of them would make a
//! cheap term save the registers that a costly one needs.

use super::aggregation::{Contribution, aggregate};
use super::formulas::{EvalSideEffects, StateReader};
use super::scope::FormulaScope;
use crate::id::*;
use crate::numbers::{self, truth};
use crate::rules::{Expr, ModifierDef, SelectorId, arithmetic};
use crate::state::{ActorData, AttributeData, AttributeValues, EffectData, LastingModifier, Spec};
use crate::tag::{TagCount, TagQuery};
use gas_schema::{Function, Given, Operator, Side};
use smallvec::SmallVec;

pub(super) struct Evaluator<'a> {
    pub reader: StateReader<'a>,
    pub scope: &'a FormulaScope<'a>,
    pub locals: &'a [f32],
    pub side_effects: &'a mut EvalSideEffects,
}

impl<'a> Evaluator<'a> {
    #[inline(always)]
    fn actor(&mut self, side: Side) -> Option<&'a ActorData> {
        let found = self.reader.state.get(self.scope.side(side));
        if found.is_none() {
            self.side_effects.unknown |= self.reader.state.is_limited;
        }
        found
    }

    #[inline(always)]
    fn attribute(&mut self, side: Side, attribute: AttributeId) -> Option<&'a AttributeData> {
        let values = self.actor(side)?.attribute(attribute);
        self.side_effects.unknown |= values.withheld;
        Some(values)
    }

    /// Evaluates any term. Those of plain arithmetic are matched here, inline.
    #[inline(always)]
    pub fn operand(&mut self, expr: &Expr) -> f32 {
        match *expr {
            Expr::Number(number) => number,
            Expr::Local(slot) => self.locals[slot],
            Expr::TimesLevel(factor) => factor * self.scope.level,
            Expr::Current(side, attribute) => self.current(side, attribute),
            Expr::Binary(operator, ref operands) => self.binary(operator, operands),
            _ => self.execution_term(expr),
        }
    }

    /// Matches the terms that are frequent in executions and hooks.
    #[inline(never)]
    fn execution_term(&mut self, expr: &Expr) -> f32 {
        match *expr {
            Expr::Contextual(side, attribute) if !self.reader.rules.attribute(attribute).depends_on_context => {
                self.current(side, attribute)
            }
            Expr::Snapshot(side, attribute) => self.snapshot(side, attribute),
            Expr::ContextualSnapshot(side, attribute) => self.contextual_snapshot(side, attribute),
            Expr::Call(function, ref arguments) => self.call(function, arguments),
            Expr::Has(side, ref query) => self.has(side, query),
            Expr::SpecHas(ref query) => self.spec_has(query),
            Expr::Same(a, b) => truth(self.scope.side(a) == self.scope.side(b)),
            _ => self.rare_term(expr),
        }
    }

    #[inline(never)]
    fn rare_term(&mut self, expr: &Expr) -> f32 {
        let (StateReader { rules, state }, scope) = (self.reader, self.scope);
        match *expr {
            Expr::Given(given) => self.given(given),
            Expr::Draw => self.reader.draw(scope.bare, self.side_effects),
            Expr::Base(side, attribute) => self.attribute(side, attribute).map_or(0.0, |values| values.base),
            Expr::SnapshotBase(side, attribute) => {
                self.captured(side, attribute).map_or(0.0, |(values, _)| values.base)
            }
            Expr::Contextual(side, attribute) => {
                let data = self.attribute(side, attribute).and(self.actor(side));
                self.contextual(side, attribute, data.and_then(|data| data.values(attribute, state.role)))
            }
            Expr::Negate(ref inner) => -self.operand(inner),
            Expr::Not(ref inner) => truth(self.operand(inner) == 0.0),
            Expr::Caller(caller, ref default) => {
                scope.carried.caller(caller).unwrap_or_else(|| default.as_ref().map_or(0.0, |it| self.operand(it)))
            }
            Expr::Curve(curve, ref x) => rules.curves[curve].at(self.operand(x)),
            Expr::Native(ref native) => self.reader.native_formula(native, scope, self.side_effects),
            Expr::Count(side, tag) => self.actor(side).map_or(0, |data| data.tag_count(rules, tag)) as f32,
            Expr::Stacks(side, selector) => {
                self.selected(side, selector).map(|effect| u64::from(effect.count)).sum::<u64>() as f32
            }
            Expr::Remaining(side, selector) => match self.selected(side, selector).next() {
                Some(oldest) => oldest.left(state.now).map_or(-1.0, numbers::seconds),
                None => 0.0,
            },
            Expr::Number(_)
            | Expr::Local(_)
            | Expr::TimesLevel(_)
            | Expr::Current(..)
            | Expr::Binary(..)
            | Expr::Snapshot(..)
            | Expr::ContextualSnapshot(..)
            | Expr::Call(..)
            | Expr::Has(..)
            | Expr::SpecHas(_)
            | Expr::Same(..) => self.operand(expr),
        }
    }

    #[inline(never)]
    fn current(&mut self, side: Side, attribute: AttributeId) -> f32 {
        self.attribute(side, attribute).map_or(0.0, |values| values.current)
    }

    #[inline(never)]
    fn binary(&mut self, operator: Operator, [left, right]: &[Expr; 2]) -> f32 {
        arithmetic::operate(operator, self.operand(left), || self.operand(right))
    }

    #[inline(never)]
    fn call(&mut self, function: Function, arguments: &[Expr]) -> f32 {
        arithmetic::call(function, self.operand(&arguments[0]), |place| self.operand(&arguments[place]))
    }

    #[inline(never)]
    fn has(&mut self, side: Side, query: &TagQuery) -> f32 {
        let StateReader { rules, state } = self.reader;
        let held: Option<&[TagCount]> = self.actor(side).map(ActorData::held_tags);
        truth((held.is_some() || !state.is_limited) && rules.tags.passes(query, held.unwrap_or_default()))
    }

    #[inline(never)]
    fn spec_has(&self, query: &TagQuery) -> f32 {
        let rules = self.reader.rules;
        let has = |spec: &Spec| rules.tags.passes(query, &spec.source_tags(rules, self.scope.more_source_tags));
        truth(self.scope.spec.is_some_and(has))
    }

    #[inline(always)]
    fn captured(&self, side: Side, attribute: AttributeId) -> Option<(AttributeValues, &'a [LastingModifier])> {
        self.scope.spec?.snapshot(side, attribute)
    }

    #[inline(never)]
    fn snapshot(&self, side: Side, attribute: AttributeId) -> f32 {
        self.captured(side, attribute).map_or(0.0, |(values, _)| values.current)
    }

    #[inline(never)]
    fn contextual_snapshot(&mut self, side: Side, attribute: AttributeId) -> f32 {
        if self.reader.rules.attribute(attribute).depends_on_context {
            self.contextual(side, attribute, self.captured(side, attribute))
        } else {
            self.snapshot(side, attribute)
        }
    }

    fn given(&self, given: Given) -> f32 {
        match given {
            Given::Level => self.scope.level,
            Given::Stacks => self.scope.stacks,
            Given::Magnitude => self.scope.magnitude,
            Given::Elapsed => numbers::seconds(numbers::elapsed(self.scope.started, self.reader.state.now)),
            Given::Old => self.scope.old,
            Given::Value | Given::New => self.scope.new,
        }
    }

    fn selected(&mut self, side: Side, selector: SelectorId) -> impl Iterator<Item = &'a EffectData> + use<'a> {
        let rules = self.reader.rules;
        let effects = self.actor(side).map_or(&[][..], |data| &data.effects);
        effects.iter().filter(move |effect| effect.spec.is_selected_by(rules, &rules.selectors[selector.0]))
    }

    fn scoped(&self, side: Side, attribute: AttributeId) -> impl Iterator<Item = &'a ModifierDef> + use<'a> {
        let all = self.scope.execution.map_or(&[][..], |execution| &execution.scoped);
        all.iter().filter(move |(of, def)| *of == side && def.attribute == attribute).map(|(_, def)| def)
    }

    /// SPEC-4: aggregates an attribute afresh, with the conditional and `scoped` modifiers that pass for the spec.
    fn contextual(
        &mut self,
        side: Side,
        attribute: AttributeId,
        found: Option<(AttributeValues, &[LastingModifier])>,
    ) -> f32 {
        let Some((values, modifiers)) = found else { return 0.0 };
        let (reader, scope) = (self.reader, self.scope);
        let def = |modifier: &LastingModifier| reader.rules.modifier(modifier);
        let lasting = modifiers.iter().filter(|modifier| modifier.on);
        if !lasting.clone().any(|modifier| def(modifier).is_some_and(ModifierDef::is_conditional))
            && self.scoped(side, attribute).next().is_none()
        {
            return values.current;
        }
        let mut scoped = SmallVec::<[Contribution; 8]>::new();
        for modifier in self.scoped(side, attribute).filter(|modifier| reader.queries_pass(modifier, scope)) {
            let magnitude = reader.formula(&modifier.magnitude, scope, &[], self.side_effects);
            scoped.push(Contribution { operation: modifier.operation, channel: modifier.channel, magnitude });
        }
        let passing = lasting.filter(|modifier| def(modifier).is_none_or(|def| reader.queries_pass(def, scope)));
        let all = passing.map(Contribution::of).chain(scoped.iter().copied());
        let value = aggregate(values.start, all, reader.rules.attribute(attribute), &mut self.side_effects.non_finite);
        numbers::clamp(value, values.min, values.max)
    }
}
