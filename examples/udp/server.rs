//! The authority: takes what has arrived, advances, and sends each client an update.

use crate::link::{Link, Packet};
use crate::{FRAME, PATIENCE, PLAYERS, Result, clock};
use gas_core::{Actor, ClientId, Incoming, Request, Rules, Server, World};
use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Instant;

/// A datagram of this size crosses the internet whole.
const MESSAGE_SIZE: usize = 1200;
/// The most parts of a large update that go to a client in one frame.
const MOST_PARTS: usize = 8;

struct JoinedPlayer {
    client: ClientId,
    mage: Actor,
    offset: i64,
    has_left: bool,
}

pub fn run(rules: &Rules) -> Result<()> {
    let (health, mana, mage) = (rules.attribute("Health")?, rules.attribute("Mana")?, rules.archetype("Mage")?);
    let mut world = World::new(rules, 1);
    let (dummy, hidden) = (world.spawn(rules.archetype("Dummy")?), world.spawn(rules.archetype("HiddenDummy")?));
    let mut server = Server::new(world);
    server.set_message_size(MESSAGE_SIZE);
    // Targets are only the client's word, so this is where a game tests range and line of sight.
    let in_sight = |incoming: Incoming| match incoming.request {
        Request::Activate(activation) => !activation.targets().contains(&hidden),
        _ => true,
    };

    let (mut link, start) = (Link::open()?, Instant::now());
    let mut players = BTreeMap::<SocketAddr, JoinedPlayer>::new();
    println!("server: listening on {}", link.address()?);
    while players.values().filter(|player| player.has_left).count() < PLAYERS.len() {
        if start.elapsed() > PATIENCE {
            return Err("the players did not finish".into());
        }
        // A message arrives at the server's clock, so bring that up to date first.
        let arrived = link.exchange()?;
        for answer in server.advance_vetted(start.elapsed().saturating_sub(server.world().now()), in_sight) {
            let verdict = answer.rejection.map_or("accepted".into(), |reason| format!("rejected ({reason})"));
            println!("server: request {} of client {} is {verdict}", answer.key.number(), answer.client.number());
        }
        // A game would show or log these. They pile up until they are drained.
        server.world_mut().drain_events().for_each(drop);

        for (from, packet) in arrived {
            // Whoever speaks first gets a player. A game has its own way to know a player.
            if !players.contains_key(&from) && players.len() < PLAYERS.len() {
                let mage = server.world_mut().spawn(mage);
                let client = server.join(&[mage]);
                println!("server: client {} joins", client.number());
                players.insert(from, JoinedPlayer { client, mage, offset: 0, has_left: false });
            }
            let Some(player) = players.get_mut(&from).filter(|player| !player.has_left) else { continue };
            player.offset = clock::offset(server.world().now(), packet.time);
            if packet.body.is_empty() {
                println!(
                    "server: client {} leaves with Mana {}",
                    player.client.number(),
                    server.world().current(player.mage, mana)
                );
                server.leave(player.client);
                player.has_left = true;
            } else if let Err(error) = server.receive(player.client, &packet.body) {
                eprintln!("server: a message from {from} is refused: {error}");
            }
        }

        for (&address, player) in &players {
            for _ in 0..server.parts_left(player.client).clamp(1, MOST_PARTS) {
                if let Some(body) = server.update(player.client) {
                    link.send(address, &Packet { time: player.offset, body });
                }
            }
        }
        std::thread::sleep(FRAME);
    }
    let [dummy, hidden] = [dummy, hidden].map(|actor| server.world().current(actor, health));
    println!("server: the dummy has Health {dummy}, and the hidden one {hidden}");
    Ok(())
}
