//! Prints formulas, queries and selectors, with no more parentheses than they need.

use super::{Decimal, attribute, identifier, joined, name, quoted, tag};
use crate::parse::{is_built_in, is_probe};
use crate::{Formula, Given, Name, Operator, Probe, Query, Read, Selector, Term, Who, Word};
use std::fmt::{self, Display};

/// How tightly a term binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    Whole,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Operand,
}

impl Precedence {
    pub fn of(operator: Operator) -> Self {
        match operator {
            Operator::Or => Self::Or,
            Operator::And => Self::And,
            Operator::Add | Operator::Subtract => Self::Sum,
            Operator::Multiply | Operator::Divide => Self::Product,
            _ => Self::Comparison,
        }
    }

    fn of_term(term: &Term) -> Self {
        match term {
            Term::Binary(operator, ..) => Self::of(*operator),
            Term::Not(_) => Self::Not,
            Term::Same(..) | Term::Different(..) => Self::Comparison,
            _ => Self::Operand,
        }
    }
}

impl Term {
    /// Whether its operand at `place` is printed in parentheses.
    pub(crate) fn encloses(&self, place: usize, operand: &Self) -> bool {
        let (outer, inner) = (Precedence::of_term(self), Precedence::of_term(operand));
        match self {
            Self::Binary(..) => inner < outer || (inner == outer && place == 1),
            Self::Not(_) => inner < Precedence::Not,
            Self::Negate(_) => inner < Precedence::Operand || matches!(operand, Self::Number(_) | Self::Negate(_)),
            _ => false,
        }
    }
}

impl Query {
    /// Whether this operand of it is printed in parentheses.
    pub(crate) fn encloses(&self, operand: &Self) -> bool {
        matches!(operand, Self::Any(_)) || (matches!(operand, Self::All(_)) && !matches!(self, Self::Any(_)))
    }
}

fn enclosed(inner: &impl Display, needed: bool) -> String {
    if needed { format!("({inner})") } else { inner.to_string() }
}

impl Display for Query {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operand = |operand| enclosed(operand, self.encloses(operand));
        match self {
            Self::Tag(held) => f.write_str(&tag(held)),
            Self::Exact(held) => write!(f, "={}", tag(held)),
            Self::Not(query) => write!(f, "!{}", operand(query)),
            Self::All(queries) => f.write_str(&joined(queries.iter().map(operand), " & ")),
            Self::Any(queries) => f.write_str(&joined(queries.iter().map(operand), " | ")),
        }
    }
}

impl Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Effect(effect) => f.write_str(&name(effect)),
            // Without parentheses, a tag with no dot could be read as an effect's name.
            Self::Labels(query @ Query::Tag(tag)) if !tag.as_str().contains('.') => write!(f, "({query})"),
            Self::Labels(query) => query.fmt(f),
        }
    }
}

pub(super) fn actor(actor: &Name) -> String {
    identifier(actor, &["and", "or", "not"])
}

impl Display for Who {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Source => f.write_str("source"),
            Self::Target => f.write_str("target"),
            Self::Actor(name) => f.write_str(&actor(name)),
        }
    }
}

impl Display for Read {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = attribute(&self.attribute);
        match &self.who {
            Some(who) => text = format!("{who}.{text}"),
            None if Given::from_word(&text).is_some() => text = quoted(&text),
            None => {}
        }
        if self.base {
            text = format!("base({text})");
        }
        if self.snapshot { write!(f, "snapshot({text})") } else { f.write_str(&text) }
    }
}

impl Display for Probe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Now => f.write_str("now()"),
            Self::Running(actor, ability) => write!(f, "running({}, {})", name(actor), name(ability)),
            Self::Granted(actor, ability) => write!(f, "granted({}, {})", name(actor), name(ability)),
            Self::Playing(actor, montage) => write!(f, "playing({}, {})", name(actor), name(montage)),
            Self::Notified(actor, what) => write!(f, "notified({}, {})", name(actor), name(what)),
            Self::Cues(actor, cue, kind) => write!(f, "cues({}, {}, {kind})", name(actor), tag(cue)),
            Self::Pending => f.write_str("pending()"),
            Self::Rejected(label) => write!(f, "rejected({})", name(label)),
            Self::Corrections => f.write_str("corrections()"),
        }
    }
}

impl Display for Formula {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operand = |place, operand: &Self| enclosed(operand, self.term.encloses(place, &operand.term));
        match &self.term {
            Term::Number(number) => write!(f, "{}", Decimal(*number)),
            Term::Variable(variable) => write!(f, "{variable}"),
            Term::Given(given) => write!(f, "{given}"),
            Term::Read(read) => write!(f, "{read}"),
            Term::Negate(a) => write!(f, "-{}", operand(0, a)),
            Term::Not(a) => write!(f, "not {}", operand(0, a)),
            Term::Binary(operator, a, b) => write!(f, "{} {operator} {}", operand(0, a), operand(1, b)),
            Term::Call(function, arguments) => write!(f, "{function}({})", joined(arguments, ", ")),
            Term::Caller(caller, None) => write!(f, "caller({})", name(caller)),
            Term::Caller(caller, Some(default)) => write!(f, "caller({}, {default})", name(caller)),
            Term::Curve(curve, x) => write!(f, "curve({}, {x})", name(curve)),
            Term::Named(named) if is_built_in(named.as_str()) || is_probe(named.as_str()) => {
                write!(f, "{}()", quoted(named.as_str()))
            }
            Term::Named(named) => write!(f, "{}()", identifier(named, &["and", "or", "not", "absorb", "wait_any"])),
            Term::Native(native) => write!(f, "native({})", name(native)),
            Term::Has(who, query) => write!(f, "has({who}, {query})"),
            Term::SpecHas(query) => write!(f, "has(spec, {query})"),
            Term::Count(who, counted) => write!(f, "count({who}, {})", tag(counted)),
            Term::Same(a, b) => write!(f, "{a} == {b}"),
            Term::Different(a, b) => write!(f, "{a} != {b}"),
            Term::Stacks(who, selector) => write!(f, "stacks({who}, {selector})"),
            Term::Remaining(who, selector) => write!(f, "remaining({who}, {selector})"),
            Term::Before(formula) => write!(f, "before({formula})"),
            Term::Running(who, ability) => write!(f, "running({who}, {})", name(ability)),
            Term::HeldFor(who, query) => write!(f, "held_for({who}, {query})"),
            Term::Probe(probe) => write!(f, "{probe}"),
        }
    }
}
