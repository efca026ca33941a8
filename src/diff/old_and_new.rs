//! Plays the same steps under the old and the new rules, and finds the first line on which they differ.

use super::facts::{FactDifference, Facts, are_alike, observable_entries};
use crate::run::{Player, PreparedRules};
use gas_schema::{Name, Refusal, Step};

#[derive(Clone)]
pub(super) struct RuleVersions {
    pub old: PreparedRules,
    pub new: PreparedRules,
}

pub(super) struct OldAndNew {
    pub old: Player,
    pub new: Player,
    /// The refusals of the last line, the old side's first.
    pub refusals: [Option<Refusal>; 2],
    pub played: usize,
    clients: Vec<Name>,
}

impl OldAndNew {
    pub fn new(versions: &RuleVersions, seed: u64) -> Self {
        let (old, new) = (versions.old.player(seed), versions.new.player(seed));
        Self { old, new, refusals: [None; 2], played: 0, clients: Vec::new() }
    }

    pub fn step(&mut self, step: &Step) {
        if let Step::Client(name, ..) = step {
            self.clients.push(name.clone());
        }
        self.refusals = [self.old.step(step).refusal, self.new.step(step).refusal];
        self.played += 1;
    }

    pub fn is_over(&self) -> bool {
        // `sync` and `until` may stop the clocks apart, and then every timer would seem to differ.
        self.old.is_over() || self.new.is_over() || self.old.state().now != self.new.state().now
    }

    /// One side's player, and why its last line was refused.
    pub fn side(&self, is_old: bool) -> (&Player, Option<Refusal>) {
        if is_old { (&self.old, self.refusals[0]) } else { (&self.new, self.refusals[1]) }
    }

    /// How the sides differ on the last line.
    pub fn differences(&self) -> Vec<FactDifference> {
        let (old, new) = (&self.old, &self.new);
        // Putting facts into words is slow, and most lines have none that differ.
        let look_alike = self.refusals[0] == self.refusals[1]
            && observable_entries(old).eq(observable_entries(new))
            && are_alike(old.state(), new.state())
            && self.clients.iter().all(|client| old.view(client) == new.view(client));
        if look_alike || self.is_over() {
            return Vec::new();
        }
        let facts = |player, refusal| Facts::of(player, refusal, &self.clients);
        Facts::differences(&facts(old, self.refusals[0]), &facts(new, self.refusals[1]))
    }

    /// Whether the sides differ on any of these lines.
    pub fn ever_differs(versions: &RuleVersions, seed: u64, steps: &[Step]) -> bool {
        let mut players = Self::new(versions, seed);
        steps.iter().any(|step| {
            players.step(step);
            !players.differences().is_empty()
        })
    }
}

/// The kind of difference that a search looks for.
#[derive(Clone, Copy)]
pub(super) enum DiffTarget<'a> {
    /// A difference that this change makes by itself, and that the rest of the edit does not cancel.
    Change(&'a RuleVersions),
    /// A difference that none of these changes accounts for.
    Rest(&'a [&'a RuleVersions]),
}

/// One case, played until it shows the target difference.
pub(super) struct DiffCase<'a> {
    target: DiffTarget<'a>,
    seed: u64,
    steps: Vec<Step>,
    /// The pair of players that steps are chosen on.
    pub players: OldAndNew,
    /// The pair that plays the whole edit. It catches up only when `players` differ, to confirm the difference.
    pub whole: OldAndNew,
    pub shown: Vec<FactDifference>,
    is_explained: bool,
}

impl<'a> DiffCase<'a> {
    pub fn new(whole: &RuleVersions, target: DiffTarget<'a>, seed: u64) -> Self {
        let players = OldAndNew::new(if let DiffTarget::Change(versions) = target { versions } else { whole }, seed);
        Self {
            target,
            seed,
            steps: Vec::new(),
            players,
            whole: OldAndNew::new(whole, seed),
            shown: Vec::new(),
            is_explained: false,
        }
    }

    pub fn is_over(&self) -> bool {
        self.is_explained || !self.shown.is_empty() || self.players.is_over()
    }

    pub fn step(&mut self, step: &Step) {
        self.steps.push(step.clone());
        self.players.step(step);
        let seen = self.players.differences();
        if seen.is_empty() {
            return;
        }
        if let DiffTarget::Rest(known) = self.target {
            self.is_explained = known.iter().any(|versions| OldAndNew::ever_differs(versions, self.seed, &self.steps));
        }
        if !self.is_explained {
            self.steps[self.whole.played..].iter().for_each(|step| self.whole.step(step));
            self.shown = self.whole.differences();
            self.shown.retain(|difference| seen.iter().any(|seen| seen.key == difference.key));
        }
    }
}
