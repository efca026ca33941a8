//! Read one current value of each of 64 actors.

use crate::contest::Contest;
use bevy_app::App;
use bevy_ecs::system::RunSystemOnce;
use bevy_gauge::attribute_id::Interner;
use bevy_gauge::prelude::{Attributes, AttributesMut, AttributesPlugin};
use game_stat::prelude::{Stat, StatModifier};
use gas_benches::{crowd, crowd_rules};
use std::hint::black_box;

const ACTORS: usize = 64;

fn read_each<T: Copy>(actors: &[T], read: impl Fn(T) -> f32) -> f32 {
    actors.iter().fold(0.0, |_, &actor| black_box(read(actor)))
}

pub fn contest() -> Contest {
    let (values, places): (_, Vec<usize>) = (vec![vec![1_000_001.0f32; 16]; ACTORS], (0..ACTORS).collect());
    let (rows, attribute) = (places.clone(), black_box(1));
    let floor = move || read_each(&rows, |actor| values[actor][attribute]);

    let rules = crowd_rules();
    let ((world, actors), attribute) = (crowd(&rules, ACTORS, 8, 0), rules.attribute("A1").unwrap());
    let core = move || read_each(&actors, |actor| world.current(actor, attribute));

    let buffed = |_| {
        let mut stat = Stat::<2>::new(1_000_000.0);
        (stat.add_modifier(StatModifier::Flat(1.0)), stat)
    };
    let stats: Vec<_> = (0..ACTORS).map(buffed).collect();
    let game_stat = move || read_each(&places, |actor| stats[actor].1.value());

    let mut app = App::new();
    app.add_plugins(AttributesPlugin);
    let entities: Vec<_> = (0..ACTORS).map(|_| app.world_mut().spawn(Attributes::new()).id()).collect();
    for &entity in &entities {
        let fill = move |mut attributes: AttributesMut| {
            attributes.add_modifier(entity, "A1", 1_000_000.0);
            attributes.add_modifier(entity, "A1", 1.0);
        };
        app.world_mut().run_system_once(fill).unwrap();
    }
    let id = Interner::global().get_or_intern("A1");
    let gauge = move || read_each(&entities, |entity| app.world().get::<Attributes>(entity).unwrap().get(id));

    Contest::new(ACTORS)
        .with("floor", floor)
        .with("gas-core", core)
        .with("game_stat", game_stat)
        .with("bevy_gauge", gauge)
}
