//! Imports other people's projects, which are not in this repository, and compares them with tables of expected values.
//!
//! `GAS_UNREAL_PROJECTS` names a folder with a project in each subfolder, `EXPECTED.tsv` and `PROPERTIES.tsv`.

use crate::folder::folder;
use gas_schema::{Effect, Lifetime, RuleSet};
use gas_unreal::{Folder, Value};
use serde_json::{Value as Json, json};
use std::{collections::BTreeMap, fs, path::PathBuf};

fn projects() -> PathBuf {
    fs::canonicalize(std::env::var_os("GAS_UNREAL_PROJECTS").expect("GAS_UNREAL_PROJECTS is set")).unwrap()
}

/// The rows of a table by their project, without that column.
fn rows(table: &str) -> BTreeMap<String, Vec<[String; 3]>> {
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for line in fs::read_to_string(projects().join(table)).unwrap().lines().skip(1) {
        let cells: Vec<_> = line.split('\t').map(String::from).collect();
        rows.entry(cells[0].clone()).or_default().push([1, 2, 3].map(|place| cells[place].clone()));
    }
    assert!(!rows.is_empty());
    rows
}

/// Every value that the effect has for a field of the table.
fn values(effect: &Effect, field: &str) -> Vec<String> {
    match (field, &effect.duration) {
        ("duration", Lifetime::Seconds(seconds)) => vec![seconds.to_string()],
        ("duration", lifetime) => vec![format!("{lifetime:?}").to_lowercase()],
        ("period", _) => effect.period.iter().map(|period| period.seconds.to_string()).collect(),
        ("grants", _) => effect.grants.iter().map(|tag| tag.to_string()).collect(),
        ("limit", _) => effect.stacking.iter().flat_map(|stacking| stacking.limit).map(|it| it.to_string()).collect(),
        _ => {
            let modifiers =
                effect.modifiers.iter().filter(|it| format!("{} {}", it.operation, it.attribute.name) == field);
            modifiers.map(|modifier| modifier.magnitude.to_string()).collect()
        }
    }
}

#[test]
#[ignore = "needs GAS_UNREAL_PROJECTS"]
fn each_project_imports_to_the_expected_rules_and_passes_a_check() {
    for (project, rows) in rows("EXPECTED.tsv") {
        let out = folder(&[]);
        let counts = &out.json(&["import", projects().join(&project).to_str().unwrap()], 0)["counts"];
        out.gas(&["check", "rules.toml", "--cases", "100", "--deny"], 0);
        let rules: RuleSet = out.read("imported.toml").parse().unwrap();
        for [name, field, wanted] in rows {
            let found = match rules.effects.iter().find(|effect| effect.name.as_str() == name) {
                Some(effect) => values(effect, &field),
                None => vec![counts[&field].to_string()],
            };
            assert!(found.contains(&wanted), "{project}: {name} has {field} {found:?}, not {wanted}");
        }
    }
}

fn is(value: &Value, wanted: &Json) -> bool {
    match (value, wanted) {
        (Value::Number(number), Json::Number(wanted)) => wanted.as_f64().map(|it| it as f32) == Some(*number),
        (Value::Text(text), Json::String(wanted)) => **text == **wanted,
        (Value::Object(path), Json::String(wanted)) => path.to_string() == *wanted,
        (Value::List(items), Json::Array(wanted)) => {
            items.len() == wanted.len() && items.iter().zip(wanted).all(|(a, b)| is(a, b))
        }
        (Value::Struct(_), Json::Array(key)) => is(value, &json!({ "Time": key[0], "Value": key[1] })),
        (Value::Struct(_), Json::Object(fields)) => fields.iter().all(|(name, wanted)| is(value.get(name), wanted)),
        _ => false,
    }
}

#[test]
#[ignore = "needs GAS_UNREAL_PROJECTS"]
fn each_asset_has_the_expected_properties() {
    for (project, rows) in rows("PROPERTIES.tsv") {
        let project = projects().join(project);
        let counts = &folder(&[]).json(&["import", project.to_str().unwrap()], 0)["counts"];
        for [asset, property, wanted] in rows {
            let wanted = serde_json::from_str(&wanted).unwrap_or(Json::String(wanted));
            if let Some(kind) = property.strip_prefix("count:") {
                assert_eq!(counts[kind], wanted, "{}: {kind}", project.display());
                continue;
            }
            let object = gas_unreal::properties(&Folder::new(&project), &asset).unwrap();
            let value = property.split('/').fold(&object, |value, part| match value {
                Value::List(items) => &items[part.parse::<usize>().unwrap()],
                _ => value.get(part),
            });
            assert!(is(value, &wanted), "{asset}: {property} is {value:?}, not {wanted}");
        }
    }
}
