//! The result of `gas conform`, and its text and JSON forms.

use crate::check::{Found, Report, SearchPlan, Shortfall, counted};
use gas_schema::Sources;
use serde_json::Value;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct ConformReport {
    /// The findings, shortest first, and the totals.
    pub report: Report,
    /// For each finding, the setting of the dialect that would accept it.
    pub hints: Vec<Option<String>>,
    /// Each of the user's definitions that was not played, with the reason.
    pub left_out: Vec<String>,
}

impl ConformReport {
    pub(super) fn new(
        findings: Vec<Found>,
        hints: Vec<Option<String>>,
        (cases, steps): (u64, u64),
        plan: &SearchPlan,
    ) -> Self {
        let (elapsed, shortfall) =
            (plan.started.elapsed(), plan.interrupt.is_raised().then_some(Shortfall::Interrupted));
        let report = Report { findings, cases, steps, elapsed, searching: elapsed, shortfall, ..Report::default() };
        Self { report, hints, left_out: Vec::new() }
    }

    /// Adds the result of a later replay under the same plan.
    pub fn append(&mut self, Self { report: later, hints, left_out }: Self) {
        let earlier = std::mem::take(&mut self.report);
        let (cases, steps) = (earlier.cases + later.cases, earlier.steps + later.steps);
        self.report = Report { findings: [earlier.findings, later.findings].concat(), cases, steps, ..later };
        self.hints.extend(hints);
        self.left_out.extend(left_out);
    }

    /// `saved` has a file for each finding, and `replay` gives the command that replays one.
    pub fn to_text(&self, saved: &[PathBuf], replay: &dyn Fn(&Path) -> String) -> String {
        let mut text = String::new();
        for (place, (found, hint)) in self.report.findings.iter().zip(&self.hints).enumerate() {
            let replay = saved.get(place).map(|path| format!("Replay: {}", replay(path)));
            let notes: String = hint.iter().chain(&replay).map(|note| format!("  {note}\n")).collect();
            text += &format!("{found}\n{notes}{}", if notes.is_empty() { "" } else { "\n" });
        }
        if !self.left_out.is_empty() {
            text += &format!("Not played:\n  {}\n", self.left_out.join("\n  "));
        }
        let found =
            if self.hints.is_empty() { "No findings".into() } else { counted(self.hints.len() as u64, "finding") };
        format!("{text}{found} {}\n", self.report.totals())
    }

    /// The document of `gas check`, with each finding's `dialect` and its whole `scenario`, and what was `left_out`.
    pub fn to_json(&self, saved: &[PathBuf]) -> Value {
        let mut document = self.report.to_json(&Sources::default(), saved);
        for (place, (found, hint)) in self.report.findings.iter().zip(&self.hints).enumerate() {
            document["findings"][place]["dialect"] = hint.as_deref().into();
            document["findings"][place]["scenario"] = found.scenario.to_string().into();
        }
        document["left_out"] = self.left_out.as_slice().into();
        document
    }
}
