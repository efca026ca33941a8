//! A fuzz target's failure, and how it is reported to libFuzzer or `gas fuzz`.

use crate::explore::generate;
use crate::explore::shrink::{Reach, shrink_finding};
use crate::flaws::Finding;
use crate::panics::Panic;
use crate::run::{Options, write_whole};
use crate::wording::comment;
use gas_schema::Scenario;
use std::{env, fmt, path::Path, sync::OnceLock};

/// Set by `gas fuzz` to the directory in which a target leaves the first input of each failure, and goes on.
pub const INPUTS_VARIABLE: &str = "GAS_FUZZ_INPUTS";
/// Set by `gas fuzz` to the file for an input's shrunk scenario. Shrinking while fuzzing would pass for a hang.
pub const SCENARIO_VARIABLE: &str = "GAS_FUZZ_SCENARIO";

/// A kind of failure and the rule or place that it names, fit for a file's name.
pub fn failure_name(kind: &str, rule: &str) -> String {
    // A panic's rule is a source path, so its last words are kept as the most specific.
    let words: Vec<_> = rule.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let rule: String = words[words.len().saturating_sub(6)..].join("-").chars().take(48).collect();
    format!("{kind}-{rule}")
}

/// A failure of one input. It prints as a `.gas` file, and is shrunk when first printed.
pub struct Failure {
    name: String,
    write: Box<dyn Fn() -> String>,
    text: OnceLock<String>,
}

impl Failure {
    /// `kind` and `rule` tell it from other failures, and `write` gives its file.
    pub(crate) fn new(kind: &str, rule: &str, write: impl Fn() -> String + 'static) -> Self {
        Self { name: failure_name(kind, rule), write: Box::new(write), text: OnceLock::new() }
    }

    /// A fault of an engine, on generated rules.
    pub(super) fn of_finding(scenario: &Scenario, finding: &Finding) -> Self {
        Self::of_finding_within(scenario, finding, generate::options(), Reach::StepsAndRules)
    }

    pub(super) fn of_finding_within(scenario: &Scenario, finding: &Finding, options: Options, reach: Reach) -> Self {
        let (scenario, found) = (scenario.clone(), finding.clone());
        Self::new(&finding.kind.to_string(), &finding.rule, move || {
            let shrunk = shrink_finding(&scenario, &found, &options, reach);
            format!("{}{}", comment(&shrunk.finding), with_natives_noted(&shrunk.failing_scenario()))
        })
    }

    /// A panic outside any case, which only the input can replay.
    pub(super) fn of_panic(panic: Panic, bytes: &[u8]) -> Self {
        let text = comment(format!("panic ({}): {}\ninput: {}", panic.place, panic.message, bytes.escape_ascii()));
        Self::new("panic", &panic.place, move || text.clone())
    }

    /// Its kind and the rule that it names, fit for a file's name. Failures with one name are taken to be the same.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Prints it and panics, so that libFuzzer keeps the input.
    ///
    /// Under `gas fuzz` it is saved instead, if it is the first of its name, and fuzzing goes on.
    #[expect(clippy::panic, reason = "this is how a target tells libFuzzer")]
    pub fn raise(&self, input: &[u8]) {
        if self.save(input).is_none_or(|saved| saved.is_err()) {
            // Shrinking replays panics, which would abort the process inside the hook of this one.
            let shrunk = self.to_string();
            panic!("{}, shrunk:\n\n{shrunk}", self.name);
        }
    }

    /// `None` unless `gas fuzz` runs this process.
    fn save(&self, input: &[u8]) -> Option<std::io::Result<()>> {
        if let Some(path) = env::var_os(SCENARIO_VARIABLE) {
            return Some(write_whole(Path::new(&path), self.to_string().as_bytes(), &[]));
        }
        let path = Path::new(&env::var_os(INPUTS_VARIABLE)?).join(format!("{}.input", self.name));
        Some(if path.exists() { Ok(()) } else { write_whole(&path, input, &[]) })
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text.get_or_init(&self.write))
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{self}", self.name)
    }
}

impl std::error::Error for Failure {}

pub(super) fn with_natives_noted(scenario: &Scenario) -> String {
    let note = "It needs a native callback, which no file can hold, so `gas run` cannot replay it.";
    let note = if scenario.rules.natives.is_empty() { String::new() } else { comment(note) };
    format!("{note}{scenario}")
}
