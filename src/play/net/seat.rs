//! One client's place at the server: its link, its requests as they are run, and the updates sent to it.

use super::{
    NetCounts,
    client::{Client, Mark, Parcel},
    ledger::Sent,
    wire::{Direction, Wire},
};
use crate::{
    backend::{Engine, EngineClient},
    play::{
        finding::{Fault, Halt},
        host::Host,
        pair::Results,
    },
};
use gas_schema::{ActorNumber, Link, Micros, Name, Outcome, RequestKey};
use std::sync::Arc;

/// A view replays every timer in its lead at each update, so a scenario with a longer one would never end.
const MOST_LEAD: Micros = Micros(3_600_000_000);

/// A client's message, with how many requests it had made by then.
type Message = (Arc<[u8]>, usize);

#[derive(Clone)]
pub(super) struct Seat {
    pub client: Client,
    /// How many steps the server has taken since the client joined.
    pub steps: u64,
    /// How many of them the last update sent holds.
    steps_sent: u64,
    up: Wire<Message>,
    down: Wire<Arc<Parcel>>,
}

impl Seat {
    pub fn join(host: &mut Host, name: &Name, owns: Vec<ActorNumber>, link: Link) -> Result<Self, Halt> {
        let lead = link.lead.unwrap_or(link.latency);
        if lead > MOST_LEAD {
            return Err(Halt::Unplayable(format!("a client's clock may be at most {MOST_LEAD} s ahead")));
        }
        let engine = EngineClient::new(host.setup.core.as_ref().ok_or_else(no_engine)?);
        let number = server(host)?.join(&owns);
        let first = parcel(host, number, &owns, lead, Mark { time: host.now, ..Mark::default() })?;
        let mut seat = Self {
            client: Client::new(name.clone(), number, owns, lead, engine, first),
            steps: 0,
            steps_sent: 0,
            up: Wire::new(link, host.seed, number, Direction::ToServer, host.now),
            down: Wire::new(link, host.seed, number, Direction::ToClient, host.now),
        };
        seat.client.start(host).map_err(|fault| seat.own(fault))?;
        seat.send_message(host.now);
        Ok(seat)
    }

    pub fn leave(self, host: &mut Host) -> Result<(), Halt> {
        server(host)?.leave(self.client.number);
        Ok(())
    }

    /// When something is next due here.
    pub fn next_event(&self, host: &Host) -> Option<Micros> {
        let request = self.client.ledger.next_due(host.now).map(|(_, due)| due);
        let resends = [self.client_resend(), self.server_resend(host)];
        [self.up.next_arrival(), self.down.next_arrival(), request].into_iter().chain(resends).flatten().min()
    }

    fn client_resend(&self) -> Option<Micros> {
        (!self.client.ledger.pending().is_empty()).then(|| self.up.resend_due())
    }

    fn server_resend(&self, host: &Host) -> Option<Micros> {
        host.pair.core.as_ref()?.unconfirmed(self.client.number).then(|| self.down.resend_due())
    }

    pub fn send_message(&mut self, now: Micros) {
        self.up.send(now, (self.client.engine.message().into(), self.client.ledger.count()));
    }

    /// Hands the server the messages that have arrived.
    pub fn deliver_messages(&mut self, host: &mut Host) -> Result<(), Halt> {
        while let Some((bytes, requests)) = self.up.take(host.now) {
            let refused = |why| self.own(Fault::desync("Delivery", format!("the server refuses its message: {why}")));
            server(host)?.receive(self.client.number, &bytes).map_err(refused)?;
            self.client.ledger.arrive(requests, host.now);
        }
        Ok(())
    }

    /// Runs the next request on the engines, if it is due (NET-3).
    pub fn serve(&self, host: &mut Host) -> Result<Option<(Sent, Results)>, Halt> {
        let Client { number, owns, ledger, .. } = &self.client;
        let due = ledger.next_due(host.now);
        let (expected, told) = (due.map(|(sent, time)| (sent.key, time)), server(host)?.next_request(*number));
        if told != expected {
            let [told, expected] = [told, expected]
                .map(|next| next.map_or("no request".into(), |(key, time)| format!("request {key} at {time} s")));
            let detail = format!("the server is to run {told}, and should run {expected}");
            return Err(self.own(Fault::desync("Delivery", detail)).into());
        }
        let Some((sent, _)) = due.filter(|(_, time)| *time == host.now) else { return Ok(None) };
        host.prepare();
        let Some(first) = server(host)?.serve(*number).filter(|served| served.key == sent.key) else {
            let detail = format!("request {} is due, and the server does not run it", sent.key);
            return Err(self.own(Fault::desync("Delivery", detail)).into());
        };
        let second = host.pair.oracle.as_mut().map(|oracle| {
            let served = oracle.serve(
                RequestKey { client: *number, key: sent.key },
                owns,
                &sent.request,
                sent.stamp,
                sent.arrival,
            );
            Outcome { refusal: served.rejection, trace: served.outcome.trace }
        });
        Ok(Some((sent.clone(), Results { first: first.outcome, second })))
    }

    /// Sends an update if a step has run since the last, or it is time to send afresh.
    pub fn send_update(&mut self, host: &mut Host) -> Result<(), Halt> {
        if self.steps == self.steps_sent && self.server_resend(host).is_none_or(|due| due > host.now) {
            return Ok(());
        }
        let Client { number, owns, lead, ledger, shots, surprises, .. } = &self.client;
        let (time, steps) = (host.now, self.steps);
        let mark = Mark { time, steps, requests: ledger.ran, shots: shots.len(), surprises: surprises.len() };
        self.down.send(time, Arc::new(parcel(host, *number, owns, *lead, mark)?));
        self.steps_sent = steps;
        Ok(())
    }

    /// The client takes the updates that have arrived, and sends what it has to.
    pub fn deliver_updates(&mut self, host: &mut Host, counts: &mut NetCounts) -> Result<(), Halt> {
        while let Some(parcel) = self.down.take(host.now) {
            self.client.take(host, parcel, counts).map_err(|fault| self.own(fault))?;
            self.send_message(host.now);
        }
        if self.client_resend().is_some_and(|due| due <= host.now) {
            self.send_message(host.now);
        }
        Ok(())
    }

    /// Says whose fault it is.
    pub fn own(&self, fault: Fault) -> Fault {
        Fault { detail: format!("on {}, {}", self.client.name, fault.detail), ..fault }
    }
}

fn parcel(host: &mut Host, client: u32, owns: &[ActorNumber], lead: Micros, mark: Mark) -> Result<Parcel, Halt> {
    host.toil(ticks_within(host, owns, lead))?;
    let (number, bytes) = server(host)?.update(client);
    Ok(Parcel { number, bytes, truth: host.pair.oracle.as_ref().map(|oracle| oracle.update_for(client, owns)), mark })
}

/// About how many ticks a view will replay on an update.
fn ticks_within(host: &Host, owns: &[ActorNumber], lead: Micros) -> u64 {
    let all = host.setup.book.rules.settings.predict_targets;
    let simulated = host.pair.state().actors.iter().filter(|actor| all || owns.contains(&actor.number));
    simulated.flat_map(|actor| &actor.effects).filter_map(|effect| lead.0.checked_div(effect.period?.0)).sum()
}

fn server(host: &mut Host) -> Result<&mut Engine, Halt> {
    host.pair.core.as_mut().ok_or_else(no_engine)
}

fn no_engine() -> Halt {
    Halt::Unplayable("the oracle has no messages, so it cannot play a scenario with clients alone".into())
}
