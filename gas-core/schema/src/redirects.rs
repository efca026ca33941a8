//! Reads `[redirects]`, the old names of tags, and follows their chains.

use crate::document::reader::{dotted_map, name};
use crate::document::{Reader, Value};
use crate::format::Format;
use crate::limits::MAX_NESTING;
use crate::print::Item;
use crate::{Diagnostic, Name, Tag};
use std::collections::BTreeMap;

/// The format of `[redirects]`.
pub(crate) struct RedirectsFormat;

impl Format for RedirectsFormat {
    type Value = Vec<(Tag, Tag)>;

    fn read(&self, reader: &Reader, value: &Value) -> Option<Self::Value> {
        let entry =
            |reader: &Reader, old: Name, new: &Value| Some((reader.tag_of(&old), reader.tag_of(&name(reader, new)?)));
        dotted_map(Value::is_table, entry)(reader, value)
    }

    /// Does nothing: the loader reads redirects first, because they rename the tags of every other field.
    fn read_into(&self, _: &mut Self::Value, _: &Reader, _: &Value) -> Option<()> {
        Some(())
    }

    fn print(&self, redirects: &Self::Value) -> Item {
        Item::Table(redirects.iter().map(|(old, new)| (old.to_string(), Item::string(new))).collect())
    }

    fn schema(&self) -> serde_json::Value {
        serde_json::json!({ "type": "object", "additionalProperties": { "type": "string" } })
    }
}

/// Pairs each old tag with its final name, and reports conflicts and cycles.
pub(crate) fn resolved(redirects: &[(Tag, Tag)], errors: &mut Vec<Diagnostic>) -> Vec<(Tag, Tag)> {
    let (mut next, mut order) = (BTreeMap::new(), Vec::new());
    // Unreal's editor writes a redirect for a change of case, which here changes nothing.
    for (old, new) in redirects.iter().filter(|(old, new)| old != new) {
        match next.insert(old, new) {
            None => order.push(old),
            Some(earlier) if earlier == new => {}
            Some(earlier) => errors
                .push(Diagnostic::error(old.span(), format!("`{old}` is redirected to both `{earlier}` and `{new}`"))),
        }
    }
    let mut resolved = Vec::new();
    for old in order {
        let chain = std::iter::successors(Some(old), |tag| next.get(tag).copied());
        match chain.take(MAX_NESTING + 1).last().filter(|end| !next.contains_key(end)) {
            Some(end) => resolved.push((old.clone(), end.clone())),
            None => errors.push(Diagnostic::error(
                old.span(),
                format!("the redirects from `{old}` form a cycle, or a chain of more than {MAX_NESTING}"),
            )),
        }
    }
    resolved
}
