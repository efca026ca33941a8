//! Tests what a server withholds, and the size of its messages.

use super::saves::edited;
use super::*;
use gas_core::{Client, Knowledge, Refusal, Server};
use rand_chacha::rand_core::{Rng, SeedableRng};
use std::collections::VecDeque;

#[test]
fn an_owner_attribute_is_told_only_to_its_owner() {
    let mut game = Game::under(edited(&[("base = 50,", "base = 50, replicate = \"owner\",")]));
    let mana = game.client.view().rules().attribute("Mana").unwrap();
    let knows = |game: &Game| [game.ana, game.bo].map(|actor| game.client.view().knows_attribute(actor, mana));
    assert_eq!(knows(&game), [true, false]);
    game.server.set_owned(game.id, &[game.bo]);
    game.down();
    assert_eq!((knows(&game), value(game.client.view(), game.bo, "Mana")), ([false, true], 50.0));
}

#[test]
fn an_actor_that_is_withheld_is_not_taken_for_a_despawned_one() {
    let mut game = Game::new();
    let tell = |game: &mut Game, relevant: &[Actor]| {
        game.server.set_relevant(game.id, Some(relevant));
        game.down();
        (game.heard().into_iter().find(|it| !it.contains('{')), game.client.view().knowledge(game.bo))
    };
    let bo = game.bo;
    assert_eq!(tell(&mut game, &[]), (Some("Withheld".into()), Knowledge::Withheld));
    assert_eq!(tell(&mut game, &[bo]), (Some("Spawned".into()), Knowledge::Outline));
    game.server.world_mut().despawn(bo).unwrap();
    assert_eq!(tell(&mut game, &[]).0, Some("Despawned".into()));
    game.up();
    game.server.set_relevant(game.id, Some(&[]));
    assert!(!game.server.has_news(game.id));
}

/// A server whose actors all burn, and the first of them.
fn crowd(count: usize) -> (Server, Vec<Actor>) {
    let rules = duel();
    let mut world = World::new(&rules, 1);
    let actors: Vec<_> = (0..count).map(|_| world.spawn(rules.archetype("Mage").unwrap())).collect();
    actors.iter().for_each(|&actor| _ = world.apply(rules.effect("Burn").unwrap(), actor).unwrap());
    (Server::new(world), actors)
}

#[test]
fn the_bytes_for_a_client_do_not_depend_on_the_actors_that_are_withheld() {
    let [few, many] = [100, 10_000].map(|count| {
        let (mut server, actors) = crowd(count);
        let id = server.join(&actors[..1]);
        server.set_relevant(id, Some(&actors[..50]));
        [(); 3].map(|()| {
            server.advance(seconds(0.75));
            server.update(id)
        })
    });
    assert_eq!(few, many);
}

#[test]
fn a_client_joins_and_converges_in_small_messages_over_a_lossy_link() {
    for (count, size, loss) in [(2000, 1200, 30), (54, 1200, 50), (20, 128, 20)] {
        let (mut server, actors) = crowd(count);
        server.set_message_size(size);
        let rules = server.world().rules().clone();
        let (id, mut client) = (server.join(&actors[..1]), Client::new(&rules));
        let (mut random, mut link) = (rand_chacha::ChaCha8Rng::seed_from_u64(5), VecDeque::new());
        let input = rules.tag("Input.Cast").unwrap();
        for frame in 0..3000 {
            server.advance(Duration::from_millis(16));
            if frame == 100 {
                (0..200).for_each(|_| _ = client.release(actors[0], input).unwrap());
            }
            let mut messages = vec![(true, client.message())];
            for _ in 0..server.parts_left(id).clamp(1, 4) {
                messages.push((false, server.update(id).unwrap()));
            }
            assert!(messages.iter().all(|(_, bytes)| bytes.len() <= size));
            messages.retain(|_| random.next_u32() % 100 >= loss);
            link.push_back(messages);
            // The link takes three frames, and reverses the messages of each.
            for (is_up, bytes) in link.drain(..link.len().saturating_sub(3)).flat_map(|it| it.into_iter().rev()) {
                if is_up { server.receive(id, &bytes) } else { client.receive(&bytes).map(drop) }.unwrap();
            }
        }
        let health = |world: &World| actors.iter().map(|&actor| value(world, actor, "Health")).collect::<Vec<_>>();
        assert_eq!((health(client.view()), client.pending()), (health(server.world()), 0), "{count} actors");
    }
}

#[test]
fn sending_the_parts_that_are_left_completes_an_update() {
    let (mut server, actors) = crowd(100);
    server.set_message_size(256);
    let (id, mut client) = (server.join(&actors[..1]), Client::new(server.world().rules()));
    client.receive(&server.update(id).unwrap()).unwrap();
    for _ in 0..server.parts_left(id) {
        assert_eq!(client.view().actors().count(), 0);
        client.receive(&server.update(id).unwrap()).unwrap();
    }
    assert_eq!(client.view().actors().count(), actors.len());
}

#[test]
fn only_the_parts_that_were_lost_are_sent_again() {
    let (mut server, actors) = crowd(100);
    server.set_message_size(256);
    let (id, mut client) = (server.join(&actors[..1]), Client::new(server.world().rules()));
    let mut parts = vec![server.update(id).unwrap()];
    parts.extend((0..server.parts_left(id)).map(|_| server.update(id).unwrap()));
    let lost = [parts.remove(2), parts.remove(4)];
    parts.iter().for_each(|part| _ = client.receive(part).unwrap());
    server.receive(id, &client.message()).unwrap();
    assert_eq!([(); 2].map(|()| server.update(id).unwrap()), lost);
}

#[test]
fn an_update_that_just_fits_is_sent_whole() {
    let first_message = |size| {
        let (mut server, actors) = crowd(100);
        server.set_message_size(size);
        let id = server.join(&actors[..1]);
        (server.update(id).unwrap().len(), server.parts_left(id))
    };
    // An update holds the message size, and 16,000 is stored in as many bytes as the sizes tried below.
    let (length, _) = first_message(16_000);
    assert_eq!(first_message(length), (length, 0));
    assert_eq!(first_message(length - 1).1, 1);
}

#[test]
fn a_request_that_no_message_could_hold_is_refused() {
    let mut game = Game::new();
    game.up();
    game.server.set_message_size(128);
    game.down();
    let crowded = (0..100).fold(game.cast.at(game.bo), |cast, _| cast.at(game.bo));
    assert_eq!(game.client.activate(game.ana, crowded), Err(Refusal::NotAllowed));
}

/// Generated cases seldom have a live modifier that reads a secret and changes no value that is told.
#[test]
fn a_live_magnitude_does_not_give_away_what_it_reads() {
    let update_with = |power_is_told_to, luck| {
        let rules = Rules::parse(&format!(
            r#"
            attributes.Stats.Luck.replicate = "none"
            attributes.Stats.Power = {{ base = 10, max = 10, replicate = "{power_is_told_to}" }}
            effects.Charm = {{ duration = "infinite", modifiers = [{{ attribute = "Power", add = "Luck" }}] }}
            "#
        ))
        .unwrap();
        let mut world = World::new(&rules, 0);
        let hero = world.spawn_default();
        world.set_base(hero, rules.attribute("Luck").unwrap(), luck).unwrap();
        world.apply(rules.effect("Charm").unwrap(), hero).unwrap();
        let mut server = Server::new(world);
        let id = server.join(&[hero]);
        server.update(id).unwrap()
    };
    for told_to in ["all", "owner"] {
        assert_eq!(update_with(told_to, 3.0), update_with(told_to, 7.0), "{told_to}");
    }
}
