//! Completing imported rules, checking them meanwhile, and keeping them in step with the assets.

use super::IMPORT;
use super::game::{EFFECT, constant, modifier, project, save};
use super::writer::{Asset::Blueprint, VERSIONS};
use serde_json::Value;

const OWN: &str = r#"include = ["imported.toml"]
[attributes.Vitals]
Health = { min = 0 }
[executions]
Damage = "output(Health, add, -10 * source.Power)"
[effects.GE_Burn]
stacking = { limit = 5 }
[abilities.GA_Fire]
script = "commit; apply(GE_Hit, target)"
"#;

fn incomplete(document: &Value) -> Vec<&str> {
    document["incomplete"].as_array().unwrap().iter().map(|entry| entry["rule"].as_str().unwrap()).collect()
}

#[test]
fn each_command_says_which_rules_are_incomplete() {
    let project = project(VERSIONS[3]);
    project.gas(&IMPORT, 0);
    project.write("a.gas", "include = ['combat/rules.toml']\n---\nspawn a");
    let wanted = ["attributes.Vitals", "executions.Damage", "abilities.GA_Fire"];
    let (check, describe) =
        (["check", "combat/rules.toml", "--cases", "20", "--deny"], ["describe", "combat/rules.toml"]);
    assert_eq!(incomplete(&project.json(&check, 0)), wanted);
    assert_eq!(incomplete(&project.json(&describe, 0)), wanted);
    assert_eq!(incomplete(&project.json(&["run", "a.gas"], 0)["scenarios"][0]), wanted);
    for command in [&check[..], &describe, &["run", "a.gas"]] {
        let printed = project.gas(command, 0).0;
        assert!(wanted.iter().all(|rule| printed.contains(rule)) && !printed.contains("ever reached"), "{printed}");
    }
}

#[test]
fn nothing_is_raised_that_rests_only_on_a_placeholder() {
    let project = project(VERSIONS[3]);
    project.gas(&IMPORT, 0);
    // Only GA_Fire spends mana, so this invariant can break only once its script is the user's own.
    let invariant = "[invariants]\nfull = 'Mana == 50'\n";
    project.write("combat/rules.toml", &format!("include = ['imported.toml']\n{invariant}"));
    project.gas(&["check", "combat/rules.toml", "--cases", "100"], 0);
    project.write("combat/rules.toml", &format!("{OWN}{invariant}"));
    assert_eq!(project.json(&["check", "combat/rules.toml", "--cases", "100"], 1)["findings"][0]["rule"], "full");
}

#[test]
fn own_definitions_are_laid_over_imported_ones_and_are_kept() {
    let project = project(VERSIONS[6]);
    project.write("combat/rules.toml", OWN);
    project.gas(&IMPORT, 0);
    assert_eq!(project.read("combat/rules.toml"), OWN);
    let steps = "spawn a\nspawn b\ngrant a GA_Fire\nactivate a GA_Fire target=b\nexpect b.Health == 30 and a.Mana == 30
        apply GE_Hit to b\nexpect b.Health == 0
        apply GE_Burn to b stacks=9\napply GE_Burn to b from a\nexpect stacks(b, GE_Burn) == 6";
    project.write("a.gas", &format!("include = ['combat/rules.toml']\n---\n{steps}"));
    assert!(incomplete(&project.json(&["run", "a.gas"], 0)["scenarios"][0]).is_empty());
}

#[test]
fn check_fails_when_the_assets_have_moved_on() {
    let (project, check) = (project(VERSIONS[4]), [&IMPORT[..], &["--check"]].concat());
    project.gas(&check, 1);
    assert!(!project.join("combat").exists());
    project.gas(&IMPORT, 0);
    let with_windows_line_ends = project.read("combat/imported.toml").replace('\n', "\r\n");
    project.write("combat/imported.toml", &with_windows_line_ends);
    project.gas(&check, 0);
    save(
        &project,
        VERSIONS[4],
        "GE_Cost",
        &Blueprint(EFFECT, vec![modifier("/Script/Game.Vitals.Mana", constant(-25.0))], vec![]),
    );
    assert_eq!(project.json(&check, 1)["changed"], serde_json::json!(["[effects.GE_Cost]"]));
    assert_eq!(project.read("combat/imported.toml"), with_windows_line_ends);
}

#[test]
fn a_file_that_the_user_wrote_is_not_replaced() {
    let project = project(VERSIONS[4]);
    project.write("combat/imported.toml", "[effects.Mine]");
    assert!(project.gas(&IMPORT, 2).1.contains("not replaced"));
    assert_eq!(project.read("combat/imported.toml"), "[effects.Mine]");
}

#[test]
fn a_check_counts_what_incomplete_rules_leave_unplayed() {
    let game = crate::folder::folder(&[(
        "rules.toml",
        "effects = { Regen = {}, Hit = {} }
        abilities.Melee = {}
        ability_sets.Core = { effects = ['Regen'], abilities = ['Melee'] }
        incomplete.'abilities.Melee' = 'its script is not written yet'",
    )]);
    let check = ["check", "rules.toml", "--cases", "50"];
    let unreached = serde_json::json!({ "effects": [], "abilities": [], "branches": [], "behind_incomplete": 2 });
    assert_eq!(game.json(&check, 0)["unreached"], unreached);
    assert!(game.gas(&check, 0).0.contains("incomplete rules: 2. See `gas describe`.\nReached every other effect"));
}
