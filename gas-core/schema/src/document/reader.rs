//! Turns TOML values into plain data. A bad value is reported and skipped, so that one pass finds every error.

use super::{Value, ValueKind, unreal_keys};
use crate::limits::MAX_SHOWN;
use crate::parse::{KnownNames, Parsed, Parser, finite};
use crate::suggest::{shortened, spelled, unknown};
use crate::validate::KeySpans;
use crate::{AttributeName, Diagnostic, Formula, Name, Query, Script, Span, Tag, Term, Word};
use std::cell::RefCell;
use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

pub(crate) struct Reader<'a> {
    known: &'a KnownNames,
    errors: RefCell<Vec<Diagnostic>>,
    keys: RefCell<KeySpans>,
}

/// Reads one value, or notes why it cannot.
pub(crate) trait Read<T>: Fn(&Reader, &Value) -> Option<T> {}

impl<T, F: Fn(&Reader, &Value) -> Option<T>> Read<T> for F {}

impl<'a> Reader<'a> {
    pub fn new(known: &'a KnownNames) -> Self {
        Self { known, errors: RefCell::default(), keys: RefCell::default() }
    }

    pub fn finish(self) -> (Vec<Diagnostic>, KeySpans) {
        (self.errors.into_inner(), self.keys.into_inner())
    }

    pub fn fail<T>(&self, error: Diagnostic) -> Option<T> {
        self.errors.borrow_mut().push(error);
        None
    }

    fn keep<T>(&self, result: Parsed<T>) -> Option<T> {
        result.map_or_else(|error| self.fail(error), Some)
    }

    /// Records the spans of the keys in `owner`'s table, because the plain data does not keep them.
    pub fn note_keys(&self, owner: &Name, table: &Value) {
        table.entries().iter().for_each(|(key, _)| self.keys.borrow_mut().insert(owner, key));
    }

    pub fn mismatch<T>(&self, value: &Value, expected: &str) -> Option<T> {
        let error = Diagnostic::error(value.span, format!("expected {expected}, found {}", value.description()));
        self.fail(match &value.kind {
            ValueKind::Text(text, _) if expected == "a list" => {
                error.with_help(format!("write [{:?}]", shortened(text)))
            }
            ValueKind::Text(text, _)
                if expected.contains("number") && text.trim().parse().is_ok_and(f32::is_finite) =>
            {
                error.with_help("take the quotes off")
            }
            ValueKind::Table(_) if expected == "a list" => error.with_help("put it in square brackets"),
            ValueKind::List(_) if expected.starts_with("a query") => error.with_help("join tags with `&` or `|`"),
            _ => error,
        })
    }

    fn parse<T>(&self, value: &Value, expected: &str, read: fn(&mut Parser) -> Parsed<T>) -> Option<T> {
        match &value.kind {
            ValueKind::Text(text, origin) => self.keep(Parser::new(text, origin.clone(), self.known).whole(read)),
            _ => self.mismatch(value, expected),
        }
    }

    /// Reads a table with fixed keys. Any key that `read` does not ask for is an error.
    pub fn table<T>(&self, value: &Value, read: impl FnOnce(&mut Fields) -> T) -> Option<T> {
        if !value.is_table() {
            return self.mismatch(value, "a table");
        }
        let mut fields = Fields { reader: self, table: value, asked: Vec::new() };
        let result = read(&mut fields);
        for (key, _) in value.entries().iter().filter(|(key, _)| !fields.asked.contains(&key.as_str())) {
            if self.errors.borrow().len() > MAX_SHOWN {
                break;
            }
            let error = unknown("key", key.as_str(), key.span(), fields.asked.iter().copied());
            self.fail::<()>(match key.as_str() {
                "include" | "format" => error.with_help("it goes at the top of the file, before any `[table]`"),
                key => Diagnostic { help: unreal_keys::translation(key, &fields.asked).or(error.help), ..error },
            });
        }
        Some(result)
    }

    pub fn tag_of(&self, name: &Name) -> Tag {
        self.known.redirected(Tag::at(name.as_str(), name.span()))
    }
}

/// A table that is being read, with the keys asked for so far.
pub struct Fields<'a> {
    pub(crate) reader: &'a Reader<'a>,
    table: &'a Value,
    asked: Vec<&'static str>,
}

impl<'a> Fields<'a> {
    /// Marks `key` as allowed, and returns its value if the table has it.
    pub(crate) fn value(&mut self, key: &'static str) -> Option<&'a Value> {
        self.asked.push(key);
        self.table.get(key)
    }

    pub(crate) fn get<T>(&mut self, key: &'static str, read: impl Read<T>) -> Option<T> {
        read(self.reader, self.value(key)?)
    }

    pub fn require(&self, key: &str) {
        if self.table.get(key).is_none() {
            self.reader.fail::<()>(Diagnostic::error(self.table.span, format!("this needs the key `{key}`")));
        }
    }

    pub fn span_of(&self, key: &str) -> Option<Span> {
        self.table.entries().iter().find(|(name, _)| name.as_str() == key).map(|(name, _)| name.span())
    }
}

pub(crate) fn list<T>(item: impl Read<T>) -> impl Read<Vec<T>> {
    move |reader: &Reader, value: &Value| match &value.kind {
        ValueKind::List(items) => Some(items.iter().filter_map(|value| item(reader, value)).collect()),
        _ => reader.mismatch(value, "a list"),
    }
}

/// Reads a table with dotted keys. TOML nests a table for each unquoted part, and `is_part` detects those tables.
pub(crate) fn dotted_map<T>(
    is_part: fn(&Value) -> bool,
    entry: impl Fn(&Reader, Name, &Value) -> Option<T>,
) -> impl Read<Vec<T>> {
    fn flatten<'a>(prefix: &str, table: &'a Value, is_part: fn(&Value) -> bool, into: &mut Vec<(Name, &'a Value)>) {
        for (key, value) in table.entries() {
            if is_part(value) && !value.entries().is_empty() {
                flatten(&format!("{prefix}{key}."), value, is_part, into);
            } else {
                into.push((Name::at(&format!("{prefix}{key}"), key.span()), value));
            }
        }
    }
    move |reader: &Reader, value: &Value| {
        if !value.is_table() {
            return reader.mismatch(value, "a table");
        }
        let mut entries = Vec::new();
        flatten("", value, is_part, &mut entries);
        entries.sort_by_key(|(key, _)| key.span().start);
        Some(entries.into_iter().filter_map(|(key, value)| entry(reader, key, value)).collect())
    }
}

pub(crate) fn name(reader: &Reader, value: &Value) -> Option<Name> {
    match &value.kind {
        ValueKind::Text(text, _) => Some(Name::at(text.trim(), value.span)),
        _ => reader.mismatch(value, "a string"),
    }
}

pub(crate) fn tag(reader: &Reader, value: &Value) -> Option<Tag> {
    match value.as_text() {
        Some(text) if text.starts_with('\'') => reader.parse(value, "a string", |parser| parser.tag()),
        _ => name(reader, value).map(|name| reader.tag_of(&name)),
    }
}

pub(crate) fn attribute_of(name: &Name) -> AttributeName {
    let part = |text: &str| Name::at(text, name.span());
    match name.as_str().split_once('.') {
        Some((set, attribute)) => AttributeName { set: Some(part(set)), name: part(attribute) },
        None => AttributeName { set: None, name: name.clone() },
    }
}

pub(crate) fn word<W: Word>(reader: &Reader, value: &Value) -> Option<W> {
    reader.keep(spelled("value", name(reader, value)?.as_str(), value.span))
}

pub(crate) fn boolean(reader: &Reader, value: &Value) -> Option<bool> {
    match value.kind {
        ValueKind::Boolean(boolean) => Some(boolean),
        _ => reader.mismatch(value, "`true` or `false`"),
    }
}

pub(crate) fn number(reader: &Reader, value: &Value) -> Option<f32> {
    match &value.kind {
        ValueKind::Number(text) => reader.keep(finite(text, value.span)),
        _ => reader.mismatch(value, "a number"),
    }
}

pub(crate) fn whole<N: FromStr + Display + PartialOrd>(range: RangeInclusive<N>) -> impl Read<N> {
    move |reader: &Reader, value: &Value| {
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        let ValueKind::Number(text) = &value.kind else { return reader.mismatch(value, &expected) };
        let number = text.strip_suffix(".0").unwrap_or(text).parse().ok().filter(|number| range.contains(number));
        let error = || Diagnostic::error(value.span, format!("expected {expected}, found `{}`", shortened(text)));
        number.or_else(|| reader.fail(error()))
    }
}

pub(crate) fn pair(reader: &Reader, value: &Value) -> Option<(f32, f32)> {
    match &value.kind {
        ValueKind::List(items) if items.len() == 2 => number(reader, &items[0]).zip(number(reader, &items[1])),
        ValueKind::List(items) => {
            reader.fail(Diagnostic::error(value.span, format!("expected two numbers, found {}", items.len())))
        }
        _ => reader.mismatch(value, "a list of two numbers"),
    }
}

pub(crate) fn range(reader: &Reader, value: &Value) -> Option<(f32, f32)> {
    let (low, high) = pair(reader, value)?;
    if low <= high {
        Some((low, high))
    } else {
        reader.fail(Diagnostic::error(value.span, "the lower number goes first"))
    }
}

pub(crate) fn formula(reader: &Reader, value: &Value) -> Option<Formula> {
    match value.kind {
        ValueKind::Number(_) => Some(Formula { term: Term::Number(number(reader, value)?), span: value.span }),
        _ => reader.parse(value, "a number, or a formula in a string", |parser| parser.formula()),
    }
}

pub(crate) fn script(reader: &Reader, value: &Value) -> Option<Script> {
    reader.parse(value, "a script in a string", |parser| parser.script())
}

pub(crate) fn query(reader: &Reader, value: &Value) -> Option<Query> {
    reader.parse(value, "a query in a string", |parser| parser.query())
}
