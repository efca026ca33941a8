//! The formats of `[attributes]` and `[levels]`.

use super::Format;
use super::collections::{Definitions, List, Map, Row, definitions};
use super::scalars::{AttributeNameFormat, Boolean, Number};
use super::tables::{fields, fields_mut, inline, property};
use crate::document::reader::{attribute_of, dotted_map};
use crate::document::{Reader, Value, ValueKind};
use crate::print::Item;
use crate::visit::{Part, PartMut};
use crate::{Attribute, AttributeSet, LevelGroup, Name};
use serde_json::{Value as Json, json};

/// The format of an attribute, which is written as its base value alone or as a table.
struct BaseOrTable;

impl Format for BaseOrTable {
    type Value = Attribute;

    fn read(&self, reader: &Reader, value: &Value) -> Option<Attribute> {
        match value.kind {
            ValueKind::Number(_) => Number.read(reader, value).map(|base| Attribute { base, ..Attribute::default() }),
            ValueKind::Table(_) => inline().read(reader, value),
            _ => reader.mismatch(value, "a number or a table"),
        }
    }

    fn print(&self, attribute: &Attribute) -> Item {
        inline().print(attribute)
    }

    fn schema(&self) -> Json {
        json!({ "anyOf": [Number.schema(), inline::<Attribute>().schema()] })
    }

    fn visit<'a>(&self, attribute: &'a Attribute, visit: &mut dyn FnMut(Part<'a>)) {
        fields(attribute, visit);
    }

    fn visit_mut(&self, attribute: &mut Attribute, visit: &mut dyn FnMut(PartMut)) {
        fields_mut(attribute, visit);
    }
}

const ATTRIBUTES: Definitions<BaseOrTable> = definitions(BaseOrTable);

pub(crate) struct AttributeSetFormat;

impl Format for AttributeSetFormat {
    type Value = AttributeSet;

    fn read(&self, reader: &Reader, value: &Value) -> Option<AttributeSet> {
        if !value.is_table() {
            return reader.mismatch(value, "a set of attributes, under `[attributes.SetName]`");
        }
        Some(AttributeSet { attributes: ATTRIBUTES.read(reader, value)?, ..AttributeSet::default() })
    }

    /// Attributes must keep their order, so once one is too long for a line, it and all later ones become sections.
    fn print(&self, set: &AttributeSet) -> Item {
        let mut are_short = true;
        let entry = |attribute: &Attribute| {
            let table = BaseOrTable.print(attribute);
            are_short &= table.fits_on_a_line();
            let item = match table {
                Item::Table(entries) if !are_short => Item::Section(entries),
                Item::Table(entries) if entries.is_empty() => Item::number(&0.0),
                table => table.unwrap_single_key("base"),
            };
            (attribute.name.to_string(), item)
        };
        Item::Section(set.attributes.iter().map(entry).collect())
    }

    fn schema(&self) -> Json {
        ATTRIBUTES.schema()
    }

    fn visit<'a>(&self, set: &'a AttributeSet, visit: &mut dyn FnMut(Part<'a>)) {
        ATTRIBUTES.visit(&set.attributes, visit);
    }

    fn visit_mut(&self, set: &mut AttributeSet, visit: &mut dyn FnMut(PartMut)) {
        ATTRIBUTES.visit_mut(&mut set.attributes, visit);
    }
}

const LEVEL_ROW: Row<Number> = Row(List(Number));
const LEVEL_ROWS: Map<AttributeNameFormat, Row<Number>> = Map::dotted(AttributeNameFormat, LEVEL_ROW);

const IGNORE_CASE: &str = "ignore_case";

pub(crate) struct LevelGroupFormat;

impl Format for LevelGroupFormat {
    type Value = LevelGroup;

    fn read(&self, reader: &Reader, value: &Value) -> Option<LevelGroup> {
        // The setting is told from a row of the same name by its type.
        let setting = value.get(IGNORE_CASE).filter(|value| matches!(value.kind, ValueKind::Boolean(_)));
        let row = |reader: &Reader, key: Name, value: &Value| match setting {
            Some(_) if key.as_str() == IGNORE_CASE => None,
            _ => Some((attribute_of(&key), LEVEL_ROW.read(reader, value)?)),
        };
        Some(LevelGroup {
            rows: dotted_map(Value::is_table, row)(reader, value)?,
            ignore_case: setting.and_then(|setting| Boolean.read(reader, setting)).unwrap_or(false),
            ..LevelGroup::default()
        })
    }

    fn print(&self, group: &LevelGroup) -> Item {
        let setting = group.ignore_case.then(|| (IGNORE_CASE.to_owned(), Item::plain(true)));
        let rows = group.rows.iter().map(|(attribute, row)| (attribute.to_string(), LEVEL_ROW.print(row)));
        Item::Section(setting.into_iter().chain(rows).collect())
    }

    fn schema(&self) -> Json {
        let mut schema = LEVEL_ROWS.schema();
        let meaning = "Whether a name that differs only in case also means this group.";
        schema["properties"] = Json::from_iter([property(IGNORE_CASE, meaning, Boolean.schema())]);
        schema
    }

    fn visit_mut(&self, group: &mut LevelGroup, visit: &mut dyn FnMut(PartMut)) {
        LEVEL_ROWS.visit_mut(&mut group.rows, visit);
    }
}
