//! Edits that make formulas and queries plainer.

use super::edit::Editor;
use gas_schema::{Formula, Name, Query, Selector, Term, Who, visit};

impl Editor {
    /// `named` is `[formulas]`, whose entries may be written out in place.
    pub fn formula(&mut self, formula: &mut Formula, named: &[(Name, Formula)]) {
        if self.is_done() {
            return;
        }
        if let Term::Number(number) = &mut formula.term {
            return self.number(number);
        }
        let mut simpler: Vec<Formula> = [1., 0., 2.].map(Formula::from).into();
        simpler.extend(formula.children().into_iter().cloned());
        if let Term::Named(name) = &formula.term {
            let is_flat = |body: &Formula| !visit::terms(body).any(|part| matches!(part.term, Term::Named(_)));
            simpler.extend(named.iter().filter(|(each, body)| each == name && is_flat(body)).map(|(_, it)| it.clone()));
        }
        self.choose(formula, simpler);
        self.term(&mut formula.term);
        formula.children_mut().into_iter().for_each(|child| self.formula(child, named));
    }

    fn term(&mut self, term: &mut Term) {
        match term {
            Term::Read(read) => {
                self.clear(&mut read.snapshot);
                self.clear(&mut read.base);
                self.clear(&mut read.who);
            }
            Term::Has(who, query) => {
                self.set(who, Who::Target);
                self.query(query);
            }
            Term::SpecHas(query) => self.query(query),
            Term::Count(who, _) => self.set(who, Who::Target),
            Term::Stacks(who, selector) | Term::Remaining(who, selector) => {
                self.set(who, Who::Target);
                self.selector(selector);
            }
            _ => {}
        }
    }

    pub fn selector(&mut self, selector: &mut Selector) {
        if let Selector::Labels(query) = selector {
            self.query(query);
        }
    }

    pub fn query(&mut self, query: &mut Query) {
        let simpler = match &*query {
            Query::Exact(tag) => vec![Query::Tag(tag.clone())],
            other => other.children().to_vec(),
        };
        self.choose(query, simpler);
        if let Query::All(parts) | Query::Any(parts) = query {
            self.drop_items_down_to(parts, 2);
        }
        query.children_mut().iter_mut().for_each(|part| self.query(part));
    }
}
