//! Tests the commands of `World`, the events and refusals that they give, and the loading of rules.

use super::*;
use gas_core::{GameplayEvent, Global, Grant, Listen, Native, Operation, Refusal, Spawn, Subject, Token, WarningKind};

#[test]
fn worlds_and_rules_cross_threads() {
    let rules = duel();
    let (world, ana, _) = two_mages(&rules);
    let shared = std::thread::scope(|scope| scope.spawn(|| value(&world, ana, "Mana")).join().unwrap());
    assert_eq!(std::thread::spawn(move || value(&world, ana, "Mana")).join().unwrap(), shared);
}

#[test]
fn a_change_names_the_spec_that_caused_it() {
    let rules = duel();
    let (mut world, ana, bo) = two_mages(&rules);
    let (fireball, health) = (rules.effect("Fireball").unwrap(), rules.attribute("Health").unwrap());
    world.apply(fireball.from(ana).level(3).causer(Token(8)).hit(Token(9)), bo).unwrap();
    world.set_base(bo, health, 50.0).unwrap();
    let changes = events(&mut world).into_iter().filter_map(|kind| match kind {
        EventKind::AttributeChanged { attribute, old, new, cause, .. } if attribute == health => {
            Some((old, new, cause.map(|it| (it.effect, it.source, it.level, it.context.causer, it.context.hit))))
        }
        _ => None,
    });
    let cause = (fireball, ana, 3.0, Some(Token(8)), Some(Token(9)));
    assert_eq!(changes.collect::<Vec<_>>(), [(100.0, 90.0, Some(cause)), (90.0, 50.0, None)]);
}

#[test]
fn each_level_of_listening_adds_to_the_last() {
    let heard = [Listen::Nothing, Listen::Events, Listen::Trace].map(|listen| {
        let (mut world, ana, _) = two_mages(&duel());
        world.listen(listen);
        world.apply(world.rules().effect("Burn").unwrap(), ana).unwrap();
        events(&mut world)
    });
    assert_eq!(heard[0], []);
    let (points, rest): (Vec<_>, Vec<_>) = heard[2].iter().partition(|kind| matches!(kind, EventKind::Trace(_)));
    assert!(!points.is_empty());
    assert_eq!(heard[1], rest);
}

#[test]
fn a_handle_never_comes_to_mean_another() {
    let rules = duel();
    let (mut world, ana, _) = two_mages(&rules);
    let ward = rules.effect("Ward").unwrap();
    let old = world.apply(ward, ana).unwrap().unwrap();
    world.despawn(ana).unwrap();
    let heir = world.spawn(rules.archetype("Mage").unwrap());
    world.apply(ward, heir).unwrap();
    assert_eq!((world.remove(old), world.apply(ward, ana)), (Err(Refusal::NoEffect), Err(Refusal::NoActor)));
    assert_eq!((value(&world, ana, "Health"), value(&world, heir, "Shield")), (0.0, 30.0));
    assert_eq!(Actor::from_bits(heir.to_bits()), heir);
}

#[test]
fn a_made_up_target_never_comes_to_mean_an_actor() {
    let rules = Rules::parse("[abilities.Aim]\nscript = 'wait(1)'").unwrap();
    let (mut world, aim) = (World::new(&rules, 0), rules.ability("Aim").unwrap());
    let ana = world.spawn_default();
    let future = world.clone().spawn_default();
    world.grant(ana, aim).unwrap();
    let strangers = [future, Actor::from_bits(ana.to_bits() + 1), Actor::from_bits(1 << 24)];
    world.activate(ana, strangers.into_iter().fold(aim.at(ana), |aim, target| aim.at(target))).unwrap();
    assert_eq!(world.inspect().actors[0].running[0].targets.len(), 1);
}

#[test]
fn ids_from_other_rules_are_refused() {
    let other = duel();
    let rules = Rules::parse("[effects.Only]\n[abilities.Only]").unwrap();
    let mut world = World::new(&rules, 0);
    let actor = world.spawn_default();
    let (only, known) = (rules.effect("Only").unwrap(), rules.ability("Only").unwrap());
    let (effect, ability, tag) =
        (other.effect("Ward").unwrap(), other.ability("Blink").unwrap(), other.tag("State").unwrap());
    let (health, set, caller) =
        (other.attribute("Health").unwrap(), other.ability_set("Staff").unwrap(), other.caller("Bonus").unwrap());
    let checksum = world.checksum();
    let results = [
        world.apply(effect, actor).map(drop),
        world.apply(only.from(actor).extra_tag(tag), actor).map(drop),
        world.make_spec(only.from(actor).caller(caller, 1.0)).map(drop),
        world.attach(actor, other.attribute_set("Stats").unwrap()),
        world.detach(actor, other.attribute_set("Stats").unwrap()),
        world.set_base(actor, health, 1.0),
        world.add_tag(actor, tag),
        world.grant(actor, ability).map(drop),
        world.grant(actor, Grant::from(known).input(tag)).map(drop),
        world.activate(actor, ability),
        world.activate(actor, known.at(actor).extra_tag(tag)),
        world.can_activate(actor, ability),
        world.cancel(actor, ability),
        world.press(actor, tag),
        world.release(actor, tag),
        world.send_event(actor, tag),
        world.give(actor, set, None).map(drop),
        world.add_global(Global::Effect(effect)),
        world.remove_global(Global::AbilitySet(set)),
        world.activate_feature(other.feature("Arcane").unwrap()),
        world.deactivate_feature(other.feature("Arcane").unwrap()),
        world.set_experience(other.experience("Duel").unwrap()),
    ];
    assert_eq!(results, [Err(Refusal::UnknownId); 22]);
    let stranger = world.spawn(other.archetype("Mage").unwrap());
    assert!(!world.contains(stranger) && !world.has_tag(actor, tag) && world.explain(actor, health).is_none());
    assert_eq!((world.current(actor, health), world.cooldown_left(actor, ability)), (0.0, Duration::ZERO));
    assert_eq!((rules.name(effect), world.checksum()), ("", checksum));
}

#[test]
fn the_hosts_numbers_are_made_finite() {
    let rules = Rules::parse("[attributes.S]\nA = 0\n[levels.Default]\n'S.A' = [1, 2]\n[abilities.Echo]\non_event = 'E'\nscript = 'notify(N, magnitude)'").unwrap();
    let mut world = World::new(&rules, 0);
    let actor = world.spawn(Spawn::default().level(rules.level_group("Default"), f32::INFINITY));
    assert_eq!(value(&world, actor, "A"), 2.0);
    world.set_base(actor, rules.attribute("A").unwrap(), f32::NEG_INFINITY).unwrap();
    assert_eq!(value(&world, actor, "A"), f32::MIN);
    world.grant(actor, rules.ability("Echo").unwrap()).unwrap();
    world.send_event(actor, GameplayEvent::from(rules.tag("E").unwrap()).with_magnitude(f32::NAN)).unwrap();
    let heard = events(&mut world);
    let warns = |kind: &&EventKind| {
        matches!(kind, EventKind::Warning { kind: WarningKind::NonFinite, subject: Subject::Host, .. })
    };
    assert_eq!(heard.iter().filter(warns).count(), 3);
    assert!(matches!(heard[heard.len() - 2], EventKind::Notified { value: 0.0, .. }), "{heard:?}");
}

#[test]
fn an_advance_in_pieces_equals_the_whole() {
    let rules = duel();
    let (mut whole, ana, _) = two_mages(&rules);
    whole.apply(rules.effect("Burn").unwrap(), ana).unwrap();
    let mut pieces = whole.clone();
    assert_eq!(pieces.next_timer(), Some(seconds(1.0)));
    whole.advance(seconds(10.0));
    assert_eq!(std::iter::from_fn(|| pieces.step_toward(seconds(10.0)).then_some(())).count(), 4);
    assert_eq!((pieces.checksum(), events(&mut pieces)), (whole.checksum(), events(&mut whole)));
    whole.advance_to(seconds(5.0));
    assert_eq!(whole.now(), seconds(10.0));
    whole.advance(Duration::MAX);
    assert_eq!(whole.now(), Duration::from_micros(1 << 62));
}

#[test]
fn selectors_and_loose_tags() {
    let rules = duel();
    let (mut world, ana, _) = two_mages(&rules);
    for name in ["Slow", "Root", "Ward"] {
        world.apply(rules.effect(name).unwrap(), ana).unwrap();
    }
    let names = |world: &World| world.effects(ana).map(|it| rules.name(it.effect)).collect::<Vec<_>>();
    world.remove_selected(ana, &rules.selector("Debuff & !Debuff.Root").unwrap()).unwrap();
    world.remove_selected(ana, &rules.selector("Ward").unwrap()).unwrap();
    assert_eq!(names(&world), ["Keen", "Root"]);
    assert_eq!(rules.selector("Wadr").unwrap_err().name(), "Wadr");

    let free = rules.tag("state.free").unwrap();
    world.add_tag(ana, free).unwrap();
    assert_eq!((value(&world, ana, "Speed"), world.has_tag(ana, rules.tag("State").unwrap())), (100.0, true));
    world.remove_tag(ana, free).unwrap();
    assert_eq!((value(&world, ana, "Speed"), world.tag_count(ana, free)), (0.0, 0));
}

#[test]
fn rules_load_with_includes_natives_and_warnings() {
    let mut twice = Native::builder("Twice");
    let read = twice.read("A");
    let twice = twice.formula(move |reads| 2.0 * reads.read(read)).unwrap();
    let rules =
        Rules::load("game/main.toml", [twice], |path| match path.to_str().unwrap().replace('\\', "/").as_str() {
            "game/main.toml" => Ok(
                "include = ['stats.toml']\n[attributes.T]\nB = { pre_change = 'native(Twice)', pre_execute = 'A + 1' }"
                    .into(),
            ),
            "game/stats.toml" => Ok("[attributes.S]\nA = 4".into()),
            _ => Err(std::io::ErrorKind::NotFound.into()),
        });
    let rules = rules.unwrap();
    let mut world = World::new(&rules, 0);
    let actor = world.spawn_default();
    assert_eq!((value(&world, actor, "B"), rules.warnings().len()), (8.0, 1));
    assert!(rules.warnings_text().contains("main.toml:3:"), "{}", rules.warnings_text());
}

#[test]
fn errors_name_their_cause() {
    let cycle = Rules::parse("[attributes.S]\nA = { max = 'B' }\nB = { min = 'base(A)' }").unwrap_err().to_string();
    assert!(cycle.contains("base(A) -> B -> base(B) -> base(A)") && cycle.contains("rules:3:"), "{cycle}");
    let rules = duel();
    assert_eq!(rules.effect("Brun").unwrap_err().to_string(), "the rules have no effect `Brun`");
    assert!(rules.tag("Nowhere").unwrap_err().to_string().ends_with("in `tags`"));
    assert!(rules.attribute("Luck").unwrap_err().to_string().ends_with("write `Set.Name`"));
    assert_eq!(rules.attribute("Stats.Luck").unwrap_err().to_string(), "the rules have no attribute `Stats.Luck`");
}

#[test]
fn names_of_one_kind_are_limited_to_what_an_id_can_number() {
    let load = |count: usize| {
        let callers = (0..count).map(|index| format!("C{index}").as_str().into()).collect();
        gas_harness::engines::compile_rules(&Default::default(), &gas_schema::Vocabulary { callers, tags: Vec::new() })
    };
    assert!(load(65_000).unwrap().caller("C64999").is_ok());
    assert!(load(65_001).unwrap_err().to_string().contains("there are 65001, and the limit is 65000"));
}

#[test]
fn a_time_scale_moves_every_timer_and_survives_a_save() {
    let rules = duel();
    let (mut world, ana, _) = two_mages(&rules);
    let ward = world.apply(rules.effect("Ward").unwrap(), ana).unwrap().unwrap();
    world.set_time_scale(ana, 0.0).unwrap();
    world.advance(seconds(60.0));
    let mut world = World::restore(&rules, &world.save()).unwrap();
    assert_eq!((world.time_scale(ana), world.effect(ward).unwrap().left), (0.0, Some(seconds(10.0))));
    world.set_time_scale(ana, 4.0).unwrap();
    assert_eq!(world.effect(ward).unwrap().left, Some(seconds(2.5)));
    assert!(matches!(
        events(&mut world)[..],
        [EventKind::TimeScaleChanged { scale: 4.0, .. }, EventKind::EffectRescheduled { .. }, ..]
    ));
}

#[test]
fn a_redirected_tag_is_found_by_its_old_name() {
    let rules = Rules::parse("tags = ['State.Burning']\nredirects = { 'Status.OnFire' = 'State.Burning' }").unwrap();
    assert_eq!(rules.tag("Status.OnFire").unwrap(), rules.tag("State.Burning").unwrap());
}

#[test]
fn a_stack_with_no_limit_stops_at_65_535() {
    let rules = Rules::parse("effects.Mark = { duration = 'infinite', stacking = {} }").unwrap();
    let (mut world, mark) = (World::new(&rules, 0), rules.effect("Mark").unwrap());
    let actor = world.spawn_default();
    (0..70_000).for_each(|_| _ = world.apply(mark, actor).unwrap());
    assert_eq!(world.effects(actor).map(|effect| effect.stacks).collect::<Vec<_>>(), [u16::MAX]);
}

#[test]
fn a_spec_holds_at_most_65_535_modifiers() {
    let (mut world, ana, _) = two_mages(&duel());
    let (ward, power) = (world.rules().effect("Ward").unwrap(), world.rules().attribute("Power").unwrap());
    let mut make_with = |added| {
        let rolled = (0..added).fold(ward.from(ana), |it, _| it.modifier(power, Operation::Add, 1.0));
        world.make_spec(rolled).map(drop)
    };
    // Ward has one modifier of its own.
    assert_eq!([make_with(65_534), make_with(65_535)], [Ok(()), Err(Refusal::Full)]);
}
