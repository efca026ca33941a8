//! Parses numbers as spreadsheets write them, with a decimal point or comma and with thousands separators.

use crate::parse::finite;
use crate::suggest::shortened;
use crate::{Diagnostic, Name};

const THOUSANDS_SEPARATORS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// Whether a cell looks like a number, whichever decimal mark it uses.
pub(super) fn is_numeric(text: &str) -> bool {
    let bare: String =
        plain(text).chars().filter(|c| !matches!(c, '.' | ',') && !THOUSANDS_SEPARATORS.contains(c)).collect();
    bare.contains(|c: char| c.is_ascii_digit()) && bare.parse::<f64>().is_ok()
}

/// Replaces a Unicode minus with `-`, and removes the `f` suffix of a C++ literal.
fn plain(text: &str) -> String {
    let suffixed =
        text.strip_suffix(['f', 'F']).filter(|rest| rest.ends_with(|c: char| c.is_ascii_digit() || c == '.'));
    suffixed.unwrap_or(text).replace('−', "-")
}

/// Whether `whole` is groups of three digits, separated by `grouper`.
fn is_grouped(whole: &str, grouper: char) -> bool {
    let mut groups = whole.trim_start_matches(['+', '-']).split(grouper);
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let first = groups
        .next()
        .is_some_and(|first| (1..=3).contains(&first.len()) && is_digits(first) && !first.starts_with('0'));
    first && whole.contains(grouper) && groups.all(|group| group.len() == 3 && is_digits(group))
}

/// The decimal mark of a number, if it is unambiguous. In `1.234` the point could separate thousands.
fn shown_mark(text: &str) -> Option<char> {
    let mark = text.chars().rfind(|c| matches!(c, '.' | ','))?;
    (text.matches(mark).count() == 1 && !is_grouped(text, mark)).then_some(mark)
}

/// How one table writes its numbers.
pub(super) struct Notation {
    /// The decimal mark, if any number shows it.
    shown: Option<char>,
    /// The decimal mark that the delimiter implies: a comma for `;`, otherwise a point.
    usual: char,
}

impl Notation {
    pub fn of<'a>(cells: impl Iterator<Item = &'a Name>, delimiter: u8) -> Self {
        let shown = cells.filter(|cell| is_numeric(cell.as_str())).find_map(|cell| shown_mark(&plain(cell.as_str())));
        Self { shown, usual: if delimiter == b';' { ',' } else { '.' } }
    }

    pub fn read(&self, cell: &Name) -> Result<f32, Diagnostic> {
        let (text, written) = (plain(cell.as_str()), shortened(cell.as_str()));
        let error = |problem: &str| Diagnostic::error(cell.span(), format!("`{written}` {problem}"));
        if !is_numeric(&text) {
            let error = error("is not a number");
            return Err(if text.contains('%') {
                error.with_help("write a percentage as a plain number, such as 0.5")
            } else {
                error
            });
        }
        let mark = self.shown.unwrap_or(self.usual);
        let other = if mark == '.' { ',' } else { '.' };
        // One decimal comma in a table that should use points does not prove that `1.234` means 1234.
        let is_doubtful = self.shown.is_none() || (self.usual == '.' && mark == ',');
        if is_doubtful && text.matches(other).count() == 1 && is_grouped(&text, other) {
            let (decimal, thousands) = (text.replace(other, &mark.to_string()), text.replace(other, ""));
            return Err(error(&format!("is ambiguous: its `{other}` could mark decimals or thousands"))
                .with_help(format!("write {decimal} or {thousands}")));
        }
        let (whole, fraction) = text.split_at(text.find(mark).unwrap_or(text.len()));
        let grouper = THOUSANDS_SEPARATORS.into_iter().chain([other]).find(|&grouper| is_grouped(whole, grouper));
        let whole = grouper.map_or_else(|| whole.to_owned(), |grouper| whole.replace(grouper, ""));
        if whole.contains(other) && shown_mark(&text) == Some(other) {
            return Err(error(&format!("has the decimal mark `{other}`, but earlier numbers have `{mark}`")));
        }
        match format!("{whole}{}", fraction.replacen(mark, ".", 1)) {
            number if whole.contains(other) || number.parse::<f32>().is_err() => Err(error("is not a number")),
            number => finite(&number, cell.span()),
        }
    }
}
