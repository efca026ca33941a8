//! gas-core as a game runs it: with no trace, advanced by whole waits, cloned, saved, and read through its queries.

use super::core::micros;
use super::{CoreEngine, Engine, MessageServer};
use gas_core::{Actor, Listen, World};
use gas_schema::{ActorState, Command, Diagnostic, Micros, Name, Outcome, RuleSet, State, Vocabulary};

/// gas-core with no listener.
#[derive(Clone)]
pub struct UntracedEngine(CoreEngine);

impl UntracedEngine {
    /// An empty world under the rules that `traced` has compiled.
    pub fn beside(traced: &CoreEngine, seed: u64) -> Self {
        Self(CoreEngine::new(World::new(traced.world().rules(), seed), Listen::Nothing))
    }
}

impl Engine for UntracedEngine {
    fn load(rules: &RuleSet, vocabulary: &Vocabulary) -> Result<Self, Vec<Diagnostic>> {
        CoreEngine::load(rules, vocabulary).map(|traced| Self::beside(&traced, 0))
    }

    fn name(&self) -> &'static str {
        "untraced, cloned and saved"
    }

    fn start(&self, seed: u64) -> Box<dyn Engine> {
        Box::new(Self::beside(&self.0, seed))
    }

    fn run(&mut self, command: &Command) -> Outcome {
        self.0.run(command)
    }

    fn forget_effect_label(&mut self, label: &Name) {
        self.0.forget_effect_label(label);
    }

    fn advance_to(&mut self, time: Micros) {
        self.0.advance_to(time);
    }

    fn observe(&self) -> State {
        let mut state = self.0.observe();
        for seen in &mut state.actors {
            self.0.handle(seen.number).into_iter().for_each(|actor| read_through_queries(self.0.world(), actor, seen));
        }
        state
    }

    /// The copy is made over a world with other contents, as a rollback makes it.
    fn try_clone(&self) -> Option<Box<dyn Engine>> {
        let mut copy = self.0.clone();
        if let Some(first) = self.0.world().actors().next() {
            copy.world_mut().despawn(first).ok();
        }
        copy.world_mut().clone_from(self.0.world());
        Some(Box::new(Self(copy)))
    }

    fn save_and_restore(&mut self) -> Option<Result<(), String>> {
        let checksum = self.0.world().checksum();
        let restored = self.0.restore(&self.0.world().save());
        Some(if self.0.world().checksum() == checksum { restored } else { Err("the checksum changed".into()) })
    }

    fn server(&mut self) -> Option<&mut dyn MessageServer> {
        self.0.server()
    }
}

/// Overwrites what `World::inspect` gave with what a game would be told, so that the queries are compared too.
fn read_through_queries(world: &World, actor: Actor, seen: &mut ActorState) {
    for attribute in &mut seen.attributes {
        let Ok(id) = world.rules().attribute(&attribute.name.to_string()) else { continue };
        (attribute.base, attribute.current) = (world.base(actor, id), world.current(actor, id));
        let (min, max) = world.bounds(actor, id).unzip();
        (attribute.min, attribute.max) = (attribute.min.and(min), attribute.max.and(max));
    }
    let now = micros(world.now());
    // A paused timer has no due time to compute, so the one that was seen stands if its time left agrees.
    let due = |seen: Option<Micros>, left| {
        seen.filter(|seen| seen.time_left(now) == micros(left)).unwrap_or(micros(world.now() + left))
    };
    for (effect, told) in seen.effects.iter_mut().zip(world.effects(actor)) {
        (effect.count, effect.on, effect.spec.level) = (told.stacks, told.on, told.level);
        (effect.duration, effect.expiry) = (told.duration.map(micros), told.left.map(|left| due(effect.expiry, left)));
    }
    seen.grants.iter_mut().zip(world.grants(actor)).for_each(|(grant, told)| grant.level = told.level);
    let end = seen.montage.as_ref().map(|(_, end)| *end);
    seen.montage = world.montage(actor).map(|(name, left)| (world.rules().name(name).into(), due(end, left)));
}
