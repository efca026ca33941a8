//! Reading rule files and scenarios from disk.

use super::{Options, PlayError, Playthrough, Refused, Unmet};
use crate::engines::{CoreEngine, Engine};
use crate::flaws::Finding;
use crate::panics::guarded;
use gas_schema::{Diagnostic, Loader, MAX_FILE_BYTES, Native, RuleSet, Scenario, Sources, Span, Vocabulary};
use std::fmt::{self, Write};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Rules or a scenario that were read and checked, with the files that they came from.
#[derive(Clone)]
pub struct Loaded<T> {
    pub value: T,
    sources: Sources,
    files: Vec<PathBuf>,
    warnings: String,
}

/// Why a file cannot be used. It prints with the file, the line and the cause.
#[derive(Clone, PartialEq, Eq)]
pub struct LoadError(String);

/// Reads a rule file, with all that it includes and imports.
pub fn load_rules(path: &Path) -> Result<Loaded<RuleSet>, LoadError> {
    load_rules_with(path, &[])
}

/// As [`load_rules`], for rules that call native callbacks.
pub fn load_rules_with(path: &Path, natives: &[Native]) -> Result<Loaded<RuleSet>, LoadError> {
    compiled(Loader::new(read_file).natives(natives.to_vec()).rules(path)?, |rules| (rules, Vocabulary::default()))
}

/// Reads a scenario, with all that it includes and imports.
pub fn load_scenario(path: &Path) -> Result<Loaded<Scenario>, LoadError> {
    load_scenario_with(path, &[])
}

/// As [`load_scenario`], for rules that call native callbacks.
pub fn load_scenario_with(path: &Path, natives: &[Native]) -> Result<Loaded<Scenario>, LoadError> {
    compiled(Loader::new(read_file).natives(natives.to_vec()).scenario(path)?, |it| (&it.rules, it.vocabulary()))
}

/// Reads a file for a [`Loader`]. It stops just past the limit, so that a device with no end is no hang.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Compiles the rules as a last check, because only compiling finds a cycle of dependencies (ATTR-2).
fn compiled<T>(
    read: gas_schema::Loaded<T>,
    parts: impl Fn(&T) -> (&RuleSet, Vocabulary),
) -> Result<Loaded<T>, LoadError> {
    let gas_schema::Loaded { value, sources, warnings, .. } = read;
    let (rules, vocabulary) = parts(&value);
    // A panic is met again, and reported as a finding, when the rules are played.
    if let Ok(Err(refusal)) = guarded(|| CoreEngine::load(rules, &vocabulary)) {
        return Err(LoadError(sources.render(&refusal)));
    }
    let files = sources.paths().map(Path::to_owned).collect();
    Ok(Loaded { value, files, warnings: sources.render(&warnings), sources })
}

impl<T> Loaded<T> {
    /// Every file that was read. The first is the one that was asked for.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// What is legal but almost surely a mistake, ready to print. Empty if there is nothing.
    pub fn warnings(&self) -> &str {
        &self.warnings
    }

    /// The text of the files, for showing a place in one.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }
}

impl Loaded<Scenario> {
    pub fn play(&self, options: &Options) -> Result<Playthrough, LoadError> {
        match super::play(&self.value, options) {
            Ok(played) => Ok(played),
            // The engines disagree, which is a failure of theirs and not of the input.
            Err(PlayError::Disputed(finding)) => {
                let trace = if options.trace { format!("! {finding}\n") } else { String::new() };
                Ok(Playthrough { findings: vec![*finding], trace, ..Playthrough::default() })
            }
            Err(error) => Err(self.error(&error)),
        }
    }

    /// The number in its file, from 1, of a line that is counted from 0 among the scenario's lines.
    pub fn line_number(&self, line: usize) -> Option<usize> {
        Some(self.sources.locate(self.span(line))?.line)
    }

    /// Everything that fails a playthrough of this scenario, in the order of its lines, with expected beside actual.
    pub fn failures(&self, played: &Playthrough) -> String {
        let findings = played.findings.iter().filter(|finding| finding.fails_run());
        let unmet = played.unmet.iter().map(|unmet| (unmet.line, self.unmet(unmet)));
        let mut all: Vec<_> = findings.map(|finding| (finding.line, self.finding(finding))).chain(unmet).collect();
        all.sort_by_key(|(line, _)| *line);
        all.into_iter().map(|(_, text)| text).collect()
    }

    /// A finding, under the line that raised it.
    pub fn finding(&self, finding: &Finding) -> String {
        self.remark(finding.line, &finding.to_string())
    }

    /// Why this scenario could not be played, with the line at fault.
    pub fn error(&self, error: &PlayError) -> LoadError {
        let at_line =
            || Diagnostic::error(error.line().map_or(Span::default(), |line| self.span(line)), error.to_string());
        LoadError(match error {
            PlayError::Invalid(diagnostics) => self.sources.render(diagnostics),
            PlayError::StepLimit { .. } => {
                self.sources.render(&[at_line().with_help("`--max-steps` raises the limit")])
            }
            _ => self.sources.render(&[at_line()]),
        })
    }

    fn unmet(&self, unmet: &Unmet) -> String {
        let note = |refused: &Refused| {
            let (number, written) = (self.line_number(refused.line)?, self.sources.text(self.span(refused.line))?);
            Some(format!("note: line {number}, `{}`, {refused}", written.trim()))
        };
        let rows: Vec<_> = unmet.actual.iter().cloned().chain(unmet.refused.iter().filter_map(note)).collect();
        self.remark(unmet.line, &rows.join("\n"))
    }

    fn span(&self, line: usize) -> Span {
        self.value.lines.get(line).map_or(Span::default(), |line| line.span)
    }

    fn remark(&self, line: usize, text: &str) -> String {
        let file = self.files.first().map_or(String::new(), |file| file.display().to_string());
        let heading = match (self.line_number(line), self.sources.text(self.span(line))) {
            (Some(number), Some(written)) => format!("{file}:{number}: {}\n", written.trim()),
            _ => format!("{file}:\n"),
        };
        text.lines().fold(heading, |mut all, line| {
            let _ = writeln!(all, "    {line}");
            all
        })
    }
}

impl LoadError {
    pub(crate) fn new(message: String) -> Self {
        Self(format!("error: {message}"))
    }

    pub(crate) fn unreadable(path: &Path, cause: &io::Error) -> Self {
        Self::new(format!("cannot read {}: {cause}", path.display()))
    }
}

impl From<gas_schema::LoadError> for LoadError {
    fn from(error: gas_schema::LoadError) -> Self {
        Self(error.to_string())
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.trim_end())
    }
}

/// The same as `Display`, so that `unwrap` and `?` in `main` show the line at fault.
impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for LoadError {}
