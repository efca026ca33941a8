//! Events: a listener that hears only events can rebuild what a world or a view shows, and no handle changes meaning.

use super::causes::check_causes;
use gas_core::{
    AbilityId, ActiveEffect, Actor, AttributeId, AttributeSetId, CueKind, EffectHandle, EffectId, Event, EventKind,
    GrantHandle, LaunchHandle, MontageId, TagId, World,
};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::time::Duration;

#[derive(Clone, Debug, Default)]
pub(crate) struct Listener {
    actors: BTreeMap<Actor, HeardActor>,
    /// The definition that each handle has ever named.
    effects: BTreeMap<EffectHandle, EffectId>,
    grants: BTreeMap<GrantHandle, AbilityId>,
    launches: BTreeMap<LaunchHandle, EffectId>,
    /// The first event that did not follow from those before it.
    fault: Option<String>,
}

#[derive(Clone, Debug, Default)]
struct HeardActor {
    sets: BTreeSet<AttributeSetId>,
    values: BTreeMap<AttributeId, f32>,
    tags: BTreeSet<TagId>,
    effects: BTreeMap<EffectHandle, HeardEffect>,
    grants: BTreeMap<GrantHandle, f32>,
    running: BTreeMap<AbilityId, u32>,
    cues: BTreeMap<TagId, u32>,
    montage: Option<MontageId>,
    time_scale: Option<f32>,
}

#[derive(Clone, Copy, Debug)]
struct HeardEffect {
    stacks: u16,
    on: bool,
    level: f32,
    left: Option<Duration>,
    /// When `left` was heard.
    time: Duration,
}

impl Listener {
    /// Hears the events that have just been drained from a world.
    pub fn hear(&mut self, world: &World, events: &[Event]) {
        let unsound = events.iter().filter(|event| self.follow(world, event).is_none()).collect::<Vec<_>>();
        let describe =
            |event: &&Event| format!("{:?} does not follow from the earlier events", world.rules().entry(event));
        self.fault = self
            .fault
            .take()
            .or_else(|| unsound.first().map(describe))
            .or_else(|| check_causes(world.rules(), events).err());
        // The first values of a set have no events, so a listener reads them when it hears of the set.
        for event in events.iter().filter(|event| matches!(event.kind, EventKind::Attached { .. })) {
            let Some(heard) = self.actors.get_mut(&event.actor) else { continue };
            for attribute in world.rules().ids().filter(|&it| world.has_attribute(event.actor, it)) {
                heard.values.entry(attribute).or_insert(world.current(event.actor, attribute));
            }
        }
    }

    /// Applies an event to what has been heard, or gives `None` if it makes no sense there.
    fn follow(&mut self, world: &World, event: &Event) -> Option<()> {
        use EventKind as Is;
        let holds = |condition: bool| condition.then_some(());
        match event.kind {
            Is::Spawned => return holds(self.actors.insert(event.actor, HeardActor::default()).is_none()),
            Is::Despawned | Is::Withheld => return self.actors.remove(&event.actor).map(drop),
            Is::Launched { handle, effect, .. } => {
                return holds(*self.launches.entry(handle).or_insert(effect) == effect);
            }
            Is::Cue { kind: CueKind::Executed, .. } | Is::Notified { .. } => return Some(()),
            Is::Refused { .. } | Is::Warning { .. } | Is::Trace(_) => return Some(()),
            _ => {}
        }
        let heard = self.actors.get_mut(&event.actor)?;
        match event.kind {
            Is::Attached { set, .. } => holds(heard.sets.insert(set)),
            Is::Detached { set, .. } => {
                let prefix = format!("{}.", world.rules().name(set));
                heard.values.retain(|&attribute, _| !world.rules().name(attribute).starts_with(&prefix));
                holds(heard.sets.remove(&set))
            }
            Is::AttributeChanged { attribute, old, new, .. } => {
                holds(heard.values.insert(attribute, new).is_none_or(|was| was == old))
            }
            Is::TagChanged { tag, held, .. } => {
                holds(if held { heard.tags.insert(tag) } else { heard.tags.remove(&tag) })
            }
            Is::Cue { tag, kind, .. } => count(&mut heard.cues, tag, if kind == CueKind::Removed { -1 } else { 1 }),
            Is::Activated { ability, .. } => count(&mut heard.running, ability, 1),
            Is::Ended { ability, .. } => count(&mut heard.running, ability, -1),
            Is::Montage { name, playing: true, .. } => holds(heard.montage.replace(name).is_none()),
            Is::Montage { name, .. } => holds(heard.montage.take() == Some(name)),
            Is::TimeScaleChanged { scale, .. } => {
                heard.time_scale = Some(scale);
                Some(())
            }
            Is::Granted { handle, ability, level, .. } => holds(
                *self.grants.entry(handle).or_insert(ability) == ability
                    && heard.grants.insert(handle, level).is_none(),
            ),
            Is::GrantLevelChanged { handle, ability, level, .. } => {
                holds(self.grants.get(&handle) == Some(&ability) && heard.grants.insert(handle, level).is_some())
            }
            Is::Revoked { handle, ability, .. } => {
                holds(self.grants.get(&handle) == Some(&ability) && heard.grants.remove(&handle).is_some())
            }
            _ => {
                let (handle, effect) = heard.follow_effect(event)?;
                holds(handle.actor() == event.actor && *self.effects.entry(handle).or_insert(effect) == effect)
            }
        }
    }

    /// Compares what has been heard with what the world's queries give.
    pub fn check(&self, world: &World) -> Result<(), String> {
        self.fault.clone().map_or(Ok(()), Err)?;
        same("the actors", self.actors.keys().copied().collect::<Vec<_>>(), world.actors().collect())?;
        self.actors.iter().try_for_each(|(&actor, heard)| {
            self.check_actor(world, actor, heard).map_err(|how| format!("of {actor:?}, {how}"))
        })
    }

    fn check_actor(&self, world: &World, actor: Actor, heard: &HeardActor) -> Result<(), String> {
        let rules = world.rules();
        let state = world.inspect_actor(actor, None).ok_or("there is no state")?;
        let sets = state.sets.iter().filter_map(|(set, _)| rules.attribute_set(set.as_str()).ok());
        same("the sets", &heard.sets, &sets.collect())?;
        same("the tags", &heard.tags, &state.tags.iter().filter_map(|it| rules.tag(it.tag.as_str()).ok()).collect())?;
        let values = rules.ids().filter(|&it| world.has_attribute(actor, it)).map(|it| (it, world.current(actor, it)));
        same("the values", &heard.values, &values.collect())?;
        same("the cues", &heard.cues, &world.cues(actor).collect())?;
        same("the montage", heard.montage, world.montage(actor).map(|(name, _)| name))?;
        same("the time scale", heard.time_scale.unwrap_or(1.0), world.time_scale(actor))?;
        let mut running = BTreeMap::new();
        world.running(actor).for_each(|run| *running.entry(run.ability).or_default() += 1);
        same("the running abilities", &heard.running, &running)?;
        let grants: BTreeMap<_, _> = world.grants(actor).map(|it| (it.handle, (Some(it.ability), it.level))).collect();
        same(
            "the grants",
            heard.grants.iter().map(|(&it, &level)| (it, (self.grants.get(&it).copied(), level))).collect(),
            grants,
        )?;
        for (handle, effect) in world.launched(actor) {
            same("a launch", self.launches.get(&handle).copied().unwrap_or(effect), effect)?;
        }
        same(
            "the effects",
            heard.effects.keys().copied().collect::<BTreeSet<_>>(),
            world.effects(actor).map(|it| it.handle).collect(),
        )?;
        world.effects(actor).try_for_each(|shown| self.check_effect(world, heard.effects[&shown.handle], shown))
    }

    fn check_effect(&self, world: &World, heard: HeardEffect, shown: ActiveEffect) -> Result<(), String> {
        let passed = if shown.paused { Duration::ZERO } else { world.now() - heard.time };
        let left = heard.left.map(|left| left.saturating_sub(passed));
        let name = world.rules().name(shown.effect);
        same(
            name,
            (self.effects[&shown.handle], heard.stacks, heard.on, heard.level, left),
            (shown.effect, shown.stacks, shown.on, shown.level, shown.left),
        )?;
        same("what a handle finds", Some(shown), world.effect(shown.handle))
    }
}

impl HeardActor {
    /// Applies an event about an effect, and gives that effect.
    fn follow_effect(&mut self, event: &Event) -> Option<(EffectHandle, EffectId)> {
        use EventKind as Is;
        let time = event.time();
        let mut change = |handle, effect, change: &dyn Fn(HeardEffect) -> HeardEffect| {
            let heard = self.effects.get_mut(&handle)?;
            *heard = change(*heard);
            Some((handle, effect))
        };
        match event.kind {
            Is::EffectRestacked { handle, effect, count, left, level, .. } => {
                change(handle, effect, &|it| HeardEffect { stacks: count, level, left, time, ..it })
            }
            Is::StacksLowered { handle, effect, count, .. } => {
                change(handle, effect, &|it| HeardEffect { stacks: count, ..it })
            }
            Is::EffectSwitched { handle, effect, on, .. } => change(handle, effect, &|it| HeardEffect { on, ..it }),
            Is::EffectShifted { handle, effect, left, .. } | Is::EffectRescheduled { handle, effect, left, .. } => {
                change(handle, effect, &|it| HeardEffect { left: Some(left), time, ..it })
            }
            Is::EffectRateChanged { handle, effect, left, .. } => {
                change(handle, effect, &|it| HeardEffect { left, time, ..it })
            }
            Is::EffectLevelChanged { handle, effect, level, .. } => {
                change(handle, effect, &|it| HeardEffect { level, ..it })
            }
            Is::EffectAdded { handle, effect, on, left, level, .. } => self
                .effects
                .insert(handle, HeardEffect { stacks: 1, on, level, left, time })
                .is_none()
                .then_some((handle, effect)),
            Is::EffectRemoved { handle, effect, .. } => self.effects.remove(&handle).map(|_| (handle, effect)),
            _ => None,
        }
    }
}

/// Changes a count, unless that would take it below 0.
fn count<K: Ord + Copy>(counts: &mut BTreeMap<K, u32>, key: K, by: i32) -> Option<()> {
    let count = counts.remove(&key).unwrap_or(0).checked_add_signed(by)?;
    counts.extend((count > 0).then_some((key, count)));
    Some(())
}

fn same<T: PartialEq + Debug>(what: &str, heard: T, shown: T) -> Result<(), String> {
    if heard == shown { Ok(()) } else { Err(format!("events give {what} as {heard:?}, and queries as {shown:?}")) }
}
