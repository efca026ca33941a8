//! What the assets become, and what is said of the rest.

use super::IMPORT;
use super::game::{EFFECT, combined, constant, from_attribute, from_curve, modifier, project, save};
use super::writer::{Asset::Blueprint, Stored::*, VERSIONS};
use serde_json::Value;

fn messages(report: &Value, kind: &str, asset: &str) -> String {
    let notes = report[kind].as_array().unwrap().iter().filter(|note| note["place"] == asset);
    notes.map(|note| note["message"].as_str().unwrap()).collect::<Vec<_>>().join("\n")
}

#[test]
fn every_version_gives_the_same_rules() {
    for version in VERSIONS {
        let project = project(version);
        project.gas(&IMPORT, 0);
        assert_eq!(project.read("combat/imported.toml"), include_str!("imported.toml"), "{version:?}");
    }
}

#[test]
fn what_the_rules_lack_is_listed() {
    let project = project(VERSIONS[4]);
    save(
        &project,
        VERSIONS[4],
        "GE_Turns",
        &Blueprint(EFFECT, vec![("Turns", Integer(0))], vec![("TurnBased", vec![])]),
    );
    let report = project.json(&IMPORT, 0);
    assert_eq!(
        messages(&report, "not_understood", "/Game/GE_Turns"),
        "not understood: `Turns = 0`, `the component TurnBased`"
    );
    assert_eq!(messages(&report, "not_understood", "/Game/GA_Fire"), "not understood: `Range = 900`");
    assert!(
        messages(&report, "parents", "/Game/GA_Fire").contains("USpell (Source/Game.cpp) may set `InstancingPolicy`")
    );
    assert!(messages(&report, "placeholders", "Source/Game.cpp").contains("PostGameplayEffectExecute"));
    assert_eq!((&report["counts"]["effects"], &report["counts"]["whole_effects"]), (&5.into(), &3.into()));
}

#[test]
fn flaws_are_reported_by_asset_and_the_rest_is_imported() {
    let (project, version, health) = (project(VERSIONS[1]), VERSIONS[1], "/Script/Game.Vitals.Health");
    let idle = vec![
        ("InheritableOwnedTagsContainer", combined(&["State.Wet"])),
        modifier(health, from_curve(4.0, "/Game/CT_Damage.CT_Damage", "Frost")),
    ];
    save(&project, version, "GE_Idle", &Blueprint(EFFECT, idle, vec![]));
    save(
        &project,
        version,
        "GE_Orphan",
        &Blueprint("/Game/GE_Gone.GE_Gone_C", vec![modifier(health, constant(1.0))], vec![]),
    );
    let report = project.json(&IMPORT, 0);
    assert_eq!(
        messages(&report, "flaws", "/Game/GE_Idle"),
        "`grants` can never act on an instant effect\nit refers to the row Frost, which /Game/CT_Damage does not have"
    );
    assert_eq!(messages(&report, "flaws", "/Game/GE_Orphan"), "its parent /Game/GE_Gone is gone");
    assert!(
        project
            .read("combat/imported.toml")
            .contains("[effects.GE_Idle]\nmodifiers = [{ attribute = \"Health\", add = 4 }]")
    );
}

#[test]
fn a_cycle_of_dependencies_reads_a_snapshot_and_is_incomplete() {
    let (project, power) = (project(VERSIONS[3]), "/Script/Game.Vitals.Power");
    let fields = vec![("DurationPolicy", Variant("E::Infinite")), modifier(power, from_attribute(0.5, power))];
    save(&project, VERSIONS[3], "GE_Rage", &Blueprint(EFFECT, fields, vec![]));
    assert!(messages(&project.json(&IMPORT, 0), "not_understood", "/Game/GE_Rage").contains("cycle"));
    let rules = project.read("combat/imported.toml");
    assert!(rules.contains("0.5 * snapshot(source.Power)") && rules.contains("\"effects.GE_Rage\" = "), "{rules}");
}

#[test]
fn assets_of_one_name_are_told_apart_by_folder_or_plugin() {
    let project = project(VERSIONS[7]);
    save(&project, VERSIONS[0], "Boss/GE_Hit", &Blueprint(EFFECT, vec![], vec![]));
    project.write("Game/Plugins/Extra/Magic/Arcane.uplugin", "{}");
    save(&project, VERSIONS[2], "../Plugins/Extra/Magic/Content/GE_Hit", &Blueprint(EFFECT, vec![], vec![]));
    project.gas(&IMPORT, 0);
    let rules = project.read("combat/imported.toml");
    for (path, name) in [("/Game/GE_Hit", "Game"), ("/Game/Boss/GE_Hit", "Boss"), ("/Arcane/GE_Hit", "Arcane")] {
        assert!(rules.contains(&format!("# {path}\n[effects.{name}_GE_Hit]")), "{rules}");
    }
}

#[test]
fn names_from_assets_stay_text() {
    let project = project(VERSIONS[5]);
    let fields = vec![
        ("InheritableGameplayEffectTags", combined(&["a\"]\n[effects.Injected]", "'火..\\"])),
        ("Odd\n[effects.Injected]", Integer(1)),
        modifier("/Script/Game.source.x\" + 1", from_attribute(1.0, "/Script/Game.Vitals.it's\n")),
    ];
    save(&project, VERSIONS[5], "GE_火 'x'", &Blueprint(EFFECT, fields, vec![]));
    project.gas(&IMPORT, 0);
    let rules = gas_harness::run::load_rules(&project.join("combat/rules.toml")).unwrap().value;
    let names: Vec<_> = rules.effects.iter().map(|effect| effect.name.as_str()).collect();
    assert_eq!(names, ["GE_Burn", "GE_Cost", "GE_Hit", "GE_Inferno", "GE_火 'x'"]);
    assert_eq!((rules.effects[4].tags.len(), rules.effects[4].modifiers.len()), (2, 1));
}

#[test]
fn a_child_can_change_a_component_that_it_does_not_list() {
    let (project, tags) = (project(VERSIONS[5]), vec![("InheritableAssetTags", combined(&["Effect.Blue"]))]);
    let components = vec![("TargetTagRequirements", vec![]), ("AssetTags", tags)];
    save(&project, VERSIONS[5], "GE_Copy", &Blueprint("/Game/GE_Inferno.GE_Inferno_C", vec![], components));
    project.gas(&IMPORT, 0);
    let rules: gas_schema::RuleSet = project.read("combat/imported.toml").parse().unwrap();
    let copy = rules.effects.iter().find(|effect| effect.name.as_str() == "GE_Copy").unwrap();
    assert_eq!((&copy.tags[..], copy.require.is_some()), (&["Effect.Blue".into()][..], true));
}

#[test]
fn a_field_is_no_flaw_if_a_constructor_may_make_it_act() {
    let project = project(VERSIONS[4]);
    let stacks = || vec![("StackingType", Variant("EGameplayEffectStackingType::AggregateByTarget"))];
    save(&project, VERSIONS[4], "GE_Plain", &Blueprint(EFFECT, stacks(), vec![]));
    save(&project, VERSIONS[4], "GE_Derived", &Blueprint("/Script/Plugin.TurnEffect", stacks(), vec![]));
    let report = project.json(&IMPORT, 0);
    assert_eq!(messages(&report, "flaws", "/Game/GE_Plain"), "`stacking` can never act on an instant effect");
    assert_eq!(messages(&report, "flaws", "/Game/GE_Derived"), "");
    assert!(messages(&report, "parents", "/Game/GE_Derived").contains("`stacking` can never act"), "{report:#}");
}
