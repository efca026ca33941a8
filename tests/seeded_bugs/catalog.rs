//! Reads the seeded bugs from `bugs.toml`, and inserts them into a copy of the engine's source.

use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The environment variable that selects the active bug. Without it, the seeded engine behaves as the real one.
pub const BUG_VARIABLE: &str = "GAS_BUG";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bug {
    pub story: String,
    /// The property of `cargo test` that is tried first.
    pub focus: String,
    edits: Vec<Edit>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    file: PathBuf,
    /// Source that occurs once in the file, whitespace aside, with an expression marked `«so»`.
    at: String,
    /// What the bug has in place of that expression.
    wrong: String,
}

/// Returns each bug with its name, in the order of `bugs.toml`.
pub fn bugs() -> Vec<(String, Bug)> {
    let table: BTreeMap<toml::Spanned<String>, Bug> = toml::from_str(include_str!("bugs.toml")).unwrap();
    let mut bugs: Vec<_> = table.into_iter().collect();
    bugs.sort_by_key(|(name, _)| name.span().start);
    bugs.into_iter().map(|(name, bug)| (name.into_inner(), bug)).collect()
}

impl Edit {
    /// Where the marked expression starts and ends.
    fn find_in(&self, source: &str) -> Result<(usize, usize), String> {
        let solid = |text: &str| text.split_whitespace().collect::<String>();
        let parts: Vec<String> = self.at.split(['«', '»']).map(solid).collect();
        let [before, marked, _] = &parts[..] else { return Err("it does not mark one expression".into()) };
        let is_solid = |&offset: &usize| !source.as_bytes()[offset].is_ascii_whitespace();
        let offsets: Vec<usize> = (0..source.len()).filter(is_solid).collect();
        let found: Vec<usize> = solid(source).match_indices(&parts.concat()).map(|(at, _)| at + before.len()).collect();
        match found[..] {
            [start] => Ok((offsets[start], offsets[start + marked.len() - 1] + 1)),
            _ => Err(format!("`{}` occurs {} times in {}", self.at, found.len(), self.file.display())),
        }
    }
}

/// Returns the edited files by path in `source`. Each bug is behind [`BUG_VARIABLE`], so that one build holds them all.
pub fn seeded_files(source: &Path) -> Result<BTreeMap<PathBuf, String>, String> {
    let read = |file: &Path| std::fs::read_to_string(source.join(file)).map_err(|error| error.to_string());
    let mut insertions: BTreeMap<PathBuf, Vec<(usize, isize, String)>> = BTreeMap::new();
    for (name, bug) in bugs() {
        for edit in bug.edits {
            let (start, end) =
                read(&edit.file).and_then(|text| edit.find_in(&text)).map_err(|why| format!("{name}: {why}"))?;
            let opening = format!("(if crate::is_seeded({name:?}) {{ {} }} else {{ ", edit.wrong);
            // Of two edits that start together, the longer encloses the other.
            let marks = [(start, -(end as isize), opening), (end, isize::MIN, " })".into())];
            insertions.entry(edit.file).or_default().extend(marks);
        }
    }
    let mut files = BTreeMap::new();
    for (file, mut marks) in insertions {
        let mut text = read(&file)?;
        marks.sort();
        marks.iter().rev().for_each(|(offset, _, mark)| text.insert_str(*offset, mark));
        files.insert(file, text);
    }
    let switch = format!(
        "pub(crate) fn is_seeded(name: &str) -> bool {{
            static BUG: std::sync::OnceLock<String> = std::sync::OnceLock::new();
            BUG.get_or_init(|| std::env::var({BUG_VARIABLE:?}).unwrap_or_default()) == name
        }}"
    );
    files.insert("lib.rs".into(), format!("#![allow(unused_parens)]\n{}{switch}\n", read(Path::new("lib.rs"))?));
    Ok(files)
}

#[test]
fn every_bug_still_applies() {
    let files = seeded_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("gas-core/src")).unwrap();
    let source: String = files.into_values().collect();
    assert!(bugs().len() >= 30);
    for (name, bug) in bugs() {
        assert_eq!(source.matches(&format!("is_seeded({name:?})")).count(), bug.edits.len(), "{name}");
    }
}
