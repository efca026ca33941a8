//! The same steps on two sets of rules.

use super::facts::{Contrast, Facts, are_alike, told};
use crate::play::{Player, Stage};
use gas_schema::{Name, Refusal, Step};

#[derive(Clone)]
pub(super) struct Sides {
    pub old: Stage,
    pub new: Stage,
}

pub(super) struct Duel {
    pub old: Player,
    pub new: Player,
    /// Those of the last line, the old side's first.
    pub refusals: [Option<Refusal>; 2],
    pub played: usize,
    clients: Vec<Name>,
}

impl Duel {
    pub fn new(sides: &Sides, seed: u64) -> Self {
        let (old, new) = (sides.old.player(seed), sides.new.player(seed));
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
    pub fn contrast(&self) -> Vec<Contrast> {
        let (old, new) = (&self.old, &self.new);
        // Putting facts into words is slow, and most lines have none that differ.
        let look_alike = self.refusals[0] == self.refusals[1]
            && told(old).eq(told(new))
            && are_alike(old.state(), new.state())
            && self.clients.iter().all(|client| old.view(client) == new.view(client));
        if look_alike || self.is_over() {
            return Vec::new();
        }
        let facts = |player, refusal| Facts::of(player, refusal, &self.clients);
        Facts::contrast(&facts(old, self.refusals[0]), &facts(new, self.refusals[1]))
    }

    /// Whether the sides differ on any of these lines.
    pub fn ever_differs(sides: &Sides, seed: u64, steps: &[Step]) -> bool {
        let mut duel = Self::new(sides, seed);
        steps.iter().any(|step| {
            duel.step(step);
            !duel.contrast().is_empty()
        })
    }
}

/// What a search is after.
#[derive(Clone, Copy)]
pub(super) enum Quarry<'a> {
    /// A difference that this change makes by itself, and that the rest of the edit does not cancel.
    Change(&'a Sides),
    /// A difference that none of these changes accounts for.
    Rest(&'a [&'a Sides]),
}

/// One case, played until it shows its quarry.
pub(super) struct Trial<'a> {
    quarry: Quarry<'a>,
    seed: u64,
    steps: Vec<Step>,
    /// What the steps are chosen on.
    pub duel: Duel,
    /// The whole edit, for a single change. It catches up only when that differs.
    pub whole: Duel,
    pub shown: Vec<Contrast>,
    is_spoilt: bool,
}

impl<'a> Trial<'a> {
    pub fn new(whole: &Sides, quarry: Quarry<'a>, seed: u64) -> Self {
        let duel = Duel::new(if let Quarry::Change(sides) = quarry { sides } else { whole }, seed);
        Self {
            quarry,
            seed,
            steps: Vec::new(),
            duel,
            whole: Duel::new(whole, seed),
            shown: Vec::new(),
            is_spoilt: false,
        }
    }

    pub fn is_over(&self) -> bool {
        self.is_spoilt || !self.shown.is_empty() || self.duel.is_over()
    }

    pub fn step(&mut self, step: &Step) {
        self.steps.push(step.clone());
        self.duel.step(step);
        let seen = self.duel.contrast();
        if seen.is_empty() {
            return;
        }
        if let Quarry::Rest(known) = self.quarry {
            self.is_spoilt = known.iter().any(|sides| Duel::ever_differs(sides, self.seed, &self.steps));
        }
        if !self.is_spoilt {
            self.steps[self.whole.played..].iter().for_each(|step| self.whole.step(step));
            self.shown = self.whole.contrast();
            self.shown.retain(|contrast| seen.iter().any(|seen| seen.key == contrast.key));
        }
    }
}
