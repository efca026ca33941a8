//! The data that the report page draws. Its lists refer to each other by index.

use crate::run::Loaded;
use gas_schema::{Micros, Scenario};
use serde::{Serialize, Serializer};

/// An index into [`Timeline::steps`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(super) struct StepId(pub usize);

/// The server, or a client by its place in [`Timeline::clients`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(untagged)]
pub(super) enum Side {
    Server,
    Client(usize),
}

/// A time that is serialized as exact text, since a JavaScript number cannot hold every clock value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Seconds(pub Micros);

impl Serialize for Seconds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Timeline {
    pub title: String,
    pub lines: Vec<Line>,
    pub steps: Vec<TimelineStep>,
    pub clients: Vec<String>,
    /// By spawn number.
    pub actors: Vec<Actor>,
    pub curves: Vec<Curve>,
    pub bars: Vec<Bar>,
    pub requests: Vec<Request>,
    pub problems: Vec<Problem>,
    pub cut_at_line: Option<usize>,
    /// The step that raised each finding, as far as they are drawn.
    #[serde(skip)]
    pub finding_steps: Vec<StepId>,
}

#[derive(Serialize)]
pub(super) struct Line {
    pub number: usize,
    pub text: String,
    /// Its refusal, or what it measured.
    pub remark: Option<String>,
}

/// A step of the server, a change of a client's view, or a line that is neither.
#[derive(Serialize)]
pub(super) struct TimelineStep {
    pub line: usize,
    /// By the server's clock.
    pub time: Seconds,
    pub side: Side,
    /// The step's heading, absent where the line's text is enough.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Each entry's depth and text.
    pub trace: Vec<(u16, String)>,
}

#[derive(Default, Serialize)]
pub(super) struct Actor {
    pub name: String,
    pub archetype: Option<String>,
    pub despawned: Option<StepId>,
}

/// One attribute of one actor, on one side.
#[derive(Serialize)]
pub(super) struct Curve {
    pub side: Side,
    pub actor: u64,
    pub name: String,
    /// The base and current value from each step on, or none while the actor lacks it.
    pub points: Vec<(StepId, Option<[f32; 2]>)>,
}

/// An effect, ability, montage or tag, over the steps in which it does not change.
#[derive(Serialize)]
pub(super) struct Bar {
    pub side: Side,
    pub actor: u64,
    #[serde(flatten)]
    pub content: BarContent,
    pub from: StepId,
    /// The same as `from` for an ability that ends as it starts, and absent for what outlasts the run.
    pub to: Option<StepId>,
}

#[derive(Clone, PartialEq, Serialize)]
pub(super) struct BarContent {
    pub kind: BarKind,
    pub name: String,
    /// An effect's stacks, or a tag's count.
    pub count: u32,
    pub on: bool,
    /// An effect's source.
    pub source: Option<u64>,
    /// When an effect expires or a montage ends, by its own side's clock.
    pub until: Option<Seconds>,
    /// When an ability started, which tells one run from the next.
    #[serde(skip)]
    pub since: Option<Micros>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum BarKind {
    Effect,
    Ability,
    Montage,
    Tag,
}

#[derive(Serialize)]
pub(super) struct Request {
    pub client: usize,
    pub key: u32,
    pub text: String,
    pub sent: StepId,
    pub served: Option<StepId>,
    pub answered: Option<StepId>,
    pub rejection: Option<String>,
}

/// A finding, or an expectation that does not hold.
#[derive(Serialize)]
pub(super) struct Problem {
    pub line: Line,
    pub step: Option<StepId>,
    pub text: String,
    pub fails: bool,
}

impl Line {
    pub fn new(scenario: &Loaded<Scenario>, place: usize) -> Self {
        let text = scenario.value.lines.get(place).map(|line| match scenario.sources().text(line.span) {
            Some(written) => written.trim().into(),
            None => line.step.to_string(),
        });
        Self { number: scenario.line_number(place).unwrap_or_default(), text: text.unwrap_or_default(), remark: None }
    }
}

impl Timeline {
    pub fn last_step_of(&self, line: usize) -> Option<StepId> {
        let last = self.steps.partition_point(|step| step.line <= line).checked_sub(1)?;
        (self.steps[last].line == line).then_some(StepId(last))
    }

    /// Sorts steps by line and time, since a client's timers may be recorded after later steps of the server.
    pub fn sort_by_time(&mut self) {
        let mut steps: Vec<_> = std::mem::take(&mut self.steps).into_iter().enumerate().collect();
        steps.sort_by_key(|(_, step)| (step.line, step.time));
        let mut places = vec![0; steps.len()];
        steps.iter().enumerate().for_each(|(place, (old, _))| places[*old] = place);
        self.steps = steps.into_iter().map(|(_, step)| step).collect();

        let points = self.curves.iter_mut().flat_map(|curve| &mut curve.points).map(|(step, _)| step);
        let bars = self.bars.iter_mut().flat_map(|bar| [Some(&mut bar.from), bar.to.as_mut()]);
        let requests = self.requests.iter_mut();
        let requests = requests.flat_map(|it| [Some(&mut it.sent), it.served.as_mut(), it.answered.as_mut()]);
        let despawns = self.actors.iter_mut().map(|actor| actor.despawned.as_mut());
        for step in bars.chain(requests).chain(despawns).flatten().chain(points).chain(&mut self.finding_steps) {
            step.0 = places[step.0];
        }
    }
}
