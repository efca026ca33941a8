//! Chooses the steps of a case from bytes, with an eye on the oracle's state.

use super::Capability as Has;
use super::case::Case;
use super::supported::Supported;
use crate::explore::generate::RuleChoiceBytes;
use crate::index::{CallerNeeds, RuleMentions, RuleName, distinct};
use gas_schema::{AttributeName, Command, Inputs, Lifetime, Line, Micros, Name, Request, RequestKind, Sign, Step, Tag};
use std::collections::BTreeSet;

/// A count that is past what a byte holds.
const MANY: u32 = 300;

#[derive(Clone, Copy)]
enum Kind {
    Apply,
    Wait,
    Remove,
    SetBase,
    Tag,
    Activate,
}

/// What the steps on some rules may use.
pub(super) struct StepChooser {
    /// Each effect with the caller values that it reads.
    effects: Vec<(Name, Vec<Name>)>,
    abilities: Vec<Name>,
    attributes: Vec<AttributeName>,
    tags: Vec<Tag>,
}

/// The choices of one case so far.
struct Choices<'a, 'c, 'u, 'b> {
    chooser: &'a StepChooser,
    case: &'a Case<'c>,
    random: &'a mut RuleChoiceBytes<'u, 'b>,
    labels: &'a mut Vec<Name>,
    granted: &'a mut BTreeSet<(Name, Name)>,
}

pub(super) fn actors(random: &mut RuleChoiceBytes) -> Vec<Name> {
    ["a", "b"].into_iter().take(if random.chance(30) { 2 } else { 1 }).map(Name::from).collect()
}

impl StepChooser {
    pub fn new(supported: &Supported) -> Self {
        let rules = &supported.rule_set;
        let mentioned = RuleMentions::of(rules);
        let needs = CallerNeeds::of(rules, &mentioned);
        let effects =
            rules.effects.iter().map(|it| &it.name).filter(|&name| supported.has(RuleName::Effect(name.clone())));
        Self {
            effects: effects.map(|name| (name.clone(), needs.effect(name).keys().cloned().collect())).collect(),
            abilities: supported.rules.abilities.iter().map(|it| it.name.as_str().into()).collect(),
            attributes: supported.rules.attributes.iter().map(|it| it.name.as_str().into()).collect(),
            tags: distinct(mentioned.all().flat_map(|rule| &rule.actor_tests).map(|test| &test.tag)),
        }
    }

    /// Plays up to `most` steps, and gives their lines. The case ends at a step that it cannot take.
    pub fn play(&self, case: &mut Case, random: &mut RuleChoiceBytes, most: usize) -> Vec<Line> {
        let spawn = |actor: &Name| Command::Spawn { actor: actor.clone(), archetype: None, group: None, level: None };
        let mut planned: Vec<Step> = case.actors().iter().map(spawn).map(Step::Command).collect();
        let (mut lines, mut labels, mut granted) = (Vec::new(), Vec::new(), BTreeSet::new());
        for _ in 0..2 * most {
            for step in planned {
                if lines.len() >= most || case.play(&step).is_err() {
                    return lines;
                }
                lines.push(step.into());
            }
            if !random.chance(96) {
                break;
            }
            planned = Choices { chooser: self, case, random, labels: &mut labels, granted: &mut granted }
                .steps()
                .unwrap_or_default();
        }
        lines
    }
}

impl Choices<'_, '_, '_, '_> {
    fn has(&self, capability: Has) -> bool {
        self.case.declaration.has(capability)
    }

    fn actor(&mut self) -> Option<Name> {
        self.random.one_of(self.case.actors())
    }

    fn steps(&mut self) -> Option<Vec<Step>> {
        let weight = |weight: u32, is_possible: bool| weight * u32::from(is_possible);
        let kind = self.random.weighted(&[
            (10, Kind::Apply),
            (weight(7, self.has(Has::Duration) || self.has(Has::Periodic)), Kind::Wait),
            (weight(3, !self.labels.is_empty()), Kind::Remove),
            (weight(2, self.has(Has::SetBase)), Kind::SetBase),
            (weight(3, self.has(Has::LooseTags)), Kind::Tag),
            (weight(5, !self.chooser.abilities.is_empty()), Kind::Activate),
        ]);
        let command = match kind {
            Kind::Apply => return Some(vec![self.apply()?]),
            Kind::Wait => return Some(vec![self.wait()]),
            Kind::Activate => return self.activate(),
            Kind::Remove => {
                // Recent applications are the likeliest to be there still, and the others are removed after they have gone.
                let recent = self.labels.len().saturating_sub(self.random.pick(&[1, 3, 64]));
                let stacks = (self.has(Has::RemoveStacks) && self.random.chance(50)).then(|| self.random.pick(&[1, 2]));
                Command::Remove { label: self.random.one_of(&self.labels[recent..])?, stacks }
            }
            Kind::SetBase => {
                let (actor, attribute) = (self.actor()?, self.random.one_of(&self.chooser.attributes)?);
                Command::Set { actor, attribute, value: self.random.pick(&[50.0, 0.0, 150.0, -5.0, 7.0]) }
            }
            Kind::Tag => {
                let change = (self.random.pick(&[Sign::Plus, Sign::Minus]), self.random.one_of(&self.chooser.tags)?);
                Command::Tag { actor: self.actor()?, changes: vec![change] }
            }
        };
        Some(vec![Step::Command(command)])
    }

    fn whole_within(&mut self, (low, high): (f32, f32)) -> f32 {
        let share = self.random.pick(&[0.0, 0.25, 0.5, 1.0]);
        low + ((high - low) * share).floor()
    }

    fn apply(&mut self) -> Option<Step> {
        let (rules, (effect, callers)) = (&self.case.supported.rule_set, self.random.one_of(&self.chooser.effects)?);
        let definition = rules.effect(&effect)?;
        let (target, source) = (self.actor()?, self.actor()?);
        let callers = callers
            .into_iter()
            .map(|name| (name.clone(), self.whole_within(rules.check.caller_range(&name))))
            .collect();
        let level = self.whole_within(rules.check.levels.unwrap_or((1.0, 1.0)));
        let label = (definition.duration != Lifetime::Instant)
            .then(|| Name::from(format!("e{}", self.labels.len() + 1).as_str()));
        self.labels.extend(label.clone());
        let source = Some(source).filter(|source| *source != target);
        let command =
            Command::Apply { effect, target, source, level, inputs: Inputs { callers, ..Inputs::default() }, label };
        // The oracle is slow with many separate effects, so those are piled up only in the plainest cases.
        let can_be_many = match &definition.stacking {
            Some(stacking) => stacking.limit.is_none_or(|limit| limit > 255) && self.random.chance(2),
            None => {
                self.labels.len() == 1 && definition.period.is_none() && self.random.chance(6) && self.random.chance(3)
            }
        };
        Some(match self.random.pick(&[1, 1, 1, 1, 1, 1, 2, 3]) {
            _ if can_be_many => Step::Repeated(command, MANY),
            1 => Step::Command(command),
            times => Step::Repeated(command, times),
        })
    }

    /// A wait often ends on an expiry, or just before or after one.
    fn wait(&mut self) -> Step {
        let unit = self.case.declaration.dialect.time_unit().0;
        let effects = self
            .case
            .state()
            .into_iter()
            .flat_map(|state| state.actors.iter().flat_map(|it| &it.effects).map(|it| (it, state.now)));
        let to_expiries: Vec<u64> =
            effects.filter_map(|(effect, now)| Some(effect.expiry?.time_left(now).0.div_ceil(unit))).take(16).collect();
        let units = match self.random.one_of(&to_expiries).filter(|units| *units <= 400 && self.random.chance(50)) {
            Some(units) => units.saturating_add_signed(self.random.pick(&[0, 0, -1, 1])),
            None => self.random.pick(&[2, 1, 4, 3, 6, 10, 20]),
        };
        Step::Wait(Micros(units.max(1) * unit))
    }

    /// The engine's actors have every ability from the start, and the oracle's are granted each before its first use.
    fn activate(&mut self) -> Option<Vec<Step>> {
        let (actor, target, ability) = (self.actor()?, self.actor()?, self.random.one_of(&self.chooser.abilities)?);
        let grant = Command::Grant {
            actor: actor.clone(),
            ability: ability.clone(),
            level: 1.0,
            input: None,
            source: None,
            label: None,
        };
        let grant = self.granted.insert((actor.clone(), ability.clone())).then_some(grant);
        let kind = RequestKind::Activate { ability, targets: vec![target], inputs: Inputs::default() };
        Some(grant.into_iter().chain([Command::Request(Request { actor, kind })]).map(Step::Command).collect())
    }
}
