//! The `messages` target: a damaged request or update is refused and changes nothing, or is taken and play goes on.

use super::Failure;
use super::damage::{self, Damage, promise};
use crate::compare::same_state;
use crate::engines::{CoreClient, CoreEngine, Engine, MessageServer, Tracing};
use crate::explore::generate::Focus;
use gas_core::{Listen, Rules, World};
use gas_schema::{Micros, Name, Scenario, Step};

/// How far clients' clocks are ahead.
const LEAD: Micros = Micros(50_000);

/// A size under which most updates come in parts.
const SMALL_MESSAGE: usize = 160;

pub(super) fn try_input(bytes: &[u8]) -> Result<(), Failure> {
    damage::try_input(bytes, Focus::Prediction, play_damaged)
}

struct ConnectedClient {
    name: Name,
    number: u32,
    client: CoreClient,
}

fn play_damaged(rules: &Rules, scenario: &Scenario, mut damage: Damage) -> Result<(), &'static str> {
    let mut server = CoreEngine::new(World::new(rules, scenario.seed), Listen::Trace);
    if scenario.seed.is_multiple_of(3) {
        server.set_message_size(SMALL_MESSAGE);
    }
    let mut peers: Vec<ConnectedClient> = Vec::new();
    for line in &scenario.lines {
        match &line.step {
            Step::Client(name, owned, _) => {
                let owned: Vec<_> = owned.iter().filter_map(|actor| server.actor_number(actor)).collect();
                let (number, client) = server.join(&owned);
                peers.push(ConnectedClient { name: name.clone(), number, client });
            }
            Step::Request(name, request, _) => {
                let peer = peers.iter_mut().rfind(|peer| peer.name == *name);
                if let (Some(peer), Some(request)) = (peer, request.map(|actor| server.actor_number(actor))) {
                    let _ = server.predict(&mut peer.client, &request);
                }
            }
            Step::Relevant(name, actors) => {
                let actors: Option<Vec<_>> =
                    actors.as_ref().map(|it| it.iter().filter_map(|actor| server.actor_number(actor)).collect());
                peers
                    .iter()
                    .filter(|peer| peer.name == *name)
                    .for_each(|peer| server.set_relevant(peer.number, actors.as_deref()));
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

fn send_requests(server: &mut CoreEngine, peer: &ConnectedClient, damage: &mut Damage) -> Result<(), &'static str> {
    let (message, now) = (peer.client.message(), server.observe().now);
    // A wait that was cut short can leave timers due. `receive` fires them, which must not pass for the message's doing.
    while server.fire_timer(now).is_some() {}
    if let Some(damaged) = damage.next(&message) {
        let mut untouched = server.clone();
        if server.receive(peer.number, &damaged, now).is_err() {
            let is_same = after_a_while(&mut server.clone(), peer) == after_a_while(&mut untouched, peer);
            promise(is_same, "a refused request changes nothing")?;
        }
    } else {
        // The result is ignored, since after accepted damage either end may rightly refuse an intact message.
        let _ = server.receive(peer.number, &message, now);
    }
    while server.serve_next().is_some() {}
    Ok(())
}

/// Advances by the clients' lead, runs the requests that are then due, and returns the server's next update.
fn after_a_while(server: &mut CoreEngine, peer: &ConnectedClient) -> Vec<u8> {
    damage::advance(server, LEAD);
    while server.serve_next().is_some() {}
    server.update(peer.number)
}

fn send_update(server: &mut CoreEngine, peer: &mut ConnectedClient, damage: &mut Damage) -> Result<(), &'static str> {
    let (update, client) = (server.update(peer.number), &mut peer.client);
    let (message, view) = (client.message(), client.view());
    if client.receive(&damage.next(&update).unwrap_or(update)).is_err() {
        promise(message == client.message() && same_state(&view, &client.view()), "a refused update changes nothing")?;
    }
    // A client that took no update does not catch up, since its view could tick millions of times in a long wait.
    client.advance_to(Micros(server.observe().now.0.min(client.now().0).saturating_add(LEAD.0)));
    std::hint::black_box((client.confirmed(), client.take_answers(), client.take_heard()));
    Ok(())
}
