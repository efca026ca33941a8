//! Each law holds on a sound world, and fails on one with the fault that it is there to catch.

use super::{Case, distance, leaks, refusal, reversal, state, time};
use crate::{
    backend::{Backend, Oracle},
    play::{Engines, Options, Player, Stage, finding::Fault},
};
use gas_schema::{ActorNumber, ActorState, Command, Micros, Name, Outcome, Refusal, Scenario, State, Step};

const SCENARIO: &str = r#"
[attributes.Vitals]
Health = { base = 100, min = 0, max = 200 }
[attributes.Ammo]
Shells = 6
[effects.Vigor]
duration = 5
grants = ["State.Strong"]
stacking = { limit = 2 }
modifiers = [{ attribute = "Health", add = 50 }]
[effects.Tough]
duration = "infinite"
modifiers = [{ attribute = "Health", add = 10 }]
[effects.Guard]
duration = "infinite"
[abilities.Block]
group = "blocking"
script = "hold(Guard); play(Raise, 9); wait_montage"
[ability_sets.Shotgun]
attributes = ["Ammo"]
[ability_sets.Shield]
abilities = ["Block"]
[ability_sets.Armor]
effects = ["Tough"]
---
spawn a
spawn b
apply Vigor to a
grant a Block
activate a Block
"#;

fn player() -> Player {
    let scenario: Scenario = SCENARIO.parse().unwrap();
    let options = Options { engines: Engines::Oracle, ..Options::default() };
    let mut player = Stage::new(&scenario.rules, &scenario.vocabulary(), &options).unwrap().player(0);
    scenario.lines.iter().for_each(|line| assert_eq!(player.step(&line.step).refusal, None));
    assert_eq!(player.findings(), []);
    player
}

fn case(player: &Player) -> Case<'_> {
    let host = &player.host;
    Case {
        book: &host.setup.book,
        cast: &host.cast,
        premises: host.setup.premises.as_ref().unwrap(),
        court: &host.court,
    }
}

fn command(text: &str) -> Command {
    match text.parse().unwrap() {
        Step::Command(command) => command,
        _ => panic!("{text} is no command"),
    }
}

fn broken(result: Result<(), Fault>) -> Option<String> {
    result.err().map(|fault| fault.rule)
}

/// The oracle, with a bug.
#[derive(Clone)]
struct Faulty {
    world: Oracle,
    run: fn(&mut Oracle, &Command) -> Outcome,
    fire: fn(&mut Oracle, Micros) -> Option<Outcome>,
}

fn sound(player: &Player) -> Faulty {
    Faulty { world: player.host.pair.oracle.clone().unwrap(), run: Oracle::run, fire: Oracle::fire_timer }
}

impl Backend for Faulty {
    fn run(&mut self, command: &Command) -> Outcome {
        (self.run)(&mut self.world, command)
    }

    fn forget_effect_label(&mut self, label: &Name) {
        self.world.forget_effect_label(label);
    }

    fn next_timer(&mut self) -> Option<Micros> {
        Backend::next_timer(&mut self.world)
    }

    fn fire_timer(&mut self, until: Micros) -> Option<Outcome> {
        (self.fire)(&mut self.world, until)
    }

    fn state(&self) -> State {
        self.world.state()
    }
}

#[test]
fn each_law_of_a_state_can_fail() {
    type Spoil = fn(&mut ActorState);
    let faults: [(&str, Spoil); 11] = [
        ("Bounds", |a| a.attributes[0].base = 201.0),
        ("Bounds", |a| a.attributes[0].current = -1.0),
        ("Bounds", |a| a.attributes[1].current = f32::INFINITY),
        ("Stacks", |a| a.effects[0].count = 3),
        ("Stacks", |a| a.effects[0].count = 0),
        ("Stacks", |a| a.grants = vec![a.grants[0].clone(); 257]),
        ("Tags", |a| a.tags.clear()),
        ("Tags", |a| a.effects[0].on = false),
        ("Exclusion", |a| a.running.push(a.running[0].clone())),
        ("Endings", |a| a.running[0].holds.clear()),
        ("Endings", |a| drop((a.running.pop(), a.effects.pop()))),
    ];
    let player = player();
    assert_eq!(broken(state::is_sound(&case(&player), player.state())), None);
    for (law, spoil) in faults {
        let mut state = player.state().clone();
        spoil(&mut state.actors[0]);
        assert_eq!(broken(state::is_sound(&case(&player), &state)).as_deref(), Some(law));
    }
}

#[test]
fn a_refusal_may_draw_and_change_nothing_else() {
    let (player, refused) = (player(), Outcome { refusal: Some(Refusal::Chance), trace: Vec::new() });
    let law = |after: &State| broken(refusal::changes_nothing(&case(&player), None, &refused, player.state(), after));
    let mut after = player.state().clone();
    after.actors[0].draws += 1;
    assert_eq!(law(&after), None);
    after.actors[0].attributes[0].base = 90.0;
    assert_eq!(law(&after).unwrap(), "Refusal");
}

#[test]
fn asking_must_give_the_answer_of_trying() {
    assert_eq!(broken(refusal::asking(Err(Refusal::Cost), Some(Refusal::Cost))), None);
    assert_eq!(broken(refusal::asking(Ok(()), Some(Refusal::Cost))).unwrap(), "Asking");
}

#[test]
fn damage_by_the_frame_breaks_time() {
    let player = player();
    let law = |world| broken(time::frames_do_not_matter(&case(&player), &world, Micros(0)));
    assert_eq!(law(sound(&player)), None);
    let fire = |world: &mut Oracle, until| {
        let fired = world.fire_timer(until);
        if fired.is_none() {
            world.run(&command("tag b +Frame"));
        }
        fired
    };
    assert_eq!(law(Faulty { fire, ..sound(&player) }).unwrap(), "Time");
}

#[test]
fn a_buff_that_writes_the_base_or_stays_breaks_base_and_current() {
    let player = player();
    let (case, actor) = (case(&player), Name::from("b"));
    let tough = case.book.effect(&"Tough".into()).unwrap();
    let law = |world| broken(reversal::modifiers_come_off(&case, &world, player.state(), tough, &actor));
    assert_eq!(law(sound(&player)), None);
    let writes_base = |world: &mut Oracle, asked: &Command| {
        world.run(&command("set b.Health 110"));
        world.run(asked)
    };
    assert_eq!(law(Faulty { run: writes_base, ..sound(&player) }).unwrap(), "Base and current");
    assert_eq!(law(Faulty { run: never_takes_away, ..sound(&player) }).unwrap(), "Base and current");
}

fn never_takes_away(world: &mut Oracle, command: &Command) -> Outcome {
    match command {
        Command::Remove { .. } | Command::Take { .. } | Command::Despawn { .. } => Outcome::default(),
        _ => world.run(command),
    }
}

#[test]
fn an_attribute_set_grant_or_effect_left_behind_breaks_gifts() {
    let player = player();
    let (case, actor) = (case(&player), (ActorNumber(1), &Name::from("b")));
    for set in &case.book.rules.ability_sets {
        let law = |world| broken(reversal::gifts_come_back(&case, &world, player.state(), set, actor));
        assert_eq!(law(sound(&player)), None);
        assert_eq!(law(Faulty { run: never_takes_away, ..sound(&player) }).unwrap(), "Gifts");
    }
}

#[test]
fn a_write_that_spills_onto_a_stranger_breaks_distance() {
    let player = player();
    let commands = [command("set a.Health 1"), command("set b.Health 2")];
    let law = |world: Faulty| {
        let mut written = world.clone();
        commands.iter().for_each(|command| drop(written.run(command)));
        broken(distance::order_does_not_matter(&case(&player), world, [&commands[0], &commands[1]], &written.state()))
    };
    assert_eq!(law(sound(&player)), None);
    let spills = |world: &mut Oracle, asked: &Command| {
        world.run(&command("set b.Health 7"));
        world.run(asked)
    };
    assert_eq!(law(Faulty { run: spills, ..sound(&player) }).unwrap(), "Distance");
}

#[test]
fn an_actor_or_anything_unseen_that_stays_breaks_leaks() {
    let player = player();
    let law = |world, unseen: Option<&str>| {
        broken(leaks::nothing_remains(&case(&player), world, player.state(), |_| unseen.map(String::from)))
    };
    assert_eq!(law(sound(&player), None), None);
    assert_eq!(law(sound(&player), Some("a spec")).unwrap(), "Leaks");
    assert_eq!(law(Faulty { run: never_takes_away, ..sound(&player) }, None).unwrap(), "Leaks");
}

/// Spoils one engine behind the player's back, plays on, and gives the rule of the finding.
fn found_after(spoil: impl FnOnce(&mut Player, &Command)) -> String {
    let scenario: Scenario = SCENARIO.parse().unwrap();
    let mut player = Stage::new(&scenario.rules, &scenario.vocabulary(), &Options::default()).unwrap().player(0);
    scenario.lines.iter().for_each(|line| assert_eq!(player.step(&line.step).refusal, None));
    spoil(&mut player, &command("set b.Health 1"));
    player.step(&"set a.Shells 5".parse().unwrap());
    let played = player.finish().unwrap();
    assert!(!played.passes());
    played.findings[0].rule.clone()
}

#[test]
fn the_player_sees_an_oracle_or_a_twin_that_has_strayed() {
    assert_eq!(found_after(|player, stray| drop(player.host.pair.oracle.as_mut().unwrap().run(stray))), "state");
    assert_eq!(found_after(|player, stray| drop(player.host.pair.twin.as_mut().unwrap().run(stray))), "Copies");
}
