//! Plays a scenario from many seeds, and sums up each of its `measure` lines.

use super::search::{SearchPlan, map_in_parallel};
use crate::run::{Engines, Laws, Options, PlayError, PreparedRules};
use gas_schema::{Diagnostic, FindingKind, Name, RuleSet, Scenario, Step, Word, validate_steps};

/// How many seeds are played at a time, which bounds the memory.
const BATCH: u64 = 1024;

/// One `measure` line over all seeds.
#[derive(Clone, Debug, PartialEq)]
pub struct MeasureSummary {
    pub name: Name,
    /// What it recorded, in ascending order, without the runs that timed out.
    values: Vec<f32>,
    /// The runs in which an earlier `until` reached its `max`. Their values say nothing, so they are counted apart.
    pub timed_out: u64,
}

impl MeasureSummary {
    pub fn runs(&self) -> u64 {
        self.values.len() as u64
    }

    pub fn mean(&self) -> Option<f64> {
        (!self.values.is_empty()).then(|| self.values.iter().copied().map(f64::from).sum::<f64>() / self.runs() as f64)
    }

    /// The lowest value that this share of the runs do not pass. 0 gives the minimum, and 100 the maximum.
    pub fn percentile(&self, percent: usize) -> Option<f32> {
        self.values.get((self.values.len() * percent).div_ceil(100).saturating_sub(1)).copied()
    }
}

/// Plays the steps on `rules`, from the scenario's seed and the next `seeds - 1`, and skips its `expect` lines.
///
/// The result is incomplete if the plan's deadline has passed.
pub fn summarize(
    rules: &RuleSet,
    scenario: &Scenario,
    seeds: u64,
    plan: &SearchPlan,
    options: &Options,
) -> Result<Vec<MeasureSummary>, PlayError> {
    let kept = || scenario.lines.iter().enumerate().filter(|(_, line)| !matches!(line.step, Step::Expect(..)));
    let lines: Vec<_> = kept().map(|(_, line)| line.clone()).collect();
    let errors: Vec<_> = validate_steps(rules, &lines).into_iter().filter(Diagnostic::is_error).collect();
    if !errors.is_empty() {
        return Err(PlayError::Invalid(errors));
    }
    let (ignore, deadline) = (FindingKind::ALL.to_vec(), plan.deadline());
    let options =
        Options { engines: Engines::Core, laws: Laws::Off, trace: false, ignore, deadline, ..options.clone() };
    let prepared = PreparedRules::new(rules, &scenario.vocabulary(), &options)?;
    let (mut summaries, mut played) = (Vec::<MeasureSummary>::new(), 0);
    while played < seeds && !options.deadline.has_passed() {
        let batch: Vec<u64> = (played..seeds.min(played.saturating_add(BATCH))).collect();
        played += batch.len() as u64;
        for run in map_in_parallel(plan.jobs, batch, |offset| prepared.play(scenario.seed.wrapping_add(offset), &lines))
        {
            let run = run.map_err(|error| error.with_line(|line| kept().nth(line).map_or(line, |(place, _)| place)))?;
            for (place, (name, value)) in run.measures.into_iter().enumerate() {
                if place == summaries.len() {
                    summaries.push(MeasureSummary { name, values: Vec::new(), timed_out: 0 });
                }
                match run.measures_before_timeout {
                    Some(count) if place >= count => summaries[place].timed_out += 1,
                    _ => summaries[place].values.push(value),
                }
            }
        }
    }
    summaries.iter_mut().for_each(|summary| summary.values.sort_by(f32::total_cmp));
    Ok(summaries)
}
