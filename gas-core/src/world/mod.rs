//! [`World`], with the host's commands on its clock, events, actors, attributes and tags.

mod abilities;
mod changes;
mod effects;
mod explain;
mod inspect;
mod kits;
mod knowledge;
mod preview;
mod query;
mod record;
mod reload;
mod save;
mod save_actor;

pub use explain::{ExplainedModifier, Explanation, Standing};
pub use knowledge::Knowledge;
pub use preview::{Magnitude, Preview, Price};
pub use query::{ActiveEffect, GrantedAbility, RunningAbility};
pub use record::RecordingError;
pub use reload::Reloaded;

use crate::aliases::Aliases;
use crate::command::Spawn;
use crate::event::{Event, Listen, Subject};
use crate::id::*;
use crate::numbers::{self, END_OF_TIME, Time};
use crate::rules::{Lookup, Rules};
use crate::sim::{Simulation, StateReader, StepWork};
use crate::state::{Carried, State};
use gas_schema::{Command, Refusal, Sign};
use record::Recorder;
use std::fmt;
use std::time::Duration;

/// Actors with their attributes, effects and abilities, and a clock.
///
/// Each command is one step (STEP-1), and gives a [`Refusal`] if it did nothing. A world is plain data: a clone goes on
/// bit for bit as the original would, and [`Clone::clone_from`] reuses memory, for rollback.
pub struct World {
    pub(crate) rules: Rules,
    pub(crate) state: State,
    pub(crate) work: StepWork,
    pub(crate) aliases: Aliases,
    recorder: Option<Box<Recorder>>,
}

impl Clone for World {
    fn clone(&self) -> Self {
        let mut copy = Self::new(&self.rules, 0);
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.rules.clone_from(&source.rules);
        self.state.clone_from(&source.state);
        self.work.listen = source.work.listen;
        self.work.barred_a_client = source.work.barred_a_client;
        self.work.events.clone_from(&source.work.events);
        self.work.journal.clone_from(&source.work.journal);
        self.aliases.clone_from(&source.aliases);
        self.recorder.clone_from(&source.recorder);
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("now", &self.now())
            .field("actors", &self.actors().count())
            .finish_non_exhaustive()
    }
}

impl World {
    /// An empty world at time zero. The seed decides every draw (NUM-4).
    pub fn new(rules: &Rules, seed: u64) -> Self {
        Self {
            rules: rules.clone(),
            state: State { seed, ..State::default() },
            work: StepWork::default(),
            aliases: Aliases::default(),
            recorder: None,
        }
    }

    /// The rules that it runs.
    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Sets which events the world reports.
    pub fn listen(&mut self, listen: Listen) {
        self.work.listen = listen;
    }

    /// Takes the events since the last call, oldest first.
    #[inline]
    pub fn drain_events(&mut self) -> impl ExactSizeIterator<Item = Event> + '_ {
        self.work.events.drain()
    }

    /// Takes the oldest event. The world is not left borrowed, so the event's handler can query or command it.
    #[inline]
    pub fn poll_event(&mut self) -> Option<Event> {
        self.work.events.pop()
    }

    /// The clock.
    pub fn now(&self) -> Duration {
        Duration::from_micros(self.state.now)
    }

    /// Moves the clock on, and fires each timer at its own time (TIME-2). A part of a microsecond is dropped.
    #[inline]
    pub fn advance(&mut self, by: Duration) {
        self.advance_until(self.state.now.saturating_add(numbers::micros(by)));
    }

    /// As [`Self::advance`], to a time on the clock. An earlier time leaves the clock where it is.
    pub fn advance_to(&mut self, time: Duration) {
        self.advance_until(numbers::micros(time));
    }

    #[inline]
    pub(crate) fn advance_until(&mut self, until: Time) {
        let until = until.max(self.state.now);
        self.sim().advance_until(until);
    }

    /// Fires the first timer due at or before `time`, and says whether there was one. With none it moves the clock to
    /// `time`. Calling it until it gives false is [`Self::advance_to`], in pieces.
    pub fn step_toward(&mut self, time: Duration) -> bool {
        self.sim().fire_timer(numbers::micros(time))
    }

    /// When the first timer is due. It tidies the queue of timers, and changes nothing that can be seen.
    pub fn next_timer(&mut self) -> Option<Duration> {
        self.state.first_timer(self.rules.compiled(), END_OF_TIME).map(|(due, ..)| Duration::from_micros(due))
    }

    /// Spawns an actor (KIT-4). An archetype from other rules, or a spawn past 16 million actors at once, gives the
    /// handle of an actor that is gone.
    pub fn spawn(&mut self, spawn: impl Into<Spawn>) -> Actor {
        let spawn = spawn.into();
        let known = spawn.archetype.is_none_or(|archetype| self.rules.knows(archetype));
        let spawned = require(known).and_then(|()| {
            self.record(|writer| Some(writer.spawn(spawn)));
            self.step(|sim| sim.spawn(spawn).ok_or(Refusal::Full))
        });
        spawned.unwrap_or(Actor::NOBODY)
    }

    /// Spawns the experience's archetype, or with none an actor that has every attribute set.
    pub fn spawn_default(&mut self) -> Actor {
        self.spawn(Spawn::default())
    }

    /// Drops an actor with its effects and abilities (SPEC-5).
    pub fn despawn(&mut self, actor: Actor) -> Result<(), Refusal> {
        self.alive(actor)?;
        self.record(|writer| Some(Command::Despawn { actor: writer.actor(actor) }));
        self.act(|sim| sim.despawn(actor))
    }

    /// Attaches an attribute set. Attachments are counted (ATTR-6).
    pub fn attach(&mut self, actor: Actor, set: AttributeSetId) -> Result<(), Refusal> {
        self.check(actor, set)?;
        self.record(|writer| Some(Command::Attach { actor: writer.actor(actor), set: writer.name(set) }));
        self.act(|sim| sim.attach(actor, set))
    }

    /// Undoes one [`Self::attach`].
    pub fn detach(&mut self, actor: Actor, set: AttributeSetId) -> Result<(), Refusal> {
        self.check(actor, set)?;
        self.record(|writer| Some(Command::Detach { actor: writer.actor(actor), set: writer.name(set) }));
        self.act(|sim| sim.detach(actor, set))
    }

    /// Writes a base, through its hooks and bounds (ATTR-4).
    pub fn set_base(&mut self, actor: Actor, attribute: AttributeId, value: f32) -> Result<(), Refusal> {
        self.check(actor, attribute)?;
        let value = self.sim().finite(actor, value, Subject::Host);
        self.record(|writer| {
            Some(Command::Set { actor: writer.actor(actor), attribute: writer.name(attribute), value })
        });
        self.act(|sim| sim.write_base(actor, attribute, value))
    }

    /// Writes the bases that a level table gives (KIT-5).
    pub fn set_level(&mut self, actor: Actor, group: LevelGroupId, level: impl Into<f64>) -> Result<(), Refusal> {
        self.alive(actor)?;
        let level = self.sim().finite(actor, level.into() as f32, Subject::Host);
        self.record(|writer| Some(Command::Level { actor: writer.actor(actor), group: writer.group(group), level }));
        self.act(|sim| sim.set_level(actor, group, level))
    }

    /// Sets how fast all of an actor's timers run: 0.5 is half speed, and 0 stops them (TIME-5).
    pub fn set_time_scale(&mut self, actor: Actor, scale: f32) -> Result<(), Refusal> {
        self.alive(actor)?;
        let scale = self.sim().finite(actor, scale, Subject::Host);
        self.record(|writer| Some(Command::TimeScale { actor: writer.actor(actor), scale }));
        self.act(|sim| sim.set_time_scale(actor, scale))
    }

    /// Adds one to a loose tag's count (TAG-2).
    pub fn add_tag(&mut self, actor: Actor, tag: TagId) -> Result<(), Refusal> {
        self.change_tags(actor, &[(Sign::Plus, tag)])
    }

    /// Takes one from a loose tag's count, if it has any.
    pub fn remove_tag(&mut self, actor: Actor, tag: TagId) -> Result<(), Refusal> {
        self.change_tags(actor, &[(Sign::Minus, tag)])
    }

    /// Adds and removes loose tags, all in one step.
    pub fn change_tags(&mut self, actor: Actor, changes: &[(Sign, TagId)]) -> Result<(), Refusal> {
        require(changes.iter().all(|&(_, tag)| self.rules.knows(tag)))?;
        self.alive(actor)?;
        self.record(|writer| {
            let changes: Vec<_> = changes.iter().map(|&(sign, tag)| (sign, writer.name(tag))).collect();
            (!changes.is_empty()).then(|| Command::Tag { actor: writer.actor(actor), changes })
        });
        self.act(|sim| sim.change_loose_tags(actor, changes.iter().copied()))
    }

    #[inline]
    pub(crate) fn sim(&mut self) -> Simulation<'_> {
        Simulation { rules: self.rules.compiled(), state: &mut self.state, work: &mut self.work, cause: None }
    }

    fn reader(&self) -> StateReader<'_> {
        StateReader { rules: self.rules.compiled(), state: &self.state }
    }

    /// Runs a command, and resolves (STEP-1).
    #[inline]
    fn step<T>(&mut self, command: impl FnOnce(&mut Simulation) -> Result<T, Refusal>) -> Result<T, Refusal> {
        let mut sim = self.sim();
        let result = command(&mut sim);
        sim.conclude(result)
    }

    /// As [`Self::step`], for a command that has passed its checks.
    #[inline]
    fn act<T>(&mut self, command: impl FnOnce(&mut Simulation) -> T) -> Result<T, Refusal> {
        self.step(|sim| Ok(command(sim)))
    }

    #[inline]
    fn alive(&self, actor: Actor) -> Result<(), Refusal> {
        if self.state.simulates(actor) { Ok(()) } else { Err(Refusal::NoActor) }
    }

    #[inline]
    fn check(&self, actor: Actor, id: impl Lookup) -> Result<(), Refusal> {
        require(self.rules.knows(id))?;
        self.alive(actor)
    }

    #[inline]
    fn knows_carried(&self, carried: &Carried) -> bool {
        carried.callers.iter().all(|&(caller, _)| self.rules.knows(caller))
            && carried.tags.iter().all(|&tag| self.rules.knows(tag))
    }
}

#[inline]
fn require(known: bool) -> Result<(), Refusal> {
    if known { Ok(()) } else { Err(Refusal::UnknownId) }
}
