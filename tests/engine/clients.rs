//! Tests what a client tells its host: lasting handles, causes, and what is not known.

use super::*;
use gas_core::{Cause, EffectHandle, Knowledge, Refusal};

fn cooldown(game: &Game) -> EffectHandle {
    let view = game.client.view();
    view.effects(game.ana).find(|it| view.rules().name(it.effect) == "Cooldown").unwrap().handle
}

#[test]
fn a_predicted_handle_keeps_its_meaning_until_and_after_the_server_agrees() {
    let mut game = Game::new();
    game.client.activate(game.ana, game.cast).unwrap();
    let predicted = cooldown(&game);
    assert_eq!(predicted.on_server(&game.client), None);
    game.heard();
    (0..2).for_each(|_| game.apply("Slow", game.ana));
    game.down();
    assert_eq!(cooldown(&game), predicted);

    game.up();
    game.server.advance(Duration::ZERO);
    game.down();
    assert_eq!(cooldown(&game), predicted);
    assert!(!game.heard().join("").contains("Cooldown"));
    let confirmed = predicted.on_server(&game.client).unwrap();
    assert_eq!(game.server.world().effect(confirmed).unwrap().left, game.client.view().effect(confirmed).unwrap().left);
}

#[test]
fn a_rejection_ends_what_was_predicted() {
    let mut game = Game::new();
    game.client.activate(game.ana, game.cast).unwrap();
    let predicted = cooldown(&game);
    game.heard();
    game.up();
    game.server.advance_vetted(Duration::ZERO, |_| false);
    (0..2).for_each(|_| game.apply("Slow", game.ana));
    game.down();
    let heard = game.heard().join("\n");
    assert!(
        heard.contains("Removed { effect: Cooldown") && heard.contains("Ended { ability: Cast, cancelled: true"),
        "{heard}"
    );
    assert_eq!(game.client.view().effect(predicted), None);
}

#[test]
fn an_ability_that_finishes_on_the_server_is_not_told_as_cancelled() {
    let mut game = Game::new();
    game.server.world_mut().activate(game.ana, game.cast).unwrap();
    game.down();
    game.server.advance(seconds(1.5));
    game.down();
    let heard: Vec<_> = std::iter::from_fn(|| game.client.poll_event()).map(|event| event.kind).collect();
    assert!(heard.iter().any(|kind| matches!(kind, EventKind::Ended { cancelled: false, .. })), "{heard:?}");
}

#[test]
fn a_hit_names_its_attacker_and_its_tags() {
    let (mut game, rules) = (Game::new(), duel());
    let (fireball, tag) = (rules.effect("Fireball").unwrap(), rules.tag("State.Burning").unwrap());
    game.server.world_mut().apply(fireball.from(game.bo).extra_tag(tag), game.ana).unwrap();
    game.down();
    let heard: Vec<_> = game.client.drain_events().map(|event| event.kind).collect();
    let [
        EventKind::AttributeChanged { new: 85.0, cause: Some(Cause { effect, source, .. }), .. },
        EventKind::Cue { source: cue_source, tags, .. },
    ] = heard[..]
    else {
        panic!("{heard:?}")
    };
    assert_eq!((effect, source, cue_source), (fireball, game.bo, game.bo));
    assert!(tags.has(&rules, rules.tag("State").unwrap()));
}

#[test]
fn of_another_actor_a_client_sees_its_own_effects_and_knows_what_it_lacks() {
    let (mut game, rules) = (Game::new(), duel());
    let (ana, bo, slow) = (game.ana, game.bo, rules.effect("Slow").unwrap());
    let world = game.server.world_mut();
    let own = world.apply(slow.from(ana), bo).unwrap();
    world.apply(slow, bo).unwrap();
    world.activate(bo, game.cast).unwrap();
    game.down();
    let view = game.client.view();
    assert_eq!([ana, bo].map(|actor| view.knowledge(actor)), [Knowledge::Simulated, Knowledge::Outline]);
    assert_eq!(view.effects(bo).map(|it| Some(it.handle)).collect::<Vec<_>>(), [own]);
    assert_eq!(view.try_cooldown_left(bo, game.cast), Err(Refusal::NotKnown));
    assert_eq!(view.try_cooldown_left(ana, game.cast), Ok(Duration::ZERO));
    assert_eq!(view.can_activate(bo, game.cast), Err(Refusal::NotKnown));
    assert_eq!(view.preview(slow.from(ana), bo), Err(Refusal::NotKnown));
    assert_eq!(view.explain(bo, rules.attribute("Speed").unwrap()), None);
    assert_eq!(view.save_actor(ana), Err(Refusal::NotKnown));
}

#[test]
fn a_view_previews_a_hit_on_a_full_actor_and_no_result_of_chance() {
    let rules = Rules::parse(
        r#"
        attributes.Vitals.Health = 100
        effects.Buff.duration = 1
        effects.Hit.modifiers = [{ attribute = "Health", add = -5 }]
        effects.Roll.modifiers = [{ attribute = "Health", add = "10 * random()" }]
        effects.Proc.chance = 0.9
        actors.Boss = { attributes = ["Vitals"], replication = "full" }
        "#,
    )
    .unwrap();
    let [buff, hit, roll, proc] = ["Buff", "Hit", "Roll", "Proc"].map(|name| rules.effect(name).unwrap());
    let mut world = World::new(&rules, 0);
    let (hero, boss) = (world.spawn_default(), world.spawn(rules.archetype("Boss").unwrap()));
    world.apply(buff, boss).unwrap();
    let (mut server, mut client) = (gas_core::Server::new(world), gas_core::Client::new(&rules));
    let id = server.join(&[hero]);
    client.receive(&server.update(id).unwrap()).unwrap();
    client.advance(seconds(2.0));
    let view = client.view();
    assert_eq!(view.preview(hit, boss).unwrap().changes, [(rules.attribute("Health").unwrap(), 100.0, 95.0)]);
    assert_eq!([roll, proc].map(|effect| view.preview(effect, hero).err()), [Some(Refusal::NotKnown); 2]);
}

#[test]
fn a_one_shot_fires_once_even_as_the_client_forgets_its_rejected_predictions() {
    let mut game = Game::under(Rules::parse("abilities.Cast.script = 'notify(Shout)'\nactors.Mage = {}").unwrap());
    game.server.world_mut().grant(game.ana, game.cast).unwrap();
    game.down();
    // A client remembers 16,384 predictions that the server has not matched.
    for request in 0..17_000 {
        game.client.activate(game.ana, game.cast).unwrap();
        game.down();
        game.up();
        game.server.advance_vetted(Duration::ZERO, |_| false);
        game.down();
        let shouts = game.client.drain_events().filter(|event| matches!(event.kind, EventKind::Notified { .. }));
        assert_eq!(shouts.count(), 1, "request {request}");
    }
}

#[test]
fn a_change_of_a_frozen_actor_names_its_last_cause() {
    let mut game = Game::new();
    let fireball = game.client.view().rules().effect("Fireball").unwrap();
    for source in [game.bo, game.ana] {
        game.server.world_mut().apply(fireball.from(source), game.bo).unwrap();
    }
    game.down();
    let source_of_change = |kind| match kind {
        EventKind::AttributeChanged { cause, .. } => Some(cause.map(|cause: Cause| cause.source)),
        _ => None,
    };
    let sources: Vec<_> = game.client.drain_events().filter_map(|event| source_of_change(event.kind)).collect();
    assert_eq!(sources, [Some(game.ana)]);
}
