//! Shrinks a case that raised a finding, and renames its actors and labels for the report.

use crate::explore::choose::NAMES;
use crate::explore::shrink::{CandidatePlayer, Reach, Shrunk, shrink_finding, shrink_while};
use crate::flaws::{Finding, is_engine_fault};
use crate::run::{Engines, Laws, Options, PreparedRules, play};
use gas_schema::visit::{NameKind, StepNames};
use gas_schema::{Line, Name, RuleSet, Scenario};
use std::collections::BTreeMap;

/// Candidates stop after this many steps, since longer ones are slow and seldom help.
const MOST_STEPS: u64 = 20_000;
const MOST_WORK: u64 = 1_000_000;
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
    if options.deadline.has_passed() {
        return (Shrunk { scenario: case.clone(), finding: finding.clone() }, matches!(origin, RulesOrigin::Generated));
    }
    let RulesOrigin::Own { probed } = origin else {
        return (shrink_finding(case, finding, &options, Reach::StepsAndRules), true);
    };
    if !is_engine_fault(finding) {
        options.keeps_to_host = true;
        let quick = quick(&options);
        options = if raised(case, &quick).is_some() { quick } else { options };
    } else if raised(case, &options).is_none() && !options.deadline.has_passed() {
        let case = Scenario { rules: probed.clone(), ..case.clone() };
        return (shrink_finding(&case, finding, &options, Reach::StepsAndRules), true);
    }
    let mut shrunk = shrink_finding(case, finding, &options, Reach::Steps);
    if is_best && !is_engine_fault(finding) {
        shrunk.scenario = shrink_with_other_seeds(shrunk.scenario, finding, &options);
    }
    let mut scenario = shrunk.scenario.clone();
    rename_in_order(&mut scenario.lines);
    let shrunk = raised(&scenario, &options).map_or(shrunk, |finding| Shrunk { scenario, finding });
    (shrunk, false)
}

/// Returns options for one engine without laws. The engines agreed on the case, so one can judge its candidates.
fn quick(options: &Options) -> Options {
    let engines = if options.engines == Engines::Both { Engines::Core } else { options.engines };
    Options {
        engines,
        laws: Laws::Off,
        max_steps: options.max_steps.min(MOST_STEPS),
        max_work: MOST_WORK,
        ..options.clone()
    }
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
    let (player, mut tries, mut best) = (CandidatePlayer::new(&case, options, Reach::Steps), 0, case.seed);
    let shorter = shrink_while(&case, Reach::Steps, |candidate| {
        let others = if tries < SEED_TRIES { SEEDS } else { 0 };
        let (seed, found) = [best].into_iter().chain(0..others).find_map(|seed| {
            tries += 1;
            Some((seed, finding.raised_in(&player.play_with_seed(candidate, seed))?))
        })?;
        best = seed;
        Some(found.line + 1)
    });
    // The last candidate that failed may have been refused as invalid, and its seed with it.
    let shorter = Scenario { seed: best, ..shorter };
    if finding.raised_in(&player.play_whole(&shorter)).is_some() { shorter } else { case }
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
