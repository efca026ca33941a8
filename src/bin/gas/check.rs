//! `gas check`: searches a rule file, or generated rules, for flaws and saves the shrunk findings.

use crate::output::{Failure, JunitCase, Output, Verdict, junit};
use crate::search::{SearchArgs, parse_time, progress_bar};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gas_harness::check::{Check, Report, SearchPlan, Shard};
use gas_harness::explore::generate::Focus;
use gas_harness::run::{Engines, load_rules, write_whole};
use gas_schema::Sources;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::{Duration, Instant};

#[derive(clap::Args)]
pub struct Args {
    /// Your rule file. With none, each case has generated rules, and it is the engine that is checked
    rules: Option<PathBuf>,
    #[command(flatten)]
    search: SearchArgs,
    /// How long to search, such as 90s or 10m
    #[arg(long, value_parser = parse_time)]
    time: Option<Duration>,
    /// End a case, with no finding, after this many steps, timers included [default: 1000000; 400 on generated rules]
    #[arg(long, value_name = "N")]
    max_steps: Option<NonZeroU64>,
    /// Play only part I of N of the cases
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Stop after the first case that finds something
    #[arg(long)]
    fail_fast: bool,
    /// Which engines play; `core` alone is faster, and finds the same flaws in rules
    #[arg(long, value_enum, default_value_t)]
    engine: Engines,
    /// What generated rules dwell on [default: everything]
    #[arg(long, conflicts_with = "rules", value_parser = focus_parser())]
    focus: Option<Focus>,
    /// Also write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

fn focus_parser() -> impl TypedValueParser<Value = Focus> {
    PossibleValuesParser::new(Focus::ALL.iter().map(|focus| focus.name()))
        .try_map(|name| Focus::ALL.iter().copied().find(|focus| focus.name() == name).ok_or("no such focus"))
}

pub fn main(args: Args, output: &Output) -> Result<Verdict, Failure> {
    let loaded = args.rules.as_deref().map(load_rules).transpose()?;

    let no_sources = Sources::default();
    let (check, files, sources) = match &loaded {
        Some(loaded) => {
            output.note(loaded.warnings());
            (Check::new(&loaded.value), loaded.files(), loaded.sources())
        }
        None if args.engine == Engines::Oracle => return Err(Failure::new("generated rules need the engine")),
        None => (Check::generated(args.focus.unwrap_or(Focus::Everything)), &[][..], &no_sources),
    };
    if loaded.is_none() && !output.json {
        output.print("Checking the engine itself, on generated rules. No file of yours is read.\n");
        output.print("To check your own rules, name their file: gas check rules.toml\n\n");
    }
    let report = search(&args, check)?;
    // The report is printed even if it cannot be saved, since it may have taken all night.
    let saved = report.save(&args.search.out, files);
    let paths = saved.as_deref().unwrap_or_default();
    if output.json {
        output.print_json(&report.to_json(sources, paths));
    } else {
        output.print(report.to_text(sources, paths));
    }
    if let Some(path) = &args.junit {
        write_whole(path, junit_report(&args, &report).as_bytes(), files)?;
    }
    saved?;
    Ok(if report.holds() { Verdict::Holds } else { Verdict::Fails })
}

fn search(args: &Args, mut check: Check) -> Result<Report, Failure> {
    check.plan = SearchPlan { time: args.time, shard: args.shard.unwrap_or_default(), ..args.search.plan()? };
    (check.fail_fast, check.options.engines) = (args.fail_fast, args.engine);
    check.options.max_steps = args.max_steps.map_or(check.options.max_steps, NonZeroU64::get);
    let (bar, started) = (progress_bar(), Instant::now());
    let report = check.run_with(|progress| {
        if bar.is_hidden() {
            return;
        }
        let by_cases = progress.planned.map_or(0.0, |planned| progress.cases as f64 / planned as f64);
        let by_time = args.time.map_or(0.0, |time| started.elapsed().div_duration_f64(time));
        bar.set_length(1000);
        bar.set_position((by_cases.max(by_time) * 1000.0) as u64);
        bar.set_message(format!("{} cases, {} steps, {} found", progress.cases, progress.steps, progress.findings));
    });
    bar.finish_and_clear();
    report.map_err(Failure::new)
}

/// Builds a JUnit report with one failing test per finding, or one passing test if there are none.
fn junit_report(args: &Args, report: &Report) -> String {
    let subject = args.rules.as_ref().map_or("generated rules".into(), |path| path.display().to_string());
    let failed = report.findings.iter().map(|found| JunitCase {
        name: format!("{subject}: {} ({})", found.finding.kind, found.finding.rule),
        failure: Some(found.to_string()),
        error: None,
    });
    let passed = report.holds().then(|| JunitCase { name: subject.clone(), failure: None, error: None });
    junit("gas check", &failed.chain(passed).collect::<Vec<_>>())
}
