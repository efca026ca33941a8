//! All that joins gas-core to Bevy. It knows nothing of the game, so it can be copied as it is.

use bevy_app::{App, FixedUpdate, Plugin};
use bevy_ecs::prelude::*;
use bevy_time::Time;
use gas_core::{Actor, EventKind, Rules};
use std::collections::BTreeMap;

pub struct GasPlugin {
    pub rules: Rules,
    pub seed: u64,
}

/// The engine's world. Systems command it and ask it directly.
#[derive(Resource)]
pub struct Gas {
    pub world: gas_core::World,
    entities: BTreeMap<Actor, Entity>,
    /// The actors that have lost their entities since the last step.
    untied: Vec<Actor>,
}

/// Ties an entity to an actor. The actor is despawned in the next step after this is removed or replaced, or the entity despawned.
#[derive(Component, Clone, Copy)]
#[component(immutable)]
pub struct GasActor(pub Actor);

/// One of the world's events, for an actor that has an entity.
#[derive(Message, Clone, Copy)]
pub struct GasMessage {
    pub entity: Entity,
    pub kind: EventKind,
}

/// Advances the world and forwards its events, in `FixedUpdate`. Command the world before it, and read messages after.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct GasSystems;

impl Plugin for GasPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(Gas {
            world: gas_core::World::new(&self.rules, self.seed),
            entities: BTreeMap::new(),
            untied: Vec::new(),
        })
        .add_message::<GasMessage>()
        .add_observer(tie)
        .add_observer(untie)
        .add_systems(FixedUpdate, advance.in_set(GasSystems));
    }
}

fn tie(added: On<Insert<GasActor>>, actors: Query<&GasActor>, mut gas: ResMut<Gas>) -> Result {
    gas.entities.insert(actors.get(added.entity)?.0, added.entity);
    Ok(())
}

fn untie(removed: On<Discard<GasActor>>, actors: Query<&GasActor>, mut gas: ResMut<Gas>) -> Result {
    let GasActor(actor) = *actors.get(removed.entity)?;
    // Another entity may have taken the actor over.
    if gas.entities.get(&actor) == Some(&removed.entity) {
        gas.entities.remove(&actor);
        gas.untied.push(actor);
    }
    Ok(())
}

fn advance(time: Res<Time>, mut gas: ResMut<Gas>, mut messages: MessageWriter<GasMessage>) {
    let Gas { world, entities, untied } = &mut *gas;
    // An actor is despawned only now, since inserting the same `GasActor` again unties it for a moment.
    for actor in untied.drain(..).filter(|actor| !entities.contains_key(actor)) {
        // This is refused only if the game has despawned it already.
        world.despawn(actor).ok();
    }
    // To a time and not by a delta, which would drop a part of a microsecond at each step of 1/60 s.
    world.advance_to(time.elapsed());
    for event in world.drain_events() {
        if let Some(&entity) = entities.get(&event.actor) {
            messages.write(GasMessage { entity, kind: event.kind });
        }
    }
}
