//! Tests that `gas diff` shows each one-field edit to an example game in at most 8 steps.

use gas_harness::diff::Diff;
use gas_harness::run::{Options, play};
use gas_schema::{RuleSet, Scenario};
use std::fs;

/// Each edit is the text to replace, what replaces it, and the key that `gas diff` must name.
#[track_caller]
fn each_is_shown_in_8_steps(game: &str, edits: &[(&str, &str, &str)]) {
    let text = fs::read_to_string(format!("examples/{game}/rules.toml")).unwrap();
    let old: RuleSet = text.parse().unwrap();
    for (from, to, key) in edits {
        assert!(text.contains(from), "{from}");
        let report = Diff::new(&old, &text.replacen(from, to, 1).parse().unwrap(), Default::default()).run().unwrap();
        let [difference] = &report.differences[..] else { panic!("{key}: {report}") };
        assert!(difference.changes == [*key] && difference.scenario.length() <= 8, "{key}: {report}");

        let passes = |scenario: &Scenario| play(scenario, &Options::default()).unwrap().unmet.is_empty();
        assert!(passes(&Scenario { rules: old.clone(), ..difference.scenario.clone() }), "{key}: {report}");
        let expects = difference.scenario.lines.len() > difference.scenario.length();
        assert_eq!(passes(&difference.scenario), !expects, "{key}: {report}");
    }
}

#[test]
fn edits_to_the_shooter() {
    each_is_shown_in_8_steps(
        "shooter",
        &[
            ("[40, 0.5]", "[40, 0.4]", "curves.RifleFalloff"),
            ("Zone.WeakSpot), 2,", "Zone.WeakSpot), 3,", "executions.Shot"),
            ("add = 25", "add = 30", "effects.Medkit.executions"),
            ("duration = 2", "duration = 3", "effects.SpawnProtection.duration"),
            ("period = 1", "period = 2", "effects.Storm.period"),
            (r#""Health > 0""#, r#""Health >= 0""#, "attributes.Vitals.Healing.pre_execute"),
            ("wait(0.1)", "wait(0.12)", "abilities.Fire.script"),
            (r#"group = "blocking""#, r#"group = "replaceable""#, "abilities.Finisher.group"),
            ("on_cancel = [\"Dead\"]\n", "", "abilities.Death.on_cancel"),
        ],
    );
}

#[test]
fn edits_to_the_action_rpg() {
    each_is_shown_in_8_steps(
        "arpg",
        &[
            ("base = 2,", "base = 3,", "attributes.Hero.Potions.base"),
            ("add = 15", "add = 16", "effects.HeavyHit.executions"),
            ("multiply = 2", "compound = 2", "effects.Rage.modifiers"),
            ("add = -20", "add = -25", "effects.FireballCost.modifiers"),
            ("snapshot(source.AttackPower)", "source.AttackPower", "executions.Strike"),
            ("wait(0.5); commit", "commit; wait(0.5)", "abilities.Drink.script"),
            (r#"["HeavyHit"]"#, r#"["LightHit"]"#, "abilities.Chop.containers"),
            ("[effects.Guard]", "[effects.Guard]\nstacking = { limit = 2 }", "effects.Guard.stacking"),
        ],
    );
}

#[test]
fn edits_to_the_souls_like() {
    each_is_shown_in_8_steps(
        "souls",
        &[
            ("duration = 0.2", "duration = 0.25", "effects.ParryWindow.duration"),
            ("tags = [\"Blow.Unparryable\"]\n", "", "effects.Crush.tags"),
            ("immunity = \"Debuff.Stagger\"\n", "", "effects.Unstoppable.immunity"),
            (r#"on_resume = "reset""#, r#"on_resume = "execute""#, "effects.Breathing.period"),
            ("wait(0.8)", "wait(0.9)", "abilities.Riposte.script"),
            ("[abilities.Roll]", "[abilities.Roll]\nnet = \"server\"", "abilities.Roll.net"),
            ("MaxHealth = 70", "MaxHealth = 75", "actors.Hollow.values"),
        ],
    );
}
