//! `gas report`: plays a scenario and writes its timeline as an HTML page.

use crate::output::{Failure, Output, Verdict};
use gas_harness::run::{load_scenario, write_whole};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// The scenario to play. One that fails is drawn too, and the status is then 1
    scenario: PathBuf,
    /// Where to write the page
    #[arg(long, short, value_name = "FILE.html")]
    out: PathBuf,
    #[command(flatten)]
    play: crate::play::PlayArgs,
}

pub fn main(args: Args, output: &Output) -> Result<Verdict, Failure> {
    let scenario = load_scenario(&args.scenario)?;
    output.note(scenario.warnings());

    let report = gas_harness::report::draw(&scenario, &args.play.options())?;
    write_whole(&args.out, report.html.as_bytes(), scenario.files())?;

    let passes = report.playthrough.passes();
    if let Some(line) = report.cut_at_line {
        output.note(format_args!("warning: the run is too long to draw whole, so the page stops at line {line}"));
    }
    if output.json {
        output.set_document(serde_json::json!({
            "file": args.scenario.display().to_string(),
            "status": if passes { "passed" } else { "failed" },
            "out": args.out.display().to_string(),
            "cut_at_line": report.cut_at_line,
        }));
    } else {
        // Messages go to standard error, because the page may have been written to standard output.
        output.note(scenario.failures(&report.playthrough));
        output.note(format_args!("wrote {}", args.out.display()));
    }
    Ok(if passes { Verdict::Holds } else { Verdict::Fails })
}
