//! `gas shrink`: cuts a failing scenario down to a short one that fails in the same way.

use crate::output::{Failure, Output, Verdict};
use gas_harness::explore::shrink::shrink_failure;
use gas_harness::run::{load_scenario, write_whole};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A scenario on which `gas run` fails
    scenario: PathBuf,
    /// Write the short scenario here, and not to standard output
    #[arg(long, short, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    play: crate::play::PlayArgs,
}

pub fn main(args: Args, output: &Output) -> Result<Verdict, Failure> {
    let loaded = load_scenario(&args.scenario)?;
    output.note(loaded.warnings());

    let path = args.scenario.display();
    let shrunk = shrink_failure(&loaded.value, &args.play.options()).map_err(|error| loaded.error(&error))?;
    let shrunk = shrunk.ok_or_else(|| Failure::new(format!("{path} passes, so there is no failure to shrink")))?;
    let (text, before, after) = (shrunk.to_string(), loaded.value.length(), shrunk.length());
    if let Some(out) = &args.out {
        write_whole(out, text.as_bytes(), loaded.files())?;
    }
    if output.json {
        output.set_document(serde_json::json!({ "steps_before": before, "steps": after, "scenario": text }));
    } else {
        output.note(format!("steps: {before}, shrunk to {after}\n"));
        if args.out.is_none() {
            output.print(text);
        }
    }
    Ok(Verdict::Holds)
}
