//! Defines the trace of a step: its entries, refusals and warnings (TRACE-1).

use crate::{ActorNumber, AttributeName, Context, Micros, Name, Operation, Tag, word::words};

words! {
    /// Why a command, an application or an activation did nothing.
    #[non_exhaustive]
    Refusal {
        NoActor = "no-actor", NoEffect = "no-effect", MissingInput = "missing-input", Immune = "immune",
        Requirements = "requirements", NoDuration = "no-duration", Chance = "chance", StackLimit = "stack-limit",
        Full = "full", NotGranted = "not-granted", Active = "active", Cooldown = "cooldown", Cost = "cost",
        Blocked = "blocked", Group = "group", Backlog = "backlog", NotAllowed = "not-allowed", Vetoed = "vetoed",
        UnknownId = "unknown-id",
        NotKnown = "not-known",
    }
}

impl std::error::Error for Refusal {}

words! {
    /// Something that rules should never do, and that the engine survived.
    #[non_exhaustive]
    WarningKind { NonFinite = "non-finite", Runaway = "runaway", Oscillation = "oscillation" }
}

words! {
    /// Why a cue fires (CUE-1, NET-6).
    CueKind { Executed = "executed", Added = "added", Removed = "removed", WhileActive = "while_active" }
}

words! {
    /// An attribute's hook points, in the order that an execution passes them.
    Hook {
        PreExecute = "pre_execute", PreBaseChange = "pre_base_change", PreChange = "pre_change",
        PostChange = "post_change", PostBaseChange = "post_base_change", PostExecute = "post_execute",
    }
}

words! {
    /// One of an attribute's bounds.
    Bound { Min = "min", Max = "max" }
}

words! {
    /// What a timer is for.
    TimerKind { Tick = "tick", Expiry = "expiry", Montage = "montage", Wait = "wait" }
}

/// The result and trace of one command or timer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// Why the command was refused, if it was.
    pub refusal: Option<Refusal>,
    /// What happened.
    pub trace: Vec<Entry>,
}

/// One line of a trace.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// The nesting depth: how many earlier entries enclose this one.
    pub depth: u16,
    /// The actor that it happens to.
    pub actor: ActorNumber,
    /// What happens.
    pub happening: Happening,
}

/// What an [`Entry`] tells. `left` is the time to an effect's expiry, if it has one.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "TRACE-1 gives each entry's fields and place")]
pub enum Happening {
    Timer {
        time: Micros,
        kind: TimerKind,
        name: Name,
    },
    Spawned,
    Despawned,
    Attached {
        set: Name,
    },
    Detached {
        set: Name,
    },
    Apply {
        effect: Name,
        source: ActorNumber,
        level: f32,
    },
    Refused {
        subject: Name,
        reason: Refusal,
    },
    Added {
        effect: Name,
        on: bool,
        left: Option<Micros>,
    },
    Restacked {
        effect: Name,
        count: u16,
        left: Option<Micros>,
    },
    Stacks {
        effect: Name,
        count: u16,
    },
    Switched {
        effect: Name,
        on: bool,
    },
    Removed {
        effect: Name,
        expired: bool,
    },
    Shifted {
        effect: Name,
        left: Micros,
    },
    Tag {
        tag: Tag,
        held: bool,
    },
    Output {
        execution: Name,
        attribute: AttributeName,
        operation: Operation,
        magnitude: f32,
    },
    PreExecute {
        attribute: AttributeName,
        operation: Operation,
        magnitude: f32,
    },
    Vetoed {
        attribute: AttributeName,
    },
    PreBaseChange {
        attribute: AttributeName,
        value: f32,
    },
    Clamped {
        attribute: AttributeName,
        bound: Bound,
        from: f32,
        to: f32,
    },
    PreChange {
        attribute: AttributeName,
        value: f32,
    },
    PostChange {
        attribute: AttributeName,
        old: f32,
        new: f32,
    },
    PostBaseChange {
        attribute: AttributeName,
        old: f32,
        new: f32,
    },
    PostExecute {
        attribute: AttributeName,
        magnitude: f32,
    },
    Absorbed {
        attribute: AttributeName,
        effect: Name,
        amount: f32,
    },
    Cue {
        tag: Tag,
        kind: CueKind,
        magnitude: f32,
        context: Context,
    },
    Notified {
        name: Name,
        value: f32,
        context: Context,
    },
    Granted {
        ability: Name,
        level: f32,
    },
    Revoked {
        ability: Name,
    },
    Activated {
        ability: Name,
    },
    Resumed {
        ability: Name,
        place: usize,
    },
    Ended {
        ability: Name,
        cancelled: bool,
    },
    Montage {
        name: Name,
        playing: bool,
    },
    Event {
        tag: Tag,
        magnitude: f32,
    },
    Launched {
        effect: Name,
    },
    Warning {
        kind: WarningKind,
        subject: Name,
    },
    Rate {
        effect: Name,
        rate: f32,
    },
    TimeScale {
        scale: f32,
    },
    EffectLevel {
        effect: Name,
        level: f32,
    },
    GrantLevel {
        ability: Name,
        level: f32,
    },
    /// Only a client hears this, of an actor that is no longer relevant to it (NET-13).
    Withheld,
}
