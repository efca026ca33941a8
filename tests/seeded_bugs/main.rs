//! Measures the harness: `cargo run --example seeded-bugs [NAME...]` seeds each bug into a copy of the engine,
//! searches for it with generated cases alone, and prints a table. It fails if a bug is not found.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a tool for this repository alone")]

mod catalog;
mod detection;
mod seeded_copy;

use catalog::Bug;
use detection::{BugSearch, Detection, Generation};
use gas_harness::explore::generate::Focus;
use seeded_copy::SeededCopy;
use std::{env, fs, io, process::ExitCode};

fn main() -> io::Result<ExitCode> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if env::var_os(catalog::BUG_VARIABLE).is_some() {
        println!("{}", serde_json::to_string(&serde_json::from_str::<BugSearch>(&arguments[0])?.run())?);
        return Ok(ExitCode::SUCCESS);
    }
    let mut bugs = catalog::bugs();
    if let Some(unknown) = arguments.iter().find(|wanted| bugs.iter().all(|(name, _)| name != *wanted)) {
        return Err(io::Error::other(format!("there is no bug `{unknown}`")));
    }
    bugs.retain(|(name, _)| arguments.is_empty() || arguments.contains(name));
    let copy = SeededCopy::build()?;
    let control = BugSearch { focus: Focus::Everything.name().into(), generation: Generation::Harness };
    if let Some(found) = copy.search("none", &control)? {
        return Err(io::Error::other(format!("the copy fails with no bug switched on:{}", found.scenario)));
    }

    println!("| Bug | Property | Cases | Steps | Baseline cases | Baseline steps |\n|---|---|--:|--:|--:|--:|");
    let (mut ours, mut baseline) = (Vec::new(), Vec::new());
    for (name, bug) in &bugs {
        let (focus, found) = search_as_cargo_test_would(&copy, name, bug)?;
        let uniform = copy.search(name, &BugSearch { focus: focus.into(), generation: Generation::Uniform })?;
        println!("| {} | {focus} | {} | {} |", bug.story, cells(&found), cells(&uniform));
        if let Some(found) = &found {
            fs::write(copy.folder.join(format!("{name}.gas")), found.scenario.trim_start())?;
        }
        ours.extend(found);
        baseline.extend(uniform);
    }
    println!("| **Found, of {}** | | {} | | {} | |", bugs.len(), ours.len(), baseline.len());
    println!("| **Median of those found** | | {} | {} |", medians(&ours), medians(&baseline));
    eprintln!("The shrunk scenarios are in {}", copy.folder.display());
    Ok(if ours.len() == bugs.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Tries the bug's own property, then the others.
fn search_as_cargo_test_would<'a>(
    copy: &SeededCopy,
    name: &str,
    bug: &'a Bug,
) -> io::Result<(&'a str, Option<Detection>)> {
    let others = Focus::ALL.iter().map(|focus| focus.name()).filter(|focus| *focus != bug.focus);
    for focus in [bug.focus.as_str()].into_iter().chain(others.map(|name| name as &str)) {
        if let Some(found) = copy.search(name, &BugSearch { focus: focus.into(), generation: Generation::Harness })? {
            return Ok((focus, Some(found)));
        }
    }
    Ok((&bug.focus, None))
}

fn cells(found: &Option<Detection>) -> String {
    found.as_ref().map_or("not found | ".into(), |found| format!("{} | {}", found.cases, found.steps))
}

fn medians(detections: &[Detection]) -> String {
    let median = |figure: fn(&Detection) -> usize| {
        let mut figures: Vec<usize> = detections.iter().map(figure).collect();
        figures.sort_unstable();
        figures.get(figures.len() / 2).map_or(String::new(), usize::to_string)
    };
    format!("{} | {}", median(|found| found.cases as usize), median(|found| found.steps))
}
