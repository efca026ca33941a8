//! Evaluates formulas: each term of `docs/formats.md`, in the order that NUM-1 requires.

mod reads;
mod scope;

pub(crate) use scope::{FormulaScope, Variable, Variables, bind};

use crate::numbers::{self, clamp, curve_at, max, min, truth};
use crate::rules::Rules;
use crate::specs::caller;
use crate::steps::Step;
use crate::tags::matches;
use crate::time::{between, seconds};
use crate::world::World;
use gas_schema::{ActorNumber, Formula, Function, Given, Native, NativeBody, Operator, ReadId, Reads, Term};

/// An evaluator computes one formula. It cannot change the world, so it counts its draws for the caller to record.
pub(crate) struct FormulaEvaluator<'a> {
    rules: &'a Rules,
    world: &'a World,
    draws: u64,
    /// NET-14: a formula is unknown if computing it makes an unknown read.
    pub made_unknown_read: bool,
}

impl Step<'_> {
    /// Computes a formula that may draw.
    pub(crate) fn compute(&mut self, formula: &Formula, scope: &FormulaScope<'_>) -> f32 {
        let mut evaluator = FormulaEvaluator::new(self.rules, self.world);
        let value = evaluator.formula(formula, scope);
        let draws = evaluator.draws;
        self.world[scope.default_actor].draws += draws;
        value
    }
}

impl<'a> FormulaEvaluator<'a> {
    pub(crate) fn new(rules: &'a Rules, world: &'a World) -> Self {
        Self { rules, world, draws: 0, made_unknown_read: false }
    }

    /// NUM-2: a whole formula is made finite, and what is inside one is not.
    pub(crate) fn formula(&mut self, formula: &Formula, scope: &FormulaScope<'_>) -> f32 {
        self.world.finite(self.part(formula, scope))
    }

    /// Computes a formula, and gives nothing if it is unknown (NET-14).
    pub(crate) fn if_known(mut self, formula: &Formula, scope: &FormulaScope<'_>) -> Option<f32> {
        let value = self.formula(formula, scope);
        (!self.made_unknown_read).then_some(value)
    }

    /// NET-14: an unknown read gives 0 or false.
    fn unknown_read(&mut self) -> f32 {
        self.made_unknown_read = true;
        0.0
    }

    fn part(&mut self, formula: &Formula, scope: &FormulaScope<'_>) -> f32 {
        let (rules, world) = (self.rules, self.world);
        match &formula.term {
            Term::Number(number) => *number,
            Term::Variable(name) => scope.variables.iter().rfind(|(held, _)| held == name).map_or(0.0, |(_, x)| *x),
            Term::Given(Given::Level) => scope.level,
            Term::Given(Given::Stacks) => f32::from(scope.stacks),
            Term::Given(Given::Magnitude) => scope.magnitude,
            Term::Given(Given::Elapsed) => scope.started.map_or(0.0, |started| seconds(between(started, world.now))),
            Term::Given(Given::Value) => scope.value,
            Term::Given(Given::Old) => scope.old,
            Term::Given(Given::New) => scope.new,
            Term::Read(read) => self.attribute(read, scope),
            Term::Negate(operand) => -self.part(operand, scope),
            Term::Not(operand) => truth(self.part(operand, scope) == 0.0),
            Term::Binary(operator, left, right) => self.binary(*operator, left, right, scope),
            Term::Call(function, arguments) => self.call(*function, arguments, scope),
            Term::Caller(name, default) => (scope.carried.and_then(|carried| caller(carried, name)))
                .or_else(|| default.as_ref().map(|default| self.part(default, scope)))
                .unwrap_or(0.0),
            Term::Curve(name, x) => rules.curve(name).map_or(0.0, |curve| curve_at(curve, self.part(x, scope))),
            Term::Named(name) => rules.formula(name).map_or(0.0, |formula| self.part(formula, scope)),
            Term::Native(name) => rules.native(name).map_or(0.0, |native| self.native(native, scope)),
            Term::Has(who, _) | Term::Count(who, _) | Term::Stacks(who, _) | Term::Remaining(who, _)
                if world.is_actor_unknown(scope.actor(who)) =>
            {
                self.unknown_read()
            }
            Term::Has(who, query) => truth(matches(query, &world[scope.actor(who)].tags(rules))),
            Term::SpecHas(query) => truth(matches(query, &scope.source_tags())),
            Term::Count(who, tag) => world[scope.actor(who)].count_within(rules, tag) as f32,
            Term::Same(a, b) => truth(scope.actor(a) == scope.actor(b)),
            Term::Different(a, b) => truth(scope.actor(a) != scope.actor(b)),
            Term::Stacks(who, selector) => {
                let selected = world[scope.actor(who)].selected(rules, selector);
                selected.map(|effect| u64::from(effect.count)).sum::<u64>() as f32
            }
            Term::Remaining(who, selector) => match world[scope.actor(who)].selected(rules, selector).next() {
                Some(oldest) => oldest.left(world.now).map_or(-1.0, seconds),
                None => 0.0,
            },
            // Only invariants and scenarios hold these terms, and the oracle evaluates neither.
            Term::Before(_) | Term::Probe(_) | Term::Running(..) | Term::HeldFor(..) => 0.0,
        }
    }

    fn binary(&mut self, operator: Operator, left: &Formula, right: &Formula, scope: &FormulaScope<'_>) -> f32 {
        let a = self.part(left, scope);
        let mut b = || self.part(right, scope);
        match operator {
            Operator::Or => truth(a != 0.0 || b() != 0.0),
            Operator::And => truth(a != 0.0 && b() != 0.0),
            Operator::Equal | Operator::Near => truth(a == b()),
            Operator::NotEqual => truth(a != b()),
            Operator::Less => truth(a < b()),
            Operator::LessOrEqual => truth(a <= b()),
            Operator::Greater => truth(a > b()),
            Operator::GreaterOrEqual => truth(a >= b()),
            Operator::Add => a + b(),
            Operator::Subtract => a - b(),
            Operator::Multiply => a * b(),
            Operator::Divide => a / b(),
        }
    }

    fn call(&mut self, function: Function, arguments: &[Formula], scope: &FormulaScope<'_>) -> f32 {
        let mut argument = |place: usize| arguments.get(place).map_or(0.0, |argument| self.part(argument, scope));
        match function {
            Function::Min => min(argument(0), argument(1)),
            Function::Max => max(argument(0), argument(1)),
            Function::Clamp => clamp(argument(0), Some(argument(1)), Some(argument(2))),
            Function::Abs => argument(0).abs(),
            Function::Floor => libm::floorf(argument(0)),
            Function::Ceil => libm::ceilf(argument(0)),
            Function::Round => libm::roundf(argument(0)),
            Function::Sqrt => libm::sqrtf(argument(0)),
            Function::Pow => libm::powf(argument(0), argument(1)),
            Function::Select => {
                let chosen = if argument(0) != 0.0 { 1 } else { 2 };
                argument(chosen)
            }
            Function::Random => self.draw(scope.default_actor),
        }
    }

    /// NUM-4: each draw takes the actor's next word. NET-7: a view makes no draw, and gives 0.5.
    fn draw(&mut self, actor: ActorNumber) -> f32 {
        if self.world.is_view {
            return 0.5;
        }
        let earlier = self.world[actor].draws + self.draws;
        self.draws += 1;
        numbers::draw(self.world.seed, actor, earlier)
    }

    fn native(&mut self, native: &Native, scope: &FormulaScope<'_>) -> f32 {
        match &native.body {
            NativeBody::Formula(callback) => {
                self.world.finite(callback(&mut NativeFormulaAccess { evaluator: self, native, scope }))
            }
            NativeBody::Script(_) => 0.0,
        }
    }
}

/// NUM-5: a native formula reaches the world only through the reads that it declares.
struct NativeFormulaAccess<'a, 'r> {
    evaluator: &'a mut FormulaEvaluator<'r>,
    native: &'a Native,
    scope: &'a FormulaScope<'a>,
}

impl Reads for NativeFormulaAccess<'_, '_> {
    fn read_with(&mut self, read: ReadId, arguments: &[f32]) -> f32 {
        let Some(template) = self.native.reads.get(read.0) else { return 0.0 };
        let variables = bind(&self.evaluator.world.non_finite, &template.parameters, arguments);
        self.evaluator.formula(&template.body, &FormulaScope { variables: &variables, ..*self.scope })
    }
}
