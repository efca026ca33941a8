//! Tests `gas check` and `gas diff`, and holds their shared test functions.

mod command;
mod diff;
mod edits;
mod findings;
mod games;
mod scope;

use gas_harness::run::load_rules;
use gas_schema::RuleSet;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use tempfile::TempDir;

fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn rules_at(path: &str) -> RuleSet {
    load_rules(&project_file(path)).unwrap().value
}
