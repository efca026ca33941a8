//! Tests the read-only queries of `World`: abilities, effects, actors and explanations.

use super::*;
use gas_core::{Refusal, Token};

#[test]
fn a_ui_can_ask_about_abilities() {
    let rules = duel();
    let (mut world, ana, bo) = two_mages(&rules);
    let cast = rules.ability("Cast").unwrap();
    assert_eq!((world.can_activate(ana, cast), world.cooldown_left(ana, cast)), (Ok(()), Duration::ZERO));
    assert_eq!(world.can_activate(ana, rules.ability("Blink").unwrap()), Err(Refusal::NotGranted));
    world.advance(seconds(4.0));
    world.press(ana, rules.tag("Input.Cast").unwrap()).unwrap();
    world.advance(seconds(0.25));

    let (grant, running) = (world.grants(ana).next().unwrap(), world.running(ana).next().unwrap());
    assert_eq!((grant.ability, grant.input), (cast, rules.tag("Input.Cast").ok()));
    assert_eq!((running.ability, running.grant, running.elapsed), (cast, grant.handle, seconds(0.25)));
    assert_eq!(world.montage(ana), Some((rules.montage("Chant").unwrap(), seconds(0.75))));
    assert_eq!((world.can_activate(ana, cast), world.cooldown_left(ana, cast)), (Err(Refusal::Active), seconds(1.75)));

    world.advance(seconds(1.0));
    assert_eq!((world.can_activate(ana, cast), world.running(ana).count()), (Err(Refusal::Cooldown), 0));
    let (fireball, _) = world.launched(ana).next().unwrap();
    world.land(fireball, bo).unwrap();
    assert_eq!((value(&world, bo, "Health"), world.land(fireball, bo)), (85.0, Err(Refusal::NoEffect)));

    world.add_tag(ana, rules.tag("Cooldown.Cast").unwrap()).unwrap();
    assert_eq!(world.cooldown_left(ana, cast), Duration::MAX);
}

#[test]
fn a_ui_can_list_effects_and_actors() {
    let rules = duel();
    let (mut world, ana, bo) = two_mages(&rules);
    let haste = rules.effect("Haste").unwrap().from(bo).level(2).causer(Token(5));
    world.apply(haste.clone(), ana).unwrap();
    let handle = world.apply(haste, ana).unwrap().unwrap();
    world.advance(seconds(1.5));
    let [keen, haste] = world.effects(ana).collect::<Vec<_>>()[..] else { panic!("two effects") };
    assert_eq!((keen.duration, keen.left, keen.on), (None, None, true));
    assert_eq!((haste.stacks, haste.duration, haste.left), (2, Some(seconds(5.0)), Some(seconds(3.5))));
    assert_eq!(
        (haste.source, haste.level, haste.context.causer, world.effect(handle)),
        (bo, 2.0, Some(Token(5)), Some(haste))
    );

    let speed = rules.attribute("Speed").unwrap();
    world.despawn(bo).unwrap();
    assert_eq!((world.actors().collect::<Vec<_>>(), world.contains(ana), world.contains(bo)), (vec![ana], true, false));
    assert_eq!(
        (world.base(ana, speed), world.current(ana, speed), world.archetype(ana)),
        (100.0, 120.0, rules.archetype("Mage").ok())
    );
    world.detach(ana, rules.attribute_set("Stats").unwrap()).unwrap();
    assert!(!world.has_attribute(ana, speed) && world.has_attribute(ana, rules.attribute("Mana").unwrap()));
    assert_eq!(world.inspect().actors.len(), 2);
    world.despawn(ana).unwrap();
    assert_eq!(world.inspect().actors, []);
}

#[test]
fn an_explanation_says_why_a_modifier_does_not_count() {
    let rules = duel();
    let (mut world, ana, bo) = two_mages(&rules);
    let effect = |name| rules.effect(name).unwrap().from(bo);
    world.set_base(bo, rules.attribute("Power").unwrap(), 150.0).unwrap();
    for application in
        [effect("Root"), effect("Slow"), effect("Slow").level(2), effect("Haste"), effect("Haste"), effect("Root")]
    {
        world.apply(application, ana).unwrap();
    }
    let explain = |world: &World, attribute| {
        let explanation = world.explain(ana, rules.attribute(attribute).unwrap()).unwrap();
        explanation.describe(&rules, |actor| if actor == ana { "ana".into() } else { "bo".into() })
    };
    assert!(explain(&world, "Speed").ends_with(
        "from bo, channel 1\noverride 0 by Root from bo, channel 1 (not counted: overridden)\nmax 150\ncurrent 0"
    ));
    world.add_tag(ana, rules.tag("State.Free").unwrap()).unwrap();
    let expected = "base 100
multiply 0.75 by Slow from bo (not counted: a stronger reduction is)
multiply 0.5 by Slow from bo
add 300 by Haste x2 from bo
override 0 by Root from bo, channel 1 (not counted: the effect is off)
override 0 by Root from bo, channel 1 (not counted: the effect is off)
before pre_change and the bounds 200
max 150
current 150";
    assert_eq!(explain(&world, "Speed"), expected);
    assert_eq!(
        explain(&world, "Power"),
        "base 10\nadd 5 by Keen from ana (not counted: only for executions with its tags)\ncurrent 10"
    );
}

#[test]
fn a_handler_can_ask_the_world_between_events() {
    let rules = Rules::parse("[attributes.S]\nHealth = { base = 5, min = 0, max = 'Most' }\nMost = 9").unwrap();
    let (mut world, health) = (World::new(&rules, 0), rules.attribute("Health").unwrap());
    let actor = world.spawn_default();
    let mut bounds = Vec::new();
    while let Some(event) = world.poll_event() {
        bounds.push(world.bounds(event.actor, health));
    }
    assert_eq!(bounds, [Some((0.0, 9.0)); 3]);
    world.despawn(actor).unwrap();
    assert_eq!(world.bounds(actor, health), None);
}

#[test]
fn asking_knows_when_too_many_abilities_run() {
    let text = "[settings]\nmax_running = 1\n[abilities.Idle]\nscript = 'wait(1)'\ninstances = 'many'";
    let rules = Rules::parse(text).unwrap();
    let (mut world, idle) = (World::new(&rules, 0), rules.ability("Idle").unwrap());
    let actor = world.spawn_default();
    world.grant(actor, idle).unwrap();
    for expected in [Ok(()), Err(gas_core::Refusal::Full)] {
        assert_eq!((world.can_activate(actor, idle), world.activate(actor, idle)), (expected, expected));
    }
    let (mut server, mut client) = (gas_core::Server::new(world), gas_core::Client::new(&rules));
    let id = server.join(&[actor]);
    client.receive(&server.update(id).unwrap()).unwrap();
    assert_eq!(client.view().can_activate(actor, idle), Err(gas_core::Refusal::Full));
}

#[test]
fn draining_gives_only_the_events_that_were_not_polled() {
    let (mut world, ana, _) = two_mages(&duel());
    world.apply(world.rules().effect("Burn").unwrap(), ana).unwrap();
    let all = events(&mut world.clone());
    assert_eq!(world.poll_event().unwrap().kind, all[0]);
    assert_eq!(events(&mut world), all[1..]);
}
