//! Shrinks a scenario while it keeps its finding or its unmet expectation.

use super::{CandidatePlayer, Reach, names, shrink_while};
use crate::flaws::{Finding, is_engine_fault};
use crate::run::{Options, PlayError, Playthrough, Unmet, play};
use gas_schema::{Expectation, Line, Scenario, Step};

/// A scenario that was cut down, and the finding as it raises it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shrunk {
    /// The scenario. It has no `expect no` line for the finding.
    pub scenario: Scenario,
    /// The finding, with its line and detail in that scenario.
    pub finding: Finding,
}

impl Shrunk {
    /// The scenario, ending in `expect no` if the finding would not otherwise fail it.
    pub(crate) fn failing_scenario(&self) -> Scenario {
        let mut scenario = self.scenario.clone();
        let expectation = Step::Expect(None, Expectation::No(self.finding.kind));
        scenario.lines.extend((!self.finding.fails_run()).then(|| expectation.into()));
        scenario
    }
}

/// The shortest scenario that it can find that raises a finding of the same kind, which names the same rule.
pub fn shrink_finding(scenario: &Scenario, finding: &Finding, options: &Options, reach: Reach) -> Shrunk {
    let player = CandidatePlayer::new(scenario, options, reach);
    let scenario =
        shrink_while(scenario, reach, |candidate| Some(finding.raised_in(&player.play(candidate))?.line + 1));
    let finding = finding.raised_in(&player.play_whole(&scenario)).unwrap_or_else(|| finding.clone());
    Shrunk { scenario, finding }
}

/// The shortest scenario that it can find on which `gas run` fails as it first does on this one; `None` if it passes.
///
/// A fault of the engines is shrunk with its rules. For any other failure the rules stay as they are.
pub fn shrink_failure(scenario: &Scenario, options: &Options) -> Result<Option<Scenario>, PlayError> {
    let (findings, unmet) = match play(scenario, options) {
        Ok(Playthrough { findings, unmet, .. }) => (findings, unmet.into_iter().next()),
        Err(PlayError::Disputed(finding)) => (vec![*finding], None),
        Err(PlayError::StepLimit { findings, .. }) if findings.iter().any(Finding::fails_run) => (findings, None),
        Err(error) => return Err(error),
    };
    let finding = findings.iter().find(|each| each.fails_run() && unmet.as_ref().is_none_or(|it| each.line <= it.line));
    Ok(match (finding, unmet) {
        (Some(finding), _) => {
            let reach = if is_engine_fault(finding) { Reach::StepsAndRules } else { Reach::Steps };
            Some(shrink_finding(scenario, finding, options, reach).scenario)
        }
        (None, Some(unmet)) => Some(shrink_unmet(scenario, &unmet, &findings, options)),
        (None, None) => None,
    })
}

fn shrink_unmet(scenario: &Scenario, unmet: &Unmet, findings: &[Finding], options: &Options) -> Scenario {
    let failing = &scenario.lines[unmet.line];
    if let Step::Expect(_, Expectation::No(kind)) = failing.step
        && let Some(finding) = findings.iter().find(|finding| finding.kind == kind)
    {
        return shrink_finding(scenario, finding, options, Reach::Steps).failing_scenario();
    }
    let player = CandidatePlayer::new(scenario, options, Reach::Steps);
    let unmet_in = |candidate: &Scenario| {
        let all = player.play(candidate).map(|played| played.unmet).unwrap_or_default();
        all.into_iter().filter(|each| each.expected == unmet.expected).collect::<Vec<_>>()
    };
    // `expect hero.Health == 60` fails with no steps at all, so there "the same way" must mean the same actual values.
    let is_setup = |line: &&Line| names::spawned(line).is_some() || matches!(line.step, Step::Client(..));
    let lines = scenario.lines[..unmet.line].iter().filter(is_setup).chain([failing]).cloned().collect();
    let fails_untouched = !unmet_in(&Scenario { lines, ..scenario.clone() }).is_empty();
    shrink_while(scenario, Reach::Steps, |candidate| {
        let alike = unmet_in(candidate).into_iter().find(|each| !fails_untouched || each.actual == unmet.actual)?;
        Some(alike.line + 1)
    })
}
