//! Checks the statements, variables and size of scripts.

use super::Validator;
use super::formula::FormulaSummary;
use super::needs::{Need, Site};
use crate::limits::{MAX_NESTING, MAX_TERMS};
use crate::parse::{is_letter, is_reserved, too_deep, too_long};
use crate::suggest::unknown;
use crate::visit::DefinitionKind;
use crate::{
    Action, Argument, Assignment, AttributeName, CommitPart, Diagnostic, Name, Span, Statement, Wait, Word, visit,
};

impl Validator<'_> {
    pub fn script(&mut self, script: &[Statement], site: Site) -> FormulaSummary {
        if let Some(extra) = visit::statements(script).nth(MAX_TERMS) {
            self.report(too_long(extra.span));
            return FormulaSummary::default();
        }
        self.warn_of_unread_variables(script, site);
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
                let is_loop = matches!(statement.action, Action::ForTarget(_)) && site.allows.has(Need::TargetLoop);
                let inner =
                    if is_loop { site.narrowed("an ability's `for target`", &[Need::TargetLoop]) } else { site };
                summary.join(self.block(block, inner, depth + 1));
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
        for need in self.references(action, span, site) {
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
            Argument::From(_) => Some(((true, "from"), span)),
            Argument::Tag(_) => None,
        });
        let (keywords, callers): (Vec<_>, Vec<_>) = named.partition(|((is_keyword, _), _)| *is_keyword);
        let has = |wanted| keywords.iter().any(|((_, keyword), _)| *keyword == wanted);
        if has("from") && matches!(action, Action::Apply(..)) {
            summary.join(self.need(Need::From, site, span, None));
        } else if has("from") {
            self.error(span, "only `apply` has `from`");
        }
        if matches!(action, Action::Event(..)) && has("level") {
            self.error(span, "an event has no level");
        }
        for list in [keywords, callers] {
            self.distinct("the argument", "given", list.into_iter().map(|((_, name), span)| (name, span)));
        }
        summary
    }

    /// Checks the names in a statement, and gives what it needs from its place.
    fn references(&mut self, action: &Action, span: Span, site: Site) -> Vec<Need> {
        let mut needs = Vec::new();
        match action {
            Action::Assign(name, ..) if self.variables.contains(&name.name) && self.may_mean_variable(name, site) => {}
            Action::Assign(attribute, how @ (Assignment::Multiply | Assignment::Divide), _) => {
                let sign = how.word().trim_end_matches('=');
                let error =
                    Diagnostic::error(span, format!("`{how}` is for variables, and `{attribute}` is an attribute"))
                        .with_help(format!("in a hook, write `{attribute} = base({attribute}) {sign} ...`"));
                self.attribute(attribute).into_iter().for_each(|_| self.report(error.clone()));
            }
            Action::Assign(name, ..) if !site.allows.has(Need::Write) && self.index.attribute(name).is_none() => {
                let known = self.variables.names().iter().map(Name::as_str).take_while(|_| self.suggests());
                let mut error = unknown("variable", &name.to_string(), name.name.span(), known);
                error.help.get_or_insert_with(|| format!("declare it first, with `let {name} = ...`"));
                self.report(error);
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
            Action::CommitOnly(CommitPart::Cost) => Some(Need::CommitCost),
            Action::CommitOnly(CommitPart::Cooldown) => Some(Need::CommitCooldown),
            Action::AddTag(_) => Some(Need::Output),
            Action::ForTarget(_) => Some(Need::TargetLoop),
            Action::Cancel | Action::While(..) => Some(Need::Ability),
            Action::Wait(..) => Some(Need::Wait),
            Action::Native(_) => Some(Need::Native),
            Action::Activate(_) | Action::Repeat(..) | Action::Hold(..) | Action::Launch(..) | Action::Play(..) => {
                Some(Need::Ability)
            }
            _ => None,
        });
        needs
    }

    /// NUM-7: where attributes can be written, an attribute's name means the attribute, even if a variable has it too.
    pub fn may_mean_variable(&self, name: &AttributeName, site: Site) -> bool {
        name.set.is_none() && !(site.allows.has(Need::Write) && self.index.attribute(name).is_some())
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
