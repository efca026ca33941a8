//! Turns values into plain data. What is wrong is noted and left out, so that one pass finds every error.

use super::{Kind, Value, foreign};
use crate::limits::MAX_SHOWN;
use crate::parse::{Known, Parsed, Parser, finite};
use crate::suggest::{shortened, spelled, unknown};
use crate::validate::KeySpans;
use crate::{AttributeName, Diagnostic, Formula, Name, Query, Script, Span, Tag, Term, Word};
use std::cell::RefCell;
use std::{fmt::Display, ops::RangeInclusive, str::FromStr};

pub(crate) struct Reader<'a> {
    known: &'a Known,
    errors: RefCell<Vec<Diagnostic>>,
    keys: RefCell<KeySpans>,
}

/// Reads one value, or notes why it cannot.
pub(crate) trait Read<T>: Fn(&Reader, &Value) -> Option<T> {}

impl<T, F: Fn(&Reader, &Value) -> Option<T>> Read<T> for F {}

impl<'a> Reader<'a> {
    pub fn new(known: &'a Known) -> Self {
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

    /// Remembers where the keys of `owner`'s table are, since plain data does not.
    pub fn note_keys(&self, owner: &Name, table: &Value) {
        table.entries().iter().for_each(|(key, _)| self.keys.borrow_mut().insert(owner, key));
    }

    pub fn mismatch<T>(&self, value: &Value, expected: &str) -> Option<T> {
        let error = Diagnostic::error(value.span, format!("expected {expected}, found {}", value.description()));
        self.fail(match &value.kind {
            Kind::Text(text, _) if expected == "a list" => error.with_help(format!("write [{:?}]", shortened(text))),
            Kind::Text(text, _) if expected.contains("number") && text.trim().parse().is_ok_and(f32::is_finite) => {
                error.with_help("take the quotes off")
            }
            Kind::Table(_) if expected == "a list" => error.with_help("put it in square brackets"),
            Kind::List(_) if expected.starts_with("a query") => error.with_help("join tags with `&` or `|`"),
            _ => error,
        })
    }

    fn parse<T>(&self, value: &Value, expected: &str, read: fn(&mut Parser) -> Parsed<T>) -> Option<T> {
        match &value.kind {
            Kind::Text(text, origin) => self.keep(Parser::new(text, origin.clone(), self.known).whole(read)),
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
                key => Diagnostic { help: foreign::translation(key, &fields.asked).or(error.help), ..error },
            });
        }
        Some(result)
    }

    pub fn tag_of(&self, name: &Name) -> Tag {
        self.known.redirected(Tag::at(name.as_str(), name.span()))
    }
}

/// The keys of one table.
pub(crate) struct Fields<'a> {
    reader: &'a Reader<'a>,
    table: &'a Value,
    asked: Vec<&'static str>,
}

impl Fields<'_> {
    pub fn get<T>(&mut self, key: &'static str, read: impl Read<T>) -> Option<T> {
        self.asked.push(key);
        read(self.reader, self.table.get(key)?)
    }

    pub fn or_default<T: Default>(&mut self, key: &'static str, read: impl Read<T>) -> T {
        self.get(key, read).unwrap_or_default()
    }

    pub fn required<T>(&mut self, key: &'static str, read: impl Read<T>) -> Option<T> {
        if self.table.get(key).is_none() {
            self.reader.fail::<()>(Diagnostic::error(self.table.span, format!("this needs the key `{key}`")));
        }
        self.get(key, read)
    }

    pub fn list<T>(&mut self, key: &'static str, item: impl Read<T>) -> Vec<T> {
        self.or_default(key, list(item))
    }

    /// A table with fixed keys, if it is there.
    pub fn section(&mut self, key: &'static str, read: impl FnOnce(&mut Fields)) {
        self.asked.push(key);
        self.table.get(key).and_then(|table| self.reader.table(table, read));
    }

    /// Allows a key that is read elsewhere.
    pub fn skip(&mut self, key: &'static str) {
        self.asked.push(key);
    }

    /// A table of definitions by name, each a table with fixed keys. One that is wrong still defines its name.
    pub fn definitions<T>(&mut self, key: &'static str, read: fn(Name, &mut Fields) -> T) -> Vec<T> {
        let definition = |reader: &Reader, name: Name, value: &Value| {
            reader.note_keys(&name, value);
            let empty = Value { kind: Kind::Table(Vec::new()), span: value.span };
            let attempt = |value| reader.table(value, |fields| read(name.clone(), fields));
            attempt(value).or_else(|| attempt(&empty))
        };
        self.or_default(key, map(definition))
    }

    pub fn span_of(&self, key: &str) -> Option<Span> {
        self.table.entries().iter().find(|(name, _)| name.as_str() == key).map(|(name, _)| name.span())
    }

    pub fn fail(&self, error: Diagnostic) {
        self.reader.fail::<()>(error);
    }
}

pub(crate) fn list<T>(item: impl Read<T>) -> impl Read<Vec<T>> {
    move |reader: &Reader, value: &Value| match &value.kind {
        Kind::List(items) => Some(items.iter().filter_map(|value| item(reader, value)).collect()),
        _ => reader.mismatch(value, "a list"),
    }
}

/// A table whose keys are the user's.
pub(crate) fn map<T>(entry: impl Fn(&Reader, Name, &Value) -> Option<T>) -> impl Read<Vec<T>> {
    dotted_map(|_| false, entry)
}

/// A table whose keys have dots. With no quotes, TOML makes a table of each part, which `is_part` must tell.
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

/// `"Name"`, or a table with the key `name` and whatever else `read` asks for.
pub(crate) fn name_or_table<T>(key: &'static str, read: fn(Name, &mut Fields) -> T) -> impl Read<T> {
    move |reader: &Reader, value: &Value| match value.kind {
        Kind::Table(_) => reader.table(value, |fields| {
            let found = fields.required(key, name);
            let item = read(found.clone().unwrap_or_default(), fields);
            found.map(|_| item)
        })?,
        _ => {
            let name = name(reader, value)?;
            reader.table(&Value { kind: Kind::Table(Vec::new()), span: value.span }, |fields| read(name, fields))
        }
    }
}

pub(crate) fn name(reader: &Reader, value: &Value) -> Option<Name> {
    match &value.kind {
        Kind::Text(text, _) => Some(Name::at(text.trim(), value.span)),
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
        Kind::Boolean(boolean) => Some(boolean),
        _ => reader.mismatch(value, "`true` or `false`"),
    }
}

pub(crate) fn number(reader: &Reader, value: &Value) -> Option<f32> {
    match &value.kind {
        Kind::Number(text) => reader.keep(finite(text, value.span)),
        _ => reader.mismatch(value, "a number"),
    }
}

pub(crate) fn whole<N: FromStr + Display + PartialOrd>(range: RangeInclusive<N>) -> impl Read<N> {
    move |reader: &Reader, value: &Value| {
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        let Kind::Number(text) = &value.kind else { return reader.mismatch(value, &expected) };
        let number = text.strip_suffix(".0").unwrap_or(text).parse().ok().filter(|number| range.contains(number));
        let error = || Diagnostic::error(value.span, format!("expected {expected}, found `{}`", shortened(text)));
        number.or_else(|| reader.fail(error()))
    }
}

pub(crate) fn pair(reader: &Reader, value: &Value) -> Option<(f32, f32)> {
    match &value.kind {
        Kind::List(items) if items.len() == 2 => number(reader, &items[0]).zip(number(reader, &items[1])),
        Kind::List(items) => {
            reader.fail(Diagnostic::error(value.span, format!("expected two numbers, found {}", items.len())))
        }
        _ => reader.mismatch(value, "a list of two numbers"),
    }
}

pub(crate) fn formula(reader: &Reader, value: &Value) -> Option<Formula> {
    match value.kind {
        Kind::Number(_) => Some(Formula { term: Term::Number(number(reader, value)?), span: value.span }),
        _ => reader.parse(value, "a number, or a formula in a string", |parser| parser.formula()),
    }
}

pub(crate) fn script(reader: &Reader, value: &Value) -> Option<Script> {
    reader.parse(value, "a script in a string", |parser| parser.script())
}

pub(crate) fn query(reader: &Reader, value: &Value) -> Option<Query> {
    reader.parse(value, "a query in a string", |parser| parser.query())
}
