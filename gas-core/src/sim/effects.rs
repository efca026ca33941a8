//! Applies, switches, shifts and removes effects (FX).

use super::formulas::{EvalSideEffects, FormulaScope};
use super::work::{QueuedAction, RemovalLimits};
use super::{OccurrenceKind, Simulation, StateReader, StepChecks};
use crate::event::{Cause, EventKind, Signal, Subject, TraceKind};
use crate::id::*;
use crate::numbers::{self, Time};
use crate::rules::{EffectDef, Lifespan, Selection};
use crate::state::{EffectData, NetRole, Reference, Spec, Timer, TimerKey, remove, reserve_one};
use gas_schema::{CueKind, OnResume, Refusal, Sign, WarningKind};
use std::time::Duration;

/// STEP-4: an effect that is due for more switches than this in one step is removed as oscillating.
const MOST_SWITCHES: u8 = 8;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum AppliedBy {
    Other,
    /// ABIL-4: `commit` applies a cooldown or a cost, which no immunity stops.
    Commit,
}

/// The lasting effect that an application added or joined, and whether it added a stack, packed to fit a register.
#[derive(Clone, Copy, Default)]
pub(crate) struct Applied(u64);

impl Applied {
    /// Makes the result of an application that added or restacked the effect `serial`.
    #[inline]
    pub(super) fn lasting(serial: Serial, added_stack: bool) -> Self {
        Self(serial.0 << 1 | u64::from(added_stack))
    }

    /// Gives the handle of the lasting effect, if there is one. Serials start from 1, so 0 means none.
    #[inline]
    pub fn handle(self, actor: Actor) -> Option<EffectHandle> {
        (self.0 != 0).then_some(EffectHandle { actor, serial: Serial(self.0 >> 1) })
    }

    /// Gives the handle only if the application added a stack, which undoing it must remove.
    pub fn stack(self, actor: Actor) -> Option<EffectHandle> {
        self.handle(actor).filter(|_| self.0 & 1 == 1)
    }
}

impl Simulation<'_> {
    /// Applies a spec for a rule. Unlike a host's command, this traces its own `Apply` and `Refused` entries.
    pub(super) fn apply_by_rule(&mut self, spec: Spec, target: Actor, applied_by: AppliedBy) -> Applied {
        let effect = spec.effect;
        if self.leaves_to_server(self.rules.effect(effect).net) {
            return Applied::default();
        }
        self.trace(target, TraceKind::Apply(effect, spec.source, spec.level));
        self.nested(|sim| {
            sim.apply(spec, target, applied_by).unwrap_or_else(|reason| {
                sim.emit(target, EventKind::Refused { subject: Subject::Effect(effect), reason });
                Applied::default()
            })
        })
    }

    /// FX-1, FX-2: applies a spec or refuses it. The caller has checked that the target is simulated.
    #[inline(always)]
    pub fn apply(&mut self, mut spec: Spec, target: Actor, applied_by: AppliedBy) -> Result<Applied, Refusal> {
        StateReader { rules: self.rules, state: self.state }.capture_target(&mut self.work.pool, &mut spec, target);
        self.enter_cause(&spec);
        let result = self.apply_aimed(&spec, target, applied_by);
        self.work.causes.pop();
        self.work.pool.recycle(spec);
        result
    }

    /// Names `spec` as the cause of the changes that `inside` makes.
    #[inline(always)]
    pub(super) fn caused_by<T>(&mut self, spec: &Spec, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.enter_cause(spec);
        let result = inside(self);
        self.work.causes.pop();
        result
    }

    #[inline(always)]
    fn enter_cause(&mut self, spec: &Spec) {
        if self.is_observed() {
            self.work.causes.push(Cause::of(spec));
        }
    }

    #[inline(always)]
    fn apply_aimed(&mut self, spec: &Spec, target: Actor, applied_by: AppliedBy) -> Result<Applied, Refusal> {
        let def = self.rules.effect(spec.effect);
        let duration = self.admit(def, spec, target, applied_by)?;
        self.touch(target);
        let applied = if matches!(def.lifespan, Lifespan::Instant) {
            self.execute(spec, target, 1);
            Applied::default()
        } else if let Some((stacking, place)) = self.stack_to_join(def, spec, target) {
            self.restack(stacking, place, spec, target, duration)?
        } else {
            self.add_effect(def, spec, target, duration)?
        };
        if let Some(removes) = &def.removes {
            let (rules, own) = (self.rules, applied.handle(target).map(|handle| handle.serial));
            let chosen = |effect: &EffectData| {
                Some(effect.serial) != own && rules.tags.passes(removes, &effect.spec.labels(rules))
            };
            self.remove_chosen(target, chosen, RemovalLimits::ALL);
        }
        if def.cancels.is_some() {
            self.queue(target, Subject::Effect(spec.effect), |_| QueuedAction::Cancel(spec.effect));
        }
        self.chain(&def.on_apply, spec, target);
        Ok(applied)
    }

    /// FX-1: tests for the refusals `missing-input`, `immune` and `requirements`.
    #[inline(never)]
    fn check_requirements(
        &mut self,
        def: &EffectDef,
        spec: &Spec,
        target: Actor,
        applied_by: AppliedBy,
    ) -> Result<(), Refusal> {
        let (rules, data, subject) = (self.rules, self.actor(target), Subject::Effect(spec.effect));
        if def.required_callers.iter().any(|&caller| spec.carried().caller(caller).is_none()) {
            return Err(Refusal::MissingInput);
        }
        let gives_immunity = |effect: &EffectData| {
            let guard = rules.effect(effect.spec.effect);
            effect.on
                && (rules.tags.matches_query(&guard.immunity, spec.labels(rules))
                    || rules.tags.matches_query(&guard.source_immunity, spec.source_tags(rules, &[])))
        };
        if rules.has_immunity && applied_by != AppliedBy::Commit && data.effects.iter().any(gives_immunity) {
            return Err(Refusal::Immune);
        }
        if !rules.tags.allows(&def.require, data.held_tags())
            || rules.tags.matches_query(&def.remove_when, data.held_tags())
        {
            return Err(Refusal::Requirements);
        }
        let scope = FormulaScope::of_spec(spec, target, 1);
        if def.condition.as_ref().is_some_and(|condition| self.compute(condition, &scope, subject) == 0.0) {
            return Err(Refusal::Requirements);
        }
        Ok(())
    }

    /// FX-1: tests for the refusals up to `chance`, and gives the duration, or 0 for none.
    #[inline(always)]
    fn admit(&mut self, def: &EffectDef, spec: &Spec, target: Actor, applied_by: AppliedBy) -> Result<Time, Refusal> {
        if def.is_gated || self.rules.has_immunity {
            self.check_requirements(def, spec, target, applied_by)?;
        }
        let (scope, subject) = (|| FormulaScope::of_spec(spec, target, 1), Subject::Effect(spec.effect));
        let mut duration = 0;
        if let Lifespan::Seconds(seconds) = &def.lifespan {
            duration = numbers::duration(self.compute(seconds, &scope(), subject)).ok_or(Refusal::NoDuration)?;
        }
        if let Some(chance) = &def.chance {
            let chance = self.compute(chance, &scope(), subject);
            if chance < 1.0 && !self.wins_draw(target, chance, subject) {
                return Err(Refusal::Chance);
            }
        }
        Ok(duration)
    }

    fn wins_draw(&mut self, target: Actor, chance: f32, subject: Subject) -> bool {
        if chance <= 0.0 || self.state.role == NetRole::View {
            return false;
        }
        let mut side_effects = EvalSideEffects::default();
        let drawn = self.reader().draw(target, &mut side_effects);
        self.apply_side_effects(target, side_effects, subject);
        drawn < chance
    }

    /// Computes the effect's period, or gives 0 if it has none.
    #[inline]
    pub(super) fn period(&mut self, def: &EffectDef, spec: &Spec, target: Actor) -> Time {
        let Some(period) = &def.period else { return 0 };
        numbers::interval(self.compute(
            &period.seconds,
            &FormulaScope::of_spec(spec, target, 1),
            Subject::Effect(spec.effect),
        ))
    }

    /// FX-4: adds a new lasting effect, which is on if the target meets `ongoing` without the effect's own tags.
    #[inline(always)]
    fn add_effect(&mut self, def: &EffectDef, spec: &Spec, actor: Actor, duration: Time) -> Result<Applied, Refusal> {
        if self.actor(actor).effects.len() >= self.rules.limits.effects {
            return Err(self.refuse_as_full(actor, Subject::Effect(spec.effect)));
        }
        let period = self.period(def, spec, actor);
        let serial = self.actor_mut(actor).last_serial.advance();
        let handle = EffectHandle { actor, serial };
        if def.rate.is_some() {
            self.start_rate(spec, handle);
        }
        let expiry =
            if duration == 0 { Timer::UNSET } else { self.timer_after(actor, TimerKey::Expiry(serial), duration) };
        if let Some(reference) = Reference::between(actor, spec.source, def.watches_source) {
            self.state.retain(reference);
        }
        let data = &mut self.state.actors[actor.slot()];
        let (on, place) = (self.rules.tags.allows(&def.ongoing, data.held_tags()), data.effects.len());
        reserve_one(&mut data.effects);
        data.effects.push(EffectData { expiry, duration, period, on, ..EffectData::new(serial, spec.clone()) });
        if period != 0 {
            self.tick_after(actor, place, period);
        }
        if self.has_listener() {
            let left = self.actor(actor).effects[place].left(self.state.now).map(Duration::from_micros);
            self.emit(actor, EventKind::EffectAdded { handle, effect: spec.effect, on, left });
        }
        self.note(actor, || OccurrenceKind::Added(spec.effect, serial));
        for (index, modifier) in def.lasting_modifiers().iter().enumerate() {
            self.add_modifier(actor, place, modifier.lasting(serial, spec.effect, index as u16, on), modifier);
        }
        self.follow_added_modifiers(actor, place);
        if on {
            self.switch_grants(actor, def, spec, Sign::Plus);
        }
        self.settle();
        if on && def.period.as_ref().is_some_and(|period| period.execute_on_apply) {
            self.execute(spec, actor, 1);
        }
        Ok(Applied::lasting(serial, true))
    }

    /// Adds or removes the tags and cues of an effect that comes on or goes off, and flags its abilities for STEP-1.4.
    #[inline(always)]
    pub(super) fn switch_grants(&mut self, actor: Actor, def: &EffectDef, spec: &Spec, sign: Sign) {
        self.grant_tags(actor, &def.grants, sign);
        self.grant_tags(actor, spec.cooldown_tags(), sign);
        let kind = if sign == Sign::Plus { CueKind::Added } else { CueKind::Removed };
        for &tag in &def.cues {
            self.emit(actor, Signal::of_spec(spec, 0.0).cue(tag, kind));
        }
        if !def.abilities.is_empty() {
            self.flag(actor, StepChecks::EFFECT_GRANTS);
        }
    }

    /// STEP-5: an entry that was refused as `full` is tried afresh once its effect has been off.
    fn forget_refused_grants(&mut self, actor: Actor, effect: Serial) {
        if let Some(kit) = &mut self.actor_mut(actor).abilities {
            kit.refused_grants.retain(|entry| entry.effect != effect);
        }
    }

    /// STEP-1.2: switches an effect and resumes its period (TICK-2), or removes it if it oscillates (STEP-4).
    pub(super) fn switch_effect(&mut self, actor: Actor, place: usize) {
        self.touch(actor);
        let effect = &mut self.actor_mut(actor).effects[place];
        let (spec, handle) = (effect.spec.clone(), EffectHandle { actor, serial: effect.serial });
        if effect.switches == MOST_SWITCHES {
            self.warn(actor, WarningKind::Oscillation, Subject::Effect(spec.effect));
            return self.remove_effect(actor, place, RemovalCause::Removed);
        }
        effect.switches += 1;
        effect.on = !effect.on;
        let (on, period, count, def) = (effect.on, effect.period, effect.count, self.rules.effect(spec.effect));
        self.work.switched.push(handle);
        self.emit(actor, EventKind::EffectSwitched { handle, effect: spec.effect, on });
        self.switch_modifiers(actor, handle.serial, def, on);
        self.follow_added_modifiers(actor, place);
        self.forget_refused_grants(actor, handle.serial);
        self.switch_grants(actor, def, &spec, if on { Sign::Plus } else { Sign::Minus });
        self.caused_by(&spec, |sim| {
            sim.settle();
            let Some(resume) = def.period.as_ref().map(|period| period.on_resume).filter(|_| on) else { return };
            if resume != OnResume::Continue {
                sim.tick_after(actor, place, period);
            }
            if resume == OnResume::Execute {
                sim.execute(&spec, actor, count);
            }
        });
    }

    /// FX-5: removes an effect, settles, and queues `on_expire` or `on_remove`.
    pub(super) fn remove_effect(&mut self, actor: Actor, place: usize, ending: RemovalCause) {
        self.touch(actor);
        let data = self.actor_mut(actor);
        let effect = remove(&mut data.effects, place);
        data.tick_cache.invalidate();
        let (def, expired) = (self.rules.effect(effect.spec.effect), ending == RemovalCause::Expired);
        let handle = EffectHandle { actor, serial: effect.serial };
        self.emit(actor, EventKind::EffectRemoved { handle, effect: effect.spec.effect, expired });
        self.remove_modifiers(actor, effect.serial, def);
        if !effect.spec.added_modifiers().is_empty() {
            self.remove_added_modifiers(actor, effect.serial);
        }
        if !def.abilities.is_empty() {
            self.forget_refused_grants(actor, effect.serial);
        }
        if effect.on {
            self.switch_grants(actor, def, &effect.spec, Sign::Minus);
        }
        if let Some(reference) = effect.reference(self.rules, actor) {
            self.release_reference(reference);
        }
        self.caused_by(&effect.spec, Self::settle);
        self.chain(if expired { &def.on_expire } else { &def.on_remove }, &effect.spec, actor);
        self.work.pool.recycle(effect.spec);
    }

    pub fn remove_all_selected(&mut self, actor: Actor, selection: &Selection) {
        self.remove_selected(actor, selection, RemovalLimits::ALL);
    }

    pub(super) fn remove_selected(&mut self, actor: Actor, selection: &Selection, removal: RemovalLimits) {
        let rules = self.rules;
        self.remove_chosen(actor, |effect| effect.spec.is_selected_by(rules, selection), removal);
    }

    /// Removes the chosen effects in one pass, since no hook that a removal runs can change the list (STEP-2).
    fn remove_chosen(&mut self, actor: Actor, chosen: impl Fn(&EffectData) -> bool, mut removal: RemovalLimits) {
        let mut place = 0;
        while removal.effects > 0
            && let Some(effect) = self.actor(actor).effects.get(place)
        {
            let is_chosen = chosen(effect);
            let stays = !is_chosen || u32::from(effect.count) > removal.stacks;
            if is_chosen {
                removal.effects -= 1;
                self.remove_stacks(actor, place, removal.stacks);
            }
            place += usize::from(stays);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum RemovalCause {
    Expired,
    Removed,
}
