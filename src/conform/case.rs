//! Plays steps on the oracle, and writes down the requests that they mean and the state to expect after each.

use super::dialect::{EARLY, FRAME};
use super::messages::Request;
use super::supported::Supported;
use super::{Activate, Apply, Capability, Declaration, OverrideWinner, Remove, Rules};
use crate::index::RuleName;
use gas_oracle::Oracle;
use gas_schema::{
    ActorState, Command, Happening, Inputs, Lifetime, Micros, Name, Operation, Outcome, Refusal, RequestKind, Sign,
    State, Step,
};
use std::collections::BTreeMap;

/// Past this, `f32` and `f64` no longer agree on whole numbers and fractions, so a case ends.
const LARGEST_VALUE: f32 = 65_536.0;
const MOST_TIMERS: u64 = 2000;
const MOST_REQUESTS: usize = 5000;

/// Why a step is not part of a case.
pub(super) type Excluded = &'static str;

const UNDECLARED: Excluded = "the protocol has no such step, or the engine has not declared all that it needs";

/// What must hold after a request.
pub(super) struct Expected {
    pub line: usize,
    /// It is absent inside a run of applications, since observing each would take the oracle too long.
    pub state: Option<State>,
    pub refusal: Option<Refusal>,
}

pub(super) struct Case<'a> {
    pub supported: &'a Supported,
    pub declaration: &'a Declaration,
    oracle: Oracle,
    actors: Vec<Name>,
    /// The application that each label names.
    labels: BTreeMap<Name, Remove>,
    pub lines: usize,
    pub timers: u64,
    pub requests: Vec<Request>,
    /// One for each request.
    pub expected: Vec<Expected>,
}

impl<'a> Case<'a> {
    /// `oracle` has the rules with the dialect written in. The engine makes all its actors at once, so `actors` are
    /// spawned now, which nothing in their rules can tell from a later spawn.
    pub fn new(supported: &'a Supported, declaration: &'a Declaration, mut oracle: Oracle, actors: Vec<Name>) -> Self {
        for actor in actors.iter().cloned() {
            oracle.run(&Command::Spawn { actor, archetype: None, group: None, level: None });
        }
        let rules = Rules { actors: actors.iter().map(Name::to_string).collect(), ..supported.rules.clone() };
        let expected = vec![Expected { line: 0, state: Some(oracle.state()), refusal: None }];
        let (labels, requests) = (BTreeMap::new(), vec![Request::Define(rules)]);
        Self { supported, declaration, oracle, actors, labels, lines: 0, timers: 0, requests, expected }
    }

    pub fn actors(&self) -> &[Name] {
        &self.actors
    }

    pub fn state(&self) -> Option<&State> {
        self.expected.last()?.state.as_ref()
    }

    /// Adds a step. After an error the case is as it was, but for the oracle, so it can take no more.
    pub fn play(&mut self, step: &Step) -> Result<(), Excluded> {
        let count = self.requests.len();
        let played = match step {
            Step::Command(command) => self.command(command, 1),
            Step::Repeated(command, times) => self.command(command, *times),
            Step::Wait(length) => self.wait(*length),
            Step::Expect(None, _) | Step::Measure(..) | Step::Explain(..) => Ok(()),
            _ => Err(UNDECLARED),
        };
        match played {
            Ok(()) => self.lines += 1,
            Err(_) => {
                self.requests.truncate(count);
                self.expected.truncate(count);
            }
        }
        played
    }

    fn push(&mut self, request: Request, refusal: Option<Refusal>, is_observed: bool) -> Result<(), Excluded> {
        let state = is_observed.then(|| self.oracle.state());
        state.iter().flat_map(|state| &state.actors).try_for_each(|actor| self.admit_state(actor))?;
        self.requests.push(request);
        self.expected.push(Expected { line: self.lines, state, refusal });
        require(self.requests.len() <= MOST_REQUESTS, "the case is too long")
    }

    fn command(&mut self, command: &Command, times: u32) -> Result<(), Excluded> {
        if let Command::Apply { label: Some(label), .. } = command {
            self.oracle.forget_effect_label(label);
            self.labels.remove(label);
        }
        for left in (0..times).rev() {
            let Some(request) = self.request_of(command)? else { continue };
            let outcome = self.oracle.run(command);
            admit_outcome(&outcome)?;
            if let (Request::Apply(apply), Command::Apply { label: Some(label), effect, .. }, None) =
                (&request, command, outcome.refusal)
                && self.supported.rule_set.effect(effect).is_some_and(|effect| effect.duration != Lifetime::Instant)
            {
                let Apply { handle, effect, target, .. } = apply.clone();
                self.labels.insert(label.clone(), Remove { handle, effect, target, stacks: None });
            }
            self.push(request, outcome.refusal, left == 0)?;
        }
        Ok(())
    }

    /// The request that a command means, if it means one.
    fn request_of(&mut self, command: &Command) -> Result<Option<Request>, Excluded> {
        let declared = |capability| require(self.declaration.has(capability), UNDECLARED);
        let supported = |rule| require(self.supported.has(rule), UNDECLARED);
        Ok(Some(match command {
            Command::Spawn { archetype: None, group: None, level: None, .. } => return Ok(None),
            Command::Grant { ability, level: 1.0, input: None, .. } => {
                supported(RuleName::Ability(ability.clone()))?;
                self.oracle.run(command);
                return Ok(None);
            }
            Command::Apply {
                effect, target, source, level, inputs: Inputs { callers, tags, modifiers, .. }, ..
            } if tags.is_empty() && modifiers.is_empty() => {
                supported(RuleName::Effect(effect.clone()))?;
                Request::Apply(Apply {
                    effect: effect.to_string(),
                    target: target.to_string(),
                    source: source.as_ref().unwrap_or(target).to_string(),
                    handle: self.requests.len() as u32,
                    level: *level,
                    callers: callers.iter().map(|(name, value)| (name.to_string(), *value)).collect(),
                })
            }
            Command::Remove { label, stacks } => {
                stacks.map_or(Ok(()), |_| declared(Capability::RemoveStacks))?;
                let Some(known) = self.labels.get(label) else { return Ok(None) };
                Request::Remove(Remove { stacks: *stacks, ..known.clone() })
            }
            Command::Set { actor, attribute, value } => {
                declared(Capability::SetBase).and(supported(RuleName::Attribute(attribute.name.clone())))?;
                let attribute = if attribute.set.is_some() {
                    self.supported.rule_set.short_name(attribute)
                } else {
                    attribute.to_string()
                };
                Request::SetBase { actor: actor.to_string(), attribute, value: *value }
            }
            Command::Tag { actor, changes } => {
                let [(sign, tag)] = &changes[..] else { return Err(UNDECLARED) };
                declared(Capability::LooseTags)?;
                Request::Tag {
                    actor: actor.to_string(),
                    tag: tag.to_string(),
                    change: if *sign == Sign::Plus { 1 } else { -1 },
                }
            }
            Command::Request(gas_schema::Request {
                actor,
                kind: RequestKind::Activate { ability, targets, inputs },
            }) => {
                let ([target], true) = (&targets[..], *inputs == Inputs::default()) else { return Err(UNDECLARED) };
                Request::Activate(Activate {
                    ability: ability.to_string(),
                    actor: actor.to_string(),
                    target: target.to_string(),
                })
            }
            _ => return Err(UNDECLARED),
        }))
    }

    fn wait(&mut self, length: Micros) -> Result<(), Excluded> {
        let dialect = &self.declaration.dialect;
        require([Capability::Duration, Capability::Periodic].iter().any(|it| self.declaration.has(*it)), UNDECLARED)?;
        let is_whole =
            length.0.is_multiple_of(dialect.time_unit().0) || !dialect.frames && !dialect.expires_before_last_tick;
        require(is_whole && length.0 > 0, "the wait is not a whole number of the dialect's frames")?;
        let microseconds = if dialect.frames { FRAME.0 } else { length.0 };
        for _ in 0..length.0 / microseconds {
            self.fire_timers(Micros(self.oracle.now().0.saturating_add(microseconds)))?;
            self.push(Request::Advance { microseconds, seconds: microseconds as f64 / 1e6 }, None, true)?;
        }
        Ok(())
    }

    fn fire_timers(&mut self, until: Micros) -> Result<(), Excluded> {
        let (dialect, mut last) = (&self.declaration.dialect, None);
        while let Some(outcome) = self.oracle.fire_timer(until) {
            self.timers += 1;
            admit_outcome(&outcome).and(require(self.timers <= MOST_TIMERS, "the case is too long"))?;
            let Some((actor, Happening::Timer { time, name, .. })) =
                outcome.trace.first().map(|it| (it.actor, &it.happening))
            else {
                continue;
            };
            let instant = time.0.next_multiple_of(if dialect.expires_before_last_tick { 5 * EARLY.0 } else { 1 });
            require(!dialect.frames || instant == until.0, "a timer falls inside a frame")?;
            let timer = (instant, actor, name.clone());
            let is_tied = last.replace(timer.clone()).is_some_and(|last| last.0 == instant && last != timer);
            require(
                !(is_tied && dialect.own_timer_order),
                "two effects have timers at one instant, which `own_timer_order` leaves out",
            )?;
        }
        Ok(())
    }

    fn admit_state(&self, actor: &ActorState) -> Result<(), Excluded> {
        for attribute in &actor.attributes {
            require(
                attribute.base.abs() < LARGEST_VALUE && attribute.current.abs() < LARGEST_VALUE || self.is_large(),
                "a value is too large to compare",
            )?;
            require(
                attribute.min.zip(attribute.max).is_none_or(|(min, max)| min <= max),
                "an attribute's bounds cross",
            )?;
        }
        if self.declaration.dialect.override_winner == OverrideWinner::Unspecified {
            let effects = actor
                .effects
                .iter()
                .filter(|it| it.on)
                .filter_map(|it| self.supported.rule_set.effect(&it.spec.effect));
            let modifiers = effects.filter(|effect| effect.periodic().is_none()).flat_map(|effect| &effect.modifiers);
            let mut overridden: Vec<_> =
                modifiers.filter(|it| it.operation == Operation::Override).map(|it| &it.attribute.name).collect();
            overridden.sort();
            require(overridden.windows(2).all(|pair| pair[0] != pair[1]), "an attribute has two overrides")?;
        }
        Ok(())
    }

    /// Whether a game's own rules start with large values, in which case the tolerance alone must cover rounding.
    fn is_large(&self) -> bool {
        self.supported.rules.attributes.iter().any(|attribute| attribute.base.abs() * 16.0 > LARGEST_VALUE)
    }
}

fn require(holds: bool, otherwise: Excluded) -> Result<(), Excluded> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// What the oracle does about a loop, a missing input or a NaN is its own way out, and no rule for other engines.
fn admit_outcome(outcome: &Outcome) -> Result<(), Excluded> {
    let is_own = |refusal| {
        matches!(refusal, Refusal::NotGranted | Refusal::MissingInput | Refusal::NoActor | Refusal::NoDuration)
    };
    let has_own = outcome.trace.iter().any(|entry| match entry.happening {
        Happening::Warning { .. } => true,
        Happening::Refused { reason, .. } => is_own(reason),
        _ => false,
    });
    require(
        !has_own && !outcome.refusal.is_some_and(is_own),
        "the step meets a loop, a NaN, or something that is missing",
    )
}
