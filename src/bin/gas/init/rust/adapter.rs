//! Connects an engine to the harness.
//!
//! To test your own engine, change the calls into `engine.rs`. Start with a few capabilities, and add one at a time.

use super::engine::{Actor, Attribute, Effect, Handle, Modifier, Operation, Restack, Stacking};
use gas_harness::conform::{self, Apply, Capability, Declaration, Engine, Formula, Refused, Remove, Rules};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

#[derive(Default)]
pub struct Adapter {
    actors: BTreeMap<String, Actor>,
    effects: BTreeMap<String, Rc<Effect>>,
    handles: BTreeMap<u32, Handle>,
}

impl Engine for Adapter {
    fn declaration(&self) -> Declaration {
        use Capability::*;
        // Set `dialect` on the result where the engine differs from the rules on purpose.
        Declaration::new([
            Instant,
            Infinite,
            Duration,
            Periodic,
            ExecuteOnApply,
            Add,
            Multiply,
            Override,
            Bounds,
            StackByTarget,
            StackLimit,
            StackDurationReset,
            StackDurationExtend,
            StackDurationKeep,
            StackPeriodReset,
            StackPeriodKeep,
            StackExpiryRemoveOne,
            RemoveStacks,
            Bases,
            Stacks,
        ])
    }

    fn define(&mut self, rules: &Rules) {
        let attributes: BTreeMap<_, _> = rules.attributes.iter().map(|it| (it.name.clone(), attribute(it))).collect();
        self.actors = rules.actors.iter().map(|name| (name.clone(), Actor::new(attributes.clone()))).collect();
        self.effects = rules.effects.iter().map(|it| (it.name.clone(), Rc::new(effect(it)))).collect();
        self.handles.clear();
    }

    fn apply(&mut self, apply: &Apply) -> Result<(), Refused> {
        let handle = self.actors.get_mut(&apply.target).ok_or(Refused)?.apply(&self.effects[&apply.effect]);
        self.handles.extend(handle.map(|handle| (apply.handle, handle)));
        Ok(())
    }

    fn remove(&mut self, remove: &Remove) {
        if let (Some(actor), Some(&handle)) = (self.actors.get_mut(&remove.target), self.handles.get(&remove.handle)) {
            actor.remove(handle, remove.stacks.unwrap_or(u32::MAX));
        }
    }

    fn advance(&mut self, time: Duration) {
        self.actors.values_mut().for_each(|actor| actor.advance(time));
    }

    fn current(&self, actor: &str, attribute: &str) -> f32 {
        self.actors[actor].current(attribute)
    }

    fn base(&self, actor: &str, attribute: &str) -> f32 {
        self.actors[actor].attributes[attribute].base
    }

    fn stacks(&self, actor: &str, effect: &str) -> u32 {
        self.actors[actor].effects.iter().filter(|it| it.effect.name == effect).map(|it| it.stacks).sum()
    }
}

/// Every formula is a number, since the engine declares no others.
fn number(formula: &Option<Formula>) -> Option<f32> {
    formula.as_ref()?.number()
}

fn time(seconds: &Option<Formula>) -> Option<Duration> {
    number(seconds).map(|seconds| Duration::from_millis((seconds * 1000.0).round() as u64))
}

fn attribute(data: &conform::Attribute) -> Attribute {
    let (minimum, maximum) = (number(&data.min).unwrap_or(f32::MIN), number(&data.max).unwrap_or(f32::MAX));
    Attribute { base: data.base, minimum, maximum }
}

fn modifier(data: &conform::Modifier) -> Modifier {
    let operation = match data.operation {
        conform::Operation::Multiply => Operation::Multiply,
        conform::Operation::Override => Operation::Override,
        _ => Operation::Add,
    };
    Modifier { attribute: data.attribute.clone(), operation, magnitude: data.magnitude.number().unwrap_or_default() }
}

fn restack(policy: conform::Restack) -> Restack {
    match policy {
        conform::Restack::Keep => Restack::Keep,
        conform::Restack::Extend => Restack::Extend,
        _ => Restack::Reset,
    }
}

fn effect(data: &conform::Effect) -> Effect {
    Effect {
        name: data.name.clone(),
        modifiers: data.modifiers.iter().map(modifier).collect(),
        is_instant: data.is_instant(),
        duration: time(&data.duration),
        period: time(&data.period),
        executes_on_apply: data.execute_on_apply,
        stacking: data.stacking.as_ref().map(|it| Stacking {
            limit: it.limit.map_or(u32::MAX, u32::from),
            duration: restack(it.duration),
            period: restack(it.period),
            expires_singly: it.expiry == conform::Expiry::RemoveOne,
        }),
    }
}
