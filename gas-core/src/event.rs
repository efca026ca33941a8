//! The events that a world reports to its host, and the setting that chooses which are reported.

use crate::id::*;
use crate::numbers::Time;
use crate::rules::Rules;
use crate::state::Spec;
use gas_schema::{Bound, Context, CueKind, Operation, Refusal, WarningKind};
use std::time::Duration;

/// Which events a world reports. They are kept until they are drained.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Listen {
    /// No events, for a host that only queries the world.
    Nothing,
    /// Every [`EventKind`] but [`EventKind::Trace`].
    #[default]
    Events,
    /// Every event, including each entry of the trace (TRACE-1).
    Trace,
}

/// Something that happened to an actor.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// Whom it happened to.
    pub actor: Actor,
    /// What happened.
    pub kind: EventKind,
    /// How deep in the trace it is (TRACE-1).
    pub depth: u16,
    pub(crate) micros: Time,
}

impl Event {
    /// The clock when it happened, from which an effect's `left` counts.
    pub fn time(&self) -> Duration {
        Duration::from_micros(self.micros)
    }
}

/// The spec whose application, execution or removal changed an attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cause {
    /// Its definition.
    pub effect: EffectId,
    /// Who made it.
    pub source: Actor,
    /// Its level.
    pub level: f32,
    /// Its causer and hit data.
    pub context: Context,
}

impl Cause {
    #[inline(always)]
    pub(crate) fn of(spec: &Spec) -> Self {
        Self { effect: spec.effect, source: spec.source, level: spec.level, context: spec.carried().context }
    }
}

/// The tags of the spec or ability behind a cue or a notification, such as `Damage.Fire` or `Hit.Critical`.
///
/// They are the effect's `tags`, and the first eight of the extra tags and those of `add_tag`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpecTags {
    /// The spec's effect, if there is a spec.
    pub effect: Option<EffectId>,
    count: u8,
    extra: [TagId; 8],
}

impl SpecTags {
    #[inline]
    pub(crate) fn new(effect: Option<EffectId>, extra: impl IntoIterator<Item = TagId>) -> Self {
        let mut tags = Self { effect, count: 0, extra: [TagId::new(0); 8] };
        extra.into_iter().for_each(|tag| {
            if let Some(place) = tags.extra.get_mut(usize::from(tags.count)) {
                *place = tag;
                tags.count += 1;
            }
        });
        tags
    }

    pub(crate) fn extra(&self) -> &[TagId] {
        &self.extra[..self.count.into()]
    }

    /// Each tag. One may come twice.
    pub fn iter<'a>(&'a self, rules: &'a Rules) -> impl Iterator<Item = TagId> + 'a {
        let def = self.effect.and_then(|effect| rules.compiled().effects.get(effect.index()));
        def.into_iter().flat_map(|def| &def.tags).chain(self.extra()).copied()
    }

    /// Whether one of them is `tag` or a child of it (TAG-1).
    pub fn has(&self, rules: &Rules, tag: TagId) -> bool {
        self.iter(rules).any(|held| rules.compiled().tags.matches(held, tag))
    }
}

/// What a cue or a notification carries (CUE-1).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Signal {
    pub value: f32,
    pub context: Context,
    pub source: Actor,
    pub tags: SpecTags,
}

impl Signal {
    #[inline]
    pub fn of_spec(spec: &Spec, value: f32) -> Self {
        let carried = spec.carried();
        let tags = SpecTags::new(Some(spec.effect), carried.tags.iter().copied());
        Self { value, context: carried.context, source: spec.source, tags }
    }

    /// The signal of something that no spec or ability is known to be behind.
    pub fn of_actor(source: Actor) -> Self {
        Self { value: 0.0, context: Context::default(), source, tags: SpecTags::new(None, []) }
    }

    #[inline]
    pub fn cue(self, tag: TagId, kind: CueKind) -> EventKind {
        EventKind::Cue { tag, kind, magnitude: self.value, context: self.context, source: self.source, tags: self.tags }
    }
}

/// The rule that a warning or a refusal is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Subject {
    /// An attribute or one of its hooks.
    Attribute(AttributeId),
    /// An effect.
    Effect(EffectId),
    /// An execution.
    Execution(ExecutionId),
    /// An ability.
    Ability(AbilityId),
    /// A number that the host gave.
    Host,
}

/// What happened in an [`Event`]. `left` is the time to an effect's expiry, if it has one. `source` is the source of the
/// spec or the owner of the ability, and with neither the actor itself.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are named for what they hold")]
pub enum EventKind {
    /// The actor was spawned or restored or, on a client, has come into the view.
    Spawned,
    /// The actor was despawned, with all that it had.
    Despawned,
    /// An attribute set was attached. Its attributes have values now, without an [`Self::AttributeChanged`].
    #[non_exhaustive]
    Attached { set: AttributeSetId },
    /// An attribute set was detached.
    #[non_exhaustive]
    Detached { set: AttributeSetId },
    /// A current value changed.
    #[non_exhaustive]
    AttributeChanged { attribute: AttributeId, old: f32, new: f32, cause: Option<Cause> },
    /// A lasting effect was added, on or off.
    #[non_exhaustive]
    EffectAdded { handle: EffectHandle, effect: EffectId, on: bool, left: Option<Duration>, level: f32 },
    /// An application joined a stack, which has `level` now.
    #[non_exhaustive]
    EffectRestacked { handle: EffectHandle, effect: EffectId, count: u16, left: Option<Duration>, level: f32 },
    /// An effect lost some of its stacks.
    #[non_exhaustive]
    StacksLowered { handle: EffectHandle, effect: EffectId, count: u16 },
    /// An effect's `ongoing` switched it.
    #[non_exhaustive]
    EffectSwitched { handle: EffectHandle, effect: EffectId, on: bool },
    /// An effect's expiry was moved.
    #[non_exhaustive]
    EffectShifted { handle: EffectHandle, effect: EffectId, left: Duration },
    /// An effect was removed, or its time ran out.
    #[non_exhaustive]
    EffectRemoved { handle: EffectHandle, effect: EffectId, expired: bool },
    /// The actor gained or lost exactly this tag.
    #[non_exhaustive]
    TagChanged { tag: TagId, held: bool },
    /// A cue fired, for the host to show or play (CUE-1).
    #[non_exhaustive]
    Cue { tag: TagId, kind: CueKind, magnitude: f32, context: Context, source: Actor, tags: SpecTags },
    /// A script's `notify`, or `Ready` after spawning.
    #[non_exhaustive]
    Notified { name: NotificationId, value: f32, context: Context, source: Actor, tags: SpecTags },
    /// An ability was granted.
    #[non_exhaustive]
    Granted { handle: GrantHandle, ability: AbilityId, level: f32 },
    /// A grant was revoked.
    #[non_exhaustive]
    Revoked { handle: GrantHandle, ability: AbilityId },
    /// An ability started.
    #[non_exhaustive]
    Activated { ability: AbilityId },
    /// An ability ended, or was cancelled.
    #[non_exhaustive]
    Ended { ability: AbilityId, cancelled: bool },
    /// A montage started or stopped.
    #[non_exhaustive]
    Montage { name: MontageId, playing: bool },
    /// An ability launched a spec, for the host to land or drop. `target` is the first of
    /// [`World::launch_targets`](crate::World::launch_targets).
    #[non_exhaustive]
    Launched { handle: LaunchHandle, effect: EffectId, target: Option<Actor> },
    /// Something that a rule or a press tried was refused. A command's own refusal is its result.
    #[non_exhaustive]
    Refused { subject: Subject, reason: Refusal },
    /// The rules ran away, oscillated or gave a number that is not finite (STEP-3 to STEP-5, NUM-2).
    #[non_exhaustive]
    Warning { kind: WarningKind, subject: Subject },
    /// A step of the engine's own work, under [`Listen::Trace`]. [`Rules::entry`](crate::Rules::entry) reads it.
    Trace(TracePoint),
    /// An effect's `rate` changed, and with it the time to its expiry (TIME-4).
    #[non_exhaustive]
    EffectRateChanged { handle: EffectHandle, effect: EffectId, rate: f32, left: Option<Duration> },
    /// The actor's time scale was set, which moves all its timers (TIME-5).
    #[non_exhaustive]
    TimeScaleChanged { scale: f32 },
    /// An effect's duration started again as a stack expired, or the time scale moved its expiry. This is not part of
    /// the trace.
    #[non_exhaustive]
    EffectRescheduled { handle: EffectHandle, effect: EffectId, left: Duration },
    /// The host changed a running effect's level (FX-12).
    #[non_exhaustive]
    EffectLevelChanged { handle: EffectHandle, effect: EffectId, level: f32 },
    /// A grant's level changed (ABIL-17, FX-13).
    #[non_exhaustive]
    GrantLevelChanged { handle: GrantHandle, ability: AbilityId, level: f32 },
    /// The actor is no longer relevant to this client, and has left its view (NET-13).
    Withheld,
}

impl EventKind {
    /// NET-6: whether this is an `executed` cue, a notification or a launch.
    pub(crate) fn is_one_shot(&self) -> bool {
        matches!(self, Self::Cue { kind: CueKind::Executed, .. } | Self::Notified { .. } | Self::Launched { .. })
    }
}

/// An entry of the trace that only tools need.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TracePoint(pub(crate) TraceKind);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TraceKind {
    Tick(u64, EffectId),
    Expiry(u64, EffectId),
    MontageEnd(u64, MontageId),
    WaitEnd(u64, AbilityId),
    Apply(EffectId, Actor, f32),
    Output(ExecutionId, AttributeId, Operation, f32),
    PreExecute(AttributeId, Operation, f32),
    Vetoed(AttributeId),
    PreBaseChange(AttributeId, f32),
    Clamped(AttributeId, Bound, f32, f32),
    PreChange(AttributeId, f32),
    PostBaseChange(AttributeId, f32, f32),
    PostExecute(AttributeId, f32),
    Absorbed(AttributeId, EffectId, f32),
    Resumed(AbilityId, usize),
    Event(TagId, f32),
}
