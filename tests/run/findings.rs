//! Tests each built-in finding on rules that are known to have it.

use super::played;
use gas_harness::run::{Options, Playthrough, load_rules, play};
use gas_schema::{FindingKind, Loader, Native};
use std::path::Path;

fn on_rules(name: &str, steps: &str) -> Playthrough {
    let rules = load_rules(Path::new(&format!("tests/cases/findings/{name}.toml"))).unwrap().value;
    played(&format!("{rules}\n---\n{steps}"))
}

fn kinds(played: &Playthrough) -> Vec<FindingKind> {
    played.findings.iter().map(|finding| finding.kind).collect()
}

#[test]
fn an_invariant_fails_the_run_at_the_line_that_breaks_it() {
    let played = on_rules("cast-while-dead", "spawn a Priest\nactivate a Pray\napply Smite to a\nwait 1\nwait 1");
    assert_eq!((kinds(&played), played.findings[0].line), (vec![FindingKind::Invariant], 4));
    assert!(!played.passes());
}

#[test]
fn before_reads_the_state_before_the_step_and_skips_actors_that_lacked_it() {
    let rules = "[attributes.Stats]\nScore = -5\n[invariants]\nnever_falls = 'Score >= before(Score)'\n---\nspawn a\n";
    assert!(played(&format!("{rules}set a.Score 3\ndetach a Stats\nattach a Stats")).passes());
    assert!(!played(&format!("{rules}set a.Score 3\nset a.Score 2")).passes());
}

/// Rules with a flaw, steps that stop just short of it, and the step that shows it.
const FLAWS: [(FindingKind, &str, &str, &str); 7] = [
    (
        FindingKind::HiddenOverflow,
        "[attributes.V]\nHealth = { base = 100, pre_change = 'min(value, 100)' }",
        "set a.Health 90",
        "set a.Health 110",
    ),
    (
        FindingKind::Unspendable,
        "[attributes.V]\nHealth = { base = 100, min = 0 }
        [effects.Buff]\nduration = 9\nmodifiers = [{ attribute = 'Health', add = 50 }]",
        "set a.Health -1\nset a.Health 5\napply Buff to a",
        "set a.Health -1",
    ),
    (
        FindingKind::Stuck,
        "[abilities.Hears]\nscript = 'wait_event(Event)'\n[abilities.Deaf]\nscript = 'wait_event(Event.Hit.Hard)'
        [check]\nevents = ['Event.Hit']",
        "grant a Hears\ngrant a Deaf\nactivate a Hears",
        "activate a Deaf",
    ),
    (
        FindingKind::MissingInput,
        "[effects.Heal]\ncondition = 'caller(Amount)'\n[effects.Pray]\non_apply = ['Heal']",
        "apply Heal to a\napply Pray to a Amount=1",
        "apply Pray to a",
    ),
    (
        FindingKind::NonFinite,
        "[attributes.V]\nArmor = 1\n[effects.Hit]\ncondition = '1 / Armor'",
        "apply Hit to a\nset a.Armor 0",
        "apply Hit to a",
    ),
    (FindingKind::Runaway, "[effects.Echo]\non_apply = ['Echo']", "wait 1", "apply Echo to a"),
    (
        FindingKind::Oscillation,
        "[effects.Flicker]\nduration = 9\ngrants = ['Lit']\nongoing = '!Lit'",
        "wait 1",
        "apply Flicker to a",
    ),
];

#[test]
fn a_flaw_is_found_where_it_shows_and_fails_only_an_expect_no() {
    for (kind, rules, harmless, harmful) in FLAWS {
        let start = format!("{rules}\n---\nspawn a\n{harmless}\n");
        assert_eq!(kinds(&played(&start)), [], "{kind}");
        let found = played(&format!("{start}{harmful}"));
        assert_eq!((kinds(&found), found.passes()), (vec![kind], true));
        assert!(!played(&format!("{start}{harmful}\nwait 1\nexpect no {kind}")).passes(), "{kind}");
    }
}

#[test]
fn a_finding_that_the_rules_allow_is_not_raised() {
    let text = "[effects.Echo]\non_apply = ['Echo']\n[check]\nallow = ['runaway']\n---\nspawn a\napply Echo to a";
    assert_eq!(kinds(&played(text)), []);
}

#[test]
fn a_panic_is_a_finding_that_ends_the_case() {
    let native = Native::builder("Broken").formula(|_| panic!("out of ammunition")).unwrap();
    let text = "[effects.Hit]\ncondition = 'native(Broken)'\n---\nspawn a\napply Hit to a\nexpect 0";
    let scenario = Loader::without_files().natives(vec![native]).scenario_from(Path::new("a.gas"), text).unwrap();
    let played = play(&scenario.value, &Options::default()).unwrap();
    assert_eq!((kinds(&played), played.unmet.len()), (vec![FindingKind::Panic], 0));
    assert_eq!(played.findings[0].detail, "out of ammunition");
}
