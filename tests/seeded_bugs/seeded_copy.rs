//! Builds a copy of the workspace with the seeded engine under `target/seeded-bugs`, and runs searches in it.

use crate::catalog::{BUG_VARIABLE, seeded_files};
use crate::detection::{BugSearch, Detection};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const COPIED: [&str; 10] =
    ["Cargo.toml", "Cargo.lock", "README.md", "gas-core", "oracle", "unreal", "examples", "src", "tests", "docs"];

pub struct SeededCopy {
    pub folder: PathBuf,
}

impl SeededCopy {
    pub fn build() -> io::Result<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let (engine, folder) = (root.join("gas-core/src"), root.join("target/seeded-bugs"));
        let seeded = seeded_files(&engine).map_err(io::Error::other)?;
        let seeded = seeded.into_iter().map(|(file, text)| (engine.join(file), text)).collect();
        COPIED.iter().try_for_each(|name| copy(&root.join(name), &folder.join(name), &seeded))?;
        let mut cargo = Command::new(env!("CARGO"));
        // Debug assertions are off, so that the harness finds each bug and the engine's own checks do not.
        cargo.args(["--config", "profile.dev.package.gas-core.debug-assertions = false"]);
        cargo.args(["build", "--quiet", "--example", "seeded-bugs", "--target-dir", "target"]).current_dir(&folder);
        if cargo.status()?.success() { Ok(Self { folder }) } else { Err(io::Error::other("the copy does not build")) }
    }

    /// Runs a search in a process whose engine has `bug`.
    pub fn search(&self, bug: &str, search: &BugSearch) -> io::Result<Option<Detection>> {
        let program = self.folder.join(format!("target/debug/examples/seeded-bugs{}", env::consts::EXE_SUFFIX));
        let output = Command::new(program).arg(serde_json::to_string(search)?).env(BUG_VARIABLE, bug).output()?;
        let died =
            |_| io::Error::other(format!("the search for {bug} died: {}", String::from_utf8_lossy(&output.stderr)));
        serde_json::from_slice(&output.stdout).map_err(died)
    }
}

/// Copies a tree with the seeded files swapped in. Unchanged files are not written, so Cargo does not rebuild them.
fn copy(from: &Path, to: &Path, seeded: &BTreeMap<PathBuf, String>) -> io::Result<()> {
    if from.is_dir() {
        let names = fs::read_dir(from)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
        let mut sources = names.iter().filter(|name| *name != "node_modules" && *name != "target");
        return sources.try_for_each(|name| copy(&from.join(name), &to.join(name), seeded));
    }
    let bytes = seeded.get(from).map_or_else(|| fs::read(from), |text| Ok(text.clone().into_bytes()))?;
    if fs::read(to).is_ok_and(|old| old == bytes) {
        return Ok(());
    }
    to.parent().into_iter().try_for_each(fs::create_dir_all)?;
    fs::write(to, bytes)
}
