//! Parses the operators of formulas, and the terms that are not calls.

use super::{Parsed, Parser};
use crate::limits::MAX_HEIGHT;
use crate::print::Precedence;
use crate::{AttributeName, Diagnostic, Formula, Given, Operator, Read, Span, Term, Who, Word};

impl Parser<'_> {
    pub fn formula(&mut self) -> Parsed<Formula> {
        if self.nesting == 0 {
            self.terms = 0;
        }
        self.tighter_than(Precedence::Whole)
    }

    fn operator(&self) -> Option<Operator> {
        let (rest, word) = (self.rest(), self.word());
        let comes_next = |operator: &Operator| match word {
            "" => rest.starts_with(operator.word()),
            word => word == operator.word(),
        };
        Operator::ALL.iter().copied().filter(comes_next).max_by_key(|operator| operator.word().len())
    }

    fn tighter_than(&mut self, floor: Precedence) -> Parsed<Formula> {
        let start = self.start();
        let mut left = self.operand()?;
        let mut left_height = None;
        while let Some(operator) = self.operator().filter(|&operator| Precedence::of(operator) > floor) {
            self.count_term()?;
            self.take(operator.word().len());
            self.skip_lines();
            let right = self.tighter_than(Precedence::of(operator))?;
            let joined_height = left_height.unwrap_or_else(|| height(&left)).max(height(&right)) + 1;
            if joined_height > MAX_HEIGHT {
                return Err(too_high(right.span));
            }
            left_height = Some(joined_height);
            left =
                Formula { term: Term::Binary(operator, Box::new(left), Box::new(right)), span: self.span_from(start) };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Formula> {
        let start = self.start();
        let term = if self.at_digits()
            || self.looks_ahead(|parser| (parser.eat("-") || parser.eat("+")) && parser.at_digits())
        {
            Term::Number(self.number()?)
        } else if self.eat("-") {
            Term::Negate(Box::new(self.prefixed(Self::operand)?))
        } else if self.eat_word("not") {
            Term::Not(Box::new(self.prefixed(|parser| parser.tighter_than(Precedence::Not))?))
        } else if self.rest().starts_with('(') {
            self.nested(|parser| parser.enclosed(Self::formula))?.term
        } else if self.at_name() && self.operator().is_none() {
            self.named_term()?
        } else {
            return Err(self.expected("a number, a name or `(`"));
        };
        Ok(Formula { term, span: self.span_from(start) })
    }

    /// Parses a term that starts with a name. A quoted name is never a keyword or a built-in.
    fn named_term(&mut self) -> Parsed<Term> {
        let (at, quoted) = (self.at, self.at_quote());
        let name = self.identifier("a name")?;
        if self.rest().starts_with('(') {
            return match quoted {
                true => self.enclosed(|_| Ok(Term::Named(name))),
                false => self.nested(|parser| parser.enclosed(|parser| parser.call(name))),
            };
        }
        if !self.rest().starts_with('.') {
            if !quoted && self.variables.contains(&name) {
                return Ok(Term::Variable(name));
            }
            if let Some(given) = Given::from_word(name.as_str()).filter(|_| !quoted && !self.in_scenario) {
                return Ok(Term::Given(given));
            }
            self.at = at;
            if let Some(comparison) = self.comparison_of_actors()? {
                return Ok(comparison);
            }
        }
        self.at = at;
        self.read().map(Term::Read)
    }

    fn at_side(&self) -> bool {
        matches!(self.word(), "source" | "target")
    }

    /// Parses a comparison of actors, such as `source == target` or, in a scenario, `a != b`.
    fn comparison_of_actors(&mut self) -> Parsed<Option<Term>> {
        let compares_two_names = |parser: &mut Self| {
            let is_name = |parser: &mut Self| !parser.at_digits() && parser.identifier("").is_ok();
            is_name(parser)
                && (parser.eat("==") || parser.eat("!="))
                && is_name(parser)
                && !parser.rest().starts_with(['.', '('])
        };
        if !(if self.in_scenario { self.looks_ahead(compares_two_names) } else { self.at_side() }) {
            return Ok(None);
        }
        let left = self.who()?;
        if self.eat("==") {
            Ok(Some(Term::Same(left, self.who()?)))
        } else if self.eat("!=") {
            Ok(Some(Term::Different(left, self.who()?)))
        } else {
            Err(self.expected("`.` and an attribute, `==` or `!=`"))
        }
    }

    pub(super) fn who(&mut self) -> Parsed<Who> {
        if self.in_scenario {
            self.name("an actor").map(Who::Actor)
        } else if self.eat_word("source") {
            Ok(Who::Source)
        } else if self.eat_word("target") {
            Ok(Who::Target)
        } else {
            Err(self.expected("`source` or `target`"))
        }
    }

    pub(super) fn read(&mut self) -> Parsed<Read> {
        let plain = |who, attribute| Read { who, attribute, base: false, snapshot: false };
        let who = if self.in_scenario {
            // In `big-orc.Health` the hyphen is part of the actor's name, because a step cannot read a bare `big`.
            let name = self.joined("an actor", &['-'])?;
            if !self.rest().starts_with('.') {
                return Ok(plain(None, AttributeName { set: None, name }));
            }
            Some(Who::Actor(name))
        } else {
            self.at_side().then(|| self.who()).transpose()?
        };
        if who.is_some() {
            self.expect(".")?;
        }
        Ok(plain(who, self.attribute()?))
    }
}

fn height(formula: &Formula) -> usize {
    1 + formula.children().into_iter().map(height).max().unwrap_or(0)
}

pub(crate) fn too_high(span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("this formula chains more than {MAX_HEIGHT} operations"))
        .with_help("split it, or group its terms in parentheses")
}
