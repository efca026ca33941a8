//! A fast path for the commonest step: the host adds or removes a [plain](PlainDef) effect with no payload.
//!
//! It gives the state and trace of FX-4 and FX-5. No formula or hook can run, so all changes precede all events.

use super::aggregation::aggregate_current;
use super::{Applied, Simulation, StepChecks};
use crate::event::{Cause, EventKind, Listen, TraceKind};
use crate::id::*;
use crate::numbers;
use crate::rules::{AttributeDef, CompiledRules, Dependents, PlainDef};
use crate::state::{
    ActorData, AttributeEditor, EffectData, LastingModifier, Reference, Spec, TimerKey, discard, reserve_one,
};
use gas_schema::{Context, Sign};

/// A spec with no payload.
#[derive(Clone, Copy)]
pub(crate) struct BareSpec {
    pub effect: EffectId,
    pub source: Actor,
    pub level: f32,
}

impl BareSpec {
    #[inline]
    fn spec(self) -> Spec {
        Spec { effect: self.effect, source: self.source, level: self.level, payload: None }
    }
}

impl Simulation<'_> {
    /// Adds a plain effect as a whole step. `None` means that nothing changed, and the general path must be taken.
    #[inline(always)]
    pub fn add_plain(&mut self, bare: BareSpec, actor: Actor) -> Option<Applied> {
        let (rules, bare) = (self.rules, BareSpec { level: bare.level + 0.0, ..bare });
        let plain = rules.effects.get(bare.effect.index())?.plain.as_ref()?;
        if !(bare.level.is_finite() && (bare.source == actor || self.state.simulates(bare.source))) {
            return None;
        }
        let data = self
            .state
            .simulated_mut(actor)
            .filter(|data| data.effects.len() < rules.limits.effects && data.speeds.is_none())?;
        let (serial, listen) = (data.last_serial.advance(), self.work.listen);
        reserve_one(&mut data.effects);
        data.effects.push(EffectData { duration: plain.duration, ..EffectData::new(serial, bare.spec()) });
        let non_finite = plain.any_modifier(|modifier| add_modifier(data, modifier, serial, rules, listen));
        if non_finite || self.needs_notifying(plain, bare.source, actor) {
            self.finish_adding(plain, bare, EffectHandle { actor, serial }, non_finite);
        }
        Some(Applied::lasting(serial, true))
    }

    /// Removes a plain effect as a whole step. `None` means the same as in [`Self::add_plain`].
    #[inline(always)]
    pub fn remove_plain(&mut self, handle: EffectHandle) -> Option<()> {
        let (rules, EffectHandle { actor, serial }) = (self.rules, handle);
        let data = self.state.simulated_mut(actor).filter(|data| data.speeds.is_none())?;
        let place = data.effect_place(serial)?;
        let Spec { effect, source, level, payload: None } = data.effects[place].spec else { return None };
        let (plain, listen) = (rules.effect(effect).plain.as_ref()?, self.work.listen);
        discard(&mut data.effects, place);
        data.tick_cache.invalidate();
        let non_finite = plain.any_modifier(|modifier| remove_modifier(data, modifier, serial, rules, listen));
        if non_finite || self.needs_notifying(plain, source, actor) {
            self.finish_removing(plain, BareSpec { effect, source, level }, handle, non_finite);
        }
        Some(())
    }

    #[inline(always)]
    fn needs_notifying(&self, plain: &PlainDef, source: Actor, actor: Actor) -> bool {
        !plain.is_silent || self.has_listener() || source != actor || self.work.journal.is_some()
    }

    #[inline(always)]
    fn finish_adding(&mut self, plain: &PlainDef, bare: BareSpec, handle: EffectHandle, non_finite: bool) {
        let actor = handle.actor;
        if plain.duration != 0 {
            let expiry = self.timer_after(actor, TimerKey::Expiry(handle.serial), plain.duration);
            self.actor_mut(actor).effects.last_mut().into_iter().for_each(|added| added.expiry = expiry);
        }
        if let Some(reference) = Reference::between(actor, bare.source, false) {
            self.state.retain(reference);
        }
        self.emit(actor, EventKind::EffectAdded { handle, effect: bare.effect, on: true, left: plain.left });
        self.finish_plain(plain, bare, actor, Sign::Plus, non_finite);
    }

    #[inline(always)]
    fn finish_removing(&mut self, plain: &PlainDef, bare: BareSpec, handle: EffectHandle, non_finite: bool) {
        if let Some(reference) = Reference::between(handle.actor, bare.source, false) {
            let mut sim = Simulation { state: self.state, work: self.work, ..*self };
            sim.release_reference(reference);
            sim.forget_despawned();
        }
        self.emit(handle.actor, EventKind::EffectRemoved { handle, effect: bare.effect, expired: false });
        self.finish_plain(plain, bare, handle.actor, Sign::Minus, non_finite);
    }

    #[inline(always)]
    fn finish_plain(&mut self, plain: &PlainDef, bare: BareSpec, actor: Actor, sign: Sign, non_finite: bool) {
        if plain.has_grants
            || non_finite
            || self.work.journal.is_some()
            || self.rules.checks.has(StepChecks::ANY_CHANGE)
        {
            // The call takes a copy, so that the usual step can keep `self` in registers.
            Simulation { state: self.state, work: self.work, ..*self }
                .grant_and_resolve(plain, bare, actor, sign, non_finite);
        } else if self.has_listener() {
            self.report_plain(plain, bare, actor);
        }
    }

    #[inline(never)]
    fn grant_and_resolve(mut self, plain: &PlainDef, bare: BareSpec, actor: Actor, sign: Sign, non_finite: bool) {
        self.switch_grants(actor, self.rules.effect(bare.effect), &bare.spec(), sign);
        if non_finite {
            // The values are recomputed only to raise NUM-2's warnings. They come out the same.
            plain.modifiers.iter().for_each(|modifier| self.mark_stale(actor, modifier.attribute));
            self.refresh();
        }
        self.report_plain(plain, bare, actor);
        self.touch(actor);
        self.mark_dependents(actor, &Dependents::default());
        self.finish_step();
    }

    /// ATTR-3: reports each current value that a plain effect changed. None of them has a hook to run.
    #[inline(always)]
    fn report_plain(&mut self, plain: &PlainDef, BareSpec { effect, source, level }: BareSpec, actor: Actor) {
        let data = &mut self.state.actors[actor.slot()];
        for &LastingModifier { attribute, .. } in &plain.modifiers {
            let values = data.attribute_mut(attribute);
            let (old, new) = (values.reported, values.current);
            if old != new {
                values.reported = new;
                let cause = Some(Cause { effect, source, level, context: Context::default() });
                self.work.trace(actor, TraceKind::PreChange(attribute, new));
                self.work.emit(actor, EventKind::AttributeChanged { attribute, old, new, cause });
            }
        }
    }
}

#[inline(never)]
fn add_modifier(
    data: &mut ActorData,
    modifier: &LastingModifier,
    serial: Serial,
    rules: &CompiledRules,
    listen: Listen,
) -> bool {
    let def = rules.attribute(modifier.attribute);
    change(
        data.modified(modifier.attribute),
        def,
        listen,
        #[inline(always)]
        |attribute| attribute.push(LastingModifier { serial, ..*modifier }),
    )
}

#[inline(never)]
fn remove_modifier(
    data: &mut ActorData,
    modifier: &LastingModifier,
    serial: Serial,
    rules: &CompiledRules,
    listen: Listen,
) -> bool {
    let def = rules.attribute(modifier.attribute);
    change(
        data.modified(modifier.attribute),
        def,
        listen,
        #[inline(always)]
        |attribute| attribute.remove(serial, modifier.place),
    )
}

/// ATTR-1: edits and recomputes an attribute that needs no formula, and says whether NUM-2's warning is due.
#[inline(always)]
fn change(
    mut attribute: AttributeEditor,
    def: &AttributeDef,
    listen: Listen,
    edit: impl FnOnce(&mut AttributeEditor) -> usize,
) -> bool {
    let (changed, mut non_finite) = (edit(&mut attribute), false);
    if attribute.values.present {
        let value = aggregate_current(&mut attribute, changed, def, &mut non_finite);
        let values = attribute.values;
        values.current = numbers::clamp(value, values.min, values.max);
        if listen == Listen::Nothing {
            values.reported = values.current;
        }
    }
    non_finite
}
