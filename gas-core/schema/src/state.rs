//! Defines the observable state of a world between steps (TRACE-3).

use crate::{ActorNumber, AttributeName, Context, Global, Micros, Name, Operation, Tag, Token};

/// A world, or a client's view of one. A view has no experience, features or globals.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// The clock.
    pub now: Micros,
    /// The last experience set.
    pub experience: Option<Name>,
    /// The active features, in the order activated.
    pub features: Vec<Name>,
    /// The active globals, in the order activated.
    pub globals: Vec<Global>,
    /// The actors that are not forgotten, in spawn order.
    pub actors: Vec<ActorState>,
}

/// How an actor takes part in a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// Every rule applies to it.
    Simulated,
    /// A view only reads it (NET-7). Unless it is `full`, only its archetype, attached sets, attributes (with no
    /// modifiers), tags, cues and montage are listed, and the effects that the client's own actors put on it.
    Frozen,
    /// Only its archetype, attached sets, attributes, tags and launched specs are listed. In a view it has no
    /// launched specs, and its attributes no modifiers.
    Despawned,
}

/// One actor.
#[derive(Clone, Debug, PartialEq)]
pub struct ActorState {
    /// Its spawn number.
    pub number: ActorNumber,
    /// Whether it is simulated, frozen or despawned.
    pub presence: Presence,
    /// What it was spawned as.
    pub archetype: Option<Name>,
    /// How many draws it has made. Always 0 in a view, and once despawned.
    pub draws: u64,
    /// Its attribute sets with their counts of attachments, in the order declared.
    pub sets: Vec<(Name, u32)>,
    /// The attributes that it has, in the order declared.
    pub attributes: Vec<AttributeState>,
    /// The exact tags whose count is above 0, sorted.
    pub tags: Vec<TagState>,
    /// Its effects, oldest first.
    pub effects: Vec<EffectState>,
    /// Each cue with how many effects that are on have it, sorted.
    pub cues: Vec<(Tag, u32)>,
    /// Its grants, oldest first.
    pub grants: Vec<GrantState>,
    /// Its running abilities, oldest first.
    pub running: Vec<RunState>,
    /// The montage that it plays, and when that ends.
    pub montage: Option<(Name, Micros)>,
    /// The inputs that are down, sorted.
    pub inputs: Vec<Tag>,
    /// Its launched specs, oldest first.
    pub launched: Vec<SpecState>,
}

/// One attribute of one actor.
#[derive(Clone, Debug, PartialEq)]
pub struct AttributeState {
    /// The attribute's name, with its set.
    pub name: AttributeName,
    /// The stored value.
    pub base: f32,
    /// The current value, after modifiers, `pre_change` and the bounds (ATTR-1).
    pub current: f32,
    /// The lower bound, if the rules give one.
    pub min: Option<f32>,
    /// The upper bound, if the rules give one.
    pub max: Option<f32>,
    /// How many lasting modifiers it has (AGG-1), conditional ones included.
    pub modifiers: u32,
}

/// The count of exactly one tag (TAG-2).
#[derive(Clone, Debug, PartialEq)]
pub struct TagState {
    /// The tag.
    pub tag: Tag,
    /// Its loose count.
    pub loose: u32,
    /// Its whole count, without children.
    pub count: u32,
}

/// The caller values, extra tags and context of a spec or a running ability.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Carried {
    /// Caller values, sorted by name.
    pub callers: Vec<(Name, f32)>,
    /// Extra tags, sorted and without repeats.
    pub tags: Vec<Tag>,
    /// Causer and hit data.
    pub context: Context,
    /// The cooldown tags of a spec (ABIL-12) that its effect does not grant itself, sorted and without repeats.
    pub cooldown_tags: Vec<Tag>,
    /// The modifiers that the host added to a spec, in order (SPEC-8).
    pub modifiers: Vec<(AttributeName, Operation, f32)>,
    /// The targets of a launched spec, in order (ABIL-10).
    pub targets: Vec<ActorNumber>,
}

/// An effect that is ready to apply, with its source, level and carried values (SPEC-1).
#[derive(Clone, Debug, PartialEq)]
pub struct SpecState {
    /// Its definition.
    pub effect: Name,
    /// Who made it.
    pub source: ActorNumber,
    /// Its level.
    pub level: f32,
    /// Its caller values, extra tags and context.
    pub carried: Carried,
}

/// A lasting effect on an actor.
#[derive(Clone, Debug, PartialEq)]
pub struct EffectState {
    /// The spec last applied.
    pub spec: SpecState,
    /// The stack count.
    pub count: u16,
    /// Whether the effect is switched on (FX-4).
    pub on: bool,
    /// When it expires, unless infinite. A paused timer has a due time past 2^63, which [`Micros::time_left`] reads.
    pub expiry: Option<Micros>,
    /// When it next ticks, if periodic.
    pub next_tick: Option<Micros>,
    /// The duration last computed, unless infinite.
    pub duration: Option<Micros>,
    /// The period last computed, if periodic.
    pub period: Option<Micros>,
    /// The index of each modifier that `absorb` has drawn on, with the amount spent, by index (ATTR-8).
    pub spent: Vec<(usize, f32)>,
}

/// A granted ability (ABIL-1).
#[derive(Clone, Debug, PartialEq)]
pub struct GrantState {
    /// The ability's name.
    pub ability: Name,
    /// Its level.
    pub level: f32,
    /// Its input tag.
    pub input: Option<Tag>,
    /// Its source object.
    pub source: Option<Token>,
    /// Whether the owner matched `on_tags` when that was last checked.
    pub noted: bool,
}

/// A running ability.
#[derive(Clone, Debug, PartialEq)]
pub struct RunState {
    /// The ability's name.
    pub ability: Name,
    /// The place of its grant in [`ActorState::grants`].
    pub grant: usize,
    /// When it was activated.
    pub started: Micros,
    /// Its targets, as given.
    pub targets: Vec<ActorNumber>,
    /// Its magnitude.
    pub magnitude: f32,
    /// Its caller values, extra tags and context. The grant's source object is the default causer.
    pub carried: Carried,
    /// What it waits for, in listed order.
    pub waits: Vec<WaitState>,
    /// The target and effect of each stack that it holds, in the order taken, if that effect is still visible.
    pub holds: Vec<(ActorNumber, Name)>,
}

/// One thing that a running ability waits for.
#[derive(Clone, Debug, PartialEq)]
pub enum WaitState {
    /// The end of its montage.
    Montage,
    /// The time at which the wait ends.
    Time(Micros),
    /// An event that matches.
    Event(Tag),
    /// A press of its input.
    Press,
    /// The release of its input.
    Release,
    /// A formula becoming true.
    Until,
    /// An event of exactly this tag.
    ExactEvent(Tag),
}

/// A request's prediction key, with the client that gave it (NET-2).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RequestKey {
    /// The client, numbered from 0 in the order of joining.
    pub client: u32,
    /// The key, from 1.
    pub key: u32,
}
