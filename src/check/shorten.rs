//! Shrinks a case that raised a finding, and renames its actors and labels for the report.

use crate::explore::choose::NAMES;
use crate::explore::shrink::{Reach, Shrunk, shrink_finding, shrink_while};
use crate::flaws::{Finding, is_engine_fault};
use crate::run::{Engines, Laws, Options, PreparedRules, play};
use gas_schema::visit::{NameKind, StepNames};
use gas_schema::{Line, Name, RuleSet, Scenario};
use std::{cell::Cell, collections::BTreeMap};

/// Candidates stop after this many steps, since longer ones are slow and seldom help.
const MOST_STEPS: u64 = 20_000;
/// The most seeds tried on one candidate, and on all candidates together.
const SEEDS: u64 = 200;
const SEED_TRIES: u64 = 6000;

/// Whose rules a search played.
#[derive(Clone, Copy)]
pub(super) enum RulesOrigin<'a> {
    Generated,
    /// The user's rules. `probed` is their copy with branch probes.
    Own {
        probed: &'a RuleSet,
    },
}

/// Returns the shrunk case, and whether its rules differ from the user's. The best case also tries other seeds.
pub(super) fn shorten(
    case: &Scenario,
    finding: &Finding,
    options: &Options,
    origin: RulesOrigin<'_>,
    is_best: bool,
) -> (Shrunk, bool) {
    let mut options = options.clone();
    options.laws = if options.laws == Laws::Off { Laws::Off } else { Laws::Dense };
    let raised = |case: &Scenario, options: &Options| finding.raised_in(&play(case, options));
    let RulesOrigin::Own { probed } = origin else {
        return (shrink_finding(case, finding, &options, Reach::StepsAndRules), true);
    };
    if !is_engine_fault(finding) {
        let quick = quick(&options);
        options = if raised(case, &quick).is_some() { quick } else { options };
    } else if raised(case, &options).is_none() {
        let case = Scenario { rules: probed.clone(), ..case.clone() };
        return (shrink_finding(&case, finding, &options, Reach::StepsAndRules), true);
    }
    let mut shrunk = shrink_finding(case, finding, &options, Reach::Steps);
    if is_best && !is_engine_fault(finding) {
        shrunk.scenario = shrink_with_other_seeds(shrunk.scenario, finding, &options);
    }
    rename_in_order(&mut shrunk.scenario.lines);
    shrunk.finding = raised(&shrunk.scenario, &options).unwrap_or(shrunk.finding);
    (shrunk, false)
}

/// Returns options for one engine without laws. The engines agreed on the case, so one can judge its candidates.
fn quick(options: &Options) -> Options {
    let engines = if options.engines == Engines::Both { Engines::Core } else { options.engines };
    Options { engines, laws: Laws::Off, max_steps: options.max_steps.min(MOST_STEPS), ..options.clone() }
}

/// Drops steps that only use up random draws, by finding a seed under which the failing draw comes sooner.
fn shrink_with_other_seeds(case: Scenario, finding: &Finding, options: &Options) -> Scenario {
    let Ok(prepared) = PreparedRules::new(&case.rules, &case.vocabulary(), options) else { return case };
    let mut player = prepared.player(case.seed);
    let most_draws = case.lines.iter().map(|line| {
        player.step(&line.step);
        player.state().actors.iter().map(|actor| actor.draws).sum::<u64>()
    });
    if most_draws.max() < Some(2) {
        return case;
    }
    let tries = Cell::new(0);
    let luck = |seed: u64, lines: &[Line]| {
        tries.set(tries.get() + 1);
        let found = finding.raised_in(&prepared.play(seed, lines))?;
        Some((seed, found.line + 1))
    };
    let mut best = case.seed;
    let shorter = shrink_while(&case, Reach::Steps, |candidate| {
        let others = (0..SEEDS).take_while(|_| tries.get() < SEED_TRIES);
        let (seed, enough) = [best].into_iter().chain(others).find_map(|seed| luck(seed, &candidate.lines))?;
        best = seed;
        Some(enough)
    });
    Scenario { seed: best, ..shorter }
}

/// Renames actors, clients and labels in order of appearance, to close the gaps that shrinking leaves.
pub(crate) fn rename_in_order(lines: &mut [Line]) {
    let mut renamed = BTreeMap::<NameKind, BTreeMap<Name, Name>>::new();
    for line in lines {
        let StepNames { declared, needed, listed } = StepNames::of(&mut line.step);
        let listed = listed.into_iter().flatten().map(|actor| (NameKind::Actor, actor));
        for (kind, name) in needed.into_iter().chain(listed).chain(declared) {
            let known = renamed.entry(kind).or_default();
            let count = known.len();
            let next = match kind {
                NameKind::Actor => NAMES.get(count).map_or_else(|| format!("a{count}"), |name| (*name).into()),
                NameKind::Client => format!("p{}", count + 1),
                NameKind::Effect => format!("e{}", count + 1),
                NameKind::Gift => format!("g{}", count + 1),
                NameKind::Spec | NameKind::Request => continue,
            };
            *name = known.entry(name.clone()).or_insert_with(|| next.as_str().into()).clone();
        }
    }
}
