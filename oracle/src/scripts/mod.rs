//! Running scripts: hooks, executions and abilities, and how an ability finds its place again after a wait.

mod control;
mod native;
mod statements;

use crate::abilities::{Ending, Run};
use crate::formulas::{Scope, Variable, Variables, bind};
use crate::numbers::Sieve;
use crate::rules::Rules;
use crate::steps::Step;
use crate::world::Handle;
use gas_schema::{Action, ActorNumber, AttributeName, Effect, Name, Operation, Script, Wait};
use native::NativeWait;
use std::borrow::Cow;
use std::sync::Arc;

/// A script as it runs.
struct Frame<'a, 'r> {
    home: Home<'a>,
    scope: Scope<'a>,
    variables: Variables,
    outputs: Vec<Output<'r>>,
    /// ABIL-9: the place of the wait that resumed it.
    place: usize,
}

/// Whose script it is.
#[derive(Clone, Copy)]
enum Home<'a> {
    Hook,
    Execution { effect: &'a Effect, name: &'a Name },
    Ability { run: Handle, name: &'a Name, targets: &'a [ActorNumber] },
}

/// What an execution's `output` gave, after STACK-2.
pub(crate) struct Output<'r> {
    pub attribute: &'r AttributeName,
    pub operation: Operation,
    pub magnitude: f32,
}

/// Why a block or a statement did not run to its end. `T` tells where it waits.
enum Halt<T> {
    Stopped,
    /// The ability has been cancelled already.
    Cancelled,
    Waits(T),
}

/// Where in a block an ability waits.
#[derive(Clone, Debug)]
pub(crate) struct Bookmark {
    statement: usize,
    /// How many variables were in scope before the block.
    outer_variables: usize,
    within: Within,
}

/// Where in a statement an ability waits.
#[derive(Clone, Debug)]
enum Within {
    Wait,
    Native(NativeWait),
    Branch { then: bool, inner: Box<Bookmark> },
    Pass { passes_left: usize, inner: Box<Bookmark> },
}

impl<'a> Frame<'a, '_> {
    fn new(home: Home<'a>, scope: Scope<'a>) -> Self {
        Self { home, scope, variables: Vec::new(), outputs: Vec::new(), place: 0 }
    }

    fn scope(&self) -> Scope<'_> {
        Scope { variables: &self.variables, ..self.scope }
    }
}

impl<T> Halt<T> {
    fn map<U>(self, wrap: impl FnOnce(T) -> U) -> Halt<U> {
        match self {
            Self::Stopped => Halt::Stopped,
            Self::Cancelled => Halt::Cancelled,
            Self::Waits(inner) => Halt::Waits(wrap(inner)),
        }
    }
}

impl<'r> Step<'r> {
    pub(crate) fn run_hook(&mut self, script: &'r Script, scope: Scope<'_>) {
        _ = self.block(script, &mut Frame::new(Home::Hook, scope), None);
    }

    /// FX-3: runs an execution's script, and gives its outputs.
    pub(crate) fn run_execution(&mut self, effect: &Effect, name: &Name, scope: Scope<'_>) -> Vec<Output<'r>> {
        let mut frame = Frame::new(Home::Execution { effect, name }, scope);
        if let Some(script) = self.rules.execution(name) {
            _ = self.block(script, &mut frame, None);
        }
        frame.outputs
    }

    /// ABIL-3: runs an ability's script, from where it waited if it did, until it waits or ends.
    pub(crate) fn run_ability(&mut self, handle: Handle, place: usize) {
        let Some(run) = self.world.run_mut(handle) else { return };
        let (ability, cause) = (&self.rules.abilities[run.ability], Arc::clone(&run.cause));
        let home = Home::Ability { run: handle, name: &ability.name, targets: &cause.targets };
        let scope = Scope::of_ability(handle.actor, run.level, &cause, Some(run.started));
        let mut frame = Frame { variables: std::mem::take(&mut run.variables), place, ..Frame::new(home, scope) };
        let bookmark = run.bookmark.take();
        match self.block(&ability.script, &mut frame, bookmark) {
            Ok(()) | Err(Halt::Stopped) => self.end(handle, Ending::Normal),
            Err(Halt::Cancelled) => {}
            Err(Halt::Waits(bookmark)) => {
                if let Some(run) = self.world.run_mut(handle) {
                    (run.bookmark, run.variables) = (Some(bookmark), frame.variables);
                }
            }
        }
    }
}

impl Run {
    /// What it waits for as the rules wrote it, with the variables that are in scope there.
    pub(crate) fn awaited<'r>(&self, rules: &'r Rules) -> (&'r [Wait], Cow<'_, [Variable]>) {
        let (mut block, mut bookmark) = (&rules.abilities[self.ability].script, self.bookmark.as_ref());
        while let Some(Bookmark { statement, within, .. }) = bookmark {
            (block, bookmark) = match (&block[*statement].action, within) {
                (Action::If(_, branch, _), Within::Branch { then: true, inner })
                | (Action::If(_, _, branch), Within::Branch { then: false, inner })
                | (Action::Repeat(_, branch), Within::Pass { inner, .. }) => (branch, Some(&**inner)),
                (Action::Wait(_, waits), _) => return (waits, Cow::Borrowed(&self.variables)),
                (Action::Native(name), Within::Native(paused)) => {
                    let Some(template) = rules.native(name).map(|native| &native.waits[paused.wait.0]) else { break };
                    return (
                        &template.body,
                        Cow::Owned(bind(&Sieve::default(), &template.parameters, &[paused.argument])),
                    );
                }
                _ => break,
            };
        }
        (&[], Cow::Borrowed(&[]))
    }
}
