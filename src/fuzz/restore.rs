//! The `restore` target: a damaged save is refused and changes nothing, or gives a world that plays on.

use super::Failure;
use super::damage::{self, Damage, promise};
use crate::engines::{CoreEngine, Engine};
use crate::explore::generate::Focus;
use gas_core::{Listen, Rules, World};
use gas_schema::Scenario;

pub(super) fn try_input(bytes: &[u8]) -> Result<(), Failure> {
    damage::try_input(bytes, Focus::Abilities, play_damaged)
}

fn play_damaged(rules: &Rules, scenario: &Scenario, mut damage: Damage) -> Result<(), &'static str> {
    let mut engine = CoreEngine::new(World::new(rules, scenario.seed), Listen::Trace);
    for line in &scenario.lines {
        damage::play_on(&mut engine, &line.step);
        let save = engine.world().save();
        let Some(damaged) = damage.next(&save) else { continue };
        if engine.restore(&damaged).is_err() {
            promise(engine.world().save() == save, "a refused save changes nothing")?;
            continue;
        }
        let again = engine.world().save();
        promise(
            engine.restore(&again).is_ok() && engine.world().save() == again,
            "a restored world saves and restores",
        )?;
        std::hint::black_box(engine.observe());
    }
    Ok(())
}
