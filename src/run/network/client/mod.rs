//! A simulated client: checks gas-core's client against the oracle under the laws History and View.

mod corrections;

use super::prophecy::{SimulatedActors, UnpredictableStep};
use super::requests::{RequestLog, SentRequest, answers_in_words, for_oracle};
use super::{NetCounts, cues::CueHistory, replay_work::ReplayWork};
use crate::compare::DifferenceWriter;
use crate::engines::{CoreClient, later};
use crate::flaws::{ClientFacts, Evaluator, EventCounts, Fault};
use crate::index::{ActorNames, RuleIndex};
use crate::laws::Law;
use crate::run::Observation;
use crate::run::host::Host;
use gas_oracle::{OneShot, Update};
use gas_schema::{ActorNumber, FindingKind, Micros, Name, Refusal, Request, RequestKind, State};
use std::{cell::OnceCell, sync::Arc};

/// NET-2: a client with this many pending requests refuses another as `backlog`.
const MOST_PENDING: usize = 256;

/// An update on its way, with what the harness knows of the server at that moment.
pub(super) struct SentUpdate {
    pub number: u64,
    pub bytes: Vec<u8>,
    /// The contents that NET-8 requires of the update, if the oracle plays.
    pub expected: Option<Update>,
    pub progress: ServerProgress,
    pub simulated: SimulatedActors,
    /// Whether something that the view simulates may be withheld from it (NET-13).
    pub withholds_simulated: bool,
}

/// The server's clock and its per-client counts at the time of an update.
#[derive(Clone, Copy, Default)]
pub(super) struct ServerProgress {
    pub time: Micros,
    pub steps: u64,
    pub requests: usize,
    pub shots: usize,
    pub unpredictable_steps: usize,
}

pub(crate) struct Client {
    pub(super) name: Name,
    pub(super) number: u32,
    pub(super) owns: Vec<ActorNumber>,
    /// The actors that it is told of beside its own, sorted, unless it is told of all.
    pub(super) relevant: Option<Vec<ActorNumber>>,
    pub(super) lead: Micros,
    pub(super) engine: CoreClient,
    pub(super) requests: RequestLog,
    /// The server's one-shots since it joined.
    pub(super) shots: Vec<OneShot>,
    pub(super) unpredictable_steps: Vec<UnpredictableStep>,
    pub(super) update: Arc<SentUpdate>,
    /// The view is observed only when it is asked for, since that costs by the actors.
    view: OnceCell<State>,
    pub(super) replay_work: ReplayWork,
    pub(super) cues: CueHistory,
    event_counts: EventCounts,
    rejected: Vec<Name>,
    /// The keys of the requests that a replay undid while they were pending.
    undone: Vec<u32>,
    corrections: u64,
    /// How many of the client's upcoming entries `show_timers` has already shown to the observer.
    previewed: usize,
}

impl Client {
    /// A client that has yet to [`Client::start`].
    pub(super) fn new(
        name: Name,
        number: u32,
        owns: Vec<ActorNumber>,
        lead: Micros,
        engine: CoreClient,
        first: SentUpdate,
    ) -> Self {
        Self {
            name,
            number,
            owns,
            relevant: None,
            lead,
            engine,
            requests: RequestLog::default(),
            shots: Vec::new(),
            unpredictable_steps: Vec::new(),
            update: Arc::new(first),
            view: OnceCell::new(),
            replay_work: ReplayWork::default(),
            cues: CueHistory::default(),
            event_counts: EventCounts::default(),
            rejected: Vec::new(),
            undone: Vec::new(),
            corrections: 0,
            previewed: 0,
        }
    }

    pub fn view(&self) -> &State {
        self.view.get_or_init(|| self.engine.view())
    }

    pub fn scope<'a>(&'a self, rules: &'a RuleIndex, names: &'a ActorNames) -> Evaluator<'a> {
        let (pending, corrections) = (self.engine.pending(), self.engine.corrections());
        let client = ClientFacts { pending, corrections, rejected: &self.rejected };
        Evaluator { client, ..Evaluator::new(rules, names, &self.event_counts, self.view()) }
    }

    /// NET-13: a one-shot is told only if its actor is relevant when it happens.
    pub(super) fn note_one_shots(&mut self, shots: &[OneShot]) {
        let is_told = |actor| self.owns.contains(actor) || self.relevant.as_ref().is_none_or(|it| it.contains(actor));
        self.shots.extend(shots.iter().filter(|shot| is_told(&shot.actor)).cloned());
    }

    /// Takes its first update, with its clock already ahead.
    pub(super) fn start(&mut self, host: &mut Host) -> Result<(), Fault> {
        self.engine.advance_to(later(host.now(), self.lead));
        self.receive(&Arc::clone(&self.update), true)?;
        self.check_history(host)?;
        self.check_view(host, false, |name| format!("{name} joins"))
    }

    /// Moves its clock with the server's.
    pub(super) fn keep_up(&mut self, host: &mut Host) -> Result<(), Fault> {
        let clock = later(host.now(), self.lead);
        if clock == self.engine.now() {
            return Ok(());
        }
        self.previewed = self.show_timers(host, clock);
        self.engine.advance_to(clock);
        self.check_view(host, false, |name| format!("{name} predicts"))
    }

    /// Predicts and logs a request. Returns the refusal if the client does not send it.
    pub(super) fn request(
        &mut self,
        host: &mut Host,
        written: &Request<Name>,
        label: Option<&Name>,
    ) -> Result<Option<Refusal>, Fault> {
        self.rejected.retain(|rejected| Some(rejected) != label);
        self.requests.forget_label(label);
        let (Some(request), Some(server)) = (written.map(|name| host.names.number(name)), host.engines.server()) else {
            return Ok(Some(Refusal::NoActor));
        };
        let result = server.predict(&mut self.engine, &request);
        let ability = match &request.kind {
            RequestKind::Activate { ability, .. } => Some(ability.clone()),
            _ => None,
        };
        let (key, stamp) = (self.requests.count() as u32 + 1, self.engine.now());
        let (written, label) = (written.clone(), label.cloned());
        let sent = SentRequest { key, stamp, request, written, label, ability, arrival: stamp, rejection: None };
        self.check_sending(&sent, result)?;
        if result.is_ok() {
            host.show(|| Some(Observation::Sent { client: self.number, key, request: &sent.written }));
            self.requests.push(sent);
        }
        self.check_view(host, result.is_ok(), |name| format!("{name} predicts request {key}, for {stamp}"))?;
        Ok(result.err())
    }

    /// NET-2: a request gets the next key, unless the backlog is full or the view refuses its activation.
    fn check_sending(&self, sent: &SentRequest, result: Result<u32, Refusal>) -> Result<(), Fault> {
        let backlog = (self.requests.pending().len() >= MOST_PENDING).then_some(Refusal::Backlog);
        let refused = match (&sent.ability, &self.update.expected) {
            (Some(_), Some(expected)) => {
                let pending = for_oracle(self.requests.pending().iter().chain([sent]));
                gas_oracle::view(expected, &pending, sent.stamp)
                    .refusals
                    .pop()
                    .flatten()
                    .filter(|&it| it != Refusal::NotKnown)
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
        Err(Law::View.broken(format!("a request was {actual}, and should have been {expected}")))
    }

    pub(super) fn take(
        &mut self,
        host: &mut Host,
        update: Arc<SentUpdate>,
        counts: &mut NetCounts,
    ) -> Result<(), Fault> {
        let fresh = update.number > self.update.number;
        self.keep_up(host)?;
        let (before, handles, clock) = (self.engine.owned_view(), self.engine.owned_effects(), self.engine.now());
        // What the update undoes is counted against the view from before it.
        if self.update.expected.is_some() {
            self.view();
        }
        self.receive(&update, fresh)?;
        if !fresh {
            return self.check_view(host, false, |name| format!("{name} ignores a stale update"));
        }
        let correction_cause = self.correction_cause(&update);
        self.try_prophecy(host, &update, counts)?;
        self.count_rejections(host, &update, counts);
        let answers = self.engine.take_answers();
        self.requests.answer(update.progress.requests, &answers)?;
        self.cues.confirm(self.number, &self.shots[self.update.progress.shots..update.progress.shots]);
        self.update = update;
        self.check_history(host)?;
        let taken = self.update.progress.time;
        self.check_view(host, !answers.is_empty(), |name| {
            let colon = if answers.is_empty() { "" } else { ": " };
            format!("{name} takes the update of {taken}{colon}{}", answers_in_words(&answers))
        })?;
        // NET-15: an update that only confirms what was predicted leaves each handle as it is.
        if correction_cause.is_none() && self.engine.now() == clock && self.engine.owned_effects() != handles {
            return Err(Law::Events.broken("an update that it foresaw has changed the handle of an effect".into()));
        }
        self.count_correction(&before, correction_cause, counts)
    }

    fn receive(&mut self, update: &SentUpdate, fresh: bool) -> Result<(), Fault> {
        let number = update.number;
        let detail = match self.engine.receive(&update.bytes) {
            Ok(taken) if taken == fresh => return Ok(()),
            Ok(_) if fresh => format!("update {number} is the newest, and is not confirmed"),
            Ok(_) => format!("update {number} was taken after update {}", self.update.number),
            Err(why) => format!("update {number} was refused: {why}"),
        };
        Err(Law::History.broken(detail))
    }

    fn check_history(&self, host: &Host) -> Result<(), Fault> {
        let Some(expected) = &self.update.expected else { return Ok(()) };
        agree(Law::History, host, ["confirmed", "server"], [&self.engine.confirmed(), &expected.state()])
    }

    /// Drains the client's events, and checks the laws View and Cues. `title` is printed with events, or if `always`.
    fn check_view(&mut self, host: &mut Host, always: bool, title: impl Fn(&Name) -> String) -> Result<(), Fault> {
        let mut heard = self.engine.take_heard();
        // Entries are not indented, since listeners get only part of a trace and nesting would suggest false causes.
        heard.iter_mut().for_each(|entry| entry.depth = 0);
        if let Some(printer) = host.output.printer.as_mut().filter(|_| always || !heard.is_empty()) {
            printer.heading(host.engines.now(), title(&self.name));
            printer.entries(&host.setup.rules, &host.names, 2, &heard);
        }
        for entry in &heard {
            self.cues.hear(entry);
            self.event_counts.note(entry);
        }
        let clock = later(host.now(), self.lead);
        let predicted = |expected| gas_oracle::view(expected, &for_oracle(self.requests.pending()), clock);
        let predicted = self.update.expected.as_ref().map(predicted).map(|it| (it.state, it.one_shots));
        self.view.take();
        self.replay_work.note(host.now(), heard.len());
        let unseen = heard.get(std::mem::take(&mut self.previewed)..).unwrap_or_default();
        if host.is_watched() {
            self.show(host, unseen, self.view(), || title(&self.name));
        }
        let (told, pending) = (self.engine.pending(), self.requests.pending());
        if told != pending.len() {
            return Err(
                Law::Delivery.broken(format!("{} requests are unanswered, and {told} are pending", pending.len()))
            );
        }
        let Some((state, one_shots)) = predicted else { return Ok(()) };
        agree(Law::View, host, ["engine", "oracle"], [self.view(), &state])?;
        self.cues.predict(self.number, &one_shots);
        self.cues.one_shots_agree(&host.names)?;
        self.check_listeners(host)
    }

    /// Checks the laws Events and Cues on what lasts. They read the whole view, so without the oracle only a `sync` does it.
    pub(super) fn check_listeners(&self, host: &Host) -> Result<(), Fault> {
        self.engine
            .check_events()
            .map_err(|detail| Fault { kind: FindingKind::Desync, ..Law::Events.broken(detail) })?;
        self.cues.lasting_cues_agree(self.view(), &host.names)
    }
}

fn agree(law: Law, host: &Host, sides: [&str; 2], [a, b]: [&State; 2]) -> Result<(), Fault> {
    let differences = DifferenceWriter { rules: &host.setup.rules, names: &host.names, sides };
    differences.require_same(a, b).map_err(|detail| law.broken(detail))
}
