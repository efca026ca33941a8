//! gas-core in a headless Bevy app: `cargo run --manifest-path examples/bevy/Cargo.toml`.
//!
//! Two goblins are set on fire. Their labels follow the world's events, and the one that dies is despawned.

mod plugin;

use bevy_app::{App, FixedUpdate, Startup};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use gas_core::{AttributeId, EffectId, EventKind, NotificationId, Rules};
use plugin::{Gas, GasActor, GasMessage, GasPlugin, GasSystems};
use std::time::Duration;

const LENGTH: Duration = Duration::from_secs(4);

/// Names are looked up once, so a misspelt one stops the game as it starts.
#[derive(Resource)]
struct Ids {
    health: AttributeId,
    burn: EffectId,
    died: NotificationId,
}

/// What a UI would show over a goblin's head.
#[derive(Component)]
struct Label {
    name: &'static str,
    health: f32,
}

fn main() -> Result {
    play(Duration::from_secs(1) / 144).map(drop)
}

/// Plays the whole game with frames of this length, and does not wait for real time.
fn play(frame: Duration) -> Result<App> {
    let rules = Rules::parse(include_str!("../rules.toml"))?;
    let ids =
        Ids { health: rules.attribute("Health")?, burn: rules.effect("Burn")?, died: rules.notification("Died")? };
    let mut app = App::new();
    app.add_plugins((TimePlugin, GasPlugin { rules, seed: 42 }))
        .insert_resource(ids)
        .insert_resource(Time::<Fixed>::from_hz(60.0))
        .insert_resource(TimeUpdateStrategy::ManualDuration(frame))
        .add_systems(Startup, ignite_goblins)
        .add_systems(FixedUpdate, (update_labels, bury).chain().after(GasSystems));
    while app.world().resource::<Gas>().world.now() < LENGTH {
        app.update();
    }
    Ok(app)
}

fn ignite_goblins(mut commands: Commands, mut gas: ResMut<Gas>, ids: Res<Ids>) -> Result {
    for (name, level) in [("singed", 1), ("scorched", 2)] {
        let goblin = gas.world.spawn_default();
        commands.spawn((GasActor(goblin), Label { name, health: gas.world.current(goblin, ids.health) }));
        gas.world.apply(ids.burn.from(goblin).level(level), goblin)?;
    }
    Ok(())
}

fn update_labels(
    mut messages: MessageReader<GasMessage>,
    mut labels: Query<&mut Label>,
    ids: Res<Ids>,
    time: Res<Time>,
) {
    for message in messages.read() {
        if let EventKind::AttributeChanged { attribute, new, .. } = message.kind
            && attribute == ids.health
            && let Ok(mut label) = labels.get_mut(message.entity)
        {
            label.health = new;
            println!("{:.2} s  {} has {}", time.elapsed_secs(), label.name, label.health);
        }
    }
}

fn bury(mut messages: MessageReader<GasMessage>, mut commands: Commands, ids: Res<Ids>) {
    for message in messages.read() {
        if matches!(message.kind, EventKind::Notified { name, .. } if name == ids.died) {
            commands.entity(message.entity).despawn();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replacing_the_component_despawns_the_old_actor_unless_it_is_the_same() {
        let mut app = play(Duration::from_secs(1) / 60).unwrap();
        let entity = app.world_mut().query_filtered::<Entity, With<GasActor>>().single(app.world()).unwrap();
        let heir = app.world_mut().resource_mut::<Gas>().world.spawn_default();
        for _ in 0..2 {
            app.world_mut().entity_mut(entity).insert(GasActor(heir));
            (0..2).for_each(|_| app.update());
            assert_eq!(app.world().resource::<Gas>().world.actors().collect::<Vec<_>>(), [heir]);
        }
    }

    #[test]
    fn labels_follow_the_world_and_the_dead_leave_both_at_any_frame_rate() {
        for rate in [7, 60, 144] {
            let mut app = play(Duration::from_secs(1) / rate).unwrap();
            let mut goblins = app.world_mut().query::<(&Label, &GasActor)>();
            let (label, &GasActor(actor)) = goblins.single(app.world()).unwrap();
            // Six ticks of 4 leave 6 of 30. The other goblin took 8 a tick.
            assert_eq!((label.name, label.health), ("singed", 6.0), "at {rate} Hz");

            let (world, ids) = (&app.world().resource::<Gas>().world, app.world().resource::<Ids>());
            assert_eq!(world.actors().collect::<Vec<_>>(), [actor]);
            assert_eq!(world.current(actor, ids.health), 6.0);
            assert_eq!(world.now().as_micros(), app.world().resource::<Time<Fixed>>().elapsed().as_micros());
        }
    }
}
