//! Tests tick order with far more actors and effects than generated cases have, since timer lookup then differs.

use super::*;

const PERIODS: [u64; 3] = [300, 450, 1000];
const END: u64 = 4000;

#[test]
fn ticks_come_by_time_then_actor_then_age() {
    let effect = |period| {
        let modifiers = "modifiers = [{ attribute = 'Count', add = 1 }]";
        format!(
            "T{period} = {{ duration = 'infinite', period = '{period} / 1000', execute_on_apply = false, {modifiers} }}\n"
        )
    };
    let text = format!("[attributes.Stats]\nCount = 0\n[effects]\n{}", PERIODS.map(effect).concat());
    let rules = Rules::parse(&text).unwrap();
    let mut world = World::new(&rules, 0);
    let actors: Vec<_> = (0..2500).map(|_| world.spawn_default()).collect();
    // The level tells an actor's effects apart, oldest lowest.
    let mut expected = Vec::new();
    for start in 0..100 {
        world.advance_to(Duration::from_millis(start));
        for (number, &actor) in (0..).zip(&actors).filter(|(number, _)| *number < 3 || number % 50 == start % 50) {
            let period = PERIODS[((number + start) % 3) as usize];
            world.apply(rules.effect(&format!("T{period}")).unwrap().from(actor).level(start as f64), actor).unwrap();
            expected.extend((start + period..=END).step_by(period as usize).map(|time| (time, actor, start)));
        }
    }
    expected.sort_unstable();
    world.drain_events().for_each(drop);
    world.advance_to(Duration::from_millis(END));
    let ticked = world.drain_events().map(|event| match event.kind {
        EventKind::AttributeChanged { cause: Some(cause), .. } => (event.actor, cause.level as u64),
        other => panic!("{other:?}"),
    });
    assert!(expected.len() > 20_000);
    assert!(ticked.eq(expected.into_iter().map(|(_, actor, level)| (actor, level))));
}
