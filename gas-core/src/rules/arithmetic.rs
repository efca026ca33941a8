//! Computes the operators and the pure functions of formulas, at load for constants and otherwise at run time (NUM-3).

use crate::numbers::{self, truth};
use gas_schema::{Function, Operator};

/// `right` is called only if the result depends on it.
#[inline(always)]
pub(crate) fn operate(operator: Operator, a: f32, right: impl FnOnce() -> f32) -> f32 {
    if matches!(operator, Operator::Or | Operator::And) && (a != 0.0) == (operator == Operator::Or) {
        return truth(a != 0.0);
    }
    let b = right();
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

/// `a` is the first argument, and `argument` gives each other one that the result depends on.
#[inline(always)]
pub(crate) fn call(function: Function, a: f32, mut argument: impl FnMut(usize) -> f32) -> f32 {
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
        // `random()` has no argument, and is compiled to a draw.
        Function::Random => a,
    }
}
