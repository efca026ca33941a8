//! Tests that a recorded world prints a scenario that replays to the same state.

use super::*;
use gas_core::{Listen, RecordingError};
use gas_harness::engines::{CoreEngine, Engine, compile_rules};
use gas_harness::explore::generate::{self, Focus};
use gas_schema::{Micros, Scenario, Step};

/// Plays the host's commands and waits, and nothing else.
pub(super) fn play(scenario: &Scenario, make: fn(&Rules, u64) -> World) -> World {
    let rules = compile_rules(&scenario.rules, &scenario.vocabulary()).unwrap();
    let mut engine = CoreEngine::new(make(&rules, scenario.seed), Listen::Nothing);
    for line in &scenario.lines {
        match &line.step {
            Step::Command(command) | Step::Repeated(command, _) => drop(engine.run(command)),
            Step::Wait(time) => engine.advance_to(Micros(engine.world().now().as_micros() as u64 + time.0)),
            _ => {}
        }
    }
    engine.world().clone()
}

#[test]
fn a_recording_replays_the_same_bits() {
    let mut lines = 0;
    for number in 0..300 {
        let mut scenario = generate::case(&generate::bytes(5, number), Focus::Abilities).scenario;
        // The end of a case despawns everyone, which would leave little to compare.
        scenario.lines.truncate(25);
        let world = play(&scenario, World::recorded);
        let text = world.recording().unwrap().to_string();
        let mut read: Scenario = text.parse().unwrap_or_else(|error| panic!("{error}"));
        read.rules.natives.clone_from(&scenario.rules.natives);
        assert!(!gas_schema::validate_steps(&read.rules, &read.lines).iter().any(|it| it.is_error()), "{text}");
        assert_eq!(play(&read, World::new).inspect(), world.inspect(), "{text}");
        lines += read.lines.len();
    }
    assert!(lines > 3000, "{lines}");
}

#[test]
fn a_recording_reads_as_a_scenario() {
    let rules = duel();
    let mut world = World::recorded(&rules, 3);
    let [ana, bo] = [(); 2].map(|()| world.spawn(rules.archetype("Mage").unwrap()));
    let haste = world.apply(rules.effect("Haste").unwrap().from(bo), ana).unwrap().unwrap();
    (0..30).for_each(|_| world.advance(Duration::from_millis(10)));
    world.remove(haste).unwrap();
    world.advance(seconds(1.0));
    let text = world.recording().unwrap().to_string();
    let steps =
        "seed 3\nspawn a0 Mage\nspawn a1 Mage\napply Haste to a0 from a1\nwait 0.3\nremove @1 from a0\nwait 1\n";
    assert_eq!(text.split_once("---\n").unwrap().1, steps);
}

#[test]
fn a_recording_that_would_not_replay_is_refused() {
    let rules = duel();
    assert_eq!(World::new(&rules, 0).recording().unwrap_err(), RecordingError::NotRecorded);
    let mut world = World::recorded(&rules, 0);
    let actor = world.spawn_default();
    (0..2).for_each(|_| _ = world.apply(rules.effect("Burn").unwrap(), actor));
    let mut reloaded = world.clone();
    reloaded.reload(&rules).unwrap();
    assert_eq!(reloaded.recording().unwrap_err(), RecordingError::Reloaded);
    world.step_toward(seconds(1.0));
    assert_eq!(world.recording().unwrap_err(), RecordingError::BetweenTimers);
    world.despawn(actor).unwrap();
    assert_eq!(world.recording().unwrap_err(), RecordingError::BetweenTimers);
}
