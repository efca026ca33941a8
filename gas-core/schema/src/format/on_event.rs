//! The format of `on_event`, whose tag or list of tags is read into two fields: the first tag, and the rest.

use super::Format;
use super::collections::{Optional, TAGS};
use super::scalars::TagFormat;
use crate::Tag;
use crate::document::{Reader, Value, ValueKind};
use crate::print::Item;
use crate::visit::{Part, PartMut};
use serde_json::{Value as Json, json};

fn schema() -> Json {
    json!({ "anyOf": [TagFormat.schema(), TAGS.schema()] })
}

pub(crate) struct FirstEvent;

impl Format for FirstEvent {
    type Value = Option<Tag>;

    fn read(&self, reader: &Reader, value: &Value) -> Option<Self::Value> {
        match &value.kind {
            ValueKind::List(tags) => Optional(TagFormat).read(reader, tags.first()?),
            _ => Optional(TagFormat).read(reader, value),
        }
    }

    fn print(&self, tag: &Self::Value) -> Item {
        Optional(TagFormat).print(tag)
    }

    fn schema(&self) -> Json {
        schema()
    }

    fn visit<'a>(&self, tag: &'a Self::Value, visit: &mut dyn FnMut(Part<'a>)) {
        Optional(TagFormat).visit(tag, visit);
    }
}

pub(crate) struct FurtherEvents;

impl Format for FurtherEvents {
    type Value = Vec<Tag>;

    fn read(&self, reader: &Reader, value: &Value) -> Option<Self::Value> {
        let ValueKind::List(tags) = &value.kind else { return None };
        Some(tags.iter().skip(1).filter_map(|tag| TagFormat.read(reader, tag)).collect())
    }

    fn print(&self, tags: &Self::Value) -> Item {
        TAGS.print(tags)
    }

    fn schema(&self) -> Json {
        schema()
    }

    fn visit<'a>(&self, tags: &'a Self::Value, visit: &mut dyn FnMut(Part<'a>)) {
        TAGS.visit(tags, visit);
    }

    fn visit_mut(&self, tags: &mut Self::Value, visit: &mut dyn FnMut(PartMut)) {
        TAGS.visit_mut(tags, visit);
    }
}
