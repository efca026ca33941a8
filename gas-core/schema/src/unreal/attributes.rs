//! Imports attribute metadata tables and level tables, and merges them into the rules.

use super::table::{DataTable, Row};
use super::{curves::curves, numbers::Notation};
use crate::suggest::{nearest, one_of, shortened};
use crate::{
    Attribute, AttributeName, AttributeSet, Curve, Decimal, Diagnostic, Interpolation, LevelGroup, Name, RuleSet,
};
use std::collections::{BTreeMap, BTreeSet};

/// Splits each row's name into `N` parts at its dots. Other rows are skipped, and it is an error if all are.
fn parts<'a, T, const N: usize>(
    rows: &'a [T],
    name: fn(&T) -> &Name,
    shape: &str,
    found: &mut Vec<Diagnostic>,
) -> Vec<([Name; N], &'a T)> {
    let split = |name: &Name| -> Option<[Name; N]> {
        let parts =
            name.as_str().split('.').map(str::trim).map(|part| (!part.is_empty()).then(|| Name::at(part, name.span())));
        parts.collect::<Option<Vec<_>>>()?.try_into().ok()
    };
    let good: Vec<_> = rows.iter().filter_map(|row| Some((split(name(row))?, row))).collect();
    for name in rows.iter().map(name).filter(|name| split(name).is_none()) {
        let message = format!("the row `{}` is not named `{shape}`", shortened(name.as_str()));
        if good.is_empty() {
            found.push(Diagnostic::error(name.span(), message));
            break;
        }
        found.push(Diagnostic::warning(name.span(), format!("{message}, and is left out")));
    }
    good
}

/// Groups items by key, with the keys in order of first appearance.
fn grouped<T>(items: impl IntoIterator<Item = (Name, T)>) -> impl Iterator<Item = (Name, Vec<T>)> {
    let (mut groups, mut places) = (Vec::<(Name, Vec<T>)>::new(), BTreeMap::new());
    for (key, item) in items {
        let place = *places.entry(key.clone()).or_insert(groups.len());
        if place == groups.len() {
            groups.push((key, Vec::new()));
        }
        groups[place].1.push(item);
    }
    groups.into_iter()
}

pub(super) fn defaults(table: &DataTable, found: &mut Vec<Diagnostic>) -> RuleSet {
    let numbers = table.rows.iter().flat_map(|row| ["BaseValue", "MinValue", "MaxValue"].map(|column| row.get(column)));
    let notation = Notation::of(numbers.flatten(), table.delimiter);
    let (mut attributes, mut bases) = (Vec::new(), BTreeMap::new());
    for ([set, name], row) in parts(&table.rows, |row: &Row| &row.name, "Set.Attribute", found) {
        let missing = || Diagnostic::error(row.span, format!("the row `{}` has no `BaseValue`", row.name));
        match row.get("BaseValue").ok_or_else(missing).and_then(|cell| notation.read(cell)) {
            Err(error) => found.push(error),
            Ok(base) => match bases.insert((set.clone(), name.clone()), base) {
                None => attributes.push((set, Attribute { name, base, ..Attribute::default() })),
                Some(earlier) if earlier == base => {}
                Some(_) => found.push(Diagnostic::error(
                    name.span(),
                    format!("the row `{}` is given twice, with other values", row.name),
                )),
            },
        }
    }
    // A new row in the editor has a `MaxValue` of 1, which many tables keep as filler.
    let is_filler = |cell: &&Name, fillers: &[f32]| notation.read(cell).is_ok_and(|bound| fillers.contains(&bound));
    let mut bounds = table.rows.iter().map(|row| {
        [
            row.get("MinValue").filter(|cell| !is_filler(cell, &[0.0])),
            row.get("MaxValue").filter(|cell| !is_filler(cell, &[0.0, 1.0])),
        ]
    });
    if let Some(bound) = bounds.find_map(|[min, max]| min.or(max)) {
        let warning =
            Diagnostic::warning(bound.span(), "as in Unreal, this table's MinValue and MaxValue do not clamp");
        found.push(warning.with_help("to bound an attribute, give it `min` and `max` in the rules"));
    }
    let attribute_sets = grouped(attributes).map(|(name, attributes)| AttributeSet { name, attributes }).collect();
    RuleSet { attribute_sets, ..RuleSet::default() }
}

pub(super) fn levels(table: &DataTable, found: &mut Vec<Diagnostic>) -> RuleSet {
    let (curves, mut rows) = (curves(table, Interpolation::Constant, found), Vec::new());
    // KIT-7: a group takes the spelling of its first row.
    let mut spellings = BTreeMap::new();
    for ([group, set, name], curve) in parts(&curves, |curve: &Curve| &curve.name, "Group.Set.Attribute", found) {
        if let Some((level, (key, _))) = (1u32..).zip(&curve.keys).find(|(level, (key, _))| *key != *level as f32) {
            let message =
                format!("the row `{}` has the key {} where level {level} should be", curve.name, Decimal(*key));
            found.push(
                Diagnostic::error(name.span(), message)
                    .with_help("a level table has a value at 1, 2, 3 and so on, with no gaps"),
            );
        }
        let usual = if folded(&group) == "default" { Name::at("Default", group.span()) } else { group };
        let group = spellings.entry(folded(&usual)).or_insert(usual).clone();
        rows.push((
            group,
            (AttributeName { set: Some(set), name }, curve.keys.iter().map(|(_, value)| *value).collect()),
        ));
    }
    let levels = grouped(rows).map(|(name, rows)| LevelGroup { name, rows, ignore_case: true }).collect();
    RuleSet { levels, ..RuleSet::default() }
}

fn folded(name: &Name) -> String {
    name.as_str().chars().flat_map(char::to_lowercase).collect()
}

/// Finds the attribute that a row means. Unreal ignores case, and names a set by any part of its class's name.
struct AttributeFinder {
    /// Each set's name as written and in lower case, and its attributes' indexes under both spellings.
    sets: Vec<(Name, String, BTreeMap<String, usize>)>,
    /// The sets that each name in a row could mean.
    candidates: BTreeMap<Name, Vec<usize>>,
}

impl AttributeFinder {
    fn of(rules: &RuleSet) -> Self {
        let describe = |set: &AttributeSet| {
            let names = || set.attributes.iter().map(|attribute| attribute.name.as_str()).zip(0..);
            let folded = names().map(|(name, place)| (name.to_lowercase(), place));
            let places = folded.chain(names().map(|(name, place)| (name.to_owned(), place))).collect();
            (set.name.clone(), set.name.as_str().to_lowercase(), places)
        };
        Self { sets: rules.attribute_sets.iter().map(describe).collect(), candidates: BTreeMap::new() }
    }

    fn candidates(&mut self, set: &Name) -> Vec<usize> {
        let (sets, folded) = (&self.sets, set.as_str().to_lowercase());
        let search = || {
            let all = |test: &dyn Fn(&Name, &str) -> bool| {
                Some((0..sets.len()).filter(|&it| test(&sets[it].0, &sets[it].1)).collect::<Vec<_>>())
                    .filter(|all| !all.is_empty())
            };
            all(&|name, _| name == set)
                .or_else(|| all(&|_, name| name == folded))
                .or_else(|| all(&|_, name| name.contains(&folded) || folded.contains(name)))
                .unwrap_or_default()
        };
        self.candidates.entry(set.clone()).or_insert_with(search).clone()
    }

    /// Returns the index of the set and the index of the attribute in it.
    fn find(&mut self, set: &Name, name: &Name, found: &mut Vec<Diagnostic>) -> Option<(usize, usize)> {
        let candidates = self.candidates(set);
        let within = |&place: &usize| {
            let attributes = &self.sets[place].2;
            Some((place, *attributes.get(name.as_str()).or_else(|| attributes.get(&name.as_str().to_lowercase()))?))
        };
        let names =
            |places: &[usize]| places.iter().take(8).map(|&place| self.sets[place].0.as_str()).collect::<Vec<_>>();
        let left_out = |cause: String| Diagnostic::warning(name.span(), format!("{cause}, so this row is left out"));
        found.push(match (candidates.as_slice(), candidates.iter().find_map(within)) {
            ([_], Some(place)) => return Some(place),
            (_, Some(_)) => {
                Diagnostic::error(set.span(), format!("`{set}` could mean the set {}", one_of(&names(&candidates))))
                    .with_help("give the row the set's exact name")
            }
            ([], None) => {
                let warning = left_out(format!("no attribute set is named like `{set}`"));
                let sets = self
                    .sets
                    .iter()
                    .map(|(name, ..)| name.as_str())
                    .take_while(|_| found.len() < crate::limits::MAX_SHOWN);
                Diagnostic {
                    help: nearest(set.as_str(), sets).map(|near| format!("did you mean `{near}`?")),
                    ..warning
                }
            }
            (_, None) => left_out(format!("the set {} has no attribute `{name}`", one_of(&names(&candidates)))),
        });
        None
    }
}

/// Gives the attributes of `rules` the bases and level rows of `imports`.
pub(crate) fn merge(rules: &mut RuleSet, imports: &[RuleSet], found: &mut Vec<Diagnostic>) {
    let (mut finder, mut has_default) = (AttributeFinder::of(rules), BTreeSet::new());
    for set in imports.iter().flat_map(|import| &import.attribute_sets) {
        for Attribute { name, base, .. } in &set.attributes {
            let Some(place) = finder.find(&Name::at(set.name.as_str(), name.span()), name, found) else { continue };
            rules.attribute_sets[place.0].attributes[place.1].base = *base;
            if !has_default.insert(place) {
                found.push(Diagnostic::error(name.span(), format!("an earlier row already gives `{name}` its base")));
            }
        }
    }
    let written: BTreeMap<Name, usize> = rules.levels.iter().map(|group| group.name.clone()).zip(0..).collect();
    let mut places: BTreeMap<String, usize> = written.iter().map(|(name, &place)| (folded(name), place)).collect();
    for group in imports.iter().flat_map(|import| &import.levels) {
        let alike = *places.entry(folded(&group.name)).or_insert(rules.levels.len());
        let place = written.get(&group.name).copied().unwrap_or(alike);
        if place == rules.levels.len() {
            rules.levels.push(LevelGroup { name: group.name.clone(), ..LevelGroup::default() });
        }
        rules.levels[place].ignore_case = true;
        for (AttributeName { set, name }, values) in &group.rows {
            let Some((set, attribute)) = set.as_ref().and_then(|set| finder.find(set, name, found)) else { continue };
            let (set, here) = (&rules.attribute_sets[set], |found: &Name| Name::at(found.as_str(), name.span()));
            let attribute = AttributeName { set: Some(here(&set.name)), name: here(&set.attributes[attribute].name) };
            rules.levels[place].rows.push((attribute, values.clone()));
        }
    }
}
