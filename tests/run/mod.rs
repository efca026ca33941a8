//! Tests the playing of scenarios: the cases, their traces, `gas run` and `gas fuzz`.

mod command;
mod findings;
mod network;
mod overnight;
mod steps;
mod traces;

use gas_harness::run::{Options, Playthrough, play};
use gas_schema::Loader;
use std::{fs, path::Path, process::Command};
use tempfile::TempDir;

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

pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// The status, standard output and standard error of `gas`, run in a folder.
pub fn gas(folder: &Path, arguments: &[&str]) -> (i32, String, String) {
    outcome(Command::new(env!("CARGO_BIN_EXE_gas")).current_dir(folder).args(arguments))
}

pub fn outcome(command: &mut Command) -> (i32, String, String) {
    let output = command.env("NO_COLOR", "1").output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}
