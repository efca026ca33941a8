//! Suspects: play that breaks a principle which nearly every game keeps, and so needs no invariant to be noticed.
//!
//! Each principle has a module that judges the last line of a play. It may try other plays to compare with, so
//! whether a scenario raises a suspect depends only on the rules and its lines. No judge reads a name or a comment.

mod acts;
mod chain;
mod control;
mod death;
mod drive;
mod free_gain;
mod leftover;
mod more_is_less;
mod order;
mod payment;
mod play;
mod reversed;
mod rules;
mod taken_back;
mod temporary;
mod uses;

pub(crate) use acts::{Act, ActCause, Change, Lasting};
pub(crate) use drive::{next_timer, request, settling_time};
pub(crate) use order::subject;
pub(crate) use play::{Play, PlayedLine};
pub(crate) use rules::ExaminedRules;
pub(crate) use uses::uses;

use super::{Fault, is_allowed};
use gas_schema::{FindingKind, Name, Step};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

type Judge = fn(&Examiner<'_>, &Play) -> Option<Suspicion>;

/// When one cause raises several kinds, the first of them here is reported, since it says most about the cause.
const JUDGES: [(FindingKind, &[Judge]); 12] = [
    (FindingKind::EndlessChain, &[chain::judge]),
    (FindingKind::DeathRepeats, &[death::judge_repeat]),
    (FindingKind::DeathUndone, &[death::judge_revival]),
    (FindingKind::DeathSkipped, &[death::judge_skipped]),
    (FindingKind::Unpaid, &[payment::judge_unpaid, payment::judge_cooldown_reset]),
    (FindingKind::FreeGain, &[free_gain::judge_cycle, free_gain::judge_feedback]),
    (
        FindingKind::MoreIsLess,
        &[more_is_less::judge_replacement, more_is_less::judge_starved_ticks, more_is_less::judge_scaling],
    ),
    (FindingKind::Reversed, &[reversed::judge_direction, reversed::judge_sign]),
    (FindingKind::OrderMatters, &[order::judge_swap, order::judge_stale]),
    (FindingKind::Leftover, &[leftover::judge, taken_back::judge]),
    (FindingKind::EndlessControl, &[control::judge_renewed, control::judge_permanent]),
    (FindingKind::WastedCost, &[payment::judge_wasted]),
];

/// The most work that `expect no` may do on a suspect. It is a few seconds' worth.
const MOST_WORK: u64 = 30_000_000;

/// The kinds of suspect, in the order in which they explain one cause.
pub(crate) fn kinds() -> impl Iterator<Item = FindingKind> {
    JUDGES.iter().map(|(kind, _)| *kind)
}

pub(crate) fn is_suspect(kind: FindingKind) -> bool {
    kinds().any(|own| own == kind)
}

/// What a judge has seen.
pub(crate) struct Suspicion {
    /// The effect or ability that it is about.
    pub rule: Name,
    pub detail: String,
    /// The other rules that take part. Two suspects that share one are taken to have one cause.
    pub involved: Vec<Name>,
    /// The play that shows it.
    pub play: Play,
}

/// How an examiner is used.
pub(crate) enum Purpose {
    /// It sees thousands of plays, so it skips the rules that are already suspected and repeats few experiments.
    Screening { suspected: RefCell<BTreeSet<(FindingKind, Name)>>, tries: RefCell<BTreeMap<(FindingKind, u64), u32>> },
    /// It judges one scenario in full, for any rule that is not allowed or for this one alone.
    Deciding(Option<Name>),
}

/// Plays lines on copies of a world, and judges them.
pub(crate) struct Examiner<'a> {
    pub rules: &'a ExaminedRules,
    purpose: Purpose,
    /// The kind that is being judged.
    kind: Cell<FindingKind>,
    work: Cell<u64>,
    directions: reversed::SeenDirections,
    endings: leftover::KnownEndings,
}

impl<'a> Examiner<'a> {
    pub fn new(rules: &'a ExaminedRules, purpose: Purpose) -> Self {
        let (work, directions, endings) = Default::default();
        Self { rules, purpose, kind: Cell::new(FindingKind::Leftover), work, directions, endings }
    }

    pub fn screening(rules: &'a ExaminedRules) -> Self {
        Self::new(rules, Purpose::Screening { suspected: RefCell::default(), tries: RefCell::default() })
    }

    /// The work done so far, in the units of [`Options::max_work`](crate::run::Options::max_work).
    pub fn work(&self) -> u64 {
        self.work.get()
    }

    /// Judges the last line of a play by one kind's principle.
    pub fn examine(&self, kind: FindingKind, play: &Play) -> Option<Suspicion> {
        self.kind.set(kind);
        let judges = JUDGES.iter().filter(|(own, _)| *own == kind && !play.ran_away).flat_map(|(_, judges)| *judges);
        let suspicion = judges.filter_map(|judge| judge(self, play)).find(|it| self.wants(&it.rule))?;
        if let Purpose::Screening { suspected, .. } = &self.purpose {
            suspected.borrow_mut().insert((kind, suspicion.rule.clone()));
        }
        Some(suspicion)
    }

    /// Whether a suspicion of this rule would be news.
    fn wants(&self, rule: &Name) -> bool {
        match &self.purpose {
            Purpose::Screening { suspected, .. } => !suspected.borrow().contains(&(self.kind.get(), rule.clone())),
            Purpose::Deciding(Some(only)) => only == rule,
            Purpose::Deciding(None) => !is_allowed(&self.rules.check, self.kind.get(), rule.as_str()),
        }
    }

    /// Whether to run an experiment. Screening runs the one that `key` stands for only `most` times.
    pub fn may_try(&self, key: impl std::hash::Hash, most: u32) -> bool {
        let Purpose::Screening { tries, .. } = &self.purpose else { return true };
        let mut tries = tries.borrow_mut();
        let count = tries.entry((self.kind.get(), crate::random::hash_of(key))).or_default();
        *count += 1;
        *count <= most
    }
}

/// The suspects of one kind that these lines raise, each with its line. `None` if they take too much work to judge.
pub(crate) fn raised_by(
    rules: &ExaminedRules,
    seed: u64,
    steps: &[Step],
    kind: FindingKind,
) -> Option<Vec<(usize, Fault)>> {
    let examiner = Examiner::new(rules, Purpose::Deciding(None));
    let (mut play, mut raised) = (examiner.empty_play(seed), Vec::new());
    for (line, step) in steps.iter().enumerate() {
        let next = examiner.force(&play, step);
        if let Some(Suspicion { rule, detail, .. }) =
            (next.length > play.length).then(|| examiner.examine(kind, &next)).flatten()
        {
            raised.push((line, Fault { kind, rule: rule.to_string(), detail }));
        }
        if examiner.work() > MOST_WORK {
            return None;
        }
        play = next;
    }
    Some(raised)
}

/// Finishes "the last".
fn last_steps(count: usize) -> String {
    if count == 1 { "step".into() } else { format!("{count} steps") }
}

/// Whether two values differ by more than rounding.
fn differs(a: f32, b: f32) -> bool {
    (a - b).abs() > 1e-4 * super::max(1.0, super::max(a.abs(), b.abs()))
}
