//! Imports Unreal's tag lists, curve tables, attribute metadata tables and level tables.

mod attributes;
mod csv;
mod curves;
mod ini;
mod json;
mod numbers;
mod table;
mod tags;

pub(crate) use attributes::merge;

use crate::file::File;
use crate::validate::name_flaw;
use crate::{Diagnostic, Import, ImportKind, Interpolation, RuleSet, Span};
use table::{DataTable, Layout};

/// Reads `file` as `wanted`, or as what it looks like. `None` if nothing could be made of it.
pub(crate) fn read(
    file: &File,
    wanted: Option<ImportKind>,
    interpolation: Interpolation,
    found: &mut Vec<Diagnostic>,
) -> Option<Import> {
    let earlier = found.len();
    let import = try_read(file, wanted, interpolation, found).map_err(|error| found.push(error)).ok();
    if (file.has_extension("toml") || file.has_extension("gas")) && found[earlier..].iter().any(Diagnostic::is_error) {
        let message = "this is a rule file or a scenario, not one of Unreal's files";
        let help = "only .ini, CSV and JSON files are imported; `gas check` and `include` take a rule file as it is";
        found.truncate(earlier);
        found.push(Diagnostic::error(Span::new(file.number, 0..0), message).with_help(help));
        return None;
    }
    import
}

fn try_read(
    file: &File,
    wanted: Option<ImportKind>,
    interpolation: Interpolation,
    found: &mut Vec<Diagnostic>,
) -> Result<Import, Diagnostic> {
    let start = Span::new(file.number, 0..0);
    if file.text.trim().is_empty() {
        return Err(Diagnostic::error(start, "this file is empty"));
    }
    if file.text.starts_with("version https://git-lfs") {
        return Err(Diagnostic::error(start, "this is a Git LFS pointer, not the file").with_help("run `git lfs pull`"));
    }
    let table = if json::is_json(file) {
        Some(json::table(file)?)
    } else if ini::is_ini(file) {
        None
    } else {
        Some(csv::table(file, wanted, found)?)
    };
    let layout = table.as_ref().map_or(Layout::Tags, |table: &DataTable| table.layout);
    let kind = wanted.unwrap_or(layout.usual_kind());
    if Layout::of(kind) != layout {
        let error = Diagnostic::error(
            start,
            format!("this file holds {}, not {}", layout.content(), Layout::of(kind).content()),
        );
        return Err(error.with_help(format!("import it as `{}`", layout.usual_kind())));
    }
    if let Some(table) = &table {
        if table.rows.is_empty() && !found.last().is_some_and(Diagnostic::is_error) {
            found.push(Diagnostic::warning(start, "this table has no rows"));
        }
        for name in
            table.rows.iter().map(|row| &row.name).filter(|name| layout != Layout::Tags && !name.as_str().is_empty())
        {
            found.extend(
                name_flaw(name.as_str()).map(|flaw| Diagnostic::error(name.span(), format!("this row's name {flaw}"))),
            );
        }
    }
    let rules = match (table, kind) {
        (None, _) => ini::tags(file, found),
        (Some(table), ImportKind::Tags) => tags::from_table(&table, found),
        (Some(table), ImportKind::Curves) => {
            RuleSet { curves: curves::curves(&table, interpolation, found), ..RuleSet::default() }
        }
        (Some(table), ImportKind::Defaults) => attributes::defaults(&table, found),
        (Some(table), ImportKind::Levels) => attributes::levels(&table, found),
    };
    Ok(Import { kind, rules })
}
