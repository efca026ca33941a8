//! Turns each definition into structured data, and notes the capabilities that an engine needs for it.

use super::Capability as Needs;
use super::rules::*;
use crate::index::{RuleIndex, tag_matches};
use gas_schema::{self as schema, Action, AttributeName, Function, Given, Lifetime, Name, Tag, Term, Wait, Who, Word};
use std::collections::BTreeSet;

pub(super) struct Converter<'a> {
    rules: &'a RuleIndex,
    /// Every tag that the rules mention.
    tags: Vec<Tag>,
    /// What the definition that was converted last needs.
    pub needs: BTreeSet<Needs>,
}

fn texts<T: ToString>(items: &[T]) -> Vec<String> {
    items.iter().map(T::to_string).collect()
}

fn side(who: Option<&Who>) -> Side {
    if who == Some(&Who::Source) { Side::Source } else { Side::Target }
}

impl<'a> Converter<'a> {
    pub fn new(rules: &'a RuleIndex) -> Self {
        Self { rules, tags: rules.vocabulary().tags, needs: BTreeSet::new() }
    }

    fn need(&mut self, capability: Needs, is_needed: bool) -> bool {
        self.needs.extend(is_needed.then_some(capability));
        is_needed
    }

    /// Gives `value`, which needs a capability.
    fn with<T>(&mut self, capability: Needs, value: T) -> T {
        self.needs.insert(capability);
        value
    }

    fn attribute_name(&self, written: &AttributeName) -> String {
        if written.set.is_some() { self.rules.short_name(written) } else { written.to_string() }
    }

    pub fn attribute(&mut self, set: &Name, attribute: &schema::Attribute) -> Attribute {
        let schema::Attribute { name, base, min, max, initial_only, replicate, data, .. } = attribute.clone();
        let [lower, upper] = [&min, &max].map(|bound| bound.as_ref().map(|bound| self.formula(bound)));
        let is_derived = self.needs.remove(&Needs::Derived);
        self.need(Needs::DerivedBounds, is_derived);
        self.need(Needs::Bounds, [&lower, &upper].into_iter().flatten().any(|bound| bound.number().is_some()));
        let known = schema::Attribute {
            name: name.clone(),
            base,
            min,
            max,
            initial_only,
            replicate,
            data,
            ..Default::default()
        };
        self.need(Needs::CustomCode, known != *attribute);
        let name = self.attribute_name(&AttributeName { set: Some(set.clone()), name });
        Attribute { name, base, min: lower, max: upper, custom: self.needs.contains(&Needs::CustomCode) }
    }

    pub fn effect(&mut self, effect: &schema::Effect) -> Effect {
        let period = effect.periodic();
        let is_beyond = !effect.executions.is_empty()
            || effect.rate.is_some()
            || effect.condition.is_some()
            || [&effect.source_immunity, &effect.cancels, &effect.blocks].iter().any(|query| query.is_some())
            || effect.period.as_ref().is_some_and(|it| it.on_resume != schema::OnResume::Continue || period.is_none());
        self.need(Needs::CustomCode, is_beyond);
        self.need(Needs::Instant, effect.duration == Lifetime::Instant);
        self.need(Needs::ChainedEffects, effect.on_apply.len() + effect.on_expire.len() + effect.on_remove.len() > 0);
        Effect {
            name: effect.name.to_string(),
            duration: if let Lifetime::Seconds(seconds) = &effect.duration {
                Some(self.time(Needs::Duration, seconds))
            } else {
                None
            },
            infinite: self.need(Needs::Infinite, effect.duration == Lifetime::Infinite),
            period: period.map(|period| self.time(Needs::Periodic, &period.seconds)),
            execute_on_apply: self.need(Needs::ExecuteOnApply, period.is_some_and(|period| period.execute_on_apply)),
            modifiers: effect.modifiers.iter().map(|modifier| self.modifier(modifier)).collect(),
            stacking: effect.stacking.as_ref().map(|stacking| self.stacking(effect, stacking)),
            tags: texts(&effect.tags),
            grants: texts(&effect.grants),
            require: self.query(Needs::Require, &effect.require),
            ongoing: self.query(Needs::Ongoing, &effect.ongoing),
            remove_when: self.query(Needs::RemoveWhen, &effect.remove_when),
            removes: self.query(Needs::Removes, &effect.removes),
            immunity: self.query(Needs::Immunity, &effect.immunity),
            on_apply: texts(&effect.on_apply),
            on_expire: texts(&effect.on_expire),
            on_remove: texts(&effect.on_remove),
            custom: self.needs.contains(&Needs::CustomCode),
        }
    }

    /// Engines differ in what a time below a millisecond means, so only the engine's own code can have one.
    fn time(&mut self, capability: Needs, seconds: &schema::Formula) -> Formula {
        let seconds = self.formula(seconds);
        self.need(Needs::CustomCode, seconds.number().is_some_and(|seconds| seconds < 0.001));
        self.with(capability, seconds)
    }

    fn modifier(&mut self, modifier: &schema::Modifier) -> Modifier {
        let operation = match modifier.operation {
            schema::Operation::Add => self.with(Needs::Add, Operation::Add),
            schema::Operation::Multiply => self.with(Needs::Multiply, Operation::Multiply),
            schema::Operation::Divide => self.with(Needs::Divide, Operation::Divide),
            schema::Operation::Compound => self.with(Needs::Compound, Operation::Compound),
            schema::Operation::AddFinal => self.with(Needs::AddFinal, Operation::AddFinal),
            schema::Operation::Override => self.with(Needs::Override, Operation::Override),
        };
        let (attribute, magnitude) = (self.attribute_name(&modifier.attribute), self.formula(&modifier.magnitude));
        let divides_by_zero = operation == Operation::Divide && magnitude.number() == Some(0.0);
        self.need(
            Needs::CustomCode,
            divides_by_zero || modifier.source_tags.is_some() || modifier.target_tags.is_some(),
        );
        self.need(Needs::Channels, modifier.channel != 0);
        Modifier { attribute, operation, magnitude, channel: modifier.channel }
    }

    fn stacking(&mut self, effect: &schema::Effect, stacking: &schema::Stacking) -> Stacking {
        let (is_timed, is_periodic) = (matches!(effect.duration, Lifetime::Seconds(_)), effect.periodic().is_some());
        let duration = match stacking.duration {
            schema::StackDuration::Reset => (Needs::StackDurationReset, Restack::Reset),
            schema::StackDuration::Extend => (Needs::StackDurationExtend, Restack::Extend),
            schema::StackDuration::Keep => (Needs::StackDurationKeep, Restack::Keep),
            schema::StackDuration::Longest => (Needs::StackDurationLongest, Restack::Longest),
        };
        let period = match stacking.period {
            schema::StackPeriod::Reset => (Needs::StackPeriodReset, Restack::Reset),
            schema::StackPeriod::Keep => (Needs::StackPeriodKeep, Restack::Keep),
        };
        self.need(duration.0, is_timed);
        self.need(period.0, is_periodic);
        self.need(Needs::StackLimit, stacking.limit.is_some());
        self.need(Needs::ChainedEffects, !stacking.overflow.is_empty());
        self.need(Needs::CustomCode, stacking.keep != schema::StackKeep::Newest);
        Stacking {
            by: match stacking.by {
                schema::Side::Source => self.with(Needs::StackBySource, Side::Source),
                schema::Side::Target => self.with(Needs::StackByTarget, Side::Target),
            },
            limit: stacking.limit,
            at_limit: match stacking.at_limit {
                schema::AtLimit::Refresh => AtLimit::Refresh,
                schema::AtLimit::Deny => self.with(Needs::StackDenyAtLimit, AtLimit::Deny),
                schema::AtLimit::Clear => self.with(Needs::StackClearAtLimit, AtLimit::Clear),
            },
            duration: duration.1,
            period: period.1,
            expiry: match stacking.expiry {
                schema::StackExpiry::Clear => Expiry::Clear,
                schema::StackExpiry::RemoveOne => self.with(Needs::StackExpiryRemoveOne, Expiry::RemoveOne),
                schema::StackExpiry::Refresh => self.with(Needs::StackExpiryRefresh, Expiry::Refresh),
            },
            scale: !self.need(Needs::StackUnscaled, !stacking.scale),
            overflow: texts(&stacking.overflow),
        }
    }

    /// A query that is more than a list of tags to have, to have one of and to lack is left to the engine's own code.
    fn query(&mut self, capability: Needs, query: &Option<schema::Query>) -> Option<Query> {
        use schema::Query::{All, Any, Not};
        let (query, mut flat) = (query.as_ref()?, Query::default());
        self.needs.insert(capability);
        let is_flat = (if let All(parts) = query { parts } else { std::slice::from_ref(query) }).iter().all(|part| {
            let (list, tags) = match part {
                Not(inner) => {
                    (&mut flat.none, if let Any(tags) = &**inner { tags } else { std::slice::from_ref(&**inner) })
                }
                Any(tags) if flat.any.is_empty() => (&mut flat.any, &tags[..]),
                tag => (&mut flat.all, std::slice::from_ref(tag)),
            };
            tags.iter().all(|tag| {
                let schema::Query::Tag(tag) = tag else { return false };
                self.need(Needs::TagParents, self.tags.iter().any(|other| other != tag && tag_matches(other, tag)));
                list.push(tag.to_string());
                true
            })
        });
        (!self.need(Needs::CustomCode, !is_flat)).then_some(flat)
    }

    fn formula(&mut self, formula: &schema::Formula) -> Formula {
        self.structured(formula)
            .unwrap_or_else(|| self.with(Needs::CustomCode, Formula::Custom { custom: formula.to_string() }))
    }

    fn structured(&mut self, formula: &schema::Formula) -> Option<Formula> {
        let binary = |operator, a, b| Formula::Binary { operator, operands: Box::new([a, b]) };
        let operator_of = |word: &str| {
            let all =
                [("+", Operator::Add), ("-", Operator::Subtract), ("*", Operator::Multiply), ("/", Operator::Divide)];
            all.into_iter()
                .chain([("min", Operator::Min), ("max", Operator::Max)])
                .find(|it| it.0 == word)
                .map(|it| it.1)
        };
        let converted = match &formula.term {
            Term::Number(number) => return Some(Formula::Number(*number)),
            Term::Named(name) => return self.structured(self.rules.formula(name)?),
            Term::Read(read) => {
                self.needs.insert(if read.snapshot { Needs::Snapshots } else { Needs::Derived });
                let of = side(read.who.as_ref());
                self.need(Needs::SourceAttributes, of == Side::Source);
                Formula::Read {
                    attribute: self.attribute_name(&read.attribute),
                    of,
                    base: read.base,
                    snapshot: read.snapshot,
                }
            }
            Term::Given(Given::Level) => self.with(Needs::Levels, Formula::Variable { variable: Variable::Level }),
            Term::Caller(name, _) => self.with(Needs::CallerValues, Formula::Caller { caller: name.to_string() }),
            Term::Curve(name, input) => {
                let curve = self.rules.curve(name).filter(|it| it.interpolation == schema::Interpolation::Linear)?;
                let input = self.structured(input)?.into();
                self.with(Needs::Curves, Formula::Curve { curve: curve.keys.clone(), input })
            }
            Term::Negate(a) => binary(Operator::Subtract, Formula::Number(0.0), self.structured(a)?),
            Term::Binary(operator, a, b) => {
                binary(operator_of(operator.word())?, self.structured(a)?, self.structured(b)?)
            }
            Term::Call(function @ (Function::Min | Function::Max), operands) => binary(
                operator_of(function.word())?,
                self.structured(operands.first()?)?,
                self.structured(operands.last()?)?,
            ),
            _ => return None,
        };
        Some(folded(converted))
    }

    pub fn ability(&mut self, ability: &schema::Ability) -> Ability {
        let schema::Ability {
            name,
            tags,
            cost,
            cooldown,
            require,
            grants,
            script,
            net,
            client_activates,
            client_cancels,
            data,
            ..
        } = ability.clone();
        let statements: Option<Vec<_>> = script.iter().map(|statement| self.statement(&statement.action)).collect();
        let known = schema::Ability {
            name,
            tags,
            cost,
            cooldown,
            require,
            grants,
            script,
            net,
            client_activates,
            client_cancels,
            data,
            ..Default::default()
        };
        self.need(Needs::CustomCode, known != *ability || statements.is_none());
        Ability {
            name: ability.name.to_string(),
            cost: ability.cost.as_ref().map(Name::to_string),
            cooldown: ability.cooldown.as_ref().map(Name::to_string),
            require: self.query(Needs::Abilities, &ability.require),
            grants: texts(&ability.grants),
            script: self.with(Needs::Abilities, statements.unwrap_or_default()),
            custom: self.needs.contains(&Needs::CustomCode),
        }
    }

    fn statement(&mut self, action: &Action) -> Option<Statement> {
        match action {
            Action::Commit => Some(Statement::Commit),
            Action::Apply(effect, who, arguments) if arguments.is_empty() => {
                Some(Statement::Apply { effect: effect.to_string(), to: side(Some(who)) })
            }
            Action::Wait(None, waits) => match &waits[..] {
                [Wait::Time(seconds)] => {
                    Some(Statement::Wait { seconds: self.time(Needs::Duration, seconds).number()? })
                }
                _ => None,
            },
            _ => None,
        }
    }
}

/// Computes an operation on two constants, since an engine that declares no formulas must get none.
fn folded(formula: Formula) -> Formula {
    let Formula::Binary { operator, operands } = &formula else { return formula };
    let [Formula::Number(a), Formula::Number(b)] = **operands else { return formula };
    Formula::Number(match operator {
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
        Operator::Min => {
            if b < a {
                b
            } else {
                a
            }
        }
        Operator::Max => {
            if b > a {
                b
            } else {
                a
            }
        }
    })
}
