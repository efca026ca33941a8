//! Apply a lasting effect, read, remove it and read, beside others on the same attribute.

use crate::contest::Contest;
use bevy_app::App;
use bevy_ecs::system::SystemState;
use bevy_gauge::attribute_id::Interner;
use bevy_gauge::prelude::{Attributes, AttributesMut, AttributesPlugin, Modifier};
use game_stat::prelude::{Stat, StatModifier};
use gas_core::{Rules, World};
use std::collections::VecDeque;
use std::hint::black_box;

const RULES: &str = r#"
[attributes.Stats]
Speed = { base = 100, min = 0, max = 1000 }

[effects.Other]
duration = "infinite"
modifiers = [{ attribute = "Speed", add = 1 }]

[effects.Haste]
duration = "infinite"
modifiers = [{ attribute = "Speed", add = 5 }]

[effects.ScaledHaste]
duration = "infinite"
grants = ["State.Hasted"]
modifiers = [{ attribute = "Speed", add = "5 * level" }]
"#;

/// A list of handles and magnitudes, summed afresh in order at each change so that nothing drifts.
struct Floor {
    modifiers: Vec<(u64, f32)>,
    last: u64,
    current: f32,
}

impl Floor {
    fn add(&mut self, magnitude: f32) -> u64 {
        self.last += 1;
        self.modifiers.push((self.last, magnitude));
        self.recompute();
        self.last
    }

    fn remove(&mut self, handle: u64) {
        let place = self.modifiers.iter().rposition(|modifier| modifier.0 == handle).unwrap();
        self.modifiers.remove(place);
        self.recompute();
    }

    fn recompute(&mut self) {
        self.current = (100.0 + self.modifiers.iter().map(|modifier| modifier.1).sum::<f32>()).clamp(0.0, 1000.0);
    }
}

fn floor(others: usize) -> impl FnMut() -> f32 {
    let mut floor = Floor { modifiers: Vec::new(), last: 0, current: 0.0 };
    for _ in 0..others {
        floor.add(1.0);
    }
    move || {
        let handle = floor.add(black_box(5.0));
        let with = black_box(&floor).current;
        floor.remove(handle);
        with * floor.current
    }
}

/// The rules with 59 more attributes, as a shipped game has.
fn with_60_attributes() -> String {
    (1..60).fold(format!("{RULES}[attributes.More]\n"), |text, index| text + &format!("Stat{index} = 1\n"))
}

fn core(rules: &str, effect: &str, others: usize) -> impl FnMut() -> f32 + use<> {
    let rules = Rules::parse(rules).unwrap();
    let (haste, speed) = (rules.effect(effect).unwrap(), rules.attribute("Speed").unwrap());
    let mut world = World::new(&rules, 0);

    let actor = world.spawn_default();
    for _ in 0..others {
        world.apply(rules.effect("Other").unwrap(), actor).unwrap();
    }
    move || {
        let handle = world.apply(haste, actor).unwrap().unwrap();
        let with = world.current(actor, speed);
        world.remove(handle).unwrap();
        black_box(world.drain_events().count());
        with * world.current(actor, speed)
    }
}

fn game_stat(others: usize) -> impl FnMut() -> f32 {
    let mut stat = Stat::<16>::new(100.0);
    let kept: Vec<_> = (0..others).map(|_| stat.add_modifier(StatModifier::Flat(1.0))).collect();
    move || {
        black_box(&kept);
        let handle = stat.add_modifier(StatModifier::Flat(5.0));
        let with = stat.value();
        drop(handle);
        with * stat.value()
    }
}

fn gauge(others: usize) -> impl FnMut() -> f32 {
    let mut app = App::new();
    app.add_plugins(AttributesPlugin);
    let entity = app.world_mut().spawn(Attributes::new()).id();
    let mut state = SystemState::<AttributesMut>::new(app.world_mut());
    let mut attributes = state.get_mut(app.world_mut()).unwrap();
    attributes.add_modifier(entity, "Speed", 100.0);
    (0..others).for_each(|_| attributes.add_modifier(entity, "Speed", 1.0));
    let id = Interner::global().get_or_intern("Speed");
    move || {
        let mut attributes = state.get_mut(app.world_mut()).unwrap();
        attributes.add_modifier(entity, "Speed", 5.0);
        let with = attributes.get_attributes(entity).unwrap().get(id);
        attributes.remove_modifier(entity, "Speed", &Modifier::Flat(5.0));
        with * attributes.get_attributes(entity).unwrap().get(id)
    }
}

pub fn contest(others: usize) -> Contest {
    Contest::new(1)
        .with("floor", floor(others))
        .with("gas-core", core(RULES, "ScaledHaste", others))
        .with("gas-core, among 60 attributes", core(&with_60_attributes(), "ScaledHaste", others))
        .with("gas-core, a constant and no tag", core(RULES, "Haste", others))
        .with("game_stat", game_stat(others))
        .with("bevy_gauge", gauge(others))
}

/// As [`contest`], but the effect that goes is the oldest, so that all the others move and are added up again.
pub fn oldest_goes(others: usize) -> Contest {
    let mut floor = Floor { modifiers: Vec::new(), last: 0, current: 0.0 };
    let rules = Rules::parse(RULES).unwrap();
    let (haste, speed) = (rules.effect("Haste").unwrap(), rules.attribute("Speed").unwrap());
    let mut world = World::new(&rules, 0);

    let actor = world.spawn_default();
    let mut handles: VecDeque<_> = (0..others).map(|_| world.apply(haste, actor).unwrap().unwrap()).collect();
    (0..others).for_each(|_| _ = floor.add(5.0));
    let by_hand = move || {
        floor.add(black_box(5.0));
        let with = black_box(&floor).current;
        floor.modifiers.remove(0);
        floor.recompute();
        with * floor.current
    };
    let by_engine = move || {
        handles.push_back(world.apply(haste, actor).unwrap().unwrap());
        let with = world.current(actor, speed);
        world.remove(handles.pop_front().unwrap()).unwrap();
        black_box(world.drain_events().count());
        with * world.current(actor, speed)
    };
    Contest::new(1).with("floor", by_hand).with("gas-core", by_engine)
}
