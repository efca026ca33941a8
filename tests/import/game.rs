//! A small Unreal project that has one of everything that the importer reads.

use super::writer::Asset::{self, Blueprint, Redirector, Table};
use super::writer::Stored::{self, *};
use super::writer::{Fields, Version, write};
use crate::folder::{Folder, folder};

pub const EFFECT: &str = "/Script/GameplayAbilities.GameplayEffect";

pub const SOURCE: &str = r#"
UE_DEFINE_GAMEPLAY_TAG_COMMENT(TAG_Dead, "State.Dead", "Out of health");
// UE_DEFINE_GAMEPLAY_TAG(TAG_Old, "State.CommentedOut");
UCLASS() class GAME_API UVitals final : public UAttributeSet {
    UPROPERTY() FGameplayAttributeData Health;
    UPROPERTY() FGameplayAttributeData Mana = 50.f;
    FGameplayAttributeData Power;
    void OnRep_Health(const FGameplayAttributeData& Old);
    virtual void PostGameplayEffectExecute(const FGameplayEffectModCallbackData& Data) override;
};
UVitals::UVitals() : Health(100.f) { InitPower(-2.5f); }
class GAME_API USpell : public UGameplayAbility { USpell(); };
USpell::USpell() { InstancingPolicy = EGameplayAbilityInstancingPolicy::InstancedPerActor; }
class UDamage : public UGameplayEffectExecutionCalculation {};
"#;

pub const SETTINGS: &str = "[/Script/GameplayTags.GameplayTagsSettings]
+GameplayTagList=(Tag=\"State.Burning\")
+GameplayTagRedirects=(OldTagName=\"State.OnFire\",NewTagName=\"State.Burning\")
[CoreRedirects]
+PropertyRedirects=(OldName=\"/Script/Game.Vitals.Magic\",NewName=\"/Script/Game.Vitals.Mana\")
";

pub fn scalable(value: f32) -> Stored {
    Struct(vec![("Value", Float(value))])
}

fn attribute(path: &'static str) -> Stored {
    Struct(vec![("Attribute", Object(path))])
}

pub fn constant(value: f32) -> Fields {
    vec![("ScalableFloatMagnitude", scalable(value))]
}

pub fn from_curve(value: f32, table: &'static str, row: &'static str) -> Fields {
    let curve = Struct(vec![("CurveTable", Object(table)), ("RowName", Name(row))]);
    vec![("ScalableFloatMagnitude", Struct(vec![("Value", Float(value)), ("Curve", curve)]))]
}

pub fn from_attribute(coefficient: f32, path: &'static str) -> Fields {
    let capture = Struct(vec![("AttributeToCapture", attribute(path))]);
    let own = Struct(vec![("Coefficient", scalable(coefficient)), ("BackingAttribute", capture)]);
    vec![("MagnitudeCalculationType", Variant("E::AttributeBased")), ("AttributeBasedMagnitude", own)]
}

pub fn modifier(path: &'static str, magnitude: Fields) -> (&'static str, Stored) {
    ("Modifiers", Array(vec![Struct(vec![("Attribute", attribute(path)), ("ModifierMagnitude", Struct(magnitude))])]))
}

pub fn combined(tags: &[&'static str]) -> Stored {
    Struct(vec![("CombinedTags", Tags(tags.into())), ("Added", Tags(tags.into()))])
}

fn tag(name: &'static str) -> Stored {
    Struct(vec![("TagName", Name(name))])
}

pub fn assets() -> Vec<(&'static str, Asset)> {
    let burn = vec![
        ("DurationPolicy", Variant("EGameplayEffectDurationType::HasDuration")),
        ("DurationMagnitude", Struct(constant(3.0))),
        ("Period", scalable(1.0)),
        ("bExecutePeriodicEffectOnApplication", Boolean(false)),
        ("InheritableOwnedTagsContainer", combined(&["State.OnFire"])),
        ("StackingType", Variant("EGameplayEffectStackingType::AggregateBySource")),
        ("StackLimitCount", Integer(3)),
        modifier("/Script/Game.Vitals.Health", from_curve(-2.0, "/Game/Old/CT_Moved.CT_Moved", "burn")),
    ];
    let no_tag_of_two = [0, 1, 3, 2, 0, 1].map(Byte).into();
    let query = Struct(vec![
        ("TagDictionary", Array(vec![tag("State.Wet"), tag("State.Dead")])),
        ("QueryTokenStream", Array(no_tag_of_two)),
    ]);
    let components = vec![
        ("TargetTagRequirements", vec![("ApplicationTagRequirements", Struct(vec![("TagQuery", query)]))]),
        ("AssetTags", vec![("InheritableAssetTags", combined(&["Effect.Fire"]))]),
    ];
    let execution = Struct(vec![("CalculationClass", Object("/Script/Game.Damage"))]);
    let container = Struct(vec![("TargetGameplayEffectClasses", Array(vec![Object("/Game/GE_Burn.GE_Burn_C")]))]);
    let spell = vec![
        ("AbilityTags", Tags(vec!["Ability.Fire"])),
        ("ActivationBlockedTags", Tags(vec!["State.Dead"])),
        ("CostGameplayEffectClass", Object("/Game/GE_Cost.GE_Cost_C")),
        ("NetExecutionPolicy", Variant("EGameplayAbilityNetExecutionPolicy::ServerOnly")),
        ("AbilityTriggers", Array(vec![Struct(vec![("TriggerTag", tag("Event.Cast"))])])),
        ("EffectContainerMap", Map(vec![(tag("Event.Hit"), container)])),
        ("Range", Float(900.0)),
    ];
    let grant = Struct(vec![
        ("Ability", Object("/Game/GA_Fire.GA_Fire_C")),
        ("AbilityLevel", Integer(2)),
        ("InputTag", tag("Input.Fire")),
    ]);
    let keys = Array(vec![Key(2, [1.0, 5.0, 0.0, 1.0]), Key(0, [3.0, 9.0, 4.0, 0.0]), Key(0, [4.0, 12.0, 0.0, 0.0])]);
    let metadata = vec![("RowStruct", Object("/Script/GameplayAbilities.AttributeMetaData"))];
    vec![
        ("GE_Burn", Blueprint(EFFECT, burn, vec![])),
        (
            "GE_Inferno",
            Blueprint("/Game/GE_Burn.GE_Burn_C", vec![("DurationMagnitude", Struct(constant(8.0)))], components),
        ),
        ("GE_Cost", Blueprint(EFFECT, vec![modifier("/Script/Game.Vitals.Magic", constant(-20.0))], vec![])),
        ("GE_Hit", Blueprint(EFFECT, vec![("Executions", Array(vec![execution]))], vec![])),
        ("GA_Fire", Blueprint("/Script/Game.Spell", spell, vec![])),
        ("AS_Mage", Asset::Object("DataAsset", vec![("GrantedGameplayAbilities", Array(vec![grant]))])),
        ("CT_Damage", Table("CurveTable", vec![], vec![("Burn", vec![("Keys", keys)])])),
        ("DT_Start", Table("DataTable", metadata, vec![("Vitals.Power", vec![("BaseValue", Float(7.0))])])),
        ("Old/CT_Moved", Redirector("/Game/CT_Damage.CT_Damage")),
        ("T_Sky", Asset::Object("Texture2D", vec![])),
    ]
}

pub fn save(project: &Folder, version: Version, path: &str, asset: &Asset) {
    let file = format!("Game/Content/{path}.uasset");
    project.write(&file, "");
    std::fs::write(project.join(&file), write(version, path.rsplit('/').next().unwrap(), asset)).unwrap();
}

/// A folder with the project in `Game`.
pub fn project(version: Version) -> Folder {
    let files = [
        ("Game/Game.uproject", "{}"),
        ("Game/Source/Game.cpp", SOURCE),
        ("Game/Config/DefaultGameplayTags.ini", SETTINGS),
    ];
    let project = folder(&files);
    assets().iter().for_each(|(path, asset)| save(&project, version, path, asset));
    project
}
