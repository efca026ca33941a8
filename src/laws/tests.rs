//! Each law holds on a sound world, and fails on one with the fault that it is there to catch.

use super::{LawContext, distance, leaks, refusal, reversal, state, time};
use crate::compare::{Comparison, Observed};
use crate::engines::{Engine, Oracle, Tracing, UntracedEngine};
use crate::flaws::Fault;
use crate::index::{ActorNames, RuleIndex};
use crate::run::{Engines, Options, Player, PreparedRules};
use gas_schema::{
    ActorNumber, ActorState, Command, Diagnostic, Micros, Name, Outcome, Refusal, RuleSet, Scenario, State, Step,
    Vocabulary,
};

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
    let mut player = PreparedRules::new(&scenario.rules, &scenario.vocabulary(), &options).unwrap().player(0);
    scenario.lines.iter().for_each(|line| assert_eq!(player.step(&line.step).refusal, None));
    assert_eq!(player.findings(), []);
    player
}

fn case(player: &Player) -> LawContext<'_> {
    player.host.law_context().unwrap()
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

fn sound() -> Faulty {
    let scenario: Scenario = SCENARIO.parse().unwrap();
    let mut world = Oracle::new(&scenario.rules, 0).unwrap();
    scenario.lines.iter().for_each(|line| drop(world.run(&command(&line.step.to_string()))));
    Faulty { world, run: Oracle::run, fire: Oracle::fire_timer }
}

impl Engine for Faulty {
    fn load(_: &RuleSet, _: &Vocabulary) -> Result<Self, Vec<Diagnostic>> {
        Ok(sound())
    }

    fn name(&self) -> &'static str {
        "faulty"
    }

    fn start(&self, seed: u64) -> Box<dyn Engine> {
        Box::new(Self { world: self.world.with_seed(seed), ..*self })
    }

    fn run(&mut self, command: &Command) -> Outcome {
        (self.run)(&mut self.world, command)
    }

    fn forget_effect_label(&mut self, label: &Name) {
        self.world.forget_effect_label(label);
    }

    fn advance_to(&mut self, time: Micros) {
        while self.fire_timer(time).is_some() {}
    }

    fn observe(&self) -> State {
        self.world.state()
    }

    fn tracing(&mut self) -> Option<&mut dyn Tracing> {
        Some(self)
    }

    fn try_clone(&self) -> Option<Box<dyn Engine>> {
        Some(Box::new(self.clone()))
    }
}

impl Tracing for Faulty {
    fn next_timer(&mut self) -> Option<Micros> {
        self.world.next_timer()
    }

    fn fire_timer(&mut self, until: Micros) -> Option<Outcome> {
        (self.fire)(&mut self.world, until)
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
    assert_eq!(broken(state::is_sound(&case(&player), player.host.engines.observed())), None);
    for (law, spoil) in faults {
        let mut state = player.state().clone();
        spoil(&mut state.actors[0]);
        assert_eq!(
            broken(state::is_sound(&case(&player), &Observed::whole(State::default(), state))).as_deref(),
            Some(law)
        );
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
    let law = |world: Faulty| broken(time::frames_do_not_matter(&case(&player), &world, Micros(0)));
    assert_eq!(law(sound()), None);
    let fire = |world: &mut Oracle, until| {
        let fired = world.fire_timer(until);
        if fired.is_none() {
            world.run(&command("tag b +Frame"));
        }
        fired
    };
    assert_eq!(law(Faulty { fire, ..sound() }).unwrap(), "Time");
}

#[test]
fn a_buff_that_writes_the_base_or_stays_breaks_base_and_current() {
    let player = player();
    let (case, actor) = (case(&player), Name::from("b"));
    let tough = case.rules.effect(&"Tough".into()).unwrap();
    let law = |world: Faulty| broken(reversal::check_apply_and_remove(&case, &world, player.state(), tough, &actor));
    assert_eq!(law(sound()), None);
    let writes_base = |world: &mut Oracle, asked: &Command| {
        world.run(&command("set b.Health 110"));
        world.run(asked)
    };
    assert_eq!(law(Faulty { run: writes_base, ..sound() }).unwrap(), "Base and current");
    assert_eq!(law(Faulty { run: never_takes_away, ..sound() }).unwrap(), "Base and current");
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
    for set in &case.rules.ability_sets {
        let law = |world: Faulty| broken(reversal::check_give_and_take(&case, &world, player.state(), set, actor));
        assert_eq!(law(sound()), None);
        assert_eq!(law(Faulty { run: never_takes_away, ..sound() }).unwrap(), "Gifts");
    }
}

#[test]
fn a_write_that_spills_onto_a_stranger_breaks_distance() {
    let player = player();
    let commands = [command("set a.Health 1"), command("set b.Health 2")];
    let law = |world: Faulty| {
        let mut written = world.clone();
        commands.iter().for_each(|command| drop(written.run(command)));
        broken(distance::order_does_not_matter(
            &case(&player),
            Box::new(world),
            commands.each_ref(),
            &written.observe(),
        ))
    };
    assert_eq!(law(sound()), None);
    let spills = |world: &mut Oracle, asked: &Command| {
        world.run(&command("set b.Health 7"));
        world.run(asked)
    };
    assert_eq!(law(Faulty { run: spills, ..sound() }).unwrap(), "Distance");
}

#[test]
fn an_actor_that_stays_breaks_leaks() {
    let player = player();
    let law = |world: Faulty| broken(leaks::nothing_remains(&case(&player), Box::new(world), player.state()));
    assert_eq!(law(sound()), None);
    assert_eq!(law(Faulty { run: never_takes_away, ..sound() }).unwrap(), "Leaks");
}

/// Runs an extra command on one engine only, plays on, and returns the rule that the finding names.
fn found_after_straying(engine: &str) -> String {
    let scenario: Scenario = SCENARIO.parse().unwrap();
    let mut player =
        PreparedRules::new(&scenario.rules, &scenario.vocabulary(), &Options::default()).unwrap().player(0);
    scenario.lines.iter().for_each(|line| assert_eq!(player.step(&line.step).refusal, None));
    player.host.engines.engines().find(|it| it.name() == engine).unwrap().run(&command("set b.Health 1"));
    player.step(&"set a.Shells 5".parse().unwrap());
    let played = player.finish().unwrap();
    assert!(!played.passes());
    played.findings[0].rule.clone()
}

#[test]
fn the_player_sees_any_engine_that_has_strayed() {
    assert_eq!(["oracle", "untraced, cloned and saved"].map(found_after_straying), ["state", "Copies"]);
}

#[test]
fn a_subject_with_no_trace_is_compared_with_a_reference_that_has_one() {
    let rules = SCENARIO.parse::<Scenario>().unwrap().rules;
    let (index, names) = (RuleIndex::new(&rules), ActorNames::default());
    let compare = |reference: Faulty| {
        let subject = UntracedEngine::load(&rules, &Vocabulary::default()).unwrap();
        let mut engines = Comparison::new(subject.start(0), [reference.start(0)]);
        for line in ["spawn a", "apply Vigor to a"] {
            let outcome = engines.run(&command(line)).lead;
            engines.note_step(None, &outcome, &names);
        }
        while engines.fire(Micros(6_000_000), &index, &names).unwrap().is_some() {}
        engines.compare_untraced(&index, &names)
    };
    assert_eq!(compare(sound()), Ok(()));
    let only_spawns = Faulty { run: |world, _| world.run(&command("spawn a")), ..sound() };
    assert!(compare(only_spawns).unwrap_err().starts_with("the states differ"));
}
