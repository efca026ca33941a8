//! Each bug that `gas conform` found, shown without the harness. A test passes while its crate has the bug.

use bevy_alchemy::{AlchemyPlugin, EffectCommandsExt, EffectMode, EffectStacks};
use bevy_app::App;
use bevy_ecs::prelude::{Entity, Name};
use bevy_ecs::system::SystemState;
use bevy_gauge::prelude::{Attributes, AttributesMut, AttributesPlugin, Expr, Modifier};
use game_stat::prelude::Stat;

#[test]
fn game_stat_keeps_its_value_after_the_base_is_written() {
    let mut stat: Stat<2> = Stat::new(10.0);
    stat.base_value = 20.0;
    assert_eq!(stat.value(), 10.0);
}

#[test]
#[should_panic = "overflow"]
fn bevy_alchemy_overflows_at_256_stacks() {
    let mut app = App::new();
    let world = app.add_plugins(AlchemyPlugin).world_mut();
    let target = world.spawn_empty().id();
    for _ in 0..256 {
        world.commands().entity(target).with_effect((Name::new("Poison"), EffectMode::Merge, EffectStacks(1)));
        world.flush();
    }
}

fn with_gauge(test: impl FnOnce(&mut AttributesMut, Entity)) {
    let mut app = App::new();
    let world = app.add_plugins(AttributesPlugin).world_mut();
    let entity = world.spawn(Attributes::new()).id();
    test(&mut SystemState::<AttributesMut>::new(world).get_mut(world).unwrap(), entity);
}

#[test]
fn bevy_gauge_leaves_a_value_stale_that_is_derived_by_two_paths() {
    with_gauge(|all, entity| {
        all.add_expr_modifier(entity, "X", "W").unwrap();
        all.add_expr_modifier(entity, "Y", "W + X").unwrap();
        all.set_base(entity, "W", 1.0);
        assert_eq!(all.value(entity, "Y"), 1.0);
    });
}

#[test]
fn bevy_gauge_forgets_a_dependency_that_another_modifier_still_has() {
    with_gauge(|all, entity| {
        let [once, twice] = ["W", "2 * W"].map(|text| Modifier::Expr(Expr::compile(text, None).unwrap()));
        all.add_modifier(entity, "X", once);
        all.add_modifier(entity, "X", twice.clone());
        all.remove_modifier(entity, "X", &twice);
        all.set_base(entity, "W", 1.0);
        assert_eq!(all.value(entity, "X"), 0.0);
    });
}
