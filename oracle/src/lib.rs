//! Implements `docs/semantics.md` a second time, as plainly as possible, to check the engine against.
//!
//! The oracle shares only the plain data of `gas-schema` with the engine. Modules are named after the sections of the
//! specification, and comments give the rule that each part implements.
//!
//! ```
//! use gas_oracle::Oracle;
//! use gas_schema::{Command, RuleSet};
//!
//! let mut oracle = Oracle::new(&RuleSet::default(), 0)?;
//! let outcome = oracle.run(&Command::Spawn { actor: "goblin".into(), archetype: None, group: None, level: None });
//! assert_eq!(outcome.refusal, None);
//! assert_eq!(oracle.state().actors.len(), 1);
//! # Ok::<(), gas_oracle::Invalid>(())
//! ```
#![forbid(unsafe_code)]

mod abilities;
mod aggregation;
mod attributes;
mod effects;
mod formulas;
mod kits;
mod numbers;
mod prediction;
mod rules;
mod scripts;
mod specs;
mod state;
mod steps;
mod tags;
mod time;
mod timer;
mod withholding;
mod world;

pub use prediction::{OneShot, Pending, Served, Shot, Update, View, view};
pub use rules::Invalid;

use gas_schema::{ActorNumber, Command, Micros, Name, Outcome, RequestKey, RuleSet, State};
use rules::Rules;
use std::sync::Arc;
use steps::Step;
use world::World;

/// An oracle holds a world and its rules, and is driven one step at a time.
#[derive(Clone, Debug)]
pub struct Oracle {
    rules: Arc<Rules>,
    world: World,
    one_shots: Vec<OneShot>,
}

impl Oracle {
    /// Makes an empty world, or tells why the rules are refused.
    pub fn new(rules: &RuleSet, seed: u64) -> Result<Self, Invalid> {
        Ok(Self { rules: Arc::new(Rules::check(rules)?), world: World::new(seed), one_shots: Vec::new() })
    }

    /// Makes an empty world with the same rules, which are not checked again.
    pub fn with_seed(&self, seed: u64) -> Self {
        Self { rules: Arc::clone(&self.rules), world: World::new(seed), one_shots: Vec::new() }
    }

    /// Runs a command from the host, with its resolving.
    pub fn run(&mut self, command: &Command) -> Outcome {
        self.step(None, |step| step.command(command))
    }

    /// Forgets an effect label, so that the label names no effect.
    pub fn forget_effect_label(&mut self, label: &Name) {
        self.world.labels.effects.remove(label);
    }

    /// Returns when the next timer is due, unless no timer can ever fire.
    pub fn next_timer(&self) -> Option<Micros> {
        self.world.first_timer(&self.rules).map(|(timer, _)| timer.due())
    }

    /// Moves the clock to the first timer due at or before `until` and fires it, with its resolving.
    /// With no such timer it moves the clock to `until` and gives `None`.
    pub fn fire_timer(&mut self, until: Micros) -> Option<Outcome> {
        let Some((timer, subject)) = self.world.first_timer(&self.rules).filter(|(timer, _)| timer.due() <= until)
        else {
            self.world.move_clock(until);
            self.one_shots.clear();
            return None;
        };
        self.world.move_clock(timer.due());
        Some(self.step(timer.key, |step| {
            step.fire(subject);
            Ok(())
        }))
    }

    /// Returns the state that is compared with the engine's (TRACE-3).
    pub fn state(&self) -> State {
        self.world.state(&self.rules)
    }

    /// Returns the time on the clock.
    pub fn now(&self) -> Micros {
        self.world.now
    }

    /// Returns the last actor spawned under this name.
    pub fn actor(&self, name: &Name) -> Option<ActorNumber> {
        self.world.labels.actors.get(name).copied()
    }

    /// Returns the one-shots (NET-6) of the last command, timer or request.
    pub fn one_shots(&self) -> &[OneShot] {
        &self.one_shots
    }

    fn step(&mut self, key: Option<RequestKey>, body: impl FnOnce(&mut Step<'_>) -> steps::Refusable) -> Outcome {
        let mut step = Step::new(&self.rules, &mut self.world, key);
        let refusal = body(&mut step).err();
        let trace = step.into_trace();
        self.one_shots.clear();
        self.one_shots.extend(trace.iter().filter_map(|entry| OneShot::of(entry, key, self.world.now)));
        Outcome { refusal, trace }
    }
}
