//! Tests that the JSON Schema for editors agrees with the parser.

use super::{cases, rules};
use serde_json::Value;
use std::{collections::BTreeSet, fs};
use toml::de::{DeTable, DeValue};

fn schema() -> Value {
    serde_json::from_str(&gas_schema::json_schema()).unwrap()
}

fn as_json(text: &str) -> Value {
    fn convert(value: &DeValue) -> Value {
        match value {
            DeValue::Table(table) => {
                table.iter().map(|(key, it)| (key.get_ref().to_string(), convert(it.get_ref()))).collect()
            }
            DeValue::Array(items) => items.iter().map(|it| convert(it.get_ref())).collect(),
            DeValue::Integer(number) => number.as_str().parse::<i64>().unwrap().into(),
            DeValue::Float(number) => number.as_str().parse::<f64>().unwrap().into(),
            DeValue::Boolean(boolean) => (*boolean).into(),
            other => other.as_str().unwrap().into(),
        }
    }
    convert(&DeValue::Table(DeTable::parse(text).unwrap().into_inner()))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// Validates `value` against the subset of JSON Schema draft 7 that our schema uses.
fn fits(value: &Value, schema: &Value) -> bool {
    let is = |kind: &Value| match kind.as_str().unwrap() {
        "object" => value.is_object(),
        "array" => value.is_array(),
        "string" => value.is_string(),
        "boolean" => value.is_boolean(),
        "integer" => value.is_i64(),
        "number" => value.is_number(),
        other => panic!("{other}"),
    };
    let (members, items) = (|| value.as_object().into_iter().flatten(), || value.as_array().into_iter().flatten());
    let holds = |(keyword, rule): (&String, &Value)| match keyword.as_str() {
        "$schema" | "title" | "description" | "default" => true,
        "type" => rule.as_array().map_or_else(|| is(rule), |kinds| kinds.iter().any(is)),
        "enum" => list(rule).contains(value),
        "minimum" => value.as_f64() >= rule.as_f64(),
        "maximum" => value.as_f64() <= rule.as_f64(),
        "minItems" => Some(items().count() as u64) >= rule.as_u64(),
        "maxItems" => Some(items().count() as u64) <= rule.as_u64(),
        "items" => items().all(|item| fits(item, rule)),
        "required" => list(rule).iter().all(|key| value.get(key.as_str().unwrap()).is_some()),
        "properties" => members().all(|(key, member)| rule.get(key).is_none_or(|rule| fits(member, rule))),
        "additionalProperties" => members().all(|(key, it)| schema["properties"].get(key).is_some() || fits(it, rule)),
        "anyOf" => list(rule).iter().any(|rule| fits(value, rule)),
        "oneOf" => list(rule).iter().filter(|rule| fits(value, rule)).count() == 1,
        other => panic!("{other}"),
    };
    schema.as_object().is_some_and(|keywords| keywords.iter().all(holds))
}

#[test]
fn every_case_fits() {
    let schema = schema();
    for path in cases() {
        let text = fs::read_to_string(&path).unwrap();
        assert!(fits(&as_json(text.split("\n---").next().unwrap()), &schema), "{}", path.display());
    }
}

#[test]
fn what_the_parser_refuses_does_not_fit() {
    for text in [
        "effect = {}",
        "effects.E.grants = 'A'",
        "effects.E = { duration = 1, stacking.limit = 0 }",
        "abilities.A.group = 'exclusive'",
        "attributes.S.X = 0\neffects.E.modifiers = [{ attribute = 'X' }]",
        "attributes.S.X = 0\neffects.E.modifiers = [{ attribute = 'X', add = 1, divide = 1 }]",
        "curves.C.keys = [[1, 2, 3]]",
    ] {
        assert!(rules(text).is_err() && !fits(&as_json(text), &schema()), "{text}");
    }
}

/// Collects the schema of each table with fixed keys, with a TOML template in which `@` marks that table.
fn tables<'a>(schema: &'a Value, around: &str, found: &mut Vec<(String, &'a Value)>) {
    // A level group has one fixed key, and any other is an attribute.
    if let Some(properties) = schema["properties"].as_object().filter(|_| !schema["additionalProperties"].is_object()) {
        found.push((around.to_owned(), schema));
        properties.iter().for_each(|(key, it)| tables(it, &around.replace('@', &format!("{{ {key} = @ }}")), found));
    }
    for (keyword, inside) in [("additionalProperties", "{ N = @ }"), ("items", "[@]")] {
        schema.get(keyword).into_iter().for_each(|it| tables(it, &around.replace('@', inside), found));
    }
    schema["anyOf"].as_array().into_iter().flatten().for_each(|it| tables(it, around, found));
}

#[test]
fn every_table_has_the_parsers_keys_and_describes_them() {
    let (schema, mut found) = (schema(), Vec::new());
    tables(&schema, "@", &mut found);
    assert!(found.len() >= 20);
    for (around, table) in found {
        let text = around.replace('@', "{ zzzzzzzz = 1 }");
        let error = rules(&text[1..text.len() - 1]).unwrap_err();
        let unknown = error.diagnostics().iter().find(|it| it.message == "unknown key `zzzzzzzz`").unwrap();
        let parsed: BTreeSet<&str> = unknown.help.as_ref().unwrap().split('`').skip(1).step_by(2).collect();
        let properties = table["properties"].as_object().unwrap();
        assert_eq!(properties.keys().map(String::as_str).collect::<BTreeSet<_>>(), parsed, "{around}");
        assert!(properties.values().all(|it| it["description"].as_str().is_some_and(|text| !text.is_empty())));
    }
}
