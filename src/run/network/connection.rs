//! The server's connection to one client: its link, its requests as they are run, and the updates sent to it.

use super::client::{Client, SentUpdate, ServerProgress};
use super::link::{Direction, OneWayLink};
use super::{
    NetCounts,
    prophecy::{SimulatedActors, withholds_simulated},
    requests::SentRequest,
};
use crate::compare::Outcomes;
use crate::engines::{DueRequest, MessageServer};
use crate::flaws::Fault;
use crate::laws::{self, Law};
use crate::random::SplitMix;
use crate::run::error::EarlyEnd;
use crate::run::host::Host;
use gas_schema::{ActorNumber, Link, Micros, Name, RequestKey};
use std::sync::Arc;

/// A view replays every timer in its lead at each update, so a scenario with a longer one would never end.
const MOST_LEAD: Micros = Micros(3_600_000_000);

/// A client's message, with how many requests it had made by then.
type Message = (Arc<[u8]>, usize);

pub(super) struct Connection {
    pub client: Client,
    /// How many steps the server has taken since the client joined.
    pub steps: u64,
    /// How many of them the last update sent holds.
    steps_sent: u64,
    updates_sent: u64,
    up: OneWayLink<Message>,
    down: OneWayLink<Arc<SentUpdate>>,
}

impl Connection {
    pub fn join(host: &mut Host, name: &Name, owns: Vec<ActorNumber>, link: Link, seed: u64) -> Result<Self, EarlyEnd> {
        let lead = link.lead.unwrap_or(link.latency);
        if lead > MOST_LEAD {
            return Err(EarlyEnd::Unplayable(format!("a client's clock may be at most {MOST_LEAD} s ahead")));
        }
        let (number, engine) = server(host)?.join(&owns);
        host.engines.other_servers().for_each(|server| drop(server.join(&owns)));
        let first = make_update(
            host,
            (number, 1),
            (&owns, None),
            lead,
            ServerProgress { time: host.now(), ..ServerProgress::default() },
        )?;
        let mut connection = Self {
            client: Client::new(name.clone(), number, owns, lead, engine, first),
            steps: 0,
            steps_sent: 0,
            updates_sent: 1,
            up: OneWayLink::new(link, seed, number, Direction::ToServer, host.now()),
            down: OneWayLink::new(link, seed, number, Direction::ToClient, host.now()),
        };
        connection.client.start(host).map_err(|fault| connection.with_client_name(fault))?;
        connection.send_message(host.now());
        Ok(connection)
    }

    pub fn leave(self, host: &mut Host) -> Result<(), EarlyEnd> {
        host.engines.untraced();
        host.engines.engines().filter_map(|engine| engine.server()).for_each(|it| it.leave(self.client.number));
        Ok(())
    }

    pub fn next_event(&self, host: &mut Host) -> Option<Micros> {
        let request = self.client.requests.next_due(host.now()).map(|(_, due)| due);
        let resends = [self.client_resend(), self.server_resend(host)];
        [self.up.next_arrival(), self.down.next_arrival(), request].into_iter().chain(resends).flatten().min()
    }

    fn client_resend(&self) -> Option<Micros> {
        (!self.client.requests.pending().is_empty()).then(|| self.up.resend_due())
    }

    fn server_resend(&self, host: &mut Host) -> Option<Micros> {
        host.engines.server()?.has_news(self.client.number).then(|| self.down.resend_due())
    }

    pub fn send_message(&mut self, now: Micros) {
        self.up.send(now, (self.client.engine.message().into(), self.client.requests.count()));
    }

    /// Hands the server the messages that have arrived.
    pub fn deliver_messages(&mut self, host: &mut Host) -> Result<(), EarlyEnd> {
        while let Some((bytes, requests)) = self.up.take(host.now()) {
            let refused =
                |why| self.with_client_name(Law::Delivery.broken(format!("the server refuses its message: {why}")));
            let (client, now) = (self.client.number, host.now());
            server(host)?.receive(client, &bytes, now).map_err(refused)?;
            host.engines.other_servers().try_for_each(|server| server.receive(client, &bytes, now)).map_err(refused)?;
            self.client.requests.arrive(requests, host.now());
        }
        Ok(())
    }

    /// Runs the next request on the engines, if it is due (NET-3).
    pub fn serve(&self, host: &mut Host) -> Result<Option<(SentRequest, Outcomes)>, EarlyEnd> {
        let Client { number, owns, requests, .. } = &self.client;
        let Some((sent, _)) = requests.next_due(host.now()).filter(|(_, due)| *due == host.now()) else {
            return Ok(None);
        };
        let (key, stamp, arrival) = (RequestKey { client: *number, key: sent.key }, sent.stamp, sent.arrival);
        host.before_step();
        let served = host.engines.serve(&DueRequest { key, owns, request: &sent.request, stamp, arrival });
        let outcomes = served.map_err(|ran| {
            let ran = ran.map_or("none".into(), |ran| format!("request {} of client {}", ran.key, ran.client));
            self.with_client_name(
                Law::Delivery.broken(format!("request {} is due, and the server runs {ran}", sent.key)),
            )
        })?;
        Ok(Some((sent.clone(), outcomes)))
    }

    /// Sends an update if a step has run since the last, or it is time to send afresh.
    pub fn send_update(&mut self, host: &mut Host) -> Result<(), EarlyEnd> {
        if self.steps == self.steps_sent && self.server_resend(host).is_none_or(|due| due > host.now()) {
            return Ok(());
        }
        let Client { number, owns, relevant, lead, requests, shots, unpredictable_steps, .. } = &self.client;
        let (time, steps) = (host.now(), self.steps);
        let progress = ServerProgress {
            time,
            steps,
            requests: requests.ran,
            shots: shots.len(),
            unpredictable_steps: unpredictable_steps.len(),
        };
        self.updates_sent += 1;
        self.down.send(
            time,
            Arc::new(make_update(host, (*number, self.updates_sent), (owns, relevant.as_deref()), *lead, progress)?),
        );
        self.steps_sent = steps;
        Ok(())
    }

    /// The client takes the updates that have arrived, and sends what it has to.
    pub fn deliver_updates(&mut self, host: &mut Host, counts: &mut NetCounts) -> Result<(), EarlyEnd> {
        while let Some(update) = self.down.take(host.now()) {
            self.charge_view(host)?;
            self.client.take(host, update, counts).map_err(|fault| self.with_client_name(fault))?;
            self.send_message(host.now());
        }
        if self.client_resend().is_some_and(|due| due <= host.now()) {
            self.send_message(host.now());
        }
        Ok(())
    }

    /// Charges the case for computing this client's view once more.
    pub fn charge_view(&mut self, host: &mut Host) -> Result<(), EarlyEnd> {
        let Client { replay_work, update, lead, requests, .. } = &mut self.client;
        let span = Micros(host.now().0 - update.progress.time.0 + lead.0);
        host.limits.charge_replay(requests.pending().len() as u64 + replay_work.estimate(host.now(), span))
    }

    /// Prefixes a fault's detail with this client's name.
    pub fn with_client_name(&self, fault: Fault) -> Fault {
        Fault { detail: format!("on {}, {}", self.client.name, fault.detail), ..fault }
    }
}

/// Makes update `number` for `client`, with the contents that the oracle expects.
fn make_update(
    host: &mut Host,
    (client, number): (u32, u64),
    (owns, relevant): (&[ActorNumber], Option<&[ActorNumber]>),
    lead: Micros,
    progress: ServerProgress,
) -> Result<SentUpdate, EarlyEnd> {
    let simulated = SimulatedActors::of(&host.setup.rules, host.engines.state(), owns, lead);
    host.limits.charge_network(simulated.ticks)?;
    // A server takes a message only if it confirms an update that it made, so every server makes each one.
    host.engines.untraced();
    host.engines.other_servers().for_each(|server| drop(server.update(client)));
    let expected = host.engines.server_model().map(|model| model.update_within(client, owns, relevant));
    let core = host.engines.lead().core().filter(|_| host.setup.law_inputs.is_some());
    let random = &mut SplitMix::new(&[client.into(), number]);
    let other = core.and_then(|core| laws::update_with_another_secret(core, client, relevant, random));
    let bytes = server(host)?.update(client);
    if let Some((_, secret)) = other.filter(|(other, _)| *other != bytes) {
        return Err(Law::Secrecy
            .broken(format!("{secret} is withheld from client {client}, and changes its update"))
            .into());
    }
    let withholds_simulated = withholds_simulated(&host.setup.rules, relevant);
    Ok(SentUpdate { number, bytes, expected, progress, simulated, withholds_simulated })
}

pub(super) fn server(host: &mut Host) -> Result<&mut dyn MessageServer, EarlyEnd> {
    let reason = "the oracle has no messages, so it cannot play a scenario with clients alone";
    host.engines.server().ok_or_else(|| EarlyEnd::Unplayable(reason.into()))
}
