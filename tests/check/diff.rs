//! Tests what `gas diff` counts as a difference, and the command's output.

use crate::folder::folder;
use gas_harness::check::SearchPlan;
use gas_harness::diff::{Diff, Report};

const RULES: &str = r#"
[attributes.Vitals]
Health = { base = 100, min = 0 }
Armor = 2

[executions]
Strike = "output(Health, add, -20 / Armor)"

[effects.Hit]
executions = ["Strike"]
chance = 0.5

[effects.Haste]
duration = 3
grants = ["State.Fast", "State.Lit"]
cues = ["Cue.Wind", "Cue.Glow"]

[abilities.Rest]
script = "wait(0.5); wait(0.5); notify(Rested)"
"#;

fn edited(edits: &[(&str, &str)]) -> String {
    edits.iter().fold(RULES.to_owned(), |text, (from, to)| {
        assert!(text.contains(from), "{from}");
        text.replace(from, to)
    })
}

fn diff(old: &str, new: &str) -> Report {
    let plan = SearchPlan { cases: Some(100), ..SearchPlan::default() };
    Diff::new(&old.parse().unwrap(), &new.parse().unwrap(), plan).run().unwrap()
}

fn changes(report: &Report) -> Vec<String> {
    report.differences.iter().map(|difference| difference.changes.join(" + ")).collect()
}

#[test]
fn a_file_is_the_same_as_itself() {
    let rules = std::path::absolute("examples/souls/rules.toml").unwrap();
    folder(&[]).gas(&["diff", rules.to_str().unwrap(), rules.to_str().unwrap()], 0);
}

#[test]
fn rewording_is_no_difference() {
    let hit = "[effects.Hit]\nexecutions = [\"Strike\"]\nchance = 0.5\n";
    for new in [
        edited(&[("base = 100, min = 0", "min = 0.0,   base = 1e2"), ("Armor = 2", "Armor = { base = 2 } # leather")]),
        edited(&[(hit, "")]) + hit,
        edited(&[("Armor = 2\n", ""), ("Health = {", "Armor = 2\nHealth = {")]),
        edited(&[
            (r#""State.Fast", "State.Lit""#, r#""state.lit", "State.Fast""#),
            ("Wind\", \"Cue.Glow", "Glow\", \"Cue.Wind"),
        ]),
        edited(&[("Strike", "Blow"), ("-20 / Armor", "Loss()")]) + "[formulas]\nLoss = '-20 / Armor'",
        edited(&[("wait(0.5); wait(0.5)", "wait(1)")]),
        edited(&[("-20 /", "-10 * 2 /")]),
    ] {
        let report = diff(RULES, &new);
        assert!(report.holds(), "{new}\n{report}");
    }
}

#[test]
fn what_only_a_client_can_tell_is_a_difference() {
    let report = diff(RULES, &edited(&[("[abilities.Rest]", "[abilities.Rest]\nnet = 'server'")]));
    assert_eq!(changes(&report), ["abilities.Rest.net"]);
}

#[test]
fn changes_that_cancel_are_no_difference() {
    let rules = |a, b| format!("[formulas]\nA = '{a}'\n[effects.Haste]\nduration = 'A() * {b}'");
    let report = diff(&rules(2, 3), &rules(3, 2));
    assert!(report.holds(), "{report}");
    assert_eq!(report.unshown, ["formulas.A", "effects.Haste.duration"]);
}

#[test]
fn a_difference_at_spawning_does_not_hide_the_others() {
    let report =
        diff(RULES, &edited(&[("base = 100", "base = 90"), ("duration = 3", "duration = 4"), ("0.5\n", "0.9\n")]));
    assert_eq!(changes(&report), ["attributes.Vitals.Health.base", "effects.Hit.chance", "effects.Haste.duration"]);
    let shown = "effects.Haste.duration

    spawn a
    apply Haste to a

                         old  new
    remaining(a, Haste)  3    4
";
    assert_eq!(report.differences[2].to_string(), shown);
}

#[test]
fn changes_that_only_act_together_are_found() {
    let rules = |a, b| format!("[formulas]\nA = '{a}'\n[effects.Haste]\nduration = '1 + A() * {b}'");
    assert_eq!(changes(&diff(&rules(0, 0), &rules(1, 1))), [""]);
}

#[test]
fn a_rule_that_only_one_side_has_is_shown_on_that_side() {
    let directory = folder(&[("old.toml", RULES)]);
    directory.write("new.toml", &edited(&[("effects.Haste", "effects.Speed")]));
    let report = directory.json(&["diff", "old.toml", "new.toml", "--cases", "100"], 1);
    for (place, key, side) in [(0, "effects.Haste (removed)", "old.toml"), (1, "effects.Speed (added)", "new.toml")] {
        let difference = &report["differences"][place];
        assert_eq!(difference["changes"][0], key, "{report:#}");
        let file = difference["file"].as_str().unwrap();
        assert!(directory.read(file).contains(side));
        assert_ne!(crate::folder::gas(directory.path(), &["run", file]).0, 2);
    }
}

#[test]
fn the_result_does_not_depend_on_the_threads() {
    let (old, new) = (RULES.parse().unwrap(), edited(&[("-20", "-21")]).parse().unwrap());
    let on = |jobs| Diff::new(&old, &new, SearchPlan { jobs, ..SearchPlan::default() }).run().unwrap();
    assert_eq!(on(1), on(4));
}

#[test]
fn measures_are_tabulated_over_seeds() {
    let directory = folder(&[("old.toml", RULES)]);
    directory.write("new.toml", &edited(&[("-20", "-40")]));
    let steps = "spawn a\nmeasure Armor a.Armor\napply Hit to a\nexpect a.Health == 1\nmeasure Lost 100 - a.Health\n";
    directory.write("plays/hit.gas", &format!("include = ['../old.toml']\n---\n{steps}"));
    let arguments = ["diff", "old.toml", "new.toml", "--scenarios", "plays", "--seeds", "200"];
    let table = directory.gas(&arguments, 1).0;
    assert!(table.contains("(0 to 10)") && table.contains("(0 to 20)") && table.contains("+100.0%"), "{table}");
    let measures = &directory.json(&arguments, 1)["measures"];
    assert_eq!(measures[0]["old"], measures[0]["new"]);
    assert!((4.0..6.0).contains(&measures[1]["old"]["mean"].as_f64().unwrap()), "{measures:#}");

    directory.write("new.toml", &edited(&[("effects.Hit", "effects.Blow")]));
    assert!(directory.gas(&arguments, 2).1.contains("hit.gas:5"));
}

#[test]
fn a_change_that_needs_three_effects_among_many_is_found() {
    let bystanders: String = (0..150).map(|n| format!("[effects.E{n}]\nduration = 2\ngrants = ['S.T{n}']\n")).collect();
    let rules =
        |bonus| format!("{bystanders}[effects.Combo]\nduration = 'select(has(target, S.T7 & S.T70), {bonus}, 1)'");
    assert_eq!(changes(&diff(&rules(2), &rules(3))), ["effects.Combo.duration"]);
}

#[test]
fn a_scenario_with_no_added_modifier_is_preferred() {
    let rules = |stacking| {
        format!(
            "attributes.Vitals.Health = {{ base = 100, min = 0, max = 100 }}
            attributes.Vitals.Damage = {{ meta = true, post_execute = 'if has(target, State.Wet) {{ Health -= Damage }}' }}
            [effects.Poison]
            duration = 4
            period = 1
            execute_on_apply = false
            stacking = {stacking}
            modifiers = [{{ attribute = 'Damage', add = 5 }}]"
        )
        .parse()
        .unwrap()
    };
    let (old, new) = (rules("{ limit = 3 }"), rules("{ limit = 3, period = 'keep' }"));
    for seed in 0..10 {
        let plan = SearchPlan { seed, cases: Some(100), ..SearchPlan::default() };
        let shown = &Diff::new(&old, &new, plan).run().unwrap().differences[0].scenario;
        let steps = shown.lines.iter().map(ToString::to_string).filter(|line| line.starts_with("apply"));
        assert_eq!(steps.filter(|step| step.contains('(')).collect::<Vec<_>>(), [""; 0], "seed {seed}");
    }
}
