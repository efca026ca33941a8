//! Parses the terms of a formula that are written as calls, such as `min(a, b)` and `has(target, Tag)`.

use super::{Parsed, Parser, is_statement};
use crate::suggest::{spellings, unknown};
use crate::{Diagnostic, Function, Name, Probe, Read, Term, Word};

/// The built-in calls that rules may use besides those of [`Function`].
const CALLS: [&str; 10] =
    ["base", "snapshot", "caller", "curve", "native", "has", "count", "stacks", "remaining", "before"];
const PROBES: [&str; 9] =
    ["now", "running", "granted", "playing", "notified", "cues", "pending", "rejected", "corrections"];

/// Whether `name(...)` is a built-in call that rules may use.
pub(crate) fn is_built_in(name: &str) -> bool {
    CALLS.contains(&name) || Function::from_word(name).is_some()
}

pub(crate) fn is_probe(name: &str) -> bool {
    PROBES.contains(&name)
}

impl Parser<'_> {
    /// Parses the arguments of `name(...)`, and returns the whole term.
    pub(super) fn call(&mut self, name: Name) -> Parsed<Term> {
        if let Some(function) = Function::from_word(name.as_str()) {
            return self.function(function, &name);
        }
        Ok(match name.as_str() {
            "base" => Term::Read(Read { base: true, ..self.wrapped_read("snapshot")? }),
            "snapshot" => Term::Read(Read { snapshot: true, ..self.wrapped_read("base")? }),
            "caller" => {
                let name = self.name("the name of a caller value")?;
                Term::Caller(name, self.eat_comma().then(|| self.formula().map(Box::new)).transpose()?)
            }
            "curve" => Term::Curve(self.name("a curve")?, Box::new(self.then(Self::formula)?)),
            "native" => Term::Native(self.name("a native callback")?),
            "has" if !self.in_scenario && self.eat_word("spec") => Term::SpecHas(self.then(Self::inner_query)?),
            "has" => Term::Has(self.who()?, self.then(Self::inner_query)?),
            "count" => Term::Count(self.who()?, self.then(Self::tag)?),
            "stacks" => Term::Stacks(self.who()?, self.then(Self::selector)?),
            "remaining" => Term::Remaining(self.who()?, self.then(Self::selector)?),
            "before" => Term::Before(Box::new(self.formula()?)),
            word if self.in_scenario && is_probe(word) => Term::Probe(self.probe(word)?),
            // A `[formulas]` entry may have any of these names, and then the name means that entry.
            "now" if self.known.lacks_formula(&name) => Term::Probe(Probe::Now),
            _ if self.rest().starts_with(')') => Term::Named(name),
            "running" => Term::Running(self.who()?, self.then(|parser| parser.name("an ability"))?),
            "held_for" => Term::HeldFor(self.who()?, self.then(Self::inner_query)?),
            word if is_probe(word) => {
                return Err(Diagnostic::error(name.span(), format!("`{word}` is only for a scenario's steps")));
            }
            word if is_statement(word) => {
                return Err(Diagnostic::error(
                    name.span(),
                    format!("`{word}` is a statement, and cannot stand in a formula"),
                ));
            }
            word => {
                let probes = PROBES.into_iter().filter(|_| self.in_scenario);
                return Err(unknown("function", word, name.span(), spellings::<Function>().chain(CALLS).chain(probes)));
            }
        })
    }

    fn function(&mut self, function: Function, name: &Name) -> Parsed<Term> {
        let mut arguments = Vec::new();
        let mut more = !self.rest().starts_with(')');
        while more {
            self.count_term()?;
            arguments.push(self.formula()?);
            more = self.eat_comma();
        }
        if arguments.len() != function.arity() && self.rest().starts_with([')', ',']) {
            return Err(Diagnostic::error(name.span(), wrong_arity(function, arguments.len())));
        }
        Ok(Term::Call(function, arguments))
    }

    /// Parses the argument of `base` or `snapshot`: an attribute, which may be wrapped in the `other` of the two.
    fn wrapped_read(&mut self, other: &str) -> Parsed<Read> {
        if !self.looks_ahead(|parser| parser.eat_word(other) && parser.eat("(")) {
            return self.read();
        }
        self.eat(other);
        Ok(Read { base: true, snapshot: true, ..self.enclosed(Self::read)? })
    }

    fn probe(&mut self, word: &str) -> Parsed<Probe> {
        let mut pair = |second: &str| Ok((self.name("an actor")?, self.then(|parser| parser.name(second))?));
        match word {
            "running" => pair("an ability").map(|(actor, ability)| Probe::Running(actor, ability)),
            "granted" => pair("an ability").map(|(actor, ability)| Probe::Granted(actor, ability)),
            "playing" => pair("a montage").map(|(actor, montage)| Probe::Playing(actor, montage)),
            "notified" => pair("a notification").map(|(actor, name)| Probe::Notified(actor, name)),
            "cues" => {
                let (actor, tag) = (self.name("an actor")?, self.then(Self::tag)?);
                Ok(Probe::Cues(actor, tag, self.then(|parser| parser.choice("kind of cue"))?))
            }
            "rejected" => self.name("a label").map(Probe::Rejected),
            "pending" => Ok(Probe::Pending),
            "corrections" => Ok(Probe::Corrections),
            _ => Ok(Probe::Now),
        }
    }
}

pub(crate) fn wrong_arity(function: Function, found: usize) -> String {
    let plural = if function.arity() == 1 { "" } else { "s" };
    format!("`{function}` takes {} argument{plural}, not {found}", function.arity())
}
