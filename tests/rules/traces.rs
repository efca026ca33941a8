//! Tests trace entries (TRACE-1) and states (TRACE-3) on both engines, because `expect` lines cannot see them.

use gas_harness::run::{Options, Player, PreparedRules};
use gas_schema::{ActorNumber, Micros, Presence, Refusal, Scenario, WaitState};

const RULES: &str = "
[attributes.Stats]
Health = { base = 10, min = 0 }
[effects.Burn]
duration = 2
period = 1
execute_on_apply = false
grants = ['Burning']
cues = ['Cue.Burn']
modifiers = [{ attribute = 'Health', add = -20 }]
on_apply = ['Never']
[effects.Never]
require = 'Absent'
[abilities.Grip]
script = 'hold(Burn, target); let place = wait_any(time(3), press)'
---
spawn a
spawn b
grant a Grip level=2
";

fn after(steps: &str) -> Player {
    let scenario: Scenario = format!("{RULES}{steps}").parse().unwrap_or_else(|error| panic!("{error}"));
    let mut player =
        PreparedRules::new(&scenario.rules, &scenario.vocabulary(), &Options::default()).unwrap().player(0);
    for line in &scenario.lines {
        player.step(&line.step);
    }
    assert_eq!(player.findings(), []);
    player
}

/// The kinds of the last line's entries, each after a dot for each level of its depth.
fn outline(steps: &str) -> String {
    let player = after(steps);
    let kinds = player.outcomes().iter().flat_map(|outcome| &outcome.trace).map(|entry| {
        let kind: String = format!("{:?}", entry.happening).chars().take_while(char::is_ascii_alphabetic).collect();
        ".".repeat(entry.depth.into()) + &kind
    });
    kinds.collect::<Vec<_>>().join(" ")
}

#[test]
fn trace_1_entries_have_their_order_and_depth() {
    assert_eq!(outline("spawn c"), "Spawned Attached Notified");
    assert_eq!(outline("activate a Grip target=b"), "Activated .Apply ..Added ..Tag ..Cue Apply .Refused");
    assert_eq!(outline("activate a Grip target=b\ncancel a Grip"), "Ended Removed Tag Cue");
    assert_eq!(
        outline("apply Burn to a\nwait 1"),
        "Timer .PreExecute ..PreBaseChange ..Clamped ..PreChange ..PostChange ..PostBaseChange .PostExecute .Cue"
    );
}

#[test]
fn trace_1_the_hosts_own_command_has_no_entry() {
    assert_eq!(outline("apply Burn to a"), "Added Tag Cue Apply .Refused");
    assert_eq!(outline("apply Never to a"), "");
    assert_eq!(after("apply Never to a").outcomes()[0].refusal, Some(Refusal::Requirements));
}

#[test]
fn trace_3_the_state_tells_effects_and_abilities() {
    let player = after("activate a Grip target=b\nwait 1.5");
    let [a, b] = &player.state().actors[..] else { panic!("{:?}", player.state()) };
    assert_eq!(player.state().now, Micros(1_500_000));
    assert_eq!(a.running[0].waits, [WaitState::Time(Micros(3_000_000)), WaitState::Press]);
    assert_eq!(a.running[0].holds, [(ActorNumber(1), "Burn".into())]);
    let (burn, health) = (&b.effects[0], &b.attributes[0]);
    assert_eq!((burn.spec.source, burn.spec.level, burn.count, burn.on), (ActorNumber(0), 2.0, 1, true));
    assert_eq!((burn.expiry, burn.next_tick), (Some(Micros(2_000_000)), Some(Micros(2_000_000))));
    assert_eq!((health.base, health.min, health.max, health.modifiers), (0.0, Some(0.0), None, 0));
    assert_eq!((b.tags[0].loose, b.tags[0].count), (0, 1));
    assert_eq!(b.cues, [("Cue.Burn".into(), 1)]);
}

#[test]
fn trace_3_a_despawned_actor_is_listed_until_it_is_forgotten() {
    let presences = |steps| after(steps).state().actors.iter().map(|actor| actor.presence).collect::<Vec<_>>();
    assert_eq!(presences("apply Burn to b from a\ndespawn a"), [Presence::Despawned, Presence::Simulated]);
    assert_eq!(presences("apply Burn to b from a\ndespawn a\nwait 2"), [Presence::Simulated]);
}
