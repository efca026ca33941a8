//! Imports tag tables, checks imported tags, and removes duplicates.

use super::table::DataTable;
use crate::suggest::shortened;
use crate::validate::tag_flaw;
use crate::{Diagnostic, Name, RuleSet, Tag};
use std::collections::BTreeSet;

pub(super) fn from_table(table: &DataTable, found: &mut Vec<Diagnostic>) -> RuleSet {
    let mut tags = Vec::new();
    for row in &table.rows {
        match row.get("Tag") {
            Some(cell) => tags.extend(checked(cell, found)),
            None => found.push(Diagnostic::warning(row.span, "this row has no `Tag`, and is left out")),
        }
    }
    RuleSet { tags: distinct(tags), ..RuleSet::default() }
}

/// Converts a cell to a tag. An invalid tag is reported, and Unreal's empty tag, `None`, is skipped.
pub(super) fn checked(written: &Name, found: &mut Vec<Diagnostic>) -> Option<Tag> {
    let (text, span) = (written.as_str(), written.span());
    if text.is_empty() || text == "None" {
        return None;
    }
    let forbidden = || text.contains([',', '"']).then(|| "has a comma or a quote".to_owned());
    if let Some(flaw) = tag_flaw(text).or_else(forbidden) {
        found.push(Diagnostic::error(span, format!("the tag `{}` {flaw}", shortened(text))));
        return None;
    }
    if !text.contains(char::is_alphanumeric) || text.starts_with(['`', '~', '<', '[', '*', '=', '>']) {
        found.push(Diagnostic::warning(span, format!("`{}` is no tag, and is left out", shortened(text))));
        return None;
    }
    if text.contains(' ') {
        let warning = Diagnostic::warning(span, format!("the tag `{}` has a space", shortened(text)));
        found.push(warning.with_help("a query must put it in single quotes"));
    }
    Some(Tag::at(text, span))
}

pub(super) fn distinct(mut tags: Vec<Tag>) -> Vec<Tag> {
    let mut seen = BTreeSet::new();
    tags.retain(|tag| seen.insert(tag.clone()));
    tags
}
