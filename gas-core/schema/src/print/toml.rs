//! Holds TOML output as a tree, and lays it out as a person would write it.

use super::{Decimal, joined, print_script};
use crate::{Formula, Script, Term};
use std::fmt::{self, Display};

const WIDTH: usize = 120;

/// A table's keys and values, in order.
pub(crate) type Entries = Vec<(String, Item)>;

/// A value in a rule file. It displays on one line, unless it holds a script of several lines.
#[derive(Clone)]
pub enum Item {
    /// No value: the key is left out.
    Absent,
    /// A number or a boolean.
    Plain(String),
    String(String),
    Script(String),
    /// An array that is printed with one item on each line when it is long.
    List(Vec<Item>),
    /// An array that stays on one line.
    Row(Vec<Item>),
    /// A table in braces.
    Table(Entries),
    /// A table under a header.
    Section(Entries),
}

impl Item {
    pub fn plain(value: impl Display) -> Self {
        Self::Plain(value.to_string())
    }

    pub fn string(text: impl Display) -> Self {
        Self::String(text.to_string())
    }

    pub fn number(number: &f32) -> Self {
        Self::plain(Decimal(*number))
    }

    pub fn formula(formula: &Formula) -> Self {
        if let Term::Number(value) = &formula.term { Self::number(value) } else { Self::string(formula) }
    }

    pub fn script(script: &Script) -> Self {
        Self::Script(print_script(script))
    }

    /// The value of a table's only key if that is `key`, else the whole table.
    pub fn unwrap_single_key(self, key: &str) -> Self {
        match self {
            Self::Table(mut entries) if entries.len() == 1 && entries[0].0 == key => entries.remove(0).1,
            other => other,
        }
    }

    /// Adds items to a list. Any other value first becomes a list of one.
    pub fn extend(&mut self, more: Vec<Self>) {
        match self {
            Self::List(items) => items.extend(more),
            first => *first = Self::List([vec![first.clone()], more].concat()),
        }
    }

    pub fn under_a_header(self) -> Self {
        if let Self::Table(entries) = self { Self::Section(entries) } else { self }
    }

    pub fn fits_on_a_line(&self) -> bool {
        let line = self.to_string();
        line.len() <= WIDTH && !line.contains('\n')
    }

    /// A number, a boolean or a word, as JSON.
    pub fn as_json(&self) -> Option<serde_json::Value> {
        matches!(self, Self::Plain(_) | Self::String(_)).then(|| self.to_string().parse().ok())?
    }

    /// Calls `take` with each key and value, and with `""` after each node, so the shape counts but not the layout.
    pub fn content(&self, take: &mut dyn FnMut(&str)) {
        match self {
            Self::Absent => {}
            Self::Plain(text) | Self::String(text) => take(text),
            Self::Script(text) => text.lines().for_each(|line| take(line.trim())),
            Self::List(items) | Self::Row(items) => items.iter().for_each(|item| item.content(take)),
            Self::Table(entries) | Self::Section(entries) => entries.iter().for_each(|(key, item)| {
                take(key);
                item.content(take);
            }),
        }
        take("");
    }
}

impl Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => Ok(()),
            Self::Plain(text) => f.write_str(text),
            Self::Script(text) if text.contains('\n') => {
                write!(f, "\"\"\"\n{}\n\"\"\"", joined(text.lines().map(escaped), "\n"))
            }
            Self::String(text) | Self::Script(text) => write!(f, "\"{}\"", escaped(text)),
            Self::List(items) | Self::Row(items) => write!(f, "[{}]", joined(items, ", ")),
            Self::Table(entries) | Self::Section(entries) if entries.is_empty() => f.write_str("{}"),
            Self::Table(entries) | Self::Section(entries) => {
                write!(
                    f,
                    "{{ {} }}",
                    joined(entries.iter().map(|(name, item)| format!("{} = {item}", key(name))), ", ")
                )
            }
        }
    }
}

/// The text of each section of the table at the dotted `path`: its own, and then those inside it.
pub(super) fn sections(path: &str, entries: &Entries) -> Vec<String> {
    let (mut lines, mut inner) = (String::new(), Vec::new());
    for (name, item) in entries.iter().map(|(name, item)| (key(name), item)) {
        match item {
            Item::Section(entries) if path.is_empty() => inner.extend(sections(&name, entries)),
            Item::Section(entries) => inner.extend(sections(&format!("{path}.{name}"), entries)),
            Item::List(items) if format!("{name} = {item}").len() > WIDTH => {
                lines += &format!("{name} = [\n    {},\n]\n", joined(items, ",\n    "));
            }
            _ => lines += &format!("{name} = {item}\n"),
        }
    }
    if !lines.is_empty() || (inner.is_empty() && !path.is_empty()) {
        inner.insert(0, if path.is_empty() { lines } else { format!("[{path}]\n{lines}") });
    }
    inner
}

fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        c if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        c => c.to_string(),
    };
    text.chars().map(escape).collect()
}

/// A name as a TOML key, in quotes if it needs them.
pub fn key(text: &str) -> String {
    let is_bare = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
    if is_bare { text.to_owned() } else { Item::string(text).to_string() }
}
