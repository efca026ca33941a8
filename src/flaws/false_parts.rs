//! Says which parts of a formula made it false, with expected beside actual.

use super::Evaluator;
use crate::wording::Number;
use gas_schema::{Formula, Operator, Term};

/// A line for each comparison or term to blame.
pub(crate) fn false_parts(scope: &Evaluator<'_>, formula: &Formula) -> Vec<String> {
    let mut lines = Vec::new();
    descend(scope, formula, true, &mut lines);
    if lines.is_empty() {
        lines.push(format!("{formula}: expected true, actual NaN"));
    }
    lines
}

fn descend(scope: &Evaluator<'_>, formula: &Formula, wanted: bool, lines: &mut Vec<String>) {
    let value = scope.term(formula);
    if (value != 0.0) == wanted {
        return;
    }
    match &formula.term {
        Term::Not(inner) => descend(scope, inner, !wanted, lines),
        Term::Binary(Operator::And | Operator::Or, left, right) => {
            descend(scope, left, wanted, lines);
            descend(scope, right, wanted, lines);
        }
        Term::Binary(operator, left, right) if is_comparison(*operator) => {
            lines.push(match (&left.term, mirrored(*operator)) {
                (Term::Number(_), Some(mirrored)) => comparison(scope, right, mirrored, left, wanted),
                _ => comparison(scope, left, *operator, right, wanted),
            });
        }
        Term::Named(name) if scope.rules.formula(name).is_some() => {
            scope.rules.formula(name).into_iter().for_each(|named| descend(scope, named, wanted, lines));
        }
        _ if value == 0.0 || value == 1.0 => lines.push(format!("{formula}: expected {wanted}, actual {}", !wanted)),
        _ => lines.push(format!("{formula}: expected 0, actual {}", Number(value))),
    }
}

fn comparison(scope: &Evaluator<'_>, subject: &Formula, operator: Operator, bound: &Formula, wanted: bool) -> String {
    let relation = match (operator, wanted) {
        (Operator::Equal, true) | (Operator::NotEqual, false) => String::new(),
        (Operator::Equal, false) | (Operator::NotEqual, true) => "not ".into(),
        (Operator::Near, true) => "about ".into(),
        (_, true) => format!("{operator} "),
        (_, false) => format!("not {operator} "),
    };
    let origin = if matches!(bound.term, Term::Number(_)) { String::new() } else { format!(" ({bound})") };
    let (expected, actual) = (Number(scope.term(bound)), Number(scope.term(subject)));
    format!("{subject}: expected {relation}{expected}{origin}, actual {actual}")
}

fn is_comparison(operator: Operator) -> bool {
    mirrored(operator).is_some()
}

/// The comparison with its sides swapped.
fn mirrored(operator: Operator) -> Option<Operator> {
    match operator {
        Operator::Equal | Operator::NotEqual | Operator::Near => Some(operator),
        Operator::Less => Some(Operator::Greater),
        Operator::LessOrEqual => Some(Operator::GreaterOrEqual),
        Operator::Greater => Some(Operator::Less),
        Operator::GreaterOrEqual => Some(Operator::LessOrEqual),
        _ => None,
    }
}
