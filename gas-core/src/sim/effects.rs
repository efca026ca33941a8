//! Applies, switches and removes effects (FX).

use super::scope::FormulaScope;
use super::work::{QueuedAction, RemovalLimits};
use super::{OccurrenceKind, Simulation, StateReader, StepChecks};
use crate::event::{EventKind, Signal, Subject, TraceKind};
use crate::id::*;
use crate::numbers::{self, Time};
use crate::rules::{EffectDef, Lifespan, Selection};
use crate::state::{EffectData, Reference, Spec, Timer, TimerKey, discard, reserve_one};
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
        let def = self.rules.effect(spec.effect);
        StateReader { rules: self.rules, state: self.state }.capture_target(&mut self.work.pool, &mut spec, target);
        let result = self.caused_by(&spec).apply_aimed(def, &spec, target, applied_by);
        self.work.pool.recycle(spec);
        result
    }

    #[inline(always)]
    fn apply_aimed(
        &mut self,
        def: &EffectDef,
        spec: &Spec,
        target: Actor,
        applied_by: AppliedBy,
    ) -> Result<Applied, Refusal> {
        let duration = self.admit(def, spec, target, applied_by)?;
        self.touch(target);
        let applied = if matches!(def.lifespan, Lifespan::Instant) {
            self.execute(def, spec, target, 1);
            Applied::default()
        } else if let Some((stacking, place)) = self.stack_to_join(def, spec, target) {
            self.restack(stacking, place, spec, target, duration)?
        } else {
            self.add_effect(def, spec, target, duration)?
        };
        if def.has_consequences {
            self.follow_application(def, spec, target, applied);
        }
        Ok(applied)
    }

    /// FX-2: removes what the effect `removes`, and queues its `cancels` and `on_apply`.
    #[inline(never)]
    fn follow_application(&mut self, def: &EffectDef, spec: &Spec, target: Actor, applied: Applied) {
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
        let (now, data) = (self.state.now, &mut self.state.actors[actor.slot()]);
        let (on, place) = (self.rules.tags.allows(&def.ongoing, data.held_tags()), data.effects.len());
        let stored = spec.clone();
        reserve_one(&mut data.effects);
        data.effects.push(EffectData { expiry, duration, period, on, ..EffectData::new(serial, stored) });
        let left = data.effects[place].left(now).map(Duration::from_micros);
        if period != 0 {
            self.tick_after(actor, place, period);
        }
        self.emit(actor, EventKind::EffectAdded { handle, effect: spec.effect, on, left, level: spec.level });
        self.note(actor, || OccurrenceKind::Added(spec.effect, serial));
        self.add_modifiers(handle, def, spec, on);
        if !spec.added_modifiers().is_empty() {
            self.replace_added_modifiers(actor, place);
        }
        if on {
            self.switch_grants(actor, def, spec, Sign::Plus);
        }
        self.settle();
        if on && def.period.as_ref().is_some_and(|period| period.execute_on_apply) {
            self.execute(def, spec, actor, 1);
        }
        Ok(Applied::lasting(serial, true))
    }

    /// Adds or removes the tags and cues of an effect that comes on or goes off, and flags its abilities for STEP-1.4.
    #[inline(always)]
    pub(super) fn switch_grants(&mut self, actor: Actor, def: &EffectDef, spec: &Spec, sign: Sign) {
        self.grant_tags(actor, &def.grants, sign);
        self.grant_tags(actor, spec.cooldown_tags(), sign);
        if !def.cues.is_empty() {
            self.switch_cues(actor, def, spec, sign);
        }
        if !def.abilities.is_empty() {
            self.flag(actor, StepChecks::EFFECT_GRANTS);
        }
    }

    #[inline(never)]
    fn switch_cues(&mut self, actor: Actor, def: &EffectDef, spec: &Spec, sign: Sign) {
        let kind = if sign == Sign::Plus { CueKind::Added } else { CueKind::Removed };
        for &tag in &def.cues {
            self.work.emit_with(actor, self.state.now, || Signal::of_spec(spec, 0.0).cue(tag, kind));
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
        let mut sim = self.caused_by(&spec);
        sim.settle();
        let Some(resume) = def.period.as_ref().map(|period| period.on_resume).filter(|_| on) else { return };
        if resume != OnResume::Continue {
            sim.tick_after(actor, place, period);
        }
        if resume == OnResume::Execute {
            sim.execute(def, &spec, actor, count);
        }
    }

    /// FX-5: removes an effect, settles, and queues `on_expire` or `on_remove`.
    pub(super) fn remove_effect(&mut self, actor: Actor, place: usize, ending: RemovalCause) {
        let data = &mut self.state.actors[actor.slot()];
        self.work.touch(data);
        let effect = &mut data.effects[place];
        let (serial, on, spec) =
            (effect.serial, effect.on, Spec { payload: effect.spec.payload.take(), ..effect.spec });
        discard(&mut data.effects, place);
        data.tick_cache.forget(place);
        let (def, expired) = (self.rules.effect(spec.effect), ending == RemovalCause::Expired);
        self.emit(
            actor,
            EventKind::EffectRemoved { handle: EffectHandle { actor, serial }, effect: spec.effect, expired },
        );
        self.remove_modifiers(actor, serial, def);
        if !spec.added_modifiers().is_empty() {
            self.remove_added_modifiers(actor, serial);
        }
        if !def.abilities.is_empty() {
            self.forget_refused_grants(actor, serial);
        }
        if on {
            self.switch_grants(actor, def, &spec, Sign::Minus);
        }
        if let Some(reference) = Reference::between(actor, spec.source, def.watches_source) {
            self.release_reference(reference);
        }
        self.caused_by(&spec).settle();
        self.chain(if expired { &def.on_expire } else { &def.on_remove }, &spec, actor);
        self.work.pool.recycle(spec);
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
