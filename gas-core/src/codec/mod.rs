//! The bytes of saves and messages: a header, postcard's encoding of each field in turn, and a CRC-32.
//!
//! Ids are written as the writer's rules number them. A message is only read under the same rules; a save lists the
//! name of each id that it uses.

mod read;
mod read_actor;
mod write;

pub(crate) use read::{Decoder, IdMap};
pub(crate) use write::Encoder;

use std::fmt;

/// What some bytes are.
#[derive(Clone, Copy)]
pub(crate) enum Format {
    Save,
    Update,
    Requests,
}

impl Format {
    const VERSION: u8 = 1;

    fn magic(self) -> &'static [u8] {
        match self {
            Self::Save => b"gas-save",
            Self::Update => b"gU",
            Self::Requests => b"gR",
        }
    }

    fn most_bytes(self) -> usize {
        match self {
            Self::Save => usize::MAX,
            Self::Update => 64 << 20,
            Self::Requests => 1 << 20,
        }
    }
}

/// How much of an actor is written.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Detail {
    /// The slot holds no actor.
    Vacant,
    /// All of it, for a save.
    Saved,
    /// All that is left of it, for a save.
    SavedDespawned,
    /// NET-8: all but its random stream, for a view that simulates it.
    Simulated,
    /// Likewise, for a view that does not.
    Full,
    /// NET-8: its values, tags, cues and montage.
    Outline,
    /// NET-8: its values and tags.
    Despawned,
}

impl Detail {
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
    /// It is not this kind of data at all.
    WrongKind,
    /// It is in a format of this version, which is newer than this engine.
    Version(u8),
    /// It is cut short or damaged.
    Corrupt,
    /// It is larger than any that the other side sends.
    TooLarge,
    /// The message comes from other rules.
    OtherRules,
    /// The message is for, or from, a client that is not this one or has left.
    UnknownClient,
    /// The save uses these, each as its kind and name, which the rules lack.
    Missing(Vec<String>),
}

impl fmt::Display for DecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WrongKind => f.write_str("the bytes are some other kind of data"),
            Self::Version(version) => {
                write!(f, "the bytes are in format {version}, and this engine reads up to {}", Format::VERSION)
            }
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

/// FNV-1a, which is the same on every platform and in every release.
pub(crate) fn hash(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
