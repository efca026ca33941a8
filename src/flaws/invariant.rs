//! Invariants, as formulas and as Rust closures.

use super::{Evaluator, Findings, false_parts};
use crate::index::{RuleIndex, actor_in, attribute_of, tag_matches};
use crate::panics::guarded;
use gas_schema::{ActorState, AttributeName, AttributeState, FindingKind, Formula, Name, Probe, Query, Tag, Term};
use std::cell::{Cell, OnceCell};
use std::{fmt, sync::Arc};

/// An invariant written in Rust. It must hold after every step, on every actor that has the attributes that it reads.
///
/// ```
/// use gas_harness::flaws::Invariant;
///
/// let invariant = Invariant::new("the_dead_stay_dead", |actor| {
///     !actor.has("State.Dead") || actor.current("Health") == 0.0
/// });
/// ```
#[derive(Clone)]
pub struct Invariant {
    name: String,
    holds: Arc<dyn Fn(&Actor<'_>) -> bool + Send + Sync>,
}

impl Invariant {
    /// An invariant that findings call `name`. `holds` must depend on nothing but what it is handed.
    pub fn new(name: &str, holds: impl Fn(&Actor<'_>) -> bool + Send + Sync + 'static) -> Self {
        Self { name: name.into(), holds: Arc::new(holds) }
    }

    pub(crate) fn judge(&self, scope: &Evaluator<'_>, state: &ActorState, findings: &mut Findings) {
        let reads = Reads::default();
        let before = scope.before.and_then(|before| actor_in(before, state.number));
        let actor = Actor { rules: scope.rules, state, before, reads: &reads };
        let verdict = guarded(|| (self.holds)(&actor));
        let detail = match (reads.mistake.into_inner(), verdict) {
            (Some(mistake), _) => mistake,
            (None, Ok(true)) => return,
            _ if reads.lacking.get() => return,
            (None, Ok(false)) => "is false".into(),
            (None, Err(panic)) => format!("panics at {}: {}", panic.place, panic.message),
        };
        let (who, now) = (scope.names.display_name(state.number), scope.state.now);
        findings.raise(FindingKind::Invariant, &self.name, || format!("on {who} at {now} s, it {detail}"));
    }
}

impl fmt::Debug for Invariant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Invariant").field(&self.name).finish()
    }
}

#[derive(Default)]
struct Reads {
    lacking: Cell<bool>,
    mistake: OnceCell<String>,
}

/// One actor after a step, as an invariant sees it.
///
/// Reading an attribute that this actor lacks skips the actor. Naming an attribute, effect or ability that the rules
/// lack fails the invariant, so that a misspelt one cannot pass.
#[derive(Clone, Copy)]
pub struct Actor<'a> {
    rules: &'a RuleIndex,
    state: &'a ActorState,
    before: Option<&'a ActorState>,
    reads: &'a Reads,
}

impl<'a> Actor<'a> {
    /// An attribute's current value.
    pub fn current(&self, attribute: &str) -> f32 {
        self.attribute(attribute).map_or(0.0, |attribute| attribute.current)
    }

    /// An attribute's base.
    pub fn base(&self, attribute: &str) -> f32 {
        self.attribute(attribute).map_or(0.0, |attribute| attribute.base)
    }

    /// Whether it holds the tag, or a child of it.
    pub fn has(&self, tag: &str) -> bool {
        let asked = Tag::from(tag);
        self.state.tags.iter().any(|held| tag_matches(&held.tag, &asked))
    }

    /// How many stacks of the effect it has, from all sources.
    pub fn stacks(&self, effect: &str) -> u32 {
        let name = Name::from(effect);
        self.require(self.rules.effect(&name).is_some(), effect, "an effect");
        self.state.effects.iter().filter(|held| held.spec.effect == name).map(|held| u32::from(held.count)).sum()
    }

    /// How many instances of the ability are running.
    pub fn running(&self, ability: &str) -> usize {
        let name = Name::from(ability);
        self.require(self.rules.ability(&name).is_some(), ability, "an ability");
        self.state.running.iter().filter(|run| run.ability == name).count()
    }

    /// The same actor before the step. An actor that the step spawned is skipped.
    pub fn before(&self) -> Self {
        self.reads.lacking.set(self.reads.lacking.get() || self.before.is_none());
        Self { state: self.before.unwrap_or(self.state), ..*self }
    }

    /// The actor's whole observable state.
    pub fn state(&self) -> &'a ActorState {
        self.state
    }

    fn attribute(&self, text: &str) -> Option<&'a AttributeState> {
        let name = AttributeName::from(text);
        self.require(self.rules.attributes_named(&name) == 1, text, "exactly one attribute");
        let found = attribute_of(self.state, &name);
        self.reads.lacking.set(self.reads.lacking.get() || found.is_none());
        found
    }

    fn require(&self, known: bool, name: &str, kind: &str) {
        if !known {
            self.reads.mistake.get_or_init(|| format!("reads `{name}`, which does not name {kind} of these rules"));
        }
    }
}

/// An entry of `[invariants]`, with what an actor must have for it to apply.
pub(crate) struct FormulaInvariant {
    name: Name,
    formula: Formula,
    reads: Vec<AttributeName>,
    /// What it reads inside `before`, if it has one.
    pub reads_before: Option<Vec<AttributeName>>,
    pub inputs: InvariantInputs,
    pub held_queries: Vec<Query>,
}

/// What can change an invariant's answer for an actor.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum InvariantInputs {
    /// Only a step that touches the actor can.
    Actor,
    /// So can the step after that one.
    EarlierState,
    /// Any step can, since time passes.
    Clock,
    /// So can the time between two steps.
    Time,
}

impl FormulaInvariant {
    pub fn new(rules: &RuleIndex, name: &Name, formula: &Formula) -> Self {
        let (mut reads_before, mut inputs, mut held_queries) = (None, InvariantInputs::Actor, Vec::new());
        rules.each_term(formula, &mut |term| match term {
            Term::Before(inner) => {
                reads_before.get_or_insert_with(Vec::new).extend(attributes_read(rules, inner));
                inputs = inputs.max(InvariantInputs::EarlierState);
            }
            Term::Remaining(..) => inputs = inputs.max(InvariantInputs::Clock),
            Term::Probe(Probe::Now) => inputs = InvariantInputs::Time,
            Term::HeldFor(_, query) => {
                inputs = InvariantInputs::Time;
                held_queries.push(query.clone());
            }
            _ => {}
        });
        let reads = attributes_read(rules, formula);
        Self { name: name.clone(), formula: formula.clone(), reads, reads_before, inputs, held_queries }
    }

    pub fn judge(&self, scope: &Evaluator<'_>, actor: &ActorState, findings: &mut Findings) {
        if self.applies(scope, actor) && !scope.holds(&self.formula) {
            findings.raise(FindingKind::Invariant, self.name.as_str(), || {
                let (who, parts) = (scope.names.display_name(actor.number), false_parts(scope, &self.formula));
                format!("on {who} at {} s, {}", scope.now, parts.join("; "))
            });
        }
    }

    fn applies(&self, scope: &Evaluator<'_>, actor: &ActorState) -> bool {
        let has_all = |actor, reads: &[AttributeName]| reads.iter().all(|read| attribute_of(actor, read).is_some());
        has_all(actor, &self.reads)
            && self.reads_before.as_ref().is_none_or(|reads| {
                scope.before.and_then(|before| actor_in(before, actor.number)).is_some_and(|was| has_all(was, reads))
            })
    }
}

fn attributes_read(rules: &RuleIndex, formula: &Formula) -> Vec<AttributeName> {
    let mut reads = Vec::new();
    rules.each_term(formula, &mut |term| match term {
        Term::Read(read) if !reads.contains(&read.attribute) => reads.push(read.attribute.clone()),
        _ => {}
    });
    reads
}
