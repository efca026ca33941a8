//! Warns of misspelled tags and caller values. They are not errors, because using a name declares it.

use super::Validator;
use super::index::with_parents;
use super::near::NearMisses;
use crate::visit::{self, Part};
use crate::{Action, Argument, Diagnostic, Formula, Name, Tag, Term};
use std::collections::{BTreeMap, BTreeSet};

/// Whether the tags of the rules get typo warnings too, or only those of the steps.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TagsToCheck {
    RulesAndSteps,
    Steps,
}

impl<'a> Validator<'a> {
    /// Warns of a tag that is mentioned once, and is nearly another tag of the rules.
    pub fn warn_of_tags(&mut self, in_rules: &[Tag], in_steps: &[Tag], tags_to_check: TagsToCheck) {
        let first_checked = if tags_to_check == TagsToCheck::Steps { in_rules.len() } else { 0 };
        let mentions = || in_rules.iter().chain(in_steps).enumerate();
        if !self.rules.tags.is_empty() || mentions().nth(first_checked).is_none() || self.has_errors() {
            return;
        }
        let mut places: BTreeMap<&Tag, Vec<usize>> = BTreeMap::new();
        mentions().for_each(|(place, tag)| places.entry(tag).or_default().push(place));
        let parent = |tag: &Tag| tag.as_str().rsplit_once('.').map(|(parent, _)| Tag::from(parent));
        let parents = with_parents(&places.keys().filter_map(|tag| parent(tag)).collect::<Vec<_>>());
        let only_place = |tag: &Tag| match places.get(tag).map(Vec::as_slice) {
            Some(&[place]) if !parents.contains(tag) => Some(place),
            _ => None,
        };
        let (known, given) = (with_parents(in_rules), self.given_tags());
        let near_misses = NearMisses::among(known.iter().map(Tag::as_str));
        // Of two similar tags that are each used once, the warning goes to the one that no rule gives, else the later.
        let doubt = |tag: &Tag| only_place(tag).map(|place| (!given.contains(tag), place));
        for (_, tag) in mentions().skip(first_checked).filter(|(_, tag)| only_place(tag).is_some()) {
            let is_surer = |other: &&str| doubt(&Tag::from(*other)) < doubt(tag);
            if !self.suggests() {
                break;
            } else if let Some(near) = near_misses.of(tag.as_str()).into_iter().find(is_surer) {
                let help = format!("did you mean `{near}`? If both are meant, declare the tags under `tags`");
                self.warn(tag.span(), format!("the tag `{tag}` is mentioned only here"), help);
            }
        }
    }

    /// The tags that rules grant, send or label things with.
    fn given_tags(&self) -> BTreeSet<&'a Tag> {
        let rules = self.rules;
        let of_effects = rules.effects.iter().flat_map(|it| it.tags.iter().chain(&it.grants).chain(&it.cues));
        let of_abilities =
            rules.abilities.iter().flat_map(|it| it.tags.iter().chain(&it.grants).chain(&it.cooldown_tags));
        let sent = visit::actions(self.rules).into_iter().filter_map(|action| match action {
            Action::Event(tag, ..) | Action::Cue(tag) | Action::AddTag(tag) => Some(tag),
            _ => None,
        });
        of_effects.chain(of_abilities).chain(rules.archetypes.iter().flat_map(|it| &it.tags)).chain(sent).collect()
    }

    /// Warns of a caller value that a script passes and nothing reads, and that is nearly one that is read.
    pub fn warn_of_callers(&mut self) {
        let (mut formulas, mut passed): (Vec<&Formula>, Vec<&Name>) = Default::default();
        visit::parts(self.rules, &mut |part| match part {
            Part::Formula(_, formula) => formulas.push(formula),
            Part::Wait(wait) => formulas.extend(wait.formula()),
            Part::Script(_, script) => visit::statements(script).for_each(|statement| {
                formulas.extend(statement.formulas());
                passed.extend(statement.arguments().iter().filter_map(|argument| match argument {
                    Argument::Caller(name, _) => Some(name),
                    _ => None,
                }));
            }),
            Part::Caller(name) => passed.push(name),
            Part::Query(..) | Part::Tag(_) | Part::Reference(..) => {}
        });
        if passed.is_empty() || self.has_errors() {
            return;
        }
        let terms = formulas.into_iter().flat_map(visit::terms);
        let read: BTreeSet<&str> = terms
            .filter_map(|it| if let Term::Caller(name, _) = &it.term { Some(name.as_str()) } else { None })
            .collect();
        let near_misses = NearMisses::among(read.iter().copied());
        for name in passed.into_iter().filter(|name| !read.contains(name.as_str())) {
            if !self.suggests() {
                break;
            } else if let Some(near) = near_misses.of(name.as_str()).first() {
                let message = format!("no rule reads the caller value `{name}`");
                self.warn(name.span(), message, format!("did you mean `{near}`?"));
            }
        }
    }

    /// Whether the load has an error. Warnings are dropped then, so looking for them would be wasted.
    pub fn has_errors(&self) -> bool {
        !self.is_full() || self.found.iter().any(Diagnostic::is_error)
    }
}
