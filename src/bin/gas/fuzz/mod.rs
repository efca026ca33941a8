//! `gas fuzz`: builds the cargo-fuzz targets, runs them for a given time, and reports their failures.

mod campaign;
mod findings;
mod libfuzzer;
mod package;

use crate::junit::{JunitCase, junit};
use crate::output::{Failure, Output, Verdict};
use crate::search::{interrupt_on_signal, parse_time, progress_bar};
use campaign::{Campaign, TargetStatistics};
use findings::{Findings, Found};
use gas_harness::check::{Shard, Shortfall, counted};
use gas_harness::run::write_whole;
use package::Package;
use serde_json::{Value, json};
use std::{fs, num::NonZeroUsize, path::PathBuf, thread, time::Duration};

#[derive(clap::Args)]
pub struct Args {
    /// Which targets run [default: all]
    #[arg(value_name = "TARGET")]
    targets: Vec<String>,
    /// How long to fuzz, such as 10m or 8h. Building and minimizing come on top
    #[arg(long, value_parser = parse_time, default_value = "8h")]
    time: Duration,
    /// How many fuzzers run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Where libFuzzer's seeds come from
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Take other seeds than the other parts of this run
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// The cargo-fuzz package
    #[arg(long, value_name = "DIR", default_value = "fuzz")]
    fuzz_dir: PathBuf,
    /// Where the corpus grows from run to run [default: `grown` in the package]
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Where findings are saved
    #[arg(long, value_name = "DIR", default_value = "gas-findings")]
    out: PathBuf,
    /// cargo-fuzz's sanitizer [default: none; address with MSVC, which cannot link without one and needs nightly Rust]
    #[arg(long, short, value_name = "NAME")]
    sanitizer: Option<String>,
    /// Also write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

pub fn main(args: Args, output: &Output) -> Result<Verdict, Failure> {
    let package = Package::open(&args.fuzz_dir)?;
    let names = package.select(&args.targets)?;
    let corpus = args.corpus.clone().unwrap_or_else(|| args.fuzz_dir.join("grown"));
    // The directories are tested first, so that a long run cannot end unable to save its findings.
    for directory in [&args.out, &corpus] {
        let cannot = |cause| Failure::new(format!("cannot write in {}: {cause}", directory.display()));
        fs::create_dir_all(directory).and_then(|()| tempfile::tempfile_in(directory)).map_err(cannot)?;
    }
    let targets = package.build(&names, &corpus, args.sanitizer.as_deref())?;
    let (stop, bar) = (interrupt_on_signal(output), progress_bar());
    let tell = |text: String| bar.suspend(|| output.note(text));
    let findings = Findings::new(&args.out, &stop, &tell);
    let campaign = Campaign {
        targets: &targets,
        time: args.time,
        jobs: args.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get),
        seed: format!("{} {}", args.seed, args.shard.unwrap_or_default()),
        findings: &findings,
        stop: &stop,
        bar: &bar,
    };
    let targets_run = campaign.run();
    bar.finish_and_clear();
    let summary = Summary { targets_run, found: findings.into_found(), interrupted: stop.is_raised() };
    // `remove_dir` removes the findings directory only if it is empty.
    let _ = fs::remove_dir(&args.out);
    if output.json {
        output.set_document(summary.json());
    } else {
        output.print(summary.text());
    }
    summary.targets_run.iter().flat_map(|it| &it.error).for_each(|error| output.note(format_args!("error: {error}")));
    if let Some(path) = &args.junit {
        write_whole(path, junit("gas fuzz", &summary.cases()).as_bytes(), &[])?;
    }
    if summary.targets_run.iter().any(|statistics| statistics.error.is_some()) {
        return Err(Failure::already_told());
    }
    Verdict::of_search(!summary.found.is_empty(), summary.interrupted.then_some(Shortfall::Interrupted))
}

struct Summary {
    targets_run: Vec<TargetStatistics>,
    found: Vec<Found>,
    interrupted: bool,
}

impl Summary {
    fn found_by(&self, statistics: &TargetStatistics) -> impl Iterator<Item = &Found> {
        self.found.iter().filter(move |found| found.target == statistics.target)
    }

    fn text(&self) -> String {
        let mut text: String = self.found.iter().map(|found| format!("{found}\n")).collect();
        let row = |it: &TargetStatistics| {
            let counts = [it.time.as_secs(), it.runs, it.edges, it.corpus as u64, self.found_by(it).count() as u64];
            let [seconds, runs, edges, corpus, found] = counts.map(|count| count.to_string());
            [it.target.clone(), seconds, runs, edges, corpus, found]
        };
        let heading = ["target", "seconds", "runs", "edges", "corpus", "findings"].map(String::from);
        text += &gas_harness::table([heading].into_iter().chain(self.targets_run.iter().map(row)));
        let end = if self.interrupted { " Interrupted." } else { "" };
        let found =
            if self.found.is_empty() { "No findings".into() } else { counted(self.found.len() as u64, "finding") };
        let runs: u64 = self.targets_run.iter().map(|statistics| statistics.runs).sum();
        format!("{text}\n{found} in {runs} runs.{end}\n")
    }

    fn json(&self) -> Value {
        let targets = self.targets_run.iter().map(|it| {
            let (seconds, TargetStatistics { target, runs, edges, corpus, error, .. }) = (it.time.as_secs(), it);
            json!({ "name": target, "seconds": seconds, "runs": runs, "edges": edges, "corpus": corpus, "error": error })
        });
        let findings = self.found.iter().map(|it| {
            let (input, file) = (it.input.to_string_lossy(), it.scenario.as_ref().map(|path| path.to_string_lossy()));
            json!({ "name": it.name, "target": it.target, "input": input, "file": file, "text": it.text })
        });
        let has_error = self.targets_run.iter().any(|statistics| statistics.error.is_some());
        json!({
            "passed": self.found.is_empty() && !has_error && !self.interrupted,
            "targets": Value::from_iter(targets),
            "findings": Value::from_iter(findings),
            "interrupted": self.interrupted,
        })
    }

    fn cases(&self) -> Vec<JunitCase> {
        let case = |statistics: &TargetStatistics| {
            let found: String = self.found_by(statistics).map(Found::to_string).collect();
            let (found_nothing, interrupted) = (found.is_empty(), self.interrupted.then_some(Shortfall::Interrupted));
            JunitCase {
                name: statistics.target.clone(),
                failure: (!found.is_empty()).then_some(found),
                error: statistics.error.clone().or(interrupted.filter(|_| found_nothing).map(|it| it.to_string())),
            }
        };
        self.targets_run.iter().map(case).collect()
    }
}
