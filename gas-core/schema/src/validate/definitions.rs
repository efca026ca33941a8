//! Checks each named formula and native callback once, and summarizes it for the places that use it.

use super::Validator;
use super::formula::FormulaSummary;
use super::needs::{Need, Site};
use crate::limits::MAX_SHOWN;
use crate::parse::is_built_in;
use crate::visit::{self, DefinitionKind, FieldKind};
use crate::{Formula, Name, Native, NativeBody, Template, Term};
use std::collections::BTreeSet;

/// A named formula or a native callback, by its place in its list.
pub(super) type Definition = (DefinitionKind, usize);

impl<'a> Validator<'a> {
    /// Summarizes each definition after those that it uses. An explicit stack keeps long chains off the call stack.
    pub fn summarize_definitions(&mut self) {
        let formulas = (0..self.rules.formulas.len()).map(|place| (DefinitionKind::Formula, place));
        let (mut entered, mut cycles) = (BTreeSet::new(), 0);
        for root in formulas.chain((0..self.rules.natives.len()).map(|place| (DefinitionKind::Native, place))) {
            let mut path: Vec<_> = entered.insert(root).then(|| (root, self.uses(root))).into_iter().collect();
            while let Some((definition, uses)) = path.last_mut() {
                match uses.pop() {
                    Some(used) if entered.insert(used) => path.push((used, self.uses(used))),
                    Some(used) if !self.summaries.contains_key(&used) && cycles < MAX_SHOWN => {
                        cycles += 1;
                        self.cycle(&path.iter().map(|(it, _)| *it).skip_while(|it| *it != used).collect::<Vec<_>>());
                    }
                    Some(_) => {}
                    None => {
                        let definition = *definition;
                        let summary = self.summarize(definition);
                        self.summaries.insert(definition, summary);
                        path.pop();
                    }
                }
            }
        }
    }

    fn name_of(&self, (kind, place): Definition) -> &'a Name {
        if kind == DefinitionKind::Formula { &self.rules.formulas[place].0 } else { &self.rules.natives[place].name }
    }

    fn cycle(&mut self, cycle: &[Definition]) {
        let first = self.name_of(cycle[0]);
        let names: Vec<&str> = cycle.iter().take(16).map(|&it| self.name_of(it).as_str()).collect();
        self.error(first.span(), format!("`{first}` uses itself, in a cycle: {} -> {first}", names.join(" -> ")));
    }

    /// Every term that is written in a definition.
    pub fn terms_of(&self, (kind, place): Definition) -> Vec<&'a Formula> {
        if kind == DefinitionKind::Formula {
            return visit::terms(&self.rules.formulas[place].1).collect();
        }
        let native = &self.rules.natives[place];
        let waits = native.waits.iter().flat_map(|waits| &waits.body).filter_map(|wait| wait.formula());
        let formulas = native.reads.iter().map(|read| &read.body).chain(waits).flat_map(visit::terms);
        formulas.chain(native.actions.iter().flat_map(|action| visit::script_terms(&action.body))).collect()
    }

    pub fn definition_used_by(&self, term: &Term) -> Option<Definition> {
        let (kind, name) = match term {
            Term::Named(name) => (DefinitionKind::Formula, name),
            Term::Native(name) => (DefinitionKind::Native, name),
            _ => return None,
        };
        Some((kind, self.index.place(kind, name)?))
    }

    fn uses(&self, definition: Definition) -> Vec<Definition> {
        let uses = self.terms_of(definition).into_iter().filter_map(|formula| self.definition_used_by(&formula.term));
        uses.collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn summarize(&mut self, definition @ (kind, place): Definition) -> FormulaSummary {
        let (rules, name) = (self.rules, self.name_of(definition));
        self.owner = Some((kind, name));
        if kind == DefinitionKind::Native {
            return self.native(&rules.natives[place]);
        }
        if is_built_in(name.as_str()) {
            self.error(name.span(), format!("`{name}` is a built-in function, so it cannot name a formula"));
        }
        self.formula(&rules.formulas[place].1, Site::of(FieldKind::Definition))
    }

    fn native(&mut self, native: &Native) -> FormulaSummary {
        let site = Site::of(FieldKind::Definition)
            .narrowed("what a native callback declares", &[Need::Native, Need::Wait, Need::TargetLoop]);
        let (span, mut summary) = (native.name.span(), FormulaSummary::default());
        if matches!(native.body, NativeBody::Formula(_)) && !(native.actions.is_empty() && native.waits.is_empty()) {
            self.error(span, "a native formula can declare only reads");
        }
        self.at_most(native.reads.len() + native.actions.len() + native.waits.len(), "declaration", Some(span));
        for read in &native.reads {
            summary.join(self.template(read, |validator| validator.formula(&read.body, site)));
        }
        for action in &native.actions {
            summary.join(self.template(action, |validator| validator.script(&action.body, site)));
        }
        for waits in &native.waits {
            summary.join(self.template(waits, |validator| validator.waits(&waits.body, site, span)));
        }
        summary
    }

    fn template<T>(
        &mut self,
        template: &Template<T>,
        check: impl FnOnce(&mut Self) -> FormulaSummary,
    ) -> FormulaSummary {
        self.distinct("the parameter", "given", template.parameters.iter().map(|name| (name, name.span())));
        template.parameters.iter().for_each(|parameter| self.declare(parameter));
        let summary = check(self);
        self.variables.truncate(0);
        summary
    }
}
