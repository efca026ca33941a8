//! Adapts a world that was saved under other rules to the present ones.
//!
//! If only the fingerprints differ this changes nothing, so a save does not depend on how they are computed.

use super::modifiers::Rescale;
use super::scope::FormulaScope;
use super::scripts::ScriptHalt;
use super::{Simulation, StateReader, StepChecks};
use crate::event::{EventKind, Subject};
use crate::id::*;
use crate::numbers::{self, Time};
use crate::rules::{EffectDef, Expr, Lifespan};
use crate::state::{EffectData, EffectEntry, SlotState, Spec, Timer, TimerKey};
use gas_schema::{AbilityRemoval, Side};
use std::sync::Arc;
use std::time::Duration;

impl StateReader<'_> {
    /// Copies a spec, and captures now any source tags and snapshots that the new rules read and the spec lacks.
    fn completed(self, spec: &Spec, target: Option<Actor>, kept_source_tags: &[EffectId]) -> Spec {
        let mut payload = spec.payload.as_deref().cloned().unwrap_or_default();
        if self.rules.effect(spec.effect).reads_source_tags && !kept_source_tags.contains(&spec.effect) {
            payload.source_tags = self.tags(spec.source).iter().map(|count| count.tag).collect();
        }
        // A read finds the first snapshot of its attribute, so those that the spec had still count.
        let had = payload.snapshots.len();
        self.take_snapshots(&mut payload, spec.effect, Side::Source, spec.source);
        target.into_iter().for_each(|target| self.take_snapshots(&mut payload, spec.effect, Side::Target, target));
        let taken = payload.snapshots.split_off(had);
        payload.snapshots.extend(taken.into_iter().filter(|new| !spec.has_snapshot(new.side, new.attribute)));
        Spec { payload: (payload != Default::default()).then(|| Arc::new(payload)), ..*spec }
    }
}

impl Simulation<'_> {
    /// Adapts the world in one step. `kept_source_tags` lists the effects whose old specs captured source tags.
    pub fn adopt_rules(&mut self, kept_source_tags: &[EffectId]) {
        let reader = self.reader();
        let specs =
            self.state.specs.iter().map(|(&serial, spec)| (serial, reader.completed(spec, None, kept_source_tags)));
        self.state.specs = specs.collect();
        let actors: Vec<Actor> = self.state.in_spawn_order().into_iter().map(|data| data.id).collect();
        self.adopt_actors(&actors, kept_source_tags);
    }

    pub(super) fn adopt_actors(&mut self, actors: &[Actor], kept_source_tags: &[EffectId]) {
        self.work.defers_held_inputs = self.rules.held_reads_time;
        for &actor in actors {
            for place in 0..self.actor(actor).kit().launched.len() {
                let spec =
                    self.reader().completed(&self.actor(actor).kit().launched[place].spec, None, kept_source_tags);
                self.actor_mut(actor).kit_mut().launched[place].spec = spec;
            }
            if self.actor(actor).life == SlotState::Simulated {
                (0..self.actor(actor).effects.len())
                    .for_each(|place| self.adopt_effect(actor, place, kept_source_tags));
                self.adopt_grants(actor);
                (0..self.rules.attributes.len())
                    .for_each(|index| self.mark_stale(actor, AttributeId::new(index as u16)));
                // Even checks that the new rules never need are raised, since the old ones may have left work for them.
                self.touch(actor);
                self.raise(actor, StepChecks::ALL);
            }
        }
        self.settle();
        for &actor in actors {
            while let Some(run) = self.actor(actor).kit().running.iter().find(|run| run.site.is_none()) {
                self.end_ability(actor, run.serial, ScriptHalt::Cancelled);
            }
        }
        // The old rules may have left rates, which these rules need not have.
        self.follow_rates();
        self.finish_step();
        self.work.defers_held_inputs = false;
    }

    fn adopt_effect(&mut self, actor: Actor, place: usize, kept_source_tags: &[EffectId]) {
        let effect = &self.actor(actor).effects[place];
        let (def, handle) = (self.rules.effect(effect.spec.effect), EffectHandle { actor, serial: effect.serial });
        let spec = self.reader().completed(&effect.spec, Some(actor), kept_source_tags);
        let count = effect.count.min(def.stacking.as_ref().map_or(1, |stacking| stacking.limit.unwrap_or(u16::MAX)));
        if count < effect.count {
            self.emit(actor, EventKind::StacksLowered { handle, effect: spec.effect, count });
        }
        self.adopt_timers(handle, place, def, &spec);
        let effect = &mut self.actor_mut(actor).effects[place];
        (effect.spec, effect.count) = (spec, count);
        self.rescale_modifiers(actor, place, Rescale::NewRules);
    }

    /// Keeps an effect's running timers, stops those that the new rules lack, and starts those that they add.
    fn adopt_timers(&mut self, handle: EffectHandle, place: usize, def: &EffectDef, spec: &Spec) {
        let actor = handle.actor;
        let EffectData { duration: had_duration, period: had_period, .. } = self.actor(actor).effects[place];
        // A formula is not computed again, since its inputs may have changed, or it may make a draw.
        let mut length = |seconds: Option<&Expr>, had: Time| match seconds {
            None => 0,
            Some(seconds) if had != 0 && seconds.constant().is_none() => had,
            Some(seconds) => numbers::interval(self.compute(
                seconds,
                &FormulaScope::of_spec(spec, actor, 1),
                Subject::Effect(spec.effect),
            )),
        };
        let lifespan = if let Lifespan::Seconds(seconds) = &def.lifespan { Some(seconds) } else { None };
        let duration = length(lifespan, had_duration);
        let period = length(def.period.as_ref().map(|period| &period.seconds), had_period);
        let effect = &mut self.actor_mut(actor).effects[place];
        (effect.duration, effect.period) = (duration, period);
        if duration == 0 {
            effect.expiry = Timer::UNSET;
        }
        if period == 0 {
            effect.tick = Timer::UNSET;
        }
        if duration != 0 && had_duration == 0 {
            let expiry = self.timer_after(actor, TimerKey::Expiry(handle.serial), duration);
            self.actor_mut(actor).effects[place].expiry = expiry;
            let left = Duration::from_micros(numbers::time_left(expiry.due, self.state.now));
            self.emit(actor, EventKind::EffectShifted { handle, effect: spec.effect, left });
        }
        if period != 0 && had_period == 0 {
            self.tick_after(actor, place, period);
        }
    }

    /// Finds each grant by an effect in that effect's new list. One that is not there is left for STEP-1.4 to revoke.
    fn adopt_grants(&mut self, actor: Actor) {
        let mut taken = Vec::new();
        for index in 0..self.actor(actor).kit().grants.len() {
            let grant = self.actor(actor).kit().grants[index];
            let Some(old @ EffectEntry { effect, .. }) = grant.by_effect else { continue };
            // FX-11: a grant that has outlived its effect stays as it is.
            let Some(holder) = self.state.effect(EffectHandle { actor, serial: effect }) else { continue };
            let def = self.rules.effect(holder.spec.effect);
            let listed = (0..).zip(&def.abilities);
            let entries =
                listed.filter(|(_, def)| def.ability == grant.ability).map(|(place, _)| EffectEntry { effect, place });
            let entry = entries.filter(|entry| !taken.contains(entry)).min_by_key(|entry| *entry != old);
            taken.extend(entry);
            let grant = &mut self.actor_mut(actor).kit_mut().grants[index];
            grant.by_effect = entry.or(Some(EffectEntry { effect: Serial(0), place: 0 }));
            grant.removal = entry.map_or(AbilityRemoval::Cancel, |_| def.ability_removal);
        }
    }
}
