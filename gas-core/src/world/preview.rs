//! The queries of a tooltip: what an ability costs, what an effect does, and what an application would do.

use super::{ActiveEffect, Knowledge, World, require};
use crate::command::{Activation, Application};
use crate::event::{Event, Listen};
use crate::id::*;
use crate::numbers::NEVER;
use crate::sim::{EvalSideEffects, scaled};
use crate::state::{ActorData, EffectData, LastingModifier, SlotState};
use gas_schema::{Operation, Refusal};
use std::time::Duration;

/// What committing an ability would take now (ABIL-4).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Price {
    /// How much the `add` modifiers of its cost take from each attribute.
    pub costs: Vec<(AttributeId, f32)>,
    /// The whole duration of its cooldown: zero if it has none, and [`Duration::MAX`] if that is infinite.
    pub cooldown: Duration,
}

/// One modifier of a running effect.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Magnitude {
    /// The attribute that it changes.
    pub attribute: AttributeId,
    /// How it combines with the value.
    pub operation: Operation,
    /// Its magnitude, after stacks and what is spent. That of a periodic effect is what a tick would have now.
    pub value: f32,
}

/// What an application would do, with all that follows from it in its step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Preview {
    /// Each of the target's current values that would change, with the old value and the new one.
    pub changes: Vec<(AttributeId, f32, f32)>,
    /// The lasting effect that it would add or restack. The handle of a new one is not for use.
    pub effect: Option<ActiveEffect>,
    /// The events that it would give, on any actor.
    pub events: Vec<Event>,
}

impl World {
    /// The cost and the full cooldown of an actor's oldest grant of an ability, whether or not it can activate.
    pub fn price(&self, actor: Actor, activation: impl Into<Activation>) -> Result<Price, Refusal> {
        let Activation { ability, mut trigger } = activation.into();
        require(self.rules.knows(ability) && self.knows_carried(&trigger.carried))?;
        self.simulated_here(actor)?;
        self.admit_trigger(&mut trigger);
        let grant = self.state.actors[actor.slot()].kit().oldest_grant(ability).ok_or(Refusal::NotGranted)?;
        let (sums, cooldown) = self.reader().price(actor, grant, &trigger)?;
        Ok(Price {
            costs: sums.into_iter().map(|(attribute, sum)| (attribute, 0.0 - sum)).collect(),
            cooldown: if cooldown == NEVER { Duration::MAX } else { Duration::from_micros(cooldown) },
        })
    }

    /// What [`Self::apply`] would do now, with the draws that it would make. It is tried on a copy of the world.
    ///
    /// A view shows what it would predict (NET-7), and can also try a `full` actor. It gives [`Refusal::NotKnown`] for
    /// another target, or if the rules make a draw or read something that is withheld.
    pub fn preview(&self, application: impl Into<Application>, target: Actor) -> Result<Preview, Refusal> {
        let (application, mut copy) = (application.into(), Self::new(&self.rules, 0));
        copy.state.clone_from(&self.state);
        copy.listen(Listen::Nothing);
        for actor in [application.source.unwrap_or(target), target] {
            if copy.knowledge(actor) == Knowledge::Frozen {
                copy.state.unlink(self.rules.compiled(), actor.slot());
                copy.state.actors[actor.slot()].life = SlotState::Simulated;
                copy.state.link(self.rules.compiled(), actor.slot());
                copy.sim().restore_live_magnitudes(actor);
            }
            copy.simulated_here(actor)?;
        }
        let def = self.rules.compiled().effects.get(application.effect.index()).ok_or(Refusal::UnknownId)?;
        let sides = [(application.source.unwrap_or(target), &def.source_snapshots), (target, &def.target_snapshots)];
        let knows_snapshots = sides.iter().all(|(actor, read)| read.iter().all(|&it| self.knows_attribute(*actor, it)));
        copy.listen(Listen::Events);
        copy.work.has_guessed = !knows_snapshots;
        let applied = copy.apply(application, target);
        if copy.work.has_guessed {
            return Err(Refusal::NotKnown);
        }
        let effect = applied?.and_then(|handle| copy.effect(handle)).map(|effect| ActiveEffect {
            handle: EffectHandle { serial: self.aliases.shown(target, effect.handle.serial), ..effect.handle },
            ..effect
        });
        let values =
            self.state.actors[target.slot()].present().map(|(it, old)| (it, old.current, copy.current(target, it)));
        let changes = values.filter(|(_, old, new)| old != new).collect();
        let events = copy.drain_events().map(|event| self.aliases.shown_in(event)).collect();
        Ok(Preview { changes, effect, events })
    }

    /// The modifiers of a running effect: its own, and then those that the host added. A view gives
    /// [`Refusal::NotKnown`] if one depends on what it is not told.
    pub fn magnitudes(&self, handle: EffectHandle) -> Result<Vec<Magnitude>, Refusal> {
        let effect = self.find_effect(handle).ok_or(Refusal::NoEffect)?;
        self.magnitudes_of(&self.state.actors[handle.actor.slot()], effect)
    }

    fn magnitudes_of(&self, data: &ActorData, effect: &EffectData) -> Result<Vec<Magnitude>, Refusal> {
        let (def, mut side_effects) = (self.rules.compiled().effect(effect.spec.effect), EvalSideEffects::default());
        // NET-8: an outline has no snapshots.
        side_effects.unknown =
            data.life == SlotState::Outline && !(def.source_snapshots.is_empty() && def.target_snapshots.is_empty());
        let stored = |attribute, place: usize| {
            let found = data.modifier_place(attribute, effect.serial, place as u16).map(|at| data.modifiers[at]);
            found.filter(|_| !data.attribute(attribute).withheld)
        };
        let mut magnitudes = Vec::new();
        for (place, modifier) in def.modifiers.iter().enumerate() {
            let value = match stored(modifier.attribute, place) {
                Some(lasting) if !modifier.live => lasting.remaining(),
                lasting => {
                    let magnitude = self.reader().magnitude(data.id, effect, modifier, &mut side_effects);
                    lasting.map_or(magnitude, |lasting| LastingModifier { magnitude, ..lasting }.remaining())
                }
            };
            magnitudes.push(Magnitude { attribute: modifier.attribute, operation: modifier.operation, value });
        }
        for (place, added) in (def.modifiers.len()..).zip(effect.spec.added_modifiers()) {
            let whole = scaled(added.operation, added.magnitude, def.scale(effect.count), &mut false);
            let value = stored(added.attribute, place).map_or(whole, |lasting| lasting.remaining());
            magnitudes.push(Magnitude { attribute: added.attribute, operation: added.operation, value });
        }
        side_effects.known().map(|()| magnitudes)
    }

    /// The caller values of a running effect.
    pub fn caller_values(&self, handle: EffectHandle) -> impl Iterator<Item = (CallerId, f32)> + '_ {
        self.find_effect(handle).into_iter().flat_map(|effect| effect.spec.carried().callers.iter().copied())
    }
}
