//! Watches a case being played, and writes its timeline.

use super::timeline::{Actor, Line, Request, Seconds, Side, StepId, Timeline, TimelineStep};
use super::tracks::Tracks;
use crate::run::{LineRecord, Observation, Observer, Player, StepView};
use crate::wording::Number;
use gas_schema::{ActorNumber, Command, Happening, Micros, Name, Refusal, State, Step};
use std::collections::{BTreeMap, BTreeSet};

/// A page with more than this is slow to open.
const MOST_STEPS: usize = 20_000;
/// The most trace entries, points and bars together, since a larger page is slow to open.
const MOST_ITEMS: usize = 500_000;

#[derive(Default)]
pub(super) struct Recorder {
    timeline: Timeline,
    tracks: BTreeMap<Side, Tracks>,
    /// Each client's index and its requests' indices in [`Timeline::requests`], keyed by the server's number for it.
    clients: BTreeMap<u32, (usize, Vec<usize>)>,
    /// The place of the request that the server's next step runs.
    serving: Option<usize>,
    /// The client that this line disconnects, or replaces.
    leaving: Option<usize>,
    /// The client that this line names after `on`.
    acting: Option<usize>,
    /// The server's last step in this line.
    last_step: Option<StepId>,
    entries: usize,
}

impl Observer for Recorder {
    fn see(&mut self, observation: &Observation<'_>) {
        match observation {
            Observation::Step { view, refusal, findings } => self.server_step(view, *refusal, *findings),
            Observation::View { view, client, name, title, answered } => {
                self.view(view, *client, name, title, *answered)
            }
            Observation::Sent { client, key, request } => {
                let sent = self.next_step();
                let Some((client, requests)) = self.clients.get_mut(client) else { return };
                requests.push(self.timeline.requests.len());
                let (client, key) = (*client, *key);
                let text = Step::Command(Command::Request((*request).clone())).to_string();
                let request = Request { client, key, text, sent, served: None, answered: None, rejection: None };
                self.timeline.requests.push(request);
            }
            Observation::Serving { client, key } => {
                self.serving =
                    self.clients.get(client).and_then(|it| it.1.get((*key as usize).checked_sub(1)?).copied());
            }
        }
        if matches!(observation, Observation::Step { .. } | Observation::View { .. }) {
            self.stop_if_full();
        }
    }

    fn is_watching(&self) -> bool {
        self.timeline.cut_at_line.is_none()
    }
}

impl Recorder {
    pub fn begin_line(&mut self, step: &Step, line: impl FnOnce() -> Line) {
        if !self.is_watching() {
            return;
        }
        self.timeline.lines.push(line());
        self.last_step = None;
        let place_of = |name: &Name| self.timeline.clients.iter().rposition(|client| client == name.as_str());
        (self.leaving, self.acting) = match step {
            Step::Leave(name) | Step::Client(name, ..) => (place_of(name), None),
            Step::Request(name, ..) | Step::Expect(Some(name), _) => (None, place_of(name)),
            _ => (None, None),
        };
    }

    pub fn end_line(&mut self, record: &LineRecord, player: &Player) {
        if !self.is_watching() {
            return;
        }
        let (line, now) = (self.timeline.lines.len() - 1, Seconds(player.state().now));
        let refusal = record.refusal.map(|reason| format!("refused: {reason}"));
        self.timeline.lines[line].remark = refusal.or(record.measured.map(|value| format!("= {}", Number(value))));

        // Each line needs a step that the page can select, and a wait needs one at its end.
        let mut steps = self.timeline.steps.iter().rev().take_while(|step| step.line == line);
        if !steps.any(|step| step.time >= now) {
            // A panic leaves no state, and so no clock.
            let time = self.timeline.steps.last().map_or(now, |last| last.time.max(now));
            let told = self.timeline.lines[line].remark.iter().chain(&record.explained);
            let trace = told.flat_map(|text| text.lines()).map(|text| (0, text.into())).collect();
            self.push(time.0, self.acting.map_or(Side::Server, Side::Client), None, trace);
        }
        let last = StepId(self.timeline.steps.len() - 1);
        if let Some(tracks) = self.leaving.take().and_then(|client| self.tracks.get_mut(&Side::Client(client))) {
            tracks.follow(&mut self.timeline, last, &State::default(), &[]);
        }
        // A finding that ends the case goes to the last step, as it may come from a client or an unfinished step.
        self.assign_findings(self.last_step.filter(|_| !player.is_over()).unwrap_or(last), player.findings().len());
        self.stop_if_full();
    }

    pub fn finish(self, player: &Player) -> Timeline {
        let (mut timeline, mut taken) = (self.timeline, BTreeSet::new());
        for (number, actor) in timeline.actors.iter_mut().enumerate().rev() {
            let name = player.names().name(ActorNumber(number as u64)).map_or("", Name::as_str);
            // As in a trace, an actor whose name was reused gets `#NUMBER` added.
            actor.name = if taken.insert(name) { name.into() } else { format!("{name}#{number}") };
        }
        timeline.sort_by_time();
        timeline
    }

    fn server_step(&mut self, view: &StepView<'_>, refusal: Option<Refusal>, earlier_findings: usize) {
        let step = self.next_step();
        let previous = self.last_step.replace(step);
        self.assign_findings(previous.unwrap_or(step), earlier_findings);
        self.note_actors(view, step);
        self.follow(Side::Server, view);
        let mut trace = words(view);
        let title = if let Some(request) = self.serving.take().map(|place| &mut self.timeline.requests[place]) {
            (request.served, request.rejection) = (Some(step), refusal.map(|reason| reason.to_string()));
            trace.extend(refusal.map(|reason| (0, format!("rejected: {reason}"))));
            let client = &self.timeline.clients[request.client];
            Some(format!("the server runs request {} of {client}: {}", request.key, request.text))
        } else {
            trace.extend(refusal.map(|reason| (0, format!("refused: {reason}"))));
            None
        };
        self.push(view.time, Side::Server, title, trace);
    }

    fn view(&mut self, view: &StepView<'_>, client: u32, name: &Name, title: &str, answered: u32) {
        let (step, Timeline { clients, requests, .. }) = (self.next_step(), &mut self.timeline);
        let (place, own) = self.clients.entry(client).or_insert_with(|| {
            clients.push(name.to_string());
            (clients.len() - 1, Vec::new())
        });
        let mut is_news = own.last().is_some_and(|&last| requests[last].sent == step);
        for &request in own.iter().take(answered as usize).rev() {
            if requests[request].answered.is_some() {
                break;
            }
            (requests[request].answered, is_news) = (Some(step), true);
        }
        let side = Side::Client(*place);
        if self.follow(side, view) || is_news || !view.entries.is_empty() {
            self.push(view.time, side, Some(title.into()), words(view));
        }
    }

    fn note_actors(&mut self, view: &StepView<'_>, step: StepId) {
        for entry in view.entries {
            let (actors, number) = (&mut self.timeline.actors, entry.actor.0 as usize);
            match entry.happening {
                Happening::Spawned => {
                    let spawned = view.state.actors.iter().rfind(|actor| actor.number == entry.actor);
                    let archetype = spawned.and_then(|actor| actor.archetype.as_ref()).map(Name::to_string);
                    actors.push(Actor { archetype, ..Actor::default() });
                }
                Happening::Despawned if number < actors.len() => actors[number].despawned = Some(step),
                _ => {}
            }
        }
    }

    fn follow(&mut self, side: Side, view: &StepView<'_>) -> bool {
        let step = self.next_step();
        let tracks = self.tracks.entry(side).or_insert_with(|| Tracks::new(side));
        tracks.follow(&mut self.timeline, step, view.state, view.entries)
    }

    /// Attributes to `step` each of the first `findings` findings that has no step yet.
    fn assign_findings(&mut self, step: StepId, findings: usize) {
        self.timeline.finding_steps.resize(findings, step);
    }

    fn next_step(&self) -> StepId {
        StepId(self.timeline.steps.len())
    }

    fn push(&mut self, time: Micros, side: Side, title: Option<String>, trace: Vec<(u16, String)>) {
        self.entries += trace.len();
        let line = self.timeline.lines.len() - 1;
        self.timeline.steps.push(TimelineStep { line, time: Seconds(time), side, title, trace });
    }

    fn stop_if_full(&mut self) {
        let items = self.entries + self.tracks.values().map(|tracks| tracks.size).sum::<usize>();
        if self.timeline.steps.len() >= MOST_STEPS || items >= MOST_ITEMS {
            self.timeline.cut_at_line = self.timeline.lines.last().map(|line| line.number);
        }
    }
}

fn words(view: &StepView<'_>) -> Vec<(u16, String)> {
    view.entries.iter().map(|entry| (entry.depth, view.words(entry))).collect()
}
