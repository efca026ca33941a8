//! Translates the rows of curve tables, and resolves references to them.

use super::{Translator, names};
use crate::package::{ROWS, Value};
use crate::project::{Asset, Outline};
use gas_schema::visit::DefinitionKind;
use gas_schema::{Curve, Interpolation, Name};

const MODES: [(&str, Interpolation); 3] = [
    ("RCIM_Linear", Interpolation::Linear),
    ("RCIM_Constant", Interpolation::Constant),
    ("RCIM_Cubic", Interpolation::Cubic),
];
/// These are the ways to hold the end values, which is all that the rules do (NUM-6).
const HOLDING: [(&str, ()); 2] = [("RCCE_Constant", ()), ("RCCE_None", ())];

impl Translator<'_> {
    /// A curve has its row's name, and its table's before that if another table has the row too.
    pub(super) fn curve_tables(&mut self) {
        let tables = self.project.assets.values().filter(|asset| matches!(asset.outline, Outline::CurveTable));
        let rows: Vec<_> =
            tables.flat_map(|table| table.content.get(ROWS).entries().map(move |row| (table, row))).collect();
        let paths: Vec<Vec<&str>> =
            rows.iter().map(|(table, (row, _))| table.path.split('/').skip(1).chain([&***row]).collect()).collect();
        for ((table, (row, stored)), name) in
            rows.into_iter().zip(names::distinct(&paths, |parts| names::dotted(&parts.join("."))))
        {
            self.begin(DefinitionKind::Curve, name, &table.path);
            if let Some(curve) = self.curve_of(stored) {
                self.curves.insert((&table.path, row.to_lowercase()), curve.name.clone());
                self.done.rules.curves.push(curve);
            }
        }
    }

    fn curve_of(&mut self, row: &Value) -> Option<Curve> {
        let number = |key: &Value, field| key.peek(field).number().map(|number| number + 0.0);
        let point = |key| Some((number(key, "Time")?, number(key, "Value")?));
        let stored = row.peek("Keys").items();
        let keys =
            stored.iter().map(point).collect::<Option<Vec<_>>>().filter(|keys| keys.is_sorted_by(|a, b| a.0 < b.0));
        let Some(keys) = keys.filter(|keys| !keys.is_empty()) else {
            self.flaw(format!(
                "the row {} has no keys, or they are not rising numbers, so it is left out",
                self.current.1
            ));
            return None;
        };
        row.ignore(&["Keys", "DefaultValue"]);
        ["PreInfinityExtrap", "PostInfinityExtrap"].iter().for_each(|field| _ = row.variant(field, &HOLDING));
        let own_mode = row.variant("InterpMode", &MODES).unwrap_or_default();
        // A key's mode is that of the span after it, so the last key's means nothing.
        let mode =
            |key: &Value| number(key, "InterpMode").map_or(Some(own_mode), |mode| Some(MODES.get(mode as usize)?.1));
        let modes: Vec<_> = stored[..stored.len() - 1].iter().map(mode).collect();
        let has = |mode| modes.contains(&Some(mode));
        let mut unread = row.unread();
        if modes.contains(&None)
            || has(Interpolation::Constant) && (has(Interpolation::Linear) || has(Interpolation::Cubic))
        {
            unread.push("InterpMode".into());
        }
        let interpolation =
            [Interpolation::Cubic, Interpolation::Linear, Interpolation::Constant].into_iter().find(|it| has(*it));
        let mut curve = Curve {
            name: self.current.1.clone(),
            keys,
            interpolation: interpolation.unwrap_or_default(),
            slopes: Vec::new(),
        };
        if curve.interpolation == Interpolation::Cubic {
            curve.slopes = stored
                .iter()
                .map(|key| {
                    [number(key, "ArriveTangent"), number(key, "LeaveTangent")].map(Option::unwrap_or_default).into()
                })
                .collect();
            straighten(&mut curve, &modes);
            unread.extend(
                stored.iter().any(|key| !key.peek("TangentWeightMode").is_blank()).then(|| "TangentWeightMode".into()),
            );
        }
        if !unread.is_empty() {
            self.not_understood(format!("{} of the row {}", names::quoted_list(unread), self.current.1));
        }
        Some(curve)
    }

    /// The curve that a row handle names. Unreal goes on without a row that is gone, and so does the import.
    pub(super) fn curve(&mut self, handle: &Value) -> Option<Name> {
        let (table, row) = (handle.get("CurveTable").object(), handle.get("RowName").text());
        let (table, row) = (table?.package(), row.unwrap_or("None"));
        let Some(asset) = self.project.find(table) else {
            self.flaw(format!("it refers to the curve table {table}, which is gone"));
            return None;
        };
        // The later parents of a composite table replace the rows of earlier ones.
        let parents = asset
            .content
            .peek("ParentTables")
            .items()
            .iter()
            .rev()
            .filter_map(|it| self.project.find(it.object()?.package()));
        let in_table = |table: &Asset| self.curves.get(&(table.path.as_str(), row.to_lowercase())).cloned();
        let found = [asset].into_iter().chain(parents).find_map(in_table);
        if found.is_none() {
            self.flaw(format!("it refers to the row {row}, which {} does not have", asset.path));
        }
        found
    }
}

/// Makes the linear spans of a cubic curve straight, by giving both their ends the slope of the span.
fn straighten(curve: &mut Curve, modes: &[Option<Interpolation>]) {
    for (place, _) in modes.iter().enumerate().filter(|(_, mode)| **mode == Some(Interpolation::Linear)) {
        let ((x0, y0), (x1, y1)) = (curve.keys[place], curve.keys[place + 1]);
        let slope = Some((y1 - y0) / (x1 - x0)).filter(|slope| slope.is_finite()).unwrap_or_default();
        (curve.slopes[place].1, curve.slopes[place + 1].0) = (slope, slope);
    }
}
