//! An execution written in Rust.

use gas_core::{Native, Next, RulesError};

const RADIUS: f32 = 8.0;

/// Damage that fades with the square of the distance, and spares nobody: not the team, not the thrower.
///
/// A callback declares all that it reads and does, so it is checked with the rules, and saved, predicted and rolled back
/// as a script is.
pub fn blast() -> Result<Native, RulesError> {
    let mut native = Native::builder("Blast");
    let (power, distance) = (native.read("snapshot(source.BaseDamage)"), native.read("caller(Distance)"));
    let hurt = native.action(&["amount"], "output(Damage, add, amount)");
    native.script(move |call| {
        let closeness = 1.0 - call.read(distance) / RADIUS;
        if closeness > 0.0 {
            let amount = call.read(power) * closeness * closeness;
            call.act(hurt, &[amount]);
        }
        Next::Done
    })
}
