//! Tests that each law of prediction fails when a client or its server is tampered with.

use super::client::Client;
use crate::run::{Options, Player, PreparedRules};
use gas_schema::{ActorNumber, FindingKind, Micros, Request, RequestKind, Scenario, Step};

const SCENARIO: &str = r#"
[attributes.Stats]
Mana = 100
[effects.Drain]
cues = ["Cue.Drain"]
modifiers = [{ attribute = "Mana", add = -10 }]
[effects.Glow]
duration = 9
cues = ["Cue.Glow"]
[abilities.Cast]
script = "apply(Drain, source)"
[abilities.Shine]
script = "apply(Glow, source)"
---
spawn a
spawn b
grant a Cast
grant a Shine
client c owns a latency=0.05
"#;

/// Plays `line`, tampers with the player through `spoil`, and returns the law that fails by the end of a `sync`.
fn law_broken_by(line: &str, spoil: impl FnOnce(&mut Player)) -> String {
    let scenario: Scenario = format!("{SCENARIO}{line}\n").parse().unwrap();
    let prepared = PreparedRules::new(&scenario.rules, &scenario.vocabulary(), &Options::default()).unwrap();
    let [mut player, mut unspoilt] = [(); 2].map(|()| {
        let mut player = prepared.player(0);
        scenario.lines.iter().for_each(|line| assert_eq!(player.step(&line.step).refusal, None));
        player
    });
    unspoilt.step(&Step::Sync);
    assert!(unspoilt.finish().unwrap().passes());
    spoil(&mut player);
    player.step(&Step::Sync);
    let finding = player.finish().unwrap().findings.remove(0);
    assert_eq!(finding.kind, FindingKind::Desync, "{finding}");
    finding.rule
}

fn client(player: &mut Player) -> &mut Client {
    &mut player.network.connections[0].client
}

#[test]
fn an_update_that_is_not_the_servers_breaks_history() {
    let spoil = |player: &mut Player| {
        let Step::Command(stray) = "set b.Mana 1".parse().unwrap() else { panic!() };
        player.host.engines.engines().find(|it| it.name() == "oracle").unwrap().run(&stray);
        player.network.connections[0].steps += 1;
        assert!(player.network.after_line(&mut player.host).is_ok());
    };
    assert_eq!(law_broken_by("wait 1", spoil), "History");
}

#[test]
fn a_clock_that_runs_ahead_breaks_view() {
    let spoil = |player: &mut Player| client(player).engine.advance_to(Micros(5_000_000));
    assert_eq!(law_broken_by("on c: activate a Shine", spoil), "View");
}

#[test]
fn a_change_with_no_known_cause_breaks_prophecy() {
    // Both engines run it, and the network is not told.
    let spoil = |player: &mut Player| {
        let Step::Command(stray) = "set a.Mana 1".parse().unwrap() else { panic!() };
        assert!(player.host.run(&stray, &mut |_, _| {}).is_ok());
    };
    assert_eq!(law_broken_by("on c: activate a Cast", spoil), "Prophecy");
}

#[test]
fn a_one_shot_that_the_server_never_fired_breaks_cues() {
    let spoil = |player: &mut Player| client(player).shots[0].actor = ActorNumber(0);
    assert_eq!(law_broken_by("apply Drain to b", spoil), "Cues");
}

#[test]
fn a_cue_that_listeners_missed_breaks_cues() {
    assert_eq!(law_broken_by("on c: activate a Shine", |player| client(player).cues = Default::default()), "Cues");
}

#[test]
fn a_request_that_comes_from_nowhere_breaks_delivery() {
    let never_made = |player: &mut Player| {
        let request = Request { actor: ActorNumber(0), kind: RequestKind::Cancel { ability: "Cast".into() } };
        let client = &mut player.network.connections[0].client;
        player.host.engines.server().unwrap().predict(&mut client.engine, &request).unwrap();
    };
    assert_eq!(law_broken_by("on c: activate a Cast", never_made), "Delivery");
}

#[test]
fn an_answer_told_twice_breaks_delivery() {
    assert!(super::requests::RequestLog::default().answer(0, &[]).is_ok());
    assert_eq!(super::requests::RequestLog::default().answer(0, &[(1, None)]).unwrap_err().rule, "Delivery");
}
