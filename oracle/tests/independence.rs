//! Tests that the oracle and the engine do not depend on each other, since a shared bug would go unseen.
#![cfg(test)]

use serde_json::Value;
use std::collections::BTreeSet;
use std::process::Command;

/// Returns every package that `start` can reach, by dependencies of any kind, optional ones included.
fn reachable_from(start: &str) -> BTreeSet<String> {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--format-version=1", "--no-deps", "--offline"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let metadata: Value = serde_json::from_slice(&output.stdout).unwrap();
    let (mut reached, mut to_visit) = (BTreeSet::new(), vec![start.to_owned()]);
    while let Some(name) = to_visit.pop() {
        let package = metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == *name);
        for dependency in package.iter().flat_map(|package| package["dependencies"].as_array().unwrap()) {
            let name = dependency["name"].as_str().unwrap();
            if reached.insert(name.to_owned()) {
                to_visit.push(name.to_owned());
            }
        }
    }
    reached
}

#[test]
fn the_oracle_cannot_reach_the_engine() {
    let reached = reachable_from("gas-oracle");
    assert!(reached.contains("gas-schema"), "the search found nothing: {reached:?}");
    assert!(!reached.contains("gas-core"), "the oracle depends on the engine: {reached:?}");
}

#[test]
fn the_engine_cannot_reach_the_oracle() {
    let reached = reachable_from("gas-core");
    assert!(reached.contains("gas-schema"), "the search found nothing: {reached:?}");
    assert!(!reached.contains("gas-oracle"), "the engine depends on the oracle: {reached:?}");
}
