//! Runs the scripts of hooks, executions and abilities, and records where an ability waits.

mod assignments;
mod control;
mod loops;
mod native;
mod statements;

use crate::abilities::{AbilityEnding, RunningAbility};
use crate::formulas::{FormulaScope, Variable, Variables, bind};
use crate::numbers::NonFiniteFlag;
use crate::rules::Rules;
use crate::steps::Step;
use crate::world::Handle;
use gas_schema::{Ability, Action, ActorNumber, AttributeName, Effect, Name, Operation, Script, Tag, Wait};
use native::NativeWait;
use std::borrow::Cow;
use std::sync::Arc;

/// A frame holds the state of one running script.
struct ScriptFrame<'a, 'r> {
    role: ScriptRole<'a>,
    scope: FormulaScope<'a>,
    variables: Variables,
    outputs: Vec<ExecutionOutput<'r>>,
    /// SPEC-7: an execution's script has added these tags.
    added_tags: Vec<Tag>,
    /// ABIL-9: the wait at this place in its list resumed the script.
    place: usize,
}

/// A script's role decides whether its statements act at once or are queued (STEP-2, ABIL-4).
#[derive(Clone, Copy)]
enum ScriptRole<'a> {
    Hook,
    Execution { effect: &'a Effect, name: &'a Name },
    Ability { run: Handle, ability: &'a Ability, targets: &'a [ActorNumber] },
}

/// An `output` is kept until the execution's script ends (FX-3). Its magnitude is already scaled by stacks.
pub(crate) struct ExecutionOutput<'r> {
    pub attribute: &'r AttributeName,
    pub operation: Operation,
    pub magnitude: f32,
}

/// A halt tells why a block or a statement did not run to its end. `T` is the position of the wait.
enum ScriptHalt<T> {
    Stopped,
    /// The ability has been cancelled already.
    Cancelled,
    Waits(T),
}

/// A waiting ability resumes at this position in a block.
#[derive(Clone, Debug)]
pub(crate) struct BlockPosition {
    statement: usize,
    /// This many variables were in scope before the block, and only they outlive it.
    outer_variables: usize,
    within: StatementPosition,
}

/// A waiting ability resumes at this position in a statement.
#[derive(Clone, Debug)]
enum StatementPosition {
    Wait,
    Native(NativeWait),
    Branch { then: bool, inner: Box<BlockPosition> },
    Pass { passes_left: usize, inner: Box<BlockPosition> },
    While { inner: Box<BlockPosition> },
    ForTarget { place: usize, inner: Box<BlockPosition> },
}

impl BlockPosition {
    /// ABIL-14: a position inside `for target` has the place of that pass's target.
    pub(crate) fn target_place(&self) -> Option<usize> {
        match &self.within {
            StatementPosition::ForTarget { place, .. } => Some(*place),
            StatementPosition::Branch { inner, .. }
            | StatementPosition::Pass { inner, .. }
            | StatementPosition::While { inner } => inner.target_place(),
            StatementPosition::Wait | StatementPosition::Native(_) => None,
        }
    }
}

impl<'a> ScriptFrame<'a, '_> {
    fn new(role: ScriptRole<'a>, scope: FormulaScope<'a>) -> Self {
        Self { role, scope, variables: Vec::new(), outputs: Vec::new(), added_tags: Vec::new(), place: 0 }
    }

    fn scope(&self) -> FormulaScope<'_> {
        FormulaScope { variables: &self.variables, ..self.scope }
    }
}

impl<T> ScriptHalt<T> {
    fn map<U>(self, wrap: impl FnOnce(T) -> U) -> ScriptHalt<U> {
        match self {
            Self::Stopped => ScriptHalt::Stopped,
            Self::Cancelled => ScriptHalt::Cancelled,
            Self::Waits(inner) => ScriptHalt::Waits(wrap(inner)),
        }
    }
}

impl<'r> Step<'r> {
    pub(crate) fn run_hook(&mut self, script: &'r Script, scope: FormulaScope<'_>) {
        _ = self.block(script, &mut ScriptFrame::new(ScriptRole::Hook, scope), None);
    }

    /// Runs an execution's script, and returns its outputs (FX-3) and the tags that it added (SPEC-7).
    pub(crate) fn run_execution(
        &mut self,
        effect: &Effect,
        name: &Name,
        scope: FormulaScope<'_>,
    ) -> (Vec<ExecutionOutput<'r>>, Vec<Tag>) {
        let mut frame = ScriptFrame::new(ScriptRole::Execution { effect, name }, scope);
        if let Some(script) = self.rules.execution(name) {
            _ = self.block(script, &mut frame, None);
        }
        (frame.outputs, frame.added_tags)
    }

    /// ABIL-3: an ability's script runs, from its start or its last wait, until it waits or ends.
    /// ABIL-17: the script takes its grant's level here, and keeps it for that long.
    pub(crate) fn run_ability(&mut self, handle: Handle, place: usize) {
        let Some(run) = self.world.run_mut(handle) else { return };
        let (ability, payload) = (&self.rules.abilities[run.ability], Arc::clone(&run.payload));
        let role = ScriptRole::Ability { run: handle, ability, targets: &payload.targets };
        let scope = FormulaScope::of_ability(handle.actor, run.level, &payload, Some(run.started));
        let mut frame =
            ScriptFrame { variables: std::mem::take(&mut run.variables), place, ..ScriptFrame::new(role, scope) };
        let position = run.position.take();
        match self.block(&ability.script, &mut frame, position) {
            Ok(()) | Err(ScriptHalt::Stopped) => self.end(handle, AbilityEnding::Normal),
            Err(ScriptHalt::Cancelled) => {}
            Err(ScriptHalt::Waits(position)) => {
                if let Some(run) = self.world.run_mut(handle) {
                    (run.position, run.variables) = (Some(position), frame.variables);
                }
            }
        }
    }
}

impl RunningAbility {
    /// Returns the ability's present waits as the rules wrote them, with the variables that are in scope there.
    pub(crate) fn awaited<'r>(&self, rules: &'r Rules) -> (&'r [Wait], Cow<'_, [Variable]>) {
        let (mut block, mut position) = (&rules.abilities[self.ability].script, self.position.as_ref());
        while let Some(BlockPosition { statement, within, .. }) = position {
            (block, position) = match (&block[*statement].action, within) {
                (Action::If(_, branch, _), StatementPosition::Branch { then: true, inner })
                | (Action::If(_, _, branch), StatementPosition::Branch { then: false, inner })
                | (Action::Repeat(_, branch), StatementPosition::Pass { inner, .. })
                | (Action::While(_, branch), StatementPosition::While { inner })
                | (Action::ForTarget(branch), StatementPosition::ForTarget { inner, .. }) => (branch, Some(&**inner)),
                (Action::Wait(_, waits), _) => return (waits, Cow::Borrowed(&self.variables)),
                (Action::Native(name), StatementPosition::Native(paused)) => {
                    let Some(template) = rules.native(name).map(|native| &native.waits[paused.wait.0]) else { break };
                    let variables = bind(&NonFiniteFlag::default(), &template.parameters, &[paused.argument]);
                    return (&template.body, Cow::Owned(variables));
                }
                _ => break,
            };
        }
        (&[], Cow::Borrowed(&[]))
    }
}
