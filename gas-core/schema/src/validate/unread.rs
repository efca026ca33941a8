//! Warns of variables that are never read, such as a `let` in an `if` that was meant as an assignment.

use super::Validator;
use super::needs::Site;
use crate::limits::MAX_NESTING;
use crate::{Action, Name, Statement, Term, visit};
use std::collections::BTreeMap;

struct Variable<'s> {
    name: &'s Name,
    is_read: bool,
    /// The variable of the same name that this one hides.
    hides: Option<usize>,
}

#[derive(Default)]
struct VariableUses<'s> {
    all: Vec<Variable<'s>>,
    in_scope: BTreeMap<&'s Name, usize>,
    /// The statements that assign a name that a variable in scope has.
    assignments: Vec<&'s Statement>,
}

impl<'s> VariableUses<'s> {
    fn block(&mut self, script: &'s [Statement], depth: usize) {
        let mut declared = Vec::new();
        for statement in script {
            for formula in statement.formulas().into_iter().flat_map(visit::terms) {
                if let Term::Variable(name) = &formula.term
                    && let Some(&place) = self.in_scope.get(name)
                {
                    self.all[place].is_read = true;
                }
            }
            for block in statement.blocks().into_iter().filter(|_| depth < MAX_NESTING) {
                self.block(block, depth + 1);
            }
            match &statement.action {
                Action::Let(name, _) | Action::Absorb(Some(name), ..) | Action::Wait(Some(name), _) => {
                    declared.push(self.all.len());
                    let hides = self.in_scope.insert(name, self.all.len());
                    self.all.push(Variable { name, is_read: false, hides });
                }
                Action::Assign(name, ..) if self.in_scope.contains_key(&name.name) => self.assignments.push(statement),
                _ => {}
            }
        }
        for Variable { name, hides, .. } in declared.into_iter().rev().map(|place| &self.all[place]) {
            match hides {
                Some(outer) => self.in_scope.insert(name, *outer),
                None => self.in_scope.remove(name),
            };
        }
    }
}

impl Validator<'_> {
    pub fn warn_of_unread_variables(&mut self, script: &[Statement], site: Site) {
        let mut uses = VariableUses::default();
        uses.block(script, 0);
        for Variable { name, hides, .. } in uses.all.iter().filter(|variable| !variable.is_read) {
            let help = match hides {
                Some(_) => format!("this `let` makes a new variable; to change the earlier one, write `{name} = ...`"),
                None => "a variable lasts to the end of its block; use it, or take it out".to_owned(),
            };
            self.warn(name.span(), format!("the variable `{name}` is never read"), help);
        }
        for statement in uses.assignments {
            if let Action::Assign(name, ..) = &statement.action
                && name.set.is_none()
                && !self.may_mean_variable(name, site)
            {
                let message = format!("this writes the attribute `{name}`, and not the variable");
                self.warn(statement.span, message, "give the variable another name");
            }
        }
    }
}
