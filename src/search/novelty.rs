//! What counts as reaching something new: a branch, a refusal, a bound, a stack count, two effects held together.

use crate::choose::mix;
use gas_schema::{ActorState, Command, Entry, Happening, Name, Outcome, Presence, Request, RequestKind, State, Step};
use std::collections::HashSet;

/// Pairs are made among no more than this many things on one actor.
const MOST_PAIRED: usize = 12;

/// A hash of something that happened, without the actor or the time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mark(u64);

impl Mark {
    fn of(kind: &str, name: &Name) -> Self {
        Self(0).text(kind).text(name.as_str())
    }

    fn text(self, text: &str) -> Self {
        Self(mix(text.bytes().fold(self.0, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)), 0))
    }

    fn and(self, number: impl Into<u64>) -> Self {
        Self(mix(self.0, number.into()))
    }
}

/// The marks of one case.
#[derive(Default)]
pub(crate) struct Novelty {
    seen: HashSet<Mark>,
    marks: Vec<(Mark, usize)>,
    steps: usize,
}

impl Novelty {
    /// Notes one line, what it did and the state after it.
    pub fn see(&mut self, step: &Step, outcomes: &[Outcome], state: &State) {
        self.steps += 1;
        if let (Some(subject), Some(outcome)) = (subject(step), outcomes.first()) {
            self.note(Mark::of("command", subject).and(outcome.refusal.map_or(0, |reason| reason as u64 + 1)));
        }
        outcomes.iter().flat_map(|outcome| &outcome.trace).filter_map(mark_of).for_each(|mark| self.note(mark));
        state.actors.iter().filter(|actor| actor.presence == Presence::Simulated).for_each(|actor| self.actor(actor));
    }

    pub fn into_marks(self) -> Vec<(Mark, usize)> {
        self.marks
    }

    fn actor(&mut self, actor: &ActorState) {
        for attribute in &actor.attributes {
            let mark = Mark::of("value", &attribute.name.name);
            self.note(mark.and(band(attribute.current)));
        }
        let mut held: Vec<(Mark, u64)> = Vec::new();
        let effects = actor.effects.iter().map(|it| (Mark::of("effect", &it.spec.effect).and(it.on), it.count));
        let running = actor.running.iter().map(|run| (Mark::of("running", &run.ability), 1));
        let loose = actor.tags.iter().filter(|it| it.loose > 0).map(|it| (Mark(0).text(it.tag.folded()), 1));
        for (mark, count) in running.chain(effects).chain(loose) {
            match held.iter_mut().find(|(known, _)| *known == mark) {
                Some((_, total)) => *total += u64::from(count),
                None => held.push((mark, count.into())),
            }
        }
        for (place, &(mark, count)) in held.iter().enumerate() {
            self.note(mark.and(if count <= 12 { count } else { 12 + u64::from(count.ilog2()) }));
            for (other, _) in held.iter().take(MOST_PAIRED).skip(place + 1) {
                self.note(Mark(mark.0 ^ other.0));
            }
        }
    }

    fn note(&mut self, mark: Mark) {
        if self.seen.insert(mark) {
            self.marks.push((mark, self.steps));
        }
    }
}

/// A value's sign and size: to a quarter of a doubling in the range that games use, and coarsely outside it.
fn band(value: f32) -> u32 {
    let ignored_bits = if (0.01..4096.0).contains(&value.abs()) { 21 } else { 25 };
    value.to_bits() >> ignored_bits << ignored_bits
}

fn mark_of(entry: &Entry) -> Option<Mark> {
    use Happening as H;
    Some(match &entry.happening {
        H::Timer { kind, name, .. } => Mark::of("timer", name).and(*kind as u64),
        H::Apply { effect, source, .. } => Mark::of("apply", effect).and(*source == entry.actor),
        H::Refused { subject, reason } => Mark::of("refused", subject).and(*reason as u64),
        H::Stacks { effect, .. } => Mark::of("stacks", effect),
        H::Switched { effect, on } => Mark::of("switched", effect).and(*on),
        H::Removed { effect, expired } => Mark::of("removed", effect).and(*expired),
        H::Shifted { effect, .. } => Mark::of("shifted", effect),
        H::Vetoed { attribute } => Mark::of("vetoed", &attribute.name),
        H::Clamped { attribute, bound, .. } => Mark::of("clamped", &attribute.name).and(*bound as u64),
        H::Absorbed { effect, .. } => Mark::of("absorbed", effect),
        H::Notified { name, .. } => Mark::of("notified", name),
        H::Activated { ability } => Mark::of("activated", ability),
        H::Resumed { ability, place } => Mark::of("resumed", ability).and(*place as u64),
        H::Ended { ability, cancelled } => Mark::of("ended", ability).and(*cancelled),
        H::Event { tag, .. } => Mark(1).text(tag.folded()),
        H::Launched { effect } => Mark::of("launched", effect),
        _ => return None,
    })
}

/// The effect or ability that a host's command names.
fn subject(step: &Step) -> Option<&Name> {
    match step {
        Step::Command(Command::Request(Request { kind: RequestKind::Activate { ability, .. }, .. })) => Some(ability),
        _ => effect_of(step),
    }
}

fn effect_of(step: &Step) -> Option<&Name> {
    let (Step::Command(command) | Step::Repeated(command, _)) = step else { return None };
    match command {
        Command::Apply { effect, .. } | Command::Land { effect, .. } => Some(effect),
        _ => None,
    }
}

/// The effects that a line applied and that were not refused, with repeats.
pub(crate) fn applied_effects<'a>(step: &'a Step, outcomes: &'a [Outcome]) -> impl Iterator<Item = &'a Name> {
    let by_host = effect_of(step).filter(|_| outcomes.first().is_some_and(|outcome| outcome.refusal.is_none()));
    let by_rules = outcomes.iter().flat_map(|outcome| {
        outcome.trace.iter().enumerate().filter_map(|(place, entry)| {
            let Happening::Apply { effect, .. } = &entry.happening else { return None };
            let last = outcome.trace[place + 1..].iter().take_while(|inner| inner.depth > entry.depth).last();
            let is_refused = last.is_some_and(|last| matches!(last.happening, Happening::Refused { .. }));
            (!is_refused).then_some(effect)
        })
    });
    by_host.into_iter().chain(by_rules)
}
