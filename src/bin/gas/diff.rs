//! `gas diff`: finds scenarios in which two rule files behave differently, and compares their measures.

use crate::output::{Failure, Output, Verdict};
use crate::search::{SearchArgs, progress_bar};
use gas_harness::check::{FindingsFolder, Shortfall};
use gas_harness::diff::{Diff, Measure, Notice};
use gas_harness::explore::measures::MeasureSummary;
use gas_harness::run::{PlayError, find_scenarios, load_rules, read_file};
use gas_schema::{Decimal, Loader, Step};
use serde_json::{Value, json};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// The rule file before the change
    old: PathBuf,
    /// The rule file after it
    new: PathBuf,
    /// Also run the steps of these scenarios under both, and tabulate each `measure`
    #[arg(long, value_name = "DIR")]
    scenarios: Option<PathBuf>,
    /// From how many seeds each scenario is run
    #[arg(long, value_name = "N", default_value = "1", requires = "scenarios")]
    seeds: NonZeroU64,
    #[command(flatten)]
    search: SearchArgs,
}

pub fn main(args: Args, output: &Output) -> Result<Verdict, Failure> {
    let plan = args.search.plan(output)?;
    let (old, new) = (load_rules(&args.old)?, load_rules(&args.new)?);
    output.note(new.warnings());
    let (diff, inputs) = (Diff::new(&old.value, &new.value, plan), [new.files(), old.files()].concat());
    let (measures, bar) = (measures(&args, &diff)?, progress_bar());
    let mut folder = FindingsFolder::new(&args.search.out, &inputs);
    let report = diff.run_with(|notice| match notice {
        // A failure to save is met again, and reported, when all the differences are saved.
        Notice::Found(difference) => drop(difference.save(&mut folder, &args.old, &args.new)),
        Notice::Progress { done, of } => {
            bar.set_length(of as u64);
            bar.set_position(done as u64);
        }
    });
    bar.finish_and_clear();
    let report = report.map_err(Failure::new)?;
    let saved: Result<Vec<_>, _> =
        report.differences.iter().map(|it| it.save(&mut folder, &args.old, &args.new)).collect();
    let paths = saved.as_deref().unwrap_or_default();
    let shortfall = report.shortfall.or(measures.is_none().then_some(Shortfall::OutOfTime));
    let differs =
        !report.differences.is_empty() || measures.iter().flatten().any(|(_, it)| figures(&it.old) != figures(&it.new));
    if output.json {
        let mut all = report.to_json(paths);
        all["passed"] = (!differs && shortfall.is_none()).into();
        all["measures"] = measures.iter().flatten().map(measure_json).collect();
        output.set_document(all);
    } else {
        output.print(report.to_text(paths));
        args.scenarios.iter().zip(&measures).for_each(|(directory, measures)| output.print(table(directory, measures)));
    }
    saved?;
    Verdict::of_search(differs, shortfall)
}

/// Each scenario's measures, or `None` if the deadline passes first.
fn measures(args: &Args, diff: &Diff) -> Result<Option<Vec<(PathBuf, Measure)>>, Failure> {
    let mut all = Vec::new();
    for path in find_scenarios(args.scenarios.as_slice())? {
        // The scenario loads unchecked, because its steps run on the old and new rules instead of its own.
        let loaded = Loader::new(read_file).unchecked().scenario(&path).map_err(|error| unplayable(&path, error))?;
        if !loaded.value.lines.iter().any(|line| matches!(line.step, Step::Measure(..))) {
            continue;
        }
        let measures = diff.measure(&loaded.value, args.seeds.get()).map_err(|error| match error {
            PlayError::Invalid(diagnostics) => unplayable(&path, loaded.sources.render(&diagnostics)),
            error => {
                let place = error.line().and_then(|line| loaded.sources.locate(loaded.value.lines.get(line)?.span));
                Failure::new(format!("{}: {error}", place.map_or(path.display().to_string(), |it| it.to_string())))
            }
        })?;
        let Some(measures) = measures else { return Ok(None) };
        all.extend(measures.into_iter().map(|measure| (path.clone(), measure)));
    }
    Ok(Some(all))
}

fn unplayable(path: &Path, cause: impl ToString) -> Failure {
    Failure::new(format!("{} cannot be run under both sets of rules\n{}", path.display(), cause.to_string().trim_end()))
}

fn figures(it: &MeasureSummary) -> Value {
    json!({ "mean": it.mean(), "min": it.percentile(0), "max": it.percentile(100), "timed_out": it.timed_out })
}

fn measure_json((path, Measure { old, new }): &(PathBuf, Measure)) -> Value {
    json!({ "scenario": path.to_string_lossy(), "name": old.name.as_str(), "old": figures(old), "new": figures(new) })
}

fn cell(it: &MeasureSummary) -> String {
    let figure = match (it.mean(), it.percentile(0), it.percentile(100)) {
        (_, Some(min), Some(max)) if min == max => Decimal(min).to_string(),
        (Some(mean), Some(min), Some(max)) => {
            format!("{} ({} to {})", Decimal(mean as f32), Decimal(min), Decimal(max))
        }
        _ => return "timed out".into(),
    };
    if it.timed_out == 0 { figure } else { format!("{figure}, and {} timed out", it.timed_out) }
}

fn table(directory: &Path, measures: &[(PathBuf, Measure)]) -> String {
    if measures.is_empty() {
        return format!("No scenario in {} has a `measure` line.\n", directory.display());
    }
    let rows = measures.iter().map(|(path, Measure { old, new })| {
        let path = path.strip_prefix(directory).ok().filter(|rest| !rest.as_os_str().is_empty()).unwrap_or(path);
        let change = match old.mean().zip(new.mean()) {
            Some((0.0, new)) if new != 0.0 => format!("{:+}", new as f32),
            Some((old, new)) if old != new => format!("{:+.1}%", 100.0 * (new - old) / old.abs()),
            _ => String::new(),
        };
        [path.display().to_string(), old.name.to_string(), cell(old), cell(new), change]
    });
    let heading = ["scenario", "measure", "old", "new", "change"].map(String::from);
    format!("\n{}", gas_harness::table([heading].into_iter().chain(rows)))
}
