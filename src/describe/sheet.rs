//! The result of `gas describe`, and its text and JSON forms.

use super::claim::{Amounts, Behaviour, Claim};
use super::{Claims, shortest_scenario};
use crate::check::{EXAMPLE_PREFIX, FindingsFolder, shell_word, steps_text};
use crate::flaws::suspects::ExaminedRules;
use gas_schema::{Scenario, Step};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::{fmt, io};

/// An amount, and the steps that gave it.
#[derive(Clone, Default)]
pub(super) struct Sighting {
    pub amount: f32,
    pub steps: Vec<Step>,
}

/// The two ends of a claim's amounts, each with the shortest play that was seen to reach it.
#[derive(Default)]
pub(super) struct Extremes {
    pub least: Sighting,
    pub greatest: Sighting,
}

impl Extremes {
    fn is_new_least(&self, amount: f32, length: usize) -> bool {
        (amount, length) < (self.least.amount, self.least.steps.len())
    }

    fn is_new_greatest(&self, amount: f32, length: usize) -> bool {
        (-amount, length) < (-self.greatest.amount, self.greatest.steps.len())
    }

    pub fn would_take(&self, amount: f32, length: usize) -> bool {
        self.is_new_least(amount, length) || self.is_new_greatest(amount, length)
    }

    pub fn widen(&mut self, Self { least, greatest }: &Self) {
        if self.is_new_least(least.amount, least.steps.len()) {
            self.least = least.clone();
        }
        if self.is_new_greatest(greatest.amount, greatest.steps.len()) {
            self.greatest = greatest.clone();
        }
    }

    fn amounts(&self) -> Amounts {
        Amounts(self.least.amount, self.greatest.amount)
    }
}

/// What each rule was seen to do. It prints as `gas describe` does.
pub struct Sheet {
    pub(super) rules: ExaminedRules,
    pub(super) claims: Claims,
}

impl Sheet {
    fn lines(&self) -> impl Iterator<Item = (&Claim, &Extremes, String)> {
        self.claims.iter().map(|(claim, seen)| (claim, seen, claim.sentence(seen.amounts())))
    }

    /// A scenario for each line that contains `text`, or one for each end of a line that has a range.
    pub fn examples(&self, text: &str) -> Vec<Example> {
        let mut examples = Vec::new();
        let lines = self.lines().filter(|(claim, _, line)| {
            line.contains(text)
                && !matches!(claim.behaviour, Behaviour::Unseen | Behaviour::Incomplete | Behaviour::BehindIncomplete)
        });
        for (claim, Extremes { least, greatest }, line) in lines {
            let has_range = least.amount != greatest.amount && claim.behaviour != Behaviour::IsHeld;
            for sighting in [least, greatest].into_iter().skip(usize::from(!has_range)) {
                let end = Amounts(sighting.amount, sighting.amount);
                let title = if has_range { format!("{line} (here {end})") } else { line.clone() };
                examples.push(Example { title, scenario: shortest_scenario(&self.rules, claim, sighting) });
            }
        }
        examples
    }

    /// One object for each line.
    pub fn to_json(&self) -> Value {
        let section = |claim: &Claim| format!("{:?}", claim.section).to_lowercase();
        let lines = self.lines();
        lines
            .map(|(claim, _, text)| json!({ "section": section(claim), "subject": claim.subject, "text": text }))
            .collect()
    }
}

impl fmt::Display for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut section = None;
        for (claim, _, text) in self.lines() {
            if section != Some(claim.section) {
                writeln!(f, "{}{:?}", if section.is_some() { "\n" } else { "" }, claim.section)?;
                section = Some(claim.section);
            }
            writeln!(f, "  {text}")?;
        }
        Ok(())
    }
}

/// A line of a sheet, with the shortest scenario that was found for it.
pub struct Example {
    title: String,
    scenario: Scenario,
}

impl Example {
    /// Saves the scenario, which includes `rules`.
    pub fn save(&self, folder: &mut FindingsFolder<'_>, rules: &Path) -> io::Result<PathBuf> {
        folder.save(&format!("{EXAMPLE_PREFIX}{}", self.title), &self.title, &self.scenario, Some(rules))
    }

    pub fn to_text(&self, saved: &Path) -> String {
        let steps: String = steps_text(&self.scenario).lines().map(|line| format!("    {line}\n")).collect();
        format!("{}\n\n{steps}\n  Replay: gas run {} --trace\n", self.title, shell_word(saved))
    }

    pub fn to_json(&self, saved: &Path) -> Value {
        let steps = steps_text(&self.scenario);
        json!({ "text": self.title, "steps": steps.lines().collect::<Vec<_>>(), "file": saved.to_string_lossy() })
    }
}
