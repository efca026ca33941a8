//! Reads a table that Unreal exported as a JSON array of objects.

use super::table::{DataTable, Layout, Row, is_heading};
use crate::file::File;
use crate::{Diagnostic, Name, Span};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::fmt;

pub(super) fn is_json(file: &File) -> bool {
    let text = file.text.trim_start();
    file.has_extension("json")
        || text.starts_with('{')
        || text.strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['{', ']', '[']))
}

/// An object's members as written, so that repeats are seen and numbers are rounded only once.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a row, like {\"Name\": \"Damage\", \"1\": 10}")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

pub(super) fn table(file: &File) -> Result<DataTable, Diagnostic> {
    let (text, start) = (without_last_commas(&file.text), Span::new(file.number, 0..0));
    if text.trim_start().starts_with('{') {
        return Err(Diagnostic::error(start, "a table in JSON is a list of rows, and this is an object")
            .with_help("export the table from Unreal's editor, or put the rows in square brackets"));
    }
    let objects: Vec<Members> = serde_json::from_str(&text).map_err(|error| syntax_error(file, &error))?;
    let cell = |raw: &RawValue| {
        let (written, at) = (raw.get(), raw.get().as_ptr().addr() - text.as_ptr().addr());
        let string = serde_json::from_str::<Option<String>>(written).map(Option::unwrap_or_default);
        Name::at(string.as_deref().unwrap_or(written).trim(), Span::new(file.number, at..at + written.len()))
    };
    let mut rows = Vec::new();
    for Members(members) in objects.iter().filter(|object| !object.0.is_empty()) {
        let cells = members.iter().map(|(key, value)| (cell(key), cell(value)));
        let (names, cells): (Vec<_>, Vec<_>) =
            cells.partition(|(key, _)| is_heading(key, "Name") || is_heading(key, "---"));
        let repeated = |column| cells.iter().filter(|(key, _)| is_heading(key, column)).nth(1);
        if let Some((key, _)) = names.get(1).or_else(|| repeated("Tag")).or_else(|| repeated("BaseValue")) {
            return Err(Diagnostic::error(key.span(), format!("this row has `{key}` twice")));
        }
        let span = cell(members[0].0).span();
        rows.push(Row {
            name: names.first().map_or_else(|| Name::at("", span), |(_, name)| name.clone()),
            cells,
            span,
        });
    }
    if rows.is_empty() {
        return Err(Diagnostic::error(start, "this table has no rows"));
    }
    let layout = Layout::named_by(rows.iter().flat_map(|row| &row.cells).map(|(heading, _)| heading));
    Ok(DataTable { layout: layout.unwrap_or(Layout::Curves), rows, delimiter: b',' })
}

/// Replaces each comma before `]` or `}` with a space, which keeps the offsets. Unreal accepts such commas.
fn without_last_commas(text: &str) -> String {
    let (mut in_string, mut escaped) = (false, false);
    let keep = |(at, c): (usize, char)| {
        in_string ^= c == '"' && !escaped;
        escaped = in_string && c == '\\' && !escaped;
        if c == ',' && !in_string && text[at + 1..].trim_start().starts_with([']', '}']) { ' ' } else { c }
    };
    text.char_indices().map(keep).collect()
}

fn syntax_error(file: &File, error: &serde_json::Error) -> Diagnostic {
    let line_start: usize = file.text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = line_start + error.column().saturating_sub(1);
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    let is_comment = file.text.get(at..).is_some_and(|rest| rest.starts_with(['/', '#']));
    let cause = match cause {
        _ if error.is_eof() => "the file ends too soon",
        _ if is_comment => "JSON has no comments",
        "expected value" => "expected a number, a string in double quotes, or a row",
        cause => cause,
    };
    Diagnostic::error(
        Span::new(file.number, at..at + 1),
        format!("this is not a table in JSON: {}", crate::suggest::shortened(cause)),
    )
}
