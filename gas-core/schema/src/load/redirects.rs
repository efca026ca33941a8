//! Old names of tags.

use crate::document::reader::{dotted_map, name};
use crate::document::{Reader, Value};
use crate::limits::MAX_NESTING;
use crate::{Diagnostic, Name, Tag};
use std::collections::BTreeMap;

/// The `[redirects]` of one file.
pub(super) fn written(reader: &Reader, root: &Value) -> Vec<(Tag, Tag)> {
    let entry =
        |reader: &Reader, old: Name, new: &Value| Some((reader.tag_of(&old), reader.tag_of(&name(reader, new)?)));
    root.get("redirects").and_then(|value| dotted_map(Value::is_table, entry)(reader, value)).unwrap_or_default()
}

/// Each old tag once, with the end of its chain.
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
