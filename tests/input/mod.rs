//! Reading files, good and bad.

mod round_trip;

use std::fs;
use std::path::{Path, PathBuf};

/// Every rule file and scenario under `tests/cases`.
fn cases() -> Vec<PathBuf> {
    let (mut open, mut files) = (vec![Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases")], Vec::new());
    while let Some(path) = open.pop() {
        match fs::read_dir(&path) {
            Ok(entries) => open.extend(entries.flatten().map(|entry| entry.path())),
            Err(_) => files.push(path),
        }
    }
    files.retain(|path| path.extension().is_some_and(|extension| extension == "gas" || extension == "toml"));
    files.sort();
    assert!(files.len() > 50);
    files
}
