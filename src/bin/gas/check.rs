//! `gas check`: searches a rule file, or generated rules, for flaws and saves the shrunk findings.

use crate::junit::{JunitCase, junit};
use crate::output::{Failure, Output, Verdict};
use crate::search::{SearchArgs, progress_bar};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use gas_harness::check::{Check, FindingsFolder, Notice, Report, SearchPlan, Shard};
use gas_harness::explore::generate::Focus;
use gas_harness::run::{Engines, Options, load_rules, write_whole};
use gas_harness::{incomplete_json, incomplete_text};
use gas_schema::Sources;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// Your rule file. With none, each case has generated rules, and it is the engine that is checked
    rules: Option<PathBuf>,
    #[command(flatten)]
    search: SearchArgs,
    /// End a case, with no finding, after this many steps, timers included [default: 1000000; 400 on generated rules]
    #[arg(long, value_name = "N")]
    max_steps: Option<NonZeroU64>,
    /// Play only part I of N of the cases
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Stop after the first case that finds something
    #[arg(long)]
    fail_fast: bool,
    /// Fail on suspects too, as `[check] deny = true` does
    #[arg(long, requires = "rules")]
    deny: bool,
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
    let plan = SearchPlan { shard: args.shard.unwrap_or_default(), ..args.search.plan(output)? };
    let loaded = args.rules.as_deref().map(load_rules).transpose()?;

    let no_sources = Sources::default();
    let (mut check, files, sources) = match &loaded {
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
    (check.plan, check.fail_fast, check.deny, check.options.engines) = (plan, args.fail_fast, args.deny, args.engine);
    check.options.max_steps = args.max_steps.map_or(check.options.max_steps, NonZeroU64::get);
    let mut folder = FindingsFolder::new(&args.search.out, files);
    let mut report = search(&check, &mut folder)?;
    // The report is printed even if it cannot be saved, since it may have taken all night.
    let saved: Result<Vec<_>, _> = report.all().map(|found| folder.save_finding(found)).collect();
    let mended = folder.no_longer_failing(&Options { deadline: check.plan.last_deadline(), ..check.options.clone() });
    let paths = saved.as_deref().unwrap_or_default();
    report.elapsed = output.started.elapsed();
    if output.json {
        let mut document = report.to_json(sources, paths);
        document["no_longer_failing"] = mended.iter().map(|path| path.to_string_lossy()).collect();
        document["incomplete"] =
            loaded.as_ref().map_or_else(|| Vec::<u8>::new().into(), |loaded| incomplete_json(&loaded.value));
        output.set_document(document);
    } else {
        loaded.iter().for_each(|loaded| output.print(incomplete_text(&loaded.value)));
        mended.iter().for_each(|path| output.print(format_args!("No longer fails: {}\n", path.display())));
        output.print(report.to_text(sources, paths));
    }
    if let Some(path) = &args.junit {
        write_whole(path, junit_report("gas check", args.rules.as_deref(), &report).as_bytes(), files)?;
    }
    saved?;
    Verdict::of_search(report.failures().next().is_some(), report.shortfall)
}

/// Searches with a progress bar, and saves each finding at once, in case the process is killed.
fn search(check: &Check, folder: &mut FindingsFolder<'_>) -> Result<Report, Failure> {
    let (bar, plan) = (progress_bar(), &check.plan);
    let report = check.run_with(|notice| match notice {
        // A failure to save is met again, and reported, when the shrunk finding is saved.
        Notice::Found(found) => drop(folder.save_finding(found)),
        Notice::Progress(_) if bar.is_hidden() => {}
        Notice::Progress(progress) => {
            let by_cases = progress.planned.map_or(0.0, |planned| progress.cases as f64 / planned as f64);
            let by_time = plan.time.map_or(0.0, |time| plan.started.elapsed().div_duration_f64(time));
            bar.set_length(1000);
            bar.set_position((by_cases.max(by_time) * 1000.0) as u64);
            bar.set_message(format!("{} cases, {} steps, {} found", progress.cases, progress.steps, progress.findings));
        }
    });
    bar.finish_and_clear();
    report.map_err(Failure::new)
}

/// Builds a JUnit report with one failing test per finding, and one for the search if it has none or fell short.
pub fn junit_report(command: &str, rules: Option<&Path>, report: &Report) -> String {
    let subject = rules.map_or("generated rules".into(), |path| path.display().to_string());
    let failed = report.failures().map(|found| JunitCase {
        name: format!("{subject}: {} ({})", found.finding.kind, found.finding.rule),
        failure: Some(found.to_string()),
        error: None,
    });
    let error = report.shortfall.map(|shortfall| shortfall.to_string());
    let search = (report.holds() || error.is_some()).then(|| JunitCase { name: subject.clone(), failure: None, error });
    junit(command, &failed.chain(search).collect::<Vec<_>>())
}
