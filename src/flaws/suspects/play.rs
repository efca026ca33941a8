//! A play is a chain of lines, each with the world after it, so that an experiment can branch off at any of them.

use super::{Act, Examiner, acts};
use crate::engines::{CoreEngine, Engine, Tracing, later};
use crate::flaws::{Evaluator, EventCounts};
use crate::index::{ActorNames, actor_in, attribute_of};
use gas_schema::{
    ActorNumber, ActorState, AttributeName, AttributeState, Command, Entry, Happening, Micros, Name, Outcome, Refusal,
    Request, State, Step, WarningKind,
};
use std::rc::Rc;

/// A line that takes more steps than this counts as a runaway.
const MOST_STEPS: usize = 4000;
/// What copying and observing a world costs for each actor, in trace entries.
const COPY_WORK: usize = 12;

/// The last line of a play, which leads to all the earlier ones.
pub(crate) type Play = Rc<PlayedLine>;

pub(crate) struct PlayedLine {
    pub step: Step,
    pub refusal: Option<Refusal>,
    pub outcomes: Vec<Outcome>,
    pub acts: Vec<Act>,
    /// The state after it.
    pub state: State,
    pub names: Rc<ActorNames>,
    /// Whether this line or an earlier one raised a warning, after which the rules no longer decide what happens.
    pub ran_away: bool,
    /// How many lines the play has. The empty play has a line that stands for none.
    pub length: usize,
    pub previous: Option<Play>,
    engine: CoreEngine,
}

impl PlayedLine {
    /// This line and the earlier ones, newest first.
    pub fn back(self: &Rc<Self>) -> impl Iterator<Item = &Play> + Clone {
        std::iter::successors(Some(self), |line| line.previous.as_ref()).filter(|line| line.length > 0)
    }

    /// The play without its last line.
    pub fn before(self: &Rc<Self>) -> &Play {
        self.previous.as_ref().unwrap_or(self)
    }

    /// The play's first `length` lines.
    pub fn cut_to(self: &Rc<Self>, length: usize) -> &Play {
        self.back()
            .find(|line| line.length <= length + 1)
            .filter(|line| line.length > length)
            .map_or(self, |line| line.before())
    }

    /// The lines after the first `length`, oldest first.
    pub fn since(self: &Rc<Self>, length: usize) -> Vec<&Play> {
        let mut lines: Vec<_> = self.back().take_while(|line| line.length > length).collect();
        lines.reverse();
        lines
    }

    pub fn steps_since(self: &Rc<Self>, length: usize) -> Vec<Step> {
        self.since(length).into_iter().map(|line| line.step.clone()).collect()
    }

    pub fn command(&self) -> Option<&Command> {
        if let Step::Command(command) | Step::Repeated(command, _) = &self.step { Some(command) } else { None }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.outcomes.iter().flat_map(|outcome| &outcome.trace)
    }

    pub fn actor(&self, number: ActorNumber) -> Option<&ActorState> {
        actor_in(&self.state, number)
    }

    pub fn attribute(&self, actor: ActorNumber, name: &AttributeName) -> Option<&AttributeState> {
        attribute_of(self.actor(actor)?, name)
    }

    pub fn stacks(&self, actor: ActorNumber, effect: &Name) -> u32 {
        let held = self.actor(actor).into_iter().flat_map(|actor| &actor.effects);
        held.filter(|held| held.spec.effect == *effect).map(|held| u32::from(held.count)).sum()
    }

    pub fn who(&self, actor: ActorNumber) -> String {
        self.names.display_name(actor)
    }

    /// Why an activation would be refused now.
    pub fn refusal_of(&self, activation: &Request<Name>) -> Option<Refusal> {
        self.engine.can_activate(activation)?.err()
    }
}

impl Examiner<'_> {
    pub fn empty_play(&self, seed: u64) -> Play {
        let engine = self.rules.engine.with_seed(seed);
        let (refusal, outcomes, acts, state, names, ran_away, length, previous) = Default::default();
        Rc::new(PlayedLine {
            step: Step::Wait(Micros(0)),
            refusal,
            outcomes,
            acts,
            state,
            names,
            ran_away,
            length,
            previous,
            engine,
        })
    }

    /// Adds a line, unless it is one that the host never gives.
    pub fn then(&self, play: &Play, step: &Step) -> Option<Play> {
        self.add_line(play, step, true)
    }

    /// Adds lines, unless one is a line that the host never gives.
    pub fn then_all<'s>(&self, play: &Play, steps: impl IntoIterator<Item = &'s Step>) -> Option<Play> {
        steps.into_iter().try_fold(play.clone(), |play, step| self.then(&play, step))
    }

    /// Adds a line, unless the host never gives it or it is refused.
    pub fn then_accepted(&self, play: &Play, step: &Step) -> Option<Play> {
        self.then(play, step).filter(|next| next.refusal.is_none())
    }

    /// Adds a line of a user's scenario. A client's request runs at once, and a line that changes nothing is skipped.
    pub fn force(&self, play: &Play, step: &Step) -> Play {
        let step = match step {
            Step::Request(_, request, _) => &Step::Command(Command::Request(request.clone())),
            Step::Command(_) | Step::Repeated(..) | Step::Wait(_) => step,
            _ => return play.clone(),
        };
        self.add_line(play, step, false).unwrap_or_else(|| play.clone())
    }

    fn add_line(&self, play: &Play, step: &Step, keeps_to_host: bool) -> Option<Play> {
        let (mut engine, mut names, mut outcomes) = (play.engine.clone(), play.names.clone(), Vec::new());
        if let Step::Wait(length) = step {
            let until = later(play.state.now, *length);
            outcomes.extend(std::iter::from_fn(|| engine.fire_timer(until)).take(MOST_STEPS));
        } else if let Step::Command(command) | Step::Repeated(command, _) = step {
            for _ in 0..if let Step::Repeated(_, times) = step { (*times as usize).min(MOST_STEPS) } else { 1 } {
                if keeps_to_host && !self.is_allowed(&engine, &names, command) {
                    return None;
                }
                outcomes.push(engine.run(command));
                if let Command::Spawn { actor, .. } = command {
                    Rc::make_mut(&mut names).spawn(actor);
                }
            }
        }
        let (state, entries) = (engine.observe(), outcomes.iter().flat_map(|outcome: &Outcome| &outcome.trace));
        self.work.set(self.work.get() + (entries.clone().count() + COPY_WORK * state.actors.len()) as u64);
        let warns = |entry: &Entry| {
            matches!(entry.happening, Happening::Warning { kind: WarningKind::Runaway | WarningKind::NonFinite, .. })
        };
        Some(Rc::new(PlayedLine {
            step: step.clone(),
            refusal: outcomes.first().and_then(|outcome| outcome.refusal),
            acts: acts::of(self.rules, step, &outcomes, play),
            ran_away: play.ran_away || outcomes.len() == MOST_STEPS || entries.clone().any(warns),
            length: play.length + 1,
            previous: Some(play.clone()),
            outcomes,
            state,
            names,
            engine,
        }))
    }

    fn is_allowed(&self, engine: &CoreEngine, names: &ActorNames, command: &Command) -> bool {
        let (state, counts) = (std::cell::OnceCell::new(), EventCounts::default());
        self.rules
            .host()
            .allows(command, &|| Evaluator::new(self.rules, names, &counts, state.get_or_init(|| engine.observe())))
    }
}
