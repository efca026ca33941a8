//! The format of a `data` table, which may hold any TOML but dates.

use super::Format;
use crate::document::{Reader, Value, ValueKind};
use crate::print::Item;
use crate::{Data, DataValue, Diagnostic};
use serde_json::{Value as Json, json};

pub(crate) struct DataFormat;

impl Format for DataFormat {
    type Value = Data;

    fn read(&self, reader: &Reader, value: &Value) -> Option<Data> {
        let ValueKind::Table(entries) = &value.kind else { return reader.mismatch(value, "a table") };
        let entries = entries.iter().map(|(key, value)| Some((key.clone(), read_value(reader, value)?)));
        Some(Data { entries: entries.collect::<Option<_>>()? })
    }

    fn print(&self, data: &Data) -> Item {
        Item::Table(data.entries.iter().map(|(key, value)| (key.to_string(), print_value(value))).collect())
    }

    fn schema(&self) -> Json {
        json!({ "type": "object" })
    }
}

fn read_value(reader: &Reader, value: &Value) -> Option<DataValue> {
    match &value.kind {
        ValueKind::Text(text, _) => Some(DataValue::Text(text.clone())),
        ValueKind::Number(text) => {
            let float = || text.parse().ok().filter(|number: &f64| number.is_finite()).map(DataValue::Float);
            let error = || reader.fail(Diagnostic::error(value.span, "this is not a finite number"));
            text.parse().ok().map(DataValue::Integer).or_else(float).or_else(error)
        }
        ValueKind::Boolean(boolean) => Some(DataValue::Boolean(*boolean)),
        ValueKind::Date => {
            reader.fail(Diagnostic::error(value.span, "`data` cannot hold a date").with_help("put it in double quotes"))
        }
        ValueKind::List(items) => {
            items.iter().map(|item| read_value(reader, item)).collect::<Option<_>>().map(DataValue::List)
        }
        ValueKind::Table(_) => DataFormat.read(reader, value).map(DataValue::Table),
    }
}

fn print_value(value: &DataValue) -> Item {
    match value {
        DataValue::Text(text) => Item::string(text),
        DataValue::Integer(number) => Item::plain(number),
        // `Debug` keeps the point of a whole float, so that it is read back as one.
        DataValue::Float(number) => Item::Plain(format!("{number:?}")),
        DataValue::Boolean(boolean) => Item::plain(boolean),
        DataValue::List(items) => Item::Row(items.iter().map(print_value).collect()),
        DataValue::Table(data) => DataFormat.print(data),
    }
}
