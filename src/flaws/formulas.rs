//! The formulas of `expect`, `until`, `measure` and `[invariants]`, computed from a [`State`] alone.

use super::{EventCounts, HeldSince};
use crate::index::{ActorNames, RuleIndex, actor_in, attribute_of, query_holds, tag_matches, tags_match};
use gas_schema::{
    ActorNumber, ActorState, AttributeName, AttributeState, EffectState, Formula, Function, Micros, Name, Native,
    NativeBody, Operator, Probe, ReadId, Reads, Selector, State, Term, Who,
};

/// What only a client can be asked.
#[derive(Clone, Copy, Default)]
pub(crate) struct ClientFacts<'a> {
    pub pending: usize,
    pub corrections: u64,
    /// The labels of the requests that it knows were rejected.
    pub rejected: &'a [Name],
}

/// Evaluates formulas on one state, and holds all that they can read.
#[derive(Clone, Copy)]
pub(crate) struct Evaluator<'a> {
    pub rules: &'a RuleIndex,
    pub names: &'a ActorNames,
    pub event_counts: &'a EventCounts,
    pub state: &'a State,
    /// What `before` reads.
    pub before: Option<&'a State>,
    pub now: Micros,
    pub held_since: Option<&'a HeldSince>,
    /// Whom a bare name means. So do `source` and `target`, unless they are given.
    pub owner: Option<ActorNumber>,
    pub source: Option<ActorNumber>,
    pub target: Option<ActorNumber>,
    pub client: ClientFacts<'a>,
    /// The arguments of a native callback's read.
    pub variables: &'a [(&'a Name, f32)],
}

impl<'a> Evaluator<'a> {
    pub fn new(rules: &'a RuleIndex, names: &'a ActorNames, event_counts: &'a EventCounts, state: &'a State) -> Self {
        Self {
            rules,
            names,
            event_counts,
            state,
            before: None,
            now: state.now,
            held_since: None,
            owner: None,
            source: None,
            target: None,
            client: ClientFacts::default(),
            variables: &[],
        }
    }

    /// The result of a whole formula, made finite (NUM-2).
    pub fn value(&self, formula: &Formula) -> f32 {
        finite(self.term(formula))
    }

    pub fn holds(&self, formula: &Formula) -> bool {
        self.value(formula) != 0.0
    }

    /// The result of a part of a formula.
    pub fn term(&self, formula: &Formula) -> f32 {
        match &formula.term {
            Term::Number(number) => *number,
            Term::Variable(name) => {
                self.variables.iter().find(|(bound, _)| *bound == name).map_or(0.0, |found| found.1)
            }
            Term::Read(read) => {
                let actor = read
                    .who
                    .as_ref()
                    .map_or(self.owner, |who| self.number(who))
                    .and_then(|it| actor_in(self.state, it));
                let attribute = actor.and_then(|actor| attribute_of(actor, &read.attribute));
                attribute.map_or(0.0, |attribute| if read.base { attribute.base } else { attribute.current })
            }
            Term::Negate(inner) => -self.term(inner),
            Term::Not(inner) => f32::from(self.term(inner) == 0.0),
            Term::Binary(operator, left, right) => self.binary(*operator, left, right),
            Term::Call(function, arguments) => self.call(*function, arguments),
            Term::Curve(name, x) => {
                self.rules.curve(name).map_or(0.0, |curve| super::curves::value_at(curve, self.term(x)))
            }
            Term::Named(name) => self.rules.formula(name).map_or(0.0, |named| self.term(named)),
            Term::Native(name) => self.rules.native(name).map_or(0.0, |native| self.native(native)),
            Term::Has(who, query) => f32::from(match self.actor(who) {
                Some(actor) => query_holds(query, actor),
                None => tags_match(query, &std::iter::empty()),
            }),
            Term::Count(who, asked) => {
                let tags = self.actor(who).into_iter().flat_map(|actor| &actor.tags);
                tags.filter(|held| tag_matches(&held.tag, asked)).map(|held| u64::from(held.count)).sum::<u64>() as f32
            }
            Term::Same(left, right) => f32::from(self.number(left) == self.number(right)),
            Term::Different(left, right) => f32::from(self.number(left) != self.number(right)),
            Term::Stacks(who, selector) => {
                self.selected(who, selector).map(|effect| u64::from(effect.count)).sum::<u64>() as f32
            }
            Term::Remaining(who, selector) => self
                .selected(who, selector)
                .next()
                .map_or(0.0, |oldest| oldest.expiry.map_or(-1.0, |expiry| seconds(expiry.time_left(self.now)))),
            Term::Before(inner) => Self { state: self.before.unwrap_or(self.state), ..*self }.term(inner),
            Term::Probe(probe) => self.probe(probe),
            Term::Running(who, ability) => running(self.actor(who), ability),
            Term::HeldFor(who, query) => {
                let since = self.held_since.zip(self.number(who)).and_then(|(held, actor)| held.get(actor, query));
                since.map_or(0.0, |since| seconds(Micros(self.now.0 - since.0)))
            }
            Term::Caller(_, default) => default.as_ref().map_or(0.0, |default| self.term(default)),
            // Loading refuses these: there is no spec or ability here to supply them.
            Term::Given(_) | Term::SpecHas(_) => 0.0,
        }
    }

    pub fn attribute(&self, actor: &Name, name: &AttributeName) -> Option<&'a AttributeState> {
        attribute_of(actor_in(self.state, self.names.number(actor)?)?, name)
    }

    fn binary(&self, operator: Operator, left: &Formula, right: &Formula) -> f32 {
        let (a, b) = (self.term(left), || self.term(right));
        match operator {
            Operator::Or => f32::from(a != 0.0 || b() != 0.0),
            Operator::And => f32::from(a != 0.0 && b() != 0.0),
            Operator::Equal => f32::from(a == b()),
            Operator::NotEqual => f32::from(a != b()),
            Operator::Less => f32::from(a < b()),
            Operator::LessOrEqual => f32::from(a <= b()),
            Operator::Greater => f32::from(a > b()),
            Operator::GreaterOrEqual => f32::from(a >= b()),
            Operator::Near => {
                let b = b();
                f32::from((a - b).abs() <= 1e-4 * max(1.0, b.abs()))
            }
            Operator::Add => a + b(),
            Operator::Subtract => a - b(),
            Operator::Multiply => a * b(),
            Operator::Divide => a / b(),
        }
    }

    fn call(&self, function: Function, arguments: &[Formula]) -> f32 {
        let at = |place: usize| arguments.get(place).map_or(0.0, |argument| self.term(argument));
        match function {
            Function::Min => min(at(0), at(1)),
            Function::Max => max(at(0), at(1)),
            Function::Clamp => max(min(at(0), at(2)), at(1)),
            Function::Abs => at(0).abs(),
            Function::Floor => at(0).floor(),
            Function::Ceil => at(0).ceil(),
            Function::Round => at(0).round(),
            Function::Sqrt => at(0).sqrt(),
            Function::Pow => libm::powf(at(0), at(1)),
            Function::Select => at(if at(0) != 0.0 { 1 } else { 2 }),
            // NET-7: `random()` is 0.5 here as in a view, because observing must not make a draw.
            Function::Random => 0.5,
        }
    }

    fn probe(&self, probe: &Probe) -> f32 {
        let actor = |name| actor_in(self.state, self.names.number(name)?);
        match probe {
            Probe::Now => seconds(self.now),
            Probe::Running(name, ability) => running(actor(name), ability),
            Probe::Granted(name, ability) => {
                let grants = actor(name).into_iter().flat_map(|actor| &actor.grants);
                grants.filter(|grant| grant.ability == *ability).count() as f32
            }
            Probe::Playing(name, montage) => {
                f32::from(actor(name).and_then(|actor| actor.montage.as_ref()).is_some_and(|now| now.0 == *montage))
            }
            Probe::Notified(name, what) => {
                self.names.number(name).map_or(0, |who| self.event_counts.notified(who, what)) as f32
            }
            Probe::Cues(name, tag, kind) => {
                self.names.number(name).map_or(0, |who| self.event_counts.cues(who, tag, *kind)) as f32
            }
            Probe::Pending => self.client.pending as f32,
            Probe::Rejected(label) => f32::from(self.client.rejected.contains(label)),
            Probe::Corrections => self.client.corrections as f32,
        }
    }

    fn native(&self, native: &Native) -> f32 {
        match &native.body {
            NativeBody::Formula(body) => finite(body(&mut NativeReads { scope: *self, native })),
            NativeBody::Script(_) => 0.0,
        }
    }

    fn number(&self, who: &Who) -> Option<ActorNumber> {
        match who {
            Who::Source => self.source.or(self.owner),
            Who::Target => self.target.or(self.owner),
            Who::Actor(name) => self.names.number(name),
        }
    }

    fn actor(&self, who: &Who) -> Option<&'a ActorState> {
        actor_in(self.state, self.number(who)?)
    }

    fn selected(&self, who: &Who, selector: &Selector) -> impl Iterator<Item = &'a EffectState> {
        let effects = self.actor(who).into_iter().flat_map(|actor| &actor.effects);
        effects.filter(move |effect| match selector {
            Selector::Effect(name) => effect.spec.effect == *name,
            Selector::Labels(query) => self.rules.effect(&effect.spec.effect).is_some_and(|rule| {
                tags_match(
                    query,
                    &rule
                        .tags
                        .iter()
                        .chain(&rule.grants)
                        .chain(&effect.spec.carried.cooldown_tags)
                        .chain(&effect.spec.carried.tags),
                )
            }),
        })
    }
}

struct NativeReads<'a> {
    scope: Evaluator<'a>,
    native: &'a Native,
}

impl Reads for NativeReads<'_> {
    fn read_with(&mut self, read: ReadId, arguments: &[f32]) -> f32 {
        let Some(template) = self.native.reads.get(read.0) else { return 0.0 };
        let variables: Vec<_> = template.parameters.iter().zip(arguments.iter().copied().map(finite)).collect();
        Evaluator { variables: &variables, ..self.scope }.value(&template.body)
    }
}

fn running(actor: Option<&ActorState>, ability: &Name) -> f32 {
    actor.map_or(0, |actor| actor.running.iter().filter(|run| run.ability == *ability).count()) as f32
}

/// TIME-1: the clock counts whole microseconds, which formulas read as seconds.
fn seconds(time: Micros) -> f32 {
    (time.0 as f64 / 1e6) as f32
}

/// NUM-2: NaN and -0 become 0, and an infinity becomes the largest `f32` of its sign.
fn finite(value: f32) -> f32 {
    if value.is_nan() || value == 0.0 { 0.0 } else { max(min(value, f32::MAX), f32::MIN) }
}

/// NUM-3: the result is `a` unless `b < a`, so a NaN is handled differently than by `f32::min`.
pub(crate) fn min(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// NUM-3: the result is `a` unless `b > a`, so a NaN is handled differently than by `f32::max`.
pub(crate) fn max(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}
