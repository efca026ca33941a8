//! Checks the names and the size of formulas and queries, and that each term is allowed where it is used.

use super::Validator;
use super::needs::{Need, Needs, Site};
use crate::limits::{MAX_HEIGHT, MAX_NESTING, MAX_TERMS, MAX_TOTAL_TERMS};
use crate::parse::{is_probe, is_statement, too_deep, too_high, wrong_arity};
use crate::visit::DefinitionKind;
use crate::{Diagnostic, Formula, Given, Name, NativeBody, Operator, Probe, Query, Selector, Span, Term, Who};
use crate::{Word, visit};

/// What a formula or script needs and how large it is, with `[formulas]` and native callbacks expanded.
#[derive(Clone, Copy, Default)]
pub(super) struct FormulaSummary {
    pub needs: Needs,
    pub terms: usize,
    pub height: usize,
    pub nesting: usize,
}

impl FormulaSummary {
    pub fn join(&mut self, other: Self) {
        self.needs = self.needs.union(other.needs);
        self.terms = self.terms.saturating_add(other.terms);
        self.height = self.height.max(other.height);
        self.nesting = self.nesting.max(other.nesting);
    }
}

impl Validator<'_> {
    /// Checks that `site` allows `need`. `through` is the definition that brings it in, if any.
    pub fn need(&mut self, need: Need, site: Site, span: Span, through: Option<&Name>) -> FormulaSummary {
        if !site.allows.has(need) {
            let through = through.map(|name| format!(", and `{name}` uses it")).unwrap_or_default();
            let message = format!("{need} is not allowed in {}{through}", site.description);
            self.report(Diagnostic::error(span, message).with_help(need.help()));
            return FormulaSummary::default();
        }
        FormulaSummary { needs: Needs::default().with(&[need]), ..FormulaSummary::default() }
    }

    pub fn number(&mut self, number: f32, span: Span) {
        if !number.is_finite() {
            self.error(span, format!("`{number}` is not a finite number"));
        }
    }

    /// Counts toward the limit on all terms together.
    pub fn count_terms(&mut self, terms: usize, span: Span) {
        let before = self.terms;
        self.terms = before.saturating_add(terms);
        if before <= MAX_TOTAL_TERMS && self.terms > MAX_TOTAL_TERMS {
            self.error(span, format!("with `[formulas]` expanded, there are more than {MAX_TOTAL_TERMS} terms in all"));
        }
    }

    /// Checks a whole formula. One that is too large is reported here, and counts as empty for whatever uses it.
    pub fn formula(&mut self, formula: &Formula, site: Site) -> FormulaSummary {
        let summary = self.term(formula, site, 0);
        let error = if summary.nesting > MAX_NESTING {
            too_deep(formula.span).with_help("each use of a named formula counts as parentheses around it")
        } else if summary.height > MAX_HEIGHT {
            too_high(formula.span)
        } else if summary.terms > MAX_TERMS {
            Diagnostic::error(formula.span, format!("with `[formulas]` expanded, this has more than {MAX_TERMS} terms"))
        } else {
            self.count_terms(summary.terms, formula.span);
            return summary;
        };
        self.report(error);
        FormulaSummary::default()
    }

    fn term(&mut self, formula: &Formula, site: Site, depth: usize) -> FormulaSummary {
        let (term, mut summary) = (&formula.term, FormulaSummary::default());
        if depth <= MAX_HEIGHT {
            summary = self.own_parts(term, formula.span, site);
            let site = if matches!(term, Term::Before(_)) { site.narrowed("`before`", &[Need::Before]) } else { site };
            for (place, child) in formula.children().into_iter().enumerate() {
                let mut inner = self.term(child, site, depth + 1);
                let is_bare = matches!(term, Term::Binary(..)) && !term.encloses(place, &child.term);
                inner.nesting += usize::from(!is_bare);
                summary.join(inner);
            }
        }
        let is_call = !matches!(term, Term::Number(_) | Term::Variable(_) | Term::Given(_) | Term::Binary(..))
            && !matches!(term, Term::Same(..) | Term::Different(..))
            && !matches!(term, Term::Read(read) if !read.base && !read.snapshot);
        let nesting = summary.nesting.max(usize::from(is_call));
        FormulaSummary { terms: summary.terms.saturating_add(1), height: summary.height + 1, nesting, ..summary }
    }

    /// Checks a term, but not the formulas inside it.
    fn own_parts(&mut self, term: &Term, span: Span, site: Site) -> FormulaSummary {
        let (mut needs, mut summary) = (Vec::new(), FormulaSummary::default());
        match term {
            Term::Number(number) => self.number(*number, span),
            Term::Variable(name) if !self.variables.contains(name) => {
                self.error(span, format!("the variable `{name}` is not in scope"));
            }
            Term::Given(given) => needs.push(Need::of(*given)),
            Term::Read(read) => {
                needs.push(read.who.as_ref().map_or(Need::Owner, |who| self.who(who)));
                needs.extend(read.snapshot.then_some(Need::Snapshot));
                if site.allows.has(needs[0]) && self.index.attribute(&read.attribute).is_none() {
                    let variables = if self.suggests() { self.variables.names().to_vec() } else { Vec::new() };
                    let givens = Given::ALL.iter().filter(|&&given| site.allows.has(Need::of(given)));
                    let mut others: Vec<&str> = givens.map(|given| given.word()).collect();
                    others.extend(variables.iter().map(Name::as_str).chain(self.in_duration.then_some("infinite")));
                    self.attribute_among(&read.attribute, if read.who.is_none() { &others } else { &[] });
                }
            }
            Term::Binary(Operator::Near, ..) => needs.push(Need::Near),
            Term::Call(function, arguments) if arguments.len() != function.arity() => {
                self.error(span, wrong_arity(*function, arguments.len()));
            }
            Term::Call(crate::Function::Random, _) => needs.push(Need::Random),
            Term::Caller(..) => needs.push(Need::Caller),
            Term::Curve(curve, _) => self.names(DefinitionKind::Curve, [curve]),
            Term::Named(name) if self.index.place(DefinitionKind::Formula, name).is_none() => {
                self.undefined_formula(name, site)
            }
            Term::Named(name) => summary = self.used(DefinitionKind::Formula, name, site),
            Term::Native(name) => {
                needs.push(Need::Native);
                summary = self.native_use(name, site, false);
            }
            Term::Has(who, query) => {
                needs.push(self.who(who));
                summary.terms = self.query(query);
            }
            Term::SpecHas(query) => {
                needs.push(Need::Spec);
                summary.terms = self.query(query);
            }
            Term::Count(who, _) => needs.push(self.who(who)),
            Term::Same(a, b) | Term::Different(a, b) => needs.extend([self.who(a), self.who(b)]),
            Term::Stacks(who, selector) | Term::Remaining(who, selector) => {
                needs.extend([self.who(who), Need::Effects]);
                summary.terms = self.selector(selector);
            }
            Term::Before(_) => needs.push(Need::Before),
            Term::Running(who, ability) => {
                needs.extend([self.who(who), Need::Running]);
                self.name(DefinitionKind::Ability, ability);
            }
            Term::HeldFor(who, query) => {
                needs.extend([self.who(who), Need::HeldFor]);
                summary.terms = self.query(query);
            }
            Term::Probe(probe) => {
                needs.push(if *probe == Probe::Now { Need::Now } else { Need::Probe });
                self.probe(probe, span);
            }
            Term::Variable(_) | Term::Negate(_) | Term::Not(_) | Term::Binary(..) | Term::Call(..) => {}
        }
        needs.dedup();
        needs.into_iter().for_each(|need| summary.join(self.need(need, site, span, None)));
        summary
    }

    pub fn who(&mut self, who: &Who) -> Need {
        if matches!(who, Who::Actor(_)) { Need::Actor } else { Need::Owner }
    }

    fn probe(&mut self, probe: &Probe, span: Span) {
        match probe {
            Probe::Now | Probe::Cues(..) => {}
            Probe::Running(_, ability) | Probe::Granted(_, ability) => _ = self.name(DefinitionKind::Ability, ability),
            Probe::Playing(_, name) | Probe::Notified(_, name) => self.announcement(name),
            Probe::Pending | Probe::Corrections | Probe::Rejected(_) => self.client_probe(probe, span),
        }
    }

    /// Reports `Name()` where no entry has the name, which may still be a word of the language.
    fn undefined_formula(&mut self, name: &Name, site: Site) {
        let error = |problem: &str| Diagnostic::error(name.span(), format!("`{name}` {problem}"));
        let misplaced = |need: Need| error(&format!("is not allowed in {}", site.description)).with_help(need.help());
        self.report(match (name.as_str(), Given::from_word(name.as_str()).map(Need::of)) {
            (_, Some(need)) if !site.allows.has(need) => misplaced(need),
            (_, Some(_)) => error("is written without parentheses"),
            ("now", _) => misplaced(Need::Now),
            ("running" | "held_for", _) => error("takes 2 arguments, not 0"),
            (word, _) if is_probe(word) => misplaced(Need::Probe),
            (word, _) if is_statement(word) => error("is a statement, and cannot stand in a formula"),
            _ => return self.names(DefinitionKind::Formula, [name]),
        });
    }

    /// Checks a use of a named formula or a native callback as if its body were written here.
    fn used(&mut self, kind: DefinitionKind, name: &Name, site: Site) -> FormulaSummary {
        let found = self.name(kind, name).and_then(|place| self.summaries.get(&(kind, place)).copied());
        let definition = found.unwrap_or_default();
        let mut summary = FormulaSummary { needs: Needs::default(), nesting: definition.nesting + 1, ..definition };
        definition.needs.each().for_each(|need| summary.join(self.need(need, site, name.span(), Some(name))));
        summary
    }

    pub fn native_use(&mut self, name: &Name, site: Site, as_statement: bool) -> FormulaSummary {
        if !site.allows.has(Need::Native) {
            return FormulaSummary::default();
        }
        let body = self.index.place(DefinitionKind::Native, name).map(|place| &self.rules.natives[place].body);
        match body {
            Some(NativeBody::Formula(_)) if as_statement => {
                self.error(name.span(), format!("the native callback `{name}` is a formula, and stands as a term"));
            }
            Some(NativeBody::Script(_)) if !as_statement => {
                self.error(name.span(), format!("the native callback `{name}` is a script, and stands as a statement"));
            }
            _ => return self.used(DefinitionKind::Native, name, site),
        }
        FormulaSummary::default()
    }

    /// Checks a query's shape, and gives how many tags it has. Tags are checked all together, elsewhere.
    pub fn query(&mut self, query: &Query) -> usize {
        let span = visit::query_tags(query).next().map(|tag| tag.span()).unwrap_or_default();
        let (mut open, mut tags) = (vec![(query, 0)], 0);
        while let Some((query, nesting)) = open.pop() {
            match query {
                _ if nesting > MAX_NESTING => {
                    self.report(too_deep(span));
                    return 0;
                }
                Query::All(operands) | Query::Any(operands) if operands.len() < 2 => {
                    self.error(span, "`&` and `|` need two or more operands");
                }
                Query::Tag(_) | Query::Exact(_) => tags += 1,
                _ => {}
            }
            let deeper = |operand| usize::from(matches!(query, Query::Not(_)) || query.encloses(operand));
            open.extend(query.children().iter().map(|operand| (operand, nesting + deeper(operand))));
        }
        if tags > MAX_TERMS {
            self.error(span, format!("this query has more than {MAX_TERMS} tags"));
        }
        tags
    }

    pub fn selector(&mut self, selector: &Selector) -> usize {
        match selector {
            Selector::Effect(effect) => usize::from(self.name(DefinitionKind::Effect, effect).is_some()),
            Selector::Labels(query) => {
                if let Query::Tag(tag) = query {
                    self.lone_selectors.push(tag.clone());
                }
                self.query(query)
            }
        }
    }
}
