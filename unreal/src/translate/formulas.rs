//! Builds formulas as a person would write them, and visits the attributes that they read.

use gas_schema::{Effect, Formula, Lifetime, Operator, Read, Term};

pub(super) fn binary(operator: Operator, a: Formula, b: Formula) -> Formula {
    Term::Binary(operator, a.into(), b.into()).into()
}

pub(super) fn sum(a: Formula, b: Formula) -> Formula {
    match (&a.term, &b.term) {
        (Term::Number(0.0), _) => b,
        (_, Term::Number(0.0)) => a,
        (_, Term::Number(number)) if *number < 0.0 => binary(Operator::Subtract, a, Formula::from(-number)),
        _ => binary(Operator::Add, a, b),
    }
}

pub(super) fn product(a: Formula, b: Formula) -> Formula {
    match a.term {
        Term::Number(1.0) => b,
        Term::Number(-1.0) if !matches!(b.term, Term::Number(_)) => Term::Negate(b.into()).into(),
        _ => binary(Operator::Multiply, a, b),
    }
}

/// Visits each read in the formulas that an import gives an effect.
pub(crate) fn each_read(effect: &mut Effect, visit: &mut dyn FnMut(&mut Read)) {
    let scoped = effect.executions.iter_mut().flat_map(|execution| &mut execution.scoped).map(|(_, modifier)| modifier);
    let mut waiting: Vec<&mut Formula> =
        effect.modifiers.iter_mut().chain(scoped).map(|it| &mut it.magnitude).collect();
    waiting.extend(if let Lifetime::Seconds(seconds) = &mut effect.duration { Some(seconds) } else { None });
    while let Some(formula) = waiting.pop() {
        match &mut formula.term {
            Term::Read(read) => visit(read),
            Term::Negate(inner) | Term::Curve(_, inner) => waiting.push(inner),
            Term::Binary(_, a, b) => waiting.extend([&mut **a, &mut **b]),
            _ => {}
        }
    }
}
