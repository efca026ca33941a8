//! Translates tags, tag containers and tag queries, and declares every tag of the project.

use super::{Translator, names};
use crate::package::{ROWS, Value};
use crate::project::{Outline, last_of};
use gas_schema::{Query, Tag};
use std::collections::BTreeSet;

const MOST_PARTS: usize = 32;
const MOST_DEPTH: usize = 16;

impl Translator<'_> {
    /// The present name of a tag, with each part made one that the rules accept.
    fn tag_named(&self, text: &str) -> Tag {
        let whole = names::dotted(text);
        let parts =
            whole.as_str().splitn(MOST_PARTS, '.').map(|part| names::plain(&part.replace('\'', "_")).to_string());
        let tag = Tag::from(parts.collect::<Vec<_>>().join(".").as_str());
        last_of(tag, |tag| self.project.config.tag_redirects.get(tag).cloned())
    }

    pub(super) fn tag(&self, tag: &Value) -> Option<Tag> {
        tag.get("TagName").text().map(|text| self.tag_named(text))
    }

    pub(super) fn tags(&self, container: &Value) -> Vec<Tag> {
        let mut seen = BTreeSet::new();
        let tags = container.items().iter().filter_map(Value::text).map(|text| self.tag_named(text));
        tags.filter(|tag| seen.insert(tag.clone())).collect()
    }

    /// The editor stores the tags that result from what a class adds to its parent's and removes from them.
    pub(super) fn inherited_tags(&self, container: &Value) -> Vec<Tag> {
        container.ignore(&["Added", "Removed"]);
        self.tags(container.get("CombinedTags"))
    }

    /// A query for having all of one container's tags and none of another's.
    pub(super) fn all_and_none(&self, required: &Value, forbidden: &Value) -> Vec<Query> {
        let forbidden = self.tags(forbidden).into_iter().map(|tag| Query::Not(Query::Tag(tag).into()));
        self.tags(required).into_iter().map(Query::Tag).chain(forbidden).collect()
    }

    pub(super) fn requirements(&self, requirements: &Value) -> Option<Query> {
        let mut parts = self.all_and_none(requirements.get("RequireTags"), requirements.get("IgnoreTags"));
        parts.extend(self.tag_query(requirements, "TagQuery"));
        joined(parts, Query::All)
    }

    /// The query in a field. One that cannot be decoded stays unread.
    pub(super) fn tag_query(&self, holder: &Value, field: &str) -> Option<Query> {
        let stored = holder.peek(field);
        let bytes =
            &mut stored.peek("QueryTokenStream").items().iter().filter_map(Value::number).map(|byte| byte as usize);
        let tags: Vec<_> = stored.peek("TagDictionary").items().iter().map(|tag| self.tag(tag)).collect();
        let query = match (bytes.next(), bytes.next()) {
            (Some(_version), Some(1)) => Some(expression(bytes, &tags, 0)?),
            _ => None,
        };
        if !matches!(stored, Value::Unknown) {
            holder.ignore(&[field]);
        }
        query
    }

    /// Declares the tags of the `.ini` files, the tables and the C++, and any other that the rules use.
    pub(super) fn declare_tags(&mut self) {
        let project = self.project;
        let tables = project.assets.values().filter(|asset| matches!(asset.outline, Outline::TagTable));
        let in_tables =
            tables.flat_map(|table| table.content.get(ROWS).entries()).filter_map(|(_, row)| row.get("Tag").text());
        let written = project.config.tags.iter().map(Tag::as_str).chain(project.source.tags.iter().map(String::as_str));
        let declared = written.chain(in_tables).map(|text| self.tag_named(text));
        let mut tags = BTreeSet::new();
        declared.chain(self.done.rules.vocabulary().tags).for_each(|tag| _ = tags.insert(tag));
        self.done.rules.tags = tags.into_iter().collect();
        let redirects = project.config.tag_redirects.keys().map(|old| (old.clone(), self.tag_named(old.as_str())));
        self.done.rules.redirects =
            redirects.filter(|(_, new)| !project.config.tag_redirects.contains_key(new)).collect();
    }
}

/// Decodes one expression of a query: its kind, a count, and that many tags or expressions.
fn expression(bytes: &mut dyn Iterator<Item = usize>, tags: &[Option<Tag>], depth: usize) -> Option<Query> {
    let (kind, count) = (bytes.next()?, bytes.next().filter(|_| depth < MOST_DEPTH)?);
    let mut item = || match kind {
        1..=3 => tags.get(bytes.next()?)?.clone().map(Query::Tag),
        4..=6 => expression(bytes, tags, depth + 1),
        7 | 8 => tags.get(bytes.next()?)?.clone().map(Query::Exact),
        _ => None,
    };
    let items = (0..count).map(|_| item()).collect::<Option<Vec<_>>>()?;
    match kind {
        2 | 5 | 8 => joined(items, Query::All),
        3 | 6 => joined(items, Query::Any).map(|any| Query::Not(any.into())),
        _ => joined(items, Query::Any),
    }
}

pub(super) fn joined(mut parts: Vec<Query>, join: fn(Vec<Query>) -> Query) -> Option<Query> {
    if parts.len() > 1 { Some(join(parts)) } else { parts.pop() }
}

pub(super) fn any_of(tags: Vec<Tag>) -> Option<Query> {
    joined(tags.into_iter().map(Query::Tag).collect(), Query::Any)
}
