//! gas-core, driven through its public API as a game would drive it.

use super::Backend;
use super::labels::Labels;
use gas_core::{Listen, Request, Rules, Server, World};
use gas_schema::{ActorNumber, AttributeName, Command, Entry, Micros, Name, Outcome, Refusal, State};
use std::time::Duration;

/// The engine, with the names that a scenario gives to its handles. It is always a server, which may have no clients.
#[derive(Clone, Debug)]
pub struct Engine {
    pub(super) server: Server,
    pub(super) labels: Labels,
    listen: Listen,
}

pub(super) fn duration(time: Micros) -> Duration {
    Duration::from_micros(time.0)
}

pub(super) fn micros(time: Duration) -> Micros {
    Micros(u64::try_from(time.as_micros()).unwrap_or(u64::MAX))
}

impl Engine {
    /// An empty world, with tracing on.
    pub fn new(rules: &Rules, seed: u64) -> Self {
        Self::of(World::new(rules, seed))
    }

    /// Drives a world that has no actors yet.
    pub fn of(mut world: World) -> Self {
        world.listen(Listen::Trace);
        Self { server: Server::new(world), labels: Labels::default(), listen: Listen::Trace }
    }

    /// The world that it drives.
    pub fn world(&self) -> &World {
        self.server.world()
    }

    /// With tracing off, outcomes have no entries.
    pub fn set_tracing(&mut self, on: bool) {
        self.listen = if on { Listen::Trace } else { Listen::Nothing };
        self.server.world_mut().listen(self.listen);
    }

    /// The spawn number of the last actor spawned under a name.
    pub fn actor_number(&self, actor: &Name) -> Option<ActorNumber> {
        self.labels.known_actor(actor).map(|actor| ActorNumber(actor.number()))
    }

    /// How a value comes about, on several lines.
    pub fn explain(&self, actor: &Name, attribute: &AttributeName) -> Option<String> {
        let rules = self.world().rules();
        let explanation =
            self.world().explain(self.labels.actor(actor), rules.attribute(&attribute.to_string()).ok()?)?;
        Some(explanation.describe(rules, |actor| self.labels.name_of(actor)))
    }

    /// What the engine says that an activation would give; `None` for any other request.
    pub fn can_activate(&self, request: &gas_schema::Request<Name>) -> Option<Result<(), Refusal>> {
        match self.labels.request(self.world().rules(), request) {
            Ok((actor, Request::Activate(activation))) => Some(self.world().can_activate(actor, activation)),
            _ => None,
        }
    }

    /// Goes on as a copy of itself, made over a world with other contents.
    pub fn replace_by_clone(&mut self) {
        let mut copy = self.world().clone();
        if let Some(first) = self.world().actors().next() {
            copy.despawn(first).ok();
        }
        copy.clone_from(self.world());
        *self.server.world_mut() = copy;
    }

    /// The world's save.
    pub fn save(&self) -> Vec<u8> {
        self.world().save()
    }

    /// Goes on from a save, with the same labels. On an error nothing changes.
    pub fn restore(&mut self, save: &[u8]) -> Result<(), String> {
        let mut world = World::restore(self.world().rules(), save).map_err(|error| error.to_string())?;
        world.drain_events().for_each(drop);
        world.listen(self.listen);
        *self.server.world_mut() = world;
        Ok(())
    }

    /// Goes on from its own save, which must give the same checksum.
    pub fn save_and_restore(&mut self) -> Result<(), String> {
        let checksum = self.checksum();
        self.restore(&self.save())?;
        if self.checksum() == checksum { Ok(()) } else { Err("the checksum changed".into()) }
    }

    /// The world's checksum.
    pub fn checksum(&self) -> u64 {
        self.world().checksum()
    }

    /// What remains, of a world in which nothing should.
    pub fn leaks(&self) -> Option<String> {
        let remains = !self.world().is_empty() || self.world().clone().next_timer().is_some();
        remains
            .then(|| format!("the engine still holds a spec, a timer, or some of {} actors", self.state().actors.len()))
    }

    pub(super) fn outcome(&mut self, refusal: Option<Refusal>) -> Outcome {
        let world = self.server.world_mut();
        let rules = world.rules().clone();
        let trace: Vec<Entry> = world.drain_events().map(|event| rules.entry(&event)).collect();
        Outcome { refusal, trace }
    }
}

impl Backend for Engine {
    fn run(&mut self, command: &Command) -> Outcome {
        let refusal = self.labels.run(self.server.world_mut(), command).err();
        self.outcome(refusal)
    }

    fn forget_effect_label(&mut self, label: &Name) {
        self.labels.forget_effect(label);
    }

    fn next_timer(&mut self) -> Option<Micros> {
        self.server.world_mut().next_timer().map(micros)
    }

    fn fire_timer(&mut self, until: Micros) -> Option<Outcome> {
        self.server.world_mut().step_toward(duration(until)).then(|| self.outcome(None))
    }

    fn state(&self) -> State {
        self.world().inspect()
    }
}
