//! A temporary folder to run the `gas` command in.

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::{fs, process::Command};
use tempfile::TempDir;

pub struct Folder(TempDir);

/// An exit status, standard output and standard error.
pub type Printed = (i32, String, String);

/// A folder that has these files.
pub fn folder(files: &[(&str, &str)]) -> Folder {
    let folder = Folder(TempDir::new().unwrap());
    files.iter().for_each(|(name, text)| folder.write(name, text));
    folder
}

impl Folder {
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.join(name).parent().unwrap()).unwrap();
        fs::write(self.join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.join(name)).unwrap()
    }

    /// Runs `gas`, requires this exit status, and gives standard output and standard error.
    #[track_caller]
    pub fn gas(&self, arguments: &[&str], status: i32) -> (String, String) {
        let (actual, out, errors) = gas(self.path(), arguments);
        assert_eq!(actual, status, "gas {arguments:?}\n{out}{errors}");
        (out, errors)
    }

    /// The same with `--json`.
    #[track_caller]
    pub fn json(&self, arguments: &[&str], status: i32) -> Value {
        serde_json::from_str(&self.gas(&[arguments, &["--json"]].concat(), status).0).unwrap()
    }
}

pub fn gas_command(directory: &Path, arguments: &[&str]) -> Command {
    let mut gas = Command::new(env!("CARGO_BIN_EXE_gas"));
    gas.current_dir(directory).args(arguments).env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    gas
}

pub fn gas(directory: &Path, arguments: &[&str]) -> Printed {
    outcome(&mut gas_command(directory, arguments))
}

pub fn outcome(command: &mut Command) -> Printed {
    let (output, text) = (command.output().unwrap(), |bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}
