//! Tests the loading of valid and invalid files, and holds the shared test functions.

mod commands;
mod corrupted;
mod diagnostics;
mod files;
mod json_schema;
mod limits;
mod natives;
mod places;
mod round_trip;
mod spreadsheets;
mod syntax;
mod typos;
mod unreal;

use gas_schema::{Import, ImportKind, Interpolation, LoadError, Loaded, Loader, RuleSet, Scenario};
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Every rule file and scenario under `tests/cases`.
fn cases() -> Vec<PathBuf> {
    let (mut open, mut files) = (vec![PathBuf::from("tests/cases")], Vec::new());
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

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/input/project").join(name)
}

/// A loader of just these files.
fn loader<'a>(files: &'a [(&str, impl AsRef<[u8]>)]) -> Loader<'a> {
    Loader::new(|path| match files.iter().find(|(name, _)| Path::new(name) == path) {
        Some((_, bytes)) => Ok(bytes.as_ref().to_vec()),
        None => Err(io::Error::other("no such file")),
    })
}

fn rules(text: &str) -> Result<Loaded<RuleSet>, LoadError> {
    Loader::without_files().rules_from(Path::new("rules.toml"), text)
}

fn scenario(text: &str) -> Result<Loaded<Scenario>, LoadError> {
    Loader::without_files().scenario_from(Path::new("case.gas"), text)
}

fn import(name: &str, bytes: impl AsRef<[u8]>, kind: Option<ImportKind>) -> Result<Loaded<Import>, LoadError> {
    loader(&[(name, bytes)]).import(Path::new(name), kind, Interpolation::Linear)
}

#[track_caller]
fn assert_refused<T>(result: Result<T, LoadError>, cause: &str) {
    let Err(error) = result else { panic!("accepted, but should be refused with: {cause}") };
    assert!(
        error.diagnostics().iter().any(|it| it.to_string().contains(cause)),
        "not refused with `{cause}`: {error:?}"
    );
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

/// Returns `text` in the encodings, line endings and padding that editors and shells produce.
fn encodings(text: &str) -> Vec<Vec<u8>> {
    let (marked, windows) = (format!("\u{feff}{text}"), text.replace('\n', "\r\n"));
    vec![
        utf16(&format!("\u{feff}{windows}"), u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(text, u16::to_le_bytes),
        marked.into(),
        windows.into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', " \t\n").into(),
        format!("\n\n{}", text.trim_end()).into(),
    ]
}
