//! Generates formulas that read only what their context allows.

use super::builder::{RuleGenerator, numbered};
use super::{allowed_reads::AllowedReads, swarm::Feature};
use gas_schema::{Curve, Formula, Function, Given, Interpolation, Name, Operation, Operator, Read, Term, Who};
use std::mem;

/// How deep a field's formula nests.
const DEPTH: u32 = 2;

#[derive(Clone, Copy)]
enum Leaf {
    Number,
    Variable,
    Given,
    Read,
    Snapshot,
    Caller,
    Count,
    Effects,
    Random,
}

#[derive(Clone, Copy)]
enum Node {
    Leaf,
    Binary,
    Call,
    Negate,
    Test,
    Curve,
    Named,
    Native,
    Before,
}

#[derive(Clone, Copy)]
enum ConditionKind {
    Compare,
    Has,
    SpecHas,
    Same,
    Logic,
    Not,
    Number,
}

pub(super) fn binary(operator: Operator, left: Formula, right: Formula) -> Formula {
    Term::Binary(operator, Box::new(left), Box::new(right)).into()
}

pub(super) fn call<const N: usize>(function: Function, arguments: [Formula; N]) -> Formula {
    Term::Call(function, arguments.into()).into()
}

impl RuleGenerator<'_, '_> {
    pub(super) fn formula(&mut self, place: AllowedReads) -> Formula {
        let place = self.loosen(place);
        self.nested(place, DEPTH)
    }

    /// A formula that is meant as true or false.
    pub(super) fn condition(&mut self, place: AllowedReads) -> Formula {
        let place = self.loosen(place);
        self.test(place, DEPTH)
    }

    /// What a modifier or an output works with: mostly a plain number.
    pub(super) fn magnitude(&mut self, place: AllowedReads, operation: Operation) -> Formula {
        if self.random.chance(45) { self.formula(place) } else { self.operand(operation).into() }
    }

    /// A length of time. Few are very short, since a timer that fires every millisecond uses up the case.
    pub(super) fn time(&mut self, place: AllowedReads) -> Formula {
        if !self.random.chance(20) {
            return self.seconds().into();
        }
        let formula = self.formula(place);
        if self.uses(Feature::OddTimes, 30) {
            formula
        } else {
            call(Function::Clamp, [formula, 0.5.into(), 3.0.into()])
        }
    }

    /// Generates a count of effects, stacks or repetitions.
    pub(super) fn count(&mut self, place: AllowedReads) -> Formula {
        if self.random.chance(15) {
            self.formula(place)
        } else {
            self.random.pick(&[1., 2., 1., 2., 3., 0., 1.9]).into()
        }
    }

    fn loosen(&mut self, mut place: AllowedReads) -> AllowedReads {
        if self.uses(Feature::Cycles, 25) {
            place = place.with_every_attribute();
        }
        if self.uses(Feature::Misplaced, 10) {
            place = place
                | AllowedReads::EXECUTION
                | AllowedReads::ABILITY
                | AllowedReads::VALUE
                | AllowedReads::CHANGE
                | AllowedReads::BEFORE;
        }
        place
    }

    /// The weight of a term that needs a feature, and something of its place.
    fn weight_at(&self, place: AllowedReads, needs: AllowedReads, feature: Feature) -> u32 {
        if place.offers(needs) { self.swarm.weight(feature) } else { 0 }
    }

    fn need(&mut self, needs: AllowedReads) {
        self.needs = self.needs | needs;
    }

    fn nested(&mut self, place: AllowedReads, depth: u32) -> Formula {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(place) };
        let arithmetic = self.swarm.weight(Feature::Arithmetic);
        let choices = [
            (24, Node::Leaf),
            (2 + 4 * arithmetic, Node::Binary),
            (2 * arithmetic, Node::Call),
            (arithmetic / 2, Node::Negate),
            (arithmetic, Node::Test),
            (self.swarm.weight(Feature::Curves), Node::Curve),
            (self.swarm.weight(Feature::NamedFormulas), Node::Named),
            (2 * self.weight_at(place, AllowedReads::NATIVE, Feature::Natives), Node::Native),
            (if place.offers(AllowedReads::BEFORE) { 12 } else { 0 }, Node::Before),
        ];
        match self.random.weighted(&choices) {
            Node::Leaf => self.leaf(place),
            Node::Binary => {
                use Operator::{Add, Divide, Multiply, Subtract};
                let operator = self.random.pick(&[Add, Multiply, Subtract, Divide, Add, Multiply]);
                binary(operator, self.nested(place, depth), self.nested(place, depth))
            }
            Node::Call => self.function(place, depth),
            Node::Negate => Term::Negate(Box::new(self.nested(place, depth))).into(),
            Node::Test => self.test(place, depth),
            Node::Curve => Term::Curve(self.curve(), Box::new(self.nested(place, depth))).into(),
            Node::Named => Term::Named(self.named(place, depth)).into(),
            Node::Native => {
                self.need(AllowedReads::NATIVE);
                Term::Native(self.native_formula(place)).into()
            }
            Node::Before => {
                self.need(AllowedReads::BEFORE);
                Term::Before(Box::new(self.nested(place.without(AllowedReads::BEFORE), depth))).into()
            }
        }
    }

    fn function(&mut self, place: AllowedReads, depth: u32) -> Formula {
        match self.random.word() {
            Function::Select | Function::Random => {
                call(Function::Select, [self.test(place, depth), self.nested(place, depth), self.nested(place, depth)])
            }
            function => Term::Call(function, (0..function.arity()).map(|_| self.nested(place, depth)).collect()).into(),
        }
    }

    fn test(&mut self, place: AllowedReads, depth: u32) -> Formula {
        let inner = depth.saturating_sub(1);
        let choices = [
            (8, ConditionKind::Compare),
            (3 * self.swarm.weight(Feature::TagReads), ConditionKind::Has),
            (self.weight_at(place, AllowedReads::SPEC, Feature::TagReads), ConditionKind::SpecHas),
            (u32::from(place.offers(AllowedReads::SOURCE)), ConditionKind::Same),
            (depth, ConditionKind::Logic),
            (depth, ConditionKind::Not),
            (1, ConditionKind::Number),
        ];
        match self.random.weighted(&choices) {
            ConditionKind::Compare => {
                use Operator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
                let operator =
                    self.random.pick(&[Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual, Equal, Greater]);
                let left = if self.random.chance(50) { self.nested(place, inner) } else { self.read(place, false) };
                binary(operator, left, self.leaf(place))
            }
            ConditionKind::Has => Term::Has(self.who_at(place), self.query()).into(),
            ConditionKind::SpecHas => {
                self.need(AllowedReads::SPEC);
                Term::SpecHas(self.query()).into()
            }
            ConditionKind::Same => {
                self.need(AllowedReads::SOURCE);
                let term = if self.random.chance(50) { Term::Different } else { Term::Same };
                let (left, right) = self.random.pick(&[(Who::Source, Who::Target), (Who::Target, Who::Source)]);
                term(left, right).into()
            }
            ConditionKind::Logic => {
                let operator = self.random.pick(&[Operator::Or, Operator::And]);
                binary(operator, self.test(place, inner), self.test(place, inner))
            }
            ConditionKind::Not => Term::Not(Box::new(self.test(place, inner))).into(),
            ConditionKind::Number => self.leaf(place),
        }
    }

    fn leaf(&mut self, place: AllowedReads) -> Formula {
        let choices = [
            (8, Leaf::Number),
            (if self.variables.is_empty() { 0 } else { 10 }, Leaf::Variable),
            (5, Leaf::Given),
            (1 + 4 * self.swarm.weight(Feature::LiveReads), Leaf::Read),
            (3 * self.weight_at(place, AllowedReads::SNAPSHOT, Feature::Snapshots), Leaf::Snapshot),
            (2 * self.weight_at(place, AllowedReads::CARRIED, Feature::Callers), Leaf::Caller),
            (self.swarm.weight(Feature::TagReads), Leaf::Count),
            (self.weight_at(place, AllowedReads::EFFECTS, Feature::EffectReads), Leaf::Effects),
            (self.weight_at(place, AllowedReads::RANDOM, Feature::Random), Leaf::Random),
        ];
        match self.random.weighted(&choices) {
            Leaf::Number => self.amount().into(),
            Leaf::Variable => Term::Variable(self.random.one_of(&self.variables).unwrap_or_default()).into(),
            Leaf::Given => self.given(place),
            Leaf::Read => self.read(place, false),
            Leaf::Snapshot => self.read(place, true),
            Leaf::Caller => {
                self.need(AllowedReads::CARRIED);
                let default =
                    (!self.random.chance(25)).then(|| Box::new(self.leaf(place.without(AllowedReads::CARRIED))));
                Term::Caller(self.caller_name(), default).into()
            }
            Leaf::Count => Term::Count(self.who_at(place), self.tag()).into(),
            Leaf::Effects => {
                self.need(AllowedReads::EFFECTS);
                let term = if self.random.chance(50) { Term::Remaining } else { Term::Stacks };
                term(self.who_at(place), self.selector()).into()
            }
            Leaf::Random => {
                self.need(AllowedReads::RANDOM);
                call(Function::Random, [])
            }
        }
    }

    fn given(&mut self, place: AllowedReads) -> Formula {
        let all = [
            (Given::Level, AllowedReads::CARRIED),
            (Given::Stacks, AllowedReads::COUNT),
            (Given::Magnitude, AllowedReads::MAGNITUDE),
            (Given::Elapsed, AllowedReads::ELAPSED),
            (Given::Value, AllowedReads::VALUE),
            (Given::Old, AllowedReads::CHANGE),
            (Given::New, AllowedReads::CHANGE),
        ];
        let offered: Vec<_> = all.into_iter().filter(|&(_, needs)| place.offers(needs)).collect();
        let Some((given, needs)) = self.random.one_of(&offered) else { return self.amount().into() };
        self.need(needs);
        Term::Given(given).into()
    }

    /// A read of an attribute, or a number where none may be read.
    pub(super) fn read(&mut self, place: AllowedReads, snapshot: bool) -> Formula {
        let base = self.random.chance(20);
        let needs = |index| match (snapshot, base) {
            (true, _) => AllowedReads::SNAPSHOT,
            (false, true) => AllowedReads::base(index),
            (false, false) => AllowedReads::current(index),
        };
        let (first, count) = (self.attribute_index(), self.attributes.len());
        let Some(index) = (first..count).chain(0..first).find(|&index| place.offers(needs(index))) else {
            return self.amount().into();
        };
        self.need(needs(index));
        let who = self.random.chance(60).then(|| self.who_at(place));
        Term::Read(Read { who, attribute: self.attribute_name(index), base, snapshot }).into()
    }

    fn who_at(&mut self, place: AllowedReads) -> Who {
        if place.offers(AllowedReads::SOURCE) && self.random.chance(55) {
            self.need(AllowedReads::SOURCE);
            return Who::Source;
        }
        Who::Target
    }

    /// One of `[formulas]` that fits here, or a new one.
    fn named(&mut self, place: AllowedReads, depth: u32) -> Name {
        let fits = self.formula_needs.iter().rposition(|&needs| place.offers(needs));
        let index = fits.filter(|_| self.random.chance(60)).unwrap_or_else(|| {
            let (variables, outer) = (mem::take(&mut self.variables), mem::take(&mut self.needs));
            let formula = self.nested(place, depth);
            self.variables = variables;
            self.formula_needs.push(mem::replace(&mut self.needs, outer));
            self.rules.formulas.push((numbered("Calc", self.rules.formulas.len()), formula));
            self.rules.formulas.len() - 1
        });
        self.need(self.formula_needs[index]);
        self.or_unknown(Some(self.rules.formulas[index].0.clone()))
    }

    fn curve(&mut self) -> Name {
        if self.rules.curves.is_empty() || (self.rules.curves.len() < 2 && self.random.chance(30)) {
            let mut keys = self.some(5, 70, |this| (this.amount(), this.amount()));
            keys.sort_by(|a, b| a.0.total_cmp(&b.0));
            keys.dedup_by_key(|key| key.0);
            let name = if self.rules.curves.is_empty() { "Ramp" } else { "Ramp.Other" };
            let interpolation = self.random.word();
            let has_slopes = interpolation == Interpolation::Cubic && self.random.chance(50);
            let slopes = keys.iter().filter(|_| has_slopes).map(|_| (self.amount(), self.amount())).collect();
            self.rules.curves.push(Curve { name: name.into(), keys, interpolation, slopes });
        }
        let name = self.rules.curves.get(self.random.below(self.rules.curves.len())).map(|curve| curve.name.clone());
        self.or_unknown(name)
    }
}
