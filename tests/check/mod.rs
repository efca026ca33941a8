//! Tests `gas check` and `gas diff`, and holds their shared test functions.

mod command;
mod describe;
mod diff;
mod edits;
mod findings;
mod games;
mod host;
mod scope;
mod suspects;
mod trust;

use gas_harness::run::load_rules;
use gas_schema::RuleSet;

fn rules_at(path: &str) -> RuleSet {
    load_rules(path.as_ref()).unwrap().value
}
