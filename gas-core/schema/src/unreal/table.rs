//! A table, whether it was saved as CSV or as JSON. A cell is a [`Name`]: trimmed text, and where it was written.

use super::ImportKind;
use crate::{Name, Span};

pub(super) struct DataTable {
    pub layout: Layout,
    pub rows: Vec<Row>,
    /// The CSV delimiter, which hints at the decimal mark.
    pub delimiter: u8,
}

pub(super) struct Row {
    pub name: Name,
    /// Each cell under its heading.
    pub cells: Vec<(Name, Name)>,
    pub span: Span,
}

impl Row {
    /// The cell of a column, unless it is empty.
    pub fn get(&self, column: &str) -> Option<&Name> {
        let cell = self.cells.iter().find(|(heading, _)| is_heading(heading, column));
        cell.map(|(_, cell)| cell).filter(|cell| !cell.as_str().is_empty())
    }
}

/// Whether `cell` is the heading `column`, whatever its case and spacing.
pub(super) fn is_heading(cell: &Name, column: &str) -> bool {
    let letters = cell.as_str().chars().filter(|&c| !c.is_whitespace() && c != '_');
    letters.flat_map(char::to_lowercase).eq(column.chars().flat_map(char::to_lowercase))
}

/// What a table's headings say that it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Tags,
    Metadata,
    Curves,
}

impl Layout {
    pub fn of(kind: ImportKind) -> Self {
        match kind {
            ImportKind::Tags => Self::Tags,
            ImportKind::Defaults => Self::Metadata,
            ImportKind::Curves | ImportKind::Levels => Self::Curves,
        }
    }

    /// Detects a metadata table by its `BaseValue` column, and a tag table by its `Tag` column.
    pub fn named_by<'a>(headings: impl Iterator<Item = &'a Name> + Clone) -> Option<Self> {
        let has = |column| headings.clone().any(|heading| is_heading(heading, column));
        [("BaseValue", Self::Metadata), ("Tag", Self::Tags)].into_iter().find(|(column, _)| has(column)).map(|it| it.1)
    }

    pub fn usual_kind(self) -> ImportKind {
        match self {
            Self::Tags => ImportKind::Tags,
            Self::Metadata => ImportKind::Defaults,
            Self::Curves => ImportKind::Curves,
        }
    }

    pub fn content(self) -> &'static str {
        match self {
            Self::Tags => "gameplay tags",
            Self::Metadata => "attribute metadata",
            Self::Curves => "a curve table",
        }
    }

    pub fn header(self) -> &'static str {
        match self {
            Self::Tags => "a tag table starts with a row like `Name,Tag,DevComment`",
            Self::Metadata => "a metadata table starts with a row like `---,BaseValue,MinValue,MaxValue`",
            Self::Curves => "a curve or level table starts with a row of keys, like `---,1,2,3`",
        }
    }
}
