//! Searches generated cases for one that fails a property. `tests/seeded_bugs/` uses this same code.

use gas_harness::explore::generate::{Case, Focus};
use gas_harness::run::PlayError;
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestError, TestRunner};
use std::cell::Cell;

pub struct Failure {
    /// How many cases it took to find.
    pub cases: u32,
    pub why: String,
    pub shrunk: Case,
}

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}

/// The number of cases to try, which `GAS_CASES` overrides.
pub fn case_count() -> u32 {
    setting("GAS_CASES", 2000) as u32
}

/// Tries `test` on seeded cases, or on those of `GAS_SEED`.
pub fn search(
    cases: impl Strategy<Value = Case>,
    shrink_tries: u32,
    test: impl Fn(&Case) -> Result<(), String>,
) -> Option<Failure> {
    let config = ProptestConfig {
        cases: case_count(),
        rng_seed: RngSeed::Fixed(setting("GAS_SEED", 0)),
        failure_persistence: None,
        max_shrink_iters: shrink_tries,
        ..ProptestConfig::default()
    };
    let (tried, failed) = (Cell::new(0), Cell::new(false));
    let result = TestRunner::new(config).run(&cases, |case| {
        tried.set(tried.get() + u32::from(!failed.get()));
        test(&case).inspect_err(|_| failed.set(true)).map_err(TestCaseError::fail)
    });
    match result.err()? {
        TestError::Fail(why, shrunk) => Some(Failure { cases: tried.get(), why: why.to_string(), shrunk }),
        TestError::Abort(why) => panic!("{why}"),
    }
}

/// Checks that the rules load (unless loose), the engines agree at each step, every law holds and nothing panics.
pub fn has_no_fault(case: &Case) -> Result<(), String> {
    match (case.findings().first(), &case.played) {
        (Some(finding), _) => Err(finding.to_string()),
        (_, Ok(_) | Err(PlayError::StepLimit { .. })) => Ok(()),
        (_, Err(PlayError::Invalid(_))) if case.focus == Focus::Loose => Ok(()),
        (_, Err(error)) => Err(error.to_string()),
    }
}
