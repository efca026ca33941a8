//! The bytes of saves and messages: a header, postcard's encoding of each field in turn, and a CRC-32.
//!
//! Ids are written as the writer's rules number them. A message is only read under the same rules; a save lists the
//! name of each id that it uses.

mod read;
mod read_actor;
mod write;
mod write_actor;

pub(crate) use read::{Decoder, IdMap};
pub(crate) use write::{Audience, Encoder};

use std::fmt;

/// The kind of data that is encoded.
#[derive(Clone, Copy)]
pub(crate) enum ByteFormat {
    Save,
    Actor,
    Update,
    /// A piece of an update that is too large for one message.
    Part,
    Requests,
}

impl ByteFormat {
    /// Each format has its own version, so that a new message never makes an old save unreadable.
    fn version(self) -> u8 {
        match self {
            Self::Save | Self::Actor | Self::Update | Self::Requests => 2,
            Self::Part => 1,
        }
    }

    /// A save of any earlier version is still read. Both ends of a connection must have the same version.
    fn reads(self, version: u8) -> bool {
        version == self.version() || (matches!(self, Self::Save) && (1..self.version()).contains(&version))
    }

    fn magic(self) -> &'static [u8] {
        match self {
            Self::Save => b"gas-save",
            Self::Actor => b"gas-actor",
            Self::Update => b"gU",
            Self::Part => b"gP",
            Self::Requests => b"gR",
        }
    }

    pub fn most_bytes(self) -> usize {
        match self {
            Self::Save | Self::Actor => usize::MAX,
            Self::Update | Self::Part => 64 << 20,
            Self::Requests => 1 << 20,
        }
    }
}

/// How much of an actor is written.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) enum ActorDetail {
    /// The slot holds no actor.
    Vacant,
    /// The whole actor, for a save.
    Saved,
    /// All that is left of a despawned actor, for a save.
    SavedDespawned,
    /// NET-8: the whole actor but its random stream, for a view that simulates it.
    Simulated,
    /// NET-8: the whole actor but its random stream, for a view in which it is frozen.
    Full,
    /// NET-8: only the actor's values, tags, cues and montage, and the effects that the client's actors put on it.
    Outline,
    /// NET-8: only the values and tags of a despawned actor.
    Despawned,
    /// NET-13: the slot's actor is no longer relevant.
    Withheld,
}

impl ActorDetail {
    fn has_effects(self) -> bool {
        matches!(self, Self::Saved | Self::Simulated | Self::Full)
    }

    pub fn is_saved(self) -> bool {
        matches!(self, Self::Saved | Self::SavedDespawned)
    }
}

/// Why a save or a message was refused. Nothing was changed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecodeError {
    /// The bytes are some other kind of data.
    WrongKind,
    /// The bytes have this format version, which this engine does not read.
    Version(u8),
    /// The bytes are cut short or damaged.
    Corrupt,
    /// The message is larger than any that the other side sends, or the world has no room for another actor.
    TooLarge,
    /// The message comes from other rules.
    OtherRules,
    /// The message is for, or from, a client that is not this one or has left.
    UnknownClient,
    /// The save uses these names, which the rules lack. Each is listed with its kind.
    Missing(Vec<String>),
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WrongKind => f.write_str("the bytes are some other kind of data"),
            Self::Version(version) => write!(f, "the bytes are in format {version}, which this engine does not read"),
            Self::Corrupt => f.write_str("the bytes are cut short or damaged"),
            Self::TooLarge => f.write_str("the message is too large"),
            Self::OtherRules => f.write_str("the message comes from other rules"),
            Self::UnknownClient => f.write_str("the message belongs to a client that is not connected here"),
            Self::Missing(names) => write!(f, "the save uses what the rules lack: {}", names.join(", ")),
        }
    }
}

impl std::error::Error for DecodeError {}

pub(crate) type Decoded<T> = Result<T, DecodeError>;

/// Refuses bytes whose fields do not fit together.
pub(crate) fn ensure(holds: bool) -> Decoded<()> {
    if holds { Ok(()) } else { Err(DecodeError::Corrupt) }
}
