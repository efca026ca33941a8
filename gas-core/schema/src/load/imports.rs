//! `[import]`.

use super::decode::Strays;
use super::files::{Document, Files, identity};
use crate::document::Reader;
use crate::document::reader::{Fields, name, name_or_table, word};
use crate::parse::Known;
use crate::{ImportKind, Interpolation, Name, RuleSet, Word, unreal};
use std::collections::BTreeSet;

/// The content of every file that `documents` import, each once.
pub(super) fn read(documents: &[Document], files: &mut Files) -> Vec<RuleSet> {
    let (nothing, mut seen, mut imports) = (Known::default(), BTreeSet::new(), Vec::new());
    let reader = Reader::new(&nothing);
    for Document { file, root } in documents {
        for (kind, path, interpolation) in
            root.get("import").and_then(|table| reader.table(table, listed)).unwrap_or_default()
        {
            let full = file.beside(&path);
            if seen.insert((kind, identity(&full), interpolation))
                && let Some(file) = files.open(&full, path.span(), Strays::Replace)
            {
                imports
                    .extend(unreal::read(&file, Some(kind), interpolation, &mut files.diagnostics).map(|it| it.rules));
            }
        }
    }
    files.diagnostics.extend(reader.finish().0);
    imports
}

fn listed(fields: &mut Fields) -> Vec<(ImportKind, Name, Interpolation)> {
    let mut files = Vec::new();
    for &kind in ImportKind::ALL {
        if kind == ImportKind::Curves {
            let table = name_or_table("file", |path, fields| {
                (ImportKind::Curves, path, fields.or_default("interpolation", word))
            });
            files.extend(fields.list(kind.word(), table));
        } else {
            files.extend(fields.list(kind.word(), name).into_iter().map(|path| (kind, path, Interpolation::Linear)));
        }
    }
    files
}
