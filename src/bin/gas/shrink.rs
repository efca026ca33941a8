//! `gas shrink`

use crate::output::{Failure, Output, Verdict};
use gas_harness::explore::shrink::shrink_failure;
use gas_harness::run::{Engines, Options, load_scenario, write_whole};
use gas_schema::Scenario;
use std::{num::NonZeroU64, path::PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// A scenario on which `gas run` fails
    scenario: PathBuf,
    /// Write the short scenario here, and not to standard output
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Which engines play; `core` alone is faster, and enough for a flaw in rules
    #[arg(long, value_enum, default_value_t)]
    engine: Engines,
    /// The most steps in a scenario, timers included [default: as for gas run]
    #[arg(long, value_name = "N")]
    max_steps: Option<NonZeroU64>,
}

pub fn main(args: Args, output: &Output) -> Result<Verdict, Failure> {
    let loaded = load_scenario(&args.scenario)?;
    output.note(loaded.warnings());
    let mut options = Options::default();
    options.engines = args.engine;
    options.max_steps = args.max_steps.map_or(options.max_steps, NonZeroU64::get);
    let path = args.scenario.display();
    let shrunk = shrink_failure(&loaded.value, &options).map_err(|error| {
        let line = error.line().and_then(|line| loaded.value.lines.get(line));
        match line.and_then(|line| loaded.sources().locate(line.span)) {
            Some(place) => Failure::new(format!("{place}: {error}")),
            None => Failure::new(format!("{path}: {error}")),
        }
    })?;
    let shrunk = shrunk.ok_or_else(|| Failure::new(format!("{path} passes, so there is no failure to shrink")))?;
    let (text, before, after) = (shrunk.to_string(), length(&loaded.value), length(&shrunk));
    if let Some(out) = &args.out {
        write_whole(out, text.as_bytes(), loaded.files())?;
    }
    if output.json {
        output.print_json(&serde_json::json!({ "steps_before": before, "steps": after, "scenario": text }));
    } else {
        output.note(format!("steps: {before}, shrunk to {after}\n"));
        if args.out.is_none() {
            output.print(text);
        }
    }
    Ok(Verdict::Holds)
}

fn length(scenario: &Scenario) -> usize {
    scenario.lines.iter().filter(|line| line.step.counts_toward_length()).count()
}
