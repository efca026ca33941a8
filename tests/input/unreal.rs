//! Tests the import of Unreal's files, alone and through `[import]`.

use super::{assert_refused, fixture, import, loader};
use gas_schema::{ImportKind, LoadError, Loaded, Loader, RuleSet, Scenario};
use std::{fs, path::Path};

/// The rules that docs/unreal.md starts with.
fn manual_rules() -> String {
    let manual = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/unreal.md")).unwrap();
    manual.split_once("```toml").unwrap().1.split_once("```").unwrap().0.to_owned()
}

fn project(steps: &str) -> Result<Loaded<Scenario>, LoadError> {
    Loader::new(|path| fs::read(path)).scenario_from(&fixture("game.gas"), &format!("{}---\n{steps}", manual_rules()))
}

fn printed(name: &str, text: &str) -> String {
    import(name, text, None).unwrap().value.rules.to_string()
}

fn with_table(list: &str, table: &str, rules: &str) -> Result<Loaded<RuleSet>, LoadError> {
    loader(&[("t.csv", table)]).rules_from(Path::new("rules.toml"), &format!("import.{list} = ['t.csv']\n{rules}"))
}

#[test]
fn the_manuals_project_means_what_its_files_say() {
    let loaded = project("spawn a\ntag a +Status.Aflame").unwrap();
    let expected = r#"
        tags = ["Damage.Fire", "State.Burning", "Weapon.Two-Handed.2m"]
        redirects = { "Status.Aflame" = "State.Burning", "Status.OnFire" = "State.Burning" }
        [curves]
        "Abilities.FireBolt" = { keys = [[1, 10], [5, 30], [12.5, 60]] }
        "Abilities.Spark" = { keys = [[1, 2], [5, 4]] }
        Rank = { keys = [[1, 1], [10, 2]], interpolation = "constant" }
        [levels]
        Default = { ignore_case = true, "Vitals.MaxHealth" = [100, 150, 200] }
        Boss = { ignore_case = true, "Vitals.MaxHealth" = [900] }
        [attributes.Vitals]
        MaxHealth = 120
        Health = { base = 110.5, min = 0, max = "MaxHealth" }
        [effects.FireBolt]
        tags = ["Damage.Fire"]
        modifiers = [{ attribute = "Health", add = "-curve(Abilities.FireBolt, level)" }]
        ---
        spawn a
        tag a +State.Burning"#;
    assert_eq!(loaded.value, expected.parse().unwrap());
    assert_eq!(loaded.value.lines[1].to_string(), "tag a +State.Burning");
    assert_eq!(loaded.warnings, []);
    assert_eq!(loaded.value.to_string().parse::<Scenario>().unwrap(), loaded.value);
}

#[test]
fn imported_tags_are_declared() {
    project("spawn a\ntag a +State +weapon.two-handed").unwrap();
    assert_refused(project("spawn a\ntag a +State.Burnign"), "did you mean `State.Burning`");
}

#[test]
fn an_ini_file_can_take_entries_out() {
    let text = "+GameplayTagList=(Tag=\"A\")\n!GameplayTagList=ClearArray\n+GameplayTagList=(Tag=\"B\")\n\
        +GameplayTagList=(Tag=\"C\")\n-GameplayTagList=(Tag=\"B\")\n+GameplayTagList=(Tag=\"None\")\n\
        +RestrictedGameplayTagList=(bAllowNonRestrictedChildren=True,Tag=\"D\",DevComment=\"\")\n+GameplayTags=E";
    assert_eq!(printed("t.ini", text), "tags = [\"C\", \"D\", \"E\"]\n");
}

#[test]
fn a_tag_that_was_renamed_back_keeps_its_listed_name() {
    let cycle = "+GameplayTagRedirects=(OldTagName=\"A\",NewTagName=\"B\")\n\
        +GameplayTagRedirects=(OldTagName=\"B\",NewTagName=\"A\")\n";
    assert_eq!(
        printed("t.ini", &format!("{cycle}+GameplayTagList=(Tag=\"A\")")),
        "tags = [\"A\"]\n\n[redirects]\nB = \"A\"\n"
    );
    assert_refused(import("t.ini", cycle, None), "cycle");
}

#[test]
fn of_two_redirects_from_one_name_the_first_holds() {
    let line = |new| format!("+GameplayTagRedirects=(OldTagName=\"A\",NewTagName=\"{new}\")\n");
    let loaded = import("t.ini", ["a", "B", "C", "B"].map(line).concat(), None).unwrap();
    assert_eq!(loaded.value.rules.redirects, [("A".into(), "B".into())]);
    assert_eq!(loaded.warnings.len(), 1);
}

#[test]
fn a_prefix_parts_tables_that_have_the_same_rows() {
    let files = [("a.csv", "---,1\nStrength,5"), ("b.csv", "---,1\nStrength,9")];
    let load = |list| loader(&files).rules_from(Path::new("rules.toml"), &format!("import.curves = [{list}]"));
    assert_refused(load("'a.csv', 'b.csv'"), "prefix = ...");
    assert_eq!(
        load("'a.csv', { file = 'b.csv', prefix = 'Ogre' }").unwrap().value,
        "[curves]\nStrength.keys = [[1, 5]]\nOgre.Strength.keys = [[1, 9]]".parse().unwrap()
    );
}

#[test]
fn tag_tables_are_read_by_their_tag_column() {
    for (name, text) in [
        ("t.csv", "Name,Tag,DevComment\nFirst,A.B,\"one, two\"\nSecond,C,\nThird,a.b,"),
        ("t.csv", "Tag,DevComment\n// Group, of \"two\"\n\nA.B,one, two\nC,\"two\nlines\""),
        ("t.csv", "Tag\nA.B\nC"),
        ("t.json", r#"[{"Name": "First", "Tag": "A.B", "DevComment": ",]"}, {"Tag": "C"}]"#),
    ] {
        assert_eq!(printed(name, text), "tags = [\"A.B\", \"C\"]\n", "{text}");
    }
}

#[test]
fn metadata_tables_give_bases_and_warn_of_bounds() {
    for (name, text) in [
        ("t.csv", "---,BaseValue,MinValue,MaxValue\nS.X,\"2.5\",0,10"),
        ("t.json", r#"[{"Name": "S.X", "BaseValue": 2.5, "MinValue": 0, "MaxValue": 10, "bCanStack": false}]"#),
    ] {
        let loaded = import(name, text, None).unwrap();
        assert_eq!(
            (loaded.value.kind, loaded.value.rules.to_string()),
            (ImportKind::Defaults, "[attributes.S]\nX = 2.5\n".into())
        );
        assert!(loaded.warnings[0].message.contains("do not clamp"));
    }
}

#[test]
fn a_row_finds_its_set_by_name_and_then_by_part() {
    let sets = "[attributes.Stat]\nX = 0\n[attributes.StatExtra]\nX = 0\n[attributes.Ammo]\nY = 0";
    let bases = |rows: &str| {
        let loaded = with_table("defaults", &format!("---,BaseValue\n{rows}"), sets).unwrap();
        (
            loaded.value.attribute_sets.iter().map(|set| set.attributes[0].base).collect::<Vec<_>>(),
            loaded.warnings.len(),
        )
    };
    assert_eq!(bases("Stat.X,1\nExtra.X,2\nMyAMMOSet.y,3"), (vec![1.0, 2.0, 3.0], 0));
    assert_eq!(bases("Stat.Z,1\nMagic.X,2\nX,3"), (vec![0.0; 3], 3));
    assert_refused(with_table("defaults", "---,BaseValue\nSta.X,1", sets), "could mean the set `Stat` or `StatExtra`");
    assert_refused(with_table("defaults", "---,BaseValue\nAmmo.Y,1\nAmmoSet.Y,2", sets), "already gives");
}

#[test]
fn imported_levels_join_written_ones() {
    let rules = "[attributes.S]\nX = 0\nY = 0\n[levels.Default]\nX = [1]";
    let loaded = with_table("levels", "---,1,2\ndefault.S.Y,5,6", rules).unwrap();
    assert!(loaded.value.to_string().ends_with("[levels.Default]\nignore_case = true\nX = [1]\n\"S.Y\" = [5, 6]\n"));
    assert_refused(with_table("levels", "---,1\nDefault.S.X,5", rules), "`S.X` is given twice");
}

#[test]
fn what_would_be_misread_is_refused() {
    use ImportKind::{Curves, Defaults, Levels, Tags};
    for (name, text, kind, cause) in [
        ("t.csv", "Default.S.X,1,2,3\nDefault.S.Y,4,5,6", Levels, "no header row"),
        ("t.csv", "---,1,5\nDefault.S.X,1,2", Levels, "key 5 where level 2"),
        ("t.csv", "---,1,2,3\nDefault.S.X,1,,3", Levels, "key 3 where level 2"),
        ("t.csv", "---,1\nDamage,1", Levels, "not named `Group.Set.Attribute`"),
        ("t.csv", "---,1\nDamage,1", Tags, "holds a curve table"),
        ("t.csv", "A,A.B,\nC,C.D,", Tags, "no header row"),
        ("t.csv", "Tag,Tag\nA,B", Tags, "two columns"),
        ("t.csv", "Tag\nA..B", Tags, "empty part"),
        ("t.csv", "Tag,DevComment\nA,\"open\nB,\"shut\"\n", Tags, "quote is not closed"),
        ("t.csv", "---,BaseValue\nS.X,", Defaults, "no `BaseValue`"),
        ("t.csv", "---,1,1\nA,1,2", Curves, "key 1 is given twice"),
        ("t.csv", "---,1\nA,1\nA,2", Curves, "given twice"),
        ("t.csv", "---,1\nA,1e39", Curves, "too large"),
        ("t.csv", "---,1\nA,\"12", Curves, "quote is not closed"),
        ("t.json", r#"[{"Name": "A", "1": 1, "1.0": 2}]"#, Curves, "key 1 is given twice"),
        ("t.json", r#"[{"Name": "A", "1": 1, "1": 2}]"#, Curves, "key 1 is given twice"),
        ("t.json", r#"[{"Name": "A", "1": 1}"#, Curves, "ends too soon"),
        ("t.json", "// Damage\n[]", Curves, "no comments"),
        ("t.json", r#"[{"1": 1}]"#, Curves, "no name"),
        ("t.json", r#"{"A": {"1": 1}}"#, Curves, "list of rows"),
        ("t.ini", "[Core.Log]\nLevel=3", Tags, "no section or entry"),
        ("t.ini", "+GameplayTagList=(Tag=\"A.", Tags, "expected `Tag="),
        ("t.csv", " \n", Curves, "empty"),
    ] {
        assert_refused(import(name, text, Some(kind)), cause);
    }
}

#[test]
fn a_stray_line_is_no_tag_and_filler_is_no_clamp() {
    let tags = import("t.csv", "```csv\nTag,DevComment\nState.Dead,\n```\n---", None).unwrap();
    assert_eq!((tags.value.rules.tags, tags.warnings.len()), (vec!["State.Dead".into()], 2));
    assert!(import("t.csv", "---,BaseValue,MinValue,MaxValue\nS.X,50,0,1", None).unwrap().warnings.is_empty());
}
