//! The host's read-only queries. A forgotten actor, or an id from other rules, gives zero or nothing.

use super::{Knowledge, World};
use crate::id::*;
use crate::numbers::{self, NEVER, PAUSED};
use crate::state::{AbilityData, ActorData, AttributeData, EffectData, NO_ABILITIES, SlotState};
use crate::tag::TagSet;
use gas_schema::{Context, Refusal, Token};
use std::time::Duration;

/// A lasting effect on an actor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ActiveEffect {
    /// The handle that [`World::remove`] takes.
    pub handle: EffectHandle,
    /// Its definition.
    pub effect: EffectId,
    /// Who last applied it.
    pub source: Actor,
    /// Its level.
    pub level: f32,
    /// Its causer and hit data.
    pub context: Context,
    /// Its stack count.
    pub stacks: u16,
    /// Whether its `ongoing` holds (FX-4).
    pub on: bool,
    /// The duration of its last application, unless it is infinite. A shift or an `extend` can make `left` longer.
    pub duration: Option<Duration>,
    /// The time to its expiry at its present speed, unless it is infinite. While it is paused, what is left of it.
    pub left: Option<Duration>,
    /// Its period, if it has one.
    pub period: Option<Duration>,
    /// The time to its next tick, if it has a period.
    pub next_tick: Option<Duration>,
    /// Whether its timers stand still, under a rate or a time scale of 0 (TIME-3).
    pub paused: bool,
}

/// An ability that an actor has been granted.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GrantedAbility {
    /// The handle that [`World::revoke`] takes.
    pub handle: GrantHandle,
    /// Its definition.
    pub ability: AbilityId,
    /// Its level.
    pub level: f32,
    /// The input tag whose press activates the ability.
    pub input: Option<TagId>,
    /// Its source object.
    pub source: Option<Token>,
}

/// An ability that is running.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RunningAbility {
    /// The grant that it runs under.
    pub grant: GrantHandle,
    /// Its definition.
    pub ability: AbilityId,
    /// How long it has run.
    pub elapsed: Duration,
}

impl World {
    #[inline]
    fn attribute(&self, actor: Actor, attribute: AttributeId) -> Option<&AttributeData> {
        self.state.get(actor)?.attributes.get(attribute.index())
    }

    fn kit(&self, actor: Actor) -> &AbilityData {
        self.state.get(actor).map_or(&NO_ABILITIES, ActorData::kit)
    }

    /// An attribute's current value (ATTR-1); 0 if the actor lacks it.
    #[inline]
    pub fn current(&self, actor: Actor, attribute: AttributeId) -> f32 {
        self.attribute(actor, attribute).map_or(0.0, |data| data.current)
    }

    /// An attribute's base; 0 if the actor lacks it.
    #[inline]
    pub fn base(&self, actor: Actor, attribute: AttributeId) -> f32 {
        self.attribute(actor, attribute).map_or(0.0, |data| data.base)
    }

    /// An attribute's `min` and `max` as they are now, if the actor has it. An absent bound is the largest number of
    /// its sign.
    pub fn bounds(&self, actor: Actor, attribute: AttributeId) -> Option<(f32, f32)> {
        self.attribute(actor, attribute).filter(|data| data.present).map(|data| (data.min, data.max))
    }

    /// Whether an actor has an attribute's set. A view gives false for an attribute that is withheld, which
    /// [`Self::knows_attribute`] tells apart.
    pub fn has_attribute(&self, actor: Actor, attribute: AttributeId) -> bool {
        self.attribute(actor, attribute).is_some_and(|data| data.present)
    }

    /// Whether an actor holds a tag or a child of it (TAG-1).
    pub fn has_tag(&self, actor: Actor, tag: TagId) -> bool {
        self.tag_count(actor, tag) > 0
    }

    /// How often an actor holds a tag, children included (TAG-2).
    pub fn tag_count(&self, actor: Actor, tag: TagId) -> u64 {
        self.state.get(actor).map_or(0, |data| data.tag_count(self.rules.compiled(), tag))
    }

    /// Each cue that is on for an actor, with how many of its effects have it (CUE-1).
    pub fn cues(&self, actor: Actor) -> impl Iterator<Item = (TagId, u32)> + '_ {
        self.state.get(actor).into_iter().flat_map(|data| data.cues(self.rules.compiled()))
    }

    /// Whether an actor has been spawned, and not despawned.
    pub fn contains(&self, actor: Actor) -> bool {
        self.state.get(actor).is_some_and(|data| data.life != SlotState::Despawned)
    }

    /// The actors that it contains, in spawn order.
    pub fn actors(&self) -> impl Iterator<Item = Actor> + '_ {
        self.state.in_spawn_order().into_iter().filter(|data| data.life != SlotState::Despawned).map(|data| data.id)
    }

    /// How fast an actor's timers run, which is 1 unless [`Self::set_time_scale`] has changed it.
    pub fn time_scale(&self, actor: Actor) -> f32 {
        self.state.get(actor).map_or(1.0, ActorData::time_scale)
    }

    /// What an actor was spawned as.
    pub fn archetype(&self, actor: Actor) -> Option<ArchetypeId> {
        self.state.get(actor)?.archetype
    }

    /// An actor's lasting effects, oldest first.
    pub fn effects(&self, actor: Actor) -> impl Iterator<Item = ActiveEffect> + '_ {
        self.state.get(actor).into_iter().flat_map(|data| &data.effects).map(move |effect| self.describe(actor, effect))
    }

    /// One effect, if it is still there.
    pub fn effect(&self, handle: EffectHandle) -> Option<ActiveEffect> {
        self.find_effect(handle).map(|effect| self.describe(handle.actor, effect))
    }

    pub(super) fn find_effect(&self, EffectHandle { actor, serial }: EffectHandle) -> Option<&EffectData> {
        self.state.effect(EffectHandle { actor, serial: self.aliases.stored(actor, serial) })
    }

    pub(super) fn describe(&self, actor: Actor, effect: &EffectData) -> ActiveEffect {
        ActiveEffect {
            handle: EffectHandle { actor, serial: self.aliases.shown(actor, effect.serial) },
            effect: effect.spec.effect,
            source: effect.spec.source,
            level: effect.spec.level,
            context: effect.spec.carried().context,
            stacks: effect.count,
            on: effect.on,
            duration: (effect.duration != 0).then(|| Duration::from_micros(effect.duration)),
            left: effect.left(self.state.now).map(Duration::from_micros),
            period: (effect.period != 0).then(|| Duration::from_micros(effect.period)),
            next_tick: (effect.period != 0)
                .then(|| Duration::from_micros(numbers::time_left(effect.tick.due, self.state.now))),
            paused: [effect.expiry.due, effect.tick.due].iter().any(|&due| due > PAUSED && due != NEVER),
        }
    }

    /// An actor's grants, oldest first.
    pub fn grants(&self, actor: Actor) -> impl Iterator<Item = GrantedAbility> + '_ {
        self.kit(actor).grants.iter().map(move |grant| GrantedAbility {
            handle: GrantHandle { actor, serial: self.aliases.shown(actor, grant.serial) },
            ability: grant.ability,
            level: grant.level,
            input: grant.input,
            source: grant.source,
        })
    }

    /// An actor's running abilities, oldest first.
    pub fn running(&self, actor: Actor) -> impl Iterator<Item = RunningAbility> + '_ {
        self.kit(actor).running.iter().map(move |run| RunningAbility {
            grant: GrantHandle { actor, serial: self.aliases.shown(actor, run.grant) },
            ability: run.ability,
            elapsed: Duration::from_micros(numbers::elapsed(run.started, self.state.now)),
        })
    }

    /// The specs that an actor has launched, and that are not used up, oldest first.
    pub fn launched(&self, actor: Actor) -> impl Iterator<Item = (LaunchHandle, EffectId)> + '_ {
        self.kit(actor).launched.iter().map(move |launch| {
            (LaunchHandle { actor, serial: self.aliases.shown(actor, launch.serial) }, launch.spec.effect)
        })
    }

    /// The targets that an ability had when it launched a spec, unless that is used up (ABIL-10).
    pub fn launch_targets(&self, handle: LaunchHandle) -> &[Actor] {
        self.launch_place(handle).map_or(&[], |place| &self.kit(handle.actor).launched[place].targets)
    }

    /// The whole length of the montage that an actor plays.
    pub fn montage_length(&self, actor: Actor) -> Option<Duration> {
        self.kit(actor).montage.map(|montage| Duration::from_micros(montage.length))
    }

    /// The montage that an actor plays, and the time to its end.
    pub fn montage(&self, actor: Actor) -> Option<(MontageId, Duration)> {
        let montage = self.kit(actor).montage?;
        Some((montage.name, Duration::from_micros(numbers::time_left(montage.end.due, self.state.now))))
    }

    /// The time to the last expiry among the effects that keep an ability on cooldown (ABIL-2). It is zero if the
    /// ability is not on cooldown, and [`Duration::MAX`] if something with no expiry keeps it so. For an actor that a view does not
    /// have whole, use [`Self::try_cooldown_left`].
    pub fn cooldown_left(&self, actor: Actor, ability: AbilityId) -> Duration {
        let rules = self.rules.compiled();
        let (Some(data), Some(def)) = (self.state.get(actor), rules.abilities.get(ability.index())) else {
            return Duration::ZERO;
        };
        let cools = |held: TagId| (&def.tags_of_cooldown(rules)).any(|wanted| rules.tags.matches(held, wanted));
        let mut unexplained: u64 =
            data.tags.iter().filter(|count| cools(count.tag)).map(|count| u64::from(count.total())).sum();
        let mut longest = 0;
        for effect in data.effects.iter().filter(|effect| effect.on) {
            let tags = effect.spec.granted_tags(rules).filter(|&tag| cools(tag)).count() as u64;
            if let Some(left) = effect.left(self.state.now).filter(|_| tags > 0) {
                (unexplained, longest) = (unexplained.saturating_sub(tags), longest.max(left));
            }
        }
        if unexplained > 0 { Duration::MAX } else { Duration::from_micros(longest) }
    }

    /// As [`Self::cooldown_left`], but [`Refusal::NotKnown`] if this is a view that is not told the answer.
    pub fn try_cooldown_left(&self, actor: Actor, ability: AbilityId) -> Result<Duration, Refusal> {
        match (self.knowledge(actor), self.cooldown_left(actor, ability)) {
            (Knowledge::Withheld, _) | (Knowledge::Outline, Duration::MAX) => Err(Refusal::NotKnown),
            (Knowledge::Gone, _) => Err(Refusal::NoActor),
            (_, left) => Ok(left),
        }
    }
}
