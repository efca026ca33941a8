//! Saves findings as scenario files.

use super::Report;
use crate::run::write_whole;
use crate::wording::comment;
use gas_schema::Scenario;
use std::path::{Component, Path, PathBuf};
use std::{collections::BTreeSet, fs, io};

/// Keeps a file's name within what every file system allows.
const LONGEST_STEM: usize = 120;

impl Report {
    /// Writes each finding as a scenario in `directory`, and gives the paths in the order of the findings.
    ///
    /// `rule_files` are all that the rules were read from, the main one first. The scenarios `include` that one, so
    /// that they pass once it is mended. With none, the rules are written out.
    pub fn save(&self, directory: &Path, rule_files: &[PathBuf]) -> io::Result<Vec<PathBuf>> {
        let mut folder = FindingsFolder::new(directory, rule_files);
        let save = |found: &super::Found| {
            let rules = rule_files.first().map(PathBuf::as_path).filter(|_| !found.has_generated_rules);
            let (kind, rule) = (found.finding.kind, &found.finding.rule);
            let title = match rules.and_then(Path::file_stem) {
                Some(stem) => format!("{}-{kind}-{rule}", stem.to_string_lossy()),
                // Two runs on generated rules find different things under one name, and both are worth keeping.
                None => format!("{kind}-{rule}-{:08x}", crc32fast::hash(found.text().as_bytes())),
            };
            folder.save(&title, &found.finding.to_string(), &found.scenario, rules)
        };
        self.findings.iter().map(save).collect()
    }
}

/// A directory that scenarios are saved in, each under a name of its own.
pub(crate) struct FindingsFolder<'a> {
    directory: &'a Path,
    inputs: &'a [PathBuf],
    /// The file names used so far, in lower case because some file systems ignore case.
    taken: BTreeSet<String>,
}

impl<'a> FindingsFolder<'a> {
    pub fn new(directory: &'a Path, inputs: &'a [PathBuf]) -> Self {
        Self { directory, inputs, taken: BTreeSet::new() }
    }

    pub fn save(&mut self, title: &str, about: &str, scenario: &Scenario, rules: Option<&Path>) -> io::Result<PathBuf> {
        let cannot =
            |cause: io::Error| io::Error::other(format!("cannot write in {}: {cause}", self.directory.display()));
        fs::create_dir_all(self.directory).map_err(cannot)?;
        let text = match rules.and_then(|rules| include_path(self.directory, rules)) {
            Some(include) => scenario.to_string_including(&[&include]),
            None => scenario.to_string(),
        };
        let path = self.directory.join(self.fresh_name(title));
        write_whole(&path, (comment(about) + &text).as_bytes(), self.inputs)?;
        Ok(path)
    }

    fn fresh_name(&mut self, title: &str) -> String {
        let words = title.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        while stem.len() > LONGEST_STEM {
            stem.pop();
        }
        let (mut name, mut count) = (format!("{stem}.gas"), 1);
        while !self.taken.insert(name.to_lowercase()) {
            count += 1;
            name = format!("{stem}-{count}.gas");
        }
        name
    }
}

/// How a file in `directory` names `rules`, if it can: a pipe has no path, and a scenario cannot be included.
fn include_path(directory: &Path, rules: &Path) -> Option<String> {
    if !rules.is_file() || rules.extension().is_some_and(|extension| extension == "gas") {
        return None;
    }
    // The file itself may be a link, and its own includes are relative to where the link is.
    let parent = rules.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let (from, to) = (fs::canonicalize(directory).ok()?, fs::canonicalize(parent).ok()?.join(rules.file_name()?));
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    if !from.components().take(shared).any(|part| matches!(part, Component::Normal(_))) {
        return to.to_str().map(String::from);
    }
    let up = from.components().skip(shared).map(|_| Some(".."));
    let parts: Option<Vec<_>> = up.chain(to.components().skip(shared).map(|part| part.as_os_str().to_str())).collect();
    Some(parts?.join("/"))
}

/// A path as one word of a shell command.
pub(super) fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    let text = if text.starts_with('-') { format!("./{text}") } else { text.into_owned() };
    let is_plain =
        |letter: char| letter.is_alphanumeric() || "_-./".contains(letter) || std::path::is_separator(letter);
    if text.chars().all(is_plain) { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// Returns the part of a scenario after `---`: its seed and its steps.
pub(crate) fn steps_text(scenario: &Scenario) -> String {
    let seed = (scenario.seed != 0).then(|| format!("seed {}\n", scenario.seed));
    seed.into_iter().chain(scenario.lines.iter().map(|line| format!("{line}\n"))).collect()
}
