//! Reads, prints, describes and visits any [`Table`], field by field.

use super::{Format, Key, Presence, Table};
use crate::document::reader::name;
use crate::document::{Fields, Reader, Value};
use crate::print::{Entries, Item};
use crate::visit::{Named, Part, PartMut};
use serde_json::{Map, Value as Json, json};
use std::marker::PhantomData;

/// Reads every field. `None` if a required one is absent or wrong.
pub(crate) fn read_fields<T: Table>(into: &mut T, fields: &mut Fields) -> Option<()> {
    let mut complete = Some(());
    for field in T::FIELDS {
        if field.key().presence == Presence::Required {
            fields.require(field.key().name);
            complete = complete.and(field.read(into, fields));
        } else {
            field.read(into, fields);
        }
    }
    complete
}

/// The keys of a table, without those that have their defaults.
pub(crate) fn entries<T: Table>(table: &T) -> Entries {
    let (blank, mut entries) = (T::blank(), Entries::new());
    for field in T::FIELDS {
        let Key { name, presence, .. } = field.key();
        if presence == Presence::Required || !field.is_equal(table, &blank) {
            match (presence, field.print(table), entries.last_mut()) {
                (Presence::Flattened, Item::Table(inner), _) => entries.extend(inner),
                // Two fields that share a key are two parts of one list.
                (_, Item::List(more), Some((key, first))) if key == name => first.extend(more),
                (_, item, _) => entries.push((name.to_owned(), item)),
            }
        }
    }
    entries
}

/// A key's entry in the `properties` of a JSON Schema.
pub(crate) fn property(key: &str, description: &str, schema: Json) -> (String, Json) {
    let mut described = Map::from_iter([("description".to_owned(), description.trim().into())]);
    described.extend(schema.as_object().cloned().unwrap_or_default());
    (key.to_owned(), described.into())
}

/// The JSON Schema of a table that has the keys `first` and then the fields of `T`.
pub(crate) fn table_schema<T: Table>(first: impl IntoIterator<Item = (String, Json)>) -> Json {
    let (mut properties, mut required) = (Map::from_iter(first), Vec::new());
    for field in T::FIELDS {
        let (Key { name, description, presence }, mut schema) = (field.key(), field.schema());
        match presence {
            Presence::Optional => {
                field.print(&T::blank()).as_json().into_iter().for_each(|default| schema["default"] = default);
            }
            Presence::Required => required.push(name),
            Presence::Flattened => {
                properties.extend(schema["properties"].as_object().cloned().unwrap_or_default());
                continue;
            }
        }
        properties.extend([property(name, description, schema)]);
    }
    let mut schema = json!({ "type": "object", "properties": properties, "additionalProperties": false });
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

/// Visits the formulas, scripts, queries, tags and names of definitions in a table's fields.
pub fn fields<'a, T: Table>(table: &'a T, visit: &mut dyn FnMut(Part<'a>)) {
    T::FIELDS.iter().for_each(|field| field.visit(table, visit));
}

pub(crate) fn fields_mut<T: Table>(table: &mut T, visit: &mut dyn FnMut(PartMut)) {
    let blank = T::blank();
    for field in T::FIELDS {
        if field.key().presence != Presence::Required && !field.is_equal(table, &blank) {
            visit(PartMut::Simplification(&mut || field.copy(table, &blank)));
        }
        field.visit_mut(table, visit);
    }
}

/// The format of a table with fixed keys. Its function lays out the printed entries.
pub(crate) struct TableOf<T>(fn(Entries) -> Item, PhantomData<T>);

/// A table that is printed in braces.
pub(crate) const fn inline<T>() -> TableOf<T> {
    TableOf(Item::Table, PhantomData)
}

/// A table that is printed under a header.
pub(crate) const fn section<T>() -> TableOf<T> {
    TableOf(Item::Section, PhantomData)
}

impl<T: Table> Format for TableOf<T> {
    type Value = T;

    fn read(&self, reader: &Reader, value: &Value) -> Option<T> {
        let mut table = T::blank();
        self.read_into(&mut table, reader, value).map(|()| table)
    }

    fn read_into(&self, into: &mut T, reader: &Reader, value: &Value) -> Option<()> {
        reader.table(value, |fields| read_fields(into, fields))?
    }

    fn print(&self, table: &T) -> Item {
        self.0(entries(table))
    }

    fn schema(&self) -> Json {
        table_schema::<T>([])
    }

    fn visit<'a>(&self, table: &'a T, visit: &mut dyn FnMut(Part<'a>)) {
        fields(table, visit);
    }

    fn visit_mut(&self, table: &mut T, visit: &mut dyn FnMut(PartMut)) {
        fields_mut(table, visit);
    }
}

/// `"Name"`, or a table whose first field is the `name`.
pub(crate) struct NameOrTable<T>(pub TableOf<T>);

impl<T: Table + Named> Format for NameOrTable<T> {
    type Value = T;

    fn read(&self, reader: &Reader, value: &Value) -> Option<T> {
        if value.is_table() { self.0.read(reader, value) } else { Some(T::blank().with_name(name(reader, value)?)) }
    }

    fn print(&self, table: &T) -> Item {
        self.0.print(table).unwrap_single_key("name")
    }

    fn schema(&self) -> Json {
        json!({ "anyOf": [{ "type": "string" }, self.0.schema()] })
    }

    /// Visits the name last, because the other fields are arguments to the definition that it names.
    fn visit<'a>(&self, table: &'a T, visit: &mut dyn FnMut(Part<'a>)) {
        T::FIELDS[1..].iter().chain(&T::FIELDS[..1]).for_each(|field| field.visit(table, visit));
    }

    fn visit_mut(&self, table: &mut T, visit: &mut dyn FnMut(PartMut)) {
        fields_mut(table, visit);
    }
}
