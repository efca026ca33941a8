//! Everything that can be known to be wrong with rules and steps without evaluating them.

mod definitions;
mod effects;
mod formula;
mod index;
mod near;
mod needs;
mod rules;
mod script;
mod slips;
mod steps;
mod warnings;

pub(crate) use index::{name_flaw, tag_flaw};

use crate::scope::Scope;
use crate::{Diagnostic, Line, Name, RuleSet, Span, Tag, Vocabulary, vocabulary};
use definitions::Definition;
use formula::Summary;
use index::{Index, Kind};
use slips::Suspects;
use std::collections::BTreeMap;
use steps::Cast;

/// The errors and warnings of `rules`, all but the cycles of ATTR-2, which an engine finds.
///
/// With no error, every name means one thing, every term and statement is allowed where it stands, and the rules are
/// within the limits of the manual.
pub fn validate_rules(rules: &RuleSet) -> Vec<Diagnostic> {
    all(rules, &[], &KeySpans::default(), Depth::Full)
}

/// The errors and warnings of `lines`, played on `rules`. Those of the rules themselves are left out.
pub fn validate_steps(rules: &RuleSet, lines: &[Line]) -> Vec<Diagnostic> {
    let keys = KeySpans::default();
    let mut checker = Checker::new(rules, &keys, Depth::Full);
    checker.found.clear();
    checker.lone_selectors.clear();
    checker.steps(lines, &rules.vocabulary(), Suspects::Steps);
    checker.found
}

pub(crate) fn all(rules: &RuleSet, lines: &[Line], keys: &KeySpans, depth: Depth) -> Vec<Diagnostic> {
    let (mut checker, used) = (Checker::new(rules, keys, depth), rules.vocabulary());
    checker.rule_set();
    checker.words(&used, &Vocabulary::default());
    checker.warn_of_rules();
    checker.warn_of_callers();
    checker.steps(lines, &used, Suspects::RulesAndSteps);
    checker.found
}

/// How much to check.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    /// Part of the input did not parse, so nothing is reported for being absent.
    Names,
    Full,
}

/// Where each definition's keys were written.
#[derive(Default)]
pub(crate) struct KeySpans(BTreeMap<(u32, u32), Vec<Name>>);

impl KeySpans {
    pub fn insert(&mut self, owner: &Name, key: &Name) {
        self.0.entry((owner.span().file, owner.span().start)).or_default().push(key.clone());
    }

    fn get(&self, owner: &Name, key: &str) -> Option<Span> {
        let keys = self.0.get(&(owner.span().file, owner.span().start))?;
        keys.iter().find(|name| name.as_str() == key).map(Name::span)
    }
}

struct Checker<'a> {
    rules: &'a RuleSet,
    keys: &'a KeySpans,
    depth: Depth,
    index: Index<'a>,
    summaries: BTreeMap<Definition, Summary>,
    found: Vec<Diagnostic>,
    /// The terms so far, expanded.
    terms: usize,
    /// The selectors so far that are one tag.
    lone_selectors: Vec<Tag>,
    cast: Cast,

    // Where the check is.
    owner: Option<(Kind, &'a Name)>,
    line_span: Span,
    in_duration: bool,
    variables: Scope,
}

impl<'a> Checker<'a> {
    fn new(rules: &'a RuleSet, keys: &'a KeySpans, depth: Depth) -> Self {
        let mut checker = Self {
            rules,
            keys,
            depth,
            index: Index::of(rules),
            summaries: BTreeMap::new(),
            found: Vec::new(),
            terms: 0,
            lone_selectors: Vec::new(),
            cast: Cast::default(),
            owner: None,
            line_span: Span::default(),
            in_duration: false,
            variables: Scope::default(),
        };
        checker.summarize_definitions();
        checker
    }

    fn steps(&mut self, lines: &[Line], in_rules: &Vocabulary, suspects: Suspects) {
        self.cast.callers = in_rules.callers.iter().cloned().collect();
        self.lines(lines);
        let in_steps = vocabulary(lines);
        self.words(&in_steps, in_rules);
        self.warn_of_tags(&in_rules.tags, &in_steps.tags, suspects);
        if !self.lone_selectors.is_empty() {
            let extra_tags = std::mem::take(&mut self.cast.extra_tags);
            self.warn_of_selectors(&extra_tags);
        }
    }

    fn is_full(&self) -> bool {
        self.depth == Depth::Full
    }

    /// What was built in Rust has no line to show, so its message names the definition.
    fn report(&mut self, mut diagnostic: Diagnostic) {
        diagnostic.span = diagnostic.span.or(self.line_span);
        if let (0, Some((kind, name))) = (diagnostic.span.file, self.owner) {
            diagnostic.message += &format!(", in the {kind} `{name}`");
        }
        self.found.push(diagnostic);
    }

    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    fn warn(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.report(Diagnostic::warning(span, message).with_help(help));
    }
}
