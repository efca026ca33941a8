//! The `restore` target: a damaged world or actor is refused and changes nothing, or gives a world that plays on.

use super::Failure;
use super::damage::{self, Damage, promise};
use crate::engines::{CoreEngine, Engine};
use crate::explore::generate::Focus;
use gas_core::{Listen, Rules, World};
use gas_schema::{Micros, Scenario};

pub(super) fn try_input(bytes: &[u8]) -> Result<(), Failure> {
    damage::try_input(bytes, Focus::Abilities, play_damaged)
}

fn play_damaged(rules: &Rules, scenario: &Scenario, mut damage: Damage) -> Result<(), &'static str> {
    let mut engine = CoreEngine::new(World::new(rules, scenario.seed), Listen::Trace);
    for line in &scenario.lines {
        damage::play_on(&mut engine, &line.step);
        restore_damaged_actor(engine.world(), &mut damage.clone())?;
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

/// Brings a damaged copy of the newest actor into a copy of its world.
fn restore_damaged_actor(world: &World, damage: &mut Damage) -> Result<(), &'static str> {
    let save = world.actors().last().and_then(|actor| world.save_actor(actor).ok());
    let Some(damaged) = save.and_then(|save| damage.next(&save)) else { return Ok(()) };
    let mut copy = world.clone();
    if copy.restore_actor(&damaged).is_err() {
        return promise(copy.save() == world.save(), "a refused actor changes nothing");
    }
    let mut engine = CoreEngine::new(copy, Listen::Trace);
    damage::advance(&mut engine, Micros(5_000_000));
    promise(engine.restore(&engine.world().save()).is_ok(), "a world with a restored actor saves and restores")
}
