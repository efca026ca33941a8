//! STEP: resolving, and the budget.

use super::fx::Ending;
use super::work::Queued;
use super::{Applier, Sim};
use crate::event::{EventKind, Subject};
use crate::id::*;
use crate::state::{Life, Origin, Trigger};
use gas_schema::{Refusal, WarningKind};

/// The items of STEP-1 that may apply to an actor. A change raises those that it can affect, so that resolving
/// looks only where something happened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Checks(u8);

impl Checks {
    pub const NONE: Self = Self(0);
    pub const SPENT: Self = Self(1);
    pub const REMOVE_WHEN: Self = Self(1 << 1);
    pub const ONGOING: Self = Self(1 << 2);
    pub const EFFECT_GRANTS: Self = Self(1 << 3);
    pub const CANCEL_WHEN: Self = Self(1 << 4);
    pub const UNTIL: Self = Self(1 << 5);
    pub const ON_TAGS: Self = Self(1 << 6);
    pub const HELD: Self = Self(1 << 7);
    /// Those that any change to an actor raises.
    pub const ANY_CHANGE: Self = Self(Self::UNTIL.0 | Self::HELD.0);
    pub const ALL: Self = Self(u8::MAX);

    /// Whether it has any of `wanted`.
    #[inline]
    pub fn has(self, wanted: Self) -> bool {
        self.0 & wanted.0 != 0
    }
}

impl std::ops::BitOr for Checks {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sim<'_> {
    /// Notes that an actor changed.
    #[inline(always)]
    pub fn touch(&mut self, actor: Actor) {
        let data = self.actor_mut(actor);
        if !data.touched {
            data.touched = true;
            self.work.touched.push(actor);
        }
        self.flag(actor, Checks::ANY_CHANGE);
    }

    #[inline]
    pub fn flag(&mut self, actor: Actor, checks: Checks) {
        let needed = Checks(checks.0 & self.rules.checks.0);
        if needed != Checks::NONE {
            self.raise(actor, needed);
        }
    }

    pub(super) fn raise(&mut self, actor: Actor, checks: Checks) {
        let data = &mut self.state.actors[actor.slot()];
        if data.checks == Checks::NONE
            && let Err(place) = self.work.flagged.binary_search(&actor)
        {
            self.work.flagged.insert(place, actor);
        }
        data.checks = data.checks | checks;
    }

    /// STEP-3
    #[inline]
    pub(super) fn pay(&mut self, actor: Actor, subject: Subject) -> bool {
        self.touch(actor);
        let (budget, data) = (self.rules.limits.budget, self.actor_mut(actor));
        if data.budget_used >= budget {
            self.run_away(actor, subject);
            return false;
        }
        data.budget_used += 1;
        true
    }

    #[cold]
    pub(super) fn run_away(&mut self, actor: Actor, subject: Subject) {
        if !std::mem::replace(&mut self.work.ran_away, true) {
            self.warn(actor, WarningKind::Runaway, subject);
        }
    }

    /// STEP-5
    #[cold]
    pub(super) fn full(&mut self, actor: Actor, subject: Subject) -> Refusal {
        self.run_away(actor, subject);
        Refusal::Full
    }

    /// Ends the step of a command.
    #[inline(always)]
    pub fn conclude<T>(&mut self, result: Result<T, Refusal>) -> Result<T, Refusal> {
        match result {
            Ok(_) | Err(Refusal::StackLimit) => self.finish_step(),
            Err(_) => self.clean_up(),
        }
        result
    }

    /// STEP-1
    #[inline(always)]
    pub fn finish_step(&mut self) {
        if self.rules.held_reads_time {
            self.flag_held_inputs();
        }
        if !(self.work.flagged.is_empty() && self.work.out_of_bounds.is_empty() && self.work.queue.is_empty()) {
            self.resolve();
        }
        self.clean_up();
    }

    #[cold]
    fn flag_held_inputs(&mut self) {
        for slot in 0..self.state.actors.len() {
            let data = &self.state.actors[slot];
            if !data.kit().inputs_down.is_empty() {
                self.flag(data.id, Checks::HELD);
            }
        }
    }

    fn resolve(&mut self) {
        while self.on_first(Checks::SPENT | Checks::REMOVE_WHEN, Self::remove_unwanted)
            || self.on_first(Checks::ONGOING, Self::switch_disagreeing)
            || self.rewrite_base_out_of_bounds()
            || self.resolve_abilities()
            || self.run_queued()
        {}
    }

    /// STEP-1.4 to STEP-1.8
    fn resolve_abilities(&mut self) -> bool {
        if self.work.flagged.is_empty() {
            return false;
        }
        for place in 0..self.work.flagged.len() {
            let actor = self.work.flagged[place];
            if self.needs(actor, Checks::EFFECT_GRANTS) && self.revoke_orphan(actor) {
                return true;
            }
        }
        let acted = self.on_first(Checks::EFFECT_GRANTS, Self::grant_lacking)
            || self.on_first(Checks::CANCEL_WHEN, Self::cancel_unwanted)
            || self.on_first(Checks::UNTIL, Self::resume_fulfilled)
            || self.on_first(Checks::ON_TAGS, Self::note_on_tags)
            || self.on_first(Checks::HELD, Self::activate_held);
        if !acted {
            self.work.flagged.clear();
        }
        acted
    }

    #[inline]
    fn needs(&self, actor: Actor, checks: Checks) -> bool {
        let data = self.actor(actor);
        data.checks.has(checks) && data.life == Life::Simulated
    }

    /// Does an item of STEP-1 on the first actor that it applies to. `act` changes nothing when it gives false.
    #[inline]
    fn on_first(&mut self, checks: Checks, act: impl Fn(&mut Self, Actor) -> bool) -> bool {
        for place in 0..self.work.flagged.len() {
            let actor = self.work.flagged[place];
            if self.needs(actor, checks) && act(self, actor) {
                return true;
            }
            self.actor_mut(actor).checks.0 &= !checks.0;
        }
        false
    }

    /// STEP-1.1
    fn remove_unwanted(&mut self, actor: Actor) -> bool {
        let (rules, data) = (self.rules, self.actor(actor));
        let found = (data.effects.iter()).position(|effect| {
            effect.spent || rules.tags.hits(&rules.effect(effect.spec.effect).remove_when, data.held_tags())
        });
        found.map(|place| self.remove_effect(actor, place, Ending::Removed)).is_some()
    }

    /// STEP-1.2
    fn switch_disagreeing(&mut self, actor: Actor) -> bool {
        let (rules, data) = (self.rules, self.actor(actor));
        let found = (data.effects.iter()).position(|effect| {
            effect.on != rules.tags.allows(&rules.effect(effect.spec.effect).ongoing, data.held_tags())
        });
        found.map(|place| self.switch_effect(actor, place)).is_some()
    }

    /// STEP-1.9
    fn run_queued(&mut self) -> bool {
        let Some((actor, operation)) = self.work.queue.pop_front() else { return false };
        let selectors = &self.rules.selectors;
        match operation {
            Queued::Apply(spec) => drop(self.apply_by_rule(spec, actor, Applier::Other)),
            Queued::Remove(selector, removal) => self.remove_selected(actor, &selectors[selector.0], removal),
            Queued::Shift(selector, by) => self.shift(actor, &selectors[selector.0], by),
            Queued::Event(tag, trigger) => self.deliver_queued(actor, tag, &trigger),
            Queued::Activate(ability) => match self.actor(actor).kit().oldest_grant(ability) {
                Some(&grant) => drop(self.try_by_rule(actor, &grant, &Trigger::default())),
                None => self.emit(
                    actor,
                    EventKind::Refused { subject: Subject::Ability(ability), reason: Refusal::NotGranted },
                ),
            },
            Queued::Try(serial) => {
                if let Some(&grant) = self.actor(actor).kit().grant(serial) {
                    self.try_by_rule(actor, &grant, &Trigger::default());
                }
            }
        }
        true
    }

    #[inline(always)]
    fn clean_up(&mut self) {
        while let Some(actor) = self.work.touched.pop() {
            let data = &mut self.state.actors[actor.slot()];
            (data.touched, data.budget_used) = (false, 0);
            if let Some(journal) = &mut self.work.journal {
                journal.note(actor.slot());
            }
        }
        if let Some(journal) = &mut self.work.journal {
            journal.stepped = true;
        }
        (self.work.ran_away, self.work.origin) = (false, Origin::default());
        if !(self.work.flagged.is_empty() && self.work.switched.is_empty() && self.work.ghosts.is_empty()) {
            self.clean_up_rare();
        }
    }

    fn clean_up_rare(&mut self) {
        while let Some(actor) = self.work.flagged.pop() {
            self.actor_mut(actor).checks = Checks::NONE;
        }
        while let Some(handle) = self.work.switched.pop() {
            if let Some(place) = self.find_effect(handle) {
                self.actor_mut(handle.actor).effects[place].switches = 0;
            }
        }
        self.forget_ghosts();
    }
}
