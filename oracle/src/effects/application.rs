//! Applies a spec to a target or refuses it, and queues the chained effects (FX-1, FX-2, FX-6, FX-9, FX-10).

use super::{EffectTimes, RemovalCause};
use crate::formulas::FormulaScope;
use crate::numbers::draw;
use crate::specs::{AppliedSpec, Spec, caller};
use crate::steps::{QueuedOperation, Refusable, Step};
use crate::tags::{matches_if_set, passes};
use crate::time;
use crate::world::Handle;
use gas_schema::{ActorNumber, Carried, Effect, Happening, Lifetime, Micros, Name, Net, Refusal};
use std::sync::Arc;

/// ABIL-4: no immunity stops what `commit` applies.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Immunity {
    Heeded,
    Ignored,
}

/// An application that was not refused reports what it added, for labels, holds and ability sets.
#[derive(Clone, Copy, Default)]
pub(crate) struct ApplyResult {
    /// The application added or restacked this effect.
    pub effect: Option<Handle>,
    /// The application added a stack to this effect. A restack at the limit adds none.
    pub stack: Option<Handle>,
}

impl Step<'_> {
    /// TRACE-1: an application by a rule, an ability set, an archetype or a global has entries of its own.
    pub(crate) fn apply_by_rule(&mut self, spec: Arc<Spec>, target: ActorNumber, immunity: Immunity) -> ApplyResult {
        let effect = &self.rules.effects[spec.effect];
        // NET-7: a view applies no effect with `net = "server"`.
        if self.world.is_view && effect.net == Net::Server {
            return ApplyResult::default();
        }
        let entry = Happening::Apply { effect: effect.name.clone(), source: spec.source, level: spec.level };
        self.open(target, entry, |step| {
            step.apply(spec, target, immunity).unwrap_or_else(|reason| {
                step.trace(target, Happening::Refused { subject: effect.name.clone(), reason });
                ApplyResult::default()
            })
        })
    }

    /// FX-2: an accepted spec executes or is added, then `removes`, `cancels` and `on_apply` act.
    /// The target must be present.
    pub(crate) fn apply(&mut self, spec: Arc<Spec>, target: ActorNumber, immunity: Immunity) -> Refusable<ApplyResult> {
        let effect = &self.rules.effects[spec.effect];
        let applied = Arc::new(self.world.capture_target(self.rules, spec, target));
        let duration = self.check_application(&applied, immunity)?;
        let outcome = match effect.duration {
            Lifetime::Instant => {
                self.execute(&applied, 1);
                ApplyResult::default()
            }
            Lifetime::Infinite | Lifetime::Seconds(_) => self.add_or_restack(&applied, duration)?,
        };
        let removed: Vec<Handle> = (self.world[target].effects.iter())
            .filter(|other| Some(other.handle) != outcome.effect)
            .filter(|other| matches_if_set(&effect.removes, &other.applied.spec.labels(self.rules)))
            .map(|other| other.handle)
            .collect();
        for handle in removed {
            self.remove_effect(handle, RemovalCause::Early);
        }
        if let Some(query) = &effect.cancels {
            self.queue(target, &effect.name, QueuedOperation::Cancel(query));
        }
        self.queue_chained(&effect.on_apply, &applied);
        Ok(outcome)
    }

    /// Runs FX-1's tests in order, and returns the duration if the effect has one.
    fn check_application(&mut self, applied: &AppliedSpec, immunity: Immunity) -> Refusable<Option<Micros>> {
        let (rules, spec, target) = (self.rules, &applied.spec, &self.world[applied.target]);
        let (effect, scope) = (&rules.effects[spec.effect], FormulaScope::of_effect(applied, 1));
        if rules.needs[spec.effect].callers.iter().any(|name| caller(&spec.carried, name).is_none()) {
            return Err(Refusal::MissingInput);
        }
        // FX-9: `source_immunity` is tested on the spec's source tags, as `immunity` is on its labels.
        let gives_immunity = |other: &Effect| {
            matches_if_set(&other.immunity, &spec.labels(rules))
                || matches_if_set(&other.source_immunity, &spec.source_tags.iter())
        };
        if immunity == Immunity::Heeded
            && target.effects.iter().any(|other| other.on && gives_immunity(other.rule(rules)))
        {
            return Err(Refusal::Immune);
        }
        if !passes(&effect.require, &target.tags(rules))
            || matches_if_set(&effect.remove_when, &target.tags(rules))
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
        if !self.passes_chance(applied.target, chance) {
            return Err(Refusal::Chance);
        }
        Ok(duration)
    }

    /// FX-1: a certain outcome makes no draw. NET-7: a view never draws, so a chance below 1 refuses.
    fn passes_chance(&mut self, actor: ActorNumber, chance: f32) -> bool {
        if chance >= 1.0 || chance <= 0.0 || self.world.is_view {
            return chance >= 1.0;
        }
        let drawn = draw(self.world.seed, actor, self.world[actor].draws);
        self.world[actor].draws += 1;
        drawn < chance
    }

    /// FX-1: `stack-limit`, then `full`, come before `period` is computed.
    fn add_or_restack(&mut self, applied: &Arc<AppliedSpec>, duration: Option<Micros>) -> Refusable<ApplyResult> {
        let (effect, target) = (&self.rules.effects[applied.spec.effect], applied.target);
        let (stack, held) = (self.stack_to_join(applied), self.world[target].effects.len());
        match stack {
            Some(stack) => self.apply_at_limit(stack, applied)?,
            None => self.check_limit(target, held, self.rules.settings.max_effects, &effect.name)?,
        }
        let scope = FormulaScope::of_effect(applied, 1);
        let period = effect.period.as_ref().map(|period| time::interval(self.compute(&period.seconds, &scope)));
        let times = EffectTimes { duration, period };
        Ok(match stack {
            Some(stack) => self.restack(stack, applied, times),
            None => {
                // TIME-4: a new effect's rate is first computed just after `period`, with `stacks` as 1.
                let rate = self.first_rate(applied);
                let handle = Some(self.add_effect(applied, times, rate));
                ApplyResult { effect: handle, stack: handle }
            }
        })
    }

    /// FX-6: chained effects have their parent's source, level, caller values, context and target.
    pub(super) fn queue_chained(&mut self, effects: &[Name], parent: &AppliedSpec) {
        for name in effects {
            let carried = Carried { tags: Vec::new(), ..parent.spec.carried.clone() };
            self.queue_application(name, parent.spec.source, parent.spec.level, carried, parent.target);
        }
    }
}
