//! Extracts a case's coverage points: branches, refusals, bounds, stack counts, and pairs of effects held together.

use super::point::{BuildIdentityHasher, CoverageClass, CoveragePoint};
use crate::index::{RuleIndex, RuleMentions};
use gas_schema::{
    ActorState, AttributeState, Command, Entry, Happening, Name, Outcome, Presence, Request, RequestKind, RuleSet,
    State, Step, WaitState,
};
use std::collections::{BTreeMap, HashSet};

/// Pairs are made among no more than this many things on one actor.
const MOST_PAIRED: usize = 12;

/// How the values of each attribute are told apart.
pub(crate) struct ValueBands(BTreeMap<Name, ValueBand>);

struct ValueBand {
    point: CoveragePoint,
    declared: f32,
}

impl ValueBands {
    pub fn of(rules: &RuleSet) -> Self {
        let guarded: Vec<_> =
            RuleMentions::of(&RuleIndex::new(rules)).invariants.into_iter().flat_map(|it| it.reads).collect();
        let bands = rules.attribute_sets.iter().flat_map(|set| &set.attributes).map(|attribute| {
            let class = if guarded.iter().any(|read| read.name == attribute.name) {
                CoverageClass::InvariantValue
            } else {
                CoverageClass::Value
            };
            let point = CoveragePoint::of("value", &attribute.name).of_class(class);
            (attribute.name.clone(), ValueBand { point, declared: attribute.base })
        });
        Self(bands.collect())
    }
}

/// The coverage points that one case has reached.
pub(crate) struct CaseCoverage<'a> {
    bands: &'a ValueBands,
    seen: HashSet<CoveragePoint, BuildIdentityHasher>,
    points: Vec<(CoveragePoint, usize)>,
    steps: usize,
    has_clients: bool,
}

/// A fact about an actor, such as holding an effect, with its count.
type ActorFact = (CoveragePoint, u64);

impl<'a> CaseCoverage<'a> {
    pub fn new(bands: &'a ValueBands) -> Self {
        let seen = HashSet::with_capacity_and_hasher(256, BuildIdentityHasher::default());
        Self { bands, seen, points: Vec::new(), steps: 0, has_clients: false }
    }

    /// Notes one line, what it did and the state after it.
    pub fn see(&mut self, step: &Step, outcomes: &[Outcome], state: &State) {
        self.steps += 1;
        // Coverage stops once a client joins, since clients are slow and reach nothing that the host cannot.
        self.has_clients |= matches!(step, Step::Client(..));
        if self.has_clients {
            return;
        }
        if let (Some(subject), Some(outcome)) = (effect_or_ability_of(step), outcomes.first()) {
            self.note(CoveragePoint::of("command", subject).and(outcome.refusal.map_or(0, |reason| reason as u64 + 1)));
        }
        outcomes.iter().flat_map(|outcome| &outcome.trace).filter_map(point_of).for_each(|point| self.note(point));
        state.actors.iter().filter(|actor| actor.presence == Presence::Simulated).for_each(|actor| self.values(actor));
        self.pairs(state);
    }

    pub fn into_points(self) -> Vec<(CoveragePoint, usize)> {
        self.points
    }

    fn values(&mut self, actor: &ActorState) {
        let all = actor.attributes.iter().fold(CoveragePoint::new("values"), |all, it| all.and(it.current.to_bits()));
        if !self.seen.insert(all) {
            return;
        }
        for AttributeState { name, current, .. } in &actor.attributes {
            let Some(ValueBand { point, declared }) = self.bands.0.get(&name.name) else { continue };
            self.note(point.and(band(*current, point.class)));
            if *declared != 0.0 {
                self.note(point.and(true).and(band(current - declared, point.class)));
            }
        }
    }

    fn pairs(&mut self, state: &State) {
        let by_actor: Vec<Vec<ActorFact>> = state.actors.iter().map(facts).collect();
        let fold = |all: CoveragePoint, facts: &Vec<ActorFact>| {
            facts.iter().fold(all.and(false), |all, it| all.and(it.0.hash ^ it.1))
        };
        if !self.seen.insert(by_actor.iter().fold(CoveragePoint::new("company"), fold)) {
            return;
        }
        for (number, (actor, facts)) in state.actors.iter().zip(&by_actor).enumerate() {
            for (place, &(point, count)) in facts.iter().enumerate() {
                self.note(point.and(if count <= 12 { count } else { 12 + u64::from(count.ilog2()) }));
                for (other, _) in facts.iter().take(MOST_PAIRED).skip(place + 1) {
                    self.note(CoveragePoint { class: CoverageClass::Pair, hash: point.hash ^ other.hash });
                }
            }
            // Each running ability or launched spec is paired with the facts of the other actors.
            let actions =
                actor.running.iter().map(|run| CoveragePoint::of("facing", &run.ability).and(wait_kinds(&run.waits)));
            let actions =
                actions.chain(actor.launched.first().map(|spec| CoveragePoint::of("flying at", &spec.effect)));
            for action in actions.take(MOST_PAIRED) {
                let others = by_actor.iter().enumerate().filter(|(other, _)| *other != number);
                for (other, _) in others.flat_map(|(_, facts)| facts.iter().take(MOST_PAIRED)) {
                    self.note(action.and(other.hash).of_class(CoverageClass::Pair));
                }
            }
        }
    }

    fn note(&mut self, point: CoveragePoint) {
        if self.seen.insert(point) {
            self.points.push((point, self.steps));
        }
    }
}

fn facts(actor: &ActorState) -> Vec<ActorFact> {
    let gone = (actor.presence != Presence::Simulated).then(|| CoveragePoint::new("despawned"));
    let running =
        actor.running.iter().map(|run| CoveragePoint::of("running", &run.ability).and(wait_kinds(&run.waits)));
    let spent = actor
        .attributes
        .iter()
        .filter(|it| it.min == Some(it.current))
        .map(|it| CoveragePoint::of("spent", &it.name.name));
    let loose = actor.tags.iter().filter(|it| it.loose > 0).map(|it| CoveragePoint::new("tag").text(it.tag.folded()));
    let flying = actor.launched.first().map(|spec| CoveragePoint::of("flying", &spec.effect));
    let effects = actor.effects.iter().map(|it| (CoveragePoint::of("effect", &it.spec.effect).and(it.on), it.count));
    let singles = gone.into_iter().chain(running).chain(flying).map(|point| (point, 1));
    let mut facts: Vec<ActorFact> = Vec::new();
    for (point, count) in singles.chain(effects).chain(loose.chain(spent).map(|point| (point, 1))) {
        match facts.iter_mut().find(|(known, _)| *known == point) {
            Some((_, total)) => *total += u64::from(count),
            None => facts.push((point, count.into())),
        }
    }
    facts
}

/// Where in its script an ability is, as far as the kinds of its waits tell.
fn wait_kinds(waits: &[WaitState]) -> u64 {
    let kind = |wait: &WaitState| match wait {
        WaitState::Montage => 1,
        WaitState::Time(_) => 2,
        WaitState::Event(_) | WaitState::ExactEvent(_) => 4,
        WaitState::Press => 8,
        WaitState::Release => 16,
        WaitState::Until => 32,
    };
    waits.iter().map(kind).sum()
}

/// Buckets a value by sign and size: several buckets per doubling in the range that games use, few outside it.
fn band(value: f32, class: CoverageClass) -> u32 {
    let usual = if class == CoverageClass::InvariantValue { 20 } else { 21 };
    let ignored_bits = if (0.01..4096.0).contains(&value.abs()) { usual } else { 25 };
    value.to_bits() >> ignored_bits << ignored_bits
}

fn point_of(entry: &Entry) -> Option<CoveragePoint> {
    use Happening as H;
    Some(match &entry.happening {
        H::Timer { kind, name, .. } => CoveragePoint::of("timer", name).and(*kind as u64),
        H::Apply { effect, source, .. } => CoveragePoint::of("apply", effect).and(*source == entry.actor),
        H::Refused { subject, reason } => CoveragePoint::of("refused", subject).and(*reason as u64),
        H::Stacks { effect, .. } => CoveragePoint::of("stacks", effect),
        H::Switched { effect, on } => CoveragePoint::of("switched", effect).and(*on),
        H::Removed { effect, expired } => CoveragePoint::of("removed", effect).and(*expired),
        H::Shifted { effect, .. } => CoveragePoint::of("shifted", effect),
        H::Vetoed { attribute } => CoveragePoint::of("vetoed", &attribute.name),
        H::Clamped { attribute, bound, .. } => CoveragePoint::of("clamped", &attribute.name).and(*bound as u64),
        H::Absorbed { effect, .. } => CoveragePoint::of("absorbed", effect),
        H::Notified { name, .. } => CoveragePoint::of("notified", name),
        H::Activated { ability } => CoveragePoint::of("activated", ability),
        H::Resumed { ability, place } => CoveragePoint::of("resumed", ability).and(*place as u64),
        H::Ended { ability, cancelled } => CoveragePoint::of("ended", ability).and(*cancelled),
        H::Event { tag, .. } => CoveragePoint::new("event").text(tag.folded()),
        H::Launched { effect } => CoveragePoint::of("launched", effect),
        _ => return None,
    })
}

/// The effect or ability that a host's command names.
fn effect_or_ability_of(step: &Step) -> Option<&Name> {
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
