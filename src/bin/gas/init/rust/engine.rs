//! A small engine of attributes and effects. It knows nothing of the harness: `adapter.rs` connects the two.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

#[derive(Clone, Copy)]
pub struct Attribute {
    pub base: f32,
    pub minimum: f32,
    pub maximum: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Add,
    Multiply,
    Override,
}

pub struct Modifier {
    pub attribute: String,
    pub operation: Operation,
    pub magnitude: f32,
}

/// What a restack does to a timer.
#[derive(Clone, Copy, PartialEq)]
pub enum Restack {
    Reset,
    Keep,
    Extend,
}

#[derive(Clone, Copy)]
pub struct Stacking {
    pub limit: u32,
    pub duration: Restack,
    pub period: Restack,
    pub expires_singly: bool,
}

pub struct Effect {
    pub name: String,
    pub modifiers: Vec<Modifier>,
    pub is_instant: bool,
    pub duration: Option<Duration>,
    pub period: Option<Duration>,
    pub executes_on_apply: bool,
    pub stacking: Option<Stacking>,
}

/// Names an active effect. No number is used twice, so one that is kept too long names nothing.
#[derive(Clone, Copy, PartialEq)]
pub struct Handle(u64);

pub struct ActiveEffect {
    pub effect: Rc<Effect>,
    pub stacks: u32,
    handle: Handle,
    expiry: Option<Duration>,
    next_tick: Option<Duration>,
}

#[derive(Default)]
pub struct Actor {
    pub attributes: BTreeMap<String, Attribute>,
    pub effects: Vec<ActiveEffect>,
    now: Duration,
    handles: u64,
}

impl Attribute {
    fn bounded(&self, value: f32) -> f32 {
        match value {
            _ if value < self.minimum => self.minimum,
            _ if value > self.maximum => self.maximum,
            _ => value,
        }
    }
}

impl Modifier {
    fn scaled(&self, stacks: u32) -> f32 {
        match self.operation {
            Operation::Add => self.magnitude * stacks as f32,
            Operation::Multiply => (self.magnitude - 1.0) * stacks as f32 + 1.0,
            Operation::Override => self.magnitude,
        }
    }
}

impl Actor {
    pub fn new(attributes: BTreeMap<String, Attribute>) -> Self {
        Self { attributes, ..Self::default() }
    }

    /// The value is computed afresh from the base, so that removing a buff leaves nothing behind.
    pub fn current(&self, name: &str) -> f32 {
        let (attribute, mut bonus, mut factor) = (&self.attributes[name], 0.0, 1.0);
        for active in self.effects.iter().filter(|active| active.effect.period.is_none()) {
            for modifier in active.effect.modifiers.iter().filter(|modifier| modifier.attribute == name) {
                match modifier.operation {
                    Operation::Add => bonus += modifier.scaled(active.stacks),
                    Operation::Multiply => factor += modifier.scaled(active.stacks) - 1.0,
                    Operation::Override => return attribute.bounded(modifier.magnitude),
                }
            }
        }
        attribute.bounded((attribute.base + bonus) * factor)
    }

    /// Gives the effect that was added or restacked.
    pub fn apply(&mut self, effect: &Rc<Effect>) -> Option<Handle> {
        if effect.is_instant {
            self.execute(effect, 1);
            return None;
        }
        let expiry = effect.duration.map(|duration| self.now + duration);
        let stack = self.effects.iter().position(|active| Rc::ptr_eq(&active.effect, effect));
        let Some((place, stacking)) = stack.zip(effect.stacking) else {
            self.handles += 1;
            let handle = Handle(self.handles);
            self.effects.push(ActiveEffect { effect: effect.clone(), stacks: 1, handle, expiry, next_tick: None });
            self.start_period(self.effects.len() - 1);
            return Some(handle);
        };
        let active = &mut self.effects[place];
        active.stacks = stacking.limit.min(active.stacks + 1);
        active.expiry = match stacking.duration {
            Restack::Reset => expiry,
            Restack::Keep => active.expiry,
            Restack::Extend => active.expiry.zip(effect.duration).map(|(old, more)| old + more),
        };
        if stacking.period == Restack::Reset {
            self.start_period(place);
        }
        Some(self.effects[place].handle)
    }

    pub fn remove(&mut self, handle: Handle, stacks: u32) {
        if let Some(active) = self.effects.iter_mut().find(|active| active.handle == handle) {
            active.stacks = active.stacks.saturating_sub(stacks);
        }
        self.effects.retain(|active| active.stacks > 0);
    }

    /// Fires each timer at its own time. On a tie the oldest effect goes first, and its tick before its expiry.
    pub fn advance(&mut self, time: Duration) {
        let end = self.now + time;
        while let Some((due, place)) = self.next_timer().filter(|(due, _)| *due <= end) {
            self.now = due;
            let active = &mut self.effects[place];
            let (effect, handle, stacks) = (active.effect.clone(), active.handle, active.stacks);
            if active.next_tick == Some(due) {
                active.next_tick = effect.period.map(|period| due + period);
                self.execute(&effect, stacks);
            } else {
                active.expiry = effect.duration.map(|duration| due + duration);
                self.remove(handle, if effect.stacking.is_some_and(|it| it.expires_singly) { 1 } else { stacks });
            }
        }
        self.now = end;
    }

    fn next_timer(&self) -> Option<(Duration, usize)> {
        let first_due = |active: &ActiveEffect| active.next_tick.into_iter().chain(active.expiry).min();
        self.effects.iter().enumerate().filter_map(|(place, active)| Some((first_due(active)?, place))).min()
    }

    fn start_period(&mut self, place: usize) {
        let (effect, stacks) = (self.effects[place].effect.clone(), self.effects[place].stacks);
        self.effects[place].next_tick = effect.period.map(|period| self.now + period);
        if effect.executes_on_apply {
            self.execute(&effect, stacks);
        }
    }

    fn execute(&mut self, effect: &Effect, stacks: u32) {
        for modifier in &effect.modifiers {
            let Some(attribute) = self.attributes.get_mut(&modifier.attribute) else { continue };
            attribute.base = attribute.bounded(match modifier.operation {
                Operation::Add => attribute.base + modifier.scaled(stacks),
                Operation::Multiply => attribute.base * modifier.scaled(stacks),
                Operation::Override => modifier.magnitude,
            });
        }
    }
}
