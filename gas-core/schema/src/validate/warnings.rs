//! Warns of rules that are legal, but almost surely a mistake.

use super::Validator;
use super::effects::lasts_without_period;
use super::index::{SetAndName, with_parents};
use crate::suggest::nearest;
use crate::visit::DefinitionKind;
use crate::{Action, Effect, Formula, Function, Given, Operation, Operator, Span, Tag, Term, visit};
use std::collections::BTreeSet;

impl<'a> Validator<'a> {
    pub fn warn_of_rules(&mut self) {
        let rules = self.rules;
        for attribute in rules.attribute_sets.iter().flat_map(|set| &set.attributes) {
            if let Some(formula) = attribute.pre_execute.as_ref().filter(|formula| is_arithmetic(formula)) {
                let help = "it only vetoes, when it is zero; to change the amount, use `pre_execute_magnitude`";
                self.warn(formula.span, "this `pre_execute` is arithmetic, but its value is not the magnitude", help);
            }
        }
        let (read, mut scaled) = (self.read_by_executions(), BTreeSet::new());
        for effect in &rules.effects {
            self.owner = Some((DefinitionKind::Effect, &effect.name));
            for modifier in effect.modifiers.iter().filter(|_| lasts_without_period(effect)) {
                let is_conditional = modifier.source_tags.is_some() || modifier.target_tags.is_some();
                if is_conditional && self.index.attribute(&modifier.attribute).is_some_and(|it| !read.contains(&it)) {
                    let message = format!(
                        "no execution reads `{}`, so this conditional modifier never sees a tag",
                        modifier.attribute
                    );
                    self.warn(modifier.attribute.name.span(), message, "to test the target's own tags, use `ongoing`");
                }
            }
            for execution in effect.executions.iter().filter(|_| scales(effect)) {
                if let Some(place) =
                    self.index.place(DefinitionKind::Execution, &execution.name).filter(|&it| scaled.insert(it))
                {
                    self.warn_of_outputs(effect, place);
                }
            }
        }
        self.owner = None;
    }

    fn warn_of_outputs(&mut self, effect: &Effect, execution: usize) {
        for statement in visit::statements(&self.rules.executions[execution].1) {
            if let Action::Output(_, operation, magnitude) = &statement.action
                && visit::terms(magnitude).any(|formula| formula.term == Term::Given(Given::Stacks))
            {
                self.warn_if_scaled_twice(effect, *operation, magnitude.span);
            }
        }
    }

    /// Warns if stacking also scales a magnitude by the count. The caller has found that it reads `stacks`.
    pub fn warn_if_scaled_twice(&mut self, effect: &Effect, operation: Operation, span: Span) {
        if scales(effect) && operation != Operation::Override {
            let message = format!("this magnitude reads `stacks`, and `{}` also scales it by the count", effect.name);
            self.warn(span, message, "take `stacks` out, or add `scale = false` to `stacking`");
        }
    }

    /// The attributes whose reads are contextual (SPEC-4), and those that `absorb` goes through.
    fn read_by_executions(&self) -> BTreeSet<SetAndName<'a>> {
        let scripts = || self.rules.executions.iter().map(|(_, script)| script);
        let mut terms: Vec<&Formula> = scripts().flat_map(|script| visit::script_terms(script)).collect();
        let (mut read, mut entered) = (BTreeSet::new(), BTreeSet::new());
        for statement in scripts().flat_map(|script| visit::statements(script)) {
            if let Action::Native(name) = &statement.action
                && let Some(place) = self.index.place(DefinitionKind::Native, name)
                && entered.insert((DefinitionKind::Native, place))
            {
                terms.extend(self.terms_of((DefinitionKind::Native, place)));
            }
        }
        while let Some(Formula { term, .. }) = terms.pop() {
            match (term, self.definition_used_by(term)) {
                (Term::Read(it), _) if !it.base => read.extend(self.index.attribute(&it.attribute)),
                (_, Some(definition)) if entered.insert(definition) => terms.extend(self.terms_of(definition)),
                _ => {}
            }
        }
        for action in visit::actions(self.rules) {
            if let Action::Absorb(_, attribute, _) = action {
                read.extend(self.index.attribute(attribute));
            }
        }
        read
    }

    /// Warns of a misspelled effect in a selector, which parses as a query on a tag that no effect has.
    pub fn warn_of_selectors(&mut self, step_tags: &[Tag]) {
        let rules = self.rules;
        let selectors = std::mem::take(&mut self.lone_selectors);
        let own = rules.effects.iter().flat_map(|effect| effect.tags.iter().chain(&effect.grants));
        let labels = with_parents(own.chain(self.extra_tags(step_tags)));
        for tag in selectors.iter().filter(|tag| !tag.as_str().contains('.') && !labels.contains(tag)) {
            let effects = rules.effects.iter().map(|effect| effect.name.as_str());
            if let Some(near) = self.suggests().then(|| nearest(tag.as_str(), effects)).flatten() {
                let message = format!("`{tag}` is no effect, and no effect has it as a label");
                self.warn(tag.span(), message, format!("did you mean `{near}`?"));
            }
        }
    }
}

fn scales(effect: &Effect) -> bool {
    effect.stacking.as_ref().is_some_and(|stacking| stacking.scale && stacking.limit != Some(1))
}

fn is_arithmetic(formula: &Formula) -> bool {
    use Operator::{Add, Divide, Multiply, Subtract};
    match &formula.term {
        Term::Binary(operator, ..) => matches!(operator, Add | Subtract | Multiply | Divide),
        Term::Call(function, _) => *function != Function::Select,
        term => matches!(term, Term::Negate(_) | Term::Curve(..)),
    }
}
