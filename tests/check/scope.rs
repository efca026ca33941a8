//! Tests what a `gas check` search may do, what it reaches, and what its result depends on.

use super::rules_at;
use gas_harness::check::{Check, Notice, Report, Shard, Shortfall};
use gas_harness::explore::generate::Focus;
use gas_harness::flaws::Invariant;
use gas_harness::run::PlayError;

fn check(rules: &str) -> Report {
    Check::new(&rules.parse().unwrap()).cases(150).run().unwrap()
}

fn without_elapsed(check: Check) -> Report {
    let mut report = check.run().unwrap();
    (report.elapsed, report.searching) = Default::default();
    report
}

#[test]
fn the_result_does_not_depend_on_the_threads() {
    let own = Check::new(&rules_at("tests/cases/findings/cast-while-dead.toml")).cases(300);
    for check in [own, Check::generated(Focus::Everything).cases(60)] {
        let alone = without_elapsed(check.clone().with(|it| it.plan.jobs = 1));
        assert_eq!(alone, without_elapsed(check.clone().with(|it| it.plan.jobs = 5)));
        assert_ne!(alone, without_elapsed(check.with(|it| it.plan.seed = 1)));
    }
}

#[test]
fn shards_of_generated_cases_add_up_to_the_whole_run() {
    let check = Check::generated(Focus::Effects).cases(50);
    let shards =
        [1, 2, 3].map(|index| without_elapsed(check.clone().with(|it| it.plan.shard = Shard::new(index, 3).unwrap())));
    assert_eq!(shards.each_ref().map(|shard| shard.cases), [17, 17, 16]);
    assert_eq!(shards.iter().map(|shard| shard.steps).sum::<u64>(), without_elapsed(check).steps);
}

#[test]
fn a_search_that_is_stopped_keeps_what_it_found() {
    let check = Check::new(&rules_at("examples/overheal/rules.toml")).cases(u64::MAX);
    let report = check
        .run_with(|notice| {
            if let Notice::Found(_) = notice {
                check.plan.interrupt.raise();
            }
        })
        .unwrap();
    assert_eq!(report.shortfall, Some(Shortfall::Interrupted));
    assert_eq!(report.findings[0].scenario.length(), 2);
}

#[test]
fn what_is_never_reached_is_listed() {
    let report = check(
        r#"
        [attributes.Vitals]
        Health = { base = 10, min = 0, post_change = "if new > 10 { apply(Gloat, target) } else { notify(Hurt) }" }
        [effects.Hit]
        modifiers = [{ attribute = "Health", add = -1 }]
        on_apply = ["Never"]
        [effects.Never]
        condition = "Health > 10"
        [effects.Gloat]
        [abilities.Wave]
        script = "repeat 2 { wait(1) }"
        [abilities.Boast]
        condition = "Health > 10"
        "#,
    );
    let listed = "Never reached (widen `[check]`, or search longer with --time):
  effect Never
  effect Gloat
  ability Boast
  branch attributes.Vitals.Health.post_change: if new > 10
Looked for";
    assert!(report.to_string().contains(listed), "{report}");
}

#[test]
fn each_line_of_check_widens_or_narrows_the_search() {
    let rules = r#"
        [attributes.Body]
        Size = 1
        [effects.Grow]
        duration = 1
        stacking = { limit = 1 }
        modifiers = [{ attribute = "Size", add = "level * caller(By)" }]
        [invariants]
        fits = "Size <= 101"
        [check]
    "#;
    for (scope, holds) in [
        ("", true),
        ("levels = [1, 2]", false),
        ("levels = [1, 2]\neffects = []", true),
        ("levels = [1, 2]\nallow = ['invariant']", true),
        ("levels = [1, 2]\ncallers = { By = [0, 50] }", true),
        ("callers = { By = [0, 101] }", false),
        ("set = ['Size']", false),
    ] {
        assert_eq!(check(&format!("{rules}{scope}")).holds(), holds, "{scope}");
    }
}

#[test]
fn corrections_are_put_down_to_an_ability_and_a_cause() {
    let rules = r#"
        [attributes.Purse]
        Gold = 0
        [effects.Winnings]
        modifiers = [{ attribute = "Gold", add = "100 * random()" }]
        [abilities.Gamble]
        script = "apply(Winnings, source)"
    "#;
    let report = check(rules);
    let corrected = &report.to_json(&Default::default(), &[])["clients"]["corrected"][0];
    assert_eq!(corrected["ability"], "Gamble", "{report}");
    assert!(corrected["causes"].as_object().unwrap().keys().next().unwrap().contains("draw"), "{report}");
}

#[test]
fn an_invariant_in_rust_is_checked_and_shrunk() {
    let rich = Invariant::new("mana_lasts", |actor| actor.current("Mana") > 10.0);
    let check = Check::new(&rules_at("examples/arpg/rules.toml")).with(|it| it.options.invariants.push(rich));
    let report = check.cases(200).run().unwrap();
    assert_eq!(
        (report.findings[0].finding.rule.as_str(), report.findings[0].scenario.length()),
        ("mana_lasts", 4),
        "{report}"
    );
}

#[test]
fn rules_that_are_refused_are_an_error() {
    let rules = "[effects.Hit]\non_apply = ['Missing']".parse().unwrap();
    assert!(matches!(Check::new(&rules).run(), Err(PlayError::Invalid(_))));
}

#[test]
fn a_case_is_as_long_as_it_is_allowed_to_be() {
    let rules = "[attributes.A]\nX = 0\n[check]\nset = ['X']";
    let check = Check::new(&rules.parse().unwrap()).cases(1);
    let steps = |most| check.clone().with(|it| it.plan.steps = most).run().unwrap().steps;
    assert!(steps(10) <= 10 && steps(20_000) > 2000, "{} and {}", steps(10), steps(20_000));
}
