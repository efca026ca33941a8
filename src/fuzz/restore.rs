//! The `restore` target: a damaged save is refused and changes nothing, or gives a world that plays on.

use super::Failure;
use super::damage::{self, Damage, promise};
use crate::backend::{Backend, Engine};
use crate::generate::Focus;
use gas_core::Rules;
use gas_schema::Scenario;

pub(super) fn try_input(bytes: &[u8]) -> Result<(), Failure> {
    damage::try_input(bytes, Focus::Abilities, ordeal)
}

fn ordeal(rules: &Rules, scenario: &Scenario, mut damage: Damage) -> Result<(), &'static str> {
    let mut engine = Engine::new(rules, scenario.seed);
    for line in &scenario.lines {
        damage::play_on(&mut engine, &line.step);
        let save = engine.save();
        let Some(damaged) = damage.next(&save) else { continue };
        if engine.restore(&damaged).is_err() {
            promise(engine.save() == save, "a refused save changes nothing")?;
            continue;
        }
        let again = engine.save();
        promise(engine.restore(&again).is_ok() && engine.save() == again, "a restored world saves and restores")?;
        std::hint::black_box(engine.state());
    }
    Ok(())
}
