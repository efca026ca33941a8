//! Surveys a game's rules for suspects, and shrinks one for each cause.

use super::{Found, rename_in_order};
use crate::explore::search::{DEFAULT_CASES, SearchPlan, map_in_parallel};
use crate::explore::shrink::{Reach, Shrunk, shrink_while};
use crate::explore::survey::{Subjects, survey};
use crate::flaws::suspects::{self, ExaminedRules, Examiner, Purpose};
use crate::flaws::{Fault, is_allowed};
use crate::panics::guarded;
use crate::run::Deadline;
use gas_schema::{FindingKind, Line, Name, RuleSet, Scenario, Step};

/// The work of the whole survey for each case of the search, and the least that one part gets in a default search.
const WORK_PER_CASE: u64 = 400;
const LEAST_WORK: u64 = 20_000;
/// A longer search surveys no further than one of this many cases, since few suspects need a long play.
const MOST_CASES: u64 = 10 * DEFAULT_CASES;
/// The most suspects of one kind that are reported. More would be the same lesson again.
const MOST_OF_A_KIND: usize = 8;

/// A suspicion, with its play as steps so that it can leave its thread.
struct Sighting {
    kind: FindingKind,
    rule: Name,
    involved: Vec<Name>,
    steps: Vec<Step>,
}

/// The suspects of valid rules. Only the shard that has the first case looks for them, since all would find the same.
pub(super) fn find(rule_set: &RuleSet, plan: &SearchPlan) -> Vec<Found> {
    let Some(rules) = ExaminedRules::new(rule_set, &Default::default()).ok().filter(|_| plan.shard.share(1) > 0) else {
        return Vec::new();
    };
    let (subjects, seed, cases) = (Subjects::of(&rules), plan.seed % 1000, plan.most_cases().min(MOST_CASES));
    let (parts, deadline) = (subjects.parts(), plan.first_of(2).deadline());
    let work = (cases * WORK_PER_CASE / parts.len() as u64).max(cases * LEAST_WORK / DEFAULT_CASES);
    let kinds: Vec<_> = suspects::kinds().filter(|kind| !rule_set.check.allow.contains(kind)).collect();
    // A panic is met again, and reported as a finding, by the search for findings.
    let screen = |part| {
        guarded(|| {
            let (examiner, mut sightings) = (Examiner::screening(&rules), Vec::new());
            survey(&examiner, &part, seed, if kinds.is_empty() { 0 } else { work }, &deadline, |play| {
                for (kind, it) in kinds.iter().filter_map(|kind| Some((*kind, examiner.examine(*kind, play)?))) {
                    sightings.push(Sighting {
                        kind,
                        rule: it.rule,
                        involved: it.involved,
                        steps: it.play.steps_since(0),
                    });
                }
            });
            sightings
        })
    };
    let mut sightings: Vec<_> = map_in_parallel(plan.jobs, parts, screen).into_iter().flatten().flatten().collect();
    sightings
        .retain(|it| !it.involved.iter().chain([&it.rule]).any(|name| rules.incomplete.may_explain(name.as_str())));
    sightings.sort_by_key(|it| (kinds.iter().position(|kind| *kind == it.kind), it.steps.len()));
    let distinct = one_for_each_cause(rule_set, sightings);
    let shrink = |sighting| guarded(|| shrink(&rules, &sighting, seed, &plan.last_deadline())).ok().flatten();
    map_in_parallel(plan.jobs, distinct, shrink).into_iter().flatten().collect()
}

/// Keeps the first sighting of each cause, unless it is allowed. An allowed one still stands for its cause.
fn one_for_each_cause(rules: &RuleSet, mut sightings: Vec<Sighting>) -> Vec<Sighting> {
    let (mut causes, mut kept) = (Vec::<Name>::new(), Vec::<Sighting>::new());
    sightings.sort_by_key(|it| !is_allowed(&rules.check, it.kind, it.rule.as_str()));
    for sighting in sightings {
        let names = || sighting.involved.iter().chain([&sighting.rule]);
        if names().any(|name| causes.contains(name)) {
            continue;
        }
        causes.extend(names().cloned());
        let has_room = kept.iter().filter(|known| known.kind == sighting.kind).count() < MOST_OF_A_KIND;
        kept.extend((has_room && !is_allowed(&rules.check, sighting.kind, sighting.rule.as_str())).then_some(sighting));
    }
    kept
}

/// Shrinks a sighting, or drops it if its steps alone do not raise it, as they must for `gas run`.
fn shrink(rules: &ExaminedRules, sighting: &Sighting, seed: u64, deadline: &Deadline) -> Option<Found> {
    let raised = |scenario: &Scenario| {
        let examiner = Examiner::new(rules, Purpose::Deciding(Some(sighting.rule.clone())));
        let play =
            examiner.then_all(&examiner.empty_play(scenario.seed), scenario.lines.iter().map(|line| &line.step))?;
        examiner.examine(sighting.kind, &play).map(|suspicion| suspicion.detail)
    };
    let lines = sighting.steps.iter().cloned().map(Line::from).collect();
    let long = Scenario { rules: RuleSet::clone(rules), seed, lines };
    let mut scenario =
        shrink_while(&long, Reach::Steps, |it| (!deadline.has_passed()).then(|| raised(it))?.map(|_| it.lines.len()));
    rename_in_order(&mut scenario.lines);
    let fault = Fault { kind: sighting.kind, rule: sighting.rule.to_string(), detail: raised(&scenario)? };
    let shrunk = Shrunk { finding: fault.at(scenario.lines.len() - 1), scenario };
    Some(Found {
        scenario: shrunk.failing_scenario(),
        finding: shrunk.finding,
        first_case: 0,
        cases: 1,
        has_generated_rules: false,
    })
}
