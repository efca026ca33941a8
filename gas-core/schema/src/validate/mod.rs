//! Finds the errors and warnings of rules and steps without evaluating them.

mod abilities;
mod definitions;
mod effects;
mod formula;
mod index;
mod near;
mod needs;
mod rules;
mod script;
mod steps;
mod typos;
mod unmatched;
mod unread;
mod vacuous;
mod warnings;

pub(crate) use index::{name_flaw, tag_flaw};

use crate::variables::VisibleVariables;
use crate::visit::DefinitionKind;
use crate::{Diagnostic, Line, Name, RuleSet, Span, Tag, Vocabulary, vocabulary};
use definitions::Definition;
use formula::FormulaSummary;
use index::DefinedNames;
use std::collections::BTreeMap;
use steps::ScenarioNames;
use typos::TagsToCheck;

/// The errors and warnings of `rules`, all but the cycles of ATTR-2, which an engine finds.
///
/// With no error, every name means one thing, every term and statement is allowed where it stands, and the rules are
/// within the limits of the manual.
pub fn validate_rules(rules: &RuleSet) -> Vec<Diagnostic> {
    let mut found = all(rules, &[], &KeySpans::default(), Thoroughness::Full);
    found.sort_by_key(|diagnostic| !diagnostic.is_error());
    found
}

/// The errors and warnings of `lines`, played on `rules`. Those of the rules themselves are left out.
pub fn validate_steps(rules: &RuleSet, lines: &[Line]) -> Vec<Diagnostic> {
    let keys = KeySpans::default();
    let mut validator = Validator::new(rules, &keys, Thoroughness::Full);
    validator.found.clear();
    validator.lone_selectors.clear();
    validator.steps(lines, &rules.vocabulary(), TagsToCheck::Steps);
    validator.found
}

pub(crate) fn all(rules: &RuleSet, lines: &[Line], keys: &KeySpans, thoroughness: Thoroughness) -> Vec<Diagnostic> {
    let (mut validator, used) = (Validator::new(rules, keys, thoroughness), rules.vocabulary());
    validator.rule_set();
    validator.check_vocabulary(&used, &Vocabulary::default());
    validator.warn_of_rules();
    validator.warn_of_invariants();
    validator.warn_of_callers();
    validator.steps(lines, &used, TagsToCheck::RulesAndSteps);
    let ScenarioNames { extra_tags, loose_tags, .. } = std::mem::take(&mut validator.scenario_names);
    validator.warn_of_immunities(&extra_tags);
    validator.warn_of_ability_tags(&[extra_tags, loose_tags].concat());
    validator.found
}

/// How much to check.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Thoroughness {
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

struct Validator<'a> {
    rules: &'a RuleSet,
    keys: &'a KeySpans,
    thoroughness: Thoroughness,
    index: DefinedNames<'a>,
    summaries: BTreeMap<Definition, FormulaSummary>,
    found: Vec<Diagnostic>,
    /// The number of terms checked so far, with `[formulas]` expanded.
    terms: usize,
    /// The selectors so far that are one tag.
    lone_selectors: Vec<Tag>,
    scenario_names: ScenarioNames,

    // The remaining fields describe the definition or line that is being checked.
    owner: Option<(DefinitionKind, &'a Name)>,
    line_span: Span,
    in_duration: bool,
    variables: VisibleVariables,
}

impl<'a> Validator<'a> {
    fn new(rules: &'a RuleSet, keys: &'a KeySpans, thoroughness: Thoroughness) -> Self {
        let mut validator = Self {
            rules,
            keys,
            thoroughness,
            index: DefinedNames::of(rules),
            summaries: BTreeMap::new(),
            found: Vec::new(),
            terms: 0,
            lone_selectors: Vec::new(),
            scenario_names: ScenarioNames::default(),
            owner: None,
            line_span: Span::default(),
            in_duration: false,
            variables: VisibleVariables::default(),
        };
        validator.summarize_definitions();
        validator
    }

    fn steps(&mut self, lines: &[Line], in_rules: &Vocabulary, tags_to_check: TagsToCheck) {
        self.scenario_names.callers = in_rules.callers.iter().cloned().collect();
        self.lines(lines);
        let in_steps = vocabulary(lines);
        self.check_vocabulary(&in_steps, in_rules);
        self.warn_of_tags(&in_rules.tags, &in_steps.tags, tags_to_check);
        if !self.lone_selectors.is_empty() {
            self.warn_of_selectors(&self.scenario_names.extra_tags.clone());
        }
    }

    fn is_full(&self) -> bool {
        self.thoroughness == Thoroughness::Full
    }

    /// Records a diagnostic. Rules built in Rust have no source line, so the message names the definition.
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
