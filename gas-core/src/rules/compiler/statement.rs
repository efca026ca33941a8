//! Compiles a script's statements into a flat list of operations.

use super::{CompileResult, Compiler, ScriptBuilder, find, misplaced, side};
use crate::rules::Expr;
use crate::rules::code::*;
use gas_schema::{Action, Argument, NATIVE_MEMORY, Name, NativeBody, Script, Statement, Wait, WaitId};

impl Compiler<'_> {
    pub(super) fn block(&mut self, script: &Script, scope: &mut ScriptBuilder) -> CompileResult<()> {
        let outer = scope.variables.len();
        for statement in script {
            self.statement(statement, scope)?;
        }
        scope.variables.truncate(outer);
        Ok(())
    }

    fn statement(&mut self, statement: &Statement, scope: &mut ScriptBuilder) -> CompileResult<()> {
        let op = match &statement.action {
            Action::Let(name, value) => {
                let value = self.expr(value, scope)?;
                Op::Compute(value, ValueUse::Let(scope.declare(name)))
            }
            Action::If(condition, then, otherwise) => {
                let (condition, branch) = (self.expr(condition, scope)?, scope.placeholder());
                self.block(then, scope)?;
                let skip = (!otherwise.is_empty()).then(|| scope.placeholder());
                scope.code.ops[branch] = Op::Compute(condition, ValueUse::JumpUnless(scope.code.ops.len()));
                if let Some(skip) = skip {
                    self.block(otherwise, scope)?;
                    scope.code.ops[skip] = Op::Jump(scope.code.ops.len());
                }
                return Ok(());
            }
            Action::Repeat(count, body) => {
                let (count, left) = (self.expr(count, scope)?, scope.reserve(1));
                scope.code.ops.push(Op::Compute(count, ValueUse::Let(left)));
                let pass = scope.placeholder();
                self.block(body, scope)?;
                scope.code.ops[pass] = Op::Act(ActionOp::Pass(left, scope.code.ops.len() + 1));
                Op::Jump(pass)
            }
            Action::While(condition, body) => {
                let (condition, test) = (self.expr(condition, scope)?, scope.placeholder());
                scope.code.ops.push(Op::Act(ActionOp::PayForPass));
                self.block(body, scope)?;
                scope.code.ops[test] = Op::Compute(condition, ValueUse::JumpUnless(scope.code.ops.len() + 1));
                Op::Jump(test)
            }
            Action::ForTarget(body) => {
                let place = scope.reserve(1);
                scope.code.ops.push(Op::Compute(Expr::Number(-1.0), ValueUse::Let(place)));
                let target_loop = TargetLoop { start: scope.placeholder(), place };
                scope.target_loop = Some(target_loop);
                self.block(body, scope)?;
                scope.target_loop = None;
                scope.code.ops[target_loop.start] =
                    Op::Act(ActionOp::NextTarget(target_loop, scope.code.ops.len() + 1));
                Op::EndPass
            }
            Action::Stop => Op::Act(ActionOp::Stop),
            Action::Cancel => Op::Act(ActionOp::Cancel),
            Action::Assign(name, how, value) => {
                let is_attribute =
                    name.set.is_some() || (scope.assigns_attributes && self.names.attribute(name).is_some());
                match scope.variable(&name.name).filter(|_| !is_attribute) {
                    Some(slot) => Op::Compute(self.expr(value, scope)?, ValueUse::Update(slot, *how)),
                    None => Op::Compute(self.expr(value, scope)?, ValueUse::Assign(self.attribute(name)?, *how)),
                }
            }
            Action::Absorb(name, attribute, amount) => {
                let amount = self.expr(amount, scope)?;
                let slot = match name {
                    Some(name) => scope.declare(name),
                    None => scope.reserve(1),
                };
                Op::Compute(amount, ValueUse::Absorb(slot, self.attribute(attribute)?))
            }
            Action::Output(attribute, operation, magnitude) => {
                Op::Compute(self.expr(magnitude, scope)?, ValueUse::Output(self.attribute(attribute)?, *operation))
            }
            Action::Apply(effect, who, arguments) => {
                let effect = find(&self.names.effects, effect)?;
                Op::Act(ActionOp::Targeted(side(who)?, TargetedOp::Apply(effect, self.arguments(arguments, scope)?)))
            }
            Action::Hold(effect, who, arguments) => {
                let effect = find(&self.names.effects, effect)?;
                Op::Act(ActionOp::Targeted(side(who)?, TargetedOp::Hold(effect, self.arguments(arguments, scope)?)))
            }
            Action::Remove(selector, who, counts) => {
                let counts = counts.iter().map(|(which, count)| Ok((*which, self.expr(count, scope)?)));
                let counts = counts.collect::<CompileResult<_>>()?;
                Op::Act(ActionOp::Targeted(side(who)?, TargetedOp::Remove(self.selector(selector)?, counts)))
            }
            Action::Shift(selector, who, seconds) => Op::Act(ActionOp::Targeted(
                side(who)?,
                TargetedOp::Shift(self.selector(selector)?, self.expr(seconds, scope)?),
            )),
            Action::Event(tag, who, magnitude, arguments) => {
                let magnitude = magnitude.as_ref().map_or(Ok(Expr::Number(0.0)), |value| self.expr(value, scope))?;
                let tag = self.tags.intern(tag);
                Op::Act(ActionOp::Targeted(
                    side(who)?,
                    TargetedOp::Event(tag, magnitude, self.arguments(arguments, scope)?),
                ))
            }
            Action::Notify(name, value) => {
                let name = self.names.notifications.intern(name);
                Op::Compute(self.expr(value, scope)?, ValueUse::Notify(name))
            }
            Action::Cue(tag) => Op::Act(ActionOp::Cue(self.tags.intern(tag))),
            Action::AddTag(tag) => Op::Act(ActionOp::AddTag(self.tags.intern(tag))),
            Action::Commit => Op::Act(ActionOp::Commit(None)),
            Action::CommitOnly(part) => Op::Act(ActionOp::Commit(Some(*part))),
            Action::Activate(ability) => Op::Act(ActionOp::Activate(find(&self.names.abilities, ability)?)),
            Action::Launch(effect, arguments) => {
                Op::Act(ActionOp::Launch(find(&self.names.effects, effect)?, self.arguments(arguments, scope)?))
            }
            Action::Play(montage, seconds) => {
                let montage = self.names.montages.intern(montage);
                Op::Compute(self.expr(seconds, scope)?, ValueUse::Play(montage))
            }
            Action::Wait(name, waits) => {
                let waits = self.waits(waits, scope)?;
                let after = AfterWait::Store(name.as_ref().map(|name| scope.declare(name)));
                scope.code.sites.push(WaitSite {
                    waits,
                    after,
                    resume: scope.code.ops.len() + 1,
                    target_loop: scope.target_loop,
                });
                Op::Act(ActionOp::Wait(scope.code.sites.len() - 1))
            }
            Action::Native(name) => Op::Act(ActionOp::Native(Box::new(self.native_statement(name, scope)?))),
        };
        scope.code.ops.push(op);
        Ok(())
    }

    fn arguments(&mut self, arguments: &[Argument], scope: &ScriptBuilder) -> CompileResult<Vec<ArgumentDef>> {
        let argument = |argument: &Argument| {
            Ok(match argument {
                Argument::Level(level) => ArgumentDef::Level(self.expr(level, scope)?),
                Argument::Caller(name, value) => {
                    ArgumentDef::Caller(self.names.callers.intern(name), self.expr(value, scope)?)
                }
                Argument::Tag(tag) => ArgumentDef::Tag(self.tags.intern(tag)),
                Argument::From(side) => ArgumentDef::From(*side),
            })
        };
        arguments.iter().map(argument).collect()
    }

    fn waits(&mut self, waits: &[Wait], scope: &ScriptBuilder) -> CompileResult<Vec<WaitDef>> {
        let wait = |wait: &Wait| {
            Ok(match wait {
                Wait::Montage => WaitDef::Montage,
                Wait::Time(seconds) => WaitDef::Time(self.expr(seconds, scope)?),
                Wait::Event(tag) => WaitDef::Event(self.tags.intern(tag)),
                Wait::ExactEvent(tag) => WaitDef::ExactEvent(self.tags.intern(tag)),
                Wait::Press => WaitDef::Press,
                Wait::Release => WaitDef::Release,
                Wait::Until(condition) => WaitDef::Until(self.expr(condition, scope)?),
            })
        };
        waits.iter().map(wait).collect()
    }

    fn native_statement(&mut self, name: &Name, scope: &mut ScriptBuilder) -> CompileResult<NativeStatement> {
        let native = self.native(name)?;
        let NativeBody::Script(body) = &native.body else { return Err(misplaced(name.span())) };
        let mut actions = Vec::new();
        for action in &native.actions {
            let builder =
                ScriptBuilder { assigns_attributes: true, ..ScriptBuilder::new(scope.place, &action.parameters) };
            let body = self.script_with(&action.body, builder)?;
            actions.push(Parameterized { parameters: action.parameters.len(), body });
        }
        let mut waits = Vec::new();
        for (place, wait) in native.waits.iter().enumerate() {
            // An `until` reads its parameters while the ability waits, so they live among the ability's variables.
            let outer = std::mem::take(&mut scope.variables);
            let slots: Vec<Slot> = wait.parameters.iter().map(|parameter| scope.declare(parameter)).collect();
            let (after, resume) = (AfterWait::Call(WaitId(place)), scope.code.ops.len());
            let site =
                WaitSite { waits: self.waits(&wait.body, scope)?, after, resume, target_loop: scope.target_loop };
            scope.variables = outer;
            waits.push((scope.code.sites.len(), slots.first().copied()));
            scope.code.sites.push(site);
        }
        let (reads, memory) = (self.reads(native, scope.place)?, scope.reserve(NATIVE_MEMORY));
        Ok(NativeStatement { reads, actions, waits, memory, body: body.clone() })
    }
}
