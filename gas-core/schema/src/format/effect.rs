//! The formats that only an effect's fields have: duration, period, modifiers and the stack limit.

use super::collections::Optional;
use super::scalars::{FormulaIn, Whole};
use super::tables::{TableOf, entries, fields, fields_mut, inline, property, read_fields, table_schema};
use super::{Format, Table};
use crate::document::reader::{attribute_of, formula, name};
use crate::document::{Fields, Reader, Value, ValueKind};
use crate::print::Item;
use crate::suggest::{one_of, spellings};
use crate::visit::{FieldKind, Part, PartMut};
use crate::{Diagnostic, Lifetime, Modifier, Name, Operation, Period, Side, Word};
use serde_json::{Value as Json, json};

/// The format of `duration`: a formula for the seconds, or `"infinite"`.
pub(crate) struct DurationFormat;

impl Format for DurationFormat {
    type Value = Lifetime;

    fn read(&self, reader: &Reader, value: &Value) -> Option<Lifetime> {
        match &value.kind {
            ValueKind::Text(text, _) if text.trim() == "infinite" => Some(Lifetime::Infinite),
            ValueKind::Number(text) if text == "inf" => reader
                .fail(Diagnostic::error(value.span, "`inf` is not a finite number").with_help("write \"infinite\"")),
            _ => formula(reader, value).map(Lifetime::Seconds),
        }
    }

    fn print(&self, lifetime: &Lifetime) -> Item {
        match lifetime {
            Lifetime::Instant => Item::Absent,
            Lifetime::Infinite => Item::string("infinite"),
            // Parentheses keep an attribute of that name from reading as the keyword.
            Lifetime::Seconds(seconds) if seconds.to_string() == "infinite" => Item::string("(infinite)"),
            Lifetime::Seconds(seconds) => Item::formula(seconds),
        }
    }

    fn schema(&self) -> Json {
        FormulaIn(FieldKind::Duration).schema()
    }

    fn visit<'a>(&self, lifetime: &'a Lifetime, visit: &mut dyn FnMut(Part<'a>)) {
        if let Lifetime::Seconds(seconds) = lifetime {
            visit(Part::Formula(FieldKind::Duration, seconds));
        }
    }

    fn visit_mut(&self, lifetime: &mut Lifetime, visit: &mut dyn FnMut(PartMut)) {
        if matches!(lifetime, Lifetime::Seconds(_)) {
            visit(PartMut::Simplification(&mut || *lifetime = Lifetime::Infinite));
        }
        if let Lifetime::Seconds(seconds) = lifetime {
            visit(PartMut::Formula(seconds));
        }
    }
}

/// The format of `period` and of the effect's other keys that are valid only with a period.
pub(crate) struct PeriodKeys;

const PERIOD: Optional<TableOf<Period>> = Optional(inline());

impl Format for PeriodKeys {
    type Value = Option<Period>;

    fn read(&self, reader: &Reader, value: &Value) -> Option<Self::Value> {
        PERIOD.read(reader, value)
    }

    fn read_key(&self, into: &mut Self::Value, period: &'static str, fields: &mut Fields) -> Option<()> {
        if fields.span_of(period).is_some() {
            return read_fields(into.insert(Period::blank()), fields);
        }
        for key in Period::FIELDS.iter().map(|field| field.key().name) {
            if let (Some(_), Some(span)) = (fields.value(key), fields.span_of(key)) {
                let error = Diagnostic::error(span, format!("`{key}` could never act on an effect with no period"));
                fields.reader.fail::<()>(error.with_help("add a `period`, or take it out"));
            }
        }
        None
    }

    fn print(&self, period: &Self::Value) -> Item {
        PERIOD.print(period)
    }

    fn schema(&self) -> Json {
        PERIOD.schema()
    }

    fn visit<'a>(&self, period: &'a Self::Value, visit: &mut dyn FnMut(Part<'a>)) {
        PERIOD.visit(period, visit);
    }

    fn visit_mut(&self, period: &mut Self::Value, visit: &mut dyn FnMut(PartMut)) {
        PERIOD.visit_mut(period, visit);
    }
}

/// The format of an entry in `modifiers`, which can change only the effect's target.
pub(crate) struct OwnModifier;

impl Format for OwnModifier {
    type Value = Modifier;

    fn read(&self, reader: &Reader, value: &Value) -> Option<Modifier> {
        match ScopedModifier.read(reader, value)? {
            (Side::Source, modifier) => reader.fail(
                Diagnostic::error(modifier.attribute.name.span(), "an effect's modifiers change only its target")
                    .with_help("only an execution's `scoped` modifiers name `source`"),
            ),
            (Side::Target, modifier) => Some(modifier),
        }
    }

    fn print(&self, modifier: &Modifier) -> Item {
        print_modifier(modifier.attribute.to_string(), modifier)
    }

    fn schema(&self) -> Json {
        modifier_schema("The target's attribute.")
    }

    fn visit<'a>(&self, modifier: &'a Modifier, visit: &mut dyn FnMut(Part<'a>)) {
        visit(Part::Formula(FieldKind::Modifier, &modifier.magnitude));
        fields(modifier, visit);
    }

    fn visit_mut(&self, modifier: &mut Modifier, visit: &mut dyn FnMut(PartMut)) {
        if modifier.operation != Operation::Add {
            visit(PartMut::Simplification(&mut || modifier.operation = Operation::Add));
        }
        visit(PartMut::Formula(&mut modifier.magnitude));
        fields_mut(modifier, visit);
    }
}

/// The format of a `scoped` modifier, whose attribute may start with `source.` or `target.`.
pub(crate) struct ScopedModifier;

impl Format for ScopedModifier {
    type Value = (Side, Modifier);

    fn read(&self, reader: &Reader, value: &Value) -> Option<Self::Value> {
        reader.table(value, |fields| {
            fields.require("attribute");
            let attribute = fields.get("attribute", name);
            let given = |&operation: &Operation| Some((operation, formula(reader, fields.value(operation.word())?)));
            let mut operations: Vec<_> = Operation::ALL.iter().filter_map(given).collect();
            let mut rest = Modifier::blank();
            read_fields(&mut rest, fields);
            if operations.len() != 1 {
                let all = one_of(&spellings::<Operation>().collect::<Vec<_>>());
                reader.fail::<()>(Diagnostic::error(value.span, format!("a modifier needs exactly one of {all}")));
            }
            let (written, (operation, magnitude)) = (attribute?, operations.pop()?);
            let sided = written.as_str().split_once('.').and_then(|(side, name)| Some((Side::from_word(side)?, name)));
            let (side, attribute) = sided.unwrap_or((Side::Target, written.as_str()));
            let attribute = attribute_of(&Name::at(attribute, written.span()));
            Some((side, Modifier { attribute, operation, magnitude: magnitude?, ..rest }))
        })?
    }

    fn print(&self, (side, modifier): &Self::Value) -> Item {
        print_modifier(format!("{side}.{}", modifier.attribute), modifier)
    }

    fn schema(&self) -> Json {
        modifier_schema("source.X or target.X")
    }

    fn visit<'a>(&self, (_, modifier): &'a Self::Value, visit: &mut dyn FnMut(Part<'a>)) {
        OwnModifier.visit(modifier, visit);
    }

    fn visit_mut(&self, (side, modifier): &mut Self::Value, visit: &mut dyn FnMut(PartMut)) {
        if *side != Side::Target {
            visit(PartMut::Simplification(&mut || *side = Side::Target));
        }
        OwnModifier.visit_mut(modifier, visit);
    }
}

fn print_modifier(attribute: String, modifier: &Modifier) -> Item {
    let operation = (modifier.operation.to_string(), Item::formula(&modifier.magnitude));
    Item::Table([vec![("attribute".to_owned(), Item::string(attribute)), operation], entries(modifier)].concat())
}

fn modifier_schema(attribute: &str) -> Json {
    let meaning = |operation| match operation {
        Operation::Add => "Adds, before multiplying.",
        Operation::Multiply => "Multiplies. Lasting ones add up around 1, so 1.5 and 0.5 cancel.",
        Operation::Divide => "Divides. Lasting ones add up around 1.",
        Operation::Compound => "Multiplies, and lasting ones multiply each other.",
        Operation::AddFinal => "Adds, after multiplying.",
        Operation::Override => "Replaces the value.",
    };
    let operations =
        Operation::ALL.iter().map(|&it| property(it.word(), meaning(it), FormulaIn(FieldKind::Modifier).schema()));
    let attribute = property("attribute", attribute, json!({ "type": "string" }));
    let mut schema = table_schema::<Modifier>([attribute].into_iter().chain(operations));
    schema["required"] = json!(["attribute"]);
    schema["oneOf"] = spellings::<Operation>().map(|word| json!({ "required": [word] })).collect();
    schema
}

/// The format of a stack's `limit`: a count, or `"none"`.
pub(crate) struct StackLimit;

const STACK_COUNT: Optional<Whole<u16>> = Optional(Whole(1..=u16::MAX));

impl Format for StackLimit {
    type Value = Option<u16>;

    fn read(&self, reader: &Reader, value: &Value) -> Option<Self::Value> {
        if value.as_text() == Some("none") { Some(None) } else { STACK_COUNT.read(reader, value) }
    }

    fn print(&self, limit: &Self::Value) -> Item {
        STACK_COUNT.print(limit)
    }

    fn schema(&self) -> Json {
        json!({ "anyOf": [STACK_COUNT.schema(), { "enum": ["none"] }] })
    }

    fn visit_mut(&self, limit: &mut Self::Value, visit: &mut dyn FnMut(PartMut)) {
        for lower in 1..limit.unwrap_or(0).min(3) {
            visit(PartMut::Simplification(&mut || *limit = Some(lower)));
        }
    }
}
