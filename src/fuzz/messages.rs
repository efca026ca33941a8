//! The `messages` target: a damaged request or update is refused and changes nothing, or is taken and play goes on.

use super::Failure;
use super::damage::{self, Damage, promise};
use crate::backend::{Backend, Engine, EngineClient};
use crate::generate::Focus;
use crate::play::same_state;
use gas_core::Rules;
use gas_schema::{Micros, Name, Scenario, Step};

/// How far clients' clocks are ahead.
const LEAD: Micros = Micros(50_000);

pub(super) fn try_input(bytes: &[u8]) -> Result<(), Failure> {
    damage::try_input(bytes, Focus::Prediction, ordeal)
}

struct Peer {
    name: Name,
    number: u32,
    client: EngineClient,
}

fn ordeal(rules: &Rules, scenario: &Scenario, mut damage: Damage) -> Result<(), &'static str> {
    let mut server = Engine::new(rules, scenario.seed);
    let mut peers: Vec<Peer> = Vec::new();
    for line in &scenario.lines {
        match &line.step {
            Step::Client(name, owned, _) => {
                let owned: Vec<_> = owned.iter().filter_map(|actor| server.actor_number(actor)).collect();
                peers.push(Peer { name: name.clone(), number: server.join(&owned), client: EngineClient::new(rules) });
            }
            Step::Request(name, request, _) => {
                let peer = peers.iter_mut().rfind(|peer| peer.name == *name);
                if let (Some(peer), Some(request)) = (peer, request.map(|actor| server.actor_number(actor))) {
                    let _ = peer.client.request(&server, &request);
                }
            }
            Step::Sync => damage::advance(&mut server, LEAD),
            step => damage::play_on(&mut server, step),
        }
        for peer in &mut peers {
            send_requests(&mut server, peer, &mut damage)?;
            send_update(&mut server, peer, &mut damage)?;
        }
    }
    Ok(())
}

fn send_requests(server: &mut Engine, peer: &Peer, damage: &mut Damage) -> Result<(), &'static str> {
    let message = peer.client.message();
    let look = |server: &Engine| (server.checksum(), server.next_request(peer.number), server.unconfirmed(peer.number));
    if let Some(damaged) = damage.next(&message) {
        let before = look(server);
        let is_taken = server.receive(peer.number, &damaged).is_ok();
        promise(is_taken || look(server) == before, "a refused request changes nothing")?;
    } else {
        // After damage that was taken, either end may rightly refuse what the other says.
        let _ = server.receive(peer.number, &message);
    }
    while server.serve(peer.number).is_some() {}
    Ok(())
}

fn send_update(server: &mut Engine, peer: &mut Peer, damage: &mut Damage) -> Result<(), &'static str> {
    let ((_, update), client) = (server.update(peer.number), &mut peer.client);
    let (number, pending, view) = (client.confirmed_number(), client.pending(), client.view());
    if client.receive(&damage.next(&update).unwrap_or(update)).is_err() {
        let is_same = (number, pending) == (client.confirmed_number(), client.pending());
        promise(is_same && same_state(&view, &client.view()), "a refused update changes nothing")?;
    }
    client.advance_to(Micros(server.state().now.0.saturating_add(LEAD.0)));
    std::hint::black_box((client.confirmed(), client.take_answers(), client.take_heard()));
    Ok(())
}
