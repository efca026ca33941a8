//! Checks the statements, variables and size of scripts.

use super::Validator;
use super::formula::FormulaSummary;
use super::needs::{Need, Site};
use crate::limits::{MAX_NESTING, MAX_TERMS};
use crate::parse::{is_letter, is_reserved, too_deep, too_long};
use crate::visit::DefinitionKind;
use crate::{Action, Argument, Diagnostic, Name, Span, Statement, Wait, visit};

impl Validator<'_> {
    pub fn script(&mut self, script: &[Statement], site: Site) -> FormulaSummary {
        if let Some(extra) = visit::statements(script).nth(MAX_TERMS) {
            self.report(too_long(extra.span));
            return FormulaSummary::default();
        }
        self.block(script, site, 0)
    }

    fn block(&mut self, script: &[Statement], site: Site, depth: usize) -> FormulaSummary {
        let (mut summary, in_scope) = (FormulaSummary::default(), self.variables.names().len());
        for statement in script {
            summary.join(self.statement(statement, site));
            for block in statement.blocks() {
                if depth == MAX_NESTING {
                    self.report(too_deep(statement.span));
                    break;
                }
                summary.join(self.block(block, site, depth + 1));
            }
            if let Action::Let(name, _) | Action::Absorb(Some(name), ..) | Action::Wait(Some(name), _) =
                &statement.action
            {
                self.declare(name);
            }
        }
        self.variables.truncate(in_scope);
        summary
    }

    pub fn declare(&mut self, variable: &Name) {
        let text = variable.as_str();
        if !text.starts_with(|c: char| !c.is_ascii_digit()) || !text.chars().all(is_letter) || is_reserved(text) {
            self.error(variable.span(), format!("`{variable}` cannot be a variable's name"));
        }
        self.variables.declare(variable);
    }

    /// Checks a statement, but not the blocks inside it.
    fn statement(&mut self, statement: &Statement, site: Site) -> FormulaSummary {
        let (action, span) = (&statement.action, statement.span);
        let mut summary = FormulaSummary { terms: 1, ..FormulaSummary::default() };
        for need in self.references(action, span) {
            summary.join(self.need(need, site, span, None));
        }
        match action {
            Action::Wait(_, waits) => summary.join(self.waits(waits, site, span)),
            Action::Native(name) => {
                let native = self.native_use(name, site, true);
                self.count_terms(native.terms, span);
                summary.join(native);
            }
            _ => statement.formulas().into_iter().for_each(|formula| summary.join(self.formula(formula, site))),
        }
        let named = statement.arguments().iter().filter_map(|argument| match argument {
            Argument::Level(level) => Some(((true, "level"), level.span)),
            Argument::Caller(name, _) => Some(((false, name.as_str()), name.span())),
            Argument::Tag(_) => None,
        });
        let (levels, callers): (Vec<_>, Vec<_>) = named.partition(|((is_level, _), _)| *is_level);
        if matches!(action, Action::Event(..)) && !levels.is_empty() {
            self.error(span, "an event has no level");
        }
        for list in [levels, callers] {
            self.distinct("the argument", "given", list.into_iter().map(|((_, name), span)| (name, span)));
        }
        summary
    }

    /// Checks the names in a statement, and gives what it needs from its place.
    fn references(&mut self, action: &Action, span: Span) -> Vec<Need> {
        let mut needs = Vec::new();
        match action {
            Action::Assign(attribute, ..)
                if attribute.set.is_none()
                    && self.variables.contains(&attribute.name)
                    && self.index.attribute(attribute).is_none() =>
            {
                let error = Diagnostic::error(span, format!("the variable `{attribute}` cannot be changed"));
                self.report(error.with_help(format!("a new `let {attribute} = ...` hides it")));
            }
            Action::Assign(attribute, ..) | Action::Absorb(_, attribute, _) | Action::Output(attribute, ..) => {
                self.attribute(attribute);
                needs.push(if matches!(action, Action::Output(..)) { Need::Output } else { Need::Write });
            }
            Action::Apply(effect, ..) | Action::Hold(effect, ..) | Action::Launch(effect, _) => {
                self.name(DefinitionKind::Effect, effect);
            }
            Action::Remove(selector, _, counts) => {
                self.selector(selector);
                self.distinct("the argument", "given", counts.iter().map(|(count, _)| (*count, span)));
            }
            Action::Shift(selector, ..) => drop(self.selector(selector)),
            Action::Activate(ability) => self.names(DefinitionKind::Ability, [ability]),
            Action::Notify(name, _) | Action::Play(name, _) => self.free_name(name),
            _ => {}
        }
        if let Action::Apply(_, who, _)
        | Action::Hold(_, who, _)
        | Action::Remove(_, who, _)
        | Action::Shift(_, who, _)
        | Action::Event(_, who, ..) = action
        {
            needs.push(self.who(who));
        }
        needs.extend(match action {
            Action::Commit => Some(Need::Commit),
            Action::Wait(..) => Some(Need::Wait),
            Action::Native(_) => Some(Need::Native),
            Action::Activate(_) | Action::Repeat(..) | Action::Hold(..) | Action::Launch(..) | Action::Play(..) => {
                Some(Need::Ability)
            }
            _ => None,
        });
        needs
    }

    pub fn waits(&mut self, waits: &[Wait], site: Site, span: Span) -> FormulaSummary {
        if !(1..=MAX_NESTING).contains(&waits.len()) {
            self.error(span, format!("`wait_any` takes from 1 to {MAX_NESTING} waits"));
        }
        let watched = site.narrowed("a wait until something", &[Need::Random, Need::Effects, Need::Elapsed]);
        let mut summary = FormulaSummary::default();
        for wait in waits {
            match wait {
                Wait::Time(seconds) => summary.join(self.formula(seconds, site)),
                Wait::Until(condition) => summary.join(self.formula(condition, watched)),
                _ => {}
            }
        }
        summary
    }
}
