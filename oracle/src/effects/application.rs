//! FX-1, FX-2 and FX-6: applying a spec.

use super::{Removal, Times};
use crate::formulas::Scope;
use crate::numbers::draw;
use crate::specs::{Applied, Spec, caller};
use crate::steps::{Done, Step};
use crate::tags::{catches, passes};
use crate::time;
use crate::world::Handle;
use gas_schema::{ActorNumber, Carried, Happening, Lifetime, Micros, Name, Net, Refusal};
use std::sync::Arc;

/// ABIL-4: no immunity stops what `commit` applies.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Immunity {
    Heeded,
    Ignored,
}

/// What an application that was not refused came to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Landed {
    /// The effect that it added or restacked.
    pub effect: Option<Handle>,
    /// The same, but only if its count went up.
    pub stack: Option<Handle>,
}

impl Step<'_> {
    /// An application by a rule, an ability set or a global, which has its own entries (TRACE-1).
    pub(crate) fn apply_by_rule(&mut self, spec: Arc<Spec>, target: ActorNumber, immunity: Immunity) -> Landed {
        let effect = &self.rules.effects[spec.effect];
        // NET-7
        if self.world.is_view && effect.net == Net::Server {
            return Landed::default();
        }
        let entry = Happening::Apply { effect: effect.name.clone(), source: spec.source, level: spec.level };
        self.open(target, entry, |step| {
            step.apply(spec, target, immunity).unwrap_or_else(|reason| {
                step.trace(target, Happening::Refused { subject: effect.name.clone(), reason });
                Landed::default()
            })
        })
    }

    /// FX-1 and FX-2, on an actor that is there.
    pub(crate) fn apply(&mut self, spec: Arc<Spec>, target: ActorNumber, immunity: Immunity) -> Done<Landed> {
        let effect = &self.rules.effects[spec.effect];
        let applied = Arc::new(self.world.aim(self.rules, spec, target));
        let duration = self.admit(&applied, immunity)?;
        let landed = match effect.duration {
            Lifetime::Instant => {
                self.execute(&applied, 1);
                Landed::default()
            }
            Lifetime::Infinite | Lifetime::Seconds(_) => self.add_or_restack(&applied, duration)?,
        };
        let removed: Vec<Handle> = (self.world[target].effects.iter())
            .filter(|other| Some(other.handle) != landed.effect)
            .filter(|other| catches(&effect.removes, &other.applied.spec.labels(self.rules)))
            .map(|other| other.handle)
            .collect();
        for handle in removed {
            self.remove_effect(handle, Removal::Early);
        }
        self.queue_chained(&effect.on_apply, &applied);
        Ok(landed)
    }

    /// FX-1's tests, in order. Gives the duration, if the effect has one.
    fn admit(&mut self, applied: &Applied, immunity: Immunity) -> Done<Option<Micros>> {
        let (rules, spec, target) = (self.rules, &applied.spec, &self.world[applied.target]);
        let (effect, scope) = (&rules.effects[spec.effect], Scope::of_effect(applied, 1));
        if rules.needs[spec.effect].callers.iter().any(|name| caller(&spec.carried, name).is_none()) {
            return Err(Refusal::MissingInput);
        }
        if immunity == Immunity::Heeded
            && target.effects.iter().any(|other| other.on && catches(&other.rule(rules).immunity, &spec.labels(rules)))
        {
            return Err(Refusal::Immune);
        }
        if !passes(&effect.require, &target.tags(rules))
            || catches(&effect.remove_when, &target.tags(rules))
            || effect.condition.as_ref().is_some_and(|condition| self.compute(condition, &scope) == 0.0)
        {
            return Err(Refusal::Requirements);
        }
        let duration = match &effect.duration {
            Lifetime::Seconds(seconds) => {
                Some(time::duration(self.compute(seconds, &scope)).ok_or(Refusal::NoDuration)?)
            }
            Lifetime::Instant | Lifetime::Infinite => None,
        };
        let chance = effect.chance.as_ref().map_or(1.0, |chance| self.compute(chance, &scope));
        if !self.is_lucky(applied.target, chance) {
            return Err(Refusal::Chance);
        }
        Ok(duration)
    }

    /// FX-1: no draw is made for a certainty. NET-7: nor in a view, where any doubt refuses.
    fn is_lucky(&mut self, actor: ActorNumber, chance: f32) -> bool {
        if chance >= 1.0 || chance <= 0.0 || self.world.is_view {
            return chance >= 1.0;
        }
        let drawn = draw(self.world.seed, actor, self.world[actor].draws);
        self.world[actor].draws += 1;
        drawn < chance
    }

    /// FX-1: `stack-limit`, then `full`, come before `period` is computed.
    fn add_or_restack(&mut self, applied: &Arc<Applied>, duration: Option<Micros>) -> Done<Landed> {
        let (effect, target) = (&self.rules.effects[applied.spec.effect], applied.target);
        let stack = self.stack_to_join(applied);
        match stack {
            Some(stack) => self.meet_limit(stack, applied)?,
            None => {
                self.room(target, self.world[target].effects.len(), self.rules.settings.max_effects, &effect.name)?
            }
        }
        let scope = Scope::of_effect(applied, 1);
        let period = effect.period.as_ref().map(|period| time::interval(self.compute(&period.seconds, &scope)));
        let times = Times { duration, period };
        Ok(match stack {
            Some(stack) => self.restack(stack, applied, times),
            None => {
                let handle = Some(self.add_effect(applied, times));
                Landed { effect: handle, stack: handle }
            }
        })
    }

    /// FX-6: chained effects have their parent's source, level, caller values, context and target.
    pub(super) fn queue_chained(&mut self, effects: &[Name], parent: &Applied) {
        for name in effects {
            let carried = Carried { tags: Vec::new(), ..parent.spec.carried.clone() };
            self.queue_application(name, parent.spec.source, parent.spec.level, carried, parent.target);
        }
    }
}
