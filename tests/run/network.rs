//! Tests scenarios with clients on a simulated, seeded network (NET-11).

use super::{assert_passes, played};
use gas_harness::run::{Cause, Options, find_scenarios, load_scenario, play};

const RULES: &str = r#"
[attributes.Stats]
Gold = 100
[effects.Price]
modifiers = [{ attribute = "Gold", add = -10 }]
[effects.Luck]
chance = 0.999
modifiers = [{ attribute = "Gold", add = 1 }]
[effects.Prize]
net = "server"
modifiers = [{ attribute = "Gold", add = 1 }]
[abilities.Buy]
cost = "Price"
require = "!Banned"
script = "commit"
[abilities.Gamble]
script = "apply(Luck, source)"
[abilities.Claim]
script = "apply(Prize, source)"
[abilities.Copy]
script = "apply(Price, target); if target.Gold < 100 { apply(Price, source) }"
[abilities.Idle]
require = "!Banned"
[ability_sets.All]
abilities = ["Buy", "Gamble", "Claim", "Copy", "Idle"]
---
spawn a
spawn b
give a All
"#;

#[test]
fn the_prediction_cases_pass_under_any_seed() {
    let mut lossy = 0;
    for path in find_scenarios(&["tests/cases/prediction".into()]).unwrap() {
        let mut scenario = load_scenario(&path).unwrap().value;
        let is_lossy = ["loss=", "jitter=", "repeat="].iter().any(|option| scenario.to_string().contains(option));
        lossy += usize::from(is_lossy);
        for seed in 0..if is_lossy { 300 } else { 10 } {
            scenario.seed = seed;
            let played = play(&scenario, &Options::default()).unwrap();
            assert!(played.passes(), "{}, seed {seed}: {:?} {:?}", path.display(), played.unmet, played.findings);
        }
    }
    assert!(lossy > 0);
}

#[test]
fn a_link_with_no_latency_answers_within_the_line() {
    assert_passes(&format!(
        "{RULES}client c owns a latency=0
        on c: activate a Buy
        expect a.Gold == 90 and now() == 0
        on c: expect a.Gold == 90 and pending() == 0"
    ));
}

#[test]
fn clients_join_late_and_leave() {
    assert_passes(&format!(
        "{RULES}client c owns a latency=0.05
        on c: activate a Buy
        sync
        client d owns b latency=0.2
        on d: expect a.Gold == 90
        on c: activate a Buy
        leave c
        on d: cancel a Buy
        sync
        expect refused not-allowed
        expect a.Gold == 90"
    ));
}

#[test]
fn a_request_that_the_view_refuses_is_not_sent() {
    let played = played(&format!(
        "{RULES}tag a +Banned
        client c owns a latency=0.05
        on c: activate a Buy
        on c: expect refused requirements
        on c: expect pending() == 0"
    ));
    assert_eq!((played.passes(), played.net.requests), (true, 0));
}

#[test]
fn sync_fails_after_a_minute() {
    let played = played(&format!("{RULES}client c owns a latency=31\non c: activate a Buy\nsync\nexpect now() == 60"));
    assert_eq!(played.unmet.len(), 1);
    assert_eq!(played.unmet[0].actual, ["after 60 s, c still has 1 pending"]);
}

#[test]
fn each_correction_is_put_down_to_its_cause() {
    let causes = [
        (Cause::Draw, "Gamble", "latency=0.05", "on c: activate a Gamble"),
        (Cause::ServerOnly, "Claim", "latency=0.05", "on c: activate a Claim"),
        (Cause::FrozenActor, "Copy", "latency=0.05", "on c: activate a Copy target=b"),
        (Cause::Host, "Buy", "latency=0.05", "set a.Gold 50\non c: activate a Buy"),
        (
            Cause::OtherClient,
            "Buy",
            "latency=0.05",
            "client d owns a latency=0\non d: activate a Buy\non c: activate a Buy",
        ),
        (Cause::NotAllowed, "Buy", "latency=0.05 lead=2", "on c: activate a Buy"),
    ];
    for (cause, ability, link, steps) in causes {
        let played = played(&format!("{RULES}client c owns a {link}\n{steps}\nsync"));
        assert!(played.passes(), "{cause}: {:?}", played.findings);
        assert_eq!(played.net.corrections.get(&(Some(ability.into()), cause)), Some(&1), "{:?}", played.net);
    }
}

#[test]
fn counts_tell_what_the_laws_were_tried_on() {
    let steps = "on c: activate a Buy\nsync\ntag a +Banned\non c: activate a Idle\non c: activate a Buy\nsync";
    let net = played(&format!("{RULES}client c owns a latency=0.05\n{steps}")).net;
    // The update with the tag undoes the purchase ahead of its rejection. `Idle` left nothing to undo.
    assert_eq!((net.requests, net.prophecies, net.rejections, net.undoing_rejections), (3, 2, 2, 1));
    let net = played(&format!("{RULES}client c owns a latency=0.05 lead=2\non c: activate a Buy\nsync")).net;
    assert_eq!((net.requests, net.prophecies, net.rejections, net.undoing_rejections), (1, 0, 1, 1));
}
