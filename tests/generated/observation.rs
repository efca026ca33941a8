//! Tests that observing only the actors that a step touched gives the whole state.

use gas_harness::explore::generate::{Focus, bytes, case};
use gas_harness::run::{Engines, Laws, Options, PreparedRules};

#[test]
fn the_engine_alone_shows_the_state_that_a_comparison_does() {
    for number in 0..1500 {
        let focus = [Focus::Effects, Focus::Abilities, Focus::Abilities, Focus::Everything][number as usize % 4];
        let scenario = case(&bytes(12, number), focus).scenario;
        let [mut alone, mut compared] = [Engines::Core, Engines::Both].map(|engines| {
            let options = Options { engines, laws: Laws::Off, max_steps: 400, ..Options::default() };
            PreparedRules::new(&scenario.rules, &scenario.vocabulary(), &options).unwrap().player(scenario.seed)
        });
        for (place, line) in scenario.lines.iter().enumerate() {
            assert_eq!(alone.step(&line.step), compared.step(&line.step));
            // Some cases are observed seldom, so that several steps lie between two observations.
            if (place as u64).is_multiple_of(1 + number % 3) {
                assert_eq!(alone.state(), compared.state(), "after line {place} of\n{scenario}");
            }
        }
    }
}
