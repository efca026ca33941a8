//! Warns of queries that nothing in the rules can match in the way that they seem to be meant.

use super::Validator;
use super::index::with_parents;
use crate::visit::{self, Part, QuerySubject};
use crate::{Action, Argument, Query, Tag, Term};
use std::collections::BTreeSet;

impl<'a> Validator<'a> {
    /// The tags that can be on a spec beside its effect's own. `in_steps` are those that a scenario adds.
    pub fn extra_tags<'t>(&self, in_steps: &'t [Tag]) -> Vec<&'t Tag>
    where
        'a: 't,
    {
        let in_scripts = visit::actions(self.rules).into_iter().flat_map(|action| match action {
            Action::Apply(.., list) | Action::Hold(.., list) | Action::Launch(_, list) | Action::Event(.., list) => {
                list.as_slice()
            }
            _ => &[],
        });
        let in_scripts = in_scripts.filter_map(|it| if let Argument::Tag(tag) = it { Some(tag) } else { None });
        let of_cooldowns = self.rules.abilities.iter().flat_map(|ability| &ability.cooldown_tags);
        in_scripts.chain(of_cooldowns).chain(self.rules.check.extra_tags.iter().flatten()).chain(in_steps).collect()
    }

    /// Warns of an `immunity` that needs a tag that is no effect's label. Unreal's immunity tests source tags.
    pub fn warn_of_immunities(&mut self, in_steps: &[Tag]) {
        let rules = self.rules;
        let mut immunities = rules.effects.iter().filter_map(|effect| effect.immunity.as_ref()).peekable();
        if immunities.peek().is_none() || self.has_errors() {
            return;
        }
        let own = rules.effects.iter().flat_map(|effect| effect.tags.iter().chain(&effect.grants));
        let labels = with_parents(own.chain(self.extra_tags(in_steps)));
        for immunity in immunities.filter(|immunity| !can_match(immunity, &labels)) {
            let span = visit::query_tags(immunity).next().map(Tag::span).unwrap_or_default();
            let help = "it tests an incoming effect's `tags` and `grants`; to test its source, use `source_immunity`";
            self.warn(span, "no effect's labels can match this `immunity`", help);
        }
    }

    /// SPEC-6: warns of a query on source tags for a tag that only an ability's `tags` have.
    pub fn warn_of_ability_tags(&mut self, in_steps: &[Tag]) {
        let rules = self.rules;
        let of_abilities = with_parents(rules.abilities.iter().flat_map(|ability| &ability.tags));
        if rules.settings.ability_tags || of_abilities.is_empty() || self.has_errors() {
            return;
        }
        let mut queries = Vec::new();
        visit::parts(rules, &mut |part| match part {
            Part::Query(QuerySubject::SourceTags, query) => queries.push(query),
            Part::Formula(_, formula) => queries.extend(visit::terms(formula).filter_map(|it| spec_query(&it.term))),
            Part::Script(_, script) => {
                queries.extend(visit::script_terms(script).filter_map(|it| spec_query(&it.term)))
            }
            _ => {}
        });
        let of_effects = rules.effects.iter().flat_map(|effect| {
            effect.tags.iter().chain(&effect.grants).chain(effect.executions.iter().flat_map(|entry| &entry.tags))
        });
        let added = visit::actions(rules).into_iter().filter_map(|action| match action {
            Action::AddTag(tag) => Some(tag),
            _ => None,
        });
        let of_actors = (rules.abilities.iter().flat_map(|ability| &ability.grants))
            .chain(rules.archetypes.iter().flat_map(|archetype| &archetype.tags))
            .chain(rules.check.tags.iter().flatten());
        let others = with_parents(of_effects.chain(added).chain(of_actors).chain(self.extra_tags(in_steps)));
        for tag in queries.into_iter().flat_map(visit::query_tags) {
            if of_abilities.contains(tag) && !others.contains(tag) {
                let message = format!("only an ability has the tag `{tag}`, and its specs do not carry it");
                self.warn(tag.span(), message, "as in Unreal, they do under `[settings] ability_tags = true`");
            }
        }
    }
}

fn spec_query(term: &Term) -> Option<&Query> {
    if let Term::SpecHas(query) = term { Some(query) } else { None }
}

/// Whether some of `tags` could match. A negation is taken to, so a false answer is certain.
fn can_match(query: &Query, tags: &BTreeSet<Tag>) -> bool {
    match query {
        Query::Tag(tag) | Query::Exact(tag) => tags.contains(tag),
        Query::Not(_) => true,
        Query::All(operands) => operands.iter().all(|operand| can_match(operand, tags)),
        Query::Any(operands) => operands.iter().any(|operand| can_match(operand, tags)),
    }
}
