//! The result of `gas check`, and its text and JSON forms.

use super::{NetSummary, Shortfall, Unreached, save::shell_word};
use crate::explore::shrink::Shrunk;
use crate::flaws::{Finding, is_engine_fault, suspects::is_suspect};
use gas_schema::{Scenario, Sources};
use serde_json::{Value, json};
use std::fmt::{self, Write};
use std::{path::PathBuf, time::Duration};

/// Says what a clean result means, so that it promises no more than it should.
const LOOKED_FOR: &str =
    "Looked for broken invariants, known flaws and suspects, not for wrong numbers: see `gas describe`.";

/// What a search tells its caller as it goes.
pub enum Notice<'a> {
    Progress(&'a Progress),
    /// A new finding, which is not shrunk yet.
    Found(&'a Found),
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    pub cases: u64,
    /// How many it will play, unless only time limits it.
    pub planned: Option<u64>,
    /// The steps played, timers included.
    pub steps: u64,
    pub findings: usize,
}

/// A distinct finding, with the shortest scenario found for it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// The finding, as that scenario raises it.
    pub finding: Finding,
    /// The shrunk scenario. It fails `gas run`, if need be through a last line `expect no FINDING`.
    pub scenario: Scenario,
    /// The number of the first case that raised it.
    pub first_case: u64,
    pub cases: u64,
    pub(super) has_generated_rules: bool,
}

impl Found {
    pub(crate) fn of(shrunk: Shrunk, first_case: u64, cases: u64, has_generated_rules: bool) -> Self {
        Self { scenario: shrunk.failing_scenario(), finding: shrunk.finding, first_case, cases, has_generated_rules }
    }

    /// The steps, after the rules if those were generated.
    pub(super) fn text(&self) -> String {
        if self.has_generated_rules { self.scenario.to_string() } else { super::steps_text(&self.scenario) }
    }

    fn place(&self, sources: &Sources) -> Option<String> {
        Some(sources.locate(self.span()?)?.to_string())
    }

    fn write(&self, f: &mut impl Write, sources: &Sources) -> fmt::Result {
        writeln!(f, "{}{}", if is_suspect(self.finding.kind) { "suspect: " } else { "" }, self.finding)?;
        self.place(sources).iter().try_for_each(|place| writeln!(f, "  --> {place}"))?;
        writeln!(f)?;
        self.text().lines().try_for_each(|line| writeln!(f, "{}", format!("    {line}").trim_end()))
    }
}

impl fmt::Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &Sources::default())
    }
}

/// The result of a [`Check`](super::Check).
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
#[must_use = "a report with findings fails nothing by itself"]
pub struct Report {
    /// The distinct findings, by kind and then by rule.
    pub findings: Vec<Found>,
    /// One suspect for each cause, by kind.
    pub suspects: Vec<Found>,
    /// Whether suspects fail the check.
    pub denies_suspects: bool,
    /// What no case reached; `None` for generated rules.
    pub unreached: Option<Unreached>,
    pub cases: u64,
    /// The steps played, timers included.
    pub steps: u64,
    /// How long the whole command took. Without a time limit, only this and `searching` depend on the machine.
    pub elapsed: Duration,
    /// The part of that which went to playing cases.
    pub searching: Duration,
    pub shortfall: Option<Shortfall>,
    /// What happened in the cases that had clients.
    pub net: NetSummary,
}

impl Report {
    pub fn holds(&self) -> bool {
        self.failures().next().is_none() && self.shortfall.is_none()
    }

    /// The findings and then the suspects.
    pub fn all(&self) -> impl Iterator<Item = &Found> {
        self.findings.iter().chain(&self.suspects)
    }

    /// The findings, and the suspects if they are denied.
    pub fn failures(&self) -> impl Iterator<Item = &Found> {
        self.findings.iter().chain(self.suspects.iter().filter(|_| self.denies_suspects))
    }

    /// The speed of the search, over all threads.
    pub fn steps_per_second(&self) -> u64 {
        (u128::from(self.steps) * 1_000_000 / self.searching.as_micros().max(1)) as u64
    }

    /// The text that `gas check` prints. `sources` locates rules, and `saved` has a file for each of `all`.
    pub fn to_text(&self, sources: &Sources, saved: &[PathBuf]) -> String {
        let mut text = String::new();
        let _ = self.write(&mut text, sources, saved);
        text
    }

    /// What `gas check --json` prints, with the arguments of [`to_text`](Self::to_text).
    pub fn to_json(&self, sources: &Sources, saved: &[PathBuf]) -> Value {
        let mut all = self.all().enumerate().map(|(place, found)| {
            json!({
                "kind": found.finding.kind.to_string(),
                "rule": found.finding.rule,
                "detail": found.finding.detail,
                "place": found.place(sources),
                "length": found.scenario.length(),
                "steps": super::steps_text(&found.scenario).lines().collect::<Vec<_>>(),
                "file": saved.get(place).map(|path| path.to_string_lossy()),
                "first_case": found.first_case,
                "cases": found.cases,
            })
        });
        let unreached = self.unreached.as_ref().map(|unreached| {
            let branches = unreached.branches.iter().map(|branch| {
                let place = sources.locate(branch.span).map(|place| place.to_string());
                json!({ "rule": branch.rule, "text": branch.text, "place": place })
            });
            json!({
                "effects": unreached.effects.iter().map(|name| name.as_str()).collect::<Value>(),
                "abilities": unreached.abilities.iter().map(|name| name.as_str()).collect::<Value>(),
                "branches": branches.collect::<Value>(),
                "behind_incomplete": unreached.behind_incomplete,
            })
        });
        json!({
            "passed": self.holds(),
            "findings": all.by_ref().take(self.findings.len()).collect::<Value>(),
            "suspects": all.collect::<Value>(),
            "unreached": unreached,
            "clients": self.net_json(),
            "cases": self.cases,
            "steps": self.steps,
            "interrupted": self.shortfall == Some(Shortfall::Interrupted),
            "seconds": self.elapsed.as_secs_f64(),
            "steps_per_second": self.steps_per_second(),
        })
    }

    fn net_json(&self) -> Value {
        let corrected = self.net.corrected().into_iter().filter(|_| self.unreached.is_some());
        let corrected = corrected.map(|(ability, total, causes)| {
            let causes: Value = causes.iter().map(|(cause, count)| (cause.to_string(), *count)).collect();
            json!({ "ability": ability.map(|name| name.as_str()), "corrections": total, "causes": causes })
        });
        json!({
            "cases": self.net.cases,
            "undoing_cases": self.net.undoing_cases,
            "prophecy_cases": self.net.prophecy_cases,
            "requests": self.net.counts.requests,
            "rejections": self.net.counts.rejections,
            "corrected": corrected.collect::<Value>(),
        })
    }

    fn write(&self, f: &mut impl Write, sources: &Sources, saved: &[PathBuf]) -> fmt::Result {
        for (place, found) in self.all().enumerate() {
            found.write(f, sources)?;
            writeln!(f)?;
            let advice = found.advice().map(|advice| format!("  {advice}\n"));
            let replay = saved.get(place).map(|path| format!("  Replay: gas run {} --trace\n", shell_word(path)));
            let allow = (!is_engine_fault(&found.finding)).then(|| {
                let entry = Value::from(format!("{} ({})", found.finding.kind, found.finding.rule));
                format!("  If it is meant, add to [check]: allow = [{entry}]\n")
            });
            let notes: String = advice.into_iter().chain(replay).chain(allow).collect();
            if !notes.is_empty() {
                writeln!(f, "{notes}")?;
            }
        }
        match &self.unreached {
            _ if self.net.cases == 0 => {}
            Some(_) => self.net.write_corrected(f)?,
            // Corrections are not listed by ability, since generated abilities of one name are unrelated.
            None => self.net.write_shares(f)?,
        }
        match &self.unreached {
            Some(_) if self.shortfall == Some(Shortfall::NothingToCheck) => {}
            Some(unreached) => write_unreached(f, unreached, sources)?,
            None => {}
        }
        let mut found = match self.findings.len() {
            0 => "No findings".into(),
            count => counted(count as u64, "finding"),
        };
        if self.unreached.is_some() {
            writeln!(f, "{LOOKED_FOR}")?;
            found += &match self.suspects.len() {
                0 => " and no suspects".into(),
                count => format!(" and {}", counted(count as u64, "suspect")),
            };
        }
        writeln!(f, "{found} {}", self.totals())
    }

    /// The end of the last line, which says how much was played.
    pub(crate) fn totals(&self) -> String {
        let (cases, steps) = (counted(self.cases, "case"), counted(self.steps, "step"));
        let (seconds, speed) = (self.elapsed.as_secs_f64(), self.steps_per_second());
        let end = if self.shortfall == Some(Shortfall::Interrupted) { " Interrupted." } else { "" };
        format!("in {cases} and {steps} ({seconds:.1} s, {speed} steps a second).{end}")
    }
}

/// Formats a count with its noun, such as "1 case" or "2 cases".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn write_unreached(f: &mut impl Write, unreached: &Unreached, sources: &Sources) -> fmt::Result {
    let behind = unreached.behind_incomplete;
    if behind > 0 {
        writeln!(
            f,
            "Effects and abilities not played, since they rest on incomplete rules: {behind}. See `gas describe`."
        )?;
    }
    if unreached.is_empty() {
        return writeln!(f, "Reached every {}effect, ability and branch.", if behind > 0 { "other " } else { "" });
    }
    writeln!(f, "Never reached (widen `[check]`, or search longer with --time):")?;
    unreached.effects.iter().try_for_each(|name| writeln!(f, "  effect {name}"))?;
    unreached.abilities.iter().try_for_each(|name| writeln!(f, "  ability {name}"))?;
    unreached.branches.iter().try_for_each(|branch| match sources.locate(branch.span) {
        Some(place) => writeln!(f, "  branch {branch} ({place})"),
        None => writeln!(f, "  branch {branch}"),
    })
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &Sources::default(), &[])
    }
}
