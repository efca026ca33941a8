//! Runs blocks and control statements. After a wait, each takes its saved position and continues from there.

use super::{BlockPosition, ScriptFrame, ScriptHalt, ScriptRole, StatementPosition};
use crate::numbers::count;
use crate::steps::Step;
use gas_schema::{Action, Formula, Name, Script, Wait};

impl<'r> Step<'r> {
    /// A variable lasts to the end of its block.
    pub(super) fn block(
        &mut self,
        script: &'r Script,
        frame: &mut ScriptFrame<'_, 'r>,
        position: Option<BlockPosition>,
    ) -> Result<(), ScriptHalt<BlockPosition>> {
        let (first, outer_variables, mut within) = match position {
            Some(position) => (position.statement, position.outer_variables, Some(position.within)),
            None => (0, frame.variables.len(), None),
        };
        for (statement, written) in script.iter().enumerate().skip(first) {
            self.statement(&written.action, frame, within.take())
                .map_err(|halt| halt.map(|within| BlockPosition { statement, outer_variables, within }))?;
        }
        frame.variables.truncate(outer_variables);
        Ok(())
    }

    fn statement(
        &mut self,
        action: &'r Action,
        frame: &mut ScriptFrame<'_, 'r>,
        within: Option<StatementPosition>,
    ) -> Result<(), ScriptHalt<StatementPosition>> {
        match (action, frame.role) {
            (Action::Stop, _) => Err(ScriptHalt::Stopped),
            (Action::If(test, yes, no), _) => {
                let (then, inner) = match within {
                    Some(StatementPosition::Branch { then, inner }) => (then, Some(*inner)),
                    _ => (self.compute(test, &frame.scope()) != 0.0, None),
                };
                self.block(if then { yes } else { no }, frame, inner)
                    .map_err(|halt| halt.map(|inner| StatementPosition::Branch { then, inner: Box::new(inner) }))
            }
            (Action::Repeat(passes, body), _) => self.repeat(passes, body, frame, within),
            (Action::Wait(variable, waits), _) => self.wait(variable.as_ref(), waits, frame, within),
            (Action::Native(name), _) => self.call_native(name, frame, within),
            (Action::Commit, ScriptRole::Ability { run, .. }) => self.commit(run).map_err(|_| {
                self.cancel(run);
                ScriptHalt::Cancelled
            }),
            _ => {
                self.plain_statement(action, frame);
                Ok(())
            }
        }
    }

    /// ABIL-4: the count of a `repeat` is computed once, so a wait saves the passes that are left.
    fn repeat(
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

    /// STEP-3: a pass pays as it starts, and a pass that cannot pay cancels the ability.
    pub(super) fn pay_for_pass(&mut self, frame: &ScriptFrame<'_, 'r>) -> Result<(), ScriptHalt<StatementPosition>> {
        let ScriptRole::Ability { run, name, .. } = frame.role else { return Err(ScriptHalt::Stopped) };
        if !self.pay(run.actor, name) {
            self.cancel(run);
            return Err(ScriptHalt::Cancelled);
        }
        Ok(())
    }

    /// ABIL-9: a wait halts the script, and on resuming gives the place of the wait that ended.
    fn wait(
        &mut self,
        variable: Option<&Name>,
        waits: &[Wait],
        frame: &mut ScriptFrame<'_, 'r>,
        within: Option<StatementPosition>,
    ) -> Result<(), ScriptHalt<StatementPosition>> {
        let ScriptRole::Ability { run, .. } = frame.role else { return Ok(()) };
        let place = match within {
            Some(_) => frame.place,
            None => self.begin_wait(run, waits, &frame.scope()).ok_or(ScriptHalt::Waits(StatementPosition::Wait))?,
        };
        frame.variables.extend(variable.map(|name| (name.clone(), place as f32)));
        Ok(())
    }
}
