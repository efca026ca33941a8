//! The tree of tags, queries on it, and an actor's tag counts (TAG-1, TAG-2).

use crate::id::{Id, TagId};
use gas_schema::Tag;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

/// Every tag of the rules, with its parents.
#[derive(Debug, Default)]
pub(crate) struct TagTree {
    pub tags: Vec<Tag>,
    ids: BTreeMap<Tag, TagId>,
    /// Each tag's place in a walk of the tree, and one past its last descendant's: TAG-1 is then a range test.
    ranges: Vec<(u32, u32)>,
}

impl TagTree {
    pub fn find(&self, tag: &Tag) -> Option<TagId> {
        self.ids.get(tag).copied()
    }

    /// Adds a tag and its parents. If the ids run out this gives a wrong id, and the compiler then refuses the rules.
    pub fn intern(&mut self, tag: &Tag) -> TagId {
        if let Some(id) = self.find(tag) {
            return id;
        }
        let id = self.push(tag.clone());
        let mut text = tag.as_str();
        while let Some((parent, _)) = text.rsplit_once('.') {
            let tag = Tag::from(parent);
            if self.ids.contains_key(&tag) {
                break;
            }
            self.push(tag);
            text = parent;
        }
        id
    }

    fn push(&mut self, tag: Tag) -> TagId {
        let id = TagId::new(self.tags.len() as u16);
        self.ids.insert(tag.clone(), id);
        self.tags.push(tag);
        id
    }

    /// Makes an old tag name an alias of a new one.
    pub fn redirect(&mut self, old: &Tag, new: &Tag) {
        let id = self.intern(new);
        self.ids.entry(old.clone()).or_insert(id);
    }

    /// Computes `ranges`, once every tag has been added.
    pub fn finish(&mut self) {
        let mut walk: Vec<usize> = (0..self.tags.len()).collect();
        walk.sort_by(|&a, &b| self.tags[a].folded().split('.').cmp(self.tags[b].folded().split('.')));
        self.ranges = vec![(0, 0); walk.len()];
        for (place, &index) in walk.iter().enumerate() {
            let is_below = |other: &&usize| {
                let rest = self.tags[**other].folded().strip_prefix(self.tags[index].folded());
                rest.is_some_and(|rest| rest.starts_with('.'))
            };
            let descendants = walk[place + 1..].iter().take_while(is_below).count();
            self.ranges[index] = (place as u32, (place + 1 + descendants) as u32);
        }
    }

    /// TAG-1: whether holding `held` matches `wanted`. An id from other rules matches nothing.
    #[inline]
    pub fn matches(&self, held: TagId, wanted: TagId) -> bool {
        match (self.ranges.get(held.index()), self.ranges.get(wanted.index())) {
            (Some(&(place, _)), Some(&(first, end))) => first <= place && place < end,
            _ => false,
        }
    }

    /// Says of each tag whether holding it can change the answer to one of the queries.
    pub fn read_by<'q>(&self, queries: impl Iterator<Item = &'q TagQuery>) -> Vec<bool> {
        let mut named = BTreeSet::new();
        queries.for_each(|query| query.collect_tags(&mut named));
        let mut by_place = vec![false; self.ranges.len()];
        for (first, end) in named.into_iter().map(|tag| self.ranges[tag.index()]) {
            by_place[first as usize..end as usize].fill(true);
        }
        self.ranges.iter().map(|&(place, _)| by_place[place as usize]).collect()
    }

    /// TAG-1: whether one of the held tags matches `wanted`.
    #[inline]
    pub fn holds(&self, held: impl TagSet, wanted: TagId) -> bool {
        held.any(|tag| self.matches(tag, wanted))
    }

    /// Whether a set of tags passes a query.
    #[inline(always)]
    pub fn passes(&self, query: &TagQuery, held: impl TagSet) -> bool {
        match *query {
            TagQuery::Tag(wanted) => self.holds(held, wanted),
            _ => self.passes_compound(query, held),
        }
    }

    fn passes_compound(&self, query: &TagQuery, held: impl TagSet) -> bool {
        match query {
            TagQuery::Tag(wanted) => self.holds(held, *wanted),
            TagQuery::Exact(wanted) => held.any(|tag| tag == *wanted),
            TagQuery::Not(inner) => !self.passes(inner, held),
            TagQuery::All(parts) => parts.iter().all(|part| self.passes(part, held)),
            TagQuery::Any(parts) => parts.iter().any(|part| self.passes(part, held)),
        }
    }

    /// Whether there is a query, and the tags match it.
    #[inline]
    pub fn matches_query(&self, query: &Option<TagQuery>, held: impl TagSet) -> bool {
        query.as_ref().is_some_and(|query| self.passes_compound(query, held))
    }

    /// Whether there is no query, or the tags match it.
    #[inline]
    pub fn allows(&self, query: &Option<TagQuery>, held: impl TagSet) -> bool {
        query.as_ref().is_none_or(|query| self.passes_compound(query, held))
    }
}

/// Tags that a query can be asked of: an actor's counts, or the lists that make up the tags of a spec or an ability.
pub(crate) trait TagSet: Copy {
    fn any(self, test: impl Fn(TagId) -> bool) -> bool;
}

impl TagSet for &[TagCount] {
    #[inline]
    fn any(self, test: impl Fn(TagId) -> bool) -> bool {
        self.iter().any(|count| test(count.tag))
    }
}

impl<const LISTS: usize> TagSet for &[&[TagId]; LISTS] {
    #[inline]
    fn any(self, test: impl Fn(TagId) -> bool) -> bool {
        self.iter().any(|list| list.iter().any(|&tag| test(tag)))
    }
}

#[derive(Clone, Debug)]
pub(crate) enum TagQuery {
    Tag(TagId),
    Exact(TagId),
    Not(Box<TagQuery>),
    All(Vec<TagQuery>),
    Any(Vec<TagQuery>),
}

impl TagQuery {
    pub fn compile<E>(query: &gas_schema::Query, id: &mut impl FnMut(&Tag) -> Result<TagId, E>) -> Result<Self, E> {
        use gas_schema::Query;
        let mut each = |parts: &[Query]| parts.iter().map(|part| Self::compile(part, id)).collect::<Result<_, E>>();
        Ok(match query {
            Query::All(parts) => Self::All(each(parts)?),
            Query::Any(parts) => Self::Any(each(parts)?),
            Query::Tag(tag) => Self::Tag(id(tag)?),
            Query::Exact(tag) => Self::Exact(id(tag)?),
            Query::Not(inner) => Self::Not(Box::new(Self::compile(inner, id)?)),
        })
    }

    fn collect_tags(&self, tags: &mut BTreeSet<TagId>) {
        match self {
            Self::Tag(tag) | Self::Exact(tag) => drop(tags.insert(*tag)),
            Self::Not(inner) => inner.collect_tags(tags),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.collect_tags(tags)),
        }
    }
}

/// TAG-2: how often an actor holds exactly one tag. An actor lists only those that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TagCount {
    pub tag: TagId,
    pub loose: u32,
    pub granted: u32,
}

impl TagCount {
    #[inline]
    pub fn total(&self) -> u32 {
        self.loose.saturating_add(self.granted)
    }
}
