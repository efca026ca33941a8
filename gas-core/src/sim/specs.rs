//! Makes specs and their snapshots, despawns actors, and forgets those that nothing refers to (SPEC).

use super::work::{PayloadPool, QueuedAction};
use super::{Simulation, StateReader};
use crate::command::Application;
use crate::event::{EventKind, Subject};
use crate::id::*;
use crate::numbers::NEVER;
use crate::state::{AbilityData, Carried, NetRole, Reference, SlotState, Snapshot, Spec, SpecPayload};
use gas_schema::Side;
use std::sync::Arc;

impl PayloadPool {
    /// The most payloads that the pool keeps. Any more that are in use at once are allocated.
    const MOST: usize = 4096;

    #[inline(never)]
    fn fill(&mut self, fill: impl FnOnce(&mut SpecPayload)) -> Arc<SpecPayload> {
        let mut shared = self.0.pop().unwrap_or_default();
        fill(Arc::make_mut(&mut shared));
        shared
    }

    /// Gives the payload of a spec that was just made, to add to.
    pub fn payload_of<'s>(&mut self, spec: &'s mut Spec) -> &'s mut SpecPayload {
        Arc::make_mut(
            spec.payload.get_or_insert_with(|| self.fill(|payload| payload.clone_from(&SpecPayload::default()))),
        )
    }

    /// Keeps a finished spec's payload for reuse, unless another spec shares it.
    #[inline]
    pub fn recycle(&mut self, spec: Spec) {
        if let Some(payload) = spec.payload
            && Arc::strong_count(&payload) == 1
            && self.0.len() < Self::MOST
        {
            self.0.push(payload);
        }
    }
}

impl StateReader<'_> {
    /// SPEC-1 to SPEC-3: makes a spec, and captures the source's tags and attributes if the effect reads them.
    #[inline(always)]
    pub fn make_spec(
        self,
        pool: &mut PayloadPool,
        effect: EffectId,
        source: Actor,
        level: f32,
        carried: &Carried,
    ) -> Spec {
        let def = self.rules.effect(effect);
        let has_tags = def.reads_source_tags && !self.tags(source).is_empty();
        let payload = (has_tags || !def.source_snapshots.is_empty() || !carried.is_empty()).then(|| {
            pool.fill(|payload| {
                payload.carried.clone_from(carried);
                payload.source_tags.clear();
                if has_tags {
                    payload.source_tags.extend(self.tags(source).iter().map(|count| count.tag));
                }
                payload.cooldown_tags.clear();
                payload.snapshots.clear();
                payload.modifiers.clear();
                payload.added.clear();
                self.take_snapshots(payload, effect, Side::Source, source);
            })
        });
        Spec { effect, source, level, payload }
    }

    /// SPEC-6: adds an ability's tags to the source tags of a spec that it has just made.
    #[inline]
    pub fn add_ability_tags(self, pool: &mut PayloadPool, spec: &mut Spec, ability: AbilityId) {
        let tags = &self.rules.ability(ability).spec_tags;
        if !tags.is_empty() && self.rules.effect(spec.effect).reads_source_tags {
            pool.payload_of(spec).source_tags.extend(tags);
        }
    }

    /// SPEC-3: adds the target's snapshots to a spec that is being applied.
    #[inline(always)]
    pub fn capture_target(self, pool: &mut PayloadPool, spec: &mut Spec, target: Actor) {
        if !self.rules.effect(spec.effect).target_snapshots.is_empty() {
            self.replace_payload_with_snapshots(pool, spec, target);
        }
    }

    fn replace_payload_with_snapshots(self, pool: &mut PayloadPool, spec: &mut Spec, target: Actor) {
        let targeted = pool.fill(|payload| {
            payload.clone_from(spec.payload.as_deref().unwrap_or(&SpecPayload::default()));
            self.take_snapshots(payload, spec.effect, Side::Target, target);
        });
        pool.recycle(Spec { payload: spec.payload.replace(targeted), ..*spec });
    }

    pub(super) fn take_snapshots(self, payload: &mut SpecPayload, effect: EffectId, side: Side, actor: Actor) {
        let def = self.rules.effect(effect);
        for &attribute in if side == Side::Source { &def.source_snapshots } else { &def.target_snapshots } {
            let found = self.state.get(actor).and_then(|data| data.values(attribute, self.state.role));
            let first = payload.modifiers.len() as u32;
            // Only an execution's read can use the modifiers (SPEC-4).
            if let Some((_, modifiers)) = found.filter(|_| !def.executions.is_empty()) {
                payload.modifiers.extend(modifiers.iter().filter(|modifier| modifier.on));
            }
            let (values, modifiers) = (found.map(|(values, _)| values), (first, payload.modifiers.len() as u32));
            payload.snapshots.push(Snapshot { side, attribute, values, modifiers });
        }
    }
}

impl Simulation<'_> {
    #[inline(always)]
    pub fn make_spec(&mut self, effect: EffectId, source: Actor, level: f32, carried: &Carried) -> Spec {
        StateReader { rules: self.rules, state: self.state }.make_spec(
            &mut self.work.pool,
            effect,
            source,
            level,
            carried,
        )
    }

    #[inline(always)]
    pub fn make_host_spec(&mut self, application: &Application, source: Actor) -> Spec {
        let mut spec = self.make_spec(application.effect, source, application.level, &application.carried);
        if !application.added.is_empty() {
            self.work.pool.payload_of(&mut spec).added.extend(&application.added);
        }
        spec
    }

    pub(super) fn make_ability_spec(
        &mut self,
        ability: AbilityId,
        effect: EffectId,
        owner: Actor,
        level: f32,
        carried: &Carried,
    ) -> Spec {
        let mut spec = self.make_spec(effect, owner, level, carried);
        StateReader { rules: self.rules, state: self.state }.add_ability_tags(&mut self.work.pool, &mut spec, ability);
        spec
    }

    /// FX-6: queues the effects that follow from `parent`.
    #[inline]
    pub(super) fn chain(&mut self, effects: &[EffectId], parent: &Spec, target: Actor) {
        if !effects.is_empty() {
            self.queue_chained(effects, parent, target);
        }
    }

    #[inline(never)]
    fn queue_chained(&mut self, effects: &[EffectId], parent: &Spec, target: Actor) {
        let carried = parent.carried().without_tags();
        self.queue_effects(effects, target, |sim, effect| sim.make_spec(effect, parent.source, parent.level, &carried));
    }

    #[inline]
    pub(super) fn queue_effects(
        &mut self,
        effects: &[EffectId],
        target: Actor,
        make_spec: impl Fn(&mut Self, EffectId) -> Spec,
    ) {
        for &effect in effects {
            if self.charge_budget(target, Subject::Effect(effect)) {
                let spec = make_spec(self, effect);
                self.work.queue.push_back((target, QueuedAction::Apply(spec)));
            }
        }
    }

    /// SPEC-5: releases a reference. A despawned actor that loses its last one is forgotten at the end of the step.
    #[inline]
    pub fn release_reference(&mut self, reference: Reference) {
        self.state.release(reference);
        if self.state.get(reference.to).is_some_and(|data| data.life == SlotState::Despawned) {
            self.work.despawned.push(reference.to);
        }
    }

    /// SPEC-5: drops an actor's effects and abilities without hooks or cues, then removes what it held on others.
    pub fn despawn(&mut self, actor: Actor) {
        self.emit(actor, EventKind::Despawned);
        self.touch(actor);
        let references = self.actor(actor).references_made(self.rules);
        let data = self.actor_mut(actor);
        let kit = data.abilities.take().unwrap_or_default();
        let AbilityData { running, launched, .. } = *kit;
        (data.life, data.draws, data.next_check) = (SlotState::Despawned, 0, NEVER);
        data.effects.clear();
        (data.speeds, data.own_stream) = (None, None);
        if !launched.is_empty() {
            data.kit_mut().launched = launched;
        }
        self.state.link(self.rules, actor.slot());
        references.into_iter().for_each(|reference| self.release_reference(reference));
        self.work.despawned.push(actor);
        for run in &running {
            self.remove_holds(&run.holds);
        }
    }

    /// SPEC-5: at the end of a step, forgets the despawned actors that nothing refers to.
    pub(super) fn forget_despawned(&mut self) {
        while let Some(actor) = self.work.despawned.pop() {
            if self.state.role == NetRole::Authority && self.state.get(actor).is_some_and(|data| data.references == 0) {
                self.state.vacate(actor.slot());
                if let Some(journal) = &mut self.work.journal {
                    journal.note(actor.slot());
                }
            }
        }
    }
}
