//! Brings a world that was saved under other rules in line with these.

use super::lasting::Spent;
use super::script::Halt;
use super::{Checks, Reader, Sim};
use crate::id::*;
use crate::state::{EffectEntry, Life, Spec, Timer};
use gas_schema::Side;
use std::sync::Arc;

impl Reader<'_> {
    /// What the new rules read from a spec, and it never took, is taken now.
    fn completed(self, spec: &Spec, target: Option<Actor>, kept_source_tags: &[EffectId]) -> Spec {
        let mut payload = spec.payload.as_deref().cloned().unwrap_or_default();
        if self.rules.effect(spec.effect).reads_source_tags && !kept_source_tags.contains(&spec.effect) {
            payload.source_tags = self.tags(spec.source).collect();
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

impl Sim<'_> {
    /// One step. `kept_source_tags` lists the effects whose specs took their source tags under the old rules.
    pub fn adopt_rules(&mut self, kept_source_tags: &[EffectId]) {
        let reader = self.reader();
        let specs =
            self.state.specs.iter().map(|(&serial, spec)| (serial, reader.completed(spec, None, kept_source_tags)));
        self.state.specs = specs.collect();
        let actors: Vec<Actor> = self.state.in_spawn_order().into_iter().map(|data| data.id).collect();
        for &actor in &actors {
            for place in 0..self.actor(actor).kit().launched.len() {
                let spec = self.reader().completed(&self.actor(actor).kit().launched[place].1, None, kept_source_tags);
                self.actor_mut(actor).kit_mut().launched[place].1 = spec;
            }
            if self.actor(actor).life == Life::Simulated {
                (0..self.actor(actor).effects.len())
                    .for_each(|place| self.adopt_effect(actor, place, kept_source_tags));
                self.adopt_grants(actor);
                (0..self.rules.attributes.len())
                    .for_each(|index| self.mark_stale(actor, AttributeId::new(index as u16)));
                // Also those that these rules could never need, since the old ones may have.
                self.raise(actor, Checks::ALL);
            }
        }
        self.settle();
        for &actor in &actors {
            while let Some(run) = self.actor(actor).kit().running.iter().find(|run| run.site.is_none()) {
                self.end_ability(actor, run.serial, Halt::Cancelled);
            }
        }
        self.finish_step();
    }

    fn adopt_effect(&mut self, actor: Actor, place: usize, kept_source_tags: &[EffectId]) {
        let mut effect = self.actor(actor).effects[place].clone();
        let def = self.rules.effect(effect.spec.effect);
        effect.spec = self.reader().completed(&effect.spec, Some(actor), kept_source_tags);
        effect.count = effect.count.min(def.stacking.as_ref().map_or(1, |stacking| stacking.limit.unwrap_or(u16::MAX)));
        let first_period = (effect.period == 0).then(|| self.period(def, &effect.spec, actor)).filter(|&it| it != 0);
        if def.period.is_none() {
            (effect.period, effect.tick) = (0, Timer::UNSET);
        }
        self.actor_mut(actor).effects[place] = effect;
        if let Some(period) = first_period {
            self.actor_mut(actor).effects[place].period = period;
            self.tick_after(actor, place, period);
        }
        self.rescale_modifiers(actor, place, Spent::Kept);
    }

    /// Finds each grant by an effect in that effect's new list. One that is not there is left for STEP-1.4 to revoke.
    fn adopt_grants(&mut self, actor: Actor) {
        let mut taken = Vec::new();
        for index in 0..self.actor(actor).kit().grants.len() {
            let grant = self.actor(actor).kit().grants[index];
            let Some(EffectEntry { effect, .. }) = grant.by_effect else { continue };
            let holder = self.state.effect(EffectHandle { actor, serial: effect });
            let listed = (0..).zip(holder.map_or(&[][..], |holder| &self.rules.effect(holder.spec.effect).abilities));
            let mut entries =
                listed.filter(|(_, def)| def.ability == grant.ability).map(|(place, _)| EffectEntry { effect, place });
            match entries.find(|entry| !taken.contains(entry)) {
                Some(entry) => {
                    taken.push(entry);
                    self.actor_mut(actor).kit_mut().grants[index].by_effect = Some(entry);
                }
                None => {
                    self.actor_mut(actor).kit_mut().grants[index].by_effect =
                        Some(EffectEntry { effect: Serial(0), place: 0 });
                }
            }
        }
    }
}
