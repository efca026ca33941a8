//! Runs the scripts of hooks, executions and abilities.

use super::formulas::EvalSideEffects;
use super::scope::FormulaScope;
use super::stacking::scaled;
use super::work::{Output, QueuedAction};
use super::{OccurrenceKind, Simulation};
use crate::event::{Subject, TraceKind};
use crate::id::*;
use crate::numbers;
use crate::rules::{ActionOp, CompiledScript, Op, TargetLoop, ValueUse};
use crate::state::{AttributeData, Locals};
use gas_schema::{Assignment, Operation, WaitId};

/// STEP-3: an assignment inside this many others is dropped, so that hooks cannot recurse forever.
const MOST_OPEN_ASSIGNMENTS: u8 = 16;

#[derive(Clone, Copy)]
pub(super) enum ScriptOwner<'a> {
    Hook(AttributeId),
    /// An execution, with the stack count that its outputs are scaled by.
    Execution(ExecutionId, u16),
    Ability {
        ability: AbilityId,
        run: Serial,
        targets: &'a [Actor],
    },
}

/// The scope and the owner of a script that is running.
#[derive(Clone, Copy)]
pub(super) struct ScriptRun<'a> {
    pub scope: &'a FormulaScope<'a>,
    pub owner: ScriptOwner<'a>,
}

impl<'a> ScriptRun<'a> {
    #[inline]
    pub fn subject(&self) -> Subject {
        match self.owner {
            ScriptOwner::Hook(attribute) => Subject::Attribute(attribute),
            ScriptOwner::Execution(execution, _) => Subject::Execution(execution),
            ScriptOwner::Ability { ability, .. } => Subject::Ability(ability),
        }
    }

    /// The targets of an ability. Other scripts have none.
    fn targets(&self) -> &'a [Actor] {
        match self.owner {
            ScriptOwner::Ability { targets, .. } => targets,
            ScriptOwner::Hook(_) | ScriptOwner::Execution(..) => &[],
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ScriptHalt {
    Stopped,
    Cancelled,
    Waiting,
}

/// The position at which a script starts or resumes.
#[derive(Clone, Copy, Default)]
pub(super) struct ResumePoint {
    pub op: usize,
    /// For a native callback, the wait that is over and its place.
    pub woken: Option<(WaitId, usize)>,
    /// The `for target` whose pass is to be finished first.
    pub target_loop: Option<TargetLoop>,
}

impl Simulation<'_> {
    #[inline(always)]
    pub(super) fn run_hook(&mut self, code: &CompiledScript, attribute: AttributeId, scope: &FormulaScope) {
        if !self.work.skips_hooks {
            self.run_whole(code, ScriptRun { scope, owner: ScriptOwner::Hook(attribute) });
        }
    }

    #[inline(always)]
    pub(super) fn run_execution(&mut self, execution: ExecutionId, scope: &FormulaScope, scale: u16) {
        let code = &self.rules.executions[execution.index()];
        self.run_whole(code, ScriptRun { scope, owner: ScriptOwner::Execution(execution, scale) });
    }

    #[inline(always)]
    fn run_whole(&mut self, code: &CompiledScript, script: ScriptRun) {
        let mut few = [0.0; 8];
        match few.get_mut(..code.slots) {
            Some(locals) => drop(self.run(code, script, locals, 0)),
            None => drop(self.run(code, script, &mut Locals::from_elem(0.0, code.slots), 0)),
        }
    }

    /// As [`Self::run`], from where an ability was waiting.
    pub(super) fn run_from(
        &mut self,
        code: &CompiledScript,
        script: ScriptRun,
        locals: &mut [f32],
        entry: ResumePoint,
    ) -> Result<(), ScriptHalt> {
        let next = match (entry.target_loop, code.ops.get(entry.op)) {
            (Some(target_loop), _) => {
                self.run_for_target(code, script, locals, target_loop, ResumePoint { target_loop: None, ..entry })?;
                target_loop.start
            }
            (None, Some(Op::Act(ActionOp::Native(native)))) => {
                self.native_statement(native, code, script, locals, entry.woken)?;
                entry.op + 1
            }
            (None, _) => entry.op,
        };
        self.run(code, script, locals, next)
    }

    /// Runs a script from the operation `next`, and gives `Ok` if it reached its end.
    pub(super) fn run(
        &mut self,
        code: &CompiledScript,
        script: ScriptRun,
        locals: &mut [f32],
        mut next: usize,
    ) -> Result<(), ScriptHalt> {
        while let Some(op) = code.ops.get(next) {
            next = match op {
                Op::Compute(formula, value_use) => {
                    let mut side_effects = EvalSideEffects::default();
                    let value = self.reader().evaluate(formula, script.scope, locals, &mut side_effects);
                    self.apply_side_effects(script.scope.bare, side_effects, script.subject());
                    self.use_value(value, value_use, script, locals).unwrap_or(next + 1)
                }
                Op::Jump(to) => *to,
                Op::EndPass => break,
                Op::Act(action) => self.act(action, code, script, locals, next + 1)?,
            };
        }
        Ok(())
    }

    /// Uses a formula's value, and gives the operation to jump to, if any.
    #[inline(always)]
    fn use_value(&mut self, value: f32, value_use: &ValueUse, script: ScriptRun, locals: &mut [f32]) -> Option<usize> {
        let actor = script.scope.bare;
        match *value_use {
            ValueUse::Let(slot) => locals[slot] = value,
            ValueUse::Update(slot, how) => {
                locals[slot] = self.finite(actor, combine(how, locals[slot], value), script.subject())
            }
            ValueUse::JumpUnless(to) => return (value == 0.0).then_some(to),
            ValueUse::Assign(attribute, how) => self.assign(actor, attribute, how, value, script.subject()),
            ValueUse::Absorb(slot, attribute) => {
                locals[slot] = if self.charge_budget(actor, script.subject()) {
                    self.absorb(actor, attribute, value)
                } else {
                    value
                };
            }
            ValueUse::Output(attribute, operation) => self.output(script, attribute, operation, value),
            ValueUse::Notify(name) => self.notify(script.scope, name, value),
            ValueUse::Play(montage) => self.play(script, montage, numbers::interval(value)),
        }
        None
    }

    /// Runs an action, and gives the operation to go on at, which is usually `next`.
    #[inline(never)]
    fn act(
        &mut self,
        action: &ActionOp,
        code: &CompiledScript,
        script: ScriptRun,
        locals: &mut [f32],
        next: usize,
    ) -> Result<usize, ScriptHalt> {
        let (scope, subject, actor) = (script.scope, script.subject(), script.scope.bare);
        match action {
            ActionOp::Stop => return Err(ScriptHalt::Stopped),
            ActionOp::Cancel => return Err(ScriptHalt::Cancelled),
            ActionOp::AddTag(tag) => self.work.added_tags.push(*tag),
            ActionOp::Targeted(side, targeted) => self.aim(*side, targeted, script, locals),
            ActionOp::Cue(tag) => self.fire(actor, OccurrenceKind::Cue(*tag, scope.signal(0.0))),
            ActionOp::Commit(only) => self.commit(script, *only)?,
            ActionOp::Activate(ability) => self.queue(actor, subject, |_| QueuedAction::Activate(*ability)),
            ActionOp::Pass(left, out) if locals[*left] < 1.0 => return Ok(*out),
            ActionOp::Pass(left, _) => {
                locals[*left] -= 1.0;
                self.pay_for_pass(script)?;
            }
            ActionOp::PayForPass => self.pay_for_pass(script)?,
            &ActionOp::NextTarget(target_loop, out) => {
                locals[target_loop.place] += 1.0;
                if target_loop.narrow(script.targets(), locals).is_empty() {
                    return Ok(out);
                }
                self.pay_for_pass(script)?;
                self.run_for_target(
                    code,
                    script,
                    locals,
                    target_loop,
                    ResumePoint { op: next, ..ResumePoint::default() },
                )?;
                return Ok(target_loop.start);
            }
            ActionOp::Launch(effect, arguments) => {
                if let Some(spec) = self.paid_spec(*effect, arguments, actor, script, locals) {
                    self.launch(actor, spec, script.targets());
                }
            }
            ActionOp::Wait(site) => {
                let place = self.start_wait(code, *site, script, locals)?;
                code.sites[*site].store(place, locals);
            }
            ActionOp::Native(native) => self.native_statement(native, code, script, locals, None)?,
        }
        Ok(next)
    }

    /// STEP-3: a pass of a loop that cannot be paid for cancels the ability.
    pub(super) fn pay_for_pass(&mut self, script: ScriptRun) -> Result<(), ScriptHalt> {
        self.charge_budget(script.scope.bare, script.subject()).then_some(()).ok_or(ScriptHalt::Cancelled)
    }

    /// ABIL-14: runs a pass of a `for target` from `entry` to its end, with the loop's one target.
    fn run_for_target(
        &mut self,
        code: &CompiledScript,
        script: ScriptRun,
        locals: &mut [f32],
        target_loop: TargetLoop,
        entry: ResumePoint,
    ) -> Result<(), ScriptHalt> {
        let ScriptOwner::Ability { ability, run, targets } = script.owner else { return Ok(()) };
        let targets = target_loop.narrow(targets, locals);
        let (scope, owner) = (&script.scope.with_targets(targets), ScriptOwner::Ability { ability, run, targets });
        self.run_from(code, ScriptRun { scope, owner }, locals, entry)
    }

    #[inline(never)]
    fn output(&mut self, script: ScriptRun, attribute: AttributeId, operation: Operation, magnitude: f32) {
        let ScriptOwner::Execution(execution, scale) = script.owner else { return };
        let (actor, mut side_effects) = (script.scope.bare, EvalSideEffects::default());
        let magnitude = scaled(operation, magnitude, scale, &mut side_effects.non_finite);
        self.apply_side_effects(actor, side_effects, script.subject());
        self.trace(actor, TraceKind::Output(execution, attribute, operation, magnitude));
        self.work.outputs.push(Output { attribute, operation, magnitude });
    }

    #[inline(never)]
    fn notify(&mut self, scope: &FormulaScope, name: NotificationId, value: f32) {
        self.fire(scope.bare, OccurrenceKind::Notification(name, scope.signal(value)));
    }

    #[inline(never)]
    fn assign(&mut self, actor: Actor, attribute: AttributeId, how: Assignment, operand: f32, subject: Subject) {
        if self.work.open_assignments == MOST_OPEN_ASSIGNMENTS {
            return self.warn_runaway(actor, subject);
        }
        if !self.charge_budget(actor, subject) {
            return;
        }
        let AttributeData { base, present, .. } = *self.actor(actor).attribute(attribute);
        let value = self.finite(actor, combine(how, base, operand), subject);
        if present {
            self.work.open_assignments += 1;
            self.write_present_base(actor, attribute, self.rules.attribute(attribute), value);
            self.work.open_assignments -= 1;
        }
    }
}

#[inline]
fn combine(how: Assignment, old: f32, operand: f32) -> f32 {
    match how {
        Assignment::Set => operand,
        Assignment::Add => old + operand,
        Assignment::Subtract => old - operand,
        Assignment::Multiply => old * operand,
        Assignment::Divide => old / operand,
    }
}
