//! SPEC: making specs, and what is left of a despawned actor.

use super::work::{Pool, Queued};
use super::{Reader, Sim};
use crate::event::{EventKind, Subject};
use crate::id::*;
use crate::num::NEVER;
use crate::state::{AbilityData, Carried, Life, Payload, Reference, Role, Snapshot, Spec};
use gas_schema::Side;
use std::sync::Arc;

impl Pool {
    /// How many payloads are kept. Specs in use at once beyond this are allocated.
    const MOST: usize = 4096;

    #[inline(never)]
    fn fill(&mut self, fill: impl FnOnce(&mut Payload)) -> Arc<Payload> {
        let mut shared = self.0.pop().unwrap_or_default();
        fill(Arc::make_mut(&mut shared));
        shared
    }

    /// Takes a spec that is done with.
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

impl Reader<'_> {
    /// SPEC-1 to SPEC-3
    #[inline(always)]
    pub fn make_spec(self, pool: &mut Pool, effect: EffectId, source: Actor, level: f32, carried: &Carried) -> Spec {
        let def = self.rules.effect(effect);
        let has_tags = def.reads_source_tags && self.tags(source).next().is_some();
        let payload = (has_tags || !def.source_snapshots.is_empty() || !carried.is_empty()).then(|| {
            pool.fill(|payload| {
                payload.carried.clone_from(carried);
                payload.source_tags.clear();
                payload.source_tags.extend(self.tags(source).filter(|_| has_tags));
                payload.snapshots.clear();
                payload.modifiers.clear();
                self.take_snapshots(payload, effect, Side::Source, source);
            })
        });
        Spec { effect, source, level, payload }
    }

    /// SPEC-3: adds the target's snapshots to a spec that is being applied.
    #[inline]
    pub fn aim_spec(self, pool: &mut Pool, spec: &mut Spec, target: Actor) {
        if self.rules.effect(spec.effect).target_snapshots.is_empty() {
            return;
        }
        let aimed = pool.fill(|payload| {
            payload.clone_from(spec.payload.as_deref().unwrap_or(&Payload::default()));
            self.take_snapshots(payload, spec.effect, Side::Target, target);
        });
        pool.recycle(Spec { payload: spec.payload.replace(aimed), ..*spec });
    }

    pub(super) fn take_snapshots(self, payload: &mut Payload, effect: EffectId, side: Side, actor: Actor) {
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

impl Sim<'_> {
    #[inline(always)]
    pub fn make_spec(&mut self, effect: EffectId, source: Actor, level: f32, carried: &Carried) -> Spec {
        Reader { rules: self.rules, state: self.state }.make_spec(&mut self.work.pool, effect, source, level, carried)
    }

    /// FX-6: queues the effects that follow from `parent`.
    #[inline]
    pub(super) fn chain(&mut self, effects: &[EffectId], parent: &Spec, target: Actor) {
        if !effects.is_empty() {
            self.queue_effects(effects, parent.source, parent.level, &parent.carried().without_tags(), target);
        }
    }

    pub(super) fn queue_effects(
        &mut self,
        effects: &[EffectId],
        source: Actor,
        level: f32,
        carried: &Carried,
        target: Actor,
    ) {
        for &effect in effects {
            if self.pay(target, Subject::Effect(effect)) {
                let spec = self.make_spec(effect, source, level, carried);
                self.work.queue.push_back((target, Queued::Apply(spec)));
            }
        }
    }

    /// SPEC-5
    #[inline]
    pub fn release_reference(&mut self, reference: Reference) {
        self.state.release(reference);
        if self.state.get(reference.to).is_some_and(|data| data.life == Life::Despawned) {
            self.work.ghosts.push(reference.to);
        }
    }

    /// SPEC-5
    pub fn despawn(&mut self, actor: Actor) {
        self.emit(actor, EventKind::Despawned);
        self.touch(actor);
        let references = self.actor(actor).references_made(self.rules);
        let data = self.actor_mut(actor);
        let kit = data.abilities.take().unwrap_or_default();
        let AbilityData { running, launched, .. } = *kit;
        (data.life, data.draws, data.wake) = (Life::Despawned, 0, NEVER);
        data.effects.clear();
        if !launched.is_empty() {
            data.kit_mut().launched = launched;
        }
        self.state.link(self.rules, actor.slot());
        references.into_iter().for_each(|reference| self.release_reference(reference));
        self.work.ghosts.push(actor);
        for run in &running {
            self.remove_holds(&run.holds);
        }
    }

    /// SPEC-5: at the end of a step, forgets the despawned actors that nothing refers to.
    pub(super) fn forget_ghosts(&mut self) {
        while let Some(ghost) = self.work.ghosts.pop() {
            if self.state.role == Role::Authority && self.state.get(ghost).is_some_and(|data| data.references == 0) {
                self.state.vacate(ghost.slot());
                if let Some(journal) = &mut self.work.journal {
                    journal.note(ghost.slot());
                }
            }
        }
    }
}
