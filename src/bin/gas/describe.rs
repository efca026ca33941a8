//! `gas describe`: prints what each rule of a file was seen to do, or the scenarios behind some of those lines.

use crate::output::{Failure, Output, Verdict};
use gas_harness::check::{FindingsFolder, SearchPlan};
use gas_harness::describe::describe;
use gas_harness::run::{load_rules, require_writable};
use gas_harness::{incomplete_json, incomplete_text};
use serde_json::{Value, json};
use std::{num::NonZeroUsize, path::PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// Your rule file
    rules: PathBuf,
    /// Print and save the shortest scenario for each line that contains this text, in place of the sheet
    #[arg(long, value_name = "TEXT")]
    scenario: Option<String>,
    /// How many threads play; the result does not depend on it [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Where the scenarios are saved
    #[arg(long, value_name = "DIR", default_value = "gas-findings", requires = "scenario")]
    out: PathBuf,
}

pub fn main(args: Args, output: &Output) -> Result<Verdict, Failure> {
    let loaded = load_rules(&args.rules)?;
    output.note(loaded.warnings());
    let jobs = args.jobs.map_or(SearchPlan::default().jobs, usize::from);
    let sheet = describe(&loaded.value, jobs).map_err(Failure::new)?;
    if sheet.to_string().is_empty() {
        return Err(Failure::new(format!("{} has no attribute, effect or ability to describe", args.rules.display())));
    }
    let Some(text) = &args.scenario else {
        if output.json {
            output.set_document(json!({ "lines": sheet.to_json(), "incomplete": incomplete_json(&loaded.value) }));
        } else {
            output.print(sheet);
            if !loaded.value.incomplete.is_empty() {
                output.print(format_args!("\n{}", incomplete_text(&loaded.value)));
            }
        }
        return Ok(Verdict::Holds);
    };
    require_writable(&args.out)?;
    let (examples, mut folder) = (sheet.examples(text.trim()), FindingsFolder::new(&args.out, loaded.files()));
    if examples.is_empty() {
        return Err(Failure::new(format!("no line of the sheet that has a scenario contains `{text}`")));
    }
    let paths = examples.iter().map(|it| it.save(&mut folder, &args.rules)).collect::<Result<Vec<_>, _>>()?;
    let saved = examples.iter().zip(&paths);
    if output.json {
        output.set_document(json!({ "scenarios": saved.map(|(it, path)| it.to_json(path)).collect::<Value>() }));
    } else {
        output.print(saved.map(|(it, path)| it.to_text(path)).collect::<Vec<_>>().join("\n"));
    }
    Ok(Verdict::Holds)
}
