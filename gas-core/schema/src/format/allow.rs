//! The format of `[check] allow`, whose one list is read into two fields: whole kinds, and single findings.

use super::Format;
use crate::document::reader::{list, word};
use crate::document::{Reader, Value, ValueKind};
use crate::print::Item;
use crate::suggest::{spellings, unknown};
use crate::{FindingKind, Name, Word};
use serde_json::{Value as Json, json};

/// The kind and the rule of an entry that is written `kind (rule)`.
fn single(value: &Value) -> Option<(&str, &str)> {
    let (kind, rule) = value.as_text()?.trim().strip_suffix(')')?.split_once('(')?;
    Some((kind.trim(), rule.trim()))
}

fn schema() -> Json {
    let kinds: Vec<_> = spellings::<FindingKind>().collect();
    let single = json!({ "type": "string", "pattern": format!(r"^({}) *\(.+\)$", kinds.join("|")) });
    json!({ "type": "array", "items": { "anyOf": [{ "type": "string", "enum": kinds }, single] } })
}

/// The entries that are a whole kind. This format reports what is wrong with the list.
pub(crate) struct AllowedKinds;

impl Format for AllowedKinds {
    type Value = Vec<FindingKind>;

    fn read(&self, reader: &Reader, value: &Value) -> Option<Self::Value> {
        let kind = |reader: &Reader, item: &Value| match single(item) {
            None => word(reader, item).map(Some),
            Some((kind, _)) if FindingKind::from_word(kind).is_some() => Some(None),
            Some((kind, _)) => reader.fail(unknown("kind of finding", kind, item.span, spellings::<FindingKind>())),
        };
        Some(list(kind)(reader, value)?.into_iter().flatten().collect())
    }

    fn read_into(&self, into: &mut Self::Value, reader: &Reader, value: &Value) -> Option<()> {
        self.read(reader, value).map(|kinds| into.extend(kinds))
    }

    fn print(&self, kinds: &Self::Value) -> Item {
        Item::List(kinds.iter().map(Item::string).collect())
    }

    fn schema(&self) -> Json {
        schema()
    }
}

/// The entries that are one finding.
pub(crate) struct AllowedOnes;

impl Format for AllowedOnes {
    type Value = Vec<(FindingKind, Name)>;

    fn read(&self, _: &Reader, value: &Value) -> Option<Self::Value> {
        let one = |item: &Value| {
            let (kind, rule) = single(item)?;
            Some((FindingKind::from_word(kind)?, Name::at(rule, item.span)))
        };
        let ValueKind::List(items) = &value.kind else { return None };
        Some(items.iter().filter_map(one).collect())
    }

    fn read_into(&self, into: &mut Self::Value, reader: &Reader, value: &Value) -> Option<()> {
        self.read(reader, value).map(|ones| into.extend(ones))
    }

    fn print(&self, ones: &Self::Value) -> Item {
        Item::List(ones.iter().map(|(kind, rule)| Item::string(format!("{kind} ({rule})"))).collect())
    }

    fn schema(&self) -> Json {
        schema()
    }
}
