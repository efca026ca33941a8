//! `gas run`: plays scenarios and reports which pass.

use crate::junit::{JunitCase, junit};
use crate::output::{Failure, Output, Verdict, bad, dim, good};
use gas_harness::check::{SearchPlan, counted};
use gas_harness::explore::measures::{MeasureSummary, summarize};
use gas_harness::run::{LoadError, Loaded, Options, Playthrough, find_scenarios, load_scenario, write_whole};
use gas_harness::{incomplete_json, incomplete_text};
use gas_schema::{Decimal, Scenario};
use serde_json::{Value, json};
use std::{collections::BTreeSet, num::NonZeroU64, path::PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// Scenarios, or directories to search for .gas files
    #[arg(required = true, value_name = "FILE_OR_DIR")]
    paths: Vec<PathBuf>,
    /// Print each line with everything that it did
    #[arg(long)]
    trace: bool,
    /// Give the median and spread of each `measure` over this many seeds; only the scenario's own is judged
    #[arg(long, value_name = "N")]
    seeds: Option<NonZeroU64>,
    #[command(flatten)]
    play: crate::play::PlayArgs,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
}

/// A scenario's path, with its playthrough or the error that prevented one.
struct Run {
    path: PathBuf,
    result: Result<(Loaded<Scenario>, Playthrough), LoadError>,
    /// Each `measure` over all seeds, under `--seeds`.
    spreads: Vec<MeasureSummary>,
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Passed,
    Failed,
    Error,
}

pub fn main(args: Args, output: &Output) -> Result<Verdict, Failure> {
    let options = Options { trace: args.trace, ..args.play.options() };
    let mut inputs = find_scenarios(&args.paths)?;
    let (mut warned, mut statuses, mut cases, mut objects) = (BTreeSet::new(), Vec::new(), Vec::new(), Vec::new());
    for path in inputs.clone() {
        let mut spreads = Vec::new();
        let result = load_scenario(&path).and_then(|loaded| {
            inputs.extend_from_slice(loaded.files());
            // Scenarios that include the same rules would each repeat their warnings.
            if warned.insert(loaded.warnings().to_owned()) {
                output.note(loaded.warnings());
            }
            let incomplete = incomplete_text(&loaded.value.rules);
            if !output.json && warned.insert(incomplete.clone()) {
                output.print(incomplete);
            }
            let played = loaded.play(&options)?;
            if let Some(seeds) = args.seeds.filter(|_| !played.measures.is_empty()) {
                let (scenario, plan) = (&loaded.value, SearchPlan::default());
                spreads = summarize(&scenario.rules, scenario, seeds.get(), &plan, &options)
                    .map_err(|it| loaded.error(&it))?;
            }
            Ok((loaded, played))
        });
        let run = Run { path, result, spreads };
        if output.json {
            objects.push(run.json(args.trace));
        } else {
            output.print(run.text());
        }
        run.result.as_ref().err().into_iter().for_each(|error| output.note(error));
        statuses.push(run.status());
        cases.push(run.case());
    }
    let [passed, failed, errors] = [Status::Passed, Status::Failed, Status::Error]
        .map(|status| statuses.iter().filter(|it| **it == status).count());
    if output.json {
        output.set_document(json!({ "passed": passed, "failed": failed, "errors": errors, "scenarios": objects }));
    } else if statuses.len() > 1 {
        let unplayed = if errors > 0 { format!(", {errors} could not be played") } else { String::new() };
        output.print(format_args!("\n{passed} passed, {failed} failed{unplayed}\n"));
    }
    if let Some(path) = &args.junit {
        write_whole(path, junit("gas run", &cases).as_bytes(), &inputs)?;
    }
    match (errors, failed) {
        (0, 0) => Ok(Verdict::Holds),
        (0, _) => Ok(Verdict::Fails),
        _ => Err(Failure::already_told()),
    }
}

impl Run {
    fn status(&self) -> Status {
        match &self.result {
            Ok((_, played)) if played.passes() => Status::Passed,
            Ok(_) => Status::Failed,
            Err(_) => Status::Error,
        }
    }

    fn text(&self) -> String {
        let label = match self.status() {
            Status::Passed => good("ok   "),
            Status::Failed => bad("FAIL "),
            Status::Error => bad("ERROR"),
        };
        let verdict = format!("{label} {}\n", self.path.display());
        let Ok((loaded, played)) = &self.result else { return verdict };
        let mut details = String::new();
        // A trace already shows explanations and measures, so they are listed only without one.
        if played.trace.is_empty() {
            for (line, text) in &played.explained {
                details.extend(loaded.value.lines.get(*line).map(|line| format!("{line}\n")));
                details.extend(text.lines().map(|row| format!("  {row}\n")));
            }
            let own = played.measures.iter().filter(|_| self.spreads.is_empty());
            details.extend(own.map(|(name, value)| format!("{name} = {}\n", Decimal(*value))));
        }
        details.extend(self.spreads.iter().map(spread_text));
        details += &loaded.failures(played);
        let mut lines: Vec<_> = details.lines().map(|line| format!("  {line}\n")).collect();
        for finding in played.findings.iter().filter(|finding| !finding.fails_run()) {
            let line = loaded.line_number(finding.line).unwrap_or_default();
            lines.push(format!("  {}\n", dim(format_args!("note: line {line}: {finding}"))));
        }
        format!("{}{verdict}{}", played.trace, lines.concat())
    }

    fn json(&self, with_trace: bool) -> Value {
        let file = self.path.display().to_string();
        let (loaded, played) = match &self.result {
            Ok(played) => played,
            Err(error) => return json!({ "file": file, "status": "error", "error": error.to_string() }),
        };
        let line = |line| loaded.line_number(line);
        let unmet = played.unmet.iter().map(|it| {
            let refused = it.refused.iter().map(|it| {
                let subject = it.subject.as_ref().map(|name| name.as_str());
                json!({ "line": line(it.line), "subject": subject, "reason": it.reason.to_string() })
            });
            let refused = Value::from_iter(refused);
            json!({ "line": line(it.line), "expected": it.expected, "actual": it.actual, "refused": refused })
        });
        let findings = played.findings.iter().map(|it| {
            let (kind, fails) = (it.kind.to_string(), it.fails_run());
            json!({ "line": line(it.line), "kind": kind, "rule": it.rule, "detail": it.detail, "fails": fails })
        });
        // Numbers are converted through text, since 0.1 as an `f32` is 0.10000000149011612 as an `f64`.
        let number = |value: f32| value.to_string().parse::<f64>().ok();
        let measures = played.measures.iter().enumerate().map(|(place, (name, value))| {
            let mut measure = json!({ "name": name.as_str(), "value": number(*value) });
            if let Some(spread) = self.spreads.get(place) {
                let [p5, median, p95] = [5, 50, 95].map(|percent| spread.percentile(percent).and_then(number));
                let (runs, timed_out) = (spread.runs(), spread.timed_out);
                measure["seeds"] =
                    json!({ "median": median, "p5": p5, "p95": p95, "runs": runs, "timed_out": timed_out });
            }
            measure
        });
        let explained = played.explained.iter().map(|(at, text)| json!({ "line": line(*at), "text": text }));
        json!({
            "file": file,
            "status": if played.passes() { "passed" } else { "failed" },
            "steps": played.steps,
            "unmet": Value::from_iter(unmet),
            "findings": Value::from_iter(findings),
            "measures": Value::from_iter(measures),
            "explained": Value::from_iter(explained),
            "incomplete": incomplete_json(&loaded.value.rules),
        "trace": with_trace.then_some(&played.trace),
        })
    }

    fn case(&self) -> JunitCase {
        let failed = self.result.as_ref().ok().filter(|(_, played)| !played.passes());
        JunitCase {
            name: self.path.display().to_string(),
            failure: failed.map(|(loaded, played)| loaded.failures(played)),
            error: self.result.as_ref().err().map(LoadError::to_string),
        }
    }
}

fn spread_text(spread: &MeasureSummary) -> String {
    let (name, runs, timed_out) = (&spread.name, spread.runs(), spread.timed_out);
    let [Some(low), Some(median), Some(high)] = [5, 50, 95].map(|percent| spread.percentile(percent).map(Decimal))
    else {
        return format!("{name}: `until` reached its `max` in all {timed_out} runs\n");
    };
    let apart = if timed_out > 0 { format!("; `until` reached its `max` in {timed_out} more") } else { String::new() };
    format!(
        "{name}: median {median}, 5th percentile {low}, 95th percentile {high}, in {}{apart}\n",
        counted(runs, "run")
    )
}
