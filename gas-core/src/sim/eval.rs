//! Computes formulas. It only reads, so that asking a world a question changes nothing.

use super::agg::{Contribution, aggregate};
use crate::id::*;
use crate::num::{self, Time, truth};
use crate::rules::{Compiled, ExecutionDef, Expr, ModifierDef, SelectorId};
use crate::state::{ActorData, Carried, EffectData, Lasting, NOTHING_CARRIED, Role, Spec, State, Trigger, Values};
use crate::tag::TagCount;
use gas_schema::{Curve, Function, Given, Interpolation, Operator, Side};
use smallvec::SmallVec;

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub rules: &'a Compiled,
    pub state: &'a State,
}

/// What reading would leave behind.
#[derive(Clone, Copy, Default)]
pub(crate) struct Noise {
    /// Made from the stream of [`Frame::bare`].
    pub draws: u64,
    pub non_finite: bool,
}

/// What the place of a formula supplies.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub source: Actor,
    pub target: Actor,
    /// The actor that a bare name means.
    pub bare: Actor,
    pub level: f32,
    pub stacks: f32,
    pub magnitude: f32,
    pub old: f32,
    /// Also `value`.
    pub new: f32,
    pub started: Time,
    pub carried: &'a Carried,
    pub spec: Option<&'a Spec>,
    pub execution: Option<&'a ExecutionDef>,
}

impl<'a> Frame<'a> {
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

    fn execution_tags(&self) -> &'a [TagId] {
        self.execution.map_or(&[], |execution| &execution.tags)
    }
}

impl<'a> Reader<'a> {
    /// NUM-2: a whole formula.
    #[inline(always)]
    pub(super) fn formula(self, expr: &Expr, frame: &Frame, locals: &[f32], noise: &mut Noise) -> f32 {
        match expr.constant() {
            Some(value) => value,
            None => self.evaluate(expr, frame, locals, noise),
        }
    }

    #[inline]
    fn evaluate(self, expr: &Expr, frame: &Frame, locals: &[f32], noise: &mut Noise) -> f32 {
        let value = Evaluation { reader: self, frame, locals, noise }.operand(expr);
        num::finite(value, &mut noise.non_finite)
    }

    /// The exact tags of an actor; none if it is forgotten.
    #[inline]
    pub fn tags(self, actor: Actor) -> impl Iterator<Item = TagId> + Clone + 'a {
        let counts: &[TagCount] = self.state.get(actor).map_or(&[], |data| &data.tags);
        counts.iter().map(|count| count.tag)
    }

    /// Whether a modifier's queries pass for the frame's spec.
    #[inline]
    pub(super) fn queries_pass(self, modifier: &ModifierDef, frame: &Frame) -> bool {
        let passes = |spec: &Spec| {
            self.rules.tags.allows(&modifier.source_tags, spec.source_tags(self.rules, frame.execution_tags()))
                && self.rules.tags.allows(&modifier.target_tags, self.tags(frame.target))
        };
        !modifier.is_conditional() || frame.spec.is_some_and(passes)
    }

    /// NUM-4, NET-7
    pub(super) fn draw(self, actor: Actor, noise: &mut Noise) -> f32 {
        if self.state.role == Role::View {
            return 0.5;
        }
        let number = self.state.get(actor).map_or(0, |data| data.draws).wrapping_add(noise.draws);
        noise.draws += 1;
        num::draw(self.state.seed, actor.number(), number)
    }
}

struct Evaluation<'a> {
    reader: Reader<'a>,
    frame: &'a Frame<'a>,
    locals: &'a [f32],
    noise: &'a mut Noise,
}

impl<'a> Evaluation<'a> {
    #[inline]
    fn actor(&self, side: Side) -> Option<&'a ActorData> {
        self.reader.state.get(self.frame.side(side))
    }

    /// Most operands are leaves, which need no call.
    #[inline(always)]
    fn operand(&mut self, expr: &Expr) -> f32 {
        match *expr {
            Expr::Number(number) => number,
            Expr::Local(slot) => self.locals[slot],
            Expr::Current(side, attribute) => self.actor(side).map_or(0.0, |data| data.attribute(attribute).current),
            _ => self.term(expr),
        }
    }

    fn term(&mut self, expr: &Expr) -> f32 {
        let (rules, frame) = (self.reader.rules, self.frame);
        let snapshot = |side, attribute| frame.spec?.snapshot(side, attribute);
        match expr {
            Expr::Number(_) | Expr::Local(_) | Expr::Current(..) => self.operand(expr),
            Expr::Given(given) => self.given(*given),
            &Expr::Base(side, attribute) => self.actor(side).map_or(0.0, |data| data.attribute(attribute).base),
            &Expr::Snapshot(side, attribute) => snapshot(side, attribute).map_or(0.0, |(values, _)| values.current),
            &Expr::SnapshotBase(side, attribute) => snapshot(side, attribute).map_or(0.0, |(values, _)| values.base),
            &Expr::Contextual(side, attribute) => match self.actor(side) {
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
            Expr::Caller(caller, default) => match (frame.carried.caller(*caller), default) {
                (Some(value), _) => value,
                (None, Some(default)) => self.operand(default),
                (None, None) => 0.0,
            },
            Expr::Curve(curve, x) => curve_at(&rules.curves[*curve], self.operand(x)),
            Expr::Native(native) => self.reader.native_formula(native, frame, self.noise),
            Expr::Has(side, test) => truth(rules.tags.passes(test, &self.reader.tags(frame.side(*side)))),
            Expr::SpecHas(test) => {
                let has = |spec: &Spec| rules.tags.passes(test, &spec.source_tags(rules, frame.execution_tags()));
                truth(frame.spec.is_some_and(has))
            }
            &Expr::Count(side, tag) => self.actor(side).map_or(0, |data| data.tag_count(rules, tag)) as f32,
            &Expr::Same(a, b) => truth(frame.side(a) == frame.side(b)),
            &Expr::Stacks(side, selector) => {
                self.selected(side, selector).map(|effect| u64::from(effect.count)).sum::<u64>() as f32
            }
            &Expr::Remaining(side, selector) => match self.selected(side, selector).next() {
                Some(oldest) => oldest.left(self.reader.state.now).map_or(-1.0, num::seconds),
                None => 0.0,
            },
        }
    }

    fn given(&self, given: Given) -> f32 {
        match given {
            Given::Level => self.frame.level,
            Given::Stacks => self.frame.stacks,
            Given::Magnitude => self.frame.magnitude,
            Given::Elapsed => num::seconds(self.reader.state.now.saturating_sub(self.frame.started)),
            Given::Old => self.frame.old,
            Given::Value | Given::New => self.frame.new,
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
        let Some(first) = arguments.first() else { return self.reader.draw(self.frame.bare, self.noise) };
        let a = self.operand(first);
        let mut argument = |place: usize| self.operand(&arguments[place]);
        match function {
            Function::Min => num::min(a, argument(1)),
            Function::Max => num::max(a, argument(1)),
            Function::Clamp => num::clamp(a, argument(1), argument(2)),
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

    fn selected(&self, side: Side, selector: SelectorId) -> impl Iterator<Item = &'a EffectData> + use<'a> {
        let rules = self.reader.rules;
        let effects = self.actor(side).map_or(&[][..], |data| &data.effects);
        effects.iter().filter(move |effect| rules.selects(&rules.selectors[selector.0], &effect.spec))
    }

    fn scoped(&self, side: Side, attribute: AttributeId) -> impl Iterator<Item = &'a ModifierDef> + use<'a> {
        let all = self.frame.execution.map_or(&[][..], |execution| &execution.scoped);
        all.iter().filter(move |(of, def)| *of == side && def.attribute == attribute).map(|(_, def)| def)
    }

    #[inline]
    fn may_differ_in_context(&self, side: Side, attribute: AttributeId) -> bool {
        self.reader.rules.attribute(attribute).has_conditional_modifiers
            || self.scoped(side, attribute).next().is_some()
    }

    /// SPEC-4
    fn contextual(&mut self, side: Side, attribute: AttributeId, found: Option<(Values, &[Lasting])>) -> f32 {
        let Some((values, modifiers)) = found else { return 0.0 };
        let (reader, frame) = (self.reader, self.frame);
        let def = |modifier: &Lasting| &reader.rules.effect(modifier.effect).modifiers[usize::from(modifier.place)];
        let lasting = modifiers.iter().filter(|modifier| modifier.on);
        if !lasting.clone().any(|modifier| def(modifier).is_conditional())
            && self.scoped(side, attribute).next().is_none()
        {
            return values.current;
        }
        let mut scoped = SmallVec::<[Contribution; 8]>::new();
        for modifier in self.scoped(side, attribute).filter(|modifier| reader.queries_pass(modifier, frame)) {
            let magnitude = reader.formula(&modifier.magnitude, frame, &[], self.noise);
            scoped.push(Contribution { operation: modifier.operation, channel: modifier.channel, magnitude });
        }
        let passing = lasting.filter(|modifier| reader.queries_pass(def(modifier), frame));
        let all = passing.map(Contribution::of).chain(scoped.iter().copied());
        let value = aggregate(values.start, all, reader.rules.attribute(attribute), &mut self.noise.non_finite);
        num::clamp(value, values.min, values.max)
    }
}

fn curve_at(curve: &Curve, x: f32) -> f32 {
    // NaN is after no key, and so gives the first value (NUM-2).
    let after = curve.keys.partition_point(|&(key, _)| key <= x);
    match (after.checked_sub(1).map(|before| curve.keys[before]), curve.keys.get(after)) {
        (Some((x0, y0)), Some(&(x1, y1))) if curve.interpolation == Interpolation::Linear && x > curve.keys[0].0 => {
            y0 + (y1 - y0) * ((x - x0) / (x1 - x0))
        }
        (Some((_, y)), _) | (None, Some(&(_, y))) => y,
        (None, None) => 0.0,
    }
}
