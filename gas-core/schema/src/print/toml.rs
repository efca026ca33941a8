//! TOML, laid out as a person would write it.

use super::{Decimal, joined, print_script};
use crate::{Formula, Statement, Term};
use std::fmt::Display;

const WIDTH: usize = 120;

pub(super) fn string(text: impl Display) -> String {
    format!("\"{}\"", escaped(&text.to_string()))
}

fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        c if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        c => c.to_string(),
    };
    text.chars().map(escape).collect()
}

pub(super) fn key(text: impl Display) -> String {
    let text = text.to_string();
    let is_bare = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    if is_bare { text } else { string(text) }
}

pub(super) fn array(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", joined(items, ", "))
}

pub(super) fn strings<T: Display>(items: &[T]) -> String {
    array(items.iter().map(string))
}

pub(super) fn numbers(numbers: impl IntoIterator<Item = f32>) -> String {
    array(numbers.into_iter().map(number))
}

pub(super) fn number(number: f32) -> String {
    Decimal(number).to_string()
}

pub(super) fn formula(formula: &Formula) -> String {
    if let Term::Number(value) = formula.term { number(value) } else { string(formula) }
}

pub(super) fn script(script: &[Statement]) -> String {
    match print_script(script) {
        text if text.contains('\n') => format!("\"\"\"\n{}\n\"\"\"", joined(text.lines().map(escaped), "\n")),
        text => string(text),
    }
}

/// Keys and their values, both as TOML.
#[derive(Default)]
pub(super) struct Table(Vec<(String, String)>);

impl<K: Display> FromIterator<(K, String)> for Table {
    fn from_iter<I: IntoIterator<Item = (K, String)>>(entries: I) -> Self {
        Self(entries.into_iter().map(|(name, value)| (key(name), value)).collect())
    }
}

impl Table {
    pub fn optional(mut self, name: &str, value: Option<String>) -> Self {
        self.0.extend(value.map(|value| (name.to_owned(), value)));
        self
    }

    pub fn with(self, name: &str, value: String) -> Self {
        self.optional(name, Some(value))
    }

    pub fn text(self, name: &str, value: &Option<impl Display>) -> Self {
        self.optional(name, value.as_ref().map(string))
    }

    pub fn formula(self, name: &str, value: &Option<Formula>) -> Self {
        self.optional(name, value.as_ref().map(formula))
    }

    pub fn script(self, name: &str, value: &[Statement]) -> Self {
        self.optional(name, (!value.is_empty()).then(|| script(value)))
    }

    /// A number or a boolean, unless it is the default.
    pub fn plain<T: Display + PartialEq>(self, name: &str, value: T, default: T) -> Self {
        self.optional(name, (value != default).then(|| value.to_string()))
    }

    /// A word, unless it is the default.
    pub fn word<T: Display + PartialEq>(self, name: &str, value: T, default: T) -> Self {
        self.optional(name, (value != default).then(|| string(value)))
    }

    /// An array, unless it is empty; an item to a line if it is long.
    pub fn list(self, name: &str, items: impl IntoIterator<Item = String>) -> Self {
        let items: Vec<String> = items.into_iter().collect();
        match array(items.iter().cloned()) {
            _ if items.is_empty() => self,
            line if name.len() + 3 + line.len() <= WIDTH => self.with(name, line),
            _ => self.with(name, format!("[\n    {},\n]", items.join(",\n    "))),
        }
    }

    /// An array on one line, unless it is empty.
    pub fn short_list(self, name: &str, items: impl IntoIterator<Item = String>) -> Self {
        self.optional(name, Some(array(items)).filter(|line| line != "[]"))
    }

    pub fn strings(self, name: &str, items: &[impl Display]) -> Self {
        self.list(name, items.iter().map(string))
    }

    pub fn table(self, name: &str, table: Self) -> Self {
        self.optional(name, (!table.is_empty()).then(|| table.inline()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The value of its only key if that is `name`, else the whole table.
    pub fn or_just(&self, name: &str) -> String {
        match self.0.as_slice() {
            [(only, value)] if only == name => value.clone(),
            _ => self.inline(),
        }
    }

    pub fn inline(&self) -> String {
        let entries = joined(self.0.iter().map(|(name, value)| format!("{name} = {value}")), ", ");
        if self.is_empty() { "{}".to_owned() } else { format!("{{ {entries} }}") }
    }

    pub fn fits_inline(&self) -> bool {
        let line = self.inline();
        line.len() <= WIDTH && !line.contains('\n')
    }

    /// A key to a line.
    pub fn lines(&self) -> String {
        joined(self.0.iter().map(|(name, value)| format!("{name} = {value}\n")), "")
    }

    pub fn under(&self, header: &str) -> String {
        format!("[{header}]\n{}", self.lines())
    }
}
