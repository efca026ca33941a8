//! Makes small rules from bytes, with only what an engine declares.
//!
//! Numbers are exact in binary, so that `f32`, `f64` and any order of operations agree. Times come from a tiny pool, so
//! that ticks, expiries and removals fall on one instant.

use super::dialect::binary;
use super::{Capability as Has, Declaration, Dialect};
use crate::explore::generate::RuleChoiceBytes;
use gas_schema::{
    Ability, Action, AtLimit, Attribute, AttributeSet, Curve, Effect, Formula, Given, Lifetime, Modifier, Name,
    OnResume, Operation, Operator, Period, Query, Read, RuleSet, Side, StackDuration, StackExpiry, StackPeriod,
    Stacking, Tag, Term, Wait, Who,
};
use std::collections::BTreeSet;

const ATTRIBUTES: [&str; 4] = ["W", "X", "Y", "Z"];
const EFFECTS: [&str; 4] = ["Fx1", "Fx2", "Fx3", "Fx4"];
const CURVE: &str = "Growth";

struct Generator<'a, 'u, 'b> {
    random: &'a mut RuleChoiceBytes<'u, 'b>,
    /// The capabilities that this case uses. Each case has only some, so that rare ones meet.
    on: BTreeSet<Has>,
    dialect: &'a Dialect,
    attributes: usize,
    effects: usize,
}

pub(super) fn rules(random: &mut RuleChoiceBytes, declaration: &Declaration) -> RuleSet {
    let mut on: BTreeSet<Has> = declaration.capabilities.iter().copied().filter(|_| random.chance(65)).collect();
    for group in [&Has::LIFETIMES[..], &Has::OPERATIONS] {
        on.extend(random.one_of(&group.iter().copied().filter(|it| declaration.has(*it)).collect::<Vec<_>>()));
    }
    let attributes = 1
        + random.below(if on.contains(&Has::Derived) { 4 } else { 2 })
        + usize::from(on.contains(&Has::DerivedBounds));
    let (attributes, effects) = (attributes.min(ATTRIBUTES.len()), 1 + random.below(EFFECTS.len()));
    let mut generator = Generator { random, on, dialect: &declaration.dialect, attributes, effects };
    let set = AttributeSet {
        name: "Stats".into(),
        attributes: (0..attributes).map(|place| generator.attribute(place)).collect(),
    };
    let curve = Curve { name: CURVE.into(), keys: vec![(1.0, 4.0), (3.0, 20.0), (4.0, 8.0)], ..Curve::default() };
    let mut rules = RuleSet {
        attribute_sets: vec![set],
        curves: Vec::from_iter(generator.has(Has::Curves).then_some(curve)),
        effects: (0..effects).map(|place| generator.effect(place)).collect(),
        ..RuleSet::default()
    };
    rules.check.levels = generator.has(Has::Levels).then_some((1.0, 5.0));
    if generator.has(Has::Abilities) {
        generator.ability(&mut rules);
    }
    rules
}

fn read(who: Option<Who>, attribute: usize, snapshot: bool) -> Formula {
    Term::Read(Read { who, attribute: ATTRIBUTES[attribute].into(), base: false, snapshot }).into()
}

impl Generator<'_, '_, '_> {
    fn has(&self, capability: Has) -> bool {
        self.on.contains(&capability)
    }

    fn sometimes(&mut self, capability: Has, percent: u32) -> bool {
        self.has(capability) && self.random.chance(percent)
    }

    /// One of the choices whose capability is on.
    fn among<T: Clone>(&mut self, choices: &[(Has, T)]) -> Option<T> {
        self.random
            .one_of(&choices.iter().filter(|it| self.on.contains(&it.0)).map(|it| it.1.clone()).collect::<Vec<_>>())
    }

    /// As [`Self::among`], with a choice that needs no capability.
    fn among_or<T: Clone>(&mut self, usual: T, choices: &[(Has, T)]) -> T {
        self.among(choices).filter(|_| self.random.chance(60)).unwrap_or(usual)
    }

    fn seconds<const N: usize>(&mut self, units: &[u64; N]) -> Formula {
        Formula::from((self.random.pick(units) * self.dialect.time_unit().0) as f32 / 1e6)
    }

    /// An attribute reads only those before it, so that no rules have a cycle.
    fn attribute(&mut self, place: usize) -> Attribute {
        let max = match place {
            1.. if self.sometimes(Has::DerivedBounds, 60) => Some(read(None, self.random.below(place), false)),
            _ => self.sometimes(Has::Bounds, 50).then(|| self.random.pick(&[100.0, 120.0, 200.0]).into()),
        };
        let is_derived = max.as_ref().is_some_and(|max| !matches!(max.term, Term::Number(_)));
        let base = if is_derived { 10.0 } else { self.random.pick(&[100.0, 10.0, 50.0, 75.0]) };
        let min = self.sometimes(Has::Bounds, 50).then(|| self.random.pick(&[0.0, 10.0, -20.0]).into());
        Attribute { name: ATTRIBUTES[place].into(), base, min, max, ..Attribute::default() }
    }

    fn effect(&mut self, place: usize) -> Effect {
        let timed = Lifetime::Seconds(self.seconds(&[20, 4, 6, 2, 8]));
        let lifetimes = [
            (Has::Duration, timed.clone()),
            (Has::Infinite, Lifetime::Infinite),
            (Has::Instant, Lifetime::Instant),
            (Has::Duration, timed),
        ];
        let mut effect = Effect {
            name: EFFECTS[place].into(),
            duration: self.among(&lifetimes).unwrap_or_default(),
            ..Effect::default()
        };
        effect.modifiers = (0..self.random.pick(&[1, 1, 2, 3])).map(|_| self.modifier()).collect();
        effect.tags.extend((self.has(Has::Removes) || self.has(Has::Immunity)).then(|| self.tag()));
        (effect.require, effect.removes) =
            (self.query(Has::Require, 25), self.sometimes(Has::Removes, 40).then(|| Query::Tag(self.asked_tag())));
        effect.on_apply = self.chained(place, 15);
        if effect.duration == Lifetime::Instant {
            return effect;
        }
        effect.period = self.sometimes(Has::Periodic, 45).then(|| Period {
            seconds: self.seconds(&[2, 4, 1, 6, 10]),
            execute_on_apply: self.sometimes(Has::ExecuteOnApply, 50),
            on_resume: OnResume::Continue,
        });
        let reads_tags = [Has::Tags, Has::Require, Has::Ongoing, Has::RemoveWhen].iter().any(|it| self.has(*it));
        effect.grants.extend((reads_tags && self.random.chance(70)).then(|| self.tag()));
        (effect.ongoing, effect.remove_when) = (self.query(Has::Ongoing, 40), self.query(Has::RemoveWhen, 35));
        effect.immunity = self.sometimes(Has::Immunity, 25).then(|| Query::Tag(self.asked_tag()));
        effect.on_remove = self.chained(place, 20);
        effect.on_expire = if effect.duration == Lifetime::Infinite { Vec::new() } else { self.chained(place, 40) };
        effect.stacking = self.random.chance(60).then(|| self.stacking(&effect, place)).flatten();
        effect
    }

    /// An effect sets off only later ones, so that every chain ends.
    fn chained(&mut self, place: usize, percent: u32) -> Vec<Name> {
        let later = self.random.one_of(&EFFECTS[place + 1..self.effects]);
        later.filter(|_| self.sometimes(Has::ChainedEffects, percent)).map(Name::from).into_iter().collect()
    }

    fn stacking(&mut self, effect: &Effect, place: usize) -> Option<Stacking> {
        let by = self.among(&[(Has::StackByTarget, Side::Target), (Has::StackBySource, Side::Source)])?;
        let mut stacking = Stacking { by, scale: !self.sometimes(Has::StackUnscaled, 25), ..Stacking::default() };
        if self.sometimes(Has::StackLimit, 60) {
            stacking.limit = Some(self.random.pick(&[2, 3, 1, 2, 3, 280]));
            stacking.at_limit = self.among_or(
                AtLimit::Refresh,
                &[(Has::StackDenyAtLimit, AtLimit::Deny), (Has::StackClearAtLimit, AtLimit::Clear)],
            );
            stacking.overflow = self.chained(place, 30);
        }
        if effect.period.is_some() {
            stacking.period =
                self.among(&[(Has::StackPeriodReset, StackPeriod::Reset), (Has::StackPeriodKeep, StackPeriod::Keep)])?;
        }
        if effect.duration != Lifetime::Infinite {
            stacking.duration = self.among(&[
                (Has::StackDurationReset, StackDuration::Reset),
                (Has::StackDurationExtend, StackDuration::Extend),
                (Has::StackDurationKeep, StackDuration::Keep),
                (Has::StackDurationLongest, StackDuration::Longest),
            ])?;
            // The rules cannot say that an effect expires early and that its duration then restarts on time.
            if !(self.dialect.expires_before_last_tick && effect.period.is_some()) {
                let restarts = [
                    (Has::StackExpiryRemoveOne, StackExpiry::RemoveOne),
                    (Has::StackExpiryRefresh, StackExpiry::Refresh),
                ];
                stacking.expiry = self.among_or(StackExpiry::Clear, &restarts);
            }
        }
        Some(stacking)
    }

    fn modifier(&mut self) -> Modifier {
        let operations = Has::OPERATIONS.into_iter().zip(<Operation as gas_schema::Word>::ALL.iter().copied());
        let operation =
            self.among(&operations.chain([(Has::Add, Operation::Add)]).collect::<Vec<_>>()).unwrap_or(Operation::Add);
        let place = self.random.below(self.attributes);
        let magnitude = match operation {
            Operation::Multiply | Operation::Compound => self.random.pick(&[2.0, 0.5, 1.5, 1.25, 0.0, 1.5]).into(),
            Operation::Divide => self.random.pick(&[2.0, 4.0, 0.5]).into(),
            _ => self.amount(place),
        };
        let channel = if self.has(Has::Channels) { self.random.pick(&[0, 0, 1, 2]) } else { 0 };
        Modifier {
            attribute: ATTRIBUTES[place].into(),
            operation,
            magnitude,
            channel,
            source_tags: None,
            target_tags: None,
        }
    }

    /// A sum of two reads gives a value that is derived by more than one path.
    fn amount(&mut self, place: usize) -> Formula {
        let fraction = if self.dialect.whole_numbers { 1.0 } else { 0.5 };
        let number = Formula::from(self.random.pick(&[10.0, -10.0, 25.0, -3.0, 5.0, 70.0, -60.0, fraction]));
        let Some(input) = self.input(place).filter(|_| self.random.chance(65)) else { return number };
        match (self.random.below(4), self.input(place)) {
            (1, _) => binary(self.random.pick(&[2.0, 0.5, -1.0]).into(), Operator::Multiply, input),
            (2 | 3, Some(second)) => {
                binary(input, self.random.pick(&[Operator::Add, Operator::Add, Operator::Subtract]), second)
            }
            _ => input,
        }
    }

    fn input(&mut self, place: usize) -> Option<Formula> {
        let (who, level) = (
            self.sometimes(Has::SourceAttributes, 50).then_some(Who::Source),
            Formula::from(Term::Given(Given::Level)),
        );
        let mut choices = vec![
            (Has::Snapshots, read(who.clone(), self.random.below(self.attributes), true)),
            (Has::CallerValues, Term::Caller("Amount".into(), None).into()),
            (
                Has::Curves,
                Term::Curve(CURVE.into(), Box::new(if self.has(Has::Levels) { level.clone() } else { 2.0.into() }))
                    .into(),
            ),
            (Has::Levels, level),
        ];
        choices.extend((place > 0).then(|| (Has::Derived, read(who, self.random.below(place), false))));
        self.among(&choices)
    }

    fn tag(&mut self) -> Tag {
        self.random
            .pick(if self.on.contains(&Has::TagParents) { &["A", "B.C", "B.D"] } else { &["A", "B", "C"] })
            .into()
    }

    fn asked_tag(&mut self) -> Tag {
        if self.sometimes(Has::TagParents, 35) { "B".into() } else { self.tag() }
    }

    fn query(&mut self, capability: Has, percent: u32) -> Option<Query> {
        if !self.sometimes(capability, percent) {
            return None;
        }
        let (has, lacks) = (Query::Tag(self.asked_tag()), Query::Not(Query::Tag(self.asked_tag()).into()));
        // An effect that is removed unless a tag is held could seldom be applied, nor one that needs a tag.
        let (usual, rare) = if capability == Has::RemoveWhen { (has, lacks) } else { (lacks, has) };
        Some(self.random.pick(&[usual.clone(), usual.clone(), rare.clone(), Query::All(vec![usual, rare])]))
    }

    fn ability(&mut self, rules: &mut RuleSet) {
        let mut ability =
            Ability { name: "Cast".into(), require: self.query(Has::Abilities, 25), ..Ability::default() };
        if self.has(Has::Add) && self.sometimes(Has::Instant, 80) {
            let price = Modifier {
                operation: Operation::Add,
                magnitude: self.random.pick(&[-10.0, -50.0, -100.0]).into(),
                channel: 0,
                ..self.modifier()
            };
            rules.effects.push(Effect { name: "Cost".into(), modifiers: vec![price], ..Effect::default() });
            ability.cost = Some("Cost".into());
        }
        if self.sometimes(Has::Duration, 70) {
            let duration = Lifetime::Seconds(self.seconds(&[4, 2, 20]));
            rules.effects.push(Effect {
                name: "Cooldown".into(),
                duration,
                grants: vec!["Waiting".into()],
                ..Effect::default()
            });
            ability.cooldown = Some("Cooldown".into());
        }
        let apply = Action::Apply(
            EFFECTS[self.random.below(self.effects)].into(),
            self.random.pick(&[Who::Target, Who::Source]),
            Vec::new(),
        );
        ability.script = vec![Action::Commit.into(), apply.into()];
        if self.sometimes(Has::Duration, 50) {
            ability.grants.extend(self.random.chance(50).then(|| self.tag()));
            let wait = Action::Wait(None, vec![Wait::Time(self.seconds(&[2, 4]))]);
            ability.script.insert(self.random.below(3), wait.into());
        }
        rules.abilities.push(ability);
    }
}
