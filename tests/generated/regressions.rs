//! Replays the scenarios in `tests/regressions`, each of which once showed a bug.

use gas_harness::run::{Options, find_scenarios, load_scenario, play};

#[test]
fn every_regression_passes() {
    for path in find_scenarios(&["tests/regressions".into()]).unwrap() {
        let scenario = load_scenario(&path).unwrap_or_else(|error| panic!("{error}")).value;
        let played = play(&scenario, &Options::default()).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        assert!(played.passes(), "{}: {:#?} {:#?}", path.display(), played.findings, played.unmet);
    }
}
