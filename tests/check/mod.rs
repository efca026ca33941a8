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

/// An empty directory to run `gas` in.
struct WorkDirectory(TempDir);

impl WorkDirectory {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gas"));
        command.args(arguments).current_dir(self.0.path());
        command
    }

    /// Runs `gas`, and requires this exit status.
    #[track_caller]
    fn gas(&self, arguments: &[&str], status: i32) -> Printed {
        let Output { status: actual, stdout, stderr } = self.command(arguments).output().unwrap();
        let [out, err] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(actual.code(), Some(status), "gas {arguments:?}\n{out}{err}");
        Printed { out, err }
    }
}

struct Printed {
    out: String,
    err: String,
}

impl Printed {
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}
