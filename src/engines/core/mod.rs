//! gas-core as an [`Engine`], driven through its public API as a game would drive it.

mod commands;
mod network;

pub use commands::compile_rules;
pub(crate) use commands::global_id;
pub use network::{CoreClient, seal};

use super::{Engine, MessageServer, Tracing};
use crate::laws::Listener;
use commands::Labels;
use gas_core::{Actor, ClientId, Event, EventKind, Listen, Request, Rules, Server, World};
use gas_schema::{ActorNumber, ActorState, AttributeName, Command, Diagnostic, Entry, Micros, Name, Outcome, Refusal};
use gas_schema::{RuleSet, State, Vocabulary};
use std::time::Duration;

/// A server, which may have no clients, with the names that a scenario gives to its handles.
#[derive(Clone, Debug)]
pub struct CoreEngine {
    server: Server,
    labels: Labels,
    listen: Listen,
    /// The id of each client that has joined, by its number.
    clients: Vec<ClientId>,
    /// What the events have told, if the Events law is tried.
    listener: Option<Listener>,
}

fn duration(time: Micros) -> Duration {
    Duration::from_micros(time.0)
}

pub(super) fn micros(time: Duration) -> Micros {
    Micros(u64::try_from(time.as_micros()).unwrap_or(u64::MAX))
}

impl CoreEngine {
    /// Drives a world that has no actors yet.
    pub fn new(mut world: World, listen: Listen) -> Self {
        world.listen(listen);
        Self { server: Server::new(world), labels: Labels::default(), listen, clients: Vec::new(), listener: None }
    }

    /// Has it and its clients keep what their events tell, for the Events law.
    pub(crate) fn with_listener(self) -> Self {
        Self { listener: Some(Listener::default()), ..self }
    }

    pub(crate) fn check_events(&self) -> Result<(), String> {
        self.listener.as_ref().map_or(Ok(()), |listener| listener.check(self.world()))
    }

    pub(crate) fn served(&self) -> &Server {
        &self.server
    }

    pub(crate) fn with_seed(&self, seed: u64) -> Self {
        let listener = self.listener.as_ref().map(|_| Listener::default());
        Self { listener, ..Self::new(World::new(self.world().rules(), seed), self.listen) }
    }

    pub fn world(&self) -> &World {
        self.server.world()
    }

    pub(super) fn world_mut(&mut self) -> &mut World {
        self.server.world_mut()
    }

    pub(crate) fn handle(&self, actor: ActorNumber) -> Option<Actor> {
        self.labels.numbered(actor)
    }

    /// The spawn number of the last actor spawned under a name.
    pub fn actor_number(&self, actor: &Name) -> Option<ActorNumber> {
        self.labels.known_actor(actor).map(|actor| ActorNumber(actor.number()))
    }

    /// Goes on from a save, with the same labels. On an error nothing changes.
    pub fn restore(&mut self, save: &[u8]) -> Result<(), String> {
        let mut world = World::restore(self.world().rules(), save).map_err(|error| error.to_string())?;
        world.drain_events().for_each(drop);
        world.listen(self.listen);
        *self.world_mut() = world;
        Ok(())
    }

    fn outcome(&mut self, refusal: Option<Refusal>) -> Outcome {
        let (rules, world) = (self.world().rules().clone(), self.server.world_mut());
        let events: Vec<Event> = world.drain_events().collect();
        self.listener.iter_mut().for_each(|listener| listener.hear(world, &events));
        Outcome { refusal, trace: entries(&rules, &events) }
    }
}

/// The events that are entries of the trace.
fn entries(rules: &Rules, events: &[Event]) -> Vec<Entry> {
    let traced = events.iter().filter(|event| !matches!(event.kind, EventKind::EffectRescheduled { .. }));
    traced.map(|event| rules.entry(event)).collect()
}

impl Engine for CoreEngine {
    fn load(rules: &RuleSet, vocabulary: &Vocabulary) -> Result<Self, Vec<Diagnostic>> {
        let rules = compile_rules(rules, vocabulary).map_err(|error| error.diagnostics().to_vec())?;
        Ok(Self::new(World::new(&rules, 0), Listen::Trace))
    }

    fn name(&self) -> &'static str {
        "engine"
    }

    fn start(&self, seed: u64) -> Box<dyn Engine> {
        Box::new(self.with_seed(seed))
    }

    fn run(&mut self, command: &Command) -> Outcome {
        let refusal = self.labels.run(self.server.world_mut(), command).err();
        self.outcome(refusal)
    }

    fn forget_effect_label(&mut self, label: &Name) {
        self.labels.forget_effect(label);
    }

    fn advance_to(&mut self, time: Micros) {
        self.server.advance(duration(time).saturating_sub(self.world().now()));
        self.outcome(None);
    }

    fn observe(&self) -> State {
        self.world().inspect()
    }

    fn observe_actor(&self, actor: ActorNumber, reuse: Option<ActorState>) -> Option<ActorState> {
        self.world().inspect_actor(self.handle(actor)?, reuse)
    }

    fn tracing(&mut self) -> Option<&mut dyn Tracing> {
        Some(self)
    }

    fn try_clone(&self) -> Option<Box<dyn Engine>> {
        let Self { server, labels, listen, clients, listener: _ } = self;
        Some(Box::new(Self {
            server: server.clone(),
            labels: labels.clone(),
            listen: *listen,
            clients: clients.clone(),
            listener: None,
        }))
    }

    fn server(&mut self) -> Option<&mut dyn MessageServer> {
        Some(self)
    }

    fn core(&self) -> Option<&CoreEngine> {
        Some(self)
    }

    fn can_activate(&self, request: &gas_schema::Request<Name>) -> Option<Result<(), Refusal>> {
        match self.labels.request(self.world().rules(), request) {
            Ok((actor, Request::Activate(activation))) => Some(self.world().can_activate(actor, activation)),
            _ => None,
        }
    }

    fn explain(&self, actor: &Name, attribute: &AttributeName) -> Option<String> {
        let (world, rules) = (self.world(), self.world().rules());
        let explanation = world.explain(self.labels.actor(actor), rules.attribute(&attribute.to_string()).ok()?)?;
        Some(explanation.describe(rules, |actor| self.labels.name_of(actor)))
    }
}

impl Tracing for CoreEngine {
    fn next_timer(&mut self) -> Option<Micros> {
        self.world_mut().next_timer().map(micros)
    }

    fn fire_timer(&mut self, until: Micros) -> Option<Outcome> {
        self.world_mut().step_toward(duration(until)).then(|| self.outcome(None))
    }
}
