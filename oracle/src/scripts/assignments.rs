//! Assigns to a variable or to an attribute's base (NUM-7, STEP-2).

use super::{ScriptFrame, ScriptRole};
use crate::steps::Step;
use gas_schema::{ActorNumber, Assignment, AttributeName};

/// STEP-3: an assignment inside this many others is dropped, so that hooks cannot recurse forever.
const MAX_ASSIGNMENT_DEPTH: u32 = 16;

impl Step<'_> {
    /// NUM-7: a name means the variable that is in scope, unless the script is a hook and it also means an attribute.
    /// A callback's action that assigns such a name outside a hook was refused at load.
    pub(super) fn assign(
        &mut self,
        name: &AttributeName,
        assignment: Assignment,
        value: f32,
        frame: &mut ScriptFrame<'_, '_>,
    ) {
        if matches!(frame.role, ScriptRole::Hook) && self.rules.attribute(name).is_some() {
            self.assign_attribute(frame.scope.default_actor, name, assignment, value);
        } else if let Some((_, held)) = frame.variables.iter_mut().rfind(|(variable, _)| *variable == name.name) {
            *held = self.world.finite(combine(*held, assignment, value));
        }
    }

    /// STEP-2: an assignment writes the base at once. STEP-3: an assignment too deep is dropped before it pays.
    fn assign_attribute(&mut self, owner: ActorNumber, name: &AttributeName, assignment: Assignment, value: f32) {
        if self.assignments >= MAX_ASSIGNMENT_DEPTH {
            return self.warn_of_runaway(owner, &name.name);
        }
        let (Some(attribute), true) = (self.rules.attribute(name), self.pay(owner, &name.name)) else { return };
        let Some(base) = self.world[owner].value(attribute).map(|value| value.base) else { return };
        self.assignments += 1;
        self.write_base(owner, attribute, self.world.finite(combine(base, assignment, value)));
        self.assignments -= 1;
    }
}

fn combine(old: f32, assignment: Assignment, value: f32) -> f32 {
    match assignment {
        Assignment::Set => value,
        Assignment::Add => old + value,
        Assignment::Subtract => old - value,
        Assignment::Multiply => old * value,
        Assignment::Divide => old / value,
    }
}
