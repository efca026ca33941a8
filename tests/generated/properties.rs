//! Seeded properties. `GAS_CASES` and `GAS_SEED` run more cases, or others.

use gas_harness::generate::{Case, Focus, check_text_law, strategy};
use gas_harness::play::PlayError;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestError, TestRunner};
use std::cell::Cell;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}

/// `test` must hold of every case, and `exercises` of at least half.
fn check(cases: impl Strategy<Value = Case>, exercises: fn(&Case) -> bool, test: fn(&Case) -> Result<(), String>) {
    let count = setting("GAS_CASES", 2000) as u32;
    let config = ProptestConfig {
        cases: count,
        rng_seed: RngSeed::Fixed(setting("GAS_SEED", 0)),
        failure_persistence: None,
        max_shrink_iters: 20_000,
        ..ProptestConfig::default()
    };
    let (passed, exercised) = (Cell::new(0), Cell::new(0));
    let failed = Cell::new(false);
    let result = TestRunner::new(config).run(&cases, |case| {
        test(&case).inspect_err(|_| failed.set(true)).map_err(TestCaseError::fail)?;
        passed.set(passed.get() + u32::from(!failed.get()));
        exercised.set(exercised.get() + u32::from(exercises(&case)));
        Ok(())
    });
    match result {
        Ok(()) => {
            println!("{} of {count} cases exercise the subject", exercised.get());
            assert!(2 * exercised.get() >= count);
        }
        Err(TestError::Fail(why, case)) => panic!("case {} fails: {why}\nshrunk:{case:?}", passed.get() + 1),
        Err(error) => panic!("{error}"),
    }
}

/// The engines agree after every step, no law is broken, and nothing panics.
fn has_no_fault(case: &Case) -> Result<(), String> {
    match (case.findings().first(), &case.played) {
        (Some(finding), _) => Err(finding.to_string()),
        (_, Err(error @ PlayError::Unplayable { .. })) => Err(error.to_string()),
        _ => Ok(()),
    }
}

fn engines_agree(focus: Focus) {
    check(strategy::cases(focus), Case::reaches_focus, has_no_fault);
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
    check(strategy::cases(Focus::Everything), has_steps, |case| check_text_law(&case.scenario).and(has_no_fault(case)));
}
