//! `gas describe`: a sheet of what a survey saw each rule do, for a person who knows what was meant.
//!
//! Each thing that the host can use is surveyed with a fixed amount of work, and speaks only for the rules that it can
//! set off. So the sheet does not depend on the number of threads, and a change moves only the lines that it affects.

mod claim;
mod holds;
mod observe;
mod sheet;

pub use sheet::{Example, Sheet};

use crate::check::rename_in_order;
use crate::explore::search::map_in_parallel;
use crate::explore::shrink::{Reach, shrink_while};
use crate::explore::survey::{Part, Subjects, bare_starts, survey};
use crate::flaws::suspects::{ExaminedRules, Examiner, Play, Purpose, next_timer};
use crate::index::{Footprint, RuleName};
use crate::run::{Deadline, PlayError};
use claim::{Behaviour, Claim, Section};
use gas_schema::{Line, RuleSet, Scenario, Step};
use observe::Observation;
use sheet::{Extremes, Sighting};
use std::collections::BTreeMap;

/// The work of the survey of one subject, in trace entries.
const WORK: u64 = 400_000;
/// How many lines an actor that is left alone is watched for.
const IDLE_LINES: usize = 4;
/// The seed of every play's draws.
const SEED: u64 = 0;

type Claims = BTreeMap<Claim, Extremes>;

/// Surveys valid rules on `jobs` threads.
pub fn describe(rule_set: &RuleSet, jobs: usize) -> Result<Sheet, PlayError> {
    let rules = ExaminedRules::new(rule_set, &Default::default()).map_err(PlayError::Invalid)?;
    let (subjects, mut claims) = (Subjects::of(&rules), Claims::new());
    let examiner = Examiner::screening(&rules);
    // An archetype's own effects belong to nothing that the host uses, so they are seen on an actor that is left alone.
    for start in bare_starts(&examiner, SEED) {
        let later = |play: &Play| Some(examiner.wait(play, next_timer(&play.state)?));
        for play in std::iter::successors(Some(start), later).take(IDLE_LINES) {
            observations(&examiner, &play, None).into_iter().for_each(|seen| record(&mut claims, &play, seen));
        }
    }
    let parts = map_in_parallel(jobs, subjects.part_of_each().collect(), |part| claims_of(&rules, &part));
    for (claim, seen) in parts.into_iter().flatten() {
        claims.entry(claim).and_modify(|known| known.widen(&seen)).or_insert(seen);
    }
    let claims_about = |claims: &Claims, section, subject: &str| -> Vec<Claim> {
        let first = Claim { section, subject: subject.into(), behaviour: Behaviour::Incomplete };
        claims
            .range(first..)
            .map(|(claim, _)| claim)
            .take_while(|it| it.section == section && it.subject == subject)
            .cloned()
            .collect()
    };
    let is_replaced =
        |claim: &&Claim| claims_about(&claims, claim.section, &claim.subject).iter().any(|other| other.replaces(claim));
    let replaced: Vec<Claim> = claims.keys().filter(is_replaced).cloned().collect();
    replaced.iter().for_each(|claim| _ = claims.remove(claim));
    let effects = rules.effects.iter().map(|it| (Section::Effects, &it.name, RuleName::Effect(it.name.clone())));
    let abilities = rules.abilities.iter().map(|it| (Section::Abilities, &it.name, RuleName::Ability(it.name.clone())));
    for (section, name, rule) in effects.chain(abilities) {
        let behaviour = match claims_about(&claims, section, name.as_str()).is_empty() {
            _ if !rules.incomplete.is_playable(&rule) => Behaviour::Incomplete,
            true if rules.incomplete.may_be_unreached(&rule) => Behaviour::BehindIncomplete,
            true => Behaviour::Unseen,
            false => continue,
        };
        claims.insert(Claim { section, subject: name.to_string(), behaviour }, Extremes::default());
    }
    Ok(Sheet { rules, claims })
}

fn claims_of(rules: &ExaminedRules, part: &Part<'_>) -> Claims {
    let (examiner, mut claims) = (Examiner::screening(rules), Claims::new());
    let own = part.subjects.first().map(|(_, footprint)| footprint);
    survey(&examiner, part, SEED, WORK, &Deadline::default(), |play| {
        observations(&examiner, play, own).into_iter().for_each(|observation| record(&mut claims, play, observation));
    });
    claims
}

/// What the last line shows of the rules in a footprint, or with none of all rules.
fn observations(examiner: &Examiner<'_>, play: &Play, footprint: Option<&Footprint>) -> Vec<Observation> {
    let mut seen = observe::observe(examiner.rules, play, &|rule| footprint.is_none_or(|it| it.rules.contains(rule)));
    seen.extend(holds::observe(examiner, play, &|tag| footprint.is_none_or(|it| it.tags.contains(tag))));
    seen
}

fn record(claims: &mut Claims, play: &Play, Observation { claim, amount, .. }: Observation) {
    if claims.get(&claim).is_none_or(|known| known.would_take(amount, play.length)) {
        let sighting = Sighting { amount, steps: play.steps_since(0) };
        let seen = Extremes { least: sighting.clone(), greatest: sighting };
        claims.entry(claim).and_modify(|known| known.widen(&seen)).or_insert(seen);
    }
}

/// The shortest scenario that it can find which makes the claim with the same amount.
fn shortest_scenario(rules: &ExaminedRules, claim: &Claim, sighting: &Sighting) -> Scenario {
    let scenario_of = |steps: Vec<Step>| {
        let lines = steps.into_iter().map(Line::from).collect();
        Scenario { rules: RuleSet::clone(rules), seed: SEED, lines }
    };
    let shown = |scenario: &Scenario| {
        let examiner = Examiner::new(rules, Purpose::Deciding(None));
        let steps = scenario.lines.iter().map(|line| &line.step);
        let play = examiner.then_all(&examiner.empty_play(scenario.seed), steps)?;
        let mut seen = observations(&examiner, &play, None).into_iter();
        seen.find(|it| it.claim == *claim && it.amount == sighting.amount).map(|it| it.play.steps_since(0))
    };
    let short =
        shrink_while(&scenario_of(sighting.steps.clone()), Reach::Steps, |it| shown(it).map(|_| it.lines.len()));
    let mut scenario =
        shown(&short).map_or_else(|| short.clone(), |steps| Scenario { seed: short.seed, ..scenario_of(steps) });
    rename_in_order(&mut scenario.lines);
    scenario
}
