//! One client: the engine's, with the oracle's view beside it. The laws History and View are here.

use super::{
    Cause, NetCounts,
    cues::Ear,
    ledger::{Ledger, Sent, answers_in_words, for_oracle},
    prophecy::{Surprise, came_true, is_correction, reaches_frozen},
};
use crate::{
    backend::EngineClient,
    play::{
        Scene,
        book::Book,
        cast::{Cast, Tally},
        difference::{Contrast, same_state},
        eval::{ClientFacts, Scope},
        finding::Fault,
        host::{Host, later},
    },
};
use gas_oracle::{OneShot, Update};
use gas_schema::{ActorNumber, Micros, Name, Refusal, Request, RequestKind, State};
use std::sync::Arc;

/// NET-2
const MOST_PENDING: usize = 256;

/// An update on its way, with what the harness knows of the server at that moment.
pub(super) struct Parcel {
    pub number: u64,
    pub bytes: Vec<u8>,
    /// What NET-8 takes, if the oracle plays.
    pub truth: Option<Update>,
    pub mark: Mark,
}

/// How far the server had got, in things that are counted for each client.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub time: Micros,
    pub steps: u64,
    pub requests: usize,
    pub shots: usize,
    pub surprises: usize,
}

#[derive(Clone)]
pub(in crate::play) struct Client {
    pub(super) name: Name,
    pub(super) number: u32,
    pub(super) owns: Vec<ActorNumber>,
    pub(super) lead: Micros,
    pub(super) engine: EngineClient,
    pub(super) ledger: Ledger,
    /// The server's one-shots since it joined.
    pub(super) shots: Vec<OneShot>,
    pub(super) surprises: Vec<Surprise>,
    pub(super) parcel: Arc<Parcel>,
    confirmed: State,
    view: State,
    pub(super) ear: Ear,
    tally: Tally,
    rejected: Vec<Name>,
    /// The keys of the requests that a replay undid while they were pending.
    undone: Vec<u32>,
    corrections: u64,
    /// How many of the entries that it has yet to hear a spectator has been shown.
    previewed: usize,
}

impl Client {
    /// A client that has yet to [`Client::start`].
    pub(super) fn new(
        name: Name,
        number: u32,
        owns: Vec<ActorNumber>,
        lead: Micros,
        engine: EngineClient,
        first: Parcel,
    ) -> Self {
        Self {
            name,
            number,
            owns,
            lead,
            engine,
            ledger: Ledger::default(),
            shots: Vec::new(),
            surprises: Vec::new(),
            parcel: Arc::new(first),
            confirmed: State::default(),
            view: State::default(),
            ear: Ear::default(),
            tally: Tally::default(),
            rejected: Vec::new(),
            undone: Vec::new(),
            corrections: 0,
            previewed: 0,
        }
    }

    pub fn view(&self) -> &State {
        &self.view
    }

    pub fn scope<'a>(&'a self, book: &'a Book, cast: &'a Cast) -> Scope<'a> {
        let (pending, corrections) = (self.engine.pending(), self.engine.corrections());
        let client = ClientFacts { pending, corrections, rejected: &self.rejected };
        Scope { client, ..Scope::new(book, cast, &self.tally, &self.view) }
    }

    /// Takes its first update, with its clock already ahead.
    pub(super) fn start(&mut self, host: &mut Host) -> Result<(), Fault> {
        self.engine.advance_to(later(host.now, self.lead));
        self.receive(&Arc::clone(&self.parcel), true)?;
        self.check_history(host)?;
        self.look(host, false, |name| format!("{name} joins"))
    }

    /// Moves its clock with the server's.
    pub(super) fn keep_up(&mut self, host: &mut Host) -> Result<(), Fault> {
        let clock = later(host.now, self.lead);
        if clock == self.view.now {
            return Ok(());
        }
        self.previewed = self.show_timers(host, clock);
        self.engine.advance_to(clock);
        self.look(host, false, |name| format!("{name} predicts"))
    }

    /// Gives the reason if nothing is sent.
    pub(super) fn request(
        &mut self,
        host: &mut Host,
        written: &Request<Name>,
        label: Option<&Name>,
    ) -> Result<Option<Refusal>, Fault> {
        self.rejected.retain(|rejected| Some(rejected) != label);
        self.ledger.forget_label(label);
        let (Some(request), Some(server)) = (written.map(|name| host.cast.number(name)), &host.pair.core) else {
            return Ok(Some(Refusal::NoActor));
        };
        let result = self.engine.request(server, &request);
        let ability = match &request.kind {
            RequestKind::Activate { ability, .. } => Some(ability.clone()),
            _ => None,
        };
        let (key, stamp) = (self.ledger.count() as u32 + 1, self.view.now);
        let (written, label) = (written.clone(), label.cloned());
        let sent = Sent { key, stamp, request, written, label, ability, arrival: stamp, rejection: None };
        self.check_sending(&sent, result)?;
        if result.is_ok() {
            host.show(|| Some(Scene::Sent { client: self.number, key, request: &sent.written }));
            self.ledger.push(sent);
        }
        self.look(host, result.is_ok(), |name| format!("{name} predicts request {key}, for {stamp}"))?;
        Ok(result.err())
    }

    /// NET-2
    fn check_sending(&self, sent: &Sent, result: Result<u32, Refusal>) -> Result<(), Fault> {
        let backlog = (self.ledger.pending().len() >= MOST_PENDING).then_some(Refusal::Backlog);
        let refused = match (&sent.ability, &self.parcel.truth) {
            (Some(_), Some(truth)) => {
                let pending = for_oracle(self.ledger.pending().iter().chain([sent]));
                gas_oracle::view(truth, &pending, sent.stamp).refusals.pop().flatten()
            }
            (Some(_), None) => result.err(),
            (None, _) => None,
        };
        let expected = refused.or(backlog).map_or(Ok(sent.key), Err);
        if result == expected || result.is_err_and(|reason| Some(reason) == backlog) {
            return Ok(());
        }
        let [expected, actual] = [expected, result].map(|result| match result {
            Ok(key) => format!("sent as request {key}"),
            Err(reason) => format!("refused as {reason}"),
        });
        Err(Fault::desync("View", format!("a request was {actual}, and should have been {expected}")))
    }

    pub(super) fn take(&mut self, host: &mut Host, parcel: Arc<Parcel>, counts: &mut NetCounts) -> Result<(), Fault> {
        let fresh = parcel.number > self.parcel.number;
        self.keep_up(host)?;
        self.receive(&parcel, fresh)?;
        if !fresh {
            return self.look(host, false, |name| format!("{name} ignores a stale update"));
        }
        let blame = self.blame(&parcel);
        self.try_prophecy(host, &parcel, counts)?;
        self.count_rejections(host, &parcel, counts);
        let answers = self.engine.take_answers();
        self.ledger.answer(parcel.mark.requests, &answers)?;
        self.ear.confirm(self.number, &self.shots[self.parcel.mark.shots..parcel.mark.shots]);
        self.parcel = parcel;
        self.check_history(host)?;
        let (taken, before) = (self.confirmed.now, std::mem::take(&mut self.view));
        self.look(host, !answers.is_empty(), |name| {
            let colon = if answers.is_empty() { "" } else { ": " };
            format!("{name} takes the update of {taken}{colon}{}", answers_in_words(&answers))
        })?;
        self.count_correction(&before, blame, counts)
    }

    fn receive(&mut self, parcel: &Parcel, fresh: bool) -> Result<(), Fault> {
        let number = parcel.number;
        let detail = match self.engine.receive(&parcel.bytes) {
            Ok(taken) if taken == fresh && (!fresh || self.engine.confirmed_number() == number) => return Ok(()),
            Ok(_) if fresh => format!("update {number} is the newest, and is not confirmed"),
            Ok(_) => format!("update {number} was taken after update {}", self.parcel.number),
            Err(why) => format!("update {number} was refused: {why}"),
        };
        Err(Fault::desync("History", detail))
    }

    fn check_history(&mut self, host: &Host) -> Result<(), Fault> {
        let mut truth = self.parcel.truth.as_ref().map(Update::state);
        self.confirmed = truth.take_if(|it| self.engine.has_confirmed(it)).unwrap_or_else(|| self.engine.confirmed());
        truth.map_or(Ok(()), |truth| agree("History", host, ["confirmed", "server"], [&self.confirmed, &truth]))
    }

    /// Hears what listeners were told, and tries View and Cues. `title` is printed if there is news, or `always`.
    fn look(&mut self, host: &mut Host, always: bool, title: impl Fn(&Name) -> String) -> Result<(), Fault> {
        let mut heard = self.engine.take_heard();
        // A listener hears only some of a trace, so indenting would put things under what did not cause them.
        heard.iter_mut().for_each(|entry| entry.depth = 0);
        if let Some(printer) = host.printer.as_mut().filter(|_| always || !heard.is_empty()) {
            printer.heading(host.now, title(&self.name));
            printer.entries(&host.setup.book, &host.cast, 2, &heard);
        }
        for entry in &heard {
            self.ear.hear(entry);
            self.tally.note(entry);
        }
        let clock = later(host.now, self.lead);
        let foreseen = |truth| gas_oracle::view(truth, &for_oracle(self.ledger.pending()), clock);
        let (mut state, one_shots) =
            self.parcel.truth.as_ref().map(foreseen).map(|it| (it.state, it.one_shots)).unzip();
        self.view = state.take_if(|it| self.engine.sees(it)).unwrap_or_else(|| self.engine.view());
        let unseen = heard.get(std::mem::take(&mut self.previewed)..).unwrap_or_default();
        self.show(host, unseen, &self.view, || title(&self.name));
        let (told, pending) = (self.engine.pending(), self.ledger.pending());
        if told != pending.len() {
            return Err(Fault::desync(
                "Delivery",
                format!("{} requests are unanswered, and {told} are pending", pending.len()),
            ));
        }
        if let Some(state) = &state {
            agree("View", host, ["engine", "oracle"], [&self.view, state])?;
        }
        if let Some(one_shots) = &one_shots {
            self.ear.predict(self.number, one_shots);
            self.ear.one_shots_agree(&host.cast)?;
        }
        self.ear.lasting_cues_agree(&self.view, &host.cast)
    }

    /// What the client could not have predicted between its confirmed update and this one.
    fn surprises_until(&self, parcel: &Parcel) -> &[Surprise] {
        &self.surprises[self.parcel.mark.surprises..parcel.mark.surprises]
    }

    fn try_prophecy(&self, host: &Host, parcel: &Parcel, counts: &mut NetCounts) -> Result<(), Fault> {
        let answered = self.ledger.answered_by(parcel.mark.requests);
        let (Some(old), Some(new)) = (&self.parcel.truth, &parcel.truth) else { return Ok(()) };
        if !self.surprises_until(parcel).is_empty() || reaches_frozen(&self.confirmed, answered) {
            return Ok(());
        }
        counts.prophecies += u64::from(!answered.is_empty());
        let predicted = gas_oracle::view(old, &for_oracle(answered), new.now()).state;
        came_true([&predicted, &new.state()], &self.owns, &host.setup.book, &host.cast)
    }

    fn count_rejections(&mut self, host: &mut Host, parcel: &Parcel, counts: &mut NetCounts) {
        for sent in self.ledger.answered_by(parcel.mark.requests) {
            let Some(reason) = sent.rejection else { continue };
            host.last.note_refusal(reason);
            self.rejected.extend(sent.label.clone());
            counts.rejections += 1;
            counts.undoing_rejections += u64::from(self.undone.contains(&sent.key) || self.marks_view(sent.key));
        }
        self.note_early_undoing(parcel);
    }

    /// Whether the view would differ without a pending request.
    fn marks_view(&self, key: u32) -> bool {
        let others = for_oracle(self.ledger.pending().iter().filter(|other| other.key != key));
        let differs = |truth| !same_state(&self.view, &gas_oracle::view(truth, &others, self.view.now).state);
        self.parcel.truth.as_ref().is_some_and(differs)
    }

    /// An update that tells what dooms a request undoes it on replay, ahead of the one that rejects it.
    fn note_early_undoing(&mut self, parcel: &Parcel) {
        let left = &self.ledger.pending()[self.ledger.answered_by(parcel.mark.requests).len()..];
        let Some(truth) = parcel.truth.as_ref().filter(|_| left.iter().any(|sent| sent.ability.is_some())) else {
            return;
        };
        let refusals = gas_oracle::view(truth, &for_oracle(left), self.view.now).refusals;
        let refused = left.iter().zip(refusals).filter_map(|(sent, refusal)| refusal.and(Some(sent.key)));
        let undone: Vec<u32> = refused.filter(|key| !self.undone.contains(key) && self.marks_view(*key)).collect();
        self.undone.extend(undone);
    }

    /// What to put a correction down to, should this update be one.
    fn blame(&self, parcel: &Parcel) -> Option<Surprise> {
        let pending = self.ledger.pending();
        let unanswered = &pending[self.ledger.answered_by(parcel.mark.requests).len()..];
        let surprise = self.surprises_until(parcel).first().cloned().or_else(|| {
            let cause = if unanswered.first().is_some_and(|sent| sent.stamp < parcel.mark.time) {
                Cause::Late
            } else {
                reaches_frozen(&self.confirmed, pending).then_some(Cause::FrozenActor)?
            };
            Some(Surprise { cause, ability: None })
        })?;
        let ability = surprise.ability.or_else(|| pending.iter().find_map(|sent| sent.ability.clone()));
        Some(Surprise { ability, ..surprise })
    }

    /// NET-9
    fn count_correction(
        &mut self,
        before: &State,
        blame: Option<Surprise>,
        counts: &mut NetCounts,
    ) -> Result<(), Fault> {
        if is_correction(before, &self.view, &self.owns) {
            let unexplained =
                || Fault::desync("Prophecy", "it was corrected, and nothing happened that it could not predict".into());
            let Surprise { cause, ability } = blame.ok_or_else(unexplained)?;
            self.corrections += 1;
            *counts.corrections.entry((ability, cause)).or_default() += 1;
        }
        match (self.engine.corrections(), self.corrections) {
            (told, seen) if told == seen => Ok(()),
            (told, seen) => Err(Fault::desync("View", format!("it counts {told} corrections, and has had {seen}"))),
        }
    }
}

fn agree(law: &str, host: &Host, sides: [&str; 2], [a, b]: [&State; 2]) -> Result<(), Fault> {
    if same_state(a, b) {
        return Ok(());
    }
    Err(Fault::desync(law, Contrast { book: &host.setup.book, cast: &host.cast, sides }.states(a, b)))
}
