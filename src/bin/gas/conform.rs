//! `gas conform`: tests an engine in a child process against the oracle, and saves the shrunk findings.

use crate::check::junit_report;
use crate::output::{Failure, Output, Verdict};
use crate::search::{SearchArgs, parse_time, progress_bar};
use gas_harness::check::{FindingsFolder, SearchPlan, Shard, shell_word};
use gas_harness::conform::{ChildProcess, ConformReport, Conformance};
use gas_harness::run::{PlayError, find_scenarios, load_rules, load_scenario, write_whole};
use std::path::{Path, PathBuf};
use std::{ffi::OsString, time::Duration};

#[derive(clap::Args)]
#[command(after_help = "To start: gas init --engine python mine; gas conform -- python3 mine/engine.py")]
pub struct Args {
    /// Scenarios to replay on the engine in place of a search, such as saved findings, or directories of them
    #[arg(conflicts_with_all = ["rules", "cases", "shard"])]
    scenarios: Vec<PathBuf>,
    /// Choose steps for this rule file, and not for generated rules
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
    #[command(flatten)]
    search: SearchArgs,
    /// Play only part I of N of the cases
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Stop after the first case that finds something
    #[arg(long)]
    fail_fast: bool,
    /// How long one reply may take before the engine counts as hung
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = parse_time)]
    timeout: Duration,
    /// Also write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The command that runs the engine's adapter
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn main(args: Args, output: &Output) -> Result<Verdict, Failure> {
    let plan = SearchPlan { shard: args.shard.unwrap_or_default(), ..args.search.plan(output)? };
    let rules = args.rules.as_deref().map(load_rules).transpose()?;
    rules.iter().for_each(|rules| output.note(rules.warnings()));
    let mut inputs = rules.as_ref().map_or(Vec::new(), |rules| rules.files().to_vec());
    let search = Conformance { rules: rules.as_ref().map(|rules| &rules.value), plan, fail_fast: args.fail_fast };
    let (report, saved) = if args.scenarios.is_empty() {
        let (report, mut folder) = (run(&args, &search)?, FindingsFolder::new(&args.search.out, &inputs));
        let saved: Result<Vec<_>, _> = report.report.findings.iter().map(|found| folder.save_finding(found)).collect();
        (report, saved)
    } else {
        let (report, failed) = replay(&args, &search, &mut inputs)?;
        (report, Ok(failed))
    };
    let paths = saved.as_deref().unwrap_or_default();
    if output.json {
        output.set_document(report.to_json(paths));
    } else {
        let command: Vec<_> = args.command.iter().map(|word| command_word(word.as_ref())).collect();
        output
            .print(report.to_text(paths, &|path| format!("gas conform {} -- {}", shell_word(path), command.join(" "))));
    }
    if let Some(path) = &args.junit {
        write_whole(path, junit_report("gas conform", args.rules.as_deref(), &report.report).as_bytes(), &inputs)?;
    }
    saved?;
    Verdict::of_search(!report.report.findings.is_empty(), report.report.shortfall)
}

/// A word of the engine's command. Unlike a path, it keeps a leading `-`.
fn command_word(word: &Path) -> String {
    let text = word.to_string_lossy();
    let rest = text.trim_start_matches('-');
    format!("{}{}", &text[..text.len() - rest.len()], shell_word(rest.as_ref()))
}

fn run(args: &Args, search: &Conformance) -> Result<ConformReport, Failure> {
    let bar = progress_bar();
    bar.set_length(search.plan.shard.share(search.plan.most_cases()));
    let connect = |deadline| ChildProcess::new(&args.command, args.timeout, deadline);
    let report = search.run(connect, &mut |cases| bar.set_position(cases));
    bar.finish_and_clear();
    report.map_err(Failure::new)
}

/// Replays each scenario, and gives the file of each finding. The files that it reads are added to `inputs`.
fn replay(
    args: &Args,
    search: &Conformance,
    inputs: &mut Vec<PathBuf>,
) -> Result<(ConformReport, Vec<PathBuf>), Failure> {
    let (mut all, mut failed) = (ConformReport::default(), Vec::new());
    let paths = find_scenarios(&args.scenarios)?;
    inputs.extend_from_slice(&paths);
    for path in paths {
        let (loaded, mut engine) =
            (load_scenario(&path)?, ChildProcess::new(&args.command, args.timeout, search.plan.last_deadline()));
        inputs.extend_from_slice(loaded.files());
        let report = search.replay(&loaded.value, &mut engine).map_err(|(line, cause)| match line {
            Some(line) => loaded.error(&PlayError::Unplayable { line, reason: cause.to_string() }).into(),
            None => Failure::new(cause),
        })?;
        failed.extend(report.report.findings.iter().map(|_| path.clone()));
        all.append(report);
        if all.report.shortfall.is_some() || (args.fail_fast && !failed.is_empty()) {
            break;
        }
    }
    Ok((all, failed))
}
