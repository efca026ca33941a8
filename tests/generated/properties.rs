//! Runs seeded property tests on both engines. `GAS_CASES` sets the number of cases, and `GAS_SEED` the seed.

use super::search::{Failure, case_count, has_no_fault, search};
use gas_harness::explore::generate::{Case, Focus, strategy};
use gas_harness::laws::check_text_law;
use std::cell::Cell;

/// `test` must hold of every case, and `exercises` of at least half.
fn check(focus: Focus, exercises: fn(&Case) -> bool, test: fn(&Case) -> Result<(), String>) {
    let exercised = Cell::new(0);
    let failure = search(strategy::cases(focus), 20_000, |case| {
        exercised.set(exercised.get() + u32::from(exercises(case)));
        test(case)
    });
    if let Some(Failure { cases, why, shrunk }) = failure {
        panic!("case {cases} fails: {why}\nshrunk:{shrunk:?}");
    }
    println!("{focus}: {} of {} cases exercise the subject", exercised.get(), case_count());
    assert!(2 * exercised.get() >= case_count());
}

fn engines_agree(focus: Focus) {
    check(focus, Case::reaches_focus, has_no_fault);
}

#[test]
fn aggregator() {
    engines_agree(Focus::Aggregator);
}

#[test]
fn stacking() {
    engines_agree(Focus::Stacking);
}

#[test]
fn base_against_current() {
    engines_agree(Focus::BaseAndCurrent);
}

#[test]
fn effects() {
    engines_agree(Focus::Effects);
}

#[test]
fn abilities() {
    engines_agree(Focus::Abilities);
}

#[test]
fn prediction_undo() {
    engines_agree(Focus::Prediction);
}

#[test]
fn loose() {
    engines_agree(Focus::Loose);
}

#[test]
fn text_law() {
    let has_steps = |case: &Case| case.scenario.lines.len() >= 5;
    check(Focus::Everything, has_steps, |case| check_text_law(&case.scenario).and(has_no_fault(case)));
}
