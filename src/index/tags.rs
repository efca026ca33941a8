//! Tag matching (TAG-1), written apart from both engines.

use gas_schema::{ActorState, Query, Tag};

/// Whether holding `held` matches `asked`: it is that tag, or a child of it.
pub(crate) fn tag_matches(held: &Tag, asked: &Tag) -> bool {
    held.folded().strip_prefix(asked.folded()).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether the actor's tags match the query.
pub(crate) fn query_holds(query: &Query, actor: &ActorState) -> bool {
    tags_match(query, &tags_of(actor))
}

pub(crate) fn tags_match<'a>(query: &Query, tags: &(impl Iterator<Item = &'a Tag> + Clone)) -> bool {
    match query {
        Query::Tag(asked) => tags.clone().any(|held| tag_matches(held, asked)),
        Query::Exact(asked) => tags.clone().any(|held| held == asked),
        Query::Not(inner) => !tags_match(inner, tags),
        Query::All(parts) => parts.iter().all(|part| tags_match(part, tags)),
        Query::Any(parts) => parts.iter().any(|part| tags_match(part, tags)),
    }
}

pub(crate) fn tags_of(actor: &ActorState) -> impl Iterator<Item = &Tag> + Clone {
    actor.tags.iter().map(|held| &held.tag)
}
