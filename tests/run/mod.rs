//! Tests the playing of scenarios: the cases, their traces, `gas run` and `gas fuzz`.

mod command;
mod findings;
mod fuzz;
mod network;
mod steps;
mod traces;

use gas_harness::run::{Options, Playthrough, play};
use gas_schema::Loader;
use std::path::Path;

fn played_with(text: &str, options: &Options) -> Playthrough {
    play(&Loader::without_files().scenario_from(Path::new("case.gas"), text).unwrap().value, options).unwrap()
}

fn played(text: &str) -> Playthrough {
    played_with(text, &Options::default())
}

#[track_caller]
fn assert_passes(text: &str) {
    let played = played(text);
    assert!(played.passes(), "{:#?}\n{:#?}", played.unmet, played.findings);
}
