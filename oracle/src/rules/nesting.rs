//! NUM-5: whether a callback's declarations use `native`. All of them count, even those that could never run.

use super::Rules;
use gas_schema::{Action, Argument, Formula, Name, Native, Script, Term, Wait};

impl Rules {
    pub(super) fn declares_native(&self, native: &Native) -> bool {
        let mut search = Search { rules: self, seen: Vec::new() };
        native.reads.iter().any(|read| search.formula(&read.body))
            || native.actions.iter().any(|action| search.script(&action.body))
            || native.waits.iter().any(|wait| search.waits(&wait.body))
    }
}

/// Each method says whether it finds `native`.
struct Search<'r> {
    rules: &'r Rules,
    /// The `[formulas]` entries already entered, since one may use itself.
    seen: Vec<Name>,
}

impl Search<'_> {
    fn formula(&mut self, formula: &Formula) -> bool {
        match &formula.term {
            Term::Native(_) => true,
            Term::Named(name) if self.seen.contains(name) => false,
            Term::Named(name) => {
                self.seen.push(name.clone());
                self.rules.formula(name).is_some_and(|entry| self.formula(entry))
            }
            Term::Negate(inner)
            | Term::Not(inner)
            | Term::Before(inner)
            | Term::Curve(_, inner)
            | Term::Caller(_, Some(inner)) => self.formula(inner),
            Term::Binary(_, left, right) => self.formula(left) || self.formula(right),
            Term::Call(_, arguments) => arguments.iter().any(|argument| self.formula(argument)),
            Term::Number(_)
            | Term::Variable(_)
            | Term::Given(_)
            | Term::Read(_)
            | Term::Caller(_, None)
            | Term::Has(..)
            | Term::SpecHas(_)
            | Term::Count(..)
            | Term::Same(..)
            | Term::Different(..)
            | Term::Stacks(..)
            | Term::Remaining(..)
            | Term::Probe(_) => false,
        }
    }

    fn script(&mut self, script: &Script) -> bool {
        script.iter().any(|statement| match &statement.action {
            Action::Native(_) => true,
            Action::Let(_, formula)
            | Action::Assign(_, _, formula)
            | Action::Absorb(_, _, formula)
            | Action::Output(_, _, formula)
            | Action::Shift(_, _, formula)
            | Action::Notify(_, formula)
            | Action::Play(_, formula) => self.formula(formula),
            Action::If(test, yes, no) => self.formula(test) || self.script(yes) || self.script(no),
            Action::Repeat(passes, body) => self.formula(passes) || self.script(body),
            Action::Apply(_, _, arguments) | Action::Hold(_, _, arguments) | Action::Launch(_, arguments) => {
                self.arguments(arguments)
            }
            Action::Remove(_, _, counts) => counts.iter().any(|(_, count)| self.formula(count)),
            Action::Event(_, _, magnitude, arguments) => {
                magnitude.iter().any(|magnitude| self.formula(magnitude)) || self.arguments(arguments)
            }
            Action::Wait(_, waits) => self.waits(waits),
            Action::Stop | Action::Cue(_) | Action::Commit | Action::Activate(_) => false,
        })
    }

    fn arguments(&mut self, arguments: &[Argument]) -> bool {
        arguments.iter().any(|argument| match argument {
            Argument::Level(formula) | Argument::Caller(_, formula) => self.formula(formula),
            Argument::Tag(_) => false,
        })
    }

    fn waits(&mut self, waits: &[Wait]) -> bool {
        waits.iter().any(|wait| match wait {
            Wait::Time(formula) | Wait::Until(formula) => self.formula(formula),
            Wait::Montage | Wait::Event(_) | Wait::Press | Wait::Release => false,
        })
    }
}
