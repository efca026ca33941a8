//! Tests the warnings and advice for typos and for habits from Unreal.

use super::{assert_refused, import, rules, scenario};
use gas_harness::run::{find_scenarios, load_scenario};

const GAME: &str = r#"
[attributes.Vitals]
Damage = { meta = true, post_execute = "event(Event.Damaged, target)" }
[effects.Hit]
modifiers = [{ attribute = "Damage", add = "caller(Amount)" }]
[abilities.Dash]
grants = ["State.Dashing"]
[ability_sets.Kit]
abilities = [{ name = "Dash", input = "Input.Dash" }]
"#;

fn warnings(text: &str) -> Vec<String> {
    scenario(text).unwrap().warnings.iter().map(ToString::to_string).collect()
}

fn with_script(script: &str, steps: &str) -> Vec<String> {
    warnings(&format!("{GAME}[abilities.Drain]\nscript = '{script}'\n---\nspawn hero\n{steps}"))
}

#[track_caller]
fn assert_slip(told: &[String], wrong: &str, right: &str) {
    let [only] = told else { panic!("{wrong}: {told:?}") };
    assert!(only.contains(&format!("`{wrong}`")) && only.contains(&format!("did you mean `{right}`?")), "{only}");
}

#[test]
fn a_lone_tag_that_is_nearly_another_is_warned_of() {
    assert_slip(&with_script("wait_any(time(1), event(Event.Damagd))", ""), "Event.Damagd", "Event.Damaged");
    assert_slip(&with_script("", "expect not has(hero, State.Dashng)"), "State.Dashng", "State.Dashing");
    assert_slip(&with_script("", "press hero Input.Dsah"), "Input.Dsah", "Input.Dash");
    assert_slip(&with_script("", "tag hero +state.dahsign"), "state.dahsign", "State.Dashing");
    let tested_first = "[effects.A]\nrequire = 'Stuned'\n[effects.B]\nduration = 1\ngrants = ['Stunned.Hard']\n---";
    assert_slip(&warnings(tested_first), "Stuned", "Stunned");
    assert_slip(&warnings(&tested_first.replace(".Hard", "")), "Stuned", "Stunned");
}

#[test]
fn tags_that_look_meant_are_left_alone() {
    for tags in [
        "'Combo.Hit1', 'Combo.Hit2', 'Combo.Hit'",
        "'Team.A', 'Team.B', 'Slot.HandL', 'Slot.HandR'",
        "'Ability.Dash', 'Ability.Bash', 'State.Armed', 'State.Unarmed'",
        "'State.Slow', 'State.Slowed', 'Stats.Slow'",
        "'Damage.Fire', 'damage.fire'",
    ] {
        assert_eq!(warnings(&format!("[effects.A]\ntags = [{tags}]\n---")), [""; 0]);
    }
    assert_eq!(with_script("", "tag hero +State.Dashng\nexpect has(hero, State.Dashng)"), [""; 0]);
    assert_eq!(warnings("tags = ['State.Stun', 'State.Stunt']\n---"), [""; 0]);
}

#[test]
fn a_slip_is_found_among_many_tags() {
    let tags: String = (0..20_000).map(|number| format!("'Item.Sword{number}', ")).collect();
    let text = format!("[effects.A]\ntags = [{tags} 'Item.Shield']\nrequire = 'Item.Sheild'\n---");
    assert_slip(&warnings(&text), "Item.Sheild", "Item.Shield");
}

#[test]
fn a_caller_value_that_is_nearly_one_that_is_read_is_warned_of() {
    assert_slip(&with_script("apply(Hit, target, Amont = 8)", ""), "Amont", "Amount");
    assert_slip(&with_script("launch(Hit, amount = 8)", ""), "amount", "Amount");
    assert_eq!(with_script("apply(Hit, target, Amount = 8, Spread = 1)", ""), [""; 0]);
    assert_eq!(with_script("apply(Hit, target, Amont = 8); wait(caller(Amont))", ""), [""; 0]);
}

#[test]
fn unreals_durations_for_instant_and_infinite_are_warned_of() {
    let told = |duration: &str| warnings(&format!("[effects.A]\nduration = {duration}\n---"));
    for duration in ["0", "-1", "'-1.0'"] {
        assert!(told(duration)[0].contains("leave `duration` out") && told(duration)[0].contains("\"infinite\""));
    }
    assert_eq!([told("0.1"), told("'level - 1'")].concat(), [""; 0]);
}

#[test]
fn no_example_is_warned_of() {
    for path in find_scenarios(&["examples".into()]).unwrap() {
        assert_eq!(load_scenario(&path).unwrap().warnings(), "");
    }
}

#[test]
fn a_habit_from_elsewhere_is_told_what_to_write() {
    for (text, advice) in [
        ("[abilities.A]\ncooldown = 4", "an effect with a `duration`"),
        ("[abilities.A]\ncost = 20", "an effect with a modifier"),
        ("[abilities.A]\nactivation_blocked_tags = ['X']", "`require = \"!Forbidden"),
        ("[abilities.A]\nCancelAbilitiesWithTag = ['X']", "`cancels = "),
        ("[effects.A]\ngranted_tags = ['X']", "`grants = "),
        ("[actors.A]\ngranted_tags = ['X']", "did you mean `tags`"),
        (r#"include = ["Data\Curves.toml"]"#, "write `/`"),
        (r#"include = ["C:\Users\me.toml"]"#, "write `/`"),
        (r#"include = ["Data\tags.toml"]"#, "write `/`"),
    ] {
        assert_refused(rules(text), advice);
    }
    for (step, advice) in [
        ("client c owns a latency=100ms", "write 0.1)"),
        ("wait 2s", "write 2)"),
        ("press a Input.Attack target=a", "`activate ACTOR ABILITY target="),
        ("client c owns a\non c: release a Input.Attack as r target=a", "an `event` that carries"),
    ] {
        assert_refused(scenario(&format!("---\nspawn a\n{step}")), advice);
    }
}

#[test]
fn a_rule_file_is_no_file_to_import() {
    assert_refused(import("rules.toml", GAME, None), "not one of Unreal's files");
    assert!(import("table.toml", "---,1,2\nPoison,3,4\n", None).is_ok());
}
