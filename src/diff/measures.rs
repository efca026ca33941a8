//! Evaluates a scenario's `measure` lines under the old and the new rules, over many seeds.

use super::{Diff, search::options};
use crate::explore::search::map_in_parallel;
use crate::run::{PlayError, PreparedRules};
use gas_schema::{Diagnostic, Name, RuleSet, Scenario, Step, validate_steps};

/// How many seeds are played at a time, which bounds the memory.
const BATCH: u64 = 1024;

/// One `measure` line of a scenario.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Measure {
    pub name: Name,
    pub old: MeasureSummary,
    pub new: MeasureSummary,
}

/// The mean and range of one measure over all seeds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeasureSummary {
    pub mean: f64,
    pub min: f32,
    pub max: f32,
}

pub(super) fn take(diff: &Diff, scenario: &Scenario, seeds: u64) -> Result<Option<Vec<Measure>>, PlayError> {
    let (old, new) = (figures(diff, &diff.old, scenario, seeds)?, figures(diff, &diff.new, scenario, seeds)?);
    let measures = old.into_iter().zip(new).map(|((name, old), (_, new))| Measure { name, old, new });
    Ok((!diff.plan.deadline().has_passed()).then(|| measures.collect()))
}

fn figures(
    diff: &Diff,
    rules: &RuleSet,
    scenario: &Scenario,
    seeds: u64,
) -> Result<Vec<(Name, MeasureSummary)>, PlayError> {
    let lines: Vec<_> = scenario.lines.iter().filter(|line| !matches!(line.step, Step::Expect(..))).cloned().collect();
    let errors: Vec<_> = validate_steps(rules, &lines).into_iter().filter(Diagnostic::is_error).collect();
    if !errors.is_empty() {
        return Err(PlayError::Invalid(errors));
    }
    let prepared = PreparedRules::new(rules, &scenario.vocabulary(), &options(diff.plan.deadline()))?;
    let (mut totals, mut played) = (Vec::<(Name, MeasureSummary)>::new(), 0);
    while played < seeds && !diff.plan.deadline().has_passed() {
        let batch: Vec<u64> = (played..seeds.min(played.saturating_add(BATCH))).collect();
        played += batch.len() as u64;
        for run in
            map_in_parallel(diff.plan.jobs, batch, |offset| prepared.play(scenario.seed.wrapping_add(offset), &lines))
        {
            for (place, (name, value)) in run?.measures.into_iter().enumerate() {
                if place == totals.len() {
                    totals.push((name, MeasureSummary { mean: 0.0, min: value, max: value }));
                }
                let total = &mut totals[place].1;
                total.mean += f64::from(value);
                total.min = if value < total.min { value } else { total.min };
                total.max = if value > total.max { value } else { total.max };
            }
        }
    }
    totals.iter_mut().for_each(|(_, total)| total.mean /= played as f64);
    Ok(totals)
}
