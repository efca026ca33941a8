//! An engine that differs on purpose is told which setting would accept it, and passes with that setting.

use super::complete::Complete;
use gas_harness::check::SearchPlan;
use gas_harness::conform::{Conformance, Dialect, InProcess};
use serde_json::{Value, json};

fn each(table: &mut Value) -> impl Iterator<Item = &mut Value> {
    table.as_object_mut().unwrap().values_mut()
}

fn each_modifier(file: &mut Value, alter: impl Fn(&mut Value, bool)) {
    for effect in each(&mut file["effects"]) {
        let scales = effect["stacking"]["scale"] == true;
        effect["modifiers"].as_array_mut().unwrap().iter_mut().for_each(|modifier| alter(modifier, scales));
    }
}

fn assert_is_accepted_by(setting: Value, alter: fn(&mut Value)) {
    let run = |dialect: Dialect| {
        let (make, plan) =
            (|| Complete::altered(alter, dialect.clone()), SearchPlan { cases: Some(400), ..Default::default() });
        Conformance { rules: None, plan, fail_fast: false }.run(|_| InProcess::new(&make), &mut |_| {}).unwrap()
    };
    let (name, value) = setting.as_object().unwrap().iter().next().unwrap();
    let (plain, wanted) =
        (run(Dialect::default()), format!("This looks like a dialect: \"{name}\": {value} would accept it."));
    assert!(plain.hints.contains(&Some(wanted)), "{}", plain.to_text(&[], &|_| String::new()));
    let declared = run(serde_json::from_value(setting).unwrap());
    assert!(declared.report.holds(), "{}", declared.to_text(&[], &|_| String::new()));
}

#[test]
fn whole_numbers() {
    assert_is_accepted_by(json!({ "whole_numbers": true }), |file| {
        for attribute in each(&mut file["attributes"]["Stats"]) {
            let cut = json!("floor(abs(value)) * select(value < 0, -1, 1)");
            (attribute["pre_change"], attribute["pre_base_change"]) = (cut.clone(), cut);
        }
    });
}

#[test]
fn the_newest_override_wins() {
    assert_is_accepted_by(json!({ "override_winner": "newest" }), |file| {
        each(&mut file["attributes"]["Stats"]).for_each(|attribute| attribute["overrides"] = "newest".into());
    });
}

#[test]
fn an_override_scales_with_stacks() {
    assert_is_accepted_by(json!({ "override_scales_with_stacks": true }), |file| {
        each_modifier(file, |modifier, scales| {
            if let (Some(magnitude), true) = (modifier["override"].as_str(), scales) {
                modifier["override"] = format!("stacks * {magnitude}").into();
            }
        });
    });
}

#[test]
fn percentages_compound() {
    assert_is_accepted_by(json!({ "percentages_compound": true }), |file| {
        each_modifier(file, |modifier, _| {
            for (operation, start) in [("multiply", ""), ("divide", "1 / ")] {
                if let Value::String(magnitude) = modifier[operation].take() {
                    modifier["compound"] = format!("{start}{magnitude}").into();
                }
            }
        });
    });
}
