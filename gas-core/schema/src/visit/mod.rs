//! Walks over formulas, scripts, rules and steps, in the order written. None expands `[formulas]` or native callbacks.

mod children;
mod definitions;
mod parts;
mod step_names;

pub use crate::format::{Field, Table, tables::fields};
pub(crate) use definitions::named;
pub use definitions::{DefinitionKind, Named};
pub use parts::{FieldKind, Part, PartMut, QuerySubject, actions, parts, parts_mut};
pub use step_names::{NameKind, StepNames};

use crate::{Action, Argument, Command, Expectation, Formula, Inputs, Name, Probe, Query, Request, RequestKind};
use crate::{Line, RuleSet, Scenario, Selector, Statement, Step, Tag, Term, Vocabulary, Wait};

/// Yields parents before children. An explicit stack keeps deep trees from overflowing the call stack.
fn preorder<'a, T, I: DoubleEndedIterator<Item = &'a T>>(
    roots: &'a [T],
    children: impl Fn(&'a T) -> I,
) -> impl Iterator<Item = &'a T> {
    let mut stack: Vec<&T> = roots.iter().rev().collect();
    std::iter::from_fn(move || {
        let node = stack.pop()?;
        stack.extend(children(node).rev());
        Some(node)
    })
}

/// A formula and every formula inside it.
pub fn terms(formula: &Formula) -> impl Iterator<Item = &Formula> {
    preorder(std::slice::from_ref(formula), |formula| formula.children().into_iter())
}

/// Every statement of a script, those in blocks included.
pub fn statements(script: &[Statement]) -> impl Iterator<Item = &Statement> {
    preorder(script, |statement| statement.blocks().into_iter().flatten())
}

/// Every term of every formula of a script.
pub fn script_terms(script: &[Statement]) -> impl Iterator<Item = &Formula> {
    statements(script).flat_map(Statement::formulas).flat_map(terms)
}

pub(crate) fn query_tags(query: &Query) -> impl Iterator<Item = &Tag> {
    preorder(std::slice::from_ref(query), |query| query.children().iter()).filter_map(|query| match query {
        Query::Tag(tag) | Query::Exact(tag) => Some(tag),
        _ => None,
    })
}

impl Vocabulary {
    fn selector(&mut self, selector: &Selector) {
        if let Selector::Labels(query) = selector {
            self.tags.extend(query_tags(query).cloned());
        }
    }

    fn formula(&mut self, formula: &Formula) {
        for formula in terms(formula) {
            match &formula.term {
                Term::Caller(name, _) => self.callers.push(name.clone()),
                Term::Has(_, query) | Term::SpecHas(query) | Term::HeldFor(_, query) => {
                    self.tags.extend(query_tags(query).cloned())
                }
                Term::Count(_, tag) | Term::Probe(Probe::Cues(_, tag, _)) => self.tags.push(tag.clone()),
                Term::Stacks(_, selector) | Term::Remaining(_, selector) => self.selector(selector),
                _ => {}
            }
        }
    }

    fn wait(&mut self, wait: &Wait) {
        if let Wait::Event(tag) | Wait::ExactEvent(tag) = wait {
            self.tags.push(tag.clone());
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match &statement.action {
            Action::Remove(selector, ..) | Action::Shift(selector, ..) => self.selector(selector),
            Action::Event(tag, ..) | Action::Cue(tag) | Action::AddTag(tag) => self.tags.push(tag.clone()),
            Action::Wait(_, waits) => waits.iter().for_each(|wait| self.wait(wait)),
            _ => {}
        }
        for argument in statement.arguments() {
            match argument {
                Argument::Caller(name, _) => self.callers.push(name.clone()),
                Argument::Tag(tag) => self.tags.push(tag.clone()),
                Argument::Level(_) | Argument::From(_) => {}
            }
        }
        statement.formulas().into_iter().for_each(|formula| self.formula(formula));
    }

    fn inputs(&mut self, inputs: &Inputs) {
        self.tags.extend(inputs.tags.iter().cloned());
        self.callers.extend(inputs.callers.iter().map(|(name, _)| name.clone()));
    }

    fn request(&mut self, request: &Request<Name>) {
        match &request.kind {
            RequestKind::Activate { inputs, .. } => self.inputs(inputs),
            RequestKind::Press { input } | RequestKind::Release { input } => self.tags.push(input.clone()),
            RequestKind::Event { tag, inputs, .. } => {
                self.tags.push(tag.clone());
                self.inputs(inputs);
            }
            RequestKind::Cancel { .. } => {}
        }
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Command(command) | Step::Repeated(command, _) => match command {
                Command::Tag { changes, .. } => self.tags.extend(changes.iter().map(|(_, tag)| tag.clone())),
                Command::Spec { inputs, .. } | Command::Apply { inputs, .. } => self.inputs(inputs),
                Command::RemoveSelected { selector, .. } => self.selector(selector),
                Command::Grant { input, .. } => self.tags.extend(input.clone()),
                Command::Request(request) => self.request(request),
                _ => {}
            },
            Step::Request(_, request, _) => self.request(request),
            Step::Until(formula, _) | Step::Measure(_, formula) | Step::Expect(_, Expectation::Holds(formula)) => {
                self.formula(formula);
            }
            _ => {}
        }
    }
}

impl RuleSet {
    /// Every tag and caller value that the rules declare or use, native callbacks and `[check]` included.
    pub fn vocabulary(&self) -> Vocabulary {
        let mut found = Vocabulary::default();
        parts(self, &mut |part| match part {
            Part::Formula(_, formula) => found.formula(formula),
            Part::Script(_, script) => statements(script).for_each(|statement| found.statement(statement)),
            Part::Wait(wait) => {
                found.wait(wait);
                wait.formula().into_iter().for_each(|formula| found.formula(formula));
            }
            Part::Query(_, query) => found.tags.extend(query_tags(query).cloned()),
            Part::Tag(tag) => found.tags.push(tag.clone()),
            Part::Caller(name) => found.callers.push(name.clone()),
            Part::Reference(..) => {}
        });
        found.callers.extend(self.check.callers.iter().map(|(name, _)| name.clone()));
        found
    }
}

impl Scenario {
    /// The tags and caller values that the steps use.
    pub fn vocabulary(&self) -> Vocabulary {
        vocabulary(&self.lines)
    }

    /// How many steps it has, without `seed` and `expect` lines.
    #[doc(hidden)]
    pub fn length(&self) -> usize {
        self.lines.iter().filter(|line| line.step.counts_toward_length()).count()
    }
}

/// The tags and caller values that these steps use.
pub fn vocabulary(lines: &[Line]) -> Vocabulary {
    let mut found = Vocabulary::default();
    lines.iter().for_each(|line| found.step(&line.step));
    found
}

impl Step {
    /// Whether it counts toward a scenario's length, as all but `expect` lines do.
    pub fn counts_toward_length(&self) -> bool {
        !matches!(self, Self::Expect(..))
    }
}
