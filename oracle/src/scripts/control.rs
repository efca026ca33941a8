//! Runs blocks and control statements. After a wait, each takes its saved position and continues from there.

use super::{BlockPosition, ScriptFrame, ScriptHalt, ScriptRole, StatementPosition};
use crate::steps::Step;
use crate::world::Handle;
use gas_schema::{Action, CommitPart, Name, Script, Wait};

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
            (Action::While(test, body), _) => self.repeat_while(test, body, frame, within),
            (Action::ForTarget(body), _) => self.for_target(body, frame, within),
            (Action::Wait(variable, waits), _) => self.wait(variable.as_ref(), waits, frame, within),
            (Action::Native(name), _) => self.call_native(name, frame, within),
            (Action::Commit, ScriptRole::Ability { run, .. }) => {
                let parts = [CommitPart::Cooldown, CommitPart::Cost];
                self.commit(run, frame.scope.level, &parts).map_err(|_| self.cancel_own(run))
            }
            (Action::CommitOnly(part), ScriptRole::Ability { run, .. }) => {
                self.commit(run, frame.scope.level, &[*part]).map_err(|_| self.cancel_own(run))
            }
            (Action::Cancel, ScriptRole::Ability { run, .. }) => Err(self.cancel_own(run)),
            _ => {
                self.plain_statement(action, frame);
                Ok(())
            }
        }
    }

    /// ABIL-11: a script that cancels its own ability goes no further.
    pub(super) fn cancel_own(&mut self, run: Handle) -> ScriptHalt<StatementPosition> {
        self.cancel(run);
        ScriptHalt::Cancelled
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
