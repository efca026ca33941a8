//! A TOML document as an owned tree, in which every key and value knows where it was written.

use crate::limits::MAX_SHOWN;
use crate::parse::TextOffsets;
use crate::suggest::shortened;
use crate::{Diagnostic, Name, Span};
use std::ops::Range;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub(crate) const BACKSLASH_HELP: &str = "in double quotes, a backslash starts an escape; in a path, write `/`";

pub(crate) struct Value {
    pub kind: ValueKind,
    pub span: Span,
}

pub(crate) enum ValueKind {
    Text(String, TextOffsets),
    /// The number stays decimal text, so that it is rounded only once.
    Number(String),
    Boolean(bool),
    Date,
    List(Vec<Value>),
    Table(Vec<(Name, Value)>),
}

impl Value {
    /// Parses `text`, which is the start of `file`. Gives the first syntax error of each line that has one.
    pub fn parse(text: &str, file: u32) -> Result<Self, Vec<Diagnostic>> {
        let (root, mut errors) = DeTable::parse_recoverable(text);
        if errors.is_empty() {
            return Ok(Self { kind: table(root.get_ref(), text, file), span: Span::new(file, 0..0) });
        }
        errors.sort_by_key(|error| error.span().map_or(usize::MAX, |span| span.start));
        let (mut found, mut next_line) = (Vec::new(), 0);
        for error in errors {
            let bytes = error.span().unwrap_or(0..0);
            if bytes.start >= next_line && found.len() < MAX_SHOWN {
                let rest = text.get(bytes.start..).unwrap_or("");
                next_line = bytes.start + rest.find('\n').unwrap_or(rest.len()) + 1;
                found.push(syntax_error(error.message(), text, bytes, file));
            }
        }
        Err(found)
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|(name, _)| name.as_str() == key).map(|(_, value)| value)
    }

    pub fn entries(&self) -> &[(Name, Self)] {
        if let ValueKind::Table(entries) = &self.kind { entries } else { &[] }
    }

    pub fn is_table(&self) -> bool {
        matches!(self.kind, ValueKind::Table(_))
    }

    pub fn as_text(&self) -> Option<&str> {
        if let ValueKind::Text(text, _) = &self.kind { Some(text) } else { None }
    }

    pub fn description(&self) -> &'static str {
        match self.kind {
            ValueKind::Text(..) => "a string",
            ValueKind::Number(_) => "a number",
            ValueKind::Boolean(_) => "a boolean",
            ValueKind::Date => "a date",
            ValueKind::List(_) => "a list",
            ValueKind::Table(_) => "a table",
        }
    }
}

fn syntax_error(message: &str, text: &str, bytes: Range<usize>, file: u32) -> Diagnostic {
    let (before, rest) = text.split_at_checked(bytes.start).unwrap_or_default();
    let (culprit, span) = (text.get(bytes.clone()).unwrap_or(""), Span::new(file, bytes));
    let is_digit = |c: char| c.is_ascii_digit();
    let error = Diagnostic::error(span, message);
    if message.starts_with("duplicate key") {
        Diagnostic::error(span, format!("`{}` is defined twice", shortened(culprit)))
    } else if culprit.contains(['“', '”', '‘', '’']) {
        error.with_help("these are curly quotes; write straight ones")
    } else if let Some(c) =
        culprit.chars().find(|&c| !c.is_ascii() && (c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}')))
    {
        error.with_help(format!("there is an invisible character here, U+{:04X}", u32::from(c)))
    } else if before.ends_with(is_digit) && rest.strip_prefix(',').is_some_and(|rest| rest.starts_with(is_digit)) {
        error.with_help("if this is a decimal comma, write a point")
    } else if before.trim_end_matches(' ').ends_with('=') && culprit.starts_with(char::is_alphabetic) {
        Diagnostic::error(span, format!("`{}` is not a number, `true` or `false`", shortened(culprit)))
            .with_help("a word or a formula goes in double quotes")
    } else if message.contains("escaped value") || message.contains("unicode value") {
        error.with_help(BACKSLASH_HELP)
    } else if message.contains("unquoted key") {
        error.with_help("a key with anything but ASCII letters, digits, `_` and `-` goes in double quotes")
    } else {
        error
    }
}

fn table(table: &DeTable, text: &str, file: u32) -> ValueKind {
    let entry = |(key, value): (&Spanned<toml::de::DeString>, _)| {
        (Name::at(key.get_ref().trim(), Span::new(file, key.span())), owned(value, text, file))
    };
    let mut entries: Vec<(Name, Value)> = table.iter().map(entry).collect();
    entries.sort_by_key(|(key, _)| key.span().start);
    ValueKind::Table(entries)
}

fn owned(value: &Spanned<DeValue>, text: &str, file: u32) -> Value {
    let kind = match value.get_ref() {
        DeValue::String(string) => {
            ValueKind::Text(string.to_string(), text_offsets(&text[value.span()], string, file, value.span().start))
        }
        DeValue::Integer(integer) if integer.radix() == 10 => ValueKind::Number(integer.as_str().to_owned()),
        DeValue::Integer(integer) => ValueKind::Number(
            u128::from_str_radix(integer.as_str(), integer.radix())
                .map_or_else(|_| integer.to_string(), |n| n.to_string()),
        ),
        DeValue::Float(float) => ValueKind::Number(float.as_str().to_owned()),
        DeValue::Boolean(boolean) => ValueKind::Boolean(*boolean),
        DeValue::Datetime(_) => ValueKind::Date,
        DeValue::Array(items) => ValueKind::List(items.iter().map(|item| owned(item, text, file)).collect()),
        DeValue::Table(entries) => table(entries, text, file),
    };
    Value { kind, span: Span::new(file, value.span()) }
}

/// Maps offsets in a string's `decoded` text to file offsets. `written` is the quoted source, which begins at `start`.
fn text_offsets(written: &str, decoded: &str, file: u32, start: usize) -> TextOffsets {
    let opening = match ["\"\"\"", "'''"].iter().find_map(|quotes| written.strip_prefix(quotes)) {
        Some(body) => 3 + usize::from(body.starts_with('\n')),
        None => 1,
    };
    let mut origin = TextOffsets::at(file, start + opening);
    if !written.starts_with('"') {
        return origin;
    }
    let body = written.get(opening..).unwrap_or("");
    let (mut in_body, mut in_text) = (0, 0);
    while let Some(plain) = body.get(in_body..).and_then(|rest| rest.find('\\')) {
        (in_body, in_text) = (in_body + plain + 1, in_text + plain);
        let escape = &body[in_body..];
        if escape.starts_with([' ', '\t', '\n']) {
            in_body += escape.len() - escape.trim_start_matches([' ', '\t', '\n']).len();
        } else {
            in_body += [('x', 3), ('u', 5), ('U', 9)].iter().find(|(c, _)| escape.starts_with(*c)).map_or(1, |it| it.1);
            in_text += decoded.get(in_text..).and_then(|rest| rest.chars().next()).map_or(0, char::len_utf8);
        }
        origin.shifts.push((in_text, in_body.saturating_sub(in_text)));
    }
    origin
}
