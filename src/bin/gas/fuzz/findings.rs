//! The distinct failures of a run, each saved as soon as it is seen.

use super::libfuzzer::{Ended, Target, files_in};
use gas_harness::fuzz::failure_name;
use gas_harness::run::Interrupt;
use gas_harness::run::write_whole;
use std::path::{Path, PathBuf, absolute};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{collections::BTreeMap, fmt, fs, io};

/// The file name prefixes that libFuzzer gives to failing inputs. `slow-unit` is left out, as it is no failure.
const CRASHES: [&str; 4] = ["crash", "timeout", "oom", "leak"];

pub struct Found {
    pub name: String,
    pub target: String,
    pub input: PathBuf,
    pub scenario: Option<PathBuf>,
    /// The scenario, or else what the target printed.
    pub text: String,
}

pub struct Findings<'a> {
    directory: &'a Path,
    stop: &'a Interrupt,
    tell: &'a (dyn Fn(String) + Sync),
    found: Mutex<BTreeMap<String, Found>>,
}

impl<'a> Findings<'a> {
    pub fn new(directory: &'a Path, stop: &'a Interrupt, tell: &'a (dyn Fn(String) + Sync)) -> Self {
        Self { directory, stop, tell, found: Mutex::default() }
    }

    pub fn count(&self) -> usize {
        self.found().len()
    }

    pub fn into_found(self) -> Vec<Found> {
        std::mem::take(&mut *self.found()).into_values().collect()
    }

    /// Saves and shrinks what a running target has left in `failures`.
    pub fn gather(&self, target: &Target, failures: &Path) -> io::Result<()> {
        for path in files_in(failures)?.iter().filter(|path| path.extension().is_some_and(|it| it == "input")) {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            let Some(input) = self.keep(target, &name, path, "It could not be shrunk.")? else { continue };
            let mut shrunk = target.shrink(&absolute(&input)?)?;
            // Ctrl-C also kills the child that shrinks, so it gets a second try.
            if shrunk.is_none() && self.stop.is_raised() {
                shrunk = target.shrink(&absolute(&input)?)?;
            }
            let Some(text) = shrunk else { continue };
            let scenario = input.with_extension("gas");
            write_whole(&scenario, text.as_bytes(), &[])?;
            if let Some(found) = self.found().get_mut(&*name) {
                (found.scenario, found.text) = (Some(scenario), text);
            }
        }
        Ok(())
    }

    /// Saves the input that ended a target, and says whether there was one.
    pub fn gather_crash(&self, target: &Target, failures: &Path, ended: &Ended) -> io::Result<bool> {
        for path in files_in(failures)? {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let Some((kind, hash)) = name.split_once('-').filter(|(kind, _)| CRASHES.contains(kind)) else { continue };
            let name = match ended.panic_place() {
                Some(place) => failure_name("panic", place),
                None => failure_name(kind, &target.name),
            };
            self.keep(target, &name, &path, &ended.log_tail())?;
            // A crashing input is removed from the corpus, or it would crash every restart too.
            let _ = fs::remove_file(target.grown.join(hash));
            return Ok(true);
        }
        Ok(false)
    }

    /// Copies an input if it is the first of its name, and gives the copy.
    fn keep(&self, target: &Target, name: &str, path: &Path, text: &str) -> io::Result<Option<PathBuf>> {
        let mut found = self.found();
        if found.contains_key(name) {
            return Ok(None);
        }
        let input = self.free_path(name);
        write_whole(&input, &fs::read(path)?, &[])?;
        let (name, target) = (name.to_owned(), target.name.clone());
        (self.tell)(format!("{target} found {name}"));
        found.insert(name.clone(), Found { name, target, input: input.clone(), scenario: None, text: text.into() });
        Ok(Some(input))
    }

    /// Returns an unused path, because an earlier run may have saved a different failure under this name.
    fn free_path(&self, name: &str) -> PathBuf {
        let (mut path, mut count) = (self.directory.join(format!("{name}.input")), 1);
        while path.exists() || path.with_extension("gas").exists() {
            count += 1;
            path = self.directory.join(format!("{name}-{count}.input"));
        }
        path
    }

    fn found(&self) -> MutexGuard<'_, BTreeMap<String, Found>> {
        self.found.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}, found by {}\n", self.name, self.target)?;
        self.text.lines().try_for_each(|line| writeln!(f, "{}", format!("    {line}").trim_end()))?;
        writeln!(f)?;
        if let Some(scenario) = &self.scenario {
            writeln!(f, "  Scenario: {}", scenario.display())?;
        }
        writeln!(f, "  Input: {}", self.input.display())
    }
}
