//! Calls a native callback that stands as a statement, and calls it again after each wait (NUM-5).

use super::{ScriptFrame, ScriptHalt, ScriptRole, StatementPosition};
use crate::formulas::{FormulaScope, bind};
use crate::steps::Step;
use gas_schema::{ActionId, Acts, NATIVE_MEMORY, Name, Native, NativeBody, Next, ReadId, Reads, WaitId};

/// A waiting callback keeps these values until its next call.
#[derive(Clone, Debug)]
pub(super) struct NativeWait {
    pub wait: WaitId,
    pub argument: f32,
    memory: [f32; NATIVE_MEMORY],
}

/// NUM-5: a native script reaches the world only through the reads and actions that it declares.
struct NativeScriptAccess<'h, 'a, 'r> {
    step: &'h mut Step<'r>,
    frame: &'h mut ScriptFrame<'a, 'r>,
    native: &'r Native,
    memory: [f32; NATIVE_MEMORY],
    woken: Option<(WaitId, usize)>,
    /// Once an action has stopped the script or cancelled the ability, later actions do nothing.
    halt: Option<ScriptHalt<StatementPosition>>,
}

impl<'r> Step<'r> {
    pub(super) fn call_native(
        &mut self,
        name: &Name,
        frame: &mut ScriptFrame<'_, 'r>,
        within: Option<StatementPosition>,
    ) -> Result<(), ScriptHalt<StatementPosition>> {
        let Some(native @ Native { body: NativeBody::Script(callback), .. }) = self.rules.native(name) else {
            return Ok(());
        };
        let (mut memory, mut woken) = match within {
            Some(StatementPosition::Native(paused)) => (paused.memory, Some((paused.wait, frame.place))),
            _ => ([0.0; NATIVE_MEMORY], None),
        };
        loop {
            let mut access = NativeScriptAccess { step: self, frame, native, memory, woken, halt: None };
            let next = callback(&mut access);
            memory = access.memory;
            access.halt.map_or(Ok(()), Err)?;
            // The callback is done if it returns a wait outside an ability, or a wait that it did not declare.
            let (Next::Wait(wait, argument), ScriptRole::Ability { run, .. }) = (next, frame.role) else {
                return Ok(());
            };
            let Some(template) = native.waits.get(wait.0) else { return Ok(()) };
            memory = memory.map(|number| self.world.finite(number));
            let argument = self.world.finite(argument);
            let variables = bind(&self.world.non_finite, &template.parameters, &[argument]);
            let paused = StatementPosition::Native(NativeWait { wait, argument, memory });
            let scope = FormulaScope { variables: &variables, ..frame.scope };
            woken = Some((wait, self.begin_wait(run, &template.body, &scope).ok_or(ScriptHalt::Waits(paused))?));
            self.pay_for_pass(frame)?;
        }
    }
}

impl Reads for NativeScriptAccess<'_, '_, '_> {
    fn read_with(&mut self, read: ReadId, arguments: &[f32]) -> f32 {
        let Some(template) = self.native.reads.get(read.0) else { return 0.0 };
        let variables = bind(&self.step.world.non_finite, &template.parameters, arguments);
        self.step.compute(&template.body, &FormulaScope { variables: &variables, ..self.frame.scope })
    }
}

impl Acts for NativeScriptAccess<'_, '_, '_> {
    fn act(&mut self, action: ActionId, arguments: &[f32]) -> bool {
        if let (None, Some(template)) = (&self.halt, self.native.actions.get(action.0)) {
            let parameters = bind(&self.step.world.non_finite, &template.parameters, arguments);
            let outer = std::mem::replace(&mut self.frame.variables, parameters);
            // An action never waits, since the rules were checked.
            let halt = self.step.block(&template.body, self.frame, None).err();
            self.halt = halt.map(|halt| halt.map(|_| StatementPosition::Wait));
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
