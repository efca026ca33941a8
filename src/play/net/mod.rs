//! The seeded network of NET-11, and the laws of prediction.

mod client;
mod counts;
mod cues;
mod ledger;
mod preview;
mod prophecy;
mod seat;
#[cfg(test)]
mod tests;
mod wire;

pub use counts::{Cause, NetCounts};

use super::{
    Scene,
    cast::named_actors,
    finding::Halt,
    host::{Host, later},
};
use client::Client;
use gas_schema::{Command, Link, Micros, Name, Outcome, Refusal, Request, Step};
use prophecy::{Origin, ServerStep, first_ability};
use seat::Seat;

/// How long `sync` waits.
const PATIENCE: Micros = Micros(60_000_000);

/// The clients that are present, oldest first.
#[derive(Clone, Default)]
pub(super) struct Network {
    seats: Vec<Seat>,
    /// Each actor's draws after the server's last step, in spawn order.
    draws: Vec<u64>,
    pub counts: NetCounts,
}

impl Network {
    pub fn is_empty(&self) -> bool {
        self.seats.is_empty()
    }

    pub fn client(&self, name: &Name) -> Option<&Client> {
        self.present(name).ok()
    }

    pub fn present(&self, name: &Name) -> Result<&Client, Halt> {
        Ok(&self.seats[self.place(name)?].client)
    }

    fn place(&self, name: &Name) -> Result<usize, Halt> {
        let place = self.seats.iter().position(|seat| seat.client.name == *name);
        place.ok_or_else(|| Halt::Unplayable(format!("the client `{name}` has not joined, or has left")))
    }

    /// A client that has the name already leaves first.
    pub fn join(&mut self, host: &mut Host, name: &Name, owns: &[Name], link: Link) -> Result<(), Halt> {
        if self.client(name).is_some() {
            self.leave(host, name)?;
        }
        // The twin gets no messages, so it cannot follow from here on.
        host.pair.compare_twin(&host.setup.book, &host.cast)?;
        host.pair.twin = None;
        self.drew(host);
        let owns = owns.iter().filter_map(|actor| host.cast.number(actor)).collect();
        self.seats.push(Seat::join(host, name, owns, link)?);
        Ok(())
    }

    pub fn leave(&mut self, host: &mut Host, name: &Name) -> Result<(), Halt> {
        self.seats.remove(self.place(name)?).leave(host)
    }

    /// Gives the reason if nothing is sent.
    pub fn request(
        &mut self,
        host: &mut Host,
        client: &Name,
        request: &Request<Name>,
        label: Option<&Name>,
    ) -> Result<Option<Refusal>, Halt> {
        let place = self.place(client)?;
        let seat = &mut self.seats[place];
        host.toil(1)?;
        let refusal = seat.client.request(host, request, label).map_err(|fault| seat.own(fault))?;
        match refusal {
            Some(reason) => {
                host.last.note_refusal(reason);
                host.printer.iter_mut().for_each(|printer| printer.refusal(1, reason));
            }
            None => {
                self.counts.requests += 1;
                seat.send_message(host.now);
            }
        }
        Ok(refusal)
    }

    /// Says what each client still lacks, if they are not in step in time.
    pub fn sync(&mut self, host: &mut Host) -> Result<Vec<String>, Halt> {
        let deadline = later(host.now, PATIENCE);
        let pending = |seat: &Seat| seat.client.ledger.pending().len();
        self.advance(host, deadline, |_, network| network.seats.iter().all(|seat| pending(seat) == 0))?;
        let steps: Vec<_> = self.seats.iter().map(|seat| seat.steps).collect();
        let behind = |(seat, steps): &(&Seat, &u64)| pending(seat) > 0 || seat.client.parcel.mark.steps < **steps;
        self.advance(host, deadline, |_, network| !network.seats.iter().zip(&steps).any(|seat| behind(&seat)))?;
        let lacks = |(seat, _): (&Seat, _)| match pending(seat) {
            0 => format!("after {PATIENCE} s, {} still lacks an update", seat.client.name),
            count => format!("after {PATIENCE} s, {} still has {count} pending", seat.client.name),
        };
        Ok(self.seats.iter().zip(&steps).filter(behind).map(lacks).collect())
    }

    /// Goes from instant to instant, to `until` or to the first after which it is `done`.
    pub fn advance(&mut self, host: &mut Host, until: Micros, done: impl Fn(&Host, &Self) -> bool) -> Result<(), Halt> {
        while host.now < until && !done(host, self) {
            let next = self.next_event(host).into_iter().chain(host.pair.next_timer()).fold(until, Micros::min);
            self.instant(host, next.max(host.now))?;
            host.toil(1)?;
        }
        Ok(())
    }

    pub fn after_line(&mut self, host: &mut Host) -> Result<(), Halt> {
        if self.is_empty() {
            return Ok(());
        }
        self.instant(host, host.now)?;
        self.seats.iter_mut().try_for_each(|seat| Ok(seat.client.keep_up(host).map_err(|fault| seat.own(fault))?))
    }

    fn next_event(&self, host: &Host) -> Option<Micros> {
        self.seats.iter().filter_map(|seat| seat.next_event(host)).min()
    }

    /// All that happens at one instant, in NET-11's order. A link with no latency takes several rounds.
    fn instant(&mut self, host: &mut Host, time: Micros) -> Result<(), Halt> {
        loop {
            while host.fire(time, &mut |host, outcome| self.see(host, outcome, |_| Origin::Timer))? {}
            for place in 0..self.seats.len() {
                self.seats[place].deliver_messages(host)?;
                while self.serve(host, place)? {}
            }
            self.seats.iter_mut().try_for_each(|seat| seat.send_update(host))?;
            self.seats.iter_mut().try_for_each(|seat| seat.deliver_updates(host, &mut self.counts))?;
            if self.next_event(host).is_none_or(|next| next > time) {
                return Ok(());
            }
            host.toil(1)?;
        }
    }

    /// Runs a client's next request, and says whether one was due.
    fn serve(&mut self, host: &mut Host, place: usize) -> Result<bool, Halt> {
        let Some((sent, results)) = self.seats[place].serve(host)? else { return Ok(false) };
        let client = &mut self.seats[place].client;
        client.ledger.run(results.first.refusal, first_ability(&results.first.trace));
        if let Some(printer) = &mut host.printer {
            let written = Step::Command(Command::Request(sent.written.clone()));
            printer.heading(host.now, format!("the server runs request {} of {}: {written}", sent.key, client.name));
        }
        host.show(|| Some(Scene::Serving { client: client.number, key: sent.key }));
        let origin = |seat| if seat == place { Origin::Own(&sent) } else { Origin::OtherClient(sent.request.actor) };
        host.conclude(None, results, 2, &mut |host, outcome| self.see(host, outcome, origin))?;
        Ok(true)
    }

    pub fn see_command(&mut self, host: &Host, command: &Command, outcome: &Outcome) {
        if !self.is_empty() {
            let named: Vec<_> = named_actors(command).filter_map(|name| host.cast.number(name)).collect();
            self.see(host, outcome, |_| Origin::Host(&named));
        }
    }

    /// Notes a step of the server for each client. `origin` is given the client's place.
    fn see<'a>(&mut self, host: &Host, outcome: &Outcome, origin: impl Fn(usize) -> Origin<'a>) {
        let step = ServerStep { book: &host.setup.book, outcome, after: host.pair.state(), drew: self.drew(host) };
        for (place, Seat { client, steps, .. }) in self.seats.iter_mut().enumerate() {
            *steps += 1;
            client.surprises.extend(step.surprise(origin(place), &client.owns));
            client.shots.extend(host.pair.oracle.iter().flat_map(|oracle| oracle.one_shots()).cloned());
        }
    }

    /// Whether an actor has made a draw since this was last asked.
    fn drew(&mut self, host: &Host) -> bool {
        self.draws.resize(host.cast.len(), 0);
        let mut drew = false;
        for actor in &host.pair.state().actors {
            if let Some(known) = self.draws.get_mut(actor.number.0 as usize) {
                drew |= std::mem::replace(known, actor.draws) < actor.draws;
            }
        }
        drew
    }
}
