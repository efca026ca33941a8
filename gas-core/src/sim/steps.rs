//! Resolves the consequences of a step in order, and enforces each actor's budget (STEP).

use super::effects::RemovalCause;
use super::work::QueuedAction;
use super::{AppliedBy, Simulation};
use crate::event::{EventKind, Subject};
use crate::id::*;
use crate::rules::StepChecks;
use crate::state::{RequestOrigin, SlotState, Trigger};
use gas_schema::{Refusal, WarningKind};

impl Simulation<'_> {
    /// Notes that an actor changed.
    #[inline(always)]
    pub fn touch(&mut self, actor: Actor) {
        self.work.touch(&mut self.state.actors[actor.slot()]);
    }

    /// Raises checks on a touched actor, unless the rules never need them.
    #[inline]
    pub fn flag(&mut self, actor: Actor, checks: StepChecks) {
        let needed = checks.only(self.rules.checks);
        if needed != StepChecks::NONE {
            self.raise(actor, needed);
        }
    }

    #[inline]
    pub(super) fn raise(&mut self, actor: Actor, checks: StepChecks) {
        let data = self.actor_mut(actor);
        debug_assert!(data.touched, "resolving looks only at touched actors");
        data.checks = data.checks | checks;
        self.work.raised = self.work.raised | checks;
    }

    /// The checks that some touched actor may need.
    #[inline(always)]
    fn pending_checks(&self) -> StepChecks {
        self.work.raised | self.rules.checks.only(StepChecks::ANY_CHANGE)
    }

    /// STEP-3: takes 1 from an actor's budget, or warns of `runaway` and gives false if none is left.
    #[inline(always)]
    pub(super) fn charge_budget(&mut self, actor: Actor, subject: Subject) -> bool {
        let data = &mut self.state.actors[actor.slot()];
        self.work.touch(data);
        if data.budget_used >= self.rules.limits.budget {
            self.warn_runaway(actor, subject);
            return false;
        }
        data.budget_used += 1;
        true
    }

    #[cold]
    pub(super) fn warn_runaway(&mut self, actor: Actor, subject: Subject) {
        if !std::mem::replace(&mut self.work.ran_away, true) {
            self.warn(actor, WarningKind::Runaway, subject);
        }
    }

    /// STEP-5: an actor that is at a limit refuses one more as `full`, with the warning `runaway`.
    #[cold]
    pub(super) fn refuse_as_full(&mut self, actor: Actor, subject: Subject) -> Refusal {
        self.warn_runaway(actor, subject);
        Refusal::Full
    }

    /// STEP-1: ends a command's step. A refused command resolves only after `stack-limit`.
    #[inline(always)]
    pub fn conclude<T>(&mut self, result: Result<T, Refusal>) -> Result<T, Refusal> {
        match result {
            Ok(_) | Err(Refusal::StackLimit) => self.finish_step(),
            Err(_) => self.clean_up(),
        }
        result
    }

    /// STEP-1: resolves until nothing is left to do, then resets what lasts for one step.
    #[inline(always)]
    pub fn finish_step(&mut self) {
        if self.rules.held_reads_time {
            self.touch_holders_of_inputs();
        }
        if !(self.pending_checks() == StepChecks::NONE
            && self.work.out_of_bounds.is_empty()
            && self.work.queue.is_empty())
        {
            self.resolve();
        }
        if self.rules.has_rates {
            self.follow_rates();
        }
        self.clean_up();
    }

    #[cold]
    fn touch_holders_of_inputs(&mut self) {
        for slot in 0..self.state.actors.len() {
            let data = &self.state.actors[slot];
            if data.life == SlotState::Simulated && !data.kit().inputs_down.is_empty() {
                self.touch(data.id);
            }
        }
    }

    fn resolve(&mut self) {
        while self.on_first(StepChecks::SPENT | StepChecks::REMOVE_WHEN, Self::remove_unwanted)
            || self.on_first(StepChecks::ONGOING, Self::switch_disagreeing)
            || (!self.work.out_of_bounds.is_empty() && self.rewrite_base_out_of_bounds())
            || self.resolve_abilities()
            || (!self.work.queue.is_empty() && self.run_queued())
        {}
        if !self.work.set_aside.is_empty() {
            self.take_back_set_aside();
        }
    }

    /// Sets aside the touched actors, whose checks are done, so that a long queue does not look at them for each action.
    fn set_touched_aside(&mut self) {
        self.work.touched.iter().for_each(|actor| self.state.actors[actor.slot()].touched = false);
        self.work.set_aside.append(&mut self.work.touched);
    }

    #[inline(never)]
    fn take_back_set_aside(&mut self) {
        self.work.set_aside.iter().for_each(|actor| self.state.actors[actor.slot()].touched = true);
        self.work.touched.append(&mut self.work.set_aside);
        self.work.touched.sort_unstable();
        self.work.touched.dedup();
    }

    /// STEP-1.4 to STEP-1.8: does the first item about abilities that applies, and says whether one did.
    #[inline(always)]
    fn resolve_abilities(&mut self) -> bool {
        // The check stays raised after revoking, for granting.
        (self.work.raised.has(StepChecks::EFFECT_GRANTS)
            && self.first_to_act(StepChecks::EFFECT_GRANTS, StepChecks::NONE, Self::revoke_orphan))
            || self.on_first(StepChecks::EFFECT_GRANTS, Self::grant_lacking)
            || self.on_first(StepChecks::CANCEL_WHEN, Self::cancel_unwanted)
            || self.on_first(StepChecks::UNTIL, Self::resume_fulfilled)
            || self.on_first(StepChecks::ON_TAGS, Self::note_on_tags)
            || self.on_first(StepChecks::HELD, Self::activate_held)
    }

    /// Does an item of STEP-1 on the first actor that it applies to, and says whether there was one.
    #[inline(always)]
    fn on_first(&mut self, checks: StepChecks, act: impl Fn(&mut Self, Actor) -> bool) -> bool {
        self.pending_checks().has(checks) && self.first_to_act(checks, checks, act)
    }

    /// Lowers the checks `done` on each actor for which `act` gives false. It then has changed nothing.
    #[inline(never)]
    fn first_to_act(&mut self, checks: StepChecks, done: StepChecks, act: impl Fn(&mut Self, Actor) -> bool) -> bool {
        for place in 0..self.work.touched.len() {
            let actor = self.work.touched[place];
            let data = self.actor(actor);
            if data.checks.has(checks) && data.life == SlotState::Simulated && act(self, actor) {
                return true;
            }
            let data = self.actor_mut(actor);
            data.checks = data.checks.without(done);
        }
        self.work.raised = self.work.raised.without(done);
        false
    }

    /// STEP-1.1: removes the oldest effect that is spent, or whose target matches its `remove_when`.
    fn remove_unwanted(&mut self, actor: Actor) -> bool {
        let (rules, data) = (self.rules, self.actor(actor));
        let found = (data.effects.iter()).position(|effect| {
            effect.spent || rules.tags.matches_query(&rules.effect(effect.spec.effect).remove_when, data.held_tags())
        });
        found.map(|place| self.remove_effect(actor, place, RemovalCause::Removed)).is_some()
    }

    /// STEP-1.2: switches the oldest effect whose on/off state disagrees with its `ongoing`.
    fn switch_disagreeing(&mut self, actor: Actor) -> bool {
        let (rules, data) = (self.rules, self.actor(actor));
        let found = (data.effects.iter()).position(|effect| {
            effect.on != rules.tags.allows(&rules.effect(effect.spec.effect).ongoing, data.held_tags())
        });
        found.map(|place| self.switch_effect(actor, place)).is_some()
    }

    /// STEP-1.9: runs the action that was queued first, and says whether there was one.
    #[inline(never)]
    fn run_queued(&mut self) -> bool {
        let Some((actor, operation)) = self.work.queue.pop_front() else { return false };
        self.set_touched_aside();
        let selectors = &self.rules.selectors;
        match operation {
            QueuedAction::Apply(spec) => drop(self.apply_by_rule(spec, actor, AppliedBy::Other)),
            QueuedAction::Remove(selector, removal) => self.remove_selected(actor, &selectors[selector.0], removal),
            QueuedAction::Shift(selector, by) => self.shift_selected(actor, &selectors[selector.0], by),
            QueuedAction::Event(tag, trigger) => self.deliver_queued(actor, tag, &trigger),
            QueuedAction::Activate(ability) => match self.actor(actor).kit().oldest_grant(ability) {
                Some(&grant) => drop(self.try_by_rule(actor, &grant, &Trigger::default())),
                None => self.emit(
                    actor,
                    EventKind::Refused { subject: Subject::Ability(ability), reason: Refusal::NotGranted },
                ),
            },
            QueuedAction::Cancel(effect) => self.cancel_matching(actor, effect),
            QueuedAction::Try(serial) => {
                if let Some(&grant) = self.actor(actor).kit().grant(serial) {
                    self.try_by_rule(actor, &grant, &Trigger::default());
                }
            }
        }
        true
    }

    #[inline(always)]
    pub(super) fn clean_up(&mut self) {
        while let Some(actor) = self.work.touched.pop() {
            let data = &mut self.state.actors[actor.slot()];
            (data.touched, data.checks, data.budget_used) = (false, StepChecks::NONE, 0);
            if data.speeds.is_some() {
                data.tidy_speeds();
            }
            if cfg!(debug_assertions) {
                data.assert_consistent(self.rules, self.state.role);
            }
            if let Some(journal) = &mut self.work.journal {
                journal.note(actor.slot());
            }
        }
        if let Some(journal) = &mut self.work.journal {
            journal.stepped = true;
        }
        (self.work.ran_away, self.work.raised, self.work.origin) = (false, StepChecks::NONE, RequestOrigin::default());
        if !(self.work.switched.is_empty() && self.work.despawned.is_empty()) {
            self.clean_up_rare();
        }
    }

    #[cold]
    fn clean_up_rare(&mut self) {
        while let Some(handle) = self.work.switched.pop() {
            if let Some(place) = self.find_effect(handle) {
                self.actor_mut(handle.actor).effects[place].switches = 0;
            }
        }
        self.forget_despawned();
    }
}
