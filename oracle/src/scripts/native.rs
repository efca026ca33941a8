//! NUM-5: a native callback as a statement.

use super::{Frame, Halt, Home, Within};
use crate::formulas::{Scope, bind};
use crate::steps::Step;
use gas_schema::{ActionId, Acts, NATIVE_MEMORY, Name, Native, NativeBody, Next, ReadId, Reads, WaitId};

/// A callback between one call and the next.
#[derive(Clone, Debug)]
pub(super) struct NativeWait {
    pub wait: WaitId,
    pub argument: f32,
    memory: [f32; NATIVE_MEMORY],
}

/// What a native script is handed.
struct Handed<'h, 'a, 'r> {
    step: &'h mut Step<'r>,
    frame: &'h mut Frame<'a, 'r>,
    native: &'r Native,
    memory: [f32; NATIVE_MEMORY],
    woken: Option<(WaitId, usize)>,
    /// Set once an action has stopped the script or cancelled the ability.
    halt: Option<Halt<Within>>,
}

impl<'r> Step<'r> {
    pub(super) fn call_native(
        &mut self,
        name: &Name,
        frame: &mut Frame<'_, 'r>,
        within: Option<Within>,
    ) -> Result<(), Halt<Within>> {
        let Some(native @ Native { body: NativeBody::Script(callback), .. }) = self.rules.native(name) else {
            return Ok(());
        };
        let (mut memory, mut woken) = match within {
            Some(Within::Native(paused)) => (paused.memory, Some((paused.wait, frame.place))),
            _ => ([0.0; NATIVE_MEMORY], None),
        };
        loop {
            let mut handed = Handed { step: self, frame, native, memory, woken, halt: None };
            let next = callback(&mut handed);
            memory = handed.memory;
            handed.halt.map_or(Ok(()), Err)?;
            // Outside an ability a wait is the same as being done, and so is one that was not declared.
            let (Next::Wait(wait, argument), Home::Ability { run, .. }) = (next, frame.home) else { return Ok(()) };
            let Some(template) = native.waits.get(wait.0) else { return Ok(()) };
            memory = memory.map(|number| self.world.sieve.finite(number));
            let argument = self.world.sieve.finite(argument);
            let variables = bind(&self.world.sieve, &template.parameters, &[argument]);
            match self.begin_wait(run, &template.body, &Scope { variables: &variables, ..frame.scope }) {
                None => return Err(Halt::Waits(Within::Native(NativeWait { wait, argument, memory }))),
                Some(place) => woken = Some((wait, place)),
            }
            self.pay_for_pass(frame)?;
        }
    }
}

impl Reads for Handed<'_, '_, '_> {
    fn read_with(&mut self, read: ReadId, arguments: &[f32]) -> f32 {
        let Some(template) = self.native.reads.get(read.0) else { return 0.0 };
        let variables = bind(&self.step.world.sieve, &template.parameters, arguments);
        self.step.compute(&template.body, &Scope { variables: &variables, ..self.frame.scope })
    }
}

impl Acts for Handed<'_, '_, '_> {
    fn act(&mut self, action: ActionId, arguments: &[f32]) -> bool {
        if let (None, Some(template)) = (&self.halt, self.native.actions.get(action.0)) {
            let outer = std::mem::replace(
                &mut self.frame.variables,
                bind(&self.step.world.sieve, &template.parameters, arguments),
            );
            // An action never waits, since the rules were checked.
            self.halt = self.step.block(&template.body, self.frame, None).err().map(|halt| halt.map(|_| Within::Wait));
            self.frame.variables = outer;
        }
        self.halt.is_none()
    }

    fn memory(&mut self) -> &mut [f32; NATIVE_MEMORY] {
        &mut self.memory
    }

    fn woken(&self) -> Option<(WaitId, usize)> {
        self.woken
    }
}
