//! Tests what `[check]` can say of the host, what invariants can read of time, and `gas run --seeds`.

use crate::folder::folder;
use gas_harness::{check::Check, run::Engines};

/// The rules that the findings of a short search without clients name.
fn findings(rules: &str) -> Vec<String> {
    let report =
        Check::new(&rules.parse().unwrap()).cases(200).with(|it| it.options.engines = Engines::Oracle).run().unwrap();
    report.findings.iter().map(|found| found.finding.rule.clone()).collect()
}

#[test]
fn self_target_keeps_an_actor_from_aiming_at_itself() {
    let rules = "attributes.V.Own = 0\neffects.Count.modifiers = [{ attribute = 'Own', add = 1 }]\n\
                 effects.Mark = { duration = 1, grants = ['Marked'] }\ninvariants.never_own = 'Own == 0'\n\
                 abilities.Aim.script = 'if not has(source, Marked) { apply(Mark, target); \
                 if has(source, Marked) { apply(Count, source) } }'\n";
    assert_eq!(findings(rules), ["never_own"]);
    assert_eq!(findings(&format!("{rules}check.self_target = false")), [""; 0]);
}

#[test]
fn when_holds_before_an_effect_an_ability_or_an_event_is_used() {
    let common = "attributes.V.Gold = 2\neffects.Pay.modifiers = [{ attribute = 'Gold', add = -1 }]\n\
                  invariants.solvent = 'Gold >= 0'\n";
    let toll = "abilities.Buy = { on_event = 'Event.Toll', script = 'apply(Pay, source)' }\n\
                ability_sets.Kit.abilities = ['Buy']\nactors.Trader = { attributes = ['V'], ability_sets = ['Kit'] }";
    for (rule, subject) in [("", "Pay"), ("abilities.Buy.script = 'apply(Pay, source)'", "Buy"), (toll, "'Event.Toll'")]
    {
        assert_eq!(findings(&format!("{common}{rule}")), ["solvent"], "{subject}");
        assert_eq!(
            findings(&format!("{common}{rule}\ncheck.when = {{ {subject} = 'Gold > 0' }}")),
            [""; 0],
            "{subject}"
        );
    }
}

#[test]
fn invariants_read_the_clock_running_abilities_and_how_long_a_tag_has_held() {
    let rules = "effects.Stun = { duration = 2, grants = ['Stunned'] }\nabilities.Chant.script = 'wait(1)'\n";
    for (invariant, holding, breaking) in [
        ("now() < 5", "wait 4", "wait 2"),
        ("not (running(target, Chant) and has(target, Stunned))", "grant a Chant\nactivate a Chant", "apply Stun to a"),
        (
            "held_for(target, Stunned) <= 2.5",
            "apply Stun to a\nwait 3\napply Stun to a\nwait 1",
            "apply Stun to a\nwait 3",
        ),
    ] {
        let start = format!("{rules}invariants.law = '{invariant}'\n---\nspawn a\n{holding}\n");
        let directory = folder(&[("holds.gas", &start), ("breaks.gas", &format!("{start}{breaking}\n"))]);
        directory.gas(&["run", "holds.gas"], 0);
        assert!(directory.gas(&["run", "breaks.gas"], 1).0.contains("invariant (law)"), "{invariant}");
    }
}

#[test]
fn seeds_give_percentiles_and_count_runs_that_reached_max_apart() {
    let fight = "attributes.V.Health = 1\n[effects.Hits]\nduration = 'infinite'\nperiod = 1\nexecute_on_apply = false\n\
                 modifiers = [{ attribute = 'Health', add = '-(random() < 0.3)' }]\n\
                 ---\nspawn a\napply Hits to a\nuntil a.Health <= 0 max=3.5\nmeasure Kill now()\n";
    let report = folder(&[("fight.gas", fight)]).json(&["run", "fight.gas", "--seeds", "200"], 0);
    let seeds = &report["scenarios"][0]["measures"][0]["seeds"];
    assert_eq!([&seeds["p5"], &seeds["median"], &seeds["p95"]], [1.0, 2.0, 3.0], "{seeds}");
    let [runs, timed_out] = ["runs", "timed_out"].map(|key| seeds[key].as_u64().unwrap());
    assert!(runs + timed_out == 200 && (40..100).contains(&timed_out), "{seeds}");
}
