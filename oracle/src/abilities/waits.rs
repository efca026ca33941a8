//! Starts an ability's waits, and resumes the ability when one is over (ABIL-9).

use super::{EventPayload, RunningAbility};
use crate::formulas::{FormulaEvaluator, FormulaScope};
use crate::steps::Step;
use crate::tags::is_within;
use crate::time::{Timer, interval};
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

impl RunningAbility {
    /// Returns a timer for the earliest time that the ability waits for.
    pub(crate) fn timer(&self) -> Option<Timer> {
        let times =
            self.waits.iter().filter_map(|wait| if let WaitState::Time(due) = wait { Some(*due) } else { None });
        times.min().map(|due| Timer { due, key: self.wait_key })
    }
}

impl Step<'_> {
    /// Starts a `wait_any`. If there is nothing to wait for, returns the place of the first wait that is over.
    pub(crate) fn begin_wait(&mut self, run: Handle, waits: &[Wait], scope: &FormulaScope<'_>) -> Option<usize> {
        let mut state = |wait: &Wait| match wait {
            Wait::Montage => WaitState::Montage,
            Wait::Time(seconds) => {
                let length = interval(self.compute(seconds, scope));
                WaitState::Time(self.timer(length).due)
            }
            Wait::Event(tag) => WaitState::Event(tag.clone()),
            Wait::Press => WaitState::Press,
            Wait::Release => WaitState::Release,
            Wait::Until(_) => WaitState::Until,
        };
        let states: Vec<WaitState> = waits.iter().map(&mut state).collect();
        if (states.contains(&WaitState::Montage) && self.montage_of(run).is_none())
            || (states.contains(&WaitState::Release) && self.is_input_up(run))
        {
            return Some(self.place(run, waits, &states, scope, ResumeTrigger::Other));
        }
        let run = self.world.run_mut(run)?;
        (run.waits, run.wait_key) = (states, self.key);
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
            (ResumeTrigger::Event(_, event), Some(grant)) => Arc::new(grant.with_causer(event)),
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
        states: &[WaitState],
        scope: &FormulaScope<'_>,
        trigger: ResumeTrigger<'_>,
    ) -> usize {
        let now = self.world.now;
        let is_over = |(wait, state): (&Wait, &WaitState)| match wait {
            Wait::Montage => self.montage_of(run).is_none_or(|montage| montage.end.due <= now),
            Wait::Time(_) => matches!(state, WaitState::Time(due) if *due <= now),
            Wait::Event(awaited) => matches!(trigger, ResumeTrigger::Event(tag, _) if is_within(tag, awaited)),
            Wait::Press => matches!(trigger, ResumeTrigger::Press),
            Wait::Release => self.is_input_up(run),
            Wait::Until(formula) => self.holds(formula, scope),
        };
        waits.iter().zip(states).position(is_over).unwrap_or(0)
    }

    fn holds(&self, formula: &Formula, scope: &FormulaScope<'_>) -> bool {
        FormulaEvaluator::new(self.rules, self.world).formula(formula, scope) != 0.0
    }

    /// ABIL-9: the input counts as up when the grant has none.
    fn is_input_up(&self, run: Handle) -> bool {
        let input = self.world.run(run).and_then(|run| self.world.grant(run.grant)?.input.as_ref());
        input.is_none_or(|input| !self.world[run.actor].inputs.contains(input))
    }
}
