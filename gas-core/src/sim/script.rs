//! Runs the scripts of hooks, executions and abilities.

use super::eval::{Frame, Noise};
use super::stack::scaled;
use super::work::{Output, Queued, Removal};
use super::{Applier, Shot, Sim};
use crate::event::{Point, Subject};
use crate::id::*;
use crate::num;
use crate::rules::{Aimed, Arg, Code, Expr, Op};
use crate::state::{Carried, Locals, Spec, Targets, Trigger};
use gas_schema::{Assignment, RemoveCount, Side, WaitId};

/// STEP-3
const MOST_OPEN_ASSIGNMENTS: u8 = 16;

/// Whose script it is.
#[derive(Clone, Copy)]
pub(super) enum Owner<'a> {
    Hook(AttributeId),
    /// With the count that its outputs are scaled by.
    Execution(ExecutionId, u16),
    Ability {
        ability: AbilityId,
        run: Serial,
        targets: &'a [Actor],
    },
}

#[derive(Clone, Copy)]
pub(super) struct Script<'a> {
    pub frame: &'a Frame<'a>,
    pub owner: Owner<'a>,
}

impl Script<'_> {
    pub fn subject(&self) -> Subject {
        match self.owner {
            Owner::Hook(attribute) => Subject::Attribute(attribute),
            Owner::Execution(execution, _) => Subject::Execution(execution),
            Owner::Ability { ability, .. } => Subject::Ability(ability),
        }
    }

    /// FX-6: the source, level and values of a spec that it makes.
    fn inheritance(&self) -> (Actor, f32, Carried) {
        let frame = self.frame;
        match self.owner {
            Owner::Hook(_) => (frame.bare, 1.0, frame.carried.only_context()),
            Owner::Execution(..) => (frame.source, frame.level, frame.carried.without_tags()),
            Owner::Ability { .. } => (frame.source, frame.level, frame.carried.clone()),
        }
    }
}

/// Why a script stopped running.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Halt {
    Stopped,
    Cancelled,
    Waiting,
}

/// Where a script goes on from.
#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    pub op: usize,
    /// For a native callback, the wait that is over and its place.
    pub woken: Option<(WaitId, usize)>,
}

impl Sim<'_> {
    pub(super) fn run_hook(&mut self, code: &Code, attribute: AttributeId, frame: &Frame) {
        self.run_whole(code, Script { frame, owner: Owner::Hook(attribute) });
    }

    pub(super) fn run_execution(&mut self, execution: ExecutionId, frame: &Frame, scale: u16) {
        let code = &self.rules.executions[execution.index()];
        self.run_whole(code, Script { frame, owner: Owner::Execution(execution, scale) });
    }

    #[inline]
    fn run_whole(&mut self, code: &Code, script: Script) {
        let mut few = [0.0; 16];
        match few.get_mut(..code.slots) {
            Some(locals) => drop(self.run(code, script, locals, Entry::default())),
            None => drop(self.run(code, script, &mut Locals::from_elem(0.0, code.slots), Entry::default())),
        }
    }

    /// Gives `Ok` if it ran to its end.
    pub(super) fn run(
        &mut self,
        code: &Code,
        script: Script,
        locals: &mut [f32],
        mut entry: Entry,
    ) -> Result<(), Halt> {
        let (frame, subject, actor) = (script.frame, script.subject(), script.frame.bare);
        let mut next = entry.op;
        while let Some(op) = code.ops.get(next) {
            next += 1;
            match op {
                Op::Let(slot, value) => locals[*slot] = self.compute_with(value, frame, locals, subject),
                Op::JumpUnless(condition, to) => {
                    if self.compute_with(condition, frame, locals, subject) == 0.0 {
                        next = *to;
                    }
                }
                Op::Jump(to) => next = *to,
                Op::Stop => return Err(Halt::Stopped),
                Op::Assign(attribute, how, value) => {
                    let value = self.compute_with(value, frame, locals, subject);
                    self.assign(actor, *attribute, *how, value, subject);
                }
                Op::Absorb(slot, attribute, amount) => {
                    let amount = self.compute_with(amount, frame, locals, subject);
                    locals[*slot] =
                        if self.pay(actor, subject) { self.absorb(actor, *attribute, amount) } else { amount };
                }
                &Op::Output(attribute, operation, ref magnitude) => {
                    let Owner::Execution(execution, scale) = script.owner else { continue };
                    let mut noise = Noise::default();
                    let magnitude = self.reader().formula(magnitude, frame, locals, &mut noise);
                    let magnitude = scaled(operation, magnitude, scale, &mut noise.non_finite);
                    self.absorb_noise(actor, noise, subject);
                    self.trace(actor, Point::Output(execution, attribute, operation, magnitude));
                    self.work.outputs.push(Output { attribute, operation, magnitude });
                }
                Op::Aimed(side, aimed) => self.aim(*side, aimed, script, locals),
                Op::Notify(name, value) => {
                    let value = self.compute_with(value, frame, locals, subject);
                    self.fire(actor, Shot::Notification(*name, value, frame.carried.context));
                }
                Op::Cue(tag) => self.fire(actor, Shot::Cue(*tag, 0.0, frame.carried.context)),
                Op::Commit => self.commit(script)?,
                Op::Activate(ability) => self.queue(actor, subject, |_| Queued::Activate(*ability)),
                Op::Pass(left, out) if locals[*left] < 1.0 => next = *out,
                Op::Pass(left, _) => {
                    locals[*left] -= 1.0;
                    self.pay(actor, subject).then_some(()).ok_or(Halt::Cancelled)?;
                }
                Op::Launch(effect, arguments) => {
                    if let Some(spec) = self.paid_spec(*effect, arguments, actor, script, locals) {
                        self.launch(actor, spec);
                    }
                }
                Op::Play(montage, seconds) => {
                    let length = num::interval(self.compute_with(seconds, frame, locals, subject));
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
            return self.run_away(actor, subject);
        }
        if !self.pay(actor, subject) {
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

    /// Whether a rule may act on `actor`, which then has paid. What is aimed at any other is dropped (SPEC-5, NET-7).
    pub(super) fn reaches(&mut self, actor: Actor, subject: Subject) -> bool {
        self.state.simulates(actor) && self.pay(actor, subject)
    }

    pub(super) fn queue(&mut self, actor: Actor, subject: Subject, operation: impl FnOnce(&mut Self) -> Queued) {
        if self.reaches(actor, subject) {
            let operation = operation(self);
            self.work.queue.push_back((actor, operation));
        }
    }

    /// ABIL-4
    fn aim(&mut self, side: Side, aimed: &Aimed, script: Script, locals: &[f32]) {
        match (side, script.owner) {
            (Side::Target, Owner::Ability { targets, .. }) => {
                for &target in targets {
                    self.act_on(side, aimed, Script { frame: &Frame { target, ..*script.frame }, ..script }, locals);
                }
            }
            _ => self.act_on(side, aimed, script, locals),
        }
    }

    /// STEP-2 and ABIL-4
    fn act_on(&mut self, side: Side, aimed: &Aimed, script: Script, locals: &[f32]) {
        let (frame, subject, actor) = (script.frame, script.subject(), script.frame.side(side));
        let at_once = matches!(script.owner, Owner::Ability { .. });
        let selectors = &self.rules.selectors;
        match aimed {
            Aimed::Apply(effect, arguments) | Aimed::Hold(effect, arguments) => {
                let Some(spec) = self.paid_spec(*effect, arguments, actor, script, locals) else { return };
                if !at_once {
                    return self.work.queue.push_back((actor, Queued::Apply(spec)));
                }
                let applied = self.apply_by_rule(spec, actor, Applier::Other);
                if let (Aimed::Hold(..), Some(handle)) = (aimed, applied.stack(actor)) {
                    self.hold(script, handle);
                }
            }
            Aimed::Remove(selector, counts) => {
                let removal = self.removal(counts, script, locals);
                if !at_once {
                    self.queue(actor, subject, |_| Queued::Remove(*selector, removal));
                } else if self.reaches(actor, subject) {
                    self.remove_selected(actor, &selectors[selector.0], removal);
                }
            }
            Aimed::Shift(selector, seconds) => {
                let by = num::rounded_micros(self.compute_with(seconds, frame, locals, subject));
                if !at_once {
                    self.queue(actor, subject, |_| Queued::Shift(*selector, by));
                } else if self.state.simulates(actor) {
                    self.shift(actor, &selectors[selector.0], by);
                }
            }
            Aimed::Event(tag, magnitude, arguments) => {
                let magnitude = self.compute_with(magnitude, frame, locals, subject);
                let mut carried = frame.carried.only_context();
                self.lay_over(arguments, &mut 0.0, &mut carried, script, locals);
                let targets = match (side, script.owner) {
                    (Side::Source, Owner::Ability { targets, .. }) => Targets::from_slice(targets),
                    (Side::Source, _) => Targets::from_slice(&[frame.target]),
                    (Side::Target, _) => Targets::from_slice(&[frame.source]),
                };
                self.queue(actor, subject, |_| Queued::Event(*tag, Trigger { targets, magnitude, carried }));
            }
        }
    }

    fn removal(&mut self, counts: &[(RemoveCount, Expr)], script: Script, locals: &[f32]) -> Removal {
        let mut removal = Removal::ALL;
        for (which, count) in counts {
            // NUM-1: the cast rounds down, and gives 0 below 1.
            let count = self.compute_with(count, script.frame, locals, script.subject()) as u32;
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
        arguments: &[Arg],
        payer: Actor,
        script: Script,
        locals: &[f32],
    ) -> Option<Spec> {
        let (source, mut level, mut carried) = script.inheritance();
        self.lay_over(arguments, &mut level, &mut carried, script, locals);
        self.reaches(payer, script.subject()).then(|| self.make_spec(effect, source, level, &carried))
    }

    fn lay_over(&mut self, arguments: &[Arg], level: &mut f32, carried: &mut Carried, script: Script, locals: &[f32]) {
        for argument in arguments {
            let mut compute = |value| self.compute_with(value, script.frame, locals, script.subject());
            match argument {
                Arg::Level(value) => *level = compute(value),
                Arg::Caller(caller, value) => carried.set_caller(*caller, compute(value)),
                Arg::Tag(tag) => carried.add_tag(*tag),
            }
        }
    }
}
