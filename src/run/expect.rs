//! Judges `expect` lines, and keeps the outcomes of the previous line for those that ask about it.

use crate::flaws::{Evaluator, Finding, false_parts};
use crate::index::is_attribute;
use gas_schema::{ActorNumber, AttributeName, Entry, Expectation, Happening, Hook, Outcome, Refusal, WarningKind};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

/// One `wait` can fire a million timers. Past this many, only what an `expect` can ask is kept of each.
const KEPT_OUTCOMES: usize = 4096;

/// What the last line that was no `expect` did.
#[derive(Clone, Default)]
pub(crate) struct LastLine {
    pub outcomes: Vec<Outcome>,
    rest: Digest,
}

#[derive(Clone, Default)]
struct Digest {
    refusals: BTreeSet<Refusal>,
    warnings: BTreeSet<WarningKind>,
    hooks: BTreeMap<(ActorNumber, AttributeName), Vec<Hook>>,
}

impl LastLine {
    pub fn clear(&mut self) {
        self.outcomes.clear();
        self.rest = Digest::default();
    }

    pub fn note_refusal(&mut self, reason: Refusal) {
        self.rest.refusals.insert(reason);
    }

    pub fn push(&mut self, outcome: Outcome) {
        if self.outcomes.len() < KEPT_OUTCOMES {
            self.outcomes.push(outcome);
        } else {
            self.rest.note(&outcome);
        }
    }

    fn digest(&self) -> Digest {
        let mut digest = Digest::default();
        self.outcomes.iter().for_each(|outcome| digest.note(outcome));
        digest.refusals.extend(&self.rest.refusals);
        digest.warnings.extend(&self.rest.warnings);
        for (attribute, hooks) in &self.rest.hooks {
            digest.hooks.entry(attribute.clone()).or_default().extend(hooks);
        }
        digest
    }
}

impl Digest {
    fn note(&mut self, outcome: &Outcome) {
        self.refusals.extend(outcome.refusal);
        for entry in &outcome.trace {
            match &entry.happening {
                Happening::Refused { reason, .. } => self.refusals.extend([*reason]),
                Happening::Warning { kind, .. } => self.warnings.extend([*kind]),
                _ => {}
            }
            if let Some((attribute, hook)) = hook_of(entry) {
                self.hooks.entry((entry.actor, attribute.clone())).or_default().push(hook);
            }
        }
    }
}

fn hook_of(entry: &Entry) -> Option<(&AttributeName, Hook)> {
    match &entry.happening {
        Happening::PreExecute { attribute, .. } => Some((attribute, Hook::PreExecute)),
        Happening::PreBaseChange { attribute, .. } => Some((attribute, Hook::PreBaseChange)),
        Happening::PreChange { attribute, .. } => Some((attribute, Hook::PreChange)),
        Happening::PostChange { attribute, .. } => Some((attribute, Hook::PostChange)),
        Happening::PostBaseChange { attribute, .. } => Some((attribute, Hook::PostBaseChange)),
        Happening::PostExecute { attribute, .. } => Some((attribute, Hook::PostExecute)),
        _ => None,
    }
}

/// Expected beside actual for each part that fails; nothing if the expectation holds.
pub(crate) fn judge(
    expectation: &Expectation,
    scope: &Evaluator<'_>,
    last: &LastLine,
    findings: &[Finding],
) -> Vec<String> {
    match expectation {
        Expectation::Holds(formula) if scope.holds(formula) => Vec::new(),
        Expectation::Holds(formula) => false_parts(scope, formula),
        Expectation::No(kind) => {
            let raised = findings.iter().filter(|finding| finding.kind == *kind);
            raised.map(|finding| format!("expected none, actual {finding}")).collect()
        }
        Expectation::Refused(reason) => among("refusals", reason, &last.digest().refusals),
        Expectation::Warning(kind) => among("warnings", kind, &last.digest().warnings),
        Expectation::Hooks(actor, asked, expected) => {
            let (number, hooks) = (scope.names.number(actor), last.digest().hooks);
            let passed = hooks.iter().find(|((owner, full), _)| Some(*owner) == number && is_attribute(full, asked));
            let actual = passed.map_or(&[][..], |(_, hooks)| hooks);
            if actual == expected {
                return Vec::new();
            }
            vec![format!("expected {}", listed(expected)), format!("actual   {}", listed(actual))]
        }
    }
}

fn among<T: Ord + Display>(what: &str, expected: &T, actual: &BTreeSet<T>) -> Vec<String> {
    if actual.contains(expected) {
        return Vec::new();
    }
    vec![format!("{what}: expected {expected}, actual {}", listed(actual))]
}

fn listed<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 60;
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(SHOWN).map(|item| item.to_string()).collect();
    match items.count() {
        0 if shown.is_empty() => "none".into(),
        0 => shown.join(" "),
        more => format!("{} and {more} more", shown.join(" ")),
    }
}
