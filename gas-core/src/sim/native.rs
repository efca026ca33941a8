//! Runs native callbacks, and gives each access only to what it declared (NUM-5).

use super::formulas::EvalSideEffects;
use super::scope::FormulaScope;
use super::scripts::{ScriptHalt, ScriptRun};
use super::{Simulation, StateReader};
use crate::numbers;
use crate::rules::{CompiledScript, Expr, NativeStatement, NativeTerm, Parameterized};
use crate::state::Locals;
use gas_schema::{ActionId, Acts, NATIVE_MEMORY, Next, ReadId, Reads, WaitId};

/// Makes the variables of a declared read or action. Arguments are made finite, and a missing one is 0.
#[inline]
fn bind(parameters: usize, slots: usize, arguments: &[f32], side_effects: &mut EvalSideEffects) -> Locals {
    let mut locals = Locals::from_elem(0.0, slots);
    for (local, &argument) in locals.iter_mut().zip(arguments).take(parameters) {
        *local = numbers::finite(argument, &mut side_effects.non_finite);
    }
    locals
}

/// The declared reads that a native callback can make during one call.
struct FormulaCall<'a> {
    reader: StateReader<'a>,
    reads: &'a [Parameterized<Expr>],
    scope: &'a FormulaScope<'a>,
    side_effects: &'a mut EvalSideEffects,
}

impl Reads for FormulaCall<'_> {
    fn read_with(&mut self, read: ReadId, arguments: &[f32]) -> f32 {
        match self.reads.get(read.0) {
            Some(Parameterized { parameters: 0, body }) => {
                self.reader.formula(body, self.scope, &[], self.side_effects)
            }
            Some(Parameterized { parameters, body }) => {
                let locals = bind(*parameters, *parameters, arguments, self.side_effects);
                self.reader.formula(body, self.scope, &locals, self.side_effects)
            }
            None => 0.0,
        }
    }
}

impl StateReader<'_> {
    pub(super) fn native_formula(
        self,
        native: &NativeTerm,
        scope: &FormulaScope,
        side_effects: &mut EvalSideEffects,
    ) -> f32 {
        let value = (native.body)(&mut FormulaCall { reader: self, reads: &native.reads, scope, side_effects });
        numbers::finite(value, &mut side_effects.non_finite)
    }
}

/// The declared reads and actions, and the memory, that a native statement can use during one call.
struct ScriptCall<'a, 'world> {
    sim: &'a mut Simulation<'world>,
    native: &'a NativeStatement,
    script: ScriptRun<'a>,
    memory: [f32; NATIVE_MEMORY],
    woken: Option<(WaitId, usize)>,
    status: Result<(), ScriptHalt>,
}

impl Reads for ScriptCall<'_, '_> {
    fn read_with(&mut self, read: ReadId, arguments: &[f32]) -> f32 {
        let (scope, mut side_effects) = (self.script.scope, EvalSideEffects::default());
        let mut call = FormulaCall {
            reader: self.sim.reader(),
            reads: &self.native.reads,
            scope,
            side_effects: &mut side_effects,
        };
        let value = call.read_with(read, arguments);
        self.sim.apply_side_effects(scope.bare, side_effects, self.script.subject());
        value
    }
}

impl Acts for ScriptCall<'_, '_> {
    fn act(&mut self, action: ActionId, arguments: &[f32]) -> bool {
        if let (Ok(()), Some(action)) = (self.status, self.native.actions.get(action.0)) {
            let mut side_effects = EvalSideEffects::default();
            let mut locals = bind(action.parameters, action.body.slots, arguments, &mut side_effects);
            self.sim.apply_side_effects(self.script.scope.bare, side_effects, self.script.subject());
            self.status = self.sim.run(&action.body, self.script, &mut locals, 0);
        }
        self.status.is_ok()
    }

    fn memory(&mut self) -> &mut [f32; NATIVE_MEMORY] {
        &mut self.memory
    }

    fn woken(&self) -> Option<(WaitId, usize)> {
        self.woken
    }
}

impl Simulation<'_> {
    #[inline(never)]
    pub(super) fn native_statement(
        &mut self,
        native: &NativeStatement,
        code: &CompiledScript,
        script: ScriptRun,
        locals: &mut [f32],
        mut woken: Option<(WaitId, usize)>,
    ) -> Result<(), ScriptHalt> {
        let (actor, subject) = (script.scope.bare, script.subject());
        let kept = native.memory..native.memory + NATIVE_MEMORY;
        loop {
            let mut call =
                ScriptCall { sim: self, native, script, memory: [0.0; NATIVE_MEMORY], woken, status: Ok(()) };
            if woken.is_some() {
                call.memory.copy_from_slice(&locals[kept.clone()]);
            }
            let next = (native.body)(&mut call);
            let (memory, ()) = (call.memory, call.status?);
            let (Next::Wait(wait, argument), Some(_)) = (next, script.run()) else { return Ok(()) };
            let Some((site, parameters)) = native.waits.get(wait.0) else { return Ok(()) };
            for (slot, value) in kept.clone().zip(memory).chain(parameters.map(|slot| (slot, argument))) {
                locals[slot] = self.finite(actor, value, subject);
            }
            woken = Some((wait, self.start_wait(code, *site, script, locals)?));
            self.pay_for_pass(script)?;
        }
    }
}
