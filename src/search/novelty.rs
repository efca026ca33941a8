//! What counts as reaching something new: a branch, a refusal, a bound, a stack count, two effects held together.

use super::mark::{Class, Mark, Unhashed};
use crate::choose::survey::Survey;
use gas_schema::{
    ActorState, AttributeState, Command, Entry, Happening, Name, Outcome, Presence, Request, RequestKind, RuleSet,
    State, Step, WaitState,
};
use std::collections::{BTreeMap, HashSet};

/// Pairs are made among no more than this many things on one actor.
const MOST_PAIRED: usize = 12;

/// How the values of each attribute are told apart.
pub(crate) struct Gauges(BTreeMap<Name, Gauge>);

struct Gauge {
    mark: Mark,
    declared: f32,
}

impl Gauges {
    pub fn of(rules: &RuleSet) -> Self {
        let guarded: Vec<_> = Survey::of(rules).invariants.into_iter().flat_map(|it| it.reads).collect();
        let gauges = rules.attribute_sets.iter().flat_map(|set| &set.attributes).map(|attribute| {
            let class =
                if guarded.iter().any(|read| read.name == attribute.name) { Class::Guarded } else { Class::Value };
            let mark = Mark::of("value", &attribute.name).of_class(class);
            (attribute.name.clone(), Gauge { mark, declared: attribute.base })
        });
        Self(gauges.collect())
    }
}

/// The marks of one case.
pub(crate) struct Novelty<'a> {
    gauges: &'a Gauges,
    seen: HashSet<Mark, Unhashed>,
    marks: Vec<(Mark, usize)>,
    steps: usize,
    has_clients: bool,
}

/// Something that is so of an actor, and how many times over.
type Trait = (Mark, u64);

impl<'a> Novelty<'a> {
    pub fn new(gauges: &'a Gauges) -> Self {
        let seen = HashSet::with_capacity_and_hasher(256, Unhashed::default());
        Self { gauges, seen, marks: Vec::new(), steps: 0, has_clients: false }
    }

    /// Notes one line, what it did and the state after it.
    pub fn see(&mut self, step: &Step, outcomes: &[Outcome], state: &State) {
        self.steps += 1;
        // Clients are slow, and reach nothing that the host cannot. They may join any case, but none builds on them.
        self.has_clients |= matches!(step, Step::Client(..));
        if self.has_clients {
            return;
        }
        if let (Some(subject), Some(outcome)) = (subject(step), outcomes.first()) {
            self.note(Mark::of("command", subject).and(outcome.refusal.map_or(0, |reason| reason as u64 + 1)));
        }
        outcomes.iter().flat_map(|outcome| &outcome.trace).filter_map(mark_of).for_each(|mark| self.note(mark));
        state.actors.iter().filter(|actor| actor.presence == Presence::Simulated).for_each(|actor| self.values(actor));
        self.company(state);
    }

    pub fn into_marks(self) -> Vec<(Mark, usize)> {
        self.marks
    }

    fn values(&mut self, actor: &ActorState) {
        let all = actor.attributes.iter().fold(Mark::new("values"), |all, it| all.and(it.current.to_bits()));
        if !self.seen.insert(all) {
            return;
        }
        for AttributeState { name, current, .. } in &actor.attributes {
            let Some(Gauge { mark, declared }) = self.gauges.0.get(&name.name) else { continue };
            self.note(mark.and(band(*current, mark.class)));
            if *declared != 0.0 {
                self.note(mark.and(true).and(band(current - declared, mark.class)));
            }
        }
    }

    fn company(&mut self, state: &State) {
        let cast: Vec<Vec<Trait>> = state.actors.iter().map(traits).collect();
        let fold =
            |all: Mark, traits: &Vec<Trait>| traits.iter().fold(all.and(false), |all, it| all.and(it.0.hash ^ it.1));
        if !self.seen.insert(cast.iter().fold(Mark::new("company"), fold)) {
            return;
        }
        for (number, (actor, traits)) in state.actors.iter().zip(&cast).enumerate() {
            for (place, &(mark, count)) in traits.iter().enumerate() {
                self.note(mark.and(if count <= 12 { count } else { 12 + u64::from(count.ilog2()) }));
                for (other, _) in traits.iter().take(MOST_PAIRED).skip(place + 1) {
                    self.note(Mark { class: Class::Company, hash: mark.hash ^ other.hash });
                }
            }
            // What one actor is about to do, and how that finds the others.
            let deeds = actor.running.iter().map(|run| Mark::of("facing", &run.ability).and(stage(&run.waits)));
            let deeds = deeds.chain(actor.launched.first().map(|spec| Mark::of("flying at", &spec.effect)));
            for deed in deeds.take(MOST_PAIRED) {
                let others = cast.iter().enumerate().filter(|(other, _)| *other != number);
                for (other, _) in others.flat_map(|(_, traits)| traits.iter().take(MOST_PAIRED)) {
                    self.note(deed.and(other.hash).of_class(Class::Company));
                }
            }
        }
    }

    fn note(&mut self, mark: Mark) {
        if self.seen.insert(mark) {
            self.marks.push((mark, self.steps));
        }
    }
}

fn traits(actor: &ActorState) -> Vec<Trait> {
    let gone = (actor.presence != Presence::Simulated).then(|| Mark::new("despawned"));
    let running = actor.running.iter().map(|run| Mark::of("running", &run.ability).and(stage(&run.waits)));
    let spent =
        actor.attributes.iter().filter(|it| it.min == Some(it.current)).map(|it| Mark::of("spent", &it.name.name));
    let loose = actor.tags.iter().filter(|it| it.loose > 0).map(|it| Mark::new("tag").text(it.tag.folded()));
    let flying = actor.launched.first().map(|spec| Mark::of("flying", &spec.effect));
    let effects = actor.effects.iter().map(|it| (Mark::of("effect", &it.spec.effect).and(it.on), it.count));
    let singles = gone.into_iter().chain(running).chain(flying).map(|mark| (mark, 1));
    let mut traits: Vec<Trait> = Vec::new();
    for (mark, count) in singles.chain(effects).chain(loose.chain(spent).map(|mark| (mark, 1))) {
        match traits.iter_mut().find(|(known, _)| *known == mark) {
            Some((_, total)) => *total += u64::from(count),
            None => traits.push((mark, count.into())),
        }
    }
    traits
}

/// Where in its script an ability is, as far as the kinds of its waits tell.
fn stage(waits: &[WaitState]) -> u64 {
    let kind = |wait: &WaitState| match wait {
        WaitState::Montage => 1,
        WaitState::Time(_) => 2,
        WaitState::Event(_) => 4,
        WaitState::Press => 8,
        WaitState::Release => 16,
        WaitState::Until => 32,
    };
    waits.iter().map(kind).sum()
}

/// A value's sign and size: to a part of a doubling in the range that games use, and coarsely outside it.
fn band(value: f32, class: Class) -> u32 {
    let usual = if class == Class::Guarded { 20 } else { 21 };
    let ignored_bits = if (0.01..4096.0).contains(&value.abs()) { usual } else { 25 };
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
        H::Event { tag, .. } => Mark::new("event").text(tag.folded()),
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
