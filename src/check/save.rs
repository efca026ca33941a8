//! Saves findings as scenario files.

use super::Found;
use crate::run::{Options, load_scenario, write_whole};
use crate::wording::comment;
use gas_schema::Scenario;
use std::path::{Component, Path, PathBuf};
use std::{collections::BTreeMap, fs, io};

/// Keeps a file's name within what every file system allows.
const LONGEST_STEM: usize = 120;
/// Starts the line that holds the checksum of a saved file's other lines.
const STAMP: &str = "# A later run may replace this file, unless you edit it. Checksum:";

/// Starts the name of a scenario that only shows something, and so never failed.
pub(crate) const EXAMPLE_PREFIX: &str = "describe-";

/// A directory that scenarios are saved in. Only a file that an earlier run wrote for the same rules is replaced.
pub struct FindingsFolder<'a> {
    directory: &'a Path,
    /// All the files that the rules were read from, the main one first.
    inputs: &'a [PathBuf],
    /// The file that this run last saved for each subject.
    saved: BTreeMap<String, PathBuf>,
}

impl<'a> FindingsFolder<'a> {
    pub fn new(directory: &'a Path, inputs: &'a [PathBuf]) -> Self {
        Self { directory, inputs, saved: BTreeMap::new() }
    }

    /// Saves a finding, in place of this run's earlier file of it.
    ///
    /// The scenario `include`s the main rule file, so that it passes once that is mended.
    pub fn save_finding(&mut self, found: &Found) -> io::Result<PathBuf> {
        let rules = self.inputs.first().map(PathBuf::as_path).filter(|_| !found.has_generated_rules);
        let stem = rules.and_then(Path::file_stem).unwrap_or_default().to_string_lossy();
        let title = format!("{stem}-{}-{}", found.finding.kind, found.finding.rule);
        self.save(&title, &found.finding.to_string(), &found.scenario, rules)
    }

    pub(crate) fn save(
        &mut self,
        title: &str,
        about: &str,
        scenario: &Scenario,
        rules: Option<&Path>,
    ) -> io::Result<PathBuf> {
        let cannot =
            |cause: io::Error| io::Error::other(format!("cannot write in {}: {cause}", self.directory.display()));
        fs::create_dir_all(self.directory).map_err(cannot)?;
        let (body, name) = match rules.and_then(|rules| include_path(self.directory, rules)) {
            Some(include) => (scenario.to_string_including(&[&include]), title.to_owned()),
            // Written-out rules differ from run to run under one title, and each is worth keeping.
            None => (scenario.to_string(), format!("{title}-{:08x}", checksum(&scenario.to_string()))),
        };
        let (about, earlier) = (comment(about), self.saved.remove(title));
        let text = format!("{about}{STAMP} {:08x}\n{body}", checksum(&format!("{about}{body}")));
        let path = self.free_path(&name, &text);
        write_whole(&path, text.as_bytes(), self.inputs)?;
        earlier.filter(|earlier| *earlier != path && may_replace(earlier, &text)).map(fs::remove_file).transpose()?;
        self.saved.insert(title.into(), path.clone());
        Ok(path)
    }

    /// The scenarios here that include these rules, that this run did not save, and that now pass.
    pub fn no_longer_failing(&self, options: &Options) -> Vec<PathBuf> {
        let Some(rules) = self.inputs.first().and_then(|rules| include_path(self.directory, rules)) else {
            return Vec::new();
        };
        let own = Scenario::default().to_string_including(&[&rules]);
        let mut paths: Vec<_> =
            fs::read_dir(self.directory).into_iter().flatten().flatten().map(|it| it.path()).collect();
        paths.sort();
        paths.retain(|path| {
            let passes =
                || load_scenario(path).and_then(|it| it.play(options)).is_ok_and(|it| it.passes() && !it.is_cut_short);
            path.extension().is_some_and(|extension| extension == "gas")
                && !path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(EXAMPLE_PREFIX))
                && !self.saved.values().any(|saved| saved == path)
                && fs::read_to_string(path).is_ok_and(|text| include_line(&text) == include_line(&own))
                && !options.deadline.has_passed()
                && passes()
        });
        paths
    }

    fn free_path(&self, title: &str, text: &str) -> PathBuf {
        let words = title.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let mut stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
        while stem.len() > LONGEST_STEM {
            stem.pop();
        }
        // Names are compared in lower case, because some file systems ignore case.
        let folded = |path: &Path| path.to_string_lossy().to_lowercase();
        let (mut path, mut count) = (self.directory.join(format!("{stem}.gas")), 1);
        while self.saved.values().any(|saved| folded(saved) == folded(&path))
            || path.exists() && !may_replace(&path, text)
        {
            count += 1;
            path = self.directory.join(format!("{stem}-{count}.gas"));
        }
        path
    }
}

/// Whether the file is as a run saved it, and includes the same rules as `new`.
fn may_replace(path: &Path, new: &str) -> bool {
    fs::read_to_string(path).is_ok_and(|old| {
        let stamp = format!("{STAMP} {:08x}", checksum(&old));
        old.lines().any(|line| line == stamp) && include_line(&old) == include_line(new)
    })
}

/// The checksum of every line but the stamp. Line ends are left out, since Git may convert them.
fn checksum(text: &str) -> u32 {
    crc32fast::hash(text.lines().filter(|line| !line.starts_with(STAMP)).collect::<Vec<_>>().join("\n").as_bytes())
}

fn include_line(text: &str) -> Option<&str> {
    text.lines().find(|line| line.starts_with("include"))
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
pub fn shell_word(path: &Path) -> String {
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
