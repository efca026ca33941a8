//! Measures the harness: `cargo run --example bugs [NAME...]` seeds each bug into a copy of the engine, hunts it with
//! generated cases alone, and prints a table. It fails if a bug is not found.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a tool for this repository alone")]

mod catalog;
mod hunt;
mod workshop;

use catalog::Bug;
use gas_harness::generate::Focus;
use hunt::{Catch, Generation, Hunt};
use std::process::ExitCode;
use std::{env, fs, io};
use workshop::Workshop;

fn main() -> io::Result<ExitCode> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    if env::var_os(catalog::SWITCH).is_some() {
        println!("{}", serde_json::to_string(&serde_json::from_str::<Hunt>(&arguments[0])?.run())?);
        return Ok(ExitCode::SUCCESS);
    }
    let mut bugs = catalog::bugs();
    if let Some(unknown) = arguments.iter().find(|wanted| bugs.iter().all(|(name, _)| name != *wanted)) {
        return Err(io::Error::other(format!("there is no bug `{unknown}`")));
    }
    bugs.retain(|(name, _)| arguments.is_empty() || arguments.contains(name));
    let workshop = Workshop::build()?;
    let control = Hunt { focus: Focus::Everything.name().into(), generation: Generation::Harness };
    if let Some(catch) = workshop.hunt("none", &control)? {
        return Err(io::Error::other(format!("the copy fails with no bug switched on:{}", catch.scenario)));
    }

    println!("| Bug | Property | Cases | Steps | Baseline cases | Baseline steps |\n|---|---|--:|--:|--:|--:|");
    let (mut ours, mut baseline) = (Vec::new(), Vec::new());
    for (name, bug) in &bugs {
        let (focus, catch) = hunt_as_cargo_test_would(&workshop, name, bug)?;
        let uniform = workshop.hunt(name, &Hunt { focus: focus.into(), generation: Generation::Uniform })?;
        println!("| {} | {focus} | {} | {} |", bug.story, cells(&catch), cells(&uniform));
        if let Some(catch) = &catch {
            fs::write(workshop.folder.join(format!("{name}.gas")), catch.scenario.trim_start())?;
        }
        ours.extend(catch);
        baseline.extend(uniform);
    }
    println!("| **Found, of {}** | | {} | | {} | |", bugs.len(), ours.len(), baseline.len());
    println!("| **Median of those found** | | {} | {} |", medians(&ours), medians(&baseline));
    eprintln!("The shrunk scenarios are in {}", workshop.folder.display());
    Ok(if ours.len() == bugs.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Tries the bug's own property, then the others.
fn hunt_as_cargo_test_would<'a>(workshop: &Workshop, name: &str, bug: &'a Bug) -> io::Result<(&'a str, Option<Catch>)> {
    let others = Focus::ALL.iter().map(|focus| focus.name()).filter(|focus| *focus != bug.focus);
    for focus in [bug.focus.as_str()].into_iter().chain(others.map(|name| name as &str)) {
        if let Some(catch) = workshop.hunt(name, &Hunt { focus: focus.into(), generation: Generation::Harness })? {
            return Ok((focus, Some(catch)));
        }
    }
    Ok((&bug.focus, None))
}

fn cells(catch: &Option<Catch>) -> String {
    catch.as_ref().map_or("not found | ".into(), |catch| format!("{} | {}", catch.cases, catch.steps))
}

fn medians(catches: &[Catch]) -> String {
    let median = |figure: fn(&Catch) -> usize| {
        let mut figures: Vec<usize> = catches.iter().map(figure).collect();
        figures.sort_unstable();
        figures.get(figures.len() / 2).map_or(String::new(), usize::to_string)
    };
    format!("{} | {}", median(|catch| catch.cases as usize), median(|catch| catch.steps))
}
