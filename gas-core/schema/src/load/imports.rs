//! Reads the files that `[import]` lists.

use super::decode::InvalidBytes;
use super::files::{Document, FileLoader, normalized_path};
use crate::document::{Reader, Value};
use crate::format::collections::{List, Optional};
use crate::format::scalars::{FreeName, word};
use crate::format::tables::{NameOrTable, inline};
use crate::format::{Format, table};
use crate::parse::KnownNames;
use crate::visit::Named;
use crate::{ImportKind, Interpolation, Name, RuleSet, unreal};
use std::collections::BTreeSet;

table! {
    #[derive(Clone, Default, PartialEq)]
    pub struct ImportLists {
        /// Tag .ini files and tag tables.
        pub tags: Vec<Name> => List(FreeName),
        /// Curve tables.
        pub curves: Vec<ImportedFile> => List(NameOrTable(inline())),
        /// Attribute metadata tables, with rows named Set.Attribute.
        pub defaults: Vec<Name> => List(FreeName),
        /// Curve tables with rows named Group.Set.Attribute.
        pub levels: Vec<Name> => List(FreeName),
    }
}

table! {
    #[derive(Clone, Default, PartialEq)]
    pub struct ImportedFile {
        /// The curve table.
        pub name as "file": Name [Required] => FreeName,
        /// What a curve gives between its keys.
        pub interpolation: Interpolation => word(),
        /// Names each curve Prefix.Row, for tables that have the same rows.
        pub prefix: Option<Name> => Optional(FreeName),
    }
}
crate::visit::named!(ImportedFile);

pub(crate) fn import_schema() -> serde_json::Value {
    inline::<ImportLists>().schema()
}

/// The content of every file that `documents` import, each once.
pub(super) fn read(documents: &[Document], files: &mut FileLoader) -> Vec<RuleSet> {
    let (nothing, mut seen, mut imports) = (KnownNames::default(), BTreeSet::new(), Vec::new());
    let reader = Reader::new(&nothing);
    for Document { file, root } in documents {
        for (kind, ImportedFile { name, interpolation, prefix }) in listed(&reader, root) {
            let path = file.resolve_path(&name);
            if seen.insert((normalized_path(&path), kind, interpolation, prefix.clone()))
                && let Some(file) = files.open(&path, name.span(), InvalidBytes::Replace)
                && let Some(import) = unreal::read(&file, Some(kind), interpolation, &mut files.diagnostics)
            {
                imports.push(prefixed(import.rules, prefix));
            }
        }
    }
    files.diagnostics.extend(reader.finish().0);
    imports
}

fn listed(reader: &Reader, root: &Value) -> impl Iterator<Item = (ImportKind, ImportedFile)> {
    let lists: ImportLists = root.get("import").and_then(|table| inline().read(reader, table)).unwrap_or_default();
    let plain = |kind, paths: Vec<Name>| paths.into_iter().map(move |it| (kind, ImportedFile::default().with_name(it)));
    plain(ImportKind::Tags, lists.tags)
        .chain(lists.curves.into_iter().map(|file| (ImportKind::Curves, file)))
        .chain(plain(ImportKind::Defaults, lists.defaults))
        .chain(plain(ImportKind::Levels, lists.levels))
}

fn prefixed(mut rules: RuleSet, prefix: Option<Name>) -> RuleSet {
    if let Some(prefix) = prefix.as_ref().map(|it| it.as_str().trim_end_matches('.')).filter(|it| !it.is_empty()) {
        for curve in &mut rules.curves {
            curve.name = Name::at(&format!("{prefix}.{}", curve.name), curve.name.span());
        }
    }
    rules
}
