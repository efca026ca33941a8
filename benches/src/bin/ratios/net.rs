//! Measures a networked frame's time and bytes, with one client casting and ten actors poisoned, among many others.

use crate::contest::Contest;
use gas_benches::{FRAME, crowd, crowd_rules_text};
use gas_core::{AbilityId, Actor, Client, ClientId, Rules, Server};
use std::collections::VecDeque;
use std::time::Instant;

const CASTING: &str = r#"
[effects.Cost]
modifiers = [{ attribute = "A0", add = -1 }]
cues = ["Cue.Cast"]

[abilities.Cast]
cost = "Cost"
script = "commit"
"#;

struct ServerAndClient {
    server: Server,
    id: ClientId,
    client: Client,
    hero: Actor,
    cast: AbilityId,
    /// Messages on their way to the server, one for each frame of latency.
    link: VecDeque<Vec<u8>>,
}

impl ServerAndClient {
    fn new(actors: usize) -> Self {
        let rules = Rules::parse(&(crowd_rules_text(16) + CASTING)).unwrap();
        let ((mut world, actors), cast) = (crowd(&rules, actors, 8, 0), rules.ability("Cast").unwrap());
        for &actor in &actors[1..=10] {
            world.advance(6 * FRAME);
            world.apply(rules.effect("Poison").unwrap(), actor).unwrap();
        }
        world.grant(actors[0], cast).unwrap();
        let (mut server, mut client) = (Server::new(world), Client::new(&rules));
        let id = server.join(&actors[..1]);
        client.receive(&server.update(id).unwrap()).unwrap();
        server.receive(id, &client.message()).unwrap();
        client.advance(8 * FRAME);
        let link = (0..8).map(|_| client.message()).collect();
        Self { server, id, client, hero: actors[0], cast, link }
    }

    /// Gives the bytes sent down and up.
    fn frame(&mut self, casts: bool) -> (usize, usize) {
        self.client.advance(FRAME);
        if casts {
            self.client.activate(self.hero, self.cast).unwrap();
        }
        self.link.push_back(self.client.message());
        let message = self.link.pop_front().unwrap();
        self.server.receive(self.id, &message).unwrap();
        self.server.advance(FRAME);
        let update = self.server.update(self.id).unwrap();
        self.client.receive(&update).unwrap();
        self.client.drain_events().for_each(drop);
        self.client.drain_answers().for_each(drop);
        (update.len(), message.len())
    }
}

/// Both ends of one frame: a request made and one served, and an update written, read and replayed on.
pub fn update() -> Contest {
    let frames = |actors| {
        let mut game = ServerAndClient::new(actors);
        (0..20).for_each(|_| _ = game.frame(true));
        assert_eq!(game.client.pending(), 8);
        move || {
            // Keeps the cost payable however long the benchmark runs.
            let attribute = game.server.world().rules().attribute("A0").unwrap();
            if game.server.world().current(game.hero, attribute) < 100.0 {
                game.server.world_mut().set_base(game.hero, attribute, 1e6).unwrap();
            }
            game.frame(true);
            game.client.pending() as f32
        }
    };
    Contest::new(1).with("among 100 actors", frames(100)).with("among 10,000 actors", frames(10_000))
}

/// An update and a message each frame for ten seconds, with two casts a second.
pub fn bytes() -> Contest {
    let measure = |contest: Contest, actors: usize| {
        let mut game = ServerAndClient::new(actors);
        let (down, up): (Vec<usize>, Vec<usize>) = (0..600).map(|frame| game.frame(frame % 30 == 0)).unzip();
        let each_second = |bytes: Vec<usize>| bytes.iter().sum::<usize>() as f64 / 10.0;
        contest
            .with_bytes(&format!("down, among {actors} actors"), each_second(down))
            .with_bytes(&format!("up, among {actors} actors"), each_second(up))
    };
    [100, 10_000].into_iter().fold(Contest::new(1), measure)
}

/// One client's update, written and read, when every actor is poisoned and 50 are relevant. The world's own step is
/// left out of the time, since it is no cost of the client's.
pub fn relevant() -> Contest {
    [100, 10_000].into_iter().fold(Contest::new(1), |contest, count| {
        let rules = Rules::parse(&crowd_rules_text(16)).unwrap();
        let (world, actors) = crowd(&rules, count, 8, 2);
        let (mut server, mut client) = (Server::new(world), Client::new(&rules));
        let id = server.join(&actors[..1]);
        let relevant: Vec<_> = actors.into_iter().step_by(count / 50).collect();
        let mut frame = move |_| {
            server.advance(FRAME);
            let start = Instant::now();
            server.set_relevant(id, Some(&relevant));
            client.receive(&server.update(id).unwrap()).unwrap();
            client.drain_events().for_each(drop);
            server.receive(id, &client.message()).unwrap();
            start.elapsed()
        };
        contest.with_timer(&format!("among {count} actors"), Vec::new(), move |calls| (0..calls).map(&mut frame).sum())
    })
}
