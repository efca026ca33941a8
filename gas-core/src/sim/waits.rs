//! Starts and resumes an ability's script, and handles its waits and its montage (ABIL-6, ABIL-7, ABIL-9).

use super::formulas::EvalSideEffects;
use super::scope::FormulaScope;
use super::scripts::{ResumePoint, ScriptHalt, ScriptOwner, ScriptRun};
use super::{Simulation, StateReader};
use crate::event::{EventKind, Subject, TraceKind};
use crate::id::*;
use crate::numbers::{self, NEVER, Time};
use crate::rules::{AfterWait, CompiledScript, Expr, WaitDef};
use crate::state::{AbilityData, MontageData, Reference, RunData, TimerKey, Trigger, WaitTimes};

#[derive(Clone, Copy)]
pub(super) enum ResumeCause<'a> {
    Press,
    Event(TagId, &'a Trigger),
    Other,
}

impl ScriptRun<'_> {
    pub fn run(&self) -> Option<Serial> {
        match self.owner {
            ScriptOwner::Ability { run, .. } => Some(run),
            ScriptOwner::Hook(_) | ScriptOwner::Execution(..) => None,
        }
    }
}

/// ABIL-9: only a `montage` or a `release` wait can be over before it starts.
fn is_over(wait: &WaitDef, kit: &AbilityData, run: &RunData) -> bool {
    match wait {
        WaitDef::Montage => kit.montage.is_none_or(|montage| montage.run != run.serial),
        WaitDef::Release => !kit.grant(run.grant).is_some_and(|grant| kit.is_down(grant)),
        _ => false,
    }
}

/// The waits of one ability, with what they read.
struct PendingWaits<'a> {
    waits: &'a [WaitDef],
    run: &'a RunData,
    scope: &'a FormulaScope<'a>,
    locals: &'a [f32],
}

impl StateReader<'_> {
    /// ABIL-9: gives the place of the first listed wait that is over or due now.
    fn first_due(self, PendingWaits { waits, run, scope, locals }: PendingWaits, cause: ResumeCause) -> usize {
        let (kit, now) = (self.state.actors[scope.bare.slot()].kit(), self.state.now);
        let is_due = |(place, wait): (usize, &WaitDef)| match wait {
            WaitDef::Montage => is_over(wait, kit, run) || kit.montage.is_some_and(|montage| montage.end.due <= now),
            WaitDef::Release => is_over(wait, kit, run),
            WaitDef::Time(_) => run.times.get(place).is_some_and(|&due| due <= now),
            WaitDef::Press => matches!(cause, ResumeCause::Press),
            WaitDef::Event(_) | WaitDef::ExactEvent(_) => {
                matches!(cause, ResumeCause::Event(tag, _) if wait.is_for_event(&self.rules.tags, tag))
            }
            WaitDef::Until(condition) => self.holds(condition, scope, locals),
        };
        waits.iter().enumerate().position(is_due).unwrap_or(0)
    }

    /// Whether an `until` holds. An unknown one does not (NET-14).
    fn holds(self, condition: &Expr, scope: &FormulaScope, locals: &[f32]) -> bool {
        let mut side_effects = EvalSideEffects::default();
        self.formula(condition, scope, locals, &mut side_effects) != 0.0 && !side_effects.unknown
    }

    fn scope_of<'r>(self, actor: Actor, run: &'r RunData) -> FormulaScope<'r> {
        let scope = FormulaScope::of_ability(
            actor,
            self.state.actors[actor.slot()].kit().level_of(run),
            &run.trigger,
            run.started,
        );
        match run.site.and_then(|site| self.rules.ability(run.ability).script.sites[site].target_loop) {
            Some(target_loop) => scope.with_targets(target_loop.narrow(&run.trigger.targets, &run.locals)),
            None => scope,
        }
    }
}

impl Simulation<'_> {
    fn run_mut(&mut self, actor: Actor, run: Serial) -> Option<&mut RunData> {
        let kit = self.actor_mut(actor).kit_mut();
        kit.run_place(run).map(|place| &mut kit.running[place])
    }

    /// Runs the script of the ability at `place` until it waits or ends.
    pub(super) fn run_ability(&mut self, actor: Actor, place: usize, entry: ResumePoint) {
        let kit = self.actor_mut(actor).kit_mut();
        let level = kit.level_of(&kit.running[place]);
        let run = &mut kit.running[place];
        // The trigger and variables can be moved out: nothing else reads them, and only the script can end the ability.
        let (trigger, mut locals) = (std::mem::take(&mut run.trigger), std::mem::take(&mut run.locals));
        let (serial, ability, scope) =
            (run.serial, run.ability, FormulaScope::of_ability(actor, level, &trigger, run.started));
        let script = ScriptRun {
            scope: &scope,
            owner: ScriptOwner::Ability { ability, run: serial, targets: &trigger.targets },
        };
        let halt = self.run_from(&self.rules.ability(ability).script, script, &mut locals, entry).err();
        if let Some(run) = self.run_mut(actor, serial) {
            (run.trigger, run.locals) = (trigger, locals);
        }
        if halt != Some(ScriptHalt::Waiting) {
            self.end_ability(actor, serial, halt.unwrap_or(ScriptHalt::Stopped));
        }
    }

    /// ABIL-9: halts the script to wait, unless a wait is already over. Then it gives the place of the first one due.
    #[inline(never)]
    pub(super) fn start_wait(
        &mut self,
        code: &CompiledScript,
        site: usize,
        script: ScriptRun,
        locals: &[f32],
    ) -> Result<usize, ScriptHalt> {
        let (scope, waits, now) = (script.scope, &code.sites[site].waits, self.state.now);
        let Some(serial) = script.run() else { return Ok(0) };
        let due = |(place, wait): (u32, &WaitDef)| match wait {
            WaitDef::Time(seconds) => {
                let length = numbers::interval(self.compute_with(seconds, scope, locals, script.subject()));
                self.actor_mut(scope.bare).due_after(TimerKey::Wait(serial, place), length, now)
            }
            _ => NEVER,
        };
        let mut times = WaitTimes::new();
        (0..).zip(waits).map(due).for_each(|due| times.push(due));
        let kit = self.actor(scope.bare).kit();
        let Some(place) = kit.run_place(serial) else { return Ok(0) };
        let run = &kit.running[place];
        if waits.iter().any(|wait| is_over(wait, kit, run)) {
            // ABIL-17: an `until` reads the level that the grant has now.
            let scope = &FormulaScope { level: kit.level_of(run), ..*scope };
            return Ok(self.reader().first_due(PendingWaits { waits, run, scope, locals }, ResumeCause::Other));
        }
        let timer = self.set_timer(scope.bare, times.iter().copied().min().unwrap_or(NEVER));
        let run = &mut self.actor_mut(scope.bare).kit_mut().running[place];
        (run.site, run.times, run.origin) = (Some(site), times, timer.origin);
        self.touch(scope.bare);
        Err(ScriptHalt::Waiting)
    }

    /// Resumes a waiting ability. A view never resumes a server ability (NET-7).
    pub(super) fn resume(&mut self, actor: Actor, place: usize, cause: ResumeCause) {
        let (rules, reader) = (self.rules, self.reader());
        let run = &self.actor(actor).kit().running[place];
        let def = rules.ability(run.ability);
        let Some(site) = run.site.map(|site| &def.script.sites[site]).filter(|_| !self.leaves_to_server(def.net))
        else {
            return;
        };
        let waiting =
            PendingWaits { waits: &site.waits, run, scope: &reader.scope_of(actor, run), locals: &run.locals };
        let (over, grant) = (reader.first_due(waiting, cause), self.actor(actor).kit().grant(run.grant).copied());
        self.trace(actor, TraceKind::Resumed(run.ability, over));
        self.touch(actor);
        if let ResumeCause::Event(_, trigger) = cause
            && let Some(grant) = grant
        {
            let mut side_effects = EvalSideEffects::default();
            let trigger = self.reader().with_own_callers(actor, &grant, trigger, &mut side_effects);
            self.apply_side_effects(actor, side_effects, Subject::Ability(grant.ability));
            self.take_over(actor, place, &trigger);
        }
        let run = &mut self.actor_mut(actor).kit_mut().running[place];
        run.site = None;
        run.times.clear();
        site.store(over, &mut run.locals);
        let woken = match site.after {
            AfterWait::Call(wait) => Some((wait, over)),
            AfterWait::Store(_) => None,
        };
        self.nested(|sim| {
            sim.run_ability(actor, place, ResumePoint { op: site.resume, woken, target_loop: site.target_loop })
        });
    }

    /// ABIL-7: replaces a running ability's targets and values with those of the trigger.
    pub(super) fn take_over(&mut self, actor: Actor, place: usize, trigger: &Trigger) {
        let (rules, kit) = (self.rules, self.actor_mut(actor).kit_mut());
        let source_object = kit.grant(kit.running[place].grant).and_then(|grant| grant.source);
        let run = &mut kit.running[place];
        let (watches, old_targets) = (rules.ability(run.ability).waits_until, std::mem::take(&mut run.trigger.targets));
        run.trigger.clone_from(trigger);
        let context = &mut run.trigger.carried.context;
        context.causer = context.causer.or(source_object);
        Reference::to_targets(actor, &trigger.targets, watches).for_each(|reference| self.state.retain(reference));
        Reference::to_targets(actor, &old_targets, watches).for_each(|reference| self.release_reference(reference));
    }

    /// STEP-1.6: resumes the oldest ability whose `until` holds, or cancels it if the budget is spent (STEP-3).
    pub(super) fn resume_fulfilled(&mut self, actor: Actor) -> bool {
        let (rules, reader) = (self.rules, self.reader());
        let is_fulfilled = |run: &RunData| {
            let holds = |wait: &WaitDef| match wait {
                WaitDef::Until(condition) => reader.holds(condition, &reader.scope_of(actor, run), &run.locals),
                _ => false,
            };
            !self.leaves_to_server(rules.ability(run.ability).net) && run.waits(rules).iter().any(holds)
        };
        let running = &self.actor(actor).kit().running;
        let Some(place) = running.iter().position(is_fulfilled) else { return false };
        let (serial, subject) = (running[place].serial, Subject::Ability(running[place].ability));
        if self.charge_budget(actor, subject) {
            self.resume(actor, place, ResumeCause::Other);
        } else {
            self.end_ability(actor, serial, ScriptHalt::Cancelled);
        }
        true
    }

    /// ABIL-5: records a stack that the ability holds, to remove it when the ability ends.
    pub(super) fn hold(&mut self, script: ScriptRun, handle: EffectHandle) {
        let (actor, Some(serial)) = (script.scope.bare, script.run()) else { return };
        let Some(mut holds) = self.run_mut(actor, serial).map(|run| std::mem::take(&mut run.holds)) else { return };
        // An ability that holds in a loop would otherwise remember every effect that has gone.
        if holds.len() == holds.capacity() {
            holds.retain(|held| self.state.effect(*held).is_some());
        }
        holds.push(handle);
        if let Some(run) = self.run_mut(actor, serial) {
            run.holds = holds;
        }
    }

    /// ABIL-6: stops the old montage, cancels the ability that waits for it, and starts the new one.
    #[inline(never)]
    pub(super) fn play(&mut self, script: ScriptRun, name: MontageId, length: Time) {
        let (actor, Some(run)) = (script.scope.bare, script.run()) else { return };
        // ABIL-15: no other ability stops the montage of one that cannot be cancelled.
        let kit = self.actor(actor).kit();
        let other = kit.montage.filter(|montage| montage.run != run).and_then(|montage| kit.run_place(montage.run));
        if other.is_some_and(|place| !self.rules.ability(kit.running[place].ability).cancellable) {
            return;
        }
        if let Some(place) = self.stop_montage(actor) {
            self.end_ability(actor, self.actor(actor).kit().running[place].serial, ScriptHalt::Cancelled);
        }
        let end = self.timer_after(actor, TimerKey::Montage, length);
        self.actor_mut(actor).kit_mut().montage = Some(MontageData { name, run, end, length });
        self.emit(actor, EventKind::Montage { name, playing: true });
    }

    pub(super) fn finish_montage(&mut self, actor: Actor) {
        if let Some(place) = self.stop_montage(actor) {
            self.resume(actor, place, ResumeCause::Other);
        }
    }

    /// Stops the actor's montage, and gives the place of the ability that waits for it, if one does.
    pub(super) fn stop_montage(&mut self, actor: Actor) -> Option<usize> {
        let montage = self.actor_mut(actor).kit_mut().montage.take()?;
        self.emit(actor, EventKind::Montage { name: montage.name, playing: false });
        let kit = self.actor(actor).kit();
        let waits_for_it =
            |&place: &usize| kit.running[place].waits(self.rules).iter().any(|wait| matches!(wait, WaitDef::Montage));
        kit.run_place(montage.run).filter(waits_for_it)
    }
}
