//! Imports the rows of a curve table as curves.

use super::numbers::{Notation, is_numeric};
use super::table::{DataTable, Row, is_heading};
use crate::suggest::shortened;
use crate::{Curve, Decimal, Diagnostic, Interpolation, Name};
use std::collections::{BTreeMap, BTreeSet};

pub(super) fn curves(table: &DataTable, interpolation: Interpolation, found: &mut Vec<Diagnostic>) -> Vec<Curve> {
    let cells = table.rows.iter().flat_map(|row| &row.cells).flat_map(|(key, value)| [key, value]);
    let notation = Notation::of(cells, table.delimiter);
    let (mut curves, mut places, mut reported) = (Vec::<Curve>::new(), BTreeMap::new(), BTreeSet::new());
    for row in &table.rows {
        let name = &row.name;
        match keys(row, &notation, found) {
            // A bad heading fails in every row, so it is reported only once.
            Err(error) => found.extend(reported.insert(error.span.start).then_some(error)),
            Ok(keys) if keys.is_empty() => {
                let message = format!("the row `{}` has no values, and is left out", shortened(name.as_str()));
                found.push(Diagnostic::warning(row.span, message));
            }
            Ok(_) if name.as_str().is_empty() => found.push(Diagnostic::error(row.span, "this row has no name")),
            Ok(keys) => match *places.entry(name).or_insert(curves.len()) {
                new if new == curves.len() => {
                    curves.push(Curve { name: name.clone(), keys, interpolation, slopes: Vec::new() })
                }
                earlier if curves[earlier].keys == keys => {}
                _ => found.push(Diagnostic::error(
                    name.span(),
                    format!("the row `{name}` is given twice, with other values"),
                )),
            },
        }
    }
    let is_total = |name: &&Name| ["Total", "Totals", "GrandTotal", "Sum"].iter().any(|it| is_heading(name, it));
    if let Some(name) = curves.iter().skip(1).next_back().map(|curve| &curve.name).filter(is_total) {
        let warning = Diagnostic::warning(name.span(), format!("the last row, `{name}`, is read as a curve too"));
        found.push(warning.with_help("if it only sums the others, take it out; if not, move it up"));
    }
    curves
}

fn keys(row: &Row, notation: &Notation, found: &mut Vec<Diagnostic>) -> Result<Vec<(f32, f32)>, Diagnostic> {
    let mut keys = Vec::new();
    for (heading, cell) in &row.cells {
        if !is_numeric(heading.as_str()) {
            let error =
                Diagnostic::error(heading.span(), format!("the key `{}` is not a number", shortened(heading.as_str())));
            return Err(error.with_help(
                "a curve's row has a `Name` and numbered keys; a tag's has `Tag`, and an attribute's `BaseValue`",
            ));
        }
        if cell.as_str().is_empty() {
            let message = format!("this cell is empty, so `{}` has no key at {heading}", shortened(row.name.as_str()));
            found.push(Diagnostic::warning(cell.span(), message).with_help("if it means 0, write 0"));
        } else {
            keys.push((notation.read(heading)?, notation.read(cell)?, heading.span()));
        }
    }
    keys.sort_by(|a, b| a.0.total_cmp(&b.0));
    match keys.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some(pair) => Err(Diagnostic::error(pair[1].2, format!("the key {} is given twice", Decimal(pair[1].0)))),
        None => Ok(keys.into_iter().map(|(x, y, _)| (x, y)).collect()),
    }
}
