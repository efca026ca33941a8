//! The formats of optional values, lists, and tables whose keys the user chooses.

use super::Format;
use super::scalars::{AttributeNameFormat, CallerName, FreeName, Reference, TagFormat};
use crate::document::reader::{attribute_of, dotted_map, list};
use crate::document::{Reader, Value};
use crate::print::Item;
use crate::visit::{DefinitionKind, Named, Part, PartMut};
use crate::{AttributeName, Name, Tag};
use serde_json::{Value as Json, json};
use std::fmt::Display;

pub(crate) const TAGS: List<TagFormat> = List(TagFormat);
pub(crate) const EFFECTS: List<Reference> = names(DefinitionKind::Effect);

pub(crate) const fn names(kind: DefinitionKind) -> List<Reference> {
    List(Reference(kind))
}

pub(crate) struct Optional<F>(pub F);

impl<F: Format> Format for Optional<F> {
    type Value = Option<F::Value>;

    fn read(&self, reader: &Reader, value: &Value) -> Option<Self::Value> {
        self.0.read(reader, value).map(Some)
    }

    fn read_into(&self, into: &mut Self::Value, reader: &Reader, value: &Value) -> Option<()> {
        match into {
            Some(earlier) => self.0.read_into(earlier, reader, value),
            None => self.read(reader, value).map(|read| *into = read),
        }
    }

    fn print(&self, value: &Self::Value) -> Item {
        value.as_ref().map_or(Item::Absent, |value| self.0.print(value))
    }

    fn schema(&self) -> Json {
        self.0.schema()
    }

    fn visit<'a>(&self, value: &'a Self::Value, visit: &mut dyn FnMut(Part<'a>)) {
        value.iter().for_each(|value| self.0.visit(value, visit));
    }

    fn visit_mut(&self, value: &mut Self::Value, visit: &mut dyn FnMut(PartMut)) {
        value.iter_mut().for_each(|value| self.0.visit_mut(value, visit));
    }
}

/// Offers the shrinker the removal of each item. A single item is skipped, because resetting its field removes it.
fn offer_removals<T>(items: &mut Vec<T>, visit: &mut dyn FnMut(PartMut)) {
    for place in 0..items.len() {
        if items.len() > place.max(1) {
            visit(PartMut::Simplification(&mut || drop(items.remove(place))));
        }
    }
}

pub(crate) struct List<F>(pub F);

impl<F: Format> Format for List<F> {
    type Value = Vec<F::Value>;

    fn read(&self, reader: &Reader, value: &Value) -> Option<Self::Value> {
        list(|reader: &Reader, item: &Value| self.0.read(reader, item))(reader, value)
    }

    fn read_into(&self, into: &mut Self::Value, reader: &Reader, value: &Value) -> Option<()> {
        self.read(reader, value).map(|items| into.extend(items))
    }

    fn print(&self, items: &Self::Value) -> Item {
        Item::List(items.iter().map(|item| self.0.print(item)).collect())
    }

    fn schema(&self) -> Json {
        json!({ "type": "array", "items": self.0.schema() })
    }

    fn visit<'a>(&self, items: &'a Self::Value, visit: &mut dyn FnMut(Part<'a>)) {
        items.iter().for_each(|item| self.0.visit(item, visit));
    }

    fn visit_mut(&self, items: &mut Self::Value, visit: &mut dyn FnMut(PartMut)) {
        offer_removals(items, visit);
        items.iter_mut().for_each(|item| self.0.visit_mut(item, visit));
    }
}

/// A list of one or more numbers or points, which stays on one line.
pub(crate) struct Row<F>(pub List<F>);

impl<F: Format> Format for Row<F> {
    type Value = Vec<F::Value>;

    fn read(&self, reader: &Reader, value: &Value) -> Option<Self::Value> {
        self.0.read(reader, value)
    }

    fn print(&self, items: &Self::Value) -> Item {
        Item::Row(items.iter().map(|item| self.0.0.print(item)).collect())
    }

    fn schema(&self) -> Json {
        json!({ "type": "array", "items": self.0.0.schema(), "minItems": 1 })
    }

    fn visit_mut(&self, items: &mut Self::Value, visit: &mut dyn FnMut(PartMut)) {
        self.0.visit_mut(items, visit);
    }
}

/// A format whose values can be the keys of a table.
pub(crate) trait KeyFormat: Format<Value: Display> {
    fn of_key(&self, reader: &Reader, key: Name) -> Self::Value;
}

impl KeyFormat for FreeName {
    fn of_key(&self, _: &Reader, key: Name) -> Name {
        key
    }
}

impl KeyFormat for CallerName {
    fn of_key(&self, _: &Reader, key: Name) -> Name {
        key
    }
}

impl KeyFormat for Reference {
    fn of_key(&self, _: &Reader, key: Name) -> Name {
        key
    }
}

impl KeyFormat for TagFormat {
    fn of_key(&self, reader: &Reader, key: Name) -> Tag {
        reader.tag_of(&key)
    }
}

impl KeyFormat for AttributeNameFormat {
    fn of_key(&self, _: &Reader, key: Name) -> AttributeName {
        attribute_of(&key)
    }
}

/// The format of a table whose keys the user chooses.
pub(crate) struct Map<K, F: Format> {
    keys: K,
    values: F,
    /// Tells a value from a nested table that TOML made for one part of an unquoted dotted key.
    is_part: fn(&Value) -> bool,
    /// Stands in for a value that is wrong, so that the uses of its key are not errors too.
    placeholder: fn() -> Option<F::Value>,
}

impl<K, F: Format> Map<K, F> {
    pub const fn plain(keys: K, values: F) -> Self {
        Self { keys, values, is_part: |_| false, placeholder: || None }
    }

    pub const fn dotted(keys: K, values: F) -> Self {
        Self { keys, values, is_part: Value::is_table, placeholder: || None }
    }

    pub const fn defining(keys: K, values: F, placeholder: fn() -> Option<F::Value>) -> Self {
        Self { keys, values, is_part: |_| false, placeholder }
    }
}

impl<K: KeyFormat, F: Format> Format for Map<K, F> {
    type Value = Vec<(K::Value, F::Value)>;

    fn read(&self, reader: &Reader, value: &Value) -> Option<Self::Value> {
        let entry = |reader: &Reader, key, value: &Value| {
            Some((self.keys.of_key(reader, key), self.values.read(reader, value).or_else(self.placeholder)?))
        };
        dotted_map(self.is_part, entry)(reader, value)
    }

    fn read_into(&self, into: &mut Self::Value, reader: &Reader, value: &Value) -> Option<()> {
        self.read(reader, value).map(|entries| into.extend(entries))
    }

    fn print(&self, entries: &Self::Value) -> Item {
        Item::Table(entries.iter().map(|(key, value)| (key.to_string(), self.values.print(value))).collect())
    }

    fn schema(&self) -> Json {
        json!({ "type": "object", "additionalProperties": self.values.schema() })
    }

    fn visit<'a>(&self, entries: &'a Self::Value, visit: &mut dyn FnMut(Part<'a>)) {
        for (key, value) in entries {
            self.keys.visit(key, visit);
            self.values.visit(value, visit);
        }
    }

    fn visit_mut(&self, entries: &mut Self::Value, visit: &mut dyn FnMut(PartMut)) {
        offer_removals(entries, visit);
        entries.iter_mut().for_each(|(_, value)| self.values.visit_mut(value, visit));
    }
}

/// The format of a table of named definitions. An invalid one still defines its name, so its uses are not errors.
pub(crate) struct Definitions<F> {
    pub format: F,
    /// Tells a definition from a nested table that TOML made for one part of an unquoted dotted key.
    pub is_part: fn(&Value) -> bool,
}

pub(crate) const fn definitions<F>(format: F) -> Definitions<F> {
    Definitions { format, is_part: |_| false }
}

impl<F: Format<Value: Named + Default>> Format for Definitions<F> {
    type Value = Vec<F::Value>;

    fn read(&self, reader: &Reader, value: &Value) -> Option<Self::Value> {
        let definition = |reader: &Reader, name: Name, value: &Value| {
            reader.note_keys(&name, value);
            Some(self.format.read(reader, value).unwrap_or_default().with_name(name))
        };
        dotted_map(self.is_part, definition)(reader, value)
    }

    fn read_into(&self, into: &mut Self::Value, reader: &Reader, value: &Value) -> Option<()> {
        self.read(reader, value).map(|items| into.extend(items))
    }

    fn print(&self, items: &Self::Value) -> Item {
        Item::Table(items.iter().map(|item| (item.name().to_string(), self.format.print(item))).collect())
    }

    fn schema(&self) -> Json {
        json!({ "type": "object", "additionalProperties": self.format.schema() })
    }

    fn visit<'a>(&self, items: &'a Self::Value, visit: &mut dyn FnMut(Part<'a>)) {
        items.iter().for_each(|item| self.format.visit(item, visit));
    }

    fn visit_mut(&self, items: &mut Self::Value, visit: &mut dyn FnMut(PartMut)) {
        for item in items {
            let blank = F::Value::default().with_name(item.name().clone());
            if *item != blank {
                visit(PartMut::Simplification(&mut || item.clone_from(&blank)));
            }
            self.format.visit_mut(item, visit);
        }
    }
}
