//! From a case that raised a finding to the scenario that a user is shown.

use crate::{
    choose::NAMES,
    generate::is_engine_fault,
    play::{Engines, Finding, Laws, Options, play},
    shrink::{
        Reach, Shrunk, findings,
        names::{Kind, Names},
        shrink_finding,
    },
};
use gas_schema::{Line, Name, RuleSet, Scenario};
use std::collections::BTreeMap;

/// A shorter case is seldom one with more timers than this, and each try of one is slow.
const MOST_STEPS: u64 = 20_000;

/// Whose rules a search played.
#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    Generated,
    /// The user's, and the copy that tells which branches it takes.
    Own {
        probed: &'a RuleSet,
    },
}

/// The shrunk case, and whether its rules are other than the user's.
pub(super) fn shorten(case: &Scenario, finding: &Finding, options: &Options, origin: Origin<'_>) -> (Shrunk, bool) {
    let mut options = options.clone();
    options.laws = if options.laws == Laws::Off { Laws::Off } else { Laws::Dense };
    let raised = |case: &Scenario, options: &Options| {
        findings(play(case, options)).into_iter().find(|each| each.same_as(finding))
    };
    let Origin::Own { probed } = origin else {
        return (shrink_finding(case, finding, &options, Reach::StepsAndRules), true);
    };
    if !is_engine_fault(finding) {
        // The engines agreed on this case, so the quicker one can judge its parts.
        let engines = if options.engines == Engines::Both { Engines::Core } else { options.engines };
        let max_steps = options.max_steps.min(MOST_STEPS);
        let quick = Options { engines, laws: Laws::Off, max_steps, ..options.clone() };
        options = if raised(case, &quick).is_some() { quick } else { options };
    } else if raised(case, &options).is_none() {
        let case = Scenario { rules: probed.clone(), ..case.clone() };
        return (shrink_finding(&case, finding, &options, Reach::StepsAndRules), true);
    }
    let mut shrunk = shrink_finding(case, finding, &options, Reach::Steps);
    rename_in_order(&mut shrunk.scenario.lines);
    shrunk.finding = raised(&shrunk.scenario, &options).unwrap_or(shrunk.finding);
    (shrunk, false)
}

/// Closes the gaps that shrinking leaves among the chooser's actors and labels.
pub(crate) fn rename_in_order(lines: &mut [Line]) {
    let mut renamed = BTreeMap::<Kind, BTreeMap<Name, Name>>::new();
    for line in lines {
        let Names { declared, needed, listed } = Names::of(&mut line.step);
        let listed = listed.into_iter().flatten().map(|actor| (Kind::Actor, actor));
        for (kind, name) in needed.into_iter().chain(listed).chain(declared) {
            let known = renamed.entry(kind).or_default();
            let count = known.len();
            let next = match kind {
                Kind::Actor => NAMES.get(count).map_or_else(|| format!("a{count}"), |name| (*name).into()),
                Kind::Client => format!("p{}", count + 1),
                Kind::Effect => format!("e{}", count + 1),
                Kind::Gift => format!("g{}", count + 1),
                Kind::Spec | Kind::Request => continue,
            };
            *name = known.entry(name.clone()).or_insert_with(|| next.as_str().into()).clone();
        }
    }
}
