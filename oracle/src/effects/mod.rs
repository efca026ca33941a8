//! Adds, switches, shifts and removes lasting effects (FX-4, FX-5, FX-7, TICK-2).

mod application;
mod execution;
mod stacking;

pub(crate) use application::{ApplyResult, Immunity};
pub(crate) use stacking::scaled;

use crate::rules::Rules;
use crate::specs::AppliedSpec;
use crate::steps::Step;
use crate::tags::{distinct, passes};
use crate::timer::Timer;
use crate::world::{Actor, Handle};
use gas_schema::{ActorNumber, CueKind, Effect, Happening, Micros, OnResume, Selector};
use std::collections::BTreeMap;
use std::sync::Arc;

/// An active effect is a lasting effect on an actor, whether on or off.
#[derive(Clone, Debug)]
pub(crate) struct ActiveEffect {
    pub handle: Handle,
    pub applied: Arc<AppliedSpec>,
    pub count: u16,
    pub on: bool,
    pub times: EffectTimes,
    /// TIME-4: the effect's timers run at this rate, which is the one last computed.
    pub rate: f32,
    pub expiry: Option<Timer>,
    pub tick: Option<Timer>,
    /// ATTR-8: `absorb` has taken these amounts, keyed by the index of the modifier.
    pub spent: BTreeMap<usize, f32>,
    pub is_spent: bool,
    /// STEP-5: these entries of `abilities` were refused as `full`, and count as granted.
    pub full_grants: Vec<usize>,
}

/// An application computes the duration and period once, and restarts reuse them (STACK-5).
#[derive(Clone, Copy, Debug)]
pub(crate) struct EffectTimes {
    pub duration: Option<Micros>,
    pub period: Option<Micros>,
}

/// FX-5: the cause of a removal chooses between `on_expire` and `on_remove`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum RemovalCause {
    Expired,
    Early,
}

impl ActiveEffect {
    pub(crate) fn rule<'r>(&self, rules: &'r Rules) -> &'r Effect {
        &rules.effects[self.applied.spec.effect]
    }

    /// Returns the time left, if the effect has an expiry.
    pub(crate) fn left(&self, now: Micros) -> Option<Micros> {
        self.expiry.map(|expiry| expiry.time_left(now))
    }
}

impl Actor {
    /// FX-7: a selector selects effects whether on or off, oldest first.
    pub(crate) fn selected<'a>(
        &'a self,
        rules: &'a Rules,
        selector: &'a Selector,
    ) -> impl Iterator<Item = &'a ActiveEffect> {
        self.effects.iter().filter(move |effect| effect.applied.spec.is_selected(rules, selector))
    }
}

impl Step<'_> {
    /// FX-4: `ongoing` is tested before the effect is added, so the effect's own tags do not count.
    fn add_effect(&mut self, applied: &Arc<AppliedSpec>, times: EffectTimes, rate: f32) -> Handle {
        let (effect, target) = (&self.rules.effects[applied.spec.effect], applied.target);
        let on = passes(&effect.ongoing, &self.world[target].tags(self.rules));
        let handle = self.world.new_handle(target);
        let active = ActiveEffect {
            handle,
            applied: Arc::clone(applied),
            count: 1,
            on,
            times,
            rate,
            expiry: times.duration.map(|duration| self.timer(target, rate, duration)),
            tick: times.period.map(|period| self.timer(target, rate, period)),
            spent: BTreeMap::new(),
            is_spent: false,
            full_grants: Vec::new(),
        };
        let left = active.left(self.world.now);
        self.world[target].effects.push(active);
        self.trace(target, Happening::Added { effect: effect.name.clone(), on, left });
        if on {
            self.trace_tags_and_cues(applied, true);
        }
        self.settle();
        // TICK-1: a periodic effect also executes at once, unless `execute_on_apply = false`.
        if effect.period.as_ref().is_some_and(|period| period.execute_on_apply) {
            self.execute_if_on(handle);
        }
        handle
    }

    /// Switches an effect on or off (FX-4). TICK-2: `on_resume` acts after the switch has settled.
    pub(crate) fn switch(&mut self, handle: Handle) {
        let Some(active) = self.world.effect_mut(handle) else { return };
        active.on = !active.on;
        active.full_grants.clear();
        let (on, effect, applied) = (active.on, active.rule(self.rules), Arc::clone(&active.applied));
        self.trace(handle.actor, Happening::Switched { effect: effect.name.clone(), on });
        self.trace_tags_and_cues(&applied, on);
        self.settle();
        match effect.period.as_ref().filter(|_| on).map(|period| period.on_resume) {
            None | Some(OnResume::Continue) => {}
            Some(OnResume::Reset) => self.restart_period(handle),
            Some(OnResume::Execute) => {
                self.restart_period(handle);
                self.execute_if_on(handle);
            }
        }
    }

    /// FX-5: a removal settles before it queues `on_expire` or `on_remove`.
    pub(crate) fn remove_effect(&mut self, handle: Handle, removal: RemovalCause) {
        let effects = &mut self.world[handle.actor].effects;
        let Some(place) = effects.iter().position(|effect| effect.handle == handle) else { return };
        let gone = effects.remove(place);
        let (effect, expired) = (gone.rule(self.rules), removal == RemovalCause::Expired);
        self.trace(handle.actor, Happening::Removed { effect: effect.name.clone(), expired });
        if gone.on {
            self.trace_tags_and_cues(&gone.applied, false);
        }
        self.settle();
        self.queue_chained(if expired { &effect.on_expire } else { &effect.on_remove }, &gone.applied);
    }

    /// Removes up to `stacks` stacks from each of the oldest `limit` selected effects.
    pub(crate) fn remove_selected(&mut self, actor: ActorNumber, selector: &Selector, limit: usize, stacks: usize) {
        let selected = self.world[actor].selected(self.rules, selector).take(limit);
        for handle in selected.map(|effect| effect.handle).collect::<Vec<_>>() {
            self.remove_stacks(handle, stacks);
        }
    }

    /// FX-7: a shift moves each selected expiry.
    pub(crate) fn shift(&mut self, actor: ActorNumber, selector: &Selector, micros: i64) {
        let selected = self.world[actor].selected(self.rules, selector);
        for handle in selected.map(|effect| effect.handle).collect::<Vec<_>>() {
            self.shift_effect(handle, micros);
        }
    }

    /// FX-7, FX-12: a shift leaves at least 1 ms. An effect with no expiry stays as it is.
    pub(crate) fn shift_effect(&mut self, handle: Handle, micros: i64) {
        let now = self.world.now;
        let Some(active) = self.world.effect_mut(handle) else { return };
        let Some(expiry) = active.expiry else { return };
        let shifted = expiry.shifted(micros, now, self.key);
        active.expiry = Some(shifted);
        let effect = active.rule(self.rules).name.clone();
        self.trace(handle.actor, Happening::Shifted { effect, left: shifted.time_left(now) });
    }

    /// Sets the next tick to one period from now.
    fn restart_period(&mut self, handle: Handle) {
        let Some(active) = self.world.effect(handle) else { return };
        let tick = active.times.period.map(|period| self.timer(handle.actor, active.rate, period));
        if let Some(active) = self.world.effect_mut(handle) {
            active.tick = tick;
        }
    }

    /// TICK-1: a tick sets the next tick, then executes. TIME-3: it adds the period to what is left.
    pub(crate) fn tick(&mut self, handle: Handle) {
        let now = self.world.now;
        let Some(active) = self.world.effect_mut(handle) else { return };
        active.tick = active.tick.zip(active.times.period).map(|(tick, period)| tick.extended(period, now, self.key));
        self.execute_if_on(handle);
    }

    /// TRACE-1, CUE-1: an effect that comes on, goes off or is removed traces its tags, then its cues.
    fn trace_tags_and_cues(&mut self, applied: &AppliedSpec, on: bool) {
        let grants: Vec<_> = applied.spec.grants(self.rules).cloned().collect();
        self.trace_tags(applied.target, &grants, on);
        self.fire_cues(applied, if on { CueKind::Added } else { CueKind::Removed }, 0.0);
    }

    fn fire_cues(&mut self, applied: &AppliedSpec, kind: CueKind, magnitude: f32) {
        let context = applied.spec.carried.context;
        for tag in distinct(&self.rules.effects[applied.spec.effect].cues) {
            self.trace(applied.target, Happening::Cue { tag: tag.clone(), kind, magnitude, context });
        }
    }
}
