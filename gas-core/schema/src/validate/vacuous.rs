//! Warns of invariants that can never fail, since they would pass for a check that was made.

use super::Validator;
use super::effects::lasts_without_period;
use super::index::SetAndName;
use crate::{Formula, Operator, Term, visit};
use std::collections::BTreeSet;

impl<'a> Validator<'a> {
    pub fn warn_of_invariants(&mut self) {
        let always_zero = self.always_zero();
        for (name, formula) in &self.rules.invariants {
            let (mut terms, mut entered) = (visit::terms(formula).collect::<Vec<_>>(), BTreeSet::new());
            let (mut meta, mut can_change) = (None, false);
            while let Some(Formula { term, .. }) = terms.pop() {
                let definition = self.definition_used_by(term);
                terms.extend(definition.filter(|it| entered.insert(*it)).into_iter().flat_map(|it| self.terms_of(it)));
                match term {
                    Term::Read(read)
                        if self.index.attribute(&read.attribute).is_some_and(|it| always_zero.contains(&it)) =>
                    {
                        meta = Some(&read.attribute);
                    }
                    Term::Number(_) | Term::Negate(_) | Term::Not(_) | Term::Binary(..) | Term::Call(..) => {}
                    Term::Curve(..) | Term::Named(_) | Term::Before(_) => {}
                    _ => can_change = true,
                }
            }
            let (message, help) = match meta {
                Some(meta) => (
                    format!("the invariant `{name}` reads `{meta}`, a meta attribute, which is 0 after every step"),
                    "test the attribute that it changes, with `before(...)` for its value before the step",
                ),
                None if !can_change || compares_with_itself(formula) => (
                    format!("the invariant `{name}` has the same answer whatever happens"),
                    "compare an attribute, a tag or a count of stacks with something else",
                ),
                None => continue,
            };
            self.warn(formula.span, message, help);
        }
    }

    /// ATTR-7: the meta attributes, but for those that something keeps at another value between steps.
    fn always_zero(&self) -> BTreeSet<SetAndName<'a>> {
        let rules = self.rules;
        let declared = rules.attribute_sets.iter().flat_map(|set| set.attributes.iter().map(|it| (&set.name, it)));
        let plain = declared.filter(|(_, it)| it.meta && it.base == 0.0 && it.pre_change.is_none());
        let mut meta: BTreeSet<_> = plain.map(|(set, it)| (set, &it.name)).collect();
        let lasting = rules.effects.iter().filter(|it| lasts_without_period(it)).flat_map(|it| &it.modifiers);
        let values = rules.archetypes.iter().flat_map(|it| &it.values).map(|(name, _)| name);
        for name in lasting.map(|modifier| &modifier.attribute).chain(values).chain(&rules.check.set) {
            self.index.attribute(name).map(|attribute| meta.remove(&attribute));
        }
        meta
    }
}

fn compares_with_itself(formula: &Formula) -> bool {
    use Operator::{Equal, GreaterOrEqual, LessOrEqual, Near};
    matches!(&formula.term, Term::Binary(Equal | GreaterOrEqual | LessOrEqual | Near, left, right) if left == right)
}
