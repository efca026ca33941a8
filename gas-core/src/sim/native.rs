//! NUM-5: hands a native callback what it declared, and nothing else.

use super::eval::{Frame, Noise};
use super::script::{Entry, Halt, Script};
use super::{Reader, Sim};
use crate::num;
use crate::rules::{Code, Expr, NativeStatement, NativeTerm, Parameterized};
use crate::state::Locals;
use gas_schema::{ActionId, Acts, NATIVE_MEMORY, Next, ReadId, Reads, WaitId};

/// A template's variables, with its arguments made finite and a missing one 0.
#[inline]
fn bind(parameters: usize, slots: usize, arguments: &[f32], noise: &mut Noise) -> Locals {
    let mut locals = Locals::from_elem(0.0, slots);
    for (local, &argument) in locals.iter_mut().zip(arguments).take(parameters) {
        *local = num::finite(argument, &mut noise.non_finite);
    }
    locals
}

struct FormulaCall<'a> {
    reader: Reader<'a>,
    reads: &'a [Parameterized<Expr>],
    frame: &'a Frame<'a>,
    noise: &'a mut Noise,
}

impl Reads for FormulaCall<'_> {
    fn read_with(&mut self, read: ReadId, arguments: &[f32]) -> f32 {
        match self.reads.get(read.0) {
            Some(Parameterized { parameters: 0, body }) => self.reader.formula(body, self.frame, &[], self.noise),
            Some(Parameterized { parameters, body }) => {
                let locals = bind(*parameters, *parameters, arguments, self.noise);
                self.reader.formula(body, self.frame, &locals, self.noise)
            }
            None => 0.0,
        }
    }
}

impl Reader<'_> {
    pub(super) fn native_formula(self, native: &NativeTerm, frame: &Frame, noise: &mut Noise) -> f32 {
        let value = (native.body)(&mut FormulaCall { reader: self, reads: &native.reads, frame, noise });
        num::finite(value, &mut noise.non_finite)
    }
}

struct ScriptCall<'a, 'world> {
    sim: &'a mut Sim<'world>,
    native: &'a NativeStatement,
    script: Script<'a>,
    memory: [f32; NATIVE_MEMORY],
    woken: Option<(WaitId, usize)>,
    going: Result<(), Halt>,
}

impl Reads for ScriptCall<'_, '_> {
    fn read_with(&mut self, read: ReadId, arguments: &[f32]) -> f32 {
        let (frame, mut noise) = (self.script.frame, Noise::default());
        let mut call = FormulaCall { reader: self.sim.reader(), reads: &self.native.reads, frame, noise: &mut noise };
        let value = call.read_with(read, arguments);
        self.sim.absorb_noise(frame.bare, noise, self.script.subject());
        value
    }
}

impl Acts for ScriptCall<'_, '_> {
    fn act(&mut self, action: ActionId, arguments: &[f32]) -> bool {
        if let (Ok(()), Some(action)) = (self.going, self.native.actions.get(action.0)) {
            let mut noise = Noise::default();
            let mut locals = bind(action.parameters, action.body.slots, arguments, &mut noise);
            self.sim.absorb_noise(self.script.frame.bare, noise, self.script.subject());
            self.going = self.sim.run(&action.body, self.script, &mut locals, Entry::default());
        }
        self.going.is_ok()
    }

    fn memory(&mut self) -> &mut [f32; NATIVE_MEMORY] {
        &mut self.memory
    }

    fn woken(&self) -> Option<(WaitId, usize)> {
        self.woken
    }
}

impl Sim<'_> {
    pub(super) fn native_statement(
        &mut self,
        native: &NativeStatement,
        code: &Code,
        script: Script,
        locals: &mut [f32],
        mut woken: Option<(WaitId, usize)>,
    ) -> Result<(), Halt> {
        let (actor, subject) = (script.frame.bare, script.subject());
        let kept = native.memory..native.memory + NATIVE_MEMORY;
        loop {
            let mut call = ScriptCall { sim: self, native, script, memory: [0.0; NATIVE_MEMORY], woken, going: Ok(()) };
            if woken.is_some() {
                call.memory.copy_from_slice(&locals[kept.clone()]);
            }
            let next = (native.body)(&mut call);
            let (memory, ()) = (call.memory, call.going?);
            let (Next::Wait(wait, argument), Some(_)) = (next, script.run()) else { return Ok(()) };
            let Some((site, parameters)) = native.waits.get(wait.0) else { return Ok(()) };
            for (slot, value) in kept.clone().zip(memory).chain(parameters.map(|slot| (slot, argument))) {
                locals[slot] = self.finite(actor, value, subject);
            }
            woken = Some((wait, self.start_wait(code, *site, script, locals)?));
            self.pay(actor, subject).then_some(()).ok_or(Halt::Cancelled)?;
        }
    }
}
