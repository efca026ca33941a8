//! The formats of `[attributes]` and `[levels]`.

use super::Format;
use super::collections::{Definitions, List, Map, Row, definitions};
use super::scalars::{AttributeNameFormat, Number};
use super::tables::{fields, fields_mut, inline};
use crate::document::{Reader, Value, ValueKind};
use crate::print::Item;
use crate::visit::{Part, PartMut};
use crate::{Attribute, AttributeSet, LevelGroup};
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

const LEVEL_ROWS: Map<AttributeNameFormat, Row<Number>> = Map::dotted(AttributeNameFormat, Row(List(Number)));

pub(crate) struct LevelGroupFormat;

impl Format for LevelGroupFormat {
    type Value = LevelGroup;

    fn read(&self, reader: &Reader, value: &Value) -> Option<LevelGroup> {
        Some(LevelGroup { rows: LEVEL_ROWS.read(reader, value)?, ..LevelGroup::default() })
    }

    fn print(&self, group: &LevelGroup) -> Item {
        LEVEL_ROWS.print(&group.rows).under_a_header()
    }

    fn schema(&self) -> Json {
        LEVEL_ROWS.schema()
    }

    fn visit_mut(&self, group: &mut LevelGroup, visit: &mut dyn FnMut(PartMut)) {
        LEVEL_ROWS.visit_mut(&mut group.rows, visit);
    }
}
