//! The search on generated rules, where each case stands alone.

use super::results::{CaseResult, SearchResults};
use super::{Check, Report, shorten::RulesOrigin};
use crate::explore::generate::{self, Focus};
use crate::explore::search::Driver;
use gas_schema::Scenario;
use std::ops::ControlFlow;

struct GeneratedSearch<'a>(SearchResults<'a>);

impl Driver for GeneratedSearch<'_> {
    type Job = u64;
    /// The scenario comes only with a finding.
    type Done = (CaseResult, Option<Scenario>);

    fn window(&self, _: u64) -> u64 {
        4096
    }

    fn plan(&mut self, case: u64) -> u64 {
        case
    }

    fn take(&mut self, (result, scenario): Self::Done) -> ControlFlow<()> {
        self.0.add(result, |length| {
            let mut scenario = scenario.clone().unwrap_or_default();
            scenario.lines.truncate(length);
            scenario
        })
    }
}

pub(super) fn check(check: &Check, focus: Focus, results: SearchResults<'_>) -> Report {
    let mut search = GeneratedSearch(results);
    let play = |number| {
        let case =
            generate::case_with(&generate::bytes(check.plan.seed, number), focus, &check.options, check.plan.steps);
        let findings = case.findings();
        let mut result = CaseResult::new(number, &case.scenario.lines, case.played);
        // Generated rules are full of design flaws, so only engine faults count as findings.
        result.findings = findings;
        let scenario = (!result.findings.is_empty()).then_some(case.scenario);
        (result, scenario)
    };
    check.plan.run(&mut search, || play);
    search.0.finish(RulesOrigin::Generated, None)
}
