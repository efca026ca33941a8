//! Tests the messages between `Client` and `Server`: prediction, rejection, limits and damaged input.

use super::*;
use gas_core::{Client, DecodeError, Refusal, Request};
use gas_harness::engines::seal;

#[test]
fn a_veto_is_undone_and_both_hosts_learn_why() {
    let mut game = Game::new();
    let (before, ana, bo) = (game.client.view().inspect(), game.ana, game.bo);
    let key = game.client.activate(ana, game.cast.at(bo)).unwrap();
    assert_eq!((key.number(), value(game.client.view(), ana, "Mana")), (1, 30.0));
    game.heard();
    game.up();
    let answers = game.server.advance_vetted(Duration::ZERO, |incoming| {
        !matches!(incoming.request, Request::Activate(activation) if activation.targets() == [bo] && incoming.actor == ana)
    });
    assert_eq!(
        answers.iter().map(|it| (it.client, it.key, it.rejection)).collect::<Vec<_>>(),
        [(game.id, key, Some(Refusal::Vetoed))]
    );
    game.down();
    assert_eq!(game.client.drain_answers().collect::<Vec<_>>(), answers);
    assert_eq!((game.client.view().inspect(), game.client.pending(), game.client.corrections()), (before, 0, 1));
    let heard = game.heard().join("\n");
    for part in ["Cooldown.Cast, held: false", "name: Mana }, old: 30.0, new: 50.0", "Chant, playing: false"] {
        assert!(heard.contains(part), "{heard}");
    }
}

#[test]
fn requests_run_at_their_stamps_within_one_advance() {
    let mut game = Game::new();
    game.client.advance(seconds(0.25));
    game.client.press(game.ana, game.server.world().rules().tag("Input.Cast").unwrap()).unwrap();
    game.up();
    game.up();
    assert_eq!(game.server.advance(seconds(0.125)), []);
    assert_eq!(game.server.advance(seconds(0.375)).len(), 1);
    assert_eq!(game.server.world().running(game.ana).next().unwrap().elapsed, seconds(0.25));
    game.down();
    assert_eq!(
        (game.client.corrections(), game.client.confirmed_time(), game.client.view().now()),
        (0, seconds(0.5), seconds(0.5))
    );
}

#[test]
fn a_client_hears_of_actors_sets_and_tags_that_come_and_go() {
    let mut game = Game::new();
    let rules = game.server.world().rules().clone();
    let heir = game.server.world_mut().spawn(rules.archetype("Mage").unwrap());
    game.server.world_mut().despawn(game.bo).unwrap();
    game.server.world_mut().detach(game.ana, rules.attribute_set("Stats").unwrap()).unwrap();
    game.apply("Shaken", game.ana);
    game.down();
    let heard = game.heard();
    let expected = [
        "Detached { set: Stats }",
        "Tag { tag: State.Shaken, held: true }",
        "Added { effect: Shaken, on: true, left: Some(Micros(1000000)) }",
        "Despawned",
        "Spawned",
        "Attached { set: Vitals }",
    ];
    assert_eq!(heard[..6], expected);

    game.up();
    assert!(!game.server.has_news(game.id));
    game.server.set_owned(game.id, &[heir]);
    assert!(game.server.has_news(game.id));
    game.down();
    let view = game.client.view();
    assert_eq!((game.client.owned(), view.grants(heir).count(), view.grants(game.ana).count()), (&[heir][..], 1, 0));
}

#[test]
fn an_update_holds_only_what_changed() {
    let sizes = [0, 1000].map(|bystanders| {
        let mut game = Game::new();
        (0..bystanders).for_each(|_| _ = game.server.world_mut().spawn_default());
        game.down();
        game.up();
        game.apply("Fireball", game.bo);
        game.down()
    });
    assert_eq!(sizes[0], sizes[1]);
}

#[test]
fn a_silent_client_costs_a_bounded_update() {
    let mut game = Game::new();
    let sizes = [(); 2].map(|()| {
        (0..70_000).for_each(|_| game.apply("Fireball", game.bo));
        game.server.world_mut().drain_events().for_each(drop);
        game.server.update(game.id).unwrap().len()
    });
    assert_eq!(sizes[0], sizes[1]);
    game.server.leave(game.id);
    assert_eq!((game.server.update(game.id), game.server.clients().count()), (None, 0));
    assert_eq!(game.server.receive(game.id, &game.client.message()), Err(DecodeError::UnknownClient));
}

#[test]
fn a_client_limits_its_requests() {
    let mut game = Game::new();
    let crowd = (0..257).fold(game.cast.at(game.bo), |cast, _| cast.at(game.bo));
    assert_eq!(game.client.activate(game.ana, crowd), Err(Refusal::NotAllowed));
    let input = game.server.world().rules().tag("Input").unwrap();
    (0..256).for_each(|_| _ = game.client.release(game.ana, input).unwrap());
    assert_eq!(game.client.release(game.ana, input), Err(Refusal::Backlog));
    game.up();
    assert_eq!(game.server.advance(Duration::ZERO).len(), 256);
}

#[test]
fn a_bad_message_changes_nothing() {
    let mut game = Game::new();
    game.client.activate(game.ana, game.cast).unwrap();
    game.apply("Burn", game.ana);
    let (message, update) = (game.client.message(), game.server.update(game.id).unwrap());
    let view = game.client.view().inspect();
    let spoilt = |bytes: &[u8]| -> Vec<Vec<u8>> {
        let flipped = |place| [&bytes[..place], &[bytes[place] ^ 1], &bytes[place + 1..]].concat();
        let cut = |place: usize| [bytes[..place].to_vec(), seal(&bytes[..place.min(bytes.len() - 5)])];
        (0..bytes.len()).flat_map(|place| cut(place).into_iter().chain([flipped(place)])).collect()
    };
    assert!(spoilt(&message).iter().all(|bytes| game.server.receive(game.id, bytes).is_err()));
    assert!(spoilt(&update).iter().all(|bytes| game.client.receive(bytes).is_err()));
    assert_eq!(game.server.receive(game.id, &update), Err(DecodeError::WrongKind));
    assert_eq!(game.server.receive(game.id, &vec![0; (1 << 20) + 1]), Err(DecodeError::TooLarge));

    let other = game.server.join(&[]);
    assert_eq!(game.client.receive(&game.server.update(other).unwrap()), Err(DecodeError::UnknownClient));
    assert_eq!(game.server.receive(other, &message), Err(DecodeError::Corrupt));
    let retuned = Rules::parse(&DUEL.replace("add = -20", "add = -21")).unwrap();
    assert_eq!(Client::new(&retuned).receive(&update), Err(DecodeError::OtherRules));
    assert_eq!((game.server.serve_next(|_| true), game.client.view().inspect()), (None, view));
    assert_eq!((game.client.receive(&update), game.client.receive(&update)), (Ok(true), Ok(false)));
}

#[test]
fn a_difference_from_an_update_that_the_client_lacks_is_refused() {
    let mut game = Game::new();
    game.up();
    let mut forgetful = Client::new(game.server.world().rules());
    assert_eq!(forgetful.receive(&game.server.update(game.id).unwrap()), Err(DecodeError::Corrupt));
}

#[test]
fn an_update_that_is_a_difference_from_itself_is_refused() {
    let mut game = Game::new();
    let mut update = game.server.update(game.id).unwrap();
    // After the kind, the version, the rules' fingerprint and the client come the number and the base.
    assert_eq!(update[12..14], [2, 0]);
    update[12] = 0;
    assert_eq!(game.client.receive(&seal(&update[..update.len() - 4])), Err(DecodeError::Corrupt));
}
