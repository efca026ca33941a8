//! The seeded network of NET-11, and the laws of prediction.

mod client;
mod connection;
mod counts;
mod cues;
mod link;
mod preview;
mod prophecy;
mod replay_work;
mod requests;
#[cfg(test)]
mod tests;

pub use counts::{Cause, NetCounts};

use super::{Observation, error::EarlyEnd, host::Host};
use crate::engines::later;
use crate::flaws::HostScope;
use crate::index::{actor_in, named_actors};
use crate::laws::Law;
use client::Client;
use connection::{Connection, server};
use gas_schema::{Command, Link, Micros, Name, Outcome, Refusal, Request, RequestKey, Step};
use prophecy::{ServerStep, StepOrigin, first_ability};
use std::collections::BTreeSet;

/// How long `sync` waits.
const SYNC_TIMEOUT: Micros = Micros(60_000_000);

/// The clients that are present, oldest first.
#[derive(Default)]
pub(super) struct Network {
    seed: u64,
    connections: Vec<Connection>,
    pub counts: NetCounts,
}

impl Network {
    pub fn new(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.connections.is_empty()
    }

    pub fn client(&self, name: &Name) -> Option<&Client> {
        self.present(name).ok()
    }

    pub fn present(&self, name: &Name) -> Result<&Client, EarlyEnd> {
        Ok(&self.connections[self.place(name)?].client)
    }

    fn place(&self, name: &Name) -> Result<usize, EarlyEnd> {
        let place = self.connections.iter().position(|connection| connection.client.name == *name);
        place.ok_or_else(|| EarlyEnd::Unplayable(format!("the client `{name}` has not joined, or has left")))
    }

    /// Connects a client. An existing client of the same name leaves first.
    pub fn join(&mut self, host: &mut Host, name: &Name, owns: &[Name], link: Link) -> Result<(), EarlyEnd> {
        if self.client(name).is_some() {
            self.leave(host, name)?;
        }

        let owns = owns.iter().filter_map(|actor| host.names.number(actor)).collect();
        self.connections.push(Connection::join(host, name, owns, link, self.seed)?);
        Ok(())
    }

    pub fn leave(&mut self, host: &mut Host, name: &Name) -> Result<(), EarlyEnd> {
        self.connections.remove(self.place(name)?).leave(host)
    }

    /// NET-13: a change of the relevant actors counts as a step for the client.
    pub fn set_relevant(&mut self, host: &mut Host, name: &Name, actors: Option<&[Name]>) -> Result<(), EarlyEnd> {
        let place = self.place(name)?;
        let Connection { client, steps, .. } = &mut self.connections[place];
        let numbers =
            actors.map(|actors| actors.iter().filter_map(|actor| host.names.number(actor)).collect::<BTreeSet<_>>());
        let relevant = numbers.map(Vec::from_iter);
        host.engines.untraced();
        for server in host.engines.engines().filter_map(|engine| engine.server()) {
            server.set_relevant(client.number, relevant.as_deref());
        }
        *steps += u64::from(relevant != client.relevant);
        client.relevant = relevant;
        Ok(())
    }

    /// Has a client make a request. Returns the refusal if the client does not send it.
    pub fn request(
        &mut self,
        host: &mut Host,
        client: &Name,
        request: &Request<Name>,
        label: Option<&Name>,
    ) -> Result<Option<Refusal>, EarlyEnd> {
        let place = self.place(client)?;
        if host.setup.options.keeps_to_host
            && !HostScope::of(&host.setup.rules).allows_request(request, &|| host.evaluator())
        {
            return Err(EarlyEnd::Spent);
        }
        let connection = &mut self.connections[place];
        host.limits.charge_network(1)?;
        connection.charge_view(host)?;
        let refusal =
            connection.client.request(host, request, label).map_err(|fault| connection.with_client_name(fault))?;
        match refusal {
            Some(reason) => {
                host.last.note_refusal(reason);
                host.output.printer.iter_mut().for_each(|printer| printer.refusal(1, reason));
            }
            None => {
                self.counts.requests += 1;
                connection.send_message(host.now());
            }
        }
        Ok(refusal)
    }

    /// Advances until every client has caught up. On a timeout, returns what each one still lacks.
    pub fn sync(&mut self, host: &mut Host) -> Result<Vec<String>, EarlyEnd> {
        let deadline = later(host.now(), SYNC_TIMEOUT);
        let pending = |connection: &Connection| connection.client.requests.pending().len();
        self.advance(host, deadline, |_, network| {
            network.connections.iter().all(|connection| pending(connection) == 0)
        })?;
        let steps: Vec<_> = self.connections.iter().map(|connection| connection.steps).collect();
        let behind = |(connection, steps): &(&Connection, &u64)| {
            pending(connection) > 0 || connection.client.update.progress.steps < **steps
        };
        self.advance(host, deadline, |_, network| {
            !network.connections.iter().zip(&steps).any(|connection| behind(&connection))
        })?;
        for connection in &self.connections {
            connection.client.check_listeners(host).map_err(|fault| connection.with_client_name(fault))?;
        }
        let lacks = |(connection, _): (&Connection, _)| match pending(connection) {
            0 => format!("after {SYNC_TIMEOUT} s, {} still lacks an update", connection.client.name),
            count => format!("after {SYNC_TIMEOUT} s, {} still has {count} pending", connection.client.name),
        };
        Ok(self.connections.iter().zip(&steps).filter(behind).map(lacks).collect())
    }

    /// Plays each instant that has an event, until the clock reaches `until` or `done` holds.
    pub fn advance(
        &mut self,
        host: &mut Host,
        until: Micros,
        done: impl Fn(&Host, &Self) -> bool,
    ) -> Result<(), EarlyEnd> {
        while host.now() < until && !done(host, self) {
            let next = self.next_event(host).into_iter().chain(host.engines.next_timer()).fold(until, Micros::min);
            self.instant(host, next.max(host.now()))?;
            host.limits.charge_network(1)?;
        }
        Ok(())
    }

    pub fn after_line(&mut self, host: &mut Host) -> Result<(), EarlyEnd> {
        if self.is_empty() {
            return Ok(());
        }
        self.instant(host, host.now())?;
        self.connections.iter_mut().try_for_each(|connection| {
            connection.charge_view(host)?;
            Ok(connection.client.keep_up(host).map_err(|fault| connection.with_client_name(fault))?)
        })
    }

    fn next_event(&self, host: &mut Host) -> Option<Micros> {
        self.connections.iter().filter_map(|connection| connection.next_event(host)).min()
    }

    /// All that happens at one instant, in NET-11's order. A link with no latency takes several rounds.
    fn instant(&mut self, host: &mut Host, time: Micros) -> Result<(), EarlyEnd> {
        loop {
            while host.fire(time, &mut |host, outcome| self.see(host, outcome, |_| StepOrigin::Timer))? {}
            self.connections.iter_mut().try_for_each(|connection| connection.deliver_messages(host))?;
            self.serve_due_requests(host)?;
            self.connections.iter_mut().try_for_each(|connection| connection.send_update(host))?;
            self.connections
                .iter_mut()
                .try_for_each(|connection| connection.deliver_updates(host, &mut self.counts))?;
            if self.next_event(host).is_none_or(|next| next > time) {
                return Ok(());
            }
            host.limits.charge_network(1)?;
        }
    }

    /// NET-3: runs the requests that are due, client by client. The server must then have no other.
    fn serve_due_requests(&mut self, host: &mut Host) -> Result<(), EarlyEnd> {
        for place in 0..self.connections.len() {
            while self.serve(host, place)? {}
        }
        let Some((RequestKey { client, key }, _)) = server(host)?.serve_next() else { return Ok(()) };
        Err(Law::Delivery.broken(format!("the server runs request {key} of client {client}, which is not due")).into())
    }

    /// Runs a client's next request, and says whether one was due.
    fn serve(&mut self, host: &mut Host, place: usize) -> Result<bool, EarlyEnd> {
        let Some((sent, outcomes)) = self.connections[place].serve(host)? else { return Ok(false) };
        let client = &mut self.connections[place].client;
        client.requests.run(outcomes.lead.refusal, first_ability(&outcomes.lead.trace));
        let now = host.now();
        if let Some(printer) = &mut host.output.printer {
            let written = Step::Command(Command::Request(sent.written.clone()));
            printer.heading(now, format!("the server runs request {} of {}: {written}", sent.key, client.name));
        }
        host.show(|| Some(Observation::Serving { client: client.number, key: sent.key }));
        let origin = |connection| {
            if connection == place { StepOrigin::Own(&sent) } else { StepOrigin::OtherClient(sent.request.actor) }
        };
        host.after_step(None, outcomes, 2, &mut |host, outcome| self.see(host, outcome, origin))?;
        Ok(true)
    }

    pub fn see_command(&mut self, host: &mut Host, command: &Command, outcome: &Outcome) {
        if !self.is_empty() {
            let named: Vec<_> = named_actors(command).filter_map(|name| host.names.number(name)).collect();
            self.see(host, outcome, |_| StepOrigin::Host(&named));
        }
    }

    /// Notes a step of the server for each client. `origin` is given the client's place.
    fn see<'a>(&mut self, host: &mut Host, outcome: &Outcome, origin: impl Fn(usize) -> StepOrigin<'a>) {
        let observed = host.engines.observed();
        let drew = observed
            .touched_actors()
            .any(|actor| actor.draws > actor_in(&observed.before, actor.number).map_or(0, |was| was.draws));
        let step = ServerStep { rules: &host.setup.rules, outcome, after: &observed.state, drew };
        for (place, Connection { client, steps, .. }) in self.connections.iter_mut().enumerate() {
            *steps += 1;
            client.unpredictable_steps.extend(step.unpredictable(origin(place), &client.owns));
            if step.touches_view(&client.owns) {
                client.replay_work.note(host.now(), outcome.trace.len());
            }
        }
        if let Some(model) = host.engines.server_model() {
            self.connections.iter_mut().for_each(|it| it.client.note_one_shots(model.one_shots()));
        }
    }
}
