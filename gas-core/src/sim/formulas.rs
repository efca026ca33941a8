//! Evaluates formulas. Evaluation only reads the state, so that querying a world changes nothing.

use super::aggregation::{Contribution, aggregate};
use crate::event::{Signal, SpecTags};
use crate::id::*;
use crate::numbers::{self, Time, truth};
use crate::rules::{CompiledRules, ExecutionDef, Expr, ModifierDef, SelectorId};
use crate::state::{
    ActorData, AttributeData, AttributeValues, Carried, EffectData, LastingModifier, NOTHING_CARRIED, NetRole, Spec,
    State, Trigger,
};
use crate::tag::TagCount;
use gas_schema::{Function, Given, Operator, Refusal, Side};
use smallvec::SmallVec;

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
}

impl EvalSideEffects {
    pub fn known(self) -> Result<(), Refusal> {
        if self.unknown { Err(Refusal::NotKnown) } else { Ok(()) }
    }
}

/// The actors and values that the names in a formula refer to.
#[derive(Clone, Copy)]
pub(super) struct FormulaScope<'a> {
    pub source: Actor,
    pub target: Actor,
    /// The actor that a bare name means.
    pub bare: Actor,
    pub level: f32,
    pub stacks: f32,
    pub magnitude: f32,
    pub old: f32,
    /// Formulas read this field as `new` or as `value`.
    pub new: f32,
    pub started: Time,
    pub carried: &'a Carried,
    pub spec: Option<&'a Spec>,
    pub execution: Option<&'a ExecutionDef>,
    /// The tags that join the spec's source tags here: an execution entry's (SPEC-4), or those of `add_tag` (SPEC-7).
    pub more_source_tags: &'a [TagId],
}

impl<'a> FormulaScope<'a> {
    #[inline]
    pub fn of_owner(owner: Actor) -> Self {
        Self {
            source: owner,
            target: owner,
            bare: owner,
            level: 1.0,
            stacks: 1.0,
            magnitude: 0.0,
            old: 0.0,
            new: 0.0,
            started: 0,
            carried: &NOTHING_CARRIED,
            spec: None,
            execution: None,
            more_source_tags: &[],
        }
    }

    #[inline]
    pub fn of_spec(spec: &'a Spec, target: Actor, count: u16) -> Self {
        let (source, level, stacks) = (spec.source, spec.level, f32::from(count));
        Self { source, level, stacks, carried: spec.carried(), spec: Some(spec), ..Self::of_owner(target) }
    }

    pub fn of_ability(owner: Actor, level: f32, trigger: &'a Trigger, started: Time) -> Self {
        let target = trigger.targets.first().copied().unwrap_or(owner);
        Self {
            target,
            level,
            magnitude: trigger.magnitude,
            started,
            carried: &trigger.carried,
            ..Self::of_owner(owner)
        }
    }

    #[inline]
    pub fn side(&self, side: Side) -> Actor {
        match side {
            Side::Source => self.source,
            Side::Target => self.target,
        }
    }

    /// CUE-1: what a cue or a notification of a script carries.
    pub fn signal(&self, value: f32) -> Signal {
        let extra = self.carried.tags.iter().chain(self.more_source_tags).copied();
        let tags = SpecTags::new(self.spec.map(|spec| spec.effect), extra);
        Signal { value, context: self.carried.context, source: self.source, tags }
    }

    /// The same scope for an ability that has only `targets`.
    pub fn with_targets(self, targets: &[Actor]) -> Self {
        Self { target: targets.first().copied().unwrap_or(self.bare), ..self }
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
        match expr.constant() {
            Some(value) => value,
            None => self.evaluate(expr, scope, locals, side_effects),
        }
    }

    #[inline]
    fn evaluate(self, expr: &Expr, scope: &FormulaScope, locals: &[f32], side_effects: &mut EvalSideEffects) -> f32 {
        let value = Evaluator { reader: self, scope, locals, side_effects }.operand(expr);
        numbers::finite(value, &mut side_effects.non_finite)
    }

    /// The exact tags of an actor; none if it is forgotten.
    #[inline]
    pub fn tags(self, actor: Actor) -> impl Iterator<Item = TagId> + Clone + 'a {
        let counts: &[TagCount] = self.state.get(actor).map_or(&[], |data| &data.tags);
        counts.iter().map(|count| count.tag)
    }

    /// Whether a modifier's queries pass for the scope's spec.
    #[inline]
    pub(super) fn queries_pass(self, modifier: &ModifierDef, scope: &FormulaScope) -> bool {
        let passes = |spec: &Spec| {
            self.rules.tags.allows(&modifier.source_tags, spec.source_tags(self.rules, scope.more_source_tags))
                && self.rules.tags.allows(&modifier.target_tags, self.tags(scope.target))
        };
        !modifier.is_conditional() || scope.spec.is_some_and(passes)
    }

    /// NUM-4: draws the next number of an actor's stream. A view makes no draw, and gives 0.5 (NET-7).
    pub(super) fn draw(self, actor: Actor, side_effects: &mut EvalSideEffects) -> f32 {
        if self.state.role == NetRole::View {
            return 0.5;
        }
        let number = self.state.get(actor).map_or(0, |data| data.draws).wrapping_add(side_effects.draws);
        side_effects.draws += 1;
        let (seed, stream) = self.state.stream(actor);
        numbers::draw(seed, stream, number)
    }
}

struct Evaluator<'a> {
    reader: StateReader<'a>,
    scope: &'a FormulaScope<'a>,
    locals: &'a [f32],
    side_effects: &'a mut EvalSideEffects,
}

impl<'a> Evaluator<'a> {
    #[inline]
    fn actor(&mut self, side: Side) -> Option<&'a ActorData> {
        let found = self.reader.state.get(self.scope.side(side));
        if found.is_none() {
            self.side_effects.unknown |= self.reader.state.is_limited;
        }
        found
    }

    #[inline]
    fn attribute(&mut self, side: Side, attribute: AttributeId) -> Option<&'a AttributeData> {
        let values = self.actor(side)?.attribute(attribute);
        self.side_effects.unknown |= values.withheld;
        Some(values)
    }

    /// Evaluates an operand. Most operands are leaves, so those are handled inline.
    #[inline(always)]
    fn operand(&mut self, expr: &Expr) -> f32 {
        match *expr {
            Expr::Number(number) => number,
            Expr::Local(slot) => self.locals[slot],
            Expr::Current(side, attribute) => self.attribute(side, attribute).map_or(0.0, |values| values.current),
            _ => self.term(expr),
        }
    }

    fn term(&mut self, expr: &Expr) -> f32 {
        let (rules, scope) = (self.reader.rules, self.scope);
        let snapshot = |side, attribute| scope.spec?.snapshot(side, attribute);
        match expr {
            Expr::Number(_) | Expr::Local(_) | Expr::Current(..) => self.operand(expr),
            Expr::Given(given) => self.given(*given),
            &Expr::Base(side, attribute) => self.attribute(side, attribute).map_or(0.0, |values| values.base),
            &Expr::Snapshot(side, attribute) => snapshot(side, attribute).map_or(0.0, |(values, _)| values.current),
            &Expr::SnapshotBase(side, attribute) => snapshot(side, attribute).map_or(0.0, |(values, _)| values.base),
            &Expr::Contextual(side, attribute) => match self.attribute(side, attribute).and(self.actor(side)) {
                Some(data) if !self.may_differ_in_context(side, attribute) => data.attribute(attribute).current,
                data => self.contextual(
                    side,
                    attribute,
                    data.and_then(|data| data.values(attribute, self.reader.state.role)),
                ),
            },
            &Expr::ContextualSnapshot(side, attribute) => self.contextual(side, attribute, snapshot(side, attribute)),
            Expr::Negate(inner) => -self.operand(inner),
            Expr::Not(inner) => truth(self.operand(inner) == 0.0),
            Expr::Binary(operator, operands) => self.binary(*operator, operands),
            Expr::Call(function, arguments) => self.call(*function, arguments),
            Expr::Caller(caller, default) => match (scope.carried.caller(*caller), default) {
                (Some(value), _) => value,
                (None, Some(default)) => self.operand(default),
                (None, None) => 0.0,
            },
            Expr::Curve(curve, x) => rules.curves[*curve].at(self.operand(x)),
            Expr::Native(native) => self.reader.native_formula(native, scope, self.side_effects),
            Expr::Has(side, test) => match self.actor(*side) {
                Some(data) => truth(rules.tags.passes(test, &data.held_tags())),
                None => truth(!self.reader.state.is_limited && rules.tags.passes(test, &std::iter::empty())),
            },
            Expr::SpecHas(test) => {
                let has = |spec: &Spec| rules.tags.passes(test, &spec.source_tags(rules, scope.more_source_tags));
                truth(scope.spec.is_some_and(has))
            }
            &Expr::Count(side, tag) => self.actor(side).map_or(0, |data| data.tag_count(rules, tag)) as f32,
            &Expr::Same(a, b) => truth(scope.side(a) == scope.side(b)),
            &Expr::Stacks(side, selector) => {
                self.selected(side, selector).map(|effect| u64::from(effect.count)).sum::<u64>() as f32
            }
            &Expr::Remaining(side, selector) => match self.selected(side, selector).next() {
                Some(oldest) => oldest.left(self.reader.state.now).map_or(-1.0, numbers::seconds),
                None => 0.0,
            },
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

    #[inline]
    fn binary(&mut self, operator: Operator, [left, right]: &[Expr; 2]) -> f32 {
        let a = self.operand(left);
        match operator {
            Operator::Or if a != 0.0 => return 1.0,
            Operator::And if a == 0.0 => return 0.0,
            _ => {}
        }
        let b = self.operand(right);
        match operator {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide => a / b,
            Operator::Or | Operator::And => truth(b != 0.0),
            // Validation keeps `~=` out of rules.
            Operator::Equal | Operator::Near => truth(a == b),
            Operator::NotEqual => truth(a != b),
            Operator::Less => truth(a < b),
            Operator::LessOrEqual => truth(a <= b),
            Operator::Greater => truth(a > b),
            Operator::GreaterOrEqual => truth(a >= b),
        }
    }

    fn call(&mut self, function: Function, arguments: &[Expr]) -> f32 {
        let Some(first) = arguments.first() else { return self.reader.draw(self.scope.bare, self.side_effects) };
        let a = self.operand(first);
        let mut argument = |place: usize| self.operand(&arguments[place]);
        match function {
            Function::Min => numbers::min(a, argument(1)),
            Function::Max => numbers::max(a, argument(1)),
            Function::Clamp => numbers::clamp(a, argument(1), argument(2)),
            Function::Abs => a.abs(),
            Function::Floor => libm::floorf(a),
            Function::Ceil => libm::ceilf(a),
            Function::Round => libm::roundf(a),
            Function::Sqrt => libm::sqrtf(a),
            Function::Pow => libm::powf(a, argument(1)),
            Function::Select => argument(if a != 0.0 { 1 } else { 2 }),
            Function::Random => a,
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

    #[inline]
    fn may_differ_in_context(&self, side: Side, attribute: AttributeId) -> bool {
        self.reader.rules.attribute(attribute).has_conditional_modifiers
            || self.scoped(side, attribute).next().is_some()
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
