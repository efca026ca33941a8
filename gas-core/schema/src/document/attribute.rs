//! `[attributes]` and `[levels]`.

use super::reader::{Fields, attribute_of, boolean, dotted_map, formula, list, map, number, script, word};
use super::{Kind, Reader, Value};
use crate::{Attribute, AttributeSet, LevelGroup, Name};

pub(super) fn set(reader: &Reader, name: Name, value: &Value) -> Option<AttributeSet> {
    if !value.is_table() {
        return reader.mismatch(value, "a set of attributes, under `[attributes.SetName]`");
    }
    Some(AttributeSet { name, attributes: map(attribute)(reader, value)? })
}

fn attribute(reader: &Reader, name: Name, value: &Value) -> Option<Attribute> {
    let read = match value.kind {
        Kind::Number(_) => number(reader, value).map(|base| Attribute { base, ..Attribute::default() }),
        Kind::Table(_) => reader.table(value, fields),
        _ => reader.mismatch(value, "a number or a table"),
    };
    Some(Attribute { name, ..read.unwrap_or_default() })
}

fn fields(fields: &mut Fields) -> Attribute {
    Attribute {
        name: Name::default(),
        base: fields.or_default("base", number),
        meta: fields.or_default("meta", boolean),
        initial_only: fields.or_default("initial_only", boolean),
        min: fields.get("min", formula),
        max: fields.get("max", formula),
        overrides: fields.or_default("overrides", word),
        reductions: fields.or_default("reductions", word),
        pre_change: fields.get("pre_change", formula),
        pre_base_change: fields.get("pre_base_change", formula),
        pre_execute: fields.get("pre_execute", formula),
        post_change: fields.or_default("post_change", script),
        post_base_change: fields.or_default("post_base_change", script),
        post_execute: fields.or_default("post_execute", script),
    }
}

pub(super) fn level_group(reader: &Reader, name: Name, value: &Value) -> Option<LevelGroup> {
    let row = |reader: &Reader, key: Name, value: &Value| Some((attribute_of(&key), list(number)(reader, value)?));
    Some(LevelGroup { name, rows: dotted_map(Value::is_table, row)(reader, value)? })
}
