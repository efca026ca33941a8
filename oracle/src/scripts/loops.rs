//! Runs an ability's loops, and pays for each pass (ABIL-4, ABIL-11, ABIL-14, STEP-3).

use super::{ScriptFrame, ScriptHalt, ScriptRole, StatementPosition};
use crate::numbers::count;
use crate::steps::Step;
use gas_schema::{Formula, Script};

impl<'r> Step<'r> {
    /// ABIL-4: the count of a `repeat` is computed once, so a wait saves the passes that are left.
    pub(super) fn repeat(
        &mut self,
        passes: &Formula,
        body: &'r Script,
        frame: &mut ScriptFrame<'_, 'r>,
        within: Option<StatementPosition>,
    ) -> Result<(), ScriptHalt<StatementPosition>> {
        let (mut passes_left, mut unfinished) = match within {
            Some(StatementPosition::Pass { passes_left, inner }) => (passes_left, Some(*inner)),
            _ => (count(self.compute(passes, &frame.scope())), None),
        };
        while unfinished.is_some() || passes_left > 0 {
            if unfinished.is_none() {
                self.pay_for_pass(frame)?;
                passes_left -= 1;
            }
            self.block(body, frame, unfinished.take())
                .map_err(|halt| halt.map(|inner| StatementPosition::Pass { passes_left, inner: Box::new(inner) }))?;
        }
        Ok(())
    }

    /// ABIL-11: `while` computes its test before each pass, and ends when that is zero.
    pub(super) fn repeat_while(
        &mut self,
        test: &Formula,
        body: &'r Script,
        frame: &mut ScriptFrame<'_, 'r>,
        within: Option<StatementPosition>,
    ) -> Result<(), ScriptHalt<StatementPosition>> {
        let mut unfinished = match within {
            Some(StatementPosition::While { inner }) => Some(*inner),
            _ => None,
        };
        while unfinished.is_some() || self.compute(test, &frame.scope()) != 0.0 {
            if unfinished.is_none() {
                self.pay_for_pass(frame)?;
            }
            self.block(body, frame, unfinished.take())
                .map_err(|halt| halt.map(|inner| StatementPosition::While { inner: Box::new(inner) }))?;
        }
        Ok(())
    }

    /// ABIL-14: `for target` keeps only the number of its pass, so an event may replace the targets during a wait.
    pub(super) fn for_target(
        &mut self,
        body: &'r Script,
        frame: &mut ScriptFrame<'_, 'r>,
        within: Option<StatementPosition>,
    ) -> Result<(), ScriptHalt<StatementPosition>> {
        let (outer_role, outer_scope) = (frame.role, frame.scope);
        let ScriptRole::Ability { run, ability, targets } = outer_role else { return Ok(()) };
        let (mut place, mut unfinished) = match within {
            Some(StatementPosition::ForTarget { place, inner }) => (place, Some(*inner)),
            _ => (0, None),
        };
        while unfinished.is_some() || place < targets.len() {
            if unfinished.is_none() {
                self.pay_for_pass(frame)?;
            }
            // Inside the block, the ability has only the target at this place, or none.
            frame.role = ScriptRole::Ability { run, ability, targets: targets.get(place..=place).unwrap_or(&[]) };
            frame.scope.target = targets.get(place).copied().unwrap_or(run.actor);
            let pass = self.block(body, frame, unfinished.take());
            (frame.role, frame.scope) = (outer_role, outer_scope);
            pass.map_err(|halt| halt.map(|inner| StatementPosition::ForTarget { place, inner: Box::new(inner) }))?;
            place += 1;
        }
        Ok(())
    }

    /// STEP-3: a pass pays as it starts, and a pass that cannot pay cancels the ability.
    pub(super) fn pay_for_pass(&mut self, frame: &ScriptFrame<'_, 'r>) -> Result<(), ScriptHalt<StatementPosition>> {
        let ScriptRole::Ability { run, ability, .. } = frame.role else { return Err(ScriptHalt::Stopped) };
        if self.pay(run.actor, &ability.name) { Ok(()) } else { Err(self.cancel_own(run)) }
    }
}
