//! The result of `gas diff`, and its text and JSON forms.

use crate::check::{FindingsFolder, Shortfall, counted, steps_text};
use gas_schema::Scenario;
use serde_json::{Value, json};
use std::fmt::{self, Write};
use std::io;
use std::path::{Path, PathBuf};

/// One thing that a host sees differently after a scenario's last step.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// What it is, such as `a.Health`.
    pub what: String,
    pub old: String,
    pub new: String,
}

/// A distinct difference in behaviour, with the shortest scenario found for it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The keys of the changes that it shows, such as `effects.Burn.duration`. None if it comes from an order,
    /// or from changes that do nothing alone.
    pub changes: Vec<String>,
    /// Its steps on the new rules, unless they name something that only the old ones have. It ends by expecting what
    /// the old rules give, as far as `expect` can ask for that.
    pub scenario: Scenario,
    /// The values that differ, old beside new.
    pub rows: Vec<Row>,
    pub(super) needs_old: bool,
}

impl Difference {
    /// Saves it as a scenario that includes the new rule file, or the old one if its steps need that.
    pub fn save(&self, folder: &mut FindingsFolder<'_>, old: &Path, new: &Path) -> io::Result<PathBuf> {
        let title = format!("diff-{}", self.changes.first().map_or("together", String::as_str));
        let about = format!("{}\n{}", self.title(), self.table());
        folder.save(&title, &about, &self.scenario, Some(if self.needs_old { old } else { new }))
    }

    fn title(&self) -> String {
        if self.changes.is_empty() { "an order, or several changes together".into() } else { self.changes.join(", ") }
    }

    fn steps(&self) -> Vec<String> {
        steps_text(&self.scenario).lines().filter(|line| !line.starts_with("expect ")).map(String::from).collect()
    }

    fn table(&self) -> String {
        let rows = self.rows.iter().map(|row| [&row.what, &row.old, &row.new].map(String::clone));
        crate::table([["", "old", "new"].map(String::from)].into_iter().chain(rows))
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n", self.title())?;
        self.steps().iter().try_for_each(|step| writeln!(f, "    {step}"))?;
        writeln!(f)?;
        self.table().lines().try_for_each(|row| writeln!(f, "    {row}"))
    }
}

/// The result of a [`Diff`](super::Diff).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use = "a report with differences fails nothing by itself"]
pub struct Report {
    /// The distinct differences, in the order of the rules.
    pub differences: Vec<Difference>,
    /// The keys of the changes for which no scenario was found.
    pub unshown: Vec<String>,
    pub cases: u64,
    pub shortfall: Option<Shortfall>,
}

impl Report {
    pub fn holds(&self) -> bool {
        self.differences.is_empty() && self.shortfall.is_none()
    }

    /// Adds a difference, merging it into a known one that has the same steps and rows.
    pub(super) fn add(&mut self, difference: Difference) -> &Difference {
        let is_same = |known: &Difference| known.rows == difference.rows && known.steps() == difference.steps();
        let place = self.differences.iter().position(is_same).unwrap_or(self.differences.len());
        match self.differences.get_mut(place) {
            Some(known) => known.changes.extend(difference.changes),
            None => self.differences.push(difference),
        }
        &self.differences[place]
    }

    /// What `gas diff` prints. `saved` has each difference's file.
    pub fn to_text(&self, saved: &[PathBuf]) -> String {
        let mut text = String::new();
        let _ = self.write(&mut text, saved);
        text
    }

    /// What `gas diff --json` prints, but for the measures. `saved` has each difference's file.
    pub fn to_json(&self, saved: &[PathBuf]) -> Value {
        let differences = self.differences.iter().enumerate().map(|(place, difference)| {
            let rows = difference.rows.iter().map(|row| json!({ "what": row.what, "old": row.old, "new": row.new }));
            json!({
                "changes": difference.changes,
                "length": difference.scenario.length(),
                "steps": difference.steps(),
                "rows": rows.collect::<Value>(),
                "file": saved.get(place).map(|path| path.to_string_lossy()),
            })
        });
        json!({
            "passed": self.holds(),
            "differences": differences.collect::<Value>(),
            "unshown": self.unshown,
            "cases": self.cases,
            "interrupted": self.shortfall == Some(Shortfall::Interrupted),
        })
    }

    fn write(&self, f: &mut impl Write, saved: &[PathBuf]) -> fmt::Result {
        for (place, difference) in self.differences.iter().enumerate() {
            writeln!(f, "{difference}")?;
            if let Some(path) = saved.get(place) {
                writeln!(f, "  Saved as {}\n", path.display())?;
            }
        }
        if !self.unshown.is_empty() {
            writeln!(f, "Changed, with no difference seen:")?;
            self.unshown.iter().try_for_each(|key| writeln!(f, "  {key}"))?;
        }
        let end = if self.shortfall == Some(Shortfall::Interrupted) { " Interrupted." } else { "" };
        match (self.differences.len() as u64, counted(self.cases, "case")) {
            (0, _) if self.cases == 0 && self.shortfall.is_none() => {
                writeln!(f, "No differences: the rules are the same.")
            }
            (0, cases) => writeln!(f, "No differences in {cases}.{end}"),
            (count, cases) => writeln!(f, "{} in {cases}.{end}", counted(count, "difference")),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &[])
    }
}
