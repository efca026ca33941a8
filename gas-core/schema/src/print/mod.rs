//! Prints rules and steps as text that parses back to equal data. Default values are left out.

mod formula;
mod rules;
mod script;
mod step;
mod toml;

pub(crate) use formula::Precedence;
pub use script::print_script;
pub use toml::key as toml_key;
pub(crate) use toml::{Entries, Item};

use crate::parse::is_letter;
use crate::{AttributeName, Name, Tag};
use std::fmt::{self, Display};

/// Prints a number as the shortest decimal that reads back to the same bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decimal(pub f32);

impl Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.0 == 0.0 || (1e-6..1e12).contains(&self.0.abs()) {
            Display::fmt(&self.0, f)
        } else {
            fmt::LowerExp::fmt(&self.0, f)
        }
    }
}

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

/// Quotes `text`, unless it has only letters and `joiners` and its first word is none of `keywords`.
fn bare(text: &str, joiners: &[char], keywords: &[&str]) -> String {
    let is_plain = text.starts_with(is_letter) && text.chars().all(|c| is_letter(c) || joiners.contains(&c));
    let first_word = text.split(joiners).next().unwrap_or(text);
    if is_plain && !keywords.contains(&first_word) { text.to_owned() } else { quoted(text) }
}

/// Prints a name for a place that allows no arithmetic, so dots and hyphens need no quotes.
fn name(name: &Name) -> String {
    bare(name.as_str(), &['.', '-'], &["to"])
}

fn tag(tag: &Tag) -> String {
    bare(tag.as_str(), &['.', '-'], &["not"])
}

/// Prints a name, in quotes if it could be read as a number, as arithmetic or as one of `keywords`.
fn identifier(name: &Name, keywords: &[&str]) -> String {
    let text = name.as_str();
    if text.starts_with(|c: char| c.is_ascii_digit()) { quoted(text) } else { bare(text, &[], keywords) }
}

fn attribute(attribute: &AttributeName) -> String {
    const KEYWORDS: [&str; 6] = ["and", "or", "not", "source", "target", "else"];
    match &attribute.set {
        Some(set) => format!("{}.{}", identifier(set, &KEYWORDS), identifier(&attribute.name, &[])),
        None => identifier(&attribute.name, &KEYWORDS),
    }
}

fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}
