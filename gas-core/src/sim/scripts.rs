//! Runs the scripts of hooks, executions and abilities.

use super::formulas::{EvalSideEffects, FormulaScope};
use super::stacking::scaled;
use super::work::{Output, QueuedAction, RemovalLimits};
use super::{AppliedBy, OneShotKind, Simulation};
use crate::event::{Subject, TraceKind};
use crate::id::*;
use crate::numbers;
use crate::rules::{ArgumentDef, CompiledScript, Expr, Op, TargetedOp};
use crate::state::{Carried, Locals, Spec, Targets, Trigger};
use gas_schema::{Assignment, RemoveCount, Side, WaitId};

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

impl ScriptRun<'_> {
    pub fn subject(&self) -> Subject {
        match self.owner {
            ScriptOwner::Hook(attribute) => Subject::Attribute(attribute),
            ScriptOwner::Execution(execution, _) => Subject::Execution(execution),
            ScriptOwner::Ability { ability, .. } => Subject::Ability(ability),
        }
    }

    /// FX-6: the source, level and values of a spec that it makes.
    fn inheritance(&self) -> (Actor, f32, Carried) {
        let scope = self.scope;
        match self.owner {
            ScriptOwner::Hook(_) => (scope.bare, 1.0, scope.carried.only_context()),
            ScriptOwner::Execution(..) => (scope.source, scope.level, scope.carried.without_tags()),
            ScriptOwner::Ability { .. } => (scope.source, scope.level, scope.carried.clone()),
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
}

impl Simulation<'_> {
    pub(super) fn run_hook(&mut self, code: &CompiledScript, attribute: AttributeId, scope: &FormulaScope) {
        self.run_whole(code, ScriptRun { scope, owner: ScriptOwner::Hook(attribute) });
    }

    pub(super) fn run_execution(&mut self, execution: ExecutionId, scope: &FormulaScope, scale: u16) {
        let code = &self.rules.executions[execution.index()];
        self.run_whole(code, ScriptRun { scope, owner: ScriptOwner::Execution(execution, scale) });
    }

    #[inline]
    fn run_whole(&mut self, code: &CompiledScript, script: ScriptRun) {
        let mut few = [0.0; 16];
        match few.get_mut(..code.slots) {
            Some(locals) => drop(self.run(code, script, locals, ResumePoint::default())),
            None => drop(self.run(code, script, &mut Locals::from_elem(0.0, code.slots), ResumePoint::default())),
        }
    }

    /// Runs a script from `entry`, and gives `Ok` if it reached its end.
    pub(super) fn run(
        &mut self,
        code: &CompiledScript,
        script: ScriptRun,
        locals: &mut [f32],
        mut entry: ResumePoint,
    ) -> Result<(), ScriptHalt> {
        let (scope, subject, actor) = (script.scope, script.subject(), script.scope.bare);
        let mut next = entry.op;
        while let Some(op) = code.ops.get(next) {
            next += 1;
            match op {
                Op::Let(slot, value) => locals[*slot] = self.compute_with(value, scope, locals, subject),
                Op::JumpUnless(condition, to) => {
                    if self.compute_with(condition, scope, locals, subject) == 0.0 {
                        next = *to;
                    }
                }
                Op::Jump(to) => next = *to,
                Op::Stop => return Err(ScriptHalt::Stopped),
                Op::Assign(attribute, how, value) => {
                    let value = self.compute_with(value, scope, locals, subject);
                    self.assign(actor, *attribute, *how, value, subject);
                }
                Op::Absorb(slot, attribute, amount) => {
                    let amount = self.compute_with(amount, scope, locals, subject);
                    locals[*slot] = if self.charge_budget(actor, subject) {
                        self.absorb(actor, *attribute, amount)
                    } else {
                        amount
                    };
                }
                &Op::Output(attribute, operation, ref magnitude) => {
                    let ScriptOwner::Execution(execution, scale) = script.owner else { continue };
                    let mut side_effects = EvalSideEffects::default();
                    let magnitude = self.reader().formula(magnitude, scope, locals, &mut side_effects);
                    let magnitude = scaled(operation, magnitude, scale, &mut side_effects.non_finite);
                    self.apply_side_effects(actor, side_effects, subject);
                    self.trace(actor, TraceKind::Output(execution, attribute, operation, magnitude));
                    self.work.outputs.push(Output { attribute, operation, magnitude });
                }
                Op::Targeted(side, targeted) => self.aim(*side, targeted, script, locals),
                Op::Notify(name, value) => {
                    let value = self.compute_with(value, scope, locals, subject);
                    self.fire(actor, OneShotKind::Notification(*name, value, scope.carried.context));
                }
                Op::Cue(tag) => self.fire(actor, OneShotKind::Cue(*tag, 0.0, scope.carried.context)),
                Op::Commit => self.commit(script)?,
                Op::Activate(ability) => self.queue(actor, subject, |_| QueuedAction::Activate(*ability)),
                Op::Pass(left, out) if locals[*left] < 1.0 => next = *out,
                Op::Pass(left, _) => {
                    locals[*left] -= 1.0;
                    self.charge_budget(actor, subject).then_some(()).ok_or(ScriptHalt::Cancelled)?;
                }
                Op::Launch(effect, arguments) => {
                    if let Some(spec) = self.paid_spec(*effect, arguments, actor, script, locals) {
                        self.launch(actor, spec);
                    }
                }
                Op::Play(montage, seconds) => {
                    let length = numbers::interval(self.compute_with(seconds, scope, locals, subject));
                    self.play(script, *montage, length);
                }
                Op::Wait(site) => {
                    let place = self.start_wait(code, *site, script, locals)?;
                    code.sites[*site].store(place, locals);
                }
                Op::Native(native) => self.native_statement(native, code, script, locals, entry.woken.take())?,
            }
        }
        Ok(())
    }

    fn assign(&mut self, actor: Actor, attribute: AttributeId, how: Assignment, operand: f32, subject: Subject) {
        if self.work.open_assignments == MOST_OPEN_ASSIGNMENTS {
            return self.warn_runaway(actor, subject);
        }
        if !self.charge_budget(actor, subject) {
            return;
        }
        let base = self.actor(actor).attribute(attribute).base;
        let value = match how {
            Assignment::Set => operand,
            Assignment::Add => base + operand,
            Assignment::Subtract => base - operand,
        };
        let value = self.finite(actor, value, subject);
        self.work.open_assignments += 1;
        self.write_base(actor, attribute, value);
        self.work.open_assignments -= 1;
    }

    /// Charges `actor`'s budget, and says whether a rule may act on it. It must be simulated (SPEC-5, NET-7).
    pub(super) fn reaches(&mut self, actor: Actor, subject: Subject) -> bool {
        self.state.simulates(actor) && self.charge_budget(actor, subject)
    }

    pub(super) fn queue(&mut self, actor: Actor, subject: Subject, operation: impl FnOnce(&mut Self) -> QueuedAction) {
        if self.reaches(actor, subject) {
            let operation = operation(self);
            self.work.queue.push_back((actor, operation));
        }
    }

    /// ABIL-4: an ability's statement aimed at `target` runs once for each target. Any other statement runs once.
    fn aim(&mut self, side: Side, targeted: &TargetedOp, script: ScriptRun, locals: &[f32]) {
        match (side, script.owner) {
            (Side::Target, ScriptOwner::Ability { targets, .. }) => {
                for &target in targets {
                    self.act_on(
                        side,
                        targeted,
                        ScriptRun { scope: &FormulaScope { target, ..*script.scope }, ..script },
                        locals,
                    );
                }
            }
            _ => self.act_on(side, targeted, script, locals),
        }
    }

    /// Runs a statement on one actor. Hooks and executions queue it (STEP-2), and abilities queue only events (ABIL-4).
    fn act_on(&mut self, side: Side, targeted: &TargetedOp, script: ScriptRun, locals: &[f32]) {
        let (scope, subject, actor) = (script.scope, script.subject(), script.scope.side(side));
        let at_once = matches!(script.owner, ScriptOwner::Ability { .. });
        let selectors = &self.rules.selectors;
        match targeted {
            TargetedOp::Apply(effect, arguments) | TargetedOp::Hold(effect, arguments) => {
                let Some(spec) = self.paid_spec(*effect, arguments, actor, script, locals) else { return };
                if !at_once {
                    return self.work.queue.push_back((actor, QueuedAction::Apply(spec)));
                }
                let applied = self.apply_by_rule(spec, actor, AppliedBy::Other);
                if let (TargetedOp::Hold(..), Some(handle)) = (targeted, applied.stack(actor)) {
                    self.hold(script, handle);
                }
            }
            TargetedOp::Remove(selector, counts) => {
                let removal = self.removal(counts, script, locals);
                if !at_once {
                    self.queue(actor, subject, |_| QueuedAction::Remove(*selector, removal));
                } else if self.reaches(actor, subject) {
                    self.remove_selected(actor, &selectors[selector.0], removal);
                }
            }
            TargetedOp::Shift(selector, seconds) => {
                let by = numbers::rounded_micros(self.compute_with(seconds, scope, locals, subject));
                if !at_once {
                    self.queue(actor, subject, |_| QueuedAction::Shift(*selector, by));
                } else if self.state.simulates(actor) {
                    self.shift(actor, &selectors[selector.0], by);
                }
            }
            TargetedOp::Event(tag, magnitude, arguments) => {
                let magnitude = self.compute_with(magnitude, scope, locals, subject);
                let mut carried = scope.carried.only_context();
                self.apply_arguments(arguments, &mut 0.0, &mut carried, script, locals);
                let targets = match (side, script.owner) {
                    (Side::Source, ScriptOwner::Ability { targets, .. }) => Targets::from_slice(targets),
                    (Side::Source, _) => Targets::from_slice(&[scope.target]),
                    (Side::Target, _) => Targets::from_slice(&[scope.source]),
                };
                self.queue(actor, subject, |_| QueuedAction::Event(*tag, Trigger { targets, magnitude, carried }));
            }
        }
    }

    fn removal(&mut self, counts: &[(RemoveCount, Expr)], script: ScriptRun, locals: &[f32]) -> RemovalLimits {
        let mut removal = RemovalLimits::ALL;
        for (which, count) in counts {
            // NUM-1: the cast rounds down, and gives 0 below 1.
            let count = self.compute_with(count, script.scope, locals, script.subject()) as u32;
            match which {
                RemoveCount::Limit => removal.effects = count,
                RemoveCount::Stacks => removal.stacks = count,
            }
        }
        removal
    }

    /// The spec of an `apply`, `hold` or `launch`, if `payer` can pay for it.
    fn paid_spec(
        &mut self,
        effect: EffectId,
        arguments: &[ArgumentDef],
        payer: Actor,
        script: ScriptRun,
        locals: &[f32],
    ) -> Option<Spec> {
        let (source, mut level, mut carried) = script.inheritance();
        self.apply_arguments(arguments, &mut level, &mut carried, script, locals);
        self.reaches(payer, script.subject()).then(|| self.make_spec(effect, source, level, &carried))
    }

    fn apply_arguments(
        &mut self,
        arguments: &[ArgumentDef],
        level: &mut f32,
        carried: &mut Carried,
        script: ScriptRun,
        locals: &[f32],
    ) {
        for argument in arguments {
            let mut compute = |value| self.compute_with(value, script.scope, locals, script.subject());
            match argument {
                ArgumentDef::Level(value) => *level = compute(value),
                ArgumentDef::Caller(caller, value) => carried.set_caller(*caller, compute(value)),
                ArgumentDef::Tag(tag) => carried.add_tag(*tag),
            }
        }
    }
}
