//! Starts an ability's waits, and resumes the ability when one is over (ABIL-9, ABIL-16).

use super::{EventPayload, RunningAbility};
use crate::formulas::{FormulaEvaluator, FormulaScope};
use crate::scripts::BlockPosition;
use crate::steps::Step;
use crate::tags::is_within;
use crate::time::interval;
use crate::timer::Timer;
use crate::world::Handle;
use gas_schema::{Formula, Happening, Tag, Wait, WaitState};
use std::sync::Arc;

/// ABIL-9: a wait for a press or an event is over only when that press or event is what resumes the ability.
#[derive(Clone, Copy)]
pub(crate) enum ResumeTrigger<'a> {
    Press,
    Event(&'a Tag, &'a EventPayload),
    Other,
}

/// A wait that has begun is a timer if it is for a time, and otherwise is as the state gives it.
#[derive(Clone, Debug)]
pub(crate) enum ActiveWait {
    Time(Timer),
    Other(WaitState),
}

impl ActiveWait {
    pub(crate) fn state(&self) -> WaitState {
        match self {
            Self::Time(timer) => WaitState::Time(timer.due()),
            Self::Other(state) => state.clone(),
        }
    }

    /// ABIL-7: events match by TAG-1. ABIL-16: a wait for `=Tag` is for an event of exactly that tag.
    pub(super) fn is_ended_by(&self, event: &Tag) -> bool {
        match self {
            Self::Other(WaitState::Event(awaited)) => is_within(event, awaited),
            Self::Other(WaitState::ExactEvent(awaited)) => event == awaited,
            _ => false,
        }
    }
}

impl RunningAbility {
    /// Returns the timer of the earliest time that the ability waits for.
    pub(crate) fn timer(&self) -> Option<Timer> {
        let timers =
            self.waits.iter().filter_map(|wait| if let ActiveWait::Time(timer) = wait { Some(*timer) } else { None });
        timers.min_by_key(Timer::due)
    }

    pub(super) fn waits_for(&self, state: &WaitState) -> bool {
        self.waits.iter().any(|wait| wait.state() == *state)
    }

    /// ABIL-14: a wait inside `for target` reads the target at the place of its pass, or the owner if there is none.
    fn scope(&self) -> FormulaScope<'_> {
        let owner = self.handle.actor;
        let place = self.position.as_ref().and_then(BlockPosition::target_place).unwrap_or(0);
        let target = self.payload.targets.get(place).copied().unwrap_or(owner);
        FormulaScope { target, ..FormulaScope::of_ability(owner, self.level, &self.payload, Some(self.started)) }
    }
}

impl Step<'_> {
    /// Starts a `wait_any`. If there is nothing to wait for, returns the place of the first wait that is over.
    pub(crate) fn begin_wait(&mut self, run: Handle, waits: &[Wait], scope: &FormulaScope<'_>) -> Option<usize> {
        let mut begin = |wait: &Wait| match wait {
            Wait::Montage => ActiveWait::Other(WaitState::Montage),
            Wait::Time(seconds) => {
                let length = interval(self.compute(seconds, scope));
                ActiveWait::Time(self.timer(run.actor, 1.0, length))
            }
            Wait::Event(tag) => ActiveWait::Other(WaitState::Event(tag.clone())),
            Wait::ExactEvent(tag) => ActiveWait::Other(WaitState::ExactEvent(tag.clone())),
            Wait::Press => ActiveWait::Other(WaitState::Press),
            Wait::Release => ActiveWait::Other(WaitState::Release),
            Wait::Until(_) => ActiveWait::Other(WaitState::Until),
        };
        let begun: Vec<ActiveWait> = waits.iter().map(&mut begin).collect();
        if (waits.contains(&Wait::Montage) && self.montage_of(run).is_none())
            || (waits.contains(&Wait::Release) && self.is_input_up(run))
        {
            // ABIL-17: an `until` reads the grant's level as it is now, which may not be the script's.
            let scope = FormulaScope { level: self.world.run(run)?.level, ..*scope };
            return Some(self.place(run, waits, &begun, &scope, ResumeTrigger::Other));
        }
        self.world.run_mut(run)?.waits = begun;
        None
    }

    /// Continues the script of a waiting ability.
    pub(crate) fn resume(&mut self, handle: Handle, trigger: ResumeTrigger<'_>) {
        let Some(run) = self.world.run(handle).filter(|run| !self.is_left_to_server(run.ability)) else { return };
        let (waits, variables) = run.awaited(self.rules);
        let place =
            self.place(handle, waits, &run.waits, &FormulaScope { variables: &variables, ..run.scope() }, trigger);
        let ability = self.rules.abilities[run.ability].name.clone();
        // ABIL-7: an event's values are taken over, after the place is found.
        let payload = match (trigger, self.world.grant(run.grant)) {
            (ResumeTrigger::Event(_, event), Some(grant)) => Arc::new(self.taken_over(grant, event).payload),
            _ => Arc::clone(&run.payload),
        };
        if let Some(run) = self.world.run_mut(handle) {
            run.payload = payload;
            run.waits.clear();
        }
        self.open(handle.actor, Happening::Resumed { ability, place }, |step| step.run_ability(handle, place));
    }

    pub(crate) fn has_an_until_that_holds(&self, run: &RunningAbility) -> bool {
        let (waits, variables) = run.awaited(self.rules);
        let scope = FormulaScope { variables: &variables, ..run.scope() };
        waits.iter().any(|wait| matches!(wait, Wait::Until(formula) if self.holds(formula, &scope)))
    }

    /// Returns the place of the first listed wait that is over or due.
    fn place(
        &self,
        run: Handle,
        waits: &[Wait],
        begun: &[ActiveWait],
        scope: &FormulaScope<'_>,
        trigger: ResumeTrigger<'_>,
    ) -> usize {
        let now = self.world.now;
        let is_over = |(wait, active): (&Wait, &ActiveWait)| match wait {
            Wait::Montage => self.montage_of(run).is_none_or(|montage| montage.end.due() <= now),
            Wait::Time(_) => matches!(active, ActiveWait::Time(timer) if timer.due() <= now),
            Wait::Event(_) | Wait::ExactEvent(_) => {
                matches!(trigger, ResumeTrigger::Event(tag, _) if active.is_ended_by(tag))
            }
            Wait::Press => matches!(trigger, ResumeTrigger::Press),
            Wait::Release => self.is_input_up(run),
            Wait::Until(formula) => self.holds(formula, scope),
        };
        waits.iter().zip(begun).position(is_over).unwrap_or(0)
    }

    /// NET-14: an unknown `until` does not hold.
    fn holds(&self, formula: &Formula, scope: &FormulaScope<'_>) -> bool {
        FormulaEvaluator::new(self.rules, self.world).if_known(formula, scope).is_some_and(|value| value != 0.0)
    }

    /// ABIL-9: the input counts as up when the grant has none.
    fn is_input_up(&self, run: Handle) -> bool {
        let input = self.world.run(run).and_then(|run| self.world.grant(run.grant)?.input.as_ref());
        input.is_none_or(|input| !self.world[run.actor].inputs.contains(input))
    }
}
