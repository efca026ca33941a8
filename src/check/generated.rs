//! The search on generated rules, where each case stands alone.

use super::{
    Check, Report,
    shorten::Origin,
    tally::{Tally, Verdict},
};
use crate::{
    generate::{self, Focus},
    search::{Driver, Plan},
};
use gas_schema::Scenario;
use std::ops::ControlFlow;

struct Search<'a>(Tally<'a>);

impl Driver for Search<'_> {
    type Job = u64;
    /// The scenario comes only with a finding.
    type Done = (Verdict, Option<Scenario>);

    fn window(&self, _: u64) -> u64 {
        4096
    }

    fn plan(&mut self, case: u64) -> u64 {
        case
    }

    fn take(&mut self, (verdict, scenario): Self::Done) -> ControlFlow<()> {
        self.0.add(verdict, |length| {
            let mut scenario = scenario.clone().unwrap_or_default();
            scenario.lines.truncate(length);
            scenario
        })
    }
}

pub(super) fn check(check: &Check, focus: Focus, plan: &Plan, tally: Tally<'_>) -> Report {
    let mut search = Search(tally);
    let play = |number| {
        let case = generate::case_with(&generate::bytes(check.seed, number), focus, &check.options, check.steps);
        let findings = case.findings();
        let mut verdict = Verdict::new(number, &case.scenario.lines, case.played);
        // Generated rules are full of design flaws, so only the engine's own count.
        verdict.findings = findings;
        let scenario = (!verdict.findings.is_empty()).then_some(case.scenario);
        (verdict, scenario)
    };
    plan.run(&mut search, || play);
    search.0.finish(plan, &check.options, Origin::Generated, None)
}
