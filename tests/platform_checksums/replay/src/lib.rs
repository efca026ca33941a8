//! Replays a batch of cases, and combines the world's checksum after every line into one number.

#[path = "../../../../src/engines/core/commands.rs"]
#[allow(dead_code, reason = "the harness uses the rest")]
mod commands;

use gas_core::{Listen, World};
use gas_schema::{Scenario, Step};
use std::sync::Mutex;
use std::time::Duration;

/// The most timers that one `wait` runs. The generator ends a case after about this many.
const MOST_TIMERS: usize = 400;

/// Returns the checksum of a batch, which is the text of `.gas` files separated by form feeds.
pub fn checksum(batch: &str) -> u64 {
    batch.split('\u{c}').flat_map(checksums).fold(0, |all: u64, each| all.rotate_left(5) ^ each)
}

fn checksums(case: &str) -> Vec<u64> {
    let scenario: Scenario = case.parse().unwrap();
    let rules = commands::compile_rules(&scenario.rules, &scenario.vocabulary()).unwrap();
    let (mut world, mut labels) = (World::new(&rules, scenario.seed), commands::Labels::default());
    world.listen(Listen::Nothing);
    let play = |step: &Step| {
        match step {
            Step::Command(command) => _ = labels.run(&mut world, command),
            Step::Repeated(command, times) => (0..*times).for_each(|_| _ = labels.run(&mut world, command)),
            Step::Wait(span) => {
                let until = world.now() + Duration::from_micros(span.0);
                _ = (0..MOST_TIMERS).all(|_| world.step_toward(until));
            }
            _ => {}
        }
        world.checksum()
    };
    scenario.lines.iter().map(|line| &line.step).map(play).collect()
}

static INPUT: Mutex<Vec<u8>> = Mutex::new(Vec::new());

/// Returns a buffer of `length` bytes, into which a WebAssembly host writes a batch.
#[unsafe(no_mangle)]
pub extern "C" fn input(length: usize) -> *mut u8 {
    let mut input = INPUT.lock().unwrap();
    input.resize(length, 0);
    input.as_mut_ptr()
}

/// Returns the checksum of the batch that the host wrote into the buffer from `input`.
#[unsafe(no_mangle)]
pub extern "C" fn checksum_of_input() -> u64 {
    checksum(str::from_utf8(&INPUT.lock().unwrap()).unwrap())
}
