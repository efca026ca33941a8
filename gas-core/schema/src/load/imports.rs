//! `[import]`.

use super::decode::Strays;
use super::files::{Document, Files, identity};
use crate::document::Reader;
use crate::document::reader::{Fields, name, name_or_table, word};
use crate::parse::Known;
use crate::{ImportKind, Interpolation, Name, RuleSet, Word, unreal};
use std::collections::BTreeSet;

/// How a file is read.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Reading {
    kind: ImportKind,
    interpolation: Interpolation,
    /// Goes before the name of each curve, since the tables of a game often have the same rows.
    prefix: Option<Name>,
}

/// The content of every file that `documents` import, each once.
pub(super) fn read(documents: &[Document], files: &mut Files) -> Vec<RuleSet> {
    let (nothing, mut seen, mut imports) = (Known::default(), BTreeSet::new(), Vec::new());
    let reader = Reader::new(&nothing);
    for Document { file, root } in documents {
        for (path, reading) in root.get("import").and_then(|table| reader.table(table, listed)).unwrap_or_default() {
            let full = file.beside(&path);
            if seen.insert((identity(&full), reading.clone()))
                && let Some(file) = files.open(&full, path.span(), Strays::Replace)
                && let Some(import) =
                    unreal::read(&file, Some(reading.kind), reading.interpolation, &mut files.diagnostics)
            {
                imports.push(prefixed(import.rules, reading.prefix));
            }
        }
    }
    files.diagnostics.extend(reader.finish().0);
    imports
}

fn prefixed(mut rules: RuleSet, prefix: Option<Name>) -> RuleSet {
    if let Some(prefix) = prefix.as_ref().map(|it| it.as_str().trim_end_matches('.')).filter(|it| !it.is_empty()) {
        for curve in &mut rules.curves {
            curve.name = Name::at(&format!("{prefix}.{}", curve.name), curve.name.span());
        }
    }
    rules
}

fn listed(fields: &mut Fields) -> Vec<(Name, Reading)> {
    let mut files = Vec::new();
    for &kind in ImportKind::ALL {
        if kind == ImportKind::Curves {
            let table = name_or_table("file", |path, fields| {
                let (interpolation, prefix) = (fields.or_default("interpolation", word), fields.get("prefix", name));
                (path, Reading { kind: ImportKind::Curves, interpolation, prefix })
            });
            files.extend(fields.list(kind.word(), table));
        } else {
            let reading = Reading { kind, interpolation: Interpolation::Linear, prefix: None };
            files.extend(fields.list(kind.word(), name).into_iter().map(|path| (path, reading.clone())));
        }
    }
    files
}
