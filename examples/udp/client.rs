//! A player: takes what has arrived, advances, acts on the view, and sends its message.

use crate::clock::Clock;
use crate::link::{Link, Packet};
use crate::{FRAME, PATIENCE, Result};
use gas_core::{Actor, Client, EventKind, Rules, World};
use std::net::SocketAddr;
use std::time::Instant;

/// What two bolts, one from each player, leave of the dummy.
const HEALTH_AT_THE_END: f32 = 60.0;
/// A goodbye may be lost too.
const GOODBYES: u32 = 10;

pub fn run(rules: &Rules, name: &str, server: SocketAddr) -> Result<()> {
    let (bolt, health, mana) = (rules.ability("Bolt")?, rules.attribute("Health")?, rules.attribute("Mana")?);
    let (mut client, mut link, mut clock) = (Client::new(rules), Link::open()?, Clock::start());
    let mut plan = ["Dummy", "HiddenDummy"].into_iter();
    let start = Instant::now();
    loop {
        if start.elapsed() > PATIENCE {
            return Err("the match did not finish".into());
        }
        for (_, packet) in link.exchange()?.into_iter().filter(|(from, _)| *from == server) {
            match client.receive(&packet.body) {
                Ok(true) => clock.hear(packet.time),
                Ok(false) => {}
                Err(error) => eprintln!("{name}: an update is refused: {error}"),
            }
        }
        for answer in client.drain_answers() {
            let verdict = answer.rejection.map_or("accepted".into(), |reason| format!("rejected ({reason})"));
            println!("{name}: request {} is {verdict}", answer.key.number());
        }
        show_events(&mut client, rules, name);

        if let (Some(time), &[me]) = (clock.frame(&client), client.owned()) {
            client.advance_to(time);
            if client.pending() == 0 && client.view().can_activate(me, bolt).is_ok() {
                if let Some(target) = plan.next() {
                    let key = client.activate(me, bolt.at(find(client.view(), target)?))?;
                    let lead = (client.view().now() - client.confirmed_time()).as_millis();
                    println!("{name}: request {} is a Bolt at {target}, {lead} ms past the last update", key.number());
                } else if client.view().current(find(client.view(), "Dummy")?, health) == HEALTH_AT_THE_END {
                    println!("{name}: leaves with Mana {}", client.view().current(me, mana));
                    break;
                }
            }
        }
        show_events(&mut client, rules, name);

        link.send(server, &Packet { time: clock.timer(), body: client.message() });
        std::thread::sleep(FRAME);
    }
    for _ in 0..GOODBYES {
        link.send(server, &Packet { time: clock.timer(), body: Vec::new() });
        std::thread::sleep(FRAME);
        link.exchange()?;
    }
    Ok(())
}

/// A prediction and its undo come as the same events, so the UI need not know which is which.
fn show_events(client: &mut Client, rules: &Rules, name: &str) {
    let owned = client.owned().to_vec();
    for event in client.drain_events().filter(|event| owned.contains(&event.actor)) {
        match event.kind {
            EventKind::AttributeChanged { attribute, old, new, .. } => {
                println!("{name}:   {} {old} -> {new}", rules.name(attribute));
            }
            EventKind::Cue { tag, .. } => println!("{name}:   plays {}", rules.name(tag)),
            _ => {}
        }
    }
}

fn find(view: &World, archetype: &str) -> Result<Actor> {
    let archetype = view.rules().archetype(archetype)?;
    Ok(view.actors().find(|&actor| view.archetype(actor) == Some(archetype)).ok_or("the target is not in view")?)
}
