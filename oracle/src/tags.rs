//! Matches tags against queries, and counts and changes an actor's tags (TAG-1, TAG-2).

use crate::{rules::Rules, steps::Step, world::Actor};
use gas_schema::{ActorNumber, Happening, Query, Sign, Tag, TagState};

/// TAG-1: holding `A.B.C` matches `A.B.C`, `A.B` and `A`.
pub(crate) fn is_within(held: &Tag, asked: &Tag) -> bool {
    held.folded().strip_prefix(asked.folded()).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Returns whether a query holds for a set of tags.
pub(crate) fn matches<'a>(query: &Query, held: &(impl Iterator<Item = &'a Tag> + Clone)) -> bool {
    match query {
        Query::Tag(asked) => held.clone().any(|tag| is_within(tag, asked)),
        Query::Exact(asked) => held.clone().any(|tag| tag == asked),
        Query::Not(query) => !matches(query, held),
        Query::All(queries) => queries.iter().all(|query| matches(query, held)),
        Query::Any(queries) => queries.iter().any(|query| matches(query, held)),
    }
}

/// An absent query passes everything, as a field such as `require` needs.
pub(crate) fn passes<'a>(query: &Option<Query>, held: &(impl Iterator<Item = &'a Tag> + Clone)) -> bool {
    query.as_ref().is_none_or(|query| matches(query, held))
}

/// An absent query matches nothing, as a field such as `immunity` needs.
pub(crate) fn matches_if_set<'a>(query: &Option<Query>, held: &(impl Iterator<Item = &'a Tag> + Clone)) -> bool {
    query.as_ref().is_some_and(|query| matches(query, held))
}

/// TAG-2: a tag listed twice in one list counts once.
pub(crate) fn distinct(tags: &[Tag]) -> impl Iterator<Item = &Tag> + Clone {
    tags.iter().enumerate().filter(|&(place, tag)| !tags[..place].contains(tag)).map(|(_, tag)| tag)
}

impl Actor {
    /// TAG-2: loose tags, effects that are on and running abilities each add to a tag's count.
    fn tag_contributions<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = (&'a Tag, u32)> + Clone {
        let of_effects = self.contributing_effects().flat_map(|effect| effect.applied.spec.grants(rules));
        let of_abilities = self.running.iter().flat_map(|run| distinct(&rules.abilities[run.ability].grants));
        let granted = of_effects.chain(of_abilities).map(|tag| (tag, 1));
        let kept = self.kept_tags.iter().map(|kept| (&kept.tag, kept.count));
        self.loose.iter().map(|(tag, count)| (tag, *count)).chain(granted).chain(kept)
    }

    /// Returns the actor's tags, with repeats.
    pub(crate) fn tags<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = &'a Tag> + Clone {
        self.tag_contributions(rules).map(|(tag, _)| tag)
    }

    /// Returns the count of a tag, children included.
    pub(crate) fn count_within(&self, rules: &Rules, asked: &Tag) -> u32 {
        self.tag_contributions(rules).filter(|(tag, _)| is_within(tag, asked)).map(|(_, count)| count).sum()
    }

    fn count_exactly(&self, rules: &Rules, asked: &Tag) -> u32 {
        self.tag_contributions(rules).filter(|(tag, _)| *tag == asked).map(|(_, count)| count).sum()
    }

    /// Returns the actor's tags with their counts, sorted.
    pub(crate) fn tag_states(&self, rules: &Rules) -> Vec<TagState> {
        if !self.kept_tags.is_empty() {
            return self.kept_tags.clone();
        }
        let mut tags: Vec<&Tag> = self.tags(rules).collect();
        tags.sort();
        tags.dedup();
        let state = |tag: &Tag| TagState {
            tag: tag.clone(),
            loose: self.loose.iter().find(|(loose, _)| loose == tag).map_or(0, |(_, count)| *count),
            count: self.count_exactly(rules, tag),
        };
        tags.into_iter().map(state).collect()
    }
}

impl Step<'_> {
    /// TAG-2: loose tags change in the order written, then the world settles once.
    pub(crate) fn change_loose_tags<'t>(&mut self, actor: ActorNumber, changes: impl Iterator<Item = (Sign, &'t Tag)>) {
        for (sign, tag) in changes {
            let loose = &mut self.world[actor].loose;
            match (sign, loose.iter().position(|(held, _)| held == tag)) {
                (Sign::Plus, Some(place)) => loose[place].1 += 1,
                (Sign::Plus, None) => loose.push((tag.clone(), 1)),
                (Sign::Minus, Some(place)) => loose[place].1 -= 1,
                (Sign::Minus, None) => continue,
            }
            loose.retain(|(_, count)| *count > 0);
            self.trace_tags(actor, std::slice::from_ref(tag), sign == Sign::Plus);
        }
        self.settle();
    }

    /// TRACE-1: a tag is traced only when its count leaves or reaches 0. Each count has just changed by one.
    pub(crate) fn trace_tags(&mut self, actor: ActorNumber, tags: &[Tag], gained: bool) {
        for tag in distinct(tags) {
            if self.world[actor].count_exactly(self.rules, tag) == u32::from(gained) {
                self.trace(actor, Happening::Tag { tag: tag.clone(), held: gained });
            }
        }
    }
}
