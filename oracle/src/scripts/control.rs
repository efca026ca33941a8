//! Blocks, and the statements that choose what runs next. Each is given where it waited, if it is going on.

use super::{Bookmark, Frame, Halt, Home, Within};
use crate::numbers::count;
use crate::steps::Step;
use gas_schema::{Action, Formula, Name, Script, Wait};

impl<'r> Step<'r> {
    /// A variable lasts to the end of its block.
    pub(super) fn block(
        &mut self,
        script: &'r Script,
        frame: &mut Frame<'_, 'r>,
        bookmark: Option<Bookmark>,
    ) -> Result<(), Halt<Bookmark>> {
        let (first, outer_variables, mut within) = match bookmark {
            Some(bookmark) => (bookmark.statement, bookmark.outer_variables, Some(bookmark.within)),
            None => (0, frame.variables.len(), None),
        };
        for (statement, written) in script.iter().enumerate().skip(first) {
            self.statement(&written.action, frame, within.take())
                .map_err(|halt| halt.map(|within| Bookmark { statement, outer_variables, within }))?;
        }
        frame.variables.truncate(outer_variables);
        Ok(())
    }

    fn statement(
        &mut self,
        action: &'r Action,
        frame: &mut Frame<'_, 'r>,
        within: Option<Within>,
    ) -> Result<(), Halt<Within>> {
        match (action, frame.home) {
            (Action::Stop, _) => Err(Halt::Stopped),
            (Action::If(test, yes, no), _) => {
                let (then, inner) = match within {
                    Some(Within::Branch { then, inner }) => (then, Some(*inner)),
                    _ => (self.compute(test, &frame.scope()) != 0.0, None),
                };
                self.block(if then { yes } else { no }, frame, inner)
                    .map_err(|halt| halt.map(|inner| Within::Branch { then, inner: Box::new(inner) }))
            }
            (Action::Repeat(passes, body), _) => self.repeat(passes, body, frame, within),
            (Action::Wait(variable, waits), _) => self.wait(variable.as_ref(), waits, frame, within),
            (Action::Native(name), _) => self.call_native(name, frame, within),
            (Action::Commit, Home::Ability { run, .. }) => self.commit(run).map_err(|_| {
                self.cancel(run);
                Halt::Cancelled
            }),
            _ => {
                self.plain_statement(action, frame);
                Ok(())
            }
        }
    }

    /// ABIL-4: the count is computed once.
    fn repeat(
        &mut self,
        passes: &Formula,
        body: &'r Script,
        frame: &mut Frame<'_, 'r>,
        within: Option<Within>,
    ) -> Result<(), Halt<Within>> {
        let (mut passes_left, mut unfinished) = match within {
            Some(Within::Pass { passes_left, inner }) => (passes_left, Some(*inner)),
            _ => (count(self.compute(passes, &frame.scope())), None),
        };
        while unfinished.is_some() || passes_left > 0 {
            if unfinished.is_none() {
                self.pay_for_pass(frame)?;
                passes_left -= 1;
            }
            self.block(body, frame, unfinished.take())
                .map_err(|halt| halt.map(|inner| Within::Pass { passes_left, inner: Box::new(inner) }))?;
        }
        Ok(())
    }

    /// STEP-3: a pass pays as it starts, and the ability is cancelled if it cannot.
    pub(super) fn pay_for_pass(&mut self, frame: &Frame<'_, 'r>) -> Result<(), Halt<Within>> {
        let Home::Ability { run, name, .. } = frame.home else { return Err(Halt::Stopped) };
        if !self.pay(run.actor, name) {
            self.cancel(run);
            return Err(Halt::Cancelled);
        }
        Ok(())
    }

    /// ABIL-9
    fn wait(
        &mut self,
        variable: Option<&Name>,
        waits: &[Wait],
        frame: &mut Frame<'_, 'r>,
        within: Option<Within>,
    ) -> Result<(), Halt<Within>> {
        let Home::Ability { run, .. } = frame.home else { return Ok(()) };
        let place = match within {
            Some(_) => frame.place,
            None => self.begin_wait(run, waits, &frame.scope()).ok_or(Halt::Waits(Within::Wait))?,
        };
        frame.variables.extend(variable.map(|name| (name.clone(), place as f32)));
        Ok(())
    }
}
